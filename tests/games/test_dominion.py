"""Dominion's strategies against the same ones in pyminion, which we did not write.

Run as a program with a number of games, it prints the figures.
"""

import logging
import random
import statistics
import sys

import pytest
from pyminion.bots.examples import BigMoney, BigMoneySmithy, BigMoneyUltimate
from pyminion.expansions import base
from pyminion.game import Game

import kibitz
from support import shelf, variables

PAIRS = [("big_money", "big_money"), ("big_money", "smithy"), ("ultimate", "smithy")]
THEIRS = {"big_money": BigMoney, "smithy": BigMoneySmithy, "ultimate": BigMoneyUltimate}
KINGDOM = "cellar moat merchant village workshop militia remodel smithy market mine"


def theirs(names, games):
    """For each game: the first player's turns, each one's points, and the first's result."""
    random.seed(1)
    logging.disable(logging.INFO)
    for _ in range(games):
        bots = [THEIRS[name](player_id=f"{name}{seat}") for seat, name in enumerate(names)]
        cards = [getattr(base, name) for name in KINGDOM.split()]
        game = Game(bots, [base.base_set], cards, random_order=False, log_stdout=False)
        winners = game.play().winners
        result = (bots[0] in winners) - (bots[1] in winners)
        yield bots[0].turns, *(bot.get_victory_points() for bot in bots), result
    logging.disable(logging.NOTSET)


def ours(names, games):
    game = shelf("dominion")
    seats = [kibitz.seat(f"policy:{name}", game, 0) for name in names]
    for seed in range(games):
        state = game.start(seed)
        while not state.over:
            state = state.after_all(seats[state.seat].choose(state.view(state.seat)).answers)
        yield variables(state)["turns_taken[p1]"], *state.scores, state.returns[0]


def figures(play, names, games):
    """The mean of each measure, with its standard error."""
    columns = zip(*play(names, games), strict=True)
    return [(statistics.mean(each), statistics.stdev(each) / games**0.5) for each in columns]


@pytest.mark.parametrize("names", PAIRS[1:])
def test_length_points_and_results_agree(names):
    for one, other in zip(figures(ours, names, 60), figures(theirs, names, 600), strict=True):
        assert abs(one[0] - other[0]) < 3 * (one[1] ** 2 + other[1] ** 2) ** 0.5


if __name__ == "__main__":
    for pair in PAIRS:
        for engine in (ours, theirs):
            found = figures(engine, pair, int(sys.argv[1]))
            print(
                *pair, engine.__name__, *(f"{mean:.2f} ± {2 * error:.2f}" for mean, error in found)
            )
