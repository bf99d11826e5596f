"""A module's state between two moves, and what one observer has of it. Neither ever changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.errors import KibitzError
from kibitz.runtime.python.chance import Rng
from kibitz.runtime.python.module_api import ModuleApi


class StateSnapshot:
    __slots__ = (
        *("__weakref__", "_actions", "_texts"),
        *("cut_off", "api", "moves", "returns", "seat", "state", "word"),
    )

    def __init__(self, api: ModuleApi, state: Any, word: int, moves: int) -> None:
        self.api, self.state, self.moves = api, state, moves
        self.word = word  # where the generator stands
        asked = api.asked(state)
        self.cut_off = asked is not None and moves >= api.move_cap
        self.seat = None if self.cut_off else asked
        self.returns = _returns(api.scores(state)) if asked is None else (0,) * api.players
        self._actions: Sequence[Any] | None = () if self.seat is None else None
        self._texts: Sequence[str] | None = None

    @staticmethod
    def opening(api: ModuleApi, seed: int) -> StateSnapshot:
        generator = Rng(seed)
        return StateSnapshot(api, api.initial_state(generator), generator.word, 0)

    @property
    def actions(self) -> Sequence[Any]:
        if self._actions is None:
            self._actions = self.api.actions("legal_actions", self.state)
        return self._actions

    @property
    def texts(self) -> Sequence[str]:
        if self._texts is None:
            self._texts = self.api.texts("legal_actions", self.actions)
        return self._texts

    def reorder(self, actions: Sequence[Any], texts: Sequence[str]) -> None:
        self._actions, self._texts = actions, texts

    def after(self, answer: int) -> StateSnapshot:
        api, generator = self.api, Rng(self.word)
        state, action = api.copied((self.state, self.actions[answer]), "apply")
        state = api.new_state("apply", state, action, generator)
        return StateSnapshot(api, state, generator.word, self.moves + 1)

    def played_out(self, generator: Rng) -> StateSnapshot:
        snapshot = self
        while snapshot.seat is not None:
            snapshot = snapshot.after(generator.below(len(snapshot.actions)))
        return snapshot

    def observed(self, seat: int) -> Any:
        return self.api.call("observation", self.state, self.api.seats[seat])

    def view(self, observer: int | None) -> ViewSnapshot:
        api, observation, rendered = self.api, None, ""
        # The nine functions say nothing of spectators, so one is shown only an open game.
        if observer is not None or api.is_open:
            observation = api.copied(self.observed(observer or 0), "observation")
            rendered = api.text("render", self.state, api.seats[observer or 0])
        counted = api.is_open or self.seat is None
        return ViewSnapshot(
            api,
            observer,
            observation,
            rendered,
            seat=self.seat,
            moves=self.moves,
            cut_off=self.cut_off,
            returns=self.returns,
            scores=api.scores(self.state) if counted else [0] * api.players,
            texts=self.texts if observer == self.seat else (),
            open_state=self.state if api.is_open else None,
        )


def _returns(scores: Sequence[float]) -> tuple[int, ...]:
    best = max(scores)
    return tuple(0 if min(scores) == best else 1 if score == best else -1 for score in scores)


@dataclass(frozen=True, eq=False)
class ViewSnapshot:
    api: ModuleApi
    observer: int | None
    observation: Any
    rendered: str
    seat: int | None
    moves: int
    cut_off: bool
    returns: tuple[int, ...]
    scores: Sequence[float]
    texts: Sequence[str]  # of the legal actions, if the observer is asked
    open_state: Any  # only where nothing is hidden, and never with its generator

    def observed(self, seat: int) -> Any:
        return self.api.copied(self.observation, "observation")

    def sampled(self, seed: int) -> StateSnapshot:
        api, generator = self.api, Rng(seed)
        if api.is_open:
            return StateSnapshot(api, self.open_state, generator.word, self.moves)
        need_sampling(api, "sampling a view")
        if self.observer is None:
            raise KibitzError("a spectator of a Python game with secrets has nothing to sample")
        seen, seat = self.observed(self.observer), api.seats[self.observer]
        state = api.new_state("sample", seen, seat, generator)
        snapshot = StateSnapshot(api, state, generator.word, self.moves)
        if snapshot.seat != self.seat:
            raise api.fault("sample", "gives a state in which it is not the same seat's turn")
        if self.texts and snapshot.texts != self.texts:
            by_text = dict(zip(snapshot.texts, snapshot.actions, strict=True))
            if by_text.keys() != set(self.texts):
                raise api.fault("sample", f"gives a state in which {seat} has other actions")
            # An answer must mean here what it means in the view.
            snapshot.reorder([by_text[text] for text in self.texts], self.texts)
        return snapshot


def can_sample(api: ModuleApi) -> bool:
    return api.is_open or api.has("sample")


def need_sampling(api: ModuleApi, what: str) -> None:
    if not can_sample(api):
        raise KibitzError(
            f"{what} needs PERFECT_INFORMATION = True or a function "
            f"sample(observation, seat, rng), and {api.modules.path} has neither"
        )
