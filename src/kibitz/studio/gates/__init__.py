"""The gates. Each is a module with `faults(project)`, and a break turns only its own gate red."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kibitz.errors import KibitzError, Problem, RulesError, suggest_or_list
from kibitz.studio.faults import Fault
from kibitz.studio.gates import (
    attribution,
    invariants,
    kb_lint,
    lint,
    mechanics_check,
    rulebook_check,
)
from kibitz.studio.project import Project

GATES: dict[str, Callable[[Project], Iterable[Fault]]] = {
    "attribution": attribution.faults,
    "invariants": invariants.faults,
    "mechanics_check": mechanics_check.faults,
    "rulebook_check": rulebook_check.faults,
    "lint": lint.faults,
    "kb_lint": kb_lint.faults,
}
_NEED_THE_GAME = ("invariants", "mechanics_check", "rulebook_check", "lint")


@dataclass(frozen=True)
class Result:
    faults: Sequence[Fault] = ()
    is_blocked: bool = False  # by a game that does not load

    @property
    def status(self) -> str:
        return "red" if self.faults else "blocked" if self.is_blocked else "green"


def run(project: Project, only: Sequence[str] = ()) -> dict[str, Result]:
    wanted = [name.strip().replace("-", "_") for each in only for name in each.split(",")]
    for name in wanted:
        if name not in GATES:
            raise KibitzError(f'there is no gate "{name}"{suggest_or_list(name, GATES)}')
    names = [name for name in GATES if name in (wanted or GATES)]
    results, needy = {}, [name for name in names if name in _NEED_THE_GAME]
    if needy and (unloadable := _load_faults(project)):
        results = dict.fromkeys(needy, Result(is_blocked=True))
        results[needy[0]] = Result(unloadable, is_blocked=True)
    return {name: results.get(name) or _result(project, name) for name in names}


def _load_faults(project: Project) -> list[Fault]:
    try:
        assert project.design
    except KibitzError as error:
        fix = 'the game does not load; "kibitz check" shows the very spot'
        problems = getattr(error, "problems", [Problem(str(error))])
        return [Fault.of(problem, project.game, fix) for problem in problems]
    return []


def _result(project: Project, name: str) -> Result:
    try:
        return Result(sorted(set(GATES[name](project))))
    except RulesError as error:
        fix = "mend this, so that the gate can go on"
        return Result([Fault.of(problem, project.game, fix) for problem in error.problems])
