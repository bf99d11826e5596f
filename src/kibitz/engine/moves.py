"""Whole moves: listing them, finding one from its text, and saying why there is none."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kibitz.engine.native import Entries
from kibitz.engine.notation import Run, Spelling
from kibitz.errors import KibitzError

if TYPE_CHECKING:
    from kibitz.engine.game import Game

MAX_MOVES = 200_000

_AS_TYPED = str.maketrans(",_\u2018\u2019\u201c\u201d", "  ''\"\"")
_ACCENT = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Line:
    """A run of answers to the end of a move, or to where a rule stopped it."""

    answers: tuple[int, ...]
    spelling: Spelling
    code: int


def lines(
    game: Game,
    block: bytes,
    entries: Entries,
    wanted: Callable[[Spelling], bool] | None = None,
    listing: str = "legal",
) -> Iterator[Line]:
    native, unsettled = game._native, game._cx.layout.unsettled
    waiting: list[tuple[bytes, Entries, tuple[int, ...], int]] = [(block, entries, (), 0)]
    for _ in range(MAX_MOVES * 4):
        if not waiting:
            return
        block, entries, answers, code = waiting.pop()
        finished = bool(answers) and (code < 0 or not native.read(block, unsettled)[0])
        if wanted or finished:
            spelling = game._notation.spell(entries)
            if wanted and not wanted(spelling):
                continue
            if finished:
                yield Line(answers, spelling, code)
                continue
        for answer in reversed(native.listed(block, listing)[0]):
            after, code, more = native.answered(block, answer)
            waiting.append((after, entries + more, (*answers, answer), code))
    raise KibitzError(f"there are more than {MAX_MOVES:,} moves here; go by answers instead")


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).casefold().translate(_AS_TYPED).split()


def folded(text: str) -> str:
    """Without the capitals, accents and punctuation that a person may not bother to type."""
    return " ".join(_words(_ACCENT.sub("", unicodedata.normalize("NFD", text))))


def _could_become(text: str) -> Callable[[Spelling], bool]:
    def could(spelling: Spelling) -> bool:
        return all(
            text.count(word) >= n for word, n in Counter(map(folded, spelling.certain)).items()
        )

    return could


def _left_over(text: str, runs: Sequence[Run]) -> str | None:
    """What is left of the text after these runs, whose words may come in any order."""
    for run in runs:
        words = sorted(filter(None, map(folded, run)), key=len, reverse=True)
        while words:
            word = next((each for each in words if text.startswith(each)), None)
            if word is None:
                return None
            words.remove(word)
            text = text[len(word) :].lstrip()
    return text


def find(game: Game, block: bytes, entries: Entries, text: str) -> Line | None:
    """Letter case, commas and the order within a set of pieces do not matter.

    Nor do accents, unless they tell two moves apart.
    """
    plain, close = folded(text), []
    for line in lines(game, block, entries, _could_become(plain)):
        if line.spelling.text == text:
            return line
        if folded(line.spelling.text) == plain or _reordered(plain, line.spelling):
            close.append(line)
    if len(close) > 1:
        typed = sorted(_words(text))
        close = [line for line in close if sorted(_words(line.spelling.text)) == typed]
    return close[0] if len(close) == 1 else None


def _reordered(plain: str, spelling: Spelling) -> bool:
    same_words = sorted(plain.split()) == sorted(folded(spelling.text).split())
    return same_words and _left_over(plain, spelling.runs) == ""


def why_not(game: Game, block: bytes, entries: Entries, text: str) -> str:
    plain, native = folded(text), game._native
    refused = [
        line
        for line in lines(game, block, entries, _could_become(plain), "candidates")
        if native.is_refusal(line.code) and any(line.spelling.certain)
    ]
    exact = [line for line in refused if _left_over(plain, line.spelling.runs) == ""]
    unread = [
        line for line in refused if len(line.answers) == 1 and len(line.spelling.certain) == 1
    ]
    for line in exact or unread:
        return native.program.problem(line.code).message
    legal = [
        line.spelling.text
        for _, line in zip(range(5000), lines(game, block, entries), strict=False)
    ]
    near = legal if len(legal) <= 8 else difflib.get_close_matches(text, legal, n=4, cutoff=0)
    listed = ", ".join(f'"{move}"' for move in near)
    action = game._rules.actions.get(plain.partition(" ")[0])
    rule = f"{game._rules.fill(action.text)} " if action and action.text else ""
    return f"{rule}The {'' if near is legal else 'nearest '}legal moves are {listed}"
