"""Each game's first strategy against rollout search, at the smallest player count."""

import sys

import kibitz
from kibitz.arena.matches import match

SEARCH = "mcts:256"
SEED = 20_000  # not one that the strategies were tuned on
GAMES = {
    "backgammon": 30,
    "azul": 60,
    "cheat": 24,
    "crazy_eights": 600,
    "dominion": 6,
    "for_sale": 150,
    "kuhn_poker": 4000,
    "leduc_poker": 4000,
    "quarry": 2000,
    "skirmish": 60,
    "splendor": 30,
    "star_realms": 30,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or GAMES:
        game = kibitz.load(name)
        specs = [f"policy:{game.strategies[0]}", SEARCH]
        played = match(game, specs, games=GAMES[name], opening=None, seed=SEED, workers=1)
        low, high = played.intervals[0]
        print(
            f"{name:<13} {specs[0]:<17} {played.games:>5} games"
            f"  share {played.score[0]:6.1%} ({low:.1%} to {high:.1%})"
            f"  mean return {played.returns[0]:+.3f}",
            flush=True,
        )
