"""Reading steps, in their long and short forms, by what each part says about its keys."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from kibitz.errors import RulesError, Span, suggest
from kibitz.language import forms, parser, syntax
from kibitz.language.model import Step, Steps
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.syntax import Expr


class Form(Enum):
    """What a key holds."""

    VALUE = auto()
    VALUES = auto()
    NAME = auto()
    NAMES = auto()
    FLAG = auto()
    TEXT = auto()
    STEPS = auto()
    BRANCHES = auto()  # named lists of steps


Arguments = dict[str, Any]

_PROSE = re.compile(
    r"(?!(?:let|var|return|if|choose) )(\w+) +(?!(?:where|if|and|or|not|in|is)\b)\w"
)
_CHOICE = re.compile(r"choose(?::\s*|\s+)(?=\w)")


@dataclass(frozen=True)
class Syntax:
    """How a part is written. Every part also takes `when`."""

    keys: Mapping[str, Form] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    main: str = ""  # the key that `part: this` and `part(this)` fill
    prepositions: Mapping[str, str] = field(default_factory=dict)  # `part: this to that`
    head: Callable[[Text], Arguments] | None = None  # `part this:` followed by steps
    read: Callable[[Node], Arguments] | None = None  # a form of its own


class StepReader:
    def __init__(
        self,
        parts: Mapping[str, Syntax],
        problems: forms.Problems,
        procedures: Collection[str] = (),
    ) -> None:
        self.parts, self.problems, self._procedures = parts, problems, procedures

    def steps(self, node: Node) -> Steps:
        found: list[Step] = []
        for item in forms.as_items(node):
            with self.problems.caught():
                if isinstance(item, Text):
                    found += self._one_line(item)
                elif isinstance(item, Items):
                    found += self.steps(item)
                else:
                    self._keyed(item, found)
        return tuple(found)

    def _one_line(self, text: Text) -> Steps:
        parts = parser.split(text)
        for part in parts:
            self._refuse_prose(part)
        if not any(_CHOICE.match(part.value) for part in parts):
            return self.line(parser.parse_line(text))
        found: list[Step] = []
        for part in parts:
            if head := _CHOICE.match(part.value):
                key = parser.excerpt(part, 0, len("choose"))
                found.append(self._step(key, parser.excerpt(part, head.end())))
            else:
                found += self.line(parser.parse_line(part))
        return tuple(found)

    def _refuse_prose(self, text: Text) -> None:
        """Say how to write a step that reads as on a printed card, such as `Draw 2`."""
        found = _PROSE.match(text.value)
        name = found[1].lower() if found else ""
        part = self.parts.get(name)
        if text.value.lower() == "do nothing":
            raise RulesError('to do nothing, write just "nothing"', text.span)
        if name in self._procedures:
            raise RulesError(f"a procedure is called with brackets, as in {name}(...)", text.span)
        if part and part.main and not (part.head or part.read):
            forms_ = f'{name}(...), or on a line of its own in the rules file as "{name}: ..."'
            raise RulesError(f"write this step as {forms_}", text.span)

    def _body(self, key: Text, node: Node) -> Steps:
        """Read the steps under a key, refusing none: those meant for it would always run."""
        if forms.is_blank(node):
            raise RulesError(f'there is nothing under "{key.value}"; indent its steps', key.span)
        return self.steps(node)

    def _keyed(self, node: Fields, found: list[Step]) -> None:
        for position, (key, value) in enumerate(forms.entries(node, "a step")):
            if re.match(r"else\b", key.value):
                self._attach_else(key, value, found)
            elif position:
                fix = 'start each step with "- ", or indent this further if it is a key of the step'
                raise RulesError(f'"{key.value}" is a second step in one item; {fix}', key.span)
            else:
                found.append(self._step(key, value))

    def _attach_else(self, key: Text, value: Node, found: list[Step]) -> None:
        last = found[-1] if found else None
        while last and last.part == "if" and last.get("chained"):
            last = last["else"][0]
        if last is None or last.part != "if" or "else" in last:
            if self.problems.found:
                return  # its `if` may be the step that was just refused
            raise RulesError('this "else" does not follow an "if"', key.span)
        assert isinstance(last.arguments, dict)
        rest = key.value[4:].lstrip()
        if not rest:
            last.arguments["else"] = self._body(key, value)
        elif re.match(r"if\b", rest):
            chained = self._step(parser.excerpt(key, len(key.value) - len(rest)), value)
            last.arguments.update({"else": (chained,), "chained": True})
        else:
            raise RulesError('write "else:" or "else if ...:"', key.span)

    def _step(self, key: Text, value: Node) -> Step:
        found = re.match(r"\w*", key.value)
        name = found.group() if found else ""
        part = self.parts.get(name)
        if part is None:
            hint = suggest(name, self.parts) or f"; a procedure is called as {name}(...)"
            raise RulesError(f'no step "{name or key.value}"{hint}', key.span)
        if name != key.value:
            if part.head is None:
                raise RulesError(f'a colon goes straight after "{name}"', key.at(len(name)))
            head = part.head(parser.excerpt(key, len(name)))
            return self._finish(name, {**head, "steps": self._body(key, value)}, key.span)
        if part.read is not None:
            return self._finish(name, part.read(value), key.span)
        return self._finish(name, self._arguments(name, part, value), key.span)

    def _arguments(self, name: str, part: Syntax, node: Node) -> Arguments:
        keys = {**part.keys, "when": Form.VALUE}
        form = keys.get(part.main)
        if isinstance(node, Fields) and form in (Form.STEPS, Form.BRANCHES):
            if not any(key in keys for key in node.values):
                return {part.main: self._read(node, form, f'"{name}"')}
        if isinstance(node, Fields) or forms.is_blank(node) or form is None:
            fields = forms.as_fields(node, f'"{name}"', keys)
            arguments: Arguments = {}
            for key, value in fields.values.items():
                arguments[key] = None
                with self.problems.caught():
                    arguments[key] = self._read(value, keys[key], f'"{key}"')
            return arguments
        if not (part.prepositions and isinstance(node, Text)):
            return {part.main: self._read(node, form, f'"{name}"')}
        up_to = re.match(r"up\s+to\s+", node.value) if "up_to" in keys else None
        head, rest = parser.parse_phrase(parser.excerpt(node, up_to.end()) if up_to else node)
        arguments = {"up_to" if up_to else part.main: self._from_expressions(head, form, name)}
        for word, expr in rest:
            key = part.prepositions.get(word, "")
            if not key or key in arguments:
                words = " and ".join(f'"{each}"' for each in part.prepositions)
                raise expr.error(f'"{word}" does not fit here; "{name}" takes {words}')
            arguments[key] = self._from_expressions((expr,), keys[key], name)
        return arguments

    def _read(self, node: Node, form: Form, what: str) -> Any:
        match form:
            case Form.VALUE:
                return forms.as_expression(node, what)
            case Form.VALUES:
                return forms.as_expressions(node, what)
            case Form.NAME:
                return forms.as_name(node, what)
            case Form.NAMES:
                return tuple(forms.as_name(word, what) for word in forms.as_words(node, what))
            case Form.FLAG:
                return forms.as_flag(node, what)
            case Form.TEXT:
                return forms.as_text(node, what).value
            case Form.STEPS:
                return self.steps(node)
        if isinstance(node, Fields):
            return [(key.value, self.steps(value)) for key, value in forms.entries(node, what)]
        if isinstance(node, Text):
            return [(each.text, self.line(each)) for each in parser.parse_several(node)]
        lines = [forms.as_text(item, f"an unnamed choice in {what}") for item in node.items]
        return [(line.value, self.steps(line)) for line in lines]

    def _from_expressions(self, given: tuple[Expr, ...], form: Form, name: str) -> Any:
        if form is Form.VALUES:
            return given
        if form is Form.BRANCHES:
            return [(each.text, self.line(each)) for each in given]
        if form is Form.STEPS:
            return tuple(step for each in given for step in self.line(each))
        if form in (Form.NAME, Form.NAMES):
            for each in given:
                if not isinstance(each, syntax.Name):
                    raise each.error(f'"{name}" needs a plain name here')
        if form is not Form.NAMES and len(given) > 1:
            hint = parser.goods_hint(given[1].source.value)
            raise given[1].error(f'"{name}" takes one thing here{hint}')
        return given if form is Form.NAMES else given[0]

    def _finish(self, name: str, arguments: Arguments, span: Span) -> Step:
        part = self.parts.get(name, Syntax())  # a procedure may have taken the name of `var`
        for key in part.needs:
            if key not in arguments:
                word = next((w for w, k in part.prepositions.items() if k == key), key)
                shape = " ".join(
                    f"{w} ..." for w, k in part.prepositions.items() if k in part.needs
                )
                example = f', as in "{name}: {part.main.upper()} {shape}"' * bool(shape)
                raise RulesError(f'"{name}" needs "{word}"{example}', span)
        return Step(name, arguments, span)

    def line(self, line: Expr) -> Steps:
        """Read one-line steps, as a spreadsheet's cell holds them."""
        arguments: Arguments
        match line:
            case syntax.Sequence(steps=steps):
                return tuple(step for each in steps for step in self.line(each))
            case syntax.Assign(target=target, op=op, value=value):
                name, arguments = "set", {"variable": target, "to": value, "op": op}
            case syntax.Let(name=bound, value=value):
                name, arguments = "var" if line.can_change else "let", {"id": bound, "value": value}
            case syntax.Return(value=value):
                name, arguments = "return", {"value": value}
            case syntax.CallFor(subject=players, call=call):
                name, arguments = "as", {"player": players, "steps": self.line(call)}
            case syntax.Attribute(subject=players, name=name) if name in self._procedures:
                called = syntax.Name(line.source, line.end - len(name), line.end, name)
                name, arguments = "as", {"player": players, "steps": self.line(called)}
            case syntax.IfStep(condition=condition, body=body):
                name, arguments = "if", {"when": condition, "steps": self.line(body)}
            case syntax.Name(name=name) | syntax.Call(name=name):
                given = line.arguments if isinstance(line, syntax.Call) else ()
                if name not in self.parts:
                    name, arguments = "do", {"procedure": line}
                else:
                    arguments = self._positional(name, given, line)
            case syntax.Amounts():
                raise line.stray_word()
            case syntax.Binary(op="and" | "or", left=syntax.Call()) if "==" not in line.text:
                fix = 'join steps with ";"' if line.op == "and" else "to choose, write one_of(a, b)"
                raise line.error(f"this is a value, not a step; {fix}")
            case _:
                hint = '; to change a variable, write "="' if "==" in line.text else ""
                raise line.error(f"this is a value, not a step{hint}")
        return (self._finish(name, arguments, line.span),)

    def _positional(self, name: str, given: tuple[Expr, ...], line: Expr) -> Arguments:
        """Read a step written as a call: `move(card, pile)` fills the main key, then the rest."""
        part = self.parts[name]
        if not given:
            return {}
        keys = [part.main, *part.prepositions.values()]
        if not part.main or part.read is not None or len(given) > len(keys) > 1:
            if part.head or part.read:
                raise line.error(f'"{name}" {parser.NO_ONE_LINE_FORM}')
            raise line.error(f'"{name}" cannot be written with these brackets; write "{name}: ..."')
        groups = [given] if len(keys) == 1 else [(each,) for each in given]
        pairs = zip(keys, groups, strict=False)
        return {key: self._from_expressions(group, part.keys[key], name) for key, group in pairs}
