"""The turn timer, the times in records, and people who have gone."""

import json
import time

from server.clients import Relay, token_of


def test_a_bot_moves_for_whoever_runs_out_of_time_once_all_have_come(host):
    table = host.table("tic_tac_toe", None, None, timer=1)
    first = host.join(table["seats"][0]["link"])
    assert first.table["timer"] == {"seconds": 1, "left": {"p1": 1}, "running": False}
    second = host.join(table["seats"][1]["link"])
    assert second.table["timer"]["running"]
    assert second.at(1)["notice"] == "Player 1 ran out of time, so a bot moved."
    path = f"/api/tables/{token_of(table['observer'])}"
    assert host.http.post(f"{path}/timer", json={"seconds": 0}).status_code == 400
    assert host.http.post(f"{path}/timer", json={"seconds": None}).json()["timer"] is None
    second.until(lambda table: table["timer"] is None)
    host.http.post(f"{path}/close")
    resume = json.loads(host.http.get(f"{path}/record").text.splitlines()[2])
    assert (resume["number"], resume["seats"]) == (1, ["bot:rookie", "human"])


def test_the_time_that_is_left_survives_a_restart(start):
    host = start("tic_tac_toe")
    table = host.table("tic_tac_toe", None, None, timer=600)
    first, _ = host.seat_all(table)
    time.sleep(0.3)
    left = first.do("name", name="Ann")["timer"]["left"]["p1"]
    assert left < 600
    host = start("tic_tac_toe")
    paused = host.join(table["spectator"]).table["timer"]
    assert not paused["running"] and 0 < paused["left"]["p1"] <= left
    first = host.join(first.link)
    assert first.table["timer"]["running"]  # with no wait for a rival who has been here before
    assert first.move("a1")["timer"]["left"].keys() == {"p2"}


def test_a_record_has_each_move_s_time_which_replay_does_not_check(host, run, tmp_path):
    began = time.time()
    (player,) = host.seat_all(host.table("tic_tac_toe", None, "rookie"))
    header, *lines = map(json.loads, host.http.get(player.play_on()["record"]).text.splitlines())
    times = [line["time"] for line in lines if line["type"] in ("start", "move")]
    assert header["version"] == 1 and len(times) == player.table["move_count"] + 1
    assert times == sorted(times) and int(began) <= times[0] and times[-1] <= time.time() + 1
    changed = [header, *({**line, "time": "noon"} for line in lines)]
    (tmp_path / "game.jsonl").write_text("\n".join(map(json.dumps, changed)))
    assert run("replay", str(tmp_path / "game.jsonl")).out.startswith("OK")


def test_an_undo_does_not_wait_for_somebody_who_is_not_connected(host):
    table = host.table("tic_tac_toe", None, None, moves=["a1"])
    back = host.join(table["seats"][0]["link"]).do("undo", move_count=1)
    assert back["move_count"] == 0
    assert back["notice"] == "Player 1 took back move 1. Player 2 was not connected."


def test_a_connection_that_dies_silently_is_noticed_and_no_longer_holds_up_an_undo(start):
    host = start("tic_tac_toe", limits={"heartbeat": 0.2, "absence": 0.1})
    table = host.table("tic_tac_toe", None, None, moves=["a1"])
    first = host.join(table["seats"][0]["link"], "beat=1")
    with Relay(host.url) as relay:
        host.join(table["seats"][1]["link"], url=relay.url)
        assert first.do("undo", move_count=1)["undo"]["proposal"]["waiting"] == ["p2"]
        relay.fall_silent()
        assert not first.at(0)["seats"][1]["connected"]
    assert {"type": "beat", "seconds": 0.2} in map(json.loads, first.frames)
