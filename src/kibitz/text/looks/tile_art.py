"""A tile's picture, made from its sides and segments: SVG paths and icons on a tile one unit wide.

The middle is (0, 0), and y runs down. Paths are drawn first, then areas, and then icons.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from kibitz.bitsets import members_of
from kibitz.language.boards import Point
from kibitz.language.display import Look
from kibitz.language.model import Rules
from kibitz.language.tiles import PORTS, Face, Segment
from kibitz.text.looks import outlines, printed_cells, tiles
from kibitz.text.looks.naming import Json, present

_USUAL = {
    word: Look(colour=colour, icon=icon)
    for words, colour, icon in (
        ("field grass meadow farm plain pasture", "#86b445", ""),
        ("city town village castle", "#d2a562", "house"),
        ("road path street lane", "#f5efdc", ""),
        ("river canal stream water sea lake", "#4f9fd8", "waves"),
        ("forest wood woods jungle", "#2f7442", "tree"),
        ("rail railway track", "#55504a", ""),
        ("monastery cloister abbey church temple", "#b5412f", "church"),
        ("shield pennant", "#2c57b8", "shield"),
    )
    for word in words.split()
}
_PALETTE = ("blue", "red", "yellow", "purple", "orange", "teal", "pink", "brown")
_BARE = "#2c2a28"  # the ground of tiles that have only lines
_PATH_WIDTH, _THING_SIZE, _MARK_SIZE, _TEXTURE_SIZE = 0.11, 0.5, 0.24, 0.15
_PULL = 0.3  # how near the middle an area's edge is drawn, as a share of the way from it
_HALF = 0.27  # how far along a side the middle of its first half is taken to be
_MIDDLE: Point = (0.0, 0.0)

Curve = tuple[Point, Point, Point, Point]  # cubic


class TilePainter:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.forms = rules, tiles.forms(rules.catalog)
        self.ground = tiles.ground(rules.catalog)
        squares = (outlines.on_squares(rules, kind) for kind in rules.catalog.kinds)
        self._on_squares = dict.fromkeys(words[0] for each in squares for words in each if words)
        self._pictures: dict[int, _Picture] = {}

    def look(self, word: str) -> Look:
        """A word's colour and icon: from a hint, from its meaning, or else the next colour."""
        hint, usual = self.rules.display.styling(word), _USUAL.get(word, Look())
        general = printed_cells.word_look(self.rules, word)
        words = [*self.forms, *self._on_squares, word]
        spare = _PALETTE[words.index(word) % len(_PALETTE)]
        return Look(
            colour=hint.colour or usual.colour or general.colour or spare,
            icon=hint.icon or (usual.icon if usual.colour else general.icon),
        )

    def _picture(self, face: Face) -> _Picture:
        if id(face) not in self._pictures:
            self._pictures[id(face)] = _Picture(self, face)
        return self._pictures[id(face)]

    def art(self, face: Face) -> Json:
        return self._picture(face).art()

    def spot(self, face: Face, segment: int, turns: int) -> Point:
        """Where a piece stands on a segment of a tile that has been turned."""
        (x, y), angle = self._picture(face).spots[segment], math.tau * turns / face.corners
        aside = 0 if face.segments[segment].ports else _THING_SIZE / 3  # so as not to hide it
        cos, sin = math.cos(angle), math.sin(angle)
        return x * cos - y * sin + aside, x * sin + y * cos + aside


