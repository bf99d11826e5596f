"""Steps in plain words, for whatever the rules give no text for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from kibitz.language import syntax
from kibitz.language.model import Rules, Step, Steps
from kibitz.language.syntax import Expr
from kibitz.text.english import is_noun, listed, one, possessive, sentence, spaced, worded
from kibitz.text.phrasing import EVERYONES, Phrasing

# A part's words, then the words for each key that it may have.
_PHRASES: dict[str, tuple[str, Mapping[str, str]]] = {
    "let": ("let {id} be {value}", {}),
    "pay": ("pay {amount} from {from}", {"to": " to {}"}),
    "reset": ("put {what} back as at the start", {}),
    "require": ("this needs that {that}", {}),
    "move": ("move {pieces} to {to}", {"bottom": ", at the bottom"}),
    "swap": ("swap all that is in {container} for all that is in {with}", {}),
    "place": ("place a {kind} at {at}", {}),
    "shuffle": ("shuffle {container}", {}),
    "reveal": ("show {pieces}", {"to": " to {}"}),
    "deal": ("deal", {"count": " {}", "up_to": " up to {}", "from": " from {}", "to": " to {}"}),
    "fill": ("fill {container} from {from}", {"to": " up to {}"}),
    "take_from_matched": (
        "take",
        {"count": " {}", "from": " from the one of {}", "match_value": " for {}", "to": " to {}"},
    ),
    "run": ("carry out {effect}", {}),
    "trigger": ("carry out the {ability} effect of each piece in {of}", {}),
    "win": ("the game ends in a win", {"players": " for {}"}),
    "lose": ("the game ends in a loss", {"players": " for {}"}),
    "eliminate": ("eliminate", {"players": " {}"}),
    "tie": ("the game is a draw", {}),
    "end": ("the game ends", {"winner": " in a win for {}", "draw": " in a draw"}),
    "end_turn": ("the turn ends", {}),
    "may": ("you may {steps}", {}),
    "for": ("for each {each} in {in}, {steps}", {}),
    "while": (
        "while {while}",
        {"times": ", {} times at most", "until": ", until {}", "steps": ", {}"},
    ),
    "repeat": (
        "repeat",
        {"times": " {} times", "while": " while {}", "until": " until {}", "steps": ": {}"},
    ),
    "as": ("{player} does this: {steps}", {}),
    "each_player": (
        "each player",
        {"among": " among {}", "first": ", from {} on,", "steps": " does this: {}"},
    ),
    "simultaneous": (
        "all players",
        {"among": " among {}", "steps": " do this at once, in secret: {}"},
    ),
    "act": (
        "take an action ({actions})",
        {"times": ", {} times", "if_stuck": " (with none to take, {})"},
    ),
    "turns": (
        "take turns",
        {
            **{"among": " among {}", "once": ", one each", "first": ", starting with {}"},
            **{"next": ", passing to {}", "while": ", while {}", "until": ", until {}"},
            **{"limit": ", for {} turns at most", "before": "; first in a turn, {}"},
            **{"steps": "; in a turn, {}", "actions": "; in a turn, take an action ({})"},
            **{"times": ", {} times", "if_stuck": " (with none to take, {})"},
        },
    ),
}
_CHOICE = "the choice"
# These parts pass the turn, and then a bare `hand` is that player's. The keys say to whom.
_WHOSE = {"as": "their", "each_player": "their", "simultaneous": "their", "turns": "your"}
_BEFORE_PASSING = ("player", "among", "first", "limit")
_MAX_INLINED = 3  # procedures within procedures


@dataclass
class Wording(Phrasing):
    depth: int = 0

    def sentences(self, steps: Steps) -> list[str]:
        return [sentence(clause) for clause in self.clauses(steps)]

    def clauses(self, steps: Steps) -> list[str]:
        """A choice goes by its name if that is a noun, and needs none if it is the only one."""
        choices = [step for step in steps if step.part == "choose"]
        given = dict(self.given)
        for step in choices:
            name = step["id"].name
            if is_noun(name) and not step["amount"]:
                given[name] = f"the {worded(name)}"
            elif len(choices) == 1 and _CHOICE not in given.values():
                given[name] = _CHOICE
        return [replace(self, given=given).step(step) for step in steps]

    def steps(self, steps: Steps) -> str:
        """As one clause, in brackets if it has parts."""
        said = self.clauses(steps) or ["do nothing"]
        return said[0] if len(said) == 1 else f"({'; '.join(said)})"

    def lead_ins(self, steps: Steps) -> list[str]:
        """For steps on one line: words before each, where the last might seem to govern it."""
        return ["", *map(self.closing, steps)][:-1]

    def closing(self, step: Step) -> str:
        if "when" in step or step.part in ("one_of", "may"):
            return "in any case"
        procedure = step.part == "do" and self.rules.procedures.get(step["procedure"].name)
        if procedure and len(procedure.steps) == 1 and self.depth < _MAX_INLINED:
            return replace(self, depth=self.depth + 1).closing(procedure.steps[0])
        return "after that" if "steps" in step else ""

    def line(self, steps: Steps) -> str:
        pairs = zip(self.lead_ins(steps), self.clauses(steps), strict=True)
        return "; ".join(f"{lead}, {clause}" if lead else clause for lead, clause in pairs)

    def step(self, step: Step) -> str:
        if step.part == "if":
            otherwise = f"; otherwise {self.steps(step['else'])}" if "else" in step else ""
            return f"if {self.condition(step['when'])}, {self.steps(step['steps'])}{otherwise}"
        condition = f"if {self.condition(step['when'])}, " if "when" in step else ""
        return condition + self._unconditional(step)

    def _unconditional(self, step: Step) -> str:
        match step.part:
            case "set":
                return self._assignment(step)
            case "choose":
                return self._choice(step)
            case "do":
                return self._procedure(step["procedure"])
            case "run" if isinstance(effect := step["effect"], syntax.Attribute):
                self.cited[effect.name] = None
                whose = possessive(self.value(effect.subject))
                return f'carry out {whose} "{worded(effect.name)}" effect'
            case "one_of":
                return "either " + ", or ".join(self.steps(steps) for _, steps in step["options"])
            case part if part not in _PHRASES:
                return step.span.text[step.span.column - 1 :].strip()
        start, optional = _PHRASES[step.part]
        text = re.sub(r"\{(\w+)\}", lambda blank: self.key(step, blank[1]), start)
        text += "".join(
            words.format(self.key(step, key)) for key, words in optional.items() if step.get(key)
        )
        return text.replace(", any times", ", as often as you like")

    def key(self, step: Step, key: str) -> str:
        whose = self.whose if key in _BEFORE_PASSING else _WHOSE.get(step.part, self.whose)
        whose = EVERYONES if step.part == "reset" else whose  # it takes no notice of who acts
        if whose != self.whose:
            return replace(self, whose=whose).key(step, key)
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

    def _assignment(self, step: Step) -> str:
        target, value = self.value(step["variable"]), self.value(step["to"])
        forms = {"+=": "add {1} to {0}", "-=": "take {1} from {0}", "*=": "multiply {0} by {1}"}
        return forms.get(step.get("op"), "set {0} to {1}").format(target, value)

    def _choice(self, step: Step) -> str:
        name = step["id"].name
        amount = f"{one(name)} " if self.given.get(name, _CHOICE) != _CHOICE else "one "
        if step["amount"]:
            least, most = (end and self.value(end) for end in step["amount"])
            amount = f"{least} " if least == most else f"{least} to {most} "
            if not (least and most):
                amount = f"{least} or more " if least else f"up to {most} "
        text = f"choose {amount}from {listed(map(self.value, step['from']), 'or')}"
        if step.get("what"):
            text += f", only {self.value(step['what'])}"
        if step["where"]:
            text += f" where {self.condition(step['where'])}"
        if rules := step.get("constraints"):
            text += "".join(f", all of one {spaced(name.text)}" for name in rules.shared)
            text += "".join(f", each of another {spaced(name.text)}" for name in rules.different)
            for conditions, least in rules.minimums:
                text += f", at least {self.value(least)} if {listed(map(self.value, conditions))}"
        text += ", if possible" * step["if_possible"] + ", or none" * step.get("optional", False)
        return text if name in self.given else f"{text} (call it {spaced(name)})"

    def _procedure(self, call: syntax.Name | syntax.Call) -> str:
        procedure = self.rules.procedures.get(call.name)
        arguments = [self.value(each) for each in getattr(call, "arguments", ())]
        if procedure and len(procedure.steps) == 1 and self.depth < _MAX_INLINED:
            given = dict(zip((name.text for name in procedure.parameters), arguments, strict=False))
            inner = Wording(self.rules, self.cited, given, self.whose, self.depth + 1)
            return inner.steps(procedure.steps)
        self.cited[call.name] = None
        return spaced(call.name) + (f" ({', '.join(arguments)})" if arguments else "")


def whose_in(rules: Rules, procedure: str) -> str:
    """It acts for whoever calls it, or for all where nobody is acting. If both, no word fits."""
    callers: set[tuple[str, bool]] = set()

    def visit(steps: object, is_acting: bool) -> None:
        if isinstance(steps, tuple | list):
            for each in steps:
                visit(each, is_acting)
        elif isinstance(steps, Step) and steps.part != "do":
            visit(list(steps.arguments.values()), is_acting or steps.part in _WHOSE)
        elif (
            isinstance(steps, Step)
            and (call := (steps["procedure"].name, is_acting)) not in callers
        ):
            callers.add(call)
            visit(getattr(rules.procedures.get(call[0]), "steps", ()), is_acting)

    visit(rules.flow, False)
    visit([action.steps for action in rules.actions.values()], True)
    visit([list(kind.effects.values()) for kind in rules.catalog.kinds], True)
    if (procedure, False) not in callers:
        return "your"
    return "" if (procedure, True) in callers else EVERYONES
