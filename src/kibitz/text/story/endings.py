"""The condition that ended a game, in words that a player can follow."""

from __future__ import annotations

import re
from dataclasses import dataclass

from kibitz.language.model import Rules
from kibitz.language.syntax import Attribute, Binary, Call, Expr, Generator, Name
from kibitz.text.looks import naming
from kibitz.text.story.sentences import amount, lowered
from kibitz.wording.english import is_noun, spaced
from kibitz.wording.expressions import EVERYONES, Phrasing

_OPPOSITES = {"==": "!=", "!=": "==", ">=": "<", "<": ">=", "<=": ">", ">": "<="}
_BOUNDS = {"==": "", ">=": "at least ", "<=": "at most ", ">": "more than ", "<": "fewer than "}
_TANGLED = re.compile(r"\(| for (some|every|each) |the (size|greatest|least) of|'s? (is|has) ")
_SOMEBODY = "a player"


def in_words(rules: Rules, condition: Expr, who: str, *, holds: bool) -> str:
    """Such as "{p1} has 0 lives"; "" if it is too tangled to help. `who` was acting, if anybody."""
    words = Phrasing(
        rules,
        given=dict.fromkeys(("me", "my") if who else (), who),
        whose=f"{who}'s" if who else EVERYONES,
    )
    if plain := _Reader(rules, words, who).condition(condition, holds=holds):
        return plain
    said = words.condition(condition, holds=holds)
    return "" if _TANGLED.search(said) else said.replace("}'s", "}’s")


@dataclass(frozen=True)
class _Reader:
    """Knows the usual endings: a count that reaches a number, and a truth about a player."""

    rules: Rules
    words: Phrasing
    who: str

    def condition(self, expr: Expr, *, holds: bool, whoever: str = "") -> str:
        match expr:
            case Call(name="any" | "all", arguments=(inner,)) if holds:
                whoever = _SOMEBODY if expr.name == "any" else "every player"
                if isinstance(inner, Generator):
                    is_of_all = [(c.collection.text, c.condition) for c in inner.clauses]
                    if is_of_all != [("players", None)]:
                        return ""
                    inner = inner.element
                return self.condition(inner, holds=True, whoever=whoever)
            case Binary(left=left, op=op, right=right) if op in _OPPOSITES:
                return self._count(left, op if holds else _OPPOSITES[op], right, whoever)
            case Name(name=name) | Attribute(name=name) if holds and re.match("(is|has)_", name):
                whose = self._whose(expr, whoever)
                return whose and f"{whose} {spaced(name)}"
        return ""

    def _count(self, left: Expr, op: str, right: Expr, whoever: str) -> str:
        rules, number = self.rules, self.words.fixed(right)
        if number is None or op not in _BOUNDS:
            return ""
        match left:
            case Call(name="max", arguments=(Attribute() as each,)) if op in (">=", ">", "=="):
                return self._count(each, op, right, _SOMEBODY)
            case Attribute(subject=Name(name=name), name="count") if name in rules.containers:
                if rules.containers[name].is_per_player or not is_noun(lowered(rules, name)):
                    return ""
                return f"the {lowered(rules, name)} holds {_BOUNDS[op]}{float(number):g}"
            case Name(name=name) | Attribute(name=name) if name in rules.variables:
                if not rules.variables[name].is_per_player:
                    bound = _BOUNDS[op].replace("fewer", "less")
                    return f"“{naming.label(rules, name)}” is {bound}{float(number):g}"
                whose, counted = self._whose(left, whoever), lowered(rules, name)
                return whose and f"{whose} has {_BOUNDS[op]}{amount(float(number), counted)}"
        return ""

    def _whose(self, expr: Name | Attribute, whoever: str) -> str:
        """The player whose variable it is; "" for anything else."""
        variable = self.rules.variables.get(expr.name)
        if variable is None or not variable.is_per_player:
            return ""
        if isinstance(expr, Name) or expr.subject.text in ("me", "my"):
            return self.who
        return whoever or _SOMEBODY
