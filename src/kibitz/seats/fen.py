"""Writing a position in Forsyth-Edwards Notation, by the fields that its file declares."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from kibitz.errors import KibitzError
from kibitz.language import placements
from kibitz.language.components import PieceGroup
from kibitz.language.model import Variable
from kibitz.language.syntax import Expr
from kibitz.runtime.positions import Position


def written(position: Position, first_seat: int) -> str | None:
    """The position as FEN. None unless the file's `position` is a board, a turn and variables."""
    rules = position.game.rules
    fields = [part.text for part in rules.position_format if isinstance(part, Expr)]
    if not rules.board or fields[:2] != [rules.board.name, "turn"]:
        return None
    values = position.game.contents(position.block).variables()
    words = [_rows(position, first_seat), "w" if position.seat == first_seat else "b"]
    for name in fields[2:]:
        if name != "ignored" and name not in values:
            return None
        words.append(_word(rules.variables[name], values[name]) if name in values else "1")
    return " ".join(words)


def _rows(position: Position, first_seat: int) -> str:
    game = position.game
    spot, catalog = game.schema.boards[0], game.rules.catalog
    board, stacks = spot.board, game.contents(position.block).on_board(spot)
    assert board is not None
    rows, letters = [""] * board.rows, placements.letters(catalog)
    for cell, (_, row) in enumerate(board.places):
        rows[row] += _letter(catalog.group(stacks[cell][0]), letters) if cell in stacks else "."
    text = re.sub(r"\.+", lambda empty: str(len(empty[0])), "/".join(reversed(rows)))
    return text.swapcase() if first_seat else text  # capitals are the first mover's


def _letter(group: PieceGroup, letters: Mapping[str, PieceGroup]) -> str:
    for letter, named in letters.items():
        if named is group:
            return letter
    raise KibitzError(f"FEN cannot tell {group.kind.name} from another kind; give it a `letter`")


def _word(variable: Variable, value: Any) -> str:
    if variable.type == "cells":
        cells = set(map(str.lower, value))
        letters = [mark for mark, cell in variable.letters.items() if cell.value.lower() in cells]
        return ("".join(letters) if variable.letters else ",".join(value)) or "-"
    return "-" if value is None else str(value)
