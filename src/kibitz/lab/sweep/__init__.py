"""A batch of games for each value of one or two numbers."""
