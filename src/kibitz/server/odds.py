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
from dataclasses import dataclass, replace
from fractions import Fraction

from kibitz.compiler.program import Program
from kibitz.engine.game import Game
from kibitz.engine.guests.game import GuestGame
from kibitz.engine.view import View
from kibitz.language.model import Scenario
from kibitz.language.nodes import Text
from kibitz.language.scenarios import MAX_ROLLS
from kibitz.lowering.log import own_rolls
from kibitz.server import dice, outcomes
from kibitz.server.refusals import Json
from kibitz.server.showing import uses_of_chance

MOST_FALLS = 10_000  # five six-sided dice have 7,776
_MOST_POSITIONS = 256
_LARGEST_FACE = 255  # that can be loaded
_WORLDS = 4  # that must agree, in a game with secrets


def _is_die(name: str) -> bool:
    return bool(re.fullmatch(r"d[0-9]+", name))


def _rolls_dice(game: Game) -> bool:
    return not isinstance(game, GuestGame) and any(map(_is_die, game._cx.chance._uses))


def with_loadable_dice(game: Game) -> Game:
    """A state has room for fixed rolls only if the rules have a scenario; so this adds one."""
    if not _rolls_dice(game) or game._rules.scenarios:
        return game
    rules = game._rules
    blank = Scenario(Text("", rules.span), None, {}, 0, None, (), ())
    roomy = replace(rules, scenarios=(blank,), digest=f"{rules.digest} with loadable dice")
    loadable = Game(game._source, Program(roomy))
    loadable._facts = game._facts
    return loadable


def of_move(view: View, move: str) -> Json | None:
    text, answers = view._read(move)
    game = view.game
    if not _rolls_dice(game):
        return None
    blocks = [view.sample(n)._block for n in range(_WORLDS)] if game.has_secrets else [view._block]
    found = [_in_one_world(game, block, view._observer, answers) for block in blocks]
    rolled = Counter(_shared_start([sides for sides, _ in found]))
    if not rolled:
        return None
    agreed = all(each == found[0] for each in found)
    return {
        "move": text,
        "dice": [dice.table(count, sides) for sides, count in sorted(rolled.items())],
        "outcomes": found[0][1] if agreed else None,
    }


@dataclass(frozen=True)
class _Fall:
    sides: tuple[int, ...]  # of each die that was rolled, in order
    block: bytes
    failed: bool


@functools.lru_cache(32)
def _in_one_world(
    game: Game, block: bytes, seat: int, answers: tuple[int, ...]
) -> tuple[tuple[int, ...], list[Json] | None]:
    """The dice that are sure to be rolled, and the outcomes."""
    before = block
    for answer in answers[:-1]:  # chance ends a move, so only the last answer can roll
        block = game._native.answered(block, answer)[0]
    extremes = [_fall(game, block, answers[-1], [face] * MAX_ROLLS) for face in (1, _LARGEST_FACE)]
    rolled = {fall.sides for fall in extremes}
    sure = _shared_start(list(rolled))
    if not sure or max(map(math.prod, rolled)) > MOST_FALLS:
        return sure, None
    weights: defaultdict[bytes, Counter[int]] = defaultdict(Counter)
    reached: dict[bytes, bytes] = {}
    for number, fall in enumerate(_falls(game, block, answers[-1])):
        rolled.add(fall.sides)
        key = outcomes.position_key(game, fall.block)
        is_new = key not in reached
        if fall.failed or number >= MOST_FALLS or len(reached) > _MOST_POSITIONS:
            return _shared_start(list(rolled)), None
        if not _is_loadable(fall) or (is_new and _other_chance(game, block, fall.block)):
            return _shared_start(list(rolled)), None
        reached.setdefault(key, fall.block)
        weights[key][math.prod(fall.sides)] += 1
    chances = {
        reached[key]: sum((Fraction(n, ways) for ways, n in counted.items()), Fraction())
        for key, counted in weights.items()
    }
    return _shared_start(list(rolled)), outcomes.listed(game, seat, before, chances)


def _fall(game: Game, block: bytes, answer: int, faces: Sequence[int]) -> _Fall:
    loaded = bytearray(block)
    padded = [*faces, *[1] * (MAX_ROLLS - len(faces))]
    game._native.read(loaded, game._cx.chance.fixed)[:] = bytes([MAX_ROLLS, *reversed(padded)])
    after, code, entries = game._native.answered(bytes(loaded), answer)
    return _Fall(tuple(own_rolls(entries)), after, code < 0)


def _falls(game: Game, block: bytes, answer: int) -> Iterator[_Fall]:
    """Like an odometer whose wheels are found as it turns, since one die may call for more."""
    faces: list[int] = []
    while True:
        yield (fall := _fall(game, block, answer, faces))
        faces += [1] * (len(fall.sides) - len(faces))
        while faces and faces[-1] == fall.sides[len(faces) - 1]:
            faces.pop()
        if not faces:
            return
        faces[-1] += 1


def _is_loadable(fall: _Fall) -> bool:
    return len(fall.sides) <= MAX_ROLLS and max(fall.sides, default=0) <= _LARGEST_FACE


def _other_chance(game: Game, before: bytes, after: bytes) -> bool:
    then, now = uses_of_chance(game, before), uses_of_chance(game, after)
    return any(then[name] != now[name] for name in then if not _is_die(name))


def _shared_start(runs: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    shortest = min(runs, key=len)
    differing = (n for n, sides in enumerate(shortest) if any(run[n] != sides for run in runs))
    return shortest[: next(differing, len(shortest))]
