"""The pieces and variables of many positions of one compiled game, as arrays."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from kibitz.language.model import Variable
from kibitz.runtime.compiled.game import as_compiled
from kibitz.runtime.game import Game
from kibitz.schema.storage import Block, Field


class Series:
    """Many positions of one game. The first row is its position before the set-up."""

    def __init__(self, game: Game, seed: int) -> None:
        compiled = as_compiled(game)
        self._storage = compiled.storage
        self._cores = [compiled.set_up(seed)[self._storage.core]]

    def add(self, block: Block) -> bytes:
        """Add a position. The key returned is the same just where the pieces and variables are."""
        self._cores.append(core := bytes(block[self._storage.core]))
        return core

    def spots(self) -> NDArray[np.integer]:
        """[row, piece]: the id of the spot that it is in."""
        return self._column(self._storage.where)

    def values(self, variable: Variable) -> NDArray[np.integer]:
        """[row, instance], of a number or a truth."""
        return self._column(self._storage.variables[variable])

    def _column(self, field: Field) -> NDArray[np.integer]:
        joined = b"".join([core[field.start : field.stop] for core in self._cores])
        return np.frombuffer(joined, field.code).reshape(
            len(self._cores), len(field.of(self._cores[0]))
        )
