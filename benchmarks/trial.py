"""Measuring one seat in one game, and printing each figure beside its target."""

import numpy as np
from scipy import stats

import kibitz
from kibitz import arena
from kibitz.arena.match_runner import MatchRunner
from kibitz.arena.series import MatchSeries

GREEDY = ",temperature=0"


class Trial:
    """Each method prints what it measured, and notes whether that meets its target.

    `options` follow an agent's path in its spec. `usual` are those with which it plays best.
    """

    def __init__(self, game, spec, usual, given):
        self.game, self.base, self.usual, self.given, self.met = game, spec, usual, given, True
        self._played = set()

    def report(self, what, found, is_met, target):
        self.met &= bool(is_met)
        verdict = f"target {target}{'' if is_met else ', MISSED'}" if target else "no target"
        print(f"  {what:<58} {found:<40} {verdict}", flush=True)

    def spec(self, options=""):
        """The seat that is measured. The command line's options replace a row's."""
        if self.given.seat:
            return self.given.seat
        return self.base + (options if self.given.options is None else self.given.options)

    def seat(self, options=""):
        return kibitz.seat(self.spec(options), self.game)

    def label(self, spec):
        return spec.replace(self.base, "agent")

    def games(self, usual):
        return self.given.games or max(2, round(usual * self.given.effort))

    def match(self, options, opponent, games, *, share=None, outright=False, name="", opening=None):
        """Play a match. Without a `share` to reach, it has to be significantly above an even one.

        A share of 0 only reports. With `outright`, a draw counts as a loss.
        """
        specs = self.spec(options), opponent.replace("agent:self", self.base)
        if self.given.against not in (name or opponent) or specs in self._played:
            return
        self._played.add(specs)
        how = {"opening": opening, "seed": self.given.seed, "workers": self.given.workers}
        result = arena.match(self.game, specs, games=self.games(games), **how)
        score, (low, high) = result.score[0], result.intervals[0]
        if outright:
            wins = round(score * result.games - (result.draws + result.cut_off) / 2)
            score = wins / result.games
            low, high = stats.binomtest(wins, result.games).proportion_ci()
        found = f"{score:.1%} ({low:.1%} to {high:.1%}) of {result.games}"
        found += f", {result.cut_off} cut off" * bool(result.cut_off)
        even = 1 / max(2, len(self.game.sides))
        is_met = low > even if share is None else score >= share
        target = f"above {even:.0%}" if share is None else share and f"{share:.0%}"
        self.report(f"{self.label(specs[0])} against {name or opponent}", found, is_met, target)

    def returns(self, spec, games):
        """Its return in each deal of a solo or co-operative game, where it takes every seat."""
        series = MatchSeries(self.game, [spec], self.given.seed)
        with MatchRunner(self.game, self.given.workers) as runner:
            series.play(runner, self.games(games), 0, lambda: None)
        return series.returns()[:, 0, 0]


def mean_with_interval(values):
    """The mean, and the ends of its 95% interval by Student's t."""
    mean = np.mean(values)
    reach = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return mean, mean - reach, mean + reach
