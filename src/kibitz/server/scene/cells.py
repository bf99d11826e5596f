"""What lies on the boards' cells: pieces, and the variables and containers kept for each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from kibitz.language.model import Holding, Indexed, Variable
from kibitz.runtime.contents import HIDDEN
from kibitz.runtime.game import Game
from kibitz.schema import Spot
from kibitz.server.scene import zones
from kibitz.server.scene.things import Things, cell_labels_of, piece_id
from kibitz.text.looks import naming, printed_cells
from kibitz.text.looks.naming import Json, present, seat_id
from kibitz.text.looks.values import shown_variables
from kibitz.wording.english import spaced


def contents(things: Things) -> Json:
    """By a cell's id: its `pieces`, top first, and its `values` and `zones`."""
    game, rules = things.game, things.game.rules
    found: Json = defaultdict(lambda: defaultdict(list))
    for spot in game.schema.boards:
        labels = things.labels(spot)
        for label in filter(things.on_cells.__contains__, labels.values()):
            for n, seen in enumerate(things.on_cells[label]):
                look = _piece(things, spot, seen)
                found[label]["pieces"].append({"id": piece_id(label, n), **look})
                for name in seen.get("covers", ())[1:]:
                    found[labels[name]]["under"] = {
                        "kind": look["kind"],
                        **present(owner=look.get("owner")),
                    }
    for drawn in things.drawn.values():
        if drawn.pieces and drawn.spot.container.is_per_cell:
            for label in cell_labels_of(game, drawn.spot.container, drawn.spot.instance):
                found[label]["zones"].append(zones.zone(game, drawn, things.clues))
    for variable in shown_variables(rules, things.variables):
        if not rules.display.styling(variable.name).show:
            for label, value in _values(things, variable):
                found[label]["values"].append(value)
    return {label: dict(each) for label, each in found.items()}


def _piece(things: Things, spot: Spot, seen: Json) -> Json:
    """On a face-down board a piece has its clues, and one's own a mark once all have seen it."""
    found = zones.piece(things.game.rules, seen, spot.board)
    if not spot.is_face_down:
        return found
    if things.observer is not None and seen.get("owner") == seat_id(things.observer):
        if not seen.get("face_down"):
            found["marks"] = [*found.get("marks", ()), {"label": "Known to all", "icon": "eye"}]
    return found | present(clues=list(map(things.clues.look, things.clues.of(seen, spot))))


def is_on_cells(thing: Indexed) -> bool:
    """Whether a variable or a container is drawn on the boards, and nowhere else."""
    return thing.is_per_cell or (isinstance(thing, Variable) and thing.type == "cells")


def _values(things: Things, variable: Variable) -> Iterator[tuple[str, Json]]:
    """The cells that a variable marks, each with its mark. Secrets, 0 and false leave none."""
    game, seen = things.game, things.variables
    if not variable.is_per_cell and variable.type not in ("cell", "cells"):
        return
    for instance in range(variable.instances):
        if not (value := seen[variable.label(instance)]) or value == HIDDEN:
            continue
        look = _look(game, variable, instance)
        if variable.is_per_cell:
            labels = cell_labels_of(game, variable, instance)
            yield from ((label, {**look, **_amount(game, variable, value)}) for label in labels)
            continue
        board = game.rules.board_of(variable)
        for name in value if isinstance(value, list) else [value]:
            if board.varies:
                spots = game.schema.spots_of(game.rules.containers[board.name])
                labels_now = things.labels(spots[variable.owner(instance) or 0 if spots[1:] else 0])
                yield from [(labels_now[name], look)] if name in labels_now else ()
            elif name in board.cells:
                labels = cell_labels_of(game, variable, instance, (board, board.cells.index(name)))
                yield from ((label, look) for label in labels)


def _look(game: Game, variable: Variable, instance: int) -> Json:
    """A variable's label, with the colour of its owner, or of the word that it is kept for."""
    rules, owner = game.rules, variable.owner(instance)
    pairs = zip(variable.axes, variable.coordinates(instance), strict=True)
    words = [axis.labels[n] for axis, n in pairs if not (axis.is_player or axis.board)]
    is_on_own_board = any(axis.board and axis.board.per_player for axis in variable.axes)
    looks = [printed_cells.word_look(rules, word) for word in (*words[::-1], variable.name)]
    return {
        "label": " ".join([naming.label(rules, variable.name), *map(spaced, words)]),
        **present(
            icon=next((look.icon for look in looks if look.icon), ""),
            colour=next((look.colour for look in looks if look.colour), ""),
            owner=owner is not None and not is_on_own_board and seat_id(owner),
            good=isinstance(variable, Holding) and words[-1],
        ),
    }


def _amount(game: Game, variable: Variable, value: object) -> Json:
    if value is True:
        return {}
    if isinstance(value, int):
        return {"count": value}
    if variable.type == "player":
        return {"owner": value}
    look = printed_cells.word_look(game.rules, text := zones.in_words(value))
    return {"value": text, **present(icon=look.icon, colour=look.colour)}
