"""Reading the containers that are boards: grids, hex grids, tracks, rings and graphs."""

from __future__ import annotations

import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kibitz.errors import RulesError
from kibitz.ir import mask_of
from kibitz.language import board_layers, cell_properties, forms, growing, maps
from kibitz.language.boards import (
    COMPASS,
    MAX_CELLS,
    MAX_SIDE,
    Board,
    find_seat,
    neighbours_from,
    plain_name,
)
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.tables.files import inside

_ANY = ("zones", "per", "stack", "ordered", "cells", "properties", "picture", "seen_by")
_SIZE = ("columns", "rows", "rows_from", "letters", "without")
_GRID = (*_SIZE, "forward", "places", "grows", *_ANY)
_FIXED = (*_SIZE, "radius", "slant", "zones", "properties", "picture", "seen_by")
KEYS = {
    **{"grid": _GRID, "hex": ("radius", "slant", *_GRID), "graph": ("links", "places", *_ANY)},
    **dict.fromkeys(("track", "ring"), ("forward", *_ANY)),
}
_PICTURES = (".png", ".jpg", ".jpeg", ".webp")
_MAX_PICTURE_BYTES = 8 << 20


def read_board(
    name: str, type_: str, fields: Fields, numbers: Numbers, seats: tuple[str, ...], folder: Path
) -> Board:
    values, what = fields.values, f'the board "{name}"'
    if type_ == "graph":
        forms.as_fields(fields, what, needs=() if "cells" in values else ("links",))
        board = _graph(name, values, folder)
    elif "grows" in values and forms.as_flag(values["grows"], '"grows"'):
        board = _growing(name, type_, fields, numbers)
    elif type_ in COMPASS:
        forms.as_fields(fields, what, needs=() if "radius" in values else ("columns", "rows"))
        board = _grid(name, type_, values, numbers)
        _describe_grid(board, values, folder)
    else:
        cells = forms.as_fields(fields, what, needs=("cells",)).values["cells"]
        board = _track(name, type_, cells, numbers, folder)
    _read_contents(board, values)
    _set_forward(board, values.get("forward"), seats)
    for key, cells in forms.entries(values.get("zones"), '"zones"'):
        layer = board.layer_with(cells)
        layer.zones[forms.as_name(key, "a zone's name").name] = mask_of(layer.cell_set(cells))
    cell_properties.read_properties(board, values.get("properties"))
    if "picture" in values:
        board.picture = _picture(forms.as_text(values["picture"], '"picture"'), folder)
    return board


def _read_contents(board: Board, values: Mapping[str, Node]) -> None:
    """Read who has the board, and what its cells and other places hold."""
    per = values.get("per")
    per_player = bool(per and forms.as_one_of(per, 'a board\'s "per"', ["player"]))
    for layer in board.layers.values():
        layer.per_player = per_player
    board.start = values.get("start")
    if "holds" in values:
        board.holds = forms.as_words(values["holds"], '"holds"')
    if isinstance(places := values.get("places"), Fields):
        for role, holds in forms.entries(places, '"places"'):
            board.layers[role.value].holds = forms.as_words(holds, f'"{role.value}"')
    stacked, keeps_order = _stacked_layers(board, values.get("stack")), True
    if "ordered" in values:
        if not stacked:
            message = 'only the pieces of a stack have an order; add "stack: true"'
            raise RulesError(message, values["ordered"].span)
        keeps_order = forms.as_flag(values["ordered"], '"ordered"')
    for layer in stacked:
        if layer.role == "cells" and "segments" in layer.layers:
            raise RulesError("tiles with segments cannot be stacked", values["stack"].span)
        layer.stacks, layer.keeps_order = True, keeps_order
    if sight := values.get("seen_by"):
        sights = ("everyone", "owner", "nobody")
        board.seen_by = forms.as_one_of(sight, 'a board\'s "seen_by"', sights)
        if board.stacks and board.seen_by != "everyone":
            fix = 'for a hidden pile on each cell, declare a container that is "per" this board'
            raise RulesError(f"a board with stacks is seen by everyone; {fix}", sight.span)


def _stacked_layers(board: Board, node: Node | None) -> list[Board]:
    """Those that take any number of pieces: the cells for `true`, or the places listed."""
    if node is None:
        return []
    if isinstance(node, Text) and "," not in node.value and node.value not in board.layers:
        return [board] * forms.as_flag(node, '"stack"')
    words, roles = forms.as_words(node, '"stack"'), list(board.layers)
    return [board.layers[forms.as_one_of(word, "a place on this board", roles)] for word in words]


