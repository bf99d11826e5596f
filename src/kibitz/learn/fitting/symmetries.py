"""A board's symmetries: each turn or flip is tried on the labels, and kept if the engine agrees."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.encoders import Encoder
from kibitz.language.boards import Board
from kibitz.schema.geometry import Meaning

_GAMES, _ANSWERS = 200, 1500  # a symmetry is tested on whole games, until either is reached


@dataclass(frozen=True)
class Symmetry:
    """Where each feature and each answer goes."""

    features: NDArray[np.intp]
    answers: NDArray[np.intp]


def find_symmetries(encoder: Encoder) -> list[Symmetry]:
    """Find the turns and flips that the game has. The first is the identity."""
    game = encoder.game
    found = [Symmetry(np.arange(len(encoder.features)), np.arange(len(game.answer_names)))]
    board = game.board
    if board is None or not board.places:
        return found
    features = encoder.meanings or list(map(Meaning.of, encoder.features))
    for cells in _turns_and_flips(board):
        labels = {board.cells[cell]: board.cells[image] for cell, image in enumerate(cells)}
        labels |= _directions(board, cells)
        # A number in a label may be a column, a row, or nothing to do with the board.
        for lanes in dict.fromkeys((0, board.columns, board.rows)):
            flipped = labels | {str(n + 1): str(lanes - n) for n in range(lanes)}
            answers = _permutation(game.schema.answers, flipped)
            options = (_permutation(features, each) for each in (labels, flipped))
            guesses = [
                Symmetry(f, answers) for f in options if f is not None and answers is not None
            ]
            if sound := next((each for each in guesses if _holds(each, encoder)), None):
                found.append(sound)
                break
    return found


def _turns_and_flips(board: Board) -> Iterator[list[int]]:
    """Each cell's image, for those that fit the board onto itself and move something."""
    points = np.array([(2 * c + r % 2 if board.type == "hex" else c, r) for c, r in board.places])
    at = {(x, y): cell for cell, (x, y) in enumerate((points - points.min(0)).tolist())}
    seen = [list(range(len(points)))]
    for swap, *signs in itertools.product((1, -1), repeat=3):
        moved = points[:, ::swap] * signs
        cells = [at.get((x, y), -1) for x, y in (moved - moved.min(0)).tolist()]
        if -1 not in cells and cells not in seen:
            seen.append(cells)
            yield cells


def _directions(board: Board, cells: Sequence[int]) -> dict[str, str]:
    return {
        name: other
        for (name, steps), (other, images) in itertools.product(board.steps.items(), repeat=2)
        if all(
            images[cells[cell]] == (cells[to] if to >= 0 else -1) for cell, to in enumerate(steps)
        )
    }


def _permutation(meanings: Sequence[Meaning], to: Mapping[str, str]) -> NDArray[np.intp] | None:
    """Map each to the one with changed labels. Gives None unless that is one to one."""
    place = {(each.family, each.kind, *each.labels): n for n, each in enumerate(meanings)}
    images = ((each.family, each.kind, *(to.get(n, n) for n in each.labels)) for each in meanings)
    order = [place.get(image, -1) for image in images]
    return np.array(order, np.intp) if sorted(order) == list(range(len(order))) else None


def _holds(symmetry: Symmetry, encoder: Encoder) -> bool:
    """Plays random games beside their images: the questions, features and results must match."""
    game, generator, answers = encoder.game, np.random.default_rng(0), 0
    native = game.entry_points
    for seed in range(_GAMES):
        block = image = game.start(seed).block
        while (seat := native.seat(block)) is not None:
            if native.seat(image) != seat:
                return False
            (legal, _), (mirrored, _) = native.listed(block), native.listed(image)
            ours, theirs = encoder.encode([block, image], [seat, seat])
            if not legal or sorted(symmetry.answers[legal].tolist()) != mirrored:
                return False
            if (theirs[symmetry.features] != ours).any():
                return False
            answer, answers = legal[generator.integers(len(legal))], answers + 1
            block, code = native.changed("answer", block, answer, None)
            image, other = native.changed("answer", image, int(symmetry.answers[answer]), None)
            if min(code, other) < 0:
                return False  # self-play will report it, with the moves
        if native.seat(image) is not None or native.returns(block) != native.returns(image):
            return False
        if answers >= _ANSWERS:
            break
    return True
