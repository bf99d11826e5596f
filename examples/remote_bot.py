"""A bot that takes a seat at a browser table: python examples/remote_bot.py LINK

LINK is the seat's link from the lobby. Put your own player in `choose`.
"""

import json
import random
import sys
import time
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.sync.client import connect

PATIENCE = 60  # seconds without a server


def choose(table):
    """A message that answers the request. `table["view"]` has all that this seat may know."""
    request = table["request"]
    if request["moves"]:
        return {"type": "move", "move": random.choice(request["moves"])}
    # There are too many whole moves to list, so go a question at a time.
    answer = random.choice(request["answers"])["answer"]
    return {"type": "answer", "answers": [*request["draft"], answer]}


def play(socket):
    """To the end of the game. It keeps nothing, since each `table` says all that is still to do."""
    seat = answered = None
    for text in socket:
        frame = json.loads(text)
        if frame["type"] == "welcome":
            seat = frame["seat"] or sys.exit("That link is for watching; give a seat's link.")
        elif frame["type"] == "refused" and frame["code"] in ("stale", "not_now", "too_fast"):
            return None  # and start afresh
        elif frame["type"] == "refused":
            sys.exit(frame["reason"])
        elif frame["type"] == "table":
            if frame["status"] != "playing":
                return frame
            request, proposal = frame["request"], frame["undo"]["proposal"]
            if proposal:
                if seat in proposal["waiting"] and answered != proposal["id"]:
                    answered = proposal["id"]
                    socket.send(json.dumps({"type": "vote", "proposal": answered, "agree": True}))
            elif request and answered != (request["turn"], request["draft"]):
                answered = request["turn"], request["draft"]
                socket.send(json.dumps({"turn": request["turn"], **choose(frame)}))
    return None


def main(link):
    parts, last_heard, end = urlsplit(link), time.monotonic(), None
    if parts.scheme not in ("http", "https") or not parts.path.startswith("/t/"):
        sys.exit(f"A seat's link is like http://127.0.0.1:8000/t/TOKEN, not {link}")
    scheme, token = parts.scheme.replace("http", "ws"), parts.path.removeprefix("/t/")
    while True:
        try:
            with connect(f"{scheme}://{parts.netloc}/ws/{token}?moves=1", max_size=None) as socket:
                try:
                    end = play(socket)
                finally:
                    last_heard = time.monotonic()
        except (OSError, ConnectionClosed, InvalidHandshake) as error:
            if time.monotonic() - last_heard > PATIENCE:
                sys.exit(f"Cannot reach {parts.netloc}: {error}")
        if end:
            return print(f"Over after {end['move_count']} moves: {end['view']['returns']}")
        time.sleep(0.5)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
