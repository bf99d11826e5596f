"""The `planes` encoder: the boards as equal planes, with owners counted from the seat."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

from kibitz import ir
from kibitz.compiler.flow_features import Recall, each_pending
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.planes import Plane, Planes
from kibitz.lowering import cell_values, convert
from kibitz.lowering.context import Context
from kibitz.lowering.values import Cell, Cells, Number, Piece, Player, Truth, Value, same
from kibitz.schema.geometry import Meaning
from kibitz.state.boards import BoardState
from kibitz.state.features import OUT, FeatureWriter

# For each byte, its bits as eight features.
_OCTETS = ir.Table((byte >> bit & 1 for byte in range(256) for bit in range(8)), OUT.element)


def plane_shape(board: Board) -> tuple[int, int]:
    """A plane's rows, from the bottom, and its columns. A graph is one row."""
    return (board.rows, board.columns) if board.places else (1, len(board.cells))


class BoardPlanes:
    """Where one board's cells lie in planes of a given board's shape.

    A board of another shape is written cell after cell, over as many planes as that takes.
    """

    def __init__(self, cx: Context, encoder: FeatureWriter, board: Board, shape: Board) -> None:
        self.cx, self.encoder, self.board = cx, encoder, board
        rows, columns = plane_shape(shape)
        spots: Sequence[int] = range(len(board.cells))
        if board.places and plane_shape(board) == (rows, columns):
            spots = [row * columns + column for column, row in board.places]
        self.spot = ir.Table(spots)
        # A missing cell keeps its place, so that every plane is a rectangle.
        self.size = math.ceil(len(spots) / (rows * columns)) * rows * columns
        self._cells = dict(zip(spots, board.cells, strict=True))
        self.everywhere = Bits.of(board.everywhere)

    def plane(self, name: Meaning) -> int:
        return self.encoder.block(
            name.on_cell("[", self._cells[spot], self.board.name, "]")
            if spot in self._cells
            else name.labelled("[", f"gap {spot}", "]")
            for spot in range(self.size)
        )

    def fill(self, name: Meaning, cells: Bits, value: Num = 1) -> None:
        first, size = self.plane(name), self.size
        if self.cx.fast and same(value, 1) and self.spot.values == tuple(range(size)):
            for start in range(0, size, 8):
                byte = cells.word(start >> 6) >> (start & 63) & 255
                ones = ir.offset(_OCTETS.address(), byte * 8 * OUT.element.bytes)
                ir.copy(OUT.address(first + start), ones, min(8, size - start) * OUT.element.bytes)
            return
        with cells.each() as cell:
            OUT[first + self.spot[cell]] = value

    def by_cell(self, name: Meaning, value: Callable[[Num], Num]) -> None:
        first = self.plane(name)
        with ir.count(len(self.board.cells)) as cell:
            OUT[first + self.spot[cell]] = value(cell)

    def pieces(self, board: BoardState, name: Meaning, *, on_top: bool = False) -> None:
        """Write how many of each kind and owner are on each cell, or which is on top."""
        cx, encoder = self.cx, self.encoder
        kinds = cx.catalog.kinds_in(board.holds)
        if cx.fast and len(kinds) == 1 and kinds[0].component.owned and not self.board.stacks:
            for offset, stem in enumerate(board.stems(encoder, kinds[0], name)):
                self.fill(stem, board.owned_by((encoder.observer + offset) % cx.players))
            return
        planes = {kind: min(map(self.plane, board.stems(encoder, kind, name))) for kind in kinds}
        first = ir.Table(planes.get(g.kind, 0) if g else 0 for g in cx.catalog.group_of)
        with board.taken().each() as cell:
            with nullcontext(board.at[cell]) if on_top else board.each_on(cell) as piece:
                owner = ir.maximum(encoder.relative(cx.store.owner[piece]), 0)
                with ir.when(board.is_known(encoder, piece)):
                    OUT.add(first[piece] + owner * self.size + self.spot[cell], 1)

    def states(self, board: BoardState, name: Meaning) -> None:
        states = self.cx.piece_states
        for state in states.counted(board.holds):
            first = self.plane(name.then(f".{state}"))
            with board.taken().each() as cell, board.each_on(cell) as piece:
                OUT.add(first + self.spot[cell], states.arrays[state][piece])

    def whereabouts(self, board: BoardState, name: Meaning) -> None:
        """Where cells come and go, write which are in play, and their coordinates."""
        if self.board.varies:
            self.fill(name.then(".in_play"), board.cells())
        if growth := board.growth:
            firsts = [self.plane(name.then(f".{axis}")) for axis in ("column", "row")]
            with board.cells().each() as cell:
                for first, n in zip(firsts, growth.coordinates(board.seat, cell), strict=True):
                    OUT[first + self.spot[cell]] = n

    def printed(self, board: BoardState) -> None:
        """Write a plane for each printed number or truth, and for each printed word."""
        for key, texts in self.board.properties.items():
            name = Meaning.of(self.board.name).then(f".{key}")
            if self.board.property_type(key) != "word":
                self.by_cell(name, partial(_printed, self.cx, board, key))
                continue
            for word in dict.fromkeys(filter(None, texts)):
                cells = ir.mask_of(cell for cell, text in enumerate(texts) if text == word)
                self.fill(name.then(f"={word}"), Bits.of(cells))

    def variables(self) -> None:
        """Write the public numbers and truths that are kept for each cell."""
        for variable, array in self.cx.state.variables.arrays.items():
            if variable.type in ("number", "truth") and not variable.is_secret:
                planes: dict[str, int] = {}
                for name, instance in self.encoder.instances(variable):
                    if variable.is_per_cell and name.board == self.board.name:
                        if name.plane not in planes:
                            stem = name.plane.removesuffix("[").replace(", ", "]")
                            planes[name.plane] = self.plane(Meaning.of(stem))
                        spot = self.spot.values[self.board.cells.index(name.cell)]
                        OUT[planes[name.plane] + spot] = array[instance]


