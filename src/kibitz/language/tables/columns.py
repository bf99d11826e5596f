"""Finding which column of a card table has the names, and which has each property."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kibitz.errors import RulesError
from kibitz.language.cell_text import fold
from kibitz.language.headings import heading, identifier
from kibitz.language.nodes import Text
from kibitz.language.tables import keywords
from kibitz.language.tables.copies import is_running
from kibitz.language.tables.header import is_number
from kibitz.language.tables.keywords import COPIES_HEADINGS, NAME_HEADINGS, TEXT_HEADINGS
from kibitz.language.tables.layout import PLACEHOLDER, SheetLayout
from kibitz.language.tables.options import Answer
from kibitz.language.tables.sheets import column_letters
from kibitz.language.usage import BUILT_IN, WordUsage

ALWAYS_READ = ("name", "copies", "tags", "letter")

_LONGEST_NAME, _LONGEST_PART = 40, 16


@dataclass(frozen=True)
class NameSource:
    """Where the kinds' names come from. With nothing, they are numbered."""

    column: int | None = None
    pattern: str = ""
    parts: tuple[int, ...] = ()  # columns whose values are joined


def find_naming(layout: SheetLayout, component: str, taken: Collection[int]) -> NameSource:
    """Choose the source of the names, leaving out the columns that are `taken` for other jobs."""
    usage = layout.usage
    if given := layout.options.text("name"):
        if blanks := PLACEHOLDER.findall(given.value):
            for blank in blanks:
                layout.column(Text(blank, given.span))
            return NameSource(pattern=given.value)
        return NameSource() if given.value == "none" else NameSource(layout.column(given))
    free = [column for column in layout.headings if column not in taken]
    headed = [c for word in NAME_HEADINGS for c in free if heading(layout.headings[c]) == word]
    if headed:
        _refuse_repeat(layout, headed)
        worded = [c for c in headed if not _is_numeric(layout.values(c)) and layout.values(c)]
        is_replaced = worded and not usage.lenient and not _is_read(layout, worded[0])
        if is_replaced and not _names_a_numbered_kind(component, usage):
            return NameSource(worded[0])
        if layout.values(headed[0]):
            return NameSource(headed[0])
    texts = [c for c in free if _could_be_names(layout.values(c), len(layout.body))]
    for column in texts:
        words = set(identifier(layout.headings[column]).split("_"))
        if words & keywords.NAMES and not words & keywords.OTHER_NAMES:
            return NameSource(column)
    rest = [column for column in free if not is_id(layout, column)]
    for column in texts:
        if column in rest and _seem_names(layout, column, is_first=column == rest[0]):
            return NameSource(column)
    for column in free:
        if is_id(layout, column) and len(layout.values(column)) == len(layout.body):
            return NameSource(parts=(column,))
    return NameSource(parts=_identifying_columns(layout, rest))


def _refuse_repeat(layout: SheetLayout, headed: list[int]) -> None:
    same = [c for c in headed if heading(layout.headings[c]) == heading(layout.headings[headed[0]])]
    if len(same) > 1:
        raise layout.ask(
            f'the column at {layout.span(same[0]).cell} already gives "name"; if these are two '
            "tables side by side, put one below the other",
            same[1],
            ("If the first has the names", {"name": f"column {column_letters(same[0])}"}),
        )


def _is_numeric(values: Sequence[str]) -> bool:
    return 5 * sum(is_number(text.lstrip("#")) for text in values) > 4 * len(values)


def _is_read(layout: SheetLayout, column: int) -> bool:
    return heading(layout.headings[column]) in layout.usage.properties


def _names_a_numbered_kind(component: str, usage: WordUsage) -> bool:
    return any(re.fullmatch(rf"{re.escape(component)}_[0-9]+", word) for word in usage.words)


def _could_be_names(values: Sequence[str], rows: int) -> bool:
    fitting = [v for v in values if len(v) <= _LONGEST_NAME and not is_number(v)]
    return bool(fitting) and 10 * len(fitting) >= 9 * len(values) and 4 * len(values) >= 3 * rows


