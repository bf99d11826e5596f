"""Undo: by consent, and only while nothing hidden has been shown."""

import pytest

from kibitz.server.history import MoveHistory
from server.conftest import moved
from support import written


def test_an_undo_needs_consent_and_shortens_the_log(host):
    first, second = host.seat_all(host.table("tic_tac_toe", None, None))
    assert first.table["undo"]["why_not"] == "You have made no move to take back."
    opening = first.turn
    first.move("a1")
    second.move("b2")
    first.at(2)
    assert first.ask("undo", move_count=1)["code"] == "stale"
    asked = first.do("undo", move_count=2)["undo"]["proposal"]
    assert (asked["by"], asked["to"], asked["waiting"]) == ("p1", 0, ["p2"])
    assert first.ask("vote", proposal=asked["id"], agree=True)["code"] == "not_now"
    second.ask("vote", proposal=asked["id"], agree=False)
    declined = first.until(lambda table: not table["undo"]["proposal"])
    assert (declined["move_count"], declined["notice"]) == (2, "Player 2 declined the undo.")

    again = first.do("undo", move_count=2)["undo"]["proposal"]
    assert second.ask("vote", proposal=asked["id"], agree=True)["code"] == "stale"
    second.ask("vote", proposal=again["id"], agree=True)
    assert first.at(0)["view"]["containers"]["board"]["cells"] == {}
    assert first.ask("move", turn=opening, move="c3")["code"] == "stale"
    first.move("c3")
    second.until(lambda table: "c3" in table["view"]["containers"]["board"]["cells"])
    assert [event["move"] for event in second.events] == ["", "c3"]


def test_a_move_ends_a_proposal(host):
    first, second = host.seat_all(host.table("tic_tac_toe", None, None, moves=["a1"]))
    asked = first.do("undo", move_count=1)["undo"]["proposal"]
    second.move("b2")
    assert second.ask("vote", proposal=asked["id"], agree=True)["code"] == "stale"


def test_a_note_stays_with_a_move_that_is_taken_back(host):
    first, second = host.seat_all(host.table("tic_tac_toe", None, None, moves=["a1", "b2"]))
    for number in range(3):
        first.do("note", number=number, text=f"On {number}")
    second.do("undo", move_count=2)
    first.do("vote", proposal=1, agree=True)
    second.at(1)
    second.move("c3")
    first.do("note", number=2, undos=0, text="Typed meanwhile")
    notes = first.do("note", number=2, undos=1, text="On the new move")["notes"]
    pinned = [(0, None), (1, None), (1, "b2"), (1, "b2"), (2, None)]
    assert [(note["number"], note.get("undone")) for note in notes] == pinned
    record = host.http.get(first.do("resign")["record"]).content
    token = host.http.post("/api/reviews", content=record).json()["token"]
    assert host.http.get(f"/api/reviews/{token}").json()["notes"] == notes


def test_a_note_does_not_tell_the_observer_what_an_undone_move_hid(start, rules_file):
    host = start(rules_file(CARDS))
    table = host.table("test", None, None, seed=1)
    player = host.join(table["seats"][0]["link"], "moves=1")
    move = next(each for each in player.table["request"]["moves"] if each.startswith("bury"))
    player.move(move)
    player.do("note", text="Hm.")
    player.do("undo", move_count=1)
    (note,) = host.join(table["observer"]).table["notes"]
    assert note["undone"].startswith("bury") and move.split()[1] not in note["undone"]


def test_bots_agree(host):
    (player,) = host.seat_all(host.table("tic_tac_toe", None, "rookie"))
    player.move("a1")
    player.at(2)
    assert player.do("undo", move_count=2)["move_count"] == 0


def test_there_is_no_undo_past_a_draw_from_the_deck(host):
    _, second = host.seat_all(host.table("jaipur", None, None, seed=1))
    assert not second.move("take diamond")["undo"]["possible"]
    refusal = second.ask("undo", move_count=1)
    assert refusal["reason"] == "Move 1 showed something hidden, so it cannot be taken back."


def test_a_game_with_secrets_allows_an_undo_of_open_moves(host):
    first, second = host.seat_all(host.table("kuhn_poker", None, None, moves=["pass", "bet"]))
    asked = first.do("undo", move_count=2)["undo"]["proposal"]
    second.ask("vote", proposal=asked["id"], agree=True)
    assert first.at(0)["waiting"] == ["p1"]


CARDS = """
components: {card: {each: {value: 1..6}}}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  pile: {type: pile}
  row: {type: row}
variables: {total: {max: 99}}
actions:
  count: {steps: [total += 1]}
  bury: {steps: [choose: it_ from hand, move: it_ to pile]}
  lay: {steps: [choose: it_ from hand, move: it_ to row]}
  draw: {steps: [deal: 1 from deck to my.hand]}
  flash: {steps: [reveal: hand, total += 1]}
  throw: {steps: [total += roll(6)]}
  mix: {steps: [shuffle: deck]}
  ask: {steps: [total += 1, if any(c.value == 6 for c in opponent.hand): end_turn]}
flow:
  - shuffle: deck
  - deal: 2 from deck to hand
  - turns: {actions: [count, bury, lay, draw, flash, throw, mix, ask], times: 2}
"""


@pytest.fixture(scope="module")
def cards():
    return written(CARDS)


def showed(game, action):
    state = game.start(1)
    move = next(move for move in state.moves() if move.startswith(action))
    return moved(MoveHistory(state), 0, state.read_move(move).answers).moves[0].showed


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        *((action, None) for action in ("count", "bury")),
        *((action, "showed something hidden") for action in ("lay", "draw", "flash", "ask")),
        *((action, "used chance") for action in ("throw", "mix")),
    ],
)
def test_what_a_move_showed(cards, action, expected):
    assert showed(cards, action) == expected


LAMP = """
components:
  card: {each: {value: 1..40}}
  lamp: {state: {lit: false}}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  pile: {type: pile}
  shelf: {type: row, start: lamp}
variables: {total: 0}
actions:
  go: [total += 1, %s]
flow:
  - shuffle: deck
  - deal: 1 from deck to hand
  - turns: {actions: [go], limit: 4}
"""


@pytest.mark.parametrize(
    "steps",
    [
        "if any(c.value % 2 == 0 for c in opponent.hand): shelf.lit = true",
        "if any(c.value % 2 == 0 for c in hand): shelf.lit = true",
        "if card_7 in opponent.hand: shelf.lit = true",  # an unlit lamp tells something too
        "as opponent: [if card_7 in hand: shelf.lit = true]",
        "if deck.top is card_7: eliminate(opponent)",
        "choose: c from hand, move: c to pile, if card_7 in deck: shelf.lit = true",
        "choose: c from hand, move: c to pile, if c.value % 2 == 0: shelf.lit = true",
    ],
)
def test_there_is_no_undo_once_a_secret_has_shown_through_the_table(steps):
    game = written(LAMP % steps)
    for state in map(game.start, range(6)):
        play = MoveHistory(state)
        while not play.moves or play.moves[-1].showed is None:
            assert play.state.seat == 0
            play = moved(play, 0, play.state.read_move(play.state.moves()[0]).answers)


def test_a_move_that_announces_a_value_has_shown_a_secret():
    game = written(CARDS.replace("[total += 1]", '["total += reveal(sum(hand.value))"]'))
    assert showed(game, "count") == "showed something hidden"
