"""The gates: checks on a project. Each is a module with a function `faults(project)`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass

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
class GateResult:
    faults: Sequence[Fault] = ()
    is_blocked: bool = False  # by a game that does not load

    @property
    def status(self) -> str:
        return "red" if self.faults else "blocked" if self.is_blocked else "green"

    def to_json(self) -> dict[str, object]:
        return {"status": self.status, "failures": list(map(asdict, self.faults))}


def run(project: Project, only: Sequence[str] = ()) -> dict[str, GateResult]:
    wanted = [name.strip().replace("-", "_") for each in only for name in each.split(",")]
    for name in wanted:
        if name not in GATES:
            raise KibitzError(f'there is no gate "{name}"{suggest_or_list(name, GATES)}')
    names = [name for name in GATES if name in (wanted or GATES)]
    results, need_game = {}, [name for name in names if name in _NEED_THE_GAME]
    if need_game and (unloadable := _load_faults(project)):
        results = dict.fromkeys(need_game, GateResult(is_blocked=True))
        results[need_game[0]] = GateResult(unloadable, is_blocked=True)
    return {name: results.get(name) or _result(project, name) for name in names}


def _load_faults(project: Project) -> list[Fault]:
    try:
        assert project.design
    except KibitzError as error:
        fix = 'the game does not load; "kibitz check" shows the very spot'
        problems = getattr(error, "problems", [Problem(str(error))])
        return [Fault.of(problem, project.game, fix) for problem in problems]
    return []


def _result(project: Project, name: str) -> GateResult:
    try:
        return GateResult(sorted(set(GATES[name](project))))
    except RulesError as error:
        fix = "mend this, so that the gate can go on"
        return GateResult([Fault.of(problem, project.game, fix) for problem in error.problems])
