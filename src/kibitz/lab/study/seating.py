"""Results by seat or side, and by place in the turn order."""

from __future__ import annotations

import numpy as np

from kibitz.arena.series import Floats
from kibitz.arena.sides import first_seats
from kibitz.lab.study.sample import Sample

_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth"),
)


def places(sample: Sample) -> list[dict[str, Floats]]:
    """Each place's points in each game: by turn order if who starts varies, and by side."""
    game, points = sample.game, sample.points[:, first_seats(sample.game)]
    by_side = dict(zip(game.side_names, points.T, strict=True))
    openers = np.array([game.side_of[trace.opener] for trace in sample.traces])
    if len(set(openers)) == 1:
        return [by_side]
    sides, games = len(game.sides), np.arange(sample.size)
    noun = "side" if game.has_teams else "player"
    by_order = {
        f"the {_ORDINALS[place]} {noun}": points[games, (openers + place) % sides]
        for place in range(sides)
    }
    return [by_order, by_side]
