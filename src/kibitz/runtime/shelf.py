"""The games that ship with Kibitz, and finding a game's file from what the user typed."""

from __future__ import annotations

import os
import re
from pathlib import Path

from kibitz.errors import KibitzError, suggest_or_list
from kibitz.runtime import manifest

SHELF = Path(__file__).parent.parent / "games"


def games() -> list[str]:
    """The names on the shelf."""
    return sorted(path.stem for path in SHELF.glob("*/*.grim"))


def _modules(folder: Path) -> list[Path]:
    """A folder's `game.py`, or else its modules that define `initial_state`. None is run."""
    if (folder / "game.py").is_file():
        return [folder / "game.py"]
    files = filter(Path.is_file, sorted(folder.glob("*.py")))
    return [path for path in files if re.search(rb"(?m)^def initial_state\b", path.read_bytes())]


def games_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.grim")) or _modules(folder)


def locate(game: str | os.PathLike[str]) -> Path:
    """Find the file of a name on the shelf, a rules file, a module, or a folder with one."""
    if isinstance(game, str) and game in games():
        return SHELF / game / f"{game}.grim"
    if not isinstance(game, str | os.PathLike):
        raise KibitzError(f"a game is a name or a path, not {game!r}")
    path = Path(game)
    if os.path.isdir(path) and str(game):
        if project := manifest.read(path):
            return project.game
        found = games_in(path)
        if len(found) != 1:
            names = ", ".join(each.name for each in found) or "none"
            raise KibitzError(
                f"the folder {path} should hold one .grim file or one game in Python, "
                f"but it has {names}"
            )
        return found[0]
    if os.path.exists(path) and str(game):
        return path
    if path.suffix or len(path.parts) > 1:
        raise KibitzError(f"there is no file {path}")
    raise KibitzError(f'no game "{game}"{suggest_or_list(str(game), games())}')
