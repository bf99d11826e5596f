"""Pitfall detectors. Every module here is one, and its name is the detector's.

A module has a `TITLE`, an `ORDER` in which to be read, and `examine(study, alpha) -> Verdict`.
`alpha` is its part of the chance of a false alarm, which it divides among its own tests.
"""

from __future__ import annotations

import functools
import importlib
import pkgutil
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, cast

from kibitz.errors import KibitzError, suggest_or_list
from kibitz.workers.interrupts import keep_partial_result

if TYPE_CHECKING:
    from kibitz.lab.study.study import Study
    from kibitz.lab.study.verdicts import DetectorVerdict

FALSE_ALARMS = 0.05  # the most chance of any in one analysis, over all the detectors


class Detector(Protocol):
    TITLE: str
    ORDER: int

    def examine(self, study: Study, alpha: float) -> DetectorVerdict: ...


def names() -> list[str]:
    """List the detectors, without importing any of them."""
    return [module.name for module in pkgutil.iter_modules(__path__)]


@functools.cache
def detector(name: str) -> Detector:
    return cast(Detector, importlib.import_module(f"{__name__}.{name}"))


def chosen(wanted: Sequence[str] = ()) -> list[str]:
    """Check these detectors' names, or take all, in reading order. Each may hold commas."""
    known = names()
    words = [word.strip().replace("-", "_") for each in wanted for word in each.split(",")]
    for word in words:
        if word not in known:
            raise KibitzError(f'there is no detector "{word}"{suggest_or_list(word, known)}')
    return sorted(set(words or known), key=lambda name: (detector(name).ORDER, name))


def examine(study: Study, wanted: Sequence[str] = ()) -> dict[str, DetectorVerdict]:
    """Run these detectors, or all. Each one's verdict is the same whichever others are run.

    Ctrl-C raises `Interrupted`, with the verdicts of those that had finished.
    """
    alpha, verdicts = FALSE_ALARMS / len(names()), dict[str, "DetectorVerdict"]()
    with keep_partial_result(lambda: verdicts if verdicts and study.has_chosen_best else None):
        for name in chosen(wanted):
            verdicts[name] = detector(name).examine(study, alpha)
    return verdicts
