"""Checks for bare numbers, unrepeatable code, faulty front matter and missing rulings."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator

from kibitz.errors import suggest
from kibitz.lab import detectors
from kibitz.studio.design import modules_of
from kibitz.studio.faults import Fault
from kibitz.studio.gates import bare_numbers, determinism, guide
from kibitz.studio.pages import Page, located, read_text
from kibitz.studio.project import MECHANICS, PLAYTESTS, RULINGS, Project

_MENTION = re.compile(rf"\b{RULINGS}/([0-9]{{4}}-[0-9]{{2}}-[\w-]+)")
_FRONT_MATTER = 'start the file with "---", a line such as "title: ...", and "---"'
_NO_RULING = f"name a file in {RULINGS}/, or write the ruling"


def faults(project: Project) -> Iterator[Fault]:
    yield from bare_numbers.faults(project.design)
    policies = [project.game.with_name("policies.py")]
    for path in (*modules_of(project.game), *filter(lambda each: each.is_file(), policies)):
        yield from determinism.faults(path)
    for note in project.notes:
        lists = ("numbers", "actions", "rulings", "questions")
        problems = note.form_problems(["title"], ("title", "novel", "minutes"), lists, ["kb_refs"])
        yield from (Fault.of(problem, note.path, _mend(note)) for problem in problems)
    for ruling in project.rulings:
        yield from _in_a_ruling(project, ruling)
    yield from _mentions(project)
    yield from guide.faults(project)


def _mend(page: Page) -> str:
    return "correct the front matter" if page.head or page.problems else _FRONT_MATTER


def _in_a_ruling(project: Project, ruling: Page) -> Iterator[Fault]:
    lists = ("about", "replaces", "playtests")
    problems = ruling.form_problems(("title", "date", "about"), ("title", "date"), lists)
    yield from (Fault.of(problem, ruling.path, _mend(ruling)) for problem in problems)
    if (date := ruling.text("date")) and not _is_a_date(date):
        yield Fault.at(ruling.place("date"), f'"{date}" is not a date', "write it as 2031-04-25")
    known = {*project.design.names, *(note.name for note in project.notes), *detectors.names()}
    replaced = {name for each in project.rulings for name in _names(each, "replaces")}
    for word in () if ruling.name in replaced else ruling.words("about"):
        if word.value not in known:
            yield Fault.at(
                word.span,
                f'it is about "{word.value}", which is not there{suggest(word.value, known)}',
                f"name a part of the rules, a note in {MECHANICS}/ or a detector; if that is gone "
                'for good, write a ruling that "replaces" this one',
            )
    for word in ruling.words("playtests"):
        if not (project.root / PLAYTESTS / (name := record_name(word.value)[0])).is_file():
            fix = f"name a file in {PLAYTESTS}/"
            yield Fault.at(word.span, f'there is no record "{name}"', fix)


def record_name(written: str) -> tuple[str, str]:
    """Split a ruling's reference, such as `friday.jsonl:12`, into the record and the move."""
    name, _, move = written.removeprefix(f"{PLAYTESTS}/").partition(":")
    return name, move.strip()


def _is_a_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _ruling_name(written: str) -> str:
    return written.rpartition("/")[2].removesuffix(".md")


def _names(page: Page, key: str) -> list[str]:
    return [_ruling_name(word.value) for word in page.words(key)]


def _mentions(project: Project) -> Iterator[Fault]:
    pages = (*project.notes, *project.rulings)
    keys = ("rulings", "replaces")
    cited = [(_ruling_name(w.value), w.span) for p in pages for k in keys for w in p.words(k)]
    for path in (project.game, *modules_of(project.game), *(page.path for page in pages)):
        text = located(path, read_text(path))
        cited += [(found[1], text.at(found.start())) for found in _MENTION.finditer(text.value)]
    known = [ruling.name for ruling in project.rulings]
    for name, span in cited:
        if name not in known:
            yield Fault.at(span, f'there is no ruling "{name}"{suggest(name, known)}', _NO_RULING)
