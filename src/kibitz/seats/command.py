"""`cmd:COMMAND`: a program that reads a line of JSON and writes one back, for every request."""

from __future__ import annotations

import json
import os
from typing import NoReturn

from kibitz.errors import IllegalMove
from kibitz.runtime.game import Game
from kibitz.runtime.positions import MAX_MOVES, TooManyMoves, View
from kibitz.seats.base import Decision, MoveBuilder, Seat
from kibitz.seats.outside import excerpt, read_move, seconds
from kibitz.seats.program import ProgramSeat

PROTOCOL = 1
TIMEOUT_VARIABLE, TIMEOUT = "KIBITZ_CMD_TIMEOUT", "30"
_SHAPE = 'one line such as {"move": "..."}'
_UNLISTED = (
    f'It was sent "moves": null, since there are more than {MAX_MOVES:,} here. A program can '
    'reply {"answer": N}, with one of the answers in "view"."question", until the move is whole.'
)


class CommandSeat(ProgramSeat):
    def __init__(self, command: str, game: Game) -> None:
        self._timeout = seconds(os.environ.get(TIMEOUT_VARIABLE, TIMEOUT), TIMEOUT_VARIABLE)
        self._was_told_moves = True
        super().__init__(f"cmd:{command}", command, game)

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
        seen = view.to_json()
        try:
            moves = view.moves()
        except TooManyMoves:
            moves = None
        self._was_told_moves = moves is not None
        request = {"protocol": PROTOCOL, "seat": seen["observer"], "view": seen, "moves": moves}
        self._send(json.dumps(request))
        advice = (
            f"It should write {_SHAPE} and flush it; if it needs longer, set {TIMEOUT_VARIABLE}"
        )
        return next(filter(bytes.strip, self._lines(self._timeout, "move", advice)))

    def _understand(self, line: bytes) -> tuple[str | int, str]:
        """Reads a reply: a move's text or an answer's number, and the note."""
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
        super()._fail(what if self._was_told_moves else f"{what}\n{_UNLISTED}")


def make(argument: str, game: Game, seed: int) -> Seat:
    return CommandSeat(argument, game)
