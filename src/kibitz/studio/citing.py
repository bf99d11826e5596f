"""Citations: `{a_number}` in a text for players is replaced by the number's value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from kibitz.errors import Problem, RulesError, Span
from kibitz.language import parser
from kibitz.language.nodes import Text
from kibitz.language.numbers import Numbers, Tunable, show_number
from kibitz.runtime.game import Game

NUMERAL = re.compile(r"(?<![\w.])(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?(?!\w)")

# Code, a link's address and an escaped brace are left as they are.
_VERBATIM = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|\]\([^)]*\)|\\."
_CITATION = re.compile(rf"{_VERBATIM}|\{{(?P<cited>[^{{}}]*)\}}", re.DOTALL)


@dataclass(frozen=True)
class Citation:
    shown: str
    names: frozenset[str]  # none for a numeral in braces, which is not a rule


def citations(text: Text) -> Iterator[Text]:
    for found in _CITATION.finditer(text.value):
        if found["cited"] is not None:
            yield parser.excerpt(text, *found.span("cited"))


def numerals(text: Text) -> Iterator[tuple[str, Span]]:
    """The numerals that are typed out in a text, outside braces."""
    bare = _CITATION.sub(lambda found: "_" * len(found[0]), text.value)
    return ((found[0], text.at(found.start())) for found in NUMERAL.finditer(bare))


def values_in(shown: str) -> set[Fraction]:
    return {Fraction(each.replace(",", "")) for each in NUMERAL.findall(shown)}


class CitationFiller:
    """Fills in citations from a game's numbers at one player count."""

    def __init__(self, game: Game) -> None:
        written = game.numbers
        self._shown = {name: text.strip('[]"') for name, text in written.items()}
        self._numbers = Numbers(game.players)
        for name, text in written.items():
            if re.fullmatch(r"-?[0-9]+(\.[0-9]{1,3})?", text) and name.isidentifier():
                self._numbers.named[name] = Tunable(Fraction(text))

    def cite(self, cited: Text) -> Citation:
        name = cited.value.strip()
        if name in self._shown:
            shown = re.sub(r",(?=\S)", ", ", self._shown[name])
            return Citation(shown, frozenset([name.partition("[")[0]]))
        expression = parser.parse_expression(cited)
        value = self._numbers.evaluate(expression)
        return Citation(show_number(value), expression.names - {"players"})

    def filled(self, text: Text) -> tuple[str, list[Citation]]:
        """The text with its citations filled in, and those citations.

        An unknown name raises RulesError, except in a card table, where braces are often symbols.
        """
        made: list[Citation] = []
        problems: list[Problem] = []

        def replacement(found: re.Match[str]) -> str:
            if found["cited"] is None:
                return found[0]
            try:
                citation = self.cite(parser.excerpt(text, *found.span("cited")))
            except RulesError as error:
                problems.extend(() if text.span.cell else error.problems)
                return found[0]
            made.append(citation)
            return found[0] if text.span.cell and not citation.names else citation.shown

        filled = _CITATION.sub(replacement, text.value)
        if problems:
            raise RulesError(problems)
        return filled, made
