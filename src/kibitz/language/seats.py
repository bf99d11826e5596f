"""How many seats a game can have, and what they are called when a file does not name them."""

from __future__ import annotations

MAX_PLAYERS = 16

SEAT_LABELS = tuple(f"p{seat + 1}" for seat in range(MAX_PLAYERS))


def seat_numbered(label: str) -> int | None:
    """The seat that a label names: 0 for `p1`, and so on."""
    return SEAT_LABELS.index(label) if label in SEAT_LABELS else None
