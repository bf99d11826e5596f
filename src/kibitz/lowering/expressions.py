"""An expression's tree to a value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import suggest
from kibitz.language import syntax
from kibitz.language.numbers import checked
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import (
    arithmetic,
    attributes,
    families,
    filters,
    joins,
    names,
    operators,
    registry,
    sequences,
)
from kibitz.lowering.values import NONE, Group, Listed, Number, Stream, Truth, Value

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

MAX_CALL_DEPTH = 24


def lower(cx: Context, expr: Expr) -> Value:
    match expr:
        case Name():
            return names.resolve(cx, expr)
        case syntax.Numeral(value=value):
            number = Number.of(checked(value, expr))
            return arithmetic.scaled(cx, number, "." in expr.text, expr)
        case syntax.Quoted(value=text):
            return cx.words.quote(text)
        case syntax.Attribute():
            return attributes.read(cx, cx.value(expr.subject), expr)
        case syntax.Binary():
            return operators.binary(cx, expr)
        case syntax.Call():
            return _call(cx, expr)
        case syntax.Unary(op="not"):
            return Truth(cx.truth(expr.operand) == 0)
        case syntax.Unary():
            return arithmetic.calculate(cx, "-", Number.of(0), cx.number(expr.operand), expr)
        case syntax.Listed(items=items):
            return Listed(tuple(map(cx.value, items)))
        case syntax.Index():
            return families.index(cx, cx.value(expr.subject), expr)
        case syntax.Conditional():
            return _either(cx, [(cx.truth(expr.condition), expr.yes)], expr.no, expr)
        case syntax.Match():
            subject = cx.value(expr.subject)
            tests = [operators.equal(cx, subject, names.label(cx, e), e) for e in expr.labels]
            return _either(cx, list(zip(tests, expr.results, strict=True)), expr.otherwise, expr)
        case syntax.Where():
            item = Name(expr.source, expr.start, expr.end, "it")
            clause = syntax.Clause(
                expr.source, expr.start, expr.end, item, expr.collection, expr.condition
            )
            return _generator(
                cx, syntax.Generator(expr.source, expr.start, expr.end, item, (clause,))
            )
        case syntax.Generator():
            return _generator(cx, expr)
    hint = '; to compare, write "=="' if isinstance(expr, syntax.Assign) else ""
    raise expr.error(f"this is a step, but a value is needed here{hint}")


def stream(cx: Context, generator: syntax.Generator) -> Stream:
    names.check_free(cx, generator.clauses[0].name)
    return Stream(generator, cx.value(generator.clauses[0].collection), dict(cx.scope), cx.me)


def filtered(cx: Context, values: Stream) -> Group | None:
    """What a generator of one clause goes through, where that is a set."""
    clause, *more = values.generator.clauses
    group = None if more else sequences.as_group(cx, values.source, clause.collection)
    if group is None or clause.condition is None:
        return group
    return filters.keep(cx, group, clause.name.name, clause.condition)


def _generator(cx: Context, generator: syntax.Generator) -> Value:
    values, element = stream(cx, generator), generator.element
    is_filter = isinstance(element, Name) and element.name == generator.clauses[0].name.name
    return (filtered(cx, values) if is_filter else None) or values


def _either(
    cx: Context, cases: Sequence[tuple[ir.Num, Expr]], otherwise: Expr | None, where: Expr
) -> Value:
    if cases and isinstance(test := cases[0][0], int):
        unused = [*(result for _, result in cases[1:]), otherwise] if test else [cases[0][1]]
        with ir.building(ir.Block()):
            for result in filter(None, unused):
                cx.value(result)
        return cx.value(cases[0][1]) if test else _either(cx, cases[1:], otherwise, where)
    if not cases:
        return NONE if otherwise is None else cx.value(otherwise)
    join = joins.Join(cx, where)
    for condition, result in cases:
        with ir.when(condition):
            join.add(cx.value(result))
    join.add(NONE if otherwise is None else cx.value(otherwise))
    return join.finish()


def _call(cx: Context, call: syntax.Call) -> Value:
    definition = cx.rules.definitions.get(call.name)
    part = registry.FUNCTIONS.get(call.name)
    if definition and (definition.parameters or not part):
        given = [cx.value(argument) for argument in call.arguments]
        with inside_definition(cx, call, call.name, given) as body:
            return cx.value(body)
    if part is None:
        if call.name in cx.rules.procedures or call.name in registry.STEPS:
            raise call.error(f'"{call.name}" is a step, but a value is needed here')
        hint = suggest(call.name, [*registry.FUNCTIONS, *cx.rules.definitions])
        raise call.error(f'no function "{call.name}"{hint}')
    if not part.least <= len(call.arguments) <= part.most:
        raise call.error(f"this should read like {part.usage}")
    return part.lower(cx, call)


@contextmanager
def inside_definition(cx: Context, use: Expr, name: str, given: Sequence[Value]) -> Iterator[Expr]:
    definition = cx.rules.definitions[name]
    with calling(cx, use, name, definition.parameters, len(given)):
        for parameter, value in zip(definition.parameters, given, strict=True):
            names.check_free(cx, parameter)
            cx.scope[parameter.name] = value
        yield definition.value


@contextmanager
def calling(
    cx: Context, use: Expr, name: str, parameters: Sequence[Name], given: int
) -> Iterator[None]:
    """A definition or a procedure sees its parameters, and none of its caller's names."""
    if given != len(parameters):
        listed = ", ".join(parameter.name for parameter in parameters)
        raise use.error(
            f"this should read like {name}({listed})" if listed else f'"{name}" takes no values'
        )
    if name in cx.calls[_last_effect(cx.calls) :]:
        raise use.error(f'"{name}" uses itself, which would never end; write a loop instead')
    if len(cx.calls) >= MAX_CALL_DEPTH:
        raise use.error(f"definitions and procedures can be {MAX_CALL_DEPTH} deep at most")
    cx.used.add(name)
    with cx.within(scope={}, calls=(*cx.calls, name)):
        yield


def _last_effect(calls: Sequence[str]) -> int:
    """Effects nest to a depth of their own, so a procedure may come round again through one."""
    return max((n for n, name in enumerate(calls) if name.startswith("effect ")), default=0)
