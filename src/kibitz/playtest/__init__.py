"""Playing games to learn about them: the game loop, records, replay and traces."""
