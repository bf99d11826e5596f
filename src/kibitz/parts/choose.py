"""`choose`, in its short and long forms."""

from __future__ import annotations

from kibitz.errors import RulesError
from kibitz.language import forms, parser, syntax
from kibitz.language.model import Step
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.steps import Arguments, Syntax
from kibitz.language.syntax import Expr
from kibitz.lowering import convert, names, registry, sequences
from kibitz.lowering.context import Context
from kibitz.lowering.questions import Choice
from kibitz.lowering.values import Cell, Listed, Piece, Pieces, Stream, Value
from kibitz.parts.menus import ItemChoice
from kibitz.parts.picking import PieceChoice, SetChoice
from kibitz.parts.picking_rules import read_constraints

_SORTS = ("components", "cell", "player", "number", "option")
_KEYS = ("id", "from", "where", "optional", "if_possible", "text")
_AMOUNTS = ("count", "min", "max", "up_to")


def _read(node: Node) -> Arguments:
    if isinstance(node, Text):
        phrase = parser.parse_choice(node)
        short = {"id": phrase.name, "from": phrase.sources, "if_possible": phrase.if_possible}
        return {**short, "where": phrase.condition, "amount": phrase.amount}
    fields, sort = forms.as_fields(node, '"choose"'), ""
    arguments: Arguments = {}
    if "when" in fields.values:
        arguments["when"] = forms.as_expression(fields.values["when"], '"when"')
    if "id" not in fields.values:
        sorts = [
            key
            for key in forms.as_fields(node, '"choose"', (*_SORTS, "when")).values
            if key != "when"
        ]
        if len(sorts) != 1:
            raise RulesError(f'"choose" needs one of {", ".join(_SORTS)}', node.span)
        sort, node = sorts[0], fields.values[sorts[0]]
    keys = (*_KEYS, *((*_AMOUNTS, "what", "constraints") if sort in ("", "components") else ()))
    values = forms.as_fields(
        node, '"choose"', keys if sort else (*keys, "when"), ("id", "from")
    ).values
    for key in ("where", "what"):
        arguments[key] = values.get(key) and forms.as_expression(values[key], f'"{key}"')
    for key in ("optional", "if_possible"):
        arguments[key] = key in values and forms.as_flag(values[key], f'"{key}"')
    listed = sort == "option" and not isinstance(values["from"], Text)
    return {
        **arguments,
        "id": forms.as_name(values["id"], '"id"'),
        "from": (forms.as_expression(values["from"], '"from"'),)
        if listed
        else forms.as_expressions(values["from"], '"from"'),
        "text": forms.optional_text(Fields(values, node.span), "text"),
        "constraints": read_constraints(values.get("constraints")),
        "amount": _amount(values, several=sort == "components" or "constraints" in values),
    }


def _amount(values: dict[str, Node], several: bool) -> tuple[Expr | None, Expr | None] | None:
    given = {key: forms.as_expression(values[key], f'"{key}"') for key in _AMOUNTS if key in values}
    if len(given) > 1 and given.keys() != {"min", "max"}:
        raise RulesError(
            'give "count", or "up_to", or "min" and "max"', values[list(given)[1]].span
        )
    if "count" in given:
        return given["count"], given["count"]
    if "up_to" in given:
        return None, given["up_to"]
    one = parser.parse_expression(Text("1", values["id"].span))
    return (given.get("min", one), given.get("max")) if given or several else None


@registry.choice("choose", Syntax(read=_read))
def choose(cx: Context, step: Step) -> Choice:
    if not step["from"]:
        raise step.error('"from" needs something to choose from')
    sources = [(_source(cx, expr), expr) for expr in step["from"]]
    if all(_gives_pieces(cx, value, expr) for value, expr in sources):
        return (PieceChoice if step["amount"] is None else SetChoice)(cx, step, sources)
    if step["amount"] is not None:
        raise step.error("only pieces can be chosen several at once; choose these one at a time")
    if len(sources) > 1:
        return ItemChoice(cx, step, Listed(tuple(value for value, _ in sources)))
    return ItemChoice(cx, step, sources[0][0])


def _source(cx: Context, expr: Expr) -> Value:
    if isinstance(expr, syntax.Listed):
        # A list of options may coin its own words.
        for item in expr.items:
            if isinstance(item, syntax.Quoted):
                cx.words.number(item.value)
            elif isinstance(item, syntax.Name) and names.find(cx, item) is None:
                cx.words.number(item.name)
    value = cx.value(expr)
    if isinstance(value, Stream | Listed):
        if all(isinstance(item, Piece | Pieces) for item in sequences.sorts(cx, value, expr)):
            return convert.pieces(cx, value, expr)
    return value


def _gives_pieces(cx: Context, value: Value, where: Expr) -> bool:
    return not isinstance(value, Cell) and isinstance(sequences.as_group(cx, value, where), Pieces)
