"""Sharing batches of work between threads, helper processes or the machines of a cluster."""
