"""Giving a seat away, resigning, and rematches."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from kibitz.playtest.resigning import final_returns
from server.clients import token_of
from support import written

RACE = """
variables: {points: {per: player, max: 99}}
actions:
  score: [choose: n from 1 to 3, points += n]
  quit: [eliminate(me)]
flow:
  - turns: {actions: [score, quit], limit: 6}
scoring: {score: points}
"""


def lines_of(host, table):
    return [json.loads(line) for line in host.http.get(table["record"]).text.splitlines()]


def replayed(host, table, run, tmp_path, *more):
    (tmp_path / "game.jsonl").write_bytes(host.http.get(table["record"]).content)
    return run("replay", str(tmp_path / "game.jsonl"), *more)


def test_a_seat_given_away_leaves_its_old_link_nothing_and_keeps_its_notes_private(start):
    host = start("kuhn_poker")
    table = host.table("kuhn_poker", None, None, seed=1)
    old, other = host.seat_all(table)
    old.do("name", name="Ann")
    old.do("note", text="I hold the king")
    heard = len(old.frames)
    link = host.give(table, "p1", name="Bob")["seats"][0]["link"]
    assert link != old.link
    assert "given this seat" in old.receive()["reason"]
    with pytest.raises(ConnectionClosed, match="4403"):
        old.receive()
    assert len(old.frames) == heard + 1
    told = other.until(lambda table: table["notice"])
    assert told["notice"] == "The host gave Ann's seat to somebody else."
    assert (told["seats"][0]["name"], told["seats"][0]["connected"]) == ("Bob", False)
    assert token_of(link) not in "".join(other.frames)

    for restarted in (False, True):
        host = start("kuhn_poker") if restarted else host
        assert host.join(old.link).welcome["code"] == "not_found"
        for path in ("", "/qr", "/record"):
            assert host.http.get(f"/api/tables/{token_of(old.link)}{path}").status_code == 404
        new = host.join(link)
        assert new.table["request"] and new.table["notes"] == []
    new.move("pass")
    end = host.join(other.link).move("pass")
    assert end["notes"] == [{"number": 1, "seat": "p1", "text": "I hold the king", "author": "Ann"}]


def test_a_bot_takes_a_seat_and_gives_it_back_and_the_record_says_who_played(host, run, tmp_path):
    table = host.table("tic_tac_toe", None, None, seed=1)
    first, observer = host.join(table["seats"][0]["link"], "moves=1"), host.join(table["observer"])
    first.move("a1")
    assert host.give(table, "p2", bot="rookie")["seats"][1]["link"] is None
    assert first.at(2)["seats"][1]["bot"] == "rookie" and observer.panels_at(2)["search"]
    second = host.join(host.give(table, "p2", name="Cy")["seats"][1]["link"], "moves=1")
    first.move(min(first.table["request"]["moves"]))
    assert observer.panels_at(3)["search"] == []  # it would tell of a person's hand
    second.move(min(second.at(3)["request"]["moves"]))
    end = second.do("resign")
    header, *lines = lines_of(host, end)
    assert (header["seats"], header["people"]) == (["human"] * 2, ["Player 1", "Player 2"])
    assert [(e["number"], e["seats"][1], e["people"][1]) for e in lines if "seats" in e] == [
        (2, "bot:rookie", "rookie"),
        (3, "human", "Cy"),
    ]
    assert replayed(host, end, run, tmp_path).out.startswith("OK")


@pytest.mark.parametrize("public_url", [None, "https://games.example"])
def test_only_the_host_gives_seats_away(start, public_url):
    host = start("tic_tac_toe", public_url=public_url)
    table = host.table("tic_tac_toe", None, None)
    for link in (table["seats"][0]["link"], table["spectator"], table["observer"]):
        allowed, path = (
            link == table["observer"] and not public_url,
            f"/api/tables/{token_of(link)}",
        )
        answers = [
            host.stranger.post(f"{path}/seats/p2", json={}),
            host.stranger.post(f"{path}/timer", json={"seconds": 30}),
            host.stranger.get(path),
        ]
        assert [each.status_code for each in answers] == [200 if allowed else 403] * 3
    for seat, body, code in (("p3", {}, 404), ("p1", {"bot": "x"}, 404), ("p1", {"bto": ""}, 400)):
        assert host.http.post(f"{path}/seats/{seat}", json=body).status_code == code


def test_resigning_ends_a_game_of_two_with_a_record_that_replays(host, run, tmp_path):
    first, second = host.seat_all(host.table("tic_tac_toe", None, None, moves=["a1"]))
    end = first.do("resign")
    assert (end["status"], end["view"]["returns"]) == ("over", [-1, 1])
    assert [seat["resigned"] for seat in end["seats"]] == [True, False]
    assert second.ask("resign")["code"] == "not_now"
    *_, resigned, last = lines = lines_of(host, end)
    assert (lines[0]["version"], last["returns"]) == (2, [-1, 1])
    assert resigned == {"type": "resign", "number": 2, "seat": "p1"}
    shown = replayed(host, end, run, tmp_path, "--show")
    assert shown.code == 0 and "p2 wins" in shown.out and "p1 resigned after move 1" in shown.out
    record = host.http.get(end["record"]).text
    token = host.http.post("/api/reviews", content=record).json()["token"]
    for each in (token, token_of(end["review"])):
        assert host.http.get(f"/api/reviews/{each}/steps/1").json()["view"]["returns"] == [-1, 1]
    assert host.order(None, None, None, record=record).json()["code"] == "not_now"
    (tmp_path / "other.jsonl").write_text(record.replace("[-1.0,1.0]", "[1.0,-1.0]"))
    assert run("replay", str(tmp_path / "other.jsonl")).out.startswith("DIVERGED")


def test_with_more_players_a_bot_plays_on_and_cannot_win(start, rules_file, run, tmp_path):
    rules = rules_file(RACE, players=3)
    host = start(rules)
    table = host.table("test", None, None, None, moves=["score 3", "score 1", "score 1"])
    first, *_ = host.seat_all(table)
    now = first.do("resign")
    assert (now["status"], now["request"]) == ("playing", None)
    refused = host.http.post(f"/api/tables/{token_of(table['observer'])}/seats/p1", json={})
    assert "has resigned" in refused.json()["reason"]
    first.at(4)
    host = start(rules)
    first, second, third = host.seat_all(table)
    assert first.ask("undo", move_count=4)["reason"] == "You have resigned."
    second.move("score 1")
    end = third.move("score 2")
    assert (end["status"], end["view"]["returns"]) == ("over", [-1, -1, 1])
    assert lines_of(host, end)[-1]["returns"] == [-1, -1, 1]
    assert replayed(host, end, run, tmp_path, "--game", str(rules)).out.startswith("OK")


def test_the_game_ends_when_one_side_or_no_person_is_left(start, rules_file):
    teams = rules_file("sides: 2" + RACE, "teams", players=4)
    together = rules_file("sides: 1" + RACE, "together")
    host = start(rules_file(RACE, players=3), teams, together)

    def after(game, seats, *resigning, moves=()):
        table = host.table(game, *seats, moves=list(moves))
        for seat in resigning:
            now = host.join(table["seats"][seat]["link"]).do("resign")
        return now["view"]["returns"]

    assert after("test", [None] * 3, 1, 2) == [1, -1, -1]
    assert after("test", [None] * 3, 1, moves=["quit"]) == [-1, -1, 1]
    assert after("test", [None, "rookie", "rookie"], 0) == [-1, 1, 1]
    assert after("teams", [None] * 4, 1) is None
    assert after("teams", [None] * 4, 2, 1, 3) == [1, -1, -1, -1]
    assert after("teams", [None, None, None, "rookie"], 1) == [1, -1, 1, -1]
    assert after("together", [None, None], 1) is None
    assert after("together", [None, "rookie"], 0) == [-1, -1]


@pytest.mark.parametrize(
    ("scoring", "expected"),
    [
        ("score: points", [-1, -1, 1]),
        ('score: "9 - points", wins: lowest', [-1, -1, 1]),
        ("score: points, wins: lowest", [-1, 1, -1]),
        ("score: points, range: [0, 8]", [-1, -0.5, 0]),
    ],
)
def test_a_resigned_seat_s_win_goes_to_the_next_best(scoring, expected):
    state = written(RACE.replace("score: points", scoring), players=3).start(0)
    for points in (3, 1, 2) * 2:
        state = state.play(f"score {points}")
    assert final_returns(state, [0]) == expected


def test_a_rematch_takes_over_the_links_and_leaves_the_last_game_s_record(start, rules_file):
    rules = rules_file(RACE)
    host = start(rules)
    table = host.table("test", None, None, timer=600)
    first, second = host.seat_all(table)
    watcher = host.join(table["spectator"])
    first.do("name", name="Ann")
    assert first.ask("rematch")["code"] == "not_now"
    first.move("score 1")
    ends = [first.do("resign"), watcher.until(lambda table: table["record"])]
    record = host.http.get(ends[0]["record"]).text
    assert watcher.ask("rematch")["code"] == "forbidden"
    rules.write_text(rules.read_text().replace("1 to 3", "1 to 4"))
    first.do("rematch", rotate=True)
    assert second.until(lambda table: table["rematch"])["status"] == "over"
    second.do("rematch")

    for restarted in (False, True):
        host = start(rules) if restarted else host
        new, old = host.http.get("/api/lobby").json()["tables"]
        assert (old["rematch"], new["timer"]) == (new["id"], 600)
        assert new["draft"] != old["draft"] and new["observer"] == table["observer"]
        assert [(seat["name"], seat["link"]) for seat in new["seats"]] == [
            ("Player 1", second.link),
            ("Ann", first.link),
        ]
        again = host.join(second.link, "moves=1")
        assert again.welcome["seat"] == "p1" and "score 4" in again.table["request"]["moves"]
        assert again.welcome["previous"] == ends[1]["review"]
        assert new["draft"] in again.table["notice"]
        assert host.join(second.link, "rematches=0").table["status"] == "over"
        assert [host.stranger.get(end["record"]).text for end in ends] == [record] * 2
        assert host.stranger.get(f"/api/reviews/{token_of(old['review'])}").status_code == 200
        kept = host.stranger.get(f"/api/tables/{token_of(first.link)}/record")
        assert kept.json()["code"] == "not_now"

    rules.write_text("broken")
    again.do("resign")
    again.do("rematch")
    assert "rules are as before" in host.join(first.link).table["notice"]
    assert host.stranger.get(ends[0]["record"]).text == record


def test_a_newcomer_s_link_and_a_shared_review_open_no_other_game(host):
    table = host.table("tic_tac_toe", None, None)
    player = host.join(table["seats"][0]["link"])
    shared = f"/t/{token_of(player.do('resign')['review'])}"
    player.do("rematch")
    newcomer = host.give(table, "p2")["seats"][1]["link"]
    assert host.join(newcomer, "rematches=0").table["status"] == "playing"
    assert host.join(table["seats"][1]["link"], "rematches=0").welcome["code"] == "not_found"
    reviewer = host.join(shared)
    assert (reviewer.welcome["spectator"], reviewer.table["rematch"]) == (shared, False)


def test_only_the_host_starts_a_closed_table_again(host):
    table = host.table("tic_tac_toe", None, None)
    player, observer = host.join(table["seats"][0]["link"]), host.join(table["observer"])
    host.http.post(f"/api/tables/{token_of(table['observer'])}/close")
    assert player.ask("rematch")["code"] == "forbidden"
    observer.do("rematch")
    assert host.join(player.link).table["status"] == "playing"
