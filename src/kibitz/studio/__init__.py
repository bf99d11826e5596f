"""A designer's project: its scaffold, gates, knowledge base and rulebook."""
