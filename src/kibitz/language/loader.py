"""Reading a document into `Rules`, section by section, with every independent mistake reported."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from kibitz.errors import Problem, RulesError, Span, suggest_or_list
from kibitz.language import forms, model, parser
from kibitz.language.column_types import settle_types
from kibitz.language.column_uses import columns_read_by_value
from kibitz.language.components import Catalog
from kibitz.language.declaration_reader import DeclarationReader
from kibitz.language.fixes import Fix
from kibitz.language.implied import declare_implied
from kibitz.language.model import Rules
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.planes import read_planes
from kibitz.language.scenarios import read_scenario
from kibitz.language.scoring import read_scoring, read_scoring_text
from kibitz.language.sections import (
    LATER,
    PLAY,
    RESULT,
    VERSION,
    Sections,
    Vocabulary,
    refuse_repeat,
)
from kibitz.language.story import read_story
from kibitz.language.strategies import read_strategy

_ASIDE = ("strategies", "invariants", "scenarios", "table", "planes", "story")
_GAME_KEYS = ("name", "players", "move_cap", "position", "text", "credit")


def load_rules(
    document: Fields,
    folder: Path,
    vocabulary: Vocabulary,
    players: int | None = None,
    overrides: Mapping[str, str] | None = None,
    *,
    lenient: bool = False,
) -> Rules:
    """Read a rules file.

    With `lenient`, doubtful card cells are taken at face value, not refused.
    """
    _check_version(document)
    problems = forms.Problems()
    with problems.caught():
        keys = ("grim", "game", "numbers", *PLAY, *LATER, *RESULT, *_ASIDE)
        forms.as_fields(document, "a rules file", keys, needs=("game", "flow"))
    with problems.caught():
        game = forms.as_fields(document.values.get("game", document), '"game"')
        if "game" in document.values:
            forms.as_fields(game, '"game"', _GAME_KEYS, needs=("name", "players"))
    problems.raise_any()
    file = Sections(document, problems, vocabulary)
    file.usage.lenient = lenient
    declarations = DeclarationReader(file, game, folder, players, dict(overrides or {}))
    rules = declarations.rules()
    behaviour = _BehaviourReader(file, declarations.numbers)
    behaviour.read(rules, game)
    behaviour.check_names(rules)
    problems.raise_any()
    settle_types(rules)
    declare_implied(rules)
    _count_as_read(rules, columns_read_by_value(rules))
    if "story" in document.values:  # last, so that nothing above can rest on it
        read_story(document.values["story"], rules, problems)
        problems.raise_any()
    rules.lenient = lenient
    points = [each.points for each in rules.boards.values() if each.points]
    whole = forms.plain(document), _cells(rules.catalog), *["lenient"] * lenient, *points
    rules.digest = forms.hash_of(rules.fingerprint, *whole)
    return rules


def _check_version(document: Fields) -> None:
    if "grim" not in document.values:
        raise RulesError(f'a rules file starts with "grim: {VERSION}"', document.span)
    version = forms.as_text(document.values["grim"], '"grim"')
    if version.value != str(VERSION):
        message = f'this Kibitz reads "grim: {VERSION}"; "{version.value}" may need a newer one'
        raise RulesError(message, version.span)


class _BehaviourReader:
    """Reads what happens in a game, into rules that have their declarations."""

    def __init__(self, file: Sections, numbers: Numbers) -> None:
        self.file, self.numbers = file, numbers

    def read(self, rules: Rules, game: Fields) -> None:
        caught = self.file.problems.caught
        self._define(rules, self.file.entries("definitions"))
        for key, node in self.file.entries("procedures"):
            with caught():
                name, parameters = parser.parse_signature(key)
                refuse_repeat(name.name, rules.procedures, key.span)
                steps = self.file.steps.steps(node)
                rules.procedures[name.name] = model.Procedure(name, parameters, steps)
        for key, node in self.file.entries("actions"):
            with caught():
                rules.actions[key.value] = self._action(key, node)
        rules.flow = self.file.steps.steps(self.file.sections["flow"])
        with caught():
            if "scoring" in self.file.sections:
                rules.scoring = read_scoring(self.file.sections["scoring"], self.numbers)
                rules.scoring_text = read_scoring_text(self.file.sections["scoring"])
        # Ties are broken only where there is a winner, so the range is there for the solo game.
        if rules.scoring.range and rules.scoring.tie_breaks and rules.players > 1:
            rules.scoring = replace(rules.scoring, range=None)
            rules.fixes.add(Fix.SOLO_RANGE)
        with caught():
            rules.repetition = self._repetition(self.file.sections.get("repetition"))
        for key, node in self.file.entries("strategies"):
            with caught():
                rules.strategies[key.value] = read_strategy(
                    rules, key, node, lambda own: self._define(rules, own, aside=True)
                )
        if "planes" in self.file.sections:
            with caught():
                node = self.file.sections["planes"]
                rules.planes = read_planes(
                    node, rules.network_board, self.numbers, self.file.problems
                )
        for key, node in self.file.entries("scenarios"):
            with caught():
                rules.scenarios += (read_scenario(key, node, self.numbers),)
        for node in forms.as_items(self.file.sections.get("invariants", Items((), game.span))):
            with caught():
                rules.invariants += (_invariant(node),)
        with caught():
            rules.credit = forms.optional_text(game, "credit")
            if "text" in game.values:
                rules.text = forms.as_template(game.values["text"], '"text"')
            if "position" in game.values:
                rules.position_format = forms.as_template(game.values["position"], '"position"')
        for text in (rules.text, *(action.text for action in rules.actions.values())):
            with caught():
                rules.fill(text)
        known = [*rules.variables, "turn", "ignored", *rules.boards]
        for part in rules.position_format:
            if not isinstance(part, str) and part.text not in known:
                message = (
                    f'a position has no field "{part.text}"{suggest_or_list(part.text, known)}'
                )
                self.file.problems.found.append(Problem(message, part.span))

    def _action(self, key: Text, node: Node) -> model.Action:
        name = forms.as_name(key, "an action's name").name
        if isinstance(node, Items):
            node = Fields({"steps": node}, node.span)
        keys = ("steps", "when", "pass", "ends_turn", "notation", "text", "internal")
        values = forms.as_fields(node, f'the action "{name}"', keys).values
        return model.Action(
            name,
            key.span,
            self.file.steps.steps(values["steps"]) if "steps" in values else (),
            forms.as_expression(values["when"], '"when"') if "when" in values else None,
            "pass" in values and forms.as_flag(values["pass"], '"pass"'),
            "ends_turn" in values and forms.as_flag(values["ends_turn"], '"ends_turn"'),
            forms.as_template(values["notation"], '"notation"') if "notation" in values else None,
            forms.as_template(values["text"], '"text"') if "text" in values else (),
            "internal" in values and forms.as_flag(values["internal"], '"internal"'),
        )

    def _repetition(self, node: Node | None) -> model.Repetition | None:
        if node is None:
            return None
        values = forms.as_fields(node, '"repetition"', ("same", "remember"), needs=("same",)).values
        remember = 128
        if "remember" in values:
            remember = self.numbers.whole(values["remember"], '"remember"', 1, 4096)
        return model.Repetition(forms.as_expressions(values["same"], '"same"'), remember)

    def _define(
        self, rules: Rules, entries: list[tuple[Text, Node]], *, aside: bool = False
    ) -> None:
        for key, node in entries:
            with self.file.problems.caught():
                name, parameters = parser.parse_signature(key)
                refuse_repeat(name.name, rules.definitions, key.span)
                value = forms.as_expression(node, "a definition")
                rules.definitions[name.name] = model.Definition(name, parameters, value, aside)

    def check_names(self, rules: Rules) -> None:
        """Refuse a name that shadows another."""
        later = self.file.vocabulary.later
        taken = {name: "built in" for name in self.file.vocabulary.names if name not in later}
        declared: list[tuple[str, str, Span]] = [
            *((key.value, "a number", key.span) for key, _ in self.file.entries("numbers")),
            *((c.name, "a container", c.span) for c in rules.containers.values()),
            *((v.name, "a variable", v.span) for v in rules.variables.values()),
            *((good, "a good", holding.span) for good, holding in rules.goods.items()),
            *((n, "a definition", d.name.span) for n, d in rules.definitions.items()),
        ]
        for name, what, span in declared:
            is_function = name in rules.definitions and rules.definitions[name].parameters
            if is_function and name in self.file.vocabulary.functions and name not in later:
                taken[name] = "a built-in function"
            if name in taken:
                self.file.problems.found.append(Problem(f'"{name}" is already {taken[name]}', span))
            taken[name] = what
        for key, _ in self.file.entries("patterns"):
            if key.value in rules.definitions or key.value in self.file.vocabulary.functions:
                self.file.problems.found.append(
                    Problem(f'"{key.value}" is already a function', key.span)
                )
        for name, procedure in rules.procedures.items():
            if name in self.file.steps.parts:
                message = f'"{name}" is already a built-in step'
                self.file.problems.found.append(Problem(message, procedure.name.span))


def _invariant(node: Node) -> model.Invariant:
    if not isinstance(node, Fields) or "match" in node.values:
        return model.Invariant(forms.as_expression(node, "an invariant"))
    fields = forms.as_fields(node, "an invariant", ("that", "else"), needs=("that",))
    that = forms.as_expression(fields.values["that"], '"that"')
    return model.Invariant(that, forms.optional_text(fields, "else"))


def _count_as_read(rules: Rules, columns: set[str]) -> None:
    """Note that the rules read these columns, and take their cells into the fingerprint."""
    usage, kinds = rules.catalog.usage, rules.catalog.kinds
    if unnamed := sorted(columns - usage.words):
        cells = [[forms.plain(kind.properties.get(name)) for kind in kinds] for name in unnamed]
        rules.fingerprint = forms.hash_of(rules.fingerprint, cells)[: len(rules.fingerprint)]
    usage.properties |= columns
    rules.unread -= columns


def _cells(catalog: Catalog) -> list[dict[str, str]]:
    """Every kind's cells, read by a rule or not, since all reach encoders and strategies."""
    return [catalog.properties(kind) for kind in catalog.kinds]
