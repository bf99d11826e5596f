"""A small value network that runs inside a kernel.

Each feature reaches it as *ramps*: inputs that rise from 0 to 1 over part of the feature's range,
outwards from its usual value. So most inputs are 0, and two afterstates of one position differ in
a few. The first layer's sums are then updated, and not worked out again.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.search.kernels import inlined, kernel
from kibitz.search.stepping import fill
from kibitz.search.vectors import gather_narrow, gather_wide

Floats = NDArray[np.float32]
Whole = NDArray[np.int32]

# What the lead says of the result, the lead's change to come, and what else tells of the result.
WEIGHT, GAIN, REST = range(3)
HEADS = 3
CHUNK = 16  # features are compared so many at a time, so their arrays are padded


class Layers(NamedTuple):
    """Weights by [input, output]. The first has a row that is always on; the rest end in a bias."""

    first: Floats
    second: Floats
    last: Floats  # gives HEADS rows of outputs, each by seat, counted from the observer


class Ramps(NamedTuple):
    """How one game's features and answers reach the first layer. A row of -1 is none."""

    start: Whole  # [seat, feature]: its first row; seats differ where the board is turned
    stop: Whole
    usual: Whole  # [seat, feature]: the value at which all its ramps are 0
    low: Floats  # [row]: a ramp is (feature - low) * slope, kept from 0 to `cap`
    slope: Floats
    cap: Floats
    answers: Whole  # [seat, answer]
    actions: Whole  # [answer]: the row of the action or choice that it belongs to
    always: Whole  # the rows of the bias and of the player count
    halted: int


class Signals(NamedTuple):
    """One pass through the network. Each layer's inputs are kept as lists of those above 0."""

    rows: Whole
    amounts: Floats
    sums: Floats  # of the first layer
    active: Whole
    active_amounts: Floats
    middle: Floats
    middle_active: Whole
    middle_amounts: Floats
    outputs: Floats


def new_signals(layers: Layers) -> Signals:
    inputs, wide, narrow = len(layers.first), len(layers.second), len(layers.last)
    return Signals(
        *(np.zeros(inputs + 1, np.int32), np.zeros(inputs + 1, np.float32)),
        np.zeros(wide - 1, np.float32),
        *(np.zeros(wide, np.int32), np.zeros(wide, np.float32)),
        np.zeros(narrow - 1, np.float32),
        *(np.zeros(narrow, np.int32), np.zeros(narrow, np.float32)),
        np.zeros(layers.last.shape[1], np.float32),
    )


@inlined
def _ramp(ramps: Ramps, row: int, feature: Any) -> Any:
    rise = (np.float32(feature) - ramps.low[row]) * ramps.slope[row]
    return min(max(rise, np.float32(0)), ramps.cap[row])


@kernel
def list_changes(
    ramps: Ramps, seat: int, old: Whole, new: Whole, span: tuple[int, int], into: Signals, at: int
) -> int:
    """List the inputs that differ over a span of two rows of features. Gives the list's length."""
    for chunk in range(span[0] // CHUNK, (span[1] + CHUNK - 1) // CHUNK):
        first, differs = np.uint64(chunk * CHUNK), np.int32(0)
        for lane in range(CHUNK):
            differs |= old[first + np.uint64(lane)] ^ new[first + np.uint64(lane)]
        if differs == 0:
            continue
        for each in range(max(chunk * CHUNK, span[0]), min(chunk * CHUNK + CHUNK, span[1])):
            feature = np.uint64(each)  # Numba checks a signed index for counting from the end
            if old[feature] != new[feature]:
                for row in range(ramps.start[seat, feature], ramps.stop[seat, feature]):
                    change = _ramp(ramps, row, new[feature]) - _ramp(ramps, row, old[feature])
                    into.rows[at], into.amounts[at] = row, change
                    at += change != 0
    return at


@inlined
def list_row(row: int, into: Signals, at: int) -> int:
    into.rows[at], into.amounts[at] = row, 1
    return at + (row >= 0)


@inlined
def list_active(sums: Floats, rows: Whole, amounts: Floats) -> int:
    """List the units above 0, and then the bias. Gives the list's length."""
    count = np.uint64(0)
    for unit in range(len(sums)):
        rows[count], amounts[count] = unit, sums[unit]
        count += np.uint64(sums[unit] > 0)
    rows[count], amounts[count] = len(sums), 1
    return np.int64(count) + 1  # type: ignore[return-value]


@kernel
def forward(layers: Layers, signals: Signals, count: int) -> tuple[int, int]:
    """Add the listed inputs to `sums`, and go on to `outputs`. Gives the later lists' lengths."""
    gather_wide(signals.sums, layers.first, signals.rows, signals.amounts, count)
    wide = list_active(signals.sums, signals.active, signals.active_amounts)
    fill(signals.middle, 0)
    gather_narrow(signals.middle, layers.second, signals.active, signals.active_amounts, wide)
    narrow = list_active(signals.middle, signals.middle_active, signals.middle_amounts)
    fill(signals.outputs, 0)
    gather_narrow(
        signals.outputs, layers.last, signals.middle_active, signals.middle_amounts, narrow
    )
    return wide, narrow


@inlined
def result_of_heads(outputs: Floats, seats: int, turn: int, lead: Any) -> Any:
    """A seat's expected return, from -1 to 1, given the final lead that is expected of it.

    Scores move at every turn, so the network learns them long before it learns results. How much
    a lead is worth, if anything, is learned from results alone.
    """
    one = np.float32(1)
    signal = (one + outputs[WEIGHT * seats + turn]) * lead + outputs[REST * seats + turn]
    return one - (one + one) / (one + np.exp(min(signal + signal, np.float32(60))))
