"""This machine's cores. It loads nothing, so it can be read before NumPy is imported."""

from __future__ import annotations

import os

# For the environment of a process whose matrix products should keep to one thread.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
