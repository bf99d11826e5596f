"""Moving pieces that are named: `move`, `place`, `shuffle` and `reveal`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext

from kibitz import ir
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import (
    attributes,
    boards,
    cell_values,
    convert,
    families,
    hidden_goods,
    loops,
    moving,
    surprises,
)
from kibitz.lowering.context import Context
from kibitz.lowering.log import Entry
from kibitz.lowering.registry import builtin, step
from kibitz.lowering.secrecy import BOX_FIX
from kibitz.lowering.values import (
    NONE,
    Cell,
    Cells,
    Column,
    Family,
    Lane,
    ListValue,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Truth,
    Value,
    Word,
    same,
)
from kibitz.parts import telling
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    A_PLACE,
    A_PLACE_OR_CELL,
    A_WORD,
    ANYTHING,
    SOME_PIECES,
    SOME_PLACES,
    Sort,
    Type,
    Want,
)
from kibitz.state.boards import BoardState
from kibitz.state.layout import KNOWING
from kibitz.state.places import BOX
from kibitz.wording.english import one
from kibitz.wording.phrases import Phrase


@builtin(Type(Sort.PLACE, names=frozenset({"box"})), "box")
def box(cx: Context, name: Name) -> Place:
    return Place(BOX, (BOX,))


def destination(cx: Context, expr: Expr) -> Place | Cell:
    return _destination(cx, cx.value(expr), expr)


def _destination(cx: Context, value: Value, expr: Expr) -> Place | Cell:
    if isinstance(value, Word) and boards.named_by(cx, value):
        value = convert.cell(cx, value, expr)
    if isinstance(value, Cell):
        convert.present(cx, value, expr)
        return value
    found = (
        _new_group(cx, value, expr)
        if isinstance(value, Family) and families.is_groups(value)
        else convert.place(cx, value, expr)
    )
    if cx.store.boards.keys() & found.ids:
        raise expr.error("say which cell of the board")
    return found


def _new_group(cx: Context, groups: Family, where: Expr) -> Place:
    """The first that is empty."""
    most, position = len(groups.declared.axes[-1].labels), ir.var(0)
    with ir.loop() as search:
        message = f'"{groups.declared.name}" holds {most} groups at most; raise its "most"'
        cx.fail_if(position == most, message, where.span)
        search.stop_if(convert.contents(cx, families.group_at(cx, groups, position)).bits.none())
        position.add(1)
    return families.group_at(cx, groups, ir.frozen(position))


def places_in(cx: Context, value: Value, where: Expr) -> Iterator[Place]:
    """A container, or each of several."""
    if isinstance(value, Family | ListValue):
        for member in (
            value.items if isinstance(value, ListValue) else families.members(cx, value, where)
        ):
            yield from places_in(cx, member, where)
    else:
        yield convert.place(cx, value, where)


_MOVES = Does.STOP | Does.REFUSE
_MOVE = {"pieces": Form.VALUES, "to": Form.VALUE, "bottom": Form.FLAG}


@step(
    "move",
    Syntax(_MOVE, ("pieces", "to"), "pieces", {"to": "to"}),
    StepMeaning({"pieces": SOME_PIECES, "to": A_PLACE_OR_CELL}, _MOVES, "to"),
    Phrase("move {pieces} to {to}", {"bottom": ", at the bottom"}),
)
def move(cx: Context, moves: Step) -> None:
    values = [(cx.value(expr), expr) for expr in moves["pieces"]]
    to = destination(cx, moves["to"])
    for value, expr in values:
        for part in places_in(cx, value, expr) if isinstance(value, Family) else [value]:
            if isinstance(part, Cell) and part.board.shape.keeps_order:
                _move_stack(cx, part, to, moves)
                continue
            is_one = isinstance(part, Cell) and not part.board.shape.stacks
            moved = cell_values.top(part) if isinstance(part, Cell) and is_one else part
            if not isinstance(moved, Piece):
                moved = convert.pieces(cx, moved, expr)
            if isinstance(moved, Pieces) and isinstance(to, Cell) and to.board.shape.stacks:
                with loops.each_member(cx, moved).body() as piece:
                    assert isinstance(piece, Piece)
                    moving.move(cx, piece, to, moves.span, under=moves.get("bottom", False))
                continue
            if isinstance(moved, Pieces) and isinstance(to, Cell):
                cx.fail_if(moved.bits.count() > 1, "a cell holds only one piece", expr.span)
                moved = Piece(moved.bits.lowest(), moved.bounds, optional=True)
            with cx.deductions.picking_out(expr, moved, to if isinstance(to, Place) else None):
                moving.move(cx, moved, to, moves.span, under=moves.get("bottom", False))


def _move_stack(cx: Context, source: Cell, to: Place | Cell, moves: Step) -> None:
    """Move all that is on a cell, which keeps its order."""
    board, under = source.board, moves.get("bottom", False)
    with ir.count(cell_values.height(source).n):
        piece = board.at[source.n] if under else board.bottom(source.n)
        moved = Piece(piece, boards.bounds_on(board), by_position=True)
        moving.move(cx, moved, to, moves.span, under=under)


_SWAP = {"container": Form.VALUE, "with": Form.VALUE}


def _check_swap(checker: Checker, swapping: Step) -> None:
    for key in _SWAP:
        checker.fill(checker.expect(swapping[key], A_PLACE))


@step(
    "swap",
    Syntax(_SWAP, tuple(_SWAP), "container", {"with": "with"}),
    StepMeaning(does=_MOVES, check=_check_swap),
    Phrase("swap all that is in {container} for all that is in {with}"),
)
def swap(cx: Context, swapping: Step) -> None:
    one, other = cx.place(swapping["container"]), cx.place(swapping["with"])
    for container in cx.places.containers(one.ids + other.ids):
        if container.ordered or cx.places.first[container] in cx.store.boards:
            raise swapping.error(f'"{container.name}" has an order; "swap" is for hands and rows')
    first, second = convert.contents(cx, one), convert.contents(cx, other)
    with ir.when((one.n != other.n) & (first.bits | second.bits).any()):
        cx.change()
        surprises.mark_use_of(cx, first.bounds | second.bounds)
        with cx.knowledge.facts.swapping(one.n, other.n) if cx.knowledge.facts else nullcontext():
            for pieces, source, to in ((first, one, other), (second, other, one)):
                moving.allow(cx, pieces.bounds, pieces.bits, to, swapping.span)
                with pieces.bits.each() as piece:
                    moving.carry(cx, piece, source.n, to)
        if cx.secrecy.unseen(first.bounds | second.bounds):
            cx.stop()


_PLACE = {"kind": Form.VALUE, "at": Form.VALUE}
_PLACE_OR_CELLS = Want(A_PLACE_OR_CELL.sort | Sort.CELLS | Sort.LANE | Sort.LIST, "a container")


@step(
    "place",
    Syntax(_PLACE, tuple(_PLACE), "kind", {"at": "at"}),
    StepMeaning({"kind": A_WORD, "at": _PLACE_OR_CELLS}, _MOVES, "at"),
    lambda words, step: f"place {one(words.key(step, 'kind'))} at {words.key(step, 'at')}",
)
def place(cx: Context, placing: Step) -> None:
    """Place a piece from the box, or one on each of several cells."""
    word = convert.word(cx, cx.value(placing["kind"]), placing["kind"])
    if not isinstance(at := cx.value(placing["at"]), Cells | Lane | ListValue):
        _place_one(cx, placing, word, _destination(cx, at, placing["at"]))
        return
    cells = convert.cells(cx, at, placing["at"])
    with loops.each_member(cx, cells).body() as cell:
        assert isinstance(cell, Cell)
        _place_one(cx, placing, word, cell)


def _place_one(cx: Context, placing: Step, word: Word, to: Place | Cell) -> None:
    """Place the acting player's own, if players own such pieces."""
    expr = placing["kind"]
    possible = convert.class_of(cx, word)
    if possible is None:
        raise expr.error(f'"{expr.text}" should be a component, a kind or a tag')
    boxed = convert.contents(cx, Place(BOX, (BOX,)))
    bounds = boxed.bounds.only(possible)
    spare = cx.store.contents(BOX, bounds.possible) & convert.named_pieces(cx, word)
    nobodys, *owned = cx.shared(attributes.owned_by)
    if possible & ~nobodys:
        spare = ir.BitsTable([nobodys | mask for mask in owned]).within(cx.acting(placing).n, spare)
    # With one for every cell, it cannot run out, and moves need no look-ahead for it.
    give_up = cx.fail_if if isinstance(to, Cell) and _plenty(cx, word, to.board) else cx.refuse_if
    message, piece = f"there is no {expr.text} left in the box", spare.lowest()
    if bounds.secrets:
        # Whether the move is legal must not tell what went to the box unseen.
        give_up(
            (boxed.bits & ir.Bits.of(possible | cx.places.boxed_unseen)).none(), message, expr.span
        )
        cx.stop()
        cx.fail_if(spare.none(), f"{message}, which nobody could know: {BOX_FIX}", expr.span)
        cx.knowledge.lose_track(BOX)
        if len(cx.catalog.kinds_in(possible)) == 1:
            cx.knowledge.show(piece, cx.places.everyone)
    else:
        give_up(spare.none(), message, expr.span)
    moving.place(cx, Piece(piece, bounds, by_position=True), to, placing.span)


