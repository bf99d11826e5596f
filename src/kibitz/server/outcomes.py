"""Telling apart, in words, the positions that a roll can lead to."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from kibitz.runtime.game import Game
from kibitz.server.dice import chance
from kibitz.server.refusals import Json
from kibitz.wording.english import listed as in_words
from kibitz.wording.english import spaced

MOST_OUTCOMES = 24

# What is said of each thing, by its name; and for a piece's state, the name of where the piece is.
_Facts = dict[str, tuple[str, str]]


def position_key(game: Game, block: bytes) -> object:
    """What tells outcomes apart: pieces, variables, who is asked and any result, but not dice."""
    points = game.entry_points
    return game.contents(block).key, points.seat(block), tuple(points.returns(block))


def listed(
    game: Game, seat: int, before: bytes, chances: Mapping[bytes, Fraction]
) -> list[Json] | None:
    """Each outcome's chance, and words for how it differs. None if there are too many."""
    labels = _labels(game, seat, before)
    then = _facts(game, seat, before, labels)
    told = {block: _facts(game, seat, block, labels) for block in chances}
    names = dict.fromkeys(name for facts in told.values() for name in facts)
    varying = [name for name in names if len({facts.get(name) for facts in told.values()}) > 1]
    merged: defaultdict[str, Fraction] = defaultdict(Fraction)
    for block, facts in told.items():
        said = []
        for name in (name for name in varying if name in facts):
            text, place = facts[name]
            moved = facts.get(place) != then.get(place)
            # That a piece stays put goes without saying, as does the state of one that has gone.
            if text and (moved if name == place else not moved):
                said.append(text)
        merged["; ".join(said) or "nothing more happens"] += chances[block]
    if len(merged) > MOST_OUTCOMES:
        return None
    return [{"text": text, **chance(value)} for text, value in merged.items()]


def _places(game: Game, seat: int, block: bytes) -> dict[int, str]:
    """Where each piece is that the seat can point to."""
    contents = game.contents(block, seat)
    pieces = (piece for spot in game.schema.spots for piece in contents.pieces_in(spot))
    known = ((piece, contents.location(piece)) for piece in pieces if contents.known >> piece & 1)
    return {piece: spaced(at.label) if at.cell is None else at.label for piece, at in known}


def _name(game: Game, piece: int) -> str:
    return spaced(game.rules.catalog.group(piece).kind.name)


def _labels(game: Game, seat: int, block: bytes) -> dict[int, str]:
    at = game.contents(block, seat).location
    return {
        piece: f"{_name(game, piece)} {'in' if at(piece).cell is None else 'on'} {place}"
        for piece, place in _places(game, seat, block).items()
    }


def _facts(game: Game, seat: int, block: bytes, labels: Mapping[int, str]) -> _Facts:
    contents, facts = game.contents(block, seat), _Facts()
    for piece, place in _places(game, seat, block).items():
        label, where = labels.get(piece) or _name(game, piece), f"piece {piece}"
        facts[where] = f"{label} goes to {place}", where
        for name, value in contents.piece(piece).get("state", {}).items():
            facts[f"{where} {name}"] = f"{label}: {spaced(name)} {_plain(value)}", where
    for spot in game.schema.hidden_spots:
        count = len(contents.pieces_in(spot))
        facts[spot.label] = f"{spaced(spot.label)} holds {count}", spot.label
    for name, value in contents.variables().items():
        facts[f"variable {name}"] = f"{spaced(name)}: {_plain(value)}", ""
    return {**facts, "result": (_result(game, seat, block), "")}


def _result(game: Game, seat: int, block: bytes) -> str:
    asked = game.entry_points.seat(block)
    if asked is not None:
        return "" if asked == seat else f"p{asked + 1} plays next"
    returns = game.entry_points.returns(block)
    winners = [f"p{n + 1}" for n, result in enumerate(returns) if result > 0]
    return f"{in_words(winners)} win{'s' * (len(winners) == 1)}" if winners else "the game ends"


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
