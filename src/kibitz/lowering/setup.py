"""Where every piece lies before the first step of the flow."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits
from kibitz.language import shapes, syntax
from kibitz.language.boards import Board
from kibitz.language.components import PieceGroup
from kibitz.language.model import Container
from kibitz.language.nodes import Node
from kibitz.language.placements import read_placement
from kibitz.language.syntax import Expr
from kibitz.lowering import filters
from kibitz.lowering.log import Entry
from kibitz.lowering.values import Bounds, Pieces
from kibitz.state.layout import routine
from kibitz.state.places import BOX

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


@dataclass
class Setup:
    cx: Context
    arrangement: dict[int, list[int]] = field(default_factory=dict)
    stacks: dict[int, dict[int, list[int]]] = field(default_factory=dict)  # by place and cell
    ways: dict[tuple[str, int], int] = field(default_factory=dict)  # by state and piece; if not 0

    def __post_init__(self) -> None:
        cx = self.cx
        self.free = cx.store.everything
        for spot in cx.places.spots:
            if spot.board and spot.board.start:
                with cx.problems.caught():
                    self._lay_out(spot.board, spot.board.start, spot.owner)
        entries = [(c, entry) for c in cx.rules.containers.values() for entry in c.start]
        # "3 * camel" comes first, so that a plain "card" can mean all the rest.
        for container, entry in sorted(entries, key=lambda pair: not _is_counted(pair[1])):
            with cx.problems.caught(), ir.building(ir.Block()), cx.within(mode="query"):
                self._fill(container, entry)
        self._give(BOX, list(ir.members_of(self.free)))
        for place, pieces in self.arrangement.items():
            if not cx.places.spots[place].container.counts_from_oldest:
                pieces.reverse()  # the first that was written lies on top

    def _lay_out(self, shape: Board, start: Node, seat: int | None) -> None:
        cx = self.cx
        for layer, cell, piece, way in read_placement(
            start, shape, cx.catalog, cx.rules.seat_names, seat, ~self.free
        ):
            spot = cx.places.spots[cx.store.board_named[layer.name].places[seat or 0]]
            if not spot.declared >> piece & 1:
                message = f'"{layer.name}" starts with pieces that its "holds" leaves out'
                raise RulesError(message, start.span)
            for each in shapes.covered(cx.catalog.group(piece).kind, layer, cell, way):
                self.stacks.setdefault(spot.id, {}).setdefault(each, []).append(piece)
            self.ways |= {(name, piece): n for name, n in shapes.as_states(layer, way).items() if n}
            self._give(spot.id, [piece])

    def _give(self, place: int, pieces: list[int]) -> None:
        self.arrangement.setdefault(place, []).extend(pieces)
        self.free &= ~ir.mask_of(pieces)

    def _fill(self, container: Container, entry: Expr) -> None:
        cx, each = self.cx, None
        if isinstance(entry, syntax.Binary) and _is_counted(entry):
            each, entry = cx.whole(entry.left).n, entry.right
        everything = Pieces(Bits.of(cx.store.everything), Bounds(cx.store.everything, frozenset()))
        wanted = filters.keep(cx, everything, "it", entry).bits.constant
        if wanted is None or isinstance(each, ir.Local):
            raise entry.error("what a container starts with has to be known before the game starts")
        places = cx.places.of(container)
        if wanted & ~cx.places.spots[places.start].declared:
            raise entry.error(f'"{container.name}" starts with pieces that its "holds" leaves out')
        before = self.free
        if each is None:
            for group in cx.catalog.groups:
                self._share(
                    container, group, list(ir.members_of(group.mask & wanted & self.free)), entry
                )
        else:
            for place in places:
                fitting = (g.mask for g in cx.catalog.groups if self._fits(place, g))
                pieces = list(ir.members_of(sum(fitting) & wanted & self.free))
                if len(pieces) < each:
                    raise entry.error(
                        f"there are not {each} of these left for {cx.places.spots[place].label}"
                    )
                self._give(place, pieces[: max(each, 0)])
        if each is None and wanted and before == self.free:
            raise entry.error(f'none of these is left to start in "{container.name}", or none fits')

    def _share(
        self, container: Container, group: PieceGroup, pieces: list[int], entry: Expr
    ) -> None:
        places = [place for place in self.cx.places.of(container) if self._fits(place, group)]
        if places and len(pieces) % len(places):
            message = (
                f"{len(pieces)} of {group.kind.name} cannot be shared evenly {len(places)} ways"
            )
            raise entry.error(message)
        for position, place in enumerate(places):
            self._give(place, pieces[position :: len(places)])

    def _fits(self, place: int, group: PieceGroup) -> bool:
        spot, properties = self.cx.places.spots[place], self.cx.catalog.properties(group.kind)
        pairs = zip(spot.container.axes, spot.container.coordinates(spot.instance), strict=True)
        return all(
            group.owner in (None, position)
            if axis.is_player
            else not axis.name
            or axis.of_seats
            or properties.get(axis.name) == axis.labels[position]
            for axis, position in pairs
        )

    @property
    def holdings(self) -> dict[int, int]:
        found = {place: ir.mask_of(pieces) for place, pieces in self.arrangement.items()}
        catalog = self.cx.catalog
        for board in self.cx.store.boards:
            # A stated position may put any of these on the board, and leave any in the box.
            components = {catalog.group(p).kind.component for p in self.arrangement.get(board, ())}
            spare = sum(catalog.classes[component.name] for component in components)
            for place in (BOX, board):
                found[place] = found.get(place, 0) | spare
        return found

    @routine
    def reset_pieces(self) -> None:
        cx = self.cx
        cx.piece_states.restart()
        for (name, piece), n in self.ways.items():
            cx.piece_states.arrays[name][piece] = n
        if not cx.is_first_pass:
            cx.store.arrange(self.arrangement, self.stacks)  # it reads which way round shapes lie
        cx.knowledge.see_everything()
        for screen in cx.state.screens:
            screen.clear()
        cx.log.write(Entry.RESET)


def _is_counted(entry: Expr) -> bool:
    return isinstance(entry, syntax.Binary) and entry.op == "*"
