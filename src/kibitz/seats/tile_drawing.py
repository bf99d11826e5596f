"""Boards that grow, and boards of tiles, as lines of text.

A tile is three lines of three marks: one for each side, each corner and the middle.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from kibitz.language import growing, shapes
from kibitz.language.boards import Board
from kibitz.language.model import Rules
from kibitz.language.tiles import PORTS, Face
from kibitz.schema import Schema, Spot
from kibitz.seats.board_layouts import Lines, side_by_side
from kibitz.seats.board_marks import Marks, Piece, stack_names
from kibitz.text.looks import tiles as tile_looks
from kibitz.text.looks.values import shown_state

Place = tuple[int, int]  # a column and a row
_MIDDLE = (1, 1)
# Clockwise, as (line, position): where each side's mark goes, and each corner's after that side.
_SIDES = {4: ((0, 1), (1, 2), (2, 1), (1, 0)), 6: ((0, 2), (1, 2), (2, 2), (2, 0), (1, 0), (0, 0))}
_CORNERS = {4: ((0, 2), (2, 2), (2, 0), (0, 0)), 6: (None, None, (2, 1), None, None, (0, 1))}
_TILE_PITCH = 8
_MOST_TURNED = 3  # kinds of tile that are drawn every way round


def is_drawn_here(rules: Rules, spot: Spot) -> bool:
    board = spot.board
    return board is not None and (board.grows or has_tiles(rules, spot))


def has_tiles(rules: Rules, spot: Spot) -> bool:
    is_grid = spot.board is not None and spot.board.type in growing.SIDES
    return is_grid and any(kind.face for kind in rules.catalog.kinds_in(spot.holds))


class TileDrawing:
    def __init__(self, schema: Schema, seen: Mapping[str, Any], spot: Spot, width: int) -> None:
        assert spot.board is not None
        self.schema, self.rules, self.seen, self.spot = schema, schema.rules, seen, spot
        self.board, self.width = spot.board, width
        self.stacks = {
            self._place(name): on if isinstance(on, list) else [on]
            for name, on in self._cells(self.board).items()
        }
        layer = self.board.layers.get("segments")
        self.standing = self._cells(layer) if layer else {}
        self.marks, self.letters = Marks(self.rules, spot.holds), _letters(self.rules)
        self.has_tiles, self.has_ground = has_tiles(self.rules, spot), "." in self.letters.values()
        self.areas = {
            w for w, form in tile_looks.forms(self.rules.catalog).items() if form == "area"
        }

    def _cells(self, layer: Board) -> Mapping[str, Any]:
        label = self.rules.containers[layer.name].label(self.spot.instance)
        cells: Mapping[str, Any] = self.seen["containers"][label]["cells"]
        return cells

    def _place(self, name: str) -> Place:
        if not self.board.grows:
            return self.board.places[self.board.cells.index(name)]
        position = growing.position_named(name, self.board.type)
        return growing.coordinates(position or growing.CENTRE, self.board.type)

    def _names(self) -> dict[Place, str]:
        """Every cell that is in play."""
        board = self.board
        if not board.grows:
            return dict(zip(board.places, board.cells, strict=True))
        steps = [0, *(growing.STEPS[board.type][side] for side in growing.SIDES[board.type])]
        near = {growing.position(*place, board.type) + s for place in self.stacks for s in steps}
        return {
            growing.coordinates(each, board.type): growing.name_of(each, board.type)
            for each in near or [growing.CENTRE]
        }

    def lines(self) -> Lines:
        names = self._names()
        blocks = {place: self._block(place, name) for place, name in names.items()}
        widest = max(len(line) for block in blocks.values() for line in block)
        pitch = max(_TILE_PITCH if self.has_tiles else 4, widest + 1)
        return [*self._laid_out(blocks, pitch + pitch % 2), *self._turned(), *self._key(names)]

    def _block(self, place: Place, name: str) -> Lines:
        stack = self.stacks.get(place, [])
        if not self.has_tiles:
            return [self.marks.of_stack(stack) or "."]
        kind = self.rules.catalog.by_name.get(stack[0]["kind"]) if stack else None
        if not (kind and kind.face):
            return ["", self.marks.of_stack(stack) or name, ""]
        turns = stack[0].get("state", {}).get(shapes.TURNED, 0)
        on_it = {
            number: self.standing[key]
            for number in range(len(kind.face.segments))
            if (key := f"{name}_{kind.face.segment_name(number, turns)}") in self.standing
        }
        return self._picture(kind.face, turns, on_it)

    def _picture(self, face: Face, turns: int, standing: Mapping[int, Any]) -> Lines:
        owners = _segments_shown(face, turns, self.areas)
        marks = dict.fromkeys(filter(None, _CORNERS[face.corners]), "." if self.has_ground else " ")
        marks |= {at: self.letters[face.segments[n].word] for at, n in owners.items()}
        for side, word in enumerate(face.sides):
            marks[_SIDES[face.corners][(side + turns) % face.corners]] = self.letters[word]
        if face.segments:
            marks.setdefault(_MIDDLE, "+")
        for number, on in standing.items():
            spots = [at for at, owner in owners.items() if owner == number] or [_MIDDLE]
            owner = (on[0] if isinstance(on, list) else on).get("owner", "*").removeprefix("p")
            marks[_MIDDLE if _MIDDLE in spots else spots[0]] = owner if len(owner) == 1 else "*"
        return [" ".join(marks.get((line, n), " ") for n in range(3)) for line in range(3)]

    def _laid_out(self, blocks: Mapping[Place, Lines], pitch: int) -> Iterator[str]:
        """The rows, top first. A board that is too wide comes in stretches, from the west."""
        columns, rows = (range(min(each), max(each) + 1) for each in zip(*blocks, strict=True))
        across, is_hex = max(1, (self.width - 5) // pitch - 1), self.board.type == "hex"
        has_axes = self.board.grows
        for start in range(0, len(columns), across):
            shown = columns[start : start + across]
            used = [row for row in rows if any((column, row) in blocks for column in shown)]
            for row in reversed(range(used[0], used[-1] + 1) if used else []):
                stretch = (blocks.get((column, row), []) for column in shown)
                lines = list(itertools.zip_longest(*stretch, fillvalue=""))
                for n, texts in enumerate(lines):
                    label = _axis(row, "ns") if has_axes and n == len(lines) // 2 else ""
                    shift = " " * (pitch // 2 * (is_hex and row % 2))
                    yield f"{label:>4} {shift}" + "".join(each.center(pitch) for each in texts)
                yield from [""] * self.has_tiles
            if has_axes:
                yield " " * 5 + "".join(_axis(column, "ew").center(pitch) for column in shown)

    def _turned(self) -> Lines:
        """The tiles that are waiting to be laid, each way round."""
        waiting = dict.fromkeys(
            self.rules.catalog.by_name[piece["kind"]]
            for spot in self.schema.spots[1:]
            if not spot.board and spot.container.seen_by != "nobody"
            for piece in self.seen["containers"][spot.label]["pieces"]
            if piece["kind"]
        )
        faced = [(kind, kind.face) for kind in waiting if kind.face and kind.mask & self.spot.holds]
        lines, names = Lines(), shapes.way_names(self.board)
        for kind, face in faced if len(faced) <= _MOST_TURNED else ():
            ways = shapes.ways_round(kind, self.board)
            pictures = [[names[way], *self._picture(face, way, {})] for way in ways]
            lines += ["", *side_by_side([[f"{kind.name}, turned"], *pictures], self.width)]
        return lines

    def _key(self, names: Mapping[Place, str]) -> Iterator[str]:
        plain: dict[Place, list[Piece]] = {}
        for place, stack in self.stacks.items():
            kind = self.rules.catalog.by_name.get(stack[0]["kind"])
            plain |= {} if kind and kind.face else {place: stack}
        key = self.marks.key(piece for stack in plain.values() for piece in stack)
        if self.has_tiles:
            key.setdefault("", []).extend(f"{mark} {word}" for word, mark in self.letters.items())
        for owner in sorted(key, key=lambda whose: (len(whose), whose)):
            yield f"{owner}: " * bool(owner) + ", ".join(key[owner])
        for place, stack in plain.items():
            if any(map(shown_state, stack)) or self.marks.of_stack(stack).endswith(".."):
                yield f"{names[place]}: {', '.join(stack_names(self.rules, stack))}"
        by_piece: dict[str, list[str]] = {}
        for segment, on in self.standing.items():
            for name in stack_names(self.rules, on if isinstance(on, list) else [on]):
                by_piece.setdefault(name, []).append(segment)
        yield from (f"{name}: {' '.join(segments)}" for name, segments in sorted(by_piece.items()))


def _axis(number: int, letters: str) -> str:
    return f"{letters[number < 0]}{abs(number)}" if number else "0"


def _letters(rules: Rules) -> dict[str, str]:
    """A mark for each word on the tiles. The one that fills most of them is a dot."""
    found, ground = dict[str, str](), tile_looks.ground(rules.catalog)
    for word, form in tile_looks.forms(rules.catalog).items():
        letters = word if form == "path" else word.upper()
        free = (each for each in [*letters, *"#%&@=~^"] if each not in found.values())
        found[word] = "." if word == ground else next((e for e in free if not e.isdigit()), "?")
    return found


def _segments_shown(face: Face, turns: int, areas: set[str]) -> dict[tuple[int, int], int]:
    """The segment that each mark of a tile's picture stands for."""
    count, found = face.corners * PORTS, {}
    reach = [face.turned(each.ports, turns) for each in face.segments]
    at = {port: n for n, ports in enumerate(reach) for port in range(count) if ports >> port & 1}
    for side in range(face.corners):
        middle = side * PORTS + 1
        if middle in at:
            found[_SIDES[face.corners][side]] = at[middle]
        halves = [at[port] for port in (middle + 1, (middle + 2) % count) if port in at]
        halves = [
            n for n in halves if face.segments[n].word in areas or not face.segments[n].whole_sides
        ]
        if halves and (corner := _CORNERS[face.corners][side]):
            # Of two that meet at a corner, the one that has no side to be shown on.
            found[corner] = min(halves, key=lambda n: (face.segments[n].whole_sides, -n))
    crossing = [n for n, each in enumerate(face.segments) if each.whole_sides > 1]
    inner = [n for n, each in enumerate(face.segments) if not each.ports]
    if middles := inner or sorted(crossing, key=lambda n: face.segments[n].ports.bit_count()):
        found[_MIDDLE] = middles[0]
    return found
