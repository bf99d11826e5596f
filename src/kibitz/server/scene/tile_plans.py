"""The plans of boards whose places come and go: those that grow, and those with tiles' segments."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

from kibitz.language import growing
from kibitz.runtime.contents import Contents
from kibitz.runtime.game import Game
from kibitz.schema import Location, Spot, cell_names
from kibitz.server.scene import geometry
from kibitz.server.scene.game_kit import kit
from kibitz.server.scene.things import Things
from kibitz.text.looks.naming import Json, present
from kibitz.text.looks.tile_art import TilePainter

_LEAST_SIZE = (7, 5)  # in cells, so that the first tiles are not drawn huge

_painters: WeakKeyDictionary[Game, TilePainter] = WeakKeyDictionary()


def add_plans(scene: Json, things: Things) -> None:
    """Give each such board in a scene its plan, with the places that a half-made move has made."""
    game, ask = things.game, scene["ask"] or {"things": (), "picked": ()}
    clicked = {each.removeprefix("cell:") for each in (*ask["things"], *ask["picked"])}
    items = [item for row in scene["rows"] for item in row]
    items += [item for seat in scene["seats"] for item in seat["areas"]]
    by_label = {item["board"]: item for item in items if "board" in item}
    for spot in (each for each in game.schema.boards if each.label in by_label):
        assert spot.board is not None
        if not any(layer.varies for layer in spot.board.layers.values()):
            continue
        plan, contents = kit(game)["boards"][spot.label], things.drafted or things.contents
        if spot.board.grows:
            plan = {**plan, **_grown(spot, things.contents, contents, clicked)}
        wanted = {*clicked, *scene["cells"], *(each["to"] for each in ask.get("moved", ()))}
        segments = list(_segments(game, spot, plan["cells"], contents, wanted))
        close = [each for each in segments if f"cell:{each['id']}" in ask["things"]]
        is_on_one_tile = len({each["on"] for each in close}) == 1
        by_label[spot.label]["plan"] = {
            **plan,
            "cells": [*plan["cells"], *segments],
            **present(closeup=is_on_one_tile and close[0]["on"]),
        }


def _grown(spot: Spot, now: Contents, drafted: Contents, clicked: Collection[str]) -> Json:
    """The cells in play, and any more that the move under way has come to use."""
    board = spot.board
    assert board is not None
    found = {(at := now.cell(spot, n)).label: at for n in now.cells(spot)}
    taken = drafted.on_board(spot)
    for at in (drafted.cell(spot, n) for n in drafted.cells(spot)):
        if at.label in clicked or at.cell in taken:
            found.setdefault(at.label, at)
    cells = sorted(found.values(), key=_reading_order)
    places = [growing.coordinates(each.whereabouts, board.type) for each in cells]
    layout = geometry.layout(replace(board, places=places, layers={}), board.type, None)
    width, height = map(max, (layout.width, layout.height), _LEAST_SIZE)
    left, top = layout.origin
    origin = left - (width - layout.width) / 2, top - (height - layout.height) / 2
    points = map(replace(layout, origin=origin).on_field, layout.points)
    return {
        **{"width": round(width, 3), "height": round(height, 3)},
        "cells": [
            {"id": each.label, "name": each.cell_name, "x": x, "y": y}
            for each, (x, y) in zip(cells, points, strict=True)
        ],
    }


def _reading_order(cell: Location) -> tuple[int, int]:
    row, across = divmod(cell.whereabouts, growing.ROW)
    return -row, across


def _segments(
    game: Game, spot: Spot, cells: list[Json], contents: Contents, wanted: Collection[str]
) -> Iterator[Json]:
    assert spot.board is not None
    if not (layer := spot.board.layers.get("segments")):
        return
    own = game.schema.spots_of(game.rules.containers[layer.name])[spot.instance]
    if game not in _painters:
        _painters[game] = TilePainter(game.rules)
    centres = {cell["id"]: cell for cell in cells}
    for at in (contents.cell(own, n) for n in contents.cells(own)):
        if at.label in wanted and at.cell is not None:
            under = centres[contents.cell(spot, contents.cell_under(own, at.cell)).label]
            _, first, face = layer.copies[cell_names.face_of(layer, at.cell)]
            x, y = _painters[game].spot(face, at.cell - first, at.whereabouts // cell_names.TURNS)
            place = {"x": round(under["x"] + x, 3), "y": round(under["y"] + y, 3)}
            yield {
                "id": at.label,
                "name": at.cell_name,
                "sort": "segment",
                "on": under["id"],
                **place,
            }
