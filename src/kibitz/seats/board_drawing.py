"""A board as lines of text, with its pieces, what is printed on it and what is kept per cell."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.bitsets import members_of
from kibitz.language.boards import Board
from kibitz.language.model import Rules, Variable
from kibitz.language.shapes import FLIPPED, TURNED
from kibitz.schema import Schema, Spot
from kibitz.seats import board_layouts as layouts
from kibitz.seats.board_layouts import Lines
from kibitz.seats.board_marks import Marks, Piece, piece_name, stack_names, value_text
from kibitz.seats.tile_drawing import TileDrawing, is_drawn_here
from kibitz.text.board_text import cells_by_value, naming_of_places
from kibitz.text.looks.outlines import square_texts
from kibitz.text.looks.values import shown_state, shown_variables
from kibitz.wording.english import listed, spaced

_ZONE_MARKS = "~^:+=,'`"
_INDENT = "  "
_KEPT = "\N{NO-BREAK SPACE}"  # keeps a mark on one line with its meaning


@dataclass(frozen=True)
class Layer:
    """A board's cells, edges, corners or links, as one view has them. Each list is by cell."""

    shape: Board
    stacks: list[list[Piece]]  # top first
    values: dict[str, list[str]]  # by property or variable; "" where there is nothing to say

    @property
    def pieces(self) -> list[Piece]:
        return [piece for stack in self.stacks for piece in stack]

    def zones_of(self, cell: int) -> list[str]:
        return [zone for zone, members in self.shape.zones.items() if members >> cell & 1]


def is_drawn_on_board(variable: Variable) -> bool:
    """Whether it has just one value for each cell of a board."""
    board = variable.axes[-1].board if variable.axes else None
    others = [axis.is_player for axis in variable.axes[:-1]]
    return board is not None and others in ([], [True] * board.per_player)


def stacks_of(contents: Mapping[str, Any]) -> dict[str, list[Piece]]:
    """A board's pieces by cell, from a view's JSON."""
    return {cell: on if isinstance(on, list) else [on] for cell, on in contents["cells"].items()}


def _layer(rules: Rules, seen: Mapping[str, Any], shape: Board, instance: int) -> Layer:
    stacks = stacks_of(seen["containers"][rules.containers[shape.name].label(instance)])
    values = {n: v for n, v in shape.properties.items() if not rules.display.styling(n).show}
    for variable in filter(is_drawn_on_board, shown_variables(rules, seen["variables"])):
        if variable.axes[-1].board is shape:
            first = instance * len(shape.cells) * variable.is_per_player
            held = (seen["variables"][variable.label(first + n)] for n in range(len(shape.cells)))
            values[variable.name] = [value_text(rules, each) if each else "" for each in held]
    squares = {c: t for on in stacks.values() for c, t in square_texts(rules, on[0], shape).items()}
    values.setdefault("squares", [squares.get(cell, "") for cell in shape.cells])
    shown = {spaced(name): texts for name, texts in values.items() if any(texts)}
    stacks |= {cell: each for each in stacks.values() for cell in each[0].get("covers", ())}
    return Layer(shape, [stacks.get(cell, []) for cell in shape.cells], shown)


def draw_board(schema: Schema, seen: Mapping[str, Any], spot: Spot, width: int) -> Lines:
    """Draw one board with its edges, corners or links. `seen` is a view's JSON."""
    assert spot.board is not None
    if is_drawn_here(schema.rules, spot):
        drawn = TileDrawing(schema, seen, spot, width - len(_INDENT)).lines()
        return [(_INDENT + line).rstrip() for line in drawn]
    drawing = _Drawing(schema, seen, spot, width)
    lines = [*drawing.lines(), *drawing.secrets(seen["containers"][spot.label])]
    return [(_INDENT + line).rstrip() for line in lines]


