"""Telling apart, in words, the positions that a roll can lead to."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from kibitz.engine.contents import Contents
from kibitz.engine.english import listed as in_words
from kibitz.engine.english import spaced
from kibitz.engine.game import Game
from kibitz.server.dice import chance
from kibitz.server.refusals import Json

MOST_OUTCOMES = 24

# What is said of each thing, by its name; and for a piece's state, the name of where the piece is.
_Facts = dict[str, tuple[str, str]]


def position_key(game: Game, block: bytes) -> bytes:
    """The pieces and variables, who is asked, and any result; not the dice themselves."""
    layout, read = game._cx.layout, game._native.read
    return block[: layout.core.bytes] + b"".join(
        read(block, array) for array in (layout.asked, layout.returns)
    )


def listed(
    game: Game, seat: int, before: bytes, chances: Mapping[bytes, Fraction]
) -> list[Json] | None:
    """Only what differs between them is said."""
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
    """Of each piece that the seat can point to."""
    cx, contents = game._cx, Contents(game, block, seat)
    pieces = ((piece, spot.label) for spot in cx.places.spots for piece in contents.pieces_in(spot))
    found = {piece: spaced(label) for piece, label in pieces if contents.known >> piece & 1}
    if board := game._rules.board:
        found |= {p: board.cells[c] for c, p in enumerate(contents.read(cx.store.at)) if p >= 0}
    return found


def _labels(game: Game, seat: int, block: bytes) -> dict[int, str]:
    cells = game._rules.board.cells if game._rules.board else ()
    return {
        piece: f"{spaced(game._notation.kinds[piece])} {'on' if place in cells else 'in'} {place}"
        for piece, place in _places(game, seat, block).items()
    }


def _facts(game: Game, seat: int, block: bytes, labels: Mapping[int, str]) -> _Facts:
    contents, facts = Contents(game, block, seat), _Facts()
    for piece, place in _places(game, seat, block).items():
        label, where = labels.get(piece) or spaced(game._notation.kinds[piece]), f"piece {piece}"
        facts[where] = f"{label} goes to {place}", where
        for name, value in contents.piece(piece).get("state", {}).items():
            facts[f"{where} {name}"] = f"{label}: {spaced(name)} {_plain(value)}", where
    for spot in game._cx.places.hidden:
        count = len(contents.pieces_in(spot))
        facts[spot.label] = f"{spaced(spot.label)} holds {count}", spot.label
    for name, value in contents.variables().items():
        facts[f"variable {name}"] = f"{spaced(name)}: {_plain(value)}", ""
    return {**facts, "result": (_result(game, seat, block), "")}


def _result(game: Game, seat: int, block: bytes) -> str:
    asked = game._native.number(block, "asked")
    if asked >= 0:
        return "" if asked == seat else f"p{asked + 1} plays next"
    returns = game._native.read(block, game._cx.layout.returns)
    winners = [f"p{n + 1}" for n, result in enumerate(returns) if result > 0]
    return f"{in_words(winners)} win{'s' * (len(winners) == 1)}" if winners else "the game ends"


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
