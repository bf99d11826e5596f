"""General tests of play: pieces are conserved, masks are exact, and every move is one of a kind.

Each takes a state and a source of random numbers, and raises a RulesError on a fault.
"""

from __future__ import annotations

import itertools
from collections import Counter
from random import Random

from kibitz.engine import moves
from kibitz.engine.contents import Contents
from kibitz.engine.staging import Stage
from kibitz.engine.state import State
from kibitz.errors import IllegalMove, RulesError
from kibitz.ir import members_of
from kibitz.lowering.log import Entry
from kibitz.lowering.places import BOX
from kibitz.playtest.tracing import fault

_MOVES_LISTED = 120
_MOVES_PLAYED = 8
_ANSWERS_TRIED = 40
_SEARCH_BUDGET = 60
_ANSWERS_WHEN_DRY = 30


def some_lines(state: State, most: int) -> list[moves.Line]:
    return list(itertools.islice(moves.lines(state.game, state._block, state._entries), most))


def stray_piece(state: State) -> str | None:
    """What is wrong, unless every piece lies in just one place that can hold it."""
    cx, contents = state.game._cx, Contents(state.game, state._block, None)
    where, found = contents.read(cx.store.where), Counter[int]()
    for spot in cx.places.spots:
        pieces = contents.pieces_in(spot)
        found.update(pieces)
        if spot.id == cx.places.board:
            if sorted(piece for piece in contents.read(cx.store.at) if piece >= 0) != pieces:
                return f"the cells of {spot.label} do not hold its pieces"
        for piece in pieces:
            if where[piece] != spot.id or not (spot.id == BOX or spot.holds >> piece & 1):
                return f"{spot.label} has a {cx.catalog.group(piece).kind.name} that it should not"
    for piece in members_of(cx.catalog.everything):
        if found[piece] != 1:
            return f"a {cx.catalog.group(piece).kind.name} is in {found[piece]} places"
    return None


def conservation(state: State, rng: Random) -> None:
    if stray := stray_piece(state):
        raise fault(state, f"pieces are not conserved: {stray}")


class Doubt(RulesError):
    """A failure from a position that play may never reach."""


def dry_decks(state: State, rng: Random) -> None:
    """Play goes on with every deck and its discards emptied. No piece may be lost."""
    game, stage = state.game, Stage(state.game, state._block)
    containers = game._rules.containers.values()
    # A deck that is remade from its discards is meant to run out; another may never do so.
    cycling = {n for c in containers if c.refill_from for n in (c.name, *c.refill_from.names)}
    names = cycling or {each.name for each in containers if each.type == "draw_pile"}
    if not names or state.mid_move:
        return
    for spot in game._cx.places.spots:
        for piece in stage.pieces_in(spot) if spot.container.name in names else ():
            stage.put(piece, BOX, spot.container.span)
    dry, stuck = State(game, bytes(stage.block), state._history, state._origin), None
    try:
        for _ in range(_ANSWERS_WHEN_DRY):
            dry = dry if dry.over else dry.answer(rng.choice(dry.answers()))
    except RulesError as failure:
        stuck = failure.problems[0]
    if stray := stray_piece(dry):
        raise fault(state, f"if the decks run out here, pieces are not conserved: {stray}")
    if stuck and cycling:
        raise Doubt(f"should {' and '.join(sorted(names))} run out: {stuck.message}", stuck.span)


def masks(state: State, rng: Random) -> None:
    """Every legal answer applies. Any other is refused, and begins no legal move."""
    game, legal = state.game, state.answers()
    if legal != sorted(set(legal)) or (not legal) != state.over:
        raise fault(state, f"{legal} cannot be the legal answers")
    for answer in rng.sample(legal, min(len(legal), _ANSWERS_TRIED)):
        state.answer(answer).answers()
    withheld = [] if state.over else game._native.listed(state._block, "candidates")[0]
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


def _can_finish(state: State, answer: int) -> bool:
    """By really playing it, with no look-ahead."""
    native, waiting = state.game._native, [(state._block, answer)]
    for _ in range(_SEARCH_BUDGET):
        if not waiting:
            break
        block, code, _entries = native.answered(*waiting.pop())
        if code >= 0:
            if not native.read(block, state.game._cx.layout.unsettled)[0]:
                return True
            waiting += [(block, each) for each in native.listed(block, "candidates")[0]]
    return False


def spellings(state: State, rng: Random) -> None:
    """A record keeps a move as text, so the text must lead back to that move alone."""
    if state.over:
        return
    lines = some_lines(state, _MOVES_LISTED)
    for text, count in Counter(line.spelling.text for line in lines).items():
        if count > 1 or not text:
            fix = 'put each choice in the action\'s "notation"'
            raise fault(state, f'{count} different moves are written "{text}"; {fix}')
    line = rng.choice(lines)
    found = moves.find(state.game, state._block, state._entries, line.spelling.text)
    if found is None or found.answers != line.answers:
        raise fault(state, f'"{line.spelling.text}" is not read back as the move that it names')


def idle_moves(state: State, rng: Random) -> None:
    """Only a declared pass may leave the same seat facing the same position."""
    if state.over or state.mid_move:
        return
    lines, actions = some_lines(state, _MOVES_LISTED), state.game._notation.actions
    for line in rng.sample(lines, min(len(lines), _MOVES_PLAYED)):
        after = state
        for answer in line.answers:
            after = after.answer(answer)
        entries = after._history.entries
        taken = [actions[entry[1]] for entry in entries if entry[0] == Entry.ACTION]
        chanced = any(entry[0] in (Entry.ROLL, Entry.SHUFFLE, Entry.SHOW) for entry in entries)
        if taken and not taken[0].is_pass and not chanced and _stands_still(state, after):
            message = f'"{line.spelling.text}" changes nothing, so it could be played for ever'
            raise fault(state, f'{message}; forbid it, or declare "pass: true"', taken[0].span)


def _stands_still(before: State, after: State) -> bool:
    layout, native = before.game._cx.layout, before.game._native
    frame = slice(layout.core.bytes, layout.core.bytes + layout.frame.bytes)
    counters = before.game._cx.chance._uses.values()
    return (
        before._block[frame] == after._block[frame]
        and all(native.read(before._block, n) == native.read(after._block, n) for n in counters)
        and before.to_json() == after.to_json()
    )
