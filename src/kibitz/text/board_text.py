"""A board in plain words: its shape, its other places, and what is printed on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from kibitz.bitsets import members_of
from kibitz.language import growing
from kibitz.language.board_layers import CORNERS, EDGES
from kibitz.language.boards import Board
from kibitz.language.model import Rules
from kibitz.language.nodes import Node
from kibitz.language.placements import read_placement
from kibitz.language.tiles import PORT_NAMES, PORTS
from kibitz.wording.english import listed, sentence, spaced, worded

_SIGHTS = {
    ("owner", True): "Only they see where the pieces on it lie.",
    ("owner", False): "Its pieces lie face down: only a piece's owner sees which it is.",
    ("nobody", False): "Its pieces lie face down.",
}


def board_text(rules: Rules, board: Board, *, is_in_sight: bool = False) -> str:
    """All about a board and its layers. If it `is_in_sight`, what it shows goes without saying."""
    said = [
        _shape(board),
        *([] if is_in_sight else _missing(board)),
        *["Each player has one."] * board.per_player,
    ]
    said += [_SIGHTS[board.seen_by, board.is_screened]] if board.seen_by != "everyone" else []
    if board.stacks:
        how = "one on top of another" if board.keeps_order else "side by side"
        said.append(f"A cell holds any number of pieces, {how}.")
    if board.is_track and len(set(board.forward)) > 1:
        ways = zip(rules.seat_names, board.forward, strict=True)
        said.append(f"Forward is {listed(f'{way} for {seat}' for seat, way in ways)}.")
    layers = board.layers.values()
    if len(layers) > 1:
        held = (
            f"its {each.role} hold {listed(spaced(kind.value) for kind in each.holds)} pieces"
            for each in layers
            if each.holds
        )
        said += [sentence(listed(held))] if any(each.holds for each in layers) else []
        said += [naming_of_places(board)] if "edges" in board.layers and not is_in_sight else []
    if board.type in growing.SIDES:
        said += _about_tiles(rules, board)
    if not (board.grows or is_in_sight):
        said += _links(board)
    for layer in (each for each in layers if not each.varies):
        said += () if is_in_sight else _printed(layer)
        zones = layer.zones.items()
        said += [sentence(f"{spaced(zone)}: {_cells(layer, members)}") for zone, members in zones]
    if board.start:
        said.append(f"It starts with {'; '.join(_start(rules, board, board.start))}.")
    return " ".join(said)


def _about_tiles(rules: Rules, board: Board) -> Iterator[str]:
    kinds = rules.catalog.kinds
    if any(kind.face and kind.face.sides for kind in kinds):
        yield "A tile is laid only where each of its sides matches the tile beyond it."
    if "segments" in board.layers:
        names = PORT_NAMES[len(growing.SIDES[board.type])]
        yield (
            "Segments of one sort join where they meet, and all that are joined make a feature. "
            f"Clockwise, a tile's sides are {' '.join(names[1::PORTS])}, with halves such as "
            f"{names[0]} and {names[2]}. A segment is named by its cell and its sort, and by a "
            "side that it reaches if the tile has several of that sort."
        )


def naming_of_places(board: Board) -> str:
    cell = board.cells[len(board.cells) // 2]
    corners, edges = (" ".join(f"_{way}" for way in w[board.type]) for w in (CORNERS, EDGES))
    return (
        f"A corner or an edge is named after any cell beside it, as {cell}_{EDGES[board.type][0]} "
        f"is. Clockwise, the corners are {corners}, and the edges {edges}."
    )


def place_of(board: Board) -> str:
    """Such as "corner of the island"."""
    return f"{board.role.removesuffix('s')} of the {spaced(board.layers['cells'].name)}"


def cells_by_value(board: Board, values: Sequence[str]) -> dict[str, list[str]]:
    """The names of the cells that have each value, leaving out blanks."""
    found: dict[str, list[str]] = {}
    for cell, value in zip(board.cells, values, strict=True):
        if value:
            found.setdefault(value, []).append(cell)
    return found


def _joined(board: Board, names: Sequence[str]) -> str:
    return (", " if board.layers["cells"].is_data else " ").join(names)


def _cells(board: Board, members: int) -> str:
    return _joined(board, [board.cells[cell] for cell in members_of(members)])


def _shape(board: Board) -> str:
    first, last, count = board.cells[0], board.cells[-1], len(board.cells)
    if board.is_track:
        order = f"in this order: {', '.join(board.cells)}" if board.is_data else ""
        text = f"a {board.type} of {count} cells, {order or f'numbered up from {first} to {last}'}."
        return text + f" After {last} comes {first} again." * (board.type == "ring")
    if board.grows:
        return (
            f"{'hexes' if board.type == 'hex' else 'squares'}, with no edge: its cells are those "
            "that have a piece or touch one. They are named from the centre, so n2e1 is two rows "
            "north of it and one column east."
        ) + " Odd rows sit half a hex to the right." * (board.type == "hex")
    if not board.places:
        links = board.layers.get("links")
        return f"a map of {count} cells" + (f" and {len(links.cells)} links." if links else ".")
    shape = "hexes" if board.type == "hex" else "squares"
    text = f"{board.width} columns and {board.rows} rows of {shape}, "
    text += f"from {first} at the bottom left to {last}."
    shifted = "Odd" if board.row_number(1) % 2 else "Even"
    if board.slants:
        text += " Each row starts half a hex to the right of the row before it."
    elif board.type == "hex":
        text += f" {shifted} rows sit half a hex to the right."
    return text


def _missing(board: Board) -> list[str]:
    """Which places of a grid's rectangle are cells, unless all are."""
    if not board.places or (count := len(board.cells)) == board.width * board.rows:
        return []
    rows = (_cells(board, row) for row in board.lanes("rows") if row)
    return [f"It has only these {count} cells: {'; '.join(rows)}."]


