"""The poker games' trees and payoffs equal OpenSpiel's, for every deal."""

import itertools

import pyspiel
import pytest

from support import kinds, shelf

RANKS = ["jack", "queen", "king"]


def starts_by_deal(game, cards):
    found = {}
    for seed in range(600):
        state = game.start(seed=seed)
        deal = [*kinds(state, "hand[p1]"), *kinds(state, "hand[p2]"), *kinds(state, "deck")]
        found.setdefault(tuple(deal[:cards]), state)
    return found


def compare(ours, theirs, cards):
    """Returns the number of ways that the game can end from here."""
    while theirs.is_chance_node():
        theirs, cards = theirs.child(cards[0]), cards[1:]
    if theirs.is_terminal():
        assert ours.over
        assert ours.scores == theirs.returns()
        most = theirs.get_game().max_utility()
        assert ours.returns == pytest.approx([each / most for each in theirs.returns()])
        return 1
    assert ours.seat == theirs.current_player()
    actions = {theirs.action_to_string(each).lower(): each for each in theirs.legal_actions()}
    assert ours.moves() == list(actions)
    return sum(compare(ours.play(m), theirs.child(a), cards) for m, a in actions.items())


@pytest.mark.parametrize(
    ("name", "copies", "dealt", "endings"), [("kuhn_poker", 1, 2, 30), ("leduc_poker", 2, 3, 5880)]
)
def test_every_line_of_every_deal(name, copies, dealt, endings):
    starts, peer = starts_by_deal(shelf(name), dealt), pyspiel.load_game(name)
    total = 0
    for cards in itertools.permutations(range(3 * copies), dealt):
        ours = starts[tuple(RANKS[card // copies] for card in cards)]
        total += compare(ours, peer.new_initial_state(), cards)
    assert total == endings
