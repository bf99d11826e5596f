"""A module's state between two moves, and what one observer has of it. Neither ever changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.errors import KibitzError
from kibitz.runtime.python.chance import Generator
from kibitz.runtime.python.guest import Guest


class Moment:
    __slots__ = (
        *("__weakref__", "_actions", "_texts"),
        *("cut_off", "guest", "moves", "returns", "seat", "state", "word"),
    )

    def __init__(self, guest: Guest, state: Any, word: int, moves: int) -> None:
        self.guest, self.state, self.moves = guest, state, moves
        self.word = word  # where the generator stands
        asked = guest.asked(state)
        self.cut_off = asked is not None and moves >= guest.move_cap
        self.seat = None if self.cut_off else asked
        self.returns = _returns(guest.scores(state)) if asked is None else (0,) * guest.players
        self._actions: Sequence[Any] | None = () if self.seat is None else None
        self._texts: Sequence[str] | None = None

    @staticmethod
    def opening(guest: Guest, seed: int) -> Moment:
        generator = Generator(seed)
        return Moment(guest, guest.initial_state(generator), generator.word, 0)

    @property
    def actions(self) -> Sequence[Any]:
        if self._actions is None:
            self._actions = self.guest.actions("legal_actions", self.state)
        return self._actions

    @property
    def texts(self) -> Sequence[str]:
        if self._texts is None:
            self._texts = self.guest.texts("legal_actions", self.actions)
        return self._texts

    def reorder(self, actions: Sequence[Any], texts: Sequence[str]) -> None:
        self._actions, self._texts = actions, texts

    def after(self, answer: int) -> Moment:
        guest, generator = self.guest, Generator(self.word)
        state, action = guest.copied((self.state, self.actions[answer]), "apply")
        state = guest.new_state("apply", state, action, generator)
        return Moment(guest, state, generator.word, self.moves + 1)

    def played_out(self, generator: Generator) -> Moment:
        moment = self
        while moment.seat is not None:
            moment = moment.after(generator.below(len(moment.actions)))
        return moment

    def observed(self, seat: int) -> Any:
        return self.guest.call("observation", self.state, self.guest.seats[seat])

    def sight(self, observer: int | None) -> Sight:
        guest, observation, rendered = self.guest, None, ""
        # The nine functions say nothing of spectators, so one is shown only an open game.
        if observer is not None or guest.is_open:
            observation = guest.copied(self.observed(observer or 0), "observation")
            rendered = guest.text("render", self.state, guest.seats[observer or 0])
        counted = guest.is_open or self.seat is None
        return Sight(
            guest,
            observer,
            observation,
            rendered,
            seat=self.seat,
            moves=self.moves,
            cut_off=self.cut_off,
            returns=self.returns,
            scores=guest.scores(self.state) if counted else [0] * guest.players,
            texts=self.texts if observer == self.seat else (),
            open_state=self.state if guest.is_open else None,
        )


def _returns(scores: Sequence[float]) -> tuple[int, ...]:
    best = max(scores)
    return tuple(0 if min(scores) == best else 1 if score == best else -1 for score in scores)


@dataclass(frozen=True, eq=False)
class Sight:
    guest: Guest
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
        return self.guest.copied(self.observation, "observation")

    def sampled(self, seed: int) -> Moment:
        guest, generator = self.guest, Generator(seed)
        if guest.is_open:
            return Moment(guest, self.open_state, generator.word, self.moves)
        need_sampling(guest, "sampling a view")
        if self.observer is None:
            raise KibitzError("a spectator of a Python game with secrets has nothing to sample")
        seen, seat = self.observed(self.observer), guest.seats[self.observer]
        state = guest.new_state("sample", seen, seat, generator)
        moment = Moment(guest, state, generator.word, self.moves)
        if moment.seat != self.seat:
            raise guest.fault("sample", "gives a state in which it is not the same seat's turn")
        if self.texts and moment.texts != self.texts:
            by_text = dict(zip(moment.texts, moment.actions, strict=True))
            if by_text.keys() != set(self.texts):
                raise guest.fault("sample", f"gives a state in which {seat} has other actions")
            # An answer must mean here what it means in the view.
            moment.reorder([by_text[text] for text in self.texts], self.texts)
        return moment


def can_sample(guest: Guest) -> bool:
    return guest.is_open or guest.has("sample")


def need_sampling(guest: Guest, what: str) -> None:
    if not can_sample(guest):
        raise KibitzError(
            f"{what} needs PERFECT_INFORMATION = True or a function "
            f"sample(observation, seat, rng), and {guest.modules.path} has neither"
        )
