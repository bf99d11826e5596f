"""Text to syntax trees, with the parser's complaints put in a designer's words."""

from __future__ import annotations

import functools
import re
from dataclasses import replace
from fractions import Fraction
from importlib import resources
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedInput

from kibitz.errors import RulesError
from kibitz.language import syntax
from kibitz.language.headings import heading
from kibitz.language.nodes import Text
from kibitz.language.syntax import Expr, Name

MAX_DEPTH = 100
MAX_LENGTH = 10_000

_STARTS = {
    "expression": "",
    "several": "",
    "line": "",
    "phrase": "",
    "choice": 'a choice reads like "card from hand where it.cost < 3"',
    "binding": 'a loop reads like "for card in hand"',
    "signature": 'write a name, or a name with its parameters, like "draw(n)"',
}
NO_ONE_LINE_FORM = (
    "has no one-line form; write it with a colon in a list of steps, and for a card table "
    "put that list in a procedure and call it from the cell"
)
_NEEDS_LINES = re.compile(r"(?:^|[;:])\s*(for|as|while|repeat|each_player)\b")
_CHOICE_HEAD = re.compile(r"(?:(?!\sfrom\b).)*?\S(\s+(?:(different|alike)\s+)?)\w+\s+from\b", re.S)
_IN_SECRET = re.compile(r",\s*in\s+secret\s*$")
_QUOTED_OR_BRACKET = re.compile(r""""[^"]*"|'[^']*'|“[^”]*”|[(\[]|[)\]]""")
_PARTED_GOODS = re.compile(r"\b([0-9]+ [^\W\d]\w*)(?:\s*,| and) ?([0-9]+ [^\W\d]\w*)")
_HINTS = {
    "=": 'to compare two things, write "=="',
    "&": 'write "and"',
    "|": 'write "or"',
    "!": 'write "not", or "!=" for "is different from"',
    "<": 'join two comparisons with "and"',
    ">": 'join two comparisons with "and"',
    '"': "the quote is never closed",
    "'": "the quote is never closed",
}


@functools.cache
def _lark() -> Lark:
    grammar = resources.files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=list(_STARTS), propagate_positions=True)


@functools.lru_cache(maxsize=4096)
def _tree(written: str, start: str) -> Tree[Token]:
    """Parse a text, with a cache: cards repeat effects, and a sweep loads the rules many times."""
    return _lark().parse(written, start)


def _parse(text: Text, start: str, marked: str = "") -> list[Any]:
    if len(text.value) > MAX_LENGTH:
        raise RulesError(f"this is longer than {MAX_LENGTH:,} characters; split it up", text.span)
    try:
        tree = _tree(marked or text.value, start)
    except UnexpectedInput as failure:
        if start == "line" and (long := _NEEDS_LINES.search(text.value)):
            message = f'"{long[1]}" {NO_ONE_LINE_FORM}'
            raise RulesError(message, text.at(long.start(1))) from None
        raise _explain(text, failure, _STARTS[start]) from None
    return [_build(child, text, 0) for child in tree.children]


def _explain(text: Text, failure: UnexpectedInput, shape: str) -> RulesError:
    value = text.value
    if not value.strip():
        return RulesError("something is missing here", text.span)
    if getattr(getattr(failure, "token", None), "type", "") == "$END":
        hint = shape
        for opening, closing in ("()", "[]"):
            if value.count(opening) > value.count(closing):
                hint = f'a "{closing}" is missing'
        if not hint and value.rstrip().endswith("."):
            hint = "leave out the full stop"
        if not hint and re.search(r"\bif\b", value) and not re.search(r"\belse\b", value):
            hint = 'an "if" inside a value needs an "else"'
        message, offset = f'this stops short after "{value.split()[-1]}"', len(value.rstrip()) - 1
    else:
        offset = failure.pos_in_stream or 0
        found = re.match(r"\w+|.", value[offset:], re.DOTALL)
        word = found.group() if found else ""
        message, hint = f'"{word}" does not fit here', _HINTS.get(word, shape)
        if re.fullmatch(r"[0-9]+[^\W\d]+", word):
            hint = 'write a number, a space and a name, as in "2 wood"; letters are only for costs'
        elif word in ("from", "to") and value[:offset].count("(") > value[:offset].count(")"):
            hint = f'inside brackets, write a comma in place of "{word}"'
        elif word == ",":
            hint = goods_hint(value).removeprefix("; ") or hint
        if not hint and word[:1].isalnum():
            hint = "is an operator or a comma missing, or does a name with spaces need quotes?"
    if text.in_braces:
        hint = "inside {...} or [...] YAML cuts text at commas: put it in quotes or on its own line"
    return RulesError(f"{message}; {hint}" if hint else message, text.at(offset))


