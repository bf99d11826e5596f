"""AlphaZero: a search improves on the network in self-play, and the network learns to match it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Tensors
from kibitz.agents.network import make_network, model_of
from kibitz.errors import KibitzError
from kibitz.learn.bodies import Body, describe, for_search
from kibitz.learn.fitting.adam import Adam
from kibitz.learn.fitting.graphs import Graphed, can_capture
from kibitz.learn.fitting.replay import Examples, Replay, ReplaySample
from kibitz.learn.fitting.symmetries import find_symmetries
from kibitz.learn.hardware import Hardware, LearnerPool
from kibitz.learn.learner import IMPOSSIBLE, PRIMED, Method, RoundStats
from kibitz.learn.playing.actors import Actor, ActorSettings, ThreadActor
from kibitz.learn.playing.batch import standardise
from kibitz.learn.playing.evaluator import inputs_of
from kibitz.learn.playing.gpu_actor import GpuActor
from kibitz.learn.playing.remote_actor import RemoteActor
from kibitz.learn.settings import BelowOne, Capacity, Count, Positive, Share, tuned
from kibitz.runtime.game import Game
from kibitz.search.forest import VALUE_SCALE
from kibitz.search.learned_model import ModelShape
from kibitz.seats.base import mix

PRIMER_UPDATES = 4  # in a round


@dataclass(frozen=True)
class AlphaZeroSettings:
    games: Count = 512  # at once, over all threads
    steps: Count = 2  # decisions in each game between spells of learning
    simulations: Count = 24
    puct: bool = False  # and learn the visit counts, instead of Gumbel's search and targets
    value_scale: float = VALUE_SCALE
    primer: BelowOne = 0.0  # the share of the budget that goes to learning from random play
    leaves: Count = 1  # simulations under way at once in one tree
    opening: int = 20  # a game begins with up to so many random choices, if games last that long
    positions: Capacity = 300_000  # kept for replay
    memory: Capacity = 1_200_000_000  # bytes for those positions; a big game keeps fewer
    reuse: Positive = 5.0  # times that a position is learned from, on average
    priorities: bool = False  # draw the positions that were judged worst more often
    minibatch: Count = 512
    gpu_games: Count = 4096  # these two take over where the games are on a GPU
    gpu_minibatch: Count = 2048
    rate: tuple[float, float] = (2e-3, 4e-5)  # falls linearly over the budget
    betas: tuple[BelowOne, BelowOne] = (0.9, 0.99)
    decay: Share = 0.01
    gradient_cap: Positive = 2.0
    trace: Share = 0.7  # lambda: the weight of what follows, against a position's own search


DEFAULTS = AlphaZeroSettings()
# A dear network sees few games, so it asks less about each position, takes bigger steps towards
# what the search finds, and first learns what it can from the engine's random play.
FOR_CONV = AlphaZeroSettings(
    games=256,
    simulations=16,
    value_scale=0.4,
    primer=0.04,
    reuse=3.0,
    minibatch=256,
    rate=(2e-3, 1e-4),
)
TAKES = "--size", "--body", "--from", "--leaves", "--priorities", "--cluster"

default_body = for_search


def settings_for(body: Body) -> AlphaZeroSettings:
    return FOR_CONV if body.kind == "conv" else DEFAULTS


def make(method: Method, hardware: Hardware, pool: LearnerPool, seed: int) -> AlphaZero:
    return AlphaZero(method, hardware, pool, seed, settings_for(method.body))


@dataclass(frozen=True)
class Shard:
    """One thread's actor, replay buffer and random generator."""

    actor: Actor
    replay: Replay
    generator: np.random.Generator


