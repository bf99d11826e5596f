"""The odds of a move that rolls dice, found on the player's own view and so free of the seed.

The dice have closed forms. What they lead to is found by running the rules once for every way
that the dice can fall.
"""

from __future__ import annotations

import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from kibitz.language.scenarios import MAX_ROLLS
from kibitz.runtime import what_if
from kibitz.runtime.events import TurnBegan, own_rolls
from kibitz.runtime.game import Game
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.positions import View
from kibitz.server import dice, outcomes
from kibitz.server.refusals import Json

MOST_ROLLS = 10_000  # five six-sided dice have 7,776
_LARGEST_FACE = 255  # that can be loaded
_WORLDS = 4  # that must agree, in a game with secrets


class _Odds(NamedTuple):
    sides: tuple[int, ...]  # of the dice that are sure to be rolled
    outcomes: list[Json] | None = None
    has_failed: bool = False  # a rule did, so it may be a world that play cannot reach


def _is_die(name: str) -> bool:
    return bool(re.fullmatch(r"d[0-9]+", name))


def _rolls_dice(game: Game) -> bool:
    return game.has_rules and any(map(_is_die, game.schema.chance))


def with_loadable_dice(game: Game) -> Game:
    return what_if.with_loadable_dice(game) if _rolls_dice(game) else game


def of_move(view: View, move: str) -> Json | None:
    text, answers = view.read_move(move)
    game = view.game
    if not _rolls_dice(game):
        return None
    blocks = [view.sample(n).block for n in range(_WORLDS)] if game.has_secrets else [view.block]
    found = [_in_one_world(game, block, view.observer_index, answers) for block in blocks]
    found = [each for each in found if not each.has_failed] or found
    rolled = Counter(_shared_start([each.sides for each in found]))
    if not rolled:
        return None
    agreed = all(each == found[0] for each in found)
    return {
        "move": text,
        "dice": [dice.table(count, sides) for sides, count in sorted(rolled.items())],
        "outcomes": found[0].outcomes if agreed else None,
    }


@functools.lru_cache(32)
def _in_one_world(game: Game, block: bytes, seat: int, answers: tuple[int, ...]) -> _Odds:
    move = game.state_of(block).begin_move()
    for answer in answers[:-1]:  # chance ends a move, so only the last answer can roll
        move = move.after(answer)
    extremes = [what_if.rolling(move, answers[-1], [n] * MAX_ROLLS) for n in (1, _LARGEST_FACE)]
    rolled = {own_rolls(roll.events) for roll in extremes}
    sure = _shared_start(list(rolled))
    if not sure or max(map(math.prod, rolled)) > MOST_ROLLS:
        return _Odds(sure, has_failed=any(roll.failure for roll in extremes))
    weights: defaultdict[object, Counter[int]] = defaultdict(Counter)
    reached: dict[object, outcomes.Reached] = {}
    for number, (roll, sides) in enumerate(_rolls(move, answers[-1])):
        rolled.add(sides)
        ends_turn = any(isinstance(event, TurnBegan) for event in roll.events)
        key = outcomes.position_key(game, roll.block), ends_turn
        is_new = key not in reached
        if roll.failure or number >= MOST_ROLLS:
            return _Odds(_shared_start(list(rolled)), has_failed=bool(roll.failure))
        if not _is_loadable(sides) or (
            is_new and not all(map(_is_die, what_if.chance_used(move, roll)))
        ):
            return _Odds(_shared_start(list(rolled)))
        reached.setdefault(key, outcomes.Reached(roll.block, ends_turn))
        weights[key][math.prod(sides)] += 1
    chances = {
        reached[key]: sum((Fraction(n, ways) for ways, n in counted.items()), Fraction())
        for key, counted in weights.items()
    }
    return _Odds(_shared_start(list(rolled)), outcomes.listed(game, seat, block, chances))


def _rolls(move: PartialMove, answer: int) -> Iterator[tuple[PartialMove, tuple[int, ...]]]:
    """Each way that the dice can fall, with the sides of each. One die may call for more."""
    faces: list[int] = []
    while True:
        roll = what_if.rolling(move, answer, faces)
        yield roll, (sides := own_rolls(roll.events))
        faces += [1] * (len(sides) - len(faces))
        while faces and faces[-1] == sides[len(faces) - 1]:
            faces.pop()
        if not faces:
            return
        faces[-1] += 1


def _is_loadable(sides: Sequence[int]) -> bool:
    return len(sides) <= MAX_ROLLS and max(sides, default=0) <= _LARGEST_FACE


def _shared_start(runs: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    shortest = min(runs, key=len)
    differing = (n for n, sides in enumerate(shortest) if any(run[n] != sides for run in runs))
    return shortest[: next(differing, len(shortest))]
