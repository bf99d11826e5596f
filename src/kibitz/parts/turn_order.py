"""Who takes the next turn, when the player that `first` or `next` names is not taking part."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.fixes import Fix
from kibitz.language.model import Rules, Step
from kibitz.lowering import loops
from kibitz.lowering.context import Context
from kibitz.lowering.values import NONE, Player, same


class TurnOrder:
    """The seat that is due next, and which way round the table play is going."""

    def __init__(self, cx: Context, taking: Step) -> None:
        self.cx, self.taking = cx, taking
        first = cx.player(taking["first"]) if "first" in taking else cx.me
        self.seat = ir.var(first.n if first else cx.layout.opener[0])
        self.can_reverse = "next" in taking and cx.players > 2
        self.backwards: Num = ir.var(0) if self.can_reverse else 0
        self._opening = loops.hole(NONE, 1) if self.can_reverse else None

    def next_among(self, seats: Bits) -> Num:
        """The first of them from the seat that is due, going round the table; -1 if none."""
        ahead = seats.starting_at(self.seat)
        found = ir.select(ahead.any(), ahead.lowest(), seats.lowest())
        if not self.can_reverse:
            return found
        behind = seats - seats.starting_at(self.seat + 1)
        found_behind = ir.select(behind.any(), behind.highest(), seats.highest())
        return ir.select(self.backwards, found_behind, found)

    def pass_on(self, me: Player) -> None:
        """Work out who is due after `me` has had a turn."""
        cx, expr = self.cx, self.taking.get("next")
        if expr is None:
            self.seat.set(me.n + 1)
            return
        named = cx.player(expr)
        self.seat.set(named.n)
        backwards = named.backwards
        if _reads_a_stored_previous(cx.rules, expr):
            backwards = backwards | ((named.n + 1) % cx.players == me.n)
        if self._opening is None or same(backwards, 0):
            return
        assert isinstance(self.backwards, ir.Local)
        self.backwards.set(backwards)
        if same(backwards, 1):  # so even the first turn looks backwards for its player
            with self._opening.body():
                self.backwards.set(1)
        if self._can_skip(expr):
            cx.fixes.add(Fix.TURNS_BACKWARDS)

    def _can_skip(self, expr: syntax.Expr) -> bool:
        """Whether the player who is due may be out, left out, or have been already."""
        is_plain = expr.text in ("me.previous", "my.previous")
        if "among" in self.taking or (self.taking.get("once") and not is_plain):
            return True
        return any(each.part == "eliminate" for each in self.cx.rules.every_step())


def _reads_a_stored_previous(rules: Rules, expr: syntax.Expr) -> bool:
    """Whether it reads a variable that some step sets from `previous`."""
    read = rules.names_behind(expr) & rules.variables.keys()
    return bool(read) and any(
        each.part == "set"
        and read & rules.names_behind(each["variable"])
        and "previous" in rules.names_behind(each["to"])
        for each in rules.every_step()
    )
