"""Room in a state for registers: those of a paused question, or of the callers of a routine."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from kibitz import ir
from kibitz.errors import RulesError, Span
from kibitz.ir import Bits, Local, Num
from kibitz.lowering.context import Context
from kibitz.state.kind import References
from kibitz.state.layout import KNOWING, Region


@dataclass
class Kept:
    """Live registers, sorted so that a sample can find those that hold pieces."""

    after_stops: int
    numbers: list[Local] = field(default_factory=list)
    pieces: list[Local] = field(default_factory=list)
    sets: list[Bits] = field(default_factory=list)

    @staticmethod
    def of(cx: Context, registers: Iterable[Local], after_stops: int, span: Span) -> Kept:
        kept, saved = Kept(after_stops), cx.saved
        for register in registers:
            if register.is_pointer:
                raise RulesError("a question cannot be put in the middle of this", span)
            if register.serial in saved.pieces:
                kept.pieces.append(register)
            elif register.serial not in saved.sets:
                kept.numbers.append(register)
            elif not any(each is saved.sets[register.serial] for each in kept.sets):
                kept.sets.append(saved.sets[register.serial])
        return kept


class Slots:
    """Rows of saved registers. Each entry of `points` has the number saved in its row, or 0."""

    def __init__(
        self, cx: Context, region: Region, points: ir.Array, kept: Mapping[int, Kept]
    ) -> None:
        self.cx, self.points, self.kept, self._words = cx, points, kept, cx.store.words
        self._numbers = max((len(each.numbers) for each in kept.values()), default=0)
        self._pieces = max((len(each.pieces) for each in kept.values()), default=0)
        self._sets = max((len(each.sets) for each in kept.values()), default=0)
        name, rows = points.name, points.length
        self.numbers = region.array(f"{name} numbers", ir.I64, rows * self._numbers)
        self.sets = region.array(f"{name} sets", ir.I64, rows * self._sets * self._words)
        self.pieces = region.array(f"{name} pieces", ir.I16, rows * self._pieces)

    def references(self) -> References:
        cx, width = self.cx, self._pieces + self._sets
        size = width * (max(self.kept, default=0) + 1)
        identified, possible = [0] * size, [cx.knowledge.hideable] * size
        for number, kept in self.kept.items():
            words = (next(w for w in bits.words if isinstance(w, Local)) for bits in kept.sets)
            for slot, register in (*enumerate(kept.pieces), *enumerate(words, self._pieces)):
                at = number * width + slot
                identified[at] = cx.saved.is_identified(register, kept.after_stops)
                if not identified[at]:
                    possible[at] &= cx.saved.bounds_of(register).possible
        is_narrow = any(each != cx.knowledge.hideable for each in possible)
        limits = ir.BitsTable(possible) if is_narrow else None
        return References(self.points, self.pieces, self.sets, ir.Table(identified), limits)

    def save(self, number: int, base: Local, row: Num = 0) -> None:
        """Save a point's registers in the region at `base`.

        Under `KNOWING` the row must be clear.
        """
        kept, pieces = self.kept[number], self.pieces.on(base)
        self.points.on(base)[row] = number
        with ir.when(ir.flag(KNOWING)):
            for slot in range(len(kept.pieces), self._pieces):
                pieces[row * self._pieces + slot] = -1
        for slot, register in enumerate(kept.numbers):
            self.numbers.on(base)[row * self._numbers + slot] = register
        for slot, register in enumerate(kept.pieces):
            pieces[row * self._pieces + slot] = register
        for slot, bits in enumerate(kept.sets):
            bits.store(self.sets.on(base), (row * self._sets + slot) * self._words, self._words)

    def restore(self, number: int, row: Num = 0) -> None:
        kept = self.kept[number]
        for slot, register in enumerate(kept.numbers):
            ir.assign(register, self.numbers[row * self._numbers + slot])
        for slot, register in enumerate(kept.pieces):
            ir.assign(register, self.pieces[row * self._pieces + slot])
        for slot, bits in enumerate(kept.sets):
            for index, word in bits.used():
                if isinstance(word, Local):
                    ir.assign(word, self.sets[(row * self._sets + slot) * self._words + index])

    def clear(self, row: Num | None = None) -> None:
        """Clear one row, or all. What was kept there may be a secret, which no sample may find."""
        for array in (self.points, self.numbers, self.sets, self.pieces):
            if array.length and row is None:
                array.clear()
            elif array.length and row is not None:
                width = array.length // self.points.length
                ir.clear(array.address(row * width), width * array.element.bytes)
