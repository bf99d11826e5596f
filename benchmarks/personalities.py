"""How far apart the bots stand, in strength and in style.

`python benchmarks/personalities.py [GAME...]` plays each against the next one down, then shows them
all the same positions.
"""

import argparse
import collections
import itertools
import math
import sys

from scipy.stats import chi2_contingency

import kibitz
from kibitz import arena
from kibitz.seats.personalities import personalities

LEAST_GAP, POSITIONS = 100, 240
# Games for each pair; the master's search is slow, so on a board it plays a third as many.
GAMES = {
    "connect_four": 60,
    "go": 24,
    "chess": 24,
    "skirmish": 48,
    "jaipur": 60,
    "star_realms": 60,
    "cheat": 90,
    "for_sale": 240,
    "crazy_eights": 800,
    "quarry": 600,
}


def gap(share, players):
    share = min(max(share, 1e-9), 1 - 1e-9)
    return 400 * math.log10((players - 1) * share / (1 - share))


def strength(game, lower, higher, games):
    result = arena.match(game, [higher.spec, lower.spec], games=games, opening=None, seed=3)
    found, low, high = (gap(s, game.players) for s in (result.score[0], *result.intervals[0]))
    shown = f"over {low:.0f}" if result.score[0] == 1 else f"{found:.0f} ({low:.0f} to {high:.0f})"
    return found, f"{shown} Elo in {result.games} games"


def positions(game, count):
    """From the games of a middling bot, wherever there is a choice."""
    bot, found = kibitz.seat("bot:scholar", game), []
    for seed in itertools.count():
        state = game.start(seed)
        while not state.over:
            view = state.view(state.seat)
            found += [view] * (len(view.answers()) > 1)
            state = state.play(bot.choose(view).move)
        if len(found) >= count and seed >= 3:
            return [found[n * len(found) // count] for n in range(count)]


def style(game, lower, higher, views):
    """How often the two choose alike, beside how often the stronger does with another seed."""
    ours, again, theirs = (
        [decision.move for decision in kibitz.seat(bot.spec, game, seed).choose_many(views)]
        for bot, seed in ((higher, 0), (higher, 1), (lower, 2))
    )
    table = [
        collections.Counter(a == b for a, b in zip(ours, others, strict=True))
        for others in (again, theirs)
    ]
    chance = chi2_contingency([[row[True], row[False]] for row in table]).pvalue
    itself, other = (row[True] / len(views) for row in table)
    return chance, f"the same move {other:.0%} of the time, and {itself:.0%} with itself"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="default: the shelf's larger games")
    parser.add_argument("--effort", type=float, default=1, help="scales the games in each match")
    given, met = parser.parse_args(), True
    for name in given.games or GAMES:
        game = kibitz.load(name)
        views = positions(game, max(POSITIONS, 2 * GAMES.get(name, 0)))
        print(name, flush=True)
        for lower, higher in itertools.pairwise(personalities(game)):
            games = GAMES.get(name, 100) * given.effort / (3 if "sims=400" in higher.plays else 1)
            (apart, elo), (chance, alike) = (
                strength(game, lower, higher, round(games)),
                style(game, lower, higher, views),
            )
            print(
                f"  {higher.name} over {lower.name}: {elo}; {alike} (p = {chance:.1g})", flush=True
            )
            met &= apart >= LEAST_GAP and chance < 0.01
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
