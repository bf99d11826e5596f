"""The `terms` encoder: the default, and the board as the rules' own definitions describe it.

What the rules need a word for, such as an attacked cell, is what play turns on, and the engine
works it out far faster than a network could learn to.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import product

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Num
from kibitz.language.model import Definition
from kibitz.lowering import cell_values, convert, scopes
from kibitz.lowering.context import Context
from kibitz.lowering.values import Cell, Number, Player, Truth
from kibitz.schema.geometry import Meaning, on_each_cell
from kibitz.state.boards import BoardState
from kibitz.state.features import OUT, FeatureWriter
from kibitz.state.layout import CORE

EntryBuilder = Callable[..., AbstractContextManager[ir.Function]]  # begins a function of a state


@dataclass(frozen=True)
class Term:
    name: str
    by_seat: bool
    function: ir.Function  # (state, seat, cell, first, out): adds one cell's part to a plane


def find_terms(cx: Context, board: BoardState, entry: EntryBuilder) -> Iterator[Term]:
    """Each of the rules' definitions that can be asked of one cell, or of the piece on it."""
    for name, definition in cx.rules.definitions.items():
        if len(definition.parameters) != 1 or definition.aside:
            continue
        # A player's own board is read as that player, so its terms always go by seat.
        for of_piece, by_seat in product((False, True), (False, True)[board.shape.per_player :]):
            seat, cell, first = ir.parameter(), ir.parameter(), ir.parameter()
            with suppress(RulesError):
                with (
                    entry(f"term_{name}", seat, cell, first, OUT.base) as function,
                    cx.within(mode="query", me=Player(seat) if by_seat else None, observer=None),
                ):
                    at = Cell(cell, board.of_seat(seat))
                    _add(cx, definition, at, first, of_piece=of_piece)
                yield Term(name, by_seat, function)
                break


def _add(cx: Context, definition: Definition, at: Cell, first: Num, *, of_piece: bool) -> None:
    """Add a term's value for one cell: a number on that cell, or 1 on each cell that it names."""
    name, subject = definition.name, cell_values.top(at) if of_piece else at
    start, asking = ir.here(), ir.Block()
    ir.begin(asking)
    with scopes.inside_definition(cx, name, name.name, [subject]) as body:
        value = convert.single(cx, cx.value(body), body)
        if is_plain := isinstance(value, Number | Truth):
            OUT[first + at.n] = convert.whole(cx, value, body).n
        else:
            with convert.cells(cx, value, body, at.board).bits.each() as cell:
                OUT.add(first + cell, 1)
    ir.return_()
    ir.begin(start)
    piece = at.board.at[at.n]
    if of_piece or not is_plain:
        ir.return_if(piece < 0)
    if cx.me and not is_plain and not at.board.shape.per_player:
        ir.return_if(cx.store.owner[piece] != cx.me.n)
    ir.jump(asking)


def write_terms(encoder: FeatureWriter, board: BoardState, terms: list[Term]) -> None:
    for name, owner in encoder.instances(board.container):
        write_totals(encoder, board.of_seat(owner), name)
    prefix = "" if board.shape is encoder.rules.board else f"{board.shape.name}."
    for term in terms:
        for turn, label in enumerate(encoder.seats if term.by_seat else [""]):
            title = f"{label}.{term.name}()" if label else f"{term.name}()"
            first = encoder.block(on_each_cell(Meaning.of(prefix + title), board.shape))
            seat = (encoder.observer + turn) % len(encoder.seats)
            with ir.count(board.size) as cell:
                # The rules may never ask it of this cell, so a failure only leaves a 0.
                ir.call(term.function, CORE, seat, cell, first, OUT.base)


def write_totals(encoder: FeatureWriter, board: BoardState, title: Meaning) -> None:
    """Write each seat's pieces on the board: how many of each kind, and their numbers' sums."""
    catalog, store = encoder.catalog, encoder.state.store
    kinds = catalog.kinds_in(board.holds)
    numeric = [
        name
        for name, type_ in catalog.property_types.items()
        if type_ == "number" and any(catalog.number(kind, name) for kind in kinds)
    ]
    totals: list[Meaning] = []
    is_one_seats = board.shape.per_player and not any(kind.component.owned for kind in kinds)
    for stem in [title] if is_one_seats else (title.then(f".{seat}") for seat in encoder.seats):
        totals += [stem.about_kind(kind.name) for kind in kinds]
        totals += [stem.then(f".sum({name})") for name in numeric]
    first, each_seat = encoder.block(totals), len(kinds) + len(numeric)
    column = ir.Table(kinds.index(g.kind) if g and g.kind in kinds else 0 for g in catalog.group_of)
    with board.taken().each() as cell, board.each_on(cell) as piece:
        row = first + ir.maximum(encoder.relative(store.owner[piece]), 0) * each_seat
        OUT.add(row + column[piece], 1)
        for position, name in enumerate(numeric, len(kinds)):
            OUT.add(row + position, store.printed(name)[piece])
