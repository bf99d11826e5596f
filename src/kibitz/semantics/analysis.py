"""The semantic pass over a whole rules file."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from kibitz.errors import Problem, suggest
from kibitz.language import syntax
from kibitz.language.implied import IMPLIED_ANSWERS
from kibitz.language.model import Definition, Procedure, Rules, Steps, Variable
from kibitz.language.syntax import Expr
from kibitz.semantics import types
from kibitz.semantics.abilities import check_ability, check_place
from kibitz.semantics.checker import Checker, Findings
from kibitz.semantics.summaries import Summaries
from kibitz.semantics.types import A_NUMBER, A_TRUTH, ANY, Sort, Type


@dataclass(frozen=True)
class CheckedRules:
    problems: list[Problem]
    summaries: Summaries
    findings: Findings

    def rounds_down(self, division: Expr) -> bool:
        """Whether neither side of a division can have decimals."""
        return not self.findings.sorts.get(division, Sort.NUMBER) & Sort.DECIMAL

    def is_always(self, expr: Expr, sort: Sort) -> bool:
        """Whether its value is of this sort, or else none, wherever it is used."""
        found = self.findings.sorts.get(expr, Sort.NONE) & ~Sort.NONE
        if Sort.CELL in found:  # as `it` is in `board where ...`, which may stand for its piece
            found &= ~Sort.PIECE
        return bool(found) and found in sort


@functools.lru_cache(maxsize=8)
def analyse(rules: Rules) -> CheckedRules:
    checker = Checker(rules)
    checker.steps(rules.flow)
    _check_sections(checker)
    _check_effects_that_run(checker)
    reached = checker.findings
    # What is never reached is checked with unknown values, which must not widen the known types.
    spare = Checker(rules)
    _check_the_rest(spare, reached)
    for own, more in zip(vars(reached).values(), vars(spare.findings).values(), strict=True):
        own.update(
            more if isinstance(own, set) else {k: v for k, v in more.items() if k not in own}
        )
    problems = [*checker.problems, *spare.problems]
    return CheckedRules(
        problems or _never_offered(rules, reached), Summaries(rules, reached), reached
    )


def check_queries(rules: Rules, queries: Iterable[Expr], known: Findings) -> list[Problem]:
    """The mistakes in numbers or conditions that are asked of a paused game, as by a scenario.

    What lowering needs to know of them is added to `known`.
    """
    checker = Checker(rules)
    _check_queries(checker, queries)
    known.positions |= checker.findings.positions
    return checker.problems


def _check_queries(checker: Checker, queries: Iterable[Expr]) -> None:
    with checker.within(is_acting=True, is_paused=True):
        for expr in queries:
            checker.expect(expr, A_NUMBER)


def _check_sections(checker: Checker) -> None:
    """Check the expressions that are in no step."""
    rules, scoring = checker.rules, checker.rules.scoring
    for variable in (*rules.variables.values(), *rules.catalog.every_state()):
        _check_start(checker, variable)
    for component in rules.catalog.components.values():
        for place in component.active_in:
            check_place(checker, place)
    for container in rules.containers.values():
        for entry in container.start:
            if isinstance(entry, syntax.Binary) and entry.op == "*":
                checker.expect(entry.left, types.A_WHOLE_NUMBER)
                entry = entry.right
            with checker.within(scope={"it": types.PIECE}):
                checker.expect(entry, A_TRUTH)
        with checker.within(is_acting=True):
            for link in filter(None, (container.refill_from, container.pays_to)):
                checker.expect(link, types.A_PLACE)
    with checker.within(is_acting=True):
        for expr in filter(None, (scoring.score, *scoring.tie_breaks, *scoring.parts.values())):
            checker.expect(expr, A_NUMBER)
        for expr in rules.repetition.same if rules.repetition else ():
            checker.value(expr)
        for plane in rules.planes.more if rules.planes else ():
            with checker.within():
                if plane.cell:
                    checker.bind(plane.cell, types.CELL)
                checker.value(plane.value)
    _check_queries(checker, rules.strategy_values)
    _check_preferences(checker)
    _check_queries(checker, (invariant.that for invariant in rules.invariants))


def _check_preferences(checker: Checker) -> None:
    rules = checker.rules
    chosen = (step["id"].name for step in rules.every_step() if step.part == "choose")
    names = {*rules.actions, *chosen, *IMPLIED_ANSWERS}
    words = {*checker.words, *rules.goods, "none", "yes", "no"}
    for each in (each for strategy in rules.strategies.values() for each in strategy.preferences):
        name, option = each.name.value, each.option.value if each.option else "none"
        if name not in names:
            message = f'no action or choice "{name}"{suggest(name, names)}'
            checker.problems.append(Problem(message, each.name.span))
        elif each.option and not (option in words or option.isdecimal() or rules.board):
            message = f'nothing here is called "{option}"{suggest(option, words)}'
            checker.problems.append(Problem(message, each.option.span))


def _check_start(checker: Checker, variable: Variable) -> None:
    if variable.start:
        with checker.within(is_acting=variable.is_per_player):
            checker.expect(variable.start, types.want_of(variable))


def _effect_bodies(rules: Rules, name: str) -> Iterator[Steps]:
    """The steps of each kind's effect of this name, once for those that read the same."""
    seen = set()
    for text, steps in (kind.effects[name] for kind in rules.catalog.kinds if name in kind.effects):
        if text.value not in seen:
            seen.add(text.value)
            yield steps