class _Drawing:
    def __init__(self, schema: Schema, seen: Mapping[str, Any], spot: Spot, width: int) -> None:
        assert spot.board is not None
        self.rules, self.board, self.width = schema.rules, spot.board, width - len(_INDENT)
        self.layers = {
            role: _layer(self.rules, seen, shape, spot.instance)
            for role, shape in spot.board.layers.items()
        }
        self.cells = self.layers["cells"]
        self.holds = dict.fromkeys(self.layers, 0)
        for each in schema.boards:
            if each.board and each.board.layers is self.board.layers:
                self.holds[each.board.role] |= each.holds
        # A large hex has room for its pieces' names, so they need no marks.
        self.spells_cells = self.board.type == "hex" and "edges" in self.layers
        marked = 0
        for role, pieces in self.holds.items():
            marked |= 0 if role == "cells" and self.spells_cells else pieces
        self.marks = Marks(self.rules, marked)
        self.zones = dict(zip(self.board.zones, _ZONE_MARKS * len(self.board.zones), strict=False))

    def lines(self) -> Lines:
        if not self.board.places or self.board.is_data:
            return self._listed()
        if "edges" in self.layers:
            return self._with_edges()
        marks = self._cell_marks()
        if self.board.is_track:
            drawn = layouts.track({"": self.board.cells, " ": marks, **self._dotted()}, self.width)
        else:
            drawn = layouts.side_by_side(self._panels(layouts.grid(self.board, marks)), self.width)
        return [*drawn, *self._wrapped(*self._key([self.cells]), *self._details())]

    def secrets(self, contents: Mapping[str, Any]) -> Lines:
        """What is known of the pieces that lie face down or out of sight."""
        said, by_clue = [], dict[str, list[str]]()
        if unseen := stack_names(self.rules, contents.get("somewhere", ())):
            said.append(f"Somewhere out of your sight: {', '.join(unseen)}")
        is_face_down = any(piece.get("face_down") for piece in self.cells.pieces)
        for cell, stack in stacks_of(contents).items() if is_face_down else ():
            for piece in stack:
                if kinds := piece.get("may_be"):
                    by_clue.setdefault(f"May be {listed(kinds, 'or')}", []).append(cell)
                elif not piece.get("face_down"):
                    by_clue.setdefault("Known to all", []).append(cell)
        said += [f"{clue}: {', '.join(cells)}" for clue, cells in sorted(by_clue.items())]
        return self._wrapped(*said)

    def _cell_marks(self) -> list[str]:
        return [
            self.marks.of_stack(stack)
            or next(map(self.zones.get, self.cells.zones_of(n)), "")
            or "."
            for n, stack in enumerate(self.cells.stacks)
        ]

    def _dotted(self) -> dict[str, list[str]]:
        return {name: [text or "." for text in texts] for name, texts in self.cells.values.items()}

    def _panels(self, pieces: Lines) -> list[Lines]:
        """The pieces, and beside them the board again for each property and variable."""
        others = [[f"   {n}", *layouts.grid(self.board, v)] for n, v in self._dotted().items()]
        return [["   pieces"] * bool(others) + pieces, *others]

    def _key(self, layers: Sequence[Layer]) -> Iterator[str]:
        key = self.marks.key(piece for layer in layers for piece in layer.pieces)
        if self.zones and not self.spells_cells:
            key.setdefault("", []).extend(f"{mark} {zone}" for zone, mark in self.zones.items())
        for owner in sorted(key, key=lambda whose: (len(whose), whose)):  # p2 before p10
            yield f"{owner}: " * bool(owner) + ", ".join(e.replace(" ", _KEPT) for e in key[owner])
        if self.board.keeps_order and any("," in self.marks.of_stack(s) for s in self.cells.stacks):
            yield "Stacks are given from the top."

    def _details(self) -> Iterator[str]:
        """The cells whose marks do not tell all."""
        stacks = [(n, stack) for n, stack in enumerate(self.cells.stacks) if stack]
        for n, stack in sorted(stacks, key=lambda each: each[1][0].get("owner", "")):
            if covers := stack[0].get("covers"):
                if covers[1:] and covers[0] == self.board.cells[n] and self._has_twin(stack[0]):
                    yield f"{' '.join(covers)}: {piece_name(self.rules, stack[0])}"
            elif any(map(shown_state, stack)) or self.marks.of_stack(stack).endswith(".."):
                on = [f"on {zone}" for zone in self.cells.zones_of(n)]
                yield f"{self.board.cells[n]}: {', '.join([*stack_names(self.rules, stack), *on])}"

    def _has_twin(self, shaped: Piece) -> bool:
        """Whether another piece has its mark, or it has a state that its outline does not show."""
        others = (piece for piece in self.cells.pieces if piece is not shaped)
        has_state = shown_state(shaped).keys() - {TURNED, FLIPPED}
        return bool(has_state) or self.marks.of(shaped) in map(self.marks.of, others)

    def _with_edges(self) -> Lines:
        edges, corners = self.layers["edges"], self.layers["corners"]
        lines = list(map(self.marks.of_stack, edges.stacks))
        kinds = self.rules.catalog.kinds_in(self.holds["edges"])
        is_plain = len(kinds) == 1 and not kinds[0].component.owned
        lines = ["-" * bool(mark) for mark in lines] if is_plain else lines
        marked = [corners, *[edges] * (not is_plain), *[self.cells] * (not self.spells_cells)]
        inside, notes = self._spelt() if self.spells_cells else ([], list(self._details()))
        inside = inside or [[mark.replace(".", " ", mark == ".")] for mark in self._cell_marks()]
        points = list(map(self.marks.of_stack, corners.stacks))
        drawn = layouts.with_edges(self.board, inside, lines, points)
        if not self.spells_cells:
            drawn = layouts.side_by_side(self._panels(drawn), self.width)
        for layer in (corners, edges):
            named = {"": [", ".join(stack_names(self.rules, stack)) for stack in layer.stacks]}
            zones = {"": [", ".join(layer.zones_of(n)) for n in range(len(layer.stacks))]}
            for name, texts in [*named.items(), *layer.values.items(), *zones.items()]:
                groups = sorted(cells_by_value(layer.shape, texts).items())
                notes += [f"{name} {text}: {' '.join(cells)}".strip() for text, cells in groups]
        return [*drawn, *self._wrapped(*self._key(marked), *notes, naming_of_places(self.board))]

    def _spelt(self) -> tuple[list[Lines], list[str]]:
        """The words inside each hex, and notes for the hexes that have too little room."""
        inside, notes = [], []
        for n, (name, stack) in enumerate(zip(self.board.cells, self.cells.stacks, strict=True)):
            printed = {key: texts[n] for key, texts in self.cells.values.items() if texts[n]}
            said = [*stack_names(self.rules, stack), *self.cells.zones_of(n)]
            said += [
                text if text.isalpha() and text != "yes" else f"{key} {text}"
                for key, text in printed.items()
            ]
            lines = [line for text in said for line in textwrap.wrap(text, layouts.HEX_WIDTH)]
            if len(lines) > layouts.HEX_LINES:
                lines = [*lines[: layouts.HEX_LINES - 1], "..."]
                notes.append(f"{name}: {', '.join(said)}")
            inside.append([f"({name})", *lines])
        return inside, notes

    def _listed(self) -> Lines:
        """A line for each cell of a map, and then for each link if those are places."""
        board, links = self.board, self.layers.get("links")
        columns = self._columns(self.cells)
        if not (links or board.is_track):
            joined = (", ".join(board.cells[n] for n in members_of(e)) for e in board.neighbours)
            columns.append(("", [f"joins {each or 'nothing'}" for each in joined]))
        lines = layouts.table(columns, self.width) if columns[1:] else []
        if links:
            lines += [""] * bool(lines) + layouts.table(self._columns(links), self.width)
        return lines

    def _columns(self, layer: Layer) -> list[tuple[str, Sequence[str]]]:
        names = [
            cell + "".join(f" ({zone})" for zone in layer.zones_of(n))
            for n, cell in enumerate(layer.shape.cells)
        ]
        standing = [", ".join(stack_names(self.rules, stack)) or "." for stack in layer.stacks]
        can_hold = bool(self.holds[layer.shape.role])
        return [("", names), *layer.values.items(), *[("", standing)] * can_hold]

    def _wrapped(self, *texts: str) -> Lines:
        wrapper = textwrap.TextWrapper(self.width, subsequent_indent="    ", break_on_hyphens=False)
        return [line.replace(_KEPT, " ") for text in texts for line in wrapper.wrap(text)]
