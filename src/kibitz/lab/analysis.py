"""The detectors' verdicts on a game, as JSON and as tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kibitz.errors import KibitzError
from kibitz.lab import ANALYZE_EFFORT, csv_files, detectors
from kibitz.lab.estimates import Estimate
from kibitz.lab.provenance import Provenance
from kibitz.lab.study.cards import Card, CardTable
from kibitz.lab.study.study import Study
from kibitz.lab.study.verdicts import DetectorVerdict, Finding
from kibitz.plurals import many
from kibitz.workers.interrupts import wrap_partial_result
from kibitz.writing import write_new

_SOURCE = ["bots", "games", "seed", "fingerprint", "command"]
_CARD_FIGURES = ("offered", "taken", "used", "effect", "impact")


class Found(NamedTuple):
    detector: str
    finding: Finding
    file_name: str  # for its example


@dataclass(frozen=True)
class BalanceAnalysis:
    study: Study
    verdicts: Mapping[str, DetectorVerdict]
    source: Provenance

    @staticmethod
    def of(
        study: Study, verdicts: Mapping[str, DetectorVerdict], command: str, words: Sequence[str]
    ) -> BalanceAnalysis:
        """Gather verdicts. `words` are the command's options that the study does not know of."""
        specs = [each.spec for each in study.strengths]
        options = [word for spec in study.named.values() for word in ("--bots", spec)]
        options += ["--games", str(study.games)] * bool(study.games)
        options += ["--only", ",".join(verdicts)] * (len(verdicts) < len(detectors.names()))
        source = Provenance.of(command, study.game, study.seed, specs, *options, *words)
        return BalanceAnalysis(study, verdicts, source)

    @property
    def found(self) -> list[Found]:
        return [
            Found(name, finding, f"{name}{f'-{number}' * (number > 1)}.jsonl")
            for name, verdict in self.verdicts.items()
            for number, finding in enumerate(verdict.findings, 1)
        ]

    @property
    def card_table(self) -> CardTable | None:
        """The card table, if the game has cards and the detectors that were run made one."""
        table: CardTable | None = vars(self.study).get("card_table")
        return table if table and table.cards else None

    def to_json(self, records: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
        """Make the JSON document. `records` says, by file name, where each example is."""
        study, table = self.study, self.card_table
        return self.source.to_json() | {
            "strongest": study.best.spec,
            "findings": [_finding(found, records[found.file_name]) for found in self.found],
            "detectors": {
                name: {
                    **{"title": detectors.detector(name).TITLE, "status": verdict.status},
                    "summary": verdict.summary,
                    "evidence": [each.to_json() for each in verdict.evidence],
                }
                for name, verdict in self.verdicts.items()
            },
            "cards": cards_json(table) if table else [],
        }

    def unfinished(self, wanted: Sequence[str] = ()) -> str:
        """Say which of the wanted detectors an interrupt kept from running."""
        asked = detectors.chosen(wanted)
        missed = ", ".join(name for name in asked if name not in self.verdicts)
        counts = f"{len(self.verdicts)} of {many(len(asked), 'detector')} had finished"
        return f"Interrupted: {counts}" + f"; not run: {missed}" * bool(missed) + "."

    def save(self, out: Path | None = None) -> Path | None:
        """Write the examples and tables, if `out` is given or there are findings. Gives where."""
        if not (out or self.found):
            return None
        folder = out or csv_files.unused(Path("analysis", self.study.game.name))
        for found in self.found:
            write_new(folder / found.file_name, found.finding.example.record(self.study.game))
        csv_files.write_csv(folder / "checks.csv", *self.checks_sheet())
        if table := self.card_table:
            csv_files.write_csv(folder / "cards.csv", *self.cards_sheet([table]))
        return folder

    def checks_sheet(self) -> csv_files.CsvTable:
        header = ["detector", "status", "summary", "measure", "value", "low", "high", "limit"]
        return header + _SOURCE, list(self._check_rows())

    def _check_rows(self) -> Iterator[list[object]]:
        for name, verdict in self.verdicts.items():
            start = [name, verdict.status, verdict.summary]
            every = [*verdict.evidence, *(e for found in verdict.findings for e in found.evidence)]
            for it in dict.fromkeys(every):
                yield [*start, it.label, *it.estimate, it.limit, *self._cells(it.bots, it.games)]
            if not every:
                yield [*start, *[None] * 5, *self._cells(None, None)]

    def cards_sheet(self, tables: Sequence[CardTable]) -> csv_files.CsvTable:
        ends = [f"{name}{end}" for name in _CARD_FIGURES for end in ("", "_low", "_high")]
        rows: list[list[object]] = [
            [
                *(card.name, card.component, card.basis),
                *(end for each in _figures(card) for end in each or [None] * 3),
                *self._cells(table.sample.strength.spec, table.sample.size),
            ]
            for table in tables
            for card in table.cards
        ]
        return ["card", "component", "basis", *ends, *_SOURCE], rows

    def _cells(self, bots: str | None, games: int | None) -> list[object]:
        return [bots, games, self.source.seed, self.source.fingerprint, self.source.command]


def analyze(study: Study, only: Sequence[str] = (), *, says_all: bool = False) -> BalanceAnalysis:
    """Run these detectors, or all. Ctrl-C raises `Interrupted`, with those that had finished.

    `says_all` is for a project whose notes cite some, where running all takes `--only all`.
    """

    def analysis(verdicts: Mapping[str, DetectorVerdict]) -> BalanceAnalysis:
        is_all = says_all and len(verdicts) == len(detectors.names())
        words = effort_words(study, ANALYZE_EFFORT) + ["--only", "all"] * is_all
        return BalanceAnalysis.of(study, verdicts, "analyze", words)

    with wrap_partial_result(lambda verdicts: verdicts and analysis(verdicts)):
        verdicts = detectors.examine(study, only)
    return analysis(verdicts)


def effort_words(study: Study, usual: float) -> list[str]:
    return ["--effort", repr(study.effort).removesuffix(".0")] * (study.effort != usual)


def check_outputs(out: Path | None, csv: Path | None) -> None:
    """Refuse a folder of examples, or a table's file, that would overwrite anything."""
    csv_files.must_be_new(csv, None if out and out.is_dir() and not any(out.iterdir()) else out)
    if not (out and csv):
        return
    folder, file = out.resolve(), csv.resolve()
    if folder.is_relative_to(file):
        raise KibitzError(f"--out and --csv both name {csv}")
    if file in (folder / "checks.csv", folder / "cards.csv"):
        raise KibitzError(f"--out writes {csv} itself; leave out --csv, or name another file")


def _figures(card: Card) -> tuple[Estimate | None, ...]:
    effect = card.effect.at() if card.effect else None
    return card.offered, card.taken, card.used, effect, card.impact


def cards_json(table: CardTable) -> list[dict[str, Any]]:
    return [
        {
            **{"card": card.name, "component": card.component, "basis": card.basis},
            **{n: it and it.to_json() for n, it in zip(_CARD_FIGURES, _figures(card), strict=True)},
            **{"bots": table.sample.strength.spec, "games": table.sample.size},
        }
        for card in table.cards
    ]


def _finding(found: Found, record: Mapping[str, str]) -> dict[str, Any]:
    finding, example = found.finding, found.finding.example
    return {
        **{"detector": found.detector, "headline": finding.headline, "text": finding.text},
        **{"advice": finding.advice, "subjects": list(finding.subjects)},
        "evidence": [each.to_json() for each in finding.evidence],
        "example": {
            "seed": example.seed,
            "move": example.after + 1,
            "note": example.note,
            **record,
        },
    }
