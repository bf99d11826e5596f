"""Runs the general tests and the file's own invariants and scenarios, as `check` does."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.runtime.checks import verdict
from kibitz.studio.faults import Fault
from kibitz.studio.project import Project

_FIXES = {
    "scenarios": "mend the rule, or the scenario if the change was meant",
    "invariants": "mend the rule that breaks it, or the invariant if the change was meant",
}


def faults(project: Project) -> Iterator[Fault]:
    for failure in verdict.check(project.design.games).failures:
        place = next((each.span for each in failure.problems if each.span), project.game)
        players = f" --players {failure.players}" * bool(failure.players)
        fix = _FIXES.get(failure.test, "mend the rule")
        said = "; ".join(each.message for each in failure.problems)
        yield Fault.at(place, said, f'{fix}; "kibitz check{players}" shows it in full')
