"""What one client does must not hold up the other tables."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kibitz.compiler.program import Program
from kibitz.server import review
from kibitz.server.workers import Crew
from server.clients import WAIT


def closed_record(host, table):
    """Its path."""
    path = f"/api/tables/{table['observer'].removeprefix('/t/')}"
    host.http.post(f"{path}/close")
    return f"{path}/record"


def test_explaining_a_click_never_waits_for_the_compiler(start, monkeypatch):
    host = start("tic_tac_toe")
    _, second = host.seat_all(host.table("tic_tac_toe", None, None, moves=["a1"]), "scene=1")
    wanted, usual = [], Program.address
    monkeypatch.setattr(
        Program, "address", lambda p, n, **how: wanted.append(n) or usual(p, n, **how)
    )
    assert second.do("draft", turn=second.turn, picks=["cell:a1"])["scene"]["ask"]["refusal"]
    assert wanted == []


def test_a_job_keeps_its_place_when_its_client_leaves_but_not_when_it_is_late():
    async def run():
        crew, released = Crew(1), threading.Event()
        with pytest.raises(TimeoutError):
            await crew.run(lambda: released.wait(WAIT), 0.01)
        left = asyncio.create_task(crew.run(lambda: released.wait(WAIT)))
        await asyncio.sleep(0.01)
        left.cancel()
        following = asyncio.create_task(crew.run(released.is_set))
        await asyncio.sleep(0.1)
        released.set()
        assert await following

    asyncio.run(run())


def test_jobs_in_one_lane_take_one_place_even_after_their_clients_leave():
    async def run():
        crew, lane, released = Crew(2), asyncio.Lock(), threading.Event()
        for _ in range(3):
            left = asyncio.create_task(crew.run(lambda: released.wait(WAIT), lane=lane))
            await asyncio.sleep(0.01)
            left.cancel()
        assert not await crew.run(released.is_set)
        released.set()
        assert await crew.run(released.is_set, lane=lane)

    asyncio.run(run())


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
    host = start("tic_tac_toe", limits={"note_characters": 10, "asides": 3})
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


def test_look_ups_do_not_pile_up(start, monkeypatch):
    host = start("tic_tac_toe", limits={"lookups": 1})
    path = closed_record(host, host.table("tic_tac_toe", None, None))
    begun, released = threading.Event(), threading.Event()
    monkeypatch.setattr(review, "record_of", lambda _: begun.set() or b"." * released.wait(WAIT))
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(host.stranger.get, path)
        begun.wait(WAIT)
        refused = host.http.get(path)
        released.set()
    assert (slow.result().status_code, refused.json()["code"]) == (200, "too_many")
    assert host.http.get(path).status_code == 200
