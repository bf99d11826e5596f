"""Steps and expressions in plain words, for whatever the rules give no text for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from kibitz.engine.english import inside, is_noun, listed, one, possessive, sentence, spaced, worded
from kibitz.language import syntax
from kibitz.language.model import Rules, Step, Steps
from kibitz.language.numbers import show_number
from kibitz.language.syntax import Expr

_OPERATORS = {
    **{"==": "is", "!=": "is not", ">=": "is at least", "<=": "is at most"},
    **{">": "is more than", "<": "is less than", "in": "is in", "not in": "is not in"},
    "*": "times",
}
_PRONOUNS = {"me": "you", "my": "you", "this": "this piece", "others": "the other players"}
_CALLS = {
    **{name: f"{{}} is {name}" for name in ("empty", "occupied", "full")},
    **{"mine": "{} is yours", "enemy": "{} is a rival's", "reveal": "{}", "can": "you can {}"},
    **{"count": "the number of {}", "sum": "the total of {}", "random": "a random one of {}"},
    **{"max": "the greatest of {}", "min": "the least of {}", "first": "the first {}"},
    "count_distinct": "the number of different values of {}",
}
_OF_EACH = {  # for a call on one property of several things
    "sum": "the total {} of {}",
    "count_distinct": "the number of different values of {} in {}",
}
_BEST = {
    **{"best": ("the", "highest"), "worst": ("the", "lowest")},
    **{"all_best": ("every", "highest"), "all_worst": ("every", "lowest")},
}
# A part's words, then the words for each key that it may have.
_PHRASES: dict[str, tuple[str, Mapping[str, str]]] = {
    "let": ("let {id} be {value}", {}),
    "pay": ("pay {amount} from {from}", {"to": " to {}"}),
    "reset": ("put {what} back as at the start", {}),
    "require": ("this needs that {that}", {}),
    "move": ("move {pieces} to {to}", {"bottom": ", at the bottom"}),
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
    "while": ("while {while}, {steps}", {}),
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
EVERYONES, ANYONES = "each player's", ""  # where nobody acts, and where the caller decides who
_MAX_INLINED = 3  # procedures within procedures


@dataclass
class Wording:
    rules: Rules
    cited: dict[str, None] = field(default_factory=dict)  # the names that have come up, in order
    given: Mapping[str, str] = field(default_factory=dict)  # a procedure's arguments
    depth: int = 0
    whose: str = "your"  # is a player's container or variable that is named alone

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
        return ["", *map(self._closing, steps)][:-1]

    def _closing(self, step: Step) -> str:
        if "when" in step or step.part in ("one_of", "may"):
            return "in any case"
        procedure = step.part == "do" and self.rules.procedures.get(step["procedure"].name)
        if procedure and len(procedure.steps) == 1 and self.depth < _MAX_INLINED:
            return replace(self, depth=self.depth + 1)._closing(procedure.steps[0])
        return "after that" if "steps" in step else ""

    def line(self, steps: Steps) -> str:
        pairs = zip(self.lead_ins(steps), self.clauses(steps), strict=True)
        return "; ".join(f"{lead}, {clause}" if lead else clause for lead, clause in pairs)

    def step(self, step: Step) -> str:
        if step.part == "if":
            otherwise = f"; otherwise {self.steps(step['else'])}" if "else" in step else ""
            return f"if {self.value(step['when'])}, {self.steps(step['steps'])}{otherwise}"
        condition = f"if {self.value(step['when'])}, " if "when" in step else ""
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
        text = re.sub(r"\{(\w+)\}", lambda blank: self._key(step, blank[1]), start)
        text += "".join(
            words.format(self._key(step, key)) for key, words in optional.items() if step.get(key)
        )
        return text.replace(", any times", ", as often as you like")

    def _key(self, step: Step, key: str) -> str:
        whose = self.whose if key in _BEFORE_PASSING else _WHOSE.get(step.part, self.whose)
        if whose != self.whose:
            return replace(self, whose=whose)._key(step, key)
        argument = step.get(key, ())
        if isinstance(argument, Expr):
            return self.value(argument)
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
            text += f" where {self.value(step['where'])}"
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
            return Wording(self.rules, self.cited, given, self.depth + 1, self.whose).steps(
                procedure.steps
            )
        self.cited[call.name] = None
        return spaced(call.name) + (f" ({', '.join(arguments)})" if arguments else "")

    def value(self, expr: Expr) -> str:
        value = self.value
        match expr:
            case syntax.Name(name=name) if name in self.rules.numbers:
                self.cited[name] = None
                shown = show_number(self.rules.numbers[name].value)
                return f"[{shown}]" if "," in shown else shown
            case syntax.Name(name=name):
                self.cited[name] = None
                return self.given.get(name) or self._named(name)
            case syntax.Attribute(subject=subject, name="count"):
                things = value(subject)
                if things.endswith("s"):
                    return f"the number of {things.removeprefix('the ')}"
                return f"the size of {things}"
            case syntax.Attribute(subject=subject, name=name):
                self.cited[name] = None
                return f"{possessive(value(subject))} {worded(name)}"
            case syntax.Unary(op=op, operand=operand):
                return f"not ({value(operand)})" if op == "not" else op + self._part(operand, op)
            case syntax.Binary(left=left, op=op, right=right):
                first, verb = self._part(left, op), _OPERATORS.get(op, op)
                verb = re.sub("^is", "are", verb) if first == "you" else verb
                return f"{first} {verb} {self._part(right, op)}"
            case syntax.Conditional(yes=yes, condition=condition, no=no):
                return f"({value(yes)} if {value(condition)}, otherwise {value(no)})"
            case syntax.Where(collection=collection, condition=condition):
                return f"those {inside(value(collection))} where {value(condition)}"
            case syntax.Listed(items=items):
                return f"[{', '.join(map(value, items))}]"
            case syntax.Index(subject=subject, indexes=indexes):
                return f"{value(subject)} for {listed(map(value, indexes))}"
            case syntax.Generator():
                return self._generated(expr, "each")
            case syntax.Call(name="any" | "all", arguments=(syntax.Generator() as each,)):
                return self._generated(each, "some" if expr.name == "any" else "every")
            case syntax.Call(name=name, arguments=(syntax.Generator() as each,)) if name in _BEST:
                return self._ranked(each, *_BEST[name])
            case syntax.Call(name=name, arguments=(syntax.Attribute() as each,)) if (
                name in _OF_EACH
            ):
                self.cited[each.name] = None
                return _OF_EACH[name].format(worded(each.name), value(each.subject))
            case syntax.Call(name=name, arguments=arguments):
                self.cited[name] = None
                if name in _CALLS:
                    joint = "or" if name == "can" else "and"
                    return _CALLS[name].format(listed(map(value, arguments), joint))
                return f"{spaced(name)} ({', '.join(map(value, arguments))})"
        self.cited.update(dict.fromkeys(sorted(expr.names)))
        return expr.text

    def _named(self, name: str) -> str:
        thing = self.rules.containers.get(name) or self.rules.variables.get(name)
        if thing and any(axis.is_player for axis in thing.axes):
            is_place = name in self.rules.containers and not is_noun(name)  # such as "in play"
            return worded(name) if is_place else f"{self.whose} {worded(name)}".lstrip()
        if name in self.rules.containers and is_noun(name):
            return f"the {worded(name)}"
        if name in ("me", "my") and self.whose == "their":
            return "that player"
        return _PRONOUNS.get(name) or worded(name)

    def _part(self, expr: Expr, within: str) -> str:
        looser = isinstance(expr, syntax.Binary) and _binding(expr.op) <= _binding(within)
        chained = isinstance(expr, syntax.Binary) and expr.op == within in ("and", "or", "+", "*")
        return f"({self.value(expr)})" if looser and not chained else self.value(expr)

    def _ranked(self, expr: syntax.Generator, which: str, extreme: str) -> str:
        clause, measures = expr.clauses[0], getattr(expr.element, "items", [expr.element])
        where = f" where {self.value(clause.condition)}" if clause.condition else ""
        among = f"{which} {spaced(clause.name.text)} {inside(self.value(clause.collection))}"
        return f"{among}{where} with the {extreme} ({'; then '.join(map(self.value, measures))})"

    def _generated(self, expr: syntax.Generator, which: str) -> str:
        clauses = (
            f" for {which} {spaced(clause.name.text)} {inside(self.value(clause.collection))}"
            + (f" where {self.value(clause.condition)}" if clause.condition else "")
            for clause in expr.clauses
        )
        return self.value(expr.element) + "".join(clauses)


def _binding(op: str) -> int:
    return {"or": 1, "and": 1, "+": 3, "-": 3, "*": 4, "/": 4, "//": 4, "%": 4}.get(op, 2)
