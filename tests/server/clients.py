"""A host and players who talk to a real server over loopback."""

import itertools
import json
import random
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import httpx
from websockets.sync.client import connect

WAIT = 120  # seconds; a cold cache compiles for a while
_ids = itertools.count()


def token_of(link):
    return link.rpartition("/")[2]


class Host:
    def __init__(self, url, token):
        self.url, self.token, self.clients = url, token, []
        options = {"base_url": url, "timeout": WAIT, "trust_env": False, "verify": False}
        self.http = httpx.Client(headers={"authorization": f"Bearer {token}"}, **options)
        self.stranger = httpx.Client(**options)

    def order(self, game, *seats, **more):
        """A seat is None for a person, or a bot's name."""
        listed = [{"bot": seat} if seat else {} for seat in seats]
        named = {"game": game} if game else {}
        return self.http.post("/api/tables", json={**named, "seats": listed, **more})

    def table(self, game, *seats, **more):
        response = self.order(game, *seats, **more)
        assert response.status_code == 201, response.text
        return response.json()

    def give(self, table, seat, **to):
        response = self.http.post(
            f"/api/tables/{token_of(table['observer'])}/seats/{seat}", json=to
        )
        assert response.status_code == 200, response.text
        return response.json()

    def join(self, link, query="", url=None):
        self.clients.append(Client(url or self.url, link, query))
        return self.clients[-1]

    def seat_all(self, table, query=""):
        clients = [self.join(seat["link"], query) for seat in table["seats"] if seat["link"]]
        for client in clients:
            client.until(lambda table: all(seat["connected"] for seat in table["seats"]))
        return clients

    def close(self):
        for each in (*self.clients, self.http, self.stranger):
            each.close()


def socket_to(url, link, query="", **options):
    address = f"{url.replace('http', 'ws')}{link.replace('/t/', '/ws/')}?{query}"
    return connect(address, proxy=None, max_size=None, max_queue=None, **options).__enter__()


class Client:
    """It keeps every frame as it came, and the log as the protocol says to."""

    def __init__(self, url, link, query=""):
        self.link, self.socket = link, socket_to(url, link, query)
        self.frames, self.events, self.table, self.panels = [], [], None, None
        while (frame := self.receive())["type"] == "beat":
            pass
        self.welcome = frame
        if self.welcome["type"] == "welcome":
            self.until(lambda table: True)

    def receive(self, seconds=WAIT):
        self.frames.append(self.socket.recv(seconds))
        frame = json.loads(self.frames[-1])
        if frame["type"] == "table":
            self.table = frame
            self.events[frame["events"]["from"] :] = frame["events"]["items"]
        elif frame["type"] == "panels":
            self.panels = frame
        return frame

    def until(self, wanted):
        while self.table is None or not wanted(self.table):
            self.receive()
        return self.table

    def at(self, move_count):
        return self.until(lambda table: table["move_count"] == move_count)

    def panels_at(self, move_count):
        while self.panels is None or self.panels["move_count"] != move_count:
            self.receive()
        return self.panels

    def send(self, message):
        """Gives the reply."""
        self.socket.send(message if isinstance(message, str | bytes) else json.dumps(message))
        return self.reply()

    def reply(self):
        while (frame := self.receive())["type"] not in ("ack", "refused"):
            pass
        return frame

    def ask(self, type_, **keys):
        return self.send({"type": type_, "id": next(_ids), **keys})

    def do(self, type_, **keys):
        """Gives the table that it leads to."""
        reply = self.ask(type_, **keys)
        assert reply["type"] == "ack", reply
        while self.receive()["type"] != "table":
            pass
        return self.table

    @property
    def turn(self):
        return self.until(lambda table: table["request"])["request"]["turn"]

    def move(self, text):
        return self.do("move", turn=self.turn, move=text)

    def play_on(self, seed=0):
        """At random, against bots, to the end."""
        chooser = random.Random(seed)
        while request := self.until(lambda t: t["request"] or t["status"] != "playing")["request"]:
            answers = [*request["draft"], chooser.choice(request["answers"])["answer"]]
            self.do("answer", turn=request["turn"], answers=answers)
        return self.table

    def close(self):
        self.socket.close()


class Relay:
    """Passes connections on to a server on loopback, like a network that can fail unannounced."""

    def __init__(self, url):
        self._server = "127.0.0.1", int(url.rpartition(":")[2])
        self._door = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._door.getsockname()[1]}"
        self._sockets, self._silent = [], set()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                pair = self._door.accept()[0], socket.create_connection(self._server)
                self._sockets += pair
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target):
        with suppress(OSError):
            while (data := source.recv(1 << 16)) and source not in self._silent:
                target.sendall(data)
            if source not in self._silent:
                target.shutdown(socket.SHUT_WR)

    def fall_silent(self):
        """The connections that there are stay open, and carry nothing more."""
        self._silent.update(self._sockets)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in (self._door, *self._sockets):
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


@contextmanager
def serving(*arguments):
    """`kibitz serve` in a process of its own."""
    command = [sys.executable, "-m", "kibitz", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        host = None
        try:
            line = process.stdout.readline().decode()
            assert line.startswith("Open "), process.stderr.read().decode()
            host = Host(*line.split()[1].split("/#host="))
            yield process, host
        finally:
            process.kill()
            if host:
                host.close()
