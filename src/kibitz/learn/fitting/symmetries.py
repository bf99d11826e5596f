"""A board's symmetries: each turn or flip is tried on the labels, and kept if the engine agrees."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.encoders import Encoder
from kibitz.agents.grids import grid_of
from kibitz.bitsets import mask_of
from kibitz.language import syntax
from kibitz.language.boards import Board
from kibitz.language.model import Rules
from kibitz.schema.geometry import Meaning

_GAMES, _ANSWERS = 200, 1500  # a symmetry is tested on whole games, until either is reached
_SAME_POINT = 0.01


@dataclass(frozen=True)
class Symmetry:
    """Where each feature and each answer goes."""

    features: NDArray[np.intp]
    answers: NDArray[np.intp]


def find_symmetries(encoder: Encoder) -> list[Symmetry]:
    """Find the turns and flips that the game has. The first is the identity."""
    game = encoder.game
    found = [Symmetry(np.arange(len(encoder.features)), np.arange(len(game.answer_names)))]
    if (board := grid_of(game)) is None:
        return found
    features = encoder.meanings or list(map(Meaning.of, encoder.features))
    # Boards of one shape turn together, since the rules can name one's cell on another.
    alike = [
        b for b in game.rules.boards.values() if (b.type, b.cells) == (board.type, board.cells)
    ]
    layers = [layer for each in alike for layer in each.layers.values()]
    moving = {"", *(layer.name for layer in layers)}
    named = _names_in(game.rules)
    for images in _turns_and_flips(layers):
        if not all(_keeps_printing(*each, named) for each in zip(layers, images, strict=True)):
            continue
        labels = _directions(board, images[layers.index(board)])
        for layer, cells in zip(layers, images, strict=True):
            labels |= {layer.cells[cell]: layer.cells[image] for cell, image in enumerate(cells)}
        # A number in a label may be a column, a row, or nothing to do with the board.
        for lanes in dict.fromkeys((0, board.columns, board.rows)):
            flipped = labels | {str(n + 1): str(lanes - n) for n in range(lanes)}
            answers = _permutation(game.schema.answers, flipped, moving)
            options = (_permutation(features, each, moving) for each in (labels, flipped))
            guesses = [
                Symmetry(f, answers) for f in options if f is not None and answers is not None
            ]
            if sound := next((each for each in guesses if _holds(each, encoder)), None):
                found.append(sound)
                break
    return found


def _turns_and_flips(layers: Sequence[Board]) -> Iterator[list[list[int]]]:
    """Each layer's cells' images, for those that fit the board onto itself and move something."""
    points = [_centred(layer) for layer in layers]
    seen = [[list(range(len(each))) for each in points]]
    square = [np.eye(2)[::swap] * signs for swap, *signs in itertools.product((1, -1), repeat=3)]
    sixth = np.array([[1, 3**0.5], [-(3**0.5), 1]]) / 2
    turns = [np.linalg.matrix_power(sixth, n) for n in range(3 if layers[0].type == "hex" else 1)]
    for turn, matrix in itertools.product(turns, square):
        gaps = [np.abs((each @ turn @ matrix)[:, None] - each).sum(2) for each in points]
        images = [each.argmin(1).tolist() for each in gaps]
        if all(each.min(1).max() < _SAME_POINT for each in gaps) and images not in seen:
            seen.append(images)
            yield images


def _centred(layer: Board) -> NDArray[np.float64]:
    """Where its cells are, in widths of a cell from the middle of them all, with y running up."""
    if layer.role != "cells":
        points = np.array(layer.points) * (1, -1)
    elif layer.type == "hex":
        points = np.array([(c + r % 2 / 2, r * 3**0.5 / 2) for c, r in layer.places])
    else:
        points = np.array(layer.places, float)
    return np.asarray(points - points.mean(0))


def _names_in(rules: Rules) -> set[str]:
    definitions = [each for each in rules.definitions.values() if not each.aside]
    effects = [(kind.effects, kind.abilities, kind.formulas) for kind in rules.catalog.kinds]
    parts = definitions, effects, rules.procedures, rules.actions, rules.flow, rules.scoring
    return {each.name for each in syntax.within(parts) if isinstance(each, syntax.Name)}


def _keeps_printing(board: Board, images: Sequence[int], named: Collection[str]) -> bool:
    """Whether each cell is like its image in properties, zones and being `named` by a rule.

    Random play may never meet the one cell that is special.
    """
    sets = [*board.zones.values(), mask_of(n for n in map(board.find, named) if n is not None)]
    members = ([each >> cell & 1 for cell in range(len(images))] for each in sets)
    printed: list[Sequence[object]] = [*board.properties.values(), *members]
    return all(each[cell] == each[image] for each in printed for cell, image in enumerate(images))


def _directions(board: Board, cells: Sequence[int]) -> dict[str, str]:
    return {
        name: other
        for (name, steps), (other, images) in itertools.product(board.steps.items(), repeat=2)
        if all(
            images[cells[cell]] == (cells[to] if to >= 0 else -1) for cell, to in enumerate(steps)
        )
    }


def _permutation(
    meanings: Sequence[Meaning], to: Mapping[str, str], boards: Collection[str]
) -> NDArray[np.intp] | None:
    """Map each to the one with changed labels, unless it is on none of these boards.

    Gives None unless that is one to one.
    """

    def key(each: Meaning, changes: Mapping[str, str]) -> tuple[str, ...]:
        return each.family, each.kind, each.board, *(changes.get(n, n) for n in each.labels)

    place = {key(each, {}): n for n, each in enumerate(meanings)}
    order = [place.get(key(each, to if each.board in boards else {}), -1) for each in meanings]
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
