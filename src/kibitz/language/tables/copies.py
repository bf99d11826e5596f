"""Finding a card table's columns of copies, and reading their cells."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kibitz.errors import RulesError, suggest
from kibitz.language import forms
from kibitz.language.cell_text import fold, is_nothing
from kibitz.language.headings import heading, identifier
from kibitz.language.nodes import Fields, Text
from kibitz.language.numbers import Numbers, player_counts
from kibitz.language.seats import MAX_PLAYERS
from kibitz.language.tables import keywords
from kibitz.language.tables.cells import DASHES, CellReader
from kibitz.language.tables.keywords import COPIES_HEADINGS
from kibitz.language.tables.layout import SheetLayout
from kibitz.language.tables.options import Answer, Setting

MAX_PIECES = 2048

_TIMES = re.compile(r"[x\u00d7] ?([0-9]{1,4})|([0-9]{1,4}) ?[x\u00d7]")
_COUNT = f"(?:{'|'.join(map(str, range(MAX_PLAYERS, 0, -1)))})"  # of players
_FOR_PLAYERS = re.compile(rf"(?:\D*\b)?({_COUNT})(\+)? ?(?:p|pl|players?)(\+)?\)?|({_COUNT})(\+)")


def count(text: Text, numbers: Numbers) -> int:
    """The value of `copies`: a number, a sum with the game's numbers, or `8 per player`."""
    if each := re.fullmatch(r"([0-9]{1,4}) +per +player", text.value, re.IGNORECASE):
        return int(each[1]) * numbers.players
    return numbers.whole(text, '"copies"', 0, MAX_PIECES)


@dataclass(frozen=True)
class CopiesColumns:
    counts: tuple[int, ...] = ()  # added up
    by_players: tuple[int, ...] = ()  # all that stand for some player count, this one or not
    players: int | None = None  # has entries such as 3+

    @property
    def used(self) -> set[int]:
        return {*self.counts, *self.by_players, *filter(None, [self.players])}


def find_copies(layout: SheetLayout, players: int, *, has_default: bool) -> CopiesColumns:
    """Find the columns of copies. A component that `has_default` copies is not asked about any."""
    options, usage = layout.options, layout.usage
    given, thresholds = options.values.get("copies"), options.text("players")
    found = CopiesColumns()
    if thresholds and thresholds.value != "none":
        found = CopiesColumns(players=layout.column(thresholds))
    name = options.text("name")
    taken = {*found.used, *layout.aliases.values(), name and layout.find(name.value)}
    unread = [
        column
        for column, text in layout.headings.items()
        if usage.properties.isdisjoint({heading(text), identifier(text)}) and column not in taken
    ]
    if isinstance(given, Fields):
        found = replace(_by_players(layout, given, players), players=found.players)
    elif (named := options.text("copies")) is None:
        column = _copies_column(layout, unread, found.used, asks=not has_default)
        found = replace(found, counts=(column,) if column else ())
    elif named.value not in ("1", "none"):
        column = layout.column(named)
        is_players = _is_of_players(layout.headings.get(column, "")) and not found.players
        found = CopiesColumns(players=column) if is_players else replace(found, counts=(column,))
    if not (thresholds or usage.lenient):
        _ask_about_players(layout, [c for c in unread if c not in found.used])
    if found.counts and given is None:
        _ask_about_lists(layout, found.counts[0])
    return found


def _by_players(layout: SheetLayout, given: Fields, players: int) -> CopiesColumns:
    every, ours = [], None
    for counts, node in forms.entries(given, '"copies"'):
        columns = [layout.column(forms.as_text(each, "a column")) for each in forms.as_items(node)]
        every += columns
        if ours is None and players in player_counts(counts):
            ours = tuple(columns)
    if not ours:
        raise RulesError(f"there is no column here for {players} players", given.span)
    return CopiesColumns(ours, tuple(every))


def _copies_column(
    layout: SheetLayout, unread: list[int], taken: set[int], *, asks: bool
) -> int | None:
    headings = {c: text for c, text in layout.headings.items() if c not in taken}
    sure = [c for c, text in headings.items() if heading(text) in COPIES_HEADINGS]
    if not sure and layout.usage.lenient:
        return None
    counted = [column for column in unread if _holds_counts(layout.values(column))]
    sure = sure or [c for c in counted if _says_copies(headings[c])]
    if len(sure) == 1:
        return sure[0]
    if sure:
        doubt = f'the column at {layout.span(sure[0]).cell} already gives "copies"'
        answers = [_answer(f'If "{headings[c]}" has them', "copies", layout, c) for c in sure]
        raise layout.ask(doubt, sure[1], *answers)
    if asks:
        _ask_about_each_count(layout, counted)
        for column in counted:
            values = layout.values(column)
            if _may_say_copies(headings[column]) and {*values} != {"1"} and not is_running(values):
                raise layout.ask(
                    f'"{headings[column]}" may be the number of copies, and no rule reads it',
                    column,
                    _answer("If it is", "copies", layout, column),
                    ("If there is one of each card", {"copies": "1"}),
                )
    return None


