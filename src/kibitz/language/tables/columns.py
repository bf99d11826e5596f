"""What each column of a card table holds: the names, the text, or a property."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kibitz.errors import RulesError
from kibitz.language import forms
from kibitz.language.cell_text import fold
from kibitz.language.headings import heading, identifier
from kibitz.language.nodes import Text
from kibitz.language.tables.copies import is_running
from kibitz.language.tables.header import COPIES_HEADINGS, NAME_HEADINGS, TEXT_HEADINGS, is_number
from kibitz.language.tables.layout import BLANK, Layout
from kibitz.language.tables.options import Options, Settings
from kibitz.language.tables.sheets import column_letters
from kibitz.language.usage import BUILT_IN, Usage

ALWAYS_READ = ("name", "copies", "tags", "letter")

_NAME_WORDS = frozenset(
    "name names title cardname nom nome nombre naam namn navn nimi nazwa název nazev név titel "  # noqa: SIM905
    "titre título titolo kartenname bezeichnung karte carte carta karta имя название назва "
    "名前 名称 名字 カード名 卡名 이름".split()
)
_OTHER_NAMES = frozenset("file image art artist icon set deck author font".split())  # noqa: SIM905
_CATEGORIES = frozenset(
    "type suit colour color faction class category deck set rarity tags letter image art".split()  # noqa: SIM905
)
_PROSE = frozenset("text effect ability description flavour flavor note notes rules".split())  # noqa: SIM905
_ID_WORDS = frozenset("id no nr num number index idx code serial card ref".split())  # noqa: SIM905
_LONGEST_NAME, _LONGEST_PART = 40, 16


@dataclass(frozen=True)
class Naming:
    """Where the kinds' names come from. With nothing, they are numbered."""

    column: int | None = None
    pattern: str = ""
    parts: tuple[int, ...] = ()  # columns whose values are joined


def find_naming(
    layout: Layout, options: Options, component: str, usage: Usage, taken: Collection[int]
) -> Naming:
    if given := options.text("name"):
        if blanks := BLANK.findall(given.value):
            for blank in blanks:
                layout.column(Text(blank, given.span))
            return Naming(pattern=given.value)
        return Naming() if given.value == "none" else Naming(layout.column(given))
    free = [column for column in layout.headings if column not in taken]
    headed = [c for word in NAME_HEADINGS for c in free if heading(layout.headings[c]) == word]
    if headed:
        _refuse_repeat(layout, options, headed)
        worded = [c for c in headed if not _is_numeric(layout.values(c)) and layout.values(c)]
        is_replaced = worded and not usage.lenient and not _is_read(layout, worded[0], usage)
        if is_replaced and not _names_a_numbered_kind(component, usage):
            return Naming(worded[0])
        if layout.values(headed[0]):
            return Naming(headed[0])
    texts = [c for c in free if _could_be_names(layout.values(c), len(layout.body))]
    for column in texts:
        words = set(identifier(layout.headings[column]).split("_"))
        if words & _NAME_WORDS and not words & _OTHER_NAMES:
            return Naming(column)
    rest = [column for column in free if not is_id(layout, column)]
    for column in texts:
        if column in rest and _seem_names(layout, column, usage, is_first=column == rest[0]):
            return Naming(column)
    for column in free:
        if is_id(layout, column) and len(layout.values(column)) == len(layout.body):
            return Naming(parts=(column,))
    return Naming(parts=_telling_columns(layout, rest))


def _refuse_repeat(layout: Layout, options: Options, headed: list[int]) -> None:
    same = [c for c in headed if heading(layout.headings[c]) == heading(layout.headings[headed[0]])]
    if len(same) > 1:
        raise options.ask(
            f'the column at {layout.span(same[0]).cell} already gives "name"; if these are two '
            "tables side by side, put one below the other",
            layout.span(same[1]),
            ("If the first has the names", {"name": f"column {column_letters(same[0])}"}),
        )


def _is_numeric(values: Sequence[str]) -> bool:
    return 5 * sum(is_number(text.lstrip("#")) for text in values) > 4 * len(values)


def _is_read(layout: Layout, column: int, usage: Usage) -> bool:
    return heading(layout.headings[column]) in usage.properties


def _names_a_numbered_kind(component: str, usage: Usage) -> bool:
    return any(re.fullmatch(rf"{re.escape(component)}_[0-9]+", word) for word in usage.words)


def _could_be_names(values: Sequence[str], rows: int) -> bool:
    fitting = [v for v in values if len(v) <= _LONGEST_NAME and not is_number(v)]
    return bool(fitting) and 10 * len(fitting) >= 9 * len(values) and 4 * len(values) >= 3 * rows


