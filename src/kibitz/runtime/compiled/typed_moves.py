"""Comparing the text that somebody typed with the spelling of a move, whole or under way."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from collections.abc import Sequence

from kibitz.language import growing
from kibitz.language.model import Rules
from kibitz.runtime.compiled.notation import Notation, Run, Spelling
from kibitz.runtime.typed_text import folded

_folded_word = functools.lru_cache(1 << 14)(folded)


def with_usual_names(text: str, rules: Rules) -> str:
    """The text with each edge, corner or link named as moves name it: `c2_w` becomes `b2_e`."""
    layers = [board for board in rules.boards.values() if board.aliases and board.role != "cells"]

    def usual(word: re.Match[str]) -> str:
        found = (layer.cells[n] for layer in layers if (n := layer.find(word[0])) is not None)
        return next(found, word[0])

    return re.sub(r"[\w-]+", usual, text) if layers else text


def has_words(plain: str, spelling: Spelling) -> bool:
    """Whether folded text has, somewhere, every word that the move is certain to have."""
    needed = Counter(map(_folded_word, spelling.certain))
    return all(plain.count(word) >= n for word, n in needed.items())


def left_over(plain: str, runs: Sequence[Run]) -> str | None:
    """What is left of folded text after these runs, whose words may come in any order."""
    for run in runs:
        wanted = sorted(filter(None, map(_folded_word, run)), key=len, reverse=True)
        while wanted:
            word = next((each for each in wanted if plain.startswith(each)), None)
            if word is None:
                return None
            wanted.remove(word)
            plain = plain[len(word) :].lstrip()
    return plain


def names(plain: str, spelling: Spelling) -> bool:
    """Whether folded text is this whole move, with its sets in any order."""
    spelt = folded(spelling.text)
    same_words = sorted(plain.split()) == sorted(spelt.split())
    return plain == spelt or (same_words and left_over(plain, spelling.runs) == "")


def has_runs(plain: str, runs: Sequence[Run]) -> bool:
    """Whether folded text has these runs side by side. An empty run is a blank to be filled."""
    for number, (is_filled, group) in enumerate(itertools.groupby(runs, bool)):
        together, starts = list(group), range(len(plain) + 1 if number else 1)
        if is_filled and all(left_over(plain[at:], together) is None for at in starts):
            return False
    return True


def piece_name(word: str) -> str:
    """A chosen piece's folded name, without the marks that say which of its kind is meant."""
    return _folded_word(re.sub(r"^p[0-9]+\.", "", word.partition("@")[0].partition("#")[0]))


def piece_lists(plain: str, notation: Notation) -> list[list[str]]:
    """Each unbroken list of pieces or cells in folded text.

    "swap ace king@hand for two" has two: ["ace", "king"] and ["two"].
    """

    def any_of(known: set[str]) -> str:
        present = (each for each in map(_folded_word, known) if each and each in plain)
        return "|".join(map(re.escape, sorted(present, key=len, reverse=True))) or "(?!)"

    boards, mentions = notation.schema.rules.boards, notation.schema.mentions
    pieces = any_of({*notation.kinds, *(cell for board in boards.values() for cell in board.cells)})
    if any(board.varies for board in boards.values()):
        pieces += f"|{growing.ANY_NAME}"
    sources = any_of({label for mention in mentions for label in mention.labels})
    found: list[list[str]] = []
    end, marked = -2, rf"(?:p[0-9]+\.)?({pieces})(?:#[0-9]+)?(?:@(?:{sources}))?"
    for piece in re.finditer(rf"(?<!\w){marked}(?!\w)", plain):
        if piece.start() > end + 1:
            found.append([])
        found[-1].append(piece[1])
        end = piece.end()
    return found
