"""Laying again the pieces of a hidden board, evenly among the ways that fit what an observer knows.

It first draws a placement for each piece until they fit together, which is exact. Where that keeps
failing, it finds a way by search, and mixes that by random changes that keep an even spread even.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.state.chance import RandomStream
from kibitz.state.layout import routine

if TYPE_CHECKING:
    from kibitz.state.screens import Screen

_REJECTIONS, _STEPS, _CHANGES_A_PIECE = 400, 200_000, 40


class ScreenSampler:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen

    @routine
    def lay_again(self, observer: Num, seat: Num, seed: Num) -> Num:
        """Lay a seat's pieces as an observer thinks they may lie; 0 if no way was found."""
        screen = self.screen
        ir.return_if(screen.pieces(seat).none(), 1)
        draw = _Draw(screen, observer, seat, RandomStream(seed))
        draw.narrow()
        with ir.when(draw.by_rejection() == 0):
            ir.return_if(draw.by_search() == 0, 0)
            draw.mix()
        draw.put_down()
        return 1


class _Draw:
    """The pieces are numbered from 0. Each has a run of options, from its `start` to its `stop`."""

    def __init__(self, screen: Screen, observer: Num, seat: Num, stream: RandomStream) -> None:
        self.screen, self.board, self.stream = screen, screen.board.of_seat(seat), stream
        self.needed, self.count = screen.covered(observer, seat), ir.var(0)
        names = "piece", "start", "stop", "pick"
        self.piece, self.start, self.stop, self.pick = map(self._by_piece, names)
        self.option = ir.scratch("options", ir.I32, screen.placements)  # row * size + first cell
        self._covers = ir.scratch("covers", ir.I64, screen.placements * self.board.words)
        listed, size = ir.var(0), self.board.size
        with screen.pieces(seat).each() as piece:
            self.piece[self.count], self.start[self.count] = piece, listed
            with screen.each_placement(observer, seat, piece) as (row, first):
                self.option[listed] = row * size + first
                listed.add(1)
            start = self.start[self.count]
            stream.shuffle(self.option, start, listed - start)
            with ir.count(listed, start) as at:
                self._set_cover(
                    at, screen.cover(piece, self.option[at] // size, self.option[at] % size)
                )
            self.stop[self.count] = listed
            self.count.add(1)

    def _by_piece(self, name: str) -> ir.Array:
        return ir.scratch(f"by piece {name}", ir.I32, self.board.holds.bit_count() + 1)

    def _cells(self) -> Bits:
        return Bits.variable(self.screen.everywhere)

    def cover(self, at: Num) -> Bits:
        return Bits.load(self._covers, at * self.board.words, self.screen.everywhere)

    def _set_cover(self, at: Num, cells: Bits) -> None:
        cells.store(self._covers, at * self.board.words, self.board.words)

    def _any_option(self, n: Num) -> Num:
        return self.start[n] + self.stream.below(self.stop[n] - self.start[n])

    def _keep(self, n: Num, is_wanted: Callable[[Bits], Num]) -> None:
        kept = ir.var(self.start[n])
        with ir.count(self.stop[n], self.start[n]) as at, ir.when(is_wanted(self.cover(at))):
            self.option[kept] = self.option[at]
            self._set_cover(kept, self.cover(at))
            kept.add(1)
        self.stop[n] = kept
        ir.return_if(kept == self.start[n], 0)

    def _reach(self, n: Num) -> tuple[Bits, Bits]:
        """The cells that a piece may cover, and those that it does in any case."""
        some, every = self._cells(), self._cells()
        every.set(Bits.of(self.screen.everywhere))
        with ir.count(self.stop[n], self.start[n]) as at:
            some.set(some | self.cover(at))
            every.set(every & self.cover(at))
        return some, every

    def narrow(self) -> None:
        """Drop the options that clash, or that leave bare a cell which no other piece can cover."""
        with ir.count(2):
            once, twice, certain = self._cells(), self._cells(), self._cells()
            with ir.count(self.count) as n:
                some, every = self._reach(n)
                twice.set(twice | once & some)
                once.set(once | some)
                certain.set(certain | every)
            with ir.count(self.count) as n:
                some, every = self._reach(n)
                own, barred = some & self.needed - twice, certain - every
                self._keep(n, lambda cells: (own - cells).none() & (cells & barred).none())

    def by_rejection(self) -> Num:
        found, tries, used = ir.var(0), ir.var(_REJECTIONS), self._cells()
        with ir.loop() as attempts:
            attempts.stop_if(tries == 0)
            tries.add(-1)
            used.set(Bits())
            with ir.count(self.count) as n:
                self.pick[n] = at = self._any_option(n)
                ir.jump_if((used & self.cover(at)).any(), attempts.again)
                used.set(used | self.cover(at))
            found.set((self.needed - used).none())
            attempts.stop_if(found)
        return found

    def by_search(self) -> Num:
        """Depth first: cover the lowest cell that needs it, and once none does, lay the rest."""
        # By depth: how many pieces and how many options have been tried, and the first piece.
        turn, tried, offset = map(self._by_piece, ("turn", "tried", "offset"))
        used, spare, depth, steps = self._cells(), ir.var(0), ir.var(0), ir.var(_STEPS)
        with ir.count(self.count) as each:
            self.pick[each], offset[each] = -1, self.stream.below(self.count)
            spare.add(self.cover(self.start[each]).count())
        turn[0], tried[0], found = 0, 0, ir.var(0)
        with ir.loop() as search:
            bare, back = self.needed - used, ir.Block()
            found.set((depth == self.count) & bare.none())
            search.stop_if(found | (steps == 0))
            steps.add(-1)
            ir.jump_if(bare.count() > spare, back)
            target = Bits.single(bare.lowest(), self.screen.everywhere)
            with ir.loop() as pieces:
                pieces.stop_if(turn[depth] == self.count)
                n = (turn[depth] + offset[depth]) % self.count
                with ir.when(self.pick[n] < 0):
                    with ir.count(self.stop[n], self.start[n] + tried[depth]) as at:
                        cells = self.cover(at)
                        with ir.when((cells & used).none() & (target - cells).none()):
                            self.pick[n], tried[depth] = at, at - self.start[n] + 1
                            used.set(used | cells)
                            spare.add(-cells.count())
                            depth.add(1)
                            turn[depth], tried[depth] = 0, 0
                            ir.jump(search.again)
                    pieces.stop_if(bare.none())  # it fits nowhere
                turn[depth], tried[depth] = turn[depth] + 1, 0
            ir.land(back)
            search.stop_if(depth == 0)
            depth.add(-1)
            n = (turn[depth] + offset[depth]) % self.count
            used.set(used - self.cover(self.pick[n]))
            spare.add(self.cover(self.pick[n]).count())
            self.pick[n] = -1
        return found

    def mix(self) -> None:
        """Give one or two pieces other options at random, where all then still fit."""
        used = self._cells()
        with ir.count(self.count) as n:
            used.set(used | self.cover(self.pick[n]))
        with ir.count(_CHANGES_A_PIECE * self.count):
            a, b = self.stream.below(self.count), self.stream.below(self.count)
            b = ir.select(self.stream.below(2), a, b)
            rest = used - self.cover(self.pick[a]) - self.cover(self.pick[b])
            one = self._any_option(a)
            other = ir.select(a == b, one, self._any_option(b))
            first, second = self.cover(one), self.cover(other)
            are_apart = ((first | second) & rest).none() & ((a == b) | (first & second).none())
            with ir.when(are_apart & (self.needed - rest - first - second).none()):
                self.pick[a], self.pick[b] = one, other
                used.set(rest | first | second)

    def put_down(self) -> None:
        board, cell_of = self.board, self.screen.store.cell_of
        with ir.count(self.count) as n:
            board.lift(self.piece[n], cell_of[self.piece[n]])
        with ir.count(self.count) as n:
            piece, option = self.piece[n], self.option[self.pick[n]]
            way, cell_of[piece] = self.screen.way[option // board.size], option % board.size
            board.set_way(piece, way)
            board.drop(piece, cell_of[piece])
