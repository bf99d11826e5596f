"""A trained network fitted to a game by name, and run in NumPy so that play never loads PyTorch."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.agents.files import Description, Tensors, numbers_of, read_agent
from kibitz.engine.game import Game
from kibitz.errors import KibitzError

INPUT_LIMIT = 10.0  # in standard deviations: good play goes where random play never did

Floats = NDArray[np.float32]


class ChangedRulesWarning(UserWarning):
    """An agent is playing under other rules than it learned."""


class Agent:
    """A feature that is new to it is ignored, a lost one reads 0, and a new answer is average."""

    def __init__(self, description: Description, weights: Tensors, encoder: Encoder) -> None:
        self.description, self.encoder, self.game = description, encoder, encoder.game
        self._mean, self._scale = weights["mean"], weights["scale"]
        columns = _positions(description.features, encoder.features)
        self._columns, self._present = np.maximum(columns, 0), (columns >= 0).astype(np.int32)
        self._layers = [
            (weights[f"layers.{layer}.weight"], weights[f"layers.{layer}.bias"])
            for layer in range(len(description.hidden) + 1)
        ]
        rows = _positions(self.game.answer_names, description.answers)
        known = len(description.answers)

        def by_name(head: Floats) -> Floats:
            with_average = np.concatenate([head[:known], head[:known].mean(0, keepdims=True)])
            return np.concatenate([with_average[rows], head[known:]])

        weight, bias = self._layers[-1]
        self._layers[-1] = by_name(weight), by_name(bias)

    def evaluate(self, blocks: Sequence[bytes], seats: Sequence[int]) -> tuple[Floats, Floats]:
        """For the seat asked in each block: logits by answer, and expected returns by seat."""
        outputs, players = self.outputs(self.encoder.encode(blocks, seats)), self.game.players
        from_actor = (np.arange(players) - np.array(seats, np.intp)[:, None]) % players
        return outputs[:, :-players], np.take_along_axis(outputs[:, -players:], from_actor, 1)

    def outputs(self, features: NDArray[np.int32]) -> Floats:
        """For each row: a logit for each answer, then each seat's value from the actor's."""
        known = (features[:, self._columns] * self._present).astype(np.float32)
        signal = ((known - self._mean) * self._scale).clip(-INPUT_LIMIT, INPUT_LIMIT)
        last = len(self._layers) - 1
        if self.description.network == "residual":
            signal = self._layer(0, signal)
            for depth in range(1, last, 2):
                inner = np.maximum(self._layer(depth, _normalised(signal)), 0)
                signal += self._layer(depth + 1, inner)
            return self._layer(last, np.maximum(_normalised(signal), 0))
        for depth in range(last):
            signal = self._layer(depth, signal)
            signal = np.maximum(signal, 0) if self.description.network == "mlp" else np.tanh(signal)
        return self._layer(last, signal)

    def refitted(self, fresh: Tensors) -> Tensors:
        """Weights that play as it does, by this game's names. `fresh` scales any new features."""
        kept = self._present.astype(np.bool_)
        columns, (weight, bias) = self._columns[kept], self._layers[0]
        first = np.zeros((len(weight), len(fresh["mean"])), np.float32)
        mean, scale = fresh["mean"].copy(), fresh["scale"].copy()
        first[:, columns] = weight[:, kept]
        mean[columns], scale[columns] = self._mean[kept], self._scale[kept]
        lost = (-self._mean * self._scale).clip(-INPUT_LIMIT, INPUT_LIMIT) * ~kept
        weights = {"mean": mean, "scale": scale}
        for depth, layer in enumerate([(first, bias + weight @ lost), *self._layers[1:]]):
            weights[f"layers.{depth}.weight"], weights[f"layers.{depth}.bias"] = layer
        return weights

    def _layer(self, depth: int, signal: Floats) -> Floats:
        weight, bias = self._layers[depth]
        return signal @ weight.T + bias


def _normalised(signal: Floats) -> Floats:
    """Layer norm, with PyTorch's epsilon."""
    centred = signal - signal.mean(1, keepdims=True)
    return np.asarray(centred / np.sqrt((centred * centred).mean(1, keepdims=True) + 1e-5))


def load_agent(folder: Path, game: Game) -> Agent:
    description, weights = read_agent(folder)
    same_rules = description.fingerprint == game.fingerprint
    if not same_rules and description.game != game.name and description.title != game.title:
        raise KibitzError(f"the agent in {folder} plays {description.game}, not {game.name}")
    if description.players != game.players:
        raise KibitzError(
            f"the agent in {folder} was trained for {description.players} "
            f"player{'s' * (description.players != 1)}, not {game.players}"
        )
    encoder = make_encoder(description.encoder, game)
    names = {
        "answers": (set(description.answers), set(game.answer_names)),
        "features": (set(description.features), set(encoder.features)),
    }
    for what, (old, new) in names.items():
        if 2 * len(old & new) < min(len(old), len(new)):
            raise KibitzError(
                f"the agent in {folder} was trained on rules too unlike these: "
                f"it knows {len(old & new)} of their {len(new)} {what}"
            )
    changes = changed_numbers(description, game) + [
        f"it has never seen {len(new - old)} of the {what}"
        for what, (old, new) in names.items()
        if new - old
    ]
    if changes or not same_rules:
        detail = f" ({'; '.join(changes)})" if changes else ""
        message = f"the agent in {folder} was trained under other rules{detail}, so may play worse"
        warnings.warn(message, ChangedRulesWarning, stacklevel=2)
    return Agent(description, weights, encoder)


def changed_numbers(description: Description, game: Game) -> list[str]:
    if description.fingerprint == game.fingerprint:
        return []
    before, now, unset = description.numbers, numbers_of(game), "as in the file"
    return [
        f"{name} was {before.get(name, unset)} and is now {now.get(name, unset)}"
        for name in {**before, **now}
        if before.get(name) != now.get(name)
    ]


def _positions(wanted: Sequence[str], among: Sequence[str]) -> NDArray[np.intp]:
    """-1 for a name that is not there. A repeated name is matched by its turn."""
    places: dict[str, list[int]] = {}
    for position, name in enumerate(among):
        places.setdefault(name, []).append(position)
    return np.array([(places.get(name) or [-1]).pop(0) for name in wanted], np.intp)
