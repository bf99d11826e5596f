"""The report's tables: one row for each figure, and one column for each strength."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.arena.sides import even_share
from kibitz.lab import estimates
from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.study import measures, options
from kibitz.lab.study.leads import Lead
from kibitz.lab.study.options import Topic
from kibitz.lab.study.sample import Sample
from kibitz.lab.study.seating import places
from kibitz.lab.study.study import Study
from kibitz.lab.study.trace import STAGES
from kibitz.lab.study.usage import CHANCES, PICKS
from kibitz.lab.study.verdicts import opening

_MOST_ACTIONS = 20

LENGTH = "Moves in a game"
_BY = {"score": "on score", "position": "in position"}


@dataclass(frozen=True)
class FigureRow:
    label: str
    cells: Mapping[str, Estimate | None]  # by the bot's spec
    is_share: bool = True
    even: float | None = None  # what a fair game would give

    def to_json(self) -> dict[str, Any]:
        return {
            "figure": self.label,
            "by_bot": {b: it and it.to_json() for b, it in self.cells.items()},
        }


def _row(
    study: Study, label: str, of: Callable[[Sample], Estimate | None], *, is_share: bool = True
) -> FigureRow:
    return FigureRow(
        label, {sample.strength.spec: of(sample) for sample in study.samples}, is_share
    )


def shares(study: Study) -> list[list[FigureRow]]:
    """Make the rows of win shares: by turn order if who starts varies, and by seat."""
    if not study.has_rivals:
        return []
    by_bot = {
        sample.strength.spec: {name: it for way in places(sample) for name, it in way.items()}
        for sample in study.samples
    }

    def row(name: str) -> FigureRow:
        cells = {
            b: measures.share(it[name])(LEVEL) if name in it else None for b, it in by_bot.items()
        }
        return FigureRow(opening(name), cells, even=even_share(study.game))

    return [list(map(row, way)) for way in places(study.strongest)]


def shape(study: Study) -> list[FigureRow]:
    def number(label: str, of: Callable[[Sample], Any]) -> FigureRow:
        return _row(study, label, lambda sample: estimates.mean(of(sample)), is_share=False)

    def share(label: str, of: Callable[[Sample], Any]) -> FigureRow:
        return _row(study, label, lambda sample: measures.share(of(sample))(LEVEL))

    rows = [
        share("Ties", lambda sample: sample.ties)
        if study.has_rivals
        else share("Result, from worst to best", lambda sample: sample.points.mean(axis=1)),
        share("Cut off by the move cap", lambda sample: sample.cut_off),
        number(LENGTH, lambda sample: sample.moves),
        number(
            "Options at each question",
            lambda s: [t.usage.widths.sum() / max(len(t.seats), 1) for t in s.traces],
        ),
    ]
    if study.game.has_scores:
        rows.append(number("Highest final score", lambda s: [max(t.scores) for t in s.traces]))
        if study.has_rivals:
            rows.append(number("Lowest final score", lambda s: [min(t.scores) for t in s.traces]))
    return rows


def lead_rows(by: str, leads: Mapping[str, Lead | None]) -> list[FigureRow]:
    def row(label: str, of: Callable[[Lead], Estimate], *, is_share: bool = True) -> FigureRow:
        cells = {bot: of(lead) if lead else None for bot, lead in leads.items()}
        return FigureRow(f"{label}, {_BY[by]}", cells, is_share)

    return [
        row("Lead changes in a game", Lead.changes, is_share=False),
        row("Comebacks from half-time", lambda lead: lead.comebacks(STAGES // 2)),
        row("Comebacks in the last quarter", lambda lead: lead.comebacks(STAGES * 3 // 4)),
    ]


def actions(study: Study) -> list[FigureRow]:
    """Make a row for each action: how often it is chosen, when there is another to choose."""
    declared = set(options.declared_actions(study.game))
    chances: dict[Topic, float] = {}
    for sample in study.samples:
        for topic, (_, counts) in sample.usage.items():
            if topic.sort == "action" and (topic.name in declared or not declared):
                chances[topic] = chances.get(topic, 0) + float(counts[:, CHANCES].sum())
    common: Sequence[Topic] = sorted(filter(chances.get, chances), key=lambda it: -chances[it])
    return [_row(study, it.name, functools.partial(_picked, it)) for it in common[:_MOST_ACTIONS]]


def _picked(topic: Topic, sample: Sample) -> Estimate | None:
    _, counts = sample.usage.get(topic, ((), np.zeros((0, 3))))
    if not (games := int(np.count_nonzero(counts[:, CHANCES]))):
        return None
    value, error = measures.ratio(counts[:, PICKS], counts[:, CHANCES])
    if not 0 < error < math.inf:
        return estimates.share(value * games, games)
    return estimates.around(value, error, games).within(0, 1)
