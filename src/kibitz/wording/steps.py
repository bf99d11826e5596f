"""Steps in plain words, for whatever the rules give no text for."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from kibitz.language import syntax
from kibitz.language.model import Rules, Step, Steps
from kibitz.language.syntax import Expr
from kibitz.semantics.analysis import analyse
from kibitz.wording import phrases
from kibitz.wording.english import is_noun, listed, sentence, spaced, worded
from kibitz.wording.expressions import EVERYONES, Phrasing
from kibitz.wording.phrases import Phrase

CHOICE = "the choice"
MAX_INLINED = 3  # procedures within procedures
_BEFORE_PASSING = ("player", "among", "first", "limit")  # keys that are read before the turn passes


@dataclass
class Wording(Phrasing):
    depth: int = 0

    def sentences(self, steps: Steps) -> list[str]:
        return [sentence(clause) for clause in self.clauses(self.live(steps))]

    def live(self, steps: Steps) -> Steps:
        """The steps, but for those that the file's numbers switch off."""

        def is_off(step: Step) -> bool:
            if step.part == "repeat" and "times" in step and self.fixed(step["times"]) == 0:
                self.cited[step["times"].text] = None
                return True
            return "when" in step and "else" not in step and self.settled(step["when"]) is False

        return tuple(step for step in steps if not is_off(step))

    def clauses(self, steps: Steps) -> list[str]:
        """Each step in words.

        A choice goes by its name if that is a noun; a lone one needs none.
        """
        choices = [step for step in steps if step.part == "choose"]
        given = dict(self.given)
        for step in choices:
            name = step["id"].name
            if is_noun(name) and not step["amount"]:
                given[name] = f"the {worded(name)}"
            elif len(choices) == 1 and CHOICE not in given.values():
                given[name] = CHOICE
        return [replace(self, given=given).step(step) for step in steps]

    def steps(self, steps: Steps) -> str:
        """Steps as one clause, in brackets if it has parts."""
        said = self.clauses(self.live(steps)) or ["do nothing"]
        return said[0] if len(said) == 1 else f"({'; '.join(said)})"

    def lead_ins(self, steps: Steps) -> list[str]:
        """Words to put before each step on a line, where the last might seem to govern it."""
        return ["", *map(self.closing, steps)][:-1]

    def closing(self, step: Step) -> str:
        if "when" in step or step.part in ("one_of", "may"):
            return "in any case"
        procedure = step.part == "do" and self.rules.procedures.get(step["procedure"].name)
        if procedure and len(procedure.steps) == 1 and self.depth < MAX_INLINED:
            return replace(self, depth=self.depth + 1).closing(procedure.steps[0])
        return "after that" if "steps" in step else ""

    def line(self, steps: Steps) -> str:
        pairs = zip(self.lead_ins(steps), self.clauses(steps), strict=True)
        return "; ".join(f"{lead}, {clause}" if lead else clause for lead, clause in pairs)

    def step(self, step: Step) -> str:
        words = phrases.STEPS[step.part]
        condition = f"if {self.condition(step['when'])}, " if "when" in step else ""
        return condition + (words(self, step) if callable(words) else self.phrase(step, words))

    def phrase(self, step: Step, phrase: Phrase) -> str:
        inside = replace(self, whose=phrase.whose or self.whose)

        def key(name: str) -> str:
            return (self if name in _BEFORE_PASSING else inside).key(step, name)

        text = re.sub(r"\{(\w+)\}", lambda blank: key(blank[1]), phrase.start)
        text += "".join(words.format(key(k)) for k, words in phrase.optional.items() if step.get(k))
        return text.replace(", any times", ", as often as you like")

    def key(self, step: Step, key: str) -> str:
        argument = step.get(key, ())
        if isinstance(argument, Expr):
            is_condition = key in ("while", "until", "that")
            return self.condition(argument) if is_condition else self.value(argument)
        if not isinstance(argument, tuple):
            return str(argument)
        if key == "actions":
            return listed((name.text for name in argument), "or")
        if argument and isinstance(argument[0], Expr):
            return listed(map(self.value, argument))
        return self.steps(argument)

    def procedure(self, call: syntax.Name | syntax.Call) -> str:
        """A call's words. A procedure of one step is told as that step."""
        procedure = self.rules.procedures.get(call.name)
        arguments = [self.value(each) for each in call.children()]
        if procedure and len(procedure.steps) == 1 and self.depth < MAX_INLINED:
            given = dict(zip((name.text for name in procedure.parameters), arguments, strict=False))
            inner = Wording(self.rules, self.cited, given, self.whose, self.depth + 1)
            return inner.steps(procedure.steps)
        self.cited[call.name] = None
        return spaced(call.name) + (f" ({', '.join(arguments)})" if arguments else "")


def whose_in(rules: Rules, procedure: str) -> str:
    """The word for whose things a procedure means: its caller's, everyone's, or none for both."""
    acting = analyse(rules).findings.acting.get(procedure, ())
    if False not in acting:
        return "your"
    return "" if True in acting else EVERYONES
