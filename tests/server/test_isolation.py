"""Nothing that a game or its compiling does may hold up another table.

The slow game here never ends by itself, so a table that waited for it would fail the test.
"""

import json
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kibitz import KibitzError
from kibitz.server import pools, processes
from server.clients import WAIT, serving

GAME = '''
"""Whoever makes the twentieth move wins."""
import ctypes, json, os, random, socket

PERFECT_INFORMATION = True


def hold():
    """Tells the test that it has begun, and waits until the test hangs up."""
    with socket.create_connection(("127.0.0.1", int("@PORT"))) as test:
        @WAIT


def initial_state(rng, setup): return {"made": 0, "luck": 0}
def to_move(state): return f"p{state['made'] % 2 + 1}"
def legal_actions(state): return @MOVES
def is_terminal(state): return state["made"] == 20
def observation(state, seat): return state
def serialize(state): return json.dumps(state)
def render(state, seat): return str(state)
def scores(state): return {"p1": 0, "p2": int(is_terminal(state))}


def apply(state, action, rng):
    if action == "slow":
        hold()
    while action == "for ever":
        sum(range(10**12))
    if action == "crash":
        os._exit(1)
    return {"made": state["made"] + 1, "luck": random.random() if action == "gamble" else 0}
'''
SLEEPING = "test.recv(1)"
HOLDING_THE_LOCK = "ctypes.PyDLL(None).read(test.fileno(), ctypes.create_string_buffer(1), 1)"
BILLION = """
components: {card: {each: {v: 1..60}}}
containers: {deck: {type: draw_pile, start: card}, hand: {type: hand}, discard: {type: row}}
actions:
  drop: [choose: 1 or more cs from hand, move: cs to discard]
flow:
  - shuffle: deck
  - deal: 30 from deck to hand
  - turns: {actions: [drop], limit: 2}
"""


