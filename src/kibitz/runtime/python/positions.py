"""`State` and `View` for a module. A move is always one answer."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, final

from kibitz.errors import IllegalMove, Problem, RulesError, Span
from kibitz.runtime import plain_data
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.positions import Disclosure, Move, Position, State, View, checked_seed, route
from kibitz.runtime.python.bridge import Block
from kibitz.runtime.python.chance import Generator
from kibitz.runtime.python.moments import Moment, Sight
from kibitz.schema import Question

if TYPE_CHECKING:
    from kibitz.runtime.python.game import PythonGame

UNSEEN = "a move"
_QUESTION = Question("action", "Choose an action", Span("", 1, 1, ""), 1)


@dataclass(frozen=True, slots=True)
class Made:
    seat: int
    text: str
    public: str

    def seen_by(self, observer: int | None) -> Made:
        if observer == self.seat or self.text == self.public:
            return self
        return Made(self.seat, self.public, self.public)


class PythonMove(PartialMove):
    """One answer finishes it, and nothing is played."""

    __slots__ = ()

    block: Block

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
    block: Block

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


def _loosely(text: str) -> list[str]:
    return text.casefold().replace(",", " ").split()


@final
class PythonState(_PythonPosition, State):
    __slots__ = ("_made", "moment", "seed")

    def __init__(
        self, game: PythonGame, moment: Moment, made: tuple[Made, ...], seed: int | None
    ) -> None:
        self.game, self.block, self._answers = game, Block.of(moment), None
        self.moment, self._made, self.seed = moment, made, seed

    @property
    def key(self) -> bytes:
        moment = self.moment
        return ascii(
            (self.game.fingerprint, self._serialised(), moment.word, moment.moves)
        ).encode()

    @contextlib.contextmanager
    def reaching(self, *last: str) -> Iterator[None]:
        """Adds to a failure the way to get there."""
        try:
            yield
        except RulesError as error:
            reached = Problem(route(self.seed, [*self.history, *last]))
            raise RulesError([*error.problems, reached]) from error.__cause__

    @property
    def scores(self) -> list[float]:
        with self.reaching():
            return self.moment.guest.scores(self.moment.state)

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
        moment, guest = self.moment, self.moment.guest
        assert moment.seat is not None
        text = moment.texts[answer]
        with self.reaching(text):
            public = text if guest.is_open else UNSEEN
            if guest.has("announce"):
                public = guest.text("announce", moment.state, moment.actions[answer])
            made = (*self._made, Made(moment.seat, text, public))
            return PythonState(self.game, moment.after(answer), made, self.seed)

    def playout(self, seed: int) -> list[float]:
        return [float(result) for result in self.moment.played_out(Generator(seed)).returns]

    def disclosed(self, answers: Sequence[int], after: PythonState) -> Disclosure | None:
        if self.moment.word != after.moment.word:
            return Disclosure.CHANCE
        return Disclosure.PERHAPS if self.game.has_secrets else None

    def view(self, seat: int | None) -> PythonView:
        observer = self._observer_index(seat)
        with self.reaching():
            sight = self.moment.sight(None if seat is None else observer)
        return PythonView(self.game, sight, tuple(made.seen_by(seat) for made in self._made))

    def copy(self) -> PythonState:
        moment, guest = self.moment, self.moment.guest
        with self.reaching():
            twin = Moment(guest, guest.copied(moment.state, "apply"), moment.word, moment.moves)
        return PythonState(self.game, twin, self._made, self.seed)

    def _serialised(self) -> str:
        with self.reaching():
            return self.moment.guest.serialize(self.moment.state)

    def to_json(self) -> dict[str, Any]:
        return plain_data.entries(self._serialised())


class PythonView(_PythonPosition, View):
    __slots__ = ("_made", "_sight")

    def __init__(self, game: PythonGame, sight: Sight, made: tuple[Made, ...]) -> None:
        self.game, self.block, self._answers = game, Block.of(sight), None
        self._sight, self._made = sight, made
        self.observer_index = game.players if sight.observer is None else sight.observer

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PythonView) or self.game.fingerprint != other.game.fingerprint:
            return False
        return self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash((self.observer_index, self._sight.moves, self._sight.rendered))

    @property
    def scores(self) -> list[float]:
        return list(self._sight.scores)

    @property
    def events(self) -> list[dict[str, Any]]:
        moves = [(None, ""), *((f"p{made.seat + 1}", made.text) for made in self._made)]
        return [{"seat": seat, "move": move, "happened": []} for seat, move in moves]

    @property
    def rendered(self) -> str:
        return self._sight.rendered

    def _table(self) -> dict[str, Any]:
        seen = self._sight.guest.as_json("observation", self._sight.observation)
        return {"observation": plain_data.parsed(seen), "text": self._sight.rendered}

    def sample(self, seed: int = 0) -> PythonState:
        return PythonState(self.game, self._sight.sampled(checked_seed(seed)), self._made, None)
