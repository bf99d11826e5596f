"""Rows of a card table that share a name: equal ones add up, and unequal ones are told apart."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from kibitz.language.cell_text import fold
from kibitz.language.nodes import Text
from kibitz.language.numbers import Numbers
from kibitz.language.tables import copies

KindCells = dict[str, Text]  # one kind, as written


@dataclass
class KindRow:
    name: Text
    cells: KindCells
    base: str  # its name before any pattern or list was applied
    is_generated: bool  # from a property's list, where equal names always add up
    family: str = ""  # the name that it shared before it was told apart


def resolve(rows: list[KindRow], ignored: Collection[str], numbers: Numbers) -> list[KindRow]:
    """Add up equal rows, and rename unequal ones that share a name, as `Kiln_1` and `Kiln_2`.

    Rows that differ only in `ignored` columns are equal.
    """
    by_name: dict[str, list[KindRow]] = {}
    for row in rows:
        if row.name.span.cell:
            by_name.setdefault(" ".join(row.name.value.split()), []).append(row)
    taken, added = {" ".join(row.name.value.split()) for row in rows}, set[int]()
    for name, namesakes in by_name.items():
        if len({row.name.span for row in namesakes}) == 1:
            continue
        alike: dict[object, list[KindRow]] = {}
        for row in namesakes:
            alike.setdefault(_content(row, ignored), []).append(row)
        for first, *others in alike.values():
            if others and not first.is_generated:
                total = sum(_copies(row, numbers) for row in (first, *others))
                first.cells["copies"] = Text(str(total), first.name.span)
                added.update(map(id, others))
        if len(alike) > 1:
            names = _distinct_names(name, [each[0] for each in alike.values()], ignored, taken)
            taken.update(names)
            for new, equals in zip(names, alike.values(), strict=True):
                for row in equals:
                    row.name, row.family = replace(row.name, value=new), name
    return [row for row in rows if id(row) not in added]


def _content(row: KindRow, ignored: Collection[str]) -> frozenset[tuple[str, str]]:
    cells = row.cells.items()
    return frozenset(
        (k, fold(t.value)) for k, t in cells if t.value and k not in (*ignored, "copies")
    )


def _copies(row: KindRow, numbers: Numbers) -> int:
    text = row.cells.get("copies")
    return copies.count(text, numbers) if text and text.value else 1


def _distinct_names(
    name: str, rows: Sequence[KindRow], ignored: Collection[str], taken: set[str]
) -> list[str]:
    """Names that end in the first column of short values that differs, or else in a number."""
    for key in [key for key in rows[0].cells if key not in (*ignored, "copies", "text")]:
        values = [row.cells[key].value if key in row.cells else "" for row in rows]
        names = [f"{name}_{value}" for value in values]
        is_short = all(re.fullmatch(r"\w[\w ]{0,15}", value) for value in values)
        if is_short and len(set(map(fold, names))) == len(rows) and taken.isdisjoint(names):
            return names
    numbered = (f"{name}_{number}" for number in itertools.count(1))
    return list(itertools.islice((each for each in numbered if each not in taken), len(rows)))
