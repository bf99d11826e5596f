"""The compiled half of self-play: whole batches of games are stepped without the interpreter."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.search.intrinsics import call, int32_at, next_random_of
from kibitz.search.kernels import entry_point, inlined, kernel
from kibitz.search.stepping import GameCalls, result_of, row_at

NO_CHOICES = 1  # a failure of our own; those of the rules are negative
EMPTY = -1  # the seat of a slot that holds no decision
PATIENCE = 1000  # whole games without one choice
_STRIDE, _ENDINGS = 16, 3  # the most choices between two samples of random play; playouts from each


class SelfPlayGames(NamedTuple):
    """A batch's arrays. Between calls, every game waits on a question with a real choice."""

    states: NDArray[np.uint8]  # [game, byte]
    legal: NDArray[np.uint16]  # [game, option]
    options: NDArray[np.int32]  # [game]: how many answers are legal
    features: NDArray[np.int32]  # [game, feature]
    returns: NDArray[np.float32]  # [game, seat]: of the last game that ended there
    entropy: NDArray[np.uint64]  # [game]: each has its own generator
    seeds: NDArray[np.int64]  # [game]
    trails: NDArray[np.uint16]  # [game, n]: its first answers, to report a rule that fails
    lengths: NDArray[np.int64]  # [game]: answers so far
    running: NDArray[np.float32]  # [option]: scratch for drawing an answer
    totals: NDArray[np.int64]  # games ended, and those of them cut off


class Window(NamedTuple):
    """Decisions by [slot, game], in order of time. Values are by seat, counted from the actor.

    The first slots, one for each seat, hold the decisions that the last window could not judge,
    because that seat had not been asked again.
    """

    seat: NDArray[np.int8]
    legal: NDArray[np.uint16]  # [slot, game, option]
    options: NDArray[np.int32]
    chosen: NDArray[np.int64]  # an index into `legal`
    log_chance: NDArray[np.float32]  # of that choice
    values: NDArray[np.float32]  # [slot, game, seat]
    ended: NDArray[np.bool_]  # before anyone else had a choice
    returns: NDArray[np.float32]  # [slot, game, seat], where it ended; not counted from the actor
    targets: NDArray[np.float32]  # [slot, game, seat]


@inlined
def give_or_deal(rules: GameCalls, games: SelfPlayGames, game: int, answer: int) -> Any:
    """Give one answer and keep it in the trail; -1 deals a new game. A failure is negative."""
    state = row_at(games.states, game)
    if answer < 0:
        games.seeds[game], games.lengths[game] = next_random_of(games.entropy, game), 0
        code = call(rules.setup, (state, games.seeds[game]))
        return call(rules.answer, (state, 0, 0)) if code >= 0 else code
    if games.lengths[game] < games.trails.shape[1]:
        games.trails[game, games.lengths[game]] = answer
    games.lengths[game] += 1
    return call(rules.answer, (state, answer, 0))


@inlined
def count_ending(rules: GameCalls, games: SelfPlayGames, game: int) -> None:
    games.totals[0] += 1
    games.totals[1] += games.states[game, rules.cut_off_at]


@kernel
def _advance(rules: GameCalls, games: SelfPlayGames, game: int, answer: int) -> tuple[int, bool]:
    """Give an answer (-1 deals a new game) and go on to the next real choice, in any game.

    Returns a failure or 0, and whether the game that was answered has ended.
    """
    state, deals = row_at(games.states, game), 0
    while deals < PATIENCE:
        deals += answer < 0
        code = give_or_deal(rules, games, game, answer)
        if code < 0:
            return code, False
        if int32_at(state + rules.seat_at) < 0:
            if deals == 0:
                count_ending(rules, games, game)
                for seat in range(games.returns.shape[1]):
                    games.returns[game, seat] = result_of(rules, state, seat)
            answer = -1
            continue
        options = call(rules.legal, (state, row_at(games.legal, game)))
        if options < 0:
            return options, False
        if options > 1:
            games.options[game] = options
            return 0, deals > 0
        answer = games.legal[game, 0]
    return NO_CHOICES, False


@inlined
def _random_answer(games: SelfPlayGames, game: int) -> Any:
    return np.int64(games.legal[game, next_random_of(games.entropy, game) % games.options[game]])


@entry_point
def scatter(rules: GameCalls, games: SelfPlayGames, most: int) -> tuple[int, int]:
    """Deal every game and play up to `most` random choices, so that they do not end in waves.

    Like the others, it returns a failure or 0, and the game in which it happened.
    """
    for game in range(len(games.states)):
        answer = -1
        for _ in range(1 + next_random_of(games.entropy, game) % (most + 1)):
            code, _ = _advance(rules, games, game, answer)
            if code:
                return code, game
            answer = _random_answer(games, game)
    return 0, 0


