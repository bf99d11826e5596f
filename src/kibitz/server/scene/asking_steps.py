"""The step of the rules that asks a question, and what stands round it in the file."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.errors import Span
from kibitz.language.model import Action, Rules, Step, Steps
from kibitz.schema import Question

ACTION = "action"  # the name of every question that asks for one
_PASSES_THE_TURN = ("turns", "as", "each_player", "simultaneous", "offer")


@dataclass(frozen=True, eq=False)
class AskingStep:
    step: Step
    later: Steps  # those that follow it in its own block
    depth: int  # how many steps that pass the turn it is in, counting itself and an action's turn
    in_flow: bool

    @property
    def is_out_of_turn(self) -> bool:
        return self.depth > 1

    @property
    def is_own_turn(self) -> bool:
        return self.in_flow and self.depth <= 1

    def actions(self, rules: Rules) -> list[Action]:
        """Those that it offers."""
        names = (each.name for each in self.step.get("actions", ()))
        return [rules.actions[name] for name in names if name in rules.actions]


def of_question(rules: Rules, question: Question) -> AskingStep | None:
    """None for a question that Kibitz puts by itself, such as a trade's."""
    return _index(rules).get((question.span, question.continues or question.name))


def opening_choice(rules: Rules, action: Action) -> AskingStep | None:
    """An action's first choice, which is asked together with the choice of action."""
    first = next((step for step in action.steps if step.part == "choose"), None)
    return _index(rules).get((first.span, first["id"].name)) if first else None


def blocks_in(step: Step) -> Iterator[Steps]:
    """The lists of steps directly inside a step."""
    waiting = list(step.arguments.values())
    for value in waiting:
        if isinstance(value, tuple | list) and value:
            if isinstance(value[0], Step):
                yield tuple(value)
            else:
                waiting += value


@functools.lru_cache(maxsize=8)
def _index(rules: Rules) -> dict[tuple[Span, str], AskingStep]:
    found: dict[tuple[Span, str], AskingStep] = {}

    def visit(steps: Steps, depth: int, *, in_flow: bool = False) -> None:
        for n, step in enumerate(steps):
            inner = depth + (step.part in _PASSES_THE_TURN)
            if step.part == "choose" or "actions" in step:
                name = step["id"].name if step.part == "choose" else ACTION
                found[step.span, name] = AskingStep(step, steps[n + 1 :], inner, in_flow)
            for block in blocks_in(step):
                visit(block, inner, in_flow=in_flow)

    visit(rules.flow, 0, in_flow=True)
    for procedure in rules.procedures.values():
        visit(procedure.steps, 0)
    for action in rules.actions.values():
        visit(action.steps, 1)
    for kind in rules.catalog.kinds:
        for steps in (*(s for _, s in kind.effects.values()), *(a.steps for a in kind.abilities)):
            visit(steps, 1)
    return found
