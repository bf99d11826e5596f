"""`lay` and `placements`: putting a piece on a board, at a cell and a way round that are chosen."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language import forms, parser, shapes
from kibitz.language.model import Step
from kibitz.language.nodes import Node, Text
from kibitz.language.shapes import FLIPPED, TURNED
from kibitz.language.steps import Arguments, Syntax
from kibitz.language.syntax import Attribute, Call, Expr
from kibitz.lowering import attributes, cell_values, convert, moving, registry
from kibitz.lowering.context import Context
from kibitz.lowering.fitting import Fitting, free_cells
from kibitz.lowering.questions import CellLabel, Offer, rejoin
from kibitz.lowering.screens import ScreenedBoard
from kibitz.lowering.values import Cell, Cells, Number, Piece, Place, Truth, Value, Word
from kibitz.schema import Mention
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import A_TRUTH, SOME_CELLS, SOME_PIECES
from kibitz.state.places import BOX
from kibitz.wording.english import spaced
from kibitz.wording.phrases import by_values
from kibitz.wording.steps import Wording

AT = "at"  # the name of the question for the cell; that for the way round is TURNED
KEYS = ("piece", "on", "id", "where", "if_possible", "text", "when")
_SHORT = re.compile(
    r"(?P<piece>.+?)\s+on\s+(?P<on>.+?)(?:\s+as\s+(?P<id>\w+))?(?:\s+where\s+(?P<where>.+?))?"
    r"(?P<if_possible>\s*,\s*if\s+possible)?\s*",
    re.S,
)


def _read(node: Node) -> Arguments:
    values: dict[str, Node]
    if isinstance(node, Text):
        if not (found := _SHORT.fullmatch(parser.outside_brackets(node))):
            raise RulesError('this should read like "lay: tile on board"', node.span)
        values = {k: parser.excerpt(node, *found.span(k)) for k in KEYS[:4] if found[k]}
        is_optional = bool(found["if_possible"])
    else:
        values = forms.as_fields(node, '"lay"', KEYS, ("piece", "on")).values
        flag = values.get("if_possible")
        is_optional = bool(flag and forms.as_flag(flag, '"if_possible"'))
    arguments: Arguments = {"if_possible": is_optional}
    for key in values.keys() & {"piece", "on", "where", "when"}:
        arguments[key] = forms.as_expression(values[key], f'"{key}"')
    if "id" in values:
        arguments["id"] = forms.as_name(values["id"], "the name of the cell")
    if "text" in values:
        arguments["text"] = forms.as_text(values["text"], '"text"').value
    return arguments


def _check(checker: Checker, step: Step) -> None:
    checker.look_at(checker.expect(step["piece"], SOME_PIECES))
    checker.expect(step["on"], SOME_CELLS)
    checker.fill(types.CELL)
    if "where" in step:
        with checker.within():
            ways = {TURNED: types.WHOLE, FLIPPED: types.TRUTH}
            checker.scope |= {name: ways[name] for name in ways if name in checker.states}
            checker.scope["it"] = types.CELL | types.CELLS
            checker.expect(step["where"], A_TRUTH)
    if "id" in step:
        checker.bind(step["id"], types.CELL)


def _in_words(words: Wording, step: Step) -> str:
    text = f"lay {words.value(step['piece'])} on {words.value(step['on'])}"
    text += f" where {words.condition(step['where'])}" if "where" in step else ""
    text += ", if possible" * step["if_possible"]
    return f"{text} (call its cell {spaced(step['id'].name)})" if "id" in step else text


def _one_piece(cx: Context, expr: Expr) -> Piece:
    """A piece, the only one in a container, or a kind's next copy from the box."""
    value = cx.value(expr)
    if isinstance(value, Piece):
        return value
    if isinstance(value, Word) and (possible := convert.class_of(cx, value)) is not None:
        bounds = convert.contents(cx, Place(BOX, (BOX,))).bounds.only(possible)
        cx.secrecy.notice(bounds, expr)
        nobodys, *owned = cx.shared(attributes.owned_by)
        spare = cx.store.contents(BOX, bounds.possible) & convert.named_pieces(cx, value)
        if possible & ~nobodys:
            spare = ir.BitsTable([nobodys | each for each in owned]).within(
                cx.acting(expr).n, spare
            )
        return Piece(spare.lowest(), bounds, by_position=True, optional=True)
    pieces = convert.pieces(cx, value, expr)
    message = f'"{expr.text}" is several pieces here; choose one of them first'
    cx.fail_if(pieces.bits.count() > 1, message, expr.span)
    return Piece(pieces.bits.lowest(), pieces.bounds, optional=True)


