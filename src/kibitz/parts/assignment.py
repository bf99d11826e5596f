"""Names and variables: `let`, `set`, `pay`, `reset` and `require`."""

from __future__ import annotations

from kibitz import ir
from kibitz.errors import suggest
from kibitz.language import syntax
from kibitz.language.fixes import Fix
from kibitz.language.model import Rules, Step, Variable
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import (
    boards,
    bundles,
    cell_values,
    convert,
    families,
    hidden_goods,
    indexing,
    operators,
)
from kibitz.lowering.context import Context
from kibitz.lowering.procedures import name_value
from kibitz.lowering.registry import step
from kibitz.lowering.setup import Setup
from kibitz.lowering.values import (
    Bundle,
    Cell,
    Column,
    Family,
    Mutable,
    Piece,
    Player,
    Value,
)
from kibitz.parts import goods, locals, ownership
from kibitz.parts.goods import AN_ACCOUNT
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.expressions import as_named
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    A_BUNDLE,
    A_WHOLE_NUMBER,
    ANYTHING,
    Sort,
    Want,
)
from kibitz.wording.expressions import EVERYONES
from kibitz.wording.phrases import Phrase
from kibitz.wording.steps import Wording

_RESETS = '"reset" takes variables, or the word "pieces" or "players"'


def _check_let(checker: Checker, naming: Step) -> None:
    checker.bind(
        naming["id"], as_named(checker, checker.value(checker.allow_calls(naming["value"])))
    )


@step(
    "let",
    Syntax({"id": Form.NAME, "value": Form.VALUE}, ("id", "value")),
    StepMeaning(check=_check_let),
    Phrase("let {id} be {value}"),
)
def let(cx: Context, naming: Step) -> None:
    with cx.secrecy.watching() as secrets:
        value = cx.saved.keep(cx, hidden_goods.as_named(cx, naming["value"]), naming["value"])
    name_value(cx, naming["id"], value, secrets, naming["value"])


_SET = {"variable": Form.VALUE, "to": Form.VALUE}


def _check_target(checker: Checker, target: Expr) -> Variable | None:
    """Check what a step sets, and return the variable or state that it names."""
    named, rules = target, checker.rules
    while isinstance(named, syntax.Index):
        named = named.subject
    name = getattr(named, "name", "")
    variable = rules.variables.get(name)
    if name in rules.goods and name not in checker.scope:
        variable = Variable(name, target.span, ())
    elif isinstance(named, syntax.Attribute):
        if not (variable and (variable.takes_player or variable.is_per_cell)):
            variable = checker.states.get(name)
        if named is target and _is_owner(rules, name):
            variable = Variable(name, target.span, (), "player")
            checker.fill(types.CELL)
    elif not isinstance(named, Name):
        variable = None
    if variable is None:
        checker.report(target, f'"{target.text}" is not a variable{_why_not(checker, name)}')
    else:
        checker.value(target)
        checker.note().fills.update([variable.name] * variable.is_secret)
    return variable


def _is_owner(rules: Rules, name: str) -> bool:
    return name == "owner" and name not in rules.variables and bool(rules.boards)


def _why_not(checker: Checker, name: str) -> str:
    rules = checker.rules
    if name in checker.scope:
        return '; a name from "let" or "choose" never changes, but one from "var" can'
    if name in rules.variables:
        return f'; "{name}" is shared by everyone, so give it "per: player" for one each'
    if name in rules.numbers:
        return "; numbers stay the same all game"
    if name in rules.catalog.bundles:
        fix = f'pay a definition such as "price(c): c.{name}", and let abilities change that'
        return f"; what is printed on a piece never changes, so {fix}"
    if name in rules.catalog.property_types:
        return "; properties are printed on a piece, and only its state can change"
    changeable = [*rules.numbers, *rules.definitions] if rules.catalog.abilities else []
    known = [*rules.variables, *checker.states, *rules.goods, *changeable]
    return suggest(name, known) or '; add it to "variables"'


