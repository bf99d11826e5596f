"""Finds what makes a Python game unrepeatable: `random`, the clock, and a set's order."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path

from kibitz.errors import Span
from kibitz.studio.design import CONFIG, parsed
from kibitz.studio.faults import Fault

_CHANCE = "is chance that the seed does not decide", "use the rng that Kibitz passes in"
_CLOCK = "reads the clock", "count turns or moves instead"
_BANNED = {
    **dict.fromkeys(("random", "secrets", "uuid", "numpy.random", "os.urandom"), _CHANCE),
    **dict.fromkeys(("time", "datetime"), _CLOCK),
}
_SET_METHODS = ("union", "intersection", "difference", "symmetric_difference", "copy")
_SET_OPERATORS = (ast.BitOr, ast.BitAnd, ast.BitXor, ast.Sub)
_IN_ANY_ORDER = ("sorted", "set", "frozenset", "len", "sum", "any", "all", "min", "max", "Counter")
_IN_ORDER = (
    *("list", "tuple", "iter", "enumerate", "zip", "map", "filter", "deque"),
    *("join", "extend", "fromkeys", "choice", "product", "combinations", "permutations"),
)


def faults(path: Path) -> Iterator[Fault]:
    tree = parsed(path)

    def fault(node: ast.expr | ast.stmt, message: str, fix: str) -> Fault:
        return Fault.at(Span(str(path), node.lineno, 1, ""), message, fix)

    for node, name in _modules_used(tree):
        for banned, (does, fix) in _BANNED.items():
            if f"{name}.".startswith(f"{banned}."):
                yield fault(node, f"{banned} {does}", fix)
    config = path.with_name(CONFIG)
    shared = _Sets(parsed(config).body).names if config.is_file() else set()
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    outer = _Sets(tree.body, shared)
    for scope in (outer, *(_Sets(function.body, outer.names) for function in functions)):
        for each in scope.taken_in_order():
            said = "this goes through a set, whose order changes from one run to the next"
            yield fault(each, said, "put sorted(...) round it")


def _modules_used(tree: ast.Module) -> Iterator[tuple[ast.expr | ast.stmt, str]]:
    aliases: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            aliases |= {each.asname or each.name: each.name for each in node.names}
            yield from ((node, each.name) for each in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((node, f"{node.module}.{each.name}") for each in node.names)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            module = aliases.get(node.value.id)
            if module and module not in _BANNED:
                yield node, f"{module}.{node.attr}"


def _called(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "id", None) or getattr(function, "attr", ""))


class _Sets:
    """The sets in one function or module. A name counts if it is only ever given sets."""

    def __init__(self, body: list[ast.stmt], outer: set[str] | None = None) -> None:
        self._nodes: list[ast.AST] = []
        waiting: list[ast.AST] = list(body)
        while waiting:
            if not isinstance(node := waiting.pop(), ast.FunctionDef):
                self._nodes.append(node)
                waiting += ast.iter_child_nodes(node)
        given: dict[str, list[ast.expr]] = {}
        for node in self._nodes:
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    given.setdefault(ast.unparse(target), []).append(node.value)
        self.names = (outer or set()) - given.keys()
        for _ in given:  # one may be made from another
            self.names |= {name for name, values in given.items() if all(map(self.is_set, values))}

    def is_set(self, node: ast.AST) -> bool:
        match node:
            case ast.Set() | ast.SetComp():
                return True
            case ast.BinOp(left=left, op=op, right=right) if isinstance(op, _SET_OPERATORS):
                return any(self.is_set(side) or _called(side) == "keys" for side in (left, right))
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in _SET_METHODS:
                return self.is_set(owner)
            case ast.Call():
                return _called(node) in ("set", "frozenset")
        is_named = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        return is_named and ast.unparse(node).removeprefix("config.") in self.names

    def taken_in_order(self) -> Iterator[ast.expr]:
        calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        # With a key, the order decides between equals.
        keyed = [c for c in calls if any(each.arg == "key" for each in c.keywords)]
        harmless = {
            a for c in calls if _called(c) in _IN_ANY_ORDER and c not in keyed for a in c.args
        }
        for node in self._nodes:
            taken: list[ast.expr] = []
            if isinstance(node, ast.For):
                taken = [node.iter]
            elif isinstance(node, ast.ListComp | ast.DictComp | ast.GeneratorExp):
                taken = [each.iter for each in node.generators]
            elif isinstance(node, ast.List | ast.Tuple):
                taken = [each.value for each in node.elts if isinstance(each, ast.Starred)]
            elif isinstance(node, ast.Call) and (_called(node) in _IN_ORDER or node in keyed):
                taken = node.args
            elif isinstance(node, ast.Call) and _called(node) == "pop" and not node.args:
                taken = [getattr(node.func, "value", node.func)]
            if node not in harmless:
                yield from filter(self.is_set, taken)