def _check_effects_that_run(checker: Checker) -> None:
    """Check the effects and abilities that can run. They may run others, until no more turn up."""
    rules, findings = checker.rules, checker.findings
    done: dict[str, set[bool]] = {name: set() for name in sorted(rules.catalog.effect_names)}
    fired: set[tuple[str, tuple[Type, ...]]] = set()
    found: dict[Steps, list[Problem]] = {}
    while True:
        due = [n for n, ways in done.items() if findings.acting.get(f"effect {n}", ways) - ways]
        events = [
            (e, v) for e, values in findings.events.items() for v in values if (e, v) not in fired
        ]
        if not (due or events):
            break
        for name in due:
            done[name] = set(findings.acting[f"effect {name}"])
            for steps in _effect_bodies(rules, name):
                found[steps] = _sure_problems(checker, done[name], _of_steps(checker, steps))
        for event, values in events:
            fired.add((event, values))
            _check_event(checker, event, values)
    checker.problems += [problem for problems in found.values() for problem in problems]


def _check_event(checker: Checker, event: str, values: tuple[Type, ...]) -> None:
    for ability, _ in checker.rules.catalog.abilities[event]:
        checker.as_event(event, functools.partial(check_ability, checker, ability, values))


def _of_steps(checker: Checker, steps: Steps) -> Callable[[], None]:
    return functools.partial(checker.steps, steps)


def _sure_problems(
    checker: Checker, ways: Iterable[bool], check: Callable[[], None]
) -> list[Problem]:
    """Check with and without an acting player, as `ways` says; keep what is wrong every way."""
    found = []
    for is_acting in sorted(ways, reverse=True):
        with checker.trying() as problems, checker.within(is_acting=is_acting):
            check()
        found.append(problems)
    spots = [{problem.span for problem in problems} for problems in found]
    return [problem for problem in found[0] if all(problem.span in each for each in spots)]


def _check_the_rest(checker: Checker, reached: Findings) -> None:
    rules = checker.rules
    bodies: dict[str, Definition | Procedure] = dict(rules.procedures)
    bodies |= {f"definition {name}": each for name, each in rules.definitions.items()}

    def check_body(key: str) -> None:
        unknown = (ANY,) * len(bodies[key].parameters)
        with checker.within(is_paused=isinstance(bodies[key], Definition)):
            problems = checker.body(key, bodies[key], unknown)[1]
        checker.problems += problems

    checks: list[Callable[[], None]]
    checks = [functools.partial(check_body, key) for key in bodies if key not in reached.acting]
    for name in sorted(rules.catalog.effect_names):
        if f"effect {name}" not in reached.acting:
            checks += [_of_steps(checker, steps) for steps in _effect_bodies(rules, name)]
    for event in rules.catalog.abilities:
        if event not in reached.events:
            _check_event(checker, event, ())
    for name in sorted(rules.catalog.formula_names):
        if f"formula {name}" not in reached.acting:
            checker.formula(name)
    for check in checks:
        problems = _sure_problems(checker, (True, False), check)
        checker.problems += problems


def _never_offered(rules: Rules, findings: Findings) -> list[Problem]:
    unused = (
        each for name, each in rules.actions.items() if f"action {name}" not in findings.acting
    )
    fix = 'list it under "turns" or "act"'
    return [Problem(f'the action "{a.name}" is never offered; {fix}', a.span) for a in unused]
