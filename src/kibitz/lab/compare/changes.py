"""What differs between two versions of the rules, by the designer's own names for things."""

from __future__ import annotations

import ast
import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kibitz.bitsets import members_of
from kibitz.language import forms
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.prose import without_prose
from kibitz.language.reader import read_rules
from kibitz.runtime.game import Game, Module

_WHOLE = ("flow", "scoring", "repetition")
_BY_ENTRY = {
    **{"containers": "container", "variables": "variable", "definitions": "definition"},
    **{"procedures": "procedure", "actions": "action", "strategies": "strategy"},
}
_AS_KINDS = ("kinds", "table", "each", "copies", "properties")  # these show in the kinds made

Outline = dict[str, tuple[str, ...]]  # each named part of the rules, as lines of text


@dataclass(frozen=True)
class RuleChange:
    what: str
    before: tuple[str, ...] | None  # None for a thing that was not there
    after: tuple[str, ...] | None

    def lines(self) -> list[str]:
        if self.before is None or self.after is None:
            verb, body = ("added", self.after) if self.before is None else ("removed", self.before)
            if body and len(body) == 1:
                return [f"{self.what}: {verb} ({body[0]})"]
            return [f"{self.what}: {verb}", *(f"    {line}" for line in body or ())]
        if len(self.before) == len(self.after) == 1 and len(self.before[0] + self.after[0]) < 60:
            return [f"{self.what}: {self.before[0]} -> {self.after[0]}"]
        diff = list(difflib.unified_diff(self.before, self.after, n=1, lineterm=""))[3:]
        shown = ("  ..." if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in diff)
        return [f"{self.what}:", *(f"  {line}" for line in shown)]


def changes(old: Game, new: Game) -> list[RuleChange]:
    if old.has_rules != new.has_rules:
        ways = ("a rules file",), ("a Python module",)
        return [RuleChange("written as", *(ways[not each.has_rules] for each in (old, new)))]
    before, after = _outline(old), _outline(new)
    found = [
        RuleChange(what, before.get(what), after.get(what))
        for what in before | after
        if before.get(what) != after.get(what)
    ]
    # A new card is one change, not one for each of its cells.
    whole = tuple(f"{each.what}." for each in found if None in (each.before, each.after))
    found = [_with_cells(each, before | after) for each in found if not each.what.startswith(whole)]
    if not found and old.fingerprint != new.fingerprint:
        found.append(RuleChange("the order of the entries", (old.fingerprint,), (new.fingerprint,)))
    return found


def _with_cells(change: RuleChange, outline: Outline) -> RuleChange:
    if change.before or change.after:
        return change
    prefix = f"{change.what}."
    cells = (
        f"{k.removeprefix(prefix)} {v[0]}" for k, v in outline.items() if v and k.startswith(prefix)
    )
    body = tuple(filter(None, [", ".join(cells)]))
    return RuleChange(change.what, *((None, body) if change.before is None else (body, None)))


def _outline(game: Game) -> Outline:
    outline: Outline = {name: (value,) for name, value in game.numbers.items()}
    outline["move cap"] = (str(game.move_cap),)
    outline["player counts"] = (", ".join(map(str, game.player_counts)),)
    outline["seats"] = (", ".join(game.seat_names),)
    if game.module:
        return outline | dict(_code(game, game.module))
    return outline | dict(_kinds(game)) | dict(_maps(game)) | dict(_sections(game.source.path))


def _kinds(game: Game) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Outline each kind and its cells, named as `--set` names them."""
    for kind in game.rules.catalog.kinds:
        cells = {key: text.value for key, text in kind.properties.items()}
        cells |= {"copies": str(kind.copies), "tags": ", ".join(sorted(kind.tags))}
        cells |= {key: text.value for key, (text, _) in kind.effects.items()}
        name = f"{kind.component.name}[{kind.name}]"
        yield name, ()
        yield from ((f"{name}.{key}", (" ".join(v.split()),)) for key, v in cells.items() if v)


def _maps(game: Game) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Outline the cells and links that come from tables, which the file's own text lacks."""
    for board in (each for each in game.rules.boards.values() if each.tables):
        for layer in board.layers.values():
            for n, cell in enumerate(layer.cells):
                name = f"{board.name}[{cell}]"
                yield name, ()
                yield from ((f"{name}.{k}", (v[n],)) for k, v in layer.properties.items() if v[n])
                if not board.places and "links" not in board.layers:
                    near = sorted(board.cells[each] for each in members_of(board.neighbours[n]))
                    yield f"{name}.links", (", ".join(near),)


def _sections(path: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    sections = without_prose(read_rules(path))
    for key, node in forms.entries(sections.get("components"), "components"):
        yield f"component {key.value}", tuple(_written(node, _AS_KINDS)) or ("plain",)
    for section, noun in _BY_ENTRY.items():
        for key, node in forms.entries(sections.get(section), section):
            yield f"{noun} {key.value}", tuple(_written(node)) or ("plain",)
    for section in _WHOLE:
        if section in sections:
            yield section, tuple(_written(sections[section]))


def _written(node: Node, without: tuple[str, ...] = ()) -> list[str]:
    """Write a node as YAML in one layout, so that spacing and comments make no difference."""
    if isinstance(node, Text):
        return [" ".join(node.value.split())]
    lines: list[str] = []
    if isinstance(node, Fields):
        for key, value in node.values.items():
            inner = _written(value) if key not in without else []
            if isinstance(value, Text):
                lines += [f"{key}: {line}" for line in inner]
            elif inner:
                lines += [f"{key}:", *(f"  {line}" for line in inner)]
        return lines
    for item in node.items:
        lines += [f"{'  ' if n else '- '}{line}" for n, line in enumerate(_written(item))]
    return lines


def _code(game: Game, module: Module) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each function and class of the game's own files, and each file's other statements."""
    constants = {name.partition("[")[0] for name in game.numbers}
    for file, source in module.lines.items():
        where = "" if file == str(module.path) else f" in {Path(file).name}"
        rest: list[str] = []
        for statement in ast.parse("\n".join(source).removeprefix("\ufeff")).body:
            lines = ast.unparse(statement).splitlines()
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                sort = "class" if isinstance(statement, ast.ClassDef) else "function"
                yield f"{sort} {statement.name}{where}", tuple(lines)
            elif not _is_shown_elsewhere(statement, constants):
                rest += lines
        if rest:
            yield f"other statements{where}", tuple(rest)


def _is_shown_elsewhere(statement: ast.stmt, constants: set[str]) -> bool:
    """Whether a statement only sets constants, which are listed by their values."""
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return (
        isinstance(statement, ast.Assign | ast.AnnAssign) and bool(stored) and stored <= constants
    )
