"""Which bytes of two states must agree for them to be one position.

A state says which disc lies on each cell, so the same moves in another order give other bytes.
Where the rules cannot tell one such disc from another, the search does not either.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.compiled.game import as_compiled
from kibitz.runtime.game import Game
from kibitz.runtime.python.chance import Rng


class Likeness(NamedTuple):
    counted: NDArray[np.int64]  # [word of a state] the bits that are compared as they are
    places: NDArray[np.int64]  # where numbers of 16 bits begin that count only by their class
    used_bits: int  # of each of those numbers
    classes: NDArray[np.int64]  # [number] a word that interchangeable ones share


@functools.lru_cache(maxsize=2)
def of(game: Game) -> Likeness:
    compiled = as_compiled(game)
    storage, groups = compiled.storage, game.rules.catalog.group_of
    counted = np.full(storage.header.size, 255, np.uint8)
    if not (game.board and compiled.program.has_anonymous_pieces()):
        return Likeness(counted.view(np.int64), np.zeros(0, np.int64), 0, np.zeros(0, np.int64))
    for field in (storage.at, storage.cell_of):
        counted[field.start : field.stop] = 0
    width = np.dtype(storage.at.code).itemsize
    cells = storage.at.start + width * np.arange(
        (storage.at.stop - storage.at.start) // width, dtype=np.int64
    )
    pieces = np.zeros(256**width, np.int64)
    pieces[: len(groups)] = [Rng(g.first if g else 0).below(2**63) for g in groups]
    return Likeness(counted.view(np.int64), cells, len(pieces) - 1, pieces)
