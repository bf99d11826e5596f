"""Stepping a game by address, for searches, self-play and environments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.game import Game
from kibitz.search.intrinsics import int64_at
from kibitz.search.kernels import inlined

States = NDArray[np.int64]  # [state, word]
Addresses = Callable[[str], int]  # of entry points by name, where they are not the CPU's

# Features by row in; out, a logit for each answer and then each seat's value, from the asked one.
Evaluator = Callable[[NDArray[np.int32]], NDArray[np.float32]]


class GameCalls(NamedTuple):
    """All that a kernel knows of a game: its entry points' addresses, and its header's offsets."""

    answer: int
    legal: int
    encode: int
    setup: int  # 0 for a search, which deals no games
    sample: int  # these two are 0 unless it is for a search, in a game with chance or secrets
    view_key: int
    seat_at: int
    returns_at: int
    cut_off_at: int
    unsettled_at: int
    win_value: int


def game_calls(
    game: Game, encode: int, address: Addresses | None = None, *, deals: bool = False
) -> GameCalls:
    """Look up the entry points for a search, or for a batch that `deals` its own games.

    Their answers are the rows of a network.
    """
    native, samples = game.entry_points.for_learning(), not (deals or game.is_foreseeable)
    address = address or native.address
    return GameCalls(
        answer=address("answer"),
        legal=address("quick_legal"),
        encode=encode,
        setup=address("setup") if deals else 0,
        sample=address("sample") if samples else 0,
        view_key=address("view_key") if samples else 0,
        seat_at=native.seat_at,
        returns_at=native.returns_at,
        cut_off_at=native.cut_off_at,
        unsettled_at=native.unsettled_at,
        win_value=native.win_value,
    )


def as_states(blocks: Sequence[bytes]) -> States:
    return np.frombuffer(bytearray().join(blocks), np.int64).reshape(len(blocks), -1)


@inlined
def address_of(array: NDArray[Any]) -> Any:
    return np.int64(array.ctypes.data)


@inlined
def row_at(array: NDArray[Any], row: int) -> Any:
    """The address of a row."""
    return np.int64(array.ctypes.data) + row * array.strides[0]


@inlined
def fill(target: NDArray[Any], value: float) -> None:
    for position in range(len(target)):
        target[position] = value


@inlined
def copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    for position in range(len(target)):
        target[position] = source[position]


@inlined
def result_of(rules: GameCalls, state: int, seat: int) -> Any:
    return int64_at(state + rules.returns_at + 8 * seat) / rules.win_value
