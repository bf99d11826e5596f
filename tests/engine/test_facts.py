"""Samples against every history that would have shown an observer the same things."""

import pytest

from histories import compare
from support import check_failures, kinds, written

SUITED = """
components: {card: {kinds: {r1: {suit: red, rank: 1}, r2: {suit: red, rank: 2},
  b1: {suit: blue, rank: 1}, b2: {suit: blue, rank: 2}, b3: {suit: blue, rank: 3}}}}
containers:
  deck: {type: draw_pile, start: card}
  cut: draw_pile
  hand: hand
  aside: hand
  rack: {type: hand, ordered: true, seen_by: others, limit: 3}
  table: row
variables: {said: 0}
"""
WAIT = "turns: {actions: wait, limit: 1}"


def game(actions, *flow, table=SUITED, players=2):
    written_actions = "".join(f"  {line}\n" for line in ("wait: {pass: true}", *actions))
    steps = "".join(f"  - {step}\n" for step in ("shuffle: deck", *flow, WAIT))
    return written(f"{table}actions:\n{written_actions}flow:\n{steps}", players)


TWO_EACH, ONE_TURN = "deal: 2 from deck to hand", "turns: {actions: go, limit: 1}"
FOLLOW = "go: [choose: c from hand where red or not any(h is red for h in hand), move: c to table]"

# For each: whether frequencies can be compared, which needs as many options in every world.
GAMES = {
    "a colour is announced": (True, [], "if reveal(deck.top is red): said = 1"),
    "a colour is told to one": (True, [], TWO_EACH, "reveal: deck.top.suit to p2"),
    "a hint": (
        True,
        ["go: [choose: hue from every(suit), tell: opponent.rack where it.suit == hue]"],
        "deal: 2 from deck to rack",
        ONE_TURN,
    ),
    "a hinted card is played blind": (
        True,
        ["go: [choose: c from rack, move: c to table, deal: up to 1 from deck to rack]"],
        "deal: 3 from deck to p1.rack",
        "tell: p1.rack where it.rank == 1",
        ONE_TURN,
        "tell: p1.rack where blue",
    ),
    "a void": (False, [FOLLOW], "deal: 3 from deck to p1.hand", ONE_TURN),
    "a void and then a draw and a play": (
        True,
        ["go: [choose: c from hand, move: c to table]"],
        "deal: 2 from deck to p1.hand",
        "tell: red in p1.hand",
        "deal: 1 from deck to p1.hand",
        ONE_TURN,
    ),
    "a pass that needed it": (
        False,
        [
            "go: [choose: c from hand where red, move: c to table]",
            "skip: {pass: true, when: not can(go)}",
        ],
        TWO_EACH,
        "turns: {actions: [go, skip], limit: 2}",
    ),
    "being stuck": (
        False,
        ["go: [choose: c from hand where red, move: c to table]"],
        TWO_EACH,
        "turns: {actions: go, limit: 1, if_stuck: [said = 1]}",
    ),
    "nothing to choose": (
        False,
        [],
        TWO_EACH,
        'as p1: ["choose c from hand where it.rank == 2, if possible", move: c to table]',
    ),
    "a count": (
        True,
        [],
        "deal: 3 from deck to p1.hand",
        "said = reveal(count(p1.hand where blue))",
    ),
    "a sum and then a play": (
        True,
        ["go: [choose: c from hand, move: c to table]"],
        "deal: 3 from deck to p1.hand",
        "said = reveal(sum(p1.hand.rank))",
        ONE_TURN,
    ),
    "at least one and then a draw and a play": (
        True,
        ["go: [choose: c from hand, move: c to table]"],
        "deal: 2 from deck to p1.hand",
        "tell: 1 in p1.hand.rank",
        "deal: 1 from deck to p1.hand",
        ONE_TURN,
    ),
    "asking for a rank that is held": (
        False,
        ["go: [choose: wanted from hand.rank, said = wanted]"],
        TWO_EACH,
        ONE_TURN,
    ),
    "the piece that was hidden": (
        False,
        ["go: [choose: c from hand where blue, move: c to aside]"],
        "deal: 3 from deck to p1.hand",
        ONE_TURN,
    ),
    "all that pass are handed over": (
        True,
        [],
        "deal: 3 from deck to p1.hand",
        "move: p1.hand where it.rank == 2 to p2.hand",
    ),
    "all of a rank that was named are handed over": (
        True,
        ["go: [choose: n from 1 to 2, move: hand where it.rank == n to opponent.hand]"],
        "deal: 1 from deck to table",
        "move: table to p1.hand",
        "deal: 3 from deck to p1.hand",
        ONE_TURN,
    ),
    "all of a rank are shown and then handed over": (
        True,
        [
            "go: [choose: n from 1 to 2, reveal: hand where it.rank == n,"
            " move: hand where it.rank == n to opponent.hand]"
        ],
        "deal: 1 from deck to table",
        "move: table to p1.hand",
        "deal: 2 from deck to p1.hand",
        ONE_TURN,
    ),
    "at least one, said again after a draw and after a play": (
        True,
        ["go: [choose: c from hand, move: c to table]"],
        "deal: 2 from deck to p1.hand",
        "tell: blue in p1.hand",
        "deal: 1 from deck to p1.hand",
        "tell: blue in p1.hand",
        ONE_TURN,
        "tell: blue in p1.hand",
    ),
    "a shuffled pile on top": (
        True,
        ["go: [shuffle: cut, move: cut to deck]"],
        "deal: 2 from deck to table",
        "move: table to cut",
        ONE_TURN,
    ),
    "a count and then a swap": (
        True,
        [],
        TWO_EACH,
        "said = reveal(count(p1.hand where blue))",
        "swap: p1.hand with p2.hand",
    ),
    "a card that is passed cannot be passed back at once": (
        True,
        [],
        TWO_EACH,
        "tell: all(h is red for h in p1.hand)",
        "simultaneous: [choose: c from hand, move: c to opponent.hand]",
    ),
    "two that are chosen before either is hidden": (
        False,
        [
            "go: [choose: a from hand where red, choose: b from hand where blue,"
            " move: a to aside, move: b to cut]"
        ],
        "deal: 4 from deck to p1.hand",
        ONE_TURN,
    ),
    "who holds one": (True, [], TWO_EACH, "tell: players where red in it.hand to r1"),
    "a comparison of two": (
        True,
        [],
        "deal: 1 from deck to hand",
        "if reveal(p1.hand.rank > p2.hand.rank): said = 1",
    ),
    "sealed choices": (
        False,
        [],
        TWO_EACH,
        "simultaneous: [choose: c from hand where red or not red in hand, move: c to aside]",
        "reveal: p1.aside",
    ),
}


