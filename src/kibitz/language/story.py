"""The `story` section: a file's own words for the table's log. It changes nothing in play."""

from __future__ import annotations

from dataclasses import replace

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms
from kibitz.language.implied import round_name
from kibitz.language.model import Line, Rules, Step, Story
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.syntax import Attribute, Expr, Index, Name

ENDINGS = ("win", "lose", "tie", "end")
_OF_A_TURN = ("start turn", "end turn")


def read_story(node: Node, rules: Rules, problems: forms.Problems) -> None:
    """Give the rules their story, and the score the parts that it names."""
    values = forms.as_fields(node, '"story"', ("lines", "endings", "rounds", "score")).values
    lines, endings, rounds, parts = {}, {}, {}, {}
    named = (name_given_by(step) for step in rules.every_step())
    subjects = dict.fromkeys([*rules.actions, *rules.procedures, *filter(None, named)])
    events = [*_OF_A_TURN, *(f"after {name}" for name in subjects)]
    for key, written in forms.entries(values.get("lines"), '"lines"'):
        with problems.caught():
            lines[_one_of(key, events, "event")] = _lines(written, ("say", "if", "to"))
    for key, written in forms.entries(values.get("endings"), '"endings"'):
        with problems.caught():
            endings[_one_of(key, list(ENDINGS), "ending")] = _lines(written, ("say", "if"))
    known = [round_name(step) for step in rules.every_step() if step.part == "round"]
    for key, written in forms.entries(values.get("rounds"), '"rounds"'):
        with problems.caught():
            name = _one_of(key, [*known, *rules.procedures], "round or procedure")
            rounds[name] = forms.as_text(written, "a round's label").value
    for key, written in forms.entries(values.get("score"), '"score"'):
        with problems.caught():
            if rules.scoring.score is None:
                raise RulesError('there is no "scoring", so the score has no parts', key.span)
            part = forms.as_expression(written, "a part of the score")
            parts[key.value] = rules.scoring.parts.get(part.text, part)
    rules.story = Story(lines, endings, rounds)
    rules.scoring = replace(rules.scoring, parts=parts or rules.scoring.parts)


def name_given_by(step: Step) -> str:
    """The name that a step gives a value to, or the variable or state that it sets; or ""."""
    target: Expr | None = step.get("variable" if step.part == "set" else "id")
    while isinstance(target, Index):
        target = target.subject
    return target.name if isinstance(target, Name | Attribute) else ""


def _one_of(key: Text, known: list[str], what: str) -> str:
    if (name := " ".join(key.value.split())) not in known:
        raise RulesError(f'no {what} "{name}"{suggest_or_list(name, known)}', key.span)
    return name


def _lines(node: Node, keys: tuple[str, ...]) -> tuple[Line, ...]:
    return tuple(_line(each, keys) for each in (node.items if isinstance(node, Items) else [node]))


def _line(node: Node, keys: tuple[str, ...]) -> Line:
    if isinstance(node, Text):
        return Line(forms.as_template(node, "a line"), node.span)
    assert isinstance(node, Fields | Items)
    values = forms.as_fields(node, "a line", keys, needs=("say",)).values
    audience = "to" in values and forms.as_one_of(values["to"], '"to"', ("everyone", "me"))
    return Line(
        forms.as_template(values["say"], '"say"'),
        node.span,
        forms.as_expression(values["if"], '"if"') if "if" in values else None,
        audience == "me",
    )
