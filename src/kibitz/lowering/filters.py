"""`where`: keeping the members of a set that meet a condition.

The plain way tests each member in turn. Where it can, the fast way turns the condition itself
into a set: a constant, a row of a table, or the board's own sets of cells.
"""

from __future__ import annotations

import contextlib
import itertools
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits
from kibitz.language import syntax
from kibitz.language.boards import COMPASS
from kibitz.language.syntax import Expr
from kibitz.lowering import cell_filters, convert, face_down, loops, properties, registry, scopes
from kibitz.lowering.values import (
    Cell,
    Cells,
    Column,
    Group,
    Lanes,
    Number,
    Pieces,
    Player,
    Scalar,
    Thing,
    Value,
    Word,
)
from kibitz.state.boards import BoardState

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

MAX_TABLE = 1024
MAX_UNROLLED = 12


@dataclass(frozen=True, eq=False)
class _Each(Value):
    """Stands for the member while a condition is taken apart."""


def keep(cx: Context, group: Group, name: str, condition: Expr) -> Group:
    if isinstance(group, Pieces):
        group = face_down.own_if_tested(cx, group, name, condition)
    test = _Filter(cx, group)
    with cx.naming({name: test.each}):
        bits, fixed = test.passing(condition, group.bits)
    if not isinstance(group, Pieces):
        return replace(group, bits=bits)
    bounds = group.bounds.only(test.bound & (-1 if fixed is None else fixed))
    all_of = None if fixed is None else group.all_of
    return Pieces(bits.within(bounds.possible), bounds, all_of=all_of)


def some(cx: Context, group: Group, name: str, condition: Expr, wanted: bool) -> ir.Num:
    """Whether the condition comes out as wanted for any member."""
    if isinstance(group, Pieces) and wanted:
        group = face_down.own_if_tested(cx, group, name, condition)
    test = _Filter(cx, group)
    test.enough = condition, wanted
    with cx.naming({name: test.each}):
        bits = test.passing(condition, group.bits)[0]
    return (bits if wanted else group.bits - bits).any()


def _remembered(cx: Context, expr: Expr, truth: bool) -> dict[int, Scalar]:
    return {}


def _numbers_by_seat(cx: Context, *key: object) -> list[dict[int, int]]:
    return []


def _plain_words(cx: Context) -> set[str]:
    words = {*cx.catalog.classes, *itertools.chain(*cx.catalog.property_values.values())}
    return words - {*registry.NAMES, *cx.rules.containers, *cx.rules.variables}


