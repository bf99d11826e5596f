"""Reading a document into `Rules`, section by section, with every independent mistake reported."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from kibitz.errors import KibitzError, Problem, RulesError, Span, suggest, suggest_or_list
from kibitz.language import containers, forms, growing, model, parser, tile_boards
from kibitz.language.abilities import AbilityReader
from kibitz.language.boards import Board
from kibitz.language.cell_properties import respell
from kibitz.language.column_types import settle_types
from kibitz.language.column_uses import columns_read_by_value
from kibitz.language.component_reader import ComponentReader
from kibitz.language.components import Catalog
from kibitz.language.display import Display, hide_notes, read_display
from kibitz.language.fixes import Fix
from kibitz.language.goods import cost_columns, find_bundles, read_holdings, with_hidden_goods
from kibitz.language.implied import OFFERED, TRADER, WANTED, declare_implied
from kibitz.language.model import Rules
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.numbers import Numbers, player_counts, show_number
from kibitz.language.patterns import read_pattern
from kibitz.language.planes import read_planes
from kibitz.language.prose import without_prose
from kibitz.language.scenarios import read_scenario
from kibitz.language.scoring import read_scoring
from kibitz.language.seats import MAX_PLAYERS, SEAT_LABELS
from kibitz.language.sides import check_hidden_sides, hidden_sides_in, read_sides
from kibitz.language.steps import StepReader, Syntax
from kibitz.language.strategies import read_strategy
from kibitz.language.usage import WordUsage, words_in
from kibitz.language.variables import columns_kept_per, read_variable

Declared = TypeVar("Declared", bound=model.Indexed)

VERSION = 1
MOVE_CAP = 5000

_PLAY = ("components", "containers", "variables", "definitions", "procedures", "actions", "flow")
_RESULT = ("scoring", "repetition")
_LATER = ("goods", "sides", "patterns")  # a fingerprint takes these in only where they are given
_ASIDE = ("strategies", "invariants", "scenarios", "table", "planes")
_GAME_KEYS = ("name", "players", "move_cap", "position", "text", "credit")


@dataclass(frozen=True)
class Vocabulary:
    """The steps, functions and built-in names that the parts offer."""

    steps: Mapping[str, Syntax]
    functions: Collection[str]
    names: Collection[str]
    later: Collection[str]  # those added since the first release, which give way to a file's own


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
        keys = ("grim", "game", "numbers", *_PLAY, *_LATER, *_RESULT, *_ASIDE)
        forms.as_fields(document, "a rules file", keys, needs=("game", "flow"))
    with problems.caught():
        game = forms.as_fields(document.values.get("game", document), '"game"')
        if "game" in document.values:
            forms.as_fields(game, '"game"', _GAME_KEYS, needs=("name", "players"))
    problems.raise_any()
    reader = _Sections(document, problems, vocabulary)
    reader.usage.lenient = lenient
    rules = reader.declarations(game, folder, players, dict(overrides or {}))
    reader.behaviour(rules, game)
    reader.check_names(rules)
    problems.raise_any()
    settle_types(rules)
    declare_implied(rules)
    _count_as_read(rules, columns_read_by_value(rules))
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


def _seats(game: Fields, wanted: int | None) -> tuple[tuple[int, ...], tuple[str, ...]]:
    node = game.values["players"]
    words = forms.as_words(node, '"players"')
    names: tuple[str, ...] = ()
    if len(words) > 1 and not words[0].value[:1].isdigit():
        names = tuple(dict.fromkeys(forms.as_name(word, "a seat's name").name for word in words))
        counts = [len(names)]
        for seat, word in enumerate(words):
            others = [label for n, label in enumerate(SEAT_LABELS) if n != seat]
            if word.value.lower() in (*others, *(each.value.lower() for each in words[:seat])):
                raise RulesError(f'"{word.value}" already names another seat', word.span)
    else:
        counts = sorted({count for word in words for count in player_counts(word)})
    if not counts or counts[0] < 1 or counts[-1] > MAX_PLAYERS:
        raise RulesError(f"a game has from 1 to {MAX_PLAYERS} players", node.span)
    players = counts[0] if wanted is None else wanted
    if players not in counts:
        allowed = ", ".join(map(str, counts[:-1])) + " or " * (len(counts) > 1) + str(counts[-1])
        name = forms.optional_text(game, "name")
        raise RulesError(f"{name} is for {allowed} players, not {players}", node.span)
    return tuple(counts), names or SEAT_LABELS[:players]


class _Sections:
    numbers: Numbers

    def __init__(self, document: Fields, problems: forms.Problems, vocabulary: Vocabulary) -> None:
        self.document, self.sections = document, document.values
        self.ruling = without_prose(document)
        self.usage = WordUsage()
        self.problems, self.vocabulary = problems, vocabulary
        procedures = self._names("procedures")
        own = set(vocabulary.later).intersection(procedures)
        parts = {name: part for name, part in vocabulary.steps.items() if name not in own}
        self.steps = StepReader(parts, problems, procedures)

    def entries(self, section: str) -> list[tuple[Text, Node]]:
        with self.problems.caught():
            return forms.entries(self.sections.get(section), f'"{section}"')
        return []

    def declarations(
        self, game: Fields, folder: Path, players: int | None, overrides: dict[str, str]
    ) -> Rules:
        counts, seats = _seats(game, players)
        numbers = self.numbers = Numbers(len(seats))
        for key, node in self.entries("numbers"):
            with self.problems.caught():
                numbers.declare(key, node, overrides)
        self.problems.raise_any()
        boards = containers.find_boards(
            self.sections.get("containers"), numbers, seats, folder, self.problems
        )
        cells = {key: value for key, value in overrides.items() if key not in numbers.named}
        unused = dict(cells)
        # A column that only the display hints mention is still one that no rule reads.
        ruling = {k: v for k, v in self.ruling.items() if k not in ("table", "scenarios")}
        mentioned = words_in(json.dumps(forms.plain(Fields(ruling, game.span)), ensure_ascii=False))
        kept = [node for part in ("containers", "variables") for _, node in self.entries(part)]
        axes = columns_kept_per(kept)
        spaces = (
            sum(growing.UNLIMITED_COPIES if b.grows else len(b.cells) for b in boards.values()) or 1
        )
        holdings = read_holdings(self.sections.get("goods"), numbers, self.problems)
        self.sections = with_hidden_goods(self.sections, holdings.values())
        held_in = hidden_sides_in(self.sections.get("sides"))
        goods = list(dict.fromkeys(good for each in holdings.values() for good in each.goods))
        costs = {column for good in goods for column in cost_columns(good)}
        axes |= {"side"} if held_in else set()
        self.usage.words |= mentioned | axes | costs
        self.usage.scan(Fields({k: v for k, v in self.ruling.items() if k != "table"}, game.span))
        for value in cells.values():
            self.usage.scan_text(value)
        abilities = AbilityReader(self.steps, {*numbers.named, *self._names("definitions")})
        kinds = ComponentReader(numbers, self.steps, folder, unused, spaces, self.usage, abilities)
        kinds.boards = boards.values()
        catalog = kinds.catalog(self.sections.get("components"))
        _check_overrides(unused, numbers, kinds, catalog)
        spans = {key.value: key.span for key, _ in self.entries("containers")}
        tile_boards.finish(boards, catalog, len(seats), spans)
        for board in boards.values():
            respell(board, self.usage.words)
            for table in board.tables.values():
                self.problems.found += table.problems(self.usage)
        if goods:
            find_bundles(catalog, goods, list(holdings.values()))
        sides = None
        if "sides" in self.sections and not held_in:
            sides = read_sides(self.sections["sides"], numbers, seats, counts[-1])
        kept_per = {**({"side": sides.labels} if sides else {}), **catalog.property_values}
        per_cell = {n: b for each in boards.values() for n, b in _names_of_layers(each).items()}
        per_cell = {name: board for name, board in per_cell.items() if name not in kept_per}
        kept_per |= {name: tuple(board.cells) for name, board in per_cell.items()}
        places, variables, patterns = {}, dict[str, model.Variable](holdings), {}
        for key, node in self.entries("patterns"):
            with self.problems.caught():
                patterns[forms.as_name(key, "a pattern's name").name] = read_pattern(
                    node, numbers, catalog
                )
        for key, node in self.entries("containers"):
            with self.problems.caught():
                if not containers.is_board(key, node):
                    container = containers.read_container(key, node, numbers, kept_per)
                    places[key.value] = _linked(container, sides, per_cell)
                for layer in boards[key.value].layers.values() if key.value in boards else ():
                    places[layer.name] = containers.of_board(layer, key.span, numbers)
        for key, node in self.entries("variables"):
            with self.problems.caught():
                _refuse_repeat(key.value, holdings, key.span)
                variable = read_variable(key, node, numbers, kept_per)
                variables[key.value] = _linked(variable, sides, per_cell)
        if held_in:
            with self.problems.caught():
                check_hidden_sides(held_in, places, catalog)
        display = Display()
        if "table" in self.sections:
            with self.problems.caught():
                placeable = [*self._names("containers"), *self._shown_values()]
                held = {word: "word" for each in variables.values() for word in each.words}
                sorts = held | self._sorts(catalog, boards, seats)
                display = read_display(
                    self.sections["table"], catalog, sorts, placeable, goods, folder, self.problems
                )
        unread = self._unread(catalog) - axes - costs
        move_cap = MOVE_CAP
        if "move_cap" in game.values:
            move_cap = numbers.whole(game.values["move_cap"], '"move_cap"', 1, 1_000_000)
        rules = Rules(
            name=forms.optional_text(game, "name"),
            span=game.span,
            player_counts=counts,
            seat_names=seats,
            move_cap=move_cap,
            numbers=numbers.named,
            catalog=catalog,
            containers=places,
            variables=variables,
            display=hide_notes(display, catalog, unread),
            sides=sides,
            sides_held_in=held_in.value if held_in else "",
            patterns=patterns,
            constants=numbers.uses,
            unread=unread,
        )
        if any(board.varies for board in boards.values()):
            tile_boards.check_declarations(rules)
        values = {name: show_number(each.value) for name, each in numbers.named.items()}
        play = [forms.plain(self.ruling.get(name)) for name in (*_PLAY, *_RESULT)]
        play += [[name, forms.plain(self.ruling[name])] for name in _LATER if name in self.ruling]
        play += [
            _printed(b) for b in boards.values() if (b.is_data or b.properties) and not b.varies
        ]
        rules.fingerprint = forms.hash_of(
            VERSION, seats, move_cap, values, kinds.substance(), play
        )[:16]
        return rules

    def _unread(self, catalog: Catalog) -> frozenset[str]:
        """The properties that no rule reads. To give a kind a property is not to read it."""
        nodes = [self.ruling.get(name) for name in (*_PLAY[1:], *_LATER, *_RESULT)]
        for _, node in forms.entries(self.ruling.get("components"), '"components"'):
            nodes.append(forms.as_fields(node, "a component").values.get("state"))
        texts = [json.dumps(forms.plain(node), ensure_ascii=False) for node in nodes]
        texts += [cell.value for kind in catalog.kinds for cell, _ in kind.effects.values()]
        texts += [each.text.value for kind in catalog.kinds for each in kind.abilities]
        texts += [each.source.value for kind in catalog.kinds for each in kind.formulas.values()]
        texts += [component.back for component in catalog.components.values()]
        texts += [name for each in catalog.components.values() for name in each.side_columns]
        texts += ["shape" for kind in catalog.kinds if kind.shape]
        return frozenset(catalog.property_values.keys() - words_in(" ".join(texts)))

    def _names(self, section: str) -> list[str]:
        return [key.value.partition("(")[0].strip() for key, _ in self.entries(section)]

    def _shown_values(self) -> list[str]:
        """The variables and holdings, and those that rounds and trade imply."""
        implied = ["round"] * ("round" in self.usage.words)
        implied += [OFFERED, WANTED, TRADER] * (
            "goods" in self.sections and "trade" in self.usage.words
        )
        return list(dict.fromkeys([*self._names("variables"), *self._names("goods"), *implied]))

    def _sorts(
        self, catalog: Catalog, boards: Mapping[str, Board], seats: Iterable[str]
    ) -> dict[str, str]:
        """What each name is, as far as display hints care."""
        words = [*seats, *SEAT_LABELS, *catalog.effect_names]
        for face in filter(None, (kind.face for kind in catalog.kinds)):
            words += [*face.sides, *(w for s in face.segments for w in (s.word, *s.properties))]
        words += [
            *self._names("procedures"),
            *(w for b in boards.values() for w in (*b.zones, *b.words)),
        ]
        values = ["score", *catalog.property_values, *self._shown_values()]
        values += [name for each in catalog.components.values() for name in each.state]
        values += [name for each in boards.values() for name in each.properties]
        return {
            **dict.fromkeys(words, "word"),
            **dict.fromkeys(values, "value"),
            **dict.fromkeys(self._names("actions"), "action"),
            **dict.fromkeys(self._names("containers"), "container"),
            **dict.fromkeys(boards, "board"),
        }

    def behaviour(self, rules: Rules, game: Fields) -> None:
        caught = self.problems.caught
        self._define(rules, self.entries("definitions"))
        for key, node in self.entries("procedures"):
            with caught():
                name, parameters = parser.parse_signature(key)
                _refuse_repeat(name.name, rules.procedures, key.span)
                steps = self.steps.steps(node)
                rules.procedures[name.name] = model.Procedure(name, parameters, steps)
        for key, node in self.entries("actions"):
            with caught():
                rules.actions[key.value] = self._action(key, node)
        rules.flow = self.steps.steps(self.sections["flow"])
        with caught():
            if "scoring" in self.sections:
                rules.scoring = read_scoring(self.sections["scoring"], self.numbers)
        # Ties are broken only where there is a winner, so the range is there for the solo game.
        if rules.scoring.range and rules.scoring.tie_breaks and rules.players > 1:
            rules.scoring = replace(rules.scoring, range=None)
            rules.fixes.add(Fix.SOLO_RANGE)
        with caught():
            rules.repetition = self._repetition(self.sections.get("repetition"))
        for key, node in self.entries("strategies"):
            with caught():
                rules.strategies[key.value] = read_strategy(
                    rules, key, node, lambda own: self._define(rules, own, aside=True)
                )
        if "planes" in self.sections:
            with caught():
                node = self.sections["planes"]
                rules.planes = read_planes(node, rules.network_board, self.numbers, self.problems)
        for key, node in self.entries("scenarios"):
            with caught():
                rules.scenarios += (read_scenario(key, node, self.numbers),)
        for node in forms.as_items(self.sections.get("invariants", Items((), game.span))):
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
                self.problems.found.append(Problem(message, part.span))

    def _action(self, key: Text, node: Node) -> model.Action:
        name = forms.as_name(key, "an action's name").name
        if isinstance(node, Items):
            node = Fields({"steps": node}, node.span)
        keys = ("steps", "when", "pass", "ends_turn", "notation", "text", "internal")
        values = forms.as_fields(node, f'the action "{name}"', keys).values
        return model.Action(
            name,
            key.span,
            self.steps.steps(values["steps"]) if "steps" in values else (),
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
            with self.problems.caught():
                name, parameters = parser.parse_signature(key)
                _refuse_repeat(name.name, rules.definitions, key.span)
                value = forms.as_expression(node, "a definition")
                rules.definitions[name.name] = model.Definition(name, parameters, value, aside)

    def check_names(self, rules: Rules) -> None:
        """Refuse a name that shadows another."""
        later = self.vocabulary.later
        taken = {name: "built in" for name in self.vocabulary.names if name not in later}
        declared: list[tuple[str, str, Span]] = [
            *((key.value, "a number", key.span) for key, _ in self.entries("numbers")),
            *((c.name, "a container", c.span) for c in rules.containers.values()),
            *((v.name, "a variable", v.span) for v in rules.variables.values()),
            *((good, "a good", holding.span) for good, holding in rules.goods.items()),
            *((n, "a definition", d.name.span) for n, d in rules.definitions.items()),
        ]
        for name, what, span in declared:
            is_function = name in rules.definitions and rules.definitions[name].parameters
            if is_function and name in self.vocabulary.functions and name not in later:
                taken[name] = "a built-in function"
            if name in taken:
                self.problems.found.append(Problem(f'"{name}" is already {taken[name]}', span))
            taken[name] = what
        for key, _ in self.entries("patterns"):
            if key.value in rules.definitions or key.value in self.vocabulary.functions:
                self.problems.found.append(
                    Problem(f'"{key.value}" is already a function', key.span)
                )
        for name, procedure in rules.procedures.items():
            if name in self.steps.parts:
                message = f'"{name}" is already a built-in step'
                self.problems.found.append(Problem(message, procedure.name.span))


def _names_of_layers(board: Board) -> dict[str, Board]:
    return {board.name: board} | {f"{board.name}.{role}": b for role, b in board.layers.items()}


def _printed(board: Board) -> list[object]:
    """What a board's tables say, as far as it can change how the game plays."""
    return [board.cells, board.neighbours, board.properties]