def _plenty(cx: Context, word: Word, board: BoardState) -> bool:
    elsewhere = cx.places.held_by(set(range(len(cx.places.spots))) - {BOX, *board.places})
    masks = [cx.catalog.classes[cx.words.texts[option]] for option in word.options]
    groups = [group for group in cx.catalog.groups if any(group.mask & mask for mask in masks)]
    cells = board.size * len(board.places)
    has_enough = all(g.kind.copies >= cells and not g.mask & elsewhere for g in groups)
    return has_enough and not board.shape.stacks


@step(
    "shuffle",
    Syntax({"container": Form.VALUES}, ("container",), "container"),
    StepMeaning({"container": SOME_PLACES}, Does.STOP | Does.USE_CHANCE, "container"),
    Phrase("shuffle {container}"),
)
def shuffle(cx: Context, shuffling: Step) -> None:
    for expr in shuffling["container"]:
        for each in places_in(cx, cx.value(expr), expr):
            for container in cx.places.containers(each.ids):
                if not container.ordered and container.seen_by == "everyone":
                    fix = "make it a stack or a draw_pile"
                    raise expr.error(f'"{container.name}" has no order to shuffle; {fix}')
            moving.shuffle(cx, each)


_REVEAL = {"pieces": Form.VALUES, "to": Form.VALUE}


