"""How strong the shelf's agents are, beside their targets.

`python benchmarks/strength.py [GAME...]` measures the shipped agents. With `--train` it first runs
the command that made each, and measures the new one; for the whole shelf that takes two hours.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import exact
import numpy as np
from scipy.stats import binomtest

import kibitz
from kibitz import arena
from kibitz.agents import shipped

CORES = 2
MOST_BYTES = 4e9
GREEDY = ",temperature=0"
# Games against each written strategy, and against mcts:1024, which is slow in a long game.
CARD_GAMES = {
    "star_realms": (300, 12),
    "for_sale": (900, 150),
    "crazy_eights": (4000, 600),
    "cheat": (300, 27),
    "skirmish": (100, 40),
    "quarry": (2000, 1000),
}


class Trial:
    """Each method prints what it measured, and notes whether that meets its target."""

    def __init__(self, game, agent, given):
        self.game, self.agent, self.given, self.met = game, agent, given, True

    def report(self, what, found, is_met, target):
        self.met &= bool(is_met)
        verdict = f"target {target}{'' if is_met else ', MISSED'}" if target else "baseline"
        print(f"  {what:<58} {found:<40} {verdict}", flush=True)

    def seat(self, options=""):
        return kibitz.seat(self.agent + options, self.game)

    def match(self, options, opponent, games, *, share=None, outright=False):
        """Without a `share` to reach, it has to be significantly above an even one."""
        if self.given.against not in opponent:
            return
        games = max(2, round(games * self.given.effort))
        specs = [self.agent + options, opponent.replace("agent:self", self.agent)]
        result = arena.match(
            self.game, specs, games=games, opening=None, seed=self.given.seed, workers=CORES
        )
        score, (low, high), even = result.score[0], result.intervals[0], 1 / self.game.players
        if outright:
            wins = round(score * result.games - (result.draws + result.cut_off) / 2)
            score, (low, high) = wins / result.games, binomtest(wins, result.games).proportion_ci()
        found = f"{score:.1%} ({low:.1%} to {high:.1%}) of {result.games}"
        is_met = score >= share if share else low > even
        target = f"{share:.0%}" if share else f"above {even:.0%}"
        self.report(f"agent{options} against {opponent}", found, is_met, target)

    def tic_tac_toe(self):
        for options in (GREEDY, ",sims=400" + GREEDY):
            lost, lines = exact.lines_lost(self.seat(options))
            self.report(f"agent{options}, lines lost", f"{lost} of {lines}", lost == 0, "none")
        lost, lines = exact.lines_lost(kibitz.seat("mcts:16", self.game))
        self.report("mcts:16, lines lost", f"{lost} of {lines}", True, None)

    def connect_four(self):
        if not self.given.positions:
            print("  skipped: give --positions, the folder of Pascal Pons's test sets")
            return
        specs = {self.agent + ",sims=600" + GREEDY: 0.025, self.agent + GREEDY: 0, "mcts:600": 0}
        for spec, most in specs.items():
            seat, each = kibitz.seat(spec, self.game), round(1000 * self.given.effort)
            by_set = exact.connect_four_errors(seat, self.given.positions, each)
            errors = np.concatenate(list(by_set.values()))
            low, high = binomtest(int(errors.sum()), len(errors)).proportion_ci()
            found = f"{errors.mean():.2%} ({low:.2%} to {high:.2%}) of {len(errors)}"
            name, target = spec.replace(self.agent, "agent"), most and f"{most:.1%}"
            self.report(f"{name}, errors", found, not most or errors.mean() <= most, target)

    def jaipur(self):
        self.match("", "policy:trader", 600)
        self.match(GREEDY, "policy:trader", 600, share=0.85)
        self.match(",sims=32" + GREEDY, "agent:self" + GREEDY, 200)

    def poker(self):
        most = 0.03 if self.game.name == "kuhn_poker" else 0.25
        ours, uniform = exact.exploitability(self.seat())
        self.report("exploitability", f"{ours:.4f}", ours <= most, most)
        self.report("exploitability of the uniform policy", f"{uniform:.4f}", True, None)

    kuhn_poker = leduc_poker = poker

    def go(self):
        self.match(",sims=64" + GREEDY, "mcts:256", 40)
        self.match(",sims=64" + GREEDY, "policy:settler", 40)

    def chess(self):
        self.match(",sims=64" + GREEDY, "random", 60, share=0.9, outright=True)
        self.match(",sims=64" + GREEDY, "policy:greedy", 60)

    def above_the_rest(self):
        options = GREEDY if self.game.has_secrets else ",sims=400" + GREEDY
        against_strategy, against_search = CARD_GAMES[self.game.name]
        for name in self.game.strategies:
            self.match(options, f"policy:{name}", against_strategy)
        if self.game.name == "cheat":  # its bare network is only level with this search
            options = ",sims=32" + GREEDY
        self.match(options, "mcts:1024", against_search)


def trained(commands, folder):
    """Runs them in processes of their own. Says whether they kept within the memory allowed."""
    for command in commands:
        words = [sys.executable, "-m", *shlex.split(command), "--out", str(folder), "--no-rate"]
        words += ["--device", "cpu", "--workers", str(CORES)]
        _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"  {usage.ru_utime + usage.ru_stime:.0f} CPU s, and {peak / 1e9:.2f} GB at the peak")
        if status or peak > MOST_BYTES:
            return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="default: the whole shelf")
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--agent", type=Path, help="measure this one instead")
    parser.add_argument("--positions", type=Path, help="Pascal Pons's Connect Four test sets")
    parser.add_argument("--against", default="", help="play only the opponents with this name")
    parser.add_argument("--effort", type=float, default=1, help="scales the games in each match")
    parser.add_argument("--seed", type=int, default=7, help="of the matches")
    given, met = parser.parse_args(), True
    for name in given.games or [n for n in kibitz.games() if shipped.by_players(kibitz.load(n))]:
        game, commands = kibitz.load(name), []
        if not (folder := given.agent):
            folder = shipped.by_players(game)[game.players]
            commands = json.loads((folder / shipped.ORIGIN).read_bytes())["commands"]
        print(f"{name}: {'; '.join(commands) or folder}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            if given.train:
                met &= trained(commands, folder := Path(scratch))
            trial = Trial(game, f"agent:{folder}", given)
            getattr(trial, name, trial.above_the_rest)()
            met &= trial.met
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
