"""Moves, half-made moves, sealed choices, bots and notes."""

import itertools
import json
import runpy
import threading
import time
from pathlib import Path

import pytest

from kibitz.seats.personalities import PersonalitySeat
from support import after, shelf


def test_a_move_is_acknowledged_and_then_pushed_to_everybody(host):
    table = host.table("tic_tac_toe", None, None)
    first, second = host.seat_all(table)
    watching = host.join(table["spectator"])
    assert first.ask("move", turn=first.turn, move="B2")["type"] == "ack"
    assert first.table["move_count"] == 0
    for client in (first, second, watching):
        assert client.at(1)["waiting"] == ["p2"]
        assert client.table["events"]["from"] == 1
        assert [(e["number"], e["move"]) for e in client.events] == [(0, ""), (1, "b2")]
    assert [bool(each.table["request"]) for each in (first, second, watching)] == [0, 1, 0]


def test_refusals_give_the_reason_and_change_nothing(host):
    table = host.table("tic_tac_toe", None, None)
    first, second = host.seat_all(table)
    watching, old = host.join(table["spectator"]), first.turn
    first.move("b2")
    turn = second.turn
    for client, message, code, reason in [
        (second, {"type": "move", "turn": turn, "move": "b2"}, "illegal", "The legal moves are"),
        (second, {"type": "answer", "turn": turn, "answers": [-1]}, "illegal", "legal answers"),
        (second, {"type": "answer", "turn": turn, "answers": [0, 1]}, "illegal", "finished after"),
        (first, {"type": "move", "turn": turn, "move": "a1"}, "not_now", "not your turn"),
        (first, {"type": "move", "turn": old, "move": "a1"}, "stale", "moved on"),
        (watching, {"type": "move", "turn": turn, "move": "a1"}, "forbidden", "spectator"),
        (watching, {"type": "note", "text": "hi"}, "forbidden", "spectator"),
        (second, {"type": "move", "move": "a1"}, "malformed", '"turn"'),
        (second, {"type": "answer", "turn": turn, "answers": [True]}, "malformed", "integer"),
        (second, {"type": "shout"}, "malformed", "shout"),
        (second, {"type": "note", "text": " "}, "malformed", "blank"),
        (second, {"type": "note", "text": "x", "number": 3}, "not_found", "from 0 to 2"),
    ]:
        reply = client.send({"id": "it", **message})
        assert (reply["type"], reply["id"], reply["code"]) == ("refused", "it", code)
        assert reason in reply["reason"]
    for junk in ("", "[1", "null", "[" * 5000, b"\xff", '{"type":"name","name":"\\ud800"}'):
        assert second.send(junk)["code"] == "malformed"
    assert second.move("a1")["move_count"] == 2


def test_a_half_made_move_is_private_and_can_be_backed_out(host):
    first, second = host.seat_all(host.table("skirmish", None, None))
    opening, heard = first.table["request"], len(second.frames)
    march = next(each["answer"] for each in opening["answers"] if each["name"] == "march:d2")
    begun = first.do("answer", turn=first.turn, answers=[march])["request"]
    assert (begun["draft"], begun["so_far"], first.table["move_count"]) == ([march], "march d2", 0)
    assert first.do("answer", turn=first.turn, answers=[])["request"] == opening
    first.do("answer", turn=first.turn, answers=[march, begun["answers"][0]["answer"]])
    second.at(1)
    assert len(second.frames) == heard + 1 and second.events[1]["move"].startswith("d2-")


def test_the_page_gets_a_scene_of_its_picks(host):
    first, second = host.seat_all(host.table("skirmish", None, None), "scene=1")
    assert first.welcome["kit"] and not second.table["scene"]["ask"]
    thing = next(iter(first.table["scene"]["ask"]["things"]))
    assert first.do("draft", turn=first.turn, picks=[thing])["scene"]["ask"]["picks"] == [thing]
    assert first.move("halt")["move_count"] == 1


@pytest.fixture(scope="module")
def first_sale():
    state = shelf("for_sale").start(5)
    while state.view(state.seat).question["name"] != "sell":
        state = state.play("pass")
    return state


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_sealed_choices_come_in_any_order_and_are_shown_together(host, first_sale, order):
    count, hands = first_sale.move_count, first_sale.to_json()["containers"]
    sales = [f"sell {hands[f'hand[p{n}]']['pieces'][-1]['kind']}" for n in (1, 2, 3)]
    table = host.table("for_sale", None, None, None, seed=5, moves=first_sale.history)
    clients = host.seat_all(table, "moves=1&scene=1")
    turns = [client.turn for client in clients]
    assert all(sale in c.table["request"]["moves"] for sale, c in zip(sales, clients, strict=True))
    for done, seat in enumerate(order[:-1], 1):
        seen = clients[seat].do("move", turn=turns[seat], move=sales[seat])
        assert (seen["move_count"], seen["sealed"], seen["request"]) == (count, sales[seat], None)
        assert not seen["scene"]["ask"]
        assert seen["waiting"] == [f"p{n + 1}" for n in sorted(order[done:])]
    clients[order[-1]].do("move", turn=turns[order[-1]], move=sales[order[-1]])
    for seat, client in enumerate(clients):
        expected = after(first_sale, *sales).view(seat).to_json()
        assert client.at(count + 3)["view"]["containers"] == expected["containers"]
        assert client.table["events"]["from"] == count + 1
        assert [e["move"] for e in client.events] == [e["move"] for e in expected["events"]]


