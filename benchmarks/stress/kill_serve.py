"""kill -9 of `serve` amid play at several tables. No acknowledged move is lost or made twice."""

import contextlib
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from children import options
from serving import Party, serving
from websockets.exceptions import ConnectionClosed

GAMES = "jaipur", "for_sale", "crazy_eights", "go"


def plays_to_the_end(party):
    with contextlib.suppress(ConnectionClosed):
        while reply := party.move():
            assert reply["type"] == "ack", reply
        return True
    return False


def main(data):
    arguments, parties, playing, repeated = options(__doc__, 30), [], {}, 0
    rng = random.Random(arguments.seed)
    for kills in range(arguments.rounds + 1):
        with serving(data, *GAMES) as (server, host), ThreadPoolExecutor(len(GAMES)) as pool:
            for game in GAMES:
                if game not in playing:
                    parties.append(Party(host, game, random.Random(rng.random())))
                    playing[game] = parties[-1]
            is_last = kills == arguments.rounds
            for party in parties if is_last else playing.values():
                repeated += bool(party.unanswered)
                party.sit(host)
            if not is_last:
                ended = pool.map(plays_to_the_end, playing.values())
                time.sleep(rng.uniform(0, 1.5))
                server.kill()
                playing = {
                    g: p for (g, p), over in zip(playing.items(), ended, strict=True) if not over
                }
    moves = sum(party.done for party in parties)
    print(f"{kills} kills, and no fault: {moves:,} moves at {len(parties)} tables were all kept,")
    print(f"and {repeated} that were in flight were sent again and made once")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
