"""Maps one player count's features, answers and seats to those of a network, by name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.description import Description
from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Floats
from kibitz.agents.refitting import count_inputs, positions


class NameMap:
    """Where an encoder's features and its game's answers and seats lie in a network.

    A feature that the network lacks is dropped, and one that the game lacks reads 0. An answer that
    the network lacks is average, and a seat beyond its last has the value of its last.
    """

    def __init__(
        self, encoder: Encoder, features: Sequence[str], answers: Sequence[str], seats: int
    ) -> None:
        game = encoder.game
        self.columns = positions(encoder.features, features)  # by the encoder's feature, or -1
        self.rows = positions(game.answer_names, answers)  # by the game's answer, or -1
        self.seats = np.arange(game.players).clip(max=seats - 1)  # counted from the actor
        self.values = seats  # how many the network gives
        self.blank = count_inputs(features, game.players) * np.int32(encoder.unit)
        self.has_same_features = list(encoder.features) == list(features)
        self._has_same_outputs = (list(game.answer_names), game.players) == (list(answers), seats)
        self._answers, self._sources = len(answers), positions(features, encoder.features)

    @staticmethod
    def of(description: Description, encoder: Encoder) -> NameMap:
        return NameMap(encoder, description.features, description.answers, description.players)

    @staticmethod
    def identity(encoder: Encoder) -> NameMap:
        return NameMap(encoder, encoder.features, encoder.game.answer_names, encoder.game.players)

    def features(self, encoded: NDArray[np.int32]) -> NDArray[np.int32]:
        """Turn rows of the encoder's features into rows of the network's."""
        if self.has_same_features:
            return encoded
        return np.where(self._sources >= 0, encoded[:, self._sources], self.blank)

    def moments(self, moments: NDArray[np.float64]) -> NDArray[np.float64]:
        """Turn the means of the encoder's features and of their squares into the network's."""
        return np.where(self._sources >= 0, moments[:, self._sources], [self.blank, self.blank**2])

    def outputs(self, outputs: Floats) -> Floats:
        """Turn rows of the network's logits and values into the game's."""
        if self._has_same_outputs:
            return outputs
        logits, values = np.hsplit(outputs, [self._answers])
        with_average = np.hstack([logits, logits.mean(1, keepdims=True)])
        return np.ascontiguousarray(np.hstack([with_average[:, self.rows], values[:, self.seats]]))
