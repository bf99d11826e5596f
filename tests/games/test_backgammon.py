"""Backgammon against OpenSpiel, whose player 0 is Black here."""

import random
import re
from collections import Counter

import pyspiel
import pytest

from support import random_states, shelf, variables

PEER = pyspiel.load_game("backgammon(scoring_type=full_scoring)")


def position(state):
    """For Black and then White: the checkers on each cell, and on the bar."""
    found = state.to_json()["containers"]
    cells = found["board"]["cells"]
    on = Counter((piece["owner"], int(cell)) for cell in cells for piece in cells[cell])
    return tuple(
        (*(on[seat, cell] for cell in range(1, 25)), len(found[f"bar[{seat}]"]["pieces"]))
        for seat in ("p2", "p1")
    )


def peers_position(state):
    bar = re.search(r"^Bar:(.*)", str(state), re.MULTILINE)[1]
    return tuple(
        (*(state.board(player, index) for index in range(24)), bar.count(letter))
        for player, letter in enumerate("xo")
    )


def roll_for_peer(theirs, ours):
    dice = sorted(str(variables(ours)[f"dice[{n}]"]) for n in (1, 2))
    for action in theirs.legal_actions():
        text = theirs.action_to_string(action)
        other_starts = f"{'XO'[ours.seat]} starts" in text
        if sorted(re.search(r"roll: (\d\d)", text)[1]) == dice and not other_starts:
            theirs.apply_action(action)
            return
    raise AssertionError(f"OpenSpiel cannot roll {dice}")


def reached_by_peer(state):
    """Each position that the roll can lead to. OpenSpiel plays a double as two moves."""
    found = {peers_position(child): child for child in map(state.child, state.legal_actions())}
    ended = {}
    for key, child in found.items():
        goes_on = child.current_player() == state.current_player()
        ended |= reached_by_peer(child) if goes_on else {key: child}
    return ended


def played_beside_peer(seed):
    """Compare every roll of a random game. Gives the moves that were legal, and its result."""
    rng, ours, theirs = (
        random.Random(seed),
        shelf("backgammon").start(seed),
        PEER.new_initial_state(),
    )
    legal = []
    while not ours.over:
        roll_for_peer(theirs, ours)
        assert theirs.current_player() == 1 - ours.seat
        listed, expected = ours.answers_by_move(), reached_by_peer(theirs)
        reached = {}
        for text, answers in listed.items():
            after = ours
            for answer in answers:
                after = after.after(answer)
            reached[position(after)] = text
        assert reached.keys() == expected.keys(), ours.history
        assert len(listed) == len(reached), ours.history
        chosen = rng.choice(sorted(reached))
        ours, theirs = ours.play(reached[chosen]), expected[chosen]
        assert position(ours) == chosen
        legal += listed
    assert theirs.is_terminal()
    assert [round(3 * each) for each in ours.returns] == theirs.returns()[::-1]
    return legal, abs(theirs.returns()[0])


@pytest.mark.parametrize(("seed", "stake"), [(8, 1), (6, 2), (7, 3)])
def test_each_roll_reaches_the_positions_that_it_does_in_openspiel(seed, stake):
    legal, found = played_beside_peer(seed)
    assert found == stake
    assert all(any(word in move for move in legal) for word in ("bar/", "/off", "pass"))


def every_order(move):
    if move.finished:
        return [move.text]
    return [text for answer in move.legal() for text in every_order(move.after(answer))]


def test_every_order_can_be_typed_and_leads_where_a_listed_move_does():
    states = [each for each in random_states(shelf("backgammon"), 4) if not each.mid_move]
    unlisted = 0
    for state in states[:-1:20] + states[-4:-1]:
        orders = every_order(state.begin_move())[::-1][:20]
        listed = {position(state.play(move)) for move in state.moves()}
        for text in orders:
            after = state.play(text.upper())
            assert (after.last_move, position(after) in listed) == (text, True)
        unlisted += len(set(orders) - set(state.moves()))
    assert unlisted > 30
