"""Expressions in plain words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from kibitz.language import syntax
from kibitz.language.model import Rules
from kibitz.language.numbers import show_number
from kibitz.language.syntax import Expr
from kibitz.semantics.analysis import analyse
from kibitz.wording import phrases
from kibitz.wording.english import inside, is_noun, listed, possessive, spaced, worded

EVERYONES = "each player's"

_OPERATORS = {
    **{"==": "is", "!=": "is not", ">=": "is at least", "<=": "is at most"},
    **{">": "is more than", "<": "is less than", "in": "is in", "not in": "is not in"},
    "*": "times",
}
_PRONOUNS = {"me": "you", "my": "you", "this": "this piece", "others": "the other players"}
_THEIRS = {"me": "that player", "my": "that player", "others": "everyone else"}


@dataclass
class Phrasing:
    rules: Rules
    cited: dict[str, None] = field(default_factory=dict)  # the names that have come up, in order
    given: Mapping[str, str] = field(default_factory=dict)  # a procedure's arguments
    whose: str = "your"  # is a player's container or variable that is named alone

    def value(self, expr: Expr) -> str:
        value = self.value
        match expr:
            case syntax.Name(name=name) if name in self.rules.numbers:
                self.cited[name] = None
                shown = show_number(self.rules.numbers[name].value)
                return f"[{shown}]" if "," in shown else shown
            case syntax.Name(name=name):
                self.cited[name] = None
                return self.given.get(name) or self._named(name)
            case syntax.Attribute(subject=subject, name="count"):
                things = value(subject)
                if things.endswith("s"):
                    return f"the number of {things.removeprefix('the ')}"
                return f"the size of {things}"
            case syntax.Attribute(subject=subject, name="next" | "previous") if (
                expr.name not in self.rules.catalog.property_values
            ):
                return f"the player {'after' if expr.name == 'next' else 'before'} {value(subject)}"
            case syntax.Attribute(subject=subject, name=name):
                self.cited[name] = None
                is_short = isinstance(subject, syntax.Name | syntax.Attribute)
                if is_short and not (whose := value(subject)).startswith("the player "):
                    return f"{possessive(whose)} {worded(name)}"
                return f"the {worded(name)} of {value(subject)}"
            case syntax.Unary(op="not", operand=operand):
                return self.condition(operand, holds=False)
            case syntax.Unary(op=op, operand=operand):
                return op + self._part(operand, op)
            case syntax.Binary(left=left, op="/", right=right):
                quotient = f"{self._part(left, '/')} divided by {self._part(right, '/')}"
                is_whole = analyse(self.rules).rounds_down(expr)
                return f"({quotient}, rounded down)" if is_whole else quotient
            case syntax.Binary(left=left, op=op, right=right):
                first, verb = self._part(left, op), _OPERATORS.get(op, op)
                verb = re.sub("^is", "are", verb) if first == "you" else verb
                return f"{first} {verb} {self._part(right, op)}"
            case syntax.Conditional(yes=yes, condition=condition, no=no):
                return f"({value(yes)} if {self.condition(condition)}, otherwise {value(no)})"
            case syntax.Where(collection=collection, condition=condition):
                return f"those {inside(value(collection))} where {self.condition(condition)}"
            case syntax.Listed(items=items):
                return f"[{', '.join(map(value, items))}]"
            case syntax.Index(subject=subject, indexes=indexes):
                return f"{value(subject)} for {listed(map(value, indexes))}"
            case syntax.Generator():
                return self.generated(expr, "each")
            case syntax.Amounts(counts=counts, goods=goods):
                pairs = zip(counts, goods, strict=True)
                return listed(
                    f"{self._part(count, '*')} {self._good(good)}" for count, good in pairs
                )
            case syntax.CallFor(subject=subject, call=call):
                return f"{value(call)} for {value(subject)}"
            case syntax.Call():
                return self._call(expr)
        self.cited.update(dict.fromkeys(sorted(expr.names)))
        return expr.text

    def _call(self, call: syntax.Call) -> str:
        self.cited[call.name] = None
        words = phrases.CALLS.get(call.name, "")
        if words := words(self, call) if callable(words) else self.filled(words, call):
            return words
        return f"{spaced(call.name)} ({', '.join(map(self.value, call.arguments))})"

    def _good(self, good: Expr) -> str:
        return worded(good.text) if good.text in self.rules.goods else f"of {self.value(good)}"

    def filled(self, words: str, call: syntax.Call, joint: str = "and") -> str:
        """The words, with the call's values in place of `{}`."""
        return words and words.format(listed(map(self.value, call.arguments), joint))

    def condition(self, expr: Expr, *, holds: bool = True) -> str:
        """A condition in words. A container is true if it has anything in it."""
        is_named = isinstance(expr, syntax.Name | syntax.Attribute)
        if is_named and getattr(expr, "name", "") in self.rules.containers:
            return f"there is {'anything' if holds else 'nothing'} {inside(self.value(expr))}"
        said = self.value(expr)
        if isinstance(expr, syntax.Name) and expr.name in self.rules.definitions:
            said = worded(expr.name)  # "rich", and not "your rich"
        return said if holds else f"not ({said})"

    def _reached(self, expr: Expr) -> Iterator[Expr]:
        """Each part of an expression, and of the definitions that it uses."""
        seen, waiting = set[str](), [expr]
        while waiting:
            for each in syntax.within(waiting.pop()):
                yield each
                if (name := getattr(each, "name", None)) in self.rules.definitions:
                    waiting += [self.rules.definitions[str(name)].value] * (name not in seen)
                    seen.add(str(name))

    def _is_personal(self, name: str) -> bool:
        """Whether a name's value depends on who is acting."""
        if definition := self.rules.definitions.get(name):
            used = (
                each for each in self._reached(definition.value) if isinstance(each, syntax.Name)
            )
            return any(self._is_per_player(each.name) for each in used)
        return self._is_per_player(name)

    def _is_per_player(self, name: str) -> bool:
        thing = self.rules.containers.get(name) or self.rules.variables.get(name)
        return bool(thing and thing.takes_player)

    def _named(self, name: str) -> str:
        if self._is_personal(name) and (is_noun(name) or name in self.rules.variables):
            return f"{self.whose} {worded(name)}".lstrip()
        if name in self.rules.containers and is_noun(name):
            return f"the {worded(name)}"
        if name in _THEIRS and self.whose == "their":
            return _THEIRS[name]
        return _PRONOUNS.get(name) or worded(name)

    def _part(self, expr: Expr, within: str) -> str:
        looser = isinstance(expr, syntax.Binary) and _binding(expr.op) <= _binding(within)
        chained = isinstance(expr, syntax.Binary) and expr.op == within in ("and", "or", "+", "*")
        said = self.condition(expr) if within in ("and", "or") else self.value(expr)
        return f"({said})" if looser and not chained else said

    def generated(self, expr: syntax.Generator, which: str) -> str:
        clauses = (
            f" for {which} {spaced(clause.name.text)} {inside(self.value(clause.collection))}"
            + (f" where {self.condition(clause.condition)}" if clause.condition else "")
            for clause in expr.clauses
        )
        return self.value(expr.element) + "".join(clauses)


def _binding(op: str) -> int:
    return {"or": 1, "and": 1, "+": 3, "-": 3, "*": 4, "/": 4, "//": 4, "%": 4}.get(op, 2)
