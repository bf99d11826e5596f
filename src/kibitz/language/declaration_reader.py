"""Reading what a game has: its seats, numbers, pieces, boards, containers and variables."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from kibitz.errors import KibitzError, RulesError, suggest, suggest_or_list
from kibitz.language import containers, forms, growing, model, tile_boards
from kibitz.language.abilities import AbilityReader
from kibitz.language.boards import Board
from kibitz.language.cell_properties import respell
from kibitz.language.component_reader import ComponentReader
from kibitz.language.components import Catalog
from kibitz.language.display import Display, hide_notes, read_display
from kibitz.language.goods import cost_columns, find_bundles, read_holdings, with_hidden_goods
from kibitz.language.implied import OFFERED, TRADER, WANTED
from kibitz.language.model import Rules
from kibitz.language.nodes import Fields
from kibitz.language.numbers import Numbers, player_counts, show_number
from kibitz.language.patterns import read_pattern
from kibitz.language.seats import MAX_PLAYERS, SEAT_LABELS
from kibitz.language.sections import LATER, PLAY, RESULT, VERSION, Sections, refuse_repeat
from kibitz.language.sides import check_hidden_sides, hidden_sides_in, read_sides
from kibitz.language.usage import words_in
from kibitz.language.variables import columns_kept_per, read_variable

MOVE_CAP = 5000

Declared = TypeVar("Declared", bound=model.Indexed)


def read_seats(game: Fields, wanted: int | None) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """The player counts that a game is for, and the seats' names at the one that is wanted."""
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


