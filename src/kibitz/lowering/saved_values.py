"""Values that may be kept while a seat is asked. A sample has to know which of them are pieces."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Local
from kibitz.language.syntax import Expr
from kibitz.lowering import sequences
from kibitz.lowering.boards import ON_A_BOARD
from kibitz.lowering.values import (
    Bounds,
    Bundle,
    Column,
    Effect,
    Group,
    ListValue,
    Mutable,
    Piece,
    Pieces,
    Range,
    Scalar,
    SecretName,
    Stream,
    Value,
    Word,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


class SavedValues:
    def __init__(self) -> None:
        self.pieces: set[int] = set()  # by serial
        self.sets: dict[int, Bits] = {}  # the whole set, by the serial of each of its words
        self._bounds: dict[int, Bounds] = {}
        self._kept_at: dict[Value, tuple[int, int]] = {}  # the context's `changed` and `loops`

    def piece(self, piece: Piece) -> None:
        if isinstance(piece.n, Local):
            self.pieces.add(piece.n.serial)
            self._bounds[piece.n.serial] = piece.bounds

    def set(self, bits: Bits, bounds: Bounds) -> Bits:
        for word in bits.words:
            if isinstance(word, Local):
                self.sets[word.serial], self._bounds[word.serial] = bits, bounds
        return bits

    def bounds_of(self, register: Local) -> Bounds:
        return self._bounds[register.serial]

    def held_in(self, register: Local) -> Bits:
        """The pieces that one register holds."""
        if register.serial in self.pieces:
            return Bits.single(register, self.bounds_of(register).possible)
        return Bits(word if word is register else 0 for word in self.sets[register.serial].words)

    def is_identified(self, register: Local, at: int) -> bool:
        """Whether everyone knows by then what kind it holds, though maybe not where that is."""
        return all(s.named or s.is_revealed_at(at) for s in self._bounds[register.serial].secrets)

    def note_kept(self, cx: Context, pieces: Pieces, *, may_have_moved: bool) -> None:
        """Note that a routine's parameter holds pieces that its callers have kept."""
        self._kept_at[pieces] = len(cx.changed), -1 if may_have_moved else cx.loops

    def may_have_moved(self, cx: Context, pieces: Pieces) -> bool:
        """Whether some of these may have left the places where they were found."""
        if pieces not in self._kept_at:
            return False
        since, loops = self._kept_at[pieces]
        homes = {container.name for container in cx.places.containers(pieces.bounds.origins)}
        return cx.loops > loops or not homes.isdisjoint(cx.changed[since:])

    def blank(self, value: Value, spared: Iterable[Local]) -> None:
        """Clear the registers of a value that was never made, so that nothing stale is kept."""
        keep = {register.serial for register in spared}
        for register in registers(value):
            if register.serial not in keep:
                ir.assign(register, -(register.serial in self.pieces))

    def keep(self, cx: Context, value: Value, where: Expr) -> Value:
        """Copy the value as it is now, so that later steps cannot change it."""
        match value:
            case Piece():
                self.piece(value)
            case Pieces(bits=bits):
                if bits.constant is None:
                    bits = self.set(Bits.variable(value.bounds.possible, bits), value.bounds)
                parts = tuple(self.keep(cx, part, where) for part in value.parts)
                kept = tuple(part for part in parts if isinstance(part, Pieces))
                result = Pieces(bits, value.bounds, value.least, parts=kept)
                self._kept_at[result] = self._kept_at.get(value, (len(cx.changed), cx.loops))
                return result
            case Word(about=Piece() as piece) | Effect(kind=Word(about=Piece() as piece)):
                self.piece(piece)
            case Column():
                pieces = self.keep(cx, value.pieces, where)
                assert isinstance(pieces, Pieces)
                name, checksum = value.attribute.name, value.checksum
                if checksum is None and name in cx.piece_states and not pieces.bounds.secrets:
                    checksum = cx.piece_states.checksum(name, pieces.bits)
                return replace(value, pieces=pieces, checksum=checksum)
            case ListValue(items=items):
                return replace(value, items=tuple(self.keep(cx, item, where) for item in items))
            case Stream():
                return self.keep(cx, sequences.gather(cx, value, where), where)
        return value


def registers(value: Value) -> list[Local]:
    numbers: tuple[ir.Num, ...] = ()
    match value:
        case Mutable(held=held):
            return registers(held)
        case SecretName(seat=seat):
            numbers = (seat,)
        case Bundle(counts=counts):
            numbers = tuple(count.n for count in counts)
        case Scalar(n=n) | Effect(kind=Word(n=n)):
            numbers = (n,)
        case Group(bits=bits):
            numbers = bits.words
        case Column(pieces=Pieces(bits=bits), checksum=checksum):
            numbers = (*bits.words, 0 if checksum is None else checksum)
        case Range():
            numbers = (value.first.n, value.last.n)
        case ListValue(items=items, length=length):
            inner = [register for item in items for register in registers(item)]
            return [*inner, length] if isinstance(length, Local) else inner
    if isinstance(value, ON_A_BOARD):
        numbers += (value.board.seat,)
    return [number for number in numbers if isinstance(number, Local)]
