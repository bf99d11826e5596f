"""The kit: all that the page draws of a game that is the same in every position."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from kibitz.errors import RulesError
from kibitz.language.display import COLOURS
from kibitz.language.model import Rules
from kibitz.runtime.game import Game
from kibitz.server.scene.board_plans import board_plans
from kibitz.text.looks.faces import faces
from kibitz.text.looks.goods import good_looks, summed_columns
from kibitz.text.looks.naming import (
    Json,
    badge,
    indexes,
    label,
    present,
    seat_id,
    side_label,
    side_of,
)
from kibitz.text.looks.pictures import pictures

_SEAT_COLOURS = ("blue", "orange", "green", "pink", "purple", "yellow", "teal", "brown")
_EMBLEMS = ("star", "ring", "diamond", "cross", "heart", "bolt", "club", "spade")

_kits: WeakKeyDictionary[Game, Json] = WeakKeyDictionary()


def kit(game: Game) -> Json:
    if game not in _kits:
        _kits[game] = _full(game) if game.has_rules else _plain(game)
    return _kits[game]


def cover(game: Game) -> Json:
    """A few pieces that stand for the game in the lobby, as unlike one another as may be."""
    whole, board = kit(game), game.board if game.has_rules else None
    every = [face for face in whole["faces"].values() if "cells" not in face]
    tiles, cards = ([face for face in every if face["shape"] == each] for each in ("tile", "card"))
    alike = tiles or cards or every
    by_colour = {face["colour"] or face["name"]: face for face in reversed(alike)}
    by_icon = {face.get("icon") or face["name"]: face for face in reversed(alike)}
    unlike = list(max(by_colour, by_icon, key=len).values())[::-1]
    return {
        "faces": unlike[:: max(1, len(unlike) // 3)][:3],
        "seats": whole["seats"][:2],
        "board": next((plan["style"] for plan in whole["boards"].values()), None),
        **present(ground=board and game.rules.display.styling(board.name).colour),
    }


def _cycled(emblems: Sequence[str]) -> Iterator[str]:
    """Go round the emblems, one further on each time, so that a colour's second seat differs."""
    return (emblems[(n + n // len(emblems)) % len(emblems)] for n in itertools.count())


def _plain(game: Game) -> Json:
    """The kit of a game written in Python, which says nothing of its pieces."""
    looks = zip(range(game.players), itertools.cycle(_SEAT_COLOURS), _cycled(_EMBLEMS))
    seats = [{"seat": seat_id(n), "colour": colour, "icon": icon} for n, colour, icon in looks]
    return {
        **{"title": game.title, "text": "", "credit": "", "actions": [], "seats": seats},
        **{"score": {"label": "Score"}, "faces": {}, "pictures": {}, "boards": {}, "places": {}},
        "goods": {},
    }


def _full(game: Game) -> Json:
    rules = game.rules
    summed = summed_columns(rules)
    scored = rules.scoring.score and not rules.display.styling("score").show
    return {
        "title": game.title,
        "text": rules.fill(rules.text),
        "credit": rules.credit,
        **present(scoring=_scoring(rules)),
        "actions": [
            {**badge(rules, name), "text": rules.fill(action.text)}
            for name, action in rules.actions.items()
            if action.text
        ],
        "seats": _seats(rules),
        "score": badge(rules, "score") if scored else None,
        "faces": _with_cells(game, faces(game)),
        "goods": good_looks(rules),
        "pictures": pictures(game),
        "boards": board_plans(game),
        "places": {
            spot.label: {
                "label": label(rules, spot.container.name).lower(),
                **present(
                    index=indexes(spot.container, spot.instance),
                    seat=spot.owner is not None and seat_id(spot.owner),
                    totals=summed.get(spot.container.name),
                ),
            }
            for spot in game.schema.spots
        },
    }


def _scoring(rules: Rules) -> str:
    """The file's words on how to win. A mistake in them must not keep a table from opening."""
    try:
        return rules.fill(rules.scoring_text)
    except RulesError:
        return ""


def _with_cells(game: Game, found: Json) -> Json:
    """Gives each face the `cells` of a map that it names, as a ticket names two cities."""
    shared = [spot for spot in game.schema.boards if spot.owner is None]
    for spot, kind in itertools.product(shared, game.rules.catalog.kinds):
        if spot.board and spot.board.is_data and spot.board.type == "graph":
            words = (kind.name, *(text.value for text in kind.properties.values()))
            named = dict.fromkeys(n for n in map(spot.board.find, words) if n is not None)
            for cell in named:
                at = game.schema.locations[-1 - spot.first_cell - cell]
                found[kind.name].setdefault("cells", []).append(at.label)
    return found


def _seats(rules: Rules) -> list[Json]:
    """Gives each seat its own colour, and an emblem for those who cannot tell colours apart."""
    styles = [
        rules.display.names.get(name) or rules.display.styling(seat_id(n))
        for n, name in enumerate(rules.seat_names)
    ]
    wanted = [
        style.colour or (name if name in COLOURS else "")
        for name, style in zip(rules.seat_names, styles, strict=True)
    ]
    colours = itertools.cycle([c for c in _SEAT_COLOURS if c not in wanted] or _SEAT_COLOURS)
    emblems = _cycled([e for e in _EMBLEMS if all(e != s.icon for s in styles)] or _EMBLEMS)
    return [
        {
            "seat": seat_id(n),
            "colour": wanted[n] or next(colours),
            "icon": styles[n].icon or next(emblems),
            **present(
                side=name != seat_id(n) and label(rules, name),
                team=side_label(side_of(rules, n)),
            ),
        }
        for n, name in enumerate(rules.seat_names)
    ]
