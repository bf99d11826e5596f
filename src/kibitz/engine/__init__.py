"""`Game`, `State` and `View`, and the text that people read."""
