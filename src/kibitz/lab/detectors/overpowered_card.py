"""Taking one card raises the chance of winning far more than taking any like it."""

from __future__ import annotations

import functools
import math

import numpy as np

from kibitz.lab import estimates
from kibitz.lab.estimates import LEVEL
from kibitz.lab.study.cards import Card, CardEffect, CardTable
from kibitz.lab.study.measures import Measure
from kibitz.lab.study.study import Study
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, strictly

TITLE, ORDER = "Overpowered card", 40
MARGIN = 0.05  # of the chance of winning, over the median card of its component
PRIZE_MARGIN = 0.15  # for what nobody picks by name, such as tokens, which are meant to differ
SPREADS = 2  # interquartile ranges, so that the top of an even run of values does not count


def examine(study: Study, alpha: float) -> DetectorVerdict:
    table = study.card_table
    tested = {
        card.name: (card, *_excess(card.effect, peers, MARGIN if card.is_choice else PRIZE_MARGIN))
        for card in table.cards
        if card.effect and (peers := [peer.effect for peer in table.peers(card) if peer.effect])
    }
    if not tested:
        return DetectorVerdict.skipped(
            "No two cards of one component were taken often enough to compare."
        )
    evidence = {
        name: Evidence(
            f"Gain in the chance of winning from {name}, over the median {card.sort}",
            *(measure(LEVEL), table.sample.strength.label, table.sample.size, limit, True),
        )
        for name, (card, measure, limit) in tested.items()
    }
    findings = [
        _finding(study, table, card, evidence[name])
        for name, (card, measure, limit) in tested.items()
        if strictly(measure, alpha / len(tested)).low > limit
    ]
    name, *runners_up = sorted(evidence, key=lambda it: tested[it][2] - evidence[it].estimate.low)
    top, limit = evidence[name], tested[name][2]
    return DetectorVerdict(
        f"{name} stands out most, adding {100 * top.estimate.value:.0f} percentage points more to "
        f"the chance of winning than the median {tested[name][0].sort} does.",
        [top, *(evidence[each] for each in runners_up[:2])],
        findings,
        is_unsure=top.estimate.high > limit,
    )


def _excess(effect: CardEffect, peers: list[CardEffect], margin: float) -> tuple[Measure, float]:
    """Measure an effect's excess over the median of its peers, and say how much is too much."""
    values = [peer.value for peer in peers]
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75], method="hazen").tolist()
    typical = float(np.median([peer.error for peer in peers]))
    error = math.hypot(effect.error, typical * math.sqrt(math.pi / 2 / len(peers)))
    measure = functools.partial(estimates.around, effect.value - middle, error, effect.games)
    # Noise alone would give them a range of 1.35 errors, which is no part of their real spread.
    spread = math.sqrt(max(0, (high - low) ** 2 - (1.35 * typical) ** 2))
    return measure, max(margin, SPREADS * spread)


def _finding(study: Study, table: CardTable, card: Card, evidence: Evidence) -> Finding:
    assert card.best_case is not None
    game, seat, move = card.best_case
    note = f"p{seat + 1} gets {card.name} here, and does far better than the position promised."
    return Finding(
        f"{card.name} is much stronger than the others of its kind",
        f"Each time that {card.name} is {card.basis}, that player's chance of winning ends up "
        f"{100 * evidence.estimate.value:.0f} percentage points higher than with the median "
        f"{card.sort}, after allowing for who was ahead at the time.",
        "Raise its cost, weaken it, or make sure that every player gets a chance at it. "
        "`kibitz compare` with `--set` shows what a change would do.",
        [evidence],
        study.example(table.sample, game, note, move),
        [card.name],
    )
