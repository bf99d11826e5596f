"""`most`: which moves it leaves, how they are listed, and how they are written."""

import pytest

import kibitz
from support import check_failures, random_states, variables, written

HAULING = """
components: {crate: {copies: 2, state: {marked: false}}}
containers:
  road: {type: track, cells: 4, stack: true, start: {crate: "1, 2"}}
variables: {last: {type: piece}}
actions:
  haul:
    notation: "{origin}-{origin.next} ..."
    steps:
      - var used = 0
      - repeat 2:
          - choose: origin from road where occupied(it) and it.next
          - let load = origin.piece
          - move: load to origin.next
          - %s
          - used += 1
      - most: used of 2
flow: [turns: {actions: haul, limit: 2}]
"""


@pytest.mark.parametrize(
    ("also", "moves"),
    [
        ("nothing", ["1-2 2-3", "2-3 3-4"]),
        ("load.marked = true", ["1-2 2-3", "2-3 1-2", "2-3 3-4"]),
        ("last = load", ["1-2 2-3", "2-3 1-2", "2-3 3-4"]),
        ("last = road[3].piece", ["1-2 2-3", "2-3 3-4"]),
    ],
)
def test_moves_are_one_unless_the_rules_can_tell_their_pieces_apart(also, moves):
    state = written(HAULING % also).start(0)
    assert (state.moves(), state.count_moves(9)) == (moves, len(moves))
    assert state.play("2-3 1-2").last_move == "2-3 1-2"


def test_the_list_of_moves_does_not_tell_of_a_roll_to_come():
    game = written("""
        variables: {total: {}}
        actions:
          gamble:
            - choose: least from [3, 5]
            - most: 0 of 0
            - total = max(least, roll(6))
        flow: [turns: {actions: gamble, limit: 1}]
    """)
    assert {variables(game.start(seed).play("gamble 3"))["total"] for seed in range(30)} >= {3, 6}
    assert all(game.start(seed).moves() == ["gamble 3", "gamble 5"] for seed in range(30))


CLIMBING = """
variables: {at: {per: player, max: 99}}
actions:
  climb:
    - var gained = 0
    - repeat 3:
        - choose: step from 1 to 5 where (at + it) %% 7 in [1, 2, 4] and it != gained, if possible
        - at += step
        - gained += step
    - most: {value: "%s", %s else: Climb higher.}
    - require: at %% 5 != 3
flow: [turns: {actions: climb, limit: 12, if_stuck: [at += 1]}]
scoring: {score: at}
"""


@pytest.mark.parametrize(
    ("value", "of"), [("gained", ""), ("gained", "of: 15,"), ("3 - 9 * gained", "of: 0,")]
)
def test_going_straight_to_the_highest_value_finds_what_trying_each_does(value, of):
    game, twin = (written(CLIMBING % (value, of), fast=fast) for fast in (True, False))
    for seed in range(10):
        for a, b in zip(random_states(game, seed), random_states(twin, seed), strict=True):
            assert a.answers() == b.answers()
    assert game.playouts(100) == twin.playouts(100)


def test_a_refusal_gives_the_files_own_reason():
    with pytest.raises(kibitz.IllegalMove, match="Climb higher"):
        written(CLIMBING % ("gained", "")).start(0).play("climb 1 3 5")


@pytest.mark.parametrize("fast", [True, False])
def test_a_value_that_is_far_from_zero_is_an_error(fast):
    for value in ("1000 * gained", "-1000 * gained"):
        with pytest.raises(kibitz.RulesError, match="more than 1,000 from 0"):
            written(CLIMBING % (value, ""), fast=fast).start(0)


def test_a_scenario_that_changes_the_position_changes_what_is_the_most():
    scenario = "scenarios: {short: {given: {at: 2}, allowed: climb 2 5 2}}"
    assert check_failures(written(CLIMBING % ("gained", "") + scenario)) == []
