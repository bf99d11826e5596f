"""The `relations` encoder: the default's features, and sums that mean the same in any position.

A value network has no filters to find that a town touches a forest, wherever the two are. So
this counts what each seat's pieces touch, and what the rules' own definitions say of each seat
and of its pieces.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from kibitz import ir
from kibitz.compiler.terms import EntryBuilder, write_totals
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language.model import Container, Definition
from kibitz.language.syntax import name_at
from kibitz.lowering import cell_values, convert, scopes, values
from kibitz.lowering.context import Context
from kibitz.schema.geometry import Meaning
from kibitz.state.boards import BoardState
from kibitz.state.features import OUT, FeatureWriter
from kibitz.state.layout import CORE

_MOST_CONTACTS = 400  # features for what one seat's pieces on one board touch
_MOST_WORK = 2000  # instructions in a definition; it is asked of every answer that is weighed


@dataclass(frozen=True)
class Measure:
    """One of the rules' definitions as numbers."""

    name: str
    parts: list[str]  # an ending of its name for each number
    function: ir.Function  # (state, observer, seat, cell, first, out): adds them to the features
    board: BoardState | None  # where it is asked of each cell that has a piece of the seat's
    is_private: bool  # it reads what only the seat can see, so it is asked of the observer alone


def find_measures(cx: Context, entry: EntryBuilder) -> list[Measure]:
    """The definitions that can be asked of a seat, of its hand, or of a cell or the piece on it."""
    found = []
    hands = [each for each in cx.rules.containers.values() if each.type == "hand"]
    for definition in cx.rules.definitions.values():
        if definition.aside or len(definition.parameters) > 1:
            continue
        measure = partial(_measure, cx, entry, definition)
        if not definition.parameters:
            found.append(measure(None))
            continue
        found += [measure(each) or measure(each, of_piece=True) for each in _owned_boards(cx)]
        # What a hand costs in goods is left to the shortfalls, which count it card by card.
        found += [m for m in map(measure, hands) if m and m.is_private and m.parts == [""]]
    return list(filter(None, found))


def is_quick(function: ir.Function) -> bool:
    return sum(len(block.instructions) for block in ir.reachable(function.entry)) <= _MOST_WORK


def _owned_boards(cx: Context) -> Iterator[BoardState]:
    for board in cx.store.board_named.values():
        kinds = cx.catalog.kinds_in(board.holds)
        if board.shape.seen_by == "everyone" and any(each.component.owned for each in kinds):
            yield board


def _measure(
    cx: Context,
    entry: EntryBuilder,
    definition: Definition,
    subject: BoardState | Container | None,
    of_piece: bool = False,
) -> Measure | None:
    board = subject if isinstance(subject, BoardState) else None
    observer, seat, cell, first = (ir.parameter() for _ in range(4))
    name, read = definition.name, len(cx.secrecy.noticed)
    with suppress(RulesError):
        with (
            entry(f"measure_{name.name}", observer, seat, cell, first, OUT.base) as function,
            cx.querying(seat, observer),
        ):
            given: list[values.Value] = []
            if board:
                at = values.Cell(cell, board.of_seat(seat))
                given = [cell_values.top(at) if of_piece else at]
            elif isinstance(subject, Container):
                given = [cx.value(name_at(subject.name, name.span))]
            with scopes.inside_definition(cx, name, name.name, given) as body:
                numbers = _numbers(cx, convert.single(cx, cx.value(body), body))
            for position, number in enumerate(numbers.values()):
                OUT.add(first + position, number)
        secrets = cx.secrecy.noticed[read:]
        if numbers and is_quick(function) and all(values.same(s.seer, seat) for s in secrets):
            title = f"{name.name}({subject.name if isinstance(subject, Container) else ''})"
            title = f"sum({name.name}({board.shape.name}))" if board else title
            return Measure(title, list(numbers), function, board, bool(secrets))
    return None


def _numbers(cx: Context, value: values.Value) -> dict[str, Num]:
    match value:
        case values.Number(n=n) | values.Truth(n=n):
            return {} if isinstance(n, int) else {"": n}
        case values.Cells(bits=bits) | values.Pieces(bits=bits) | values.Players(bits=bits):
            return {".count": bits.count()}
        case values.Bundle(counts=counts):
            goods = zip(cx.rules.goods, counts, strict=True)
            return {f".{good}": count.n for good, count in goods if count.high}
    return {}