def _fitting(cx: Context, piece: Expr, on: Expr) -> tuple[Fitting, Cell | None]:
    """The places for a piece; and its cell, if that is given."""
    laid, target = _one_piece(cx, piece), cx.value(on)
    cells = convert.cells(cx, target, on)
    board, given = cells.board, target if isinstance(target, Cell) else None
    # The first pass takes any container to hold anything.
    may_be_shape = laid.bounds.possible & cx.catalog.shaped and not cx.is_first_pass
    if may_be_shape and (reason := shapes.why_barred(board.shape)):
        raise on.error(reason)
    free = free_cells(cx, board, laid)
    return Fitting(cx, laid, board, free if given else free & cells.bits, piece), given


class Laying:
    """Asks for the cell and then for the way round, unless there could only ever be one."""

    def __init__(self, cx: Context, step: Step) -> None:
        self.cx, self.step = cx, step
        self.fitting, self.given = _fitting(cx, step["piece"], step["on"])
        self.piece, self.board = self.fitting.piece, self.fitting.board
        if (
            self.fitting.reads_face
            and cx.secrecy.unseen(self.piece.bounds)
            and not cx.is_first_pass
        ):
            fix = "first move it to a row or to their hand"
            raise step["piece"].error(f"a player has to see a piece to find a place for it; {fix}")
        if "where" in step:
            self.fitting.condition = self._condition
        self.way_names = shapes.way_names(self.board.shape)[: self.fitting.ways[-1] + 1]
        self.asks_way = len(self.fitting.ways) > 1
        self.asks = self.asks_way or not self.given
        self.name = TURNED if self.given else AT
        self.labels = self.way_names if self.given else CellLabel.each_of(self.board.shape)
        noun = cx.catalog.noun(self.piece.bounds.possible)
        self.prompt = step.get("text") or f"Lay the {noun}"
        self.never_empty = bool(step["if_possible"])
        self.needs_preparing = self.never_empty or not self.asks

    def _condition(self, cell: Num, way: Num) -> Num:
        cx, circle = self.cx, shapes.turns_on(self.board.shape)
        ways = {TURNED: Number(way % circle, 0, circle - 1), FLIPPED: Truth(way >= circle)}
        names: dict[str, Value] = {name: ways[name] for name in ways if name in cx.piece_states}
        with cx.naming({**names, "it": self.fitting.covers(cell, way)}):
            return cx.truth(self.step["where"])

    def options(self) -> Bits:
        return self.fitting.ways_at(self.given.n) if self.given else self.fitting.cells()

    def prepare(self, skip: ir.Block) -> None:
        cx = self.cx
        if not self.needs_preparing:
            return
        with cx.secrecy.watching() as secrets:
            is_stuck = Laying(cx, self.step).options().none()
        if not self.step["if_possible"]:
            cx.refuse_if(is_stuck, "it does not fit there", self.step.span)
        elif all(each.revealed for each in secrets):
            ir.jump_if(is_stuck, skip)
        else:
            fix = f'reveal it first, or write "require: placements({self.step["piece"].text}, ...)"'
            raise self.step.error(f'"if possible" would tell others of a hidden piece; {fix}')

    def offer(self, offer: Offer) -> None:
        offer.members(self.options(), len(self.labels))

    def take(self, option: Num, skipped: ir.Block | None) -> None:
        cx, step = self.cx, self.step
        cell = ir.var(self.given.n if self.given else option)
        way = option if self.given else 0
        if not self.given:
            with self._privately():
                self._mention_cell(cell)
        if self.asks_way and not self.given:
            way = self._ask_way(cell)
        if self.asks_way:
            with self._privately():
                cx.mentions.option(TURNED, self.way_names, way)
        laying = Laying(cx, step)  # nothing of this one is kept while a seat is asked
        piece = replace(laying.piece, optional=False)
        with laying.telling_where():
            moving.move(cx, piece, Cell(cell, laying.board), step.span, way=way)
        seat = ir.var(laying.board.seat) if laying.board.shape.per_player else 0

        def settle() -> None:
            cell.set(-1)
            if isinstance(seat, ir.Local):
                seat.set(0)

        rejoin(skipped, settle)
        if "id" in step:
            chosen = Cell(cell, laying.board.of_seat(seat), optional=self.never_empty)
            if isinstance(laying.board, ScreenedBoard):
                cx.secrecy.derive(chosen, list(laying.board.secrets(laying.board.seat)))
            cx.bind(step["id"], chosen)

    def _privately(self) -> AbstractContextManager[None]:
        return self.cx.within(is_private=self.cx.is_private or self.board.shape.is_screened)

    def telling_where(self) -> AbstractContextManager[None]:
        """On a hidden board, everyone knows as much of where it may lie as rests on no secret."""
        cx, step, board = self.cx, self.step, self.board
        if not isinstance(board, ScreenedBoard):
            return nullcontext()

        def is_public(measure: Callable[[], object]) -> bool:
            with ir.building(ir.Block()), cx.within(mode="query"), cx.secrecy.announcing():
                with cx.secrecy.watching() as secrets:
                    measure()
            return not secrets

        on = Bits.of(board.shape.everywhere)
        if is_public(lambda: cx.cells(step["on"])):
            on = cx.cells(step["on"]).bits.frozen()
        has_test = "where" in step and is_public(lambda: self._condition(ir.var(0), ir.var(0)))
        if "where" in step and not has_test:
            cx.deductions.note_lost(step["where"].span)

        def could_lie(first: Num, way: Num) -> Num:
            covered = convert.cells(cx, self.fitting.covers(first, way), step["on"]).bits
            found = ir.var(on.has(first) if self.given else (covered - on).none())
            with ir.when(found if has_test else 0), cx.within(mode="query"):
                found.set(self._condition(first, way) if has_test else 1)
            return found

        return cx.screens.laying(board, self.piece.n, could_lie)

    def _mention_cell(self, cell: Num) -> None:
        value = Cell(cell, self.board)
        if "id" in self.step:
            self.cx.mentions.chosen(self.step["id"], value)
        else:
            self.cx.mentions.write(Mention(AT, "cell"), value)

    def _ask_way(self, cell: Num) -> Num:
        cx, step = self.cx, self.step
        question = cx.questions.new(TURNED, step.span)
        question.prompt, question.never_empty = "Which way round?", True
        question.names[AT] = Cell(cell, self.board)
        first = cx.questions.range(TURNED, self.way_names, step.span)
        offer = cx.questions.offering(question, first, len(self.way_names))
        cx.questions.write_offers(
            question,
            lambda: offer.members(Laying(cx, step).fitting.ways_at(cell), len(self.way_names)),
        )
        return cx.questions.pause(question, step) - first


