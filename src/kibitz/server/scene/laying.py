"""Every way to lay the piece in hand, so that the page can turn it and show where it would go."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.language import shapes
from kibitz.runtime.events import Moved
from kibitz.server.scene import zones
from kibitz.server.scene.answer_tree import AnswerEdge, AnswerNode
from kibitz.server.scene.click_paths import ClickAnswer, ClickState
from kibitz.text.looks.naming import Json


def laying(reading: ClickState) -> Json | None:
    """The piece's `ways` round and its `places`; None unless a click on a cell can only lay it."""
    catalog = reading.reader.tree.game.rules.catalog
    if not (
        catalog.shaped or any(each.turns or each.flips for each in catalog.components.values())
    ):
        return None
    clicks = [
        path
        for path in reading.paths
        if isinstance(path, ClickAnswer) and min(path.targets[0]).startswith("cell:")
    ]
    is_one_question = len({(path.edge.parent, path.edge.group) for path in clicks}) == 1
    if not is_one_question or any(path.edge.form != "cell" or path.targets[1:] for path in clicks):
        return None
    first = clicks[0].edge
    laid = _laid(first, next(_ways(first))[2])
    if not (laid and (board := laid.destination.spot.board)):
        return None
    kind, things = catalog.group(laid.piece).kind, reading.reader.tree.things
    has_shape = bool(kind.shape) and shapes.takes_shapes(board)
    if not (has_shape or _asks_way(first.child)):
        return None
    names, spot, places = shapes.way_names(board), laid.destination.spot, list[Json]()
    labels = things.game.schema.locations
    for path in clicks:
        (cell,), chosen = path.targets[0], path.edge.chosen
        assert chosen is not None
        for name, picks, _ in _ways(path.edge):
            way, under = names.index(name), [cell]
            if has_shape:
                numbers = shapes.covered(kind, board, chosen.value - spot.first_cell, way)
                under = [f"cell:{labels[-1 - spot.first_cell - n].label}" for n in numbers]
            places.append({"way": way, "cells": under, "picks": [cell, *picks]})
    seen, circle = things.contents.piece(laid.piece), shapes.turns_on(board)
    if seen["kind"] is None:
        return None

    def look(way: int) -> Json:
        state = {**seen.get("state", {}), **shapes.as_states(board, way)}
        piece = zones.piece(things.game.rules, {**seen, "state": state}, board)
        return {"way": way, "flipped": way >= circle, "piece": piece}

    return {"ways": list(map(look, sorted({each["way"] for each in places}))), "places": places}


def _asks_way(node: AnswerNode) -> bool:
    return not node.finished and node.question.name == shapes.TURNED


def _ways(edge: AnswerEdge) -> Iterator[tuple[str, list[str], AnswerEdge]]:
    """For a cell: each way round's name, the picks that choose it, and the answer that lays it."""
    if not _asks_way(edge.child):
        yield "0", [], edge
        return
    options = edge.child.edges
    for each in options:
        yield each.label, [f"button:{each.answer}"] * (len(options) > 1), each


def _laid(cell: AnswerEdge, last: AnswerEdge) -> Moved | None:
    """The move that these answers make straight away, if it is to the chosen cell."""
    events = last.child.tried.events[len(cell.parent.tried.events) :]
    moved = next((each for each in events if isinstance(each, Moved)), None)
    if not (moved and cell.chosen):
        return None
    at = cell.parent.tree.game.schema.locations[-1 - cell.chosen.value]
    is_there = moved.destination.spot is at.spot and moved.destination.cell in (at.cell, None)
    return moved if is_there else None
