"""Positions that come round again. The `repetition` section says what makes two the same."""

from __future__ import annotations

from kibitz import ir
from kibitz.language.syntax import Name
from kibitz.lowering import hashing
from kibitz.lowering.context import Context
from kibitz.lowering.registry import builtin
from kibitz.lowering.values import Number
from kibitz.semantics import types
from kibitz.state.chance import mix

_BITS_A_POSITION = 8


class PositionHistory:
    """The positions in which the latest turns began."""

    def __init__(self, cx: Context) -> None:
        assert cx.rules.repetition is not None
        self.rule = cx.rules.repetition
        self.turns = cx.layout.tail.array("turns_recorded", ir.I32)
        self.hashes = cx.layout.tail.array("positions", ir.I64, self.rule.remember)
        # A bit for each position ever recorded, so that a new one seldom needs the list read.
        self._mask = (1 << (_BITS_A_POSITION * self.rule.remember + 63).bit_length() - 1) - 1
        self._marks = cx.layout.tail.array("position_marks", ir.I64, (self._mask + 1) // 64)

    def may_hold(self, position: ir.Num) -> ir.Num:
        return self._marks.has(0, position & self._mask)

    def position(self, cx: Context) -> ir.Num:
        total: ir.Num = 0
        for part in self.rule.same:
            with cx.within(scope={}), cx.secrecy.watching() as secrets:
                total = mix(total + hashing.of_value(cx, cx.value(part), part) + 1)
            cx.secrecy.publish(secrets, part.span)
        return total

    def record(self, cx: Context) -> None:
        turns, position = self.turns[0], self.position(cx)
        self.hashes[turns % self.rule.remember] = position
        word = (position & self._mask) >> 6
        self._marks[word] = self._marks[word] | 1 << (position & 63)
        self.turns[0] = turns + 1


@builtin(types.WHOLE, "times_seen")
def times_seen(cx: Context, name: Name) -> Number:
    if cx.rules.repetition is None:
        raise name.error('"times_seen" needs a "repetition" section')
    if "times_seen" in cx.calls:
        raise name.error('what makes positions the same cannot depend on "times_seen"')
    history, seen = cx.shared(PositionHistory), ir.var(0)
    with cx.within(calls=(*cx.calls, "times_seen")):
        position = history.position(cx)
    with (
        ir.when(history.may_hold(position) if cx.fast else 1),
        ir.count(ir.minimum(history.turns[0], history.rule.remember)) as turn,
    ):
        seen.add(history.hashes[turn] == position)
    return Number(seen, 0, history.rule.remember)
