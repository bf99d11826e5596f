"""Reading a node as what its key calls for, and gathering the mistakes."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from kibitz.errors import Problem, RulesError, suggest, suggest_or_list
from kibitz.language import syntax
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.parser import excerpt, parse_expression, parse_several
from kibitz.language.syntax import Expr, Name

_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_KEYWORDS = frozenset("and or not in is if else for let where from to".split())  # noqa: SIM905


class Problems:
    """Collects mistakes, so that independent ones are reported together."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except RulesError as error:
            self.found += error.problems

    def raise_any(self) -> None:
        if self.found:
            raise RulesError(in_order(self.found))


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    return sorted(problems, key=_position)


def _position(problem: Problem) -> tuple[str, int, int]:
    span = problem.span
    return (span.file, span.line, span.column) if span else ("", 0, 0)


def plain(node: Node | None) -> object:
    """A node's content as plain data, without positions or spacing."""
    if isinstance(node, Fields):
        return [[key, plain(value)] for key, value in node.values.items()]
    if isinstance(node, Items):
        return [plain(item) for item in node.items]
    return node and " ".join(node.value.split())


def is_blank(node: Node) -> bool:
    return isinstance(node, Text) and not node.value and not node.quoted


def as_text(node: Node, what: str) -> Text:
    if isinstance(node, Text):
        return node
    hint = '; text that starts with "{" or "[", or holds ": ", needs quotes'
    found = "a list" if isinstance(node, Items) else "keys and values"
    raise RulesError(f"{what} should be one value, not {found}{hint}", node.span)


def as_items(node: Node) -> tuple[Node, ...]:
    """Read a list; one thing counts as a list of one."""
    if isinstance(node, Items):
        return node.items
    return () if is_blank(node) else (node,)


def as_words(node: Node, what: str) -> tuple[Text, ...]:
    """Read a list of texts, or one text with commas."""
    if isinstance(node, Text):
        found = re.finditer(r"[^,\s]([^,]*[^,\s])?", node.value)
        return tuple(excerpt(node, word.start(), word.end()) for word in found)
    return tuple(as_text(item, f"each of {what}") for item in as_items(node))


def as_fields(
    node: Node, what: str, keys: Collection[str] | None = None, needs: Collection[str] = ()
) -> Fields:
    """Read keys and values. With `keys`, any other key is a mistake."""
    if is_blank(node):
        node = Fields({}, node.span)
    if not isinstance(node, Fields):
        example = f', such as "{next(iter(needs or keys))}: ..."' if keys else ""
        raise RulesError(f"{what} should be keys and values{example}", node.span)
    problems = [
        Problem(_unknown_key(what, key, node, keys), key.span)
        for name, key in node.keys.items()
        if keys is not None and name not in keys
    ]
    missing = [Problem(f'{what} needs "{k}:"', node.span) for k in needs if k not in node.values]
    if problems or missing:
        raise RulesError(problems or missing)
    return node


def _unknown_key(what: str, key: Text, node: Fields, keys: Collection[str]) -> str:
    hint = suggest(key.value, keys)
    if not hint and key.in_braces and is_blank(node.values[key.value]):
        hint = "; inside {...} YAML cuts text at each comma, so put the text before it in quotes"
    return f'{what} has no key "{key.value}"{hint or suggest_or_list(key.value, keys)}'


def entries(node: Node | None, what: str) -> list[tuple[Text, Node]]:
    if node is None:
        return []
    fields = as_fields(node, what)
    return [(fields.keys[name], value) for name, value in fields.values.items()]


def optional_text(fields: Fields, key: str) -> str:
    return as_text(fields.values[key], f'"{key}"').value.strip() if key in fields.values else ""


def truth_of(text: str) -> bool | None:
    return _TRUTHS.get(text.lower())


def as_flag(node: Node, what: str) -> bool:
    truth = truth_of(as_text(node, what).value)
    if truth is None:
        raise RulesError(f"{what} should be true or false", node.span)
    return truth


def as_one_of(node: Node, what: str, choices: Collection[str]) -> str:
    word = as_text(node, what).value
    if word not in choices:
        raise RulesError(f'{what} cannot be "{word}"{suggest_or_list(word, choices)}', node.span)
    return word


def as_name(node: Node, what: str) -> Name:
    text = as_text(node, what)
    if text.value in _KEYWORDS:
        raise RulesError(f'"{text.value}" is a word of the language; pick another name', text.span)
    if not re.fullmatch(r"[^\W\d]\w*", text.value):
        rule = "a name is letters, digits and underscores, and starts with a letter"
        raise RulesError(f'"{text.value}" cannot be {what}: {rule}', text.span)
    return Name(text, 0, len(text.value), text.value)


def as_expression(node: Node, what: str) -> Expr:
    if isinstance(node, Items):
        source = Text("[...]", node.span)
        return syntax.Listed(source, 0, 5, tuple(as_expression(i, what) for i in node.items))
    if isinstance(node, Fields) and "match" in node.values:
        return _as_match(node)
    return parse_expression(as_text(node, what))


def as_expressions(node: Node, what: str) -> tuple[Expr, ...]:
    if isinstance(node, Text):
        return parse_several(node)
    return tuple(as_expression(item, what) for item in as_items(node))


def _as_match(node: Fields) -> Expr:
    labels, results, otherwise = [], [], None
    for key, value in entries(node, "a match"):
        if key.value == "else":
            otherwise = as_expression(value, "a result")
        elif key.value != "match":
            for word in as_words(key, "the cases"):
                labels.append(syntax.Quoted(word, 0, len(word.value), word.value))
                results.append(as_expression(value, "a result"))
    subject = as_expression(node.values["match"], '"match"')
    return syntax.Match(node.keys["match"], 0, 5, subject, tuple(labels), tuple(results), otherwise)


Template = tuple[str | Expr, ...]


def as_template(node: Node, what: str) -> Template:
    """Read text with {expressions} in it."""
    text = as_text(node, what)
    parts: list[str | Expr] = []
    for found in re.finditer(r"\{([^{}]*)\}|[^{}]+|[{}]", text.value):
        if found.group() in "{}":
            raise RulesError(f'this "{found.group()}" has no partner', text.at(found.start()))
        if found.group(1) is None:
            parts.append(found.group())
        else:
            parts.append(parse_expression(excerpt(text, *found.span(1))))
    return tuple(parts)


def hash_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
