"""`trade`: an offer of goods, which each player in turn may accept, decline or counter."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.implied import OFFERED, TRADER, WANTED
from kibitz.language.model import Holding, Step
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import (
    bundles,
    convert,
    indexing,
    synthetic,
)
from kibitz.lowering.context import Context
from kibitz.lowering.registry import step
from kibitz.lowering.values import (
    NONE,
    Bundle,
    ListValue,
    Number,
    Player,
    Value,
    Word,
    same,
)
from kibitz.parts.accounts import Account, hand_over
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    A_WHOLE_NUMBER,
    SOME_PLAYERS,
    Sort,
    Want,
)
from kibitz.wording.phrases import Phrase

DEFAULT_MOST, DEFAULT_ROUNDS = 3, 2

_REPLIES = ("accept", "decline", "counter")
_KEYS = dict.fromkeys(("goods", "with", "most", "rounds"), Form.VALUE)
_WANTS = {
    **{"goods": Want(Sort.BUNDLE, "a holding of goods"), "with": SOME_PLAYERS},
    **dict.fromkeys(("most", "rounds"), A_WHOLE_NUMBER),
}


@step(
    "trade",
    Syntax(_KEYS, ("goods", "with"), "goods", {"with": "with"}),
    StepMeaning(_WANTS, Does.ASK | Does.STOP | Does.REFUSE),
    Phrase(
        "offer to swap some of {goods} with {with}, who may accept, decline or counter",
        {"most": " ({} goods at most each way)", "rounds": " ({} offers between two at most)"},
    ),
    later=True,
)
def trade(cx: Context, trading: Step) -> None:
    me, deal, done = cx.acting(trading), _Deal(cx, trading), ir.Block()
    partners = convert.players(cx, cx.value(trading["with"]), trading["with"]).bits
    partners = (partners & cx.eliminations.remaining()) - Bits([1 << me.n])
    cx.refuse_if(partners.none(), "there is nobody to trade with", trading.span)
    rounds = cx.whole(trading["rounds"]).n if "rounds" in trading else DEFAULT_ROUNDS
    first_offer = deal.propose()
    with (
        ir.count(cx.players, 1) as offset,
        ir.when(partners.has(seat := (me.n + offset) % cx.players)),
    ):
        deal.put_on_table(me, *first_offer)
        asked, counters = ir.var(seat), ir.var(rounds - 1)
        with ir.loop() as talking, cx.within(me=Player(ir.frozen(asked)), loops=cx.loops + 1):
            assert cx.me is not None
            reply = deal.ask(counters)
            with ir.when(reply == cx.words.number("accept")):
                deal.exchange()
                ir.jump(done)
            talking.stop_if(reply == cx.words.number("decline"))
            asked.set(deal.trader().n)
            deal.put_on_table(cx.me, *deal.propose())
            counters.add(-1)
    ir.land(done)
    deal.put_on_table(NONE, bundles.empty(cx), bundles.empty(cx))
    cx.stop()


class _Deal:
    """The offer that stands, which is kept in variables so that everyone sees it."""

    def __init__(self, cx: Context, trading: Step) -> None:
        self.cx, self.step, self.where = cx, trading, trading["goods"]
        family = indexing.reference(cx, self.where)
        if not (family and isinstance(family.declared, Holding) and family.declared.is_per_player):
            raise self.where.error('this should be a holding of goods that is "per: player"')
        self.holding = family.declared
        self.offered, self.wanted = (self._on_table(name) for name in (OFFERED, WANTED))

    def _on_table(self, name: str) -> Account:
        holding = self.cx.rules.variables[name]
        assert isinstance(holding, Holding)
        return Account.of_holding(self.cx, holding)

    def _own(self) -> Account:
        return Account.of_holding(self.cx, self.holding, self.cx.acting(self.step).n)

    def trader(self) -> Player:
        found = self.cx.variables.read(self.cx.rules.variables[TRADER], 0)
        assert isinstance(found, Player)
        return found

    def propose(self) -> tuple[Bundle, Bundle]:
        """Ask the acting player what they give, and what they want."""
        cx, span = self.cx, self.step.span
        most = cx.whole(self.step["most"]) if "most" in self.step else Number.of(DEFAULT_MOST)
        amount, every = (
            (Number.of(1), most),
            ListValue(tuple(map(cx.words.constant, self.holding.goods))),
        )
        give = synthetic.choose(
            cx, "give", span, "What do you offer?", lambda: self._own().bundle, amount=amount
        )
        assert isinstance(give, Bundle)
        if hidden := cx.hidden_goods.get(self.holding):
            hidden.has_at_least(cx.acting(self.step).n, give)

        def is_not_given(good: Value) -> Num:
            assert isinstance(good, Word)
            return bundles.amount_of(cx, give, good).n == 0

        want = synthetic.choose(
            cx,
            "want",
            span,
            "What do you want for it?",
            lambda: every,
            amount=amount,
            where=is_not_given,
        )
        assert isinstance(want, Bundle)
        return give, want

    def put_on_table(self, trader: Value, give: Bundle, want: Bundle) -> None:
        self.cx.variables.write(self.cx.rules.variables[TRADER], 0, trader, self.where)
        for account, bundle in ((self.offered, give), (self.wanted, want)):
            for good, count in zip(self.cx.rules.goods, bundle.counts, strict=True):
                account.set(good, count, self.where)

    def ask(self, counters: Num) -> Num:
        """The acting player's reply, as a word."""
        cx = self.cx
        replies = ListValue(tuple(map(cx.words.constant, _REPLIES)))

        def is_open(reply: Value) -> Num:
            assert isinstance(reply, Word)
            if same(reply.n, cx.words.number("accept")):
                return bundles.covers(self._own().bundle, self.wanted.bundle)
            return counters > 0 if same(reply.n, cx.words.number("counter")) else 1

        prompt = "Do you accept the offer on the table?"
        reply = synthetic.choose(
            cx, "reply", self.step.span, prompt, lambda: replies, where=is_open
        )
        assert isinstance(reply, Word)
        return reply.n

    def exchange(self) -> None:
        cx, where, own = self.cx, self.where, self._own()
        other = Account.of_holding(cx, self.holding, self.trader().n)
        offered, wanted = self.offered.bundle, self.wanted.bundle
        hand_over(cx, offered, other, own, where)
        hand_over(cx, wanted, own, other, where)