class DeclarationReader:
    """Reads the numbers and the boards at once, since the other sections rest on them."""

    def __init__(
        self,
        file: Sections,
        game: Fields,
        folder: Path,
        players: int | None,
        overrides: dict[str, str],
    ) -> None:
        self.file, self.game, self.folder = file, game, folder
        self.counts, self.seats = read_seats(game, players)
        self.numbers = numbers = Numbers(len(self.seats))
        for key, node in file.entries("numbers"):
            with file.problems.caught():
                numbers.declare(key, node, overrides)
        file.problems.raise_any()
        self.boards = containers.find_boards(
            file.sections.get("containers"), numbers, self.seats, folder, file.problems
        )
        self.set_cells = {k: value for k, value in overrides.items() if k not in numbers.named}

    def rules(self) -> Rules:
        """Rules with everything declared, and no steps yet."""
        file, game, numbers = self.file, self.game, self.numbers
        kept = [node for part in ("containers", "variables") for _, node in file.entries(part)]
        implied = columns_kept_per(kept)  # the columns that are read without being named
        holdings = read_holdings(file.sections.get("goods"), numbers, file.problems)
        file.sections = with_hidden_goods(file.sections, holdings.values())
        held_in = hidden_sides_in(file.sections.get("sides"))
        goods = list(dict.fromkeys(good for each in holdings.values() for good in each.goods))
        implied |= {column for good in goods for column in cost_columns(good)}
        implied |= {"side"} if held_in else set()
        self._note_words(implied)
        kinds, catalog = self._components()
        self._finish_boards(catalog)
        if goods:
            find_bundles(catalog, goods, list(holdings.values()))
        sides = None
        if "sides" in file.sections and not held_in:
            sides = read_sides(file.sections["sides"], numbers, self.seats, self.counts[-1])
        patterns = {}
        for key, node in file.entries("patterns"):
            with file.problems.caught():
                patterns[forms.as_name(key, "a pattern's name").name] = read_pattern(
                    node, numbers, catalog
                )
        places, variables = self._containers_and_variables(catalog, sides, holdings)
        if held_in:
            with file.problems.caught():
                check_hidden_sides(held_in, places, catalog)
        display = self._display(catalog, variables.values(), goods)
        unread = self._unread(catalog) - implied
        move_cap = MOVE_CAP
        if "move_cap" in game.values:
            move_cap = numbers.whole(game.values["move_cap"], '"move_cap"', 1, 1_000_000)
        rules = Rules(
            name=forms.optional_text(game, "name"),
            span=game.span,
            player_counts=self.counts,
            seat_names=self.seats,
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
        if any(board.varies for board in self.boards.values()):
            tile_boards.check_declarations(rules)
        rules.fingerprint = self._fingerprint(move_cap, kinds)
        return rules

    def _note_words(self, implied: set[str]) -> None:
        """Note the words that the rules use, which decide how a table's cells are read."""
        ruling, usage, span = self.file.ruling, self.file.usage, self.game.span
        # A column that only the display hints mention is still one that no rule reads.
        played = Fields({k: v for k, v in ruling.items() if k not in ("table", "scenarios")}, span)
        usage.words |= words_in(json.dumps(forms.plain(played), ensure_ascii=False)) | implied
        usage.scan(Fields({k: v for k, v in ruling.items() if k != "table"}, span))
        for value in self.set_cells.values():
            usage.scan_text(value)

    def _components(self) -> tuple[ComponentReader, Catalog]:
        file, numbers, boards = self.file, self.numbers, self.boards.values()
        spaces = sum(growing.UNLIMITED_COPIES if b.grows else len(b.cells) for b in boards) or 1
        abilities = AbilityReader(file.steps, {*numbers.named, *file.names("definitions")})
        unused = dict(self.set_cells)
        kinds = ComponentReader(
            numbers, file.steps, self.folder, unused, spaces, file.usage, abilities
        )
        kinds.boards = boards
        catalog = kinds.catalog(file.sections.get("components"))
        _check_overrides(unused, numbers, kinds, catalog)
        return kinds, catalog

    def _finish_boards(self, catalog: Catalog) -> None:
        """Settle what rests on the pieces, and on the words that the rules use."""
        file = self.file
        spans = {key.value: key.span for key, _ in file.entries("containers")}
        tile_boards.finish(self.boards, catalog, len(self.seats), spans)
        for board in self.boards.values():
            respell(board, file.usage.words)
            for table in board.tables.values():
                file.problems.found += table.problems(file.usage)

    def _containers_and_variables(
        self, catalog: Catalog, sides: model.Axis | None, holdings: Mapping[str, model.Holding]
    ) -> tuple[dict[str, model.Container], dict[str, model.Variable]]:
        file, numbers, boards = self.file, self.numbers, self.boards
        kept_per = {**({"side": sides.labels} if sides else {}), **catalog.property_values}
        per_cell = {n: b for each in boards.values() for n, b in _names_of_layers(each).items()}
        per_cell = {name: board for name, board in per_cell.items() if name not in kept_per}
        kept_per |= {name: tuple(board.cells) for name, board in per_cell.items()}
        kept_per = {**_printed_words(boards.values()), **kept_per}
        places, variables = {}, dict[str, model.Variable](holdings)
        for key, node in file.entries("containers"):
            with file.problems.caught():
                if not containers.is_board(key, node):
                    container = containers.read_container(key, node, numbers, kept_per)
                    places[key.value] = _linked(container, sides, per_cell)
                for layer in boards[key.value].layers.values() if key.value in boards else ():
                    places[layer.name] = containers.of_board(layer, key.span, numbers)
        for key, node in file.entries("variables"):
            with file.problems.caught():
                refuse_repeat(key.value, holdings, key.span)
                variable = read_variable(key, node, numbers, kept_per)
                variables[key.value] = _linked(variable, sides, per_cell)
        return places, variables

    def _display(
        self, catalog: Catalog, variables: Iterable[model.Variable], goods: list[str]
    ) -> Display:
        file = self.file
        if "table" in file.sections:
            with file.problems.caught():
                placeable = [*file.names("containers"), *self._shown_values()]
                held = {word: "word" for each in variables for word in each.words}
                node, sorts = file.sections["table"], held | self._sorts(catalog)
                return read_display(
                    node, catalog, sorts, placeable, goods, self.folder, file.problems
                )
        return Display()

    def _fingerprint(self, move_cap: int, kinds: ComponentReader) -> str:
        ruling, boards = self.file.ruling, self.boards.values()
        values = {name: show_number(each.value) for name, each in self.numbers.named.items()}
        play = [forms.plain(ruling.get(name)) for name in (*PLAY, *RESULT)]
        play += [[name, forms.plain(ruling[name])] for name in LATER if name in ruling]
        play += [_printed(b) for b in boards if (b.is_data or b.properties) and not b.varies]
        return forms.hash_of(VERSION, self.seats, move_cap, values, kinds.substance(), play)[:16]

    def _unread(self, catalog: Catalog) -> frozenset[str]:
        """The properties that no rule reads. To give a kind a property is not to read it."""
        nodes = [self.file.ruling.get(name) for name in (*PLAY[1:], *LATER, *RESULT)]
        for _, node in forms.entries(self.file.ruling.get("components"), '"components"'):
            nodes.append(forms.as_fields(node, "a component").values.get("state"))
        texts = [json.dumps(forms.plain(node), ensure_ascii=False) for node in nodes]
        texts += [cell.value for kind in catalog.kinds for cell, _ in kind.effects.values()]
        texts += [each.text.value for kind in catalog.kinds for each in kind.abilities]
        texts += [each.source.value for kind in catalog.kinds for each in kind.formulas.values()]
        texts += [component.back for component in catalog.components.values()]
        texts += [name for each in catalog.components.values() for name in each.side_columns]
        texts += ["shape" for kind in catalog.kinds if kind.shape]
        return frozenset(catalog.property_values.keys() - words_in(" ".join(texts)))

    def _shown_values(self) -> list[str]:
        """The variables and holdings, and those that rounds and trade imply."""
        implied = ["round"] * ("round" in self.file.usage.words)
        implied += [OFFERED, WANTED, TRADER] * (
            "goods" in self.file.sections and "trade" in self.file.usage.words
        )
        return list(
            dict.fromkeys([*self.file.names("variables"), *self.file.names("goods"), *implied])
        )

    def _sorts(self, catalog: Catalog) -> dict[str, str]:
        """What each name is, as far as display hints care."""
        boards, words = self.boards, [*self.seats, *SEAT_LABELS, *catalog.effect_names]
        for face in filter(None, (kind.face for kind in catalog.kinds)):
            words += [*face.sides, *(w for s in face.segments for w in (s.word, *s.properties))]
        words += [
            *self.file.names("procedures"),
            *(w for b in boards.values() for w in (*b.zones, *b.words)),
        ]
        values = ["score", *catalog.property_values, *self._shown_values()]
        values += [name for each in catalog.components.values() for name in each.state]
        values += [name for each in boards.values() for name in each.properties]
        return {
            **dict.fromkeys(words, "word"),
            **dict.fromkeys(values, "value"),
            **dict.fromkeys(self.file.names("actions"), "action"),
            **dict.fromkeys(self.file.names("containers"), "container"),
            **dict.fromkeys(boards, "board"),
        }


def _names_of_layers(board: Board) -> dict[str, Board]:
    return {board.name: board} | {f"{board.name}.{role}": b for role, b in board.layers.items()}


def _printed_words(boards: Iterable[Board]) -> dict[str, tuple[str, ...]]:
    """The words of each property that is printed on cells or links."""
    found: dict[str, tuple[str, ...]] = {}
    for layer in (layer for board in boards for layer in board.layers.values()):
        for name, values in layer.properties.items():
            if layer.property_type(name) == "word":
                found[name] = tuple(dict.fromkeys(filter(None, (*found.get(name, ()), *values))))
    return found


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
