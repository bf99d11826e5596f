"""Edges, corners and links: from one sort of place to those that touch it."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.boards import COMPASS, ROLES, Board
from kibitz.language.syntax import Attribute
from kibitz.lowering import boards, convert
from kibitz.lowering.context import Context
from kibitz.lowering.registry import attribute
from kibitz.lowering.values import Cell, Cells, Place
from kibitz.semantics import types
from kibitz.state.boards import BoardState


def _layer(cx: Context, board: BoardState, expr: Attribute) -> BoardState:
    shape = board.shape
    role = shape.ends if expr.name == "ends" else expr.name
    if not role:
        raise expr.error(f"only edges and links have ends, and this is on {shape.name}")
    if role not in shape.layers:
        main = shape.layers["cells"]
        can_have = {"graph": "links", **dict.fromkeys(COMPASS, "edges corners segments")}
        if main.grows:
            can_have[main.type] = "segments"
        fix = f'; give it "places: [cells, {role}]"' * (role in can_have.get(main.type, ""))
        raise expr.error(f'"{main.name}" has no {role}{fix}')
    return boards.layer(cx, board, shape.layers[role])


@attribute(Place, types.A_BOARD, *ROLES, "segments", later=True)
def whole_layer(cx: Context, place: Place, expr: Attribute) -> Place:
    if not (board := boards.of_value(cx, place)):
        raise expr.error(f"only a board has {expr.name}")
    return boards.as_place(_layer(cx, board, expr))


def _table(cx: Context, board: Board, role: str) -> ir.BitsTable:
    return ir.BitsTable([0, *board.touching[role]])


@attribute(Cell, types.CELLS, *ROLES, "segments", "ends", later=True)
@attribute(Cells, types.CELLS, *ROLES, "segments", "ends", later=True)
def touching(cx: Context, subject: Cell | Cells, expr: Attribute) -> Cells:
    board, layer = subject.board.shape, _layer(cx, subject.board, expr)
    if layer.shape is board:
        raise expr.error(f"for the {board.role} beside it, write neighbours({expr.subject.text})")
    if "segments" in (board.role, layer.shape.role):
        return _across_segments(convert.cells(cx, subject, expr), layer, expr)
    if isinstance(subject, Cell):
        return Cells(cx.shared(_table, board, layer.shape.role)[subject.n + 1], layer)
    return Cells(boards.mapped(cx, subject.bits, board.touching[layer.shape.role]), layer)


def _across_segments(subject: Cells, layer: BoardState, expr: Attribute) -> Cells:
    """From cells to their tiles' segments, or back."""
    source, found = subject.board, Bits.variable(layer.shape.everywhere)
    if "cells" not in (source.shape.role, layer.shape.role):
        raise expr.error(f"go by way of the cells, as in {expr.subject.text}.cells.{expr.name}")
    with subject.bits.each() as each:
        if layer.segments:
            found.set(found | layer.segments.on_cell(layer.seat, each))
        elif source.segments:
            cell = source.segments.cell_of(source.seat, each)
            found.set(found | Bits.single(cell, found.possible))
    return Cells(found, layer)
