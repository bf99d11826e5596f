"""Which bytes of two states must agree for them to be one position.

A state says which disc lies on each cell, so the same moves in another order give other bytes.
Where the rules cannot tell one such disc from another, the search does not either.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz import ir
from kibitz.engine.game import Game
from kibitz.seats.base import mix

# They read a piece's cell only to move it, or to offer it as a choice by that cell.
_HANDLING = ("carry", "key")


class Likeness(NamedTuple):
    counted: NDArray[np.int64]  # [word of a state] the bits that are compared as they are
    board: tuple[int, int, int]  # where its cells begin, how many, and the bytes of each
    pieces: NDArray[np.int64]  # [piece] a number that interchangeable ones share


@functools.lru_cache(maxsize=2)
def of(game: Game) -> Likeness:
    native, store = game._native, game._cx.store
    counted = np.full(native.state_bytes, 255, np.uint8)
    if not _has_anonymous_pieces(game):
        return Likeness(counted.view(np.int64), (0, 0, 0), np.zeros(0, np.int64))
    for array in (store.at, store.cell_of):
        counted[native._at(array) :][: array.bytes] = 0
    width = store.at.element.bytes
    pieces = np.zeros(256**width, np.int64)
    pieces[: store.size] = [mix(first) for first in store.group_start.values]
    return Likeness(counted.view(np.int64), (native._at(store.at), store.cells, width), pieces)


def _has_anonymous_pieces(game: Game) -> bool:
    """Whether pieces stay where they are put, and nothing remembers one or asks where it is."""
    cx, program = game._cx, game._native.program
    kept = program.frames.references
    if not cx.store.cells or cx.variables.states or kept.pieces.length or kept.sets.length:
        return False
    if any(variable.type == "piece" for variable in cx.rules.variables.values()):
        return False
    if any(cx.places.board in passage.origins for passage in cx.passages):
        return False
    functions = [program.function(name) for name in ("answer", "legal", "scores")]
    for function in functions:
        for step in (each for block in ir.reachable(function.entry) for each in block.instructions):
            if step.op == "call":
                functions += [step.detail[0]] * (step.detail[0] not in functions)
            elif getattr(step.detail, "name", None) == cx.store.cell_of.name:
                if function.name not in _HANDLING:
                    return False
    return True
