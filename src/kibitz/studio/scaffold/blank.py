"""A game with nothing in it but cards: a designer's own sheet, or a plain numbered deck."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from kibitz.errors import KibitzError, RulesError, Span
from kibitz.language.cell_text import NUMERAL
from kibitz.language.headings import identifier
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers, player_counts
from kibitz.language.reader import parse_rules
from kibitz.language.tables import copies
from kibitz.language.tables.card_table import ParsedTable, read_table
from kibitz.language.tables.files import read_sheets
from kibitz.language.tables.layout import card_sheets
from kibitz.language.tables.options import AmbiguousTable, Settings, TableOptions, as_yaml, merged
from kibitz.studio.scaffold import templates

_POINTS = ("points", "vp", "victory_points", "score", "value")
_PLURAL = re.compile(r"_?cards?\Z|(?:(?<=ro|ch|sh|ss)|(?<=x))es\Z|(?<=[^sui])s\Z")
_PLAYERS = range(2, 9)
_MOST_QUESTIONS, _MOST_IN_HAND = 12, 5


@dataclass
class Deck:
    component: str = "card"
    pile: str = "deck"
    table: Settings = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)  # the keys of `table` that answer a question


def blank(root: Path, name: str, cards: Path | None) -> tuple[dict[str, str | bytes], list[str]]:
    """The rules file `name`, with the sheet if that is outside `root`, and what was guessed."""
    title = " ".join(re.sub(r"[_{}-]+", " ", root.resolve().name).split()) or "my game"
    given: dict[str, object] = {"title": title.title() if title.islower() else title}
    if cards is None:
        return {name: rules([Deck()], **given)}, []
    if not cards.is_file():
        raise KibitzError(f'--cards takes a spreadsheet or a CSV file; there is no file "{cards}"')
    cards = cards.resolve()
    is_inside = cards.is_relative_to(root.resolve())
    folder = root.resolve() if is_inside else cards.parent
    reader = _DeckReader(folder, cards.relative_to(folder).as_posix())
    tables = reader.read()
    decks = reader.decks
    possible = [n for n in _PLAYERS if all(n in _counts(deck) for deck in decks)]
    sizes = {n: [_size(reader.table(deck, n), n) for deck in decks] for n in possible}
    fitting = [n for n in sizes if sum(sizes[n]) >= n] or [n for n in sizes if any(sizes[n])]
    if not fitting:
        raise KibitzError(f"every card in {cards.name} has 0 copies")
    counts = [n for n in fitting if n < fitting[0] + 3]
    each = max(1, min(sum(sizes[n]) // n for n in counts))
    hand_size = max(1, min(_MOST_IN_HAND, (each + 1) // 2) // len(decks))
    players = f"{counts[0]}..{counts[-1]}" if len(counts) == 3 else ", ".join(map(str, counts))
    given |= {
        "players": players,
        "hand_size": hand_size,
        "rounds": min(each, _MOST_IN_HAND, each if len(decks) == 1 else hand_size * len(decks)),
        "points": next((column for column in _POINTS if _is_number(column, tables)), ""),
    }
    files: dict[str, str | bytes] = {name: rules(decks, **given)}
    return files | ({} if is_inside else {cards.name: cards.read_bytes()}), reader.remarks


def rules(decks: list[Deck], **given: object) -> str:
    usual = {"title": "Game", "players": "2..4", "hand_size": 5, "rounds": 5, "points": "points"}
    return templates.render("blank.grim", {"python": False, "decks": decks, **usual, **given})


class _DeckReader:
    """Reads each sheet of cards, and gives every question about it the likeliest answer."""

    def __init__(self, folder: Path, file: str) -> None:
        self.folder, self.file = folder, file
        self.decks: list[Deck] = []
        self.remarks: list[str] = []

    def read(self) -> list[ParsedTable]:
        options = TableOptions.read(self._node({"file": self.file}))
        sheets = read_sheets(options, self.folder)
        tabs = card_sheets(sheets, options) if len(sheets) > 1 else []
        tables, names, first_error = [], set[str](), None
        for number, tab in enumerate(tabs or [""], 1):
            deck = Deck(table={"file": self.file, **({"sheet": tab} if tab else {})})
            if len(tabs) > 1:
                stem = _PLURAL.sub("", re.sub(r"ies\Z", "y", identifier(tab))) or "main"
                is_free = stem.isidentifier() and all(d.pile != f"{stem}_deck" for d in self.decks)
                stem = stem if is_free else f"sheet{number}"
                deck.component, deck.pile = f"{stem}_card", f"{stem}_deck"
            try:
                table = self._read_with_guesses(deck)
            except RulesError as error:
                first_error = first_error or error
                self.remarks.append(f'Left out the sheet "{tab}": {error.problems[0]}')
                continue
            if not names.isdisjoint(_names(table)):
                deck.table |= table.with_name_suffix(deck.component.removesuffix("_card"))
                table = self.table(deck)
            names |= _names(table)
            self.decks.append(deck)
            tables.append(table)
        if first_error and not tables:
            raise first_error
        if len(self.decks) == 1:
            self.decks[0].component, self.decks[0].pile = "card", "deck"
        if others := [f'"{sheet.tab}"' for sheet in sheets if tabs and sheet.tab not in tabs]:
            self.remarks.append(f"Took no cards from {', '.join(others)}.")
        return tables

    def table(self, deck: Deck, players: int | None = None) -> ParsedTable:
        """Read a deck's table, by default at the first player count that it has copies for."""
        players = players or _counts(deck)[0]
        return read_table(self._node(deck.table), self.folder, players)

    def _read_with_guesses(self, deck: Deck) -> ParsedTable:
        for _ in range(_MOST_QUESTIONS):
            try:
                return self.table(deck)
            except AmbiguousTable as question:
                answer, first = question.answers[0], question.problems[0]
                if merged(deck.table, answer) == deck.table:
                    raise
                deck.table = merged(deck.table, answer)
                deck.guessed |= answer.keys()
                place = first.span and first.span.cell
                doubt = re.split("[;\n]|, and no rule reads", first.message)[0]
                sheet = f'sheet "{deck.table["sheet"]}", ' if "sheet" in deck.table else ""
                self.remarks.append(
                    f"In {sheet}cell {place}, {doubt}. Check this guess in the rules: "
                    + as_yaml(answer)[1:-1]
                )
        return self.table(deck)

    def _node(self, settings: Settings) -> Node:
        return parse_rules(f"table: {as_yaml(settings)}", "--cards").values["table"]


