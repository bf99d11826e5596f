"""What each procedure, effect, action and definition may do, with all that it calls.

A body is known by a key: a procedure's name, `effect on_play`, `effect after buy`,
`action buy` or `definition rich`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from kibitz.language.model import Rules, Step, Steps, steps_within
from kibitz.semantics.checker import Facts, Findings
from kibitz.semantics.meanings import Does


@dataclass(frozen=True)
class Summary:
    does: Does
    parts: frozenset[str]  # the steps, functions and built-in names that it uses
    fills: frozenset[
        str
    ]  # the containers that it may add to or shuffle, and secrets that it may set

    def __str__(self) -> str:
        doings = [str(each.name).lower().replace("_", " ") for each in self.does]
        doings += [f"fill {', '.join(sorted(self.fills))}"] * bool(self.fills)
        return f"may {'; '.join(doings)}" if doings else "only calculates"


class Summaries:
    def __init__(self, rules: Rules, findings: Findings) -> None:
        self._facts = dict(findings.facts)
        self.bodies: dict[str, Steps] = {n: each.steps for n, each in rules.procedures.items()}
        self.bodies |= {f"action {name}": each.steps for name, each in rules.actions.items()}
        for name in sorted(rules.catalog.effect_names):
            distinct: dict[str, Steps] = {}
            for text, steps in (k.effects[name] for k in rules.catalog.kinds if name in k.effects):
                distinct.setdefault(text.value, steps)
            self.bodies[f"effect {name}"] = tuple(s for steps in distinct.values() for s in steps)
        for event, abilities in rules.catalog.abilities.items():
            self.bodies[f"effect {event}"] = tuple(s for each, _ in abilities for s in each.steps)
        self._summaries: dict[str | Step, Summary] = {}

    def callees(self, step: Step) -> list[str]:
        """The keys of the bodies that the step itself uses."""
        return sorted(self._facts[step].callees) if step in self._facts else []

    def of(self, code: str | Step) -> Summary:
        """Summarise a body, by its key, or a step and those inside it."""
        if code not in self._summaries:
            reached, seen, total = [code], {code}, Facts()
            for each in reached:
                for facts in self._own_facts(each):
                    total.does |= facts.does
                    total.parts |= facts.parts
                    total.fills |= facts.fills
                    reached += facts.callees - seen
                    seen |= facts.callees
            parts, fills = frozenset(total.parts), frozenset(total.fills)
            self._summaries[code] = Summary(total.does, parts, fills)
        return self._summaries[code]

    def _own_facts(self, code: str | Step) -> Iterable[Facts]:
        steps = (code,) if isinstance(code, Step) else self.bodies.get(code, ())
        owners: list[str | Step] = [code, *steps_within(steps)]
        return (self._facts[owner] for owner in owners if owner in self._facts)

    def listing(self) -> str:
        return "".join(f"; {key}: {self.of(key)}\n" for key in self.bodies)
