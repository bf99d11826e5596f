"""A crew's helper process: batches in and deals out, a line of JSON each."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
from pathlib import Path

from kibitz.arena.dealing import Batch, Dealer
from kibitz.engine.game import Source
from kibitz.engine.loading import build


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the seats are closed
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a policy may print
    (path, players, overrides), digest, specs = json.loads(sys.stdin.readline())
    game = build(Source(Path(path), players, overrides))
    if game._facts.digest != digest:  # the file has been edited since the match began
        return
    with contextlib.closing(Dealer(game)) as dealer:
        dealer.seats(specs)
        print("true", file=replies, flush=True)
        for line in sys.stdin:
            print(json.dumps(dealer.play(Batch(*json.loads(line)))), file=replies, flush=True)


if __name__ == "__main__":
    main()
