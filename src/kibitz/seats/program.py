"""A seat that is a running program: starting it, reading its lines in time, and ending it."""

from __future__ import annotations

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterator
from typing import IO, NoReturn

from kibitz import shell
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.seats.endpoint import KEY_VARIABLE
from kibitz.seats.outside import OutsideSeat, SeatError

MAX_REPLY_BYTES = 1 << 16
_GRACE = 1.0  # seconds in which to exit by itself


class _Subprocess:
    """A running program. Threads serve its pipes, so one that is stuck blocks nobody."""

    def __init__(self, arguments: list[str]) -> None:
        pipe = subprocess.PIPE
        # The key is for one endpoint, and what a program writes reaches records and messages.
        environment = {name: value for name, value in os.environ.items() if name != KEY_VARIABLE}
        self.child = subprocess.Popen(
            arguments, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
        self.requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # b"" closes its input
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # b"" once it has closed
        self.wanted = threading.Semaphore(0)  # nothing is read unasked, so babble costs no memory
        self._stderr: deque[bytes] = deque(maxlen=8)
        self._listener = threading.Thread(target=self._listen, args=[self.child.stderr])
        for thread in (
            threading.Thread(target=self._write, args=[self.child.stdin]),
            threading.Thread(target=self._read, args=[self.child.stdout]),
            self._listener,
        ):
            thread.daemon = True
            thread.start()

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while request := self.requests.get():
                stream.write(request)
                stream.flush()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while self.wanted.acquire() and self.child.returncode is None:
                self.replies.put(stream.readline(MAX_REPLY_BYTES))

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(300):
                self._stderr.append(line)

    def stop(self) -> None:
        self.requests.put(b"")
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(_GRACE)
        if self.child.returncode is None:
            with contextlib.suppress(OSError):
                if sys.platform == "win32":
                    self.child.kill()
                else:
                    os.killpg(self.child.pid, signal.SIGKILL)
            self.child.wait()
        self.wanted.release()

    def stderr_tail(self) -> str:
        self._listener.join(_GRACE)
        return b"".join(self._stderr.copy()).decode(errors="replace").strip()


class ProgramSeat(OutsideSeat):
    """A seat that talks to a program in lines. After any failure the program has been ended."""

    def __init__(self, spec: str, command: str, game: Game) -> None:
        super().__init__(spec, game)
        try:
            arguments = shell.split(command)
            if not arguments:
                raise ValueError("it names no program")
            self._process = _Subprocess(arguments)
        except (ValueError, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            raise KibitzError(f'cannot start "{command}": {reason}') from None
        self._stop = weakref.finalize(self, self._process.stop)

    def __deepcopy__(self, memo: object) -> NoReturn:
        raise TypeError(
            f'"{self.spec}" is a running program, and what it remembers cannot be copied'
        )

    def close(self) -> None:
        self._stop()

    def _send(self, *lines: str) -> None:
        if not self._stop.alive:
            raise SeatError(f'"{self.spec}" has been closed')
        self._process.requests.put("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def _lines(self, timeout: float, awaited: str, advice: str) -> Iterator[bytes]:
        """Yield the program's lines as they are asked for. It fails once `timeout` has passed."""
        process, deadline = self._process, time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            process.wanted.release()
            try:
                line = process.replies.get(timeout=left)
            except queue.Empty:
                break
            if not line:
                self.close()
                status = process.child.returncode
                self._fail(f"ended without giving a {awaited} (exit status {status})")
            if len(line) >= MAX_REPLY_BYTES:
                self._fail(f"wrote a line of more than {MAX_REPLY_BYTES:,} bytes")
            yield line
        self._fail(f"gave no {awaited} in {timeout:g} s. {advice}")

    def _fail(self, what: str) -> NoReturn:
        self.close()
        said = self._process.stderr_tail()
        ending = f"\nIts standard error ends:\n{said}" if said else ""
        raise SeatError(f'"{self.spec}" {what}{ending}')
