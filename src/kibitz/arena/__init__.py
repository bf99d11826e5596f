"""Matches and ratings."""

from kibitz.arena import ladder
from kibitz.arena.matches import MatchResult, match
from kibitz.arena.rating import rate
from kibitz.arena.rungs import Rating
from kibitz.workers.interrupts import Interrupted

__all__ = ["Interrupted", "MatchResult", "Rating", "ladder", "match", "rate"]
