"""YAML and expressions in, a checked model out. Every node knows where it was written."""
