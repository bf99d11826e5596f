"""A table's rows as cards: each one's name, copies and properties."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field

from kibitz.errors import Problem, RulesError
from kibitz.language import forms
from kibitz.language.cell_text import fold
from kibitz.language.headings import heading, in_expression
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.tables import copies
from kibitz.language.tables.cells import Cells
from kibitz.language.tables.columns import ALWAYS_READ, Naming, is_id
from kibitz.language.tables.copies import CopiesColumns, UnclearCopies
from kibitz.language.tables.layout import BLANK, Layout
from kibitz.language.tables.options import Options, Question, Settings, merged
from kibitz.language.tables.row_filter import RowFilter
from kibitz.language.tables.strays import Strays
from kibitz.language.usage import Usage

MAX_PROBLEMS = 20

_ANOTHER_TABLE = (
    "this row looks like the headings of another table; move that table to a sheet or a file of "
    "its own, or give both the same headings"
)

Troubles = dict[str, list[Problem]]  # by property


@dataclass
class RowReader:
    layout: Layout
    options: Options
    naming: Naming
    copies: CopiesColumns
    properties: dict[str, int]
    numbers: Numbers
    usage: Usage
    spare: Troubles | None  # takes the bad cells of properties, since no rule may read them
    totals: list[int] = field(default_factory=list)  # the rows that were skipped as such
    filtered: int = 0  # how many rows `where` left out

    def __post_init__(self) -> None:
        self.cells = Cells(self.layout, self.options, self.properties)
        self.ids = {column for column in self.layout.headings if is_id(self.layout, column)}
        self.ids -= {*self.copies.used, self.naming.column}
        self._numbered: dict[object, int] = {}

    def read(self) -> list[Fields]:
        """Each has a "name", and lacks its empty cells."""
        layout, name = self.layout, self.naming.column
        used = {
            *layout.headings,
            *self.properties.values(),
            *self.copies.used,
            *[name] * bool(name),
        }
        strays = Strays(layout, name, [column for column in used if column], self.ids)
        named = {"name": name or 0, "copies": min(self.copies.counts, default=0)} | self.properties
        named = {key: column for key, column in named.items() if column}
        row_filter = RowFilter(layout, self.cells, named, self.numbers)
        where = self.options.values.get("where")
        condition = where and forms.as_expression(where, '"where"')
        cards, problems, doubts, unclear = [], list[Problem](), {}, []
        for row in layout.body:
            try:
                self._check_width(row)
                if used.isdisjoint(layout.sheet.rows[row]) or strays.is_leftover(row):
                    continue
                if strays.is_total(row):
                    self.totals.append(row)
                elif condition and not row_filter.keeps(row, condition):
                    self.filtered += 1
                elif strays.starts_another_table(row) and not self.usage.lenient:
                    problems.append(Problem(_ANOTHER_TABLE, layout.sheet.span(row, strays.label)))
                # There is no use in mending the cells of a row that has to go.
                elif doubt := strays.doubt(
                    row, has_copies=bool(self.copies.counts), lenient=self.usage.lenient
                ):
                    doubts[row] = Problem(doubt, layout.sheet.span(row, strays.label))
                else:
                    cards.append(self._card(row, strays.label))
            except UnclearCopies as cell:
                unclear.append(cell)
            except RulesError as error:
                problems += error.problems
        answer: Settings = {}
        if doubts:
            written = "name" if name else f"it.{in_expression(heading(layout.label(strays.label)))}"
            answer["where"] = strays.without(doubts, written)
        self._refuse(problems, list(doubts.values()), unclear, answer)
        return cards

    def _refuse(
        self,
        problems: list[Problem],
        doubts: list[Problem],
        unclear: list[UnclearCopies],
        answer: Settings,
    ) -> None:
        """Report the first of the bad rows, and how the rules could get round all that they can."""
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
        found = list(dict.fromkeys(problems + doubts))
        found = sorted(found, key=lambda each: each.span.line if each.span else 0)[:MAX_PROBLEMS]
        if doubts:
            advice = f"to {' and '.join(remedies)}, {self.options.advice(answer)}"
            raise Question([*found, Problem(advice, self.options.file.span)], answer)
        if found:
            raise RulesError(found)

    def _check_width(self, row: int) -> None:
        """Spreadsheets pad the header, so a longer row was typed with a stray separator."""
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
                if (text := self.cells.text(row, column, name)).span.text or text.value:
                    values[name] = text
            except RulesError as error:
                if self.spare is None or name in ALWAYS_READ:
                    raise
                self.spare.setdefault(name, []).extend(error.problems)
        span = self.layout.sheet.span(row, label)
        found: dict[str, Node] = {"name": Text(self._name(row, values), span)}
        if count := copies.read_copies(row, self.copies, self.cells, self.numbers, self.usage):
            found["copies"] = count
        columns = {"name": label, "copies": min(self.copies.used, default=label), **self.properties}
        found |= values
        return Fields(
            found, span, {key: Text(key, self.layout.span(columns[key])) for key in found}
        )

    def part_of_name(self, row: int, column: int) -> str:
        return " ".join(self.cells.text(row, column, "name").value.split())

    def _name(self, row: int, values: dict[str, Text]) -> str:
        naming, layout = self.naming, self.layout
        if naming.column:
            return self.cells.text(row, naming.column, "name").value
        if naming.pattern:
            return BLANK.sub(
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
