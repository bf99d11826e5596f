"""Plain-Python versions of shelf games, which the engine must agree with move for move."""
