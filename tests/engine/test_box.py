"""The box shows nothing to anyone who did not know it already."""

import json

import pytest

import kibitz
from kibitz.runtime.checks import checking
from support import kinds, refusal, variables, written

TABLE = """
components:
  card: {each: {v: 1..6}}
  cube: {copies: 2}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  row: {type: row}
variables: {total: 0}
actions:
  wait: {pass: true}
  go: %s
flow:
  - shuffle: deck
  - deal: 2 from deck to hand
  - turns: {actions: [go, wait], limit: 2}
"""


def game(steps):
    return written(TABLE % steps)


def go(loaded, seed=0):
    opening = loaded.start(seed)
    return opening, opening.play(next(move for move in opening.moves() if move != "wait"))


def boxed(state):
    places = state.to_json()["containers"].values()
    return {f"card_{v}" for v in range(1, 7)} - {p["kind"] for c in places for p in c["pieces"]}


def passes_check(loaded):
    return not checking.check([loaded], 0, checking.Effort(games=6, positions=10)).failures


@pytest.mark.parametrize(
    ("steps", "knowing"),
    [
        ("[deal: 1 from deck to box]", []),
        ("[move: deck.top to box]", []),
        ("[move: deck to box]", []),
        ("[deal: 1 from hand to box]", [0]),
        ("[choose: c from hand, move: c to box]", [0]),
        ("[choose: c from hand, total += c.v, move: c to box]", [0]),
        ("[choose: c from hand, if total > 0: reveal(c), move: c to box]", [0]),
        ("[choose: 2 cs from hand, move: cs to box]", [0]),
        ("[move: opponent.hand to box]", [1]),
        ("[choose: c from hand, reveal: c, move: c to box]", [0, 1, None]),
        ("[choose: 2 cs from hand, reveal: cs, move: cs to box]", [0, 1, None]),
        ("[choose: c from hand, move: c to row, move: c to box]", [0, 1, None]),
    ],
)
def test_only_those_who_saw_it_know_what_went_to_the_box(steps, knowing):
    loaded = game(steps)
    state = go(loaded)[1]
    for seat in (0, 1, None):
        view = state.view(seat)
        told = json.dumps(view.events[-1])
        worlds = {frozenset(boxed(view.sample(seed))) for seed in range(80)}
        assert all((card in told) == (seat in knowing) for card in boxed(state))
        assert frozenset(boxed(state)) in worlds and (len(worlds) == 1) == (seat in knowing)
    assert passes_check(loaded)


def test_a_blind_draw_from_the_box_is_secret():
    loaded = game("[deal: 2 from deck to row, move: row to box, deal: 1 from box to hand]")
    for seed in range(8):
        assert None in kinds(go(loaded, seed)[1].view(1), "hand[p1]")


@pytest.mark.parametrize(
    "use",
    [
        "place: cube at row",
        "choose: q from box where it is cube, move: q to row",
        "require: cube in box, move: first(box where cube) to row",
        "require: count(box where cube) > 0, place: cube at row",
    ],
)
def test_pieces_that_went_to_the_box_openly_can_still_be_used(use):
    loaded = game(f"[{use}, deal: 1 from deck to box]")
    state = go(loaded)[1]
    state = state.play(next(move for move in state.moves() if move != "wait"))
    assert kinds(state, "row") == ["cube", "cube"]
    assert not any(card in json.dumps(state.view(1).events) for card in boxed(state))
    assert passes_check(loaded)


def test_a_placed_kind_is_known_even_where_the_box_has_secrets():
    loaded = game("[move: hand + opponent.hand + deck to box, place: card_3 at hand]")
    assert kinds(go(loaded)[1].view(1), "hand[p1]") == ["card_3"]


def test_a_value_of_a_boxed_piece_is_announced():
    opening, state = go(game("[choose: c from hand, total += c.v, move: c to box]"))
    assert f"card_{variables(state.view(1))['total']}" in kinds(opening, "hand[p1]")


def test_what_is_legal_cannot_rest_on_what_went_to_the_box_unseen():
    error = refusal(TABLE % "{when: card_1 not in box, steps: [deal: 1 from deck to box]}")
    assert 'so "reveal" them on their way there' in str(error)
    assert game("{when: card_1 not in box, steps: [reveal: deck.top, move: deck.top to box]}")


def test_placing_what_may_not_be_in_the_box_is_an_error_and_no_hint():
    loaded = game("[deal: 1 from deck to box, place: card_1 at row]")
    outcomes = set()
    for seed in range(30):
        assert "go" in loaded.start(seed).moves()
        try:
            outcomes.add(*kinds(go(loaded, seed)[1], "row"))
        except kibitz.RulesError as error:
            outcomes.add("nobody could know" in str(error))
    assert outcomes == {"card_1", True}
