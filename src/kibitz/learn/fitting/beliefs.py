"""Fitting a belief model, which learns to pick the true world out from samples of the same view.

The scores that do this best are the log ratio of a world's frequency in play to that in samples.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from kibitz.agents.files import Tensors
from kibitz.agents.refitting import standardised
from kibitz.learn.fitting.adam import Adam

_WIDTH, _BATCH, _EPOCHS, _FEWEST_STEPS = 64, 256, 4, 200
_RATE, _DECAY = 0.001, 1.0  # a higher rate learns the noise of the deals
_HELD_OUT = 6  # one game in so many
_STANDARD_ERRORS = 2


class BeliefExamples(NamedTuple):
    """A row for each view."""

    views: NDArray[np.int32]  # [row, feature]
    samples: NDArray[np.float16]  # [row, sample, feature]: each less the true world, in units
    games: NDArray[np.intp]  # the number of the game that it is from


def fit_beliefs(examples: BeliefExamples, unit: int, seed: int) -> tuple[Tensors, float]:
    """Give the weights, and their gain in log probability on games held out.

    There are no weights unless that gain is sure. `unit` is what a feature of 1 is written as.
    """
    is_held_out = examples.games % _HELD_OUT == 0
    read = np.flatnonzero(np.ptp(examples.views, axis=0))
    weighed = np.flatnonzero(examples.samples.view(np.uint16).any((0, 1)))
    if not (len(read) and len(weighed)) or is_held_out.all() or not is_held_out.any():
        return {}, 0.0
    views = examples.views[:, read]
    inputs = {"mean": views.mean(0), "scale": 1 / np.maximum(views.std(0), unit / 2)}
    inputs = {name: each.astype(np.float32) for name, each in inputs.items()}
    signal = torch.from_numpy(standardised(views, inputs))
    samples = torch.from_numpy(examples.samples.take(weighed, 2))
    generator = np.random.default_rng(seed)
    first = generator.normal(0, len(read) ** -0.5, (_WIDTH, len(read)))
    shapes = {"hidden.bias": [_WIDTH], "slopes.weight": [len(weighed), _WIDTH]}
    start = {"hidden.weight": first, "slopes.bias": np.zeros(len(weighed))}
    start |= {name: np.zeros(shape) for name, shape in shapes.items()}
    layers = {n: torch.tensor(each).float().requires_grad_() for n, each in start.items()}

    def gains(rows: NDArray[np.intp]) -> torch.Tensor:
        """The log probability of the true world, less that of a guess."""
        hidden = (signal[rows] @ layers["hidden.weight"].T + layers["hidden.bias"]).relu()
        slopes = hidden @ layers["slopes.weight"].T + layers["slopes.bias"]
        scores = torch.nn.functional.pad((samples[rows].float() * slopes[:, None]).sum(2), (1, 0))
        return math.log(scores.shape[1]) - scores.logsumexp(1)

    taught, tested = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
    steps = max(_EPOCHS * len(taught) // _BATCH, min(_FEWEST_STEPS, len(taught) // 8))
    adam, best = Adam(layers.values(), (0.9, 0.99), _DECAY), 0.0
    kept: dict[str, Any] = {}
    with _one_thread():
        for step in range(1, steps + 1):
            loss = -gains(generator.choice(taught, _BATCH)).mean()
            adam.step(adam.gradient(loss), _RATE * (1.05 - step / steps))
            if (steps - step) % (steps // 8 + 1) == 0:
                with torch.no_grad():
                    found = gains(tested).numpy()
                if found.mean() > best and _is_sure(found, examples.games[tested]):
                    best = float(found.mean())
                    kept = {name: each.detach().numpy().copy() for name, each in layers.items()}
    if not kept:
        return {}, 0.0
    for name in ("slopes.weight", "slopes.bias"):
        kept[name] /= unit
    if unit == 1:
        kept = {name: each.astype(np.float16) for name, each in kept.items()}
    kept |= {"views": read.astype(np.int32), "worlds": weighed.astype(np.int32)}
    return kept | inputs, best


def _is_sure(gains: NDArray[np.float32], games: NDArray[np.intp]) -> bool:
    by_game = np.bincount(np.unique(games, return_inverse=True)[1], gains)
    error = by_game.std() / math.sqrt(len(by_game) - 1) if len(by_game) > 2 else math.inf
    return bool(by_game.mean() > _STANDARD_ERRORS * error)


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """Sums then come out the same on any number of cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
