"""MuZero: AlphaZero's loop, with a search that plans in a model learned from the same games."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.agents.description import MODEL
from kibitz.agents.files import Tensors
from kibitz.agents.model import HEADS, PREFIX_STEPS, Model
from kibitz.agents.network import model_of
from kibitz.errors import KibitzError
from kibitz.learn.bodies import Body
from kibitz.learn.fitting.adam import Adam
from kibitz.learn.fitting.endings import EndgameSampler
from kibitz.learn.fitting.muon import Muon
from kibitz.learn.fitting.replay import ReplaySample
from kibitz.learn.fitting.unrolling import Unrolled, unrolled
from kibitz.learn.hardware import Hardware, LearnerPool
from kibitz.learn.learner import Method, RoundStats
from kibitz.learn.learners.alphazero import PRIMER_UPDATES, AlphaZero, AlphaZeroSettings, Shard
from kibitz.learn.playing.evaluator import inputs_of
from kibitz.runtime.game import Game

DEFAULTS = AlphaZeroSettings(
    games=256,
    simulations=24,
    puct=True,
    primer=0.25,
    reuse=2.5,
    minibatch=256,
    rate=(4e-3, 8e-5),
    trace=0.85,
)
BODY = Body(MODEL, (128, 1))
TAKES = "--size", "--from", "--leaves", "--priorities", "--cluster"

_OUTCOME, _RECALL = 10.0, 5.0  # the weights of their losses
_AID_UPDATES = 150
_PRIMER_RATE = 8e-3  # at first; it falls to that of self-play


def default_body(game: Game, hardware: Hardware, seconds: float) -> Body:
    return BODY


def make(method: Method, hardware: Hardware, pool: LearnerPool, seed: int) -> MuZero:
    return MuZero(method, hardware, pool, seed, DEFAULTS)


def outcome_errors(risks: Tensor, misses: Tensor, live: Tensor) -> Tensor:
    """The cross-entropy of each step's ending the game, plus the squares of the gains' misses."""
    surprise = torch.where(live[1:], risks, -(1e-9 - torch.expm1(-risks)).log()) * live[:-1]
    return _OUTCOME * (surprise + misses.square().mean(2)).mean(0)


class MuZero(AlphaZero):
    metrics = (*AlphaZero.metrics, "result error", "turn loss", "recall error")
    unroll = PREFIX_STEPS
    name = "muzero"

    @property
    def model(self) -> Model:
        return model_of(self.network)

    def _check(self, game: Game) -> None:
        if game.has_secrets:
            raise KibitzError(
                f"{self.name} cannot learn {game.name}: some things are hidden, and its model "
                "would plan as if every seat saw what the searcher sees; use --learner ppo"
            )
        if game.has_chance:
            raise KibitzError(
                f"{self.name} cannot learn {game.name}: it has dice or shuffles, and its model "
                "imagines only one outcome of each move; use --learner alphazero"
            )

    def _optimiser(self, seed: int) -> Adam:
        weights = [each for name, each in self.network.named_parameters() if ".weight" in name]
        lots = torch.Generator().manual_seed(seed)
        self.aids = nn.ParameterDict(
            {
                name: torch.randn(shape, generator=lots) / shape[1] ** 0.5
                for name, shape in self._aid_shapes().items()
            }
        ).to(self._hardware.device)
        parameters = [*self.network.parameters(), *self.aids.values()]
        return Muon(parameters, weights[:-HEADS], self.settings.betas, self.settings.decay)

    def _aid_shapes(self) -> dict[str, tuple[int, int]]:
        """The shapes of the matrices that only training needs, which no agent file holds.

        The decoder recalls each real position from its imagined latent. The paper has none, but
        results and values alone teach the rules of movement far too slowly for a CPU.
        """
        return {"decoder": (len(self.description.features), self.model.width)}

    def begin(self, saved: Tensors | None) -> None:
        super().begin(saved)
        games = min(self.settings.games, self._encoder.game.entry_points.most_games)
        is_taught = saved is not None and self._is_primed and not saved["adam.steps"].any()
        self._aids_only = _AID_UPDATES * is_taught
        self._endings = {
            id(share): EndgameSampler(
                self._encoder,
                self._hardware,
                self.symmetries,
                games=max(1, games // len(self.shares)),
                opening=self.recipe.opening,
                seed=int(share.generator.integers(2**63)),
            )
            for share in self.shares
            if not self._is_primed
        }
        if saved is not None:
            self.aids.load_state_dict({n: torch.tensor(saved[f"aids.{n}"]) for n in self.aids})

    def state(self) -> Tensors:
        aids = {
            f"aids.{n}": each.cpu().numpy().copy() for n, each in self.aids.state_dict().items()
        }
        return {**super().state(), **aids}

    def _prime(self, progress: float, rate: float) -> RoundStats:
        count = max(1, self.settings.minibatch // len(self.shares))
        errors = self._learn(
            lambda share: self.unrolled_errors(self._endings[id(share)].lines(count))[0],
            PRIMER_UPDATES,
            _PRIMER_RATE + progress * (rate - _PRIMER_RATE),
        )
        totals = [each.take_totals() for each in self._endings.values()]
        decisions, games, cut_off = map(sum, zip(*totals, strict=True))
        return RoundStats(decisions, games, cut_off, dict(zip(self.metrics, errors, strict=True)))

    def _descend(self, gradient: Tensor, rate: float | Tensor) -> None:
        """Take a step. After a warm start only the aids move, as raw ones scramble latents."""
        if self._aids_only:
            self._aids_only -= 1
            gradient[: sum(each.numel() for each in self.network.parameters())] = 0
        super()._descend(gradient, rate)

    def _errors_at(self, share: Shard, drawn: ReplaySample) -> tuple[Tensor, Tensor]:
        return self.unrolled_errors(unrolled(share.replay, drawn, self.unroll))

    def unrolled_errors(self, batch: Unrolled) -> tuple[Tensor, Tensor]:
        """The error for each metric, and how far off each drawn position's own value was."""
        latents = self.latents(batch)
        model, players = self.model, self.description.players
        trunk = model.trunk(latents)
        outputs, turns = model.judge(trunk).float(), model.turns(trunk[1:]).float()
        # Illegal answers are not masked: below the root, only the policy can know of them.
        surprise = -(batch.policies * outputs[..., :-players].log_softmax(2)).sum(2)
        misjudged = (outputs[..., -players:] - batch.values).square().mean(2) * batch.live
        out_of_turn = -turns.log_softmax(2).gather(2, batch.turns[..., None])[..., 0]
        # The unrolled steps together count as much as the position itself.
        errors = [each[0] + each[1:].mean(0) for each in (surprise, misjudged)]
        errors.append(self._result_errors(batch, trunk[1:]))
        errors.append((out_of_turn * batch.live[1:]).mean(0))
        inputs = self._inputs(batch.features)
        recalled = functional.linear(latents, self.aids["decoder"].to(latents.dtype))
        errors.append(_RECALL * ((recalled - inputs).float().square().mean(2) * batch.live).mean(0))
        errors += self._further_errors(batch, latents[1:], inputs[1:])
        return (torch.stack(errors) * batch.weights).mean(1), misjudged[0].detach().sqrt()

    def latents(self, batch: Unrolled) -> Tensor:
        """Unroll the model, by [step, position]. Only step 0 is made from a real position."""
        found = [self.model.represent(self._inputs(batch.features[0]))]
        for answers in batch.answers:
            halved = found[-1].lerp(found[-1].detach(), 0.5)  # the same value, at half the gradient
            found.append(self.model.advance(halved, answers))
        return torch.stack(found)

    def _inputs(self, features: Tensor) -> Tensor:
        return inputs_of(self.network, features, self._hardware.dtype)

    def _result_errors(self, batch: Unrolled, trunk: Tensor) -> Tensor:
        outcomes = self.model.outcome(trunk.flatten(0, 1), None, None)[0].float()
        outcomes = outcomes.unflatten(0, trunk.shape[:2])
        misses = (outcomes[..., :-1] - batch.rewards) * batch.live[:-1, :, None]
        return outcome_errors(outcomes[..., -1], misses, batch.live)

    def _further_errors(self, batch: Unrolled, latents: Tensor, inputs: Tensor) -> list[Tensor]:
        return []
