"""`longest_trail`: the longest walk along edges or links that uses none twice.

The plain way tries every trail from every point. The fast way first takes off the branches that
lead to dead ends, noting how far each reaches, so that only lines on or between loops are searched.
"""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits, Local, Num
from kibitz.language.boards import Board
from kibitz.language.syntax import Call
from kibitz.language.variables import DEFAULT_BOUND
from kibitz.lowering import boards
from kibitz.lowering.context import Context
from kibitz.lowering.registry import function
from kibitz.lowering.values import Cell, Number
from kibitz.parts import paths
from kibitz.parts.regions import with_cost
from kibitz.semantics import types
from kibitz.semantics.types import SOME_CELLS
from kibitz.wording.phrases import by_values

MAX_TRAIL_STEPS = 2_000_000


@function(
    "longest_trail(lines, stops?, length?)",
    with_cost(types.WHOLE, SOME_CELLS, SOME_CELLS),
    later=True,
    words=by_values(
        "the length of the longest trail along {0}",
        "the length of the longest trail along {0} (blocked by {1})",
        "the length of the longest trail along {0} (blocked by {1}; each counts {2})",
    ),
)
def longest_trail(cx: Context, call: Call) -> Number:
    """The longest walk that uses no line twice. It can end at one of `stops`, but not pass it."""
    lines = cx.cells(call.arguments[0])
    shape = lines.board.shape
    if not shape.ends:
        fix = f"as in {shape.name}.{'links' if shape.type == 'graph' else 'edges'} where mine(it)"
        raise call.arguments[0].error(f"a trail runs along edges or links, {fix}")
    points, stops = boards.layer(cx, lines.board, shape.layers[shape.ends]), Bits()
    for given in call.arguments[1:2]:
        stops = cx.cells(given, points).bits
    lengths = None
    if call.arguments[2:]:
        lengths = ir.scratch("lengths", ir.I64, len(shape.cells))
        with lines.bits.each() as line:
            lengths[line] = paths.cost_of(cx, call.arguments[2:], Cell(line, lines.board))
    longest = ir.call(
        cx.shared(_search, shape, lengths is not None),
        lengths.base if lengths else ir.null(),
        *lines.bits.padded(shape.everywhere),
        *stops.padded(points.shape.everywhere),
    )
    message = "these lines cross too often to find the longest trail"
    cx.fail_if(longest < 0, message, call.span)
    return Number(longest, 0, len(shape.cells) * (DEFAULT_BOUND if lengths else 1))


def _search(cx: Context, shape: Board, has_lengths: bool) -> ir.Function:
    """Build a function of the lengths, the lines and the stops. It gives -1 if it gives up."""
    lengths = ir.Array("lengths", ir.pointer(), 0, ir.I64, len(shape.cells))
    lines, stops = (Bits.parameter(each.everywhere) for each in (shape, shape.layers[shape.ends]))
    with ir.function("longest_trail", lengths.base, *lines.registers, *stops.registers) as built:
        trails = _Trails(cx, shape, lines, stops, lengths if has_lengths else None)
        has_two_ends = all(each.bit_count() == 2 for each in shape.touching[shape.ends])
        if cx.fast and has_two_ends:
            trails.search_loops(*trails.remove_branches())
        else:
            with trails.points_of(lines).each() as start:
                trails.walk_from(start)
        ir.return_(trails.best)
    return built


