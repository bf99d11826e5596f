"""`State` and `View` for a module. A move is always one answer."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kibitz.engine.guests import data
from kibitz.engine.guests.bridge import Block
from kibitz.engine.guests.moments import Moment, Sight
from kibitz.engine.native import Entries
from kibitz.engine.state import State
from kibitz.engine.view import Position, View, checked_seed
from kibitz.errors import IllegalMove, Problem, RulesError

if TYPE_CHECKING:
    from kibitz.engine.guests.game import GuestGame

UNSEEN = "a move"


@dataclass(frozen=True, slots=True)
class Made:
    seat: int
    text: str
    public: str

    def seen_by(self, observer: int | None) -> Made:
        if observer == self.seat or self.text == self.public:
            return self
        return Made(self.seat, self.public, self.public)


class _GuestPosition(Position):
    __slots__ = ()

    game: GuestGame
    _block: Block

    @property
    def returns(self) -> list[float]:
        return [float(result) for result in self._block.held.returns]

    def _moves(self) -> dict[str, tuple[int, ...]]:
        found: dict[str, tuple[int, ...]] = {}
        for answer in self._legal():
            found.setdefault(self._block.held.texts[answer], (answer,))
        return found

    def _read(self, text: str) -> tuple[str, tuple[int, ...]]:
        moves = self._moves()
        if text in moves:
            return text, moves[text]
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            if (written := data.move_text(data.parsed(text.strip()))) in moves:
                return written, moves[written]
        close = [move for move in moves if _loosely(move) == _loosely(text)]
        if len(close) == 1:
            return close[0], moves[close[0]]
        few = len(moves) <= 8
        near = list(moves) if few else difflib.get_close_matches(text, moves, n=4, cutoff=0)
        listed = ", ".join(f'"{move}"' for move in near)
        raise IllegalMove(
            f'"{text}" is not legal. The {"" if few else "nearest "}legal moves are {listed}.'
        )

    def _answer_name(self, answer: int) -> str:
        return ""


def _loosely(text: str) -> list[str]:
    return text.casefold().replace(",", " ").split()


class GuestState(_GuestPosition, State):
    __slots__ = ("_made", "_moment", "_seed")

    def __init__(
        self, game: GuestGame, moment: Moment, made: tuple[Made, ...], seed: int | None
    ) -> None:
        Position.__init__(self, game, Block.of(moment), ())
        self._moment, self._made, self._seed = moment, made, seed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GuestState) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        return self.game.fingerprint, self._serialised(), self._moment.word, self._moment.moves

    @contextlib.contextmanager
    def _reaching(self, *last: str) -> Iterator[None]:
        """Adds to a failure the way to get there."""
        try:
            yield
        except RulesError as error:
            played = [*self.history, *last]
            start = "a sampled position" if self._seed is None else f"seed {self._seed}"
            route = f"the moves {'; '.join(played)}" if played else "no moves"
            reached = Problem(f"reached from {start} by {route}")
            raise RulesError([*error.problems, reached]) from error.__cause__

    @property
    def scores(self) -> list[float]:
        with self._reaching():
            return self._moment.guest.scores(self._moment.state)

    @property
    def history(self) -> list[str]:
        return [made.text for made in self._made]

    @property
    def last_move(self) -> str | None:
        return self._made[-1].text if self._made else None

    def _legal(self) -> list[int]:
        if self._answers is None:
            with self._reaching():
                self._answers = list(range(len(self._moment.texts)))
        return self._answers

    def _after(self, answer: int) -> GuestState:
        moment, guest = self._moment, self._moment.guest
        assert moment.seat is not None
        text = moment.texts[answer]
        with self._reaching(text):
            public = text if guest.is_open else UNSEEN
            if guest.has("announce"):
                public = guest.text("announce", moment.state, moment.actions[answer])
            made = (*self._made, Made(moment.seat, text, public))
            return GuestState(self.game, moment.after(answer), made, self._seed)

    def _view(self, seat: int | None) -> GuestView:
        with self._reaching():
            sight = self._moment.sight(seat)
        return GuestView(self.game, sight, tuple(made.seen_by(seat) for made in self._made))

    def _copy(self) -> GuestState:
        moment, guest = self._moment, self._moment.guest
        with self._reaching():
            twin = Moment(guest, guest.copied(moment.state, "apply"), moment.word, moment.moves)
        return GuestState(self.game, twin, self._made, self._seed)

    def _serialised(self) -> str:
        with self._reaching():
            return self._moment.guest.serialize(self._moment.state)

    def to_json(self) -> dict[str, Any]:
        return data.entries(self._serialised())


class GuestView(_GuestPosition, View):
    __slots__ = ("_made", "_sight")

    def __init__(self, game: GuestGame, sight: Sight, made: tuple[Made, ...]) -> None:
        Position.__init__(self, game, Block.of(sight), ())
        self._sight, self._made = sight, made
        self._observer = game.players if sight.observer is None else sight.observer

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, GuestView) or self.game.fingerprint != other.game.fingerprint:
            return False
        return self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash((self._observer, self._sight.moves, self._sight.rendered))

    @property
    def scores(self) -> list[float]:
        return list(self._sight.scores)

    @property
    def events(self) -> list[dict[str, Any]]:
        moves = [(None, ""), *((f"p{made.seat + 1}", made.text) for made in self._made)]
        return [{"seat": seat, "move": move, "happened": []} for seat, move in moves]

    @property
    def question(self) -> dict[str, Any] | None:
        if not self._may_answer():
            return None
        answers = [{"answer": n, "name": text} for n, text in enumerate(self._sight.texts)]
        prompt = self._prompt(self._block)
        return {"name": "action", "prompt": prompt, "so_far": "", "answers": answers}

    @property
    def _rendered(self) -> str:
        return self._sight.rendered

    def _prompt(self, block: bytes) -> str:
        return "Choose an action"

    def _spell(self, entries: Entries, *, partial: bool = False) -> str:
        return self._sight.texts[entries[0][0]] if entries else ""

    def _contents(self) -> dict[str, Any]:
        seen = self._sight.guest.as_json("observation", self._sight.observation)
        return {"observation": data.parsed(seen), "text": self._sight.rendered}

    def sample(self, seed: int = 0) -> GuestState:
        return GuestState(self.game, self._sight.sampled(checked_seed(seed)), self._made, None)
