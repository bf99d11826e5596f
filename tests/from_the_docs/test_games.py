"""Three published games, written from the language's reference alone."""

import functools
import random
from pathlib import Path

import pytest

import kibitz
from kibitz.runtime.checks.checking import Effort, play_randomly
from kibitz.runtime.checks.scenarios import failed_scenarios
from support import kinds, variables

PLAYER_COUNTS = {"no_thanks": range(3, 8), "love_letter": range(2, 5), "cant_stop": range(2, 5)}
TABLES = [(name, players) for name, counts in PLAYER_COUNTS.items() for players in counts]


@functools.cache
def load(name, players=None):
    return kibitz.load(Path(__file__).with_name(f"{name}.grim"), players=players)


@pytest.mark.parametrize("name", PLAYER_COUNTS)
def test_scenarios_hold(name):
    assert list(load(name).player_counts) == list(PLAYER_COUNTS[name])
    assert [problem.message for problem in failed_scenarios(load(name))] == []


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_random_games_end_and_every_seat_wins_some(name, players):
    played = load(name, players).playouts(300, seed=1)
    assert played.cut_off == 0
    assert min(played.wins) > 0


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_the_general_checks_pass(name, players):
    outcome = play_randomly(load(name, players), 0, Effort(games=3, positions=6))
    assert outcome.positions >= 6
    assert not outcome.failures
    assert not outcome.doubts


def held(holder, seat):
    return kinds(holder, f"hand[p{seat + 1}]")


def openings(start):
    """Love Letter for four after a first move that begins so, with nobody out."""
    found = []
    for seed in range(200):
        state = load("love_letter", 4).start(seed=seed)
        if move := next((move for move in state.moves() if move.startswith(start)), None):
            state = state.play(move)
            if all(held(state, seat) for seat in range(4)):
                found.append(state)
    assert len(found) >= 3
    return found[:5]


def test_love_letter_deals_secret_cards():
    state = load("love_letter", 4).start(seed=0)
    for observer in range(4):
        view = state.view(observer)
        assert set(kinds(view, "deck") + kinds(view, "spare")) == {None}
        for seat in range(4):
            truth = held(state, seat)
            assert held(view, seat) == (truth if seat == observer else [None] * len(truth))


@pytest.mark.parametrize(
    ("move", "learnt"),
    [
        ("play priest, rival p3", {(0, 2)}),
        ("play baron, rival p3", {(0, 2), (2, 0)}),
        ("play king, rival p3", {(0, 2), (2, 0)}),
        ("play guard, rival p3", set()),
        ("play prince, target p3", set()),
    ],
)
def test_love_letter_shows_a_card_only_to_those_who_looked(move, learnt):
    """`learnt` holds pairs of an observer and the seat whose card they now know."""
    for state in openings(move):
        for observer in (0, 1, 2, 3, None):
            view = state.view(observer)
            for seat in range(4):
                guesses = {tuple(held(view.sample(seed), seat)) for seed in range(20)}
                if observer == seat or (observer, seat) in learnt:
                    assert held(view, seat) == held(state, seat)
                    assert guesses == {tuple(held(state, seat))}
                else:
                    assert set(held(view, seat)) == {None}
                    assert len(guesses) > 1


def test_love_letter_forgets_a_peek_when_the_next_round_is_dealt():
    rng = random.Random(0)
    for state in openings("play priest, rival p3"):
        while not any(variables(state)[f"tokens[p{seat}]"] for seat in range(1, 5)):
            state = state.play(rng.choice(state.moves()))
        assert set(held(state.view(0), 2)) == {None}
