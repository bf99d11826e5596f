"""Steps that are written on pieces: `run`, `trigger` and `this`."""

from __future__ import annotations

from kibitz import ir
from kibitz.errors import suggest_or_list
from kibitz.language.components import Kind
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Name
from kibitz.lowering import attributes, convert, sequences
from kibitz.lowering.context import Context
from kibitz.lowering.registry import builtin, step
from kibitz.lowering.values import Effect, Piece, Pieces

MAX_DEPTH = 8


@builtin("this")
def this(cx: Context, name: Name) -> Piece:
    if cx.this is None:
        raise name.error('"this" has a meaning only in an effect or a starting state')
    return cx.this


_RUN = {"effect": Form.VALUE, "as": Form.VALUE, "max_depth": Form.VALUE}


@step("run", Syntax(_RUN, ("effect",), "effect"))
def run(cx: Context, running: Step) -> None:
    expr = running["effect"]
    effect = convert.single(cx, cx.value(expr), expr)
    if not isinstance(effect, Effect):
        raise convert.mismatch(effect, "an effect, such as card.on_play,", expr)
    bearer = cx.value(running["as"]) if "as" in running else effect.kind.about
    if bearer is not None and not isinstance(bearer, Piece):
        raise convert.mismatch(bearer, Piece.noun, running["as"])
    _run(cx, running, effect, bearer)


_TRIGGER = {"ability": Form.NAME, "of": Form.VALUE, "max_depth": Form.VALUE}


@step("trigger", Syntax(_TRIGGER, ("ability", "of"), "ability", {"of": "of"}))
def trigger(cx: Context, triggering: Step) -> None:
    name, where = triggering["ability"], triggering["of"]
    declared = sorted(cx.catalog.effect_names)
    if name.name not in declared:
        raise name.error(
            f'no piece has an effect "{name.name}"{suggest_or_list(name.name, declared)}'
        )
    pieces = cx.pieces(where)
    cx.secrecy.notice(pieces.stock, where)
    able = sum(kind.mask for kind in cx.catalog.kinds if name.name in kind.effects)
    bearers = Pieces(pieces.bits & ir.Bits.of(able), pieces.stock)
    (visit,) = sequences.visits(cx, bearers, where)
    with visit.body() as piece:
        assert isinstance(piece, Piece)
        _run(cx, triggering, Effect(name.name, attributes.kind_of(cx, piece)), piece)


def _run(cx: Context, step: Step, effect: Effect, bearer: Piece | None) -> None:
    allowed = cx.whole(step["max_depth"]).n if "max_depth" in step else 2
    if not isinstance(allowed, int) or not 1 <= allowed <= MAX_DEPTH:
        raise step.error(f'"max_depth" should be a fixed number from 1 to {MAX_DEPTH}')
    # Kinds whose effects read the same share one copy of the code.
    alike: dict[str, list[Kind]] = {}
    for kind in (cx.catalog.kinds[option] for option in effect.kind.options):
        if effect.name in kind.effects:
            alike.setdefault(kind.effects[effect.name][0].value, []).append(kind)
    too_deep = sum(call.startswith("effect ") for call in cx.calls) >= allowed
    if bearer is not None:
        cx.keeper.piece(bearer)
    with ir.switch(effect.kind.n) as by_kind:
        for kinds in alike.values():
            with by_kind.case(*(kind.index for kind in kinds)):
                if too_deep:
                    cx.fail_if(
                        1,
                        f'effects go more than {allowed} deep; raise "max_depth" if that is meant',
                        step.span,
                    )
                    continue
                for kind in kinds:
                    cx.trace(kind.effects[effect.name][0].span, effect.kind.n == kind.index)
                with cx.within(scope={}, this=bearer, calls=(*cx.calls, f"effect {effect.name}")):
                    cx.run(kinds[0].effects[effect.name][1])
