"""EfficientZero V2: MuZero that learns more from each game.

Its search is Gumbel's. Its model embeds answers and predicts a value prefix, and imagined latents
are drawn towards those of the positions that really followed. Old positions are searched again.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.agents.description import PREFIX_MODEL
from kibitz.agents.files import Tensors
from kibitz.learn import muzero
from kibitz.learn.acting import Acting
from kibitz.learn.actors import imagined_search
from kibitz.learn.alphazero import Share
from kibitz.learn.muzero import MuZero
from kibitz.learn.replay import REACH
from kibitz.learn.unrolling import Unrolled
from kibitz.search.imagined import ImaginedSearch, Roots

DEFAULTS = replace(muzero.DEFAULTS, simulations=16, puct=False, reuse=3.0, trace=0.8)
BODY = replace(muzero.BODY, kind=PREFIX_MODEL)

_PROJECTION, _BOTTLENECK = 64, 32
_CONSISTENCY = 0.5  # the weight of its loss
_SEARCH_VALUES_FROM = 0.2  # of the budget; before that the model is too poor to be believed
_FRESH_SHARE = 0.5  # of replay: games that new were played much as the network would play now


class Siamese(nn.Module):
    """The projector and the predictor. Only training needs them, so no agent file holds them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        sizes = [(width, width), (_PROJECTION, width), (_BOTTLENECK, _PROJECTION)]
        sizes.append((_PROJECTION, _BOTTLENECK))
        self.weights = nn.ParameterList(torch.randn(size) / size[1] ** 0.5 for size in sizes)

    def _two_layers(self, first: int, signal: Tensor) -> Tensor:
        inner = _centred(functional.linear(signal, self.weights[first].to(signal.dtype))).relu()
        return functional.linear(inner, self.weights[first + 1].to(signal.dtype))

    def forward(self, imagined: Tensor, real: Tensor) -> Tensor:
        """How unlike they are, from 0 to 2. No gradient reaches the real ones."""
        with torch.no_grad():
            target = _centred(self._two_layers(0, real))
        guess = self._two_layers(2, _centred(self._two_layers(0, imagined)))
        return 1 - functional.cosine_similarity(guess.float(), target.float())


def _centred(signal: Tensor) -> Tensor:
    """Over the batch, so that projecting every latent to one point gains nothing."""
    return signal - signal.mean(0)


class EfficientZero(MuZero):
    gauges = (*MuZero.gauges, "inconsistency")

    @property
    def name(self) -> str:
        return "efficientzero"

    def _parameters(self, seed: int) -> list[Tensor]:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.siamese = Siamese(self.model.width).to(self._hardware.device)
        return [*self.network.parameters(), *self.siamese.parameters()]

    def begin(self, saved: Tensors | None) -> None:
        super().begin(saved)
        self._searches: dict[int, ImaginedSearch] = {
            id(share): imagined_search(self._encoder, self.recipe) for share in self.shares
        }
        if saved is not None:
            names = self.siamese.state_dict()
            self.siamese.load_state_dict({n: torch.tensor(saved[f"siamese.{n}"]) for n in names})

    def state(self) -> Tensors:
        own = self.siamese.state_dict().items()
        return {**super().state(), **{f"siamese.{n}": each.cpu().numpy().copy() for n, each in own}}

    def _play(self, share: Share, progress: float) -> int:
        decisions = super()._play(share, progress)
        self.reanalyse(share, progress)
        return decisions

    def reanalyse(self, share: Share, progress: float) -> None:
        """Searches an old position of each game again, for new targets, without the engine."""
        replay, kept, games = share.replay, share.replay.kept, share.replay.games
        ages = torch.from_numpy(share.generator.integers(replay.depth, size=games))
        ages = ages.to(self._hardware.device)
        rows = replay.rows_at(ages, torch.arange(games, device=ages.device))
        known = kept.features[rows], kept.policies[rows] >= 0, kept.seats[rows]
        found = self._searches[id(share)].imagine(
            Roots(*(each.cpu().numpy() for each in known)),
            share.generator.integers(2**64, size=games, dtype=np.uint64),
            Acting(self.network, self._hardware),
        )
        kept.policies[rows] = torch.from_numpy(found.policies).to(ages.device)
        if progress >= _SEARCH_VALUES_FROM:
            # What followed a stale position was played by a weaker network than this search's.
            is_stale = ages >= max(REACH, _FRESH_SHARE * replay.depth)
            replay.targets[rows[is_stale]] = torch.from_numpy(found.values).to(ages.device)[
                is_stale
            ]

    def _result_errors(self, batch: Unrolled, events: Tensor) -> Tensor:
        """A prefix need not say at which step a game was won, only that it has been."""
        memory, prefixes = events.new_zeros((events.shape[1], self.model.memory)), []
        for step, movers in zip(events, batch.movers, strict=True):
            prefix, memory = self.model.gains(step, movers, memory)
            prefixes.append(prefix)
        return (torch.stack(prefixes).float() - batch.prefixes).square().mean((0, 2))

    def _further_errors(self, batch: Unrolled, latents: Tensor) -> list[Tensor]:
        with torch.no_grad():
            real = self.model.represent(self._inputs(batch.features[1:].flatten(0, 1)))
        unlike = self.siamese(latents.flatten(0, 1), real).view_as(batch.live[1:])
        return [_CONSISTENCY * (unlike * batch.live[1:]).mean(0)]
