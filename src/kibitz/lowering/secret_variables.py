"""Reading, setting and testing secret variables, and noting each step in their history."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.language import syntax
from kibitz.language.implied import secret_choice
from kibitz.language.model import Step, Variable
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import convert, families, indexing, secret_rules, surprises
from kibitz.lowering.secret_rules import Rule
from kibitz.lowering.values import (
    Bounds,
    Family,
    Number,
    Piece,
    Scalar,
    SecretName,
    Thing,
    Value,
)
from kibitz.state.chance import mix
from kibitz.state.history_sampler import NO_RULE
from kibitz.state.layout import KNOWING
from kibitz.state.variables import blank_of

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


class SecretVariables:
    def __init__(self, cx: Context) -> None:
        self.cx, self.state = cx, cx.state.secret_values
        self._names = {variable.name for variable in self.state.first}

    def are_in(self, expr: Expr) -> bool:
        """Whether an expression may read one."""
        cx = self.cx
        is_named = any(isinstance(cx.scope.get(name), SecretName) for name in expr.names)
        return is_named or bool(self._names and self._names & cx.rules.names_behind(expr))

    def family(self, expr: Expr) -> Family | None:
        """The secret variable that an expression names, with the indexes that it gives."""
        root = expr
        while isinstance(root, syntax.Index):
            root = root.subject
        if isinstance(chosen := self.cx.scope.get(expr.text), SecretName):
            return Family(chosen.variable, (chosen.seat,))
        is_named = isinstance(root, Name | syntax.Attribute) and root.name in self._names
        return indexing.reference(self.cx, expr) if is_named else None

    def read(self, family: Family, instance: Num) -> Value:
        cx, variable = self.cx, family.declared
        assert isinstance(variable, Variable)
        owner = families.owner_of(family)
        cx.secrecy.notice(Bounds(0, frozenset(), cx.secrecy.look_into(variable, owner)), cx.latest)
        if isinstance(cx.assumption, secret_rules.RuleBuilder):
            cx.assumption.reads |= self.state.numbers_of(variable)
        value = cx.variables.read(variable, instance)
        if cx.observer is None or not isinstance(value, Scalar):
            return value
        is_known = self.state.knows(cx.observer, self.state.first[variable] + instance)
        return replace(value, n=ir.select(is_known, value.n, blank_of(variable)))

    def named(self, name: SecretName) -> Value:
        """What a secret choice chose."""
        value = self.read(Family(name.variable, (name.seat,)), name.seat)
        assert isinstance(value, Scalar)
        return replace(name.like, n=value.n)

    def assign(self, target: Expr, family: Family, op: str, source: Expr) -> None:
        cx, variable = self.cx, family.declared
        assert isinstance(variable, Variable)
        if op and families.instance(family) is None:
            raise target.error(f'"{target.text}" is secret, so change one at a time')
        at = source.source, source.start, source.end
        whole = syntax.Binary(*at, target, op, source) if op else source
        uses, looks = cx.chance.uses, cx.secrecy.looks
        with cx.secrecy.announcing(), cx.within(is_private=True):
            value = cx.value(whole)
            (n,) = cx.variables.fitted(variable, value, source)
        is_drawn, is_public = cx.chance.uses != uses, cx.secrecy.looks == looks
        cx.secrecy.hide(variable)
        cx.changed.append(variable.name)
        cx.change()  # even to what it was, or whether a move is legal would give that away
        numbers = [self.state.first[variable] + each for each in _instances(family)]
        with ir.when(ir.flag(KNOWING)):
            if is_drawn:
                self._note_draw(numbers[0], variable, value, n, whole)
            elif is_public:
                self.state.add(numbers[0], NO_RULE, cx.places.everyone, n, 1, 0)
            else:
                self._note_result(numbers[0], variable, n, whole)
            for number in numbers[1:]:  # they are set to the same
                self._add(
                    number, (cx.shared(secret_rules.copying, variable), numbers[:1]), 0, n, (1, 0)
                )
        for number in numbers:
            self.state.values[number] = n
            instance, seers = number - self.state.first[variable], self.state.viewers[number]
            cx.mentions.secret_value(target, variable, instance, seers, is_setting=True)
        if not is_public or is_drawn:
            cx.stop()

    def _note_draw(self, number: Num, variable: Variable, value: Value, n: Num, expr: Expr) -> None:
        """A plain `roll(6)` or `random(...)` is even. Of other chance, only the range is kept."""
        cx, state = self.cx, self.state
        low, high = (
            (value.low, value.high)
            if isinstance(value, Number)
            else (state.low[number], state.high[number])
        )
        how, rule = getattr(expr, "name", ""), None
        if how == "random" and isinstance(expr, syntax.Call):
            at, drawn = (
                (expr.source, expr.start, expr.end),
                syntax.name_at("what was drawn", expr.span),
            )
            like = cx.variables.typed(variable, 0)
            with cx.naming({drawn.name: secret_rules.Stored(number, like)}):
                test = syntax.Binary(*at, drawn, "in", expr.arguments[0])
                rule = secret_rules.build(cx, lambda: cx.truth(test), expr)
        elif how != "roll":
            cx.deductions.note_lost(expr.span)
        self._add(number, rule, 0, n, (low, high))

    def _note_result(self, number: Num, variable: Variable, n: Num, expr: Expr) -> None:
        cx, state = self.cx, self.state
        rule = secret_rules.build(
            cx, lambda: cx.variables.fitted(variable, cx.value(expr), expr)[0], expr
        )
        self._add(number, rule, 0, n, (1, 0) if rule else (state.low[number], state.high[number]))

    def _add(
        self, target: Num, rule: Rule | None, seers: Num, result: Num, drawn: tuple[Num, Num]
    ) -> None:
        start = self.state.add(target, rule[0] if rule else NO_RULE, seers, result, *drawn)
        self.state.set_arguments(start, rule[1] if rule else [])

    def tested(self, expr: Expr, measure: Callable[[], Num], result: Num, seers: Num) -> None:
        """Some observers have learned that a measure of the secret values has this result."""
        with ir.when(ir.flag(KNOWING)):
            if rule := secret_rules.build(self.cx, measure, expr):
                self._add(-1, rule, seers, result, (1, 0))

    def announced(self, expr: Expr, value: Value, seers: Num) -> None:
        cx = self.cx

        def as_number(each: Value) -> Num:
            each = convert.single(cx, each, expr)
            if isinstance(each, Scalar) and not isinstance(each, Piece):
                return each.n
            total: Num = 0
            for word in cx.gather(each, expr).bits.words:
                total = mix(total + word)
            return total >> 33

        self.tested(expr, lambda: as_number(cx.value(expr)), as_number(value), seers)

    def chosen(self, choice: Step, value: Scalar, span: tuple[int, int]) -> None:
        """Keep what a secret choice chose among the secret values, where samples draw it anew."""
        cx, variable = self.cx, self.cx.rules.variables[secret_choice(choice)]
        seat, source = cx.acting(choice).n, choice["from"][0]
        number, at = self.state.first[variable] + seat, (source.source, source.start, source.end)
        cx.change()
        self.state.values[number] = value.n
        name = cx.scope[choice["id"].name] = SecretName(variable, seat, replace(value, n=0))
        options = source if not choice["from"][1:] else syntax.Listed(*at, choice["from"])
        tests = [
            syntax.Binary(*at, syntax.name_at("it", source.span), "in", options),
            choice["where"],
        ]

        def passes() -> Num:
            it = cx.value(syntax.name_at("it", source.span))
            found = ir.var(1)
            with ir.when(it.n >= 0 if isinstance(it, Thing) else 1):
                for test in filter(None, tests):
                    with ir.when(found):
                        found.set(cx.truth(test))
            return found

        with ir.when(ir.flag(KNOWING)), cx.naming({"it": name}):
            self._add(number, secret_rules.build(cx, passes, source), 0, value.n, span)

    def show(self, family: Family, seers: Num, expr: Expr, *, to_all: bool) -> None:
        cx, variable = self.cx, family.declared
        assert isinstance(variable, Variable)
        surprises.mark_chance()
        cx.change()
        with ir.when(ir.flag(KNOWING)):
            for instance in _instances(family):
                self.state.show(self.state.first[variable] + instance, seers)
                cx.mentions.secret_value(expr, variable, instance, seers)
        cx.secrecy.announces = True
        cx.stop()
        if to_all:
            cx.secrecy.show(variable, in_full=all(index is None for index in family.indexes))


def _instances(family: Family) -> list[Num]:
    found = map(families.instance, families.completions(family))
    return [each for each in found if each is not None]
