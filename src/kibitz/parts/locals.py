"""`var`: a name whose value later steps can change."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Expr, Name
from kibitz.language.variables import DEFAULT_BOUND
from kibitz.lowering import (
    arithmetic,
    boards,
    bundles,
    convert,
    hidden_goods,
    joins,
    operators,
    saved_values,
)
from kibitz.lowering.context import Context
from kibitz.lowering.questions import CHANGED
from kibitz.lowering.registry import step
from kibitz.lowering.values import (
    NONE,
    Bounds,
    Bundle,
    Cell,
    Cells,
    ListValue,
    Mutable,
    Nothing,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Secret,
    Stream,
    Truth,
    Value,
    Word,
)
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.expressions import as_named
from kibitz.semantics.meanings import StepMeaning
from kibitz.semantics.types import (
    Sort,
    Type,
)
from kibitz.state.boards import BoardState
from kibitz.wording.phrases import Phrase

_SET_OF = {
    Sort.PIECE: Sort.PIECES,
    Sort.PLACE: Sort.PIECES,
    Sort.CELL: Sort.CELLS,
    Sort.PLAYER: Sort.PLAYERS,
}
# A name is made for the first of these that it is ever given.
_HELD = (
    *(Sort.BUNDLE, Sort.PIECES, Sort.CELLS, Sort.PLAYERS, Sort.DECIMAL, Sort.WHOLE, Sort.TRUTH),
    *(Sort.PIECE, Sort.CELL, Sort.PLAYER, Sort.WORD),
)
# By its first value: the sort that a name is, and those that later values can widen it to.
_SORTS: dict[type, tuple[Sort, Sort]] = {
    Number: (Sort.WHOLE, Sort.DECIMAL | Sort.BUNDLE),
    Truth: (Sort.TRUTH, Sort.NUMBER),
    Word: (Sort.WORD, Sort.NUMBER | Sort.BUNDLE),
    Bundle: (Sort.BUNDLE, Sort.BUNDLE),
    Piece: (Sort.PIECE, Sort.PIECES),
    Pieces: (Sort.PIECES, Sort.PIECES),
    Cell: (Sort.CELL, Sort.CELLS),
    Cells: (Sort.CELLS, Sort.CELLS),
    Player: (Sort.PLAYER, Sort.PLAYERS),
    Players: (Sort.PLAYERS, Sort.PLAYERS),
}


def check_given(checker: Checker, naming: Step, value: Type, op: str = "") -> None:
    """Note a value that a `var` takes. With `op`, it is added, taken away or multiplied by."""
    sort = as_named(checker, value).single.sort
    if op != "-" and not _is_in_plain_sight(checker, value):
        checker.findings.hiding_locals.add(naming)
    if Sort.NUMBER | Sort.THING in sort:  # it may be anything, which tells nothing
        sort = Sort(0)
    if sort & Sort.WORD and sort & Sort.WHOLE:  # a good, which is counted unless others are words
        sort = Sort.WHOLE if op or not checker.findings.locals.get(naming) else Sort.WORD
    if sort & (Sort.LIST | Sort.STREAM):
        item = value.item or types.ANY
        fitting = [several for single, several in _SET_OF.items() if item.must_be(single)]
        sort = sort & ~Sort.SET | (fitting[0] if fitting else Sort(0))
    for single, several in _SET_OF.items():
        if single in sort:  # a `var` of one may be read as a set, but that does not make it one
            sort = sort | several if op or single is Sort.PLACE else sort & ~several
    checker.findings.locals[naming] = sort | checker.findings.locals.get(naming, Sort(0))


def _is_in_plain_sight(checker: Checker, value: Type) -> bool:
    """Whether any pieces in it were found where everyone sees them."""
    if value.must_be(Sort.NONE):
        return True
    if value.must_be(Sort.LIST | Sort.STREAM):
        return value.item is not None and _is_in_plain_sight(checker, value.item)
    homes = [checker.rules.containers.get(name) for name in value.names or ("",)]
    return all(each and each.seen_by == "everyone" for each in homes)


def _check(checker: Checker, naming: Step) -> None:
    value = as_named(checker, checker.value(checker.allow_calls(naming["value"]))).single
    check_given(checker, naming, value)
    # It may later hold more than it starts with: a set for one, anything for none.
    sort = checker.findings.locals[naming]
    for single, several in _SET_OF.items():
        sort |= several if single in sort else sort
    is_open = not sort & ~(Sort.NONE | Sort.LIST)
    checker.bind(
        naming["id"], Type(types.ANY.sort if is_open else sort & ~Sort.PLACE, local=naming)
    )


@step(
    "var",
    Syntax({"id": Form.NAME, "value": Form.VALUE}, ("id", "value")),
    StepMeaning(check=_check),
    Phrase("start {id} at {value}"),
    later=True,
)
def var(cx: Context, naming: Step) -> None:
    where, given = naming["value"], cx.checked.findings.locals[naming]
    with cx.secrecy.watching() as secrets:
        value = convert.single(cx, hidden_goods.as_named(cx, where), where)
        if isinstance(value, Place | Stream) or (isinstance(value, ListValue) and value.items):
            value = cx.gather(value, where)
    own, wider = _SORTS.get(type(value), (Sort(0), types.ANY.sort))
    sort = next((each for each in _HELD if each in own | given & wider), None)
    if sort is None:
        raise where.error(
            f'a "var" cannot hold {value.noun}; for a name that never changes, write "let"'
        )
    anywhere = Bounds(cx.store.everything, frozenset(range(len(cx.places.spots))))
    if naming in cx.checked.findings.hiding_locals and sort in Sort.PIECE | Sort.PIECES:
        anywhere = cx.secrecy.anywhere(cx.store.everything)
    is_empty = sort in Sort.CELL | Sort.CELLS and not boards.of_value(cx, value)
    known = cx.checked.findings.boards.get(naming)
    with cx.within(
        on_board=_board(cx, value, known, where) if sort in Sort.CELL | Sort.CELLS else None
    ):
        held = _variable(cx, sort, value, anywhere, where)
    local = Mutable(held, naming if is_empty and not known else None)
    _store(cx, local, value, secrets, where)
    cx.scope[naming["id"].name] = local


def _board(cx: Context, first: Value, known: str | None, where: Expr) -> BoardState:
    """The board of a name for cells, with a register for whose it is."""
    if isinstance(first, Piece):
        first = convert.cell(cx, first, where)
    board = boards.of_value(cx, first) or (
        cx.store.board_named[known] if known else cx.board(where)
    )
    return board.of_seat(ir.var(0))


def _variable(cx: Context, sort: Sort, first: Value, anywhere: Bounds, where: Expr) -> Value:
    """Fresh registers, with room for any value of this sort."""
    n = ir.var(-1)
    match sort:
        case Sort.WHOLE | Sort.DECIMAL:
            most = DEFAULT_BOUND * 1000 ** (sort is Sort.DECIMAL)
            return Number(n, -most, most, sort is Sort.DECIMAL)
        case Sort.BUNDLE:
            return Bundle(tuple(Number(ir.var(0), 0, bundles.UNLIMITED) for _ in cx.rules.goods))
        case Sort.PIECES:
            return Pieces(cx.saved.set(Bits.variable(anywhere.possible), anywhere), anywhere)
        case Sort.PIECE:
            cx.saved.piece(piece := Piece(n, anywhere, optional=True))
            return piece
        case Sort.CELLS:
            return Cells(Bits.variable(cx.board(where).shape.everywhere), cx.board(where))
        case Sort.CELL:
            return Cell(n, cx.board(where), optional=True)
        case Sort.PLAYERS:
            return Players(Bits.variable((1 << cx.players) - 1))
        case Sort.WORD:
            return Word(n, _words_like(cx, first), optional=True)
    return Truth(n) if sort is Sort.TRUTH else Player(n, optional=True)


def _words_like(cx: Context, first: Value) -> tuple[int, ...]:
    """The shortest of the game's lists of words that has all that the first value can be."""
    lists = [tuple(cx.rules.goods), *(each.words for each in cx.rules.variables.values())]
    lists += [
        v
        for name, v in cx.catalog.property_values.items()
        if cx.catalog.property_types[name] == "word"
    ]
    options = set(first.options) if isinstance(first, Word) else set()
    fitting = (each for each in map(cx.words.several, lists) if options and options <= set(each))
    return min(fitting, key=len, default=tuple(range(len(cx.words.texts))))


