"""`random`: every legal answer is as likely as any other."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats.base import Decision, MoveBuilder, Seat, answer_by_answer


class RandomSeat(Seat):
    def choose_many(self, views: Sequence[View]) -> list[Decision]:
        return answer_by_answer(self, views, _pick)


def _pick(builders: Sequence[MoveBuilder], options: Sequence[list[int]]) -> list[int]:
    pairs = zip(builders, options, strict=True)
    return [legal[builder.entropy() % len(legal)] for builder, legal in pairs]


def make(argument: str, game: Game, seed: int) -> Seat:
    return RandomSeat("random", game, seed)
