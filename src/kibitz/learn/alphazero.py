"""AlphaZero: a search improves on the network in self-play, and the network learns to match it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.agents.files import Tensors
from kibitz.agents.inference import Floats
from kibitz.agents.network import make_network
from kibitz.agents.refitting import INPUT_LIMIT
from kibitz.engine.game import Game
from kibitz.errors import KibitzError
from kibitz.learn.adam import Adam
from kibitz.learn.bodies import SIZES, Body, describe
from kibitz.learn.hardware import Crew, Hardware
from kibitz.learn.learner import Lesson
from kibitz.learn.replay import Examples, Replay
from kibitz.learn.selfplay import SelfPlay, standardise
from kibitz.learn.symmetries import find_symmetries
from kibitz.search.forest import VALUE_SCALE
from kibitz.search.guided import GuidedSearch
from kibitz.seats.base import mix

_IMPOSSIBLE = -1e9  # a logit
_RANDOM_STEPS = 16  # of every game, to scale the inputs
_ROWS = 16  # batches are padded to a multiple, since PyTorch compiles a kernel for each new size
_PRIMER_UPDATES = 4  # in a round


@dataclass(frozen=True)
class Settings:
    games: int = 512  # at once, over all threads
    steps: int = 2  # decisions in each game between spells of learning
    simulations: int = 24
    puct: bool = False  # and learn the visit counts, instead of Gumbel's search and targets
    value_scale: float = VALUE_SCALE
    primer: float = 0.0  # the share of the budget in which values are learned from random play
    leaves: int = 1  # simulations under way at once in one tree
    opening: int = 20  # a game begins with up to so many random choices, if games last that long
    positions: int = 300_000  # kept for replay
    memory: int = 1_200_000_000  # bytes for those positions; a big game keeps fewer
    reuse: float = 5.0  # times that a position is learned from, on average
    minibatch: int = 512
    rate: tuple[float, float] = (2e-3, 4e-5)  # falls linearly over the budget
    betas: tuple[float, float] = (0.9, 0.99)
    decay: float = 0.01
    gradient_cap: float = 2.0
    trace: float = 0.7  # lambda: the weight of what follows, against a position's own search


DEFAULTS, BODY = Settings(), Body("residual", SIZES["residual"])
# A dear network sees few games, so it asks less about each position, takes bigger steps towards
# what the search finds, and first learns what it can from the engine's random play.
FOR_CONV = Settings(
    games=256,
    simulations=16,
    value_scale=0.4,
    primer=0.04,
    reuse=3.0,
    minibatch=256,
    rate=(2e-3, 1e-4),
)


def settings_for(body: Body, *, puct: bool, leaves: int = 1) -> Settings:
    settings = replace(FOR_CONV if body.kind == "conv" else DEFAULTS, leaves=leaves)
    return replace(settings, puct=True, simulations=64) if puct else settings


@dataclass(frozen=True)
class Share:
    """One thread's."""

    table: SelfPlay
    search: GuidedSearch
    replay: Replay
    generator: np.random.Generator


