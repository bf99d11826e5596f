"""A trained network, fitted to a game by name."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kibitz import user_code
from kibitz.agents.description import AFTERSTATE, Description, numbers_of
from kibitz.agents.encoders import Encoder, block_encoder, make_encoder
from kibitz.agents.files import DESCRIPTION, Floats, Tensors, read_agent
from kibitz.agents.inference import in_range, runner
from kibitz.agents.name_map import NameMap
from kibitz.agents.refitting import standardised
from kibitz.errors import KibitzError
from kibitz.plurals import many
from kibitz.runtime.card_digests import card_changes
from kibitz.runtime.game import Game


class ChangedRulesWarning(UserWarning):
    """An agent is playing under other rules than it learned."""


class Agent:
    """A trained network that plays a game, matched to its features and answers by name.

    A feature that is new to it is ignored, a lost one reads 0, and a new answer is average.
    """

    def __init__(self, description: Description, weights: Tensors, encoder: Encoder) -> None:
        self.description, self.encoder, self.game = description, encoder, encoder.game
        self.weights, self._run = weights, runner(description, weights)
        self.inputs = encoder  # of its network
        self.names = NameMap.of(description, encoder)

    def evaluate(self, blocks: Sequence[bytes], seats: Sequence[int]) -> tuple[Floats, Floats]:
        """Give logits by answer and expected returns by seat, for the seat asked in each block."""
        outputs, players = self.outputs(self.encoder.encode(blocks, seats)), self.game.players
        from_actor = (np.arange(players) - np.array(seats, np.intp)[:, None]) % players
        return outputs[:, :-players], np.take_along_axis(outputs[:, -players:], from_actor, 1)

    @in_range
    def outputs(self, features: NDArray[np.int32]) -> Floats:
        """Run the network: a logit for each answer, then each seat's value from the actor's."""
        inputs = standardised(self.names.features(features), self.weights)
        return self.names.outputs(self._run(inputs))


class ValueAgent(Agent):
    """An agent whose network values afterstates. Its `encoder` passes whole blocks on."""

    def __init__(self, description: Description, weights: Tensors, inputs: Encoder) -> None:
        from kibitz.agents.value_search import ValueSearch  # no other agent waits for Numba

        self.description, self.weights, self.game = description, weights, inputs.game
        self.encoder, self.inputs = block_encoder(self.game), inputs
        self.search = ValueSearch(description, weights, inputs)

    @in_range
    def outputs(self, features: NDArray[np.int32]) -> Floats:
        return self.search(features)


def make_agent(description: Description, weights: Tensors, encoder: Encoder) -> Agent:
    kind = ValueAgent if description.network == AFTERSTATE else Agent
    return kind(description, weights, encoder)


def load_agent(folder: Path, game: Game, *, trust: bool = False) -> Agent:
    description, weights = read_agent(folder)
    if not description.is_for(game):
        raise KibitzError(f"the agent in {folder} plays {description.game}, not {game.name}")
    for part, source in description.code.items():
        if trust:
            user_code.trust(source)
        elif not user_code.is_trusted(source):
            raise KibitzError(
                f"the {part} of the agent in {folder} is Python code, which would run with your "
                f"permissions; read it in {DESCRIPTION}, then seat the agent once with ,trust=yes"
            )
    encoder = make_encoder(description.encoder, game, description.code.get("encoder", ""))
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
    changes = what_changed(description, game) + [
        f"it has never seen {len(new - old)} of the {what}"
        for what, (old, new) in names.items()
        if new - old
    ]
    if changes or not description.learned(game):
        detail = f" ({'; '.join(changes)})" if changes else ""
        message = f"the agent in {folder} was trained under other rules{detail}, so may play worse"
        warnings.warn(message, ChangedRulesWarning, stacklevel=2)
    return make_agent(description, weights, encoder)


def what_changed(description: Description, game: Game) -> list[str]:
    if description.learned(game):
        return []
    description = description.at(game.players)
    before, now, unset = description.numbers, numbers_of(game), "as in the file"
    changes = [
        f"{name} was {before.get(name, unset)} and is now {now.get(name, unset)}"
        for name in {**before, **now}
        if before.get(name) != now.get(name)
    ]
    if game.players not in description.counts:
        *fewer, most = description.counts
        counts = f"{', '.join(map(str, fewer))} or " * bool(fewer) + many(most, "player")
        changes.insert(0, f"it learned with {counts}, not {game.players}")
    return changes + card_changes(description.cards, game, " ".join(changes))
