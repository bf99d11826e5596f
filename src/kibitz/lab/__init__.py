"""The balance lab: simulation, sweeps, exact search, detectors and reports."""

ANALYZE_EFFORT, REPORT_EFFORT = 1.0, 3.0  # by default; `--help` reads these, so they load nothing
