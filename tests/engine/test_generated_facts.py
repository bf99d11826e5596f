"""Small generated games, whose samples are compared with every history."""

import functools
import json
import os
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest
from scipy.stats import chisquare

from histories import histories, sampled, world
from kibitz.runtime.events import Moved, Shown
from support import kinds, written

GAMES = int(os.environ.get("KIBITZ_GENERATED_GAMES", "12"))
SETS_SAMPLED = 12  # in each game; all have their bytes compared
LATER_SEEDS = 24  # enough for every order of three cards

DECKS = (
    "r1 r2 b1 b2 b3",
    "r1 r2 b1 b2 b3",
    "r1 r1 r2 b1 b2",
    "r1 r1 b1 b1 b2",
    "r1 r1 r2 b1 b1 b1",
)
CONTAINERS = """
containers:
  deck: {type: draw_pile, start: card}
  hand: hand
  aside: hand
  rack: {type: hand, ordered: true, seen_by: others, limit: 6}
  table: row
variables: {said: 0}
"""
TESTS = ("red", "blue", "it.rank == 1", "it.rank > 1")

# `{own}` is a hand or a rack, `{any}` may be a rival's too, and `{to}` may name who is told.
ANNOUNCEMENTS = (
    "tell: any({any} where {test}){to}",
    "tell: {any} where {test}{to}",
    "tell: sum({any}.rank){to}",
    "tell: deck.top.suit{to}",
    "tell: players where red in it.{own}{to}",
    "said = reveal(count({any} where {test}))",
    "reveal: deck.top{to}",
    "reveal: {any} where {test}",
)
SHOWN_MOVES = (
    "choose: c from {own}; move: c to table",
    "choose: c from hand where {test}; move: c to table",
    "choose: c from hand where red or not any(h is red for h in hand); move: c to table",
    "choose: n from 0 to 1; require: count(hand where {test}) != n",
    "choose: wanted from hand.rank; said = wanted",
    "move: {own} where {test} to table",
)
DRAWS = ("deal: 1 from deck to {own}", "deal: 1 from deck to table", "move: table to hand")
WHOLE_HANDS = ("rotate: hand", "swap: hand with opponent.hand", "move: hand to opponent.hand")
SHUFFLES = (
    "move: first(table) to deck; shuffle: deck",
    "choose: c from {own}; move: c to deck; shuffle: deck",
)
HIDDEN_MOVES = (
    "choose: c from {own}; move: c to {hidden}",
    "choose: c from hand where {test}; move: c to {hidden}",
    "move: hand where {test} to opponent.hand",
)
SEALED = (
    "choose: c from hand, if possible; move: c to table",
    "choose: c from hand, if possible; move: c to opponent.hand",
    "choose: c from hand where {test}, if possible; move: c to aside",
)
UNKEPT = ("if any(hand where {test}): said = 1",)
SORTS = {
    **{ANNOUNCEMENTS: 6, SHOWN_MOVES: 5, DRAWS: 3, WHOLE_HANDS: 2},
    **{SHUFFLES: 1, HIDDEN_MOVES: 3, SEALED: 1, UNKEPT: 0.4},
}


@dataclass
class Generated:
    deck: str
    steps: list  # each a sort, and its text
    text: str

    @property
    def keeps_all(self):
        """Whether it stays clear of the limits in docs/language/secrets.md."""
        (first, _), *later = self.steps
        merges = any(sort in (HIDDEN_MOVES, SEALED, SHUFFLES) for sort, _ in later)
        return not merges and UNKEPT not in (first, *(sort for sort, _ in later))


def generate(seed):
    rng = random.Random(seed)
    deck, own = rng.choice(DECKS), rng.choice(("hand", "hand", "hand", "rack"))
    steps, sorts, actions, flow = [], dict(SORTS), [], []
    for number in range(rng.randint(2, 4)):
        (sort,) = rng.choices(list(sorts), list(sorts.values()))
        if sort in (SHUFFLES, SEALED):  # more would make too many histories
            del sorts[sort]
        fitting = [each for each in sort if own == "hand" or "hand" not in each] or ANNOUNCEMENTS
        sort = sort if fitting is not ANNOUNCEMENTS else ANNOUNCEMENTS
        step = rng.choice(fitting).format(
            own=own,
            any=rng.choice((own, f"opponent.{own}")),
            test=rng.choice(TESTS),
            to=rng.choice(("", "", " to p2")),
            hidden=rng.choice(("aside", f"opponent.{own}", "deck")),
        )
        listed, seat = json.dumps(step.split("; ")), rng.choice(("p1", "p1", "p2"))
        listed = re.sub(r'"(\w+|if [^:]+): ([^"]*)"', r'{\1: "\2"}', listed)
        steps.append((sort, f"{seat}: {step}"))
        if sort is SEALED:
            flow.append(f"simultaneous: {listed}")
        else:
            actions.append(f"  go{number}: {{pass: true, steps: {listed}}}")
            flow.append(
                f"turns: {{actions: go{number}, first: {seat}, limit: 1, if_stuck: [said = 9]}}"
            )
    flow = [
        "shuffle: deck",
        f"deal: 2 from deck to {own}",
        *flow,
        "turns: {actions: wait, limit: 1}",
    ]
    lines = [_components(deck), CONTAINERS, "actions:", "  wait: {pass: true}", *actions, "flow:"]
    return Generated(deck, steps, "\n".join([*lines, *(f"  - {each}" for each in flow), ""]))


