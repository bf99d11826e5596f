"""Carrying weights over, by name, to a network for rules that have changed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.description import AFTERSTATE, COUNT_INPUT, MODELS, OWN, Description
from kibitz.agents.files import Tensors
from kibitz.errors import KibitzError

INPUT_LIMIT = 10.0  # in standard deviations: good play goes where random play never did


def standardised(features: NDArray[np.int32], weights: Tensors) -> NDArray[np.float32]:
    signal = (features.astype(np.float32) - weights["mean"]) * weights["scale"]
    return signal.clip(-INPUT_LIMIT, INPUT_LIMIT, out=signal)


def positions(wanted: Sequence[str], among: Sequence[str]) -> NDArray[np.intp]:
    """Find each name's position, or -1. A repeated name is matched by its turn."""
    places: dict[str, list[int]] = {}
    for position, name in enumerate(among):
        places.setdefault(name, []).append(position)
    return np.array([(places.get(name) or [-1]).pop(0) for name in wanted], np.intp)


def count_inputs(features: Sequence[str], players: int) -> NDArray[np.int32]:
    """Give 1 for each feature that says that so many play, or fewer, and 0 for the rest."""
    true = {COUNT_INPUT.format(count) for count in range(players + 1)}
    return np.array([name in true for name in features], np.int32)


def refitted(old: Description, weights: Tensors, new: Description, fresh: Tensors) -> Tensors:
    """Weights for `new` that play as `old` does. `fresh` scales any new features.

    A new feature is ignored, a lost one reads 0, and a new answer is average.
    """
    if old.network.startswith(OWN):
        if old.axes() != new.axes() or old.code != new.code:
            raise KibitzError("a network of your own cannot be fitted to other features or code")
        return weights
    if old.network in MODELS and old.players != new.players:
        raise KibitzError("a learned model cannot be fitted to another number of players")
    before, found = old.axes(), dict(weights)
    read, kept = before["layers.0.weight"][1], new.axes()["layers.0.weight"][1]
    assert not isinstance(read, int) and not isinstance(kept, int)
    blank = standardised(count_inputs(old.features, new.counts[0]), weights)
    lost = blank[positions(read, old.features)] * (positions(read, kept) < 0)
    if old.network != AFTERSTATE:  # whose lost features have their usual values
        found["layers.0.bias"] = weights["layers.0.bias"] + weights["layers.0.weight"] @ lost
    answers = set(old.answers)
    for name, axes in new.axes().items():
        for axis, (was, now) in enumerate(zip(before[name], axes, strict=True)):
            if not isinstance(was, int) and not isinstance(now, int):
                rows = np.moveaxis(found[name], axis, 0)
                logits = rows[np.array([axis == 0 and each in answers for each in was], np.bool_)]
                other = logits.sum(0, keepdims=True) / np.float32(max(len(logits), 1))
                rows = np.concatenate([rows, other])[positions(now, was)]
                found[name] = np.ascontiguousarray(np.moveaxis(rows, 0, axis))
    is_new = positions(new.features, old.features) < 0
    scaling = fresh.keys() & {"mean", "scale", "cap"}
    return found | {name: np.where(is_new, fresh[name], found[name]) for name in scaling}
