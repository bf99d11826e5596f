"""What was read from each card table, for a designer to compare with the sheet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.language.components import Catalog, Component, Kind
from kibitz.language.model import Rules
from kibitz.language.numbers import show_number
from kibitz.language.tables.card_table import ParsedTable
from kibitz.plurals import many

_MOST_NAMED = 6
_LONGEST_WORD = 24


@dataclass(frozen=True)
class ColumnSummary:
    heading: str
    property: str
    type: str  # number, truth, word, words or steps
    values: str  # for people


@dataclass(frozen=True)
class TableSummary:
    component: str
    file: str
    sheet: str | None
    encoding: str | None
    heading_row: int
    name: str | None  # the column or the pattern; None where names are made up
    copies: list[str]  # the columns that gave them
    kinds: dict[int, int]  # by player count
    pieces: dict[int, int]
    columns: list[ColumnSummary]  # those that a rule reads
    unread: list[str]
    notes: list[str]

    def lines(self) -> list[str]:
        source = f'sheet "{self.sheet}"' if self.sheet else f"read as {self.encoding}"
        names = f'names from "{self.name}"' if self.name else "no column of names"
        copies = " and ".join(f'"{each}"' for each in self.copies)
        sizes = {
            players: f"{many(kinds, 'kind')}, {many(self.pieces[players], 'piece')}"
            for players, kinds in self.kinds.items()
        }
        counts = [f"{size} with {many(players, 'player')}" for players, size in sizes.items()]
        return [
            f"{self.component}: {self.file}, {source}, headings in row {self.heading_row}",
            f"  {names}; {f'copies from {copies}' if copies else 'no column of copies'}",
            *(
                f"  {line}"
                for line in (counts if len({*sizes.values()}) > 1 else {*sizes.values()})
            ),
            *(f'  "{column.heading}": {column.values}' for column in self.columns),
            *[f"  no rule reads {first_few(self.unread, 12)}"] * bool(self.unread),
            *(f"  {note}" for note in self.notes),
        ]


def summaries(versions: Sequence[Rules]) -> list[TableSummary]:
    """Summarise each table of a game. `versions` are its rules at some player counts."""
    return [_summary(name, versions) for name in versions[-1].catalog.tables]


def _summary(name: str, versions: Sequence[Rules]) -> TableSummary:
    catalog = versions[-1].catalog
    table, component = catalog.tables[name], catalog.components[name]
    layout = table.layout
    present = {
        rules.players: [k for k in rules.catalog.kinds if k.component.name == name and k.copies]
        for rules in versions
    }
    kinds = [kind for kind in catalog.kinds if kind.component is component]

    def headed(column: int) -> str:
        return layout.headings.get(column) or layout.label(column)

    read = {*layout.usage.properties, *component.effects, "tags", "letter"}
    read |= {"shape" for kind in kinds if kind.shape}
    unread = (c for key, c in table.properties.items() if key not in (*read, "text"))
    counting = {c for each in versions for c in _copies_columns(each.catalog.tables[name])}
    return TableSummary(
        component=name,
        file=table.options.file.value,
        sheet=layout.sheet.tab or None,
        encoding=layout.sheet.encoding.replace("ascii", "utf-8").removesuffix("-sig") or None,
        heading_row=layout.header,
        name=component.pattern
        or table.naming.pattern
        or (headed(table.naming.column) if table.naming.column else None),
        copies=[headed(column) for column in sorted(counting)],
        kinds={players: len(each) for players, each in present.items()},
        pieces={
            players: sum(kind.copies for kind in each) * (players if component.owned else 1)
            for players, each in present.items()
        },
        columns=[
            ColumnSummary(headed(column), key, *_described(catalog, component, kinds, key))
            for key, column in table.properties.items()
            if key in read and (key in (*catalog.property_types, *component.effects, "tags"))
        ],
        unread=[headed(column) for column in unread],
        notes=_notes(table, kinds, component),
    )


def _copies_columns(table: ParsedTable) -> list[int]:
    return [*table.copies.counts, *filter(None, [table.copies.players])]


def _described(
    catalog: Catalog, component: Component, kinds: list[Kind], name: str
) -> tuple[str, str]:
    """A column's type, and the same with its values for people."""
    if name in component.abilities:
        having = sum(bool(kind.abilities) or name in kind.effects for kind in kinds)
        return "steps", f"abilities, for {many(having, 'kind')}"
    if name in catalog.formula_names:
        having = sum(name in kind.formulas for kind in kinds)
        return "formula", f"formulas, for {many(having, 'kind')}"
    if name in catalog.bundles:
        sizes = [sum(catalog.bundles[name][kind.index]) for kind in kinds]
        return "goods", f"goods, from {min(sizes)} to {max(sizes)} in all"
    if name in component.effects:
        return "steps", f"steps, for {many(sum(name in kind.effects for kind in kinds), 'kind')}"
    if name == component.segment_column:
        count = sum(len(kind.face.segments) for kind in kinds if kind.face)
        return "segments", many(count, "segment")
    if name == "tags":
        tags = list(dict.fromkeys(tag for kind in kinds for tag in sorted(kind.tags)))
        return "words", f"tags ({first_few(tags)})" if tags else "empty"
    type_ = catalog.property_types[name]
    values = [kind.properties[name].value for kind in kinds if name in kind.properties]
    if not values:
        return type_, "empty"
    if type_ == "number":
        numbers = [catalog.number(kind, name) for kind in kinds]
        low, high = show_number(min(numbers)), show_number(max(numbers))
        return type_, f"numbers, all {low}" if low == high else f"numbers from {low} to {high}"
    if type_ == "truth":
        false = catalog.false_words(name)
        true = [text for text in values if text not in false]
        marks = f" ({first_few(list(dict.fromkeys(true)))})" * bool(true)
        return type_, f"true or false, and true for {many(len(true), 'kind')}{marks}"
    lists = catalog.words.lists.get(name, {})
    words = list(dict.fromkeys(part for text in values for part in lists.get(text, [text])))
    if any(text in lists for text in values):
        return "words", f"words, several to a cell ({first_few(words)})"
    return type_, f"words ({first_few(words)})"


