"""Random games on one thread, each beside its peer: `python benchmarks/playouts.py [GAME...]`."""

import random
import statistics
import sys
import time
from pathlib import Path

import catanatron
import pyspiel

import kibitz

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from twins import jaipur

RUNS, SECONDS = 5, 0.3
EXAMPLES = Path(__file__).parent.parent / "examples/games"


def openspiel(name):
    """Its C++ playouts are reached through a search of one simulation with many rollouts."""
    game, rng, lengths = pyspiel.load_game(name), random.Random(1), []
    # The search cannot start at a chance node, so the peer is spared the cost of the deal.
    start = game.new_initial_state()
    while start.is_chance_node():
        start.apply_action(rng.choice(start.legal_actions()))

    def play(games):
        evaluator = pyspiel.RandomRolloutEvaluator(games, 1)
        pyspiel.MCTSBot(game, evaluator, 1.4, 1, 1000, False, 1, False).mcts_search(start)

    for _ in range(300):
        state, moves = start.clone(), 0
        while not state.is_terminal():
            moves += not state.is_chance_node()
            state.apply_action(rng.choice(state.legal_actions()))
        lengths.append(moves)
    return "OpenSpiel C++", play, statistics.mean(lengths)


class Chance(random.Random):
    def below(self, stop):
        return self.randrange(stop)


def plain_jaipur():
    rng = Chance(1)

    def play(games):
        moves = 0
        for _ in range(games):
            state = jaipur.initial_state(rng, {"seats": ["p1", "p2"]})
            while not jaipur.is_terminal(state):
                state = jaipur.apply(state, rng.choice(jaipur.legal_actions(state)), rng)
                moves += 1
        return moves

    return "plain Python", play, play(50) / 50


def catanatron_games():
    """Four random players, who cannot trade with each other there."""
    seeds = iter(range(1, sys.maxsize))

    def play(games):
        actions = 0
        for _ in range(games):
            players = [catanatron.RandomPlayer(colour) for colour in catanatron.Color]
            game = catanatron.Game(players, seed=next(seeds))
            game.play()
            actions += len(game.state.actions)
        return actions

    return "catanatron", play, play(100) / 100


SETTINGS = {"catan": {"players": 4, "numbers": {"offers_a_turn": 0}}}
PEERS = {
    "connect_four": lambda: openspiel("connect_four"),
    "tic_tac_toe": lambda: openspiel("tic_tac_toe"),
    "jaipur": plain_jaipur,
    "chess": lambda: openspiel("chess"),
    "go": lambda: openspiel("go(board_size=9)"),
    "crazy_eights": lambda: openspiel("crazy_eights(players=2)"),
    "backgammon": lambda: openspiel("backgammon"),
    "othello": lambda: openspiel("othello"),
    "catan": catanatron_games,
}


def seconds(play, games):
    began = time.process_time()
    play(games)
    return time.process_time() - began


def batch_size(play):
    play(1)  # compiles
    games = 1
    while (taken := seconds(play, games)) < SECONDS / 8:
        games *= 4
    return max(1, round(games * SECONDS / taken))


def compare(name):
    rules = name if name in kibitz.games() else EXAMPLES / name / f"{name}.grim"
    game = kibitz.load(rules, **SETTINGS.get(name, {}))
    peer, their_play, their_moves = PEERS[name]()
    sides = [(play, batch_size(play)) for play in (game.playouts, their_play)]
    runs = [[games / seconds(play, games) for play, games in sides] for _ in range(RUNS)]
    ours, theirs = (statistics.median(rates) for rates in zip(*runs, strict=True))
    # The peer's Crazy Eights has other rules, and names a suit in an action of its own.
    sample = game.playouts(2000)
    our_moves = sample.mean_answers if name == "crazy_eights" else sample.mean_moves
    by_moves = ours * our_moves / (theirs * their_moves)
    print(f"{name}: {ours / theirs:.1f} times the games, {by_moves:.1f} times the moves")
    print(f"  {'Kibitz':<14}{ours:12,.0f} games/s of {our_moves:.1f} moves")
    print(f"  {peer:<14}{theirs:12,.0f} games/s of {their_moves:.1f} moves")


if __name__ == "__main__":
    for name in sys.argv[1:] or PEERS:
        compare(name)
