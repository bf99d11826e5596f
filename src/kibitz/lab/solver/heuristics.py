"""Good lines that prove nothing about the best one, for games too large to exhaust."""

from __future__ import annotations

import itertools
import random
from dataclasses import dataclass

from kibitz.lab.playing import moves
from kibitz.lab.pool import LoadedGame
from kibitz.lab.solver.puzzle import Line, Puzzle
from kibitz.lab.solver.steppers import StateStepper
from kibitz.playtest.runner import default_bot
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.base import mix

GUESSED_MOVES = 10
_MOST_SIMULATIONS = 20_000


@dataclass(frozen=True)
class Attempt:
    """A whole game. With no perfect rival, the seat is sure of its value."""

    line: Line
    value: float
    lead: float  # in score, which tells a near miss from a rout
    nodes: int = 0

    @property
    def merit(self) -> tuple[float, float, int]:
        return self.value, self.lead, -len(self.line)


@dataclass(frozen=True)
class HillClimbJob:
    """A job for a pool: change one answer of the best line, play on, and keep what is no worse."""

    puzzle: Puzzle
    best: Attempt | None
    allowance: int

    def __call__(self, loaded: LoadedGame, which: range) -> Attempt:
        climber = _HillClimber(
            loaded, self.puzzle, mix(self.puzzle.seed, self.allowance, which.start)
        )
        best = self.best or climber.finished(self.puzzle.start(loaded.game), (), ())
        states, spent, ceiling = climber.along(best.line), 0, self.puzzle.limits(loaded.game)[1]
        while best.value < ceiling:
            earliest = max(0, len(best.line) - (self.allowance - spent))
            choices = [n for n in range(earliest, len(best.line)) if climber.may_vary(states[n])]
            if not choices:
                break
            cut = climber.rng.choice(choices)
            answer = climber.rng.choice([a for a in states[cut].answers() if a != best.line[cut]])
            rest = [
                a
                for s, a in zip(states[cut + 1 :], best.line[cut + 1 :], strict=False)
                if self.puzzle.is_ours(s.seat)
            ]
            tried = climber.finished(
                states[cut].answer(answer), (*best.line[:cut], answer), tuple(rest)
            )
            spent += len(tried.line) - cut
            if tried.merit >= best.merit:
                best, states = tried, climber.along(tried.line)
        return Attempt(best.line, best.value, best.lead, min(spent, self.allowance))


class _HillClimber:
    def __init__(self, loaded: LoadedGame, puzzle: Puzzle, seed: int) -> None:
        game, self._puzzle, self.rng = loaded.game, puzzle, random.Random(seed)
        self._stepper, self._start = StateStepper(loaded, puzzle), puzzle.start(game)
        written = [f"policy:{name}" for name in game.strategies[:1]]
        self._guide = loaded.seats(written)[0] if written else None

    def along(self, line: Line) -> list[State]:
        return list(itertools.accumulate(line, State.answer, initial=self._start))

    def may_vary(self, state: State) -> bool:
        return self._puzzle.is_ours(state.seat) and len(state.answers()) > 1

    def finished(self, state: State, line: Line, former: Line) -> Attempt:
        """Play a line to the end. Half the time it keeps to its former answers, where legal."""
        kept = list(reversed(former)) if self.rng.random() < 0.5 else []
        given = list(line)
        while True:
            node = self._stepper.replied(state, (), 0)
            state, given = node.held, [*given, *node.given]
            if state.over:
                return Attempt(tuple(given), self._puzzle.value(state), self._lead(state))
            if kept and (answer := kept.pop()) in state.answers():
                answers: Line = (answer,)
            elif self._guide:
                self._guide.reseed(self.rng.getrandbits(63))
                answers = self._guide.choose(state.view(state.seat)).answers
            else:
                answers = (self.rng.choice(state.answers()),)
            state, given = state.after_all(answers), [*given, *answers]

    def _lead(self, end: State) -> float:
        sign = Puzzle(self._puzzle.seat, by_score=True).sign(end.game)
        scores = [sign * score for score in end.scores]
        rivals = [score for seat, score in enumerate(scores) if not self._puzzle.is_ours(seat)]
        return scores[self._puzzle.seat] - max(rivals, default=0)


def guesser(game: Game, nodes: int) -> str:
    """The bot whose play stands in for a line that is not proven."""
    if not default_bot(game).startswith("mcts"):
        return default_bot(game)
    simulations = nodes / (2 * GUESSED_MOVES * max(1, game.playouts(8).mean_answers))
    return f"mcts:{min(max(round(simulations), 4), _MOST_SIMULATIONS)}"


def guess(loaded: LoadedGame, puzzle: Puzzle, bot: str, opening: Line) -> Line:
    seats = loaded.seats([puzzle.stated.get(seat, bot) for seat in range(loaded.game.players)])
    played = moves(puzzle.start(loaded.game).after_all(opening), seats, puzzle.seed)
    return opening + sum((move.answers for move in itertools.islice(played, GUESSED_MOVES)), ())
