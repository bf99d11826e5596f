"""Steps that are written on pieces: `run`, `trigger` and `this`."""

from __future__ import annotations

from kibitz import ir
from kibitz.errors import suggest_or_list
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Attribute, Name
from kibitz.lowering import convert, effects, properties, sequences
from kibitz.lowering.context import Context
from kibitz.lowering.registry import builtin, step
from kibitz.lowering.values import Effect, Piece, Pieces
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import StepMeaning
from kibitz.semantics.sizes import MAX_DEPTH, default_depth
from kibitz.semantics.types import (
    A_PIECE,
    A_WHOLE_NUMBER,
    SOME_PIECES,
    Sort,
    Want,
)
from kibitz.wording.english import possessive, worded
from kibitz.wording.phrases import Phrase
from kibitz.wording.steps import Wording


@builtin(types.PIECE, "this")
def this(cx: Context, name: Name) -> Piece:
    if cx.this is None:
        raise name.error('"this" has a meaning only in an effect or a starting state')
    return cx.this


_RUN = {"effect": Form.VALUE, "as": Form.VALUE, "max_depth": Form.VALUE}


def _check_run(checker: Checker, running: Step) -> None:
    effect = checker.expect(
        running["effect"], Want(Sort.EFFECT, "an effect, such as card.on_play,")
    )
    checker.keys(running, "as", "max_depth")
    known = checker.rules.catalog.effect_names
    for name in sorted(known & (effect.single.names or known)):
        checker.use(f"effect {name}")


def _run_in_words(words: Wording, running: Step) -> str:
    if not isinstance(effect := running["effect"], Attribute):
        return f"carry out {words.value(effect)}"
    words.cited[effect.name] = None
    return f'carry out {possessive(words.value(effect.subject))} "{worded(effect.name)}" effect'


@step(
    "run",
    Syntax(_RUN, ("effect",), "effect"),
    StepMeaning({"as": A_PIECE, "max_depth": A_WHOLE_NUMBER}, check=_check_run),
    _run_in_words,
)
def run(cx: Context, running: Step) -> None:
    expr = running["effect"]
    effect = convert.single(cx, cx.value(expr), expr)
    if not isinstance(effect, Effect):
        raise convert.mismatch(effect, "an effect, such as card.on_play,", expr)
    bearer = cx.value(running["as"]) if "as" in running else effect.kind.about
    if bearer is not None and not isinstance(bearer, Piece):
        raise convert.mismatch(bearer, "a piece", running["as"])
    _run(cx, running, effect, bearer)


_TRIGGER = {"ability": Form.NAME, "of": Form.VALUE, "max_depth": Form.VALUE}


def _check_trigger(checker: Checker, triggering: Step) -> None:
    name, known = triggering["ability"], sorted(checker.rules.catalog.effect_names)
    if name.name in known:
        checker.use(f"effect {name.name}")
    else:
        checker.report(
            name, f'no piece has an effect "{name.name}"{suggest_or_list(name.name, known)}'
        )
    checker.look_at(checker.expect(triggering["of"], SOME_PIECES))
    checker.keys(triggering, "max_depth")


@step(
    "trigger",
    Syntax(_TRIGGER, ("ability", "of"), "ability", {"of": "of"}),
    StepMeaning({"max_depth": A_WHOLE_NUMBER}, check=_check_trigger),
    Phrase("carry out the {ability} effect of each piece in {of}"),
)
def trigger(cx: Context, triggering: Step) -> None:
    name, where = triggering["ability"], triggering["of"]
    pieces = cx.pieces(where)
    cx.secrecy.notice(pieces.bounds, where)
    able = sum(kind.mask for kind in cx.catalog.kinds if name.name in kind.effects)
    bearers = Pieces(pieces.bits & ir.Bits.of(able), pieces.bounds)
    cx.note_order(bearers)
    (visit,) = sequences.visits(cx, bearers, where)
    with visit.body() as piece, cx.secrecy.looping(triggering):
        assert isinstance(piece, Piece)
        _run(cx, triggering, Effect(name.name, properties.kind_of(cx, piece)), piece)


def _run(cx: Context, step: Step, effect: Effect, bearer: Piece | None) -> None:
    allowed = cx.whole(step["max_depth"]).n if "max_depth" in step else default_depth(cx.rules)
    if not isinstance(allowed, int) or not 1 <= allowed <= MAX_DEPTH:
        raise step.error(f'"max_depth" should be a fixed number from 1 to {MAX_DEPTH}')
    effects.run(cx, effect, bearer, step.span, allowed)
