"""Reading a table's rows as cards, each with its name, copies and properties."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from kibitz.errors import Problem, RulesError
from kibitz.language import forms
from kibitz.language.cell_text import fold
from kibitz.language.headings import heading, in_expression
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.tables import copies
from kibitz.language.tables.cells import CellReader
from kibitz.language.tables.columns import ALWAYS_READ, find_naming, find_properties, is_id
from kibitz.language.tables.copies import UnclearCopies
from kibitz.language.tables.layout import PLACEHOLDER, SheetLayout, find_layout
from kibitz.language.tables.options import AmbiguousTable, Settings, TableOptions, merged
from kibitz.language.tables.row_classifier import RowClassifier
from kibitz.language.tables.row_filter import RowFilter
from kibitz.language.usage import WordUsage

MAX_PROBLEMS = 20

_ANOTHER_TABLE = (
    "this row looks like the headings of another table; move that table to a sheet or a file of "
    "its own, or give both the same headings"
)


def read_table(node: Node, folder: Path, players: int = 2) -> ParsedTable:
    """Read the table that `node` names, as the value of `table:` does, without any rules."""
    layout = find_layout(TableOptions.read(node), folder, "card", WordUsage())
    return ParsedTable(layout, "card", Numbers(players))


class ParsedTable:
    """The cards on a sheet, and what each of its columns and rows was taken for.

    `has_copies` is whether the component says how many there are of each kind by default.
    """

    def __init__(
        self,
        layout: SheetLayout,
        component: str,
        numbers: Numbers,
        effects: Collection[str] = (),
        *,
        has_copies: bool = False,
    ) -> None:
        self.layout, self.options, self._numbers = layout, layout.options, numbers
        self.copies = copies.find_copies(layout, numbers.players, has_default=has_copies)
        steps = {column for name in effects if (column := layout.find(name))}
        self.naming = find_naming(layout, component, self.copies.used | steps)
        taken = self.copies.used | {self.naming.column or 0}
        self.properties = find_properties(layout, taken, effects)
        self.ids = {column for column in layout.headings if is_id(layout, column)} - taken
        self.bad_cells: dict[str, list[Problem]] = {}  # by property; errors only if a rule reads it
        self.totals: list[int] = []  # the rows that were skipped as such
        self.filtered = 0  # how many rows `where` left out
        self._cells = CellReader(layout, self.properties)
        self._numbered: dict[object, int] = {}
        self.rows = self._read_rows()  # each has a "name", and lacks its empty cells
        if not self.rows and self.filtered:
            raise RulesError("no row meets this condition", self.options.values["where"].span)
        if not self.rows:
            span = layout.span(self.naming.column or min(layout.headings))
            raise RulesError("there are no cards below these headings", span)

    @property
    def columns(self) -> tuple[str, ...]:
        return ("name", *["copies"] * bool(self.copies.used), *self.properties)

    def label(self, name: str) -> str:
        """What to write under `table:` for a property's column."""
        return name if name in self.layout.aliases else self.layout.label(self.properties[name])

    def with_name_suffix(self, word: str) -> Settings:
        """The setting that would put a word after every name."""
        columns = [self.naming.column] if self.naming.column else self.naming.parts
        pattern = self.naming.pattern or " ".join(f"{{{self.layout.label(c)}}}" for c in columns)
        return {"name": f"{pattern} {word}" if pattern else "none"}

    def _read_rows(self) -> list[Fields]:
        layout, name = self.layout, self.naming.column
        used = {*layout.headings, *self.properties.values(), *self.copies.used, name or 0} - {0}
        classifier = RowClassifier(layout, name, used, self.ids)
        label = classifier.label
        named = {"name": name or 0, "copies": min(self.copies.counts, default=0)} | self.properties
        named = {key: column for key, column in named.items() if column}
        row_filter = RowFilter(self._cells, named, self._numbers)
        where = self.options.values.get("where")
        condition = where and forms.as_expression(where, '"where"')
        cards, problems, doubts, unclear = [], list[Problem](), {}, []
        for row in layout.body:
            try:
                self._check_width(row)
                if used.isdisjoint(layout.sheet.rows[row]) or classifier.is_filled_down(row):
                    continue
                if classifier.is_total(row):
                    self.totals.append(row)
                elif condition and not row_filter.keeps(row, condition):
                    self.filtered += 1
                elif classifier.starts_another_table(row) and not layout.usage.lenient:
                    problems.append(Problem(_ANOTHER_TABLE, layout.sheet.span(row, label)))
                # There is no use in mending the cells of a row that has to go.
                elif doubt := classifier.doubt(row, has_copies=bool(self.copies.counts)):
                    doubts[row] = Problem(doubt, layout.sheet.span(row, label))
                else:
                    cards.append(self._card(row, label))
            except UnclearCopies as cell:
                unclear.append(cell)
            except RulesError as error:
                problems += error.problems
        answer: Settings = {}
        if doubts:
            written = "name" if name else f"it.{in_expression(heading(layout.label(label)))}"
            answer["where"] = classifier.excluding(doubts, written)
        self._refuse(problems, list(doubts.values()), unclear, answer)
        return cards

    def _refuse(
        self,
        problems: list[Problem],
        doubts: list[Problem],
        unclear: list[UnclearCopies],
        answer: Settings,
    ) -> None:
        """Raise for the first of the bad rows, with the settings that would get round them."""
        remedies = ["leave such rows out"] * bool(doubts)
        for each in unclear:
            text, is_players = each.cell.value, each.column == self.copies.players
            wanted = "player count, such as 3+ or 2-4" if is_players else "number of copies"
            doubts.append(Problem(f'"{text}" is not a {wanted}', each.cell.span))
            number = re.search("[0-9]{1,3}", text)
            change: Settings = {
                each.cell.span.text: number[0] if number and not is_players else "1"
            }
            answer = merged(answer, {"replace": {self.layout.label(each.column): change}})
        remedies += ["say what such cells stand for"] * bool(unclear)
        if problems or doubts:
            read = self.bad_cells.keys() & self.layout.usage.properties
            problems += [problem for name in sorted(read) for problem in self.bad_cells[name]]
        found = list(dict.fromkeys(problems + doubts))
        found = sorted(found, key=lambda each: each.span.line if each.span else 0)[:MAX_PROBLEMS]
        if doubts:
            advice = f"to {' and '.join(remedies)}, {self.options.advice(answer)}"
            raise AmbiguousTable([*found, Problem(advice, self.options.file.span)], answer)
        if found:
            raise RulesError(found)

    def _check_width(self, row: int) -> None:
        """Raise if a row is longer than the headings, which means a stray separator in it."""
        sheet = self.layout.sheet
        last = max(sheet.rows[row])
        if last > sheet.widths.get(self.layout.header, last):
            raise RulesError(
                "this row has more cells than there are headings; put quotes around any cell "
                "that holds a comma or a semicolon, or add a heading",
                sheet.span(row, last),
            )

    def _card(self, row: int, label: int) -> Fields:
        values: dict[str, Text] = {}
        for name, column in self.properties.items():
            try:
                if (text := self._cells.text(row, column, name)).span.text or text.value:
                    values[name] = text
            except RulesError as error:
                if name in ALWAYS_READ:
                    raise
                self.bad_cells.setdefault(name, []).extend(error.problems)
        span = self.layout.sheet.span(row, label)
        found: dict[str, Node] = {"name": Text(self._name(row, values), span)}
        if count := copies.read_copies(row, self.copies, self._cells, self._numbers):
            found["copies"] = count
        columns = {"name": label, "copies": min(self.copies.used, default=label), **self.properties}
        found |= values
        return Fields(
            found, span, {key: Text(key, self.layout.span(columns[key])) for key in found}
        )

    def part_of_name(self, row: int, column: int) -> str:
        return " ".join(self._cells.text(row, column, "name").value.split())

    def _name(self, row: int, values: dict[str, Text]) -> str:
        naming, layout = self.naming, self.layout
        if naming.column:
            return self._cells.text(row, naming.column, "name").value
        if naming.pattern:
            return PLACEHOLDER.sub(
                lambda b: self.part_of_name(row, layout.find(b[1]) or 0), naming.pattern
            )
        if naming.parts:
            return unicodedata.normalize(
                "NFKC", "_".join(self.part_of_name(row, column) for column in naming.parts)
            )
        # Equal rows get one number, and so add up.
        cells = tuple(
            (k, fold(text.value))
            for k, text in values.items()
            if self.properties[k] not in self.ids
        )
        return str(self._numbered.setdefault(cells, len(self._numbered) + 1))