class _Picture:
    def __init__(self, painter: TilePainter, face: Face) -> None:
        self.painter, self.face, count = painter, face, face.corners
        radius, first = (0.5**0.5, -0.5) if count == 4 else (3**-0.5, 0)
        angles = (math.tau * (n + first) / count for n in range(count))
        self.corners = [(radius * math.sin(angle), -radius * math.cos(angle)) for angle in angles]
        reached = sum(segment.ports for segment in face.segments)
        plain = [
            Segment(word, 7 << PORTS * side)
            for side, word in enumerate(face.sides)
            if not reached >> PORTS * side + 1 & 1
        ]
        self.parts = [*face.segments, *plain]
        self.curves = [list(self._curves(part)) for part in self.parts]

    def _form(self, part: Segment) -> str:
        if not part.ports:
            return "thing"
        word = part.word
        return "ground" if word == self.painter.ground else self.painter.forms[word]

    def _on_edge(self, along: float) -> Point:
        """A point on the outline, by how many sides round from the first corner it is."""
        side, share = divmod(along, 1)
        a, b = (self.corners[(int(side) + n) % len(self.corners)] for n in (0, 1))
        return _between(a, b, share)

    def _port(self, port: int) -> Point:
        return self._on_edge(port // PORTS + (_HALF, 0.5, 1 - _HALF)[port % PORTS])

    def _runs(self, part: Segment) -> list[tuple[float, float]]:
        """The stretches of the outline that an area takes, from and to so many sides round."""
        count, bounds = self.face.corners * PORTS, (0, 0.45, 0.55)
        gap = next((port for port in range(count) if not part.ports >> port & 1), None)
        if gap is None:
            return []
        ports = range(gap, gap + count)
        runs = itertools.groupby(ports, lambda port: part.ports >> port % count & 1)
        ends = ((each[0], each[-1] + 1) for has, run in runs if has and (each := list(run)))
        return [(a // PORTS + bounds[a % PORTS], b // PORTS + bounds[b % PORTS]) for a, b in ends]

    def _curves(self, part: Segment) -> Iterator[Curve]:
        """A path's lines, or the edges that an area has inside the tile."""
        if self._form(part) == "path":
            ends = tiles.ends(part)
            for port, other in [ends] if len(ends) == 2 else [(port, None) for port in ends]:
                a, b = self._port(port), _MIDDLE if other is None else self._port(other)
                lead = max(0.2, 0.39 * math.dist(a, b))
                yield (
                    a,
                    self._inwards(port, lead),
                    b if other is None else self._inwards(other, lead),
                    b,
                )
        elif self._form(part) == "area" and (runs := self._runs(part)):
            for (start, stop), (onward, _) in zip(runs, [*runs[1:], runs[0]], strict=True):
                a, b = self._on_edge(stop), self._on_edge(onward)
                is_gap = self.face.corners - stop + start < 1.5  # which needs room of its own
                pull = _PULL * bool(self.face.segments and not is_gap)
                controls = [_between(_MIDDLE, end, pull) for end in (a, b)]
                if math.dist(_between(a, b, 0.5), _MIDDLE) < 0.01:  # it leaves room for a bend
                    x, y = _between(_MIDDLE, self._on_edge((start + stop) / 2), 0.16)
                    controls = [(cx + x, cy + y) for cx, cy in controls]
                yield a, controls[0], controls[1], b

    def _inwards(self, port: int, distance: float) -> Point:
        (x, y), (out_x, out_y) = self._port(port), self._on_edge(port // PORTS + 0.5)
        return x - 2 * distance * out_x, y - 2 * distance * out_y

    def _outline(self, number: int) -> list[Point]:
        """An area's outline, as a polygon."""
        found: list[Point] = []
        for (start, stop), curve in zip(
            self._runs(self.parts[number]), self.curves[number], strict=True
        ):
            corners = range(math.floor(start) + 1, math.ceil(stop))
            found += [self._on_edge(along) for along in (start, *corners)] + _points_of(curve)[:-1]
        return found or self.corners

    def art(self) -> Json:
        look, ground = self.painter.look, self.painter.ground
        shapes: list[Json] = [
            {"d": _polygon(self.corners), "fill": look(ground).colour if ground else _BARE}
        ]
        for form in ("path", "area"):
            for number in (n for n, part in enumerate(self.parts) if self._form(part) == form):
                colour, lines = look(self.parts[number].word).colour, _lines(self.curves[number])
                if form == "path":
                    shapes += [_stroke(lines, "#0005", _PATH_WIDTH + 0.04)]
                    shapes += [_stroke(lines, colour, _PATH_WIDTH)]
                    continue
                shapes.append({"d": _polygon(self._outline(number)), "fill": colour})
                if lines and self.face.segments:
                    shapes.append(_stroke(lines, "#0006", 0.04))
                    shapes.append({**_stroke(lines, "#0006", 0.085), "dashes": 0.06})
        if self._has_junction():
            shapes.append({"d": "M-.1 0a.1 .1 0 1 0 .2 0a.1 .1 0 1 0-.2 0z", "fill": "#6b5339"})
        return {"corners": self.face.corners, "shapes": shapes, "icons": list(self._icons())}

    def _has_junction(self) -> bool:
        """Whether a path ends in the middle, where nothing else is drawn."""
        forms = list(map(self._form, self.parts))
        ends = any(curve[3] == _MIDDLE for curves in self.curves for curve in curves)
        return ends and "thing" not in forms and not self._is_in_area(_MIDDLE)

    def _icons(self) -> Iterator[Json]:
        for number, part in enumerate(self.parts):
            look, form, spot = self.painter.look(part.word), self._form(part), self.spots[number]
            if form == "thing":
                size = _THING_SIZE / math.sqrt(len(self._things))
                yield _icon(look, part.word, spot, size)
            room = sorted(self._places(number), key=lambda place: -self._clearance(number, place))
            taken, gap = (
                [spot] * bool(self.face.segments),
                _MARK_SIZE * (0.6 if form == "path" else 1),
            )
            for name, count in part.properties.items():
                apart = (p for p in room if all(math.dist(p, each) > gap for each in taken))
                taken.append(next(apart, spot))
                mark = _icon(self.painter.look(name), name, taken[-1], _MARK_SIZE)
                yield mark | present(text=count != 1 and str(count))
            if form == "area" and look.icon:
                taken = taken[1:]
                for place in (p for p in room if self._clearance(number, p) > _TEXTURE_SIZE / 2):
                    if all(math.dist(place, each) > 1.35 * _TEXTURE_SIZE for each in taken):
                        taken.append(place)
                        yield _icon(Look(icon=look.icon), "", place, _TEXTURE_SIZE)

    @cached_property
    def _things(self) -> list[int]:
        return [n for n, part in enumerate(self.parts) if not part.ports]

    @cached_property
    def _areas(self) -> list[list[Point]]:
        return [self._outline(n) for n, part in enumerate(self.parts) if self._form(part) == "area"]

    def _is_in_area(self, point: Point) -> bool:
        return any(_is_inside(point, outline) for outline in self._areas)

    @cached_property
    def _obstacles(self) -> list[tuple[int, Point, float]]:
        """Points of what is drawn, each with its part and how thick it is."""
        return [
            (number, point, _PATH_WIDTH / 2 if self._form(self.parts[number]) == "path" else 0.02)
            for number, curves in enumerate(self.curves)
            for curve in curves
            for point in _points_of(curve)
        ] + [(number, _MIDDLE, _THING_SIZE / 2) for number in self._things]

    def _clearance(self, number: int, point: Point) -> float:
        """How far a point is from the edge of the tile, and from whatever bounds its part."""
        sides = (self._on_edge(side + 0.5) for side in range(self.face.corners))
        to_edge = min(0.5 - 2 * (point[0] * x + point[1] * y) for x, y in sides)
        is_path = self._form(self.parts[number]) == "path"
        others = (o for o in self._obstacles if not (is_path and o[0] == number))
        return min([to_edge, *(math.dist(point, at) - thick for _, at, thick in others)])

    def _places(self, number: int) -> Iterator[Point]:
        """Points that are surely on a part: along a path, or inwards from where it reaches."""
        part = self.parts[number]
        if self._form(part) == "path":
            along = (point for curve in self.curves[number] for point in _points_of(curve)[1:-1])
            yield from (point for point in along if not self._is_in_area(point))
            return
        count, ports = self.face.corners * PORTS, list(members_of(part.ports))
        corners = (p // PORTS for p in ports if p % PORTS == 0 and (p - 1) % count in ports)
        for start in (*map(self._port, ports), *map(self._on_edge, corners)):
            for tenth in range(1, 11):
                point = _between(start, _MIDDLE, tenth / 10)
                if tenth > 2 and self._clearance(number, point) < 0.045:
                    break
                yield point

    @cached_property
    def spots(self) -> list[Point]:
        """For each part, where it has most room, away from the spots of the others."""
        found: dict[int, Point] = {}
        for position, number in enumerate(self._things):
            angle, reach = math.tau * position / len(self._things), 0.17 * bool(self._things[1:])
            found[number] = reach * math.sin(angle), -reach * math.cos(angle)

        def room(number: int, place: Point) -> float:
            apart = (math.dist(place, other) / 2.5 for other in found.values())
            return min([self._clearance(number, place), *apart])

        numbers = range(len(self.parts))
        for number in sorted(numbers, key=lambda n: self._form(self.parts[n]) != "path"):
            if number not in found:
                places = self._places(number)
                found[number] = max(places, key=partial(room, number), default=_MIDDLE)
        return [found[number] for number in numbers]


def _between(a: Point, b: Point, share: float) -> Point:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share


def _points_of(curve: Curve, steps: int = 16) -> list[Point]:
    def at(points: Sequence[Point], share: float) -> Point:
        fewer = [_between(a, b, share) for a, b in itertools.pairwise(points)]
        return at(fewer, share) if fewer else points[0]

    return [at(curve, n / steps) for n in range(steps + 1)]


def _is_inside(point: Point, polygon: Sequence[Point]) -> bool:
    x, y = point
    edges = itertools.pairwise([*polygon, polygon[0]])
    crossed = (
        a + (c - a) * (y - b) / (d - b) > x for (a, b), (c, d) in edges if (b > y) != (d > y)
    )
    return sum(crossed) % 2 == 1


def _pairs(points: Sequence[Point]) -> str:
    return " ".join(f"{round(x, 3) + 0:g} {round(y, 3) + 0:g}" for x, y in points)


def _polygon(points: Sequence[Point]) -> str:
    return f"M{_pairs(points)}z"


def _lines(curves: Sequence[Curve]) -> str:
    return "".join(f"M{_pairs(curve[:1])}C{_pairs(curve[1:])}" for curve in curves)


def _stroke(lines: str, colour: str, width: float) -> Json:
    return {"d": lines, "stroke": colour, "width": round(width, 3)}


def _icon(look: Look, word: str, at: Point, size: float) -> Json:
    """An icon, or the word's first letters. One without a colour is part of its area's texture."""
    return {
        **{"x": round(at[0], 3), "y": round(at[1], 3), "size": round(size, 3)},
        **present(icon=look.icon, colour=look.colour, text=not look.icon and word[:2].capitalize()),
    }
