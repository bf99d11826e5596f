"""Containers, pieces and variables as they are drawn."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from kibitz.language.boards import Board
from kibitz.language.model import Holding, Rules, Variable
from kibitz.language.shapes import FLIPPED, TURNED, takes_shapes, turns_on
from kibitz.runtime.game import Game
from kibitz.schema import Spot
from kibitz.server.scene.game_kit import kit
from kibitz.server.scene.things import DrawnContainer, good_id
from kibitz.text.looks import goods, maximums, naming, outlines
from kibitz.text.looks.clues import Clues
from kibitz.text.looks.naming import Json, present
from kibitz.text.looks.values import DICE, held, shown_state
from kibitz.wording.english import spaced

_HEAPS = re.compile(r"discard|trash|scrap|grave|waste")
_FULLEST_DISH = 30
_LONGEST_ROW = 12  # with more pieces than this, and most of them twins, a row is sorted into piles


def zone(game: Game, drawn: DrawnContainer, clues: Clues) -> Json:
    spot, rules = drawn.spot, game.rules
    show, pieces = _show(game, spot, drawn.pieces), drawn.pieces
    if show == "pile" and not any(each["kind"] for each in pieces):
        pieces = pieces[:1]
    laid = [{"id": drawn.piece_id(n), **piece(rules, each)} for n, each in enumerate(pieces)]
    for each, seen in zip(laid, pieces, strict=True):
        each.update(present(clues=list(map(clues.look, clues.of(seen, spot)))))
    kinds, is_group = [each["kind"] for each in pieces], spot.container.type == "groups"
    totals = [
        {**naming.badge(rules, column), "goods": goods.amounts(goods.total(rules, kinds, column))}
        for column in kit(game)["places"][spot.label].get("totals", ())
    ]
    index = "" if is_group else naming.indexes(spot.container, spot.instance)
    if index.isdecimal() and show not in ("pile", "dish"):  # "tier 1", as a row has room for it
        index = f"{spaced(next(a.name for a in spot.container.axes if not a.is_player))} {index}"
    return {
        "id": drawn.id,
        "show": show,
        "shape": shape_in(game, spot.holds),
        "count": len(drawn.pieces),
        "ordered": spot.container.ordered,
        "pieces": laid[::-1] if drawn.is_queue and show != "pile" else laid,
        **present(
            index=index.strip(),
            group=is_group,
            numbered=spot.container.is_chosen_by_position,
            totals=[each for each in totals if each["goods"]],
            secret=bool(spot.secret_bit),
            bag=spot.container.seen_by == "nobody" and not spot.container.ordered,
            in_sight=spot.container.seen_by == "others",
            limit=spot.container.limit,
            also_known=drawn.also_known,
        ),
    }


def _show(game: Game, spot: Spot, pieces: list[Json]) -> str:
    rules, container = game.rules, spot.container
    if container.is_chosen_by_position:  # each piece must be there to click
        return "row"
    if hinted := rules.display.styling(container.name).show:
        return hinted
    if container.type == "hand":
        return "fan"
    if container.type == "groups":
        return "row"
    if container.type != "row" or _HEAPS.search(container.name):
        return "pile"
    is_loose = spot.owner is None and not container.ordered
    if is_loose and shape_in(game, spot.holds) == "tile" and len(pieces) <= _FULLEST_DISH:
        return "dish"
    kinds = {each["kind"] for each in pieces}
    is_long = len(pieces) > max(_LONGEST_ROW, 2 * len(kinds)) and None not in kinds
    return "piles" if is_long and not container.ordered else "row"


def shape_in(game: Game, holds: int) -> str:
    """The shape of a container's empty place, and of its pieces when face down."""
    faces = kit(game)["faces"]
    shapes = Counter(faces[kind.name]["shape"] for kind in game.rules.catalog.kinds_in(holds))
    return "card" if "card" in shapes or not shapes else str(shapes.most_common(1)[0][0])


def piece(rules: Rules, seen: Json, board: Board | None = None) -> Json:
    """A piece of a view as it is drawn, on a board or off one."""
    kind = rules.catalog.by_name.get(seen["kind"])
    ways = (TURNED, FLIPPED) if kind and (kind.component.turns or kind.component.flips) else ()
    marks = [
        {**naming.badge(rules, name), **({} if value is True else {"value": in_words(value)})}
        for name, value in shown_state(seen).items()
        if not (rules.display.styling(name).show or name in ways)
    ]
    found = {"kind": seen["kind"], **present(owner=seen.get("owner"), marks=marks)}
    if kind is None:
        # A back is "component (property value)", or just the component.
        back = seen.get("back", "")
        return found | present(back=spaced(back.removesuffix(")").rpartition(" ")[2]))
    if kind.face:
        return found | present(turned=seen.get("state", {}).get(TURNED))
    if board and kind.shape and takes_shapes(board):
        return found | {"outline": outlines.outline(kind, board, outlines.way_of(seen, board))}
    if board and ways:
        is_flipped, turned = divmod(outlines.way_of(seen, board), turns_on(board))
        return found | {"facing": [round(turned / turns_on(board), 4), -1 if is_flipped else 1]}
    return found


def values(rules: Rules, variable: Variable, seen: Mapping[str, Any]) -> dict[int | None, Json]:
    """A variable as it is drawn, by owner. One kept `per` something else has an entry for each."""
    found: dict[int | None, Json] = {}
    if rules.display.styling(variable.name).show:
        return found
    if isinstance(variable, Holding):
        bundles = held(variable, seen).items()
        return {owner: holding_value(rules, variable, owner, each) for owner, each in bundles}
    tops = maximums.of_variable(rules, variable, seen)
    for instance in range(variable.instances):
        value, look = seen[variable.label(instance)], naming.badge(rules, variable.name)
        entry = {
            "id": variable.label(instance),
            "value": value if variable.type in ("number", "truth") else in_words(value),
            **present(
                index=naming.indexes(variable, instance),
                most=variable.name not in DICE and tops.get(instance),
                word=variable.type == "word" and value and naming.word(rules, value),
            ),
        }
        sort = "dice" if variable.name in DICE and variable.type == "number" else variable.type
        owner = variable.owner(instance)
        found.setdefault(owner, {**look, "type": sort, "entries": []})["entries"].append(entry)
    return found


def holding_value(rules: Rules, holding: Holding, owner: int | None, bundle: goods.Bundle) -> Json:
    return {
        **naming.badge(rules, holding.name),
        "type": "goods",
        "entries": [
            {"id": good_id(holding, owner, good), "good": good, "value": count}
            for good, count in bundle.items()
        ],
    }


def in_words(value: Any) -> str:
    if isinstance(value, Mapping):
        return spaced(value["kind"] or "hidden")
    if isinstance(value, list):
        return " ".join(map(in_words, value))
    return "" if value is None else spaced(str(value))
