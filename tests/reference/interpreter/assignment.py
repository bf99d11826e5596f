"""Names and variables: `let`, `var`, `set`, `pay`, `reset`, `require` and `most`."""

from kibitz.language import syntax
from reference.interpreter import (
    bundles,
    cells,
    conversions,
    expressions,
    families,
    goods,
    moving,
    operators,
    setup,
)
from reference.interpreter.referee import Refused
from reference.interpreter.registry import step
from reference.interpreter.storing import fitted, restart, store
from reference.interpreter.values import (
    Bundle,
    Cell,
    Group,
    Local,
    Piece,
    Place,
    RuleError,
    is_number,
)

_BLANKS = ("0", "false", "none")  # what a piece without some state reads as
MOST_IN_A_VAR = 1_000_000


@step("let")
def let(cx, step):
    cx.scope[step["id"].name] = conversions.kept(cx, cx.value(step["value"]))


@step("var")
def var(cx, step):
    value = conversions.kept(cx, cx.single(step["value"]))
    if isinstance(value, Place | tuple):
        value = conversions.gathered(cx, value)
    cx.scope[step["id"].name] = local = Local(len(cx.world.locals))
    cx.world.locals[local.n] = _fitted_like(cx, value, value, step["value"])


def _fitted_like(cx, old, value, where):
    """A `var` keeps to the sort of its first value."""
    if isinstance(old, bool):
        return conversions.truth(cx, value)
    if isinstance(old, Bundle):
        return bundles.taken_as(cx, value)
    if isinstance(old, Group) and old.sort:
        return conversions.of_sort(cx, old.sort, value)
    if is_number(old) and abs(value := conversions.number(value)) > MOST_IN_A_VAR:
        raise RuleError("this is too large for a var", where)
    return value


@step("most")
def most(cx, step):
    if cx.least is not None and cx.number(step["value"]) < cx.least:
        raise Refused("another move makes this higher", step["value"])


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
    amount = cx.single(step["amount"])
    if isinstance(amount, Bundle | str) or "from" not in step:
        goods.pay(cx, step, bundles.taken_as(cx, amount))
        return
    amount = conversions.number(amount)
    if cx.number(step["from"]) < amount:
        raise Refused("there is too little", step)
    _write(cx, step["from"], "-", amount, step["amount"])
    if "to" in step:
        _write(cx, step["to"], "+", amount, step["amount"])


def _write(cx, target, op, value, where):
    """Set each variable, or each piece's state, that the target stands for."""

    def new(old, given=value):
        return operators.apply(cx, op, old, given, where) if op else given

    if isinstance(local := cx.scope.get(target.text), Local):
        old = cx.world.locals[local.n]
        cx.world.locals[local.n] = _fitted_like(cx, old, new(old), where)
        cx.world.changed |= local.n < cx.outer_locals and cx.world.locals[local.n] != old
        return
    if goods.write(cx, target, value, op, new, where):
        return
    if getattr(target, "name", "") == "owner" and "owner" not in cx.rules.variables:
        changing = cx.cells(target.subject)
        moving.change_owner(cx, changing, conversions.present(value, where).n, target)
        return
    if family := expressions.reference(cx, target):
        variables = [family]
    elif (declared := cx.rules.variables.get(target.name)) and declared.is_per_cell:
        variables = [families.of_cell(cx, declared, c, target) for c in cx.cells(target.subject)]
    elif declared:
        players = conversions.players(cx, cx.value(target.subject))
        variables = [families.of_player(declared, player) for player in players]
    else:
        variables = []
        subject = cx.value(target.subject)
        own = cells.piece_with(cx, subject, target.name) if isinstance(subject, Cell) else subject
        for piece in conversions.pieces(cx, own):
            lacks_it = target.name not in cx.world.kind(piece.n).component.state
            if lacks_it and isinstance(subject, Piece | Cell) and (op or where.text not in _BLANKS):
                raise RuleError(f"this piece has no {target.name}", target)
            _write_state(cx, piece, target.name, new, where)
    for one in (one for family in variables for one in families.completions(family)):
        store(cx, one, new(families.settled(cx, one)), where)
        if one.declared.is_secret:  # the move ends, unless the value came from public things
            cx.referee.maybe_end_move()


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
