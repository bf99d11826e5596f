"""Two versions of a game, side by side."""
