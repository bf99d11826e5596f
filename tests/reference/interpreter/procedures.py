"""Procedures and effects."""

from reference.interpreter import abilities, attributes, claims, conversions
from reference.interpreter.registry import step
from reference.interpreter.values import RuleError


class _Return(Exception):
    def __init__(self, value):
        self.value = value


@step("do")
def do(cx, step):
    call(cx, step["procedure"])


def call(cx, use):
    """Gives what the procedure returns."""
    procedure, result = cx.rules.procedures[use.name], None
    given = [conversions.kept(cx, cx.value(argument)) for argument in use.children()]
    if abilities.is_replaced(cx, use.name, given):
        return None
    names = [parameter.name for parameter in procedure.parameters]
    try:
        cx.but(scope=dict(zip(names, given, strict=True))).run(procedure.steps)
    except _Return as returning:
        result = returning.value
    claims.carry_out(cx, result)
    abilities.fire(cx, f"after {use.name}", given)
    return result


@step("return")
def return_(cx, step):
    raise _Return(conversions.kept(cx, cx.value(step["value"])) if "value" in step else None)


@step("nothing")
def nothing(cx, step):
    pass


@step("run")
def run(cx, step):
    effect = cx.single(step["effect"])
    _run_effect(cx, step, effect.steps, cx.value(step["as"]) if "as" in step else effect.bearer)


@step("trigger")
def trigger(cx, step):
    pieces = cx.pieces(step["of"])
    for effect in [attributes.of_piece(cx, piece, step["ability"].name) for piece in pieces]:
        _run_effect(cx, step, effect.steps, effect.bearer)


def _run_effect(cx, step, steps, bearer):
    if steps is None:
        return
    has_abilities = any(each.abilities for each in cx.rules.catalog.components.values())
    usual = abilities.MAX_DEPTH if has_abilities else 16
    if cx.effect_depth >= (cx.number(step["max_depth"]) if "max_depth" in step else usual):
        raise RuleError("effects go too deep", step)
    cx.but(scope={}, this=bearer, effect_depth=cx.effect_depth + 1).run(steps)
