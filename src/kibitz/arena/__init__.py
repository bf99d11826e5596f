"""Matches and ratings."""

from kibitz.arena import ladder
from kibitz.arena.interrupts import Interrupted
from kibitz.arena.matches import Match, match
from kibitz.arena.rating import Rating, rate

__all__ = ["Interrupted", "Match", "Rating", "ladder", "match", "rate"]
