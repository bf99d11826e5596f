"""The policy of a network that values afterstates: a short search over them."""

from __future__ import annotations

import threading

import numpy as np
from numpy.typing import NDArray

from kibitz.agents import value_nets
from kibitz.agents.description import Description
from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Floats, Tensors
from kibitz.search import afterstates
from kibitz.search.afterstates import Outlook

_HEAT = 0.05  # in units of the answers' spread: enough to vary its games, and cost it little
_ILLEGAL = -1e4


class ValueSearch:
    """Maps whole blocks to a network's outputs. It reads only the asked seat's view of each."""

    def __init__(
        self, description: Description, weights: Tensors, encoder: Encoder, budget: int = 0
    ) -> None:
        """`budget` raises the number of afterstates that are valued for each question."""
        self._encoder, self._seats = encoder, max(description.players, encoder.game.players)
        self._layers = value_nets.layers_of(description, weights, self._seats)
        self._ramps = value_nets.ramps_of(description, weights, encoder)
        self._lead_unit = max(1.0, float(weights["lead_unit"][0]))
        outlook = value_nets.outlook_of(weights)
        self._outlook = outlook._replace(budget=max(budget, outlook.budget))
        self._threads = threading.local()

    def __call__(self, blocks: NDArray[np.int32], outlook: Outlook | None = None) -> Floats:
        game = self._encoder.game
        if not hasattr(self._threads, "search"):
            self._threads.search = value_nets.make_search(
                self._encoder,
                self._ramps,
                self._layers,
                most_seats=self._seats,
                lead_unit=self._lead_unit,
                plays_games=False,
                nodes=self._outlook.budget + self._outlook.breadth * game.entry_points.most_legal,
            )
        states = np.ascontiguousarray(blocks).view(np.int64)
        width = len(game.answer_names) + game.players
        outputs = np.full((len(states), width), _ILLEGAL, np.float32)
        code = afterstates.judge(
            self._threads.search, states, outlook or self._outlook, _HEAT, outputs
        )
        game.entry_points.checked(code)
        return outputs

    def tried(self) -> list[tuple[int, int, float]]:
        """Each answer of this thread's last search, with the nodes valued for it and its value."""
        tree = self._threads.search.tree
        root = tree.nodes[0]
        children = slice(root[afterstates.FIRST], root[afterstates.STOP])
        answers, work = (tree.nodes[children, at] for at in (afterstates.ANSWER, afterstates.WORK))
        values = tree.values[children, root[afterstates.SEAT]]
        return list(zip(answers.tolist(), (1 + work).tolist(), values.tolist(), strict=True))

    def first_guesses(self, block: NDArray[np.int32]) -> dict[int, Floats]:
        """The network's own results and leads by seat, for each answer but those that end it."""
        self(block[None], Outlook(0, 0, 0.0, 0.0))
        tree = self._threads.search.tree
        nodes = range(tree.nodes[0, afterstates.FIRST], tree.nodes[0, afterstates.STOP])
        going = (node for node in nodes if tree.nodes[node, afterstates.FLAGS] != afterstates.ENDED)
        return {int(tree.nodes[n, afterstates.ANSWER]): tree.values[n].copy() for n in going}
