"""Effects and procedures that are compiled once, and pause on the state's stack."""

import pytest

import kibitz
from kibitz.runtime.checks import checking
from support import after, kinds, random_states, variables, written

THRONES = """
components:
  card:
    effects: on_play
    copies: 6
    kinds:
      Coin: {on_play: money += 1}
      Throne: {on_play: throne}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  in_play: {type: row}
variables:
  money: {per: player}
procedures:
  throne:
    - choose: twice from hand, if possible
    - move: twice to in_play
    - repeat 2:
        - run: {effect: twice.on_play, max_depth: DEPTH}
actions:
  play:
    - choose: c from hand
    - move: c to in_play
    - run: {effect: c.on_play, max_depth: DEPTH}
flow:
  - DEAL
  - turns: {actions: [play], limit: 4, if_stuck: [end_turn]}
scoring: {score: money}
"""
STACKED = "move: deck to hand[p1]"
SHUFFLED = "shuffle: deck\n  - deal: 5 from deck to hand"


def thrones(depth, deal=STACKED, **options):
    return written(THRONES.replace("DEPTH", str(depth)).replace("DEAL", deal), **options)


def chain(cards):
    """Each card asks a question and then plays another."""
    listed = "\n".join(f"      c{n}: {{on_play: money += {n}; again}}" for n in range(cards))
    text = THRONES.replace("throne:", "again:").replace("copies: 6", "copies: 1")
    start, stop = text.index("      Coin:"), text.index("containers:")
    return written(
        f"{text[:start]}{listed}\n{text[stop:]}".replace("DEPTH", "40").replace("DEAL", STACKED)
    )


def size(game):
    return len(game.program.listing().splitlines())


def test_each_caller_goes_on_where_it_left_off():
    """Four thrones, three of them inside another, play four coins twice each."""
    move = "play Throne, twice Throne Throne Coin Coin Throne Coin Coin"
    state = after(thrones(8).start(), move)
    assert variables(state)["money[p1]"] == 8
    assert sorted(kinds(state, "in_play")) == ["Coin"] * 4 + ["Throne"] * 4


def test_max_depth_is_a_rule_error_at_its_line():
    with pytest.raises(kibitz.RulesError, match="effects go more than 2 deep") as caught:
        after(thrones(2).start(), "play Throne, twice Throne Coin")
    assert "twice.on_play" in caught.value.problems[0].span.text


def test_code_does_not_grow_with_depth_and_only_in_step_with_the_cards():
    assert size(thrones(64)) == size(thrones(8))
    few, many = size(chain(5)), size(chain(50))
    assert many < 4 * few


@pytest.mark.parametrize("seed", range(4))
def test_called_and_written_out_play_alike(seed):
    text = THRONES.replace("twice from hand,", "twice from hand where it is Coin,")
    text = text.replace("DEPTH", "2").replace("DEAL", SHUFFLED)
    inlined, called = written(text), written(text, fast=False)
    assert (inlined.program.frames.stack, bool(called.program.frames.stack)) == (None, True)
    for one, other in zip(random_states(inlined, seed), random_states(called, seed), strict=True):
        assert (one.answers(), one.to_json()) == (other.answers(), other.to_json())


def test_a_paused_stack_keeps_its_secrets_and_can_be_sampled():
    outcome = checking.play_randomly(
        thrones(8, SHUFFLED), 0, checking.Effort(games=20, positions=40)
    )
    assert not outcome.failures
