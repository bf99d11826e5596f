"""Where goods lie: one holding, or all of a player's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kibitz.ir import Num
from kibitz.language.model import Holding, Step
from kibitz.language.syntax import Expr
from kibitz.lowering import (
    bundles,
    indexing,
)
from kibitz.lowering.context import Context
from kibitz.lowering.hidden_goods import HiddenGoods
from kibitz.lowering.values import (
    Bundle,
    Number,
    Player,
)


@dataclass(frozen=True)
class Account:
    cx: Context
    holdings: Mapping[str, Holding]  # by good
    seat: Num  # whose, for those that are kept per player

    @staticmethod
    def of_player(cx: Context, player: Player) -> Account:
        return Account(cx, cx.rules.goods, player.n)

    @staticmethod
    def of_holding(cx: Context, holding: Holding, seat: Num = 0) -> Account:
        return Account(cx, dict.fromkeys(holding.goods, holding), seat)

    @staticmethod
    def named(cx: Context, expr: Expr | None, where: Expr | Step) -> Account:
        """A holding or a player; the acting player's own where there is no expression."""
        if expr is None:
            is_shared = not any(holding.is_per_player for holding in cx.rules.goods.values())
            return Account.of_player(cx, Player(0) if is_shared else cx.acting(where))
        family = indexing.reference(cx, expr)
        if family is None:
            return Account.of_player(cx, cx.player(expr))
        seat = family.indexes[0] if family.declared.is_per_player else 0
        if not isinstance(family.declared, Holding) or family.indexes[-1] is not None:
            raise expr.error(f'"{expr.text}" should be a player, or a holding of goods')
        if seat is None:
            raise expr.error(f'every player has a "{expr.text}"; say whose, as in {expr.text}[p1]')
        return Account.of_holding(cx, family.declared, seat)

    @property
    def supply(self) -> Account:
        """Where each good comes from and goes back to. It lacks those that have no limit."""
        found = {
            good: self.cx.rules.variables.get(each.supply) for good, each in self.holdings.items()
        }
        kept = {
            good: each
            for good, each in found.items()
            if isinstance(each, Holding) and good in each.goods
        }
        return Account(self.cx, kept, 0)

    def _instance(self, good: str) -> Num:
        holding = self.holdings[good]
        return (self.seat if holding.is_per_player else 0) * len(
            holding.goods
        ) + holding.goods.index(good)

    def amount(self, good: str) -> Number:
        if good not in self.holdings:
            return bundles.EMPTY
        if hidden := self.hidden(good):
            return hidden.read(self.seat, hidden.holding.goods.index(good))
        found = self.cx.variables.read(self.holdings[good], self._instance(good))
        assert isinstance(found, Number)
        return found

    @property
    def bundle(self) -> Bundle:
        return Bundle(tuple(map(self.amount, self.cx.rules.goods)))

    def look(self) -> None:
        """Note that the rules go by what it has, where that is hidden."""
        for holding in dict.fromkeys(each for each in self.holdings.values() if each.hand):
            self.cx.hidden_goods[holding].look(self.seat)

    def hidden(self, good: str) -> HiddenGoods | None:
        return self.cx.hidden_goods.get(self.holdings.get(good))

    def fitting(self, good: str, count: Number) -> Number:
        """As much of that as there is room for."""
        holding = self.holdings.get(good)
        if holding is None or not holding.is_capped:
            return count
        return bundles.smaller(count, Number(holding.high - self.amount(good).n, 0, holding.high))

    def set(self, good: str, count: Number, where: Expr) -> None:
        if good in self.holdings:
            self.cx.variables.write(self.holdings[good], self._instance(good), count, where)
        else:
            self.cx.fail_if(count.n > 0, f"there is no place for {good} here", where.span)

    def add(self, good: str, count: Number, where: Expr) -> None:
        if self.cx.fast and (hidden := self.hidden(good)) and count.low >= 0:
            hidden.add(self.seat, good, count.n, where)
            return
        had = self.amount(good)
        self.set(good, Number(had.n + count.n, had.low + count.low, had.high + count.high), where)

    def take(self, good: str, count: Number, where: Expr) -> None:
        """No more than it has."""
        if self.cx.fast and (hidden := self.hidden(good)) and count.low >= 0:
            hidden.take(self.seat, good, count.n)
        elif good in self.holdings:
            had = self.amount(good)
            self.set(good, Number(had.n - count.n, 0, had.high), where)


def each_good(cx: Context, bundle: Bundle) -> Iterator[tuple[str, Number]]:
    """Those of which it may have any."""
    pairs = zip(cx.rules.goods, bundle.counts, strict=True)
    return ((good, count) for good, count in pairs if count.high > 0)


def hand_over(
    cx: Context, bundle: Bundle, payer: Account, payee: Account | None, where: Expr
) -> None:
    """The payer has it all. What the payee has no room for goes back to the supply."""
    for good, count in each_good(cx, bundle):
        payer.take(good, count, where)
        kept = payee.fitting(good, count) if payee else bundles.EMPTY
        if payee:
            payee.add(good, kept, where)
        if good in (supply := payer.supply).holdings and kept is not count:
            supply.add(good, supply.fitting(good, Number(count.n - kept.n, 0, count.high)), where)
