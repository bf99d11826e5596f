"""The pictures of a game's pieces and boards."""

from __future__ import annotations

import base64
import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from kibitz.language.boards import Board, Point

if TYPE_CHECKING:
    from kibitz.runtime.game import Game

MAX_PICTURE_BYTES = 8 << 20  # all together: they are sent to every page that connects


def pictures(game: Game) -> dict[str, str]:
    """The game's pictures as data URIs, which a table keeps whatever happens to the files."""
    rules, found, room = game.rules, {}, MAX_PICTURE_BYTES
    paths = {board_picture(each): each.picture for each in rules.boards.values() if each.picture}
    names = sorted({look.picture for look in rules.display.looks.values()} - {""})
    for name, path in (paths | {name: game.source.path.parent / name for name in names}).items():
        with contextlib.suppress(OSError):
            if (size := path.stat().st_size) <= room:
                room -= size
                sort = path.suffix[1:].lower().replace("jpg", "jpeg")
                data = base64.b64encode(path.read_bytes()).decode()
                found[name] = f"data:image/{sort};base64,{data}"
    return found


def board_picture(board: Board) -> str:
    """The key of a board's picture among the game's, or ""."""
    return f"board {board.name}" if board.picture else ""


def picture_size(path: Path) -> Point | None:
    """A picture's width and height in pixels, from its header; None if it cannot be read."""
    from PIL import Image

    with contextlib.suppress(OSError, ValueError, Image.DecompressionBombError):
        with Image.open(path, formats=("PNG", "JPEG", "WEBP")) as picture:
            return picture.size
    return None
