"""Which of an agent's features and answers lie on the board, found from their names alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.game import Game

_GAP = "."
_ON_A_CELL = re.compile(r"(.*[\[=:])(\w+)\]?")  # as in board.disc[a1], cell=a1 and play:a1

Positions = NDArray[np.intp]


@dataclass(frozen=True)
class Grid:
    """A spot is a place in the rectangle, row by row. It holds a cell or is a gap."""

    rows: int
    columns: int
    labels: list[str]  # [spot]
    planes: list[str]
    plane_features: Positions  # [spot, plane]; at a gap, one past the last feature
    loose_features: Positions
    turned: Positions  # features that say that the seat sees the board from the far side
    actions: list[str]  # the planes of answers
    loose_answers: Positions
    answer_sources: Positions  # [answer]: into the [spot, action] logits, and then the loose ones

    @staticmethod
    def of(
        cells: Sequence[str], turned: Sequence[str], features: Sequence[str], answers: Sequence[str]
    ) -> Grid:
        labels = [label for row in cells for label in row.split()]
        planes, plane_features, loose_features = _stacked(features, labels)
        actions, on_spots, loose_answers = _stacked(answers, labels)
        sources = np.zeros(len(answers) + 1, np.intp)
        sources[[*on_spots.flat, *loose_answers]] = range(on_spots.size + len(loose_answers))
        return Grid(
            rows=len(cells),
            columns=len(labels) // len(cells),
            labels=labels,
            planes=planes,
            plane_features=plane_features,
            loose_features=loose_features,
            turned=np.flatnonzero([name in turned for name in features]),
            actions=actions,
            loose_answers=loose_answers,
            answer_sources=sources[:-1],
        )


def _stacked(names: Sequence[str], labels: Sequence[str]) -> tuple[list[str], Positions, Positions]:
    """The planes that have every cell, their names' positions by [spot, plane], and the rest."""
    found: dict[str, dict[str, int]] = {}
    for position, name in enumerate(names):
        if parts := _ON_A_CELL.fullmatch(name):
            found.setdefault(parts[1], {}).setdefault(parts[2], position)
    cells = set(labels) - {_GAP}
    planes = {prefix: plane for prefix, plane in found.items() if cells <= plane.keys()}
    by_spot = [[plane.get(label, len(names)) for plane in planes.values()] for label in labels]
    positions = np.array(by_spot, np.intp)
    return list(planes), positions, np.setdiff1d(np.arange(len(names)), positions)


def cells_of(game: Game) -> list[str]:
    """The board as rows of names; none if it has no rows.

    Hexes are sheared, so that each has its neighbours in the same places of a 3 by 3 filter.
    """
    board = game.board
    if board is None or not board.places:
        return []
    shear = board.type == "hex"
    places = [(column - shear * (row // 2), row) for column, row in board.places]
    named, (columns, rows) = dict(zip(places, board.cells, strict=True)), zip(*places, strict=True)
    return [
        " ".join(named.get((x, y), _GAP) for x in range(min(columns), max(columns) + 1))
        for y in range(min(rows), max(rows) + 1)
    ]


def turned_of(game: Game) -> list[str]:
    """So that what one seat learns about going forward serves the seat opposite."""
    board = game.board
    forward = board.forward if board and board.type == "grid" else []
    return [f"seat=p{seat + 1}" for seat, way in enumerate(forward) if way == "south"]
