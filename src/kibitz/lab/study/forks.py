"""Trying several answers from one position, in the same worlds and with the same dice."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from kibitz.arena.series import Floats
from kibitz.arena.sides import win_shares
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

    Each world fits what the asked seat knows, where the game can deal one.
    """
    seeds = [mix(seed, world) for world in range(worlds)]
    if isinstance(cursor, NativeCursor):
        returns = _in_place(cursor, answers, seeds)
    else:
        assert isinstance(cursor, StateCursor)
        returns = _from_state(cursor.state, answers, seeds)
    game = cursor.game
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
        for answer in answers:
            block[:] = world
            if (code := give(state, answer, None)) < 0 or (code := play_out(state, ~seed)) < 0:
                raise native.error(
                    code, f"reached in a random line from a game of seed {cursor.seed}"
                )
            returns += native.returns(block)
    return np.reshape(returns, (len(seeds), len(answers), -1))


def _from_state(state: State, answers: Sequence[int], seeds: Sequence[int]) -> Floats:
    view = state.view(state.seat)
    worlds = ((view.sample(seed) if state.game.can_search else state, seed) for seed in seeds)
    return np.array([[world.after(n).playout(~seed) for n in answers] for world, seed in worlds])
