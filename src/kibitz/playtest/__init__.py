"""Playing games to learn about them: the runner, the record, replay and the general checks."""
