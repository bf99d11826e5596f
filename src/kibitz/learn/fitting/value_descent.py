"""Gradient descent for the value network, in a kernel.

PyTorch takes longer over one step than a whole minibatch of these sparse inputs does here. Adam
skips the first layer's rows that a minibatch did not use.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.learn.playing.value_play import Examples
from kibitz.search.afterstates import ZERO
from kibitz.search.intrinsics import next_random_of
from kibitz.search.kernels import entry_point, inlined, kernel
from kibitz.search.stepping import fill
from kibitz.search.value_network import (
    GAIN,
    HEADS,
    REST,
    WEIGHT,
    Floats,
    Layers,
    Signals,
    Whole,
    forward,
    new_signals,
    result_of_heads,
)
from kibitz.search.vectors import gather_narrow, gather_wide, scatter_narrow, scatter_wide

_TRIES = 8  # to draw an example that has a target


class Descent(NamedTuple):
    """One thread's gradient, and Adam's moments."""

    gradient: Layers
    first: Layers
    second: Layers
    is_used: NDArray[np.bool_]  # by row of the first layer
    backwards: Layers  # the later layers, transposed; `first` is unused
    every: Whole  # 0, 1, 2 and so on, to list all of their rows
    slopes: Signals  # the loss's slopes by each layer's sums
    errors: NDArray[np.float64]  # examples, then the squared errors of results and of leads


class Pace(NamedTuple):
    updates: int
    minibatch: int
    window: int  # the newest so many examples are drawn from
    rate: float
    beta1: float
    beta2: float
    decay: float
    lead_weight: float


def new_descent(layers: Layers) -> Descent:
    gradient, first, second = (Layers(*map(np.zeros_like, layers)) for _ in range(3))
    backwards = Layers(*(each[:-1].T.copy() for each in (layers.first[:2], *layers[1:])))
    is_used = np.zeros(len(layers.first), np.bool_)
    every = np.arange(max(map(len, backwards[1:])), dtype=np.int32)
    return Descent(
        gradient, first, second, is_used, backwards, every, new_signals(layers), np.zeros(3)
    )


@inlined
def _keep_active(slopes: Floats, sums: Floats) -> None:
    for unit in range(len(slopes)):
        slopes[unit] *= sums[unit] > 0


@kernel
def add_gradient(
    layers: Layers, signals: Signals, descent: Descent, examples: Examples, at: int, weight: float
) -> None:
    """Add the gradient of one example's loss: cross-entropy for results, and Huber's for leads."""
    first, count = examples.starts[at] % len(examples.rows), np.int64(examples.counts[at])
    rows, amounts = examples.rows[first : first + count], examples.amounts[first : first + count]
    fill(signals.sums, 0)
    gather_wide(signals.sums, layers.first, rows, amounts, count)
    wide, narrow = forward(layers, signals, ZERO)

    slopes, gradient, seats = descent.slopes, descent.gradient, examples.seats[at]
    most = examples.leads.shape[1]
    fill(slopes.outputs, 0)
    for turn in range(seats):
        lead = examples.shown[at, turn] + signals.outputs[GAIN * most + turn]
        wrong = result_of_heads(signals.outputs, most, turn, lead) - examples.results[at, turn]
        off = lead - examples.leads[at, turn]
        slopes.outputs[WEIGHT * most + turn] = wrong * lead
        slopes.outputs[GAIN * most + turn] = weight * min(max(off, -1), 1)
        slopes.outputs[REST * most + turn] = wrong
        descent.errors[1] += wrong * wrong / seats
        descent.errors[2] += off * off / seats
    descent.errors[0] += 1

    outputs = np.int64(HEADS * most)
    scatter_narrow(
        slopes.outputs, gradient.last, signals.middle_active, signals.middle_amounts, narrow
    )
    fill(slopes.middle, 0)
    gather_narrow(slopes.middle, descent.backwards.last, descent.every, slopes.outputs, outputs)
    _keep_active(slopes.middle, signals.middle)
    scatter_narrow(slopes.middle, gradient.second, signals.active, signals.active_amounts, wide)
    fill(slopes.sums, 0)
    units = len(slopes.middle)
    gather_wide(slopes.sums, descent.backwards.second, descent.every, slopes.middle, units)
    _keep_active(slopes.sums, signals.sums)
    scatter_wide(slopes.sums, gradient.first, rows, amounts, count)
    for row in rows:
        descent.is_used[row] = True


@kernel
def _adam(weights: Floats, gradient: Floats, first: Floats, second: Floats, pace: Pace) -> None:
    """Step one row, and clear its gradient. Its first step is the whole rate, with no warm-up."""
    rate, kept = np.float32(pace.rate), np.float32(1 - pace.rate * pace.decay)
    quick, slow = np.float32(1 - pace.beta1), np.float32(1 - pace.beta2)
    for unit in range(len(weights)):
        slope = gradient[unit]
        first[unit] += quick * (slope - first[unit])
        second[unit] += slow * (slope * slope + np.float32(1e-10) - second[unit])
        weights[unit] = kept * weights[unit] - rate * first[unit] / np.sqrt(second[unit])
        gradient[unit] = 0


@kernel
def transpose_later_layers(layers: Layers, descent: Descent) -> None:
    for layer in range(1, 3):
        weights, backwards = layers[layer], descent.backwards[layer]
        for row in range(len(backwards)):
            for column in range(backwards.shape[1]):
                backwards[row, column] = weights[column, row]


@entry_point
def descend(
    layers: Layers,
    signals: Signals,
    descent: Descent,
    examples: Examples,
    entropy: NDArray[np.uint64],
    pace: Pace,
) -> None:
    """Take some steps of Adam, on examples that are drawn from the newest."""
    newest, oldest_input = examples.written[0] - 1, examples.written[1] - len(examples.rows)
    for _ in range(pace.updates):
        transpose_later_layers(layers, descent)
        for _ in range(pace.minibatch):
            for _ in range(_TRIES):
                at = (newest - next_random_of(entropy, 0) % pace.window) % len(examples.counts)
                if examples.seats[at] and examples.starts[at] >= oldest_input:
                    add_gradient(layers, signals, descent, examples, at, pace.lead_weight)
                    break
        for layer in range(3):
            weights, gradient = layers[layer], descent.gradient[layer]
            first, second = descent.first[layer], descent.second[layer]
            for row in range(len(weights)):
                if layer or descent.is_used[row]:
                    _adam(weights[row], gradient[row], first[row], second[row], pace)
        fill(descent.is_used, 0)