def _check_set(checker: Checker, setting: Step) -> None:
    target, source = setting["variable"], checker.allow_calls(setting["to"])
    if isinstance(target, Name) and (
        naming := getattr(checker.scope.get(target.name), "local", None)
    ):
        locals.check_given(checker, naming, checker.value(source), setting.get("op", "=")[:-1])
        return
    variable = _check_target(checker, target)
    is_plain = variable and (setting.get("op", "=") == "=" or variable.type == "number")
    checker.expect(source, types.want_of(variable) if variable and is_plain else ANYTHING)


def _set_in_words(words: Wording, setting: Step) -> str:
    forms = {"+=": "add {1} to {0}", "-=": "take {1} from {0}", "*=": "multiply {0} by {1}"}
    form = forms.get(setting.get("op"), "set {0} to {1}")
    return form.format(words.value(setting["variable"]), words.value(setting["to"]))


@step(
    "set",
    Syntax(_SET, tuple(_SET), "variable", {"to": "to"}),
    StepMeaning(check=_check_set),
    _set_in_words,
)
def set_(cx: Context, setting: Step) -> None:
    target, op = setting["variable"], setting.get("op", "=")[:-1]
    is_local = isinstance(target, Name) and isinstance(cx.scope.get(target.name), Mutable)
    (locals.assign if is_local else assign)(cx, target, op, setting["to"])


_AN_AMOUNT = Want(A_WHOLE_NUMBER.sort | A_BUNDLE.sort, "a number or an amount of goods")
_PAY = {"amount": Form.VALUE, "from": Form.VALUE, "to": Form.VALUE}


def _check_pay(checker: Checker, payment: Step) -> None:
    amount = checker.expect(
        payment["amount"], _AN_AMOUNT if checker.rules.goods else A_WHOLE_NUMBER
    ).single
    is_goods = amount.may_be(Sort.BUNDLE | Sort.WORD) and bool(checker.rules.goods)
    if is_goods and amount.may_be(Sort.WHOLE) and "from" in payment:  # where it comes from decides
        is_goods = checker.value(payment["from"]).may_be(AN_ACCOUNT.sort)
    if is_goods:
        checker.note(does=Does.ASK if any(h.wild for h in checker.rules.holdings) else Does.NOTHING)
        for account in filter(None, (payment.get("from"), payment.get("to"))):
            checker.expect(account, AN_ACCOUNT)
        return
    if "from" not in payment:
        fix = ', or say of what, as in "2 wood"' * bool(checker.rules.goods)
        checker.report(payment, f'"pay" needs "from"{fix}')
    for target in filter(None, (payment.get("from"), payment.get("to"))):
        _check_target(checker, target)


@step(
    "pay",
    Syntax(_PAY, ("amount",), "amount", {"from": "from", "to": "to"}),
    StepMeaning(does=Does.REFUSE, check=_check_pay),
    Phrase("pay {amount}", {"from": " from {}", "to": " to {}"}),
)
def pay(cx: Context, payment: Step) -> None:
    with cx.secrecy.watching() as secrets:
        value = convert.single(cx, cx.value(payment["amount"]), payment["amount"])
    cx.secrecy.publish(secrets, payment["amount"].span)
    if isinstance(value, Bundle) or bundles.are_goods(cx, value) or "from" not in payment:
        goods.pay(cx, payment, convert.bundle(cx, value, payment["amount"]))
        return
    amount = convert.whole(cx, value, payment["amount"])
    short = cx.whole(payment["from"]).n < amount.n
    cx.refuse_if(short, f"there is not enough {payment['from'].text}", payment.span)
    _write(cx, payment["from"], "-", amount, payment["amount"])
    if "to" in payment:
        _write(cx, payment["to"], "+", amount, payment["amount"])


def assign(cx: Context, target: Expr, op: str, source: Expr) -> None:
    if family := cx.secret_variables.family(target):
        cx.secret_variables.assign(target, family, op, source)
        return
    with cx.secrecy.watching() as secrets:
        value = convert.single(cx, cx.value(source), source)
    cx.secrecy.publish(secrets, source.span)
    with cx.secrecy.watching() as secrets:  # a hidden good is looked at only as it is counted
        _write(cx, target, op, value, source)
    hands = {each.container.name for each in cx.hidden_goods.values()}
    hands |= {each.shape.name for each in cx.screens.boards}  # which piece is changed would tell
    cx.secrecy.publish([each for each in secrets if each.container in hands], source.span)


