"""The words of a game, numbered. Kinds come first, so a kind's index is also its word."""

from __future__ import annotations

from collections.abc import Iterable

from kibitz import ir
from kibitz.language.model import Rules
from kibitz.lowering.values import Word
from kibitz.semantics.names import declared_words


class Words:
    def __init__(self, rules: Rules) -> None:
        self.texts: list[str] = []
        self.numbers: dict[str, int] = {}
        self.quoted: set[int] = set()  # met only in quotes, and so perhaps misspelt
        catalog = rules.catalog
        self.several(declared_words(rules))
        self._cells = catalog.words
        # The other words that each `is`, as a cell of "Action, Attack" is Action.
        self.matches = {
            self.numbers[text]: {self.numbers[other] for other in others}
            for text, others in catalog.words.matches(self.texts).items()
        }

    def number(self, text: str) -> int:
        if text not in self.numbers:
            self.numbers[text] = len(self.texts)
            self.texts.append(text)
        return self.numbers[text]

    def several(self, texts: Iterable[str]) -> tuple[int, ...]:
        return tuple(map(self.number, texts))

    def spelt(self, text: str) -> str:
        """A text as the game spells it, if a card table has it in another case."""
        known = None if text in self.numbers else self._cells.spelling(text)
        return known if known in self.numbers and known else text

    def is_among(self, word: Word, texts: Iterable[str | None]) -> ir.Num:
        """Whether a word is one of these texts, in which None stands for `none`."""
        numbers = (-1 if text is None else self.numbers.get(text) for text in texts)
        return ir.either(word.n == n for n in numbers if n in word.options or n == -1)

    def same(self, a: Word, b: Word) -> ir.Num:
        """Whether `a is b`. Several values that the rules write out match only themselves."""
        for each in (a, b):
            if isinstance(each.n, int) and each.n >= 0 and not each.column:
                if len(self._cells.parts(self.texts[each.n])) > 1:
                    return a.n == b.n
        ours, theirs = ([w.n] if isinstance(w.n, int) else w.options for w in (a, b))
        pairs = {(x, y) for x in ours for y in self.matches.get(x, ()) if y in theirs}
        if not pairs:
            return a.n == b.n
        # A table of only the words that take part, with a row and a column for all others.
        rows, columns = ([-2, *sorted(set(each))] for each in zip(*pairs, strict=True))
        table = ir.Table((x, y) in pairs for x in rows for y in columns)
        return (a.n == b.n) | table[_position(a, rows) * len(columns) + _position(b, columns)]

    def quote(self, text: str) -> Word:
        text = self.spelt(text)
        if text not in self.numbers:
            self.quoted.add(self.number(text))
        return self.constant(text)

    def constant(self, text: str) -> Word:
        return Word(self.number(text), (self.number(text),))


def _position(word: Word, numbers: list[int]) -> ir.Num:
    """Where a word is among these, or 0."""
    positions = {n: position for position, n in enumerate(numbers)}
    return ir.Table(positions.get(n, 0) for n in range(-1, max(word.options) + 1))[word.n + 1]
