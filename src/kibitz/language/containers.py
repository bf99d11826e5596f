"""The `containers` section: where things lie, and who sees them."""

from __future__ import annotations

from kibitz.errors import RulesError
from kibitz.language import boards, forms
from kibitz.language.boards import Board
from kibitz.language.model import Axis, Container
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.variables import PropertyValues, read_axes, read_sight, seen_from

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
    type_ = forms.as_one_of(fields.values["type"], '"type"', [*_TYPES, *boards.KEYS])
    keys = (
        "type",
        "start",
        "holds",
        "text",
        *boards.KEYS.get(type_, _KEYS),
        *_OWN_KEYS.get(type_, ()),
    )
    return type_, forms.as_fields(fields, what, keys)


def find_board(
    section: Node | None, numbers: Numbers, seats: tuple[str, ...], problems: forms.Problems
) -> Board | None:
    board = None
    for key, node in forms.entries(section, '"containers"'):
        with problems.caught():
            type_, fields = _typed(key, node)
            if type_ in boards.KEYS:
                if board is not None:
                    fix = "make the two into zones of one"
                    raise RulesError(f"a game has one board; {fix}", key.span)
                board = boards.read_board(key.value, type_, fields, numbers)
                boards.set_forward(board, fields.values.get("forward"), seats)
    return board


def read_container(
    key: Text, node: Node, numbers: Numbers, properties: PropertyValues
) -> Container:
    type_, fields = _typed(key, node)
    values = fields.values
    holds = forms.as_words(values["holds"], '"holds"') if "holds" in values else ()
    if type_ in boards.KEYS:
        return Container(key.value, key.span, (), type_, holds=holds)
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
