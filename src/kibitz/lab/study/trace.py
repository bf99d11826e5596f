"""What is kept of one game."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from kibitz.arena.paired_games import GameResult
from kibitz.arena.sides import first_seats
from kibitz.lab.study.usage import OptionUsage
from kibitz.runtime.game import Game

Ints = NDArray[np.int32]

STAGES = 12  # a game is looked at after each twelfth of its moves
NOBODY = -1


class How(IntEnum):
    """A way to come by a card, or to choose it. The earliest that is common is the one judged."""

    TAKEN = 0  # from where it lay face up
    DRAWN = 1  # unseen, or from another seat
    USED = 2  # chosen by its holder
    PICKED = 3  # chosen by someone else, who did not keep it


@dataclass(frozen=True)
class CardEvents:
    """Each time that a card was taken or chosen."""

    cards: list[str]
    seats: Ints
    hows: Ints
    moves: Ints  # the moves made before; -1 in the set-up
    shown: Mapping[tuple[str, str], int]  # how often a (container, card) came on show
    sources: Mapping[str, str]  # for each card taken, one container that it was taken from

    def judged(self, components: Mapping[str, str]) -> Ints:
        """The moves that are worth a snapshot: uses count only where nothing is ever taken."""
        kinds, gains = list(map(components.get, self.cards)), self.hows <= int(How.DRAWN)
        gained = set(itertools.compress(kinds, gains.tolist()))
        return self.moves[gains | np.array([kind not in gained for kind in kinds], np.bool_)]


@dataclass(frozen=True)
class GameTrace:
    seed: int
    outcome: GameResult
    answers: Ints  # [step]
    seats: Ints  # [step]
    move_of: Ints  # [step] the moves made before it
    usage: OptionUsage
    scores: Sequence[float]  # at the end
    leaders: Ints  # [moves made] who is alone ahead on score, or NOBODY
    circling: float  # the share of moves that came back to an earlier position
    card_events: CardEvents
    snapshot_moves: Ints  # [snapshot] the moves made, ascending; -1 is before the set-up
    snapshots: NDArray[np.float32]  # [snapshot, seat, measure] what each seat has

    @property
    def moves(self) -> int:
        return self.outcome.moves

    @property
    def opener(self) -> int:
        return int(self.seats[0]) if len(self.seats) else 0

    @property
    def choices(self) -> NDArray[np.intp]:
        """The steps that had more than one answer."""
        return np.flatnonzero(self.usage.widths > 1)


def ints(values: Iterable[int]) -> Ints:
    return np.array(list(values), np.int32)


def stages(moves: int) -> Ints:
    """The moves made after each stage but the last."""
    return ints(moves * stage // STAGES for stage in range(1, STAGES))


def sole_leaders(game: Game, merit: NDArray[np.floating]) -> Ints:
    """Find the first seat of the one side that is ahead, or NOBODY.

    The last axis of `merit` is the seat, and partners have the same.
    """
    seats = np.array(first_seats(game))
    best = merit[..., seats] == merit.max(axis=-1, keepdims=True)
    return np.where(best.sum(axis=-1) == 1, seats[best.argmax(axis=-1)], NOBODY).astype(np.int32)
