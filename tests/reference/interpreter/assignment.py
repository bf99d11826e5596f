"""Names and variables: `let`, `set`, `pay`, `reset` and `require`."""

from kibitz.language import syntax
from reference.interpreter import conversions, expressions, families, operators, setup
from reference.interpreter.referee import Refused
from reference.interpreter.registry import step
from reference.interpreter.storing import fitted, restart, store
from reference.interpreter.values import Cell, Piece, RuleError

_BLANKS = ("0", "false", "none")  # what a piece without some state reads as


@step("let")
def let(cx, step):
    cx.scope[step["id"].name] = conversions.kept(cx, cx.value(step["value"]))


@step("require")
def require(cx, step):
    if not cx.truth(step["that"]):
        raise Refused(f"{step['that'].text} does not hold", step["that"])


@step("set")
def set_(cx, step):
    value = conversions.kept(cx, cx.single(step["to"]))
    _write(cx, step["variable"], step.get("op", "=")[:-1], value, step["to"])


@step("pay")
def pay(cx, step):
    amount = cx.number(step["amount"])
    if cx.number(step["from"]) < amount:
        raise Refused("there is too little", step)
    _write(cx, step["from"], "-", amount, step["amount"])
    if "to" in step:
        _write(cx, step["to"], "+", amount, step["amount"])


def _write(cx, target, op, value, where):
    """Set each variable, or each piece's state, that the target stands for."""

    def new(old):
        return operators.apply(cx, op, old, value, where) if op else value

    if family := expressions.reference(cx, target):
        variables = [family]
    elif declared := cx.rules.variables.get(target.name):
        players = conversions.players(cx, cx.value(target.subject))
        variables = [families.of_player(declared, player) for player in players]
    else:
        variables = []
        subject = cx.value(target.subject)
        for piece in conversions.pieces(cx, subject):
            lacks_it = target.name not in cx.world.kind(piece.n).component.state
            if lacks_it and isinstance(subject, Piece | Cell) and (op or where.text not in _BLANKS):
                raise RuleError(f"this piece has no {target.name}", target)
            _write_state(cx, piece, target.name, new, where)
    for one in (one for family in variables for one in families.completions(family)):
        store(cx, one, new(families.settled(cx, one)), where)


def _write_state(cx, piece, name, new, where):
    """A piece whose component has no such state is passed over."""
    world = cx.world
    if state := world.kind(piece.n).component.state.get(name):
        value = fitted(cx, state, new(world.states[name, piece.n]), where)
        world.changed |= value != world.states[name, piece.n]
        world.states[name, piece.n] = value


@step("reset")
def reset(cx, step):
    for target in step["what"]:
        if family := expressions.reference(cx, target):
            is_bare = isinstance(target, syntax.Name)
            restart(cx, families.of_player(family.declared, None) if is_bare else family)
        elif target.text == "pieces":
            cx.referee.end_move()
            setup.place_pieces(cx)
        else:
            cx.world.changed |= bool(cx.world.eliminated)
            cx.world.eliminated = frozenset()