class AlphaZero:
    """The loop of self-play and learning. Subclasses change the network and its errors."""

    metrics: tuple[str, ...] = ("policy loss", "value error")  # what `errors` gives
    unroll = 0  # the steps after a position that are learned with it

    def __init__(
        self,
        method: Method,
        hardware: Hardware,
        pool: LearnerPool,
        seed: int,
        settings: AlphaZeroSettings,
    ) -> None:
        plan, game, remote = method.plan, method.encoder.game, method.remote
        settings = tuned(settings, plan.settings)
        settings = replace(settings, leaves=plan.leaves or settings.leaves)
        settings = replace(settings, priorities=plan.priorities or settings.priorities)
        if settings.leaves > 1 and settings.puct and not plan.unsafe_parallel_puct:
            raise KibitzError(
                "several simulations at once in one PUCT tree push each other off the best line, "
                "which distorts the visit counts that are learned; use --learner alphazero, where "
                "it is safe, or add --unsafe-parallel-puct"
            )
        if hardware.games_on_gpu:
            settings = replace(settings, games=settings.gpu_games, minibatch=settings.gpu_minibatch)
        self.settings, self._pool, self._hardware = settings, pool, hardware
        self._check(game)
        self._is_primed = False
        self._encoder = method.encoder
        self.description = describe(self.name, self._encoder, method.body)
        self.network = make_network(self.description, mix(seed)).to(hardware.device)
        self._adam = self._optimiser(seed)
        games = min(settings.games // settings.leaves, game.entry_points.most_games)
        self.recipe = ActorSettings(
            games=max(1, games // hardware.threads),
            simulations=settings.simulations,
            puct=settings.puct,
            leaves=settings.leaves,
            value_scale=settings.value_scale,
            opening=min(settings.opening, int(0.9 * game.playouts(32).mean_answers)),
            model=ModelShape(*model_of(self.network).shape) if self.unroll else None,
        )
        self._new_actor: Callable[[Encoder, Hardware, ActorSettings, int], Actor] = ThreadActor
        if hardware.games_on_gpu:
            self._new_actor = GpuActor
        self._graph = Graphed(self._update, capture=can_capture(hardware, self.description))
        if remote:
            slices, games = remote.cut(games, hardware.threads)
            self.recipe = replace(self.recipe, games=games)
            self._new_actor = partial(
                RemoteActor, remote=remote, description=self.description, slices=slices
            )
        self.symmetries = find_symmetries(self._encoder)
        self.shares = [self._share(mix(seed, thread)) for thread in range(hardware.threads)]

    @property
    def name(self) -> str:
        return "alphazero-puct" if self.settings.puct else "alphazero"

    def _check(self, game: Game) -> None:
        if game.has_secrets:
            raise KibitzError(
                f"{self.name} cannot learn {game.name}: some things are hidden, and its search "
                "would plan with what a seat cannot know; use --learner ppo"
            )

    def _optimiser(self, seed: int) -> Adam:
        return Adam(self.network.parameters(), self.settings.betas, self.settings.decay)

    def _share(self, seed: int) -> Shard:
        settings, encoder, games = self.settings, self._encoder, self.recipe.games
        each = 4 * (len(encoder.features) + len(encoder.game.answer_names))
        steps = min(settings.positions, settings.memory // each) // (games * self._hardware.threads)
        return Shard(
            self._new_actor(encoder, self._hardware, self.recipe, seed),
            Replay(steps, games, self.symmetries, priorities=settings.priorities),
            np.random.default_rng(mix(seed)),
        )

    def begin(self, saved: Tensors | None) -> None:
        moments = np.mean(self._pool.map(lambda share: share.actor.begin(), self.shares), axis=0)
        standardise(self.network, moments, self._encoder.unit)
        self._is_primed = saved is not None and bool(saved[PRIMED].any())
        if saved is not None:
            self.network.set_weights(saved)
            self._adam.restore(saved)

    def improve(self, progress: float) -> RoundStats:
        settings = self.settings
        rate = settings.rate[0] + progress * (settings.rate[1] - settings.rate[0])
        if progress < settings.primer and not self._is_primed:
            return self._prime(progress / settings.primer, rate)

        self._is_primed = True  # from here on, the primer would undo what has been learned
        decisions = sum(self._pool.map(lambda share: self._play(share, progress), self.shares))
        updates = max(1, round(decisions * settings.reuse / settings.minibatch))
        if self._hardware.games_on_gpu:
            errors = self._learn_by_graph(self.shares[0], updates, rate)
        else:
            errors = self._learn(self._replay_errors, updates, rate)
        totals = [share.actor.take_totals() for share in self.shares]
        games, cut_off = np.sum(totals, 0).tolist()
        return RoundStats(decisions, games, cut_off, dict(zip(self.metrics, errors, strict=True)))

    def _prime(self, progress: float, rate: float) -> RoundStats:
        """Learn from random play for a round. `progress` runs from 0 to 1 over the primer."""
        _, value = self._learn(self._primer_errors, PRIMER_UPDATES, rate)
        positions = PRIMER_UPDATES * sum(share.replay.games for share in self.shares)
        return RoundStats(positions, 0, 0, {"value error in random play": value})

    def _play(self, share: Shard, progress: float) -> int:
        """Add one thread's self-play to its replay buffer, and count the decisions."""
        settings, replay = self.settings, share.replay
        steps = max(settings.steps * settings.leaves, self.unroll + 1 - replay.written)
        for step in share.actor.play(self.network, steps):
            replay.add(step, settings.trace)
        return steps * replay.games

    def _learn(
        self, errors_of: Callable[[Shard], Tensor], updates: int, rate: float
    ) -> list[float]:
        """Take so many optimiser steps, and give the mean of each error."""

        def learn_from(share: Shard) -> tuple[Tensor, Tensor]:
            errors = errors_of(share)
            return self._adam.gradient(errors.sum()), errors.detach()

        totals = torch.zeros(len(self.metrics), device=self._hardware.device)
        threads = len(self.shares)
        self.network.train()
        for _ in range(updates):
            gradients, errors = zip(*self._pool.map(learn_from, self.shares), strict=True)
            self._descend(sum(gradients[1:], gradients[0]), rate)
            totals += sum(errors)
        self.network.eval()
        return (totals / (updates * threads)).tolist()

    def _descend(self, gradient: Tensor, rate: float | Tensor) -> None:
        """Take one optimiser step, on a gradient that is summed over the threads."""
        divisor = (gradient.norm() / self.settings.gradient_cap).clamp(min=len(self.shares))
        self._adam.step(gradient / divisor, rate)

    def _learn_by_graph(self, share: Shard, updates: int, rate: float) -> list[float]:
        metrics = len(self.metrics)
        totals = torch.zeros(metrics, device=self._hardware.device)
        self.network.train()
        for _ in range(updates):
            drawn = share.replay.draw(self.settings.minibatch, share.generator)
            errors = self._graph(rate, *share.replay.examples(drawn))
            share.replay.note_errors(drawn, errors[metrics:])
            totals += errors[:metrics]
        self.network.eval()
        return (totals / updates).tolist()

    def _update(self, rate: Tensor, *examples: Tensor) -> Tensor:
        """Take the step that the graph captures. Gives both results of `errors`, end to end."""
        errors, misjudged = self.errors(Examples(*examples))
        self._descend(self._adam.gradient(errors.sum()), rate)
        return torch.cat([errors.detach(), misjudged])

    def _replay_errors(self, share: Shard) -> Tensor:
        count = max(1, self.settings.minibatch // len(self.shares))
        drawn = share.replay.draw(count, share.generator, self.unroll)
        errors, misjudged = self._errors_at(share, drawn)
        share.replay.note_errors(drawn, misjudged)
        return errors

    def _errors_at(self, share: Shard, drawn: ReplaySample) -> tuple[Tensor, Tensor]:
        return self.errors(share.replay.examples(drawn))

    def _primer_errors(self, share: Shard) -> Tensor:
        """The errors on positions from random play, with the policy held uniform."""
        features, values = share.actor.random_values()
        answers = len(self.description.answers)
        uniform = values.new_full((len(values), answers), 1 / answers)
        return self.errors(Examples(features, uniform, values, values.new_ones(len(values))))[0]

    def errors(self, examples: Examples) -> tuple[Tensor, Tensor]:
        """The policy's cross-entropy and the value's squared error; and each value's distance."""
        inputs = inputs_of(self.network, examples.features, self._hardware.dtype)
        outputs, players = self.network(inputs).float(), self.description.players
        logits = outputs[:, :-players].masked_fill(examples.policies < 0, IMPOSSIBLE)
        surprise = -(examples.policies.clamp(min=0) * logits.log_softmax(1)).sum(1)
        misjudged = (outputs[:, -players:] - examples.values).square().mean(1)
        errors = (torch.stack([surprise, misjudged]) * examples.weights).mean(1)
        return errors, misjudged.detach().sqrt()

    def weights(self) -> Tensors:
        return self.network.weights()

    def state(self) -> Tensors:
        primed = np.array([self._is_primed], np.float32)
        return {**self.weights(), **self._adam.state(), PRIMED: primed}