@step(
    "reveal",
    Syntax(_REVEAL, ("pieces",), "pieces", {"to": "to"}),
    StepMeaning({"pieces": ANYTHING, "to": telling.AN_AUDIENCE}, Does.STOP),
    Phrase("show {pieces}", {"to": " to {}"}),
)
def reveal(cx: Context, showing: Step) -> None:
    to = showing.get("to")
    audience, seers = telling.audience(cx, to)
    for expr in showing["pieces"]:
        if family := cx.secret_variables.family(expr):
            cx.secret_variables.show(family, seers, expr, to_all=to is None)
            continue
        hand = hidden_goods.hand_of(cx, expr)
        value = hand[0].place(hand[1]) if hand else cx.value(expr)
        if _is_about_pieces(cx, value):
            telling.tell(cx, expr, seers)
            continue
        pieces = convert.pieces(cx, value, expr)
        in_full = isinstance(value, Place | Family)
        is_screened = bool(cx.screens.holding(pieces.bounds.possible))
        unseen = is_screened or cx.secrecy.unseen(pieces.bounds)
        cx.secrecy.announces |= is_screened
        with cx.deductions.picking_out(expr, value if to is None else NONE, None):
            with ir.when(pieces.bits.any()), cx.deductions.holding(pieces):
                if is_screened:
                    surprises.mark_chance()
                surprises.mark_use_of(cx, pieces.bounds)
                cx.change()
                if not in_full and not (isinstance(value, Piece) and value.by_position):
                    moving.lose_track_around(cx, pieces.bits)
                show(cx, pieces, seers)
                if unseen:
                    cx.stop()
        for secret in pieces.bounds.secrets:
            if to is None:
                cx.secrecy.reveal(secret)
            elif cx.me and same(getattr(audience, "n", None), cx.me.n):
                cx.secrecy.show_to(secret, cx.me.n)
        if to is None and (in_full or (isinstance(value, Piece) and value.by_position)):
            for container in cx.places.containers(pieces.bounds.origins):
                every = pieces.bounds.origins.issuperset(cx.places.of(container))
                only_one = pieces.bounds.together and container.instances > 1
                cx.secrecy.show(container, in_full=in_full and every and not only_one)


def _is_about_pieces(cx: Context, value: Value) -> bool:
    """Whether it is a property or the like, and so is said rather than shown."""
    if isinstance(value, Word):
        return convert.class_of(cx, value) is None or convert.are_sides(cx, value)
    return isinstance(value, Number | Truth | Column | Player | Players)


def show(cx: Context, pieces: Pieces, seers: ir.Num) -> None:
    with ir.when(ir.flag(KNOWING)), pieces.bits.each() as piece:
        cx.knowledge.show(piece, seers)
        cx.screens.show(piece, seers)
        cx.log.write(Entry.SHOW, piece, cx.store.where[piece], seers)
