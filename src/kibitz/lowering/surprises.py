"""Marks in the flow for `foresee`, which plays an answer only as far as its seat can tell.

They are plain jumps with a note, so every other function of the flow is as it would be without.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num

if TYPE_CHECKING:
    from kibitz.lowering.context import Context
    from kibitz.lowering.values import Bounds


@dataclass(frozen=True, eq=False)
class Surprise:
    """What comes next rests on chance or on a secret."""

    known_to: Num | None = None  # a seat to which it is no surprise


ACTION_DONE = "action done"


def mark_chance() -> None:
    """Mark that what comes next is known to nobody."""
    ir.mark("jump", Surprise())


def mark_use_of(cx: Context, bounds: Bounds) -> None:
    """Mark that these pieces or values are about to be read or moved, if any may be hidden."""
    if cx.mode != "steps" or all(each.revealed for each in bounds.secrets):
        return
    is_seen = cx.me and not cx.viewer and not cx.secrecy.hidden_from_player(bounds)
    ir.mark("jump", Surprise(cx.me.n if cx.me and is_seen else None))


def mark_action_done() -> None:
    """Mark that the position now shows all that the action's answers chose."""
    ir.mark("jump", ACTION_DONE)
