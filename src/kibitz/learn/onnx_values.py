"""A value agent's network in PyTorch, for export. It is the plain twin of the search's kernels."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kibitz.agents import value_nets
from kibitz.agents.agent import ValueAgent
from kibitz.agents.files import Floats
from kibitz.agents.leads import lead_matrix
from kibitz.runtime.entry_points import HALTED, UNFINISHED
from kibitz.search.value_network import GAIN, REST, WEIGHT

INPUTS, OUTPUTS = ("seat", "answer", "flags"), ("values", "leads")


class AfterstateValues(nn.Module):
    """From an afterstate's features, and how it was reached, to each seat's result and lead."""

    def __init__(self, agent: ValueAgent) -> None:
        super().__init__()
        game, weights, features = agent.game, agent.weights, agent.inputs.features
        self._players, self._seats = game.players, max(game.players, agent.description.players)
        layers = value_nets.layers_of(agent.description, weights, self._seats)
        ramps = value_nets.ramps_of(agent.description, weights, agent.inputs)
        sources = np.full((game.players, len(ramps.low)), -1)  # each ramp's feature
        for seat, feature in np.ndindex(game.players, len(features)):
            sources[seat, ramps.start[seat, feature] : ramps.stop[seat, feature]] = feature
        rows = np.concatenate([layers.first, np.zeros_like(layers.first[:1])])  # -1 adds nothing
        leads = np.zeros((game.players, len(features), game.players), np.float32)
        for seat in range(game.players if game.has_scores else 0):
            turned = np.roll(lead_matrix(game), (-seat, -seat), (0, 1))
            leads[seat, value_nets.scores_at(agent.inputs) :][: game.players] = turned
        constants = {
            **{"sources": sources, "low": ramps.low, "slope": ramps.slope, "cap": ramps.cap},
            **{"first": rows[: len(ramps.low)], "second": layers.second, "last": layers.last},
            **{"always": rows[ramps.always].sum(0), "answers": rows[ramps.answers]},
            "halted": rows[ramps.halted] + rows[ramps.actions],
            "leads": leads / max(1, weights["lead_unit"][0]),
        }
        self._constants = {name: torch.tensor(each) for name, each in constants.items()}

    def forward(
        self, observation: Tensor, seat: Tensor, answer: Tensor, flags: Tensor
    ) -> tuple[Tensor, Tensor]:
        given = self._constants
        sources = given["sources"][seat]
        rises = (observation.gather(1, sources.clamp(min=0)) - given["low"]) * given["slope"]
        sums = (rises.clamp(min=0).minimum(given["cap"]) * (sources >= 0)) @ given["first"]
        sums = sums + given["always"] + given["halted"][answer] * (flags // HALTED % 2)[:, None]
        sums = sums + given["answers"][seat, answer] * (flags // UNFINISHED % 2)[:, None]
        middle = sums.relu() @ given["second"][:-1] + given["second"][-1]
        outputs = middle.relu() @ given["last"][:-1] + given["last"][-1]
        weight, gain, rest = (
            outputs[:, head * self._seats :][:, : self._players] for head in (WEIGHT, GAIN, REST)
        )
        leads = gain + (observation[:, :, None] * given["leads"][seat]).sum(1)
        return ((1 + weight) * leads + rest).tanh(), leads


def trial(agent: ValueAgent, blocks: NDArray[np.int32]) -> tuple[dict[str, Any], Floats]:
    """The model's inputs for an afterstate of each block, and what the agent makes of those."""
    points, given, wanted = agent.game.entry_points, [], []
    for block in blocks:
        seat = points.seat(block.tobytes()) or 0
        for answer, values in list(agent.search.first_guesses(block).items())[-1:]:
            after, flags = points.changed("foresee", block.tobytes(), answer)
            given.append((agent.inputs.encode([after], [seat])[0], seat, answer, flags))
            wanted.append(np.roll(values.reshape(2, -1), -seat, 1).flatten())
    columns = [np.array([row[n] for row in given], np.int64) for n in range(1 + len(INPUTS))]
    observation = columns[0].reshape(len(given), len(agent.inputs.features)).astype(np.float32)
    found = {"observation": observation, **dict(zip(INPUTS, columns[1:], strict=True))}
    return found, np.array(wanted, np.float32).reshape(len(given), 2 * agent.game.players)
