"""Who goes next when the player who is due takes no part."""

import random

import pytest

from support import after, written

GAME = """
variables:
  total: 0
  reversed: false
  up_next: {{type: player}}
  resting: {{per: player, start: false}}
definitions:
  onward: me.previous if reversed else me.next
actions:
  add: [total += 1, up_next = onward]
  flip: [reversed = not reversed, up_next = onward]
  quit: [{leave}, up_next = onward]
flow:
  - turns: {{actions: [add, flip, quit], limit: 30, {keys}}}
"""


def game(keys, players=5, leave="eliminate(me)"):
    return written(GAME.format(keys=keys, leave=leave), players=players)


@pytest.mark.parametrize(
    ("keys", "leave"),
    [
        ("next: onward", "eliminate(me)"),
        ("next: up_next", "eliminate(me)"),
        ("next: onward, among: players where not it.resting", "resting = true"),
    ],
)
def test_play_goes_on_the_same_way_among_those_who_remain(keys, leave):
    loaded = game(keys, leave=leave)
    for seed in range(30):
        rng, state = random.Random(seed), loaded.start(0)
        seat, way, remaining = 0, 1, set(range(5))
        while not state.over:
            assert state.seat == seat
            state = state.play(move := rng.choice(["add", "add", "flip", "quit"]))
            way *= -1 if move == "flip" else 1
            remaining -= {seat} if move == "quit" else set()
            ahead = ((seat + way * n) % 5 for n in range(1, 6))
            seat = next((each for each in ahead if each in remaining), None)


def test_a_single_round_goes_backwards_too():
    state, seats = game("next: me.previous.previous, once: true", players=4).start(0), []
    while not state.over:
        seats.append(state.seat)
        state = state.play("add")
    assert seats == [0, 2, 3, 1]


def test_a_first_player_who_is_out_is_passed_over_backwards():
    loaded = written(
        """
        variables: {total: 0}
        actions: {add: [total += 1]}
        flow:
          - eliminate(p3)
          - turns: {actions: [add], first: p3, next: me.previous}
        """,
        players=4,
    )
    assert [after(loaded.start(0), *["add"] * n).seat for n in range(4)] == [1, 0, 3, 1]


def test_a_named_player_who_is_out_passes_the_turn_to_the_next_seat():
    state = after(game("next: p1", players=3).start(0), "quit", "add")
    assert state.seat == 1


def test_turns_can_go_to_the_players_who_have_a_move():
    game = written(
        "variables: {used: {per: player}}\n"
        "actions: {go: {when: used < me.seat, steps: [used += 1]}}\n"
        "flow: [turns: {actions: [go], among: players where it.can(go)}]\n",
        players=3,
    )
    state, seats = game.start(), []
    while state.moves():
        seats.append(state.seat)
        state = state.play("go")
    assert seats == [0, 1, 2, 1, 2, 2]
