"""Saying something about hidden pieces without showing them: `tell` and `reveal(...)`."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Num
from kibitz.language import syntax
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Call, Expr
from kibitz.lowering import convert, loops, properties
from kibitz.lowering.context import Context
from kibitz.lowering.registry import function, step
from kibitz.lowering.values import NONE, Group, Number, Piece, Pieces, Place, Scalar, Stream, Value
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import ANYTHING, SOME_PIECES, SOME_PLAYERS, Want
from kibitz.state.layout import KNOWING
from kibitz.wording.steps import Wording

AN_AUDIENCE = Want(SOME_PLAYERS.sort | SOME_PIECES.sort, "some players, or a piece that they hold")


def audience(cx: Context, to: Expr | None) -> tuple[Value | None, Num]:
    """What `to` says, and the observers that it means. Pieces mean those who hold them."""
    if to is None:
        return None, cx.places.everyone
    value = cx.value(to)
    if (
        convert.are_sides(cx, value)
        or not isinstance(convert.as_group(cx, value, to), Pieces)
        or value is NONE
    ):
        return value, convert.players(cx, value, to).bits.word(0)
    owners, seats = (
        cx.places.table(lambda spot: 0 if spot.owner is None else 1 << spot.owner),
        ir.var(0),
    )
    with convert.pieces(cx, value, to).bits.each() as piece:
        seats.set(seats | owners[cx.store.where[piece]])
    return value, seats


@function(
    "reveal(value)", lambda checker, call: checker.value(call.arguments[0]).single, words="{}"
)
def announce(cx: Context, call: Call) -> Value:
    expr, looks, reads = call.arguments[0], cx.secrecy.looks, len(cx.screens.read)
    cx.secrecy.announces |= cx.mode != "query"
    with cx.secrecy.announcing():
        value = convert.single(cx, cx.value(expr), call)
    if cx.mode == "steps" and cx.secrecy.looks != looks and not isinstance(value, Piece | Pieces):
        _say(cx, expr, value, cx.places.everyone)
    elif cx.mode == "steps" and isinstance(value, Piece) and len(cx.screens.read) > reads:
        kind = syntax.Attribute(expr.source, expr.start, expr.end, expr, "kind")
        _say(cx, kind, properties.kind_of(cx, value), cx.places.everyone)
    return value


def _tell_in_words(words: Wording, telling: Step) -> str:
    expr = telling["value"]
    listeners = words.value(telling["to"]) if "to" in telling else "everyone"
    about = words.value(expr)
    if "to" in telling and telling["to"].text in words.rules.side_names:
        listeners = f"the {listeners} players"
    if expr.text in words.rules.side_names:
        about = f"who is on the side {about}"
    if isinstance(expr, syntax.Where):
        place = words.rules.containers.get(getattr(expr.collection, "name", ""))
        if place:
            about = (
                f"the {'positions' if place.ordered else 'number'} of {about.removeprefix('the ')}"
            )
    elif _is_a_test(expr):
        about = f"whether {words.condition(expr)}"
    return f"tell {listeners} {about}"


def _is_a_test(expr: Expr) -> bool:
    if isinstance(expr, syntax.Binary | syntax.Unary):
        return expr.op not in ("+", "-", "*", "/", "//", "%", "..")
    return isinstance(expr, Call) and expr.name in ("any", "all")


@step(
    "tell",
    Syntax({"value": Form.VALUE, "to": Form.VALUE}, ("value",), "value", {"to": "to"}),
    StepMeaning({"value": ANYTHING, "to": AN_AUDIENCE}, Does.STOP),
    _tell_in_words,
    later=True,
)
def tell_(cx: Context, telling: Step) -> None:
    with cx.secrecy.announcing():
        seers = audience(cx, telling.get("to"))[1]
    tell(cx, telling["value"], seers)


def tell(cx: Context, expr: Expr, seers: Num) -> None:
    cx.secrecy.announces = True
    cx.change()
    with cx.secrecy.announcing():
        value = convert.single(cx, cx.value(expr), expr)
        value = cx.gather(value, expr) if isinstance(value, Stream) else value
    if isinstance(expr, syntax.Name) and expr.name in cx.rules.side_names:
        at = expr.source, expr.start, expr.end
        test = syntax.Binary(*at, syntax.name_at("it", expr.span), "in", expr)
        expr = syntax.Where(*at, syntax.name_at("players", expr.span), test)
        with cx.secrecy.announcing():
            value = cx.value(expr)
    if isinstance(value, Pieces) and isinstance(expr, syntax.Where):
        _point_out(cx, expr, value, seers)
    elif isinstance(value, Piece | Pieces | Place) or not isinstance(value, Scalar | Group):
        fix = 'to show pieces, write "reveal"; to say which pass a test, add "where"'
        raise expr.error(f'"tell" says a number, a truth, a word, players or cells; {fix}')
    else:
        _say(cx, expr, value, seers)
    cx.stop()


def _say(cx: Context, expr: Expr, value: Value, seers: Num) -> None:
    with ir.when(ir.flag(KNOWING)):
        if isinstance(value, Group):
            cx.mentions.told(expr, NONE, seers)
            with value.bits.each() as n:
                cx.mentions.told(expr, loops.member(value, n), seers, is_member=True)
        else:
            cx.mentions.told(expr, value, seers)
    cx.deductions.announced(expr, value, seers)


def _point_out(cx: Context, expr: syntax.Where, passing: Pieces, seers: Num) -> None:
    """Say at which positions the pieces lie that pass, or where there are none, how many pass."""
    place = cx.place(expr.collection)
    if not all(each.ordered for each in cx.places.containers(place.ids)):
        count = syntax.Call(expr.source, expr.start, expr.end, "count", (expr,))
        _say(cx, count, Number(passing.bits.count(), 0, cx.store.size), seers)
        return
    bounds, length = convert.contents(cx, place).bounds, cx.store.length[place.n]
    from_oldest = cx.places.table(lambda spot: spot.container.counts_from_oldest)[place.n]
    with ir.when(ir.flag(KNOWING)):
        cx.mentions.told(expr, NONE, seers)
        with ir.count(length) as position:
            n = cx.store.listed(place.n, ir.select(from_oldest, position, length - 1 - position))
            passes = passing.bits.has(n)
            with ir.when(passes):
                said = Number(position + 1, 1, cx.store.size)
                cx.mentions.told(expr, said, seers, is_member=True, is_position=True)
            with cx.naming({"it": Piece(n, bounds, by_position=True)}):
                cx.deductions.tell(lambda: cx.truth(expr.condition) == passes, expr.span, seers)
