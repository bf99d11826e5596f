"""A plain interpreter of the language and a generator of games, to compare the engine with."""
