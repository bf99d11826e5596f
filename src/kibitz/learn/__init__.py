"""Training by self-play: the learners, and the run that checkpoints and rates them."""
