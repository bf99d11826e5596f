"""Finds numerals in the rules that should be named, so that they can be explained and swept."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from kibitz.errors import Span
from kibitz.language import forms, syntax
from kibitz.language.nodes import Fields
from kibitz.studio.design import (
    CONFIG,
    NOT_TUNABLE,
    Design,
    RulesDesign,
    assigned,
    modules_of,
    parsed,
)
from kibitz.studio.faults import Fault
from kibitz.studio.pages import read_text

_MARK = re.compile(r"(?:^|\s)# fixed: *\S")
_OR_MARK = 'if it can never change, say why in a comment "# fixed: ..."'
_PLAIN = (0, 1)
_BOUND = re.compile(r"\bmax_depth: *$")  # for the compiler, and no rule


def faults(design: Design) -> Iterator[Fault]:
    if isinstance(design, RulesDesign):
        found = {design.path: list(_in_rules(design))}
        fix = f'name it under "numbers", with its reason; {_OR_MARK}'
    else:
        found = {p: list(_in_module(p)) for p in modules_of(design.path)}
        fix = f"make it an upper-case constant of {CONFIG}; {_OR_MARK}"
    for path, numerals in found.items():
        marked = set(_marked_lines(path))
        for text, span in numerals:
            if span.line not in marked:
                yield Fault.at(span, f"{text} is a bare number", fix)


def _marked_lines(path: Path) -> Iterator[int]:
    """The lines under a "# fixed:" comment: its own or the next, and those indented below."""
    depth, is_waiting = None, False
    for number, line in enumerate(read_text(path).split("\n"), 1):
        code, indent = line.strip(), len(line) - len(line.lstrip())
        if not code or code.startswith("#"):
            is_waiting |= bool(_MARK.search(line))
            continue
        if depth is None or indent <= depth:
            depth = indent if is_waiting or _MARK.search(line) else None
        is_waiting = False
        if depth is not None:
            yield number


def _in_rules(design: RulesDesign) -> Iterator[tuple[str, Span]]:
    sizes = [
        forms.as_expression(node.values[key], key)
        for _, node in forms.entries(design.document.values.get("containers"), "containers")
        for key in ("limit", "size")
        if isinstance(node, Fields) and key in node.values
    ]
    expressions = list(syntax.within((design.rule_steps(), sizes)))
    halving = [e.right for e in expressions if isinstance(e, syntax.Binary) and e.op in ("/", "%")]
    indexes = [index for e in expressions if isinstance(e, syntax.Index) for index in e.indexes]
    for each in expressions:
        is_a_bound = _BOUND.search(each.span.text[: each.span.column - 1])
        if isinstance(each, syntax.Numeral) and each.value not in _PLAIN and not is_a_bound:
            if each not in indexes and not (each.value == 2 and each in halving):
                yield each.text, each.span


def _in_module(path: Path) -> Iterator[tuple[str, Span]]:
    tree, plain = parsed(path), set[ast.AST]()
    for statement in filter(assigned, tree.body if path.name == CONFIG else ()):
        plain.update(ast.walk(statement))
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mod(), right=ast.Constant(value=2)):
                plain.add(node.right)
            case ast.Subscript(slice=ast.Constant() | ast.UnaryOp()):
                plain.update(ast.walk(node.slice))
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                plain.update(ast.walk(node) if name in NOT_TUNABLE else ())
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            if node.value not in _PLAIN and node not in plain:
                yield repr(node.value), Span(str(path), node.lineno, 1, "")
