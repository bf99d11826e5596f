# SPDX-License-Identifier: LicenseRef-All-Rights-Reserved
"""Your own tests. `kibitz gates` already runs the general ones."""

from pathlib import Path

import kibitz

PROJECT = Path(__file__).parent.parent


def test_a_game_comes_to_an_end():
    game = kibitz.load(PROJECT)
    state, bot = game.start(seed=1), kibitz.seat("random", game, seed=1)
    while not state.over:
        state = state.play(bot.choose(state.view(state.seat)).move)
    assert not state.cut_off