def _write(cx: Context, target: Expr, op: str, value: Value, source: Expr) -> None:
    def write(variable: Variable, instance: ir.Num, old: Value) -> None:
        new = operators.apply(cx, op, old, value, target, source) if op else value
        cx.variables.write(variable, instance, new, source)

    def write_one(one: Family) -> None:
        instance = families.instance(one)
        assert instance is not None and isinstance(one.declared, Variable)
        if one.declared.is_secret:
            raise target.error(
                f'"{target.text}" is secret, so set it with "=", one player at a time'
            )
        write(one.declared, instance, cx.variables.read(one.declared, instance))

    if goods.write(cx, target, op, value, source):
        return
    if isinstance(target, syntax.Attribute) and _is_owner(cx.rules, target.name) and not op:
        ownership.give(cx, target, value, source)
        return
    family = indexing.reference(cx, target)
    if family is not None and isinstance(family.declared, Variable):
        for each in families.completions(family):
            write_one(each)
    elif isinstance(target, syntax.Attribute) and target.name in cx.piece_states:
        subject = cx.value(target.subject)
        if isinstance(subject, Column | Player):
            raise convert.mismatch(subject, "a piece or several", target.subject)
        if isinstance(subject, Cell):
            subject = cell_values.piece_with(cx, subject, target.name)
        pieces = convert.pieces(cx, subject, target.subject)
        state, bits = cx.piece_states.declared[target.name], pieces.bits
        may_be_shape = pieces.bounds.possible & cx.catalog.shaped and not cx.is_first_pass
        if may_be_shape and target.name in cx.piece_states.ways:
            raise target.error(
                'a piece with a shape is turned only by "lay", which sees that it fits'
            )
        lacking = ir.Bits.of(pieces.bounds.possible & ~cx.piece_states.carriers[target.name])
        if lacking.constant and (op or not cx.variables.is_blank(state, value)):
            if isinstance(subject, Piece):
                message = f'this piece has no {target.name}; give its component that "state"'
                cx.fail_if((bits & lacking).any(), message, target.span)
            else:
                bits -= lacking
                cx.fixes.add(Fix.STATE_CARRIERS)
        with bits.each() as piece:
            old = cx.variables.read_state(target.name, Piece(piece, pieces.bounds))
            write(state, piece, old)
    elif isinstance(target, syntax.Attribute) and target.name in cx.rules.variables:
        variable, subject = cx.rules.variables[target.name], cx.value(target.subject)
        if variable.is_per_cell and boards.of_value(cx, subject):
            cells = convert.cells(cx, subject, target.subject)
            with cells.bits.each() as cell:
                family = indexing.of_cell(cx, variable, Cell(cell, cells.board), target.subject)
                for each in families.completions(family):
                    write_one(each)
            return
        with convert.players(cx, subject, target.subject).bits.each() as seat:
            for each in families.completions(families.of_player(variable, Player(seat))):
                write_one(each)
    else:
        raise target.error(f'"{target.text}" cannot be set like this')


def _check_reset(checker: Checker, resetting: Step) -> None:
    for target in resetting["what"]:
        if target.text == "pieces":
            checker.fill(types.PLACE)
            checker.note(does=Does.STOP)
        elif target.text != "players":
            with checker.trying():
                is_variable = isinstance(checker.value(target).declared, Variable)
            if not is_variable:
                checker.report(target, _RESETS)


@step(
    "reset",
    Syntax({"what": Form.VALUES}, ("what",), "what"),
    StepMeaning(check=_check_reset),
    Phrase("put {what} back as at the start", whose=EVERYONES),
)
def reset(cx: Context, resetting: Step) -> None:
    for target in resetting["what"]:
        family = indexing.reference(cx, target)
        if family is not None and isinstance(family.declared, Variable):
            only = None if isinstance(target, Name) else family
            cx.variables.reset(family.declared, only, target)
        elif target.text == "pieces":
            cx.stop()
            cx.secrecy.hide()
            cx.shared(Setup).reset_pieces()
        elif target.text == "players":
            out = cx.eliminations.out
            with ir.when(out[0]):
                cx.change()
                out[0] = 0
        else:
            raise target.error(_RESETS)
