"""What every seat is: something that is shown a view and decides on a move."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, View

_WORD = 2**64 - 1


@dataclass(frozen=True)
class Considered:
    """An answer that a bot weighed."""

    answer: int
    share: float  # of its simulations, or without a search, of its policy
    value: float | None = None  # the mean return for the bot's seat
    visits: int | None = None


@dataclass(frozen=True)
class Decision:
    move: str
    answers: tuple[int, ...]  # they lead from the view to the end of the move
    notes: tuple[str, ...] = ()
    # At the move's first question that was not forced, best first.
    considered: tuple[Considered, ...] = field(default=(), compare=False)
    resigns: bool = False  # the seat gives the game up, so there are no answers


@dataclass(frozen=True)
class Evaluation:
    win_chances: list[float]  # by seat: the expected return, from 0 for a loss to 1 for a win
    policy: dict[str, float]  # by move; empty unless the observer is asked and can list them


def mix(*numbers: int) -> int:
    """A seed of 63 bits made from several numbers, by splitmix64."""
    word = 0
    for number in numbers:
        word = (word + number + 0x9E3779B97F4A7C15) & _WORD
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & _WORD
        word = (word ^ word >> 27) * 0x94D049BB133111EB & _WORD
        word ^= word >> 31
    return word >> 1


class Seat:
    """A player. A subclass overrides `choose`, or `choose_many` if it gains from batches.

    A bot's nth decision depends on its seed, n and the view alone, so `choose_many(views)`
    decides as `choose` would on each in turn.
    """

    illegal_tries = 0  # only a seat that answers in text can make any

    def __init__(self, spec: str, game: Game, seed: int = 0) -> None:
        self.spec, self.game = spec, game
        self._seed, self._decisions = seed, 0

    def __repr__(self) -> str:
        return f"<Seat {self.spec}>"

    def choose(self, view: View) -> Decision:
        if type(self).choose_many is Seat.choose_many:
            raise TypeError(f"{type(self).__name__} needs `choose` or `choose_many`")
        return self.choose_many([view])[0]

    def choose_many(self, views: Sequence[View]) -> list[Decision]:
        return [self.choose(view) for view in views]

    def decide(self, state: State, seed: int) -> Decision:
        """Choose the asked seat's move. It is seeded afresh, so a resumed game goes on the same."""
        state.answers()  # a dead end is then reported with the moves that reach it
        self.reseed(mix(seed, state.move_count))
        return self.choose(state.view(state.seat))

    def played(self, state: State, decision: Decision) -> State:
        """The state after one of its decisions, which must be one whole move."""
        if decision.resigns:
            raise KibitzError(
                f"{self.spec} resigned, which only play, match and rate can count; "
                "here it needs an option of its own that turns resigning off"
            )
        after = state.after_all(decision.answers)
        if after.move_count != state.move_count + 1 or after.mid_move:
            raise KibitzError(f"{self.spec} gave answers that are not one whole move")
        return after

    def evaluate(self, view: View) -> Evaluation:
        """The win chances and policy for a view. Only a trained agent has them."""
        raise KibitzError(f"win chances are unavailable: {self.spec} has no trained agent")

    def reseed(self, seed: int) -> None:
        """Makes it decide from here on as a new seat with this seed would."""
        self._seed, self._decisions = seed, 0

    def close(self) -> None:
        """Lets go of whatever the seat holds, such as a process."""

    def with_progress_of(self, original: Seat) -> Self:
        """Makes this new seat decide as the original will. Bots with machine code are so copied."""
        self._seed, self._decisions = original._seed, original._decisions
        return self

    def _check(self, view: View) -> None:
        if not isinstance(view, View):
            shown = "State" if isinstance(view, State) else type(view).__name__
            raise KibitzError(f"a seat is shown a view, not a {shown}: pass state.view(state.seat)")
        if view.game.fingerprint != self.game.fingerprint:
            raise KibitzError(f"this seat was made for other rules than those of {view!r}")
        if view.seat is None:
            raise KibitzError("there is no move to choose: the game is over")
        if view.seat != view.observer:
            raise KibitzError(f"p{view.seat + 1} is to play, but this is the {view!r}")

    def begin(self, view: View) -> int:
        """Checks the view, and gives the seed for all the chance in this one decision."""
        self._check(view)
        self._decisions += 1
        return mix(self._seed, self._decisions, view.observer_index)


class MoveBuilder:
    """A move under way, begun from a view, and what a bot thought of it."""

    __slots__ = ("_weighed", "move", "seat", "seed", "view")

    def __init__(self, view: View, seed: int) -> None:
        self.view, self.seat, self.seed = view, view.observer_index, seed
        self.move = view.begin_move()
        self._weighed: tuple[Considered, ...] = ()

    def asked(self) -> View:
        """The seat's view at the pending question."""
        if not self.move.answers:
            return self.view
        return self.view.sample(0).after_all(self.move.answers).view(self.seat)

    def entropy(self) -> int:
        """The seed for the pending question."""
        return mix(self.seed, len(self.move.answers))

    def weigh(self, considered: Iterable[Considered]) -> None:
        """Records the answers that were considered, unless an earlier question's are recorded."""
        if not self._weighed:
            ranked = sorted(considered, key=lambda each: (-each.share, -(each.value or 0)))
            self._weighed = tuple(ranked)

    def answer(self, *answers: int) -> None:
        """Add answers. The view's world is made up, so only the real move tells if a rule fails."""
        game = self.view.game
        for answer in answers:
            self.move = self.move.after(answer)
            if not game.samples_may_fail or self.move.is_refused:
                game.entry_points.checked(self.move.code)

    def decision(self, notes: tuple[str, ...] = ()) -> Decision:
        return Decision(self.move.text, self.move.answers, notes, self._weighed)


Pick = Callable[[Sequence[MoveBuilder], Sequence[list[int]]], Sequence[int]]


def answer_by_answer(seat: Seat, views: Sequence[View], pick: Pick) -> list[Decision]:
    """Builds a move for each view, a question at a time.

    `pick(drafts, legal)` gives an answer for each draft, from its list of legal answers.
    It is never shown a forced question.
    """
    builders = [MoveBuilder(view, seat.begin(view)) for view in views]
    pending = builders
    while pending:
        asked, options = [], []
        for builder in pending:
            while not builder.move.finished and len(legal := builder.move.legal()) == 1:
                builder.answer(legal[0])
            if not builder.move.finished:
                asked.append(builder)
                options.append(legal)
        for builder, answer in zip(asked, pick(asked, options) if asked else (), strict=True):
            builder.answer(int(answer))
        pending = [builder for builder in asked if not builder.move.finished]
    return [builder.decision() for builder in builders]
