"""What a half-made move has done on the boards so far, so that the page can show it."""

from __future__ import annotations

import itertools

from kibitz.language.shapes import FLIPPED, TURNED
from kibitz.runtime.events import Committed, Moved, before
from kibitz.server.scene import clicks, zones
from kibitz.server.scene.answer_tree import AnswerNode
from kibitz.server.scene.click_paths import ClickAnswer, ClickPath, ClickState, SetAnswer
from kibitz.server.scene.things import Things
from kibitz.text.looks.naming import Json


def moved(reading: ClickState) -> list[Json]:
    """The pieces that have come to a cell or left one, however the clicks are read.

    A move that is about to be played shows no more than it did before its last click.
    """
    if reading.settled:
        reading, _ = clicks.read(reading.reader, reading.picks[:-1])
    if not reading.picks:
        return []
    things = reading.reader.tree.things
    nodes = list(dict.fromkeys(map(_node, reading.paths)))
    each_way = list(map(_moves, nodes))
    agreed = itertools.takewhile(lambda ways: len(set(ways)) == 1, zip(*each_way, strict=False))
    return [
        {
            "from": source,
            "to": destination,
            "piece": _as_laid(things, nodes[0], n),
        }
        for (n, source, destination), *_ in agreed
    ]


def _as_laid(things: Things, node: AnswerNode, piece: int) -> Json:
    """A piece as it was seen, but the way round that the move has left it."""
    rules, seen = things.game.rules, things.contents.piece(piece)
    if seen["kind"] is None:
        return zones.piece(rules, seen)
    now = things.game.contents(node.tried.block, node.tree.view.observer_index)
    state = {k: v for k, v in now.piece(piece).get("state", {}).items() if k in (TURNED, FLIPPED)}
    laid = {**seen, "state": {**seen.get("state", {}), **state}}
    return zones.piece(rules, laid, now.location(piece).spot.board)


def _node(path: ClickPath) -> AnswerNode:
    """The answers that a path has given."""
    if isinstance(path, SetAnswer):
        return path.pieces.openings[0].parent
    if isinstance(path, ClickAnswer):
        return path.edge.parent
    edge = getattr(path, "edge", None)
    return edge.parent if edge else path.node


def _moves(node: AnswerNode) -> list[tuple[int, str, str]]:
    return [
        (each.piece, each.source.label, each.destination.label)
        for each in before(Committed, node.tried.events)
        if isinstance(each, Moved) and (each.source.spot.board or each.destination.spot.board)
    ]
