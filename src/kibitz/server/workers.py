"""Threads for all that could hold up the event loop."""

from __future__ import annotations

import asyncio
import contextlib
import os
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from kibitz.cores import cores
from kibitz.server.turnstile import Turnstile

Result = TypeVar("Result")

_NICENESS = 10


class Crew:
    """Runs a few jobs at a time, in the order that they came.

    Each job has a daemon thread of its own. So one that runs out of time frees its place at once,
    and a long search or compile never delays Ctrl-C. One whose client has left keeps its place
    until it ends, or every reload would add a thread.
    """

    def __init__(self, size: int, *, yielding: bool = False) -> None:
        self._places, self._yielding = asyncio.Semaphore(size), yielding

    async def run(
        self,
        job: Callable[[], Result],
        seconds: float | None = None,
        *,
        lane: asyncio.Lock | None = None,
    ) -> Result:
        """Raises TimeoutError once it has run for that many seconds, not counting the queue.

        Jobs that share a `lane` take one place at a time between them.
        """
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[Result] = loop.create_future()

        def work() -> None:
            if self._yielding:
                _yield_the_processor()
            try:
                result = job()
                report(lambda: outcome.set_result(result))
            except BaseException as error:
                failure = error if isinstance(error, Exception) else RuntimeError(repr(error))
                report(lambda: outcome.set_exception(failure))

        def report(settle: Callable[[], None]) -> None:
            with contextlib.suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(lambda: None if outcome.done() else settle())

        if lane:
            await lane.acquire()
            outcome.add_done_callback(lambda _: lane.release())
        try:
            await self._places.acquire()
        except asyncio.CancelledError:
            outcome.cancel()  # frees the lane
            raise
        outcome.add_done_callback(lambda _: self._places.release())
        try:
            threading.Thread(target=work, daemon=True).start()
            async with asyncio.timeout(seconds):
                return await asyncio.shield(outcome)
        except Exception:
            outcome.cancel()
            raise


def _yield_the_processor() -> None:
    """Only on Linux has a thread a priority of its own."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.nice(_NICENESS)


class Workers:
    """Apart, so that slow work of one sort never queues ahead of a move."""

    def __init__(self) -> None:
        self.moves = Crew(4)  # saying why a move is refused, and replaying a journal
        self.frames = Turnstile()  # these are drawn on the event loop itself
        self.compiler = Crew(1)
        # With no core to spare, a bot would be paused while it held the interpreter's lock.
        self.bots = Crew(max(1, min(4, cores() - 1)), yielding=True)
        self.odds = Crew(2)
        self.studies = Crew(1)  # panels, records and reviews