def _seem_names(layout: SheetLayout, column: int, *, is_first: bool) -> bool:
    """Whether a column of short texts names its rows, though its heading does not say so."""
    words, values = set(identifier(layout.headings[column]).split("_")), layout.values(column)
    different = len(set(map(fold, values)))
    if words <= keywords.CATEGORIES or words & keywords.OTHER_NAMES:
        return False
    if is_first:
        return 4 * different > 3 * len(values)
    are_titles = all(re.fullmatch(r"[^\W\d][\w ,'\u2019-]{2,24}", text) for text in values)
    is_other = words & (keywords.CATEGORIES | keywords.PROSE) or _is_read(layout, column)
    return are_titles and different == len(values) > 2 and not is_other


def is_id(layout: SheetLayout, column: int) -> bool:
    """Whether a column only gives each row a number or a code."""
    words, values = identifier(layout.headings.get(column, "")).split("_"), layout.values(column)
    if not keywords.IDS.issuperset(words) or not all(re.search("[0-9]", text) for text in values):
        return False
    return is_running(values) or (words[-1] in ("id", "code") and len({*values}) == len(values) > 0)


def _identifying_columns(layout: SheetLayout, columns: list[int]) -> tuple[int, ...]:
    """The first column or two, if they tell the different rows apart, as suit and rank do."""
    rows = [layout.sheet.rows[row] for row in layout.body]
    rows = [cells for cells in rows if not cells.keys().isdisjoint(columns)]

    def different(among: list[int]) -> int:
        return len({tuple(fold(cells.get(column, "")) for column in among) for cells in rows})

    for size, column in enumerate(columns[:2], 1):
        if not all(re.fullmatch(rf"[\w ]{{1,{_LONGEST_PART}}}", c.get(column, "")) for c in rows):
            break
        sorts = {identifier(layout.headings[each]) for each in columns[:size]} & keywords.CATEGORIES
        if (sorts or size == len(columns)) and different(columns[:size]) == different(columns):
            return tuple(columns[:size])
    return ()


def find_properties(
    layout: SheetLayout, taken: Collection[int], effects: Collection[str]
) -> dict[str, int]:
    """The column of each property. One that is `taken` for another job is one only if it is read.

    A column such as `rules_text` is the cards' text, unless the rules mention it by that name.
    """
    aliases, usage = layout.aliases, layout.usage
    headings = {column: heading(text) for column, text in layout.headings.items()}
    said = usage.words | set(effects)
    texts = (word for word in TEXT_HEADINGS if word == "text" or word not in said)
    text = next((word for word in texts if word in headings.values()), "text")
    found: dict[str, int] = {}
    for column, word in headings.items():
        names = ["text"] if word == text else _spellings(layout, column)
        if column in taken or column in aliases.values() or word in COPIES_HEADINGS[:2]:
            names = [name for name in names if name in usage.properties and name != "count"]
        for name in [name for name in names if name not in (*aliases, "name", "copies")]:
            if name in found and (name in (*usage.properties, *ALWAYS_READ, *effects)):
                raise _ask_which(layout, name, [found[name], column])
            suffix = f"_{column_letters(column).lower()}" if name in found else ""
            found[name + suffix] = column
    return dict(sorted((found | aliases).items(), key=lambda item: item[1]))


def _spellings(layout: SheetLayout, column: int) -> list[str]:
    """A column's property names: `cost_(gold)`, or `cost_gold` if the rules write that."""
    word, plain = heading(layout.headings[column]), identifier(layout.headings[column])
    usage = layout.usage
    is_wanted = plain in usage.properties or ("_" in plain and plain in usage.words)
    is_taken = plain in map(heading, layout.headings.values()) or plain in BUILT_IN
    if not is_wanted or is_taken:
        return [word]
    return [plain, word] if word in usage.properties else [plain]


def _ask_which(layout: SheetLayout, name: str, columns: list[int]) -> RulesError:
    first = layout.span(columns[0]).cell
    answers: list[Answer] = [
        (f"For column {letters}", {"columns": {name: f"column {letters}"}})
        for letters in map(column_letters, columns)
    ]
    doubt = f'the column at {first} already gives "{name}"; rename one, or say which is meant'
    return layout.ask(doubt, columns[1], *answers)
