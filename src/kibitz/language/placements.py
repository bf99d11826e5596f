"""Pieces on a board, written FEN-style or seat by seat."""

from __future__ import annotations

import re

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms
from kibitz.language.boards import Board, find_seat
from kibitz.language.components import Catalog, PieceGroup
from kibitz.language.nodes import Fields, Node, Text

Placement = dict[int, int]  # cell -> piece


def letters(catalog: Catalog) -> dict[str, PieceGroup]:
    """The pieces that each letter stands for: a capital is the first seat's, else the second's."""
    found: dict[str, PieceGroup] = {}
    for group in catalog.groups:
        written = group.kind.properties.get("letter")
        if group.owner is None:
            found.setdefault(written.value if written else group.kind.name[0], group)
        elif group.owner < 2:
            letter = written.value if written else group.kind.name[0]
            found.setdefault(letter.lower() if group.owner else letter.upper(), group)
    owned = [group for group in catalog.groups if group.owner is not None]
    if len({group.kind for group in owned}) == 1:
        # With one kind each, the marks that a board is drawn with do as well.
        for marks, group in zip(("Xx", "Oo"), owned, strict=False):
            found.update({mark: group for mark in marks if mark not in found})
    return found


def read_placement(node: Node, board: Board, catalog: Catalog, seats: tuple[str, ...]) -> Placement:
    placement: Placement = {}
    wanted = (
        _by_seat(node, board, catalog, seats)
        if isinstance(node, Fields)
        else _by_rows(forms.as_text(node, "a board's pieces"), board, catalog)
    )
    for cell, group, where in wanted:
        if cell in placement:
            raise RulesError(f"{board.cells[cell]} already has a piece", where.span)
        taken = set(placement.values())
        piece = next((each for each in group.pieces if each not in taken), None)
        if piece is None:
            message = f"there are only {group.kind.copies} of {group.kind.name}"
            raise RulesError(message + (" a player" if group.owner is not None else ""), where.span)
        placement[cell] = piece
    return placement


def _by_rows(text: Text, board: Board, catalog: Catalog) -> list[tuple[int, PieceGroup, Text]]:
    rows, known, found = text.value.split("/"), letters(catalog), []
    if len(rows) != board.rows:
        raise RulesError(f'this needs {board.rows} rows with "/" between them', text.span)
    offset = 0
    for row, written in zip(reversed(range(board.rows)), rows, strict=True):
        column = 0
        for token in re.finditer(r"[0-9]{1,3}|.", written):
            where = Text(token.group(), text.at(offset + token.start()))
            if where.value == "." or where.value[0] in "0123456789":
                column += 1 if where.value == "." else int(where.value)
                continue
            if where.value not in known:
                message = f'no piece has the letter "{where.value}"; there are {" ".join(known)}'
                raise RulesError(message, where.span)
            if (column, row) not in board.at:
                raise RulesError(f"row {row + 1} has no cell for this piece", where.span)
            found.append((board.at[column, row], known[where.value], where))
            column += 1
        if column != board.columns:
            message = f"row {row + 1} has {column} cells; it needs {board.columns}"
            raise RulesError(message, text.at(offset))
        offset += len(written) + 1
    return found


def _by_seat(
    node: Fields, board: Board, catalog: Catalog, seats: tuple[str, ...], owner: int | None = None
) -> list[tuple[int, PieceGroup, Text]]:
    found = []
    for key, value in forms.entries(node, "a board's pieces"):
        if isinstance(value, Fields) and owner is None:
            if (seat := find_seat(key, seats)) < len(seats):
                found += _by_seat(value, board, catalog, seats, seat)
            continue
        groups = {group.kind.name: group for group in catalog.groups if group.owner == owner}
        if key.value not in groups:
            whose = "that belongs to nobody" if owner is None else "that players own"
            hint = suggest_or_list(key.value, groups)
            raise RulesError(f'no kind "{key.value}" {whose}{hint}', key.span)
        found += [(cell, groups[key.value], key) for cell in board.cell_set(value)]
    return found
