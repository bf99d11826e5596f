"""Reading a board that only its player sees, and learning from what is said about it.

To find what a test tells, it is lowered again with the board replaced by one assumed placement, and
run for each placement. That is exact for a test of one cell and the piece on it, or of one piece.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError, Span
from kibitz.ir import Bits, Num
from kibitz.language.syntax import Expr
from kibitz.lowering import convert, expressions
from kibitz.lowering.assuming import Assumption, CannotAssume
from kibitz.lowering.values import Bounds, Piece, Secret, Value
from kibitz.state.boards import BoardState, Stretch
from kibitz.state.layout import KNOWING
from kibitz.state.screens import Screen

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_TOO_CROWDED = "bots could not find a way for the hidden pieces to lie on this board"


class _Placement(Assumption):
    """One assumed placement, or none. The first run, with none, finds what the test is about."""

    def __init__(self, cx: Context, screen: Screen) -> None:
        super().__init__(cx, None)
        self.screen, self.cover = screen, Bits.variable(screen.everywhere)
        self.piece, self.row, self.first = ir.var(-1), ir.var(0), ir.var(-1)
        self.seat, self.cell, self.subject = ir.var(-1), ir.var(-1), ir.var(-1)

    def value(self, expr: Expr) -> Value:
        return expressions.lower(self.cx, expr)

    def truth(self, expr: Expr) -> Num:
        return convert.truth(self.cx, self.value(expr), expr)

    def piece_on(self, seat: Num, cell: Num) -> Num:
        is_first = self.seat < 0
        self.cell.set(ir.select(is_first, cell, self.cell))
        self.seat.set(ir.select(is_first, seat, self.seat))
        is_known = (seat == self.seat) & ((cell == self.cell) | self.cover.has(cell))
        ir.jump_if(is_known == 0, self.lost)
        return ir.frozen(self.piece)

    def need(self, piece: Num) -> None:
        """The test reads where a piece on this board lies."""
        with ir.when(self.seat < 0):
            self.subject.set(piece)
            self.seat.set(self.screen.board.of_place(self.cx.store.where[piece]).seat)
        ir.jump_if(piece != self.piece, self.lost)


@dataclass(frozen=True)
class _WatchedCells(Stretch):
    board: ScreenedBoard

    def __getitem__(self, index: Num) -> Num:
        board = self.board
        if assumed := board.look(board.seat):
            return assumed.piece_on(board.seat, index)
        return ir.select(board.sees(board.seat, index), super().__getitem__(index), -1)


class ScreenedBoard(BoardState):
    """A board on which every read of where pieces lie is a look at a secret."""

    def __init__(self, cx: Context, screen: Screen) -> None:
        self.__dict__.update(vars(screen.board))
        self.cx, self.screen = cx, screen

    def secrets(self, seat: Num | None) -> tuple[Secret, ...]:
        shown = self.cx.secrecy.path.shown.get(self.container) if self.cx.observer is None else None
        return () if shown else (Secret(self.shape.name, seat, shown is not None, is_value=True),)

    def look(self, seat: Num | None) -> _Placement | None:
        """Note a look at a player's board, or at anyone's. Gives what is assumed instead, if so."""
        cx = self.cx
        cx.screens.read.append(self.screen)
        if isinstance(cx.assumption, _Placement) and cx.assumption.screen is self.screen:
            return cx.assumption
        cx.secrecy.notice(Bounds(0, frozenset(), self.secrets(seat)), cx.latest)
        return None

    def sees(self, seat: Num, cell: Num) -> Num:
        """False only in a query that counts what one observer knows."""
        observer = self.cx.observer
        return 1 if observer is None else self.screen.in_sight(observer, seat).has(cell)

    @property
    def at(self) -> Stretch:
        plain = super().at
        return _WatchedCells(plain.array, plain.start, self)

    def owned_by(self, seat: Num) -> Bits:
        if self.look(self.seat):
            raise CannotAssume
        found, observer = super().owned_by(seat), self.cx.observer
        return found if observer is None else found & self.screen.in_sight(observer, self.seat)

    def cells_under(self, piece: Num, cell: Num) -> Bits:
        if assumed := self.look(self.seat):
            assumed.need(piece)
            return assumed.cover.frozen()
        return self.screen.board.of_seat(self.seat).cells_under(piece, cell)

    def read(
        self,
        piece: Piece,
        seat: Num | None,
        real: Num,
        blank: int,
        assumed: Callable[[Num, Num], Num],
    ) -> Num:
        """Something about how a piece lies, which for one on this board is a secret.

        `assumed` gives it from a way round and a first cell.
        """
        store, found = self.cx.store, ir.var(real)
        place, placement = piece.entry_in(store.where, 0), self.look(seat)
        with ir.when(self.is_place(place)):
            if placement:
                placement.need(piece.n)
                found.set(assumed(self.screen.way[placement.row], placement.first))
            else:
                is_seen = self.sees(place - self.places[0], store.cell_of[piece.n])
                found.set(ir.select(is_seen, real, blank))
        return found


class Screens:
    def __init__(self, cx: Context) -> None:
        self.cx, self.all = cx, cx.state.screens
        self.read: list[Screen] = []  # at each look so far
        self.boards = [ScreenedBoard(cx, screen) for screen in self.all]
        for board in self.boards:
            if not cx.is_first_pass:
                board.screen.refuse_what_cannot_be_sampled()
            board.screen.too_crowded = cx.code(_TOO_CROWDED, board.container.span)
            cx.store.watch(board)

    def holding(self, pieces: int) -> list[ScreenedBoard]:
        return [board for board in self.boards if board.holds & pieces]

    def _each_with(self, piece: Num) -> Iterator[Screen]:
        """The board that a piece is on, if any, in code that keeps knowledge."""
        for screen in self.all:
            with (
                ir.when(ir.flag(KNOWING)),
                ir.when(screen.board.is_place(self.cx.store.where[piece])),
            ):
                yield screen

    def before_move(self, piece: Num) -> None:
        for screen in self._each_with(piece):
            screen.leave(piece)

    def after_move(self, piece: Num) -> None:
        for screen in self._each_with(piece):
            screen.arrive(piece)

    def show(self, piece: Num, seers: Num) -> None:
        for screen in self._each_with(piece):
            screen.show(piece, seers)

    @contextmanager
    def laying(
        self, board: ScreenedBoard, piece: Num, could_lie: Callable[[Num, Num], Num]
    ) -> Iterator[None]:
        """Round the step that lays a piece. Everyone knows the cells and ways where it could go."""
        screen, seat = board.screen, board.seat
        size = board.words * max(screen.row_count.values)
        after = ir.scratch("ruled out", ir.I64, (screen.public + 1) * size)

        def each_set() -> Iterator[tuple[Num, Num, Num]]:
            with ir.count(screen.public + 1) as observer, screen.each_row(piece) as row:
                yield observer, row, observer * size + (row - screen.first_row[piece]) * board.words

        with ir.when(ir.flag(KNOWING)):
            copies = screen.copies.within(piece, screen.pieces(seat))
            is_alone = (copies - Bits.single(piece, board.holds)).none()
            for observer, row, start in each_set():
                anywhere, way = Bits.of(screen.everywhere).only_if(is_alone), screen.way[row]
                barred = Bits.variable(
                    screen.everywhere, screen.ruled_out(observer, seat, row) | anywhere
                )
                with screen.figures.on_the_board[screen.figures.figure(piece, way)].each() as first:
                    could = could_lie(first, way)
                    barred.set(barred - Bits.single(first, screen.everywhere).only_if(could))
                barred.store(after, start, board.words)
        yield
        with ir.when(ir.flag(KNOWING)):
            for observer, row, start in each_set():
                screen.set_ruled_out(
                    observer, seat, row, Bits.load(after, start, screen.everywhere)
                )

    def read_by(self, measure: Callable[[], object]) -> Screen | None:
        """The hidden board that working something out would look at."""
        cx, start = self.cx, len(self.read)
        if self.all:
            looks = cx.secrecy.looks
            with suppress(RulesError), ir.building(ir.Block()), cx.within(mode="query"):
                with cx.secrecy.announcing():
                    measure()
            cx.secrecy.looks = looks
        return next(iter(self.read[start:]), None)

    def tested(
        self, screen: Screen, measure: Callable[[], Num], result: Num, seers: Num, span: Span
    ) -> None:
        """Some observers have learned that a measure of a hidden board has this result."""
        cx, looks, start, done = self.cx, self.cx.secrecy.looks, ir.Block(), ir.Block()
        is_kept = False
        with suppress(CannotAssume, RulesError), cx.secrecy.announcing():
            with ir.building(start), cx.secrecy.watching() as secrets:
                self._try_placements(_Placement(cx, screen), measure, result, seers, span)
                ir.jump(done)
            is_kept = not secrets and cx.secrecy.looks == looks
        cx.secrecy.looks = looks
        if not is_kept:
            cx.deductions.note_lost(span)
            return
        with ir.when(ir.flag(KNOWING)):
            ir.jump(start)
            ir.begin(done)

    def _try_placements(
        self, case: _Placement, measure: Callable[[], Num], result: Num, seers: Num, span: Span
    ) -> None:
        cx, screen = self.cx, case.screen
        size, pending = screen.board.size, ir.scratch("cases", ir.I32, 2 * screen.placements + 2)
        count, is_lost, following = ir.var(-1), ir.var(0), ir.Block()
        with ir.loop() as cases:
            with cx.within(mode="query", assumption=case):
                differs = measure() != result
            with ir.when(differs & (case.piece >= 0)):
                screen.rule_out(seers, case.seat, case.row, case.first)
            with ir.when(differs & (case.piece < 0) & (case.cell >= 0)):
                screen.note_covered(seers, case.seat, Bits.single(case.cell, screen.everywhere))
            ir.jump(following)
            ir.begin(case.lost)
            is_lost.set(is_lost | (case.piece >= 0) | (case.subject < 0))
            ir.land(following)
            with ir.when(count < 0):
                count.set(0)
                cases.stop_if(case.seat < 0)
                with screen.each_kind(case.seat) as piece:
                    copies = screen.copies.within(piece, screen.pieces(case.seat))
                    is_subject = copies.has(case.subject)
                    is_lost.set(is_lost | is_subject & (copies.count() > 1))
                    with screen.each_placement(screen.public, case.seat, piece) as (row, first):
                        is_meant = screen.cover(piece, row, first).has(case.cell)
                        pending[2 * count], pending[2 * count + 1] = piece, row * size + first
                        count.add(is_meant | is_subject & (copies.count() == 1))
            cases.stop_if(count == 0)
            count.add(-1)
            case.piece.set(pending[2 * count])
            case.row.set(pending[2 * count + 1] // size)
            case.first.set(pending[2 * count + 1] % size)
            case.cover.set(screen.cover(case.piece, case.row, case.first))
        with ir.when(is_lost):
            cx.deductions.note_lost(span)
