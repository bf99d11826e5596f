"""A worker process, as the server sees it. All of a game's code runs in these."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import functools
import io
import math
import os
import pickle
import signal
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

from kibitz.cores import ONE_THREAD
from kibitz.server.jobs import Result
from kibitz.server.refusals import Refusal, log

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

LENGTH = struct.Struct("!Q")  # before each pickle
LAUNCHER = "--launcher"
# A full collection walks every open table, and holds them all up while it does.
GC_THRESHOLDS = 2000, 10, 100
STOPPED = "That was stopped before it was done; try again."
_COMMAND = sys.executable, "-P", "-u", "-m", "kibitz.server.worker"
_FORKS = sys.platform == "linux"  # macOS's own libraries are not safe in a fork
_KILL = getattr(signal, "SIGKILL", signal.SIGTERM)

_reaping: set[asyncio.Task[None]] = set()


def packed(message: object) -> bytes:
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data


class OutOfTime(Refusal):
    pass


class WorkerProcess:
    """A process that does one job at a time. A job is a picklable function with no arguments."""

    def __init__(self, name: str, streams: Streams) -> None:
        self._name, (self._reader, self._writer) = name, streams
        self._pid: int | None = None
        self._began: tuple[float, float] | None = None  # its job: the time, and `_waited` then
        self._times: io.FileIO | None = None  # the scheduler's
        self._is_stopped = False

    @staticmethod
    async def start(name: str) -> WorkerProcess:
        """Starts a process. `name` is what the host's terminal calls it."""
        try:
            process = WorkerProcess(name, await (_forked() if _FORKS else _spawned()))
        except OSError as error:
            raise Refusal("failed", f"A process could not be started: {error.strerror}.") from None
        try:
            process._pid = await process._receive()
        except BaseException:
            process.stop()
            raise
        with contextlib.suppress(OSError):
            process._times = io.FileIO(f"/proc/{process._pid}/schedstat")
        return process

    @property
    def alive(self) -> bool:
        return not (self._reader.at_eof() or self._writer.is_closing())

    def has_taken(self, seconds: float) -> bool:
        """Whether its job has run that long. On Linux, waits for a core do not count."""
        if self._began is None or (passed := time.monotonic() - self._began[0]) < seconds:
            return False
        return passed - (self._waited() - self._began[1]) >= seconds

    def _waited(self) -> float:
        """The seconds that it has spent waiting for a core, or 0 if that is unknown."""
        if self._times:
            with contextlib.suppress(OSError):
                return int(os.pread(self._times.fileno(), 100, 0).split()[1]) / 1e9
        return 0

    async def call(self, job: Callable[[], Result], seconds: float) -> Result:
        """Runs a job, and raises any refusal. Past that many seconds the process is ended."""
        self._began = time.monotonic(), self._waited()
        self._writer.write(LENGTH.pack(math.ceil(min(seconds, 1e6))) + packed(job))
        try:
            async with asyncio.timeout(seconds):
                result, logged = await self._receive()
        except TimeoutError:
            self.stop()
            log.error("%s was stopped after %g s", self._name, seconds)
            why = f"The game took more than {seconds:g} s over that, and was stopped."
            raise OutOfTime("rules", why) from None
        except BaseException:
            self.stop()
            raise
        self._began = None
        for level, text in logged:
            log.log(level, "%s", text)
        if isinstance(result, Refusal):
            raise result
        found: Result = result
        return found

    async def _receive(self) -> Any:
        try:
            (length,) = LENGTH.unpack(await self._reader.readexactly(LENGTH.size))
            return pickle.loads(await self._reader.readexactly(length))
        except (asyncio.IncompleteReadError, OSError):
            if self._is_stopped:
                raise Refusal("not_now", STOPPED) from None
            log.error("%s crashed, or ran out of memory", self._name)
            raise Refusal("failed", "The game crashed, or ran out of memory.") from None

    def lower_priority(self, niceness: int) -> None:
        if sys.platform != "win32" and self._pid and self.alive:
            with contextlib.suppress(OSError):
                own = os.getpriority(os.PRIO_PROCESS, 0)
                os.setpriority(os.PRIO_PROCESS, self._pid, own + niceness)

    def stop(self) -> None:
        if self._pid and self.alive:  # the number of one that has ended may be another's
            with contextlib.suppress(OSError):
                os.kill(self._pid, _KILL)
        self._is_stopped = True
        self._writer.close()
        if self._times:
            self._times.close()
            self._times = None


def _environment() -> dict[str, str]:
    # Every worker must find a Python game's sets in one order, to replay a table alike.
    paths = os.pathsep.join(sys.path)
    return {**os.environ, **ONE_THREAD, "PYTHONPATH": paths, "PYTHONHASHSEED": "0"}


async def _spawned() -> Streams:
    child = await asyncio.create_subprocess_exec(
        *_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_environment()
    )
    assert child.stdout and child.stdin
    _reaping.add(reaper := asyncio.create_task(_reap(child)))
    reaper.add_done_callback(_reaping.discard)
    return child.stdout, child.stdin


async def _reap(child: asyncio.subprocess.Process) -> None:
    """Waits for a child to end, and kills it if the event loop is closing."""
    try:
        await child.wait()
    except asyncio.CancelledError:
        with contextlib.suppress(ProcessLookupError):
            child.kill()
        await child.wait()


async def _forked() -> Streams:
    if _launcher()[0].poll() is not None:
        _launcher.cache_clear()
    ours, theirs = socket.socketpair()
    with theirs:
        socket.send_fds(_launcher()[1], [b"."], [theirs.fileno()])
    return await asyncio.open_connection(sock=ours)


@functools.cache
def _launcher() -> tuple[subprocess.Popen[bytes], socket.socket]:
    """Starts the process that forks workers. `multiprocessing` would rerun the `kibitz` script."""
    ours, theirs = socket.socketpair()
    with theirs:
        launcher = subprocess.Popen(
            [*_COMMAND, LAUNCHER],
            stdin=theirs.fileno(),
            stdout=2,
            env=_environment(),
            process_group=0,
        )
    atexit.register(launcher.wait)
    atexit.register(ours.close)
    return launcher, ours
