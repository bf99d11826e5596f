"""The `numbers` section, and the arithmetic that declarations may do with it."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from kibitz.errors import KibitzError, RulesError, suggest_or_list
from kibitz.language import forms, syntax
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.syntax import Expr

LARGEST = 2**31 - 1
MAX_RANGE = 1024
_FINEST = 1000

_OPERATORS: dict[str, Callable[[Fraction, Fraction], object]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul},
    **{"/": operator.floordiv, "%": operator.mod, "==": operator.eq, "!=": operator.ne},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"and": lambda a, b: bool(a and b), "or": lambda a, b: bool(a or b)},
}


@dataclass(frozen=True)
class Tunable:
    value: Fraction | tuple[Fraction, ...]  # several make a score table
    why: str = ""
    internal: bool = False  # players need not be told of it


def show_number(value: Fraction | tuple[Fraction, ...]) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(show_number, value))
    return str(value) if value.denominator == 1 else str(float(value))


def checked(value: Fraction, where: Expr) -> Fraction:
    if _FINEST % value.denominator:
        raise where.error("a number can have three decimal places at most")
    if abs(value.numerator) > LARGEST:
        raise where.error(f"this number is too large; the largest is {LARGEST:,}")
    return value


class Numbers:
    def __init__(self, players: int) -> None:
        self.players = players
        self.named: dict[str, Tunable] = {}
        self.uses: list[syntax.Name] = []

    def declare(self, key: Text, node: Node, overrides: Mapping[str, str]) -> None:
        name = forms.as_name(key, "a number's name").name
        fields = node if isinstance(node, Fields) else Fields({"value": node}, node.span)
        keys = ("value", "by_players", "why", "min", "max", "internal")
        values = forms.as_fields(fields, f'the number "{name}"', keys).values
        if ("value" in values) == ("by_players" in values):
            raise RulesError(f'the number "{name}" needs "value:" or "by_players:"', key.span)
        written = values.get("value") or self._for_these_players(values["by_players"])
        value: Fraction | tuple[Fraction, ...]
        if isinstance(written, Items):
            value = tuple(self.read(item, "a table's entry") for item in written.items)
            if not value:
                raise RulesError("a table needs at least one entry", written.span)
        else:
            value = self.read(written, f'the number "{name}"')
        if name in overrides:
            value = _overridden(name, overrides[name], isinstance(value, tuple))
        for bound, breaks in (("min", operator.lt), ("max", operator.gt)):
            if bound in values:
                limit = self.read(values[bound], f'"{bound}"')
                if any(breaks(v, limit) for v in (value if isinstance(value, tuple) else [value])):
                    message = f"{name} is {show_number(value)}, but its {bound} is {limit}"
                    raise RulesError(message, values[bound].span)
        internal = "internal" in values and forms.as_flag(values["internal"], '"internal"')
        self.named[name] = Tunable(value, forms.optional_text(fields, "why"), internal)

    def _for_these_players(self, node: Node) -> Node:
        for counts, value in forms.entries(node, '"by_players"'):
            if self.players in player_counts(counts):
                return value
        raise RulesError(f"there is no value here for {self.players} players", node.span)

    def read(self, node: Node, what: str) -> Fraction:
        return self.evaluate(forms.as_expression(node, what))

    def whole(self, node: Node, what: str, low: int = 0, high: int = LARGEST) -> int:
        value = self.read(node, what)
        if value.denominator != 1 or not low <= value <= high:
            wanted = f"a whole number from {low:,} to {high:,}"
            raise RulesError(f"{what} should be {wanted}, not {show_number(value)}", node.span)
        return int(value)

    def labels(self, node: Node, what: str) -> list[str]:
        """Read a list of words and numbers, writing out ranges such as 2..10."""
        found: list[str] = []
        for word in forms.as_words(node, what):
            if word.quoted or not re.fullmatch(r"[^.]+\.\.[^.].*", word.value):
                found.append(word.value)
                continue
            span = forms.as_expression(word, what)
            if not isinstance(span, syntax.Binary) or span.op != "..":
                raise span.error('a range reads like "2..10"')
            low, high = int(self.evaluate(span.left)), int(self.evaluate(span.right))
            if not 0 <= high - low < MAX_RANGE:
                raise span.error(f"a range runs upwards, over {MAX_RANGE:,} numbers at most")
            found += map(str, range(low, high + 1))
        if not found:
            raise RulesError(f"{what} is empty", node.span)
        return found

    def evaluate(self, expr: Expr) -> Fraction:
        match expr:
            case syntax.Numeral(value=value):
                return checked(value, expr)
            case syntax.Attribute(subject=syntax.Name(name="players"), name="count"):
                return Fraction(self.players)
            case syntax.Name(name=name):
                if name not in self.named:
                    raise expr.error(f'no number "{name}"{suggest_or_list(name, self.named)}')
                self.uses.append(expr)
                found = self.named[name].value
                if not isinstance(found, tuple):
                    return found
            case syntax.Unary(op="-", operand=operand):
                return -self.evaluate(operand)
            case syntax.Binary(left=left, op=op, right=right) if op in _OPERATORS:
                try:
                    result = _OPERATORS[op](self.evaluate(left), self.evaluate(right))
                except ZeroDivisionError:
                    raise right.error("this divides by zero") from None
                assert isinstance(result, int | Fraction)
                return checked(Fraction(result), expr)
            case syntax.Conditional(yes=yes, condition=condition, no=no):
                return self.evaluate(yes if self.evaluate(condition) else no)
            case syntax.Call(name="min" | "max" as name, arguments=arguments) if arguments:
                return (min if name == "min" else max)(map(self.evaluate, arguments))
            case syntax.Amounts():
                raise expr.stray_word()
        raise expr.error(
            "this has to be known before the game starts: "
            "use plain numbers, names from `numbers`, players.count and arithmetic"
        )


def _overridden(name: str, text: str, is_table: bool) -> Fraction | tuple[Fraction, ...]:
    words = [word.strip() for word in text.strip("[]()").split(",")] if is_table else [text.strip()]
    if not all(re.fullmatch(r"[-+]?[0-9]{1,9}(\.[0-9]{1,3})?", word) for word in words):
        wanted = "numbers with commas between them" if is_table else "a number"
        raise KibitzError(f'{name} should be set to {wanted}, not "{text}"')
    return tuple(map(Fraction, words)) if is_table else Fraction(words[0])


def player_counts(text: Text) -> list[int]:
    """Read the player counts: `2`, `3..6`, `3-6`, `3 to 6` or `2, 4`."""
    counts: list[int] = []
    for part in text.value.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,3})\s*(?:(?:\.\.|-|\u2013|to)\s*([0-9]{1,3})\s*)?", part)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise RulesError('a player count reads like "2" or "3..6"', text.span)
        counts += range(int(found[1]), int(found[2] or found[1]) + 1)
    return counts
