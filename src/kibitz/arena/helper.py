"""A crew's helper process: first the way to make a worker, then batches in and results out."""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the seats are closed
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a policy may print
    hire, result = pickle.load(sys.stdin.buffer), None
    with contextlib.closing(hire()) as worker, contextlib.suppress(EOFError):
        while True:
            replies.write(pickle.dumps(result))
            replies.flush()
            result = worker.play(pickle.load(sys.stdin.buffer))


if __name__ == "__main__":
    main()
