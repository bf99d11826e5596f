"""Evaluating a table's `where`, the condition that picks a component's rows."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from fractions import Fraction
from functools import cache

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import cell_text, syntax
from kibitz.language.cell_text import NUMERAL, fold
from kibitz.language.nodes import Text
from kibitz.language.numbers import Numbers, show_number
from kibitz.language.syntax import Expr
from kibitz.language.tables.cells import CellReader

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SAME, _DIFFERENT = ("is", "==", "in"), ("is not", "!=", "not in")
_EXAMPLE = 'a filter on rows reads like "type is Item and cost < 5"'


class RowFilter:
    def __init__(self, cells: CellReader, named: Mapping[str, int], numbers: Numbers) -> None:
        self._layout, self._cells, self._numbers = cells.layout, cells, numbers
        self._named = named  # the columns that are known by something other than their heading
        self._column, self._values = cache(self._find_column), cache(self._read_values)
        self._words, self._truths = cache(self._read_words), cache(self._read_truths)
        self._known = cache(self._read_known)

    def keeps(self, row: int, expr: Expr) -> bool:
        match expr:
            case syntax.Binary(op="and"):
                return self.keeps(row, expr.left) and self.keeps(row, expr.right)
            case syntax.Binary(op="or"):
                return self.keeps(row, expr.left) or self.keeps(row, expr.right)
            case syntax.Unary(op="not"):
                return not self.keeps(row, expr.operand)
            case syntax.Binary(op=op) if op in _ORDER:
                return bool(_ORDER[op](self._number(row, expr.left), self._number(row, expr.right)))
            case syntax.Binary(op=op) if op in (*_SAME, *_DIFFERENT):
                return self._matches(row, expr) == (op in _SAME)
            case syntax.Name(name=name) if self._column(expr) is None and "tags" in self._named:
                return self._has(row, self._named["tags"], name, expr, is_sought=True)
        if (column := self._column(expr)) is None:
            raise self._no_column(expr)
        return self._truth(row, column)

    def _matches(self, row: int, expr: syntax.Binary) -> bool:
        left, right = expr.left, expr.right
        if isinstance(right, syntax.Binary) and right.op == "..":
            low, n, high = (self._number(row, each) for each in (right.left, left, right.right))
            return low <= n <= high
        if self._column(left) is None and self._column(right) is not None:
            left, right = right, left
        if (column := self._column(left)) is None:
            if isinstance(left, syntax.Name) and left.name not in self._numbers.named:
                raise self._no_column(left)
            return self._number(row, left) == self._number(row, right)
        wanted = right.items if isinstance(right, syntax.Listed) else (right,)
        found = [self._is(row, column, each, is_sought=expr.op in _SAME) for each in wanted]
        return any(found)

    def _is(self, row: int, column: int, wanted: Expr, *, is_sought: bool) -> bool:
        match wanted:
            case syntax.Quoted(value=word):
                return self._has(row, column, word, wanted, is_sought=is_sought)
            case syntax.Name(name="none"):
                return not (text := self._values(column)[row]) or cell_text.is_nothing(text)
            case syntax.Name(name="true" | "false" as word):
                return self._truth(row, column) == (word == "true")
            case syntax.Name(name=word) if fold(word) in self._known(column):
                return self._has(row, column, word, wanted, is_sought=True)
        if (other := self._column(wanted)) is not None:
            return not self._words(column)[row].isdisjoint(self._words(other)[row])
        if isinstance(wanted, syntax.Name) and wanted.name not in self._numbers.named:
            return self._has(row, column, wanted.name, wanted, is_sought=True)
        number = show_number(self._number(row, wanted))
        return number in (self._words(column)[row] or {"0"})

    def _has(self, row: int, column: int, word: str, where: Expr, *, is_sought: bool) -> bool:
        """Whether a cell has a word. It is an error if no row has one that `is_sought`."""
        if is_sought and fold(word) not in self._known(column):
            values = dict.fromkeys(filter(None, self._values(column).values()))
            under = f'under "{self._layout.label(column)}"'
            raise where.error(f'no row has "{word}" {under}{suggest_or_list(word, values)}')
        return fold(word) in self._words(column)[row]

    def _truth(self, row: int, column: int) -> bool:
        text = self._values(column)[row]
        if text and self._truths(column)[text] is None:
            message = f'"{text}" is text, but "where" needs yes or no here; compare the column'
            raise RulesError(message, self._layout.sheet.span(row, column))
        return bool(text and self._truths(column)[text])

    def _number(self, row: int, expr: Expr) -> Fraction:
        if (column := self._column(expr)) is None:
            if isinstance(expr, syntax.Name) and expr.name not in self._numbers.named:
                raise self._no_column(expr)
            if any(self._column(each) is not None for each in syntax.within(expr)):
                raise expr.error(_EXAMPLE)
            return self._numbers.evaluate(expr)
        cell = self._cells.text(row, column)
        text = "0" if not cell.value or cell_text.is_nothing(cell.value) else cell.value
        if not NUMERAL.fullmatch(text := text.removesuffix("+")):
            raise RulesError(f'"{cell.value}" is not a number, which "where" needs', cell.span)
        return Fraction(text)

    def _no_column(self, expr: Expr) -> RulesError:
        if not isinstance(expr, syntax.Name):
            return expr.error(_EXAMPLE)
        hint = suggest_or_list(expr.name, self._named)
        return expr.error(f'the table has no column "{expr.name}"{hint}')

    def _find_column(self, expr: Expr) -> int | None:
        """The column that `cost`, `it.cost` or `it."Cost (gold)"` stands for."""
        match expr:
            case syntax.Attribute(subject=syntax.Name(name="it"), name=name):
                return self._named.get(name) or self._layout.column(Text(name, expr.span))
            case syntax.Name(name=name) if name not in self._numbers.named:
                return self._named.get(name) or self._layout.find(name)
        return None

    def _read_values(self, column: int) -> dict[int, str]:
        return {row: self._value(row, column) for row in self._layout.body}

    def _value(self, row: int, column: int) -> str:
        if (row, column) in self._layout.sheet.faults:
            return self._cells.written(row, column).value
        try:
            return self._cells.text(row, column).value
        except RulesError:  # such as 2,5, which is compared as it was typed
            return self._layout.sheet.span(row, column).text

    def _read_words(self, column: int) -> dict[int, set[str]]:
        """Each row's cell, whole and in parts."""
        values = self._values(column).items()
        return {row: set(map(fold, (text, *cell_text.split(text)))) - {""} for row, text in values}

    def _read_known(self, column: int) -> set[str]:
        return set().union(*self._words(column).values())

    def _read_truths(self, column: int) -> dict[str, bool | None]:
        return cell_text.truths(filter(None, self._values(column).values()))
