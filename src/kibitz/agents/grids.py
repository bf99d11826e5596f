"""The rectangle that a convolution works on, and where features and answers lie in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.language.boards import Board
from kibitz.runtime.game import Game
from kibitz.schema.geometry import Meaning

_GAP = "."

Positions = NDArray[np.intp]
PlanePlaces = dict[str, list[int]]  # by plane and spot, a place in a list; at a gap, one past it


@dataclass(frozen=True)
class Grid:
    """Indices between flat lists and planes. A spot, counted row by row, is a cell or a gap."""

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
        cells: Sequence[str],
        turned: Sequence[bool],
        feature_planes: PlanePlaces,
        answer_planes: PlanePlaces,
        answers: int,
    ) -> Grid:
        """Lay planes out on these rows of cells. `turned` has an entry for each feature."""
        labels = " ".join(cells).split()
        plane_features, loose_features = _by_spot(feature_planes, len(labels), len(turned))
        on_spots, loose_answers = _by_spot(answer_planes, len(labels), answers)
        sources = np.zeros(answers + 1, np.intp)
        sources[[*on_spots.flat, *loose_answers]] = range(on_spots.size + len(loose_answers))
        return Grid(
            rows=len(cells),
            columns=len(labels) // len(cells),
            labels=labels,
            planes=list(feature_planes),
            plane_features=plane_features,
            loose_features=loose_features,
            turned=np.flatnonzero(turned),
            actions=list(answer_planes),
            loose_answers=loose_answers,
            answer_sources=sources[:-1],
        )


def _by_spot(planes: PlanePlaces, spots: int, count: int) -> tuple[Positions, Positions]:
    """The places of those on planes, by [spot, plane], and the places of the rest."""
    positions = np.array(list(planes.values()), np.intp).reshape(-1, spots).T.copy()
    return positions, np.setdiff1d(np.arange(count), positions)


def whole_planes(meanings: Sequence[Meaning], cells: Sequence[str]) -> PlanePlaces:
    """Find the planes of features, or of answers, that have every one of these cells."""
    labels, found = " ".join(cells).split(), dict[str, dict[str, int]]()
    for place, each in enumerate(meanings):
        if each.cell:
            found.setdefault(each.plane, {}).setdefault(each.cell, place)
    return {
        name: [plane.get(label, len(meanings)) for label in labels]
        for name, plane in found.items()
        if set(labels) - {_GAP} <= plane.keys()
    }


def grid_of(game: Game) -> Board | None:
    """The largest square or hex board."""
    board = game.rules.network_board if game.board else None
    return board if board and board.places and not board.is_track else None


def cells_of(game: Game) -> list[str]:
    """The largest square or hex board as rows of names; none if there is no such board.

    Hexes are sheared, so that each has its neighbours in the same places of a 3 by 3 filter.
    """
    if (board := grid_of(game)) is None:
        return []
    shear = board.type == "hex"
    places = [(column - shear * (row // 2), row) for column, row in board.places]
    named, (columns, rows) = dict(zip(places, board.cells, strict=True)), zip(*places, strict=True)
    return [
        " ".join(named.get((x, y), _GAP) for x in range(min(columns), max(columns) + 1))
        for y in range(min(rows), max(rows) + 1)
    ]


def turned_of(game: Game) -> list[str]:
    """The features of the seats that face south, for which a network turns the board over."""
    board = grid_of(game)
    forward = board.forward if board and board.type == "grid" and not board.per_player else []
    return [f"seat=p{seat + 1}" for seat, way in enumerate(forward) if way == "south"]
