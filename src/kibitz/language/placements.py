"""Pieces on a board, written FEN-style or seat by seat."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms, growing, shapes
from kibitz.language.boards import Board, find_seat
from kibitz.language.components import Catalog, Kind, PieceGroup
from kibitz.language.nodes import Fields, Node, Text

_WAY = re.compile(r"(.+?)(?: +turned +(\S+))?( +flipped)?")


class Placed(NamedTuple):
    board: Board  # or a layer
    cell: int  # of a shape, its first
    piece: int
    way: int = 0  # round; see `shapes`


Placement = list[Placed]  # bottom first
_Wanted = list[tuple[Board, int, PieceGroup, Text, int]]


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


def read_placement(
    node: Node,
    board: Board,
    catalog: Catalog,
    seats: tuple[str, ...],
    whose: int | None = None,
    taken: int = 0,
) -> Placement:
    """Read what lies on a board, which may be one seat's, with pieces other than those `taken`."""
    placement: Placement = []
    wanted = (
        _by_seat(node, board, catalog, seats, whose)
        if isinstance(node, Fields)
        else _by_rows(forms.as_text(node, "a board's pieces"), board, catalog)
    )
    filled = set[tuple[Board, int]]()
    for layer, cell, written, where, way in wanted:
        if written.kind.shape and (reason := shapes.why_barred(layer)):
            raise RulesError(reason, where.span)
        for each in shapes.covered(written.kind, layer, cell, way):
            if each < 0:
                message = f"{written.kind.name} would stick out of the board at {layer.cells[cell]}"
                raise RulesError(f"{message}, where the left of its bottom row lies", where.span)
            if (layer, each) in filled and not layer.stacks:
                name = growing.name_of(each, layer.type) if layer.grows else layer.cells[each]
                raise RulesError(f"{name} already has a piece", where.span)
            filled.add((layer, each))
        group = written
        if whose is not None and written.owner == 0 and not isinstance(node, Fields):
            group = next(g for g in catalog.groups if (g.kind, g.owner) == (written.kind, whose))
        piece = next((each for each in group.pieces if not taken >> each & 1), None)
        if piece is None:
            message = f"there are only {group.kind.copies} of {group.kind.name}"
            raise RulesError(message + (" a player" if group.owner is not None else ""), where.span)
        taken |= 1 << piece
        placement.append(Placed(layer, cell, piece, way))
    if board.grows and growing.cells_round([each.cell for each in placement], board.type) > len(
        board.cells
    ):
        message = f"these lie too far apart for the {len(board.cells)} cells of {board.name}"
        raise RulesError(f'{message}; raise "cells"', node.span)
    return placement


def _by_rows(text: Text, board: Board, catalog: Catalog) -> _Wanted:
    if not board.places:
        example = f"{{pawn: {'centre' if board.grows else board.cells[0]}}}"
        raise RulesError(f'list each kind with its cells, as in "{example}"', text.span)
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
            if (place := (board.indent(row) + column, row)) not in board.at:
                raise RulesError(
                    f"row {board.row_number(row)} has no cell for this piece", where.span
                )
            found.append((board, board.at[place], known[where.value], where, 0))
            column += 1
        if column != board.width:
            message = f"row {board.row_number(row)} has {column} cells; it needs {board.width}"
            raise RulesError(message, text.at(offset))
        offset += len(written) + 1
    return found


def _by_seat(
    node: Fields,
    board: Board,
    catalog: Catalog,
    seats: tuple[str, ...],
    whose: int | None,
    owner: int | None = None,
) -> _Wanted:
    """Read kinds with their cells. An owned kind that is under no seat is each player's."""
    found: _Wanted = []
    for key, value in forms.entries(node, "a board's pieces"):
        if isinstance(value, Fields) and owner is None:
            if (seat := find_seat(key, seats)) < len(seats) and whose in (None, seat):
                found += _by_seat(value, board, catalog, seats, whose, seat)
            continue
        owners = {owner} if owner is not None else {None, whose}
        fitting = [g for g in catalog.groups if g.owner in owners or owners == {None}]
        if not (groups := [group for group in fitting if group.kind.name == key.value]):
            hint = suggest_or_list(key.value, dict.fromkeys(g.kind.name for g in fitting))
            whose_kind = " that players own" * (owner is not None)
            raise RulesError(f'no kind "{key.value}"{whose_kind}{hint}', key.span)
        entries = [_with_way(w, groups[0].kind, board) for w in forms.as_words(value, "the cells")]
        layer = board.layer_with(entries[0][0] if entries else value)
        listed = ((cell, way) for word, way in entries for cell in _counted(layer, word))
        cells = list(itertools.islice(listed, catalog.size + 1))  # enough to run out of copies
        found += [(layer, cell, group, key, way) for group in groups for cell, way in cells]
    return found


def _with_way(word: Text, kind: Kind, board: Board) -> tuple[Text, int]:
    """Split `c3 turned 90 flipped` into the cell and the way round."""
    found, component = _WAY.fullmatch(word.value), kind.component
    if not found or found[1] == word.value or board.find(word.value) is not None:
        return word, 0
    names = shapes.way_names(board)
    if (name := f"{found[2] or 0}{' flipped' * bool(found[3])}") not in names:
        turns = ", ".join(names[: len(names) // 2])
        raise RulesError(f"a piece on this board is turned by one of {turns}", word.span)
    is_flipped, turned = divmod(names.index(name), len(names) // 2)
    for key, is_lacking in (
        ("turns", turned and not component.turns),
        ("flips", is_flipped > component.flips),
    ):
        if is_lacking:
            raise RulesError(f'for that, give "{component.name}" "{key}: true"', word.span)
    return Text(found[1], word.span), shapes.plainest(kind, board, names.index(name))


def _counted(board: Board, word: Text) -> Iterator[int]:
    """Read some cells. `5 * 13` is five pieces on cell 13."""
    if counted := re.fullmatch(r"([0-9]{1,4}) *\* *(.+)", word.value):
        cells = board.cell_set(Text(counted[2], word.span))
        return itertools.chain.from_iterable(itertools.repeat(cells, int(counted[1])))
    return iter(board.cell_set(word))
