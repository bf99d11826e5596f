"""What players have been told reaches the table, the terminal and the rules in words."""

import pytest

from kibitz.runtime.positions import Disclosure
from kibitz.seats import text_table
from kibitz.server.scene import scene
from kibitz.text.rules_text import rules_text
from server.test_scene_moves import ask, clickable_moves, pieces
from support import after, kinds, written

RULES = """
components:
  card:
    each: {colour: [red, green, blue], rank: [1, 1, 2, 2, 3, 3]}
    name: "{colour}{rank}"
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand, ordered: true, seen_by: others, limit: 3}
  purse: hand
  table: row
actions:
  hint:
    - choose: friend from others
    - choose: hue from every(colour)
    - tell: friend.hand where it.colour == hue
  rank: [choose: n from 1 to 3, tell: opponent.hand where it.rank == n]
  play: [choose: c from hand, move: c to table, deal: up to 1 from deck to hand]
  admit: [tell: red in purse]
  tally: [tell: purse where blue]
  whisper: [tell: deck.top.rank to opponent]
  point: [choose: c from opponent.hand, tell: c.colour]
flow:
  - shuffle: deck
  - deal: 3 from deck to hand
  - deal: 2 from deck to purse
  - turns: {actions: [hint, rank, play, admit, tally, whisper, point], limit: 8}
"""


@pytest.fixture(scope="module")
def start():
    """p2's hand is a red 1, a card that is neither, and another red. p1's purse has no red."""

    def suits(state):
        first, second, third = kinds(state, "hand[p2]")[::-1]
        is_plain = second[:3] != "red" and "1" not in second + third
        has_red = "red" in "".join(kinds(state, "purse[p1]"))
        return first == "red1" and third[:3] == "red" and is_plain and not has_red

    return next(filter(suits, map(written(RULES).start, range(2000))))


@pytest.fixture(scope="module")
def hinted(start):
    return after(start, "hint p2, hue red", "whisper", "rank 1")


def clues(state, seat, container):
    there = [p for p in pieces(scene(state.view(seat))) if f":{container}:" in p["id"]]
    return [["not " * ("out" in c) + c["label"] for c in p.get("clues", ())] for p in there]


def told(state, move, seat=1):
    return state.play(move).view(seat).events[-1]["happened"]


@pytest.mark.parametrize("seat", [0, 1, None])
def test_a_hinted_card_shows_its_hints_to_everybody(hinted, seat):
    wanted = [["red", "rank 1"], ["not red", "not rank 1"], ["red", "not rank 1"]]
    assert clues(hinted, seat, "hand[p2]") == wanted
    assert clues(hinted, seat, "hand[p1]") == [[], [], []]


def test_a_hand_without_an_order_shows_what_it_lacks(start):
    assert clues(start.play("admit"), 1, "purse[p1]") == [["not red"]] * 2
    assert clues(start.play("admit"), 0, "purse[p1]") == [[], []]


def test_kinds_without_properties_go_by_their_tags_and_names():
    text = """
    components: {role: {kinds: {seer: {}, serf: {}, wolf: {tags: evil}, witch: {tags: evil}}}}
    containers: {deck: {type: draw_pile, start: role}, hand: hand}
    actions: {wait: {pass: true}}
    flow:
      - shuffle: deck
      - deal: 1 from deck to hand
      - tell: evil in p1.hand
      - tell: seer in p2.hand
      - turns: {actions: wait, limit: 1}
    """
    states = map(written(text).start, range(99))
    state = next(
        s for s in states if kinds(s, "hand[p1]") + kinds(s, "hand[p2]") == ["wolf", "serf"]
    )
    assert clues(state, None, "hand[p1]") == [["evil"]]
    assert clues(state, None, "hand[p2]") == [["not seer"]]


def test_an_ordered_hand_is_drawn_in_order_and_a_click_chooses_a_position(start, hinted):
    drawn = [p for p in pieces(scene(start.view(0))) if ":hand[p2]:" in p["id"]]
    assert [piece["kind"] for piece in drawn] == kinds(start, "hand[p2]")[::-1]
    own = [p["id"] for p in pieces(scene(hinted.view(1))) if ":hand[p2]:" in p["id"]]
    for position, piece in enumerate(own, 1):
        asked = ask(hinted, piece)
        assert asked["move"] is None, "a blind choice is confirmed"
        assert [button["move"] for button in asked["buttons"]] == [f"play {position}"]
    assert clickable_moves(hinted, every_order=True) == set(hinted.moves())


def test_the_terminal_shows_positions_and_hints(hinted):
    own, other = ("\n".join(text_table.draw(hinted.view(seat), 200)) for seat in (1, 0))
    wanted = "1: hidden (red, rank 1) | 2: hidden (not red or rank 1) | 3: hidden (red; not rank 1)"
    assert wanted in own
    assert "1: red1 (told red, rank 1) | 2: " in other


def test_announcements_are_in_words(start):
    hint = "p1 tells those in p2's hand where its colour is red: positions 1 and 3"
    assert told(start, "hint p2, hue red") == [hint]
    assert told(start, "admit") == ["p1 tells whether red is in p1's purse: no"]
    blues = sum(kind.startswith("blue") for kind in kinds(start, "purse[p1]"))
    assert told(start, "tally") == [f"p1 tells the number of blue cards in p1's purse: {blues}"]
    assert told(start, "point 1") == ["p1 tells hand[p2] number 1's colour: red"]
    rank = kinds(start, "deck")[0][-1]
    assert told(start, "whisper") == [f"p1 tells in private the deck's top's rank: {rank}"]
    assert told(start, "whisper", seat=0) == []


def test_what_was_told_cannot_be_undone(start):
    for move, wanted in {"admit": Disclosure.SECRET, "whisper": Disclosure.PERHAPS}.items():
        assert start.disclosed(start.read_move(move).answers, start.play(move)) is wanted


def test_the_rules_describe_telling_and_ordered_hands(start):
    text = " ".join(rules_text(start.game).split())
    assert "closing up when one leaves; a piece is chosen by its position from 1" in text
    assert "Tell everyone the positions of those in the friend's hand where" in text
    assert "Tell everyone whether red is in your purse." in text
    assert "Tell everyone the number of blue cards in your purse." in text


def test_a_secret_variable_is_described_and_drawn_as_one():
    text = """
    variables: {die: {max: 6, seen_by: owner}}
    actions: {wait: {pass: true}}
    flow: [each_player: ["die = roll(6)"], turns: {actions: wait, limit: 1}]
    """
    state = written(text).start(0)
    assert "seen only by its owner" in rules_text(state.game)
    own, other = (
        seat["values"][0]["entries"][0]["value"] for seat in scene(state.view(0))["seats"]
    )
    assert (own, other) == (state.to_json()["variables"]["die[p1]"], "?")


def test_kibitzs_own_notes_are_in_no_json():
    text = """
    components:
      card:
        abilities: ability
        active_in: town
        kinds:
          mill: {copies: 2, ability: "after rest once a turn: coins += 1"}
          inn: {copies: 2, ability: "after rest first time each turn: coins += 1"}
    containers: {town: {type: row, per: player, start: card}}
    variables: {coins: {per: player}}
    actions: {rest: {pass: true}}
    flow: [turns: {actions: rest, limit: 2}]
    """
    state = written(text).start(0)
    assert any(each.internal for each in state.game.rules.variables.values())
    for seen in state.to_json(), state.view(0).to_json():
        assert list(seen["variables"]) == ["coins[p1]", "coins[p2]"]
        assert "state" not in str(seen["containers"])
