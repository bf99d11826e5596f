"""Tree searches over any game. Importing one of its modules imports Numba."""
