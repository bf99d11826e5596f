"""Finding a file's cards: on which sheet they are, and under which row of headings."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kibitz.errors import RulesError, Span, suggest_or_list
from kibitz.language import forms
from kibitz.language.headings import heading, identifier
from kibitz.language.nodes import Text
from kibitz.language.tables import header, keywords
from kibitz.language.tables.files import read_sheets
from kibitz.language.tables.options import AmbiguousTable, Answer, TableOptions
from kibitz.language.tables.sheets import Sheet, column_letters
from kibitz.language.usage import WordUsage

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")  # a column, in a pattern for names


@dataclass(frozen=True, eq=False)
class SheetLayout:
    sheet: Sheet
    header: int  # the row of headings
    options: TableOptions
    usage: WordUsage

    @cached_property
    def headings(self) -> dict[int, str]:
        """The headings as written, by column. A column without one is not read."""
        cells = self.sheet.rows[self.header] | header.subheadings(self.sheet, self.header)
        return {column: " ".join(text.split()) for column, text in sorted(cells.items())}

    @cached_property
    def body(self) -> list[int]:
        """The rows below the headings, but for comments and the headings again."""
        rows = self.sheet.rows
        last = self.header + bool(header.subheadings(self.sheet, self.header))
        again = [rows[self.header], rows[last]]
        return [
            row
            for row, cells in rows.items()
            if row > last and cells not in again and not cells.get(1, "").startswith("# ")
        ]

    @property
    def has_names(self) -> bool:
        return bool(header.name_score(self.sheet, self.header))

    @cached_property
    def aliases(self) -> dict[str, int]:
        """The columns that `columns:` gives other names, by those names."""
        found = {}
        for key, node in self.options.entries("columns"):
            if key.value in ("name", "copies"):
                raise RulesError(f'write "{key.value}:" directly under "table"', key.span)
            name = forms.as_name(key, "a column's name").name
            found[name] = self.column(forms.as_text(node, "a column"))
        return found

    @property
    def read_by_rules(self) -> set[str]:
        """The properties here that the rules read. `count` is more likely to be the built-in."""
        names = {spell(text) for text in self.headings.values() for spell in (heading, identifier)}
        return names & self.usage.properties - {"count"}

    def ask(self, doubt: str, column: int, *answers: Answer) -> AmbiguousTable:
        return self.options.ask(doubt, self.span(column), *answers)

    def values(self, column: int) -> list[str]:
        """A column's cells that are not blank."""
        return [text for row in self.body if (text := self.sheet.rows[row].get(column))]

    def span(self, column: int) -> Span:
        return self.sheet.span(self.header, column)

    def find(self, written: str) -> int | None:
        """The column with this heading, however it is spelt, or one such as `column D`."""
        for spell in (str.strip, heading, identifier):
            wanted = spell(written.strip())
            for column, text in self.headings.items():
                if wanted and spell(text) == wanted:
                    return column
        used = {column for cells in self.sheet.rows.values() for column in cells}
        return next((c for c in used if f"column_{column_letters(c).lower()}" == wanted), None)

    def column(self, written: Text) -> int:
        if (column := self.find(written.value)) is None:
            hint = suggest_or_list(written.value, self.headings.values())
            where = f'the sheet "{self.sheet.tab}"' if self.sheet.tab else "the table"
            raise RulesError(f'{where} has no column "{written.value}"{hint}', written.span)
        return column

    def label(self, column: int) -> str:
        """What to write under `table:` for a column."""
        text = self.headings.get(column, "")
        is_clear = self.find(text) == column and text != "none" and not text.isdecimal()
        return text if is_clear and "{" not in text else f"column {column_letters(column)}"


def find_layout(
    options: TableOptions, folder: Path, component: str, usage: WordUsage
) -> SheetLayout:
    sheets = [each for each in read_sheets(options, folder, lenient=usage.lenient) if each.rows]
    if not sheets:
        empty = options.text("sheet") or options.file
        raise RulesError(f'"{empty.value}" is empty', empty.span)
    found = [each for sheet in sheets if (each := _layout(sheet, options, usage))]
    if not found:
        sheet = sheets[0]
        widest = max(sheet.rows, key=lambda row: min(len(sheet.rows[row]), 3))
        raise _no_headings(sheet, widest, options)
    layout = _choose_sheet([each for each in found if each.body] or found, component)
    is_named = any(map(layout.find, _named_headings(options))) or "headings" in options.values
    is_read = layout.read_by_rules or layout.has_names
    if not (is_named or is_read or header.is_evident(layout.sheet, layout.header)):
        raise _no_headings(layout.sheet, layout.header, options)
    if not (is_named or usage.lenient) and header.is_sideways(layout.sheet, layout.header):
        raise layout.ask(
            "the cards seem to run across, with the headings down the side; copy the table, and "
            "paste it transposed so that each card has a row",
            min(layout.headings),
            ("If each row is a card after all", {"headings": str(layout.header)}),
        )
    return layout


