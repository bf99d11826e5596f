"""Where the pieces are: a set for each place, a list for each ordered one, and the boards."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import shapes
from kibitz.language.model import Container, Rules
from kibitz.state.boards import BoardArrays, BoardState, add_member
from kibitz.state.chance import stable_hash
from kibitz.state.growth import Growth
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import CORE, Layout, routine, words_for
from kibitz.state.places import BOX, Places
from kibitz.state.segments import Segments
from kibitz.state.shapes import Figures

if TYPE_CHECKING:
    from kibitz.state.features import FeatureWriter
    from kibitz.state.redeal import Redeal

Arrangement = Mapping[int, Sequence[int]]  # place -> its pieces, bottom first
Stacks = Mapping[int, Mapping[int, Sequence[int]]]  # a board's place -> cell -> likewise


class PieceStore(StateKind):
    def __init__(self, rules: Rules, layout: Layout, places: Places) -> None:
        catalog, core = rules.catalog, layout.core
        self.places, self.size, self.everything = places, catalog.size, catalog.everything
        self.words, self.players = words_for(catalog.size), rules.players
        self._catalog, self._printed = catalog, dict[str, ir.Table]()
        # The copies whose order a sample has to keep: by place, and those compared across places.
        self.taken_in_order, self.taken_across = [0] * len(places.spots), 0
        groups = catalog.group_of
        self.owner = ir.Table(-1 if not g or g.owner is None else g.owner for g in groups)
        self.kind = ir.Table(g.kind.index if g else 0 for g in groups)
        self.group_start = ir.Table(g.first if g else 0 for g in groups)
        self.group_stop = ir.Table(g.pieces.stop if g else 0 for g in groups)
        self.identity = ir.Table(stable_hash(g.kind.name, g.owner) if g else 0 for g in groups)
        room = [spot.holds.bit_count() * spot.container.ordered for spot in places.spots]
        self.list_start = ir.Table(itertools.accumulate(room, initial=0))
        piece = ir.Element.holding(-1, catalog.size - 1)

        self.members = core.array("members", ir.I64, len(room) * self.words)
        self.on_cells = BoardArrays(rules, layout, self.owner, self.identity)
        # By name; of a board that each player has, the first player's.
        self.board_named = {
            name: BoardState(self.on_cells, rules.containers[name], places) for name in rules.boards
        }
        for board in self.board_named.values():
            if board.holds & catalog.shaped and shapes.takes_shapes(board.shape):
                board.figures = Figures(board.shape, catalog, self.kind)
            if board.shape.grows:
                board.growth = Growth(board.shape, len(board.places), layout)
            if board.shape.role == "segments":
                tiles = self.board_named[board.shape.layers["cells"].name]
                board.segments = tiles.tile_segments = Segments(board.shape, tiles, catalog, layout)
        self._unwatched = list(self.board_named.values())
        self.boards = {n: b.of_place(n) for b in self.board_named.values() for n in b.places}
        # By place: the number of a board's first cell among those of all boards, or -1.
        self.first_cell = places.table(lambda spot: spot.first_cell)
        self.length = core.array("length", ir.Element.holding(0, max(room)), len(room))
        self.order = core.array("order", piece, sum(room))
        self.where = core.array("where", ir.Element.holding(0, len(room)), catalog.size)
        cell = ir.Element.holding(-1, max((each.size for each in self.boards.values()), default=0))
        self.cell_of = core.array("cell_of", cell, catalog.size * bool(self.boards))
        self._bytes = core.size

    def watch(self, board: BoardState) -> None:
        """Hand the rules this version of a hidden board, which counts their looks at it."""
        self.board_named[board.shape.name] = board
        self.boards |= {place: board.of_place(place) for place in board.places}

    def _each_board(self) -> list[BoardState]:
        return [shared.of_place(place) for shared in self._unwatched for place in shared.places]

    @property
    def main_board(self) -> BoardState:
        """The first board."""
        return next(iter(self.boards.values()))

    def board_at(self, places: Collection[int]) -> BoardState | None:
        """The board, if these places are just one, or are like boards of several players."""
        board = self.boards.get(min(places, default=-1))
        return board if board and max(places) in board.places else None

    def note_order(self, possible: int, origins: Collection[int], *, is_one_place: bool) -> None:
        """Note that a rule takes these pieces in order, which shows where copies differ."""
        spots = self.places.spots
        differ = not is_one_place or any(
            spots[n].container.ordered or n in self.boards for n in origins
        )
        for group in self._catalog.groups:
            if (group.mask & possible).bit_count() > 1 and (differ or group.kind.component.state):
                self.taken_across |= 0 if is_one_place else group.mask
                for place in origins:
                    self.taken_in_order[place] |= group.mask

    def printed(self, name: str) -> ir.Table:
        """Each piece's value of a property that is a number."""
        if name not in self._printed:
            values = self._catalog.scaled_numbers(name)
            self._printed[name] = ir.Table(values[kind] for kind in self.kind.values)
        return self._printed[name]

    def contents(self, place: Num, possible: int) -> Bits:
        return Bits.load(self.members, place * self.words, possible)

    def held(self, place: Num) -> Bits:
        return self.contents(place, self.everything)

    def listed(self, place: Num, position: Num) -> Num:
        """The piece at a position of an ordered place, counting from the bottom."""
        return self.order[self.list_start[place] + position]

    def top(self, place: Num) -> Num:
        found, length = ir.var(-1), self.length[place]
        with ir.when(length > 0):
            found.set(self.listed(place, length - 1))
        return found

    @routine
    def position(self, piece: Num) -> Num:
        """A piece's position in its ordered place, from the bottom."""
        place = self.where[piece]
        position = ir.var(self.length[place] - 1)
        with ir.loop() as search:
            search.stop_if(position <= 0)
            search.stop_if(self.listed(place, position) == piece)
            position.add(-1)
        return position

    def lift(self, piece: Num, source: Num) -> None:
        self.members.flip(source * self.words, piece)
        with ir.when(self.places.ordered[source]):
            self._unlist(piece, source)
        for board in self._unwatched:
            with ir.when(board.is_place(source)):
                own, cell = board.of_place(source), self.cell_of[piece]
                own.lift(piece, cell)
                if own.tile_segments:
                    own.tile_segments.lifted(own.seat, cell)
                if own.growth:
                    own.growth.vacated(own, cell)
                self.cell_of[piece] = -1

    @routine
    def _unlist(self, piece: Num, source: Num) -> None:
        start, last = self.list_start[source], self.length[source] - 1
        position, carried = ir.var(start + last), ir.var(0)
        with ir.loop() as closing_up:
            found = self.order[position]
            self.order[position] = carried  # and the slot that falls free holds nothing
            closing_up.stop_if((found == piece) | (position <= start))
            carried.set(found)
            position.add(-1)
        self.length[source] = last

    def drop(self, piece: Num, destination: Num, cell: Num = -1) -> None:
        self.members.flip(destination * self.words, piece)
        self.where[piece] = destination
        with ir.when(self.places.ordered[destination]):
            length = self.length[destination]
            self.order[self.list_start[destination] + length] = piece
            self.length[destination] = length + 1
        for board in self._unwatched:
            with ir.when(board.is_place(destination)):
                own = board.of_place(destination)
                own.drop(piece, cell)
                self.cell_of[piece] = cell
                if own.tile_segments:
                    own.tile_segments.laid(own.seat, piece, cell)
                if own.growth:
                    own.growth.filled(own.seat, cell)

    def logged(self, place: Num, cell: Num) -> Num:
        """A cell's number for the log. It means nothing where the cell is -1."""
        if not (varying := [board for board in self.board_named.values() if board.shape.varies]):
            return self.first_cell[place] + cell
        found = ir.var(self.first_cell[place] + cell)
        for board in varying:
            with ir.when(board.is_place(place)):
                found.set(board.of_place(place).logged(cell))
        return found

    def stated_cell(self, place: Num, cell: Num) -> Num:
        """The cell that a stated position means, which on a board that grows is a position."""
        found = ir.var(cell)
        for board in self.board_named.values():
            if board.growth:
                with ir.when(board.is_place(place)):
                    found.set(board.growth.claim(board.of_place(place).seat, cell))
        return found

    def move_loose(self, piece: Num, source: Num, destination: Num) -> None:
        """`lift` and `drop`, where neither place has an order or is a board."""
        for place in (source, destination):
            self.members.flip(place * self.words, piece)
        self.where[piece] = destination

    @routine
    def bury(self, place: Num) -> None:
        """Move the top piece to the bottom."""
        start, last = self.list_start[place], self.length[place] - 1
        with ir.count(last) as depth:
            self.order.swap(start + last - depth, start + last - depth - 1)

    def arrange(self, arrangement: Arrangement, stacks: Stacks) -> None:
        """Put every piece where it starts, by copying a picture made now."""
        # Where cells come and go, pieces are laid afterwards, as they would be in play.
        later = {
            n: stacks.get(n, {}) for n, b in self.boards.items() if b.growth or b.tile_segments
        }
        lying = ((c, p) for each in stacks.values() for c, stack in each.items() for p in stack)
        first_cell = {piece: cell for cell, piece in sorted(lying, reverse=True)}
        laid = [(n, c, piece) for n, each in later.items() for c in each for piece in each[c]]
        laid = [(n, cell, piece) for n, cell, piece in laid if cell == first_cell[piece]]
        stacks = {place: each for place, each in stacks.items() if place not in later}
        arrangement = {place: each for place, each in arrangement.items() if place not in later}
        arrangement[BOX] = [*arrangement.get(BOX, ()), *(piece for _, _, piece in laid)]
        image, cell_of = bytearray(self._bytes), first_cell | {piece: -1 for _, _, piece in laid}
        for place, pieces in arrangement.items():
            for position, piece in enumerate(pieces):
                add_member(self.members.view(image, 0), place * self.words, piece)
                self.where.view(image, 0)[piece] = place
                if self.places.spots[place].container.ordered:
                    self.order.view(image, 0)[self.list_start.values[place] + position] = piece
                    self.length.view(image, 0)[place] = position + 1
        for piece in range(self.cell_of.length):
            self.cell_of.view(image, 0)[piece] = cell_of.get(piece, -1)
        for piece in range(self.on_cells.below.length):
            self.on_cells.below.view(image, 0)[piece] = -1
        for place, board in self.boards.items():
            board.arrange(image, stacks.get(place, {}))
        ir.copy(CORE, ir.Table(image).address(), len(image))
        for board in self.boards.values():
            if board.growth:
                board.growth.start(board.seat)
        if laid:
            places, cells, first = (ir.Table(column) for column in zip(*laid, strict=True))
            with ir.count(len(laid)) as n:
                self.lift(first[n], BOX)
                self.drop(first[n], places[n], self.stated_cell(places[n], cells[n]))

    def wipe(self) -> None:
        """Set all its arrays to 0, which leaves no position."""
        ir.clear(CORE, self._bytes)

    def tell_apart(self, piece: Num, key: Num) -> Num:
        place = self.where[piece]
        position = ir.var(self.cell_of[piece] + 1 if self.boards else 0)
        with ir.when(self.places.ordered[place]):
            position.set(self.length[place] - self.position(piece))
        for board in (each for each in self.board_named.values() if each.shape.varies):
            with ir.when(board.is_place(place)):
                position.set(board.of_place(place).key(self.cell_of[piece]))
        for board in (each for each in self.board_named.values() if each.shape.keeps_order):
            with ir.when(board.is_place(place)):
                position.add(board.of_place(place).depth(piece, self.cell_of[piece]) << 32)
        return key + (place * 4096 + position) * max(16, self.players + 1) + self.owner[piece] + 1

    def renumber(self, redeal: Redeal) -> None:
        redeal.reorder(self.where)
        redeal.reorder(self.cell_of)
        self.members.clear()
        with Bits.of(self.everything).each() as piece:
            self.members.flip(self.where[piece] * self.words, piece)
        for spot in self.places.spots:
            with ir.count(self.length[spot.id] if spot.container.ordered else 0) as position:
                redeal.rename_one(self.order, self.list_start[spot.id] + position)
        redeal.reorder(self.on_cells.below)
        with ir.count(self.on_cells.below.length) as n, ir.when(self.on_cells.below[n] >= 0):
            redeal.rename_one(self.on_cells.below, n)
        for board in self._each_board():
            with board.taken().each() as cell:
                redeal.rename_one(self.on_cells.at, board.at.start + cell)

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        """Hash how many pieces each hidden place has. The model hashes the known pieces."""
        for spot in self.places.hidden:
            add(self.contents(spot.id, spot.holds).count())
        for board in self.boards.values():
            if board.growth:
                add(board.growth.hash(board))
            if board.segments:
                add(board.segments.hash(board.seat))

    def features(self, writer: FeatureWriter) -> None:
        for container, first in list(self.places.first.items())[1:]:  # after the box
            if first in self.boards:
                is_written = writer.has_slots or not self.boards[first].shape.varies
                for name, seat in writer.instances(container) if is_written else ():
                    board = self.boards[first].of_seat(seat)
                    writer.state.as_seen(board, writer.observer).features(writer, name)
            else:
                self._features_of(container, writer)

    def _features_of(self, container: Container, writer: FeatureWriter) -> None:
        places, hidden = self.places.of(container), container.seen_by != "everyone"
        for instance, (name, real) in enumerate(writer.instances(container)):
            possible = self.places.held_by([places[instance]] if isinstance(real, int) else places)
            place = places.start + real
            writer.counted(name, self.contents(place, possible), possible, states=not hidden)
            if container.ordered:
                first, kind = writer.kinds(name.then(".top"), possible)
                top = self.top(place)
                with ir.when(writer.known.has(top)):
                    writer.out[first + kind[top]] = 1
            if hidden:
                guesses = writer.state.knowledge.write_guesses
                writer.deduced(partial(guesses, writer, name, place, possible))

    def fields(self, locate: Locate) -> dict[str, Any]:
        arrays = (self.members, self.length, self.order, self.where, self.cell_of)
        cells = self.on_cells.at, self.on_cells.occupied, self.on_cells.below, self.on_cells.heights
        found: dict[str, Any] = {array.name: locate(array) for array in (*arrays, *cells)}
        boards = self.board_named.values()
        found["positions"] = {b.shape: locate(b.growth.positions) for b in boards if b.growth}
        found["in_play"] = {b.shape: locate(b.growth.near) for b in boards if b.growth}
        found["tile_cells"] = {
            b.shape: locate(b.segments.cell_of_face) for b in boards if b.segments
        }
        return {**found, "order_starts": self.list_start.values}
