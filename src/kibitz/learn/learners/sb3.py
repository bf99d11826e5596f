"""sb3-contrib's MaskablePPO with its stock settings, trained through `gym_env`: a baseline."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import scipy.linalg
import torch
from pydantic import Field

from kibitz.agents.description import OWN, Description
from kibitz.agents.files import Tensors
from kibitz.errors import KibitzError
from kibitz.learn.bodies import Body
from kibitz.learn.hardware import Hardware, LearnerPool
from kibitz.learn.learner import Method, RoundStats
from kibitz.learn.playing.fixed_opponent import make_opponent
from kibitz.learn.settings import Count, Positive, Share, tuned
from kibitz.runtime.game import Game

if TYPE_CHECKING:
    from gymnasium import Env

# An agent clips its scaled inputs and this network does not, so they are shrunk out of harm's way.
_SHRINK = np.float32(2.0**-28)
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")

TAKES = ("--opponent",)


@dataclass(frozen=True)
class StockSettings:
    """MaskablePPO's own arguments, at its own defaults."""

    learning_rate: float = 3e-4
    n_steps: Annotated[Count, Field(ge=2)] = 2048
    batch_size: Annotated[Count, Field(ge=2)] = 64
    n_epochs: Count = 10
    gamma: Share = 0.99
    gae_lambda: Share = 0.95
    clip_range: Positive = 0.2
    ent_coef: float = 0.0
    vf_coef: float = 0.5
    max_grad_norm: Positive = 0.5


def default_body(game: Game, hardware: Hardware, seconds: float) -> Body:
    """The stock network: its policy's and its value's 64 units a layer, side by side."""
    return Body("tanh_mlp", (128, 2))


def make(method: Method, hardware: Hardware, pool: LearnerPool, seed: int) -> StockPPO:
    return StockPPO(method, hardware, seed)


class StockPPO:
    def __init__(self, method: Method, hardware: Hardware, seed: int) -> None:
        game, encoder, opponent = method.encoder.game, method.encoder.name, method.plan.opponent
        self.settings = tuned(StockSettings(), method.plan.settings)
        if encoder.startswith(OWN):
            raise KibitzError("sb3 takes a built-in encoder; give your own to kibitz.envs.gym_env")
        if hardware.games_on_gpu:
            raise KibitzError("sb3 plays its games on the CPU; use --device auto")
        try:
            from sb3_contrib import MaskablePPO
            from stable_baselines3.common.logger import Logger
        except ImportError:
            message = 'the learner "sb3" needs sb3-contrib: pip install sb3-contrib'
            raise KibitzError(message) from None
        from kibitz.envs import gym_env

        if opponent is not None:
            make_opponent(opponent, game, seed).close()
        env = gym_env(game, opponent or "random", encoder=encoder, strict=True)
        self._side_of = np.array(game.side_of)
        self._unit, self._ends = game.entry_points.feature_unit, [0, 0]
        self.model = MaskablePPO(
            "MlpPolicy",
            _features_only(env),
            seed=seed % 2**32,
            device=hardware.device,
            **asdict(self.settings),
        )
        self.model.set_logger(Logger(None, []))  # its own would make a folder at every round
        self.description = Description.of(
            game,
            learner="sb3",
            encoder=encoder,
            network="tanh_mlp",
            hidden=[len(bias) for _, bias in self._hidden_layers()],
            features=list(env.feature_names),
        )

    def begin(self, saved: Tensors | None) -> None:
        if saved is None:
            return
        policy = self.model.policy
        policy.load_state_dict({name: torch.tensor(saved[name]) for name in policy.state_dict()})
        moments = {
            number: {key: torch.tensor(saved[f"{key}.{name}"]) for key in _MOMENTS}
            for number, (name, _) in enumerate(policy.named_parameters())
            if f"step.{name}" in saved
        }
        policy.optimizer.load_state_dict({**policy.optimizer.state_dict(), "state": moments})

    def improve(self, progress: float) -> RoundStats:
        self._ends = [0, 0]
        self.model.learn(self.model.n_steps, self._count_ends, reset_num_timesteps=False)
        logged = self.model.logger.name_to_value
        entropy, value_error = -logged["train/entropy_loss"], logged["train/value_loss"]
        metrics = {"entropy": float(entropy), "value error": float(value_error)}
        return RoundStats(self.model.n_steps, self._ends[0], self._ends[1], metrics)

    def _count_ends(self, step: dict[str, Any], _: dict[str, Any]) -> bool:
        self._ends[0] += int(step["dones"][0])
        self._ends[1] += int(step["infos"][0]["TimeLimit.truncated"])
        return True

    def _hidden_layers(self) -> list[tuple[Any, Any]]:
        """Its policy and value networks side by side, as one."""
        body: Any = self.model.policy.mlp_extractor
        layers: list[tuple[Any, Any]] = []
        for pair in zip(body.policy_net[::2], body.value_net[::2], strict=True):
            weights, biases = zip(*map(_arrays, pair), strict=True)
            joined = scipy.linalg.block_diag(*weights) if layers else np.vstack(weights) / _SHRINK
            layers.append((joined, np.concatenate(biases)))
        return layers

    def weights(self) -> Tensors:
        policy, players = self.model.policy, self.description.players
        (logits, logit_bias), (value, value_bias) = map(
            _arrays, (policy.action_net, policy.value_net)
        )
        # It values only its own seat. Partners get the same, and rivals what is left of one win.
        side_of, rivals = self._side_of, max(int(self._side_of.max()), 1)
        allied = np.array([np.mean(side_of == np.roll(side_of, turn)) for turn in range(players)])
        slope, offset = allied - (1 - allied) / rivals, (1 - allied) * (1 - rivals) / rivals
        head = (
            scipy.linalg.block_diag(logits, slope[:, None] * value),
            np.concatenate([logit_bias, slope * value_bias + offset]),
        )
        features = len(self.description.features)
        found = {"mean": np.zeros(features), "scale": np.full(features, _SHRINK / self._unit)}
        for depth, (weight, bias) in enumerate([*self._hidden_layers(), head]):
            found |= {f"layers.{depth}.weight": weight, f"layers.{depth}.bias": bias}
        return {name: np.ascontiguousarray(each, np.float32) for name, each in found.items()}

    def state(self) -> Tensors:
        policy = self.model.policy
        found = dict(policy.state_dict())
        for name, parameter in policy.named_parameters():
            moments = policy.optimizer.state.get(parameter, {})
            found |= {f"{key}.{name}": moments[key] for key in _MOMENTS if key in moments}
        return {name: each.cpu().numpy().copy() for name, each in found.items()}


def _arrays(layer: Any) -> tuple[Any, Any]:
    return layer.weight.detach().cpu().numpy(), layer.bias.detach().cpu().numpy()


def _features_only(env: Any) -> Env[Any, Any]:
    """Wrap an environment to observe only features. The mask comes by `action_masks`."""
    from gymnasium.wrappers import TransformObservation

    space = env.observation_space["observation"]
    return TransformObservation(env, lambda observation: observation["observation"], space)
