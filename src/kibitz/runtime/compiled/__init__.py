"""Games that were compiled from a rules file."""
