"""The outside players that `benchmarks/strength.py` seats make the moves that they mean to."""

import runpy
from pathlib import Path

import gnubg_nn
import pytest

from support import shelf

PLAYERS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "backgammon_players.py"))


@pytest.mark.parametrize("seed", [0, 1])
def test_each_move_reaches_the_position_that_gnu_backgammon_chose(seed):
    state = shelf("backgammon").start(seed)
    while not state.over:
        mover, view = state.seat, state.view(state.seat)
        board, dice = PLAYERS["position"](view)
        reply = PLAYERS["gnubg" if mover == seed else "pubeval"](view)
        state = state.play(reply) if isinstance(reply, str) else state.after_all(reply)
        if mover != seed:
            assert state.last_move == PLAYERS["text"](PLAYERS["pubeval_hops"](board, dice))
        elif reply != "pass" and not state.over:
            key = gnubg_nn.best_move(board, *dice, n=0, b=True)[1]
            assert gnubg_nn.key_of_board(PLAYERS["position"](state.view(state.seat))[0]) == key
    assert state.move_count > 20
