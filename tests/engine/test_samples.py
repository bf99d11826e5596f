"""A sample has every piece, each in a place that can hold it, and play can go on from it."""

import random

import pytest

from kibitz.runtime.checks.soundness import stray_piece
from support import kinds, random_states, written

OWN_MARKERS = """
components:
  role: {kinds: [seer, guard, thief]}
  marker: {copies: 1 per player, kinds: [day, night]}
containers:
  cast: {type: draw_pile, start: role}
  secret: {type: hand}
  kit: {type: hand, start: marker}
  worn: {type: hand}
actions:
  wait: {pass: true}
flow:
  - shuffle: cast
  - deal: 1 from cast to secret
  - simultaneous: [choose: side from kit, move: side to worn]
  - turns: {actions: [wait], limit: 2}
"""
SHARED_OUT = """
components: {card: {each: {n: 1..2}, copies: 3}}
containers:
  kit: {type: hand, start: card}
  dock: {type: draw_pile, per: player}
actions:
  berth: [choose: a from kit, move: a to dock]
flow:
  - as p3: [act: berth]
  - as p1: [act: berth]
"""
KEPT_ACROSS_A_QUESTION = """
components:
  sword: {copies: 1 per player}
  coin: {copies: 2 per player}
containers:
  armoury: {type: hand, start: sword}
  purse: {type: hand, start: coin}
  sack: {type: pile}
  rack: {type: stack}
flow:
  - each_player:
      - choose: blade from armoury
      - move: blade, purse to sack
      - shuffle: sack
      - as me.next: [choose: guess from 1 to 2]
      - move: blade to rack
"""


@pytest.mark.parametrize("text", [OWN_MARKERS, SHARED_OUT, KEPT_ACROSS_A_QUESTION], ids=len)
def test_samples_of_samples_are_well_formed_and_playable(text):
    game, rng = written(text, players=3), random.Random(0)
    for state in (state for seed in range(4) for state in random_states(game, seed)):
        for seat in (0, 1, 2, None):
            world = state.view(seat).sample(rng.getrandbits(32))
            assert world.view(seat) == state.view(seat)
            while not world.over:
                assert stray_piece(world) is None
                world = world.view(world.seat).sample(rng.getrandbits(32))
                world = world.answer(rng.choice(world.answers()))
            assert stray_piece(world) is None


def test_a_role_is_never_a_marker():
    state = list(random_states(written(OWN_MARKERS, players=3), 0))[3]
    roles = {kinds(state.view(0).sample(seed), "secret[p3]")[0] for seed in range(40)}
    assert roles == {"seer", "guard", "thief"} - set(kinds(state, "secret[p1]"))


def test_a_view_takes_unlike_copies_in_the_order_that_the_game_does():
    loaded = written("""
        components: {card: {kinds: {ace: 6, bee: 2}, state: {wear: 0}}}
        containers: {deck: {type: draw_pile, start: card}, row: row}
        variables: {clock: 0}
        actions:
          turn_up: [clock += 1, let c = deck.top, move: c to row, c.wear = clock]
          name: [choose: n from 0 to 9 where it == first(row).wear, clock += 1]
        flow: [shuffle: deck, turns: {actions: [turn_up, name], limit: 8}]
    """)
    for seed in range(10):
        for state in random_states(loaded, seed):
            assert state.view(state.seat).answers() == state.answers()
