"""The program of a helper process: it reads a worker factory, then batches, and writes results."""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import sys
import threading
import time

_WATCH, _GRACE = 0.5, 2.0  # seconds


def _exit_with_parent(parent: int) -> None:
    """End this helper once its parent has gone, which a long batch would not notice."""
    while os.getppid() == parent:
        time.sleep(_WATCH)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE)
    os._exit(1)  # native code heeds no signal


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the parent too, which ends this
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the seats are closed
    if os.name == "posix":  # elsewhere the parent may be a launcher, and its number never changes
        threading.Thread(target=_exit_with_parent, args=[int(sys.argv[1])], daemon=True).start()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a policy may print
    make_worker, result = pickle.load(sys.stdin.buffer), None
    with contextlib.closing(make_worker()) as worker, contextlib.suppress(EOFError):
        while True:
            replies.write(pickle.dumps(result))
            replies.flush()
            result = worker.play(pickle.load(sys.stdin.buffer))


if __name__ == "__main__":
    main()
