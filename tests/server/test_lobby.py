"""Choosing a game, making a table, and rules that are edited meanwhile."""

import json
import shutil
import textwrap

import pytest

import kibitz
from kibitz.runtime.shelf import SHELF
from server.clients import socket_to

RACE = """
numbers: {goal: {value: 6, min: 2, why: Short.}}
components: {card: {table: cards.csv}}
containers: {row: {type: row, start: card}}
variables: {total: {per: player, max: 99}}
actions:
  step:
    steps:
      - total += sum(row.stride)
      - if total >= goal: win(me)
flow:
  - turns: [step]
"""


@pytest.fixture
def race(rules_file, tmp_path):
    (tmp_path / "cards.csv").write_text("name,stride\nBoots,1\n")
    return rules_file(RACE, "race")


def total(table):
    return table["view"]["variables"]["total[p1]"]


def test_the_lobby_offers_the_shelf_with_numbers_and_bots(host):
    lobby = host.http.get("/api/lobby").json()
    assert [game["id"] for game in lobby["games"]] == kibitz.games()
    assert not any(game["error"] for game in lobby["games"])
    game = host.http.get("/api/games/for_sale?players=3").json()
    assert (game["title"], game["players"]) == ("For Sale", [3, 4, 5, 6])
    assert "with your 18 coins" in game["text"]
    assert [(n["name"], n["value"]) for n in game["numbers"]] == [("purse", "18"), ("removed", "6")]
    assert len(game["bots"]) > 1 and all(bot["description"] for bot in game["bots"])


def test_each_person_gets_a_link_and_a_bot_none(host):
    seats = [{"name": "  <b>Host</b> "}, {"bot": "rookie"}]
    table = host.http.post("/api/tables", json={"game": "tic_tac_toe", "seats": seats}).json()
    assert [seat["name"] for seat in table["seats"]] == ["<b>Host</b>", "rookie"]
    assert table["seats"][1]["link"] is None
    links = [table["seats"][0]["link"], table["spectator"], table["observer"]]
    assert len(set(links)) == 3 and all(len(link) >= len("/t/") + 22 for link in links)
    roles = [(each.welcome["role"], each.welcome["seat"]) for each in map(host.join, links)]
    assert roles == [("player", "p1"), ("spectator", None), ("observer", None)]
    assert host.http.get("/api/lobby").json()["tables"][0] == table | {"connected": ["p1"]}


def test_numbers_a_position_and_moves_set_the_start(host):
    table = host.table("tic_tac_toe", None, None, numbers={"to_win": 2}, moves=["a1", "c3"])
    first, _ = host.seat_all(table)
    assert first.move("a2")["view"]["returns"] == [1, -1]
    table = host.table("tic_tac_toe", None, None, position="3/3/3 o")
    assert host.join(table["spectator"]).table["waiting"] == ["p2"]


@pytest.mark.parametrize(
    ("order", "status", "reason"),
    [
        ({"game": "tic_tac_to"}, 404, 'did you mean "tic_tac_toe"'),
        ({"game": str(SHELF / "go/go.grim")}, 404, "There is no game"),
        ({"game": "examples/quarry.py"}, 404, "There is no game"),
        ({"game": None}, 400, 'needs a "game"'),
        ({"seats": [{}]}, 422, "is for 2 players, not 1"),
        ({"seats": []}, 400, '"seats"'),
        ({"seats": [{}, {"bot": "cmd:true"}]}, 404, 'There is no bot "cmd:true"'),
        ({"seats": [{}, {"bot": "llm:model"}]}, 404, "There is no bot"),
        ({"seats": [{}, {"bot": "agent:folder"}]}, 404, "There is no bot"),
        ({"seats": [{}, {"bto": "rookie"}]}, 400, '"seats.1.bto"'),
        ({"seats": [{}, {"name": "x" * 41}]}, 413, "at most 40 characters"),
        ({"seats": [{}, {"name": "\x1b[2J"}]}, 400, "control characters"),
        ({"numbers": {"to_wn": 2}}, 422, 'did you mean "to_win"'),
        ({"numbers": {"to_win": "many"}}, 422, "to_win should be set to a number"),
        ({"numbers": {"card[Boots].stride": 2}}, 422, "cannot change a card"),
        ({"moves": ["a1", "a1"]}, 422, 'Move 2: "a1" is not legal'),
        ({"position": "9/9"}, 422, "position"),
    ],
)
def test_a_bad_order_is_refused_with_its_cause(host, order, status, reason):
    body = {"game": "tic_tac_toe", "seats": [{}, {}], **order}
    response = host.http.post("/api/tables", json=body)
    assert (response.status_code, reason in response.json()["reason"]) == (status, True), (
        response.text
    )


