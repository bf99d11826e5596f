"""The design loop: nine stages, and whether a project has met each one's exit criterion."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kibitz import shell
from kibitz.errors import KibitzError
from kibitz.lab import detectors
from kibitz.playtest.record import Record, read_record
from kibitz.playtest.replay import ReplayerCache
from kibitz.seats.llm import BY_THE_BOOK, GUESSED
from kibitz.studio import kb, number_table
from kibitz.studio.gates import GateResult
from kibitz.studio.gates.lint import record_name
from kibitz.studio.pages import Page, read_text
from kibitz.studio.project import MECHANICS, PLAYTESTS, REPORTS, RULEBOOK, RULINGS, Project
from kibitz.studio.scaffold import starter_checks

PITCH, CORE_LOOP = "pitch", "core_loop"

_BY_THE_BOOK = re.compile(rf"llm:.*, *{BY_THE_BOOK}=[^,]*\brulebook\.(?:md|html) *(?:,|$)")


@dataclass(frozen=True)
class DesignStage:
    name: str
    to_do: list[str]  # nothing, once it is done


def stages(project: Project, gates: Mapping[str, GateResult]) -> list[DesignStage]:
    check = _ExitCriteria(project, gates)
    criteria: dict[str, Callable[[], Iterator[str]]] = {
        "pitch": check.pitch,
        "shortlist": check.shortlist,
        "core loop": check.core_loop,
        "numbers": check.numbers,
        "first playable": check.first_playable,
        "simulate": check.simulate,
        "rulebook test": check.rulebook_test,
        "human table": check.human_table,
        "rulings": check.rulings,
    }
    return [DesignStage(name, _to_do(criterion)) for name, criterion in criteria.items()]


def _to_do(criterion: Callable[[], Iterator[str]]) -> list[str]:
    try:
        return list(criterion())
    except KibitzError as error:
        return [f"first mend {str(error).splitlines()[0]}"]


class _ExitCriteria:
    def __init__(self, project: Project, gates: Mapping[str, GateResult]) -> None:
        self._project, self._gates = project, gates
        self._library = ReplayerCache(str(project.game.absolute()))

    def _written(self, name: str, key: str, what: str) -> Iterator[str]:
        note = next((each for each in self._project.notes if each.name == name), None)
        if not note or not note.body.strip():
            yield f"write {MECHANICS}/{name}.md: {what}"
        elif "TODO" in note.body:
            yield f"finish what is marked TODO in {note.path}"
        elif starter_checks.has_starters_text(note):
            yield f"put your own words in place of the starter's in {note.path}: {what}"
        elif not note.words(key):
            yield f'give "{key}:" in the front matter of {note.path}'

    def pitch(self) -> Iterator[str]:
        return self._written(PITCH, "minutes", "who it is for, and what makes it worth playing")

    def core_loop(self) -> Iterator[str]:
        return self._written(CORE_LOOP, "actions", "what a player does and weighs in a turn")

    def shortlist(self) -> Iterator[str]:
        base, others = kb.KnowledgeBase(self._project), (PITCH, CORE_LOOP, number_table.NAME)
        systems = [note for note in self._project.notes if note.name not in others]
        systems = [note for note in systems if not note.name.endswith(".assumptions")]
        if not systems:
            yield f'write a note in {MECHANICS}/ for each system; "kibitz kb list" has ideas'
        for note in systems:
            if "TODO" in note.body:
                yield f"finish what is marked TODO in {note.path}"
            elif starter_checks.has_starters_text(note):
                yield f"rewrite or delete {note.path}, which is still the starter's"
            cited = [each for each in kb.references(note)[0] if each.entry.value in base.entries]
            if not cited and not note.text("novel"):
                yield f'give {note.path} "kb_refs", or say under "novel" what is new in it'
            for each in cited:
                given = {knob.value for knob, value in each.knobs if getattr(value, "value", True)}
                if unset := [k for k in kb.knobs(base.entries[each.entry.value]) if k not in given]:
                    yield f"in {note.path}, give {each.entry.value} its {', '.join(unset)}"

    def numbers(self) -> Iterator[str]:
        yield from self.green("mechanics_check")
        if starter_checks.has_starters_numbers(self._project):
            yield "put your own numbers and reasons in place of the starter's"

    def first_playable(self) -> Iterator[str]:
        yield from self.green(*self._gates)
        if starter_checks.has_starters_rules(self._project):
            yield f"put your own rules in place of the starter's in {self._project.game}"

    def green(self, *names: str) -> Iterator[str]:
        return (f"turn {name} green" for name in names if self._gates[name].status != "green")

    def _ruled(self, key: str) -> set[str]:
        return {word.value for ruling in self._project.rulings for word in ruling.words(key)}

    def simulate(self) -> Iterator[str]:
        """What is left to analyse or mend, going by the reports on these very rules."""
        today = {game.fingerprint for game in self._project.design.games}
        statuses: dict[str, set[str | None]] = {}
        for path in sorted((self._project.root / REPORTS).rglob("*.csv")):
            for row in _rows(path):
                if row.get("fingerprint") in today and row.get("detector"):
                    statuses.setdefault(row["detector"], set()).add(row.get("status"))
        cited = kb.KnowledgeBase(self._project).detectors_cited() or detectors.names()
        if set(cited) - statuses.keys():
            yield f'analyse today\'s rules: "kibitz analyze --out {REPORTS}/NAME"'
        for name in sorted(statuses.keys() - self._ruled("about")):
            if "found" in statuses[name]:
                yield f'mend what {name} found, or accept it in a ruling with "about: {name}"'

    @cached_property
    def _records(self) -> list[Record]:
        return [read_record(path) for path in self._project.records]

    def _replays(self, record: Record) -> bool:
        try:
            return self._library.replayer(record).replay(record).word == "OK"
        except KibitzError:
            return False

    def _name(self, record: Record) -> str:
        return record.path.relative_to(self._project.root / PLAYTESTS).as_posix()

    def rulebook_test(self) -> Iterator[str]:
        for record in self._records:
            seats = record.header["seats"]
            by_the_book = any(map(_BY_THE_BOOK.match, seats))
            notes = (note["text"] for each in record.notes.values() for note in each)
            is_whole = record.end and not record.end["cut_off"] and record.latest["seats"] == seats
            if by_the_book and is_whole and not any(text.endswith(GUESSED) for text in notes):
                if self._replays(record):
                    return
        seat = f"p1=llm:MODEL,{BY_THE_BOOK}={RULEBOOK}/rulebook.md"
        yield f'have a model play: "kibitz play --seat {seat} --out {PLAYTESTS}/NAME.jsonl"'

    def human_table(self) -> Iterator[str]:
        if not any(record.end and _peoples_notes(record) for record in self._records):
            yield f'play with people ("kibitz serve"), and keep the game and notes in {PLAYTESTS}/'
        reviewed = {record_name(each)[0] for each in self._ruled("playtests")}
        for record in self._records:
            is_due = "human" in record.header["seats"] and self._name(record) not in reviewed
            if is_due and not self._replays(record):
                command = shell.join(["kibitz", "replay", str(record.path)])
                yield f'see what has changed ("{command}"), and list it in a ruling\'s "playtests"'

    def rulings(self) -> Iterator[str]:
        if not any(map(_peoples_notes, self._records)):
            yield "there is nothing to rule on until people have played and left notes"
        answered = set(map(record_name, self._ruled("playtests")))
        for record in self._records:
            name = self._name(record)
            for number, text in _peoples_notes(record):
                if "?" in text and (name, str(number)) not in answered:
                    asked = " ".join(text.split())
                    yield f'answer "{asked}" in {RULINGS}/, with "playtests: {name}:{number}"'
        for ruling in filter(starter_checks.has_starters_text, self._project.rulings):
            yield f"rewrite or delete {ruling.path}, which is still the starter's"
        yield from (each for note in self._project.notes for each in _open_questions(note))


def _open_questions(note: Page) -> Iterator[str]:
    for question in note.words("questions"):
        yield f'rule on "{question.value}", and take it out of {note.path}'


def _peoples_notes(record: Record) -> list[tuple[int, str]]:
    seats = enumerate(record.header["seats"], 1)
    people = {f"p{number}" for number, spec in seats if spec == "human"}
    notes = (note for each in record.notes.values() for note in each)
    return [
        (n["number"], n["text"]) for n in notes if people and n["seat"] in (*people, "observer")
    ]


def _rows(path: Path) -> list[dict[str, str]]:
    try:
        return list(csv.DictReader(io.StringIO(read_text(path))))
    except (csv.Error, KibitzError):  # the folder is for any report
        return []
