"""Card tables, a row a card, from text files and workbooks as people keep them.

`files` gives a file's sheets, `layout` finds the cards in them, `columns` and `copies` say what
each column holds, and `rows` reads the cards. Where a person could read a sheet in two ways, the
error is a `Question`, with the line of `table:` that settles it.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from kibitz.errors import RulesError
from kibitz.language.nodes import Fields, Node
from kibitz.language.numbers import Numbers
from kibitz.language.tables.columns import find_naming, find_properties
from kibitz.language.tables.copies import find_copies
from kibitz.language.tables.files import read_sheets
from kibitz.language.tables.layout import Layout, find_layout
from kibitz.language.tables.options import Options, Settings
from kibitz.language.tables.rows import RowReader, Troubles
from kibitz.language.usage import Usage


@dataclass(frozen=True, eq=False)
class Table:
    rows: tuple[Fields, ...]  # each has a "name", and lacks its empty cells
    reader: RowReader  # which knows what each column and row was taken for

    @property
    def columns(self) -> tuple[str, ...]:
        return ("name", *["copies"] * bool(self.reader.copies.used), *self.reader.properties)

    @property
    def options(self) -> Options:
        return self.reader.options

    def label(self, name: str) -> str:
        """What to write under `table:` for a property's column."""
        if any(key.value == name for key, _ in self.options.entries("columns")):
            return name
        return self.reader.layout.label(self.reader.properties[name])

    def names_apart(self, word: str) -> Settings:
        """The setting that would put a word after every name."""
        naming, layout = self.reader.naming, self.reader.layout
        columns = [naming.column] if naming.column else naming.parts
        pattern = naming.pattern or " ".join(f"{{{layout.label(each)}}}" for each in columns)
        return {"name": f"{pattern} {word}" if pattern else "none"}


def read_table(
    node: Node,
    folder: Path,
    spare: Troubles | None = None,
    *,
    component: str = "card",
    players: int = 2,
) -> Table:
    """The table that `node` names, as the value of `table:` does, read apart from any rules."""
    options, usage = Options.read(node), Usage()
    layout = open_table(options, folder, component, usage)
    return read_cards(layout, options, component, usage, Numbers(players), spare)


def open_table(options: Options, folder: Path, component: str, usage: Usage) -> Layout:
    return find_layout(
        read_sheets(options, folder, lenient=usage.lenient), options, component, usage
    )


def read_cards(
    layout: Layout,
    options: Options,
    component: str,
    usage: Usage,
    numbers: Numbers,
    spare: Troubles | None,
    effects: Collection[str] = (),
    *,
    has_copies: bool = False,
) -> Table:
    """`has_copies` is whether the component says how many there are of each kind by default."""
    copies = find_copies(layout, options, usage, numbers.players, has_default=has_copies)
    steps = {column for name in effects if (column := layout.find(name))}
    naming = find_naming(layout, options, component, usage, copies.used | steps)
    taken = copies.used | {naming.column or 0}
    properties = find_properties(layout, options, usage, taken, effects)
    reader = RowReader(layout, options, naming, copies, properties, numbers, usage, spare)
    if rows := reader.read():
        return Table(tuple(rows), reader)
    if reader.filtered:
        raise RulesError("no row meets this condition", options.values["where"].span)
    span = layout.span(naming.column or min(layout.headings))
    raise RulesError("there are no cards below these headings", span)
