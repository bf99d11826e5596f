"""Results by seat, and by place in the turn order."""

from __future__ import annotations

import numpy as np

from kibitz.arena.series import Floats
from kibitz.lab.study.sample import Sample

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def places(sample: Sample) -> list[dict[str, Floats]]:
    """Each place's points in each game: by turn order if who starts varies, and by seat."""
    by_seat = dict(zip(sample.game.seat_names, sample.points.T, strict=True))
    openers = np.array([trace.opener for trace in sample.traces])
    if len(set(openers)) == 1:
        return [by_seat]
    players, games = sample.game.players, np.arange(sample.size)
    by_order = {
        f"the {ordinal} player": sample.points[games, (openers + place) % players]
        for place, ordinal in enumerate(_ORDINALS[:players])
    }
    return [by_order, by_seat]