def _answer(condition: str, key: str, layout: SheetLayout, column: int) -> Answer:
    return condition, {key: layout.label(column)}


def _words(text: str) -> list[str]:
    return identifier(text).split("_")


def _says_copies(text: str) -> bool:
    """Whether a heading surely means copies, as `No. of copies` and `# in deck` do."""
    words = set(_words(text))
    is_about_it = words & keywords.COPIES or {"in", "deck"} < words
    return bool(is_about_it) and words <= keywords.COPIES | keywords.FILLERS | keywords.COUNTING


def _may_say_copies(text: str) -> bool:
    words = _words(text)
    if words[0] == "card" and words[-1] in ("no", "nr", "num", "number"):
        return False
    others = {*words} - keywords.FILLERS
    is_misspelt = words[0].startswith("cop") and bool(suggest(words[0], ["copies"]))
    is_plain = others <= keywords.PERHAPS_COPIES and (bool(others) or words == ["in", "deck"])
    return is_plain or is_misspelt or not others.isdisjoint(keywords.COPIES - {"count"})


def _holds_counts(values: Sequence[str]) -> bool:
    """Whether most cells could be numbers of copies."""
    shape = r"[x\u00d7]? ?[0-9]{1,3}(?:[.,]0+| ?[x\u00d7]| per player)?|[-\u2013\u2014=]"
    fitting = [text for text in values if re.fullmatch(shape, fold(text)) or _thresholds(text)]
    return 2 * len(fitting) > len(values)


def is_running(values: Sequence[str]) -> bool:
    """Whether a column numbers its rows, perhaps with gaps or after they were sorted."""
    whole = [re.fullmatch(r"([0-9]{1,9})(?:[.,]0+)?", text) for text in values]
    found = [int(each[1]) for each in whole if each]
    if not found or len(set(found)) < len(found):
        return False
    if any(re.fullmatch("0[0-9]+", text) for text in values) or min(found) >= 100:
        return True
    steps = [b - a for a, b in itertools.pairwise(found)]
    if len(found) < 4:
        return found[0] == 1 and set(steps) <= {1}
    is_rising = min(steps) > 0 and 2 * steps.count(1) > len(steps)
    is_whole = len(found) > 5 and sorted(found) == list(range(1, len(found) + 1))
    return is_rising or is_whole or len(found) > 15


def _is_of_players(text: str) -> bool:
    words = _words(text)
    is_about_them = "players" in words or ("player" in words and len(words) > 1)
    return is_about_them and not {"per", "max", "maximum"} & {*words} and not re.search(r"\d", text)


def _ask_about_players(layout: SheetLayout, unread: list[int]) -> None:
    for column in unread:
        text, values = layout.headings[column], layout.values(column)
        if not _is_of_players(text):
            continue
        at_each = [{_for_players(v, n) for n in range(2, MAX_PLAYERS + 1)} for v in values]
        are_counts = 2 * sum(None in each for each in at_each) < len(values)
        if are_counts and any(len(each) > 1 for each in at_each):
            raise layout.ask(
                f'"{text}" may say with how many players a card is used, and no rule reads it',
                column,
                _answer("If it does", "players", layout, column),
                ("If every card is always used", {"players": "none"}),
            )


def _ask_about_each_count(layout: SheetLayout, counted: list[int]) -> None:
    """Raise if columns such as `2p` and `3p` may be the copies for each player count."""
    found = {c: m for c in counted if (m := _FOR_PLAYERS.fullmatch(layout.headings[c].lower()))}
    starts = {int(each[1] or each[4]): column for column, each in found.items()}
    if len(starts) < 2:
        return
    instead: dict[str, Setting] = {}
    added: dict[str, Setting] = {}
    for start, following in itertools.pairwise([*sorted(starts), MAX_PLAYERS + 1]):
        last = following - 1 if "+" in found[starts[start]][0] else start
        counts = f"{start}..{last}" if last > start else str(start)
        instead[counts] = layout.label(starts[start])
        added[counts] = list(instead.values())
    answers: list[Answer] = [("If each is the whole number", {"copies": instead})]
    if any("+" in each[0] for each in found.values()):
        # The likelier comes first. More players seldom need fewer cards.
        sums = [
            sum(int(v) for v in layout.values(starts[n]) if v.isdecimal()) for n in sorted(starts)
        ]
        answers.insert(sums == sorted(sums), ("If each adds to those before", {"copies": added}))
    raise layout.ask(
        "these columns may be the copies for each number of players, and no rule reads them",
        min(found),
        *answers,
        ("If there is one of each card", {"copies": "1"}),
    )


