"""From games to weights: what a network is shown, and how it is moved."""
