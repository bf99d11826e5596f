"""`kibitz serve` in a child process on loopback, and players for it."""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from server.clients import Host

PYTHON_GAME = Path(__file__).parents[2] / "examples" / "quarry.py"

# One client stands in for many, so the limits on its rate are lifted.
_UNLIMITED = """
import functools, kibitz.cli
from kibitz.server import settings
settings.Limits = functools.partial(settings.Limits, messages_a_second=1e6, posts_a_second=1e6)
kibitz.cli.main()
"""


@contextlib.contextmanager
def serving(data, *games, **options):
    """Gives the process and its host. It is killed at the end, and must have logged no bug."""
    command = [sys.executable, "-c", _UNLIMITED, "serve", *map(str, games), "--data", str(data)]
    command += ["--port", "0", "--pace", "0", "--tables", "1000000"]
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, **options) as process:
            try:
                line = process.stdout.readline().decode()
                assert line.startswith("Open "), log.seek(0) or log.read()
                with contextlib.closing(Host(*line.split()[1].split("/#host="))) as host:
                    yield process, host
            finally:
                process.kill()
        log.seek(0)
        assert "Traceback" not in (said := log.read()), said[:8000]


class Party:
    """People at one table, who make random whole moves and count those that were acknowledged."""

    def __init__(self, host, game, rng):
        players = host.http.get(f"/api/games/{game}").json()["players"][0]
        self.table = host.table(game, *[None] * players, seed=rng.getrandbits(32))
        self.rng, self.done, self.unanswered, self.log = rng, 0, None, []

    def sit(self, host):
        """At a server that may have been restarted. A message that got no answer is sent again."""
        self.clients = [host.join(seat["link"], "moves=1") for seat in self.table["seats"]]
        made, events = _made(self.clients[0].table), self.clients[0].events
        assert self.done <= made <= self.done + bool(self.unanswered), (made, self.done)
        assert events[: len(self.log)] == self.log
        if self.unanswered:
            assert self._send()["type"] == "ack"

    def move(self):
        """Gives the reply, or None once the game is over."""
        tables = [each.until(lambda t: _made(t) == self.done) for each in self.clients]
        self.log = list(self.clients[0].events)
        asked = [seat for seat, table in enumerate(tables) if table["request"]]
        if not asked:
            return None
        request = tables[seat := self.rng.choice(asked)]["request"]
        move = {"turn": request["turn"], "move": self.rng.choice(request["moves"])}
        self.unanswered = seat, {"type": "move", "id": self.done, **move}
        return self._send()

    def _send(self):
        seat, message = self.unanswered
        reply = self.clients[seat].send(message)
        self.done, self.unanswered = self.done + (reply["type"] == "ack"), None
        return reply


def _made(table):
    return table["move_count"] + sum(seat["sealed"] for seat in table["seats"])


def random_answer(request, rng):
    answers = [*request["draft"], rng.choice(request["answers"])["answer"]]
    return {"type": "answer", "turn": request["turn"], "answers": answers}
