"""Search on one thread, beside OpenSpiel's C++ MCTSBot: `python benchmarks/search.py [GAME...]`."""

import statistics
import sys
import time

import pyspiel

import kibitz
from kibitz.search.rollouts import RolloutSearch

RUNS = 5
# The peer's name, the simulations, the target, and openings in our notation and in the peer's.
GAMES = {
    "connect_four": ("connect_four", 10_000, 8, ["", "4 4", "4 3 5 4", "1 7 4 4 3 5"]),
    "chess": ("chess", 400, 5, ["", "e2e4 e7e5 g1f3 b8c6"]),
    "go": ("go(board_size=9)", 2000, 4, ["", "E5 C3 G3 C7"]),
}


def ours(name, simulations, openings):
    game, blocks = kibitz.load(name), []
    for opening in openings:
        state = game.start(seed=0)
        for move in opening.split():
            state = state.play(move)
        blocks.append(state.view(state.seat).block)
    search = RolloutSearch(game, simulations)
    return lambda: [search.run(block, 1) for block in blocks]


def their_action(state, move):
    if move.isdecimal():
        return int(move) - 1
    if move.islower():
        return state.parse_move_to_action(move)
    return next(a for a in state.legal_actions() if state.action_to_string(a).upper()[2:] == move)


def theirs(name, simulations, openings):
    game, one_rollout = pyspiel.load_game(name), pyspiel.RandomRolloutEvaluator(1, 0)
    # Without its solver, which could end a search early, it runs every simulation as ours does.
    bot = pyspiel.MCTSBot(game, one_rollout, 1.4, simulations, 1000, False, 0, False)
    states = [game.new_initial_state() for _ in openings]
    for state, opening in zip(states, openings, strict=True):
        for move in opening.split():
            state.apply_action(their_action(state, move))
    return lambda: [bot.step(state) for state in states]


def seconds(search):
    began = time.process_time()
    search()
    return time.process_time() - began


def compare(name):
    peer, simulations, target, openings = GAMES[name]
    searches = [ours(name, simulations, openings), theirs(peer, simulations, openings)]
    searches[0]()  # compiles
    runs = [[seconds(search) for search in searches] for _ in range(RUNS)]
    rates = [simulations * len(openings) / statistics.median(t) for t in zip(*runs, strict=True)]
    print(f"{name}, {simulations:,} simulations: {rates[0] / rates[1]:.1f} times; target {target}")
    print(f"  Kibitz {rates[0]:,.0f} a second; OpenSpiel {rates[1]:,.0f}", flush=True)
    return rates[0] / rates[1] >= target


if __name__ == "__main__":
    met = [compare(name) for name in sys.argv[1:] or GAMES]
    sys.exit(not all(met))
