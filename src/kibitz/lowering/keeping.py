"""Values that may be kept while a seat is asked. A sample has to know which of them are pieces."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Local
from kibitz.language.syntax import Expr
from kibitz.lowering import sequences
from kibitz.lowering.values import (
    Column,
    Effect,
    Group,
    Listed,
    Piece,
    Pieces,
    Range,
    Scalar,
    Stock,
    Stream,
    Value,
    Word,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


class Keeper:
    def __init__(self) -> None:
        self.pieces: set[int] = set()  # by serial
        self.sets: dict[int, Bits] = {}  # the whole set, by the serial of each of its words
        self._stocks: dict[int, Stock] = {}

    def piece(self, piece: Piece) -> None:
        if isinstance(piece.n, Local):
            self.pieces.add(piece.n.serial)
            self._stocks[piece.n.serial] = piece.stock

    def set(self, bits: Bits, stock: Stock) -> Bits:
        for word in bits.words:
            if isinstance(word, Local):
                self.sets[word.serial], self._stocks[word.serial] = bits, stock
        return bits

    def is_identified(self, register: Local, at: int) -> bool:
        """Whether everyone knows by then what kind it holds, though maybe not where that is."""
        return all(s.named or s.revealed_at < at for s in self._stocks[register.serial].secrets)

    def blank(self, value: Value, spared: Iterable[Local]) -> None:
        """Where a value was never made, so that nothing stale is kept in its registers."""
        keep = {register.serial for register in spared}
        for register in registers(value):
            if register.serial not in keep:
                ir.assign(register, -(register.serial in self.pieces))

    def keep(self, cx: Context, value: Value, where: Expr) -> Value:
        """The value as it is now, whatever later steps do."""
        match value:
            case Piece():
                self.piece(value)
            case Pieces(bits=bits):
                if bits.constant is None:
                    bits = self.set(Bits.variable(value.stock.possible, bits), value.stock)
                parts = tuple(self.keep(cx, part, where) for part in value.parts)
                kept = tuple(part for part in parts if isinstance(part, Pieces))
                return Pieces(bits, value.stock, value.least, parts=kept)
            case Word(about=Piece() as piece) | Effect(kind=Word(about=Piece() as piece)):
                self.piece(piece)
            case Column():
                pieces = self.keep(cx, value.pieces, where)
                assert isinstance(pieces, Pieces)
                return replace(value, pieces=pieces)
            case Listed(items=items):
                return Listed(tuple(self.keep(cx, item, where) for item in items))
            case Stream():
                return self.keep(cx, sequences.gather(cx, value, where), where)
        return value


def registers(value: Value) -> list[Local]:
    numbers: tuple[ir.Num, ...] = ()
    match value:
        case Scalar(n=n) | Effect(kind=Word(n=n)):
            numbers = (n,)
        case Group(bits=bits) | Column(pieces=Pieces(bits=bits)):
            numbers = bits.words
        case Range():
            numbers = (value.first.n, value.last.n)
        case Listed(items=items):
            return [register for item in items for register in registers(item)]
    return [number for number in numbers if isinstance(number, Local)]
