"""`uci:COMMAND`: an engine with the Universal Chess Interface, in a game of moving pieces."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

from kibitz.errors import KibitzError, suggest_or_list
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats import fen
from kibitz.seats.base import Seat
from kibitz.seats.engine import PASS, EngineSeat, PastMove, whole_number
from kibitz.seats.outside import excerpt

_USUAL_TIME = 0.1  # seconds a move, where no limit is given
_NULL_MOVE = "0000"
_MOST_OPTIONS = 1000
_MOVE = re.compile(r"([a-z][0-9]+)([a-z][0-9]+)[a-z]?")
_DECLARED = re.compile(r"option\s+name\s+(.+?)\s+type\s+(.*)")


class UciSeat(EngineSeat):
    PROTOCOL = "UCI"
    NOTATION = 'two cells and perhaps a letter, such as "e2e4" or "a7a8q", or "pass"'
    OPTIONS = ("depth", "nodes", "option.NAME")

    def _configure(self, options: Sequence[tuple[str, str]]) -> None:
        limits = {n: whole_number(value, n) for n, value in options if n in ("depth", "nodes")}
        if self._time or not limits:
            limits["movetime"] = max(1, round(1000 * (self._time or _USUAL_TIME)))
        if not all(limits.values()):  # an engine would take that for no limit
            raise KibitzError("an engine's depth and nodes should be 1 or more")
        self._go = "go " + " ".join(f"{name} {value}" for name, value in limits.items())
        self._settings = {n.partition(".")[2]: value for n, value in options if "." in n}
        start = fen.written(self._start, self._first_seat)
        self._origin = f"fen {start}" if start else "startpos"
        self._told: list[str] | None = None  # the words of the last position that it was given

    def _spelt(self, move: str) -> str | None:
        found = _MOVE.fullmatch(move.lower())
        if found and all(self._board.find(cell) is not None for cell in found.groups()):
            return move.lower()
        return _NULL_MOVE if move.lower() == PASS else None

    def _greet(self) -> None:
        declared = filter(None, map(_DECLARED.fullmatch, self._until("uci", "uciok")))
        types: dict[str, str] = {}
        for found in declared:
            if len(types) < _MOST_OPTIONS:
                types[found[1]] = found[2]
        for name, value in self._settings.items():
            self._set(name, value, types)
        self._wait()

    def _set(self, name: str, value: str, types: dict[str, str]) -> None:
        """Set an option. An engine would pass over a wrong one, and play at full strength."""
        theirs = next((each for each in types if each.lower() == name.lower()), None)
        if theirs is None:
            self._fail(f'has no option "{name}"{suggest_or_list(name, types)}')
        if wanted := _misfit(value, types[theirs]):
            self._fail(f'wants {wanted} for "{theirs}", not "{value}"')
        self._send(f"setoption name {theirs}" + f" value {value}" * bool(value))

    def _best_move(self, view: View, history: Sequence[PastMove] | None) -> str | None:
        if history is not None:
            turns = itertools.cycle([self._first_seat, 1 - self._first_seat])
            seats = [*(move.seat for move in history), view.seat]
            if any(seat != due for seat, due in zip(seats, turns, strict=False)):
                self._refuse("the players have to move in turn, and here one moves twice")
            moves = [self._written(move.text) for move in history]
            position = [self._origin, *["moves"] * bool(moves), *moves]
        elif stated := fen.written(view, self._first_seat):
            position = [f"fen {stated}"]
        else:
            self._refuse(
                "it can only begin at the usual start, since the file's `position` is not FEN"
            )
        if self._told is None or position[: len(self._told)] != self._told:
            self._send("ucinewgame")
            self._wait()
        self._told = position
        self._send(f"position {' '.join(position)}", self._go)
        line = next(each for each in self._replies(self._go) if each.startswith("bestmove"))
        move = [*line.split(), ""][1]
        if move in ("resign", _NULL_MOVE):
            return PASS if move == _NULL_MOVE else None
        if move == "(none)":
            self._fail("found no move, though there is one. Its rules may differ from the file's")
        if not _MOVE.fullmatch(move.lower()):
            self._fail(f'should write a line such as "bestmove e2e4", but wrote: {excerpt(line)}')
        return move

    def _until(self, command: str, last: str) -> Iterator[str]:
        self._send(command)
        return itertools.takewhile(last.__ne__, self._replies(command))

    def _wait(self) -> None:
        for _ in self._until("isready", "readyok"):
            pass


def _misfit(value: str, declared: str) -> str | None:
    """What an option that was declared so wants instead, or None if the value will do."""
    if declared.startswith("check") and value not in ("true", "false"):
        return "true or false"
    if declared.startswith("combo"):
        choices = re.split(r"\s+var\s+", declared)[1:]
        return None if value.lower() in map(str.lower, choices) else " or ".join(choices)
    if found := re.match(r"spin.*\smin\s+(-?[0-9]{1,18})\s+max\s+(-?[0-9]{1,18})", declared):
        low, high = map(int, found.groups())
        if not (re.fullmatch(r"-?[0-9]{1,18}", value) and low <= int(value) <= high):
            return f"a whole number from {low} to {high}"
    return None


def make(argument: str, game: Game, seed: int) -> Seat:
    return UciSeat(argument, game)