def goods_hint(written: str) -> str:
    """The end of a message, if this text has amounts of goods with a comma or "and" between."""
    found = _PARTED_GOODS.search(written)
    return f'; write goods side by side, as in "{found[1]} {found[2]}"' if found else ""


def _build(node: Tree[Token] | Token | None, text: Text, depth: int) -> Any:
    if node is None:
        return None
    if isinstance(node, Token):
        if node.type == "NAME":
            return Name(text, node.start_pos or 0, node.end_pos or 0, str(node))
        return " ".join(node.split()) if node.type != "STRING" else node[1:-1]
    at = (text, node.meta.start_pos, node.meta.end_pos)
    if depth > MAX_DEPTH:
        raise RulesError("this is nested too deeply; name a part of it", text.at(at[1]))
    parts = [_build(child, text, depth + 1) for child in node.children]
    match node.data:
        case "name" | "word":
            return parts[0]
        case "group":
            return _bracketed(parts[0], at)
        case "number":
            if len(parts[0]) > 18:
                raise RulesError("this number is too large", text.at(at[1]))
            return syntax.Numeral(*at, Fraction(parts[0]))
        case "exprs":
            return tuple(parts)
        case "sources":
            return (*parts[0], parts[1]) if len(parts) == 2 else tuple(parts)
        case "listed":
            return syntax.Listed(*at, parts[0] if parts else ())
        case "attribute":
            return syntax.Attribute(*at, parts[0], parts[1].name)
        case "column":  # by its heading
            return syntax.Attribute(*at, parts[0], heading(parts[1].strip()))
        case "call":
            return syntax.Call(*at, parts[0].name, tuple(parts[1:]))
        case "call_for":
            subject, name, *given = parts
            return syntax.CallFor(
                *at, subject, syntax.Call(text, name.start, at[2], name.name, tuple(given))
            )
        case "generator":
            return syntax.Generator(*at, parts[0], tuple(parts[1:]))
        case "clause":
            return _clause(syntax.Clause(*at, *parts))
        case "steps":
            return syntax.Sequence(*at, tuple(parts))
        case "let":
            if parts[1] != "=":
                raise parts[0].error('"let" gives a name to a value with "="')
            return syntax.Let(*at, parts[0], parts[2])
        case "var":
            if parts[1] != "=":
                raise parts[0].error('"var" gives a name its first value with "="')
            return syntax.Let(*at, parts[0], parts[2], can_change=True)
        case "amounts":
            return syntax.Amounts(*at, tuple(parts[::2]), tuple(parts[1::2]))
        case "exactly" | "between":
            return parts[0], parts[-1]
        case "at_least":
            return parts[0], None
        case "up_to":
            return None, parts[0]
    return _PLAIN_NODES[node.data](*at, *parts)


def _clause(clause: syntax.Clause) -> syntax.Clause:
    """In `for c in hand where it.cost > 1`, `it` is each of the hand, as after any `where`.

    A condition that uses the loop's own name is that of an `if`, so its `it` comes from outside.
    """
    text, things, condition = clause.source, clause.collection, clause.condition
    if condition is None or "where" not in text.value[things.end : condition.start]:
        return clause
    if "it" not in condition.outer_names or clause.name.name in condition.outer_names:
        return clause
    kept = syntax.Where(text, things.start, clause.end, things, condition, is_in_loop=True)
    return replace(clause, collection=kept, condition=None)


