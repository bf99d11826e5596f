"""Where a state's block keeps each thing. Only the runtime reads this."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kibitz.language.boards import Board
from kibitz.language.model import Variable

Block = bytes | bytearray | memoryview


@dataclass(frozen=True, slots=True)
class Field:
    """An array in a block, aligned to the size of its elements."""

    start: int
    stop: int
    code: Any  # of an element, as `struct` writes it

    def of(self, block: Block) -> memoryview:
        """Its elements, which can be written where the block can."""
        found: memoryview = memoryview(block)[self.start : self.stop].cast(self.code)
        return found

    def part(self, first: int, count: int) -> Field:
        size = struct.calcsize(self.code)
        return Field(self.start + first * size, self.start + (first + count) * size, self.code)


@dataclass(frozen=True)
class Header:
    """What a block of any game has, so that kernels can read it."""

    size: int  # of the whole block, in bytes; a multiple of 8
    asked: int  # where an int32 lies, which is -1 once the game is over
    moves: int  # int32
    unsettled: int  # int16: the answers so far of the move under way
    cut_off: int  # uint8
    returns: int  # int64 by seat
    win_value: int  # what a return of +1 is stored as


@dataclass(frozen=True, eq=False)
class Storage:
    header: Header
    core: slice  # the pieces and variables
    frame: slice  # where the flow is paused
    question: Field
    opener: Field  # whose turn a stated position says it is
    members: Field  # by spot, a set of pieces
    length: Field  # by spot
    order: Field  # each ordered spot's pieces, bottom first
    order_starts: Sequence[int]  # by spot, and one more
    where: Field  # by piece, its spot
    cell_of: Field  # by piece
    variables: Mapping[Variable, Field]  # by instance; a piece's state is by piece
    eliminated: Field
    followed: Field  # by observer, the set of pieces that it can point to
    guesses: Field  # by observer and piece, the hidden spots where a copy may be
    seed: Field
    fixed_rolls: Field  # how many are left, then the faces with the next one last
    chance_counters: Mapping[str, Field]
    at: Field  # by cell of all the boards, its top piece or -1
    below: Field  # by piece, the next one down its stack
    occupied: Field
    heights: Field
    positions: Mapping[Board, Field]  # of each slot of a board that grows
    in_play: Mapping[Board, Field]  # the set of those slots that have a piece or touch one
    tile_cells: Mapping[Board, Field]  # by copy of a tile with segments, one more than its cell
    knowers: Mapping[Variable, Field] = field(default_factory=dict)  # of each secret instance
    # For each board that only its player sees: by observer and player, the cells shown.
    shown_cells: Mapping[str, Field] = field(default_factory=dict)
    sealing: Field | None = None
    facts: Field | None = None
