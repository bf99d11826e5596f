"""A game's numbers and actions, and where each is written, in a rules file or in Python."""

from __future__ import annotations

import ast
import bisect
import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from kibitz.errors import Problem, RulesError, Span
from kibitz.lab.actions import verb
from kibitz.language import forms, syntax
from kibitz.language.nodes import Fields
from kibitz.language.reader import read_rules
from kibitz.runtime import loading
from kibitz.runtime.files import files_of
from kibitz.runtime.game import Game
from kibitz.runtime.loading import at_every_count
from kibitz.runtime.plain_data import plain

CONFIG = "config.py"
NOT_TUNABLE = ("PLAYER_COUNTS", "TITLE", "MOVE_CAP", "PERFECT_INFORMATION")

_GAMES_TO_FIND_ACTIONS = 20
_EXACT = Fraction | Decimal


@dataclass(frozen=True)
class DesignNumber:
    span: Span
    is_used: bool  # by the rules, or by a number that they use
    made_from: frozenset[str]  # other numbers
    why: str = ""  # a Python game keeps this and the next in its notes
    internal: bool = False


class Design:
    """What the gates and the rulebook know of a game. `games` are it at each player count."""

    numbers: dict[str, DesignNumber]
    actions: dict[str, Span]  # those that players need to be told of
    all_actions: set[str]
    names: set[str]  # all that a note may be about

    def __init__(self, games: Sequence[Game]) -> None:
        self.games, self.game, self.path = games, games[0], games[0].source.path

    @staticmethod
    def of(games: Sequence[Game]) -> Design:
        return RulesDesign(games) if games[0].has_rules else ModuleDesign(games)

    @staticmethod
    def load(path: Path) -> Design:
        return Design.of(at_every_count(loading.load(path)))

    def with_sources(self, names: Iterable[str]) -> set[str]:
        """These numbers, and all that they are worked out from."""
        return _closure(names, {name: each.made_from for name, each in self.numbers.items()})


def _closure(names: Iterable[str], sources: dict[str, frozenset[str]]) -> set[str]:
    found = set(names) & sources.keys()
    while more := {each for name in found for each in sources[name]} & sources.keys() - found:
        found |= more
    return found


class RulesDesign(Design):
    def __init__(self, games: Sequence[Game]) -> None:
        super().__init__(games)
        rules, self.document = self.game.rules, read_rules(self.path)
        written = forms.entries(self.document.values.get("numbers"), "numbers")
        sources = {key.value: self.constants("numbers", key.value) for key, _ in written}
        declaring = (
            *("game", "components", "containers", "variables", "scoring", "repetition"),
            *("goods", "sides", "patterns"),
        )
        effects = [(kind.effects, kind.abilities, kind.formulas) for kind in rules.catalog.kinds]
        stores = [
            (each.start, each.refill_from, each.pays_to) for each in rules.containers.values()
        ]
        states = [each.state for each in rules.catalog.components.values()]
        parts = self.rule_steps(), effects, stores, states
        named = {each.name for each in syntax.within(parts) if isinstance(each, syntax.Name)}
        used = _closure(named.union(*map(self.constants, declaring)), sources)
        self.numbers = {
            name: DesignNumber(key.span, name in used, sources[name], each.why, each.internal)
            for (key, _), (name, each) in zip(written, rules.numbers.items(), strict=True)
        }
        self.actions = {name: a.span for name, a in rules.actions.items() if not a.internal}
        self.all_actions = set(rules.actions)
        self.names = {*rules.numbers, *rules.actions, *rules.containers, *rules.variables}
        self.names |= {*rules.definitions, *rules.procedures, *rules.catalog.classes}
        self.names |= {*rules.goods, *rules.patterns}
        self.names |= {"flow", "scoring"}

    def rule_steps(self) -> object:
        """The steps and expressions of the rules themselves, without those on cards."""
        rules = self.game.rules
        definitions = [each for each in rules.definitions.values() if not each.aside]
        actions = [(each.when, each.steps) for each in rules.actions.values()]
        starts = [each.start for each in rules.variables.values()]
        return definitions, rules.procedures, actions, rules.flow, rules.scoring, starts

    def constants(self, *keys: str) -> frozenset[str]:
        """The numbers that are worked out before the game starts, under these keys of the file."""

        def is_under(span: Span) -> bool:
            if span.cell:
                return keys == ("components",)
            node = self.document
            for key in keys:
                starts = [(each.span.line, each.span.column) for each in node.keys.values()]
                if list(node.keys)[bisect.bisect(starts, (span.line, span.column)) - 1] != key:
                    return False
                inner = node.values[key]
                node = inner if isinstance(inner, Fields) else node
            return True

        uses = (use for game in self.games for use in game.rules.constants)
        return frozenset(use.name for use in uses if is_under(use.span))