class AlphaZero:
    def __init__(
        self,
        game: Game,
        hardware: Hardware,
        crew: Crew,
        seed: int,
        settings: Settings = DEFAULTS,
        *,
        encoder: Encoder | None = None,
        opponent: str | None = None,
        body: Body = BODY,
    ) -> None:
        if game.has_secrets:
            raise KibitzError(
                f"alphazero cannot learn {game.name}: some things are hidden, and its search "
                "would plan with what a seat cannot know; use --learner ppo"
            )
        if opponent is not None:
            raise KibitzError("alphazero learns only by self-play; --opponent needs --learner ppo")
        self.settings, self._crew, self._hardware = settings, crew, hardware
        self._encoder = encoder or make_encoder("rules", game)
        name = "alphazero-puct" if settings.puct else "alphazero"
        self.description = describe(name, self._encoder, body)
        self.network = make_network(self.description, mix(seed)).to(hardware.device)
        self._adam = Adam(self.network.parameters(), settings.betas, settings.decay)
        games = min(settings.games // settings.leaves, game._native.most_games)
        self._games = max(1, games // hardware.threads)
        self._opening = min(settings.opening, int(0.9 * game.playouts(32).mean_answers))
        self.symmetries = find_symmetries(self._encoder)
        self.shares = [self._share(mix(seed, thread)) for thread in range(hardware.threads)]

    def _share(self, seed: int) -> Share:
        settings, encoder, games = self.settings, self._encoder, self._games
        game, features = encoder.game, len(encoder.features)
        answers = len(game.answer_names)
        positions = min(settings.positions, settings.memory // (4 * (features + answers)))
        steps = positions // (games * self._hardware.threads)
        return Share(
            SelfPlay(encoder, self._hardware, games=games, steps=_RANDOM_STEPS, seed=seed),
            GuidedSearch(
                game,
                encoder.address,
                features,
                roots=games,
                simulations=settings.simulations,
                puct=settings.puct,
                leaves=settings.leaves,
                value_scale=settings.value_scale,
            ),
            Replay(steps, games, features=features, answers=answers, players=game.players),
            np.random.default_rng(mix(seed)),
        )

    def begin(self, saved: Tensors | None) -> None:
        tables = [share.table for share in self.shares]
        self._crew.map(SelfPlay.scatter, tables)
        moments = np.mean(self._crew.map(SelfPlay.random_moments, tables), axis=0)
        standardise(self.network, moments, self._encoder.unit)
        self._is_primed = saved is not None  # the primer would undo what has been learned
        if saved is not None:
            self.network.set_weights(saved)
            self._adam.restore(saved)

    def improve(self, progress: float) -> Lesson:
        settings, threads = self.settings, len(self.shares)
        rate = settings.rate[0] + progress * (settings.rate[1] - settings.rate[0])
        if progress < settings.primer and not self._is_primed:
            _, value = self._learn(self._primer_errors, _PRIMER_UPDATES, rate)
            return Lesson(0, 0, 0, {"value error in random play": value})

        self._crew.map(self._play, self.shares)
        decisions = settings.steps * settings.leaves * self._games * threads
        updates = max(1, round(decisions * settings.reuse / settings.minibatch))
        policy, value = self._learn(self._replay_errors, updates, rate)
        games, cut_off = np.sum([share.table.take_totals() for share in self.shares], 0).tolist()
        return Lesson(decisions, games, cut_off, {"policy loss": policy, "value error": value})

    def _learn(
        self, errors_of: Callable[[Share], Tensor], updates: int, rate: float
    ) -> list[float]:
        """Gives the mean of each error."""

        def learn_from(share: Share) -> tuple[Tensor, Tensor]:
            errors = errors_of(share)
            return self._adam.gradient(errors.sum()), errors.detach()

        totals, threads = torch.zeros(2, device=self._hardware.device), len(self.shares)
        self.network.train()
        for _ in range(updates):
            gradients, errors = zip(*self._crew.map(learn_from, self.shares), strict=True)
            gradient = sum(gradients[1:], gradients[0])
            divisor = (gradient.norm() / self.settings.gradient_cap).clamp(min=threads)
            self._adam.step(gradient / divisor, rate)
            totals += sum(errors)
        self.network.eval()
        return (totals / (updates * threads)).tolist()

    def _replay_errors(self, share: Share) -> Tensor:
        count = max(1, self.settings.minibatch // len(self.shares))
        return self.errors(share.replay.draw(count, self.symmetries, share.generator))

    def _primer_errors(self, share: Share) -> Tensor:
        """The policy is held uniform meanwhile."""
        features, values = share.table.random_values()
        answers = len(self.description.answers)
        uniform = np.full((len(values), answers), 1 / answers, np.float32)
        return self.errors(Examples(features.astype(np.float32), uniform, values))

    def _play(self, share: Share) -> None:
        table = share.table
        for _ in range(self.settings.steps * self.settings.leaves):
            seeds = share.generator.integers(2**64, size=self._games, dtype=np.uint64)
            found = share.search.run(table.games.states.view(np.int64), seeds, self.evaluate)
            share.replay.add(found, *table.give(found.answers, self._opening))
            share.replay.judge(self.settings.trace)

    @torch.no_grad()
    def evaluate(self, features: NDArray[np.int32]) -> Floats:
        """The search asks the very network that is being trained."""
        rows = len(features)
        if spare := -rows % _ROWS:
            features = np.concatenate([features, np.zeros((spare, features.shape[1]), np.int32)])
        return self._outputs(features)[:rows].cpu().numpy()

    def _outputs(self, features: NDArray[np.generic]) -> Tensor:
        network, hardware = self.network, self._hardware
        inputs = torch.from_numpy(features).to(hardware.device, torch.float32) - network.mean
        inputs = inputs.mul_(network.scale).clamp_(-INPUT_LIMIT, INPUT_LIMIT)
        outputs: Tensor = network(inputs.to(hardware.dtype))
        return outputs.float()

    def errors(self, examples: Examples) -> Tensor:
        """The policy's cross-entropy over legal answers, and the value's squared error."""
        outputs, players = self._outputs(examples.features), self.description.players
        policies = torch.from_numpy(examples.policies).to(outputs.device)
        values = torch.from_numpy(examples.values).to(outputs.device)
        logits = outputs[:, :-players].masked_fill(policies < 0, _IMPOSSIBLE)
        surprise = -(policies.clamp(min=0) * logits.log_softmax(1)).sum(1).mean()
        return torch.stack([surprise, (outputs[:, -players:] - values).square().mean()])

    def weights(self) -> Tensors:
        return self.network.weights()

    def state(self) -> Tensors:
        return {**self.weights(), **self._adam.state()}
