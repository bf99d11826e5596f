"""Ticket to Ride's scores against a plain count, and what Pandemic's players know of its decks."""

import csv
import functools
import random
from collections import Counter
from pathlib import Path

from support import kinds, random_states, shelf

EXAMPLES = Path(__file__).parents[2] / "examples/games"


def rows(name):
    with (EXAMPLES / "ticket_to_ride" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def walks(city, routes):
    """The end and the length of each walk from a city that takes no route twice."""
    yield city, 0
    for route in (each for each in routes if city in each[:2]):
        onward = route[1] if route[0] == city else route[0]
        yield from ((end, n + route[2]) for end, n in walks(onward, routes - {route}))


def test_ticket_to_ride_scores_routes_tickets_and_the_longest_trail():
    game, joined = shelf(EXAMPLES / "ticket_to_ride", 2), 0
    lengths = {(row["From"], row["To"]): int(row["Length"]) for row in rows("routes.csv")}
    tickets = {f"{row['Start']}-{row['End']}": int(row["Points"]) for row in rows("tickets.csv")}
    for seed in range(6):
        *_, last = random_states(game, seed)
        claimed, scores, longest = last.to_json()["containers"]["land_links"]["cells"], [], []
        for seat in ("p1", "p2"):
            ends = [
                tuple(name.split("-")[:2]) for name in claimed if claimed[name]["owner"] == seat
            ]
            routes = {(*pair, lengths[pair]) for pair in ends}
            scores.append(sum([1, 2, 4, 7, 10, 15][route[2] - 1] for route in routes))
            for ticket in kinds(last, f"tickets[{seat}]"):
                start, end = ticket.split("-")
                is_joined = end in dict(walks(start, routes))
                scores[-1] += tickets[ticket] if is_joined else -tickets[ticket]
                joined += is_joined
            longest.append(max(n for pair in ends for city in pair for _, n in walks(city, routes)))
        bonuses = [10 * (each == max(longest)) for each in longest]
        assert last.scores == [a + b for a, b in zip(scores, bonuses, strict=True)]
    assert joined


@functools.cache
def after_an_epidemic():
    """The state that follows Pandemic's first epidemic, and the cards that were reshuffled."""
    game, rng = shelf(EXAMPLES / "pandemic", 2), random.Random(0)
    state = game.start(seed=1)
    while "epidemic" not in kinds(state, "discard") or "wait" not in state.moves():
        if "epidemic" not in kinds(state, "discard"):
            seen = {*kinds(state, "infected"), kinds(state, "infections")[-1]}
        state = state.play(
            rng.choice([m for m in state.moves() if m in ("wait", "decline") or "dropped" in m])
        )
    return state, seen - set(kinds(state, "infected"))


def test_samples_have_the_reshuffled_infections_on_top_in_any_order():
    state, reshuffled = after_an_epidemic()
    view, tops = state.view(0), Counter()
    for seed in range(100 * len(reshuffled)):
        deck = kinds(view.sample(seed), "infections")
        assert set(deck[: len(reshuffled)]) == reshuffled
        tops[deck[0]] += 1
    assert len(tops) == len(reshuffled) >= 8
    assert 60 < min(tops.values()) <= max(tops.values()) < 140


def test_samples_have_one_epidemic_in_each_part_of_the_deck():
    view, depths = shelf(EXAMPLES / "pandemic", 2).start(seed=1).view(0), set()
    for seed in range(100):
        found = [n for n, kind in enumerate(kinds(view.sample(seed), "deck")) if kind == "epidemic"]
        assert [max(n - 1, 0) // 8 for n in found] == [0, 1, 2, 3]
        depths.update(found)
    assert depths == set(range(33))
