"""The `planes` encoder: the board as a stack of equal planes, with owners counted from the seat."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kibitz import ir
from kibitz.compiler.flow_features import Recall, each_pending
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.planes import Plane, Planes
from kibitz.lowering import convert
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


class PlaneWriter:
    def __init__(self, cx: Context, encoder: FeatureWriter, pieces: BoardState) -> None:
        board = pieces.shape
        self.encoder, self.cx, self.board, self.on_cells = encoder, cx, board, pieces
        rows, columns = plane_shape(board)
        spots = [row * columns + column for column, row in board.places] or range(columns)
        self.spot = ir.Table(spots)
        # A missing cell keeps its place, so that every plane is a rectangle.
        labels = dict(zip(spots, board.cells, strict=True))
        self.labels = [labels.get(spot, f"gap {spot}") for spot in range(rows * columns)]
        self.everywhere = Bits.of(board.everywhere)

    def plane(self, name: Meaning) -> int:
        return self.encoder.block(name.with_word("[", n, self.board, "]") for n in self.labels)

    def fill(self, name: Meaning, cells: Bits, value: Num = 1) -> None:
        first, size = self.plane(name), len(self.labels)
        if self.cx.fast and same(value, 1) and self.spot.values == tuple(range(size)):
            for start in range(0, size, 8):
                byte = cells.word(start >> 6) >> (start & 63) & 255
                ones = ir.offset(_OCTETS.address(), byte * 8 * OUT.element.bytes)
                ir.copy(OUT.address(first + start), ones, min(8, size - start) * OUT.element.bytes)
            return
        with cells.each() as cell:
            OUT[first + self.spot[cell]] = value

    def everything(self, recall: Recall) -> None:
        cx, declared = self.cx, self.cx.rules.planes or Planes()
        self.pieces()
        if declared.empty:
            self.fill(
                Meaning.of(self.board.name).then(".empty"), self.everywhere - self.on_cells.taken()
            )
        self.states()
        for plane in declared.more:
            with cx.problems.caught():
                self.declared(plane)
        if declared.moves is None:
            self.question(recall)

    def pieces(self) -> None:
        cx, encoder, planes = self.cx, self.encoder, {}
        kinds = cx.catalog.kinds_in(self.on_cells.holds)
        if cx.fast and len(kinds) == 1 and kinds[0].component.owned:
            for offset, stem in enumerate(
                self.on_cells.stems(encoder, kinds[0], Meaning.of(self.board.name))
            ):
                cells = self.on_cells.owned_by((encoder.observer + offset) % cx.players)
                self.fill(stem, cells)
            return
        for kind in kinds:
            planes[kind] = min(
                map(self.plane, self.on_cells.stems(encoder, kind, Meaning.of(self.board.name)))
            )
        first = ir.Table(planes.get(g.kind, 0) if g else 0 for g in cx.catalog.group_of)
        owned = ir.Table(bool(g and g.kind.component.owned) for g in cx.catalog.group_of)
        with self.on_cells.taken().each() as cell:
            piece = self.on_cells.at[cell]
            owner = ir.maximum(encoder.relative(cx.store.owner[piece]), 0) * owned[piece]
            OUT[first[piece] + owner * len(self.labels) + self.spot[cell]] = 1

    def states(self) -> None:
        cx = self.cx
        for state in cx.piece_states.counted(self.on_cells.holds):
            first = self.plane(Meaning.of(self.board.name).then(f".{state}"))
            with self.on_cells.taken().each() as cell:
                OUT[first + self.spot[cell]] = cx.piece_states.arrays[state][self.on_cells.at[cell]]

    def declared(self, plane: Plane) -> None:
        cx, name = self.cx, Meaning.of(plane.name)
        with self._as_the_seat(plane):
            if plane.cell:
                first = self.plane(name)
                with ir.count(len(self.board.cells)) as cell:
                    with cx.naming({plane.cell.name: Cell(cell, self.on_cells)}):
                        OUT[first + self.spot[cell]] = cx.whole(plane.value).n
                return
            value = convert.single(cx, cx.value(plane.value), plane.value)
            if isinstance(value, Number | Truth):
                self.fill(name, self.everywhere, convert.whole(cx, value, plane.value).n)
            else:
                self.fill(name, convert.cells(cx, value, plane.value).bits)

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
            self.fill(Meaning.of(f"question={question.name}"), self.everywhere)
            for name, value in recall(question).items():
                if (cells := self._cells(value)) is not None:
                    self.fill(Meaning.of(f"let {name}"), cells)

    def _cells(self, value: Value) -> Bits | None:
        match value:
            case Cells(bits=bits):
                return bits
            case Cell(n=n):
                return Bits.single(n, self.board.everywhere)
            case Piece(bounds=bounds) if bounds.origins == {self.on_cells.place}:
                cell = value.entry_in(self.cx.store.cell_of, -1)
                return Bits.single(cell, self.board.everywhere)
        return None
