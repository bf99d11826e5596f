"""Moves, places and endings in words that somebody who has not read the rules can follow."""

import re

import pytest

from kibitz.server import story
from kibitz.server.scene.game_kit import kit
from kibitz.text.story.moves import story_of
from support import random_states, shelf, written

COORDINATE = re.compile(r"\b[a-e][1-5]\b")


def said(states, observer=None):
    events = enumerate(states[-1].view(observer).events)
    return [story.of_event(states, {"number": n, **each}, observer) for n, each in events][1:]


def played(state, *moves):
    states = [state]
    for move in moves:
        states.append(states[-1].play(move))
    return states


def test_a_move_is_told_by_what_its_choices_are_for_and_keeps_its_secrets():
    game = written("""
        components: {card: {kinds: {Old Boot: 4}}}
        containers:
          hand: {type: hand, start: '2 * "Old Boot"'}
          vault: hand
          discard: row
        actions:
          tidy: [choose: n from 1 to 2, choose: 2 junk from hand, move: junk to discard]
          hide: [choose: n from 1 to 2, choose: kept from hand, move: kept to vault]
          done: {pass: true}
        flow: [turns: [tidy, hide, done]]
        table: {names: {done: {label: End the turn}}}
    """)
    states = played(
        game.start(0), "tidy 1, junk Old Boot Old Boot", "hide 2, kept Old Boot", "done"
    )
    assert [each["said"] for each in said(states, 0)] == [
        "tidy 1, discard 2 Old Boot",
        "hide 2, put 1 card in their vault",
        "end the turn",
    ]


def test_places_under_tiles_go_by_the_tiles_and_trades_are_in_words():
    states = [s for s in random_states(shelf("catan"), 1, 200) if not s.mid_move]
    events = said(states)
    texts = [text for e in events for text in (e["said"], *(s["text"] for s in e["story"]))]
    assert not any(map(COORDINATE.search, texts))
    assert re.fullmatch(
        r"place a settlement on a corner of .*\w+ \d+.*, place a road on an edge of .+", texts[0]
    )
    assert "decline the offer" in texts
    assert any(re.fullmatch(r"offer a trade: give .+, ask for .+", text) for text in texts)
    assert "A settlement or a victory card is worth one point" in kit(shelf("catan"))["scoring"]


def test_copies_that_take_effect_together_share_their_sentences():
    state = shelf("dominion").start(1)
    coppers = sum(
        each["kind"] == "Copper" for each in state.to_json()["containers"]["hand[p1]"]["pieces"]
    )
    assert [each.text for each in story_of(state.play("treasures"), 0, None)][1:3] == [
        f"{{p1}}’s Copper ×{coppers} take effect.",
        f"The coins go up by {coppers}, to {coppers}.",
    ]


@pytest.mark.parametrize(
    ("until", "reason"),
    [
        ("is_finished", "The game ends because {p1} is finished."),
        ("all(players.is_finished)", "The game ends because every player is finished."),
        ("max(players.coins) >= 2", "The game ends because a player has at least 2 coins."),
        ("any(p.coins == 1 for p in players)", "The game ends because a player has 1 coin."),
        ("not (storms < 3)", "The game ends because “Storms” is at least 3."),
        ("min(p.coins * 2 for p in players) > 1", "The last turn has been played."),
    ],
)
def test_the_reason_for_an_ending_is_plain(until, reason):
    states = [
        written(f"""
            variables:
              is_finished: {{per: player, start: false}}
              coins: {{per: player}}
              storms: 0
            actions: {{go: [is_finished = true, coins += 1, storms += 1]}}
            flow: [turns: {{actions: [go], until: "{until}"}}]
        """).start(0)
    ]
    while not states[-1].over:
        states.append(states[-1].play("go"))
    assert story.result(states)["reason"] == reason
