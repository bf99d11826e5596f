"""Whoever is ahead early nearly always wins."""

from __future__ import annotations

import numpy as np

from kibitz.arena.sides import even_share
from kibitz.lab.study.leads import Lead
from kibitz.lab.study.study import Study
from kibitz.lab.study.trace import STAGES, stages
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, percent, strictly

TITLE, ORDER = "Runaway leader", 20
EARLY = STAGES // 3
# Of the way from an even share to certainty: 85% for two. A fair race of steady gains gives 70%.
HOLD = 0.7

_WHO = {"score": "ahead on score", "position": "best placed"}


def examine(study: Study, alpha: float) -> DetectorVerdict:
    if not study.has_rivals:
        return DetectorVerdict.skipped("The players do not compete.")
    even = even_share(study.game)
    leads = [lead for lead in study.leads(study.best) if len(lead.games_led(EARLY))]
    if not leads:
        return DetectorVerdict.skipped(
            "The game is too short, or nothing countable shows who is ahead."
        )
    limit = even + HOLD * (1 - even)
    evidence = [_evidence(lead, limit) for lead in leads]
    found = [lead for lead in leads if strictly(lead.holds(EARLY), alpha / len(leads)).low > limit]
    lead, highest = max(zip(leads, evidence, strict=True), key=lambda pair: pair[1].estimate.value)
    return DetectorVerdict(
        _sentence(lead, highest.estimate.value),
        evidence,
        [_finding(study, lead, limit) for lead in found[:1]],
        is_unsure=highest.estimate.high > limit,
    )


def _evidence(lead: Lead, limit: float) -> Evidence:
    label = f"Wins of the player {_WHO[lead.by]} a third of the way in"
    return Evidence.of(label, lead.holds(EARLY), lead.sample, limit)


def _sentence(lead: Lead, share: float) -> str:
    return f"The player {_WHO[lead.by]} a third of the way in wins {percent(share)} of the time."


def _finding(study: Study, lead: Lead, limit: float) -> Finding:
    games, sample = lead.games_led(EARLY), lead.sample
    leaders = lead.leaders[games, EARLY - 1]
    stages_led = (lead.leaders[games] == leaders[:, None]).sum(axis=1)
    pick = int(np.argmax(stages_led * sample.wins[games, leaders]))
    note = f"p{leaders[pick] + 1} is {_WHO[lead.by]} a third of the way in, and wins."
    after = int(stages(sample.traces[games[pick]].moves)[EARLY - 1])
    every = [each for it in study.strongest_first for each in study.leads(it.strength)]
    return Finding(
        "An early lead is almost never lost",
        f"{_sentence(lead, _evidence(lead, limit).estimate.value)} "
        "The others play out most of the game with little hope.",
        "Look for a reward that pays for more rewards. Cap it, help whoever is behind, make the "
        "late turns worth more, or end the game sooner.",
        [_evidence(each, limit) for each in every if each.by == lead.by],
        study.example(sample, int(games[pick]), note, after),
    )
