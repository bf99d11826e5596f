"""Finding a sheet's row of headings, which may have a title or notes above it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

from kibitz.language.headings import heading, identifier
from kibitz.language.tables import keywords
from kibitz.language.tables.keywords import COPIES_HEADINGS, NAME_HEADINGS
from kibitz.language.tables.sheets import Sheet

_HEADER_WITHIN_ROWS = 30
_NUMBER = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]+)?")
_ROWS_SAMPLED = 20
_NEVER_NAMES = frozenset([*COPIES_HEADINGS, "cost", "type", "points", "vp", "text", "effect"])


def find_header(sheet: Sheet, given: Collection[str] = (), *, lenient: bool = False) -> int | None:
    """The row of headings, preferring one that has all the `given` headings.

    If `lenient`, a row with a cell such as "card" is always taken for headings.
    """
    top = list(islice(sheet.rows, _HEADER_WITHIN_ROWS))
    named = max(top, key=lambda row: name_score(sheet, row), default=0)
    named = named if named and name_score(sheet, named) else 0
    first = _likeliest_text_row(sheet, top)
    if named and first and first < named and not lenient and _is_a_card(sheet, named, first):
        named = 0
    found = named or first
    if wanted := {identifier(text) or heading(text) for text in given}:
        for row in [found, *top] if found else top:
            if wanted <= {identifier(text) or heading(text) for text in sheet.rows[row].values()}:
                return row
    return found


def name_score(sheet: Sheet, row: int) -> tuple[int, ...]:
    """How surely a row has a heading of names. "Card" or "Title" alone proves little."""
    words = {heading(text) for text in sheet.rows[row].values()}
    if words.isdisjoint(NAME_HEADINGS):
        return ()
    proofs = sum(not words.isdisjoint(sure) for sure in (NAME_HEADINGS[:2], COPIES_HEADINGS))
    if not proofs and any(map(str.isdigit, words)):
        return ()
    return proofs, min(len(words), 3), not proofs and _keyword_count(sheet, row) > 1


def is_evident(sheet: Sheet, row: int) -> bool:
    """Whether anything shows that a row holds headings, and is not the first card."""
    return bool(_keyword_count(sheet, row) or _over_numbers(sheet, row))


def subheadings(sheet: Sheet, row: int) -> dict[int, str]:
    """The second row of headings, where one such as Cost spans the columns Wood and Stone.

    A subheading that occurs twice has its group in front, as in `Cost Wood` and `Gain Wood`.
    """
    above, below = sheet.rows[row], sheet.rows.get(row + 1, {})
    first = min(above)
    if below.get(first, above[first]) != above[first] or any(map(is_number, below.values())):
        return {}
    groups = {c: max(top for top in above if top <= c) for c in below if c > first}
    wide = {top for c, top in groups.items() if c != top and top in below and top != first}
    if not (wide and _over_numbers(sheet, row + 1)):
        return {}
    spanned = [column for column, top in groups.items() if top in wide]
    times = Counter([*above.values(), *(below[column] for column in spanned)])
    return {c: f"{above[groups[c]]} " * (times[below[c]] > 1) + below[c] for c in spanned}


def is_sideways(sheet: Sheet, row: int) -> bool:
    """Whether the first column, and not this row, reads like headings."""
    side = [identifier(cells.get(min(sheet.rows[row]), "")) for cells in _below(sheet, row)]
    is_listed = 2 * sum(word in keywords.HEADINGS for word in side) > len(side)
    return is_listed and _keyword_count(sheet, row) < 2 and not _NEVER_NAMES.isdisjoint(side)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _likeliest_text_row(sheet: Sheet, top: list[int]) -> int | None:
    """The likeliest of the first few rows of text that stand over most of the columns."""
    scores: dict[int, tuple[int, int]] = {}
    is_single = all(len(cells) == 1 for cells in sheet.rows.values())
    for row in top:
        cells, below = sheet.rows[row], _below(sheet, row)
        filled = Counter(column for each in below for column in each)
        usual = {column for column, times in filled.items() if 2 * times >= len(below)}
        covered, known = len(usual & cells.keys()), _keyword_count(sheet, row)
        if 2 * covered < len(usual) or (len(cells) == 1 and not is_single):
            continue
        if cells.get(1, "").startswith("# ") and not known:
            continue
        if known < 2 and any(map(is_number, cells.values())):
            if scores:
                break
            continue
        if below or not scores:
            scores[row] = known * (known > 1), covered
        if len(scores) == 3:
            break
    return max(scores, key=scores.__getitem__, default=None)


def _is_a_card(sheet: Sheet, row: int, header: int) -> bool:
    """Whether a row with a cell such as "card" is only an entry under the headings above it."""
    if name_score(sheet, row)[0] or _keyword_count(sheet, row) > max(
        1, _keyword_count(sheet, header)
    ):
        return False
    texts = list(sheet.rows[row].values())
    if len(set(texts)) < len(texts) or not _below(sheet, row):
        return True
    is_one_block = all(each in sheet.rows for each in range(header, row))
    is_as_wide = sheet.rows[row].keys() <= sheet.rows[header].keys()
    return is_one_block and is_as_wide and not _over_numbers(sheet, row)


def _keyword_count(sheet: Sheet, row: int) -> int:
    names = (identifier(text).split("_") for text in sheet.rows[row].values())
    return len({tuple(words) for words in names if len(words) < 3 and keywords.HEADINGS & {*words}})


def _below(sheet: Sheet, row: int) -> list[dict[int, str]]:
    return list(islice((cells for n, cells in sheet.rows.items() if n > row), _ROWS_SAMPLED))


def _over_numbers(sheet: Sheet, row: int) -> bool:
    """Whether some text in the row stands above a column that is mostly numbers."""
    below = _below(sheet, row)
    for column, text in sheet.rows[row].items():
        under = [is_number(cells[column]) for cells in below if column in cells]
        if 2 * sum(under) > len(under) and not is_number(text):
            return True
    return False
