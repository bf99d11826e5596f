"""Reading and writing variables, and the state that pieces carry, as typed values."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Num
from kibitz.language import shapes
from kibitz.language.model import Holding, Variable
from kibitz.language.syntax import Expr
from kibitz.lowering import boards, bundles, convert
from kibitz.lowering.moments import Cause
from kibitz.lowering.values import (
    Bounds,
    Cell,
    Cells,
    Family,
    Nothing,
    Number,
    Piece,
    Player,
    Scalar,
    Truth,
    Value,
    Word,
    same,
)
from kibitz.semantics.types import NOUNS
from kibitz.state.boards import BoardState
from kibitz.state.layout import KNOWING
from kibitz.state.variables import blank_of

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def _of_way(state: str, circle: int, way: Num, first_cell: Num) -> Num:
    return way % circle if state == shapes.TURNED else way >= circle


class Variables:
    def __init__(self, cx: Context) -> None:
        self.cx, self.stored, self.states = cx, cx.state.variables, cx.piece_states

    def _array(self, variable: Variable) -> ir.Array:
        return self.stored.arrays.get(variable) or self.states.arrays[variable.name]

    def is_blank(self, state: Variable, value: Value) -> bool:
        """Whether this is what a piece without that state reads as."""
        return isinstance(value, Scalar) and same(value.n, blank_of(state))

    def _board(self, variable: Variable, instance: Num | None) -> BoardState:
        """The board of its cells: where each player has one, its owner's or the acting one's."""
        board = self.stored.board(variable)
        if instance is None or not (board.shape.per_player and variable.is_per_player):
            return boards.mine(self.cx, board)
        owners = (variable.owner(each) or 0 for each in range(variable.instances))
        return board.of_seat(ir.Table(owners)[instance])

    def typed(self, variable: Variable, n: Num, instance: Num | None = None) -> Scalar:
        match variable.type:
            case "number":
                return Number(n, variable.low, variable.high)
            case "truth":
                return Truth(n)
            case "word":
                return Word(n, self.cx.words.several(variable.words), optional=True)
            case "piece":
                return Piece(n, self.cx.secrecy.anywhere(self.cx.store.everything), optional=True)
            case "cell":
                return Cell(n, self._board(variable, instance), optional=True)
        return Player(n, optional=True)

    def read(self, variable: Variable, instance: Num) -> Value:
        if goods := self.cx.hidden_goods.get(variable):
            return goods.read(*goods.split(instance))
        if variable.type == "cells":
            return Cells(self.stored.cells(variable, instance), self._board(variable, instance))
        return self.typed(variable, self._array(variable)[instance], instance)

    def read_state(self, name: str, piece: Piece) -> Value:
        state = self.states.declared[name]
        n = piece.entry_in(self._array(state), blank_of(state))
        for hidden in self.cx.screens.holding(piece.bounds.possible * (name in self.states.ways)):
            circle = shapes.turns_on(hidden.shape)
            n = hidden.read(piece, None, n, 0, partial(_of_way, name, circle))
        value = self.typed(state, n)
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
                return [convert.cell(cx, value, where, self._board(variable, None)).n]
            case "cells":
                bits = convert.cells(cx, value, where, self._board(variable, None)).bits
                return [bits.word(index) for index in range(self.stored.width(variable))]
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
            cx.claims.stored(value.bounds)
        if isinstance(value, Piece) and not value.bounds.named:
            with cx.secrecy.watching() as secrets:
                cx.secrecy.notice(value.bounds, where)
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
        if isinstance(value, Cell | Cells) and variable.type in ("cell", "cells"):
            boards.on_one_board(self.cx, value, self._board(variable, instance), where)
        self._store(variable, instance, self.fitted(variable, value, where))

    def _store(self, variable: Variable, instance: Num, words: list[Num]) -> None:
        if goods := self.cx.hidden_goods.get(variable):
            goods.write(*goods.split(instance), words[0])
            return
        if variable.is_secret:
            self.cx.change()
            self._set_openly(variable, instance, words[0])
            return
        array, start = self._array(variable), instance * self.stored.width(variable)
        self.cx.changed.append(variable.name)
        with ir.when(ir.either(array[start + index] != word for index, word in enumerate(words))):
            if variable.internal:  # to keep a note is not something that an action has done
                ir.mark("write")
            else:
                self.cx.change()
            for index, word in enumerate(words):
                array[start + index] = word

    def _set_openly(self, variable: Variable, instance: Num, n: Num) -> None:
        """Give a secret variable a value that everyone knows."""
        secrets = self.cx.state.secret_values
        self._array(variable)[instance] = n
        self.cx.changed.append(variable.name)
        with ir.when(ir.flag(KNOWING)):
            secrets.add_known(secrets.first[variable] + instance)

    def _start(self, variable: Variable, instance: int = 0) -> list[Num]:
        owner = variable.owner(instance)
        if variable.start is None:
            return [blank_of(variable)] * self.stored.width(variable)
        with self.cx.within(scope={}, me=None if owner is None else Player(owner), mode="query"):
            value = self.cx.value(variable.start)
            if isinstance(variable, Holding) and not isinstance(value, Number):
                good = self.cx.words.constant(variable.goods[instance % len(variable.goods)])
                value = bundles.amount_of(
                    self.cx, convert.bundle(self.cx, value, variable.start), good
                )
            return self.fitted(variable, value, variable.start)

    def restart(self, variable: Variable) -> None:
        """Give a variable its starting value between moves, where look-ahead never comes."""
        for instance in range(variable.instances):
            words = self._start(variable, instance)
            if goods := self.cx.hidden_goods.get(variable):
                goods.write(*goods.split(instance), words[0], is_move=False)
            elif variable.is_secret:
                self._set_openly(variable, instance, words[0])
            else:
                for index, word in enumerate(words):
                    self._array(variable)[instance * self.stored.width(variable) + index] = word

    def reset(self, variable: Variable, only: Family | None, where: Expr) -> None:
        for instance in range(variable.instances):
            self.cx.spend(where)
            pairs = zip(only.indexes, variable.coordinates(instance), strict=True) if only else ()
            with ir.when(ir.either(given != at for given, at in pairs if given is not None) == 0):
                self._store(variable, instance, self._start(variable, instance))

    def find_starting_states(self) -> None:
        cx = self.cx
        for name, shared in self.states.declared.items():
            starts = [blank_of(shared)] * cx.store.size
            self.states.starts[name] = ir.Table(starts)
            for group in cx.catalog.groups:
                if state := group.kind.component.state.get(name):
                    this = Piece(group.first, Bounds(group.mask, frozenset()))
                    with ir.building(ir.Block()), cx.within(this=this, mode="query"):
                        (start,) = self._start(state)
                    if not isinstance(start, int):
                        message = "a piece's starting state has to be known before the game starts"
                        raise RulesError(message, state.span)
                    if state.type == "number" and not state.low <= start <= state.high:
                        raise RulesError(f"{name} starts outside its min and max", state.span)
                    starts[group.first : group.pieces.stop] = [start] * group.kind.copies
            self.states.starts[name] = ir.Table(starts)
        if not cx.is_first_pass:
            cx.state.face_down.refuse_marked_pieces(cx.catalog)

    def reset_after(self, period: str) -> None:
        """Between moves, at the end of a "turn" or a "round"."""
        if narrator := self.cx.narrator:
            narrator.log.moment(Cause.TURN_END if period == "turn" else Cause.EVENT)
            narrator.say(f"end {period}")
        for variable in self.cx.rules.variables.values():
            if period in variable.resets:
                self.restart(variable)
        self.states.restart(period)
        if narrator:
            narrator.log.moment(Cause.TIDIED)
