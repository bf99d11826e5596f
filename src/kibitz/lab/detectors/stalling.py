"""Games that do not end, or that go round in circles."""

from __future__ import annotations

import numpy as np

from kibitz.arena.series import Floats
from kibitz.lab.study import measures
from kibitz.lab.study.sample import Sample
from kibitz.lab.study.study import Study
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, percent, strictly

TITLE, ORDER = "Stalling", 60
LIMITS = {"Games cut off by the move cap": 0.02, "Moves that repeat an earlier position": 0.2}


def _by_game(sample: Sample) -> dict[str, Floats]:
    found = sample.cut_off.astype(float), np.array([trace.circling for trace in sample.traces])
    return dict(zip(LIMITS, found, strict=True))


def _evidence(sample: Sample, label: str) -> Evidence:
    return Evidence.of(label, measures.share(_by_game(sample)[label]), sample, LIMITS[label])


def examine(study: Study, alpha: float) -> DetectorVerdict:
    sample = study.strongest
    evidence, by_game = [_evidence(sample, label) for label in LIMITS], _by_game(sample)
    cut_off, circling = (percent(each.estimate.value) for each in evidence)
    summary = (
        f"The cap of {study.game.move_cap:,} moves ends {cut_off} of games, "
        f"and {circling} of moves come back to an earlier position."
    )
    headlines = "Games do not reliably end", "Play goes round in circles"
    findings = [
        Finding(
            headline,
            summary,
            "Give the game a clock: a deck that runs out, a limit on turns, or a price for "
            "passing. Check that whoever is behind gains nothing by refusing to end it.",
            [_evidence(each, label) for each in study.strongest_first],
            study.example(sample, int(by_game[label].argmax()), "This game stalls."),
        )
        for label, headline in zip(LIMITS, headlines, strict=True)
        if strictly(measures.share(by_game[label]), alpha / len(LIMITS)).low > LIMITS[label]
    ]
    is_unsure = any(
        it.estimate.value > limit / 2 or it.estimate.high > limit + 0.1
        for it, limit in zip(evidence, LIMITS.values(), strict=True)
    )
    return DetectorVerdict(summary, evidence, findings[:1], is_unsure)
