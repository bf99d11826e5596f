"""Choosing a value network's inputs, from the afterstates of random play."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.agents import value_nets
from kibitz.agents.description import COUNT_INPUT, Description
from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Floats
from kibitz.agents.refitting import INPUT_LIMIT, positions
from kibitz.agents.turning import names_as_seen
from kibitz.learn.playing import value_play
from kibitz.learn.playing.batch import explained, new_games
from kibitz.search.value_network import Layers, Ramps

_SAMPLES, _GAMES = 2000, 40  # at each player count

Ramp = tuple[float, float, float]  # where it starts, its slope, and where it levels off
_PLAIN: list[Ramp] = [(0, 1, 1)]


@dataclass(frozen=True)
class Inputs:
    names: list[str]  # a feature's, once for each of its ramps
    weights: dict[str, Floats]  # mean, scale, cap and lead_unit


def choose_inputs(encoders: Sequence[Encoder], most: int, model: Description | None) -> Inputs:
    """Give each feature up to `most` ramps each way. One that a `model` has keeps its number."""
    seen: dict[str, list[NDArray[np.int32]]] = {}
    leads = []
    for encoder in encoders:
        features, found = _survey(encoder)
        leads.append(found)
        for name, column in zip(value_nets.distinct([*encoder.features]), features.T, strict=True):
            seen.setdefault(name, []).append(column)
    ramps = {name: _ramps(np.concatenate(columns), most) for name, columns in seen.items()}
    for name, count in Counter(model.features if model else ()).items():
        if name in ramps:
            ramps[name] = _PLAIN * count  # the model's weights say where they lie
    names = [value_nets.HALTED_INPUT, *(COUNT_INPUT.format(e.game.players) for e in encoders[1:])]
    names += [name for encoder in encoders for name in value_nets.action_inputs(encoder.game)]
    ramps |= dict.fromkeys(names, _PLAIN)
    table = np.array([ramp for each in ramps.values() for ramp in each], np.float32).T.copy()
    weights = dict(zip(("mean", "scale", "cap"), table, strict=True))
    weights["lead_unit"] = np.array([max(1.0, *leads)], np.float32)
    return Inputs([name for name, each in ramps.items() for _ in each], weights)


def _survey(encoder: Encoder) -> tuple[NDArray[np.int32], float]:
    """Some afterstates' features, as the first seat would see them, and the usual size of a lead.

    The seed is fixed, so that a resumed run finds the same.
    """
    game, players = encoder.game, encoder.game.players
    whole, floats = np.zeros((0, 0), np.int32), np.zeros(0, np.float32)
    unread = Ramps(
        whole, whole, whole, floats, floats, floats, whole, whole.ravel(), whole.ravel(), 0
    )
    layers = Layers(*[np.zeros((1, 1), np.float32)] * 3)
    search = value_nets.make_search(encoder, unread, layers, most_seats=0, lead_unit=1, nodes=0)
    games, seats = new_games(encoder, 1), np.zeros(_SAMPLES, np.int32)
    seen = np.zeros((_SAMPLES, len(encoder.features)), np.int32)
    finals = np.zeros((_SAMPLES, 2 * players), np.float32)
    stride = max(1, round(game.playouts(4, 0).mean_answers * _GAMES / _SAMPLES))
    failure, ends = value_play.survey(search, games, stride, seen, seats, finals)
    if failure:
        raise explained(game, failure, games, 0)
    leads = finals[:ends, players:].flatten()
    if (first := search.sight.scores_at) >= 0:  # a game that is always lost may end with no score
        scores = seen[:, first : first + players]
        during = scores @ search.sight.leads[0]
        leads = max(leads, during, key=_size)
    for seat in range(1, players):
        turned = positions(encoder.features, names_as_seen(game, encoder.meanings, seat))
        seen[seats == seat] = seen[seats == seat][:, turned]
    return seen, _size(leads)


def _size(numbers: NDArray[np.floating]) -> float:
    return float(np.sqrt(np.square(numbers).sum() / max(1, len(numbers))))


def _ramps(seen: NDArray[np.int32], most: int) -> list[Ramp]:
    """Ramps from a feature's median to its largest and its smallest values, and on beyond them."""
    seen = np.sort(seen)
    usual, found = int(seen[len(seen) // 2]), []
    for way, beyond in ((1, seen[seen > usual]), (-1, seen[seen < usual][::-1])):
        ends = list(dict.fromkeys(beyond.tolist()))
        if len(ends) > most:  # the steps widen, as values grow rare
            shares = 1 - (1 - np.arange(1, most + 1) / most) ** 2
            ends = list(dict.fromkeys(beyond[((len(beyond) - 1) * shares).astype(int)].tolist()))
        if not ends and (usual > 0 if way < 0 else usual != 1):
            ends = [usual + way]  # good play goes where random play never did
        pairs = list(itertools.pairwise([usual, *ends]))
        found += [(low, 1 / (high - low), 1.0) for low, high in pairs[:-1]]
        found += [(low, 1 / (high - low), INPUT_LIMIT) for low, high in pairs[-1:]]
    return found
