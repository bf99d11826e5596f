"""The entry points of a module, as callbacks, so that compiled kernels can run it too.

A block is only a header and a ticket for a Python object, so a state may be of any size.
"""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import signal
import struct
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from types import FrameType
from typing import Any

from kibitz.errors import KibitzError, Problem, RulesError
from kibitz.runtime.entry_points import EntryPoints
from kibitz.runtime.python.chance import Generator
from kibitz.runtime.python.guest import MOST_ACTIONS, MOST_PLAYERS, Guest
from kibitz.runtime.python.moments import Moment, Sight, need_sampling
from kibitz.schema.storage import Header

_FAILED = -1
_HEADER = struct.Struct(f"=qiihB5x{MOST_PLAYERS}q")  # a ticket, and then as below
_FIELDS = Header(_HEADER.size, asked=8, moves=12, unsettled=16, cut_off=18, returns=24, win_value=1)
_Bytes, _Ticket = ctypes.c_char * _HEADER.size, ctypes.c_int64

_by_ticket: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def _header(held: Moment | Sight) -> bytes:
    _by_ticket[id(held)] = held
    seat, padding = (
        -1 if held.seat is None else held.seat,
        (0,) * (MOST_PLAYERS - len(held.returns)),
    )
    return _HEADER.pack(id(held), seat, held.moves, 0, held.cut_off, *held.returns, *padding)


class Block(bytes):
    """Its ticket is good for as long as it lives."""

    held: Moment | Sight

    @staticmethod
    def of(held: Moment | Sight) -> Block:
        block = Block(_header(held))
        block.held = held
        return block


def _held(block: bytes) -> Any:
    return _by_ticket[_HEADER.unpack(block)[0]]


def _at(address: int) -> Any:
    return _by_ticket[_Ticket.from_address(address).value]


class Bridge(EntryPoints):
    """An answer is an index into `legal_actions`."""

    feature_unit, seconds_an_answer = 1000, 4e-5
    most_games = 128  # every step costs the same, so a larger batch would only delay learning

    def __init__(self, guest: Guest) -> None:
        super().__init__(guest.players, _FIELDS, MOST_ACTIONS)
        self.guest = guest
        self._callbacks: dict[str, Any] = {}
        self._kept: dict[int, Moment] = {}  # what the block at each address last stood for
        self._carried = threading.local()  # ctypes would only print an exception

    def address(self, name: str, *, draft: bool = False) -> int:
        name = name.removeprefix("quiet_").removeprefix("quick_")
        if name == "sample":
            need_sampling(self.guest, "search")
        if name not in self._callbacks:
            method = getattr(self, f"_{name}")
            signature = ctypes.CFUNCTYPE(*[ctypes.c_int64] * method.__code__.co_argcount)
            self._callbacks.setdefault(name, signature(self._guarded(method)))
        return ctypes.cast(self._callbacks[name], ctypes.c_void_p).value or 0

    def _guarded(self, method: Callable[..., int]) -> Callable[..., int]:
        carried = self._carried

        def callback(*arguments: int) -> int:
            try:
                return _FAILED if vars(carried) else method(*arguments)
            except BaseException as error:
                carried.error = error
                return _FAILED

        return callback

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Ctrl-C at the very start of a callback would be lost, and its result undefined."""
        usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if not usual or threading.current_thread() is not threading.main_thread():
            yield
            return

        def interrupt(_: int, frame: FrameType | None) -> None:
            if frame is None or frame.f_code.co_filename != __file__:
                raise KeyboardInterrupt
            self._carried.error = KeyboardInterrupt()

        signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            left = vars(self._carried).pop("error", None)
        if left:
            raise left

    def error(self, code: int, reached: str = "") -> RulesError:
        error = vars(self._carried).pop("error")
        if not isinstance(error, RulesError):
            raise error
        return RulesError([*error.problems, *[Problem(reached)] * bool(reached)])

    def code_for(self, message: str) -> int:
        self._carried.error = RulesError(message)
        return _FAILED

    def features(self, encoder: str = "encode") -> Sequence[str]:
        return [str(name) for name in self.for_learning().names]

    def listed(self, block: bytes, entry: str = "legal") -> tuple[list[int], int]:
        count = len(_held(block).texts)
        return list(range(count)), count

    def rows(self, block: bytes, legal: list[int]) -> list[int]:
        texts = _held(block).texts
        return self.guest.rows([texts[answer] for answer in legal])

    def for_learning(self) -> LearningBridge:
        return self._learning

    @cached_property
    def _learning(self) -> LearningBridge:
        needed = {"all_actions": "all_actions()", "encode": "encode(observation)"}
        if missing := [form for name, form in needed.items() if not self.guest.has(name)]:
            raise KibitzError(
                f"learning and agents need the functions {' and '.join(needed.values())}, "
                f"and {self.guest.modules.path} has no {' or '.join(missing)}"
            )
        return LearningBridge(self.guest)

    def _put(self, address: int, moment: Moment) -> int:
        self._kept[address] = moment
        _Bytes.from_address(address).raw = _header(moment)
        return 0

    def _list(self, out: int, answers: Sequence[int]) -> int:
        (ctypes.c_uint16 * len(answers)).from_address(out)[:] = list(answers)
        return len(answers)

    def _answer(self, state: int, answer: int, log: int) -> int:
        return self._put(state, _at(state).after(answer))

    def _legal(self, state: int, out: int) -> int:
        return self._list(out, range(len(_at(state).actions)))

    def _playout(self, state: int, seed: int) -> int:
        return self._put(state, _at(state).played_out(Generator(seed)))

    def _sample(self, state: int, observer: int, seed: int) -> int:
        held = _at(state)
        sight = held if isinstance(held, Sight) else held.sight(observer)
        return self._put(state, sight.sampled(seed))

    def _view_key(self, state: int, observer: int) -> int:
        """With the actions in it, since they give an answer its meaning."""
        moment = _at(state)
        seen = self.guest.as_json("observation", [moment.observed(observer), moment.texts])
        digest = hashlib.blake2b(seen.encode(errors="surrogatepass"), digest_size=7).digest()
        return int.from_bytes(digest)


class LearningBridge(Bridge):
    """An answer is an index into `all_actions`, which is a row of the network."""

    def __init__(self, guest: Guest) -> None:
        super().__init__(guest)
        self.most_legal = len(guest.all_moves)
        opening = Moment.opening(guest, 0)
        self.names = guest.encode(opening.observed(opening.seat or 0))[0]
        self._row = struct.Struct(f"={len(self.names)}i")
        self._seeds: dict[int, int] = {}  # by address, from `setup` until the first `answer`

    def for_learning(self) -> LearningBridge:
        return self

    def _setup(self, state: int, seed: int) -> int:
        self._seeds[state] = seed
        return 0

    def _answer(self, state: int, answer: int, log: int) -> int:
        if state in self._seeds:
            return self._put(state, Moment.opening(self.guest, self._seeds.pop(state)))
        moment = _at(state)
        return self._put(state, moment.after(self.guest.rows(moment.texts).index(answer)))

    def _legal(self, state: int, out: int) -> int:
        return self._list(out, sorted(set(self.guest.rows(_at(state).texts))))

    def encoded(self, observation: Any) -> list[int]:
        names, values = self.guest.encode(observation)
        if names != self.names:
            raise self.guest.fault("encode", "should give the same features in every position")
        return [round(value * self.feature_unit) for value in values]

    def _encode(self, state: int, seat: int, out: int) -> int:
        row = self._row.pack(*self.encoded(_at(state).observed(seat)))
        ctypes.memmove(out, row, len(row))
        return 0
