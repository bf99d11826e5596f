"""The balance lab: simulation, sweeps, exact search, detectors and reports."""