def write_relations(cx: Context, writer: FeatureWriter, measures: list[Measure]) -> None:
    for board in cx.store.board_named.values():
        if board.shape.seen_by == "everyone":
            for name, owner in writer.instances(board.container):
                write_totals(writer, board.of_seat(owner), name)
    for board in _owned_boards(cx):
        _write_states(writer, board)
        if not board.shape.per_player and not board.shape.varies:
            for other in cx.store.board_named.values():
                if other.shape.layers is board.shape.layers and other.shape.seen_by == "everyone":
                    _write_contacts(writer, board, other)
    for measure in measures:
        _write_measure(writer, measure)


def _write_measure(writer: FeatureWriter, measure: Measure) -> None:
    board, observer = measure.board, writer.observer
    seats = writer.seats[:1] if measure.is_private else writer.seats
    names = (f"{seat}.{measure.name}{part}" for seat in seats for part in measure.parts)
    first = writer.block(map(Meaning.of, names))
    with ir.count(len(seats)) as turn:
        seat, row = (observer + turn) % len(writer.seats), first + turn * len(measure.parts)
        # The rules may never ask it in this position, so a failure only leaves a 0.
        if board is None:
            ir.call(measure.function, CORE, observer, seat, -1, row, OUT.base)
        else:
            with board.of_seat(seat).owned_by(seat).each() as cell:
                ir.call(measure.function, CORE, observer, seat, cell, row, OUT.base)


def _write_states(writer: FeatureWriter, board: BoardState) -> None:
    """Add up each state of each seat's pieces on a board, by kind."""
    states, owner = writer.state.piece_states, writer.state.store.owner
    for state in states.counted(board.holds):
        for turn, label in enumerate(writer.seats):
            seat = (writer.observer + turn) % len(writer.seats)
            name = Meaning.of(f"{board.shape.name}.{label}.sum({state})")
            first, kind = writer.kinds(name, board.holds)
            own = board.of_seat(seat)
            with own.owned_by(seat).each() as cell, own.each_on(cell) as piece:
                OUT.add(first + kind[piece], states.arrays[state][piece] * (owner[piece] == seat))


def _write_contacts(writer: FeatureWriter, board: BoardState, other: BoardState) -> None:
    """Count, for each seat and each kind that it has on a board, what touches those pieces.

    Its own and its rivals' are counted apart, and so are empty cells.
    """
    catalog, store, shape = writer.catalog, writer.state.store, board.shape
    own = [kind for kind in catalog.kinds_in(board.holds) if kind.component.owned]
    labels, columns = ["empty"], {}
    for kind in catalog.kinds_in(other.holds):
        columns[kind] = len(labels)
        sides = ("own ", "rival ") if kind.component.owned else ("",)
        labels += [side + kind.name for side in sides]
    touching = shape.neighbours if other is board else shape.touching.get(other.shape.role)
    if not touching or len(own) * len(labels) > _MOST_CONTACTS:
        return
    first = writer.block(
        Meaning.of(f"{shape.name}.{seat}.{kind.name} by {other.shape.name}.{label}")
        for seat in writer.seats
        for kind in own
        for label in labels
    )
    groups = catalog.group_of
    row_of = ir.Table(own.index(g.kind) if g and g.kind in own else 0 for g in groups)
    column_of = ir.Table(columns.get(g.kind, 0) if g else 0 for g in groups)
    near = ir.BitsTable(touching)
    with ir.count(len(writer.seats)) as seat, board.owned_by(seat).each() as cell:
        with board.each_on(cell) as piece, ir.when(store.owner[piece] == seat):
            row = first + (writer.relative(seat) * len(own) + row_of[piece]) * len(labels)
            cells: Bits = near[cell]
            OUT.add(row, (cells - other.taken()).count())
            with (cells & other.taken()).each() as beside, other.each_on(beside) as there:
                is_rivals = (store.owner[there] >= 0) & (store.owner[there] != seat)
                OUT.add(row + column_of[there] + is_rivals, 1)
