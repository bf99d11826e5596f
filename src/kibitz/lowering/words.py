"""The words of a game, numbered. Kinds come first, so a kind's index is also its word."""

from __future__ import annotations

from collections.abc import Iterable

from kibitz.language.model import Rules
from kibitz.lowering.values import Word


class Words:
    def __init__(self, rules: Rules) -> None:
        self.texts: list[str] = []
        self.numbers: dict[str, int] = {}
        self.quoted: set[int] = set()  # met only in quotes, and so perhaps misspelt
        catalog = rules.catalog
        self.several(kind.name for kind in catalog.kinds)
        self.several(catalog.classes)
        for name, values in catalog.property_values.items():
            if catalog.property_types[name] == "word":
                self.several(values)
        states = [each for c in catalog.components.values() for each in c.state.values()]
        for variable in (*rules.variables.values(), *states):
            self.several(variable.words)
        for declared in (*rules.variables.values(), *rules.containers.values()):
            for axis in declared.axes:
                self.several(() if axis.is_player else axis.labels)
        self.several(rules.board.steps if rules.board else ())

    def number(self, text: str) -> int:
        if text not in self.numbers:
            self.numbers[text] = len(self.texts)
            self.texts.append(text)
        return self.numbers[text]

    def several(self, texts: Iterable[str]) -> tuple[int, ...]:
        return tuple(map(self.number, texts))

    def quote(self, text: str) -> Word:
        if text not in self.numbers:
            self.quoted.add(self.number(text))
        return self.constant(text)

    def constant(self, text: str) -> Word:
        return Word(self.number(text), (self.number(text),))
