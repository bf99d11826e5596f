"""The outline of each component's pieces, and the letters that tell its plain kinds apart."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from kibitz.language.components import Kind
from kibitz.wording.english import capital

if TYPE_CHECKING:
    from kibitz.runtime.game import Game

_TOKEN = re.compile(r"token|coin|chip|marker|counter|disc|gem")
_ON_BOARDS = {
    "tile": re.compile(r"tile|terrain|(?<![a-z])(?:land|hex)"),
    "token": re.compile(r"token|chit|coin|number"),
    "figure": re.compile(r"pawn|meeple|worker|follower|robber|figure"),
    "card": re.compile(r"card"),
}


def usual_shape(game: Game, kinds: Sequence[Kind]) -> str:
    """The shape of a component that has no hint: by its name, and by where it can lie."""
    name, pieces = kinds[0].component.name.lower(), sum(kind.mask for kind in kinds)
    roles = _roles(game, pieces)
    if kinds[0].face:
        return "tiled"
    if "segments" in roles and kinds[0].component.owned:
        return "figure"
    if "cube" in name:
        return "cube"
    if not roles:
        return "token" if _TOKEN.search(name) else "card"
    if roles == {"corners"}:
        return "figure"
    return next((shape for shape, names in _ON_BOARDS.items() if names.search(name)), "stone")


def _roles(game: Game, pieces: int) -> set[str]:
    """The sorts of place on which some of these pieces can lie."""
    return {spot.board.role for spot in game.schema.boards if spot.board and spot.holds & pieces}


def figure_icon(game: Game, kind: Kind) -> str:
    """The outline of a figure whose name is no icon's."""
    name = kind.component.name.lower()
    if re.search(r"meeple|follower", name) or "segments" in _roles(game, kind.mask):
        return "worker"
    if _ON_BOARDS["figure"].search(name):
        return "pawn"
    return "castle" if re.search(r"city|fort|tower", kind.name.lower()) else "house"


def abbreviations(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """A few letters for each name, which no other has."""
    found, used = {}, {each.lower() for each in taken}
    for name in names:
        found[name] = next(each for each in _shortenings(name) if each.lower() not in used)
        used.add(found[name].lower())
    return found


def _shortenings(name: str) -> Iterator[str]:
    words = re.findall(r"[^\W_]+", name) or [name]
    first, *rest = list(capital("".join(words)))
    if words[1:]:
        yield first + (words[-1] if words[-1].isdecimal() else words[1][0].upper())
    yield from (first + letter for letter in rest or [""])
    yield from (f"{first}{n}" for n in itertools.count(2))
