"""Drawing a frame takes far longer than taking a move, so frames queue and moves do not."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator

_PATIENCE = 0.05  # seconds that a frame gives way for, so that a slow disk cannot freeze the tables


class Turnstile:
    def __init__(self) -> None:
        self._queue, self._clear, self._moves = asyncio.Lock(), asyncio.Event(), 0
        self._clear.set()

    async def wait(self) -> None:
        """Lets one frame through, and the sockets are read again before the next."""
        deadline = asyncio.get_running_loop().time() + _PATIENCE
        async with self._queue:
            await asyncio.sleep(0)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await self._clear.wait()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """While a move is being stored, which takes several turns of the event loop."""
        self._moves += 1
        self._clear.clear()
        try:
            yield
        finally:
            self._moves -= 1
            if not self._moves:
                self._clear.set()
