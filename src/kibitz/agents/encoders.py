"""Encoders turn what one seat knows into named whole numbers. An agent names the one it uses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kibitz.agents import own_code, own_encoder
from kibitz.agents.description import OWN
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.runtime.game import Game
from kibitz.schema.geometry import Meaning


@dataclass(frozen=True)
class Encoder:
    """Writes a seat's features. It is given true states, so must read only what the seat knows."""

    name: str
    game: Game  # keeps the machine code alive
    features: tuple[str, ...]
    address: int  # of encode(state, seat, out): an int32 for each feature; negative on failure
    planes: tuple[int, int, int] | None = None  # where the features are planes of rows of cells
    unit: int = 1  # what it writes for a feature that is 1
    source: str = ""  # of a user's own
    callback: own_encoder.EncoderCallback | None = None  # keeps that one's callback alive
    meanings: Sequence[Meaning] = ()  # of each feature, unless it is a user's own

    def encode(self, blocks: Sequence[bytes], seats: Sequence[int]) -> NDArray[np.int32]:
        rows = np.empty((len(blocks), len(self.features)), np.int32)
        encode, first = own_encoder.Encode(self.address), rows.ctypes.data
        native = self.game.entry_points.for_learning()
        for row, (block, seat) in enumerate(zip(blocks, seats, strict=True)):
            native.checked(encode(block, seat, first + row * rows.strides[0]))
        return rows


def _built_in(name: str, game: Game) -> Encoder:
    native, entry = (
        game.entry_points.for_learning(),
        "encode" if name == "rules" else f"encode_{name}",
    )
    meanings, address = native.meanings(entry), native.address(entry)
    features = tuple(each.name for each in meanings)
    return Encoder(name, game, features, address, unit=native.feature_unit, meanings=meanings)


def _counts(game: Game) -> Encoder:
    game.need_rules('the encoder "counts"')
    if not (encoder := _built_in("counts", game)).features:
        raise KibitzError(f'the encoder "counts" needs containers, and {game.name} has none')
    return encoder


def _planes(game: Game) -> Encoder:
    if not (shape := game.need_rules('the encoder "planes"').plane_shape):
        raise KibitzError(f'the encoder "planes" needs a board, and {game.name} has none')
    encoder = _built_in("planes", game)
    return replace(encoder, planes=(len(encoder.features) // (shape[0] * shape[1]), *shape))


def _terms(game: Game) -> Encoder:
    if not game.need_rules('the encoder "terms"').board:
        raise KibitzError(f'the encoder "terms" needs a board, and {game.name} has none')
    if game.has_secrets:
        raise KibitzError(
            f'the encoder "terms" could give away what is hidden in {game.name}; use "rules"'
        )
    return _built_in("terms", game)


def _relations(game: Game) -> Encoder:
    game.need_rules('the encoder "relations"')
    return _built_in("relations", game)


def block_encoder(game: Game) -> Encoder:
    """An encoder that copies the whole block, secrets and all, for what samples a view itself."""
    return _built_in("block", game)


ENCODERS: dict[str, Callable[[Game], Encoder]] = {
    "rules": lambda game: _built_in("rules", game),
    "terms": _terms,
    "relations": _relations,
    "counts": _counts,
    "planes": _planes,
}


def make_encoder(name: str, game: Game, source: str = "") -> Encoder:
    """Make the encoder of this name. `source` is that of a user's own, and must be trusted."""
    if source:
        game.need_rules("an encoder of your own")
        called = name.removeprefix(OWN)
        callback = own_encoder.EncoderCallback(own_code.find(source, called), game, called)
        unit = own_encoder.UNIT
        return Encoder(
            name, game, callback.features, callback.address, None, unit, source, callback
        )
    if name not in ENCODERS:
        raise KibitzError(f'there is no encoder "{name}"{suggest_or_list(name, ENCODERS)}')
    return ENCODERS[name](game)
