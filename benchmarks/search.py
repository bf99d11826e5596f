"""Connect Four search, beside OpenSpiel's C++ MCTSBot: `python benchmarks/search.py`."""

import argparse
import statistics
import sys
import time

import pyspiel

import kibitz

TARGET = 3
OPENINGS = [(), (3, 3), (3, 2, 4, 3), (0, 6, 3, 3, 2, 4)]  # columns, from 0


def kibitz_search(simulations):
    game = kibitz.load("connect_four")
    bot, views = kibitz.seat(f"mcts:{simulations}", game), []
    for opening in OPENINGS:
        state = game.start(seed=0)
        for column in opening:
            state = state.play(str(column + 1))
        views.append(state.view(state.seat))
    return lambda: [bot.choose(view) for view in views]


def openspiel_search(simulations):
    game = pyspiel.load_game("connect_four")
    one_rollout = pyspiel.RandomRolloutEvaluator(1, 0)
    # Without its solver, which could end a search early, it runs every simulation as ours does.
    bot = pyspiel.MCTSBot(game, one_rollout, 1.4, simulations, 1000, False, 0, False)
    states = [game.new_initial_state() for _ in OPENINGS]
    for state, opening in zip(states, OPENINGS, strict=True):
        for column in opening:
            state.apply_action(column)
    return lambda: [bot.step(state) for state in states]


def seconds(search):
    began = time.process_time()
    search()
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=7)
    given = parser.parse_args()
    searches = {
        "Kibitz": kibitz_search(given.simulations),
        "OpenSpiel": openspiel_search(given.simulations),
    }
    for search in searches.values():
        search()  # compiles, and warms the caches
    runs = [[seconds(search) for search in searches.values()] for _ in range(given.runs)]
    medians = [statistics.median(times) for times in zip(*runs, strict=True)]
    print(f"Connect Four, {given.simulations:,} simulations a move, median of {given.runs} runs")
    for name, median in zip(searches, medians, strict=True):
        print(f"  {name:<10} {given.simulations * len(OPENINGS) / median:12,.0f} simulations/s")
    ratio = medians[1] / medians[0]
    print(f"  {ratio:.1f} times as fast; the target is {TARGET}")
    return ratio < TARGET


if __name__ == "__main__":
    sys.exit(main())
