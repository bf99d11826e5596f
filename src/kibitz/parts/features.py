"""Tiles' segments, and the features that they join into."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.syntax import Attribute, Call, Clause, Expr, Generator, Name
from kibitz.lowering import attributes, boards, convert, tiles
from kibitz.lowering.context import Context
from kibitz.lowering.registry import attribute, function
from kibitz.lowering.values import Cells, Number, Piece, Stream, Truth, Value, Word
from kibitz.parts.directions import ways
from kibitz.semantics import types
from kibitz.semantics.types import A_CELL, A_WORD, SOME_CELLS, Sort, Type
from kibitz.state.segments import Segments
from kibitz.wording.phrases import by_values


def _segments(cx: Context, where: Expr) -> tuple[Cells, Segments]:
    """Some segments, which may be given by the pieces on them."""
    layers = [each for each in cx.store.board_named.values() if each.segments]
    if not layers:
        raise where.error('this needs a board with "places: [cells, segments]"')
    value = cx.value(where)
    on = None if boards.of_value(cx, value) or layers[1:] else boards.mine(cx, layers[0])
    found = convert.cells(cx, value, where, on)
    if not found.board.segments:
        raise where.error(f'"{where.text}" should be segments; for those on cells, add .segments')
    return found, found.board.segments


@function("feature(segments)", types.CELLS, SOME_CELLS, words="the feature of {}", later=True)
def feature(cx: Context, call: Call) -> Cells:
    start, segments = _segments(cx, call.arguments[0])
    return Cells(segments.flood(start.board.seat, start.bits), start.board)


@function(
    "features(segments)",
    Type(Sort.STREAM, types.CELLS),
    SOME_CELLS,
    words="the features of {}",
    later=True,
)
def features(cx: Context, call: Call) -> Stream:
    """Each feature that any of these is in: the region round one segment of each."""
    given, segments = _segments(cx, call.arguments[0])
    everywhere = given.board.shape.everywhere
    rest, firsts = Bits.variable(everywhere, given.bits), Bits.variable(everywhere)
    with rest.drain() as segment:
        first = Bits.single(segment, everywhere)
        firsts.set(firsts | first)
        rest.set(rest - segments.flood(given.board.seat, first))
    at = call.source, call.start, call.end
    each, among = Name(*at, "one of a feature"), Name(*at, "all the segments")
    generator = Generator(*at, Call(*at, "region", (each, among)), (Clause(*at, each, call, None),))
    scope = {among.name: Cells(given.board.cells(), given.board)}
    return Stream(generator, Cells(firsts, given.board), scope, cx.me)


@function("open_sides(segments)", types.WHOLE, SOME_CELLS, words="the open sides of {}", later=True)
def open_sides(cx: Context, call: Call) -> Number:
    """How often these segments reach a side that has no tile beyond it."""
    given, segments = _segments(cx, call.arguments[0])
    total = ir.var(0)
    with given.bits.each() as segment:
        total.add(ir.popcount(segments.open_sides(given.board.seat, segment)))
    return Number(total, 0, 6 * given.board.size)


@function("closed(segments)", types.TRUTH, SOME_CELLS, words="{} is closed", later=True)
def closed(cx: Context, call: Call) -> Truth:
    return Truth(open_sides(cx, call).n == 0)


@function("touching(segments)", types.CELLS, SOME_CELLS, words="what touches {}", later=True)
def touching(cx: Context, call: Call) -> Cells:
    """The segments that these touch on their own tiles, as the tiles' table says."""
    given, segments = _segments(cx, call.arguments[0])
    found = Bits.variable(given.board.shape.everywhere)
    with given.bits.each() as segment:
        found.set(found | segments.touched_by(segment))
    return Cells(found - given.bits, given.board)


@attribute(Piece, types.CELLS, "segments", later=True)
def segments_of_tile(cx: Context, piece: Piece, expr: Attribute) -> Value:
    return attributes.read(cx, convert.cell(cx, piece, expr.subject), expr)


@function(
    "side(cell, direction)",
    types.WORD,
    A_CELL,
    A_WORD,
    words=by_values("the {1} side of {0}"),
    later=True,
)
def side(cx: Context, call: Call) -> Word:
    """The word on one side of the tile on a cell, as it lies."""
    cell, found = cx.cell(call.arguments[0]), ir.var(-1)
    if not (sides := tiles.sides_on(cx, cell.board)):
        raise call.error(f'no tile on {cell.board.shape.name} has "sides"')
    for name, is_it in ways(cx, cell.board, call.arguments[1]):
        if name not in sides.directions:
            raise call.arguments[1].error(f"a tile's sides face {', '.join(sides.directions)}")
        with ir.when(is_it):
            found.set(sides.word_on(cell.board, cell.n, sides.directions.index(name)))
    return Word(found, sides.words, optional=True)
