"""A game as a Gymnasium environment: the caller has one seat, and an opponent has the others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from kibitz import seats
from kibitz.envs import options as given
from kibitz.envs.coding import Coding, EncoderSpec, Observation, OneGameEnv
from kibitz.envs.rendering import rendered
from kibitz.errors import KibitzError
from kibitz.runtime.positions import State, View
from kibitz.seats.outside import OutsideSeat

_PATIENCE = 1000  # deals that end before the learner is asked


def gym_env(
    game: given.GameSpec,
    opponent: str = "random",
    *,
    partner: str | None = None,
    encoder: EncoderSpec = "rules",
    seat: int | None = None,
    strict: bool = False,
    players: int | None = None,
    numbers: Mapping[str, object] | None = None,
    render_mode: str | None = None,
) -> SeatEnv:
    """Make a Gymnasium environment. The learner's seat is drawn unless `seat` fixes it.

    In a team game `partner` plays the rest of its side; without one, `opponent` does that too.
    An illegal action changes nothing and sets `info["illegal"]`; if `strict`, it raises.
    A long run of them truncates the episode.
    """
    mode = given.checked_render_mode(render_mode)
    coding = Coding(given.loaded(game, players, numbers), encoder)
    if seat is not None:
        seat = given.whole_number(seat, "the seat", 0, coding.game.players - 1)
    return SeatEnv(coding, opponent, seat, strict, mode, partner)


class SeatEnv(OneGameEnv, gymnasium.Env[Observation, np.int64]):
    def __init__(
        self,
        coding: Coding,
        opponent: str,
        seat: int | None,
        strict: bool,
        render_mode: str | None,
        partner: str | None = None,
    ) -> None:
        super().__init__(coding)
        self.metadata = {"render_modes": list(given.RENDER_MODES), "render_fps": 1}
        self.render_mode, self._strict, self._fixed_seat = render_mode, strict, seat
        self.observation_space = coding.observation_space()
        self.action_space = coding.action_space()
        self.seat = seat or 0
        # One for each rival: a program or a model that held two seats would see both hands.
        self._rivals = [
            seats.seat(opponent, self.game) for _ in range(max(self.game.players - 1, 1))
        ]
        most_partners = max(map(len, self.game.sides)) - 1
        self._partners = (
            [seats.seat(partner, self.game) for _ in range(most_partners)] if partner else []
        )
        self._rivals_seed = self._illegal_run = 0

    @property
    def _is_truncated(self) -> bool:
        return self._state.cut_off or self._illegal_run >= self._coding.most_illegal

    @property
    def _has_ended(self) -> bool:
        return self._state.over or self._is_truncated

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=given.checked_seed(seed))
        self._current, position = None, given.position_in(options)
        self._illegal_run = 0
        for _ in range(_PATIENCE):
            drawn = int(self.np_random.integers(self.game.players))
            self.seat = drawn if self._fixed_seat is None else self._fixed_seat
            deal, self._rivals_seed = self.np_random.integers(2**63, size=2).tolist()
            state = self._let_rivals_play(self.game.start(deal, position=position))
            if not state.over:
                return self._arrive(state), {"seat": self.seat, "illegal": False}
        raise KibitzError(f"{_PATIENCE:,} games in a row ended before the learner had a move")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        state, action = self._state, self._coding.checked(action)
        if self._has_ended:
            raise given.not_begun()
        illegal = action not in self._coding.legal(state)
        if self._strict or not illegal:
            state = self._let_rivals_play(self._coding.play(state, action))
        self._illegal_run = self._illegal_run + 1 if illegal else 0
        observation, info = self._arrive(state), {"seat": self.seat, "illegal": illegal}
        terminated = state.over and not state.cut_off
        return observation, state.returns[self.seat], terminated, self._is_truncated, info

    def _let_rivals_play(self, state: State) -> State:
        others = [seat for seat in range(self.game.players) if seat != self.seat]
        side = self.game.sides[self.game.side_of[self.seat]]
        seated = dict(zip(others, self._rivals, strict=False))
        seated |= zip((seat for seat in side if seat != self.seat), self._partners, strict=False)
        while state.seat is not None and state.seat != self.seat:
            rival = seated[state.seat]
            state = rival.played(state, rival.decide(state, self._rivals_seed))
        for seat, rival in seated.items() if state.over else ():
            if isinstance(rival, OutsideSeat):
                rival.finish(state.view(seat))
        return state

    def _arrive(self, state: State) -> Observation:
        self._current = state
        if self.render_mode == "human":
            self.render()
        observation = self._coding.observe(state, self.seat)
        # A vector wrapper asks for one more action, which it ignores, before it deals again.
        observation["action_mask"] |= self._has_ended
        return observation

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, as sb3-contrib's MaskablePPO asks for them."""
        return self._coding.mask(self._state, self.seat).astype(np.bool_) | self._has_ended

    def view(self) -> View:
        """What the learner may know."""
        return self._state.view(self.seat)

    def render(self) -> Any:
        return rendered(self.view(), self.render_mode)

    def close(self) -> None:
        for each in (*self._rivals, *self._partners):
            each.close()
