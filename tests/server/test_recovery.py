"""Dropped, repeated and reordered messages, and a server that is killed."""

import json
import os
import random
import sqlite3

import pytest

import kibitz
from kibitz.server.database import FILE, VERSION, Database
from server.clients import serving
from support import shelf

SEED = 11
AUCTION = """
variables: {purse: {per: player, max: 9999}}
flow:
  - repeat:
      times: 50
      steps:
        - simultaneous:
            - choose: bid from 1 to 9
            - purse += bid + roll(6)
scoring: {score: purse}
"""


class Flaky:
    """A player on a bad line. It sends each move until that is answered, and old ones at random."""

    def __init__(self, host, link, chooser):
        self.link, self.chooser, self.sent, self.acknowledged = link, chooser, [], set()
        self.connect(host)

    def connect(self, host):
        self.host, self.client = host, host.join(self.link, "moves=1")

    def blurt(self):
        """Sends a move, and does not wait to hear what became of it."""
        request = self.client.table["request"]
        move = self.chooser.choice(request["moves"])
        message = {"type": "move", "id": len(self.sent), "turn": request["turn"], "move": move}
        self.sent.append(message)
        if self.chooser.random() < 0.8:
            self.client.socket.send(json.dumps(message))
        return message

    def insist(self):
        """The last move again, among late copies of earlier ones and a rival to one of them."""
        late = self.chooser.choices(self.sent, k=2)
        rivals = [{**self.chooser.choice(self.sent[:-1]), "id": "new"}] if self.sent[:-1] else []
        burst = [self.sent[-1], *late, *rivals]
        self.chooser.shuffle(burst)
        for message in burst:
            self.client.socket.send(json.dumps(message))
        for message in burst:
            reply = self.client.reply()
            assert reply["id"] == message["id"]
            if message["id"] == "new":
                assert reply["code"] in ("stale", "not_now")
            else:
                assert reply["type"] == "ack", reply
                self.acknowledged.add(message["id"])


def one_round(players, chooser, interrupt):
    """Everybody who is asked moves at once; then the line fails. Gives whether anybody was."""
    asked = [player for player in players if player.client.table["request"]]
    chooser.shuffle(asked)
    for player in asked:
        player.blurt()
    host = interrupt()
    for player in asked:
        player.client.socket.socket.close()
        player.connect(host)
    for player in asked:
        player.insist()
    for player in players:
        player.client.close()
        player.connect(host)
    return bool(asked)


def check(host, table, players, game):
    """Each move is in the record once, and each client ends on its seat's view."""
    views = [player.client.table["view"] for player in players]
    token = table["observer"].removeprefix("/t/")
    host.http.post(f"/api/tables/{token}/close")
    lines = map(json.loads, host.http.get(f"/api/tables/{token}/record").text.splitlines())
    moves, state = [line for line in lines if line["type"] == "move"], game.start(SEED)
    for line in moves:
        state = state.play(line["move"])
    assert moves
    for seat, player in enumerate(players):
        own = [line["move"] for line in moves if line["seat"] == f"p{seat + 1}"]
        assert own == [message["move"] for message in player.sent]
        assert player.acknowledged == set(range(len(own)))
        expected = state.view(seat).to_json()
        assert [e["happened"] for e in player.client.events] == [
            e["happened"] for e in expected.pop("events")
        ]
        del expected["question"]
        assert {**views[seat], "to_move": 0} == {**expected, "to_move": 0}


def test_a_bad_line_loses_nothing_and_repeats_nothing(host, shelf_game):
    name, seats = shelf_game
    table, chooser = host.table(name, *seats, seed=SEED), random.Random(name)
    players = [Flaky(host, seat["link"], chooser) for seat in table["seats"]]
    for _ in range(6):
        one_round(players, chooser, lambda: host)
    check(host, table, players, shelf(name))


def test_after_kill_9_play_goes_on_with_nothing_lost(rules_file, tmp_path):
    rules, chooser = rules_file(AUCTION, players=3), random.Random(1)
    arguments = rules, "--data", tmp_path / "data"
    with serving(*arguments) as (process, host):
        table = host.table("test", None, None, None, seed=SEED)
        players = [Flaky(host, seat["link"], chooser) for seat in table["seats"]]
        for _ in range(3):
            one_round(players, chooser, lambda: host)
        # One sealed choice and a note are acknowledged, and the other choices are on their way.
        players[2].blurt()
        players[2].connect(host)
        players[2].insist()
        assert players[2].client.ask("note", text="safe?")["type"] == "ack"
        players[0].blurt()
        process.kill()
        process.wait()
    with serving(*arguments) as (_, again):
        assert again.token == host.token
        for player in players:
            player.connect(again)
        kept = players[2].client.table
        assert (kept["move_count"], kept["sealed"]) == (9, players[2].sent[-1]["move"])
        assert [note["text"] for note in kept["notes"]] == ["safe?"]
        for player in (players[2], players[0]):
            player.insist()
            player.connect(again)
        for _ in range(3):
            one_round(players, chooser, lambda: again)
        assert players[0].client.table["move_count"] == 18
        check(again, table, players, kibitz.load(rules))


def test_an_undo_under_way_and_a_bot_s_turn_outlive_a_restart(start):
    host = start("tic_tac_toe", pace=60)
    people = host.table("tic_tac_toe", None, None, moves=["a1", "b2"])
    asked = host.seat_all(people)[0].do("undo", move_count=2)["undo"]["proposal"]
    mixed = host.table("tic_tac_toe", None, "rookie")
    host.seat_all(mixed)[0].move("a1")
    host = start("tic_tac_toe")
    assert host.seat_all(people)[1].do("vote", proposal=asked["id"], agree=True)["move_count"] == 0
    assert host.seat_all(mixed)[0].at(2)["waiting"] == ["p1"]


def test_a_move_that_cannot_be_stored_is_refused_and_not_made(start, monkeypatch):
    host = start("tic_tac_toe")
    table = host.table("tic_tac_toe", None, None)
    first, _ = host.seat_all(table)
    message = {"type": "move", "id": 1, "turn": first.turn, "move": "a1"}
    with monkeypatch.context() as patch:
        patch.setattr(Database, "_commit", lambda *_: "database or disk is full")
        reply = first.send(message)
    assert reply["code"] == "failed" and "disk is full" in reply["reason"]
    assert host.join(table["spectator"]).table["move_count"] == 0
    assert first.send(message)["type"] == "ack"
    assert first.at(1)["waiting"] == ["p2"]


def test_the_database_has_a_version_and_one_owner(tmp_path):
    Database(tmp_path).close()
    store = Database(tmp_path)
    with pytest.raises(kibitz.KibitzError, match="another server is using it"):
        Database(tmp_path)
    store.close()
    db = sqlite3.connect(tmp_path / FILE)
    assert db.execute("PRAGMA user_version").fetchone() == (VERSION,)
    db.execute(f"PRAGMA user_version = {VERSION + 1}")
    db.close()
    with pytest.raises(kibitz.KibitzError, match=f"schema version {VERSION + 1}"):
        Database(tmp_path)
    (tmp_path / FILE).write_text("not a database, but long enough to be taken for a header " * 9)
    with pytest.raises(kibitz.KibitzError, match="not a database"):
        Database(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="elsewhere there is no gentle SIGTERM")
def test_sigterm_leaves_the_whole_database_in_one_file(tmp_path):
    with serving("tic_tac_toe", "--data", tmp_path) as (process, host):
        host.table("tic_tac_toe", None, None)
        process.terminate()
        assert process.wait() == 130
    assert [path.name for path in tmp_path.glob("tables.*")] == ["tables.sqlite"]