class _Trails:
    def __init__(
        self, cx: Context, shape: Board, lines: Bits, stops: Bits, lengths: ir.Array | None
    ) -> None:
        self.cx, self.shape, self.stops, self.lengths = cx, shape, stops, lengths
        self.points = shape.layers[shape.ends]
        self.meeting = cx.shared(paths.touching, self.points, shape.role)
        self.sums = cx.shared(paths.end_sums, shape, self.points.role)
        self.left = Bits.variable(shape.everywhere, lines)
        self.visited = Bits.variable(self.points.everywhere)
        self.best, self.steps = ir.var(0), ir.var(0)

    def points_of(self, lines: Bits) -> Bits:
        return boards.mapped(self.cx, lines, self.shape.touching[self.points.role])

    def _length(self, line: Num) -> Num:
        return self.lengths[line] if self.lengths else 1

    def _one(self, point: Num) -> Bits:
        return Bits.single(point, self.points.everywhere)

    def _degree(self, point: Num) -> Num:
        return (self.meeting[point] & self.left).count()

    def remove_branches(self) -> tuple[ir.Array, ir.Array]:
        """Take away dead ends, line by line. A stop is a dead end for each line that meets it.

        Gives, by point, the lengths of the two longest branches that led from it.
        """
        longest, second = (
            ir.scratch(name, ir.I32, len(self.points.cells)) for name in ("longest", "second")
        )
        longest.clear()
        second.clear()
        ends_of = self.cx.shared(paths.touching, self.shape, self.points.role)
        once, twice = (Bits.variable(self.points.everywhere) for _ in range(2))
        with self.left.each() as line:
            twice.set(twice | (once & ends_of[line]))
            once.set(once | ends_of[line])
        dead_ends = Bits.variable(self.points.everywhere, once - (twice - self.stops))
        with dead_ends.drain() as end, (self.meeting[end] & self.left).each() as line:
            self.left.set(self.left - Bits.single(line, self.shape.everywhere))
            inner, reach = self.sums[line] - end, longest[end] + self._length(line)
            other = longest[inner]
            self.best.set(ir.maximum(self.best, reach + other))
            is_open = self.stops.has(inner) == 0
            second[inner] = ir.maximum(second[inner], ir.minimum(other, reach))
            longest[inner] = ir.select(is_open, ir.maximum(other, reach), 0)
            dead_ends.set(dead_ends | self._one(inner).only_if(self._degree(inner) == 1))
        return longest, second

    def search_loops(self, longest: ir.Array, second: ir.Array) -> None:
        """Search the lines that are left, from the points where a longest trail can leave them.

        A trail that ends elsewhere can be made longer, unless it is a loop of all that is joined
        to it. So any other point needs trying only if no walk has come to it.
        """
        ir.return_if(self.left.none(), self.best)
        points = self.points_of(self.left)
        starts = Bits.variable(self.points.everywhere)
        with points.each() as point:
            is_way_out = (longest[point] > 0) | (self._degree(point) & 1)
            starts.set(starts | self._one(point).only_if(is_way_out))
        with ir.loop() as searching:
            start = ir.select(starts.any(), starts.lowest(), (points - self.visited).lowest())
            searching.stop_if(start < 0)
            starts.set(starts.without_lowest())
            self.walk_from(start, (longest, second))

    def walk_from(self, start: Num, branches: tuple[ir.Array, ir.Array] | None = None) -> None:
        """Try every trail from a point, depth first. `branches` lengthen each at both ends."""
        shape, left = self.shape, self.left
        used = ir.scratch("trail", ir.I16, len(shape.cells))
        at, depth, after = ir.var(start), ir.var(0), ir.var(0)
        length: Local = ir.var(branches[0][start] if branches else 0)
        with ir.loop() as walking:
            self.steps.add(1)
            ir.return_if(self.steps > MAX_TRAIL_STEPS, -1)
            self.visited.set(self.visited | self._one(at))
            is_open = after < len(shape.cells)
            if not branches:  # with those, the stops have gone too
                is_open &= (depth == 0) | (self.stops.has(at) == 0)
            line = ir.var((self.meeting[at] & left).starting_at(after).only_if(is_open).lowest())
            with ir.when(line >= 0):
                used[depth] = line
                depth.add(1)
                length.add(self._length(line))
                end, beyond = self.sums[line] - at, ir.total([])
                if branches:
                    beyond = ir.select(end == start, branches[1][end], branches[0][end])
                self.best.set(ir.maximum(self.best, length + beyond))
                after.set(0)
            with ir.otherwise():
                walking.stop_if(depth == 0)
                depth.add(-1)
                line.set(used[depth])
                length.add(-self._length(line))
                after.set(line + 1)
            one = Bits.single(line, shape.everywhere)
            left.set((left | one) - (left & one))
            at.set(self.sums[line] - at)
