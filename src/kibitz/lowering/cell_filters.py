"""Conditions on cells that `where` can test for a whole board at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.state.boards import BoardState

AtLeast = Callable[[Num], Bits]  # the cells where some number is this much or more

COMPARISONS = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}  # and mirrored
MAX_SPREAD = 256  # of the numbers in a table

_ONES = 0x0101_0101_0101_0101
_GATHER = 0x0102_0408_1020_4080  # multiplies the low bit of each byte into the top byte


def compared(among: Bits, at_least: AtLeast, op: str, n: Num) -> Bits:
    """Those whose number compares so with `n`."""
    if op in ("==", "!="):
        equal = at_least(n) - at_least(n + 1)
        return among & equal if op == "==" else among - equal
    high = at_least(n if op in ("<", ">=") else n + 1)
    return among & high if op[0] == ">" else among - high


def by_table(numbers: Sequence[Mapping[int, int]], row: Num) -> AtLeast | None:
    """For numbers that are fixed for each cell, once a row is given."""
    every = [number for each in numbers for number in each.values()]
    low, high = min(every), max(every) + 1
    if high - low > MAX_SPREAD:
        return None
    table = ir.BitsTable(
        [
            ir.mask_of(cell for cell, number in each.items() if number >= least)
            for each in numbers
            for least in range(low, high + 1)
        ]
    )
    return lambda n: table[row * (high + 1 - low) + ir.maximum(ir.minimum(n, high), low) - low]


def by_height(board: BoardState) -> AtLeast | None:
    """For how many pieces each cell has. Eight cells are compared at once."""
    heights = board.arrays.heights
    if not board.shape.stacks or heights.element.bytes > 1 or board.arrays.below.length > 127:
        return None

    def at_least(n: Num) -> Bits:
        carrying = (128 - ir.maximum(ir.minimum(n, 128), 0)) * _ONES
        eights = ir.Array(heights.name, heights.address(board.heights().start), 0, ir.I64, 0)
        words: list[Num] = [0] * board.words
        for index in range((board.size + 7) // 8):
            reached = (eights[index] + carrying) >> 7 & _ONES
            words[index // 8] |= reached * _GATHER >> 56 << index % 8 * 8
        return Bits(words) & Bits.of(board.shape.everywhere)

    return at_least


def along_track(board: BoardState, cells: Bits, distance: Num) -> Bits:
    """The cells so much further up a track of one word, or down. Those that leave it are lost."""
    word, length = cells.word(0), ir.minimum(ir.maximum(distance, -distance), 63)
    moved = ir.select(distance >= 0, word << length, word >> length)
    return Bits([moved & board.shape.everywhere])