@pytest.mark.parametrize("name", GAMES)
def test_samples_are_the_worlds_that_fit(name):
    by_frequency, actions, *flow = GAMES[name]
    loaded = game(actions, *flow)
    compare(loaded, by_frequency=by_frequency)
    assert check_failures(loaded) == []


def test_one_of_two_copies_that_were_watched_is_still_there_when_the_other_leaves():
    twins = SUITED.replace("b1: {suit: blue,", "b1: {copies: 3, suit: blue,")
    gives = "go: [choose: c from hand where blue, move: c to opponent.hand]"
    dealt = "deal: 1 from deck to p1.hand", "deal: 2 from deck to table", "move: table to p1.hand"
    loaded = game([gives], *dealt, ONE_TURN, table=twins)
    starts = map(loaded.start, range(200))
    state = next(each for each in starts if kinds(each, "hand[p1]") == ["r1", "b1", "b1"])
    view = state.play("go b1").view(1)
    assert all("b1" in kinds(view.sample(seed), "hand[p1]") for seed in range(60))


RANKED = "choose: x from aside where it.rank > 1, choose: b from aside"
AGAIN = "choose: x from aside, choose: a from hand, move: a to aside, choose: b from aside"


@pytest.mark.parametrize(
    ("choices", "told"),
    [
        (AGAIN, "tell: red in p1.hand"),
        (AGAIN, "reveal: p1.hand"),
        (f"{RANKED}, {{if players.count > 5: [move: x to hand]}}", "nothing"),
        (RANKED, "nothing"),
        ("choose: x from aside, reveal: aside, choose: b from aside where it != x", "nothing"),
    ],
)
def test_it_does_not_show_whether_two_choices_took_the_same_piece(choices, told):
    dealt = "deal: 1 from deck to p1.hand", "deal: 2 from deck to p1.aside"
    flow = *dealt, told, "tell: blue in p1.hand", ONE_TURN
    state = game([f"go: [{choices}, move: b to cut]"], *flow).start(1)
    assert len(state.moves()) > 1
    assert len({state.play(move).view(1).block for move in state.moves()}) == 1


def test_a_fact_that_is_repeated_pushes_no_other_out():
    loaded = game(
        [],
        TWO_EACH,
        "if not reveal(red in p1.hand and 1 in p2.hand.rank): tie",
        "repeat 40: [tell: 1 in p2.hand.rank]",
    )
    state = next(state for state in map(loaded.start, range(50)) if not state.over)
    for seed in range(100):
        assert {"r1", "r2"} & set(kinds(state.view(None).sample(seed), "hand[p1]"))


def test_a_piece_stays_in_sight_when_others_are_picked_out_by_kind():
    loaded = game(
        ["go: [choose: n from 1 to 2, reveal: hand where it.rank == n]"],
        "move: b3 to table",
        "move: table to p1.hand",
        "deal: 3 from deck to p1.hand",
        ONE_TURN,
    )
    assert "b3" in kinds(loaded.start(0).play("go 1").view(None), "hand[p1]")


STACKED = """
components: {city: {kinds: [a, b, c]}, plague: {copies: 2}}
containers:
  deck: {type: draw_pile, start: city}
  spare: {type: row, start: plague}
  cut: draw_pile
  pile: draw_pile
  table: row
"""


def test_piles_that_are_stacked_keep_one_plague_each():
    loaded = game(
        [
            "stack: [deal: up to 2 from deck to cut, move: first(spare) to cut,"
            " shuffle: cut, move: cut to pile]",
            "draw: [deal: 1 from pile to table]",
        ],
        "turns: {actions: stack, limit: 2}",
        "turns: {actions: draw, limit: 1}",
        table=STACKED,
        players=1,
    )
    compare(loaded, by_frequency=True, seeds=60)
