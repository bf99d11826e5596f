"""A game as a PettingZoo AEC environment: the caller plays every seat."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from kibitz.envs import options as given
from kibitz.envs.coding import Coding, EncoderSpec, Observation, OneGameEnv
from kibitz.envs.rendering import rendered
from kibitz.errors import KibitzError
from kibitz.runtime.positions import State, View


def aec_env(
    game: given.GameSpec,
    *,
    encoder: EncoderSpec = "rules",
    players: int | None = None,
    numbers: Mapping[str, object] | None = None,
    render_mode: str | None = None,
) -> TableEnv:
    """Make a PettingZoo environment, whose agents are `p1`, `p2` and so on.

    An illegal action raises `IllegalMove` and changes nothing.
    """
    mode = given.checked_render_mode(render_mode)
    return TableEnv(Coding(given.loaded(game, players, numbers), encoder), mode)


class TableEnv(OneGameEnv, AECEnv):  # type: ignore[misc]  # PettingZoo ships no types
    def __init__(self, coding: Coding, render_mode: str | None) -> None:
        OneGameEnv.__init__(self, coding)
        AECEnv.__init__(self)
        self.metadata = {
            "name": self.game.name,
            "render_modes": list(given.RENDER_MODES),
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"p{seat + 1}" for seat in range(self.game.players)]
        self.agents: list[str] = []
        self.observation_spaces = {a: coding.observation_space() for a in self.possible_agents}
        self.action_spaces = {agent: coding.action_space() for agent in self.possible_agents}
        self._dealer = np.random.default_rng()

    def _seat(self, agent: str) -> int:
        if agent not in self.possible_agents:
            agents = ", ".join(self.possible_agents)
            raise KibitzError(f"there is no agent {agent!r}; the agents are {agents}")
        return self.possible_agents.index(agent)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        self._seat(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        self._seat(agent)
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a game. With a seed it is `game.start(seed)`, and later deals follow from it."""
        seed = given.checked_seed(seed)
        if seed is None:
            seed = int(self._dealer.integers(2**63))
        else:
            self._dealer = np.random.default_rng(seed)
        state = self.game.start(seed, position=given.position_in(options))
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._arrive(state)

    def step(self, action: int | None) -> None:
        if not self._state.over:
            self._arrive(self._coding.play(self._state, self._coding.checked(action)))
        elif not self.agents:
            raise given.not_begun()
        elif action is not None:
            raise KibitzError(f"the game is over, so the only action is None, not {action!r}")
        else:
            self._was_dead_step(None)

    def _arrive(self, state: State) -> None:
        self._current = state
        self.agent_selection = self.agents[state.seat or 0]
        self.rewards = dict(zip(self.agents, state.returns, strict=True))
        self.terminations = dict.fromkeys(self.agents, state.over and not state.cut_off)
        self.truncations = dict.fromkeys(self.agents, state.cut_off)
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def last(self, observe: bool = True) -> Any:
        if not self.agents:
            raise given.not_begun()
        return super().last(observe)

    def observe(self, agent: str) -> Observation:
        return self._coding.observe(self._state, self._seat(agent))

    def view(self, agent: str | None = None) -> View:
        """What an agent may know; by default, a spectator."""
        return self._state.view(None if agent is None else self._seat(agent))

    def render(self) -> str | None:
        return rendered(self.view(), self.render_mode)

    def close(self) -> None:
        """Do nothing, since it holds no resources."""