@entry_point
def observe(
    rules: GameCalls,
    games: SelfPlayGames,
    mean: NDArray[np.float32],
    scale: NDArray[np.float32],
    limit: np.float32,
    inputs: NDArray[np.float32],
) -> tuple[int, int]:
    """The standardised features of each game, for the seat that is asked."""
    states, features = games.states, games.features
    for game in range(len(states)):
        state = row_at(states, game)
        code = call(rules.encode, (state, int32_at(state + rules.seat_at), row_at(features, game)))
        if code < 0:
            return code, game
        for feature in range(features.shape[1]):
            standard = (np.float32(features[game, feature]) - mean[feature]) * scale[feature]
            inputs[game, feature] = min(max(standard, -limit), limit)
    return 0, 0


@entry_point
def act(
    rules: GameCalls, games: SelfPlayGames, outputs: NDArray[np.float32], window: Window, slot: int
) -> tuple[int, int]:
    """Draw an answer in each game from the network's outputs, note it in the slot, and play it."""
    players, legal, running = games.returns.shape[1], games.legal, games.running
    for game in range(len(games.states)):
        options, best, total = games.options[game], np.float32(-np.inf), np.float32(0)
        for option in range(options):
            window.legal[slot, game, option] = legal[game, option]
            best = max(best, outputs[game, legal[game, option]])
        for option in range(options):
            total += math.exp(outputs[game, legal[game, option]] - best)
            running[option] = total
        drawn, chosen = (next_random_of(games.entropy, game) >> 11) / 2**52 * total, 0
        while chosen < options - 1 and running[chosen] <= drawn:
            chosen += 1
        answer = int(np.int64(legal[game, chosen]))
        window.seat[slot, game] = int32_at(row_at(games.states, game) + rules.seat_at)
        window.options[slot, game], window.chosen[slot, game] = options, chosen
        window.log_chance[slot, game] = outputs[game, answer] - best - math.log(total)
        code, window.ended[slot, game] = _advance(rules, games, game, answer)
        if code:
            return code, game
        for seat in range(players):
            window.values[slot, game, seat] = outputs[game, outputs.shape[1] - players + seat]
            window.returns[slot, game, seat] = games.returns[game, seat]
    return 0, 0


@entry_point
def give(
    rules: GameCalls,
    games: SelfPlayGames,
    answers: NDArray[np.int64],
    opening: int,
    ended: NDArray[np.bool_],
    returns: NDArray[np.float32],
) -> tuple[int, int]:
    """Play an answer in each game. The next game there opens with up to so many random choices."""
    for game in range(len(games.states)):
        code, ended[game] = _advance(rules, games, game, answers[game])
        if ended[game]:
            for seat in range(returns.shape[1]):
                returns[game, seat] = games.returns[game, seat]
            counted = games.totals[0], games.totals[1]
            for _ in range(next_random_of(games.entropy, game) % (opening + 1)):
                code, _ = _advance(rules, games, game, _random_answer(games, game))
                if code:
                    break
            games.totals[0], games.totals[1] = counted  # a game lost in its opening was not played
        if code:
            return code, game
    return 0, 0


@entry_point
def random_values(
    rules: GameCalls,
    games: SelfPlayGames,
    playout: int,
    scratch: NDArray[np.uint8],
    values: NDArray[np.float32],
) -> tuple[int, int]:
    """Play on at random in each game, then encode it and add up random endings, from the actor."""
    players, copy = values.shape[1], scratch.ctypes.data
    for game in range(len(games.states)):
        for _ in range(1 + next_random_of(games.entropy, game) % _STRIDE):
            code, _ = _advance(rules, games, game, _random_answer(games, game))
            if code:
                return code, game
        state = row_at(games.states, game)
        actor = int32_at(state + rules.seat_at)
        code = call(rules.encode, (state, actor, row_at(games.features, game)))
        if code < 0:
            return code, game
        for _ in range(_ENDINGS):
            for byte in range(len(scratch)):
                scratch[byte] = games.states[game, byte]
            # A rule that fails on the way is left for self-play to report, with its moves.
            if call(playout, (copy, next_random_of(games.entropy, game))) >= 0:
                for turn in range(players):
                    values[game, turn] += (
                        result_of(rules, copy, (actor + turn) % players) / _ENDINGS
                    )
    return 0, 0


@entry_point
def lambda_returns(window: Window, trace: float, waiting: NDArray[np.int64]) -> None:
    """Fill in lambda-returns along each seat's own decisions, never from a rival's view.

    `waiting[seat, game]` becomes the slot of the decision that has no sequel yet, or EMPTY.
    """
    slots, games, players = window.values.shape
    for game in range(games):
        for actor in range(players):
            waiting[actor, game] = end = sequel = EMPTY
            for slot in range(slots - 1, -1, -1):
                if window.seat[slot, game] != EMPTY and window.ended[slot, game]:
                    end, sequel = slot, EMPTY
                if window.seat[slot, game] != actor:
                    continue
                for other in range(players):
                    if sequel != EMPTY:
                        guess = window.values[sequel, game, other]
                        target = guess + trace * (window.targets[sequel, game, other] - guess)
                    elif end != EMPTY:
                        target = window.returns[end, game, (actor + other) % players]
                    else:
                        target, waiting[actor, game] = window.values[slot, game, other], slot
                    window.targets[slot, game, other] = target
                sequel = slot
