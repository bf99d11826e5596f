"""Reading a cell of abilities: steps that run at once, triggers, replacements and changes."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from kibitz.errors import RulesError, suggest
from kibitz.language import forms, parser, syntax
from kibitz.language.model import Ability, Steps
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.steps import StepReader
from kibitz.language.syntax import Expr, Name

_HEAD = re.compile(
    r"(after|instead\s+of|at\s+(?:the\s+)?(start|end)\s+of(?:\s+(?:your|my|the))?)\s+(?=\w)",
    re.IGNORECASE,
)
_CHANGE = re.compile(r"(\w+?)_*\s*([-+*]?=)(?!=)\s*")
_CLAUSE = re.compile(r"\s+(by|while\s+in|if|once\s+(?:a|per)|first\s+time\s+each)\s+")
_MOVEMENT = re.compile(r"(\w+)\s+(enters|leaves)\s+(\w+)")
_OTHER_WORDS = re.compile(
    r"(when|whenever|before|instead(?!\s+of)|if\s+you|each\s+time|once\s+(a|per))\s+\w",
    re.IGNORECASE,
)
_EXAMPLE = "after build(c) by others if c is Ship: gain(2 coin)"


@dataclass
class AbilityReader:
    steps: StepReader
    changeable: Collection[str]  # the names of the definitions and numbers

    def read(self, cell: Node, places: tuple[Name, ...]) -> tuple[Steps, tuple[Ability, ...]]:
        """The steps that run at once, and the other abilities."""
        at_once: list[Node] = []
        found: list[tuple[Ability, list[Node]]] = []
        body: list[Node] | None = at_once
        for part in _parts(cell):
            with self.steps.problems.caught():
                head, rest = _head_and_rest(part)
                if head:
                    body = [rest]
                    found.append((_triggered(head, places), body))
                elif isinstance(part, Text) and (change := self._ongoing(part, places)):
                    body = None
                    found.append((change, []))
                elif body is None:
                    raise RulesError("put the steps that run at once before any change", part.span)
                else:
                    body.append(part)
        steps = self.steps.steps(Items(tuple(at_once), cell.span))
        return steps, tuple(self._with_steps(*each) for each in found)

    def _with_steps(self, ability: Ability, body: list[Node]) -> Ability:
        if not body:
            return ability
        # Abilities that read the same share their code, so the text has to be all of it.
        written = (e.value if isinstance(e, Text) else json.dumps(forms.plain(e)) for e in body)
        text = replace(ability.text, value=f"{ability.text.value}: {'; '.join(written)}")
        return replace(ability, text=text, steps=self.steps.steps(Items(tuple(body), text.span)))

    def _ongoing(self, text: Text, places: tuple[Name, ...]) -> Ability | None:
        outer = parser.outside_brackets(text)
        found, name = _CHANGE.match(outer), re.match(r"\w+", text.value)
        if not found or not name:
            return None
        if name[0] not in self.changeable:
            if text.value[name.end()] != "(":
                return None  # it sets a variable
            hint = suggest(name[0], self.changeable)
            raise RulesError(f'no definition "{name[0]}" to change{hint}', text.span)
        subject, patterns = _event(parser.excerpt(text, 0, found.start(2)))
        # An "if" that has an "else" is part of the value.
        clauses = (each for each in _CLAUSE.finditer(outer) if " else " not in outer[each.end() :])
        end = next((each.start() for each in clauses), len(outer))
        value = parser.parse_expression(parser.excerpt(text, found.end(), end))
        change = Ability(
            text, f"change {subject.name}", subject, patterns, op=found[2], value=value
        )
        change = _with_clauses(replace(change, places=places), parser.excerpt(text, end))
        if change.once or change.is_first_only:
            raise RulesError(
                "an ongoing change holds all the time, so it cannot be limited", text.span
            )
        return change


def has_trigger(cell: Text) -> bool:
    """Whether a part of this cell begins like an ability that waits for an event."""
    return any(_HEAD.match(part.value) for part in parser.split(cell, ";\n"))


def _parts(cell: Node) -> Iterator[Node]:
    for item in forms.as_items(cell):
        yield from parser.split(item, ";\n") if isinstance(item, Text) else [item]


def _head_and_rest(part: Node) -> tuple[Text | None, Node]:
    """What comes before a trigger's colon, and after it."""
    if isinstance(part, Fields):
        key, value = forms.entries(part, "an ability")[0]
        return (key, value) if _HEAD.match(key.value) else (None, part)
    if not isinstance(part, Text):
        return None, part
    if _OTHER_WORDS.match(part.value):
        raise RulesError(f'an ability that waits for an event reads like "{_EXAMPLE}"', part.span)
    if not _HEAD.match(part.value):
        return None, part
    colon = re.search(r"\s*:\s*(?=\S)", parser.outside_brackets(part))
    if not colon:
        raise RulesError(f'this needs a colon and then steps, as in "{_EXAMPLE}"', part.span)
    return parser.excerpt(part, 0, colon.start()), parser.excerpt(part, colon.end())


