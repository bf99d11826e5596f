"""What was read from each table of a board's cells or links, for a designer to compare with it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from kibitz.bitsets import members_of
from kibitz.language import forms
from kibitz.language.boards import Board
from kibitz.language.cell_properties import POSITIONS
from kibitz.language.model import Rules
from kibitz.language.numbers import show_number
from kibitz.language.table_summary import ColumnSummary, first_few
from kibitz.language.tables.map_table import MapTable
from kibitz.plurals import many


@dataclass(frozen=True)
class MapSummary:
    board: str
    rows_are: str  # "cells" or "links"
    file: str
    sheet: str | None
    encoding: str | None
    heading_row: int
    rows: int
    names: list[str]  # the column that names each cell, or the two that name a link's ends
    positions: list[str]
    columns: list[ColumnSummary]
    notes: list[str]

    def lines(self) -> list[str]:
        source = f'sheet "{self.sheet}"' if self.sheet else f"read as {self.encoding}"
        names, placed = (" and ".join(f'"{n}"' for n in e) for e in (self.names, self.positions))
        how = "named by" if self.rows_are == "cells" else "between"
        rows = many(self.rows, self.rows_are.removesuffix("s"))
        return [
            f"{self.board}: {self.file}, {source}, headings in row {self.heading_row}",
            f"  {rows}, {how} {names}" + f"; placed by {placed}" * bool(placed),
            *(f'  "{column.heading}": {column.values}' for column in self.columns),
            *(f"  {note}" for note in self.notes),
        ]


def map_summaries(rules: Rules) -> list[MapSummary]:
    return [_summary(b, *each) for b in rules.boards.values() for each in b.tables.items()]


def _summary(board: Board, role: str, table: MapTable) -> MapSummary:
    layout, layer = table.layout, board.layers.get(role)
    headed = {name: layout.headings.get(c) or layout.label(c) for name, c in table.columns.items()}
    notes = [f"row {row} is a total, and is left out" for row in table.totals]
    notes += [f'"{headed[name]}" is left out' for name in table.left_out]
    if not board.places and role == next(iter(board.tables)):
        notes += _cut_off(board)
    if role == "links" and layer:
        ends = layer.touching["cells"]
        doubles = [name for n, name in enumerate(layer.cells) if ends.index(ends[n]) < n]
        notes += [f"these run beside another: {first_few(doubles)}"] * bool(doubles)
    return MapSummary(
        board=board.name,
        rows_are=role,
        file=layout.options.file.value,
        sheet=layout.sheet.tab or None,
        encoding=layout.sheet.encoding.replace("ascii", "utf-8").removesuffix("-sig") or None,
        heading_row=layout.header,
        rows=len(table.rows),
        names=[headed[name] for name in table.keys],
        positions=[
            text
            for name, text in headed.items()
            if role == "cells" and name in POSITIONS - board.properties.keys() and board.points
        ],
        columns=[
            ColumnSummary(text, name, layer.property_type(name), _described(layer, name))
            for name, text in headed.items()
            if layer and name in layer.properties
        ],
        notes=notes,
    )


def _described(board: Board, name: str) -> str:
    values, type_ = list(filter(None, board.properties[name])), board.property_type(name)
    if type_ == "truth":
        return f"true or false, and true for {sum(map(bool, map(forms.truth_of, values)))}"
    if type_ == "word":
        said = f"words ({first_few(list(dict.fromkeys(values)))})"
    else:
        low, high = (show_number(end(map(Fraction, values))) for end in (min, max))
        said = f"numbers, all {low}" if low == high else f"numbers from {low} to {high}"
    blank = [c for c, value in zip(board.cells, board.properties[name], strict=True) if not value]
    return said + f", and blank for {first_few(blank, 3)}" * bool(blank)


def _cut_off(board: Board) -> Iterator[str]:
    """A note on the cells that the first cannot reach, which is often a slip in a name."""
    reached = [0]
    for cell in reached:
        reached += [each for each in members_of(board.neighbours[cell]) if each not in reached]
    if apart := [name for cell, name in enumerate(board.cells) if cell not in reached]:
        yield f"no route leads from {board.cells[0]} to {first_few(apart)}"