def _components(deck):
    suits = {"r": "red", "b": "blue"}
    listed = (
        f"{name}: {{suit: {suits[name[0]]}, rank: {name[1]}, copies: {copies}}}"
        for name, copies in Counter(deck.split()).items()
    )
    return f"components: {{card: {{kinds: {{{', '.join(listed)}}}}}}}"


@functools.cache
def deals(deck):
    """A seed for each order of a deck."""
    rest = "actions: {wait: {pass: true}}\nflow: [shuffle: deck, turns: {actions: wait, limit: 1}]"
    game = written(_components(deck) + CONTAINERS + rest)
    return list({tuple(kinds(game.start(seed), "deck")): seed for seed in range(1500)}.values())


@dataclass
class InformationSet:
    views: dict = field(default_factory=dict)  # by their bytes
    worlds: Counter = field(default_factory=Counter)  # the chance of each
    options: set = field(default_factory=set)  # how many there were at each move so far


def observed(state, truth, view):
    """What the last move let an observer see. None of it rests on the engine's deductions."""
    observer, names = view.observer_index, state.game.notation.kinds
    spots = (spot for spot in state.game.schema.spots[1:] if spot.seers >> observer & 1)
    moved = (each for each in state.last_events if isinstance(each, Moved))
    in_order = [
        names[each.piece]
        for each in moved
        if each.is_known_to(observer) and each.destination.spot.container.ordered
    ]
    shown = (e for e in state.last_events if isinstance(e, Shown) and e.is_known_to(observer))
    pieces_in = state.game.contents(state.block).pieces_in
    in_order += sorted(
        (pieces_in(each.spot).index(each.piece), names[each.piece])
        for each in shown
        if each.spot.container.ordered
    )
    in_sight = [truth["containers"][spot.label] for spot in spots]
    return repr((view.events[-1], in_order, in_sight, truth["variables"], state.seat))


def information_sets(game, seeds):
    found, recalled, options = defaultdict(InformationSet), {}, {None: ()}
    for state, chance in histories(game, seeds, LATER_SEEDS):
        if state.over:
            continue
        past, truth = state.past, state.to_json()
        options[past] = (*options[past.before], len(state.answers()))
        for observer in (0, 1, None):
            view = state.view(observer)
            key = recalled.get((past.before, observer), observer), observed(state, truth, view)
            recalled[past, observer] = key
            if not state.sealing:
                found[key].views[view.block] = view
                found[key].worlds[world(state)] += chance
                found[key].options.add(options[past.before])
    return list(found.values())


def fault(generated):
    """What is wrong with the game's samples, if anything."""
    sets = information_sets(written(generated.text), deals(generated.deck))
    for each in sets:
        if len(each.views) > 1:
            return "a view's bytes tell histories apart", next(iter(each.views.values()))
    random.Random(0).shuffle(sets)
    sets.sort(key=lambda each: -next(iter(each.views.values())).move_count)
    for each in [*sets[:SETS_SAMPLED], *sets[SETS_SAMPLED :: len(sets) // 4 + 1]]:
        (view,), worlds = each.views.values(), each.worlds
        total = sum(worlds.values())
        count = max(int(12 * total / min(worlds.values())), 40)
        found = sampled(view, count)
        if not worlds.keys() <= found.keys() and not worlds.keys() <= sampled(view, 5000).keys():
            return "a true world is ruled out", view
        if not generated.keeps_all:
            continue
        if not found.keys() <= worlds.keys():
            return "an impossible world is drawn", view
        if len(each.options) == 1 and len(worlds) > 1:
            expected = [float(count * chance / total) for chance in worlds.values()]
            if chisquare([found[key] for key in worlds], expected).pvalue < 1e-6:
                return "worlds are drawn too often or too seldom", view
    return None


@pytest.mark.parametrize("seed", range(GAMES))
def test_samples_fit_every_history(seed):
    generated = generate(seed)
    found = fault(generated)
    assert not found, f"{found[0]}: {found[1]} {found[1].events}\n{generated.text}"
