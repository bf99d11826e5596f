"""`State` and `View` for a module. A move is always one answer."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, final

from kibitz.errors import IllegalMove, Problem, RulesError, Span
from kibitz.runtime import plain_data
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.positions import Disclosure, Move, Position, State, View, checked_seed, route
from kibitz.runtime.python.callbacks import HandleBlock
from kibitz.runtime.python.chance import Rng
from kibitz.runtime.python.snapshots import StateSnapshot, ViewSnapshot
from kibitz.schema import Question

if TYPE_CHECKING:
    from kibitz.runtime.python.game import PythonGame

UNSEEN = "a move"
_QUESTION = Question("action", "Choose an action", Span("", 1, 1, ""), 1)


@dataclass(frozen=True, slots=True)
class PastMove:
    seat: int
    text: str
    public: str

    def seen_by(self, observer: int | None) -> PastMove:
        if observer == self.seat or self.text == self.public:
            return self
        return PastMove(self.seat, self.public, self.public)


class PythonMove(PartialMove):
    """A move of a Python game. One answer finishes it, and nothing is played."""

    __slots__ = ()

    block: HandleBlock

    def after(self, answer: int) -> PythonMove:
        return PythonMove(self.game, self.block, (), (answer,), finished=True)

    @property
    def question(self) -> Question:
        return _QUESTION

    @property
    def text(self) -> str:
        return self.block.held.texts[self.answers[0]] if self.answers else ""


class _PythonPosition(Position):
    __slots__ = ()

    game: PythonGame
    block: HandleBlock

    def _list_answers(self) -> list[int]:
        return list(range(len(self.block.held.texts)))

    def answer_name(self, answer: int) -> str:
        return self.block.held.texts[answer]

    def begin_move(self) -> PythonMove:
        return PythonMove(self.game, self.block)

    def each_move(self) -> Iterator[Move]:
        return (Move(self.answer_name(answer), (answer,)) for answer in self._legal())

    def read_move(self, text: str) -> Move:
        moves = self.answers_by_move()
        if text in moves:
            return Move(text, moves[text])
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            if (written := plain_data.move_text(plain_data.parsed(text.strip()))) in moves:
                return Move(written, moves[written])
        close = [move for move in moves if _loosely(move) == _loosely(text)]
        if len(close) == 1:
            return Move(close[0], moves[close[0]])
        few = len(moves) <= 8
        near = list(moves) if few else difflib.get_close_matches(text, moves, n=4, cutoff=0)
        listed = ", ".join(f'"{move}"' for move in near)
        raise IllegalMove(
            f'"{text}" is not legal. The {"" if few else "nearest "}legal moves are {listed}.'
        )


@contextlib.contextmanager
def reached(way: Callable[[], str]) -> Iterator[None]:
    """Add the way to get there to a failure inside."""
    try:
        yield
    except RulesError as error:
        raise RulesError([*error.problems, Problem(way())]) from error.__cause__


def _loosely(text: str) -> list[str]:
    return text.casefold().replace(",", " ").split()


@final
class PythonState(_PythonPosition, State):
    __slots__ = ("_made", "seed", "snapshot")

    def __init__(
        self,
        game: PythonGame,
        snapshot: StateSnapshot,
        made: tuple[PastMove, ...],
        seed: int | None,
    ) -> None:
        self.game, self.block, self._answers = game, HandleBlock.of(snapshot), None
        self.snapshot, self._made, self.seed = snapshot, made, seed

    @property
    def key(self) -> bytes:
        snapshot = self.snapshot
        return ascii(
            (self.game.fingerprint, self._serialised(), snapshot.word, snapshot.moves)
        ).encode()

    def reaching(self, *last: str) -> contextlib.AbstractContextManager[None]:
        return reached(lambda: route(self.seed, [*self.history, *last]))

    @property
    def scores(self) -> list[float]:
        with self.reaching():
            return self.snapshot.api.scores(self.snapshot.state)

    @property
    def history(self) -> list[str]:
        return [made.text for made in self._made]

    @property
    def last_move(self) -> str | None:
        return self._made[-1].text if self._made else None

    def _list_answers(self) -> list[int]:
        with self.reaching():
            return super()._list_answers()

    def after(self, answer: int) -> PythonState:
        snapshot, api = self.snapshot, self.snapshot.api
        assert snapshot.seat is not None
        text = snapshot.texts[answer]
        with self.reaching(text):
            public = text if api.is_open else UNSEEN
            if api.has("announce"):
                public = api.text("announce", snapshot.state, snapshot.actions[answer])
            made = (*self._made, PastMove(snapshot.seat, text, public))
            return PythonState(self.game, snapshot.after(answer), made, self.seed)

    def playout(self, seed: int) -> list[float]:
        return [float(result) for result in self.snapshot.played_out(Rng(seed)).returns]

    def disclosed(self, answers: Sequence[int], after: PythonState) -> Disclosure | None:
        if self.snapshot.word != after.snapshot.word:
            return Disclosure.CHANCE
        return Disclosure.PERHAPS if self.game.has_secrets else None

    def view(self, seat: int | None) -> PythonView:
        observer = self._observer_index(seat)
        with self.reaching():
            view = self.snapshot.view(None if seat is None else observer)
        return PythonView(self.game, view, tuple(made.seen_by(seat) for made in self._made))

    def copy(self) -> PythonState:
        snapshot, api = self.snapshot, self.snapshot.api
        with self.reaching():
            twin = StateSnapshot(
                api, api.copied(snapshot.state, "apply"), snapshot.word, snapshot.moves
            )
        return PythonState(self.game, twin, self._made, self.seed)

    def _serialised(self) -> str:
        with self.reaching():
            return self.snapshot.api.serialize(self.snapshot.state)

    def to_json(self) -> dict[str, Any]:
        return plain_data.entries(self._serialised())


class PythonView(_PythonPosition, View):
    __slots__ = ("_made", "_snapshot")

    def __init__(self, game: PythonGame, view: ViewSnapshot, made: tuple[PastMove, ...]) -> None:
        self.game, self.block, self._answers = game, HandleBlock.of(view), None
        self._snapshot, self._made = view, made
        self.observer_index = game.players if view.observer is None else view.observer

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PythonView) or self.game.fingerprint != other.game.fingerprint:
            return False
        return self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash((self.observer_index, self._snapshot.moves, self._snapshot.rendered))

    @property
    def scores(self) -> list[float]:
        return list(self._snapshot.scores)

    @property
    def events(self) -> list[dict[str, Any]]:
        moves = [(None, ""), *((f"p{made.seat + 1}", made.text) for made in self._made)]
        return [{"seat": seat, "move": move, "happened": []} for seat, move in moves]

    @property
    def rendered(self) -> str:
        return self._snapshot.rendered

    def _table(self) -> dict[str, Any]:
        seen = self._snapshot.api.as_json("observation", self._snapshot.observation)
        return {"observation": plain_data.parsed(seen), "text": self._snapshot.rendered}

    def sample(self, seed: int = 0) -> PythonState:
        return PythonState(self.game, self._snapshot.sampled(checked_seed(seed)), self._made, None)
