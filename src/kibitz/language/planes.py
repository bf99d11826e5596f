"""The `planes` section: how a board and its moves are laid out for a network."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.errors import RulesError, Span
from kibitz.language import forms, parser
from kibitz.language.boards import MAX_SIDE, Board
from kibitz.language.nodes import Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.syntax import Expr, Name

MAX_ACTIONS = 250_000

_PATTERNS = ("steps", "rays", "leaps")


@dataclass(frozen=True, eq=False)
class Plane:
    name: str
    cell: Name | None  # where the value is worked out for each cell
    value: Expr


@dataclass(frozen=True)
class MoveType:
    """A way to move, as a network sees it: a number of steps in a direction, or else a leap."""

    label: str
    directions: tuple[str, ...] = ()  # by seat
    distance: int = 1
    leap: tuple[int, int] = (0, 0)  # columns and rows

    def target(self, board: Board, seat: int, cell: int) -> int:
        """The cell that this move reaches from a cell, or -1 if that is off the board."""
        if self.directions:
            ray = board.ray(cell, self.directions[seat])
            return ray[self.distance - 1] if len(ray) >= self.distance else -1
        column, row = board.places[cell]
        return board.at.get((column + self.leap[0], row + self.leap[1]), -1)


@dataclass(frozen=True, eq=False)
class Variant:
    """An answer that sets a move apart from others between the same two cells."""

    choice: Text
    option: Text


@dataclass(frozen=True, eq=False)
class Moves:
    """A network's actions: one for each cell and type, then one for each answer in `also`."""

    span: Span
    origin: Name
    target: Name
    types: tuple[tuple[MoveType, Variant | None], ...]
    also: tuple[Text, ...]


@dataclass(frozen=True, eq=False)
class Planes:
    empty: bool = True
    more: tuple[Plane, ...] = ()
    moves: Moves | None = None


def read_planes(
    node: Node, board: Board | None, numbers: Numbers, problems: forms.Problems
) -> Planes:
    values = forms.as_fields(node, '"planes"', ("empty", "more", "moves")).values
    if board is None:
        raise RulesError(
            '"planes" needs a board: a container of type grid, hex or graph', node.span
        )
    more: dict[str, Plane] = {}
    for key, value in forms.entries(values.get("more"), '"more"'):
        with problems.caught():
            name, parameters = parser.parse_signature(key)
            if len(parameters) > 1:
                raise parameters[1].error(f"a plane takes one cell at most, as in {name.name}(c)")
            if name.name in more:
                raise name.error(f'"{name.name}" is written twice')
            expr = forms.as_expression(value, "a plane")
            more[name.name] = Plane(name.name, parameters[0] if parameters else None, expr)
    return Planes(
        "empty" not in values or forms.as_flag(values["empty"], '"empty"'),
        tuple(more.values()),
        _moves(values["moves"], board, numbers) if "moves" in values else None,
    )


def _moves(node: Node, board: Board, numbers: Numbers) -> Moves:
    needs = ("from", "to", "types")
    values = forms.as_fields(node, '"moves"', (*needs, "also"), needs).values
    if board.grows:
        raise RulesError(f"move types need fixed cells, and {board.name} grows", node.span)
    if not board.steps:
        raise RulesError("move types need directions, which a graph does not have", node.span)
    origin, target = (forms.as_name(values[key], f'"{key}"') for key in ("from", "to"))
    if origin.name == target.name:
        raise target.error('"from" and "to" should name different cells')
    types: list[tuple[MoveType, Variant | None]] = []
    for item in forms.as_items(values["types"]):
        entry = forms.as_fields(item, "a move type", (*_PATTERNS, "with")).values
        patterns = [key for key in entry if key != "with"]
        if len(patterns) != 1:
            raise RulesError(f"a move type needs one of {', '.join(_PATTERNS)}", item.span)
        found = list(_types(patterns[0], entry[patterns[0]], board, numbers))
        variants = [
            Variant(choice, option)
            for choice, options in forms.entries(entry.get("with"), '"with"')
            for option in forms.as_words(options, "the options")
        ]
        types += [(each, variant) for variant in variants or (None,) for each in found]
    if not 0 < len(types) * len(board.cells) <= MAX_ACTIONS:
        count = f"{len(types) * len(board.cells):,} actions"
        raise RulesError(
            f"these make {count}; there can be from 1 to {MAX_ACTIONS:,}", values["types"].span
        )
    also = forms.as_words(values["also"], '"also"') if "also" in values else ()
    return Moves(node.span, origin, target, tuple(types), also)


def _types(pattern: str, node: Node, board: Board, numbers: Numbers) -> Iterator[MoveType]:
    words = forms.as_words(node, f'"{pattern}"')
    if pattern == "leaps":
        if len(words) != 2 or board.type != "grid":
            raise RulesError('"leaps" is two numbers, like 1, 2, and needs a grid', node.span)
        a, b = (numbers.whole(word, "each side of a leap", 0, MAX_SIDE) for word in words)
        leaps = {(x * i, y * j) for x, y in ((a, b), (b, a)) for i in (-1, 1) for j in (-1, 1)}
        yield from (MoveType("leap {:+d} {:+d}".format(*leap), leap=leap) for leap in sorted(leaps))
        return
    named = _directions(board)
    for word in words:
        for label, directions in named[forms.as_one_of(word, "a direction", named)]:
            lengths = (len(board.ray(c, d)) for d in {*directions} for c in range(len(board.cells)))
            for distance in range(1, 1 + (max(lengths) if pattern == "rays" else 1)):
                yield MoveType(f"{label} {distance}", directions, distance)


def _directions(board: Board) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
    """What each word stands for: labels, each with its direction for every seat."""

    def fixed(names: list[str]) -> list[tuple[str, tuple[str, ...]]]:
        return [(name, (name,) * len(board.forward)) for name in names]

    def turned(label: str, clockwise: int) -> tuple[str, tuple[str, ...]]:
        return label, tuple(board.turned(each, clockwise) for each in board.forward)

    compass = list(board.steps)
    named = {name: fixed([name]) for name in compass}
    named["all_directions"] = fixed(compass)
    named["forward"] = [turned("forward", 0)]
    named["backward"] = [turned("backward", len(compass) // 2)]
    named["forward_diagonals"] = [turned("forward_left", -1), turned("forward_right", 1)]
    if board.type == "grid":
        named["orthogonal"], named["diagonal"] = fixed(compass[::2]), fixed(compass[1::2])
    return named
