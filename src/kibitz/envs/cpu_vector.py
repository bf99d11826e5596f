"""Many games as one Gymnasium vector environment, stepped by a single call into native code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from kibitz.agents.encoders import Encoder
from kibitz.envs import kernels
from kibitz.envs import options as given
from kibitz.envs.coding import Coded, Coding, Observation
from kibitz.envs.rendering import rendered
from kibitz.envs.whole_moves import LINE, plain_walk
from kibitz.errors import KibitzError
from kibitz.runtime.positions import View
from kibitz.search.stepping import game_calls

Array = NDArray[Any]


class BatchEnv(Coded, VectorEnv[Observation, Array, Array]):
    """A batch of games. One that has ended is dealt again by the next step, whatever its action."""

    _copy: Any = staticmethod(np.ndarray.copy)

    def __init__(
        self, coding: Coding, games: int, against_random: bool, strict: bool, mode: str | None
    ) -> None:
        super().__init__(coding)
        self.metadata = {
            "render_modes": list(given.RENDER_MODES),
            "autoreset_mode": AutoresetMode.NEXT_STEP,
        }
        self.num_envs, self.render_mode, self._strict, self._begun = games, mode, strict, False
        self.single_observation_space = coding.observation_space()
        self.single_action_space = coding.action_space()
        self.observation_space = batch_space(self.single_observation_space, games)
        self.action_space = batch_space(self.single_action_space, games)
        assert isinstance(coding.encoder, Encoder)
        self._walk = coding.whole_moves.walk if coding.whole_moves else plain_walk(self.game)
        self._lay_out(coding.encoder, against_random)

    def _lay_out(self, encoder: Encoder, against_random: bool) -> None:
        self._rules = game_calls(self.game, encoder.address, deals=True)
        self._games = self._new_games(self.num_envs, against_random)
        self._seats, self._all = np.zeros(self.num_envs, np.int64), np.ones(self.num_envs, np.bool_)

    def _new_games(self, games: int, against_random: bool) -> kernels.EnvGames:
        actions = len(self.action_names)
        return kernels.EnvGames(
            against_random=against_random,
            most_illegal=self._coding.most_illegal,
            states=np.zeros((games, self.game.entry_points.state_bytes), np.uint8),
            masks=np.zeros((games, actions), np.int8),
            lines=np.zeros((games, actions if self._coding.whole_moves else 0, LINE), np.uint16),
            learners=np.zeros(games, np.int64),
            entropy=np.zeros(games, np.uint64),
            seeds=np.zeros(games, np.int64),
            illegal_runs=np.zeros(games, np.int64),
            features=np.zeros(len(self.feature_names), np.int32),
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if options:
            raise KibitzError(f"this environment's reset takes no options, not {options!r}")
        super().reset(seed=given.checked_seed(seed))
        self._reseed(self.np_random.integers(2**64, size=self.num_envs, dtype=np.uint64))
        actions = self._checked(np.zeros(self.num_envs, np.int64))
        observation, _, _, _, info = self._advance(actions, anew=True)
        return observation, info

    def _reseed(self, entropy: NDArray[np.uint64]) -> None:
        self._games.entropy[:] = entropy

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        masks, chosen = self._masks, self._checked(actions)
        if self._strict and not (legal := masks[np.arange(self.num_envs), chosen]).all():
            game = int(legal.argmin())
            options = np.flatnonzero(masks[game].tolist()).tolist()
            raise self._coding.refusal(int(chosen[game]), options, f" in game {game}")
        return self._advance(chosen, anew=False)

    def _checked(self, actions: Any) -> NDArray[np.int64]:
        try:
            found = np.asarray(actions)
        except ValueError:
            found = np.zeros(0)
        highest = len(self.action_names) - 1
        fits = found.shape == (self.num_envs,) and found.dtype.kind in "iu"
        # Read as unsigned, a negative number is too high.
        if not fits or (found := found.astype(np.int64)).view(np.uint64).max() > highest:
            raise self._misfit(actions)
        return found

    def _misfit(self, actions: Any) -> KibitzError:
        return KibitzError(
            f"the actions should be {self.num_envs} whole numbers from 0 to "
            f"{len(self.action_names) - 1}, not {actions!r:.80}"
        )

    def _advance(
        self, actions: NDArray[np.int64], *, anew: bool
    ) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        out, code, game = self._play(actions, anew)
        self._begun = not code  # a game whose rule failed is left in no state to go on
        if code:
            raise self._failure(code, game)
        copy = self._copy
        observation = {"observation": out.observations, "action_mask": copy(self._masks)}
        info = {"seat": copy(out.seats), "returns": out.returns, "illegal": out.illegal}
        # Gymnasium's way of saying which games have each key.
        info |= {f"_{key}": copy(self._all) for key in info}
        if self.render_mode == "human":
            self.render()
        return observation, out.rewards, out.terminated, out.truncated, info

    def _play(self, actions: NDArray[np.int64], anew: bool) -> tuple[kernels.StepOutput, int, int]:
        out = self._new_outcome(np.zeros, np.empty)
        return out, *kernels.step(self._rules, self._walk, self._games, actions, anew, out)

    def _new_outcome(
        self, zeros: Callable[..., Any], empty: Callable[..., Any]
    ) -> kernels.StepOutput:
        games = self.num_envs
        return kernels.StepOutput(
            observations=empty((games, len(self.feature_names)), np.float32),
            seats=self._seats,
            rewards=zeros(games, np.float32),
            returns=zeros((games, self.game.players), np.float32),
            terminated=zeros(games, np.bool_),
            truncated=zeros(games, np.bool_),
            illegal=zeros(games, np.bool_),
        )

    def _block(self, game: int) -> bytes:
        block: bytes = self._games.states[game].tobytes()
        return block

    def _failure(self, code: int, game: int) -> KibitzError:
        if code < 0:
            seed = int(self._games.seeds[game])
            return self.game.entry_points.error(code, f"in a game from seed {seed}")
        if code == kernels.NEVER_ASKED or self._coding.whole_moves is None:
            deals = f"{kernels.PATIENCE:,} games in a row"
            return KibitzError(f"{deals} ended before the learner had a move")
        return self._coding.whole_moves.complaint(code, self._block(game))

    @property
    def _masks(self) -> NDArray[np.int8]:
        if not self._begun:
            raise given.not_begun()
        return self._games.masks

    def action_masks(self) -> NDArray[np.bool_]:
        return self._masks.astype(np.bool_)

    def view(self, game: int) -> View:
        """What the observed seat of one game may know. It has no events: none are kept."""
        if not self._begun:
            raise given.not_begun()
        game = given.whole_number(game, "the game", 0, self.num_envs - 1)
        return self.game.state_of(self._block(game)).view(int(self._seats[game]))

    def render(self) -> Any:
        texts = tuple(rendered(self.view(game), self.render_mode) for game in range(self.num_envs))
        return texts if self.render_mode == "ansi" else None
