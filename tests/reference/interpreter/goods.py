"""Goods changing hands: `gain`, `pay`, `affords` and `trade`."""

from dataclasses import dataclass

from kibitz.language import syntax
from kibitz.language.model import Holding
from reference.interpreter import bundles, conversions, expressions, families, flow, moving, several
from reference.interpreter.referee import Refused
from reference.interpreter.registry import builtin, function, step
from reference.interpreter.storing import store_at
from reference.interpreter.values import Player, RuleError


@dataclass
class Account:
    """One holding, or all that a player has."""

    cx: object
    holdings: dict  # by good
    player: Player | None = None

    def __getitem__(self, good):
        if good not in self.holdings:
            return 0
        return self.cx.world.variables[bundles.key(self.holdings[good], self.player, good)]

    def set(self, good, count, where):
        if holding := self.holdings.get(good):
            store_at(self.cx, holding, bundles.key(holding, self.player, good), count, where)
        elif count > 0:
            raise RuleError(f"there is no place for {good}", where)

    def add(self, good, count, where):
        self.set(good, self[good] + count, where)

    def fitting(self, good, count):
        holding = self.holdings.get(good)
        return min(count, holding.high - self[good]) if holding and holding.is_capped else count

    def supply(self):
        found = {g: self.cx.rules.variables.get(each.supply) for g, each in self.holdings.items()}
        return Account(self.cx, {g: each for g, each in found.items() if each and g in each.goods})


def _holding(cx, holding, player=None):
    return Account(cx, dict.fromkeys(holding.goods, holding), player)


def _account(cx, expr):
    if family := expr and expressions.reference(cx, expr):
        return _holding(cx, family.declared, families.holder(family))
    return Account(cx, cx.rules.goods, cx.present(expr) if expr else cx.me)


@builtin("goods")
def goods(cx, name):
    return tuple(cx.rules.goods)


@step("gain")
def gain(cx, step):
    where = step["goods"]
    if (wanted := _drawn_blind(cx, step)) is None:
        wanted = bundles.taken_as(cx, cx.value(where))
    taker = _account(cx, step.get("to"))
    source = _account(cx, step["from"]) if "from" in step else taker.supply()
    for good, count in wanted.items():
        is_limited = "from" in step or good in source.holdings
        taken = taker.fitting(good, min(count, source[good]) if is_limited else count)
        source.add(good, -taken, where)
        taker.add(good, taken, where)


def _drawn_blind(cx, step):
    """For `gain: random(victim.stock) from victim` of a hidden holding: the good, as a bundle."""
    call, world = step["goods"], cx.world
    if not (isinstance(call, syntax.Call) and call.name == "random" and "from" in step):
        return None
    family = expressions.reference(cx, call.arguments[0])
    if not getattr(family and family.declared, "hand", ""):
        return None
    hand = world.place(cx.rules.containers[family.declared.hand], families.holder(family).n)
    if not world.held(hand) or families.holder(family) == _account(cx, step.get("to")).player:
        return bundles.of(cx, {})
    cx.referee.end_move()
    return bundles.of(cx, {world.kind(moving.draw(cx, hand)).name: 1})


def _wild(account):
    return next((each.wild for each in account.holdings.values() if each.wild), None)


def _stands_in_for(account):
    wild = _wild(account)
    return [good for good in account.holdings[wild].goods if good != wild] if wild else []


def _cheapest(cx, cost, payer):
    """The payment that uses the least of the wild good, or None if there is too little."""
    paid = dict(cost)
    for good in _stands_in_for(payer):
        paid[good] = min(cost[good], payer[good])
        paid[_wild(payer)] += cost[good] - paid[good]
    return paid if all(count <= payer[good] for good, count in paid.items()) else None


@function("affords")
def affords(cx, call):
    cost = bundles.taken_as(cx, cx.value(call.arguments[0]))
    return _cheapest(cx, cost, _account(cx, None)) is not None


