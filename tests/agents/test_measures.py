"""What the relations encoder makes of the rules' own definitions."""

import pytest

from kibitz.agents.encoders import make_encoder
from support import shelf, written

GUESSING = """
components:
  card:
    each: {colour: [red, blue], rank: [1, 1, 2, 3]}
    name: "{colour}{rank}"
    state: {marked: false}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand, ordered: true, seen_by: others, limit: 2}
  pile: stack
definitions:
  is_marked(c): c.marked
actions:
  play:
    - choose: c from hand
    - reveal: c
    - if c.rank == pile.count + 1:
        - move: c to pile
        - c.marked = true
    - else: end
flow:
  - shuffle: deck
  - deal: 2 from deck to hand
  - turns: {actions: [play], once: true}
"""


def features(state, seat):
    encoder = make_encoder("relations", state.game)
    return dict(zip(encoder.features, encoder.encode([state.block], [seat])[0], strict=True))


def hand_of(state, seat):
    hand = state.view(1 - seat).to_json()["containers"][f"hand[p{seat + 1}]"]
    return [piece["kind"] for piece in reversed(hand["pieces"])]  # the newest is listed first


@pytest.mark.parametrize("seed", range(6))
def test_a_hint_changes_the_chance_that_each_card_fits(seed):
    state = shelf("hanabi").start(seed)
    ones = [[name.endswith("1") for name in hand_of(state, seat)] for seat in range(2)]
    before = features(state, 1)
    assert before["hand[me].1.fits.percent"] == 100 * (15 - sum(ones[0])) // 45
    assert before["hand[me].1.public.fits.percent"] == 100 * 15 // 50
    assert features(state, 0)["hand[me+1].news(fits).count"] == sum(ones[1])
    if any(ones[1]):
        hinted = state.play("hint p2 1")
        found = features(hinted, 1)
        assert [found[f"hand[me].{n}.fits.surely"] for n in range(1, 6)] == ones[1]
        assert [not found[f"hand[me].{n}.fits.never"] for n in range(1, 6)] == ones[1]
        assert features(hinted, 0)["hand[me+1].news(fits).count"] == 0


def test_a_condition_needs_no_name_and_a_hidden_pieces_state_is_not_guessed():
    state = written(GUESSING).start(0)
    chances = {n: x for n, x in features(state, 0).items() if n.endswith(".percent")}
    seen = sum(name.endswith("1") for name in hand_of(state, 1))
    assert chances["hand[me].2.(c.rank == pile.count + 1).percent"] == 100 * (4 - seen) // 6
    assert not any("is_marked" in name for name in chances)


def test_a_definition_that_reads_a_hand_is_asked_of_its_holder_alone():
    state = shelf("crazy_eights").start(0)
    found = features(state, 1)
    assert found["me.held()"] == found["hand[me].sum(worth)"] > 0
    assert "me+1.held()" not in found
