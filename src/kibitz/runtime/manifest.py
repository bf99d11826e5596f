"""`kibitz.toml`, which makes a folder a designer's project and names its game."""

from __future__ import annotations

import json
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from kibitz.errors import KibitzError, suggest_or_list
from kibitz.language import decoding

FILE, VERSION = "kibitz.toml", 1
GUIDE = "AGENTS.md"

_KEYS = ("version", "game", "guide", "leave")


@dataclass(frozen=True)
class Manifest:
    root: Path  # as seen from the working folder, so that messages stay short
    game: Path
    guide: Path
    leave: tuple[str, ...] = ()  # files that `upgrade` keeps away from

    def inside(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def text(self) -> str:
        paths = {"game": self.inside(self.game), "guide": self.inside(self.guide)}
        lines = (f"{key} = {json.dumps(path, ensure_ascii=False)}\n" for key, path in paths.items())
        return f"version = {VERSION}\n{''.join(lines)}"


def read(root: Path) -> Manifest | None:
    path = root / FILE
    if not os.path.isfile(path):
        return None
    text = decoding.tidy(decoding.decode(path.read_bytes()))
    try:
        given = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise KibitzError(f"{path} is not valid TOML: {error}{decoding.curly(text)}") from None
    if given.get("version") != VERSION:
        raise KibitzError(
            f'{path} should say "version = {VERSION}"; any other may need a newer Kibitz'
        )
    for key in given.keys() - _KEYS:
        raise KibitzError(f'{path} has no key "{key}"{suggest_or_list(key, _KEYS)}')
    leave = given.get("leave", [])
    if not isinstance(leave, list) or not all(isinstance(each, str) for each in leave):
        raise KibitzError(f'in {path}, "leave" should be a list of file names in quotes')
    game, guide = given.get("game"), given.get("guide", GUIDE)
    if not (rules := _file(path, "game", game)).is_file():
        raise KibitzError(
            f'{path} says game = "{game}", but there is no such file. If it was renamed, change '
            'that line, and then run "kibitz upgrade"'
        )
    return Manifest(root, rules, _file(path, "guide", guide), tuple(leave))


def _file(manifest: Path, key: str, written: object) -> Path:
    if not isinstance(written, str) or not written.strip() or not written.isprintable():
        raise KibitzError(f'in {manifest}, "{key}" should be the name of a file, in quotes')
    path = manifest.parent / written.replace("\\", "/")
    if not Path(os.path.abspath(path)).is_relative_to(os.path.abspath(manifest.parent)):
        raise KibitzError(f'in {manifest}, the {key} "{written}" is outside the project')
    return path


def around(place: Path = Path()) -> Manifest | None:
    """The project that a file or folder is in."""
    start = Path(os.path.abspath(place))
    for folder in (start, *start.parents):
        if os.path.isfile(folder / FILE):
            return read(folder if place.is_absolute() else Path(os.path.relpath(folder)))
    return None
