"""Checks that every number has a reason and a use, and that the notes name only what exists."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.errors import RulesError, suggest
from kibitz.studio import number_table
from kibitz.studio.citing import CitationFiller
from kibitz.studio.design import CONFIG, ModuleDesign
from kibitz.studio.faults import Fault
from kibitz.studio.project import MECHANICS, Project

_TABLE = f"{MECHANICS}/{number_table.NAME}.md"
_RENAMED = "a name is an id: if it was changed on purpose, change it here too"


def faults(project: Project) -> Iterator[Fault]:
    design = project.design
    for name, number in design.numbers.items():
        if not number.is_used:
            yield Fault.at(number.span, f'no rule uses "{name}"', "use it in a rule, or delete it")
        if not project.is_python and _is_no_reason(number.why):
            fix = f'say what it is for, as in "{name}: {{value: ..., why: ...}}"'
            yield Fault.at(number.span, f'"{name}" has no reason', fix)
    if isinstance(design, ModuleDesign):
        yield from _against_the_table(project, design)
    yield from _in_the_notes(project)


def _is_no_reason(why: str) -> bool:
    return why.strip(" .-?").upper() in ("", "TODO", "TBD")


def _in_the_notes(project: Project) -> Iterator[Fault]:
    design = project.design
    citer = CitationFiller(design.game)
    for note in project.notes:
        for key, known in (("numbers", design.numbers), ("actions", design.all_actions)):
            for word in note.words(key):
                if word.value not in known:
                    said = f'the game has no {key[:-1]} "{word.value}"{suggest(word.value, known)}'
                    yield Fault.at(word.span, said, _RENAMED)
        for paragraph in note.paragraphs():
            try:
                citer.filled(paragraph)
            except RulesError as error:
                yield from (Fault.of(each, note.path, _RENAMED) for each in error.problems)


def _against_the_table(project: Project, design: ModuleDesign) -> Iterator[Fault]:
    page = number_table.page_of(project)
    if page is None:
        fix = f"write it, with a table of the columns Id, Value and Why for {CONFIG}'s constants"
        yield Fault.at(project.root / _TABLE, "there is no table of the game's numbers", fix)
        return
    values, seen = design.values, set()
    for row in number_table.rows(page):
        if row.id not in values:
            said = f'{CONFIG} has no "{row.id}"{suggest(row.id, values)}'
            said = said if row.id else "this row has no id"
            yield Fault.at(row.span, said, "give the constant's name, or delete the row")
            continue
        if row.id in seen:
            yield Fault.at(row.span, f'"{row.id}" has two rows', "delete one of them")
        if not row.equals(values[row.id]):
            now = number_table.shown(values[row.id])
            said = f'"{row.id}" is {row.value or "blank"} here, but {now} in {CONFIG}'
            yield Fault.at(row.span, said, "change whichever is out of date")
        if _is_no_reason(row.why):
            yield Fault.at(row.span, f'"{row.id}" has no reason', "say what it is for, under Why")
        seen.add(row.id)
    for name in design.numbers.keys() & values.keys() - seen:
        for missing in {key for key in values if key.startswith(f"{name}[")} or {name}:
            if missing not in seen:
                fix = f"add one: | {missing} | {number_table.shown(values[missing])} | why | |"
                said = f'"{missing}" has no row in {_TABLE}'
                yield Fault.at(design.numbers[name].span, said, fix)
