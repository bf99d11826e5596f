"""Containers, pieces and variables as they are drawn."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from kibitz.language.model import Container, Rules, Variable
from kibitz.runtime.game import Game
from kibitz.server.scene.game_kit import kit
from kibitz.server.scene.things import DrawnContainer
from kibitz.text.looks import naming
from kibitz.text.looks.naming import Json, present
from kibitz.wording.english import spaced

_HEAPS = re.compile(r"discard|trash|scrap|grave|waste")
_DICE = ("die", "dice")


def zone(game: Game, drawn: DrawnContainer) -> Json:
    spot, rules = drawn.spot, game.rules
    show, pieces = _show(rules, spot.container), drawn.pieces
    if show == "pile" and not any(each["kind"] for each in pieces):
        pieces = pieces[:1]
    return {
        "id": drawn.id,
        "show": show,
        "shape": _shape(game, spot.holds),
        "count": len(drawn.pieces),
        "ordered": spot.container.ordered,
        "pieces": [
            {"id": drawn.piece_id(n), **piece(rules, each)} for n, each in enumerate(pieces)
        ],
        **present(
            index=naming.indexes(spot.container, spot.instance),
            secret=bool(spot.secret_bit),
            limit=spot.container.limit,
            also_known=drawn.also_known,
        ),
    }


def _show(rules: Rules, container: Container) -> str:
    if hinted := rules.display.styling(container.name).show:
        return hinted
    if container.type == "hand":
        return "fan"
    return "row" if container.type == "row" and not _HEAPS.search(container.name) else "pile"


def _shape(game: Game, holds: int) -> str:
    """The shape of a container's empty place, and of its pieces when face down."""
    faces = kit(game)["faces"]
    shapes = {faces[kind.name]["shape"] for kind in game.rules.catalog.kinds_in(holds)}
    return "card" if "card" in shapes or not shapes else str(min(shapes))


def piece(rules: Rules, seen: Mapping[str, Any]) -> Json:
    if seen["kind"] is None:
        # A back is "component (property value)", or just the component.
        back = seen.get("back", "")
        return {"kind": None, **present(back=spaced(back.removesuffix(")").rpartition(" ")[2]))}
    marks = [
        {**naming.badge(rules, name), **({} if value is True else {"value": _text(value)})}
        for name, value in seen.get("state", {}).items()
        if value and value != seen["kind"] and not rules.display.styling(name).show
    ]
    return {"kind": seen["kind"], **present(owner=seen.get("owner"), marks=marks)}


def values(rules: Rules, variable: Variable, seen: Mapping[str, Any]) -> dict[int | None, Json]:
    """A variable as it is drawn, by owner. One kept `per` something else has an entry for each."""
    found: dict[int | None, Json] = {}
    for instance in range(0 if rules.display.styling(variable.name).show else variable.instances):
        value, look = seen[variable.label(instance)], naming.badge(rules, variable.name)
        entry = {
            "id": variable.label(instance),
            "value": value if variable.type in ("number", "truth") else _text(value),
            **present(
                index=naming.indexes(variable, instance),
                word=variable.type == "word" and value and naming.word(rules, value),
            ),
        }
        sort = "dice" if variable.name in _DICE and variable.type == "number" else variable.type
        owner = variable.owner(instance)
        found.setdefault(owner, {**look, "type": sort, "entries": []})["entries"].append(entry)
    return found


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return spaced(value["kind"] or "hidden")
    if isinstance(value, list):
        return " ".join(map(_text, value))
    return "" if value is None else spaced(str(value))
