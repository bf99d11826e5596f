"""EfficientZero V2: MuZero that learns more from each game.

Its search is Gumbel's. Its model embeds answers and predicts a value prefix, and imagined latents
are drawn towards those of the positions that really followed. Old positions are searched again.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kibitz.agents.description import PREFIX_MODEL
from kibitz.agents.files import Tensors
from kibitz.learn.bodies import Body
from kibitz.learn.fitting.replay import REACH
from kibitz.learn.fitting.unrolling import Unrolled
from kibitz.learn.hardware import Hardware, LearnerPool
from kibitz.learn.learner import Method
from kibitz.learn.learners import muzero
from kibitz.learn.learners.alphazero import Shard
from kibitz.learn.learners.muzero import MuZero, outcome_errors
from kibitz.learn.playing.actors import model_search
from kibitz.learn.playing.evaluator import TorchEvaluator
from kibitz.runtime.game import Game
from kibitz.search.learned_model import ModelSearch, Roots

DEFAULTS = replace(muzero.DEFAULTS, simulations=16, puct=False, value_scale=0.3, trace=0.8)
BODY = replace(muzero.BODY, kind=PREFIX_MODEL)
TAKES = muzero.TAKES

_PROJECTION, _BOTTLENECK = 64, 32
_CONSISTENCY = 0.5  # the weight of its loss
_SEARCH_VALUES_FROM = 0.5  # of the budget; before that the model is too poor to be believed
_FRESH_SHARE = 0.5  # of replay: games that new were played much as the network would play now


def default_body(game: Game, hardware: Hardware, seconds: float) -> Body:
    return BODY


def make(method: Method, hardware: Hardware, pool: LearnerPool, seed: int) -> EfficientZero:
    return EfficientZero(method, hardware, pool, seed, DEFAULTS)


class EfficientZero(MuZero):
    metrics = (*MuZero.metrics, "inconsistency")
    name = "efficientzero"

    def _aid_shapes(self) -> dict[str, tuple[int, int]]:
        return super()._aid_shapes() | {
            "projector_in": (_PROJECTION, self.model.width),
            "projector_out": (_PROJECTION, _PROJECTION),
            "predictor_in": (_BOTTLENECK, _PROJECTION),
            "predictor_out": (_PROJECTION, _BOTTLENECK),
        }

    def begin(self, saved: Tensors | None) -> None:
        super().begin(saved)
        self._searches: dict[int, ModelSearch] = {
            id(share): model_search(self._encoder, self.recipe) for share in self.shares
        }

    def _play(self, share: Shard, progress: float) -> int:
        decisions = super()._play(share, progress)
        for _ in range(self.settings.leaves):
            self.reanalyse(share, progress)
        return decisions

    def reanalyse(self, share: Shard, progress: float) -> None:
        """Searches an old position of each game again, for new targets, without the engine."""
        replay, kept, games = share.replay, share.replay.kept, share.replay.games
        ages = torch.from_numpy(share.generator.integers(replay.depth, size=games))
        ages = ages.to(self._hardware.device)
        rows = replay.rows_at(ages, torch.arange(games, device=ages.device))
        known = kept.features[rows], kept.policies[rows] >= 0, kept.seats[rows]
        found = self._searches[id(share)].search_roots(
            Roots(*(each.cpu().numpy() for each in known)),
            share.generator.integers(2**64, size=games, dtype=np.uint64),
            TorchEvaluator(self.network, self._hardware),
        )
        kept.policies[rows] = torch.from_numpy(found.policies).to(ages.device)
        if progress >= _SEARCH_VALUES_FROM:
            # What followed a stale position was played by a weaker network than this search's.
            is_stale = ages >= max(REACH, _FRESH_SHARE * replay.depth)
            values = torch.from_numpy(found.values).to(ages.device)
            replay.targets[rows[is_stale]] = values[is_stale]

    def _result_errors(self, batch: Unrolled, trunk: Tensor) -> Tensor:
        """The errors in results: the gains as a running sum, and the risks step by step."""
        # In float32, since a step's risk is the difference of two sums.
        memory, prefixes = batch.weights.new_zeros((trunk.shape[1], self.model.memory)), []
        for step, movers in zip(trunk, batch.movers, strict=True):
            prefix, memory = self.model.outcome(step, movers, memory)
            prefixes.append(prefix)
        outcomes = torch.stack(prefixes).float()
        risks = outcomes[..., -1].diff(dim=0, prepend=torch.zeros_like(outcomes[:1, :, -1]))
        return outcome_errors(risks, outcomes[..., :-1] - batch.prefixes, batch.live)

    def _further_errors(self, batch: Unrolled, latents: Tensor, inputs: Tensor) -> list[Tensor]:
        # The real positions are represented for just one step of each line, which is cheaper.
        lines = torch.arange(latents.shape[1], device=latents.device)
        steps = lines % len(latents)
        with torch.no_grad():
            real = self.model.represent(inputs[steps, lines])
        unlike = self.inconsistency(latents[steps, lines], real)
        return [_CONSISTENCY * unlike * batch.live[1:][steps, lines]]

    def inconsistency(self, imagined: Tensor, real: Tensor) -> Tensor:
        """How unlike two latents are, from 0 to 2. No gradient reaches the real ones."""
        with torch.no_grad():
            target = self._through("projector", real)
        guess = self._through("predictor", self._through("projector", imagined))
        return 1 - functional.cosine_similarity(guess.float(), target.float())

    def _through(self, aid: str, signal: Tensor) -> Tensor:
        """Apply the projector or predictor, centred over the batch so that it cannot collapse."""
        first, second = (self.aids[f"{aid}_{end}"].to(signal.dtype) for end in ("in", "out"))
        inner = functional.linear(signal, first)
        outer = functional.linear((inner - inner.mean(0)).relu(), second)
        return outer - outer.mean(0)
