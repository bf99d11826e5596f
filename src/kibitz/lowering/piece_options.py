"""Pieces as options: one for each kind in each state, or for each cell that holds one piece.

On a board with stacks, each kind has an option for each owner and cell, counted from the chooser.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.components import Kind
from kibitz.language.fixes import Fix
from kibitz.lowering.values import Pieces
from kibitz.schema import Spot
from kibitz.schema.geometry import Meaning

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

MAX_UNROLLED = 8
MAX_BY_CELL = 4096  # past so many options, a kind's pieces on stacks are just numbered

Visitor = Callable[[Num, Bits, Num], None]  # an option, its pieces (maybe none), one of their kind


class PieceOptions:
    """The options that one source gives, numbered from `first`."""

    def __init__(self, cx: Context, pool: Pieces, first: int, *, parted: bool = False) -> None:
        """List the options. `parted` pieces may each have gone anywhere since they were found."""
        self.cx, self.pool, self.first = cx, pool.bits, first
        self.possible, origins = pool.bounds.possible, pool.bounds.origins
        self.spots = [cx.places.spots[place] for place in sorted(origins)]
        board = cx.store.board_at(origins)
        board = None if board and board.shape.is_screened else board  # its cells would tell
        is_one_board = len(origins) == 1 or pool.bounds.together
        self.board = board if board and is_one_board and not board.shape.stacks else None
        self.kinds = cx.catalog.kinds_in(self.possible)
        self.labels: list[Meaning] = []
        self.masks: list[int] = []  # of each option's kind
        if self.board:
            shape = self.board.shape
            self.labels = [Meaning.of("").on_cell("", cell, shape.name) for cell in shape.cells]
            self.masks = [self.possible] * len(self.labels)
        self._starts: dict[Kind, int] = {}
        self._nth: list[int] = []
        self._later_variants: list[int] = []
        self.is_one_cell = pool.bounds.one_cell and not parted
        self.stacks = board if board and is_one_board and board.shape.stacks else None
        if self.stacks and sum(math.prod(self._on_stacks(k)) for k in self.kinds) > MAX_BY_CELL:
            self.stacks = None
        for kind in () if self.board else self.kinds:
            self._starts[kind] = first + len(self.labels)
            if self.stacks:
                self._add_by_cell(kind, self.stacks.shape)
                continue
            variants = self._variants(kind, pool.bounds.together)
            if parted and variants < (copies := (kind.mask & self.possible).bit_count()):
                variants = copies
                cx.fixes.add(Fix.PARTED_COPIES)
            for variant in self._add_variants(kind, variants):
                self.labels.append(Meaning.of_word(kind.name + variant, cx.rules.board, kind.name))
        self.varies = bool(self.board) or len(self.labels) > len(self.kinds)

    def _add_variants(self, kind: Kind, count: int) -> list[str]:
        """Make room for so many options in a row, and give what each adds to the kind's name."""
        self._nth += range(count)
        self._later_variants += reversed(range(count))
        self.masks += [kind.mask & self.possible] * count
        return [f"#{variant + 1}" * bool(variant) for variant in range(count)]

    def _on_stacks(self, kind: Kind) -> tuple[int, int, int]:
        """How many owners and cells a kind has options for, and how many options for each."""
        assert self.stacks
        shape, owners = self.stacks.shape, self.cx.players if kind.component.owned else 1
        cells = 1 if self.is_one_cell or kind.copies == 1 else len(shape.cells)
        return owners, cells, kind.copies if shape.keeps_order or kind.component.state else 1

    def _add_by_cell(self, kind: Kind, board: Board) -> None:
        owners, cells, variants = self._on_stacks(kind)
        for owner, cell in itertools.product(range(owners), board.cells[:cells]):
            for variant in self._add_variants(kind, variants):
                word = f"me+{owner}." * bool(owner) + kind.name + variant
                label = Meaning.of_word(word, None, kind.name)
                self.labels.append(label.on_cell("@", cell, board.name) if cells > 1 else label)

    def _start(self, piece: Num) -> Num:
        """The first of the options that a piece could have, going by its kind, owner and cell."""
        cx, groups = self.cx, self.cx.catalog.group_of
        start = ir.Table(self._starts.get(g.kind, 0) if g else 0 for g in groups)[piece]
        if not self.stacks:
            return start
        assert cx.me
        sizes = [self._on_stacks(group.kind) if group else (1, 1, 1) for group in groups]
        owners, cells, variants = (ir.Table(each)[piece] for each in zip(*sizes, strict=True))
        owner = (cx.store.owner[piece] + cx.players - cx.me.n) % cx.players * (owners > 1)
        return (
            start
            + (owner * cells + ir.maximum(cx.store.cell_of[piece], 0) * (cells > 1)) * variants
        )

    def _starting_at(self, start: Num, alike: Bits) -> Bits:
        """Those of a kind's pieces whose options begin there."""
        if not self.stacks:
            return alike
        found = Bits.variable(self.possible)
        with alike.each() as piece:
            found.set(
                found | Bits.single(piece, self.possible).only_if(self._start(piece) == start)
            )
        return found

    @property
    def may_differ_in_place(self) -> bool:
        """Whether copies that have one owner and lie together can be different options."""
        return not self.stacks or any(self._nth)

    def _variants(self, kind: Kind, one_place: bool) -> int:
        copies = (kind.mask & self.possible).bit_count()
        if any(_has_positions(self.cx, spot) for spot in self.spots):
            return copies
        ways = self.cx.players if kind.component.owned else 1
        ways *= 1 if one_place else len(self.spots)
        if not all(spot in self.cx.places.hidden for spot in self.spots):
            sizes = {"truth": 2, "player": self.cx.players + 1}
            ways *= math.prod(
                sizes.get(state.type, copies) for state in kind.component.state.values()
            )
        return min(copies, ways)

    def each(self, visit: Visitor) -> None:
        cx = self.cx
        if self.board:
            with self.pool.each() as piece:
                visit(
                    self.first + cx.store.cell_of[piece], Bits.single(piece, self.possible), piece
                )
        elif not self.varies and len(self.kinds) <= MAX_UNROLLED:
            for option, mask in enumerate(self.masks, self.first):
                visit(option, self.pool & Bits.of(mask), mask.bit_length() - 1)
        else:
            rest = Bits.variable(self.possible, self.pool)
            with ir.loop() as kinds:
                kinds.stop_if(rest.none())
                piece = rest.lowest()
                start = self._start(piece)
                alike = self._starting_at(start, same_kind(cx, piece, rest))
                rest.set(rest - alike)
                if self.varies:
                    self._each_variant(start, alike, piece, visit)
                else:
                    visit(start, alike, piece)

    def _each_variant(self, start: Num, alike: Bits, sample: Num, visit: Visitor) -> None:
        """Visit a kind's options, in an order that does not depend on which copy is which.

        `sample` is the lowest of the pieces.
        """
        rest, option = Bits.variable(self.possible, alike), ir.var(start)
        last = start + ir.Table(self._later_variants)[start - self.first]
        if self.cx.fast and not all(_has_positions(self.cx, spot) for spot in self.spots):
            last = ir.var(last)
            with ir.when((start < last) & (alike.count() > 1)):
                last.set(ir.select(self._is_one_pile(alike, sample), start, last))
        with ir.loop() as variants:
            same, lowest = Bits.variable(self.possible, rest), ir.var(1 << 62)
            with ir.when((option < last) & (rest.count() > 1)), rest.each() as piece:
                key = self._order(piece)
                one = Bits.single(piece, self.possible).only_if(key <= lowest)
                same.set(same.only_if(key >= lowest) | one)
                lowest.set(ir.minimum(lowest, key))
            visit(ir.frozen(option), same, sample)
            rest.set(rest - same)
            option.add(1)
            variants.stop_if(rest.none())

    def _order(self, piece: Num) -> Num:
        """A key that sorts a kind's unlike pieces. Those of one stack go from the top."""
        store = self.cx.store
        if self.stacks and self.stacks.shape.keeps_order:
            return self.stacks.of_place(store.where[piece]).depth(piece, store.cell_of[piece])
        return self.cx.state.likeness(piece)

    def _is_one_pile(self, alike: Bits, sample: Num) -> Num:
        """A quick test that nothing tells these copies apart. It may miss some such sets."""
        cx = self.cx
        place = cx.store.where[sample]
        is_loose = ir.Table(not _has_positions(cx, spot) for spot in cx.places.spots)[place]
        strays = alike - cx.store.contents(place, self.possible)
        is_one_owners = alike.highest() < cx.store.group_stop[sample]
        return is_loose & strays.none() & is_one_owners & cx.piece_states.are_copies_alike(sample)

    def pieces_of(self, option: Num) -> Bits:
        """The pieces of an option; none for an option of another source."""
        stop = self.first + len(self.labels)
        found = Bits.variable(self.possible)
        with ir.when((option >= self.first) & (option < stop)):
            if self.board and self.board.shape.per_player:
                with self.pool.each() as piece:
                    is_it = self.cx.store.cell_of[piece] == option - self.first
                    found.set(found | Bits.single(piece, self.possible).only_if(is_it))
            elif self.board:
                found.set(
                    self.pool & Bits.single(self.board.at[option - self.first], self.possible)
                )
            else:
                alike = ir.BitsTable(self.masks).within(option - self.first, self.pool)
                if self.varies:
                    start = option - self.variant(option)
                    alike = self._starting_at(start, alike)
                    with ir.when(alike.any()):
                        self._each_variant(
                            start,
                            alike,
                            alike.lowest(),
                            lambda each, same, _: found.set(found | same.only_if(each == option)),
                        )
                else:
                    found.set(alike)
        return found

    def from_option(self, option: Num) -> Bits:
        """Its pieces whose kinds have this option or a later one."""
        masks = [0] * (len(self.masks) + 1)
        for position in reversed(range(len(self.masks))):
            masks[position] = masks[position + 1] | self.masks[position]
        row = ir.minimum(ir.maximum(option - self.first, 0), len(self.masks))
        return ir.BitsTable(masks).within(row, self.pool)

    def variant(self, option: Num) -> Num:
        """Which of its kind's options this is, from 0."""
        position = ir.minimum(ir.maximum(option - self.first, 0), max(0, len(self._nth) - 1))
        return ir.Table(self._nth)[position]


def _has_positions(cx: Context, spot: Spot) -> bool:
    return spot.container.ordered or spot.id in cx.store.boards


def _same_kind(cx: Context) -> ir.BitsTable:
    return ir.BitsTable([group.kind.mask if group else 0 for group in cx.catalog.group_of])


def same_kind(cx: Context, piece: Num, among: Bits) -> Bits:
    return cx.shared(_same_kind).within(piece, among)


def one_of_each_kind(cx: Context, pieces: Pieces) -> Pieces:
    """The lowest copy of each kind among these."""
    possible = pieces.bounds.possible & pieces.bits.possible
    found, rest = Bits.variable(possible), Bits.variable(possible, pieces.bits)
    with rest.drain() as piece:
        found.set(found | Bits.single(piece, possible))
        rest.set(rest - same_kind(cx, piece, rest))
    return Pieces(found.frozen(), pieces.bounds.only(possible))