def _cell(row: Fields, name: str) -> str:
    cell = row.values.get(name)
    return cell.value if isinstance(cell, Text) else ""


def _names(table: ParsedTable) -> set[str]:
    """The cards' names, except numbers, which get their component's name in front."""
    return {name for row in table.rows if not NUMERAL.fullmatch(name := _cell(row, "name"))}


def _counts(deck: Deck) -> list[int]:
    """The player counts for which a deck's table gives copies."""
    columns, nowhere = deck.table.get("copies"), Span("", 1, 1, "")
    if not isinstance(columns, dict):
        return list(_PLAYERS)
    return [n for counts in columns for n in player_counts(Text(counts, nowhere))]


def _size(table: ParsedTable, players: int) -> int:
    cells = (Text(_cell(row, "copies") or "1", row.span) for row in table.rows)
    return sum(copies.count(cell, Numbers(players)) for cell in cells)


def _is_number(column: str, tables: list[ParsedTable]) -> bool:
    cells = [cell for table in tables for row in table.rows if (cell := _cell(row, column))]
    is_sound = not any(table.bad_cells.get(column) for table in tables)
    is_small = all(NUMERAL.fullmatch(cell) and abs(float(cell)) < 100_000 for cell in cells)
    return bool(cells) and is_sound and is_small