registry.CHOICES["lay"] = Laying


@registry.step(
    "lay",
    Syntax(read=_read),
    StepMeaning(does=Does.ASK | Does.REFUSE | Does.STOP, check=_check),
    _in_words,
    later=True,
)
def lay(cx: Context, step: Step) -> None:
    laying, skipped = Laying(cx, step), ir.Block()
    if laying.asks:
        cx.questions.choose(step)
    else:
        laying.prepare(skipped)
        laying.take(0, skipped)


@registry.function(
    "placements(piece, within)",
    types.CELLS,
    SOME_PIECES,
    SOME_CELLS,
    words=by_values("the places for {0} on {1}"),
    later=True,
)
def placements(cx: Context, call: Call) -> Cells:
    fitting, given = _fitting(cx, *call.arguments)
    if not given:
        return Cells(fitting.cells(), fitting.board)
    one = Bits.single(given.n, given.board.shape.everywhere)
    return Cells(one.only_if(fitting.ways_at(given.n).any()), fitting.board)


@registry.attribute(Piece, types.CELLS, "cells", later=True)
def cells_under(cx: Context, piece: Piece, expr: Attribute) -> Cells:
    return cell_values.covered_by(cx, piece, convert.cell(cx, piece, expr))


@registry.attribute(Cell, types.WHOLE, "square", later=True)
def square_on(cx: Context, cell: Cell, expr: Attribute) -> Number:
    """The number of the shape's square that covers a cell; 0 for a plain square, or none."""
    board, found = cell.board, ir.var(0)
    if not board.figures:
        return Number.of(0)
    if board.shape.is_screened:
        raise expr.error(
            "the squares of shapes cannot be read on a board that only its player sees"
        )
    piece = cell_values.top(cell).n
    with ir.when(piece >= 0):
        figure = board.figures.figure(piece, board.way_of(piece))
        found.set(board.figures.number_on(figure, cx.store.cell_of[piece], cell.n))
    return Number(found, 0, max(board.figures.numbers.values))