def _links(board: Board) -> list[str]:
    if board.places:
        return []
    if links := board.layers.get("links"):
        names = (f"{name}{_values(links, n)}" for n, name in enumerate(links.cells))
        return [f"The links are {', '.join(names)}."]
    pairs = zip(board.cells, board.neighbours, strict=True)
    return ["; ".join(f"{c} joins {_cells(board, near) or 'nothing'}" for c, near in pairs) + "."]


def _values(board: Board, cell: int) -> str:
    said = [f"{worded(name)} {each[cell]}" for name, each in board.properties.items() if each[cell]]
    return f" ({', '.join(said)})" if said else ""


def _printed(board: Board) -> Iterator[str]:
    for name, values in board.properties.items() if board.role != "links" else ():
        groups = cells_by_value(board, values).items()
        said = "; ".join(f"{value} on {_joined(board, cells)}" for value, cells in groups)
        yield sentence(f"printed {worded(name)}: {said}")


def _start(rules: Rules, board: Board, start: Node) -> Iterator[str]:
    """Each sort of piece with its cells. Of a board for each player, the first's stands for all."""
    whose, catalog = 0 if board.per_player else None, rules.catalog
    found: dict[str, dict[int | None, Counter[str]]] = {}  # by kind and owner
    for layer, cell, piece, _ in read_placement(start, board, catalog, rules.seat_names, whose):
        group = catalog.group(piece)
        name = growing.name_of(cell, layer.type) if layer.grows else layer.cells[cell]
        found.setdefault(spaced(group.kind.name), {}).setdefault(group.owner, Counter())[name] += 1
    for kind, by_owner in found.items():
        sets = list(by_owner.values())
        is_alike = len(sets) == (1 if board.per_player else rules.players) == sets.count(sets[0])
        for owner, cells in list(by_owner.items())[: 1 if is_alike else None]:
            who = "each player" if is_alike else rules.seat_names[owner or 0]
            counted = (cell + f" (x{n})" * (n > 1) for cell, n in cells.items())
            yield f"{who}'s " * (owner is not None) + f"{kind} on {', '.join(counted)}"
