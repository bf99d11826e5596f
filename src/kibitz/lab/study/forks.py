"""Trying several answers from one position, in the same worlds and with the same dice."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from kibitz.arena.series import Floats
from kibitz.arena.sides import win_shares
from kibitz.errors import RulesError
from kibitz.lab.study.cursors import GameCursor, NativeCursor, StateCursor
from kibitz.lab.study.rivalry import has_rivals
from kibitz.runtime.entry_points import Buffer
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.base import mix

_A_CALL = 5e-6  # seconds to deal a world and call a playout from Python


def seconds_a_line(game: Game, answers: float) -> float:
    return _A_CALL + answers * game.entry_points.seconds_an_answer


def results(cursor: GameCursor, answers: Sequence[int], worlds: int, seed: int) -> Floats:
    """Try each answer and then random play. Gives shares of the win, by [world, answer, seat].

    Each world fits what the asked seat knows, where the game can deal one. One in which a rule
    fails is left out, so there may be fewer than were asked for, or none.
    """
    seeds = [mix(seed, world) for world in range(worlds)]
    if isinstance(cursor, NativeCursor):
        returns = _in_place(cursor, answers, seeds)
    else:
        assert isinstance(cursor, StateCursor)
        returns = _from_state(cursor.state, answers, seeds)
    game = cursor.game
    if not len(returns):
        return np.zeros((0, len(answers), game.players))
    is_won = has_rivals(game) and not game.has_stakes
    return win_shares(game, returns) if is_won else (returns + 1) / 2


def _in_place(cursor: NativeCursor, answers: Sequence[int], seeds: Sequence[int]) -> Floats:
    native, is_certain = cursor.game.entry_points, cursor.game.is_foreseeable
    deal, give, play_out = map(native.function, ("sample", "quiet_answer", "playout"))
    buffer = Buffer(native)
    state, block = buffer.address, buffer.block
    returns, world = [], bytes(cursor.block)
    for seed in seeds:
        if not is_certain:
            block[:] = cursor.block
            native.checked(deal(state, cursor.seat, seed))
            world = bytes(block)
        lines = []
        for answer in answers:
            block[:] = world
            if (code := give(state, answer, None)) < 0 or (code := play_out(state, ~seed)) < 0:
                if cursor.game.samples_may_fail:
                    break
                raise native.error(
                    code, f"reached in a random line from a game of seed {cursor.seed}"
                )
            lines.append(native.returns(block))
        else:
            returns.append(lines)
    return np.array(returns)


def _from_state(state: State, answers: Sequence[int], seeds: Sequence[int]) -> Floats:
    view, returns = state.view(state.seat), []
    for seed in seeds:
        world = view.sample(seed) if state.game.can_search else state
        try:
            returns.append([world.after(answer).playout(~seed) for answer in answers])
        except RulesError:
            if not state.game.samples_may_fail:
                raise
    return np.array(returns)
