"""Checks that the rulebook is current, agrees with the numbers, and leaves nothing out."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.studio import citing, number_table
from kibitz.studio.design import ModuleDesign
from kibitz.studio.faults import Fault
from kibitz.studio.project import RULEBOOK, Project
from kibitz.studio.rulebook import files
from kibitz.studio.rulebook.book import Rulebook

_RUN = 'run "kibitz rulebook"'
_STATUS_FAULTS = {
    "missing": ("this file is missing", _RUN),
    "stale": ("the rules or the pages have changed since this was made", _RUN),
    "edited": (
        "this was edited by hand, so it may no longer agree with the rules",
        f"move your words to a text in the rules or a page in {RULEBOOK}/, delete this, and {_RUN}",
    ),
}


def faults(project: Project) -> Iterator[Fault]:
    book = Rulebook(project.design, project.root / RULEBOOK)
    fix = "braces cite a number; put other braces in `backticks`"
    yield from (Fault.of(problem, project.game, fix) for problem in book.problems)
    for output in () if book.problems else files.outputs(book, project.root / RULEBOOK):
        if (status := output.status()) != "current":
            yield Fault.at(output.path, *_STATUS_FAULTS[status])
    yield from _contradictions(book)
    yield from _omissions(project, book)


def _contradictions(book: Rulebook) -> Iterator[Fault]:
    reported = set()
    for count, chapters in book.by_count.items():
        for text, citations in chapters.passages:
            cited = [each for each in citations if each.names]
            values = {value for each in cited for value in citing.values_in(each.shown)}
            for numeral, span in citing.numerals(text) if cited else ():
                if citing.values_in(numeral) <= values or span in reported:
                    continue
                reported.add(span)
                known = dict.fromkeys(f"{' and '.join(sorted(e.names))}: {e.shown}" for e in cited)
                players = f" with {count} players" * (count != book.design.game.players)
                yield Fault.at(
                    span,
                    f"{numeral} is no number cited beside it{players} ({'; '.join(known)})",
                    f"cite its number, or write {{{numeral}}} if it is not a rule",
                )


def _omissions(project: Project, book: Rulebook) -> Iterator[Fault]:
    design, everyone = project.design, book.by_count.values()
    told = design.with_sources(name for each in everyone for name in each.told)
    internal = {name for name, number in design.numbers.items() if number.internal}
    mark, where = 'give it "internal: true"', f"a text or a page in {RULEBOOK}/"
    if isinstance(design, ModuleDesign):
        page = number_table.page_of(project)
        internal = (
            {row.constant for row in number_table.rows(page) if row.internal} if page else set()
        )
        citable = {name.partition("[")[0] for name in design.game.numbers}
        internal |= design.numbers.keys() - citable
        mark, where = "put yes under Internal in its row", f"a page in {RULEBOOK}/"
    for name, number in design.numbers.items():
        # One that no rule uses is another gate's business.
        if number.is_used and name not in told | internal:
            fix = f"cite it as {{{name}}} in {where}, or {mark}"
            yield Fault.at(number.span, f'players are never told of "{name}"', fix)
    for name, span in design.actions.items():
        if not any(name in each.explained for each in everyone):
            fix = f"explain it in a page in {RULEBOOK}/, naming it as `{name}`"
            fix = fix if project.is_python else f'give it a "text", or {fix}, or {mark}'
            yield Fault.at(span, f'nothing tells players what the action "{name}" does', fix)
