"""Everything that a report says, before it is laid out."""

from __future__ import annotations

import dataclasses
import math
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.arena import ladder
from kibitz.arena.rungs import Rung
from kibitz.lab import REPORT_EFFORT
from kibitz.lab.analysis import BalanceAnalysis, analyze, cards_json, effort_words
from kibitz.lab.estimates import LEVEL
from kibitz.lab.provenance import Provenance
from kibitz.lab.report import figures
from kibitz.lab.report.figures import FigureRow
from kibitz.lab.study.cards import CardTable
from kibitz.lab.study.duels import Duel
from kibitz.lab.study.leads import Lead
from kibitz.lab.study.study import Study
from kibitz.workers.interrupts import keep_partial_result


@dataclass(frozen=True)
class BalanceReport:
    analysis: BalanceAnalysis
    shares: Sequence[Sequence[FigureRow]]
    shape: Sequence[FigureRow]
    actions: Sequence[FigureRow]
    leads: Mapping[str, Mapping[str, Lead | None]]  # by score or position, and then by spec
    lead_rows: Sequence[Sequence[FigureRow]]
    rungs: Sequence[Rung]  # lowest first
    duels: Sequence[Duel]  # between the strengths
    card_tables: Sequence[CardTable]  # the one to read first comes first
    records: Mapping[str, bytes]  # each finding's example, by file name

    @staticmethod
    def of(analysis: BalanceAnalysis) -> BalanceReport:
        """Gather a report's tables, without the ladder, which `ladder_rungs` gives."""
        study = analysis.study
        leads = _leads(study)
        specs = {strength.spec for strength in study.strengths}
        duels = [study.skill] * (study.best.kind != "random")
        duels += [duel for duel in study.duels.values() if specs.issuperset(duel.names)]
        tables = [study.card_table, *map(study.cards, reversed(study.strengths))]
        return BalanceReport(
            analysis=analysis,
            shares=figures.shares(study),
            shape=figures.shape(study),
            actions=figures.actions(study),
            leads=leads,
            lead_rows=[figures.lead_rows(by, each) for by, each in leads.items()],
            rungs=[],
            duels=list(dict.fromkeys(duels)),
            card_tables=list({id(table): table for table in tables if table.cards}.values()),
            records={it.file_name: it.finding.example.record(study.game) for it in analysis.found},
        )

    @property
    def study(self) -> Study:
        return self.analysis.study

    @property
    def ladder_source(self) -> Provenance:
        """The command that lists the ladder, which is fitted once from seeds of its own."""
        return Provenance.of("rate", self.study.game, None, [r.name for r in self.rungs], "random")

    def to_json(self) -> dict[str, Any]:
        records = {name: {"jsonl": text.decode()} for name, text in self.records.items()}
        return self.analysis.to_json(records) | {
            "strengths": [
                {"kind": it.kind, "bots": it.spec, "games": sample.size, "random_moves": it.opening}
                for sample in self.study.samples
                for it in [sample.strength]
            ],
            "balance": [row.to_json() for rows in (*self.shares, self.shape) for row in rows],
            "actions": [row.to_json() for row in self.actions],
            "leads": [row.to_json() for rows in self.lead_rows for row in rows],
            "ladder": [dataclasses.asdict(rung) for rung in self.rungs],
            "duels": [
                {"bots": list(duel.names), "games": duel.games, **duel.points(LEVEL).to_json()}
                for duel in self.duels
            ],
            "cards_by_bot": {it.sample.strength.spec: cards_json(it) for it in self.card_tables},
        }


def make_report(study: Study, *, with_ladder: bool = True) -> BalanceReport:
    """Run every detector, and gather all that the page shows.

    Ctrl-C raises `Interrupted`, with the report less its ladder, or else with only the analysis.
    """
    analysis, words = analyze(study), effort_words(study, REPORT_EFFORT)
    with keep_partial_result(lambda: analysis):
        bare = BalanceAnalysis.of(study, analysis.verdicts, "report", [*words, "--no-ladder"])
        report = BalanceReport.of(bare)
    if not with_ladder:
        return report
    with keep_partial_result(lambda: report):
        whole = BalanceAnalysis.of(study, analysis.verdicts, "report", words)
        return dataclasses.replace(report, analysis=whole, rungs=ladder_rungs(study))


def _leads(study: Study) -> dict[str, dict[str, Lead | None]]:
    """Gather each bot's leads, by score or position as the strongest bot's games allow."""
    every = {it.spec: {lead.by: lead for lead in study.leads(it)} for it in study.strengths}
    return {by: {spec: every[spec].get(by) for spec in every} for by in every[study.best.spec]}


def ladder_rungs(study: Study) -> list[Rung]:
    """The game's ladder, which is fitted now if these rules have none."""

    def progress(news: str) -> None:
        if done := re.search(r"\(([0-9]+)%\)", news):
            study.pool.progress("Fitting the ladder, once for these rules", int(done[1]), 100)
        else:
            warnings.warn(news.removeprefix("warning: "), stacklevel=2)

    workers, cluster = study.pool.workers_asked, study.pool.cluster
    rungs = ladder.load(study.game, workers=workers, cluster=cluster, progress=progress)
    return [_from_random(rung, rungs) if rung.is_agent else rung for rung in rungs]


def _from_random(agent: Rung, rungs: Sequence[Rung]) -> Rung:
    """Widen an agent's interval by its nearest rung's, since it was rated as if that were exact."""
    fitted = [rung for rung in rungs if not rung.is_agent]
    near = min(fitted, key=lambda rung: abs(rung.rating - agent.rating))
    below, above = (
        math.hypot(own - agent.rating, other - near.rating)
        for own, other in zip(agent.interval, near.interval, strict=True)
    )
    interval = round(agent.rating - below, 1), round(agent.rating + above, 1)
    return dataclasses.replace(agent, interval=interval)
