"""The entry points of a module, as callbacks, so that compiled kernels can run it too.

A block is only a header and a handle for a Python object, so a state may be of any size.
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
from kibitz.language.seats import MAX_PLAYERS
from kibitz.runtime.entry_points import EntryPoints
from kibitz.runtime.python.chance import Rng
from kibitz.runtime.python.module_api import MOST_ACTIONS, ModuleApi
from kibitz.runtime.python.snapshots import StateSnapshot, ViewSnapshot, need_sampling
from kibitz.schema.geometry import Meaning
from kibitz.schema.storage import Header

_FAILED = -1
_HEADER = struct.Struct(f"=qiihB5x{MAX_PLAYERS}q")  # a handle, and then as below
_FIELDS = Header(_HEADER.size, asked=8, moves=12, unsettled=16, cut_off=18, returns=24, win_value=1)
_Bytes, _Handle = ctypes.c_char * _HEADER.size, ctypes.c_int64

_by_handle: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def _header(held: StateSnapshot | ViewSnapshot) -> bytes:
    _by_handle[id(held)] = held
    seat = -1 if held.seat is None else held.seat
    padding = (0,) * (MAX_PLAYERS - len(held.returns))
    return _HEADER.pack(id(held), seat, held.moves, 0, held.cut_off, *held.returns, *padding)


class HandleBlock(bytes):
    """A block with a handle to a Python object, which is good for as long as the block lives."""

    held: StateSnapshot | ViewSnapshot

    @staticmethod
    def of(held: StateSnapshot | ViewSnapshot) -> HandleBlock:
        block = HandleBlock(_header(held))
        block.held = held
        return block


def _held(block: bytes) -> Any:
    return _by_handle[_HEADER.unpack(block)[0]]


def _at(address: int) -> Any:
    return _by_handle[_Handle.from_address(address).value]


class Callbacks(EntryPoints):
    """A module's entry points. An answer is an index into `legal_actions`."""

    feature_unit, seconds_an_answer = 1000, 4e-5
    most_games = 128  # every step costs the same, so a larger batch would only delay learning

    def __init__(self, api: ModuleApi) -> None:
        super().__init__(api.players, _FIELDS, MOST_ACTIONS)
        self.api = api
        self._callbacks: dict[str, Any] = {}
        self._kept: dict[int, StateSnapshot] = {}  # what the block at each address last stood for
        self._carried = threading.local()  # ctypes would only print an exception

    def address(self, name: str, *, draft: bool = False) -> int:
        name = name.removeprefix("quiet_").removeprefix("quick_")
        if name == "sample":
            need_sampling(self.api, "search")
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
        """Defer Ctrl-C while a kernel runs: at the very start of a callback it would be lost."""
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

    def meanings(self, encoder: str = "encode") -> Sequence[Meaning]:
        return [Meaning.of(str(name)) for name in self.for_learning().names]

    def listed(self, block: bytes, entry: str = "legal") -> tuple[list[int], int]:
        count = len(_held(block).texts)
        return list(range(count)), count

    def rows(self, block: bytes, legal: list[int]) -> list[int]:
        texts = _held(block).texts
        return self.api.rows([texts[answer] for answer in legal])

    def for_learning(self) -> LearningCallbacks:
        return self._learning

    @cached_property
    def _learning(self) -> LearningCallbacks:
        needed = {"all_actions": "all_actions()", "encode": "encode(observation)"}
        if missing := [form for name, form in needed.items() if not self.api.has(name)]:
            raise KibitzError(
                f"learning and agents need the functions {' and '.join(needed.values())}, "
                f"and {self.api.modules.path} has no {' or '.join(missing)}"
            )
        return LearningCallbacks(self.api)

    def _put(self, address: int, snapshot: StateSnapshot) -> int:
        self._kept[address] = snapshot
        _Bytes.from_address(address).raw = _header(snapshot)
        return 0

    def _list(self, out: int, answers: Sequence[int]) -> int:
        (ctypes.c_uint16 * len(answers)).from_address(out)[:] = list(answers)
        return len(answers)

    def _answer(self, state: int, answer: int, log: int) -> int:
        return self._put(state, _at(state).after(answer))

    def _legal(self, state: int, out: int) -> int:
        return self._list(out, range(len(_at(state).actions)))

    def _playout(self, state: int, seed: int) -> int:
        return self._put(state, _at(state).played_out(Rng(seed)))

    def _sample(self, state: int, observer: int, seed: int) -> int:
        held = _at(state)
        view = held if isinstance(held, ViewSnapshot) else held.view(observer)
        return self._put(state, view.sampled(seed))

    def _view_key(self, state: int, observer: int) -> int:
        """Hash the observation, with the actions, since they give an answer its meaning."""
        snapshot = _at(state)
        seen = self.api.as_json("observation", [snapshot.observed(observer), snapshot.texts])
        digest = hashlib.blake2b(seen.encode(errors="surrogatepass"), digest_size=7).digest()
        return int.from_bytes(digest)


class LearningCallbacks(Callbacks):
    """A module's entry points for learners. An answer is an index into `all_actions`."""

    def __init__(self, api: ModuleApi) -> None:
        super().__init__(api)
        self.most_legal = len(api.all_moves)
        opening = StateSnapshot.opening(api, 0)
        self.names = api.encode(opening.observed(opening.seat or 0))[0]
        self._row = struct.Struct(f"={len(self.names)}i")
        self._seeds: dict[int, int] = {}  # by address, from `setup` until the first `answer`

    def for_learning(self) -> LearningCallbacks:
        return self

    def _setup(self, state: int, seed: int) -> int:
        self._seeds[state] = seed
        return 0

    def _answer(self, state: int, answer: int, log: int) -> int:
        if state in self._seeds:
            return self._put(state, StateSnapshot.opening(self.api, self._seeds.pop(state)))
        snapshot = _at(state)
        return self._put(state, snapshot.after(self.api.rows(snapshot.texts).index(answer)))

    def _legal(self, state: int, out: int) -> int:
        return self._list(out, sorted(set(self.api.rows(_at(state).texts))))

    def encoded(self, observation: Any) -> list[int]:
        names, values = self.api.encode(observation)
        if names != self.names:
            raise self.api.fault("encode", "should give the same features in every position")
        return [round(value * self.feature_unit) for value in values]

    def _encode(self, state: int, seat: int, out: int) -> int:
        row = self._row.pack(*self.encoded(_at(state).observed(seat)))
        ctypes.memmove(out, row, len(row))
        return 0
