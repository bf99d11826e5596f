"""The rules of the history of secret values.

A rule is an expression as a function of the secret values alone. Each part of it that is public is
worked out once, and kept as an argument.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language.model import Variable
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import convert, expressions, saved_values
from kibitz.lowering.assuming import Assumption, CannotAssume
from kibitz.lowering.values import (
    Piece,
    Player,
    Scalar,
    SecretName,
    Value,
)
from kibitz.state.boards import BoardState
from kibitz.state.history_sampler import FAILED
from kibitz.state.layout import CORE, LOG, TAIL
from kibitz.state.secret_values import MAX_ARGUMENTS, NAME

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

Rule = tuple[int, list[Num]]  # its number, and its arguments


def build(cx: Context, measure: Callable[[], Num], where: Expr) -> Rule | None:
    """Build a rule, and work out its arguments here. None if they cannot hold what it reads."""
    state, start, address = cx.state.secret_values, ir.Block(), ir.pointer()
    building = RuleBuilder(cx, start, ir.Array("arguments", address, 0, ir.I32, MAX_ARGUMENTS))
    looks = cx.secrecy.looks
    with suppress(CannotAssume, RulesError), cx.secrecy.announcing():
        with ir.function("rule", CORE, TAIL, LOG, address) as function:
            building.me = cx.me and Player(building.argument(cx.me.n))
            with cx.within(mode="query", assumption=building, me=building.me):
                ir.return_(measure())
            ir.begin(building.lost)
            ir.return_(FAILED)
        if _reads_only_secret_values(function):
            ir.jump(start)
            ir.begin(building.outside)
            state.rules.append((function, building.reads))
            cx.secrecy.looks = looks
            return len(state.rules) - 1, building.arguments
    cx.secrecy.looks = looks
    cx.deductions.note_lost(where.span)
    return None


class RuleBuilder(Assumption):
    """Lowers a rule's body, and its public parts `outside` it, in the flow."""

    def __init__(self, cx: Context, outside: ir.Block, given: ir.Array) -> None:
        super().__init__(cx, None)
        self.outside, self.given, self.arguments = outside, given, list[Num]()
        self.cell_sets: dict[tuple[str, int], list[Num]] = {}  # by test and board
        self.reads = 0  # the secret values that the rule may read
        self.outer_me, self.outer_scope, self.me = cx.me, dict(cx.scope), cx.me

    def argument(self, n: Num) -> Num:
        if isinstance(n, int):
            return n
        if not any(each is n for each in self.arguments):
            self.arguments.append(n)
        if len(self.arguments) > MAX_ARGUMENTS:
            raise CannotAssume
        return self.given[next(at for at, each in enumerate(self.arguments) if each is n)]

    def cells_now(self, test: str, board: BoardState, passing: Callable[[], Bits]) -> Bits:
        """The cells that pass a public test as the board stands now, 32 to an argument."""
        cx, looks = self.cx, self.cx.secrecy.looks
        if not isinstance(board.place, int) or cx.me is not self.me:
            raise CannotAssume
        if (key := (test, board.place)) not in self.cell_sets:
            with ir.building(self.outside), cx.within(assumption=None, me=self.outer_me):
                found, starts = passing(), range(0, board.size, 32)
                self.cell_sets[key] = [ir.frozen(found.word(n >> 6) >> n % 64) for n in starts]
                self.outside = ir.here()
        if cx.secrecy.looks != looks:
            raise CannotAssume
        halves = [*(self.argument(each) & 0xFFFF_FFFF for each in self.cell_sets[key]), 0]
        return Bits(low | high << 32 for low, high in zip(halves[::2], halves[1::2], strict=False))

    def truth(self, expr: Expr) -> Num:
        return convert.truth(self.cx, self.value(expr), expr)

    def value(self, expr: Expr) -> Value:
        cx = self.cx
        bound = {name: cx.scope[name] for name in expr.names if name in cx.scope}
        is_outer = all(self.outer_scope.get(name) is each for name, each in bound.items())
        if isinstance(expr, Name) and is_outer and (own := self._secret(bound.get(expr.name))):
            return own
        is_secret = cx.secret_variables.are_in(expr) or any(
            isinstance(e, Stored) for e in bound.values()
        )
        if is_outer and not is_secret and ((isinstance(expr, Name) and bound) or cx.me is self.me):
            found = self._in_the_flow(expr)
            if isinstance(found, Scalar) and not isinstance(found, Piece):
                return _bare(found, self.argument(found.n))
            if isinstance(expr, Name) and bound and saved_values.registers(found):
                raise CannotAssume
        return expressions.lower(cx, expr)

    def _secret(self, named: Value | None) -> Value | None:
        state = self.cx.secret_variables.state
        if isinstance(named, SecretName):
            self.reads |= state.numbers_of(named.variable)
            return _bare(
                named.like, state.values[state.first[named.variable] + self.argument(named.seat)]
            )
        return (
            _bare(named.like, state.values[self.argument(named.number)])
            if isinstance(named, Stored)
            else None
        )

    def _in_the_flow(self, expr: Expr) -> Value:
        """A part that fails here may be one that the rules never reach, so it just gives 0."""
        cx, looks, plain = self.cx, self.cx.secrecy.looks, _Plain(self.cx, None)
        with ir.building(self.outside), cx.within(assumption=plain, me=self.outer_me):
            n = ir.var(0)
            found = expressions.lower(cx, expr)
            if isinstance(found, Scalar) and not isinstance(found.n, int):
                n.set(found.n)
                found = replace(found, n=n)
            ir.land(plain.lost)
            self.outside = ir.here()
        if cx.secrecy.looks != looks:
            raise CannotAssume
        return found


class _Plain(Assumption):
    """Assumes nothing. It only catches rule errors."""

    def value(self, expr: Expr) -> Value:
        return expressions.lower(self.cx, expr)

    def truth(self, expr: Expr) -> Num:
        return convert.truth(self.cx, self.value(expr), expr)


@dataclass(frozen=True, eq=False)
class Stored(Value):
    """A name for one of the secret values, by its number."""

    number: Num
    like: Scalar


def _bare(like: Scalar, n: Num) -> Scalar:
    """A value like another, without any of the registers that come with it."""
    extras = {"backwards": 0, "about": None, "amount": None, "owner": None}
    return replace(like, n=n, **{key: blank for key, blank in extras.items() if hasattr(like, key)})


def copying(cx: Context, variable: Variable) -> int:
    state, address = cx.state.secret_values, ir.pointer()
    with ir.function("copy", CORE, TAIL, LOG, address) as function:
        ir.return_(state.values[ir.Array("arguments", address, 0, ir.I32, 1)[0]])
    state.rules.append((function, state.numbers_of(variable)))
    return len(state.rules) - 1


def _reads_only_secret_values(function: ir.Function) -> bool:
    return not any(
        each.op == "load"
        and each.detail.name != NAME
        and any(each.operands[0] is base for base in (CORE, TAIL))
        for _, instructions in ir.with_callees(function)
        for each in instructions
    )
