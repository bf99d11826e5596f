"""Trying a move otherwise than play would: out of turn, with loaded dice, or traced.

All of these need a rules file.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kibitz.language.model import Scenario
from kibitz.language.nodes import Text
from kibitz.language.scenarios import MAX_ROLLS
from kibitz.runtime import loading
from kibitz.runtime.compiled.game import as_compiled
from kibitz.runtime.compiled.partial_move import CompiledMove
from kibitz.runtime.game import Game
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.positions import Position


def asked_as_in(example: Position, position: Position, *, afresh: bool = True) -> PartialMove:
    """A move on the position's pieces, by the seat and at the question that the example has.

    If `afresh`, nothing has yet been spent in the turn. Where the two do not suit, a rule fails.
    """
    game, block = as_compiled(position.game), bytearray(position.block)
    block[game.storage.frame], fresh = example.block[game.storage.frame], game.set_up(0)
    for variable, field in game.storage.variables.items():
        if afresh and "turn" in variable.resets:
            field.of(block)[:] = field.of(fresh)
    return CompiledMove(game, bytes(block))


def with_loadable_dice(game: Game) -> Game:
    """The game with room for fixed rolls, which needs a scenario; so this adds one."""
    if (rules := game.rules).scenarios:
        return game
    blank = Scenario(Text("", rules.span), None, {}, 0, None, (), ())
    roomy = replace(rules, scenarios=(blank,), digest=f"{rules.digest} with loadable dice")
    loadable = loading.compiled(game.source, roomy)
    loadable.digest = game.digest
    return loadable


def rolling(move: PartialMove, answer: int, faces: Sequence[int]) -> PartialMove:
    """The move after an answer whose dice show these faces, then ones, with only its events."""
    game = as_compiled(move.game)
    padded = [*faces, *[1] * (MAX_ROLLS - len(faces))]
    return CompiledMove(game, game.with_rolls(move.block, padded)).after(answer)


def chance_used(before: PartialMove, after: PartialMove) -> list[str]:
    """Those of the schema's streams of chance that were drawn from on the way."""
    return as_compiled(before.game).chance_used(before.block, after.block)


def traced(position: Position, answers: Sequence[int]) -> PartialMove:
    """A move with an event for each step that it ran."""
    move = CompiledMove(as_compiled(position.game), position.block)
    for answer in answers:
        move = move.after(answer, "traced_answer")
    return move
