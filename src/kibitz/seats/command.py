"""`cmd:COMMAND`: a program that reads a line of JSON and writes one back, for every request."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections import deque
from typing import IO, NoReturn

from kibitz import shell
from kibitz.errors import IllegalMove, KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import MAX_MOVES, TooManyMoves, View
from kibitz.seats.base import Decision, MoveBuilder, Seat
from kibitz.seats.endpoint import KEY_VARIABLE
from kibitz.seats.outside import OutsideSeat, SeatError, excerpt, read_move, seconds

PROTOCOL = 1
TIMEOUT_VARIABLE, TIMEOUT = "KIBITZ_CMD_TIMEOUT", "30"
MAX_REPLY_BYTES = 1 << 16
_GRACE = 1.0  # seconds in which to exit by itself
_SHAPE = 'one line such as {"move": "..."}'
_UNLISTED = (
    f'It was sent "moves": null, since there are more than {MAX_MOVES:,} here. A program can '
    'reply {"answer": N}, with one of the answers in "view"."question", until the move is whole.'
)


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
                lines = iter(lambda: stream.readline(MAX_REPLY_BYTES), b"")
                self.replies.put(next(filter(bytes.strip, lines), b""))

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


class CommandSeat(OutsideSeat):
    def __init__(self, command: str, game: Game) -> None:
        super().__init__(f"cmd:{command}", game)
        self._timeout = seconds(os.environ.get(TIMEOUT_VARIABLE, TIMEOUT), TIMEOUT_VARIABLE)
        self._was_told_moves = True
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

    def choose(self, view: View) -> Decision:
        builder = MoveBuilder(view, self.begin(view))
        while not builder.move.finished:
            asked = builder.asked()
            given, note = self._understand(self._ask(asked))
            if note:
                self._note(note)
            try:
                if isinstance(given, str):
                    builder.answer(*read_move(asked, given).answers)
                else:
                    builder.answer(asked.checked_answer(given))
            except IllegalMove as refusal:
                what = "move" if isinstance(given, str) else "answer"
                self._fail(f"gave an illegal {what}: {refusal}")
        return self._with_notes(builder.decision())

    def _ask(self, view: View) -> bytes:
        process, seen = self._process, view.to_json()
        if not self._stop.alive:
            raise SeatError(f'"{self.spec}" has been closed')
        try:
            moves = view.moves()
        except TooManyMoves:
            moves = None
        self._was_told_moves = moves is not None
        request = {"protocol": PROTOCOL, "seat": seen["observer"], "view": seen, "moves": moves}
        process.requests.put(json.dumps(request).encode() + b"\n")
        process.wanted.release()
        try:
            line = process.replies.get(timeout=self._timeout)
        except queue.Empty:
            self._fail(
                f"gave no move in {self._timeout:g} s. It should write {_SHAPE} and flush it; "
                f"if it needs longer, set {TIMEOUT_VARIABLE}"
            )
        if not line:
            self.close()
            self._fail(f"ended without giving a move (exit status {process.child.returncode})")
        return line

    def _understand(self, line: bytes) -> tuple[str | int, str]:
        """Reads a reply: a move's text or an answer's number, and the note."""
        if len(line) >= MAX_REPLY_BYTES:
            self._fail(f"wrote a line of more than {MAX_REPLY_BYTES:,} bytes")
        try:
            reply = json.loads(line)
        except (ValueError, RecursionError):
            reply = None
        if isinstance(reply, dict):
            move, note = reply.get("move"), reply.get("note") or ""
            if type(move) in (str, int) and isinstance(note, str):
                return str(move), note
            if move is None and type(reply.get("answer")) is int and isinstance(note, str):
                return reply["answer"], note
        self._fail(f"should write {_SHAPE}, but wrote: {excerpt(line.decode(errors='replace'))}")

    def _fail(self, what: str) -> NoReturn:
        self.close()
        said = self._process.stderr_tail()
        ending = f"\nIts standard error ends:\n{said}" if said else ""
        unlisted = "" if self._was_told_moves else f"\n{_UNLISTED}"
        raise SeatError(f'"{self.spec}" {what}{unlisted}{ending}')


def make(argument: str, game: Game, seed: int) -> Seat:
    return CommandSeat(argument, game)
