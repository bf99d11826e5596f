"""A game in numbers: what each action means, and what a seat observes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.agents.own_encoder import OwnEncoder
from kibitz.envs.options import not_begun, whole_number
from kibitz.errors import IllegalMove, KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, View

if TYPE_CHECKING:
    from kibitz.envs.whole_moves import WholeMoves

Observation = dict[str, NDArray[Any]]
EncoderSpec = str | Callable[[View], ArrayLike]

_LARGEST = float(np.finfo(np.float32).max)
_SHOWN = 12  # legal actions, in the message about an illegal one
_MOST_ILLEGAL = 100


class Coding:
    def __init__(self, game: Game, encoder: EncoderSpec) -> None:
        self.game = game
        self.whole_moves: WholeMoves | None = None
        self.encoder: Encoder | OwnEncoder
        self.feature_names: tuple[str, ...] = ()
        self.plane_shape: tuple[int, ...] | None = None
        if isinstance(encoder, str):
            self.encoder = make_encoder(encoder, game)
            self.feature_names, self.plane_shape = self.encoder.features, self.encoder.planes
            if self.plane_shape and (declared := game.schema.whole_move_types):
                from kibitz.envs import whole_moves

                self.whole_moves = whole_moves.WholeMoves(game, declared)
        elif callable(encoder):
            self.encoder = OwnEncoder(encoder, game)
        else:
            raise KibitzError(f"an encoder is a name or a function of a view, not {encoder!r}")
        self.action_names = self.whole_moves.names if self.whole_moves else game.answer_names
        if not self.action_names:
            raise KibitzError(
                f"{game.name} has no actions to number; a Python module lists them in all_actions()"
            )
        # So many illegal actions in a row truncate an episode. A guess among many needs more tries.
        self.most_illegal = max(_MOST_ILLEGAL, len(self.action_names))
        self._listed: tuple[State, dict[int, tuple[int, ...]]] | None = None

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(len(self.action_names))

    def observation_space(self) -> spaces.Space[Any]:
        own = self.encoder if isinstance(self.encoder, OwnEncoder) else None
        shape = own.shape if own else (len(self.feature_names),)
        return spaces.Dict(
            observation=spaces.Box(-_LARGEST / 2, _LARGEST / 2, shape, np.float32),
            action_mask=spaces.Box(0, 1, (len(self.action_names),), np.int8),
        )

    def legal(self, state: State) -> dict[int, tuple[int, ...]]:
        """Each legal action, with the answers that make it."""
        if self._listed is None or self._listed[0] is not state:
            if self.whole_moves and not state.over:
                self._listed = state, self.whole_moves.legal(state)
            else:
                answers = state.answers()
                pairs = zip(self.game.entry_points.rows(state.block, answers), answers, strict=True)
                self._listed = state, {action: (answer,) for action, answer in pairs}
        return self._listed[1]

    def mask(self, state: State, seat: int) -> NDArray[np.int8]:
        """Mark the legal actions. A seat that is not asked gets none, or it would learn secrets."""
        mask = np.zeros(len(self.action_names), np.int8)
        if state.seat == seat:
            mask[list(self.legal(state))] = 1
        return mask

    def observe(self, state: State, seat: int) -> Observation:
        if isinstance(self.encoder, OwnEncoder):
            features = self.encoder(state.view(seat))
        else:
            # A view leaves out the move that another seat is halfway through.
            seen = state.view(seat) if state.mid_move and state.seat != seat else state
            features = self.encoder.encode([seen.block], [seat])[0].astype(np.float32)
            features /= self.game.entry_points.feature_unit
        return {"observation": features, "action_mask": self.mask(state, seat)}

    def checked(self, action: Any) -> int:
        return whole_number(action, "an action", 0, len(self.action_names) - 1)

    def play(self, state: State, action: int) -> State:
        legal = self.legal(state)
        if action not in legal:
            raise self.refusal(action, list(legal))
        return state.after_all(legal[action])

    def refusal(self, action: int, legal: list[int], where: str = "") -> IllegalMove:
        listed = ", ".join(f"{each} ({self.action_names[each]})" for each in legal[:_SHOWN])
        more = f" and {len(legal) - _SHOWN} more" * (len(legal) > _SHOWN)
        return IllegalMove(
            f"action {action} ({self.action_names[action]}) is not legal{where}; "
            f"the legal actions are {listed}{more}"
        )


class Coded:
    """What every environment tells of its numbers."""

    def __init__(self, coding: Coding) -> None:
        self._coding, self.game, self.plane_shape = coding, coding.game, coding.plane_shape
        self.action_names, self.feature_names = coding.action_names, coding.feature_names


class OneGameEnv(Coded):
    """An environment that holds one state, once it has been reset."""

    _current: State | None = None

    @property
    def _state(self) -> State:
        if self._current is None:
            raise not_begun()
        return self._current
