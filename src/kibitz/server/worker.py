"""The program that a worker process runs: pickled jobs in, and their results out.

On Linux it is started once, as a launcher that forks each worker. They then start in a few
milliseconds and share the memory of the libraries.
"""

from __future__ import annotations

import atexit
import faulthandler
import functools
import gc
import importlib
import logging
import os
import pickle
import queue
import select
import signal
import socket
import sys
import warnings
from logging.handlers import QueueHandler
from typing import IO

from kibitz.compiler import cache
from kibitz.errors import Span
from kibitz.language.decoding import decode
from kibitz.language.nodes import Text
from kibitz.language.parser import parse_expression
from kibitz.server.processes import GC_THRESHOLDS, LAUNCHER, LENGTH, packed
from kibitz.server.refusals import log, refusal_for

_GRACE = 30  # seconds past a job's limit, by when only a server that has died has not ended it

_logged: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()


def answer(request: bytes) -> bytes:
    """Does one job. The reply is its result or its refusal, and what it logged."""
    try:
        result = pickle.loads(request)()
    except Exception as error:
        result = refusal_for(error)
    records = [_logged.get() for _ in range(_logged.qsize())]
    return packed((result, [(each.levelno, each.getMessage()) for each in records]))


def next_request(requests: IO[bytes]) -> tuple[int, bytes] | None:
    """A job's limit in seconds, and its pickle."""
    if not (header := requests.read(2 * LENGTH.size)):
        return None
    (seconds,), (length,) = LENGTH.iter_unpack(header)
    return seconds, requests.read(length)


def _work(requests: IO[bytes], replies: IO[bytes]) -> None:
    replies.write(packed(os.getpid()))
    replies.flush()
    while request := next_request(requests):
        faulthandler.dump_traceback_later(request[0] + _GRACE, exit=True)
        replies.write(answer(request[1]))
        replies.flush()
        faulthandler.cancel_dump_traceback_later()


def _share_the_compiler() -> None:
    """Loads the compiler before forking, which saves each worker 25 MB and a quarter second."""
    from kibitz.server import game_files, review, tables  # noqa: F401

    parse_expression(Text("0", Span("", 1, 1, "0")))
    decode(b"players: 2")
    cache.read("")
    gc.freeze()  # a collection would write to every shared page


@functools.cache
def _share_the_searches() -> None:
    """Loads Numba and the searches before forking, for the bots' processes."""
    from kibitz.agents import searchers  # noqa: F401
    from kibitz.seats import mcts  # noqa: F401

    importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
    gc.freeze()


def _launch(server: socket.socket) -> None:
    """Forks a worker for each socket that the server sends, and ends them all when it goes."""
    if sys.platform != "linux":
        return
    atexit.register(os.killpg, 0, signal.SIGKILL)  # even after an error here
    _share_the_compiler()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sent := socket.recv_fds(server, 1, 1)[1]:
        with socket.socket(fileno=sent[0]) as channel:
            try:
                is_worker = os.fork() == 0
            except OSError:
                continue  # the server sees the socket close
            if is_worker:
                try:
                    server.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    _work(channel.makefile("rb"), channel.makefile("wb"))
                finally:
                    os._exit(0)
        if not select.select([server], [], [], 0)[0]:  # not before the first files are being read
            _share_the_searches()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    gc.set_threshold(*GC_THRESHOLDS)
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a Python game may print
    logging.getLogger().addHandler(QueueHandler(_logged))
    warnings.showwarning = lambda message, *_, **__: log.warning("warning: %s", message)
    if LAUNCHER in sys.argv:
        _launch(socket.socket(fileno=requests))
    else:
        _work(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))


if __name__ == "__main__":
    main()
