"""`gtp:COMMAND`: an engine that speaks the Go Text Protocol, in a game of placing pieces."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
from collections.abc import Sequence

from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import Position, View
from kibitz.seats.base import Seat
from kibitz.seats.engine import PASS, EngineSeat, PastMove, whole_number
from kibitz.seats.outside import excerpt

_COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"  # the protocol has no I


class GtpSeat(EngineSeat):
    PROTOCOL = "GTP"
    NOTATION = 'a cell\'s name, such as "c3", or "pass"'
    OPTIONS = ("level", "komi", "send")

    def _configure(self, options: Sequence[tuple[str, str]]) -> None:
        board, named = self._board, dict(options)
        if board.width > len(_COLUMNS):
            self._refuse(f"it has letters for only {len(_COLUMNS)} columns")
        # Engines for boards of hexes use the whole alphabet, as the cells' own names do.
        self._vertices = [
            f"{_COLUMNS[column]}{board.row_number(row)}" if board.type == "grid" else name.upper()
            for name, (column, row) in zip(board.cells, board.places, strict=True)
        ]
        self._cell_names = dict(zip(self._vertices, board.cells, strict=True))
        self._komi = named.get("komi") or f"{self._head_start():g}"
        if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", self._komi):
            raise KibitzError(f'an engine\'s komi should be a number, not "{self._komi}"')
        self._settings = [value for name, value in options if name == "send" and value]
        if "level" in named:
            self._settings.append(f"level {whole_number(named['level'], 'level')}")
        if self._time:
            self._settings.append(f"time_settings 0 {math.ceil(self._time)} 1")
        self._told: list[str] | None = None  # the `play` commands since its board was cleared

    def _head_start(self) -> float:
        """The second player's lead in the score on an empty board."""
        state, empty = self._start, "/".join([str(self._board.width)] * self._board.rows)
        if self._pieces(state):
            with contextlib.suppress(KibitzError):
                state = self.game.restart(0, position=empty)
        scores = state.scores if self.game.has_scores else [0, 0]
        return scores[1 - self._first_seat] - scores[self._first_seat]

    def _spelt(self, move: str) -> str | None:
        if (cell := self._board.find(move)) is not None:
            return self._vertices[cell]
        return PASS if move.lower() == PASS else None

    def _greet(self) -> None:
        self._send("protocol_version")
        lines = self._replies("protocol_version")
        next(line for line in lines if line.startswith(("=", "?")))  # a banner may come first
        next(line for line in lines if not line)
        sides = dict.fromkeys([self._board.width, self._board.rows])
        self._tell([f"boardsize {' '.join(map(str, sides))}"])
        self._tell([f"komi {self._komi}"], may_refuse=not float(self._komi))
        self._tell(self._settings)

    def _best_move(self, view: View, history: Sequence[PastMove] | None) -> str | None:
        if history is not None:
            plays = [self._play(move.seat, self._written(move.text)) for move in history]
        elif self._pieces(self._start):
            self._refuse("it can only begin at the usual start, since that has pieces on the board")
        else:
            plays = self._pieces(view)
        if self._told is None or plays[: len(self._told)] != self._told:
            self._tell(["clear_board"])
            # An engine whose own start has these pieces refuses them.
            self._tell(self._pieces(self._start), may_refuse=True)
            self._told = []
        self._tell(plays[len(self._told) :])
        (reply,) = self._tell([f"genmove {self._colour(view.observer_index)}"])
        if reply.lower() == "resign":
            self._told = plays
            return None
        vertex = PASS if reply.lower() == PASS else reply.upper()
        if vertex != PASS and vertex not in self._cell_names:
            self._fail(f'should give a cell, "pass" or "resign", but gave "{excerpt(reply)}"')
        self._told = [*plays, self._play(view.observer_index, vertex)]
        return self._cell_names.get(vertex, PASS)

    def _colour(self, seat: int | None) -> str:
        return "b" if seat == self._first_seat else "w"

    def _play(self, seat: int | None, vertex: str) -> str:
        return f"play {self._colour(seat)} {vertex}"

    def _pieces(self, position: Position) -> list[str]:
        """The commands that put a position's pieces on the board."""
        stacks = self.game.contents(position.block).on_board(self._spot)
        owners = {
            cell: self.game.rules.catalog.group(top).owner for cell, (top, *_) in stacks.items()
        }
        if None in owners.values():
            self._refuse("every piece on the board has to belong to a player")
        return [self._play(owner, self._vertices[cell]) for cell, owner in owners.items()]

    def _tell(self, commands: Sequence[str], *, may_refuse: bool = False) -> list[str]:
        """Send commands all at once, and give each one's reply."""
        if commands:
            self._send(*commands)
        return [self._reply(command, may_refuse) for command in commands]

    def _reply(self, command: str, may_refuse: bool) -> str:
        lines = self._replies(command)
        first = next(filter(None, lines))
        if not first.startswith(("=", "?")):
            self._fail(f'should answer "{command}" with "=" or "?", but wrote: {excerpt(first)}')
        for _ in itertools.takewhile(bool, lines):  # a reply ends with an empty line
            pass
        if first[0] == "?" and not may_refuse:
            cause = ". Its rules may differ from the file's" * command.startswith("play ")
            self._fail(f'refused "{command}": {excerpt(first[1:])}{cause}')
        return first[1:].strip()


def make(argument: str, game: Game, seed: int) -> Seat:
    return GtpSeat(argument, game)
