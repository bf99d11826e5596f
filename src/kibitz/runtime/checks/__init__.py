"""The general tests that `kibitz check` runs on any game."""
