"""General tests of play: pieces are conserved, masks are exact, and every move is one of a kind.

Each takes a state and a source of random numbers, and raises a RulesError on a fault.
"""

from __future__ import annotations

import itertools
from collections import Counter
from random import Random

from kibitz.bitsets import members_of
from kibitz.errors import IllegalMove, Problem, RulesError, Span
from kibitz.runtime.compiled import moves
from kibitz.runtime.compiled.state import CompiledState
from kibitz.runtime.compiled.stated_positions import PositionEditor
from kibitz.runtime.events import ActionTaken, Rolled, Shown, Shuffled
from kibitz.runtime.positions import route

_MOVES_LISTED = 120
_MOVES_PLAYED = 8
_ANSWERS_TRIED = 40
_SEARCH_BUDGET = 60
_ANSWERS_WHEN_DRY = 30


def fault(state: CompiledState, message: str, span: Span | None = None) -> RulesError:
    """An error at the asking line, unless another is given, with the way to get there."""
    move = state.begin_move()
    if span is None:
        is_asking = state.game.storage.question.of(state.block)[0] > 0
        span = move.question.span if is_asking else state.game.rules.span
    begun = f', and then the start of "{move.so_far}"' if move.so_far else ""
    reached = Problem(route(state.origin.seed, state.history) + begun)
    return RulesError([Problem(message, span), reached])


def some_lines(state: CompiledState, most: int) -> list[moves.Line]:
    return list(itertools.islice(moves.lines(state.begin_move()), most))


def stray_piece(state: CompiledState) -> str | None:
    """What is wrong, unless every piece lies in just one place that can hold it."""
    game, catalog, contents = state.game, state.game.rules.catalog, state.game.contents(state.block)
    where, found = game.storage.where.of(state.block), Counter[int]()
    for spot in game.schema.spots:
        pieces = contents.pieces_in(spot)
        found.update(pieces)
        if spot.board:
            if sorted(p for stack in contents.on_board(spot).values() for p in stack) != pieces:
                return f"the cells of {spot.label} do not hold its pieces"
        for piece in pieces:
            if where[piece] != spot.id or not (spot.is_box or spot.holds >> piece & 1):
                return f"{spot.label} has a {catalog.group(piece).kind.name} that it should not"
    for piece in members_of(catalog.everything):
        if found[piece] != 1:
            return f"a {catalog.group(piece).kind.name} is in {found[piece]} places"
    return None


def conservation(state: CompiledState, rng: Random) -> None:
    if stray := stray_piece(state):
        raise fault(state, f"pieces are not conserved: {stray}")


class Doubt(RulesError):
    """A failure from a position that play may never reach."""


def dry_decks(state: CompiledState, rng: Random) -> None:
    """Play goes on with every deck and its discards emptied. No piece may be lost."""
    game, editor = state.game, PositionEditor(state.game, state.block)
    containers = game.rules.containers.values()
    # A deck that is remade from its discards is meant to run out; another may never do so.
    cycling = {n for c in containers if c.refill_from for n in (c.name, *c.refill_from.names)}
    names = cycling or {each.name for each in containers if each.type == "draw_pile"}
    if not names or state.mid_move:
        return
    spots = (spot for spot in game.schema.spots if spot.container.name in names)
    boxed = [piece for spot in spots for piece in editor.pieces_in(spot)]
    for piece in boxed:
        editor.put_away(piece)
    dry, stuck = state.altered(editor.block), None
    try:
        for _ in range(_ANSWERS_WHEN_DRY):
            dry = dry if dry.over else dry.answer(rng.choice(dry.answers()))
    except RulesError as failure:
        stuck = failure.problems[0]
    contents = game.contents(dry.block)
    if any(not contents.location(piece).spot.is_box for piece in boxed):
        return  # the rules take pieces from the box, so these were not out of the game
    if stray := stray_piece(dry):
        raise fault(state, f"if the decks run out here, pieces are not conserved: {stray}")
    if stuck and cycling:
        raise Doubt(f"should {' and '.join(sorted(names))} run out: {stuck.message}", stuck.span)


def masks(state: CompiledState, rng: Random) -> None:
    """Every legal answer applies. Any other is refused, and begins no legal move."""
    game, legal = state.game, state.answers()
    if legal != sorted(set(legal)) or (not legal) != state.over:
        raise fault(state, f"{legal} cannot be the legal answers")
    for answer in rng.sample(legal, min(len(legal), _ANSWERS_TRIED)):
        state.answer(answer).answers()
    withheld = [] if state.over else state.begin_move().candidates()
    withheld = sorted(set(withheld) - set(legal))
    for answer in rng.sample(withheld, min(len(withheld), _MOVES_PLAYED)):
        if _can_finish(state, answer):
            raise fault(state, f'"{game.answer_names[answer]}" is legal, but is not offered')
    others = sorted(set(range(-1, len(game.answer_names) + 1)) - set(legal))
    for answer in rng.sample(others, min(len(others), _MOVES_PLAYED)):
        try:
            state.answer(answer)
        except IllegalMove:
            continue
        raise fault(state, f"answer {answer} is not legal, but is not refused")


def _can_finish(state: CompiledState, answer: int) -> bool:
    """Whether a move can be finished from this answer, found by playing with no look-ahead."""
    waiting = [(state.begin_move(), answer)]
    for _ in range(_SEARCH_BUDGET):
        if not waiting:
            break
        move, answer = waiting.pop()
        if (move := move.after(answer)).code >= 0:
            if move.finished:
                return True
            waiting += [(move, each) for each in move.candidates()]
    return False


def spellings(state: CompiledState, rng: Random) -> None:
    """A move's text leads back to that move alone, since a record keeps only the text."""
    if state.over:
        return
    lines = some_lines(state, _MOVES_LISTED)
    for text, count in Counter(line.spelling.text for line in lines).items():
        if count > 1 or not text:
            fix = 'put each choice in the action\'s "notation"'
            raise fault(state, f'{count} different moves are written "{text}"; {fix}')
    line = rng.choice(lines)
    found = moves.find(state.begin_move(), line.spelling.text)
    if found is None or found.answers != line.answers:
        raise fault(state, f'"{line.spelling.text}" is not read back as the move that it names')


def idle_moves(state: CompiledState, rng: Random) -> None:
    """Only a declared pass may leave the same seat facing the same position."""
    if state.over or state.mid_move:
        return
    lines = some_lines(state, _MOVES_LISTED)
    for line in rng.sample(lines, min(len(lines), _MOVES_PLAYED)):
        after = state
        for answer in line.answers:
            after = after.answer(answer)
        taken = [event.action for event in after.last_events if isinstance(event, ActionTaken)]
        chanced = any(isinstance(event, Rolled | Shuffled | Shown) for event in after.last_events)
        if taken and not taken[0].is_pass and not chanced and _stands_still(state, after):
            message = f'"{line.spelling.text}" changes nothing, so it could be played for ever'
            raise fault(state, f'{message}; forbid it, or declare "pass: true"', taken[0].span)


def _stands_still(before: CompiledState, after: CompiledState) -> bool:
    frame = before.game.storage.frame
    return (
        before.block[frame] == after.block[frame]
        and not before.game.chance_used(before.block, after.block)
        and before.to_json() == after.to_json()
    )
