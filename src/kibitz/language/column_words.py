"""The words in card tables' cells: which are the same word, and which stand for several."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from kibitz.errors import Span
from kibitz.language import cell_text
from kibitz.language.cell_text import NUMERAL, fold
from kibitz.language.nodes import Text
from kibitz.language.usage import WordUsage


class _KindWithWords(Protocol):
    name: str
    span: Span
    properties: dict[str, Text]
    tags: frozenset[str]
    family: str


class ColumnWords:
    """The words of the kinds' tags and read columns. Building it respells the kinds' cells."""

    def __init__(self, kinds: Sequence[_KindWithWords], usage: WordUsage) -> None:
        self.columns: dict[str, list[str]] = {}  # those that rules read, with their words
        self.lists: dict[str, dict[str, tuple[str, ...]]] = {}  # cells of several values, by column
        self.respelt: set[str] = set()  # the columns where that changed what the rules see
        self.tag_spellings: dict[str, str] = {}  # the tag that each other spelling stands for
        self._spellings: dict[str, str] = {}  # by folded word
        self._usage = usage
        self._families = {kind.name: kind.family for kind in kinds if kind.family}
        self._kinds = {kind.name for kind in kinds}
        names = (name for kind in kinds for name, text in kind.properties.items() if text.span.cell)
        for name in dict.fromkeys(names):
            if name in usage.properties and name != "letter" and not usage.lenient:
                self._read_column(name, [kind for kind in kinds if name in kind.properties])
        if not usage.lenient:
            self._read_tags(kinds)
        self._parts = {text: parts for each in self.lists.values() for text, parts in each.items()}

    def _read_column(self, name: str, kinds: list[_KindWithWords]) -> None:
        cells = [kind.properties[name] for kind in kinds]
        if all(NUMERAL.fullmatch(cell.value) for cell in cells):
            return
        spelt = self._one_spelling(
            [cell.value for cell in cells], [c.value for c in cells if not c.span.cell]
        )
        for kind, cell in zip(kinds, cells, strict=True):
            if cell.span.cell and spelt[cell.value] != cell.value:
                kind.properties[name] = replace(cell, value=spelt[cell.value])
                self.respelt.add(name)
        values = list(dict.fromkeys(kind.properties[name].value for kind in kinds))
        listed = {spelt[c.value] for c in cells if c.span.cell and c.value not in self._kinds}
        lists = cell_text.lists_in(listed, self._usage.values)
        if any(map(NUMERAL.fullmatch, values)):  # 1/2 and 2+1 are slips in a column of numbers
            lists = {text: parts for text, parts in lists.items() if text == ", ".join(parts)}
        parts = [part for text in values for part in lists.get(text, [text])]
        spelt = self._one_spelling(parts, [text for text in values if text not in lists])
        self.lists[name] = {text: tuple(map(spelt.__getitem__, p)) for text, p in lists.items()}
        self.columns[name] = list(dict.fromkeys(map(spelt.__getitem__, parts)))

    def _read_tags(self, kinds: Sequence[_KindWithWords]) -> None:
        in_tables = [kind for kind in kinds if kind.span.cell]
        lists = cell_text.lists_in({tag for k in in_tables for tag in k.tags}, self._usage.values)
        tags = {k: [p for tag in sorted(k.tags) for p in lists.get(tag, [tag])] for k in in_tables}
        fixed = [tag for kind in kinds if kind not in tags for tag in sorted(kind.tags)]
        spelt = self._one_spelling([tag for each in tags.values() for tag in each], fixed)
        for kind, written in tags.items():
            # A whole such as "Sword & Shield" stays a tag if the rules use it.
            whole = [tag for tag in kind.tags if tag in lists and fold(tag) in self._usage.values]
            found = frozenset([*map(spelt.__getitem__, written), *whole])
            if any(fold(tag) in self._usage.values for tag in found - kind.tags):
                self.respelt.add("tags")
            kind.tags = found
        self.tag_spellings = {tag: usual for tag, usual in spelt.items() if tag != usual}

    def _one_spelling(self, texts: list[str], preferred: Collection[str]) -> dict[str, str]:
        """The spelling to use for each text: one that the rules use, or else the commonest."""
        times, alike, found = Counter(texts), dict[str, list[str]](), dict[str, str]()
        preferred = dict.fromkeys(preferred)
        for text in (*times, *preferred):
            alike.setdefault(fold(text), []).append(text)
        for key, spellings in alike.items():
            # Rules that name both a and A mean two things.
            if len(key) == 1 and len(self._usage.words.intersection(spellings)) > 1:
                found |= {text: text for text in spellings}
                continue
            usual = max(
                spellings,
                key=lambda s: (s in preferred, s in self._usage.words, times[s], s.isalnum()),
            )
            found |= dict.fromkeys(spellings, usual)
            self._spellings.setdefault(key, usual)
        return found

    def spelling(self, word: str) -> str | None:
        """How the tables write this word, if they have it in any case or width."""
        return self._spellings.get(fold(word))

    def parts(self, text: str) -> tuple[str, ...]:
        return self._parts.get(text, (text,))

    def matches(self, words: Iterable[str]) -> Mapping[str, set[str]]:
        """For each of a game's words, the others that it `is`, where there are any.

        `Action, Attack` is `Action`, `Red` in a table is `red`, and `Kiln_2` is `Kiln`.
        """
        by_key: dict[str, set[str]] = {}
        for word in words:
            for part in self.parts(word):
                by_key.setdefault(fold(part), set()).add(word)
        ours = {*self._parts, *(word for each in self.columns.values() for word in each)}
        pairs = list(self._families.items())
        for key, alike in by_key.items():
            for word in alike & ours:
                others = [other for other in alike if other != word]
                if word in self._kinds:
                    others = [other for other in others if other not in self._kinds]
                if len(key) == 1 and word not in self._parts:
                    others = [o for o in others if not {o, word} <= self._usage.words]
                pairs += [(word, other) for other in others]
        found: dict[str, set[str]] = {}
        for a, b in pairs:
            found.setdefault(a, set()).add(b)
            found.setdefault(b, set()).add(a)
        return found
