"""Variables, and the state that pieces carry."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language.model import Variable
from kibitz.language.syntax import Expr
from kibitz.lowering import convert
from kibitz.lowering.chance import mix
from kibitz.lowering.layout import routine
from kibitz.lowering.places import BOX
from kibitz.lowering.values import (
    Cell,
    Cells,
    Family,
    Nothing,
    Number,
    Piece,
    Player,
    Scalar,
    Stock,
    Truth,
    Value,
    Word,
    same,
)
from kibitz.semantics.types import NOUNS

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


class Variables:
    def __init__(self, cx: Context) -> None:
        self.cx, core = cx, cx.layout.core
        self.arrays: dict[Variable, ir.Array] = {}
        for variable in cx.rules.variables.values():
            if variable.type in ("cell", "cells") and not cx.rules.board:
                raise RulesError(f'"{variable.name}" needs a board to hold cells', variable.span)
            length = variable.instances * self.width(variable)
            self.arrays[variable] = core.array(
                f"var {variable.name}", self._element(variable), length
            )
        # Components that give the same name to a state share its array.
        self.states: dict[str, Variable] = {}
        self.carriers: dict[str, int] = {}
        for component in cx.catalog.components.values():
            for name, state in component.state.items():
                first = self.states.setdefault(name, state)
                if _shape(first) != _shape(state):
                    message = f'"{name}" is declared differently at {first.span}'
                    raise RulesError(message, state.span)
                self.carriers[name] = (
                    self.carriers.get(name, 0) | cx.catalog.classes[component.name]
                )
        for name, state in self.states.items():
            self.arrays[state] = core.array(f"state {name}", self._element(state), cx.store.size)
        self.starts: dict[str, ir.Table] = {}

    def width(self, variable: Variable) -> int:
        return self.cx.store.cell_words if variable.type == "cells" else 1

    def _element(self, variable: Variable) -> ir.Element:
        if variable.type == "number":
            return ir.Element.holding(min(variable.low, 0), max(variable.high, 0))
        return {"truth": ir.U8, "cells": ir.I64, "word": ir.I32}.get(variable.type, ir.I16)

    def states_named(self, name: str) -> bool:
        return name in self.states

    def is_blank(self, state: Variable, value: Value) -> bool:
        """Whether this is what a piece without that state reads as."""
        return isinstance(value, Scalar) and same(value.n, _blank(state))

    def typed(self, variable: Variable, n: Num) -> Scalar:
        match variable.type:
            case "number":
                return Number(n, variable.low, variable.high)
            case "truth":
                return Truth(n)
            case "word":
                return Word(n, self.cx.words.several(variable.words), optional=True)
            case "piece":
                return Piece(n, self.cx.secrecy.anywhere(self.cx.store.everything), optional=True)
        return (Player if variable.type == "player" else Cell)(n, optional=True)

    def read(self, variable: Variable, instance: Num) -> Value:
        array = self.arrays[variable]
        if variable.type == "cells":
            everywhere = (1 << self.cx.store.cells) - 1
            return Cells(Bits.load(array, instance * self.width(variable), everywhere))
        return self.typed(variable, array[instance])

    def read_state(self, name: str, piece: Piece) -> Value:
        state = self.states[name]
        value = self.typed(state, convert.guarded(piece, self.arrays[state], _blank(state)))
        if isinstance(value, Number):
            return Number(value.n, min(value.low, 0), max(value.high, 0))
        return replace(value, about=piece) if isinstance(value, Word) else value

    def fitted(self, variable: Variable, value: Value, where: Expr) -> list[Num]:
        """The value as the variable stores it."""
        cx, name = self.cx, variable.name
        value = convert.single(cx, value, where)
        match variable.type:
            case "number":
                return [self._in_bounds(variable, convert.whole(cx, value, where), where)]
            case "truth":
                return [convert.truth(cx, value, where)]
            case "cell":
                return [convert.cell(cx, value, where).n]
            case "cells":
                bits = convert.cells(cx, value, where).bits
                return [bits.word(index) for index in range(self.width(variable))]
            case "word":
                word, allowed = convert.word(cx, value, where), cx.words.several(variable.words)
                message = f"{name} can only be one of {', '.join(variable.words[:12])}"
                if word.options and not set(word.options) & set(allowed):
                    raise where.error(message)
                for option in set(word.options) - set(allowed):
                    cx.fail_if(word.n == option, message, where.span)
                return [word.n]
        wanted = Player if variable.type == "player" else Piece
        if not isinstance(value, wanted | Nothing):
            raise convert.mismatch(value, NOUNS[wanted.sort], where)
        if isinstance(value, Piece):
            cx.claims.stored(value.stock)
        if isinstance(value, Piece) and not value.stock.named:
            with cx.secrecy.watching() as secrets:
                cx.secrecy.notice(value.stock, where)
            cx.secrecy.publish(secrets, where.span)
        return [value.n]

    def _in_bounds(self, variable: Variable, number: Number, where: Expr) -> Num:
        low, high, name = variable.low, variable.high, variable.name
        if number.low < low:
            self.cx.fail_if(number.n < low, f"{name} would go below its min, {low:,}", where.span)
        if number.high > high:
            self.cx.fail_if(number.n > high, f"{name} would go above its max, {high:,}", where.span)
        return number.n

    def write(self, variable: Variable, instance: Num, value: Value, where: Expr) -> None:
        self._store(variable, instance, self.fitted(variable, value, where))

    def _store(self, variable: Variable, instance: Num, words: list[Num]) -> None:
        array, start = self.arrays[variable], instance * self.width(variable)
        self.cx.changed.append(variable.name)
        with ir.when(ir.either(array[start + index] != word for index, word in enumerate(words))):
            self.cx.change()
            for index, word in enumerate(words):
                array[start + index] = word

    def _start(self, variable: Variable, owner: int | None = None) -> list[Num]:
        if variable.start is None:
            return [_blank(variable)] * self.width(variable)
        with self.cx.within(scope={}, me=None if owner is None else Player(owner), mode="query"):
            return self.fitted(variable, self.cx.value(variable.start), variable.start)

    def restart(self, variable: Variable) -> None:
        """Between moves, where look-ahead never comes."""
        for instance in range(variable.instances):
            for index, word in enumerate(self._start(variable, variable.owner(instance))):
                self.arrays[variable][instance * self.width(variable) + index] = word

    def reset(self, variable: Variable, only: Family | None, where: Expr) -> None:
        for instance in range(variable.instances):
            self.cx.spend(where)
            pairs = zip(only.indexes, variable.coordinates(instance), strict=True) if only else ()
            with ir.when(ir.either(given != at for given, at in pairs if given is not None) == 0):
                self._store(variable, instance, self._start(variable, variable.owner(instance)))

    def find_starting_states(self) -> None:
        cx = self.cx
        for name, shared in self.states.items():
            starts = [_blank(shared)] * cx.store.size
            self.starts[name] = ir.Table(starts)
            for group in cx.catalog.groups:
                if state := group.kind.component.state.get(name):
                    this = Piece(group.first, Stock(group.mask, frozenset()))
                    with ir.building(ir.Block()), cx.within(this=this, mode="query"):
                        (start,) = self._start(state)
                    if not isinstance(start, int):
                        message = "a piece's starting state has to be known before the game starts"
                        raise RulesError(message, state.span)
                    if state.type == "number" and not state.low <= start <= state.high:
                        raise RulesError(f"{name} starts outside its min and max", state.span)
                    starts[group.first : group.pieces.stop] = [start] * group.kind.copies
            self.starts[name] = ir.Table(starts)

    def restart_states(self, event: str = "") -> None:
        for name, state in self.states.items():
            if not event or event in state.resets:
                with ir.count(self.cx.store.size) as piece:
                    self.arrays[state][piece] = self.starts[name][piece]

    def checksum(self, name: str, pieces: Bits) -> Num:
        """Of one state of some pieces, whichever copies they are."""
        total = ir.var(0)
        with pieces.each() as piece:
            total.add(mix(self.arrays[self.states[name]][piece] + 1))
        return total

    def after_move(self, piece: Num, destination: Num) -> None:
        """A piece that goes out of sight loses its state, which would otherwise mark it."""
        if self.states:
            self._after_move(piece, destination)

    @routine
    def _after_move(self, piece: Num, destination: Num) -> None:
        hidden = (self.cx.places.secret_bit[destination] != 0) & (destination != BOX)
        for name, state in self.states.items():
            with ir.when(1 if "moved" in state.resets else hidden):
                self.arrays[state][piece] = self.starts[name][piece]

    def end_turn(self) -> None:
        for variable in self.cx.rules.variables.values():
            if "turn" in variable.resets:
                self.restart(variable)
        self.restart_states("turn")


def _shape(variable: Variable) -> object:
    return variable.type, variable.low, variable.high, variable.words, variable.resets


def _blank(variable: Variable) -> int:
    if variable.type == "number":
        return min(max(0, variable.low), variable.high)
    return 0 if variable.type in ("truth", "cells") else -1
