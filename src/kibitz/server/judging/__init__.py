"""Judging a game's moves for its review: the better move, what it was worth, and the luck."""
