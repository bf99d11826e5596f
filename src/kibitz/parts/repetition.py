"""Positions that come round again. The `repetition` section says what makes two the same."""

from __future__ import annotations

from kibitz import ir
from kibitz.language.syntax import Name
from kibitz.lowering import hashing
from kibitz.lowering.chance import mix
from kibitz.lowering.context import Context
from kibitz.lowering.registry import builtin
from kibitz.lowering.values import Number


class History:
    """The positions in which the latest turns began."""

    def __init__(self, cx: Context) -> None:
        assert cx.rules.repetition is not None
        self.rule = cx.rules.repetition
        self.turns = cx.layout.tail.array("turns_recorded", ir.I32)
        self.hashes = cx.layout.tail.array("positions", ir.I64, self.rule.remember)

    def position(self, cx: Context) -> ir.Num:
        total: ir.Num = 0
        for part in self.rule.same:
            with cx.within(scope={}), cx.secrecy.watching() as secrets:
                total = mix(total + hashing.of_value(cx, cx.value(part), part) + 1)
            cx.secrecy.publish(secrets, part.span)
        return total

    def record(self, cx: Context) -> None:
        turns = self.turns[0]
        self.hashes[turns % self.rule.remember] = self.position(cx)
        self.turns[0] = turns + 1


@builtin("times_seen")
def times_seen(cx: Context, name: Name) -> Number:
    if cx.rules.repetition is None:
        raise name.error('"times_seen" needs a "repetition" section')
    if "times_seen" in cx.calls:
        raise name.error('what makes positions the same cannot depend on "times_seen"')
    history, seen = cx.shared(History), ir.var(0)
    with cx.within(calls=(*cx.calls, "times_seen")):
        position = history.position(cx)
    with ir.count(ir.minimum(history.turns[0], history.rule.remember)) as turn:
        seen.add(history.hashes[turn] == position)
    return Number(seen, 0, history.rule.remember)