def _no_headings(sheet: Sheet, row: int, options: TableOptions) -> RulesError:
    return options.ask(
        'the table needs a row of headings, such as "Name" above the cards\' names',
        sheet.span(row, min(sheet.rows[row])),
        ("If this row is the headings", {"headings": str(row)}),
    )


def _named_headings(options: TableOptions) -> list[str]:
    """The headings that the options name."""
    texts = [options.values.get(key) for key in ("name", "copies", "players")]
    values = [text.value for text in texts if isinstance(text, Text)]
    names = (name for value in values for name in PLACEHOLDER.findall(value) or [value])
    return [name for name in names if name != "none" and not name.isdecimal()]


def _layout(sheet: Sheet, options: TableOptions, usage: WordUsage) -> SheetLayout | None:
    if stated := options.text("headings"):
        if re.fullmatch("[0-9]{1,7}", stated.value) and int(stated.value) in sheet.rows:
            return SheetLayout(sheet, int(stated.value), options, usage)
        message = '"headings" should be the number of the row that holds them, such as 3'
        raise RulesError(message, stated.span)
    row = header.find_header(sheet, _named_headings(options), lenient=usage.lenient)
    return SheetLayout(sheet, row, options, usage) if row else None


def _choose_sheet(layouts: list[SheetLayout], component: str) -> SheetLayout:
    """The obvious sheet: the one named after the component, or the only one that could be meant."""
    options, usage = layouts[0].options, layouts[0].usage
    named = [each for each in layouts if each.has_names]
    if len(layouts) == 1 or (usage.lenient and len(named) == 1):
        return named[0] if named else layouts[0]
    most_read = max(len(each.read_by_rules) for each in layouts)
    titled = [each for each in layouts if _is_named_after(each.sheet.tab, component)]
    likely = [each for each in layouts if not _is_named_as_notes(each)]
    if len(titled) == 1 and len(titled[0].read_by_rules) == most_read:
        if titled[0].has_names or not any(each.has_names for each in likely):
            return titled[0]
    if len(named) == 1:
        others = [e for e in likely if e is not named[0] and _is_also_likely(e, named[0], layouts)]
        if not others:
            return named[0]
        likely = [each for each in layouts if each in others or each is named[0]]
    else:
        likely = [each for each in likely if _is_table(each)]
        if len(likely) == 1 and len(likely[0].read_by_rules) == most_read:
            return likely[0]
    likely = [each for each in likely if not _is_named_as_notes(each)]
    ordered = [*likely, *(each for each in layouts if each not in likely)]
    answers: list[Answer] = [(f'For "{e.sheet.tab}"', {"sheet": e.sheet.tab}) for e in ordered]
    doubt = f'"{options.file.value}" has several sheets that could hold these cards'
    raise options.ask(doubt, options.file.span, *answers)


def card_sheets(sheets: Collection[Sheet], options: TableOptions) -> list[str]:
    """The names of the sheets that seem to hold pieces, as opposed to notes and sums."""
    layouts = [each for sheet in sheets if (each := _layout(sheet, options, WordUsage()))]
    tables = [each for each in layouts if each.body and _is_table(each)]
    return [each.sheet.tab for each in [e for e in tables if not _is_named_as_notes(e)] or tables]


def _is_also_likely(other: SheetLayout, named: SheetLayout, layouts: list[SheetLayout]) -> bool:
    """Whether a sheet with no heading of names could be meant, rather than the one that has."""
    if not _is_table(other):
        return False
    theirs, ours = other.read_by_rules, named.read_by_rules
    if theirs or ours:
        return theirs >= ours or len(theirs) > len(ours)
    is_earlier = layouts.index(other) < layouts.index(named)
    return _is_named_as_notes(named) or (is_earlier and len(other.body) >= len(named.body))


def _is_table(layout: SheetLayout) -> bool:
    is_evident = len(layout.headings) > 1 and header.is_evident(layout.sheet, layout.header)
    return layout.has_names or is_evident


def _is_named_as_notes(layout: SheetLayout) -> bool:
    return not keywords.OTHER_SHEETS.isdisjoint(identifier(layout.sheet.tab).split("_"))


def _is_named_after(tab: str, component: str) -> bool:
    name = identifier(component)
    plurals = (name, f"{name}s", f"{name}es", f"{name[:-1]}ies", f"{name}_list", f"all_{name}s")
    return identifier(tab) in plurals
