"""Encoders turn what one seat knows into named whole numbers. An agent names the one it uses."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.engine.game import Game
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.lowering.planes import plane_shape

_Encode = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p)


@dataclass(frozen=True)
class Encoder:
    """Self-play hands it true states, so it must read only what the seat knows."""

    game: Game  # keeps the machine code alive
    features: tuple[str, ...]
    address: int  # of encode(state, seat, out): an int32 for each feature; negative on failure
    planes: tuple[int, int, int] | None = None  # where the features are planes of rows of cells

    def encode(self, blocks: Sequence[bytes], seats: Sequence[int]) -> NDArray[np.int32]:
        rows = np.empty((len(blocks), len(self.features)), np.int32)
        encode, first = _Encode(self.address), rows.ctypes.data
        native = self.game._native.for_learning()
        for row, (block, seat) in enumerate(zip(blocks, seats, strict=True)):
            native.checked(encode(block, seat, first + row * rows.strides[0]))
        return rows


def _from_rules(game: Game) -> Encoder:
    native = game._native.for_learning()
    return Encoder(game, tuple(native.features), native.address("encode"))


def _counts(game: Game) -> Encoder:
    program = game._program('the encoder "counts"')
    features = tuple(program.encodings["encode_counts"].features)
    if not features:
        raise KibitzError(f'the encoder "counts" needs containers, and {game.name} has none')
    return Encoder(game, features, program.address("encode_counts"))


def _planes(game: Game) -> Encoder:
    program = game._program('the encoder "planes"')
    if program.rules.board is None:
        raise KibitzError(f'the encoder "planes" needs a board, and {game.name} has none')
    features = tuple(program.encodings["encode_planes"].features)
    rows, columns = plane_shape(program.rules.board)
    shape = len(features) // (rows * columns), rows, columns
    return Encoder(game, features, program.address("encode_planes"), shape)


ENCODERS: dict[str, Callable[[Game], Encoder]] = {
    "rules": _from_rules,
    "counts": _counts,
    "planes": _planes,
}


def make_encoder(name: str, game: Game) -> Encoder:
    if name not in ENCODERS:
        raise KibitzError(f'there is no encoder "{name}"{suggest_or_list(name, ENCODERS)}')
    return ENCODERS[name](game)