def _bracketed(inner: Expr, at: tuple[Text, int, int]) -> Expr:
    keeps_its_own_caret = isinstance(inner, Name | syntax.Attribute)
    return inner if keeps_its_own_caret else replace(inner, start=at[1], end=at[2])


_PLAIN_NODES: dict[str, Any] = {
    "string": syntax.Quoted,
    "unary": syntax.Unary,
    "binary": syntax.Binary,
    "conditional": syntax.Conditional,
    "where": syntax.Where,
    "index": syntax.Index,
    "assign": syntax.Assign,
    "if_step": syntax.IfStep,
    "result": syntax.Return,
}


def parse_expression(text: Text) -> Expr:
    return cast(Expr, _parse(text, "expression")[0])


def parse_several(text: Text) -> tuple[Expr, ...]:
    """Parse expressions with commas between them."""
    return cast(tuple[Expr, ...], _parse(text, "several")[0])


def parse_line(text: Text) -> Expr:
    """Parse one or more one-line steps."""
    return cast(Expr, _parse(text, "line")[0])


def parse_phrase(text: Text) -> tuple[tuple[Expr, ...], list[tuple[str, Expr]]]:
    """Parse `a, b to c` as what comes first, then each preposition with what follows it."""
    head, *rest = _parse(text, "phrase")
    return head, list(zip(rest[::2], rest[1::2], strict=True))


def parse_choice(text: Text) -> syntax.ChoicePhrase:
    if in_secret := _IN_SECRET.search(text.value):
        text = excerpt(text, 0, in_secret.start())
    marked, likeness = text.value, ""
    # Unmarked, the "2 cards" of "2 cards from hand" would read as an amount of goods.
    if head := _CHOICE_HEAD.match(text.value):
        (start, stop), likeness = head.span(1), head[2] or ""
        marked = f"{marked[:start]}{'¦':<{stop - start}}{marked[stop:]}"
    amount, name, sources, last, pattern, condition, if_possible = _parse(text, "choice", marked)
    if last is not None:
        numbers = syntax.Binary(text, sources[-1].start, last.end, sources[-1], "..", last)
        sources = (*sources[:-1], numbers)
    return syntax.ChoicePhrase(
        name,
        sources,
        condition,
        if_possible is not None,
        amount,
        likeness,
        pattern,
        bool(in_secret),
    )


def parse_binding(text: Text) -> tuple[Name, Expr]:
    name, collection = _parse(text, "binding")
    return name, collection


def parse_signature(text: Text) -> tuple[Name, tuple[Name, ...]]:
    name, *parameters = _parse(text, "signature")
    return name, tuple(parameters)


def outside_brackets(text: Text) -> str:
    """The text with whatever is in brackets or quotes blanked out, for finding its own keywords."""
    found, depth, position = [], 0, 0
    for mark in _QUOTED_OR_BRACKET.finditer(text.value):
        between = text.value[position : mark.start()]
        found += ["_" * len(between) if depth > 0 else between, "_" * len(mark[0])]
        depth, position = depth + (mark[0] in "([") - (mark[0] in ")]"), mark.end()
    return "".join(found) + text.value[position:]


def split(text: Text, separators: str = ";") -> list[Text]:
    """The parts between these characters, where they are in no brackets or quotes."""
    parts = re.finditer(
        rf"[^\s{separators}](?:[^{separators}]*[^\s{separators}])?", outside_brackets(text)
    )
    return [excerpt(text, *part.span()) for part in parts]


def excerpt(text: Text, start: int, end: int | None = None) -> Text:
    """A part of a text that still knows where it was written."""
    value = text.value[start:end]
    return replace(text, value=value, span=text.at(start), locate=lambda n: text.at(start + n))