def assign(cx: Context, target: Name, op: str, source: Expr) -> None:
    local = cx.scope[target.name]
    assert isinstance(local, Mutable)
    with cx.secrecy.watching() as secrets:
        value = convert.single(cx, hidden_goods.as_named(cx, source), source)
        if op:
            _note_board(cx, local, value)
            value = operators.apply(cx, op, cx.value(target), value, target, source)
    before = joins.copied(local.held)
    _store(cx, local, value, secrets, source)
    cx.changed.append(target.name)
    if cx.actor and cx.given.get(target.name) is local:  # it outlives the action
        pairs = zip(saved_values.registers(before), saved_values.registers(local), strict=True)
        CHANGED.set(CHANGED | ir.either(old != new for old, new in pairs))


def _note_board(cx: Context, local: Mutable, value: Value) -> None:
    """Settle the board of a name that began with no cells, by the first that it is given."""
    held, known = local.held, cx.checked.findings.boards
    if local.empty_at and isinstance(held, Cell | Cells) and (board := boards.of_value(cx, value)):
        if known.setdefault(local.empty_at, board.shape.name) != held.board.shape.name:
            raise boards.BoardFound


def _store(cx: Context, local: Mutable, value: Value, secrets: list[Secret], where: Expr) -> None:
    held = local.held
    _note_board(cx, local, value)
    if isinstance(held, Piece | Pieces):
        value = convert.pieces(cx, value, where) if isinstance(held, Pieces) else value
        if isinstance(value, Piece | Pieces) and not value.bounds.named:
            cx.claims.stored(value.bounds)
            # As in a variable, everyone is taken to know which pieces these are.
            secrets = [*secrets, *(each for each in value.bounds.secrets if not each.announced)]
        cx.secrecy.publish(secrets, where.span)
    else:
        cx.secrecy.add_sources(local, secrets)
        cx.secrecy.hold(secrets, saved_values.registers(local), where.span)
    joins.assign(held, _fitted(cx, held, value, where))


