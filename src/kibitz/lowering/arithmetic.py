"""Sums with bounds. A result is checked as the game runs only where it could be too large."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.numbers import LARGEST
from kibitz.language.syntax import Expr
from kibitz.lowering.values import THOUSAND, Number

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def bounded(cx: Context, n: Num, low: int, high: int, decimal: bool, where: Expr) -> Number:
    if isinstance(n, int):
        low = high = n
    if low < -LARGEST or high > LARGEST:
        limit = LARGEST // THOUSAND if decimal else LARGEST
        cx.fail_if((n < -LARGEST) | (n > LARGEST), f"this number goes past {limit:,}", where.span)
        low, high = (max(-LARGEST, min(LARGEST, bound)) for bound in (low, high))
    return Number(low if isinstance(n, int) else n, low, high, decimal)


def scaled(cx: Context, number: Number, decimal: bool, where: Expr) -> Number:
    if number.decimal or not decimal:
        return number
    low, high = number.low * THOUSAND, number.high * THOUSAND
    return bounded(cx, number.n * THOUSAND, low, high, True, where)


def aligned(cx: Context, a: Number, b: Number, where: Expr) -> tuple[Number, Number]:
    return scaled(cx, a, b.decimal, where), scaled(cx, b, a.decimal, where)


def floor_divide(a: Num, b: Num, *, positive: bool) -> Num:
    if positive or (isinstance(a, int) and isinstance(b, int)):
        return a // b
    a, b = ir.select(b < 0, -a, a), ir.select(b < 0, -b, b)
    return ir.select(a < 0, -((b - 1 - a) // b), a // b)


def floor(number: Number) -> Number:
    if not number.decimal:
        return number
    n = floor_divide(number.n, THOUSAND, positive=number.low >= 0)
    return Number(n, number.low // THOUSAND, number.high // THOUSAND)


def calculate(cx: Context, op: str, a: Number, b: Number, where: Expr) -> Number:
    if op == "*":
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        product = Number(a.n * b.n, min(corners), max(corners), True)
        if a.decimal and b.decimal:
            product = floor(product)
        return bounded(cx, product.n, product.low, product.high, a.decimal or b.decimal, where)
    a, b = aligned(cx, a, b, where)
    if op == "+":
        return bounded(cx, a.n + b.n, a.low + b.low, a.high + b.high, a.decimal, where)
    if op == "-":
        return bounded(cx, a.n - b.n, a.low - b.high, a.high - b.low, a.decimal, where)
    return _divide(cx, op, a, b, where)


def _divide(cx: Context, op: str, a: Number, b: Number, where: Expr) -> Number:
    if b.low <= 0 <= b.high:
        cx.fail_if(b.n == 0, "this divides by zero", where.span)
        if isinstance(b.n, int):
            return a
    positive = a.low >= 0 and b.low >= 0
    if op == "%":
        rest = a.n - floor_divide(a.n, b.n, positive=positive) * b.n
        return bounded(cx, rest, min(0, b.low + 1), max(0, b.high - 1), a.decimal, where)
    unit = THOUSAND if a.decimal else 1
    divisors = [d for d in (b.low, b.high, -1, 1) if d and b.low <= d <= b.high] or [1]
    corners = [x * unit // d for x in (a.low, a.high) for d in divisors]
    quotient = floor_divide(a.n * unit, b.n, positive=positive)
    return bounded(cx, quotient, min(corners), max(corners), a.decimal, where)
