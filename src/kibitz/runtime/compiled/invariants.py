"""Testing a rules file's invariants, in play and on a stated position."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kibitz.errors import Problem, RulesError
from kibitz.language.model import Invariant
from kibitz.runtime.compiled import stated_positions

if TYPE_CHECKING:
    from kibitz.runtime.compiled.game import CompiledGame
    from kibitz.runtime.compiled.state import CompiledState


def broken_invariants(state: CompiledState) -> Iterator[Problem]:
    """Each invariant that fails between moves, for some seat as `me`. It is for many calls."""
    for invariant in _broken(state.game, state.block, fast=True):
        reason = f": {invariant.reason}" * bool(invariant.reason)
        yield Problem(f"this invariant does not hold{reason}", invariant.that.span)


def refuse_impossible(game: CompiledGame, opening: bytes, position: str) -> None:
    """Raise a RulesError with the reason, if a game that opens from this position breaks one.

    The steps before the first question may have reset a stated variable, or ended the game, so
    the position is tested with those fields as they were stated too.
    """
    for block in (stated_positions.as_stated(game, opening, position), opening):
        for invariant in _broken(game, block):
            reason = invariant.reason or f'"{invariant.that.text}" does not hold'
            rule = Problem("this invariant says so", invariant.that.span)
            raise RulesError([Problem(f"this position is impossible: {reason}"), rule])


def _broken(game: CompiledGame, block: bytes, *, fast: bool = False) -> Iterator[Invariant]:
    native, seats = game.entry_points, range(game.players)
    for number, invariant in enumerate(game.rules.invariants):
        holds = (native.fast_function if fast else native.function)("invariant")
        if not all(native.evaluate(block, number, seat, holds) for seat in seats):
            yield invariant