def _fitted(cx: Context, held: Value, value: Value, where: Expr) -> Value:
    match held:
        case Number():
            number = Number.of(0) if value is NONE else convert.number(cx, value, where)
            number = (
                arithmetic.scaled(cx, number, True, where)
                if held.decimal
                else convert.whole(cx, number, where)
            )
            if number.low < held.low or number.high > held.high:
                outside = (number.n < held.low) | (number.n > held.high)
                cx.fail_if(outside, f'a "var" holds up to {DEFAULT_BOUND:,} either way', where.span)
            return number
        case Bundle():
            found = convert.bundle(cx, value, where)
            too_many = ir.either(count.n > bundles.UNLIMITED for count in found.counts)
            cx.fail_if(too_many, f'a "var" holds {bundles.UNLIMITED} of a good at most', where.span)
            return found
        case Truth():
            return Truth(convert.truth(cx, value, where))
        case Cells():
            return convert.cells(cx, value, where, boards.mine(cx, held.board))
        case Cell():
            return convert.cell(cx, value, where, boards.mine(cx, held.board))
        case Players():
            return convert.players(cx, value, where)
        case Word():
            word = convert.word(cx, value, where)
            strange = ir.either(word.n == each for each in set(word.options) - set(held.options))
            cx.fail_if(
                strange, 'this is not one of the words that the "var" began among', where.span
            )
            return word
    if not isinstance(value, type(held) | Nothing):
        raise convert.mismatch(value, held.noun, where)
    return value
