"""Stored tables whose rules no longer play as they did."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

import kibitz
from kibitz.language.fixes import Fix
from server.stored import as_first_released, rows

BACKWARDS = """
variables: {total: 0}
actions: {add: [total += 1], quit: [eliminate(me)]}
flow:
  - turns: {actions: [add, quit], first: p3, next: me.previous, limit: 8}
"""
# In release 0.1.0, p3 had every turn from the fourth.
AS_IT_WAS = [(2, "add"), (1, "quit"), (0, "add"), *[(2, "add")] * 5]
RACE = """
variables: {total: {per: player, max: 20, start: 0}}
actions:
  walk: [total += 1]
  run: {when: total < 9, steps: [total += 2]}
flow:
  - turns: {actions: [walk, run], first: p1, limit: 5}
scoring: {score: total}
"""
MOVES = ["walk", "walk", "run", "walk", "walk"]


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def old_table(start, rules_file, data):
    """A new server, and a table that the first release stored with these moves."""

    def made(moves, status="playing"):
        rules = rules_file(BACKWARDS, players=3)
        table = start(rules).table("test", None, None, None)
        start.stop()
        then = kibitz.load(rules).rules.fingerprint
        as_first_released(data, fingerprint=then, moves=moves, status=status)
        stored = rows(data)
        return start(rules), table, stored

    return made


@pytest.fixture
def replayed(start, rules_file, data):
    """Changing a table's own copy of the rules stands for a later fix to the engine."""
    rules = rules_file(RACE)

    def after_a_fix(old, new):
        start.stop()
        (copy,) = data.glob("rules/*/*/test.grim")
        assert old in copy.read_text()
        copy.write_text(copy.read_text().replace(old, new))
        return start(rules)

    return start(rules), after_a_fix


def review_of(host, frame):
    return host.stranger.get(f"/api{frame['review']}".replace("review", "reviews")).json()


def test_an_unfinished_game_stops_before_the_difference_and_loses_nothing(old_table, start, data):
    host, table, (_, journal) = old_table(AS_IT_WAS[:6])
    first, *_ = clients = host.seat_all(table)
    for frame in (client.table for client in (*clients, host.join(table["observer"]))):
        assert (frame["status"], frame["move_count"], frame["waiting"]) == ("playing", 4, [])
        assert (frame["view"]["variables"]["total"], frame["request"]) == (3, None)
        assert "before move 5" in frame["notice"] and Fix.TURNS_BACKWARDS.value in frame["notice"]
        assert "it was p3's turn, and is now p1's" in frame["notice"]
    listed = host.http.get("/api/lobby").json()["tables"][0]
    assert listed["moves"] == 6 and Fix.TURNS_BACKWARDS.value in listed["notice"]
    attempts = {
        "move": {"turn": 4, "move": "add"},
        "undo": {"move_count": 4},
        "note": {"text": "x"},
    }
    assert [first.ask(kind, **keys)["code"] for kind, keys in attempts.items()] == ["not_now"] * 3

    closed = host.http.post(table["observer"].replace("/t/", "/api/tables/") + "/close").json()
    record = host.http.get(first.until(lambda frame: frame["record"])["record"]).text
    going_on = host.seat_all(host.table(None, None, None, None, record=record))[0]
    assert (closed["moves"], going_on.move("add")["move_count"]) == (6, 5)
    start.stop()
    assert rows(data)[1][:6] == journal


def test_a_finished_game_is_reviewed_up_to_the_difference(old_table, start, data):
    host, table, stored = old_table(AS_IT_WAS, "over")
    frame = host.join(table["spectator"]).table
    assert (frame["status"], frame["move_count"], frame["view"]["returns"]) == ("closed", 4, None)
    review = review_of(host, frame)
    assert [event["move"] for event in review["events"]] == ["", "add", "quit", "add", "add"]
    assert Fix.TURNS_BACKWARDS.value in review["remarks"][0]
    assert review["remarks"][1].count('p3 played "add"') == 4
    assert host.http.get("/api/lobby").json()["tables"][0]["status"] == "over"
    start.stop()
    assert rows(data) == stored


def test_an_old_game_that_cannot_be_checked_says_so_everywhere_and_goes_on(old_table, start):
    host, table, _ = old_table(AS_IT_WAS[:1])
    frame = host.seat_all(table)[1].move("add")
    assert Fix.TURNS_BACKWARDS.value in frame["notice"] and "may differ" in frame["notice"]
    host.http.post(table["observer"].replace("/t/", "/api/tables/") + "/close")
    frame = (host := start("tic_tac_toe")).join(table["spectator"]).table
    assert frame["move_count"] == 2 and "may differ" in frame["notice"]
    assert "may differ" in review_of(host, frame)["remarks"][0]
    assert "may differ" in host.http.get(frame["record"]).text