def _ask_about_lists(layout: SheetLayout, column: int) -> None:
    """Raise if a plain `4` beside `3,5` could be four copies, or one copy from four players."""
    values = {row: layout.sheet.rows[row].get(column, "") for row in layout.body}
    listed = [n for text in values.values() if "+" not in text for n in _thresholds(text)]
    plain = {row: int(text) for row, text in values.items() if re.fullmatch("[0-9]{1,4}", text)}
    if listed and plain and all(min(*listed, 3) <= n <= MAX_PLAYERS for n in plain.values()):
        row, n = next(iter(plain.items()))
        raise layout.options.ask(
            "other cells of this column list player counts, so this could be one too",
            layout.sheet.span(row, column),
            _answer(f"If it is one copy from {n} players", "players", layout, column),
            _answer(f"If it is {n} copies", "copies", layout, column),
        )


def _thresholds(text: str) -> list[int]:
    """The player counts from which a copy is added, in `3+` or `3,5`. Empty for a plain number."""
    plain = re.sub(r" ?p(?:layers?)?\b", "", fold(text))
    if not re.fullmatch(rf"{_COUNT} ?\+?(?: ?[,;/ ] ?{_COUNT} ?\+?)*", plain):
        return []
    found = [int(each) for each in re.findall(_COUNT, plain)]
    is_listed = bool(re.search("[,;]", plain)) and found[0] > 1
    return found if found == sorted(found) and ("+" in plain or is_listed) else []


def _for_players(text: str, players: int) -> int | None:
    """How many copies a cell of player counts gives, if it is one."""
    plain = re.sub(r" ?p(?:layers?)?\b", "", fold(text))
    if plain in ("", "all", "any", *DASHES):
        return 1
    span = rf"({_COUNT})(?:[.,]0+)?(?: ?(?:-|\u2013|to|\.\.) ?([1-9][0-9]?))?"
    if ends := re.fullmatch(span, plain):
        return int(int(ends[1]) <= players <= int(ends[2] or MAX_PLAYERS))
    thresholds = _thresholds(plain)
    return sum(start <= players for start in thresholds) if thresholds else None


class UnclearCopies(Exception):
    def __init__(self, cell: Text, column: int) -> None:
        self.cell, self.column = cell, column


def read_copies(
    row: int, columns: CopiesColumns, cells: CellReader, numbers: Numbers
) -> Text | None:
    """A row's copies at this player count, or None if it does not say."""
    found = [_cell(row, column, cells, numbers) for column in columns.counts]
    copies = found[0] if found and found[0].span.text else None
    if columns.by_players:
        copies = Text(str(sum(count(each, numbers) for each in found if each.value)), found[0].span)
    if columns.players:
        cell = cells.written(row, columns.players)
        if (times := _for_players(cell.value, numbers.players)) is None:
            raise UnclearCopies(cell, columns.players)
        if times != 1:
            each = count(copies, numbers) if copies and copies.value else 1
            copies = Text(str(times * each), cell.span)
    return copies


def _cell(row: int, column: int, cells: CellReader, numbers: Numbers) -> Text:
    cell = cells.written(row, column)
    if times := _TIMES.fullmatch(fold(cell.value)):
        return Text(times[1] or times[2], cell.span)
    if thresholds := _thresholds(cell.value):
        return Text(str(sum(start <= numbers.players for start in thresholds)), cell.span)
    if not cells.layout.usage.lenient:
        if cell.value in DASHES or is_nothing(cell.value):
            return Text("0", cell.span)
        if re.fullmatch(r"[0-9]+(?: ?[-/] ?[0-9]+)+", cell.value):  # a sum only by accident
            raise UnclearCopies(cell, column)
    text = cells.text(row, column)
    try:
        if text.value:
            count(text, numbers)
    except RulesError:
        # A slip in a sum, or a number out of range, has a better message of its own.
        if re.fullmatch(
            r"[-+]?[0-9.]+|.*[^\W\d].* [-+*/] .+|.+ [-+*/] .*[^\W\d].*|\w+_\w+", text.value
        ):
            raise
        raise UnclearCopies(cell, column) from None
    return text
