"""The scene: who has what, what lies in the middle, and what can be clicked."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.language.model import Holding, Rules
from kibitz.runtime.positions import View
from kibitz.schema import Spot
from kibitz.server.scene import cells, prompt, tile_plans, zones
from kibitz.server.scene.game_kit import kit
from kibitz.server.scene.things import Things
from kibitz.text.looks import goods, naming
from kibitz.text.looks.naming import Json, present, seat_id
from kibitz.text.looks.values import shown_variables, standing_offer


def scene(view: View, picks: Sequence[str] | None = (), known: Json | None = None) -> Json:
    """The JSON that the page draws for a view. `known` is the view's own JSON, if at hand.

    `picks` are the ids clicked so far in this move. With None, no choices are drawn.
    """
    known = known or view.standing()
    asked = picks is not None and bool(view.answers())
    seats: list[Json] = [
        {"seat": seat_id(n), "score": score, "out": False, "values": [], "areas": []}
        for n, score in enumerate(known["scores"])
    ]
    found: Json = {
        "observer": None if view.observer is None else seat_id(view.observer),
        "text": view.rendered,
        **{"seats": seats, "rows": [], "values": [], "cells": {}, "offer": None, "ask": None},
    }
    if view.rendered is not None:
        return {**found, "ask": prompt.ask_plainly(view) if asked else None}
    rules, things = view.game.rules, Things(view, known)
    found["ask"] = prompt.ask(view, things, picks or ()) if asked else None
    is_scored = kit(view.game)["score"] is not None
    for seat, score in zip(seats, view.score_sheet, strict=True):
        seat["out"] = seat["seat"] in things.variables.get("eliminated players", ())
        parts = ((name, n) for name, n in score.parts.items() if n)
        named = [{"label": naming.label(rules, name), "value": n} for name, n in parts]
        seat.update(present(parts=is_scored and named, partial=is_scored and score.is_partial))
    found["values"] += _side_scores(rules, known["scores"]) if is_scored else []
    middle = _areas(things, seats, found["ask"])
    for holding, bundle in things.own_goods.items():
        if view.observer is not None and not rules.display.styling(holding.name).show:
            own = zones.holding_value(rules, holding, view.observer, bundle)
            seats[view.observer]["values"].append(own)
    for variable in shown_variables(rules, things.variables):
        if cells.is_on_cells(variable):
            continue
        placed = any(variable.name in row for row in rules.display.layout)
        for owner, value in zones.values(rules, variable, things.variables).items():
            if owner is not None:
                seats[owner]["values"].append(value)
            elif placed or isinstance(variable, Holding):
                middle.setdefault(variable.name, {"values": []})["values"].append(value)
            else:
                found["values"].append(value)
    found["cells"] = cells.contents(things)
    found["rows"] = _rows(rules, middle)
    tile_plans.add_plans(found, things)
    if offer := standing_offer(rules, things.variables):
        gives, wants = map(goods.amounts, (offer.gives, offer.wants))
        found["offer"] = {"seat": offer.seat, "gives": gives, "wants": wants}
    return found


def _side_scores(rules: Rules, scores: Sequence[float]) -> list[Json]:
    """Each side's score, as a value, if anybody has a partner."""
    totals: dict[str, float] = {}
    for seat, score in enumerate(scores):
        if side := naming.side_of(rules, seat):
            totals[side] = round(totals.get(side, 0) + score, 3)
    entries = [
        {"id": f"side:{side}", "index": naming.side_label(side), "value": total}
        for side, total in totals.items()
    ]
    return [{**naming.badge(rules, "score"), "type": "number", "entries": entries}] * bool(totals)


def _areas(things: Things, seats: list[Json], ask: Json | None) -> dict[str, Json]:
    """Gives each seat its own containers and boards, and returns the shared ones by name."""
    rules, plans = things.game.rules, kit(things.game)["boards"]
    areas: dict[tuple[int | None, str], Json] = {}

    wanted = {*ask["things"], *ask["picked"]} if ask else set()

    def position(spot: Spot) -> tuple[int, bool]:
        return rules.display.position(spot.container.name), spot.container.type == "hand"

    for spot in sorted(things.game.schema.spots[1:], key=position):
        owner, name, drawn = spot.owner, spot.container.name, things.drawn.get(spot.id)
        if spot.label in plans:
            areas[owner, name] = {**naming.badge(rules, name), "board": spot.label}
        if drawn is None or cells.is_on_cells(spot.container):
            continue
        if spot.container.type == "groups" and not (drawn.pieces or drawn.id in wanted):
            continue
        area = areas.setdefault((owner, name), {**naming.badge(rules, name), "zones": []})
        area["zones"].append(zones.zone(things.game, drawn, things.clues))
    for (owner, _), area in areas.items():
        if owner is not None:
            seats[owner]["areas"].append(area)
    return {name: area for (owner, name), area in areas.items() if owner is None}


def _rows(rules: Rules, middle: dict[str, Json]) -> list[list[Json]]:
    """The shared areas in rows: the boards, the file's layout, and then a row for the rest."""
    rows = [[middle.pop(name) for name in row if name in middle] for row in rules.display.layout]
    boards = [[middle.pop(name)] for name in rules.boards if name in middle]
    return [row for row in (*boards, *rows, list(middle.values())) if row]
