"""What is measured in each game, and its target. A row is a function of a `Trial`."""

import os
import shutil
from pathlib import Path

import exact
import numpy as np
from scipy.stats import binomtest
from trial import GREEDY, mean_with_interval

import kibitz
from kibitz import shell
from kibitz.arena.paired_games import Seating

BACKGAMMON = f"policy:{Path(__file__).resolve().with_name('backgammon_players.py')}"
# Games against each written strategy, and against mcts:1024, which is slow in a long game.
GAMES = {
    "azul": (200, 20),
    "carcassonne": (100, 12),
    "catan": (90, 9),
    "cheat": (300, 27),
    "crazy_eights": (4000, 600),
    "for_sale": (900, 150),
    "hearts": (200, 12),
    "quarry": (2000, 1000),
    "skirmish": (100, 40),
    "splendor": (200, 20),
    "star_realms": (300, 12),
}


def tic_tac_toe(trial):
    for options in (GREEDY, ",sims=400" + GREEDY):
        lost, lines = exact.lines_lost(trial.seat(options))
        name = trial.label(trial.spec(options))
        trial.report(f"{name}, lines lost", f"{lost} of {lines}", lost == 0, "none")
    lost, lines = exact.lines_lost(kibitz.seat("mcts:16", trial.game))
    trial.report("mcts:16, lines lost", f"{lost} of {lines}", True, None)


def connect_four(trial):
    if not trial.given.positions:
        print("  skipped: give --positions, the folder of Pascal Pons's test sets")
        return
    specs = {"mcts:600": 0, trial.spec(GREEDY): 0, trial.spec(",sims=600" + GREEDY): 0.015}
    for spec, most in reversed(specs.items()):
        if trial.given.against not in trial.label(spec):
            continue
        seat = kibitz.seat(spec, trial.game)
        by_set = exact.connect_four_errors(seat, trial.given.positions, trial.games(1000))
        errors = np.concatenate(list(by_set.values()))
        low, high = binomtest(int(errors.sum()), len(errors)).proportion_ci()
        found = f"{errors.mean():.2%} ({low:.2%} to {high:.2%}) of {len(errors)}"
        is_met = not most or errors.mean() <= most
        trial.report(f"{trial.label(spec)}, errors", found, is_met, most and f"{most:.1%}")


def jaipur(trial):
    trial.match(GREEDY, "policy:trader", 600, share=0.9)
    trial.match("", "policy:trader", 600)
    if not trial.given.seat:
        trial.match(",sims=32" + GREEDY, "agent:self" + GREEDY, 200)


def poker(trial):
    most = 0.03 if trial.game.name == "kuhn_poker" else 0.25
    ours, uniform = exact.exploitability(trial.seat())
    trial.report("exploitability", f"{ours:.4f}", ours <= most, most)
    trial.report("exploitability of the uniform policy", f"{uniform:.4f}", True, None)


def backgammon(trial):
    trial.match(trial.usual, f"{BACKGAMMON}:pubeval", 1000, share=0.55, name="pubeval")
    trial.match(trial.usual, f"{BACKGAMMON}:gnubg", 1000, share=0.4, name="gnubg at 0 ply")


def dominion(trial):
    trial.match(trial.usual, "policy:smithy", 400, share=0.55)


def hanabi(trial):
    scores = 25 * (trial.returns(spec := trial.spec(trial.usual), 400) + 1) / 2
    mean, low, high = mean_with_interval(scores)
    found = f"{mean:.2f} ({low:.2f} to {high:.2f}) in {len(scores)}"
    trial.report(f"{trial.label(spec)}, mean score in self-play", found, mean >= 16, 16)


def hearts(trial):
    trial.match(trial.usual, "random", 200, share=0.85)
    above_the_rest(trial)


def go(trial):
    # Kibitz counts every stone on the board, so GNU Go has to take the dead ones before it passes.
    rules = "--chinese-rules --positional-superko --capture-all-dead"
    gnu_go = f"gtp:{_program('gnugo')} --mode gtp {rules},level=1"
    trial.match(",sims=800" + GREEDY, gnu_go, 40, share=0.3, name="gnugo at level 1", opening=2)
    trial.match(",sims=64" + GREEDY, "mcts:256", 40)
    trial.match(",sims=64" + GREEDY, "policy:settler", 40)


def chess(trial):
    options = ",sims=64" + GREEDY
    trial.match(options, "random", 60, share=0.9, outright=True)
    trial.match(options, "policy:greedy", 60)
    weakest = f"uci:{_program('stockfish')},option.Skill Level=0,option.Hash=1,depth=1"
    trial.match(options, weakest, 40, share=0, name="stockfish at skill 0, depth 1", opening=2)


def _program(name):
    """Debian keeps its games outside root's PATH."""
    return shell.join([shutil.which(name, path=f"{os.environ['PATH']}:/usr/games") or name])


def above_the_rest(trial, share=None):
    """Against each written strategy, of which it has to win `share`, and against mcts:1024."""
    against_strategy, against_search = GAMES[trial.game.name]
    for name in trial.game.strategies:
        trial.match(trial.usual, f"policy:{name}", against_strategy, share=share)
    trial.match(trial.usual, "mcts:1024", against_search)


def well_above_the_rest(trial):
    above_the_rest(trial, share=0.75)


def against_random(trial):
    """For any game. Where the seats share one result, each plays the same deals by itself."""
    if not Seating.of(trial.game, 2).apart:
        trial.match(trial.usual, "random", 200)
        return
    spec = trial.spec(trial.usual)
    ours, theirs = trial.returns(spec, 200), trial.returns("random", 200)
    for name, returns in ((trial.label(spec), ours), ("random", theirs)):
        if trial.game.has_stakes:
            found = "{:+.3f} ({:+.3f} to {:+.3f})".format(*mean_with_interval(returns))
            trial.report(f"{name}, mean return", f"{found} in {len(returns)}", True, None)
        else:
            wins = binomtest(int((returns > 0).sum()), len(returns))
            found = "{:.1%} ({:.1%} to {:.1%})".format(wins.statistic, *wins.proportion_ci())
            trial.report(f"{name}, games won", f"{found} of {len(returns)}", True, None)
    if trial.game.has_stakes or (theirs > 0).any():
        gain = mean_with_interval(ours - theirs)
        found = "{:+.3f} ({:+.3f} to {:+.3f})".format(*gain)
        trial.report("gain in return over random", found, gain[1] > 0, "above 0")


ROWS = {
    **dict.fromkeys(GAMES, above_the_rest),
    **dict.fromkeys(["azul", "splendor"], well_above_the_rest),
    **dict.fromkeys(["kuhn_poker", "leduc_poker"], poker),
    **{row.__name__: row for row in (tic_tac_toe, connect_four, jaipur, backgammon, dominion)},
    **{row.__name__: row for row in (hanabi, hearts, go, chess)},
}
