"""Damaged WebSocket messages amid real play. Each gets one reply, and never a `failed`."""

import contextlib
import itertools
import json
import sys

import campaign
import damage
from serving import PYTHON_GAME, random_answer, serving

import kibitz

MESSAGES_A_TABLE = 150
TYPES = ["answer", "move", "draft", "odds", "undo", "vote", "note", "name"]


def sound_message(client, rng):
    """One that would pass the first checks as this client's table now stands."""
    table = client.table
    request, asking = table["request"] or {}, (table.get("scene") or {}).get("ask") or {}
    turn, kind = request.get("turn", 0), rng.choice(TYPES + TYPES[:3] * 3 * bool(request))
    moves = request.get("moves") or [event["move"] or "" for event in client.events[-5:]]
    clicks = [*asking.get("things", ()), *(button["id"] for button in asking.get("buttons", ()))]
    if kind == "answer" and request:
        return random_answer(request, rng)
    picks = [*asking.get("picks", ()), *rng.choices(clicks or [""], k=rng.choice([1, 1, 2, 30]))]
    proposal = table["undo"]["proposal"] or {"id": 0}
    keys = {
        "answer": {"turn": turn, "answers": [0]},
        **{kind: {"turn": turn, "move": rng.choice(moves)} for kind in ("move", "odds")},
        "draft": {"turn": turn, "picks": picks},
        "undo": {"move_count": table["move_count"]},
        "vote": {"proposal": proposal["id"], "agree": rng.random() < 0.7},
        "note": {"text": "A note.", "number": table["move_count"]},
        "name": {"name": "Ann Lee"},
    }
    return {"type": kind, **keys[kind]}


def damaged(message, client, rng):
    words = [*TYPES, *((client.table["request"] or {}).get("moves") or ())[:10]]
    if rng.random() < 0.3:
        message = damage.in_json(message, rng, words)
    else:
        key = rng.choice(
            [key for key in message if key not in ("type", "id")][::-1][:1] * 3 + [*message]
        )
        message = message | {key: damage.in_json(message[key], rng, words)}
    data = damage.encoded(message, rng)
    return damage.in_bytes(data, rng) if rng.random() < 0.1 else data.decode()


def catch_up(client):
    """The server does one thing at a time for a connection, so an empty message flushes it."""
    assert client.send("")["code"] == "malformed"
    with contextlib.suppress(TimeoutError):
        while True:
            client.receive(0)


class Room:
    """One table after another, with every kind of link to it."""

    def __init__(self, host):
        self.host, self.ids, self.left, self.table = host, itertools.count(), 0, None
        self.games = host.http.get("/api/lobby").json()["games"]

    def leave(self):
        """Every link must end with the same count of moves as the table's own record."""
        table, self.table, clients = self.table, None, self.host.clients
        try:
            path = f"/api/tables/{table['observer'].removeprefix('/t/')}"
            self.host.http.post(f"{path}/close")
            lines = map(json.loads, self.host.http.get(f"{path}/record").iter_lines())
            made = sum(line["type"] == "move" for line in lines)
            for client in clients:
                last = client.until(lambda table: table["status"] != "playing")
                assert last["move_count"] == made == len(client.events) - 1
        finally:
            while clients:
                clients.pop().close()

    def open(self, rng):
        game = rng.choice(self.games)
        self.table = self.host.table(
            game["id"], *[None] * game["players"][0], seed=rng.randrange(99)
        )
        self.host.seat_all(self.table, "scene=1&moves=1")
        self.host.join(self.table["spectator"])
        self.host.join(self.table["observer"])
        self.left = MESSAGES_A_TABLE

    def case(self, rng):
        if self.table and (self.left <= 0 or (self.is_over() and rng.random() < 0.2)):
            self.leave()
        if not self.table:
            self.open(rng)
        clients, self.left = self.host.clients, self.left - 1
        asked = [each for each in clients if each.table["request"]]
        client = rng.choice(asked if asked and rng.random() < 0.8 else clients)
        message = sound_message(client, rng) | {"id": next(self.ids)}
        is_sound = rng.random() < 0.25
        try:
            reply = client.send(message if is_sound else damaged(message, client, rng))
            assert reply.get("code") != "failed", reply
            assert not is_sound or reply["id"] == message["id"], reply
            for each in clients if reply["type"] == "ack" else ():
                catch_up(each)
        except Exception:
            self.left = 0
            raise
        return f"{'sound' if is_sound else 'damaged'}: {reply.get('code', 'done')}"

    def is_over(self):
        return self.host.clients[0].table["status"] != "playing"


@contextlib.contextmanager
def fuzzer(folder):
    with serving(folder, *kibitz.games(), PYTHON_GAME) as (_, host):
        yield Room(host).case


if __name__ == "__main__":
    sys.exit(campaign.run(__doc__, fuzzer))