@pytest.mark.parametrize(
    ("moves", "status", "shown", "why"),
    [
        ([(2, "add"), (1, "leap"), (0, "add")], "playing", 1, "what p2 played is no longer legal"),
        ([(2, "add"), (1, "add")], "over", 1, "it no longer ends the game"),
        ([(2 - n % 3, "add") for n in range(8)], "playing", 7, "it now ends the game"),
    ],
)
def test_what_an_old_journal_can_show_is_found(old_table, moves, status, shown, why):
    host, table, _ = old_table(moves, status)
    frame = host.join(table["spectator"]).table
    assert frame["move_count"] == shown and why in frame["notice"] and "leap" not in str(frame)


@pytest.mark.parametrize(
    ("old", "new", "shown", "why"),
    [
        ("total += 2", "total += 3", 2, "it now leaves other pieces or values"),
        ("total += 2", "total += 30", 2, "the rule at test.grim:6 now fails"),
        ("total < 9", "total < 1", 2, "what p1 played is no longer legal"),
        ("first: p1", "first: p2", 0, "it was p1's turn, and is now p2's"),
        ("limit: 5", "limit: 4", 3, "it now ends the game"),
        ("score: total", "score: 0 - total", 4, "it now gives another result"),
    ],
)
def test_a_new_journal_shows_the_very_first_difference(replayed, old, new, shown, why):
    host, after_a_fix = replayed
    table = host.table("test", None, None, moves=MOVES)
    frame = after_a_fix(old, new).join(table["spectator"]).table
    assert (frame["status"], frame["move_count"]) == ("closed", shown)
    assert f"before move {shown + 1}" in frame["notice"] and why in frame["notice"]


def test_the_stored_hashes_are_the_record_s(replayed, start, data):
    host, _ = replayed
    frame = host.join(host.table("test", None, None, moves=MOVES)["spectator"]).table
    lines = map(json.loads, host.http.get(frame["record"]).text.splitlines())
    start.stop()
    stored = [json.loads(entry)["outcome"]["hash"] for *_, entry in rows(data)[1]]
    assert stored == [line["hash"] for line in lines if "hash" in line] and len(set(stored)) == 6


def test_a_difference_in_moves_that_were_taken_back_does_not_stop_the_game(replayed):
    host, after_a_fix = replayed
    table = host.table("test", None, None, moves=MOVES[:4])
    first, second = host.seat_all(table)
    second.do("vote", proposal=first.do("undo", move_count=4)["undo"]["proposal"]["id"], agree=True)
    first.at(2)
    first.move("walk")
    turn = second.at(3)["request"]["turn"]
    _, second = after_a_fix("total += 2", "total += 3").seat_all(table)
    assert "Every move so far plays as it did" in second.table["notice"] and second.turn == turn
    assert second.move("run")["view"]["scores"] == [2, 4]


@pytest.mark.parametrize(
    ("old", "new", "said", "for_host"),
    [
        ("total += 2]}", "totl += 2]}  # private", "no longer load: test.grim:6", "# private"),
        ("start: 0", "start: 1", "set-up is no longer as it was", "set-up"),
    ],
)
def test_a_table_with_nothing_to_show_says_why_and_gives_up_its_moves_once_closed(
    replayed, old, new, said, for_host
):
    host, after_a_fix = replayed
    table = host.table("test", None, None, moves=MOVES[:3])
    host.join(table["observer"]).ask("note", text="too slow")
    host = after_a_fix(old, new)
    player = host.join(table["seats"][0]["link"])
    assert said in player.welcome["reason"]
    assert not any(word in player.welcome["reason"] for word in ("private", "walk", "too slow"))
    with pytest.raises(ConnectionClosed, match="4422"):
        player.receive()
    assert for_host in host.http.get("/api/lobby").json()["tables"][0]["notice"]
    token = table["observer"].removeprefix("/t/")
    assert host.http.post(f"/api/tables/{token}/close").json()["moves"] == 3
    reason = host.stranger.get(f"/api/reviews/{token}").json()["reason"]
    assert 'p2 played "walk"; p1 played "run"; observer noted "too slow"' in reason
    assert "private" not in reason


def test_a_stored_table_opens_from_a_position_that_a_new_one_may_not_have(start, data):
    possible, impossible = (f"4k3/8/8/8/8/8/8/{rank} w - - 0 1" for rank in ("K2R4", "K3R3"))
    host = start("chess")
    assert host.order("chess", None, None, position=impossible).json()["code"] == "rules"
    table = host.table("chess", None, None, position=possible)
    start.stop()
    as_first_released(data, position=impossible)
    cells = start("chess").join(table["spectator"]).table["view"]["containers"]["board"]["cells"]
    assert cells.keys() == {"a1", "e1", "e8"}