class _Filter:
    def __init__(self, cx: Context, group: Group) -> None:
        self.cx, self.group, self.each = cx, group, _Each()
        self.universe = loops.possible(cx, group)
        self.bound = self.universe  # narrowed by constant conditions that all must meet
        self.enough: tuple[Expr | None, bool] = None, True  # one member like this settles it
        # Members that nothing fixed tells apart, by the first of them.
        self.alike = {n: 1 << n for n in ir.members_of(self.universe)}
        if isinstance(group, Pieces):
            groups = cx.catalog.groups
            self.alike = {g.first: g.mask for g in groups if g.mask & self.universe}

    def passing(self, expr: Expr, among: Bits, needed: bool = True) -> tuple[Bits, int | None]:
        """Those of `among` that pass, and the constant set that decides it, if one does.

        Constants are found even on the plain path, because the answer space rests on them.
        """
        match expr:
            case syntax.Binary(op="and"):
                left, a = self.passing(expr.left, among, needed)
                right, b = self.passing(expr.right, left, needed)
                return right, None if a is None or b is None else a & b
            case syntax.Binary(op="or"):
                left, a = self.passing(expr.left, among, False)
                right, b = self.passing(expr.right, among - left, False)
                return left | right, None if a is None or b is None else a | b
            case syntax.Unary(op="not"):
                inner, a = self.passing(expr.operand, among, False)
                if a is not None and needed:
                    self.bound &= ~a
                return among - inner, None if a is None else ~a
        if self.cx.fast and (found := self._in_zone(expr)) is not None:
            return among & found, None
        fixed = self._constants(expr, truth=True)
        if fixed is not None:
            mask = sum(self.alike[n] for n, truth in fixed.items() if truth.n)
            self.bound &= mask if needed else -1
            return among & Bits.of(mask), mask
        found = self._as_set(expr, among) if self.cx.fast else None
        return self._one_by_one(expr, among) if found is None else found, None

    def _in_zone(self, expr: Expr) -> Bits | None:
        """The cells of `it in zone`, which would be slow to work out one at a time."""
        match expr:
            case syntax.Binary(op="in", right=syntax.Name(name=name)) if (
                isinstance(self.group, Cells) and name in self.group.board.shape.zones
            ):
                return self._matching(expr) if self._is_member(expr.left) else None
        return None

    def _depends(self, expr: Expr) -> bool:
        scope = self.cx.scope
        return any(scope.get(name) is self.each for name in expr.outer_names)

    def _tests_class(self, expr: Expr) -> bool:
        """Whether it has a bare word as a condition, which is short for `it is` that word."""
        match expr:
            case syntax.Name(name=name):
                cx, value = self.cx, self.cx.scope.get(name)
                is_class = (
                    convert.is_class(cx, value) or convert.is_value(cx, value)
                    if isinstance(value, Word)
                    else name in cx.catalog.classes or name in cx.catalog.values
                )
                if isinstance(self.group, Cells) and isinstance(value, Word):
                    is_class = convert.describes_cells(cx, Cell(0, self.group.board), value)
                return is_class and cx.scope.get("it") is self.each
            case syntax.Conditional() | syntax.Unary(op="not") | syntax.Binary(op="and" | "or"):
                return any(map(self._tests_class, expr.children()))
        return False

    def _is_member(self, expr: Expr) -> bool:
        return isinstance(expr, syntax.Name) and self._depends(expr)

    def _as(self, n: ir.Num) -> dict[str, Value]:
        member = loops.member(self.group, n)
        return {name: member for name, value in self.cx.scope.items() if value is self.each}

    def _constants(self, expr: Expr, *, truth: bool = False) -> dict[int, Scalar] | None:
        """The expression's value for each member, if all are known before the game starts."""
        cx, found = self.cx, {}
        # An effect is written out many times over, and so are the conditions in it.
        known = cx.shared(_remembered, expr, truth) if self._is_printed(expr) else {}
        with ir.building(ir.Block()), cx.within(mode="trial"):
            for position, n in enumerate(self.alike):
                if n not in known or not position:  # the first is tried, for what it gives away
                    with cx.naming(self._as(n)):
                        value = Scalar(cx.truth(expr)) if truth else cx.value(expr)
                    if not isinstance(value, Scalar) or not isinstance(value.n, int):
                        return None
                    known[n] = value
                found[n] = known[n]
        if not found or (len(self.alike) < self.universe.bit_count() and self._by_copy(expr)):
            return None
        if isinstance(self.group, Pieces):
            bounds = self.group.bounds
            if self._reads_only_owner(expr):
                bounds = face_down.from_behind(cx, bounds)
            if truth:
                bounds = bounds.tested_for(sum(self.alike[n] for n in found if found[n].n))
            cx.secrecy.notice(bounds, expr)
        return found

    def _reads_only_owner(self, expr: Expr) -> bool:
        if isinstance(expr, syntax.Attribute) and self._is_member(expr.subject):
            return expr.name == "owner"
        if self._is_member(expr) or self._tests_class(expr):
            return False
        return all(map(self._reads_only_owner, expr.children()))

    def _is_printed(self, expr: Expr) -> bool:
        """Whether an expression reads nothing but the piece itself and plain words."""
        cx = self.cx
        if not cx.fast or not isinstance(self.group, Pieces):
            return False
        if isinstance(expr, syntax.Name) and not self._is_member(expr):
            is_taken = expr.name in cx.scope or expr.name in cx.rules.definitions
            return not is_taken and expr.name in cx.shared(_plain_words)
        if isinstance(expr, syntax.Attribute):
            return self._is_member(expr.subject) and expr.name in cx.catalog.property_values
        return not isinstance(expr, syntax.Call) and all(map(self._is_printed, expr.children()))

    def _by_copy(self, expr: Expr) -> bool:
        """Whether it might tell two copies of a kind apart, as `it == this` does."""
        if self._is_member(expr):
            return True
        if isinstance(expr, syntax.Attribute) and self._is_member(expr.subject):
            return False
        if isinstance(expr, syntax.Binary) and expr.op in ("is", "is not"):
            return False
        return not isinstance(expr, syntax.Call) and any(map(self._by_copy, expr.children()))

    def _one_by_one(self, expr: Expr, among: Bits) -> Bits:
        cx, kept = self.cx, Bits.variable(self.universe & among.possible)
        if cx.fast and isinstance(self.group, Lanes) and len(self.alike) <= MAX_UNROLLED:
            for lane in self.alike:
                with ir.when(among.has(lane)), cx.naming(self._as(lane)):
                    kept.set(kept | Bits([cx.truth(expr) << lane]))
            return kept
        settled = ir.Block()
        visit = loops.each_member(cx, replace(self.group, bits=among))
        with visit.body() as member, loops.repeating(cx, visit, expr):
            assert isinstance(member, Thing)
            with cx.naming(self._as(member.n)):
                passes = cx.truth(expr)
            kept.set(kept | Bits.single(member.n, self.universe).only_if(passes))
            if expr is self.enough[0]:
                ir.jump_if(passes == self.enough[1], settled)
        ir.land(settled)
        return kept

    def _as_set(self, expr: Expr, among: Bits) -> Bits | None:
        cx = self.cx
        if not self._depends(expr) and not self._tests_class(expr):
            passes = ir.var(0)
            with ir.when(among.any()):
                passes.set(cx.truth(expr))
            return among.only_if(passes)
        if isinstance(self.group, Cells) and not cx.assumption:
            board = self.group.board
            if (found := self._compared(expr, among, board)) is not None:
                return found
            if (found := self._after_step(expr, among, board)) is not None:
                return found
        match expr:
            case syntax.Call(name=name, arguments=given):
                if name in registry.CELL_TESTS and isinstance(self.group, Cells):
                    if len(given) == 1 and self._is_member(given[0]):
                        return among & registry.CELL_TESTS[name](cx, expr, self.group.board)
                elif name in registry.SET_TESTS and name not in cx.rules.definitions:
                    is_free = self._is_member(given[0]) and not any(map(self._depends, given[1:]))
                    if (
                        is_free
                        and isinstance(self.group, Cells)
                        and self.group.board.shape.type in COMPASS
                        and not self.group.board.shape.grows
                    ):
                        return among & registry.SET_TESTS[name](cx, expr, self.group.board)
                elif name in cx.rules.definitions and f"change {name}" not in cx.catalog.abilities:
                    if all(self._is_member(each) or not self._depends(each) for each in given):
                        values = [self.each if self._depends(e) else cx.value(e) for e in given]
                        with scopes.inside_definition(cx, expr, name, values) as body:
                            return self.passing(body, among, False)[0]
            case syntax.Conditional() if not self._depends(expr.condition):
                kept = Bits.variable(self.universe & among.possible)
                with ir.when(cx.truth(expr.condition)):
                    kept.set(self.passing(expr.yes, among, False)[0])
                with ir.otherwise():
                    kept.set(self.passing(expr.no, among, False)[0])
                return kept
            case syntax.Binary(op="==" | "!=" | "is" | "is not" | "in" | "not in" as op):
                matching = self._matching(expr)
                if matching is not None:
                    return among - matching if "not" in op or op == "!=" else among & matching
        return None

    def _is_whole_number(self, expr: Expr) -> bool:
        with ir.building(ir.Block()), self.cx.within(mode="trial"):
            value = self.cx.value(expr)
        return isinstance(value, Number) and not value.decimal

    def _compared(self, expr: Expr, among: Bits, board: BoardState) -> Bits | None:
        """Lower a comparison of a cell's height, or of a number that is fixed for each seat."""
        if not isinstance(expr, syntax.Binary) or expr.op not in cell_filters.COMPARISONS:
            return None
        own, op, other = expr.left, expr.op, expr.right
        if self._depends(other):
            own, op, other = other, cell_filters.COMPARISONS[op], own
        if self._depends(other) or not self._depends(own) or not self._is_whole_number(other):
            return None
        if isinstance(own, syntax.Attribute) and own.name == "count":
            is_height = self._is_member(own.subject) and "count" not in board.shape.properties
            at_least = cell_filters.by_height(board) if is_height else None
        else:
            at_least = self._by_seat(own, board)
        if at_least is None:
            return None
        kept = Bits.variable(self.universe & among.possible)
        with ir.when(1 if isinstance(other, syntax.Numeral) else among.any()):
            kept.set(cell_filters.compared(among, at_least, op, self.cx.whole(other).n))
        return kept

    def _by_seat(self, expr: Expr, board: BoardState) -> cell_filters.AtLeast | None:
        cx = self.cx
        others = (cx.scope[name] for name in expr.names if name in cx.scope)
        if not cx.me or cx.this or any(each is not self.each for each in others):
            return None
        members = frozenset(expr.names & cx.scope.keys())
        rows = cx.shared(_numbers_by_seat, expr, members, board.shape, self.universe)
        for seat in range(len(rows), cx.players):
            found = None
            with cx.within(me=Player(seat)), contextlib.suppress(RulesError):
                found = self._constants(expr)
            numbers = {
                cell: each.n
                for cell, each in (found or {}).items()
                if isinstance(each, Number) and isinstance(each.n, int) and not each.decimal
            }
            if len(numbers) < max(1, len(self.alike)):
                return None
            rows.append(numbers)
        return cell_filters.by_table(rows, cx.me.n)

    def _after_step(self, expr: Expr, among: Bits, board: BoardState) -> Bits | None:
        """Lower a test of `step(it, ...)` on a track, by moving the whole set there and back."""
        cx, shape = self.cx, board.shape
        steps = [each for each in expr.children() if self._depends(each)]
        if shape.type != "track" or board.size > 63 or len(steps) != 1:
            return None
        (step,) = steps
        if not isinstance(step, syntax.Call) or step.name not in registry.TRACK_STEPS:
            return None
        if step.name in cx.rules.definitions:
            return None
        if not self._is_member(step.arguments[0]) or any(map(self._depends, step.arguments[1:])):
            return None
        there = syntax.Name(step.source, step.start, step.end, "the cell reached")
        if isinstance(expr, syntax.Call):
            given = tuple(there if each is step else each for each in expr.arguments)
            test: Expr = replace(expr, arguments=given)
        elif isinstance(expr, syntax.Binary) and expr.op in ("in", "not in") and expr.left is step:
            test = replace(expr, left=there)
        else:
            return None
        kept = Bits.variable(self.universe & among.possible)
        with ir.when(among.any()):
            distance = registry.TRACK_STEPS[step.name](cx, step, board)
            reached = cell_filters.along_track(board, among, distance)
            inner = _Filter(cx, Cells(Bits.of(shape.everywhere), board))
            with cx.naming({there.name: inner.each}):
                passed = inner.passing(test, reached, False)[0]
            kept.set(cell_filters.along_track(board, passed, -distance))
            gone = among - cell_filters.along_track(board, reached, -distance)
            off_board = cx.naming({there.name: Cell(-1, board, optional=True)})
            with ir.when(gone.any()), off_board:
                kept.set(kept | gone.only_if(cx.truth(test)))
        return kept

    def _matching(self, expr: syntax.Binary) -> Bits | None:
        cx, left, right = self.cx, expr.left, expr.right
        inside = "in" in expr.op.split()
        if self._depends(right) and not inside:
            left, right = right, left
        if self._depends(right):
            return None
        if self._is_member(left):
            other = cx.value(right)
            if not inside and not isinstance(other, Thing):
                return None
            group = convert.as_group(cx, other, right)
            if type(group) is not type(self.group) or group is None:
                return None
            if isinstance(group, Cells) and isinstance(self.group, Cells):
                if group.board.shape is not self.group.board.shape:
                    return None
            if isinstance(self.group, Pieces) and isinstance(group, Pieces):
                cx.secrecy.compare(self.group.bounds, group.bounds, expr)
                if isinstance(other, Word):
                    cx.secrecy.notice(self.group.bounds, expr)
            return group.bits
        keys = self._constants(left)
        if keys is None or not all(isinstance(key, Thing) for key in keys.values()):
            return None
        if any(isinstance(key, Word) and key.n in cx.words.matches for key in keys.values()):
            return None  # it is more than the one word
        other = cx.value(right)
        if not inside:
            return self._with_key(keys, convert.single(cx, other, right))
        if not isinstance(other, Column):
            return None
        if (sharing := self._sharing(left, keys, other)) is not None:
            return sharing
        found = Bits.variable(self.universe)
        (visit,) = cx.visits(other, right)
        with visit.body() as item:
            matching = self._with_key(keys, item)
            found.set(found | (matching or Bits()))
        return matching and found

    def _sharing(self, own: Expr, keys: dict[int, Scalar], other: Column) -> Bits | None:
        """Lower `it.x in others.x` with a test for each of a few values instead of a loop."""
        cx, name = self.cx, other.attribute.name
        if not (isinstance(own, syntax.Attribute) and own.name == name and self._is_printed(own)):
            return None
        values = properties.property_table(cx, name).values
        if len({values[n] for n in keys}) > MAX_UNROLLED:
            return None
        convert.single(cx, other, other.attribute)  # it is a look at their faces
        found = Bits()
        for value in sorted({values[n] for n in keys}):
            alike = ir.mask_of(n for n in ir.members_of(cx.store.everything) if values[n] == value)
            is_there = (other.pieces.bits & Bits.of(alike)).any()
            found |= Bits.of(alike & self.universe).only_if(is_there)
        return found

    def _with_key(self, keys: dict[int, Scalar], wanted: Value) -> Bits | None:
        some = next(iter(keys.values()))
        if type(wanted) is not type(some) or not isinstance(wanted, Thing):
            return None
        if isinstance(wanted, Cell) and isinstance(some, Cell):
            if wanted.board.shape is not some.board.shape:
                return None
        numbers = {n: key.n for n, key in keys.items() if isinstance(key.n, int)}
        masks = [0] * (max(numbers.values()) + 3)
        if len(masks) > MAX_TABLE:
            return None
        for n, key in numbers.items():
            masks[key + 1] |= self.alike[n]
        return ir.BitsTable(masks)[ir.minimum(wanted.n + 1, len(masks) - 1)]
