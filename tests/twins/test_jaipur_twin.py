"""The Jaipur twin is an oracle, so its trickier rules are checked against hand-worked cases."""

import random
from collections import Counter

import pytest

from twins import jaipur

SETUP = {"seats": ["p1", "p2"]}


class Rng(random.Random):
    def below(self, limit):
        return self.randrange(limit)


def position(hand="", herd=0, market="gold cloth cloth camel camel"):
    """A first round with p1 to start and a rival who has no camels."""
    state = jaipur.initial_state(Rng(0), SETUP)
    state.update(starter="p1", to_move="p1", market=market.split())
    state["players"]["p1"].update(hand=hand.split(), herd=herd)
    state["players"]["p2"]["herd"] = 0
    return state


def play(state, action):
    assert action in jaipur.legal_actions(state)
    return jaipur.apply(state, action, Rng(0))


def test_the_deal_alternates_from_p1_and_keeps_camels_in_the_herd():
    top_first = "gold camel cloth spice camel spice diamond camel gold leather camel silver"
    shuffled = []

    class StackedDeck:
        def below(self, limit):
            return 1

        def shuffle(self, pile):
            shuffled.append(len(pile))
            if "camel" in pile:
                pile[-12:] = reversed(top_first.split())

    state = jaipur.initial_state(StackedDeck(), SETUP)
    first, second = state["players"].values()
    assert shuffled == [52, 7, 6, 5]
    assert jaipur.to_move(state) == "p2"
    assert (first["hand"], first["herd"]) == (["diamond", "gold", "gold", "cloth"], 1)
    assert (second["hand"], second["herd"]) == (["spice", "spice", "leather"], 2)
    assert state["market"] == ["silver", "camel", "camel", "camel", "camel"]


def test_each_action_is_listed_once_with_no_kind_on_both_sides():
    assert jaipur.legal_actions(position("gold spice", herd=2)) == [
        "take gold",
        "take cloth",
        "camels",
        "exchange gold cloth for spice camel",
        "exchange gold cloth for camel camel",
        "exchange cloth cloth for gold spice",
        "exchange cloth cloth for gold camel",
        "exchange cloth cloth for spice camel",
        "exchange cloth cloth for camel camel",
        "exchange gold cloth cloth for spice camel camel",
        "sell spice",
    ]


def test_a_full_hand_may_take_camels_but_not_goods_and_may_not_pay_with_camels():
    actions = jaipur.legal_actions(position("leather " * 7, herd=3))
    assert [action for action in actions if not action.startswith("sell")] == [
        "camels",
        "exchange gold cloth for leather leather",
        "exchange cloth cloth for leather leather",
        "exchange gold cloth cloth for leather leather leather",
    ]


@pytest.mark.parametrize(
    ("count", "stack", "five_pile", "rupees"),
    [(6, [1, 2], [8, 10], 13), (5, [], [8, 9], 9), (5, [1], [], 1), (2, [1, 3, 4], [8], 7)],
)
def test_the_bonus_goes_by_cards_sold_and_no_pile_stands_in(count, stack, five_pile, rupees):
    state = position("leather " * count)
    state["goods_stacks"]["leather"] = stack
    state["bonus_piles"][5] = five_pile
    assert jaipur.round_scores(play(state, "sell" + " leather" * count)) == {"p1": rupees, "p2": 0}


def test_only_a_failed_refill_ends_the_round_and_the_loser_starts_the_next():
    state = position()
    state["deck"] = ["spice", "spice"]
    state = play(state, "camels")
    assert (state["round"], state["deck"]) == (1, [])
    assert jaipur.round_scores(state) == {"p1": 5, "p2": 0}
    state = play(state, "take gold")
    assert (state["round"], jaipur.to_move(state)) == (2, "p2")
    assert jaipur.scores(state) == {"p1": 1, "p2": 0}


def test_the_third_empty_stack_ends_the_round_and_the_second_seal_the_match():
    state = position("gold gold")
    state["seals"]["p1"] = 1
    state["goods_stacks"].update(diamond=[], gold=[5], silver=[])
    state = play(state, "sell gold gold")
    assert jaipur.is_terminal(state)
    assert jaipur.legal_actions(state) == []
    assert jaipur.scores(state) == {"p1": 2, "p2": 0}


@pytest.mark.parametrize(
    ("goods", "bonuses", "winner"),
    [([7], [], "p1"), ([5], [1], "p1"), ([2, 2, 2], [], "p1"), ([6], [], "p2"), ([5, 1], [], "p2")],
    ids=["rupees", "more-bonuses", "more-goods", "fewer-goods", "moved-second"],
)
def test_the_last_allowed_turn_scores_the_round_with_its_tie_breaks(goods, bonuses, winner):
    state = position()
    state["turns"] = jaipur.TURN_LIMIT - 1
    state["players"]["p1"]["goods_tokens"] = goods
    state["players"]["p1"]["bonus_tokens"][3] = bonuses
    state["players"]["p2"]["goods_tokens"] = [3, 3]
    assert jaipur.scores(play(state, "take gold")) == {"p1": 0, "p2": 0, winner: 1}


def test_a_rival_sees_counts_but_not_cards_or_bonus_values():
    state = play(position("gold spice spice spice"), "sell spice spice spice")
    seen = jaipur.observation(state, "p2")
    assert (seen["deck"], seen["bonus_piles"]) == (40, {3: 6, 4: 6, 5: 5})
    assert seen["players"]["p1"] == {
        "hand": 1,
        "herd": 0,
        "goods_tokens": [5, 3, 3],
        "bonus_tokens": {3: 1, 4: 0, 5: 0},
    }
    assert "p1: hand gold;" in jaipur.render(state, "p1")
    assert "p1: hand 1 cards;" in jaipur.render(state, "p2")


@pytest.mark.parametrize("seed", range(3))
def test_a_random_match_keeps_every_card_and_never_changes_an_earlier_state(seed):
    rng = Rng(seed)
    state = jaipur.initial_state(rng, SETUP)
    history = []
    while not jaipur.is_terminal(state):
        history.append((state, jaipur.serialize(state)))
        state = jaipur.apply(state, rng.choice(jaipur.legal_actions(state)), rng)
        cards = state["deck"] + state["market"] + state["discard"]
        for player in state["players"].values():
            assert len(player["hand"]) <= jaipur.HAND_LIMIT
            cards += player["hand"] + ["camel"] * player["herd"]
        assert Counter(cards) == jaipur.CARDS
    assert sorted(jaipur.scores(state).values()) in ([0, 2], [1, 2])
    assert all(jaipur.serialize(earlier) == text for earlier, text in history)