@pytest.fixture
def gate():
    """`accept` returns once a game is held, and closing what it gives lets the game go on."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.settimeout(WAIT)
        yield listening


@pytest.fixture
def slow_game(gate, tmp_path):
    def write(moves=("quick", "slow", "for ever", "crash"), wait=SLEEPING, more=""):
        text = GAME.replace("@PORT", str(gate.getsockname()[1])).replace("@WAIT", wait)
        (tmp_path / "slow.py").write_text(text.replace("@MOVES", repr(list(moves))) + more)
        return tmp_path / "slow.py"

    return write


def all_else_goes_on(host):
    assert len(host.http.get("/api/lobby").json()["games"]) == 2
    (player,) = host.seat_all(host.table("kuhn_poker", None, "rookie"))
    assert host.http.get(player.play_on()["record"]).status_code == 200


def send_move(client, move):
    client.socket.send(json.dumps({"type": "move", "turn": client.turn, "move": move}))


@pytest.mark.skipif(os.name != "posix", reason="it holds the lock through the C library")
@pytest.mark.parametrize(("wait", "forks"), [(SLEEPING, False), (HOLDING_THE_LOCK, True)])
def test_a_slow_move_holds_up_no_other_table_even_of_its_own_game(
    start, slow_game, gate, monkeypatch, wait, forks
):
    monkeypatch.setattr(processes, "_FORKS", forks and processes._FORKS)
    host = start(slow_game(wait=wait), "kuhn_poker")
    (held, _), (first, second) = (host.seat_all(host.table("slow", None, None)) for _ in "ab")
    first.move("quick")
    send_move(held, "slow")
    with gate.accept()[0]:
        all_else_goes_on(host)
        assert second.move("quick")["move_count"] == 2
        assert host.seat_all(host.table("slow", None, None))[0].move("quick")["move_count"] == 1
    assert held.reply()["type"] == "ack" and held.at(1)["waiting"] == ["p2"]  # made only once


def test_a_move_that_never_ends_or_crashes_is_refused_and_the_table_goes_on(start, slow_game):
    host = start(slow_game(), limits={"rules": 3})
    first, second = host.seat_all(host.table("slow", None, None))
    assert "more than 3 s" in first.ask("move", turn=first.turn, move="for ever")["reason"]
    first.move("quick")
    assert "crashed" in second.ask("move", turn=second.turn, move="crash")["reason"]
    assert second.move("quick")["move_count"] == 2


def test_a_slow_game_s_bot_starves_no_other_game_s(start, slow_game, gate):
    host = start(slow_game(["slow"]), "kuhn_poker")
    assert len(host.http.get("/api/games/slow").json()["bots"]) == 4
    for _ in range(6):
        host.seat_all(host.table("slow", "master", None))
    with gate.accept()[0]:
        all_else_goes_on(host)


def test_a_slow_draft_holds_up_neither_the_lobby_nor_a_start_and_gives_way_to_the_next(
    start, slow_game, gate
):
    host = start(slow_game(), "kuhn_poker")
    running = host.table("slow", None, None)
    slow_game(more="hold()")
    with gate.accept()[0] as held, ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(host.http.get, "/api/games/slow")
        all_else_goes_on(host)
        assert host.seat_all(running)[0].move("quick")["move_count"] == 1
        assert host.http.get("/api/lobby").json()["games"][0]["reading"]
        slow_game(more='TITLE = "Mended"')
        assert waiting.result().json()["title"] == "Mended"
        assert not held.recv(1)  # its process was ended


def test_a_module_that_never_loads_is_a_mistake(start, slow_game):
    with pytest.raises(KibitzError, match=r"slow\.py took more than 2 s to load"):
        start(slow_game(more="hold()"), limits={"loading": 2})


def test_a_table_s_own_compile_holds_up_no_other_table_s_start(start, slow_game, gate):
    host = start(slow_game(more="WAITS = 0\nif WAITS: hold()"), "kuhn_poker")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(host.order, "slow", None, None, numbers={"WAITS": 1})
        with gate.accept()[0]:
            all_else_goes_on(host)
            assert host.order("slow", None, None).status_code == 201
        assert waiting.result().status_code == 201


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker ends at its job's limit")
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_worker_outlives_the_server(slow_game, gate, tmp_path, ending):
    with serving(slow_game(wait=HOLDING_THE_LOCK), "--data", tmp_path / "data") as (server, host):
        send_move(host.seat_all(host.table("slow", None, None))[0], "slow")
        with gate.accept()[0] as held:
            held.settimeout(WAIT)
            getattr(server, ending)()
            assert not held.recv(1)
        assert b"Traceback" not in server.communicate(timeout=WAIT)[1]


def test_a_table_goes_on_after_its_process_has_made_room_for_others(start, monkeypatch):
    monkeypatch.setattr(pools, "_MOST_PROCESSES", 1)
    host = start("tic_tac_toe")
    tables = [host.table("tic_tac_toe", None, None, numbers={"to_win": n}) for n in (2, 3)]
    seats = [host.seat_all(table) for table in tables]
    for number, move in enumerate(["a1", "c3", "a2"]):
        ends = [clients[number % 2].move(move) for clients in seats]
    assert [end["status"] for end in ends] == ["over", "playing"]


def test_a_module_that_does_not_repeat_itself_is_told_so(start, slow_game):
    host = start(slow_game(["gamble"]))
    (player,) = host.seat_all(host.table("slow", None, "rookie"))
    player.move("gamble")
    assert "`kibitz check` says where" in player.until(lambda table: table["notice"])["notice"]


def test_a_game_with_a_billion_moves_is_played_by_clicks(start, rules_file):
    host = start(rules_file(BILLION))
    first, second = host.seat_all(host.table("test", None, None), "scene=1&moves=1")
    assert first.table["request"]["moves"] is None
    picks = list(first.table["scene"]["ask"]["things"])[:4:-1]
    (confirm,) = first.do("draft", turn=first.turn, picks=picks)["scene"]["ask"]["buttons"]
    assert first.move(confirm["move"])["view"]["containers"]["hand[p1]"]["count"] == 5
    assert "nearest legal moves" in second.ask("move", turn=second.turn, move="drop it")["reason"]
    assert second.play_on()["status"] == "over"
