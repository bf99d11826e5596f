"""What one client does must not hold up the other tables."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

from kibitz.compiler.program import Program
from kibitz.server import records
from server.clients import WAIT


def closed_record(host, table):
    """Its path."""
    path = f"/api/tables/{table['observer'].removeprefix('/t/')}"
    host.http.post(f"{path}/close")
    return f"{path}/record"


def test_explaining_a_click_never_waits_for_the_compiler(start, patchable):
    host = start("tic_tac_toe")
    _, second = host.seat_all(host.table("tic_tac_toe", None, None, moves=["a1"]), "scene=1")
    compiled, usual = [], Program._load
    patchable.setattr(Program, "_load", lambda *a, **how: compiled.append(a) or usual(*a, **how))
    assert second.do("draft", turn=second.turn, picks=["cell:a1"])["scene"]["ask"]["refusal"]
    assert compiled == []


def test_a_message_that_is_too_large_is_not_parsed(start):
    host = start("tic_tac_toe", limits={"message_bytes": 100})
    first, _ = host.seat_all(host.table("tic_tac_toe", None, None))
    reply = first.ask("note", text="x" * 100)
    assert (reply["code"], reply["id"]) == ("too_large", None)


def test_a_link_s_notes_are_limited_in_all(start):
    host = start("tic_tac_toe", limits={"note_characters": 10})
    first, second = host.seat_all(host.table("tic_tac_toe", None, None))
    assert first.ask("note", text="x" * 8)["type"] == "ack"
    assert "10 characters of notes" in first.ask("note", text="xxx")["reason"]
    assert second.ask("note", text="x" * 10)["type"] == "ack"


def test_a_record_brings_no_more_notes_than_a_table_may_have(start):
    host = start("tic_tac_toe", limits={"note_characters": 10, "notes_and_undos": 3})
    record = host.http.get(closed_record(host, host.table("tic_tac_toe", None, None))).text

    def order(*texts):
        notes = (json.dumps({"type": "note", "number": 1, "seat": "p1", "text": t}) for t in texts)
        return host.order(None, None, None, record=record + "\n".join(notes))

    assert order("a", "b", "c").status_code == 201
    for refused in (order("a", "b", "c", "d"), order("x" * 31)):
        assert "3 notes, of 30 characters" in refused.json()["reason"]


def test_reconnecting_too_fast_is_refused(start):
    host = start("tic_tac_toe", limits={"messages_a_second": 0.25})
    link = host.table("tic_tac_toe", None, None)["spectator"]
    codes = [host.join(link).welcome.get("code") for _ in range(4)]
    assert codes[0] is None and "too_fast" in codes


def test_look_ups_do_not_pile_up_and_each_link_has_its_own(start, patchable):
    host = start("tic_tac_toe", limits={"lookups": 1})
    table = host.table("tic_tac_toe", None, None)
    path = closed_record(host, table)
    own = host.join(table["seats"][0]["link"]).table["record"]
    begun, released, usual = threading.Event(), threading.Event(), records._without_folders

    def slow_at_first(record):
        if not begun.is_set():
            begun.set()
            released.wait(WAIT)
        return usual(record)

    patchable.setattr(records, "_without_folders", slow_at_first)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(host.stranger.get, path)
        begun.wait(WAIT)
        refused, others = host.stranger.get(path), [host.http.get(path), host.stranger.get(own)]
        released.set()
    assert (slow.result().status_code, refused.json()["code"]) == (200, "too_many")
    assert [each.status_code for each in (*others, host.stranger.get(path))] == [200] * 3
