"""What a detector gives back, and the test that it puts an estimate to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.study.duels import Duel
from kibitz.lab.study.examples import Example
from kibitz.lab.study.measures import Measure
from kibitz.lab.study.sample import Sample

NEEDS_A_BOT = "It needs a bot that can search this game, or one given with --bots."


@dataclass(frozen=True)
class Evidence:
    label: str
    estimate: Estimate  # a share, with its 95% interval
    bots: str
    games: int
    limit: float | None = None  # past which it would be a finding
    is_change: bool = False  # a difference between shares

    @staticmethod
    def of(label: str, measure: Measure, source: Sample | Duel, limit: float | None) -> Evidence:
        if isinstance(source, Duel):
            return Evidence(label, measure(LEVEL), str(source), source.games, limit)
        return Evidence(label, measure(LEVEL), source.strength.label, source.size, limit)

    @property
    def text(self) -> str:
        return self.estimate.percent(signed=self.is_change)

    def to_json(self) -> dict[str, Any]:
        basis = {"limit": self.limit, "bots": self.bots, "games": self.games}
        return {"label": self.label, **self.estimate.to_json(), **basis}


@dataclass(frozen=True)
class Finding:
    headline: str
    text: str
    advice: str
    evidence: Sequence[Evidence]
    example: Example
    subjects: Sequence[str] = ()  # the seats, actions or cards that it is about


@dataclass(frozen=True)
class DetectorVerdict:
    summary: str
    evidence: Sequence[Evidence] = ()
    findings: Sequence[Finding] = ()
    is_unsure: bool = False  # more games, or stronger bots, could make a finding of it
    is_skipped: bool = False

    @staticmethod
    def skipped(why: str) -> DetectorVerdict:
        return DetectorVerdict(why, is_skipped=True)

    @property
    def status(self) -> str:
        if self.findings:
            return "found"
        return "skipped" if self.is_skipped else "unsure" if self.is_unsure else "clear"


def strictly(measure: Measure, alpha: float) -> Estimate:
    """Estimate with an interval whose either end is wrong `alpha` of the time."""
    return measure(1 - 2 * alpha)


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def listed(names: Iterable[str], most: int = 6) -> str:
    *first, last = every = list(names)
    if len(every) > most:
        return f"{', '.join(every[: most - 1])} and {len(every) - most + 1} more"
    return f"{', '.join(first)} and {last}" if first else last


def opening(words: str) -> str:
    """Capitalise words for the start of a sentence. A name keeps its own letters."""
    return f"The {words[4:]}" if words.startswith("the ") else words
