"""The compiled half of the environments: listing whole moves, and stepping a batch of games."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime import entry_points
from kibitz.schema import Role
from kibitz.search.intrinsics import call, int32_at, next_random_of
from kibitz.search.kernels import entry_point, inlined
from kibitz.search.stepping import GameCalls, result_of, row_at

# Failures of our own; those of the rules are negative.
NO_ACTION, SHARED_ACTION, LONG_MOVE, NEVER_ASKED = 1, 2, 3, 4
MOST_ANSWERS = 7  # in a move that is one action
PATIENCE = 1000  # deals that end before the caller is asked
EVERY_SEAT = -1

# What the walk keeps at each depth: its place in the legal answers, and the move so far.
_COUNT, _NEXT, _ACTION, _ORIGIN, _TARGET, _VARIANT = range(6)
WALK_FIELDS = 6


class Walk(NamedTuple):
    """Tables that turn a whole move into an action, and room to look for the moves."""

    types: int  # for each cell; 0 where an action is just an answer
    roles: NDArray[np.uint8]  # [action + 1, mention]
    variants: NDArray[np.int32]  # [answer]
    type_of: NDArray[np.int32]  # [seat, variant, origin, target]; -1 for none
    also: NDArray[np.int32]  # [answer]: the action of a move that begins so; -1 for none
    states: NDArray[np.uint8]  # [depth, byte]
    legal: NDArray[np.uint16]  # [depth, option]
    kept: NDArray[np.int64]  # [depth, field]
    line: NDArray[np.uint16]  # how many answers, and then the answers
    log: NDArray[np.int32]
    first_cell: int = 0  # of the board, or of every player's, among the cells of all boards
    end_cell: int = 0
    # Passed in, since Numba's cache would keep a constant from another file after it changed.
    log_fields: int = entry_points.LOG_FIELDS
    action_entry: int = entry_points.ACTION_ENTRY
    word_entry: int = entry_points.WORD_ENTRY
    stop_entry: int = entry_points.STOP_ENTRY
    origin_role: int = int(Role.ORIGIN)
    target_role: int = int(Role.TARGET)


class EnvGames(NamedTuple):
    against_random: bool
    most_illegal: int  # actions in a row, which truncate a game
    states: NDArray[np.uint8]  # [game, byte]
    masks: NDArray[np.int8]  # [game, action]
    lines: NDArray[np.uint16]  # [game, action, field]: each legal whole move, like `Walk.line`
    learners: NDArray[np.int64]  # [game]: the caller's seat, or EVERY_SEAT
    entropy: NDArray[np.uint64]  # [game]: each has its own generator
    seeds: NDArray[np.int64]  # [game]
    illegal_runs: NDArray[np.int64]  # [game]
    features: NDArray[np.int32]  # [feature]: scratch


class StepOutput(NamedTuple):
    observations: NDArray[np.float32]  # [game, feature]
    seats: NDArray[np.int64]  # [game]: whose observation it is
    rewards: NDArray[np.float32]  # [game]
    returns: NDArray[np.float32]  # [game, seat]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    illegal: NDArray[np.bool_]


@inlined
def _read_log(walk: Walk, depth: int) -> None:
    kept, entries = walk.kept, walk.log
    for entry in range(entries[0]):
        at = 1 + entry * walk.log_fields
        if entries[at] == walk.stop_entry:
            return
        if entries[at] == walk.action_entry:
            kept[depth, _ACTION] = entries[at + 1] + 1
        elif entries[at] == walk.word_entry:
            role, cell = walk.roles[kept[depth, _ACTION], entries[at + 1]], -1
            if walk.first_cell <= entries[at + 2] < walk.end_cell:
                cell = (entries[at + 2] - walk.first_cell) % walk.type_of.shape[2]
            if role == walk.origin_role:
                kept[depth, _ORIGIN] = cell
            elif role == walk.target_role:
                kept[depth, _TARGET] = cell


@inlined
def _action(walk: Walk, seat: int, depth: int) -> Any:
    """The action of the move that ends at this depth, or -1 if it has none."""
    origin, target = walk.kept[depth, _ORIGIN], walk.kept[depth, _TARGET]
    if walk.also[walk.line[1]] >= 0 or origin < 0 or target < 0:
        return walk.also[walk.line[1]]
    found = walk.type_of[seat, walk.kept[depth, _VARIANT], origin, target]
    return origin * walk.types + found if found >= 0 else -1


@entry_point
def list_moves(
    rules: GameCalls,
    walk: Walk,
    state: NDArray[np.uint8],
    mask: NDArray[np.int8],
    lines: NDArray[np.uint16],
) -> Any:
    """Marks each whole move in a cleared mask. After a failure, `walk.line` is the move."""
    states, kept, line, depth = walk.states, walk.kept, walk.line, 0
    for byte in range(len(state)):
        states[0, byte] = state[byte]
    seat = int32_at(row_at(states, 0) + rules.seat_at)
    kept[0, _COUNT] = call(rules.legal, (row_at(states, 0), row_at(walk.legal, 0)))
    kept[0, _NEXT] = kept[0, _ACTION] = kept[0, _VARIANT] = 0
    kept[0, _ORIGIN] = kept[0, _TARGET] = -1
    while depth >= 0:
        if kept[depth, _COUNT] < 0:
            return kept[depth, _COUNT]
        if kept[depth, _NEXT] == kept[depth, _COUNT]:
            depth -= 1
            continue
        answer, below = walk.legal[depth, kept[depth, _NEXT]], depth + 1
        kept[depth, _NEXT] += 1
        line[0], line[below], walk.log[0] = below, answer, 0
        source, copy = states[depth], states[below]
        for byte in range(len(source)):
            copy[byte] = source[byte]
        code = call(rules.answer, (row_at(states, below), answer, row_at(walk.log, 0)))
        if code < 0:
            return code
        for field in range(WALK_FIELDS):
            kept[below, field] = kept[depth, field]
        if walk.variants[answer]:
            kept[below, _VARIANT] = walk.variants[answer]
        _read_log(walk, below)
        if copy[rules.unsettled_at] or copy[rules.unsettled_at + 1]:
            if below == MOST_ANSWERS:
                return LONG_MOVE
            depth, kept[below, _NEXT] = below, 0
            kept[below, _COUNT] = call(
                rules.legal, (row_at(states, below), row_at(walk.legal, below))
            )
            continue
        action = _action(walk, seat, below)
        if action < 0 or mask[action]:
            return NO_ACTION if action < 0 else SHARED_ACTION
        mask[action] = 1
        for field in range(below + 1):
            lines[action, field] = line[field]
    return 0


@inlined
def _let_others_play(rules: GameCalls, walk: Walk, games: EnvGames, game: int) -> Any:
    state = row_at(games.states, game)
    while games.against_random:
        seat = int32_at(state + rules.seat_at)
        if seat < 0 or seat == games.learners[game]:
            break
        code = call(rules.legal, (state, row_at(walk.legal, 0)))
        if code > 0:
            code = call(
                rules.answer, (state, walk.legal[0, next_random_of(games.entropy, game) % code], 0)
            )
        if code < 0:
            return code
    return 0


@inlined
def _deal(rules: GameCalls, walk: Walk, games: EnvGames, game: int, players: int) -> Any:
    state = row_at(games.states, game)
    games.learners[game] = (
        next_random_of(games.entropy, game) % players if games.against_random else EVERY_SEAT
    )
    for _ in range(PATIENCE):
        games.seeds[game] = next_random_of(games.entropy, game)
        code = call(rules.setup, (state, games.seeds[game]))
        if code >= 0:
            code = call(rules.answer, (state, 0, 0))
        if code >= 0:
            code = _let_others_play(rules, walk, games, game)
        if code < 0 or int32_at(state + rules.seat_at) >= 0:
            return code
    return NEVER_ASKED


@inlined
def _play(rules: GameCalls, walk: Walk, games: EnvGames, game: int, action: int) -> Any:
    state = row_at(games.states, game)
    for position in range(1, 1 + (games.lines[game, action, 0] if walk.types else 1)):
        answer = np.int64(games.lines[game, action, position]) if walk.types else action
        code = call(rules.answer, (state, answer, 0))
        if code < 0:
            return code
    return _let_others_play(rules, walk, games, game)


@inlined
def _report(
    rules: GameCalls, walk: Walk, games: EnvGames, game: int, actor: int, out: StepOutput
) -> Any:
    state, mask = row_at(games.states, game), games.masks[game]
    asked = int32_at(state + rules.seat_at)
    out.seats[game] = actor if asked < 0 else asked
    code = call(rules.encode, (state, out.seats[game], row_at(games.features, 0)))
    if code < 0:
        return code
    features, observation = games.features, out.observations[game]
    for feature in range(len(features)):
        observation[feature] = features[feature]
    # Once a game has ended, any action will do to deal the next.
    is_stuck = games.illegal_runs[game] >= games.most_illegal
    for action in range(len(mask)):
        mask[action] = asked < 0 or is_stuck
    if is_stuck:
        out.truncated[game] = True
        return 0
    if asked < 0:
        out.truncated[game] = games.states[game, rules.cut_off_at] != 0
        out.terminated[game] = not out.truncated[game]
        for seat in range(out.returns.shape[1]):
            out.returns[game, seat] = result_of(rules, state, seat)
        out.rewards[game] = out.returns[game, actor]
        return 0
    if walk.types:
        return list_moves(rules, walk, games.states[game], mask, games.lines[game])
    count = call(rules.legal, (state, row_at(walk.legal, 0)))
    for option in range(count):
        mask[walk.legal[0, option]] = 1
    return min(count, 0)


@entry_point
def step(
    rules: GameCalls,
    walk: Walk,
    games: EnvGames,
    actions: NDArray[np.int64],
    anew: bool,
    out: StepOutput,
) -> tuple[int, int]:
    """Plays each action, or deals where the game had ended. Returns a failure or 0, and where."""
    for game in range(len(games.states)):
        actor, action, code = int32_at(row_at(games.states, game) + rules.seat_at), actions[game], 0
        if anew or actor < 0 or games.illegal_runs[game] >= games.most_illegal:
            code = _deal(rules, walk, games, game, out.returns.shape[1])
        elif games.masks[game, action]:
            code = _play(rules, walk, games, game, action)
        else:
            out.illegal[game] = True
        games.illegal_runs[game] = games.illegal_runs[game] + 1 if out.illegal[game] else 0
        code = code or _report(rules, walk, games, game, actor, out)
        if code:
            return code, game
    return 0, 0
