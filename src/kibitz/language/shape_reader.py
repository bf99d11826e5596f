"""Reading a component's `turns`, `flips` and `shape`."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from kibitz.errors import RulesError
from kibitz.language import forms, shapes
from kibitz.language.boards import COMPASS, Board
from kibitz.language.components import Component, Kind
from kibitz.language.model import Variable
from kibitz.language.nodes import Node
from kibitz.language.shapes import EXAMPLE, FLIPPED, SHAPE, TURNED

KEYS = ("turns", "flips", SHAPE, "joined")


def read_turning(
    component: Component, values: Mapping[str, Node], boards: Collection[Board]
) -> None:
    """Give a component that turns or flips the states that say which way round it lies."""
    component.turns, component.flips = (_is_set(values, key) for key in ("turns", "flips"))
    if component.turns:
        most = max(map(shapes.turns_on, boards), default=4) - 1
        component.state[TURNED] = Variable(TURNED, values["turns"].span, (), "number", 0, most)
    if component.flips:
        component.state[FLIPPED] = Variable(FLIPPED, values["flips"].span, (), "truth")


def may_have_shapes(values: Mapping[str, Node], words: Collection[str]) -> bool:
    """Whether a `shape` property is more than a word. `words` are those of the rules."""
    return any(key in values for key in KEYS) or "lay" in words or "placements" in words


def read_shapes(
    kinds: Sequence[Kind],
    values: Mapping[str, Node],
    boards: Collection[Board],
    problems: forms.Problems,
) -> None:
    """Read the shapes of one component's kinds, if any of them is drawn with "#"."""
    written = [kind.properties[SHAPE].value for kind in kinds if SHAPE in kind.properties]
    are_drawn = bool(written) and all(set(each) <= set("Xx.123456789/ \n") for each in written)
    is_laid = any(key in values for key in KEYS)
    if not (SHAPE in values or any("#" in each for each in written) or (is_laid and are_drawn)):
        return
    tilings = {board.type for board in boards if board.type in COMPASS} or {"grid"}
    is_joined = "joined" not in values or _is_set(values, "joined")
    for kind in kinds:
        with problems.caught():
            if SHAPE not in kind.properties:
                raise _no_shape(kind, values.get(SHAPE))
            kind.shape = shapes.read_shape(kind.properties[SHAPE], tilings, is_joined=is_joined)


def _no_shape(kind: Kind, shared: Node | None) -> RulesError:
    table, span = kind.component.table, (shared or kind).span
    if table and kind.span.cell and SHAPE in table.properties:
        span = table.layout.sheet.span(kind.span.line, table.properties[SHAPE])
    fix = f'write "#" for one square, or {EXAMPLE}'
    quotes = ', with the quotes, since "#" begins a comment' * (not kind.span.cell)
    return RulesError(f"{kind.name} has no shape; {fix}{quotes}", span)


def _is_set(values: Mapping[str, Node], key: str) -> bool:
    return key in values and forms.as_flag(values[key], f'"{key}"')