def test_running_tables_keep_their_rules_and_cards_even_across_a_restart(start, race, tmp_path):
    host = start(race)
    old = host.table("race", None, None)
    (tmp_path / "cards.csv").write_text("name,stride\nBoots,3\n")
    new = host.table("race", None, None)
    assert [total(host.seat_all(table)[0].move("step")) for table in (old, new)] == [1, 3]

    race.write_text(race.read_text().replace("total +=", "totl +="))
    (tmp_path / "cards.csv").unlink()
    host = start(race)
    listed = host.http.get("/api/lobby").json()
    assert "cards.csv" in listed["games"][0]["error"]
    assert [(each["status"], each["moves"]) for each in listed["tables"]] == [("playing", 1)] * 2
    for table, expected in zip(listed["tables"], (6, 2), strict=True):
        first, second = host.seat_all(table)
        second.move("step")
        assert total(first.move("step")) == expected


def test_an_edit_is_pushed_to_the_lobby_with_its_errors(start, race, tmp_path):
    host, sound = start(race), race.read_text()
    with socket_to(host.url, "/ws/lobby") as lobby:

        def error():
            (game,) = json.loads(lobby.recv(30))["games"]
            return error() if game["reading"] else game["error"]

        (game,) = json.loads(lobby.recv(30))["games"]
        assert (game["error"], [face["name"] for face in game["cover"]["faces"]]) == (
            None,
            ["Boots"],
        )
        race.write_text(sound.replace("total +=", "totl +="))
        shown = error()
        assert shown.startswith("race.grim:10:") and 'did you mean "total"' in shown
        assert str(tmp_path) not in shown
        assert host.order("race", None, None).json() == {"code": "rules", "reason": shown}
        race.write_text(sound.replace("value: 6", "value: 12"))
        assert error() is None
    assert host.join(host.table("race", None, None)["spectator"]).welcome["game"]["numbers"] == {
        "goal": "12"
    }


def test_a_python_game_has_its_text_and_moves(start, python_game):
    host = start(python_game)
    assert "ROUNDS" in [
        each["name"] for each in host.http.get("/api/games/quarry").json()["numbers"]
    ]
    table = host.table("quarry", None, "rookie", numbers={"ROUNDS": 1}, seed=3)
    player = host.join(table["seats"][0]["link"], "moves=1&scene=1")
    view = kibitz.load(python_game, numbers={"ROUNDS": 1}).start(3).view(0)
    assert player.table["view"]["text"] == view.to_json()["text"]
    assert player.table["request"]["moves"] == view.moves()
    assert player.play_on()["move_count"] == 4


def test_a_python_game_keeps_its_modules_and_data_and_takes_only_numbers(
    start, python_game, tmp_path
):
    game = shutil.copy(python_game, tmp_path / "dig.py")
    (tmp_path / "yields.txt").write_text("5")
    (tmp_path / "helper.py").write_text(
        "from pathlib import Path\n"
        "def read(name): return int((Path(__file__).parent / name).read_text())\n"
    )
    reading = 'import helper\nFILE = "yields.txt"\nSTONE_YIELD = helper.read(FILE)'
    game.write_text(game.read_text().replace("STONE_YIELD = 3", reading))
    host = start(game)
    assert (
        host.order("dig", None, None, numbers={"FILE": "x"}).json()["reason"].startswith("no num")
    )
    assert "to a number" in host.order("dig", None, None, numbers={"ROUNDS": '"x"'}).text
    table = host.table("dig", None, None)
    (tmp_path / "yields.txt").write_text("7")
    host = start(game)
    yields = [
        host.join(each["spectator"]).welcome["game"]["numbers"]["STONE_YIELD"]
        for each in (table, host.table("dig", None, None))
    ]
    assert yields == ["5", "7"]


def test_a_record_does_not_say_where_the_host_keeps_the_rules(start, race):
    host = start(race)
    path = host.table("race", None, None)["observer"].replace("/t/", "/api/tables/")
    host.http.post(f"{path}/close")
    record = host.http.get(f"{path}/record").text
    assert '"file":"race.grim"' in record and str(race.parent) not in record
    assert host.order(None, None, None, record=record).status_code == 201


def test_a_mistake_that_only_other_numbers_bring_out_stops_a_new_table(start, rules_file):
    text = """
    numbers: {bonus: 1}
    variables: {total: 0}
    procedures:
      spare: [total += bonus]
    actions:
      step: [total += 1]
    flow:
      - turns: {actions: [step], limit: 4}
    """
    host = start(rules_file(textwrap.dedent(text), "bonus"))
    wanted = {"game": "bonus", "seats": [{"name": "A"}, {"name": "B"}]}
    refused = host.http.post("/api/tables", json={**wanted, "numbers": {"bonus": 1.5}})
    assert refused.status_code == 422 and "a whole number is needed" in refused.text
    assert host.http.post("/api/tables", json={**wanted, "numbers": {"bonus": 2}}).is_success
