"""Batches of games that a network plays: on threads, on a GPU or on a cluster."""
