"""Turning a board round for the seats that face the other way, so that all seats share weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kibitz.language.boards import Board
from kibitz.runtime.game import Game
from kibitz.schema.geometry import Meaning


def names_as_seen(game: Game, meanings: Sequence[Meaning], seat: int) -> list[str]:
    """Name each feature or answer as it would be if this seat faced the first seat's way."""
    boards = [each.board for each in game.rules.containers.values() if each.board]
    turns = {board.name: _turn(board, seat) for board in boards}
    on_planes = {(each.plane, each.cell): each.name for each in meanings if each.cell}
    cells = (turns.get(each.board, {}).get(each.cell) for each in meanings)
    return [
        on_planes.get((each.plane, cell), each.name) if cell else each.name
        for each, cell in zip(meanings, cells, strict=True)
    ]


def _turn(board: Board, seat: int) -> dict[str, str]:
    """A map of the board onto itself that makes the seat's forward into the first seat's."""
    if board.varies or board.per_player or len(set(board.forward[: seat + 1 : seat or 1])) < 2:
        return {}
    own, first = board.steps[board.forward[seat]], board.steps[board.forward[0]]
    for image in _reflections(board):
        turned = [*image, -1]
        if -1 not in image and all(turned[own[c]] == first[each] for c, each in enumerate(image)):
            return {name: board.cells[each] for name, each in zip(board.cells, image, strict=True)}
    return {}


def _reflections(board: Board) -> Iterator[list[int]]:
    if board.type == "grid":
        yield [board.at.get((x, board.rows - 1 - y), -1) for x, y in board.places]
        yield [board.at.get((board.columns - 1 - x, y), -1) for x, y in board.places]
    yield list(reversed(range(len(board.cells))))