def _roles(values: Mapping[str, Node], allowed: Sequence[str]) -> set[str]:
    """The sorts of place that `places` lists."""
    if (node := values.get("places")) is None:
        return set()
    words = node.keys.values() if isinstance(node, Fields) else forms.as_words(node, '"places"')
    return {forms.as_one_of(word, "a place on this board", allowed) for word in words}


def _set_forward(board: Board, node: Node | None, seat_names: tuple[str, ...]) -> None:
    compass = list(board.steps)
    if board.is_track:
        board.forward = ["up"] * len(seat_names)
    elif compass:
        facing = "north" if board.type == "grid" else "east"
        sides = (facing, board.opposite(facing))
        board.forward = [sides[seat % 2] for seat in range(len(seat_names))]
    for key, value in forms.entries(node, '"forward"'):
        seat = find_seat(key, seat_names)
        if seat < len(seat_names):
            board.forward[seat] = forms.as_one_of(value, "a direction", compass)


def _grid(name: str, type_: str, values: Mapping[str, Node], numbers: Numbers) -> Board:
    def point(column: int, row: int) -> tuple[int, int]:
        """Every second row of a hex grid sits half a cell to the right."""
        return 2 * column + row % 2 if type_ == "hex" else column, row

    radius = None
    if "radius" in values:
        for key in {"columns", "rows", "slant"} & values.keys():
            raise RulesError('give a "radius", or "columns" and "rows"', values[key].span)
        radius = numbers.whole(values["radius"], '"radius"', 0, (MAX_SIDE - 1) // 2)
        columns = rows = 2 * radius + 1
    else:
        columns = numbers.whole(values["columns"], '"columns"', 1, MAX_SIDE)
        rows = numbers.whole(values["rows"], '"rows"', 1, MAX_SIDE)
    letters = string.ascii_lowercase
    if "letters" in values:
        letters = forms.as_text(values["letters"], '"letters"').value
        if not letters.isalpha() or len(set(letters[:columns].lower())) < columns:
            raise RulesError(f"this needs {columns} different letters", values["letters"].span)

    start = "bottom"
    if "rows_from" in values:
        start = forms.as_one_of(values["rows_from"], '"rows_from"', ("bottom", "top"))

    slants = "slant" in values and forms.as_flag(values["slant"], '"slant"')
    frame = Board(name, type_, [], [], [], columns, rows, counts_down=start == "top", slants=slants)
    frame.columns += columns - frame.width

    def board_of(places: list[tuple[int, int]]) -> Board:
        board = replace(frame, places=places, layers={})
        board.cells = [f"{letters[column - 1]}{row}" for column, row in board.coordinates]
        return board

    places = [(frame.indent(row) + column, row) for row in range(rows) for column in range(columns)]
    if radius is not None:
        middle = point(radius, radius)[0]
        places = [p for p in places if abs(point(*p)[0] - middle) + abs(p[1] - radius) < columns]
    board = board_of(places)
    if "without" in values:
        gone = set(board.cell_set(values["without"]))
        board = board_of([place for cell, place in enumerate(board.places) if cell not in gone])
        if not board.cells:
            raise RulesError("this leaves no cells", values["without"].span)
    points = [point(*place) for place in board.places]
    at = {point: cell for cell, point in enumerate(points)}
    for direction, (across, up) in COMPASS[type_].items():
        board.steps[direction] = [at.get((x + across, y + up), -1) for x, y in points]
    touching = [steps for d, steps in board.steps.items() if type_ == "hex" or "_" not in d]
    board.neighbours = [
        mask_of(steps[cell] for steps in touching if steps[cell] >= 0)
        for cell in range(len(points))
    ]
    return board


def _describe_grid(board: Board, values: Mapping[str, Node], folder: Path) -> None:
    if "cells" in values:
        rows = {board.cell(row.name): row for row in maps.read_cells(values["cells"], folder)}
        blank = maps.CellRow(Text("", values["cells"].span))
        _describe(board, [rows.get(cell, blank) for cell in range(len(board.cells))])
    roles = _roles(values, ("cells", "edges", "corners", "segments"))
    if roles & {"edges", "corners"}:
        board_layers.add_edges_and_corners(board, values["places"].span)
    if "segments" in roles:
        board_layers.add_segments(board)


def _growing(name: str, type_: str, fields: Fields, numbers: Numbers) -> Board:
    """A board that grows. Unless `cells` is given, its pieces will say how many slots it has."""
    values, count = fields.values, 0
    for key in (each for each in _FIXED if each in values):
        message = f'a board that grows has no fixed cells, so it takes no "{key}"'
        raise RulesError(message, fields.keys[key].span)
    if "cells" in values:
        count = numbers.whole(values["cells"], '"cells"', growing.SPARE_CELLS, MAX_CELLS)
    board = Board(name, type_, growing.slot_names(count), [0] * count, grows=True)
    board.steps = {direction: [] for direction in COMPASS[type_]}
    if "segments" in _roles(values, ("cells", "segments")):
        board_layers.add_segments(board)
    return board


def _describe(board: Board, rows: Sequence[maps.CellRow]) -> None:
    if table := next((row.table for row in rows if row.table), None):
        board.tables["cells"] = table
    cell_properties.set_from_rows(board, [r.values for r in rows], [r.name.span for r in rows])


def _listed(name: str, type_: str, cells: Sequence[str]) -> Board:
    aliases = {plain_name(each): cell for cell, each in enumerate(cells)}
    return Board(name, type_, list(cells), [], is_data=True, aliases=aliases)


def _track(name: str, type_: str, node: Node, numbers: Numbers, folder: Path) -> Board:
    if isinstance(node, Text) and re.fullmatch(r"-?[0-9]+ *\.\. *\S+", node.value):
        board = Board(name, type_, numbers.labels(node, '"cells"'), [])
    elif isinstance(node, Text) and "," not in node.value and not maps.is_table(node):
        count = numbers.whole(node, '"cells"', 1, MAX_CELLS)
        board = Board(name, type_, [str(n + 1) for n in range(count)], [])
    else:
        rows = maps.read_cells(node, folder, may_repeat=True)
        _describe(board := _listed(name, type_, [row.name.value for row in rows]), rows)
    if not 0 < (size := len(board.cells)) <= MAX_CELLS:
        raise RulesError(f"a board has from 1 to {MAX_CELLS} cells", node.span)
    board.places, board.columns, board.rows = [(n, 0) for n in range(size)], size, 1
    first, last = (0, size - 1) if type_ == "ring" else (-1, -1)
    board.steps = {"up": [*range(1, size), first], "down": [last, *range(size - 1)]}
    pairs = (pair for pair in enumerate(board.steps["up"]) if pair[1] not in (-1, pair[0]))
    board.neighbours = neighbours_from(size, pairs)
    return board


def _graph(name: str, values: Mapping[str, Node], folder: Path) -> Board:
    board, node, links = None, values.get("links"), list[maps.LinkRow]()
    if "cells" in values:
        rows = maps.read_cells(values["cells"], folder)
        links += maps.listed_neighbours(rows)
        _describe(board := _listed(name, "graph", [row.name.value for row in rows]), rows)
    links += maps.read_links(node, folder, board) if node else []
    if board is None:
        assert node is not None
        board = _from_links(name, node, links)
    if links and links[-1].table:
        board.tables["links"] = links[-1].table
    if board.is_data:
        once = maps.numbered(links, board)
    else:  # names that differ only in case are different cells
        ends = ([board.cells.index(end.value) for end in link.ends] for link in links)
        by_ends = {frozenset(e): ((e[0], e[1]), r) for e, r in zip(ends, links, strict=True)}
        once = list(by_ends.values())
    board.neighbours = neighbours_from(len(board.cells), (pair for pair, _ in once))
    if "links" in _roles(values, ("cells", "links")) or any(link.values for link in links):
        if not 0 < len(once) <= MAX_CELLS:
            where = values.get("places", node or values["cells"])
            raise RulesError(f"a board has from 1 to {MAX_CELLS} links", where.span)
        layer = board_layers.add_links(board, [pair for pair, _ in once])
        _describe(layer, [maps.CellRow(link.ends[0], link.values) for _, link in once])
    return board


def _from_links(name: str, node: Node, links: Sequence[maps.LinkRow]) -> Board:
    starts = list(node.values) if isinstance(node, Fields) and not maps.is_table(node) else []
    cells = list(dict.fromkeys([*starts, *(end.value for link in links for end in link.ends)]))
    if not 0 < len(cells) <= MAX_CELLS:
        raise RulesError(f"a board has from 1 to {MAX_CELLS} cells", node.span)
    if all(link.may_repeat for link in links):
        return Board(name, "graph", cells, [])
    spellings = {plain_name(cell): cell for cell in reversed(cells)}
    return _listed(name, "graph", [cell for cell in cells if spellings[plain_name(cell)] == cell])


def _picture(name: Text, folder: Path) -> Path:
    if not name.value.strip().lower().endswith(_PICTURES):
        raise RulesError(f"a picture is a {', '.join(_PICTURES)} file", name.span)
    path = inside(folder, name.value.strip().replace("\\", "/"), name.span)
    if not path.is_file() or path.stat().st_size > _MAX_PICTURE_BYTES:
        raise RulesError(f"a picture is a file of {_MAX_PICTURE_BYTES >> 20} MB at most", name.span)
    return path
