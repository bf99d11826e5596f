"""The word for a piece that is chosen from a board with stacks: `pawn@Paris`, or `p2.pawn@Paris`.

The owner is left out of the chooser's own pieces, and the place where it goes without saying.
"""

from __future__ import annotations

from collections.abc import Sequence

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.syntax import Name
from kibitz.lowering.context import Context
from kibitz.lowering.mentions import SOURCES
from kibitz.lowering.piece_options import PieceOptions
from kibitz.lowering.values import Cell, Piece


def _locations(cx: Context, places: Sequence[int]) -> tuple[list[str], ir.Table]:
    """The names of these containers and their cells, and by place, the first of its names."""
    boards, labels, firsts = cx.store.boards, list[str](), [0] * len(cx.places.spots)
    cells = [cell for place in places if place in boards for cell in boards[place].shape.cells]
    for place in places:
        firsts[place], label = len(labels), cx.places.spots[place].label
        if place in boards:
            prefix = f"{label}." * (len(set(cells)) < len(cells))
            labels += [prefix + cell for cell in boards[place].shape.cells]
        else:
            labels.append(label)
    return labels, ir.Table(firsts)


def _earlier_alike(cx: Context, options: PieceOptions, option: Num, piece: Num) -> Num:
    """How many earlier options have the same word: they differ only in depth or in state."""
    store, found = cx.store, ir.var(0)

    def count(each: Num, pieces: ir.Bits, _: Num) -> None:
        with ir.when((each < option) & pieces.any()):
            other = pieces.lowest()
            tables = store.group_stop, store.where, store.cell_of
            found.add(ir.either(table[other] != table[piece] for table in tables) == 0)

    if options.may_differ_in_place:
        options.each(count)
    return found


def mention(
    cx: Context,
    name: Name,
    options: PieceOptions,
    option: Num,
    piece: Piece,
    *,
    is_only_source: bool,
    begins: str,
) -> None:
    store, catalog = cx.store, cx.catalog
    places = (n for n in piece.bounds.origins if cx.places.spots[n].holds & piece.bounds.possible)
    labels, firsts = _locations(cx, sorted(places))
    location: Num = 0
    varying = [b for b in store.board_named.values() if b.shape.varies]
    varying = [b for b in varying if not piece.bounds.origins.isdisjoint(b.places)]
    if not (is_only_source and options.is_one_cell):
        is_one_of_many = ir.Table(bool(g and g.kind.copies > 1) for g in catalog.group_of)[piece.n]
        location = firsts[store.where[piece.n]] + ir.maximum(store.cell_of[piece.n], 0) + 1
        location = location * is_one_of_many
        for board in varying:  # these cells have no fixed names, so one gets a word of its own
            location = location * (board.is_place(store.where[piece.n]) == 0)
    qualifier = _earlier_alike(cx, options, option, piece.n) * SOURCES + location
    owner = store.owner[piece.n]
    with ir.when((owner >= 0) & (owner != cx.acting(name).n)):
        cx.mentions.chosen(name, piece, qualifier, labels, begins=begins, says="owner and place")
    with ir.otherwise():
        cx.mentions.chosen(name, piece, qualifier, labels, begins=begins, says="place")
    for board in varying:
        with ir.when(board.is_place(store.where[piece.n])):
            cell = Cell(store.cell_of[piece.n], board.of_place(store.where[piece.n]))
            cx.mentions.chosen(name, cell)