def test_a_sealed_choice_can_be_taken_back_until_it_is_shown(host, first_sale):
    table = host.table("for_sale", None, "rookie", None, seed=5, moves=first_sale.history)
    first, third = host.seat_all(table, "moves=1")
    turn, (one, other, *_) = third.turn, third.table["request"]["moves"]
    third.ask("move", turn=turn, move=one)
    assert third.ask("undo", move_count=first_sale.move_count)["type"] == "ack"
    assert third.ask("move", turn=turn, move=one)["code"] == "stale"
    third.until(lambda table: table["request"] and table["request"]["turn"] != turn)
    third.move(other)
    first.move(first.table["request"]["moves"][0])
    third.at(first_sale.move_count + 3)
    assert third.events[-1]["move"] == other


def test_notes_are_private_until_the_end(host):
    table = host.table("tic_tac_toe", None, None, moves=["a1", "b1", "a2", "b2"])
    first, second = host.seat_all(table)
    observer, heard = host.join(table["observer"]), len(second.frames)
    own = {"number": 4, "seat": "p1", "text": "<i>too easy</i>\nreally"}
    assert first.do("note", text=own["text"])["notes"] == [own]
    observer.ask("note", text="slow start", number=1)
    assert len(observer.until(lambda table: len(table["notes"]) == 2)["notes"]) == 2
    assert first.do("name", name="Host")["notes"] == [own]
    assert second.until(lambda table: table["seats"][0]["name"] == "Host")["notes"] == []
    assert len(second.frames) == heard + 1
    first.move("a3")
    assert second.at(5)["notes"] == [own, {"number": 1, "seat": "observer", "text": "slow start"}]


def test_a_thinking_bot_holds_up_nobody_and_is_replaced_when_late(start, patchable):
    released, usual = threading.Event(), PersonalitySeat.choose_many

    def slow(seat, views):
        if seat.spec == "bot:master":
            released.wait(60)
        return usual(seat, views)

    patchable.setattr(PersonalitySeat, "choose_many", slow)
    host = start("tic_tac_toe", limits={"thinking": 0.5})
    player = host.join(host.table("tic_tac_toe", "master", None)["seats"][1]["link"])
    other, _ = host.seat_all(host.table("tic_tac_toe", None, None))
    assert other.move("a1")["move_count"] == 1
    assert "master thought for more than 0.5 s" in player.at(1)["notice"]
    assert [player.table["seats"][0][key] for key in ("name", "bot")] == [
        "natural for master",
        "natural",
    ]
    end = player.play_on()
    released.set()
    lines = [json.loads(line) for line in host.http.get(end["record"]).text.splitlines()]
    seated = [(line["type"], line["seats"][0]) for line in lines if "seats" in line]
    assert seated == [("header", "bot:master"), ("resume", "bot:natural")]
    assert host.http.post("/api/reviews", content=host.http.get(end["record"]).text).is_success


def test_a_bot_that_fails_is_replaced(start, patchable):
    def broken(seat, views):
        raise ValueError("a secret")

    patchable.setattr(PersonalitySeat, "choose_many", broken)
    host = start("tic_tac_toe")
    player = host.join(host.table("tic_tac_toe", "rookie", None)["seats"][1]["link"])
    assert "rookie failed, so a weaker bot" in player.until(lambda t: t["notice"])["notice"]
    assert player.play_on()["status"] == "over" and "a secret" not in "".join(player.frames)


def test_bots_keep_to_the_pace(start):
    host = start("tic_tac_toe", pace=0.2)
    player = host.join(host.table("tic_tac_toe", "rookie", None)["seats"][1]["link"], "moves=1")
    move, began = player.at(1)["request"]["moves"][0], time.monotonic()
    player.move(move)
    player.at(3)
    assert time.monotonic() - began >= 0.2


def test_a_rule_that_fails_names_its_line_and_no_secret(start, rules_file):
    rules = """
    variables: {total: {max: 2}}
    actions:
      add: {when: total < 2, steps: [total += 1]}
      burst: {when: total == 0, steps: ["total += 2 + roll(6)"]}
    flow:
      - turns: [add, burst]
    """
    host = start(rules_file(rules))
    first, second = host.seat_all(host.table("test", None, None, seed=987654321))
    reply = first.ask("move", turn=first.turn, move="burst")
    assert reply["code"] == "rules" and "test.grim:6" in reply["reason"]
    first.move("add")
    stuck = second.move("add")
    assert "the game is stuck" in stuck["notice"] and stuck["waiting"] == []
    assert "987654321" not in "".join(first.frames + second.frames)


def test_the_example_bot_plays_a_seat(host, capsys):
    table = host.table("leduc_poker", None, "rookie")
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/remote_bot.py"))
    example["main"](host.url + table["seats"][0]["link"])
    end = host.join(table["spectator"]).table
    assert end["status"] == "over"
    assert capsys.readouterr().out.startswith(f"Over after {end['move_count']} moves")