def _notes(table: ParsedTable, kinds: list[Kind], component: Component) -> list[str]:
    sheet, notes = table.layout.sheet, []
    if not (table.naming.column or table.naming.pattern or component.pattern):
        notes.append(f"the kinds are named {first_few([kind.name for kind in kinds], 3)}")
    if apart := [kind.name for kind in kinds if kind.family]:
        notes.append(f"rows that share a name but differ are {first_few(apart)}")
    if (added := len(table.rows) - len({kind.span for kind in kinds if kind.span.cell})) > 0:
        notes.append(f"{many(added, 'row')} added to the copies of an equal one")
    bare = [row.span.text for row in table.rows if len(row.values) == 1]
    if bare and len(table.columns) > 2:
        notes.append(f"rows with only a name are taken as cards: {first_few(bare)}")
    if table.filtered:
        notes.append(f'"where" leaves out {many(table.filtered, "row")}')
    notes += [f"row {row} is a total, and is left out" for row in table.totals]
    for problem in table.bad_cells.get("text", ()):
        if problem.span:
            notes.append(f"the text in cell {problem.span.cell} is left out: {problem.message}")
    if sheet.encoding and not re.match("utf|ascii", sheet.encoding):
        texts = (text for cells in sheet.rows.values() for text in cells.values())
        words = dict.fromkeys(word for text in texts for word in text.split() if not word.isascii())
        if words:
            fix = 'save it as CSV UTF-8, or give its "encoding" under "table"'
            notes.append(f"it has {first_few(list(words), 3)}; if that is garbled, {fix}")
    return notes


def first_few(words: Sequence[str], most: int = _MOST_NAMED) -> str:
    flat = (" ".join(word.split()) for word in words[:most])
    shown = (word if len(word) <= _LONGEST_WORD else f"{word[:_LONGEST_WORD]}..." for word in flat)
    return ", ".join(shown) + f" and {len(words) - most} more" * (len(words) > most)
