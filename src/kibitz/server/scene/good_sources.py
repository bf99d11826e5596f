"""Which holding a choice takes its goods from, so that they can be clicked there."""

from __future__ import annotations

from kibitz.language.implied import GIVE, WILD_FOR
from kibitz.language.model import Action, Holding, Rules, Step, steps_within
from kibitz.language.syntax import Name
from kibitz.schema import Question


class GoodSources:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        steps = rules.every_step() if rules.goods else ()
        self._asking = [step for step in steps if step.part in ("choose", "trade", "pay")]

    def holding(
        self, question: Question, action: Action | None, choice: str, good: str
    ) -> Holding | None:
        """The chooser's own holding, or a shared one. None for any other source."""
        if question.name == "action":  # it is merged with the action's first choice
            steps = list(steps_within(action.steps)) if action else []
        else:
            steps = [step for step in self._asking if step.span == question.span]
        found = next(filter(None, (self._source(step, choice, good) for step in steps)), None)
        return found if found and good in found.goods else None

    def _source(self, step: Step, choice: str, good: str) -> Holding | None:
        if step.part == "choose" and step["id"].name == choice:
            written = step["from"][0]
        elif step.part == "trade" and choice == GIVE:
            written = step["goods"]
        elif step.part == "pay" and choice == WILD_FOR:
            if "from" not in step:
                return self._rules.goods[good]
            written = step["from"]
        else:
            return None
        found = self._rules.variables.get(written.name) if isinstance(written, Name) else None
        return found if isinstance(found, Holding) else None
