"""What an agent is: its game, its names, and the shape of its network."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kibitz.agents.grids import Grid
from kibitz.runtime.card_digests import cards_of
from kibitz.runtime.game import Game

MODELS = MODEL, PREFIX_MODEL = "model", "prefix_model"  # MuZero's and EfficientZero's: see `Model`
AFTERSTATE = "afterstate"  # a value network with no policy: see `value_nets`
NETWORKS = ("mlp", "tanh_mlp", "residual", "conv", AFTERSTATE, *MODELS)
EMBEDDING, MEMORY = 32, 32  # the widths of a prefix model's answers and of its LSTM
COUNT_INPUT = "(players>={})"  # tells a network for several player counts how many play
OWN = "own:"  # begins the name of a network or an encoder that is a user's Python

Axis = int | Sequence[str]  # a length, or a name for each position where the rules decide them


@dataclass(frozen=True)
class Description:
    """All of an agent but its weights. It is fixed for a whole run."""

    game: str
    title: str
    players: int  # the most that it was trained for: it has a value for each
    fingerprint: str  # this, `numbers` and `cards` are of the fewest players; see `at`
    numbers: dict[str, str]  # the file's numbers, and any card cells that were overridden
    learner: str
    encoder: str
    network: str  # its kind
    hidden: list[int]  # the width of each layer
    features: list[str]
    answers: list[str]
    cells: list[str] = field(default_factory=list)  # by row, for a convolution: see `Grid`
    turned: list[str] = field(default_factory=list)  # features that turn the board upside down
    feature_planes: dict[str, list[int]] = field(default_factory=dict)  # see `PlanePlaces`
    answer_planes: dict[str, list[int]] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)  # the source of its own network or encoder
    cards: dict[str, str] = field(default_factory=dict, compare=False)  # a digest of each kind
    # Of an agent for several player counts, by count. Cards are listed only where they differ.
    fingerprints: dict[str, str] = field(default_factory=dict)
    count_numbers: dict[str, dict[str, str]] = field(default_factory=dict)
    count_cards: dict[str, dict[str, str]] = field(default_factory=dict, compare=False)

    @staticmethod
    def of(game: Game, **rest: Any) -> Description:
        return Description(
            game=game.name,
            title=game.title,
            players=game.players,
            fingerprint=game.fingerprint,
            numbers=numbers_of(game),
            answers=list(game.answer_names),
            cards=cards_of(game),
            **rest,
        )

    @property
    def counts(self) -> tuple[int, ...]:
        """The player counts that it was trained on, in order."""
        return tuple(sorted(map(int, self.fingerprints))) or (self.players,)

    def covers(self, players: int) -> bool:
        """Whether it was trained on this player count, or on both fewer and more."""
        return self.counts[0] <= players <= self.players

    def at(self, players: int) -> Description:
        """Give it the fingerprint, numbers and cards of the nearest count that it trained on."""
        count = str(min(self.counts, key=lambda each: abs(each - players)))
        return replace(
            self,
            fingerprint=self.fingerprints.get(count, self.fingerprint),
            numbers=self.count_numbers.get(count, self.numbers),
            cards=self.count_cards.get(count, self.cards),
        )

    def learned(self, game: Game) -> bool:
        """Whether it was trained on these very rules, at this player count."""
        return game.fingerprint in (self.fingerprint, *self.fingerprints.values())

    def is_for(self, game: Game) -> bool:
        """Whether it was trained on this game, or on another draft of it."""
        return self.learned(game) or game.name == self.game or game.title == self.title

    def grid(self) -> Grid:
        turned, answers = [name in self.turned for name in self.features], len(self.answers)
        return Grid.of(self.cells, turned, self.feature_planes, self.answer_planes, answers)

    def axes(self) -> dict[str, tuple[Axis, ...]]:
        """Name the axes of each tensor of a built-in network.

        Layer 0 reads the features. The last gives answers' logits, then each seat's value.
        """
        values = [f"value of seat {turn}" for turn in range(self.players)]
        axes: dict[str, tuple[Axis, ...]] = dict.fromkeys(("mean", "scale"), (self.features,))
        layers: list[tuple[Axis, Axis]]  # inputs and outputs
        if self.network == "conv":
            grid, width, pairs = self.grid(), self.hidden[0], len(self.hidden) // 2
            loose = [self.features[column] for column in grid.loose_features]
            rest = [self.answers[row] for row in grid.loose_answers]
            layers = [(loose, 3 * width), *[(width, width)] * pairs, (2 * width, 2 * width)]
            layers += [(width, grid.actions), (2 * width, rest + values)]
            axes |= {"cells": (grid.labels, width), "filters.0": (width, grid.planes, 3, 3)}
            axes |= {f"filters.{n + 1}": (width, width, 3, 3) for n in range(2 * pairs)}
        elif self.network == AFTERSTATE:
            heads = [f"{head} in {each}" for head in ("weight", "gain", "rest") for each in values]
            layers = list(itertools.pairwise([self.features, *self.hidden, heads]))
            axes |= {"cap": (self.features,), "answers": (self.answers, self.hidden[0])}
            axes |= {"lead_unit": (1,), "outlook": (4,)}
        elif self.network in MODELS:
            width, has_prefix = self.hidden[0], self.network == PREFIX_MODEL
            blocks: list[tuple[Axis, Axis]] = [(width, width)] * (len(self.hidden) - 1)
            layers = [(self.features, width), *blocks]
            trunk = 2 * width  # which has both to judge a position and to know an end
            layers += [(width + EMBEDDING * has_prefix, width), *blocks, (width, trunk)]
            layers += [(trunk + MEMORY, 4 * MEMORY)] * has_prefix
            layers += [(trunk + MEMORY * has_prefix, self.players + 1), (trunk, self.players)]
            layers += [(trunk, self.answers + values)]
            axes["actions"] = self.answers, EMBEDDING if has_prefix else width
        else:
            layers = list(itertools.pairwise([self.features, *self.hidden, self.answers + values]))
        for depth, (inputs, outputs) in enumerate(layers):
            axes[f"layers.{depth}.weight"] = outputs, inputs
            axes[f"layers.{depth}.bias"] = (outputs,)
        return axes

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {
            name: tuple(axis if isinstance(axis, int) else len(axis) for axis in axes)
            for name, axes in self.axes().items()
        }


def numbers_of(game: Game) -> dict[str, str]:
    return {**game.source.overrides, **game.numbers}