def _triggered(head: Text, places: tuple[Name, ...]) -> Ability:
    opening, outer = _HEAD.match(head.value), parser.outside_brackets(head)
    assert opening is not None
    clause = _CLAUSE.search(outer, opening.end())
    end = clause.start() if clause else len(outer)
    event = parser.excerpt(head, opening.end(), end)
    when = (opening[2] or opening[1].split()[0]).lower()
    if when == "after" and (moving := _MOVEMENT.fullmatch(event.value)):
        piece, subject = (Name(event, *moving.span(n), moving[n]) for n in (1, 3))
        when, patterns = moving[2], tuple[Expr, ...]([piece])
    elif opening[2] and not re.fullmatch(r"\w+", event.value):
        example = f'"at {when} of turn", with "by anyone" after it for every player\'s'
        raise RulesError(f"this should read like {example}", event.span)
    else:
        subject, patterns = _event(event)
    ability = Ability(head, f"{when} {subject.name}", subject, patterns, places=places)
    return _with_clauses(ability, parser.excerpt(head, end))


def _event(text: Text) -> tuple[Name, tuple[Expr, ...]]:
    event = parser.parse_expression(text)
    if not isinstance(event, Name | syntax.Call):
        raise event.error('an event reads like "build(c)" or "c enters town"')
    start = event.start
    return Name(text, start, start + len(event.name), event.name), tuple(event.children())


def _with_clauses(ability: Ability, text: Text) -> Ability:
    outer, clauses = parser.outside_brackets(text), list[re.Match[str]]()
    for clause in _CLAUSE.finditer(outer):
        if not (clause[1] == "if" and any(each[1] == "if" for each in clauses)):
            clauses.append(clause)
    ends = [*(each.start() for each in clauses[1:]), len(outer)]
    for clause, end in zip(clauses, ends, strict=False):
        said = parser.excerpt(text, clause.end(), end)
        match clause[1].split()[0]:
            case "by" if said.value in ("partners", "rivals"):
                fix = f'write "by others if actor in {said.value}"'
                raise RulesError(f'"by" takes me, others or anyone; {fix}', said.span)
            case "by":
                ability = replace(
                    ability, by=forms.as_one_of(said, '"by"', ("me", "others", "anyone"))
                )
            case "while":
                ability = replace(ability, places=(forms.as_name(said, "a container's name"),))
            case "if":
                ability = replace(ability, condition=parser.parse_expression(said))
            case "once":
                ability = replace(
                    ability, once=forms.as_one_of(said, '"once a"', ("turn", "round"))
                )
            case _:
                forms.as_one_of(said, '"first time each"', ("turn",))
                ability = replace(ability, is_first_only=True)
    if not (ability.places or ability.is_about_itself):
        fix = 'give its component "active_in", or add "while in" and a container'
        raise RulesError(f"nothing says where this ability works; {fix}", ability.text.span)
    return ability
