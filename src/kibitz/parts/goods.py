"""Goods changing hands: `gain`, paying a bundle, and `affords`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.model import Holding, Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Call, Expr, Name
from kibitz.lowering import (
    bundles,
    convert,
    hidden_goods,
    indexing,
    operators,
    synthetic,
)
from kibitz.lowering.context import Context
from kibitz.lowering.registry import builtin, function, step
from kibitz.lowering.values import (
    Bundle,
    ListValue,
    Number,
    Truth,
    Value,
)
from kibitz.parts.accounts import Account, each_good, hand_over
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import StepMeaning
from kibitz.semantics.types import (
    A_BUNDLE,
    Sort,
    Type,
    Want,
)
from kibitz.wording.english import spaced
from kibitz.wording.phrases import Phrase

AN_ACCOUNT = Want(Sort.BUNDLE | Sort.PLAYER, "a player or a holding")


def _check_goods(checker: Checker, where: Expr | Step) -> None:
    if not checker.rules.goods:
        checker.report(where, 'this game has no "goods" section')


@builtin(Type(Sort.LIST, types.GOOD), "goods", later=True)
def goods(cx: Context, name: Name) -> ListValue:
    if not cx.rules.goods:
        raise name.error('this game has no "goods" section')
    return ListValue(tuple(map(cx.words.constant, cx.rules.goods)))


def published(cx: Context, expr: Expr) -> Bundle:
    """A bundle that is about to change a holding, for all to see."""
    with cx.secrecy.watching() as secrets:
        found = convert.bundle(cx, cx.value(expr), expr)
    cx.secrecy.publish(secrets, expr.span)
    return found


def _check_gain(checker: Checker, gaining: Step) -> None:
    if checker.rules.goods:
        checker.every_key(gaining)
    else:
        checker.report(gaining, 'no step or procedure "gain"; to gain goods, add a "goods" section')


@step(
    "gain",
    Syntax(
        dict.fromkeys(("goods", "from", "to"), Form.VALUE),
        ("goods",),
        "goods",
        {"from": "from", "to": "to"},
    ),
    StepMeaning({"goods": A_BUNDLE, "from": AN_ACCOUNT, "to": AN_ACCOUNT}, check=_check_gain),
    Phrase("gain {goods}", {"from": " from {}", "to": ", for {}"}),
    later=True,
)
def gain(cx: Context, gaining: Step) -> None:
    where = gaining["goods"]
    if cx.hidden_goods and _takes_unseen(cx, gaining):
        return
    wanted, taker = published(cx, where), Account.named(cx, gaining.get("to"), gaining)
    source = Account.named(cx, gaining["from"], gaining) if "from" in gaining else taker.supply
    source.look()
    for good, most in each_good(cx, wanted):
        count = most = taker.fitting(good, most)
        if "from" in gaining or good in source.holdings:
            count = bundles.smaller(count, source.amount(good))
        source.take(good, count, where)
        if hidden := source.hidden(good):
            with ir.when(count.n < most.n):
                hidden.has_none(source.seat, good)
        taker.add(good, count, where)


def _takes_unseen(cx: Context, gaining: Step) -> bool:
    """Lower `gain: random(victim.stock) from victim`, if this is that and the goods are hidden."""
    where = gaining["goods"]
    if not (isinstance(where, Call) and where.name == "random" and "from" in gaining):
        return False
    if not (hand := hidden_goods.hand_of(cx, where.arguments[0])):
        return False
    goods, victim = hand
    source, taker = (Account.named(cx, gaining.get(key), gaining) for key in ("from", "to"))
    if any(each.hidden(goods.holding.goods[0]) is not goods for each in (source, taker)):
        return False
    message = f'"from" should be the player whose {goods.holding.name} this is'
    cx.fail_if(source.seat != victim, message, where.span)
    goods.take_at_random(victim, taker.seat, where)
    return True


@dataclass(frozen=True)
class _Payment:
    """The way to pay that uses as little as it can of the wild good."""

    is_possible: Num
    paid: Bundle
    wild: str
    spare: Number  # of the wild good, after that


def _payment(cx: Context, cost: Bundle, payer: Account) -> _Payment:
    payer.look()
    wild = next((each.wild for each in payer.holdings.values() if each.wild), "")
    if not wild:
        return _Payment(bundles.covers(payer.bundle, cost), cost, "", bundles.EMPTY)
    paid, missing, is_possible = (
        dict.fromkeys(cx.rules.goods, bundles.EMPTY),
        ir.total([]),
        ir.total([1]),
    )
    for good, count in each_good(cx, cost):
        if good not in payer.holdings[wild].goods:
            paid[good], is_possible = count, is_possible & (count.n <= payer.amount(good).n)
        else:
            paid[good] = (
                bundles.EMPTY if good == wild else bundles.smaller(count, payer.amount(good))
            )
            missing = missing + count.n - paid[good].n
    held = payer.amount(wild)
    paid[wild] = Number(missing, 0, held.high)
    spare = Number(held.n - missing, 0, held.high)
    return _Payment(is_possible & (spare.n >= 0), Bundle(tuple(paid.values())), wild, spare)


def pay(cx: Context, payment: Step, cost: Bundle) -> None:
    where, payer = payment["amount"], Account.named(cx, payment.get("from"), payment)
    payee = Account.named(cx, payment["to"], payment) if "to" in payment else None
    way = _payment(cx, cost, payer)
    cx.refuse_if(way.is_possible == 0, f"there is not enough to pay {where.text}", payment.span)
    paid = way.paid
    if way.wild:
        pairs = zip(cx.rules.goods, paid.counts, strict=True)
        replaceable = payer.holdings[way.wild].goods
        plain = Bundle(
            tuple(n if g in replaceable and g != way.wild else bundles.EMPTY for g, n in pairs)
        )
        prompt = f"Pay {spaced(way.wild)} in place of any of these?"
        if any(each_good(cx, plain)):
            amount = bundles.EMPTY, way.spare
            kept = synthetic.choose(
                cx, "wild_for", payment.span, prompt, lambda: plain, amount=amount
            )
            assert isinstance(kept, Bundle)
            more = bundles.of_good(cx, cx.words.constant(way.wild), bundles.total(cx, kept, where))
            paid = bundles.combine(
                cx, "+", bundles.combine(cx, "-", paid, kept, where), more, where
            )
    hand_over(cx, paid, payer, payee, where)


def _check_affords(checker: Checker, call: Call) -> Type:
    _check_goods(checker, call)
    checker.expect(call.arguments[0], A_BUNDLE)
    return types.TRUTH


@function("affords(bundle)", _check_affords, words="you can pay {}", later=True)
def affords(cx: Context, call: Call) -> Truth:
    cost = convert.bundle(cx, cx.value(call.arguments[0]), call.arguments[0])
    return Truth(_payment(cx, cost, Account.named(cx, None, call)).is_possible)


def write(cx: Context, target: Expr, op: str, value: Value, source: Expr) -> bool:
    """Set a holding, or one good of a player or a holding. Gives whether the target is such."""
    rules, name = cx.rules, getattr(target, "name", "")
    subject = target.subject if isinstance(target, syntax.Attribute) else None
    if name not in rules.goods and not isinstance(rules.variables.get(name), Holding):
        family = (
            indexing.reference(cx, target)
            if isinstance(target, syntax.Index) and rules.goods
            else None
        )
        if not (family and isinstance(family.declared, Holding) and family.indexes[-1] is None):
            return False
    for account in _accounts(cx, target, subject):
        if name in rules.goods:
            new = (
                operators.apply(cx, op, account.amount(name), value, target, source)
                if op
                else value
            )
            account.set(name, convert.whole(cx, new, source), source)
            continue
        given = value if op == "*" else convert.bundle(cx, value, source)
        for position, good in enumerate(rules.goods):
            part = given.counts[position] if isinstance(given, Bundle) else given
            if not (op and op != "*" and isinstance(part, Number) and part.high == 0):
                new = (
                    operators.apply(cx, op, account.amount(good), part, target, source)
                    if op
                    else part
                )
                account.set(good, convert.whole(cx, new, source), source)
    return True


def _accounts(cx: Context, target: Expr, subject: Expr | None) -> Iterator[Account]:
    """Each that a target names. What is written meanwhile runs once for each of several players."""
    name = getattr(target, "name", "")
    holding = cx.rules.goods.get(name) or cx.rules.variables.get(name)
    if subject is not None and (name not in cx.rules.goods or not indexing.reference(cx, subject)):
        seats = convert.players(cx, cx.value(subject), subject).bits
    elif isinstance(target, Name) and holding and holding.is_per_player:
        seats = Bits([1 << cx.me.n]) if cx.me else Bits.of((1 << cx.players) - 1)
    elif isinstance(target, Name):
        seats = Bits.of(1)
    else:
        yield Account.named(cx, subject or target, target)
        return
    assert isinstance(holding, Holding)
    with seats.each() as seat:
        yield Account.of_holding(cx, holding, seat)