def _printed(cx: Context, board: BoardState, key: str, cell: Num) -> Num:
    return cell_values.printed(cx, Cell(cell, board), key).n


class PlaneWriter:
    def __init__(self, cx: Context, encoder: FeatureWriter, shape: Board) -> None:
        self.encoder, self.cx = encoder, cx
        boards = sorted(cx.rules.boards.values(), key=lambda board: board is not shape)
        self.planes = {board.name: BoardPlanes(cx, encoder, board, shape) for board in boards}
        self.main = self.planes[shape.name]
        self.own = cx.store.board_named[shape.name].of_seat(encoder.observer % cx.players)

    def everything(self, recall: Recall) -> None:
        cx, declared = self.cx, self.cx.rules.planes or Planes()
        for planes in self.planes.values():
            shared = cx.store.board_named[planes.board.name]
            for name, seat in self.encoder.instances(shared.container):
                board = cx.state.as_seen(shared.of_seat(seat), self.encoder.observer)
                planes.pieces(board, name)
                if planes.board.keeps_order:
                    planes.pieces(board, name.then(".top"), on_top=True)
                if declared.empty or planes.board.is_face_down:
                    planes.fill(name.then(".empty"), board.cells() - board.taken())
                planes.states(board, name)
                planes.whereabouts(board, name)
            planes.printed(shared)
            planes.variables()
        for plane in declared.more:
            with cx.problems.caught():
                self.declared(plane)
        if declared.moves is None:
            self.question(recall)

    def declared(self, plane: Plane) -> None:
        cx, name, main = self.cx, Meaning.of(plane.name), self.main

        def at(cell: Num) -> Num:
            assert plane.cell is not None
            with cx.naming({plane.cell.name: Cell(cell, self.own)}):
                return cx.whole(plane.value).n

        with self._as_the_seat(plane):
            if plane.cell:
                main.by_cell(name, at)
                return
            value = convert.single(cx, cx.value(plane.value), plane.value)
            if isinstance(value, Number | Truth):
                main.fill(name, main.everywhere, convert.whole(cx, value, plane.value).n)
            else:
                cells = convert.cells(cx, value, plane.value)
                self.planes[cells.board.shape.name].fill(name, cells.bits)

    @contextmanager
    def _as_the_seat(self, plane: Plane) -> Iterator[None]:
        cx, seat = self.cx, self.encoder.observer
        with cx.within(mode="query", me=Player(seat), scope={}, calls=(), this=None, observer=seat):
            with cx.secrecy.watching() as secrets:
                yield
        for secret in secrets:
            if not same(secret.seer, seat):
                raise plane.value.error(
                    f"a plane cannot depend on {secret.container}, which the seat cannot see"
                )

    def question(self, recall: Recall) -> None:
        """Write which question is pending and the cells chosen so far, if there are several."""
        for question in each_pending(self.cx, self.encoder) if self.cx.questions.asked[1:] else ():
            self.main.fill(Meaning.of(f"question={question.name}"), self.main.everywhere)
            for name, value in recall(question).items():
                if (cells := self._cells(value)) is not None:
                    planes = self.planes[cells.board.shape.name]
                    planes.fill(Meaning.of(f"let {name}"), cells.bits)

    def _cells(self, value: Value) -> Cells | None:
        match value:
            case Cells():
                return value
            case Cell(n=n, board=board):
                return Cells(Bits.single(n, board.shape.everywhere), board)
            case Piece(bounds=bounds) if self.cx.screens.holding(bounds.possible):
                return None
            case Piece(bounds=bounds) if on := self.cx.store.board_at(bounds.origins):
                cell = value.entry_in(self.cx.store.cell_of, -1)
                return Cells(Bits.single(cell, on.shape.everywhere), on)
        return None
