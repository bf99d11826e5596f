"""The `containers` section: where things lie, and who sees them."""

from __future__ import annotations

from pathlib import Path

from kibitz.errors import RulesError, Span
from kibitz.language import board_reader, forms
from kibitz.language.boards import MAX_CELLS_IN_ALL, Board
from kibitz.language.model import Axis, Container
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.variables import PropertyValues, each_player, read_axes, read_sight, seen_from

# Whether order matters, and who sees the faces.
_TYPES = {
    "row": (False, "everyone"),
    "stack": (True, "everyone"),
    "hand": (False, "owner"),
    "pile": (False, "nobody"),
    "draw_pile": (True, "nobody"),
    "groups": (False, "everyone"),
}
_KEYS = ("per", "seen_by", "limit", "size", "refill_from", "pays_to")
_OWN_KEYS = {"row": ("ordered",), "hand": ("ordered",), "groups": ("most",)}
_GROUPS = 8


def _typed(key: Text, node: Node) -> tuple[str, Fields]:
    what = f'the container "{forms.as_name(key, "the name of a container").name}"'
    if isinstance(node, Text) and node.value:
        node = Fields({"type": node}, node.span)
    fields = forms.as_fields(node, what, needs=("type",))
    type_ = forms.as_one_of(fields.values["type"], '"type"', [*_TYPES, *board_reader.KEYS])
    keys = (
        "type",
        "start",
        "holds",
        "text",
        *board_reader.KEYS.get(type_, _KEYS),
        *_OWN_KEYS.get(type_, ()),
    )
    return type_, forms.as_fields(fields, what, keys)


def find_boards(
    section: Node | None,
    numbers: Numbers,
    seats: tuple[str, ...],
    folder: Path,
    problems: forms.Problems,
) -> dict[str, Board]:
    """Every board by name, each followed by its layers."""
    found, cells, entries = dict[str, Board](), 0, forms.entries(section, '"containers"')
    for key, node in entries:
        with problems.caught():
            type_, fields = _typed(key, node)
            if type_ not in board_reader.KEYS:
                continue
            board = board_reader.read_board(key.value, type_, fields, numbers, seats, folder)
            for layer in board.layers.values():
                if layer is not board and any(layer.name == other.value for other, _ in entries):
                    message = (
                        f'its {layer.role} are called "{layer.name}", so rename that container'
                    )
                    raise RulesError(message, key.span)
                layer.first, found[layer.name] = cells, layer
                cells += len(layer.cells) * (len(seats) if layer.per_player else 1)
            if cells > MAX_CELLS_IN_ALL:
                raise RulesError(f"a game has {MAX_CELLS_IN_ALL:,} cells at most", key.span)
    return found


def is_board(key: Text, node: Node) -> bool:
    return _typed(key, node)[0] in board_reader.KEYS


def of_board(board: Board, where: Span, numbers: Numbers) -> Container:
    axes = (each_player(numbers),) * board.per_player
    seen_by = board.seen_by if board.is_face_down else "everyone"  # a screen hides no faces
    return Container(board.name, where, axes, board.type, False, seen_by, board.holds, board=board)


def read_container(
    key: Text, node: Node, numbers: Numbers, properties: PropertyValues
) -> Container:
    type_, fields = _typed(key, node)
    values = fields.values
    holds = forms.as_words(values["holds"], '"holds"') if "holds" in values else ()
    ordered, seen_by = _TYPES[type_]
    seen_by = read_sight(values, seen_by)
    axes = seen_from(read_axes(values.get("per"), numbers, properties), seen_by, numbers)
    if "ordered" in values:
        ordered = forms.as_flag(values["ordered"], '"ordered"')
    if type_ == "groups":
        most = numbers.whole(values["most"], '"most"', 1, 64) if "most" in values else _GROUPS
        axes = (*axes, Axis("", tuple(str(n + 1) for n in range(most))))
    sizes = {k: numbers.whole(values[k], f'"{k}"') for k in ("limit", "size") if k in values}
    links = {
        k: forms.as_expression(values[k], f'"{k}"')
        for k in ("refill_from", "pays_to")
        if k in values
    }
    start = forms.as_expressions(values["start"], '"start"') if "start" in values else ()
    return Container(
        *(key.value, key.span, axes, type_, ordered, seen_by, holds, start),
        *(sizes.get("limit"), sizes.get("size"), links.get("refill_from"), links.get("pays_to")),
    )
