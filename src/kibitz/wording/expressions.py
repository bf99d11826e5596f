"""Expressions in plain words."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from kibitz.language import syntax
from kibitz.language.boards import ROLES
from kibitz.language.model import Rules
from kibitz.language.numbers import show_number
from kibitz.language.syntax import Expr
from kibitz.semantics.analysis import analyse
from kibitz.semantics.types import Sort
from kibitz.wording import phrases
from kibitz.wording.english import inside, is_noun, listed, one, possessive, spaced, worded

EVERYONES = "each player's"

_OPERATORS = {
    **{"==": "is", "!=": "is not", ">=": "is at least", "<=": "is at most"},
    **{">": "is more than", "<": "is less than", "in": "is in", "not in": "is not in"},
    "*": "times",
}
_COMPARISONS = {
    **{"==": operator.eq, "!=": operator.ne, ">=": operator.ge, "<=": operator.le},
    **{">": operator.gt, "<": operator.lt},
}
_PRONOUNS = {
    **{"me": "you", "my": "you", "this": "this piece", "others": "the other players"},
    **{"partners": "your partners", "rivals": "your rivals", "asker": "the player who asked"},
}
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
                if f"change {name}" in self.rules.catalog.abilities:
                    return f"{self.whose} {worded(name)} (usually {shown})".lstrip()
                return f"[{shown}]" if "," in shown else shown
            case syntax.Name(name=name):
                self.cited[name] = None
                return self.given.get(name) or self._named(name)
            case syntax.Attribute(subject=subject, name="count") if self._is(subject, Sort.CELL):
                return f"the number of pieces on {value(subject)}"
            case syntax.Attribute(subject=subject, name="top" | "bottom" as end) if self._is(
                subject, Sort.CELL
            ):
                return f"the {end} piece on {value(subject)}"
            case syntax.Attribute(subject=subject, name="pieces") if self._are_cells(subject):
                return f"the pieces on {value(subject)}"
            case syntax.Attribute(subject=subject, name="count"):
                things, table = value(subject), self.rules.numbers.get(subject.text)
                if table and isinstance(table.value, tuple):
                    return str(len(table.value))
                if things.endswith("s"):
                    return f"the number of {things.removeprefix('the ')}"
                return f"the size of {things}"
            case syntax.Attribute(subject=subject, name="next" | "previous") if (
                expr.name not in self.rules.catalog.property_values
            ):
                noun = "cell" if self._is(subject, Sort.CELL) else "player"
                return f"the {noun} {'after' if expr.name == 'next' else 'before'} {value(subject)}"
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
            case syntax.Binary(left=left, op="*", right=right) if self._are_goods(right):
                return f"{self._part(left, '*')} each of {listed(map(value, right.children()))}"
            case syntax.Binary(op="and" | "or") if (left_over := self._unsettled(expr)) is not expr:
                return self.condition(left_over)
            case syntax.Binary(left=left, op="..", right=right):
                return f"{value(left)} to {value(right)}"
            case syntax.Binary(left=left, op=op, right=right):
                first, verb = self._part(left, op), _OPERATORS.get(op, op)
                verb = re.sub("^is", "are", verb) if first == "you" else verb
                return f"{first} {verb} {self._part(right, op)}"
            case syntax.Conditional(yes=yes, condition=condition, no=no):
                if (holds := self.settled(condition)) is not None:
                    return value(yes if holds else no)
                return f"({value(yes)} if {self.condition(condition)}, otherwise {value(no)})"
            case syntax.Where(collection=collection, condition=condition) if self._are_cells(
                collection
            ):
                return self._cells_where(collection, condition)
            case syntax.Where(collection=collection, condition=syntax.Name(name=word)) if (
                sort := self.sort_called(word)
            ):
                return f"the {sort}s {inside(value(collection))}"
            case syntax.Where(collection=collection, condition=condition):
                return f"those {inside(value(collection))} where {self.condition(condition)}"
            case syntax.Listed(items=items):
                return f"[{', '.join(map(value, items))}]" if items else "nothing"
            case syntax.Index(subject=syntax.Name(name=name), indexes=(index,)) if (
                (place := self.rules.containers.get(name)) and place.ordered and not place.axes
            ):
                return f"piece number {value(index)} {inside(value(expr.subject))}"
            case syntax.Index(subject=subject, indexes=indexes) if self._is(expr, Sort.CELL) and (
                self._are_cells(subject)
            ):
                forms = ("cell {} of", "the cell in column {} and row {} of")
                return f"{forms[len(indexes) > 1].format(*map(value, indexes))} {value(subject)}"
            case syntax.Index(subject=subject, indexes=indexes):
                return f"{value(subject)} for {listed(map(value, indexes))}"
            case syntax.Generator():
                return self.generated(expr, "each")
            case syntax.Amounts(counts=counts, goods=goods):
                pairs = zip(counts, goods, strict=True)
                return " + ".join(f"{self._count(n)} {self._good(good)}" for n, good in pairs)
            case syntax.Match(subject=subject, labels=labels, results=results, otherwise=other):
                named = zip(labels, results, strict=True)
                cases = [f"for {spaced(label.value)}, {value(each)}" for label, each in named]
                cases += [f"otherwise {value(other)}"] if other else []
                return f"(going by {value(subject)}: {'; '.join(cases)})"
            case syntax.CallFor(subject=subject, call=call):
                return f"{value(call)} for {value(subject)}"
            case syntax.Call():
                return self._call(expr)
        self.cited.update(dict.fromkeys(sorted(expr.names)))
        return expr.text

    def _is(self, expr: Expr, sort: Sort) -> bool:
        return bool(self.rules.boards) and analyse(self.rules).is_always(expr, sort)

    def _is_board(self, expr: Expr) -> bool:
        named = isinstance(expr, syntax.Name | syntax.Attribute) and expr.name
        return named in self.rules.boards and named not in self.given

    def _are_cells(self, expr: Expr) -> bool:
        if (
            isinstance(expr, syntax.Attribute)
            and expr.name in ROLES
            and self._is_board(expr.subject)
        ):
            return True
        return self._is_board(expr) or self._is(expr, Sort.CELL | Sort.CELLS)

    def _cells_where(self, cells: Expr, condition: Expr) -> str:
        """Such as "the cells of the island with a city"."""
        said = self._of_cell(condition)
        if " and " not in said and " or " not in said:
            said = re.sub(r"^it has (?=an? |no )", "with ", said)
            said = re.sub(r"^it is (?=\w+$|a rival's$)", "that are ", said)
        link = "" if said.startswith(("with ", "that are ")) else "where "
        return f"{'the cells of ' * self._is_board(cells)}{self.value(cells)} {link}{said}"

    def _of_cell(self, condition: Expr, *, holds: bool = True) -> str:
        """A condition on a cell, in which a bare word is printed on it, or describes a piece."""
        match condition:
            case syntax.Name(name=word) if any(word in b.words for b in self.rules.boards.values()):
                return f"it is {'' if holds else 'not '}{worded(word)}"
            case syntax.Name(name=word) if sort := self.sort_called(word):
                noun = word if word in self.rules.catalog.by_name else sort
                return f"it has {one(noun) if holds else f'no {worded(noun)}'}"
            case syntax.Unary(op="not", operand=syntax.Name() as operand):
                return self._of_cell(operand, holds=False)
            case syntax.Binary(left=left, op="and", right=right) if not any(
                isinstance(each, syntax.Binary) and each.op == "or" for each in (left, right)
            ):
                return f"{self._of_cell(left)} and {self._of_cell(right)}"
        return self.condition(condition, holds=holds)

    def amount(self, expr: Expr) -> str:
        """A value where a number is needed, so that a good means how many the player has."""
        if isinstance(expr, syntax.Name) and expr.name in self.rules.goods:
            is_own = self.rules.goods[expr.name].is_per_player and expr.name not in self.given
            return f"{self.whose * is_own} {self.value(expr)}".lstrip()
        return self.value(expr)

    def fixed(self, expr: Expr) -> Fraction | None:
        """The value of a numeral, or of one of the file's numbers that no piece changes."""
        if isinstance(expr, syntax.Numeral):
            return expr.value
        named = self.rules.numbers.get(expr.text)
        if not named or f"change {expr.text}" in self.rules.catalog.abilities:
            return None
        return named.value if isinstance(named.value, Fraction) else None

    def settled(self, condition: Expr) -> bool | None:
        """Whether it holds, if the file's numbers alone decide that."""
        if not isinstance(condition, syntax.Binary):
            return None
        if condition.op in ("and", "or"):
            decisive, both = condition.op == "or", set(map(self.settled, condition.children()))
            return decisive if decisive in both else None if None in both else not decisive
        left, right = self.fixed(condition.left), self.fixed(condition.right)
        if left is None or right is None or condition.op not in _COMPARISONS:
            return None
        self.cited.update(dict.fromkeys(sorted(condition.names)))
        return bool(_COMPARISONS[condition.op](left, right))

    def _unsettled(self, expr: Expr) -> Expr:
        """An `and` or an `or` without the side that makes no difference."""
        if isinstance(expr, syntax.Binary) and expr.op in ("and", "or"):
            for side, other in ((expr.left, expr.right), (expr.right, expr.left)):
                if self.settled(side) is (expr.op == "and"):
                    return self._unsettled(other)
        return expr

    def _are_goods(self, expr: Expr) -> bool:
        items = expr.items if isinstance(expr, syntax.Listed) else ()
        return bool(items) and all(item.text in self.rules.goods for item in items)

    def sort_called(self, word: str) -> str:
        """Such as "Ship card", for a word that picks out some pieces; otherwise ""."""
        catalog, rules = self.rules.catalog, self.rules
        pieces = catalog.classes.get(word) or catalog.values.get(word, 0)
        if not pieces or any(word in e for e in (self.given, rules.definitions, rules.variables)):
            return ""
        noun = catalog.noun(pieces)
        return noun if spaced(word) == noun else f"{worded(word)} {noun}"

    def _count(self, count: Expr) -> str:
        said = self.amount(count)
        return f"({said})" if " " in said else said

    def _call(self, call: syntax.Call) -> str:
        self.cited[call.name] = None
        if call.name in self.rules.patterns:
            return self.filled(f"{{}} make {one(call.name)}", call)
        words = phrases.CALLS.get(call.name, "")
        if words := words(self, call) if callable(words) else self.filled(words, call):
            return words
        return f"{spaced(call.name)} ({', '.join(map(self.value, call.arguments))})"

    def _good(self, good: Expr) -> str:
        return worded(good.text) if good.text in self.rules.goods else f"of {self.value(good)}"

    def filled(self, words: str, call: syntax.Call, joint: str = "and") -> str:
        """The words, with the call's values in place of `{}`."""
        said = words and words.format(listed(map(self.value, call.arguments), joint))
        said = re.sub(r"\Athe (first|last) (?=the |those )", r"the \1 of ", said)
        return said.replace("the number of the ", "the number of ")

    def condition(self, expr: Expr, *, holds: bool = True) -> str:
        """A condition in words. A container is true if it has anything in it."""
        is_named = isinstance(expr, syntax.Name | syntax.Attribute)
        if is_named and getattr(expr, "name", "") in self.rules.containers:
            return f"there is {'anything' if holds else 'nothing'} {inside(self.value(expr))}"
        said = self.value(expr)
        if (
            isinstance(expr, syntax.Name)
            and self.given.get(expr.name) == f"the {worded(expr.name)}"
        ):
            return f"there is {one(expr.name) if holds else f'no {worded(expr.name)}'}"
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
        is_holding = any(each.name == name for each in self.rules.holdings)
        if (name in self.rules.containers or is_holding) and is_noun(name):
            return f"the {worded(name)}"
        if name in _THEIRS and self.whose == "their":
            return _THEIRS[name]
        return _PRONOUNS.get(name) or worded(name)

    def _part(self, expr: Expr, within: str) -> str:
        expr = self._unsettled(expr)
        looser = isinstance(expr, syntax.Binary) and _binding(expr.op) <= _binding(within)
        chained = isinstance(expr, syntax.Binary) and expr.op == within in ("and", "or", "+", "*")
        plain = self.value if within in ("==", "!=", "in", "not in") else self.amount
        said = self.condition(expr) if within in ("and", "or") else plain(expr)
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