def pay(cx, step, cost):
    payer = _account(cx, step.get("from"))
    payee = _account(cx, step["to"]) if "to" in step else None
    if (paid := _cheapest(cx, cost, payer)) is None:
        raise Refused("there is too little", step)
    if wild := _wild(payer):
        plain = {good: paid[good] for good in cx.rules.goods if good in _stands_in_for(payer)}
        for good in several.Choice(cx, "wild_for", step, plain, 0, payer[wild] - paid[wild]).ask():
            paid[good] -= 1
            paid[wild] += 1
    _hand_over(paid, payer, payee, step["amount"])


def _hand_over(bundle, payer, payee, where):
    """What the payee has no room for goes back to the supply."""
    for good, count in bundle.items():
        payer.add(good, -count, where)
        kept = payee.fitting(good, count) if payee else 0
        if payee:
            payee.add(good, kept, where)
        if good in (supply := payer.supply()).holdings:
            supply.add(good, supply.fitting(good, count - kept), where)


def write(cx, target, value, op, new, where):
    """Set a holding or a good, if the target is one. `new` works out a number from the old."""
    name = getattr(target, "name", None)
    family = expressions.reference(cx, target)
    holding = cx.rules.goods.get(name) or (family and family.declared)
    holding = holding or cx.rules.variables.get(name)
    if not isinstance(holding, Holding) or (family and family.indexes[-1] is not None):
        return False
    given = bundles.taken_as(cx, value) if name not in cx.rules.goods and op != "*" else None
    for account in _accounts(cx, target, holding, family):
        for good in [name] if name in cx.rules.goods else cx.rules.goods:
            account.set(
                good, new(account[good], given[good] if given is not None else value), where
            )
    return True


def _accounts(cx, target, holding, family):
    if isinstance(target, syntax.Attribute) and family is None:
        if expressions.reference(cx, target.subject):
            return [_account(cx, target.subject)]
        players = conversions.players(cx, cx.value(target.subject))
    elif player := families.holder(family) if family else cx.me:
        players = [player]
    else:
        players = map(Player, range(cx.rules.players if holding.is_per_player else 1))
    return [_holding(cx, holding, player) for player in players]


@step("trade")
def trade(cx, step):
    partners = [each for each in flow.from_the_left(cx, step["with"]) if each != cx.me]
    if not partners:
        raise Refused("there is nobody to trade with", step)
    rounds = cx.number(step["rounds"]) if "rounds" in step else 2
    offer = _propose(cx, step)
    for partner in partners:
        if _bargain(cx, step, offer, partner, rounds - 1):
            break
    _display(cx, step, None, {}, {})
    cx.referee.end_move()


def _traded(cx, step):
    return _account(cx, step["goods"])


def _propose(cx, step):
    own, most = _traded(cx, step), cx.number(step["most"]) if "most" in step else 3
    given = several.Choice(cx, "give", step, {g: own[g] for g in cx.rules.goods}, 1, most).ask()
    others = {good: most for good in own.holdings if good not in given}
    wanted = several.Choice(cx, "want", step, others, 1, most).ask()
    return bundles.total(cx, given), bundles.total(cx, wanted)


def _display(cx, step, trader, offered, wanted):
    variables, where = cx.rules.variables, step["goods"]
    store_at(cx, variables["trader"], ("trader", 0), trader, where)
    for name, bundle in (("offered", offered), ("wanted", wanted)):
        for good in cx.rules.goods:
            _holding(cx, variables[name]).set(good, bundle.get(good, 0), where)


def _bargain(cx, step, offer, partner, counters):
    """Put the acting player's offer to another. Gives whether a deal came of it."""
    (offered, wanted), theirs = offer, cx.but(me=partner)
    own, other = _traded(cx, step), _traded(theirs, step)
    _display(cx, step, cx.me, offered, wanted)
    replies = ["accept"] * all(other[good] >= count for good, count in wanted.items())
    replies += ["decline", *["counter"] * (counters > 0)]
    reply = cx.referee.ask(partner.n, lambda: [(f"reply:{each}", each) for each in replies], step)
    if reply == "counter":
        return _bargain(theirs, step, _propose(theirs, step), cx.me, counters - 1)
    if reply == "accept":
        _hand_over(offered, own, other, step["goods"])
        _hand_over(wanted, other, own, step["goods"])
    return reply == "accept"