def _linked(declared: Declared, sides: model.Axis | None, boards: Mapping[str, Board]) -> Declared:
    """With a `per: side` that knows each seat's side, and a `per` cell that knows its board."""

    def linked(axis: model.Axis) -> model.Axis:
        if sides and (axis.name, axis.labels) == ("side", sides.labels):
            return sides
        return replace(axis, board=boards.get(axis.name))

    return replace(declared, axes=tuple(map(linked, declared.axes)))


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


def _refuse_repeat(name: str, known: Collection[str], span: Span) -> None:
    if name in known:
        raise RulesError(f'"{name}" is written twice', span)


def _check_overrides(
    unused: Mapping[str, str],
    numbers: Numbers,
    reader: ComponentReader,
    catalog: Catalog,
) -> None:
    for key in unused:
        if "[" not in key:
            raise KibitzError(f'no number "{key}"{suggest_or_list(key, numbers.named)}')
        known = [f"{kind.component.name}[{kind.name}]" for kind in catalog.kinds]
        card = key.rpartition(".")[0] or key
        named = (
            [each for each in known if each.lower().endswith(card[card.index("[") :].lower())]
            if "[" in card
            else []
        )
        example = f"; a cell is written like {known[-1]}.cost" if known else ""
        hint = suggest(named[0] if named else card, known) or example
        raise KibitzError(f'no card "{card}"{hint}')
    for column in reader.set_columns.values():
        if column not in reader.columns:
            raise KibitzError(
                f'no column "{column}"{suggest_or_list(column, sorted(reader.columns))}'
            )
