"""The moves that led to a state, and what each observer was told of them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from kibitz.runtime.compiled.notation import Notation
from kibitz.runtime.events import Events


@dataclass(frozen=True)
class Origin:
    seed: int | None  # None in a sample
    position: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Told:
    """One move as one observer saw it, and through `before` all the earlier ones."""

    before: Told | None
    seat: int | None  # None for the set-up
    move: str
    happened: tuple[str, ...]


def events(latest: Told | None) -> list[dict[str, Any]]:
    found = []
    while latest is not None:
        seat = None if latest.seat is None else f"p{latest.seat + 1}"
        found.append({"seat": seat, "move": latest.move, "happened": list(latest.happened)})
        latest = latest.before
    return found[::-1]


@dataclass(frozen=True, slots=True)
class Replayed:
    """Where a move leads in the game's narrated build."""

    block: bytes
    rounds: Counter[str]  # how many of each name have ended


@dataclass(slots=True, eq=False)
class History:
    """One move with its secrets. Text is made when it is first asked for."""

    before: History | None
    seat: int | None
    events: Events
    told: dict[int, Told | None] = field(default_factory=dict)
    answers: tuple[int, ...] = ()
    replayed: Replayed | None = None

    def as_told(self, notation: Notation, observer: int) -> Told | None:
        untold: list[History] = []
        move: History | None = self
        while move is not None and observer not in move.told:
            untold.append(move)
            move = move.before
        latest = move.told[observer] if move else None
        for move in reversed(untold):
            text = notation.spell(move.events, None if observer == move.seat else observer).text
            happened = notation.happenings(move.events, observer)
            latest = move.told[observer] = Told(latest, move.seat, text, happened)
        return latest

    def moves(self, notation: Notation) -> list[str]:
        found = []
        move: History | None = self
        while move is not None:
            if move.seat is not None:
                found.append(notation.spell(move.events).text)
            move = move.before
        return found[::-1]
