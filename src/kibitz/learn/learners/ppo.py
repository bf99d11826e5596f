"""Self-play PPO: one network plays every seat, and the objective is the result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import TypeVar, cast

import numpy as np
import torch
from torch import Tensor

from kibitz.agents.files import Tensors
from kibitz.agents.name_map import NameMap
from kibitz.agents.network import Network, make_network
from kibitz.errors import KibitzError
from kibitz.learn.bodies import SIZES, Body, describe
from kibitz.learn.fitting.adam import Adam
from kibitz.learn.fitting.forecast_rows import ForecastRows
from kibitz.learn.fitting.graphs import Graphed, can_capture
from kibitz.learn.fitting.magnet import Magnet
from kibitz.learn.hardware import Hardware, LearnerPool
from kibitz.learn.learner import IMPOSSIBLE, Method, RoundStats
from kibitz.learn.playing import fixed_opponent, leads, sparse
from kibitz.learn.playing.batch import standardise
from kibitz.learn.playing.gpu_selfplay import GpuSelfPlay
from kibitz.learn.playing.remote_selfplay import RemoteSelfPlay, RemoteSparseSelfPlay
from kibitz.learn.playing.selfplay import Minibatch, SelfPlay, bytes_per_decision
from kibitz.learn.settings import BelowOne, Capacity, Count, Positive, Share, tuned
from kibitz.runtime.game import Game
from kibitz.seats.base import mix

T = TypeVar("T")


@dataclass(frozen=True)
class PPOSettings:
    games: Count = 1024  # at once, over all threads
    steps: Count = 32  # decisions in each game between updates
    memory: Capacity = 400_000_000  # bytes for those decisions; a big game plays fewer at once
    may_be_sparse: bool = True  # False takes the plain twin
    minibatch: Count = 2048
    gpu_games: Count = 4096  # these two take over where the games are on a GPU
    gpu_minibatch: Count = 4096
    rate: tuple[float, float] = (2e-3, 4e-5)  # falls linearly over the budget
    entropy: tuple[float, float] = (0.1, 0.02)  # falls geometrically
    betas: tuple[BelowOne, BelowOne] = (0.9, 0.99)
    gradient_cap: Positive = 0.5
    clip: Positive = 0.2
    trace: Share = 0.9  # lambda, along a seat's own decisions; the result has no discount
    value_weight: float = 0.5
    # See `leads`. These are for games on this process's CPU, and a built-in network.
    forecast_weight: float = 0.0  # of the error in the forecasts of leads; 0 makes none
    shaping: Share = 0.0  # the leads' share of each advantage, which falls to 0 over the budget
    lead_trace: Share = 0.8  # their lambda
    discount: Share = 0.9  # of the leads' changes, for each of a seat's own decisions
    # A policy that stays near uniform is getting too faint a signal to outweigh the entropy bonus.
    # As its entropy rises through these shares of the uniform policy's, the next two take effect.
    undecided: tuple[Share, Share] = (0.7, 0.85)
    undecided_entropy: Share = 1.0  # multiplies the bonus
    undecided_shaping: Share = 0.0  # replaces `shaping`
    # Until so many games have been played there is too much to learn for circling to matter.
    magnet_after: int = 1_000_000
    magnet_pull: float = 0.3  # the weight of the policy's divergence from it
    magnet_memory: Count = 8  # batches
    # With the magnet comes a pull towards uniform play. Unlike entropy's it does not fade as an
    # answer grows rare, so the replies to a bad answer are still practised.
    curiosity: float = 0.02


DEFAULTS, BODY = PPOSettings(), Body("mlp", SIZES["mlp"])
TAKES = "--size", "--body", "--from", "--opponent", "--cluster"
EVERY_COUNT = True


def default_body(game: Game, hardware: Hardware, seconds: float) -> Body:
    return BODY


def make(method: Method, hardware: Hardware, pool: LearnerPool, seed: int) -> PPO:
    return PPO(method, hardware, pool, seed, settings_for(method, hardware))


def settings_for(method: Method, hardware: Hardware) -> PPOSettings:
    """Choose the recipe. A game that is learned through its score has one of its own."""
    if not (_can_forecast(method, hardware) and leads.are_worth_following(method.encoder.game)):
        return DEFAULTS
    # With many features a decision costs far more than an update's overhead, so it updates oftener.
    split = 2 if len(method.encoder.features) >= sparse.LEAST_FEATURES else 1
    is_fresh = not method.plan.start  # a trained agent already plays for the result
    settings = replace(
        DEFAULTS,
        games=DEFAULTS.games // (2 * split),
        steps=DEFAULTS.steps * 2,
        minibatch=DEFAULTS.minibatch // split,
        forecast_weight=0.5,
        shaping=0.5 * is_fresh,
        undecided_entropy=0.3,
        undecided_shaping=0.8 * is_fresh,
    )
    if len(method.encoder.game.sides) > 1:
        return settings
    # Without rivals there is no need to be unpredictable, and partners must be able to be read.
    shaping = settings.undecided_shaping
    return replace(settings, entropy=(0.03, 0.01), undecided_entropy=1.0, shaping=shaping)


def _can_forecast(method: Method, hardware: Hardware) -> bool:
    game, is_elsewhere = method.encoder.game, method.remote or hardware.games_on_gpu
    return game.is_native and game.has_scores and not (is_elsewhere or method.body.source)


class PPO:
    def __init__(
        self,
        method: Method,
        hardware: Hardware,
        pool: LearnerPool,
        seed: int,
        settings: PPOSettings,
    ) -> None:
        encoding, opponent, remote = method.encoder, method.plan.opponent, method.remote
        game, settings = encoding.game, tuned(settings, method.plan.settings)
        if hardware.games_on_gpu and opponent is not None:
            raise KibitzError("an opponent plays on the CPU, so --opponent needs --device auto")
        if hardware.games_on_gpu:
            settings = replace(settings, games=settings.gpu_games, minibatch=settings.gpu_minibatch)
        if opponent not in (None, "random"):
            settings = replace(settings, games=min(settings.games, fixed_opponent.MOST_GAMES))
        self.settings, self._pool, self._hardware = settings, pool, hardware
        self.description = describe("ppo", encoding, method.body, *method.other_encoders)
        forecasts = settings.forecast_weight > 0
        if (settings.shaping or settings.undecided_shaping) and not forecasts:
            raise KibitzError("the setting shaping needs a forecast_weight above 0")
        if forecasts and not _can_forecast(method, hardware):
            raise KibitzError(
                "the setting forecast_weight needs a rules file with a score and a built-in "
                "network, and does not go with --cluster or --device cuda"
            )
        self._heads = 1 + forecasts  # outputs for each seat
        trained = replace(self.description, players=self._heads * self.description.players)
        self.network = make_network(trained, mix(seed)).to(hardware.device)
        self._extra = ForecastRows(self.network, trained.players - self.description.players)
        self._adam = Adam(self.network.parameters(), settings.betas)
        self._magnet: Magnet | None = None
        self._games_played = 0
        largest, counts = method.encoders[-1], len(method.encoders)
        each_game = (largest.game.players + settings.steps) * bytes_per_decision(largest, hardware)
        most = min(settings.games, game.entry_points.most_games, settings.memory // each_game)
        games, self._unit = max(1, most // (hardware.threads * counts)), encoding.unit
        is_sparse = settings.may_be_sparse and sparse.pays(self.description, hardware)
        batch: Callable[..., SelfPlay] = sparse.SparseSelfPlay if is_sparse else SelfPlay
        if opponent is not None:
            batch = partial(fixed_opponent.FixedOpponentPlay, opponent=opponent)
        if remote:
            slices, games = remote.cut(most, hardware.threads, settings.memory // each_game)
            afar = RemoteSparseSelfPlay if is_sparse else RemoteSelfPlay
            batch = partial(afar, remote=remote, description=self.description, slices=slices)
        make: Callable[..., SelfPlay | GpuSelfPlay] = (
            GpuSelfPlay if hardware.games_on_gpu else batch
        )
        self.shares: list[SelfPlay | GpuSelfPlay] = []  # each thread has one for each count
        for encoder in method.encoders:
            names = {"names": NameMap.of(trained, encoder)} if counts > 1 or forecasts else {}
            for _ in range(hardware.threads):
                sizes = {"games": games, "steps": settings.steps}
                own_seed = mix(seed, len(self.shares))
                self.shares.append(make(encoder, hardware, seed=own_seed, **sizes, **names))
        for share in self.shares:
            if forecasts and isinstance(share, SelfPlay):
                share.follow_leads(settings.lead_trace, settings.discount)
        self._graph = self._new_graph()

    def _new_graph(self) -> Graphed:
        def update(rate: Tensor, bonus: Tensor, *batch: Tensor) -> Tensor:
            gradient = self._gradient([Minibatch(*batch)], bonus)
            return self._descend([gradient], rate, len(batch[0]))

        return Graphed(update, capture=can_capture(self._hardware, self.description))

    def _by_thread(self, items: Sequence[T]) -> list[Sequence[T]]:
        """Group what there is one of for each share."""
        threads = self._hardware.threads
        return [items[thread::threads] for thread in range(threads)]

    def _each_share(self, work: Callable[[SelfPlay | GpuSelfPlay], T]) -> list[T]:
        done = self._pool.map(lambda own: list(map(work, own)), self._by_thread(self.shares))
        return [result for results in done for result in results]

    def begin(self, saved: Tensors | None) -> None:
        self._each_share(lambda share: share.scatter())
        moments = self._each_share(lambda share: share.random_moments())
        standardise(self.network, np.mean(moments, axis=0), self._unit)
        if saved is not None:
            saved = self._extra.restored(saved, self.network.weights())
            self.network.set_weights(saved)
            self._adam.restore(saved)
            self._games_played = int(saved["games"][0])

    def improve(self, progress: float) -> RoundStats:
        settings = self.settings
        rate = settings.rate[0] + progress * (settings.rate[1] - settings.rate[0])
        if self._magnet:
            self._magnet.follow(1 / settings.magnet_memory)
        elif self._games_played >= settings.magnet_after:
            self._magnet, self._graph = Magnet(self.network), self._new_graph()
        bonus = settings.entropy[0] ** (1 - progress) * settings.entropy[1] ** progress

        self._each_share(lambda share: share.play(self.network, settings.trace))
        bonus *= self._by_indecision(1, settings.undecided_entropy)
        shaping = self._by_indecision(settings.shaping, settings.undecided_shaping)
        shaping *= 1 - progress**2
        decisions = sum(len(share.judged) for share in self.shares)
        # It stays in eval mode: dropout or batch statistics would move the ratio before any update.
        entropy, value_error = self._learn(decisions, rate, bonus, shaping).tolist()
        games, cut_off = np.sum([share.take_totals() for share in self.shares], 0).tolist()
        self._games_played += games
        return RoundStats(
            decisions, games, cut_off, {"entropy": entropy, "value error": value_error}
        )

    def _by_indecision(self, decided: float, undecided: float) -> float:
        """Give a value between two, by how near to uniform the policy was in this batch."""
        if decided == undecided or isinstance(self.shares[0], GpuSelfPlay):
            return decided
        share = np.mean([each.indecision() for each in cast(list[SelfPlay], self.shares)])
        return float(np.interp(share, self.settings.undecided, (decided, undecided)))

    def _learn(self, decisions: int, rate: float, bonus: float, shaping: float) -> Tensor:
        """Make one pass over the judged decisions. Gives the mean of each metric."""
        size, totals = self.settings.minibatch, self.network.mean.new_zeros(2)
        updates = max(1, round(decisions / size))
        if isinstance(self.shares[0], GpuSelfPlay):
            for batch in self.shares[0].minibatches(updates, size):
                totals += self._graph(rate, bonus, *batch)
            return totals / (updates * size)

        def learn_from(own: Sequence[Iterator[Minibatch]]) -> tuple[Tensor, Tensor]:
            return self._gradient(list(map(next, own)), bonus)

        streams = self._by_thread(
            [share.minibatches(updates, shaping) for share in cast(list[SelfPlay], self.shares)]
        )
        for _ in range(updates):
            totals += self._descend(self._pool.map(learn_from, streams), rate, decisions / updates)
        return totals / max(1, decisions)

    def _gradient(
        self, batches: Sequence[Minibatch], bonus: float | Tensor
    ) -> tuple[Tensor, Tensor]:
        parts = [self.loss(batch, bonus) for batch in batches]
        loss, metrics = (reduce(torch.add, each) for each in zip(*parts, strict=True))
        return self._adam.gradient(loss), metrics

    def _descend(
        self, parts: Sequence[tuple[Tensor, Tensor]], rate: float | Tensor, decisions: float
    ) -> Tensor:
        """Take one step, on the gradients of so many decisions. Gives their summed metrics."""
        gradient, metrics = (reduce(torch.add, each) for each in zip(*parts, strict=True))
        divisor = (gradient.norm() / self.settings.gradient_cap).clamp(min=max(1, decisions))
        self._adam.step(gradient / divisor, rate)
        return cast(Tensor, metrics)

    def policy(self, batch: Minibatch, network: Network | None = None) -> tuple[Tensor, Tensor]:
        """Log-probabilities by option, and values and any forecasts by [decision, which, seat]."""
        network, players = network or self.network, self._heads * self.description.players
        if isinstance(batch.inputs, sparse.SparseInputs):
            options = (~batch.padding).sum(1).numpy()
            logits, values = batch.inputs.outputs(network, batch.legal, options, players)
        else:
            outputs = network(batch.inputs).float()
            logits, values = outputs.gather(1, batch.legal), outputs[:, -players:]
        seats = batch.targets.shape[1] // self._heads
        values = values.reshape(len(values), self._heads, self.description.players)[:, :, :seats]
        return logits.masked_fill(batch.padding, IMPOSSIBLE).log_softmax(1), values

    def loss(self, batch: Minibatch, bonus: float | Tensor) -> tuple[Tensor, Tensor]:
        """PPO's loss and metrics, summed over the decisions so that threads' gradients add."""
        clip = self.settings.clip
        log_chances, values = self.policy(batch)
        ratio = (log_chances.gather(1, batch.chosen[:, None])[:, 0] - batch.log_chance).exp()
        clipped = ratio.clamp(1 - clip, 1 + clip)
        gain = torch.minimum(ratio * batch.advantages, clipped * batch.advantages).sum()
        entropy = -(log_chances.exp() * log_chances).sum()
        value_error, *rest = (values - batch.targets.view_as(values)).square().mean(2).sum(0)
        loss = self.settings.value_weight * value_error - gain - bonus * entropy
        for forecast_error in rest:
            loss += self.settings.forecast_weight * forecast_error
        if self._magnet:
            slow, _ = self.policy(batch, self._magnet.network)
            loss += self.settings.magnet_pull * (log_chances.exp() * (log_chances - slow)).sum()
            mean = log_chances.masked_fill(batch.padding, 0).sum(1) / (~batch.padding).sum(1)
            loss -= self.settings.curiosity * mean.sum()
        return loss, torch.stack([entropy, value_error]).detach()

    def _with_forecasts(self) -> Tensors:
        return (self._magnet.network if self._magnet else self.network).weights()

    def weights(self) -> Tensors:
        return self._extra.removed(self._with_forecasts())

    def state(self) -> Tensors:
        games = np.array([self._games_played], np.float32)
        return self._extra.removed({**self._with_forecasts(), **self._adam.state(), "games": games})
