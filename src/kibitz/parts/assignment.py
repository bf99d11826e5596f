"""Names and variables: `let`, `set`, `pay`, `reset` and `require`."""

from __future__ import annotations

from kibitz import ir
from kibitz.errors import suggest
from kibitz.language import syntax
from kibitz.language.fixes import Fix
from kibitz.language.model import Step, Variable
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import actions, convert, families, keeping, operators
from kibitz.lowering.context import Context
from kibitz.lowering.registry import step
from kibitz.lowering.results import Results
from kibitz.lowering.setup import Setup
from kibitz.lowering.values import Cell, Column, Family, Piece, Player, Secret, Value


def name_value(cx: Context, name: Name, value: Value, secrets: list[Secret], where: Expr) -> None:
    cx.secrecy.derive(value, secrets)
    cx.bind(name, value)
    cx.secrecy.hold(secrets, keeping.registers(cx.scope[name.name]), where.span)


@step("let", Syntax({"id": Form.NAME, "value": Form.VALUE}, ("id", "value")))
def let(cx: Context, naming: Step) -> None:
    with cx.secrecy.watching() as secrets:
        value = cx.keeper.keep(cx, cx.value(naming["value"]), naming["value"])
    name_value(cx, naming["id"], value, secrets, naming["value"])


_SET = {"variable": Form.VALUE, "to": Form.VALUE}


@step("set", Syntax(_SET, tuple(_SET), "variable", {"to": "to"}))
def set_(cx: Context, setting: Step) -> None:
    assign(cx, setting["variable"], setting.get("op", "=")[:-1], setting["to"])


_PAY = {"amount": Form.VALUE, "from": Form.VALUE, "to": Form.VALUE}


@step("pay", Syntax(_PAY, ("amount", "from"), "amount", {"from": "from", "to": "to"}))
def pay(cx: Context, payment: Step) -> None:
    with cx.secrecy.watching() as secrets:
        amount = cx.whole(payment["amount"])
    cx.secrecy.publish(secrets, payment["amount"].span)
    short = cx.whole(payment["from"]).n < amount.n
    cx.refuse_if(short, f"there is not enough {payment['from'].text}", payment.span)
    _write(cx, payment["from"], "-", amount, payment["amount"])
    if "to" in payment:
        _write(cx, payment["to"], "+", amount, payment["amount"])


def assign(cx: Context, target: Expr, op: str, source: Expr) -> None:
    with cx.secrecy.watching() as secrets:
        value = convert.single(cx, cx.value(source), source)
    cx.secrecy.publish(secrets, source.span)
    _write(cx, target, op, value, source)


def _write(cx: Context, target: Expr, op: str, value: Value, source: Expr) -> None:
    def write(variable: Variable, instance: ir.Num, old: Value) -> None:
        new = operators.apply(cx, op, old, value, target, source) if op else value
        cx.variables.write(variable, instance, new, source)

    def write_one(one: Family) -> None:
        instance = families.instance(one)
        assert instance is not None and isinstance(one.declared, Variable)
        write(one.declared, instance, cx.variables.read(one.declared, instance))

    family = families.reference(cx, target)
    if family is not None and isinstance(family.declared, Variable):
        for each in families.completions(family):
            write_one(each)
    elif isinstance(target, syntax.Attribute) and cx.variables.states_named(target.name):
        subject = cx.value(target.subject)
        if isinstance(subject, Column | Player):
            raise convert.mismatch(subject, "a piece or several", target.subject)
        subject = convert.piece_at(cx, subject) if isinstance(subject, Cell) else subject
        pieces = convert.pieces(cx, subject, target.subject)
        state, bits = cx.variables.states[target.name], pieces.bits
        lacking = ir.Bits.of(pieces.stock.possible & ~cx.variables.carriers[target.name])
        if lacking.constant and (op or not cx.variables.is_blank(state, value)):
            if isinstance(subject, Piece):
                message = f'this piece has no {target.name}; give its component that "state"'
                cx.fail_if((bits & lacking).any(), message, target.span)
            else:
                bits -= lacking
                cx.fixes.add(Fix.STATE_CARRIERS)
        with bits.each() as piece:
            old = cx.variables.read_state(target.name, Piece(piece, pieces.stock))
            write(state, piece, old)
    elif isinstance(target, syntax.Attribute) and _is_per_player(cx, target.name):
        with convert.players(cx, cx.value(target.subject), target.subject).bits.each() as seat:
            variable = cx.rules.variables[target.name]
            for each in families.completions(families.of_player(variable, Player(seat))):
                write_one(each)
    else:
        raise target.error(f'"{target.text}" is not a variable{_why_not(cx, target)}')


def _is_per_player(cx: Context, name: str) -> bool:
    return name in cx.rules.variables and any(a.is_player for a in cx.rules.variables[name].axes)


def _why_not(cx: Context, target: Expr) -> str:
    name = getattr(target, "name", "")
    if name in cx.scope:
        return '; a name from "let" or "choose" never changes'
    if name in cx.rules.variables:
        return f'; "{name}" is shared by everyone, so give it "per: player" for one each'
    if name in cx.rules.numbers:
        return "; numbers stay the same all game"
    if name in cx.catalog.property_types:
        return "; properties are printed on a piece, and only its state can change"
    return suggest(name, [*cx.rules.variables, *cx.variables.states]) or '; add it to "variables"'


@step("reset", Syntax({"what": Form.VALUES}, ("what",), "what"))
def reset(cx: Context, resetting: Step) -> None:
    for target in resetting["what"]:
        family = families.reference(cx, target)
        if family is not None and isinstance(family.declared, Variable):
            only = None if isinstance(target, Name) else family
            cx.variables.reset(family.declared, only, target)
        elif target.text == "pieces":
            cx.stop()
            cx.secrecy.shown.clear()
            cx.shared(Setup).reset_pieces()
        elif target.text == "players":
            out = cx.shared(Results).out
            with ir.when(out[0]):
                cx.change()
                out[0] = 0
        else:
            raise target.error('"reset" takes variables, or the word "pieces" or "players"')


@step("require", Syntax({"that": Form.VALUE, "else": Form.TEXT}, ("that",), "that"))
def require(cx: Context, rule: Step) -> None:
    fails = cx.truth(rule["that"]) == 0
    cx.requirements.add(cx.code(actions.requirement(rule), rule["that"].span))
    cx.refuse_if(fails, actions.requirement(rule), rule["that"].span)
