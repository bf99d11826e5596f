"""Trying several answers from one position, in the same worlds and with the same dice."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

import numpy as np

from kibitz.arena.series import Floats, win_shares
from kibitz.engine.game import Game
from kibitz.engine.guests.chance import Generator
from kibitz.engine.guests.game import GuestGame
from kibitz.engine.guests.positions import GuestState
from kibitz.lab.study.cursors import Cursor, NativeCursor, StateCursor
from kibitz.lab.study.rivalry import has_rivals
from kibitz.seats.base import mix

_A_CALL = 5e-6  # seconds to deal a world and call a playout from Python


def seconds_a_line(game: Game, answers: float) -> float:
    return _A_CALL + answers * game._native.seconds_an_answer


def results(cursor: Cursor, answers: Sequence[int], worlds: int, seed: int) -> Floats:
    """[world, answer, seat]: shares of the win, after the answer and then random play.

    Each world fits what the asked seat knows, where the game can deal one.
    """
    seeds = [mix(seed, world) for world in range(worlds)]
    if isinstance(cursor, NativeCursor):
        returns = _in_rules(cursor, answers, seeds)
    else:
        assert isinstance(cursor, StateCursor) and isinstance(cursor.state, GuestState)
        returns = _in_module(cursor.state, answers, seeds)
    game = cursor.game
    return (
        win_shares(returns)
        if has_rivals(game) and not game._facts.has_stakes
        else (returns + 1) / 2
    )


def _in_rules(cursor: NativeCursor, answers: Sequence[int], seeds: Sequence[int]) -> Floats:
    native, is_certain = cursor.game._native, cursor.game._facts.foreseeable
    deal, give, play_out = map(native.function, ("sample", "quiet_answer", "playout"))
    buffer = (ctypes.c_int64 * (native.state_bytes // 8))()
    state, block, first = (
        ctypes.addressof(buffer),
        memoryview(buffer).cast("B"),
        native.returns_at // 8,
    )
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
            returns += buffer[first : first + native.players]
    return np.reshape(np.divide(returns, native.win_value), (len(seeds), len(answers), -1))


def _in_module(state: GuestState, answers: Sequence[int], seeds: Sequence[int]) -> Floats:
    game: GuestGame = state.game
    sight, returns = state._moment.sight(state.seat), []
    for seed in seeds:
        world = sight.sampled(seed) if game._facts.can_search else state._moment
        returns.append([world.after(each).played_out(Generator(~seed)).returns for each in answers])
    return np.array(returns, np.float64)