class ModuleDesign(Design):
    """The design of a Python game, whose numbers are the constants of `config.py`."""

    def __init__(self, games: Sequence[Game]) -> None:
        super().__init__(games)
        self.config = self.path.with_name(CONFIG)
        trees = {path: parsed(path) for path in modules_of(self.path)}
        spans, sources, named = {}, {}, set[str]()
        for path, tree in trees.items():
            for statement in tree.body:
                made = assigned(statement) if path.name == CONFIG else []
                named |= set() if made else _names_read(statement)
                for name in made:
                    spans[name] = Span(str(self.config), statement.lineno, 1, "")
                    sources[name] = frozenset(_names_read(statement))
        used = _closure(named, sources)
        self.numbers = {
            name: DesignNumber(span, name in used, sources[name])
            for name, span in spans.items()
            if name[0] != "_"
        }

    @cached_property
    def values(self) -> dict[str, Any]:
        """Each constant that is data, and each entry of those that are tables."""
        assert self.game.module
        namespace, found = self.game.module.namespace, {}
        for name in self.numbers:
            with contextlib.suppress(TypeError, RecursionError):
                value = namespace.get(name)
                found[name] = value = str(value) if isinstance(value, _EXACT) else plain(value)
                if isinstance(value, dict):
                    found |= {f"{name}[{key}]": each for key, each in value.items()}
        return found

    @property
    def tables(self) -> dict[str, dict[str, dict[str, Any]]]:
        """The constants with a row of cells for each name, as a card table has."""
        dicts = (
            (n, v) for n, v in self.values.items() if n in self.numbers and isinstance(v, dict)
        )
        return {n: v for n, v in dicts if v and all(isinstance(row, dict) for row in v.values())}

    @cached_property
    def actions(self) -> dict[str, Span]:  # type: ignore[override]
        """The actions in the module's `all_actions`, or else those that random games meet."""
        moves, chooser = list(self.game.answer_names), Random(0)
        for seed in range(0 if moves else _GAMES_TO_FIND_ACTIONS):
            with contextlib.suppress(RulesError):  # which is for `check` to report
                state = self.game.start(seed)
                while not state.over:
                    moves += state.moves()
                    state = state.answer(chooser.choice(state.answers()))
        offering = (
            node.lineno
            for node in parsed(self.path).body
            if isinstance(node, ast.FunctionDef) and node.name == "legal_actions"
        )
        # A move that is only a cell or a number has no name to explain.
        named = (name for name in map(verb, moves) if name.replace("_", "").isalpha())
        return dict.fromkeys(named, Span(str(self.path), next(offering, 1), 1, ""))

    @cached_property
    def names(self) -> set[str]:  # type: ignore[override]
        functions = (n.name for n in parsed(self.path).body if isinstance(n, ast.FunctionDef))
        cells = (name.partition("[")[2].partition("]")[0] for name in self.game.numbers)
        found = {*self.numbers, *self.all_actions, *functions, *filter(None, cells)}
        return found | {"flow", "scoring"}

    @cached_property
    def all_actions(self) -> set[str]:  # type: ignore[override]
        """Every possible action. Without `all_actions`, any quoted word could be one."""
        nodes = (node for path in modules_of(self.path) for node in ast.walk(parsed(path)))
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
        guesses = () if self.game.answer_names else (text.partition(" ")[0] for text in texts)
        return {*self.actions, *guesses}


def modules_of(game: Path) -> list[Path]:
    found = files_of(game.resolve())
    inside = (game.parent / path.relative_to(game.resolve().parent) for path in found)
    return [path for path in inside if path.suffix == ".py" and path.is_file()]


def parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except (SyntaxError, ValueError) as error:
        span = Span(str(path), getattr(error, "lineno", None) or 1, 1, "")
        said = getattr(error, "msg", error)
        raise RulesError([Problem(f"this is not valid Python: {said}", span)]) from None


def assigned(statement: ast.stmt) -> list[str]:
    """The constants that a statement sets, other than those that tell Kibitz about the game."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    stored = (
        node.id
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    return [name for name in stored if name.isupper() and name not in NOT_TUNABLE]


def _names_read(statement: ast.stmt) -> set[str]:
    return {
        node.id if isinstance(node, ast.Name) else node.attr
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
    }