def _seem_names(layout: Layout, column: int, usage: Usage, *, is_first: bool) -> bool:
    """Whether a column of short texts names its rows, though its heading does not say so."""
    words, values = set(identifier(layout.headings[column]).split("_")), layout.values(column)
    different = len(set(map(fold, values)))
    if words <= _CATEGORIES or words & _OTHER_NAMES:
        return False
    if is_first:
        return 4 * different > 3 * len(values)
    are_titles = all(re.fullmatch(r"[^\W\d][\w ,'\u2019-]{2,24}", text) for text in values)
    is_other = words & (_CATEGORIES | _PROSE) or _is_read(layout, column, usage)
    return are_titles and different == len(values) > 2 and not is_other


def is_id(layout: Layout, column: int) -> bool:
    """Whether a column only gives each row a number or a code."""
    words, values = identifier(layout.headings.get(column, "")).split("_"), layout.values(column)
    if not _ID_WORDS.issuperset(words) or not all(re.search("[0-9]", text) for text in values):
        return False
    return is_running(values) or (words[-1] in ("id", "code") and len({*values}) == len(values) > 0)


def _telling_columns(layout: Layout, columns: list[int]) -> tuple[int, ...]:
    """The first few, if they tell all the different rows apart, as suit and rank do."""
    rows = [layout.sheet.rows[row] for row in layout.body]
    rows = [cells for cells in rows if not cells.keys().isdisjoint(columns)]

    def different(among: list[int]) -> int:
        return len({tuple(fold(cells.get(column, "")) for column in among) for cells in rows})

    for size, column in enumerate(columns[:2], 1):
        if not all(re.fullmatch(rf"[\w ]{{1,{_LONGEST_PART}}}", c.get(column, "")) for c in rows):
            break
        sorts = {identifier(layout.headings[each]) for each in columns[:size]} & _CATEGORIES
        if (sorts or size == len(columns)) and different(columns[:size]) == different(columns):
            return tuple(columns[:size])
    return ()


def find_properties(
    layout: Layout, options: Options, usage: Usage, taken: Collection[int], effects: Collection[str]
) -> dict[str, int]:
    """The column of each property. One that is `taken` for another job is one only if it is read.

    A column such as `rules_text` is the cards' text, unless the rules mention it by that name.
    """
    aliases = {
        forms.as_name(key, "a column's name").name: layout.column(forms.as_text(node, "a column"))
        for key, node in options.entries("columns")
    }
    for key, _ in options.entries("columns"):
        if key.value in ("name", "copies"):
            raise RulesError(f'write "{key.value}:" directly under "table"', key.span)
    headings = {column: heading(text) for column, text in layout.headings.items()}
    said = usage.words | set(effects)
    texts = (word for word in TEXT_HEADINGS if word == "text" or word not in said)
    text = next((word for word in texts if word in headings.values()), "text")
    found: dict[str, int] = {}
    for column, word in headings.items():
        names = ["text"] if word == text else _spellings(layout, column, options, usage)
        if column in taken or column in aliases.values() or word in COPIES_HEADINGS[:2]:
            names = [name for name in names if name in usage.properties and name != "count"]
        for name in [name for name in names if name not in (*aliases, "name", "copies")]:
            if name in found and (name in (*usage.properties, *ALWAYS_READ, *effects)):
                raise _ask_which(layout, options, name, [found[name], column])
            found[name if name not in found else f"{name}_{column_letters(column).lower()}"] = (
                column
            )
    return dict(sorted((found | aliases).items(), key=lambda item: item[1]))


def _spellings(layout: Layout, column: int, options: Options, usage: Usage) -> list[str]:
    """`Cost (gold)` is `cost_(gold)`, unless the rules write it as `cost_gold`."""
    word, plain = heading(layout.headings[column]), identifier(layout.headings[column])
    is_wanted = plain in usage.properties or ("_" in plain and plain in usage.words)
    is_taken = plain in map(heading, layout.headings.values()) or plain in BUILT_IN
    if not is_wanted or is_taken:
        return [word]
    return [plain, word] if word in usage.properties else [plain]


def _ask_which(layout: Layout, options: Options, name: str, columns: list[int]) -> RulesError:
    first = layout.span(columns[0]).cell
    answers: list[tuple[str, Settings]] = [
        (f"For column {letters}", {"columns": {name: f"column {letters}"}})
        for letters in map(column_letters, columns)
    ]
    return options.ask(
        f'the column at {first} already gives "{name}"; rename one, or say which is meant',
        layout.span(columns[1]),
        *answers,
    )
