"""Every history of a small game, grouped by what each observer has seen of it."""

import json
import random
from collections import Counter, defaultdict
from fractions import Fraction

from scipy.stats import chisquare

from kibitz.runtime.events import Moved, Shuffled

SEEDS = 1200  # enough to meet every order of five cards


def world(state):
    return json.dumps(state.to_json())


def _moved(state):
    kinds = state.game.notation.kinds
    return (kinds[event.piece] for event in state.last_events if isinstance(event, Moved))


def _evenly(states):
    """A shuffle's distinct outcomes are equally likely."""
    distinct = {(world(state), *_moved(state)): state for state in states}
    return [(state, Fraction(1, len(distinct))) for state in distinct.values()]


def _after(state, answers, seeds):
    following = state.after_all(answers)
    if not any(isinstance(event, Shuffled) for event in following.last_events):
        return [(following, 1)]

    def reseeded(seed):
        block = bytearray(state.block)
        state.game.storage.seed.of(block)[0] = seed
        return state.altered(block).after_all(answers)

    return _evenly(map(reseeded, range(seeds)))


def histories(game, seeds=SEEDS, later_seeds=60):
    """Each state between moves, with its chance. Every move counts as certain.

    `seeds` is how many to deal from, or which.
    """
    waiting = _evenly(map(game.start, range(seeds) if isinstance(seeds, int) else seeds))
    while waiting:
        state, chance = waiting.pop()
        yield state, chance
        for move in state.each_move():
            waiting += [(s, chance * p) for s, p in _after(state, move.answers, later_seeds)]


def information_sets(game, observers, **options):
    """For each thing that an observer can have seen: its views, and the chance of each world."""
    found = defaultdict(lambda: ({}, Counter()))
    for state, chance in histories(game, **options):
        if not state.over and not state.sealing:
            for observer in observers:
                view = state.view(observer)
                views, worlds = found[observer, json.dumps(view.to_json())]
                views[view.block] = view
                worlds[world(state)] += chance
    return list(found.values())


def sampled(view, count):
    by_core, found = {}, Counter()
    for seed in range(count):
        state = view.sample(seed)
        core = state.block[view.game.storage.core]
        if core not in by_core:
            by_core[core] = world(state)
        found[by_core[core]] += 1
    return found


def compare(loaded, *, by_frequency, most=12, **options):
    sets = information_sets(loaded, [*range(loaded.players), None], **options)
    assert all(len(views) == 1 for views, _ in sets), "a view's bytes tell histories apart"
    random.Random(0).shuffle(sets)
    # The latest have the most to remember.
    sets.sort(key=lambda each: -next(iter(each[0].values())).move_count)
    for views, worlds in sets[:most]:
        (view,) = views.values()
        total, least = sum(worlds.values()), min(worlds.values())
        count = int(14 * total / least)
        found = sampled(view, count)
        assert set(found) == set(worlds), view.events
        if by_frequency and len(worlds) > 1:
            expected = [float(count * chance / total) for chance in worlds.values()]
            assert chisquare([found[each] for each in worlds], expected).pvalue > 1e-5, view.events
