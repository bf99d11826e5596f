"""What `--target` asks for, and which value comes closest to it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.arena.sides import even_share
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.lab import figures
from kibitz.lab.actions import Actions
from kibitz.lab.estimates import Estimate
from kibitz.runtime.game import Game

_ENDS = {"min": -math.inf, "max": math.inf}
_ALSO_CALLED = {"first_seat": "share.p1", "length": "moves", "draws": "ties"}


@dataclass(frozen=True)
class Goal:
    figure: str
    value: float  # infinite for the least or the most

    def __str__(self) -> str:
        if math.isinf(self.value):
            return (
                f"{figures.words(self.figure)} as {'high' if self.value > 0 else 'low'} as can be"
            )
        aim = f"{self.value * 100:.3g}%" if figures.is_share(self.figure) else f"{self.value:g}"
        return f"{figures.words(self.figure)} at {aim}"

    def miss(self, value: float) -> float:
        if math.isinf(self.value):
            return -value if self.value > 0 else value
        return abs(value - self.value)

    def closest(self, found: Sequence[Estimate]) -> tuple[int, list[int]]:
        """Find the best estimate, and the others whose intervals leave them a chance."""
        best = min(range(len(found)), key=lambda index: self.miss(found[index].value))
        at_worst = max(self.miss(found[best].low), self.miss(found[best].high))
        at_best = [self.miss(min(max(self.value, each.low), each.high)) for each in found]
        return best, [n for n, miss in enumerate(at_best) if n != best and miss <= at_worst]


def read_figure(game: Game, written: str) -> str:
    name = written.strip()
    name = _ALSO_CALLED.get(name.replace("-", "_"), name)
    name = f"share.{name}" if name in (f"p{n + 1}" for n in range(game.players)) else name
    actions = Actions(game)
    if figures.family(name) in ("action", "used") and name.partition(".")[2]:
        unlisted = not game.has_rules and not actions.names  # only play will tell
        if unlisted or name.partition(".")[2] in actions.names:
            return name
    if name not in (known := figures.names(game, actions.declared)):
        listed = [*figures.names(game, []), "action.NAME", "used.NAME"]
        hint = suggest_or_list(name, known) or f"; the choices are {', '.join(listed)}"
        raise KibitzError(f'{game.title} has no figure "{written}"{hint}')
    return name


def read_goal(game: Game, written: str) -> Goal:
    if written.strip() == "even":
        if len(game.sides) == 1:
            instead = "wins.p1=50%" if figures.has_winners(game) else "score.p1=max"
            sort = "a co-operative game" if game.has_teams else "a game for one"
            raise KibitzError(f"{sort} has no seats to make even; try {instead}")
        return Goal("edge", 0) if game.has_stakes else Goal("share.p1", even_share(game))
    name, equals, aim = (part.strip() for part in written.rpartition("="))
    if not equals:
        forms = '"even", or a figure and its aim, such as moves=40, wins.p1=50% or ties=min'
        raise KibitzError(f'a target is {forms}, not "{written}"')
    figure = read_figure(game, name)
    if aim in _ENDS:
        return Goal(figure, _ENDS[aim])
    is_share = figures.is_share(figure)
    try:
        value = float(aim[:-1]) / 100 if is_share and aim.endswith("%") else float(aim)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise KibitzError(f'the aim for {name} should be a number, "min" or "max", not "{aim}"')
    if is_share and not 0 <= value <= 1:
        raise KibitzError(f'{name} is a share, so write its aim like 50% or 0.5, not "{aim}"')
    return Goal(figure, value)
