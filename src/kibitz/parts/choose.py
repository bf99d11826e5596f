"""`choose`, in its short and long forms."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.errors import RulesError, Span, suggest_or_list
from kibitz.language import forms, parser, syntax
from kibitz.language.model import Container, Step
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.steps import Arguments, Syntax
from kibitz.language.syntax import Expr
from kibitz.lowering import bundles, convert, names, registry, sequences
from kibitz.lowering.context import Context
from kibitz.lowering.questions import Choice
from kibitz.lowering.values import (
    Bundle,
    Cell,
    Cells,
    Column,
    ListValue,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Stream,
    Value,
)
from kibitz.parts.constraints import Constraints, read_constraints
from kibitz.parts.item_choice import ItemChoice, SecretChoice
from kibitz.parts.piece_choice import PieceChoice, SetChoice
from kibitz.parts.position_choice import PositionChoice, has_positions
from kibitz.parts.several_choice import GoodsChoice, MembersChoice
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.expressions import item_of
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    A_COLLECTION,
    A_TRUTH,
    A_WHOLE_NUMBER,
    Sort,
    Type,
)
from kibitz.wording.english import listed, one, spaced
from kibitz.wording.steps import CHOICE, Wording

_SORTS = ("components", "cell", "player", "number", "option")
_KEYS = ("id", "from", "where", "optional", "if_possible", "in_secret", "text")
_AMOUNTS = ("count", "min", "max", "up_to")


def _read(node: Node) -> Arguments:
    if isinstance(node, Text):
        phrase = parser.parse_choice(node)
        short = {"id": phrase.name, "from": phrase.sources, "if_possible": phrase.if_possible}
        amount = phrase.amount or (phrase.pattern and (_one(phrase.name.span), None))
        more = {"likeness": phrase.likeness, "as": phrase.pattern, "in_secret": phrase.in_secret}
        return {**short, **more, "where": phrase.condition, "amount": amount}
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
    keys = (
        *_KEYS,
        *((*_AMOUNTS, "what", "constraints", "as") if sort in ("", "components") else ()),
    )
    values = forms.as_fields(
        node, '"choose"', keys if sort else (*keys, "when"), ("id", "from")
    ).values
    for key in ("where", "what"):
        arguments[key] = values.get(key) and forms.as_expression(values[key], f'"{key}"')
    for key in ("optional", "if_possible", "in_secret"):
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
        "as": values.get("as") and forms.as_name(values["as"], '"as"'),
        "amount": _amount(
            values, several=sort == "components" or not {"constraints", "as"}.isdisjoint(values)
        ),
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
    return (
        (given.get("min", _one(values["id"].span)), given.get("max")) if given or several else None
    )


def _one(span: Span) -> Expr:
    return parser.parse_expression(Text("1", span))


def _check(checker: Checker, step: Step) -> None:
    if not step["from"]:
        checker.bind(step["id"], checker.report(step, '"from" needs something to choose from'))
        return
    sources = [checker.expect(expr, A_COLLECTION) for expr in step["from"]]
    item = item_of(checker, sources[0])
    if len(sources) > 1:  # they are either sources of pieces, or the options themselves
        item = types.union(sources).single | item_of(checker, types.union(sources))
        _check_indexes(checker, step["from"], sources)
    # A list of sets gives their members.
    if item.may_be(A_COLLECTION.sort & ~Sort.PIECE) and item.sort != types.GOOD.sort:
        item |= item_of(checker, Type(item.sort & Sort.SET or Sort.NONE, names=item.names))
    for source in sources:
        checker.look_at(source)
    constraints = step.get("constraints") or Constraints()
    with checker.within():
        checker.scope["it"] = item
        tests = [test for tests, _ in constraints.minimums for test in tests]
        for condition in filter(None, (step.get("what"), step["where"], *tests)):
            checker.expect(condition, A_TRUTH)
    for count in filter(None, (*(step["amount"] or ()), *(n for _, n in constraints.minimums))):
        checker.expect(count, A_WHOLE_NUMBER)
    for name in (*constraints.shared, *constraints.different, *constraints.runs):
        if name.name not in (known := checker.rules.catalog.property_types):
            checker.report(name, f'no property "{name.name}"{suggest_or_list(name.name, known)}')
    if (pattern := step.get("as")) and pattern.name not in (patterns := checker.rules.patterns):
        checker.report(
            pattern, f'no pattern "{pattern.name}"{suggest_or_list(pattern.name, patterns)}'
        )
    checker.bind(step["id"], _several(checker, item) if step["amount"] else item)


def _several(checker: Checker, item: Type) -> Type:
    sets = {
        Sort.PLAYER: Sort.PLAYERS,
        Sort.CELL: Sort.CELLS,
        Sort.WORD: Sort.BUNDLE if checker.rules.goods else Sort.PIECES,
    }
    found = [Type(several) for one, several in sets.items() if item.may_be(one)]
    if item.may_be(Sort.OF_PIECES) or not found:
        found.append(Type(Sort.PIECES, names=item.names))
    return types.union(found)


def _check_indexes(checker: Checker, written: Sequence[Expr], sources: Sequence[Type]) -> None:
    for expr, source in zip(written, sources, strict=True):
        if (
            isinstance(source.declared, Container)
            and source.missing
            and source.declared.type != "groups"
        ):
            name, labels = source.declared.name, ", ".join(a.labels[0] for a in source.missing)
            fix = f"for a piece from any of them write {expr.text}.pieces, or name one"
            checker.report(expr, f'there is more than one "{name}"; {fix}, as in {name}[{labels}]')


def _in_words(words: Wording, step: Step) -> str:
    name = step["id"].name
    amount = f"{one(name)} " if words.given.get(name, CHOICE) != CHOICE else "one "
    if step["amount"]:
        least, most = (end and words.value(end) for end in step["amount"])
        amount = f"{least} " if least == most else f"{least} to {most} "
        if not (least and most):
            amount = f"{least} or more " if least else f"up to {most} "
    amount += {"different": "different ", "alike": "alike "}.get(step.get("likeness", ""), "")
    text = f"choose {amount}from {listed(map(words.value, step['from']), 'or')}"
    if step.get("as"):
        words.cited[step["as"].name] = None
        text += f" that make {one(step['as'].name)}"
    if step.get("what"):
        text += f", only {words.value(step['what'])}"
    if step["where"]:
        text += f" where {words.condition(step['where'])}"
    if rules := step.get("constraints"):
        text += "".join(f", all of one {spaced(name.text)}" for name in rules.shared)
        text += "".join(f", each of another {spaced(name.text)}" for name in rules.different)
        text += "".join(f", in a run of {spaced(name.text)}" for name in rules.runs)
        for conditions, least in rules.minimums:
            text += f", at least {words.value(least)} if {listed(map(words.value, conditions))}"
    text += ", in secret" * step.get("in_secret", False)
    text += ", if possible" * step["if_possible"] + ", or none" * step.get("optional", False)
    return text if name in words.given else f"{text} (call it {spaced(name)})"


@registry.choice(
    "choose", Syntax(read=_read), StepMeaning(does=Does.ASK | Does.REFUSE, check=_check), _in_words
)
def choose(cx: Context, step: Step) -> Choice:
    sources = [(_source(cx, expr), expr) for expr in step["from"]]
    if step.get("in_secret"):
        return _secret_choice(cx, step, sources)
    if not sources[1:] and isinstance(only := sources[0][0], Place) and has_positions(cx, only):
        return PositionChoice(cx, step, only)
    if all(_gives_pieces(cx, value, expr) for value, expr in sources):
        return (PieceChoice if step["amount"] is None else SetChoice)(cx, step, sources)
    if step["amount"] is not None:
        return _several_of(cx, step, *sources[0])
    return ItemChoice(cx, step, _options(sources))


def _options(sources: Sequence[tuple[Value, Expr]]) -> Value:
    return ListValue(tuple(value for value, _ in sources)) if sources[1:] else sources[0][0]


def _secret_choice(cx: Context, step: Step, sources: Sequence[tuple[Value, Expr]]) -> Choice:
    if step["amount"] or all(_gives_pieces(cx, value, expr) for value, expr in sources):
        fix = "a piece stays secret anyway, if it is chosen from a hidden container"
        raise step.error(f'"in secret" is for one number, word, player or cell; {fix}')
    if cx.is_sealed:
        fix = 'to keep them secret, write "each_player"'
        raise step.error(f'the choices of "simultaneous" are shown once all are made; {fix}')
    return SecretChoice(cx, step, _options(sources))


def _several_of(cx: Context, step: Step, source: Value, where: Expr) -> Choice:
    source = convert.single(cx, source, where)
    if step["from"][1:] or step.get("as") or step.get("constraints") not in (None, Constraints()):
        raise step.error("only pieces can be chosen from several places, or to fit constraints")
    if isinstance(source, ListValue) and all(bundles.are_goods(cx, each) for each in source.items):
        counts = convert.bundle(cx, source, where).counts
        source = Bundle(
            tuple(Number(e.n * bundles.UNLIMITED, 0, e.high * bundles.UNLIMITED) for e in counts)
        )
    if isinstance(source, Bundle):
        return GoodsChoice(cx, step, source)
    items = sequences.sorts(cx, source, where)
    if items and all(isinstance(item, Cell | Cells | Player | Players) for item in items):
        group = convert.as_group(cx, source, where) or sequences.gather(cx, source, where)
        assert isinstance(group, Cells | Players)
        return MembersChoice(cx, step, group)
    raise step.error(
        "pieces, goods, players and cells can be chosen several at once; choose these one at a time"
    )


def _source(cx: Context, expr: Expr) -> Value:
    if isinstance(expr, syntax.Listed):
        # A list of options may coin its own words.
        for item in expr.items:
            if isinstance(item, syntax.Quoted):
                cx.words.number(item.value)
            elif isinstance(item, syntax.Name) and names.find(cx, item) is None:
                cx.words.number(item.name)
    value = cx.value(expr)
    if isinstance(value, Column) and value.attribute.name in cx.catalog.bundles:
        value = convert.single(cx, value, expr)
    if isinstance(value, Stream | ListValue):
        if all(isinstance(item, Piece | Pieces) for item in sequences.sorts(cx, value, expr)):
            return convert.pieces(cx, value, expr)
    return value


def _gives_pieces(cx: Context, value: Value, where: Expr) -> bool:
    return not isinstance(value, Cell) and isinstance(convert.as_group(cx, value, where), Pieces)
