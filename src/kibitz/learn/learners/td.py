"""Temporal-difference learning on afterstates, as in TD-Gammon.

The engine shows what each answer would do, so the network has only to value positions. It reads a
card or a cell by its effects, and a changed price takes effect at once.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from kibitz.agents import value_nets
from kibitz.agents.description import AFTERSTATE
from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Tensors
from kibitz.errors import KibitzError
from kibitz.learn.bodies import Body, describe
from kibitz.learn.fitting import value_descent
from kibitz.learn.fitting.ramps import choose_inputs
from kibitz.learn.hardware import Hardware, LearnerPool
from kibitz.learn.learner import Method, RoundStats
from kibitz.learn.playing import value_play
from kibitz.learn.playing.batch import explained, new_games
from kibitz.learn.settings import BelowOne, Capacity, Count, Positive, Share, tuned
from kibitz.runtime.game import Game
from kibitz.search.afterstates import Outlook
from kibitz.search.value_network import Layers
from kibitz.seats.base import mix


@dataclass(frozen=True)
class TDSettings:
    ramps: Count = 5  # at most, on each side of a feature's usual value
    middle: Count = 32  # the width of the second layer
    budget: Annotated[int, Field(ge=0, le=2**20)] = 32  # afterstates that a search values
    breadth: Annotated[int, Field(ge=0, le=64)] = 8  # more for each answer that begins an action
    optimism: float = 1.0  # an unexplored node's bonus, in units of how far such nodes have moved
    heat: tuple[Positive, Positive] = (0.3, 0.1)  # noise, in units of the answers' spread
    slips: tuple[Share, Share] = (0.03, 0.005)  # random answers
    returns: Positive = 10.0  # a lambda-return spans about a game's length, divided by this
    horizon: Positive = 0.5  # a change in the lead counts for about so many games' lengths
    branches: Share = 0.05  # of the search's other inner nodes, the share that is learned from
    trading: Count = 10  # offers to trade are weighed in one round of so many
    shaping: tuple[float, float] = (1.0, 0.0)  # the weight of the final lead; all pairs are linear
    lead_weight: float = 2.0  # of the leads' loss
    decisions: Count = 1024  # in a round, on each thread
    examples: Capacity = 100_000  # kept for replay, on each thread
    memory: Capacity = 200_000_000  # bytes for those; a big game keeps fewer
    window: Share = 0.5  # of all examples so far, the newest share that is drawn from
    reuse: Positive = 2.0  # times that an example is learned from, on average
    minibatch: Count = 128
    rate: tuple[float, float] = (8e-4, 1e-5)
    betas: tuple[BelowOne, BelowOne] = (0.9, 0.99)
    decay: float = 0.01


DEFAULTS, BODY = TDSettings(), Body(AFTERSTATE, (128, 2))
TAKES = "--size", "--from"
EVERY_COUNT = True
ENCODER = "relations"

_SHORTEST_RETURN = 0.5  # 1 less the smallest lambda


def default_body(game: Game, hardware: Hardware, seconds: float) -> Body:
    return BODY


def make(method: Method, hardware: Hardware, pool: LearnerPool, seed: int) -> TD:
    return TD(method, hardware, pool, seed, DEFAULTS)


class TD:
    """Each thread plays and learns on its own copy of the weights. A round ends with their mean."""

    def __init__(
        self, method: Method, hardware: Hardware, pool: LearnerPool, seed: int, settings: TDSettings
    ) -> None:
        if hardware.games_on_gpu:
            raise KibitzError("td plays and learns on the CPU, so it needs --device auto or cpu")
        if method.body.size[1] != 2:
            raise KibitzError("td's network has two layers, so its --size ends in x2")
        if method.plan.start:  # it has learned the game, and needs no aid
            settings = replace(settings, shaping=(0.0, 0.0))
        if method.model:
            settings = replace(settings, middle=method.model.hidden[1])
        self.settings = settings = tuned(settings, method.plan.settings)
        self._pool, self.encoders, self._seed = pool, method.encoders, seed
        self._threads, self._rounds = hardware.threads, 0
        inputs = choose_inputs(method.encoders, settings.ramps, method.model)
        self.description = replace(
            describe("td", method.encoder, method.body, *method.other_encoders),
            features=inputs.names,
            hidden=[method.body.size[0], settings.middle],
        )
        generator, weights = np.random.default_rng(mix(seed)), {}
        spreads = {"layers.0.weight": 0.02, "layers.0.bias": 0.1, "layers.2.weight": 0.01}
        spreads["layers.1.weight"] = math.sqrt(2 / method.body.size[0])
        for name, shape in self.description.shapes().items():
            weights[name] = spreads.get(name, 0) * generator.standard_normal(shape, np.float32)
        self._outlook = Outlook(settings.budget, settings.breadth, 0.0, 0.1)
        self._adopt(weights | inputs.weights)

    def _adopt(self, weights: Tensors) -> None:
        self._fixed = {name: weights[name] for name in ("mean", "scale", "cap", "lead_unit")}
        self.shares = [
            _Share(self, weights, mix(self._seed, thread)) for thread in range(self._threads)
        ]

    def begin(self, saved: Tensors | None) -> None:
        if saved is not None:
            self._adopt(saved)
            self._outlook = self._outlook._replace(doubt=value_nets.outlook_of(saved).doubt)
            for share in self.shares:
                for moments, name in zip(share.moments(), _MOMENTS, strict=True):
                    np.copyto(moments, np.abs(saved[name]) if "second" in name else saved[name])

    def improve(self, progress: float) -> RoundStats:
        settings = self.settings

        def now(ends: tuple[float, float]) -> float:
            return ends[0] + progress * (ends[1] - ends[0])

        outlook = self._outlook._replace(shaping=now(settings.shaping))
        noise = now(settings.heat), now(settings.slips), settings.branches
        turn, self._rounds = self._rounds * len(self.shares), self._rounds + 1
        totals = self._pool.map(
            lambda each: each[1].round(turn + each[0], outlook, noise, now(settings.rate)),
            list(enumerate(self.shares)),
        )
        for copies in zip(*(share.layers for share in self.shares), strict=True):
            if len(copies) > 1:
                mean = sum(copies[1:], copies[0]) / np.float32(len(copies))
                for each in copies:
                    np.copyto(each, mean)
        games, cut_off, looks, moved, examples, results, leads = np.sum(totals, 0).tolist()
        doubt = settings.optimism * math.sqrt(moved / looks) if looks else outlook.doubt
        self._outlook = outlook._replace(doubt=float(np.float32(0.9 * outlook.doubt + 0.1 * doubt)))
        errors = {"value error": results / max(1, examples), "lead error": leads / max(1, examples)}
        return RoundStats(settings.decisions * len(self.shares), int(games), int(cut_off), errors)

    def weights(self) -> Tensors:
        layers = value_nets.weights_of(self.description, self.shares[0].layers)
        return {**layers, **self._fixed, "outlook": np.array(self._outlook, np.float32)}

    def state(self) -> Tensors:
        moments = (each.copy() for each in self.shares[0].moments())
        return {**self.weights(), **dict(zip(_MOMENTS, moments, strict=True))}


_MOMENTS = [f"adam.{moment}.{depth}" for moment in ("first", "second") for depth in range(3)]


class _Share:
    """One thread's weights and replay, and its game at each player count."""

    def __init__(self, learner: TD, weights: Tensors, seed: int) -> None:
        self._settings = settings = learner.settings
        seats = learner.description.players
        self.layers: Layers = value_nets.layers_of(learner.description, weights, seats)
        self._descent = value_descent.new_descent(self.layers)
        self._tables = [
            _Table(learner, encoder, weights, self.layers, mix(seed, encoder.game.players))
            for encoder in learner.encoders
        ]
        inputs = max(settings.memory // 8, 4 * len(self.layers.first))
        room = max(min(settings.examples, inputs), 64 * settings.decisions)  # each has an input
        self.examples = value_play.Examples(
            starts=np.zeros(room, np.int64),
            counts=np.zeros(room, np.int32),
            seats=np.zeros(room, np.int32),
            shown=np.zeros((room, seats), np.float32),
            results=np.zeros((room, seats), np.float32),
            leads=np.zeros((room, seats), np.float32),
            rows=np.zeros(inputs, np.int32),
            amounts=np.zeros(inputs, np.float32),
            written=np.zeros(2, np.int64),
        )
        self._compile()

    def _compile(self) -> None:
        """Call each kernel with nothing to do, so that compiling it takes none of the budget."""
        table, idle = self._tables[0], value_play.Exploring(0.0, 0.0, 0.0, 0.0, 0.0, False)
        none = table.made._replace(seats=table.made.seats[:0])
        search, examples, entropy = table.search, self.examples, table.games.entropy
        value_play.play(search, table.games, none, examples, Outlook(0, 0, 0.0, 0.0), idle)
        pace = value_descent.Pace(0, 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0)
        value_descent.descend(self.layers, search.signals, self._descent, examples, entropy, pace)

    def moments(self) -> list[np.ndarray]:
        return [*self._descent.first, *self._descent.second]

    def round(
        self, turn: int, outlook: Outlook, noise: tuple[float, float, float], rate: float
    ) -> list[float]:
        settings, examples, descent = self._settings, self.examples, self._descent
        table, before = self._tables[turn % len(self._tables)], int(examples.written[0])
        search, games = table.search, table.games
        may_offer = (turn // len(self._tables) + 1) % settings.trading == 0
        np.copyto(search.sight.withheld, table.offers & (not may_offer))
        length = table.length()
        trace = 1 - min(settings.returns / length, _SHORTEST_RETURN)
        discount = max(0.0, 1 - 1 / (settings.horizon * length))
        exploring = value_play.Exploring(*noise, trace, discount, table.game.has_secrets)
        if failure := value_play.play(search, games, table.made, examples, outlook, exploring):
            raise explained(table.game, failure, games, 0)
        table.count()
        count, inputs = examples.written.tolist()
        kept = min(settings.examples, count * len(examples.rows) // max(1, inputs))
        pace = value_descent.Pace(
            max(1, round((count - before) * settings.reuse / settings.minibatch)),
            settings.minibatch,
            max(1, min(kept, count - before + int(before * settings.window))),
            rate,
            *settings.betas,
            settings.decay,
            settings.lead_weight,
        )
        value_descent.descend(self.layers, search.signals, descent, examples, games.entropy, pace)
        totals = [*games.totals, *search.tree.moved, *descent.errors]
        for each in (games.totals, search.tree.moved, descent.errors):
            each.fill(0)
        return totals


class _Table:
    """A game that is under way, at one player count."""

    def __init__(
        self, learner: TD, encoder: Encoder, weights: Tensors, layers: Layers, seed: int
    ) -> None:
        self.game, settings, description = encoder.game, learner.settings, learner.description
        self.search = value_nets.make_search(
            encoder,
            value_nets.ramps_of(description, weights, encoder),
            layers,
            most_seats=description.players,
            lead_unit=float(weights["lead_unit"][0]),
            nodes=4 * settings.budget
            + 4 * (1 + settings.breadth) * self.game.entry_points.most_legal,
        )
        self.games, self.offers = new_games(encoder, 1), value_nets.offers(self.game)
        self.games.entropy[0] = seed
        steps, players = settings.decisions, self.game.players

        def values(rows: int) -> np.ndarray:
            return np.zeros((rows, 2 * players), np.float32)

        self.made = value_play.Decisions(
            seats=np.zeros(steps, np.int32),
            examples=np.zeros(steps, np.int64),
            is_later=np.zeros(steps, np.bool_),
            best=values(steps),
            chosen=values(steps),
            shown=np.zeros((steps, players), np.float32),
            ended=np.zeros(steps, np.bool_),
            final=values(steps),
            ahead=values(players),
            errors=values(players),
            is_judged=np.zeros(players, np.bool_),
        )
        unseen = np.zeros((0, 0), np.int32)  # a survey of nothing only deals
        made, games = self.made, self.games
        if failure := value_play.survey(self.search, games, 1, unseen, made.seats, made.final)[0]:
            raise explained(self.game, failure, games, 0)
        self._counted = np.array([self.game.playouts(4, 0).mean_moves, 1.0])

    def count(self) -> None:
        """Take the last round into the running counts of steps and of games."""
        found = self.made.is_later.sum(), self.made.ended.sum()
        self._counted = self._counted * 0.98 ** (1 + found[1] / 10) + found

    def length(self) -> float:
        """How many steps a return would have to take, from a game's start to its end."""
        steps, games = self._counted.tolist()
        return float(
            max(1, steps / max(games, 0.1) / (self.game.players if self.game.has_secrets else 1))
        )
