"""Encoders turn what one seat knows into named whole numbers. An agent names the one it uses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.agents import own_code, own_encoder
from kibitz.agents.description import OWN
from kibitz.engine.game import Game
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.lowering.planes import plane_shape


@dataclass(frozen=True)
class Encoder:
    """Self-play hands it true states, so it must read only what the seat knows."""

    name: str
    game: Game  # keeps the machine code alive
    features: tuple[str, ...]
    address: int  # of encode(state, seat, out): an int32 for each feature; negative on failure
    planes: tuple[int, int, int] | None = None  # where the features are planes of rows of cells
    unit: int = 1  # what it writes for a feature that is 1
    source: str = ""  # of a user's own
    bridge: own_encoder.Bridge | None = None  # keeps that one's callback alive

    def encode(self, blocks: Sequence[bytes], seats: Sequence[int]) -> NDArray[np.int32]:
        rows = np.empty((len(blocks), len(self.features)), np.int32)
        encode, first = own_encoder.Encode(self.address), rows.ctypes.data
        native = self.game._native.for_learning()
        for row, (block, seat) in enumerate(zip(blocks, seats, strict=True)):
            native.checked(encode(block, seat, first + row * rows.strides[0]))
        return rows


def _from_rules(game: Game) -> Encoder:
    native = game._native.for_learning()
    features, address = tuple(native.features), native.address("encode")
    return Encoder("rules", game, features, address, unit=native.feature_unit)


def _counts(game: Game) -> Encoder:
    program = game._program('the encoder "counts"')
    features = tuple(program.encoding("encode_counts").features)
    if not features:
        raise KibitzError(f'the encoder "counts" needs containers, and {game.name} has none')
    return Encoder("counts", game, features, program.address("encode_counts"))


def _planes(game: Game) -> Encoder:
    program = game._program('the encoder "planes"')
    if program.rules.board is None:
        raise KibitzError(f'the encoder "planes" needs a board, and {game.name} has none')
    features = tuple(program.encoding("encode_planes").features)
    rows, columns = plane_shape(program.rules.board)
    shape = len(features) // (rows * columns), rows, columns
    return Encoder("planes", game, features, program.address("encode_planes"), shape)


def _terms(game: Game) -> Encoder:
    program = game._program('the encoder "terms"')
    if program.rules.board is None:
        raise KibitzError(f'the encoder "terms" needs a board, and {game.name} has none')
    if game.has_secrets:
        raise KibitzError(
            f'the encoder "terms" could give away what is hidden in {game.name}; use "rules"'
        )
    features = tuple(program.encoding("encode_terms").features)
    return Encoder("terms", game, features, program.address("encode_terms"))


ENCODERS: dict[str, Callable[[Game], Encoder]] = {
    "rules": _from_rules,
    "terms": _terms,
    "counts": _counts,
    "planes": _planes,
}


def make_encoder(name: str, game: Game, source: str = "") -> Encoder:
    """`source` is that of a user's own, and must be trusted already."""
    if source:
        game._program("an encoder of your own")
        called = name.removeprefix(OWN)
        bridge = own_encoder.Bridge(own_code.find(source, called), game, called)
        unit = own_encoder.UNIT
        return Encoder(name, game, bridge.features, bridge.address, None, unit, source, bridge)
    if name not in ENCODERS:
        raise KibitzError(f'there is no encoder "{name}"{suggest_or_list(name, ENCODERS)}')
    return ENCODERS[name](game)
