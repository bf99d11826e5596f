"""Which lines of the rules a move ran."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kibitz.engine import moves
from kibitz.engine.game import Game
from kibitz.engine.state import State
from kibitz.errors import IllegalMove, Problem, RulesError, Span
from kibitz.lowering.log import CAPACITY, Entry
from kibitz.seats.uniform import RandomSeat


@dataclass(frozen=True)
class Trace:
    number: int
    seat: str
    move: str
    steps: tuple[Span, ...]
    complete: bool  # false where the move ran more steps than can be kept
    failure: Problem | None


def trace(game: Game, seed: int, script: Sequence[str]) -> Trace:
    """Plays the moves, and traces the last; with none, a first move at random."""
    state = game.start(seed)
    if not script and state.seat is not None:
        script = [RandomSeat("random", game, seed).choose(state.view(state.seat)).move]
    *opening, last = list(script) or [""]
    for move in opening:
        state = state.play(move)
    line = None if state.over else moves.find(game, state._block, (), last)
    if line is None or state.seat is None:
        state.play(last)
        raise IllegalMove(f'"{last}" is not legal')
    block, code, steps, complete = state._block, 0, [], True
    spans = list(game._cx.traced)
    for answer in line.answers:
        block, code, entries = game._native.answered(block, answer, "traced_answer")
        steps += [spans[entry[1]] for entry in entries if entry[0] == Entry.STEP]
        complete &= len(entries) < CAPACITY
    failure = game._native.program.problem(code) if code < 0 else None
    number, seat = state.move_count + 1, f"p{state.seat + 1}"
    return Trace(number, seat, line.spelling.text, tuple(steps), complete, failure)


def landmarks(game: Game) -> Iterator[tuple[str, Span]]:
    """Each action and each card's effect, with the span that a trace shows when it fires."""
    for action in game._rules.actions.values():
        yield f'the action "{action.name}"', action.span
    for kind in game._rules.catalog.kinds:
        for name, (cell, _) in kind.effects.items() if kind.copies else ():
            yield f'the "{name}" effect of {kind.name}', cell.span


def fault(state: State, message: str, span: Span | None = None) -> RulesError:
    """With the line that is asking, unless another is given, and the way to get there."""
    game, asking = state.game, state._number("question")
    if span is None:
        span = game._cx.questions.all[asking - 1].span if asking > 0 else game._rules.span
    begun = game._notation.spell(state._entries, partial=True).text
    route = f"the moves {'; '.join(state.history)}" if state.history else "no moves"
    route += f', and then the start of "{begun}"' if begun else ""
    reached = Problem(f"reached from seed {state._origin.seed} by {route}")
    return RulesError([Problem(message, span), reached])
