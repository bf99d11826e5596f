"""What GTP and UCI engines have in common: their options, the games that fit, and a move."""

from __future__ import annotations

import contextlib
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple, NoReturn

from kibitz.errors import IllegalMove, KibitzError, suggest_or_list
from kibitz.runtime.game import Game
from kibitz.runtime.positions import Position, State, View
from kibitz.seats.base import Decision
from kibitz.seats.outside import excerpt, read_move, seconds
from kibitz.seats.program import ProgramSeat
from kibitz.seats.uniform import RandomSeat

PASS = "pass"

_TIMEOUT = 60.0  # seconds for a reply, beyond the time that a move is given
_MOVES_TRIED, _FIRST_MOVES_TRIED = 12, 200  # to see whether a game's notation fits
_GAMES_FOLLOWED = 256
_OPTION = re.compile(r"""(.*),\s*(\w[^,='"]*?)\s*=([^,'"]*)""", re.DOTALL)


class PastMove(NamedTuple):
    seat: int
    text: str


def command_and_options(argument: str) -> tuple[str, list[tuple[str, str]]]:
    """Split `COMMAND,name=value,...`. It works from the end, and stops at a quote."""
    options: list[tuple[str, str]] = []
    while found := _OPTION.fullmatch(argument):
        argument, name, value = found.groups()
        options.insert(0, (name, value.strip()))
    return argument, options


def whole_number(text: str, what: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise KibitzError(f'an engine\'s {what} should be a whole number, not "{text}"')
    return int(text)


class EngineSeat(ProgramSeat, ABC):
    """An engine that is told a game's moves and asked for the next.

    It is told them afresh whenever it is shown another game, so it can play many at once.
    The game and the options are checked before the program starts.
    """

    PROTOCOL: str
    NOTATION: str  # what moves have to look like, in words
    OPTIONS: tuple[str, ...]  # besides time, timeout and illegal
    _first_seat: int

    def __init__(self, argument: str, game: Game) -> None:
        self.spec, self.game = f"{self.PROTOCOL.lower()}:{argument}", game
        command, options = command_and_options(argument)
        named = self._checked(options)
        self._time = seconds(named["time"], "an engine's time") if "time" in named else None
        self._timeout = _TIMEOUT + (self._time or 0)
        if "timeout" in named:
            self._timeout = seconds(named["timeout"], "an engine's timeout")
        if named.get("illegal", "stop") not in ("stop", "resign"):
            raise KibitzError(f'illegal= should be "stop" or "resign", not "{named["illegal"]}"')
        self._forfeits = named.get("illegal") == "resign"
        self._check_game()
        self._configure(options)
        self._check_notation()
        self._reached: dict[tuple[PastMove, ...], State] = {}
        super().__init__(self.spec, command, game)
        with self._exchange():
            self._greet()

    @abstractmethod
    def _configure(self, options: Sequence[tuple[str, str]]) -> None:
        """Read the protocol's own options, and what it needs to know of the game."""

    @abstractmethod
    def _spelt(self, move: str) -> str | None:
        """A move as the engine writes it, or None if the protocol has no way to."""

    @abstractmethod
    def _greet(self) -> None:
        """Set up the program that has just started."""

    @abstractmethod
    def _best_move(self, view: View, history: Sequence[PastMove] | None) -> str | None:
        """Ask for a move, and give it in the game's notation; None is a resignation.

        There is no history where the game did not begin at its usual start.
        """

    def choose(self, view: View) -> Decision:
        self.begin(view)
        history = tuple(
            PastMove(int(event["seat"][1:]) - 1, event["move"]) for event in view.events[1:]
        )
        with self._exchange():
            text = self._best_move(view, history if self._leads_to(history, view) else None)
        if text is None:
            return Decision("resign", (), resigns=True)
        try:
            return read_move(view, text)
        except IllegalMove as refusal:
            self.illegal_tries += 1
            what = f"gave an illegal move: {excerpt(str(refusal))}"
        if self._forfeits:
            return Decision("resign", (), (what,), resigns=True)
        so_far = " ".join(move.text for move in history) or "none"
        self._fail(f"{what} Its rules may differ from the file's. The moves so far: {so_far}")

    def close(self) -> None:
        if self._stop.alive:
            self._send("quit")
        super().close()

    def _checked(self, options: Sequence[tuple[str, str]]) -> dict[str, str]:
        known, named = (*self.OPTIONS, "time", "timeout", "illegal"), dict[str, str]()
        for name, value in options:
            if not (name + value).isprintable():
                raise KibitzError(f"an engine's option has to be one line of text, not {name!r}")
            if re.sub(r"\..+", ".NAME", name) not in known:
                raise KibitzError(
                    f'a {self.PROTOCOL} engine has no option "{name}"'
                    f"{suggest_or_list(name, known)} (quote it if it is part of the command)"
                )
            if name in named and name != "send":
                raise KibitzError(f'the seat "{self.spec}" gives {name} twice')
            named[name] = value
        return named

    def _refuse(self, reason: str) -> NoReturn:
        raise KibitzError(f"a {self.PROTOCOL} engine cannot play {self.game.title}: {reason}")

    def _check_game(self) -> None:
        game = self.game
        spots = game.need_rules(f"a {self.PROTOCOL} engine").boards
        if game.players != 2 or len(game.sides) != 2:
            self._refuse("it needs two players, one against the other")
        if not game.is_foreseeable:
            self._refuse(
                f"it has no way to be told of {'secrets' if game.has_secrets else 'chance'}"
            )
        if len(spots) != 1 or not (board := spots[0].board) or not board.places:
            self._refuse("it needs one board, of rows and columns")
        self._spot, self._board, self._start = spots[0], board, game.start(0)
        self._first_seat = self._start.seat or 0

    def _check_notation(self) -> None:
        """Try the first moves, and the start of a random game. Play finds any later misfit."""
        for move in itertools.islice(self._start.each_move(), _FIRST_MOVES_TRIED):
            self._written(move.text)
        state, anyone = self._start, RandomSeat("random", self.game)
        while not state.over and state.move_count < _MOVES_TRIED:
            decision = anyone.decide(state, 0)
            self._written(decision.move)
            state = state.after_all(decision.answers)

    def _written(self, move: str) -> str:
        spelt = self._spelt(move)
        if spelt is None:
            self._refuse(
                f'its moves are {self.NOTATION}, and this game has the move "{move}". '
                "An action's `notation` says how its moves are written"
            )
        return spelt

    def _leads_to(self, history: tuple[PastMove, ...], view: View) -> bool:
        """Whether these moves lead from the game's usual start to this view."""
        lengths = range(len(history), 0, -1)
        known = next((n for n in lengths if history[:n] in self._reached), 0)
        state = self._reached.pop(history[:known], self._start)
        try:
            for move in history[known:]:
                state = state.play(move.text)
        except IllegalMove:
            return False
        self._reached[history] = state
        if len(self._reached) > _GAMES_FOLLOWED:
            del self._reached[next(iter(self._reached))]
        return _layout(state) == _layout(view)

    def _replies(self, command: str) -> Iterator[str]:
        """Yield the lines that follow a command, until the time for a reply has passed."""
        advice = f"It should speak {self.PROTOCOL}; if it needs longer, add ,timeout=SECONDS"
        for line in self._lines(self._timeout, f'reply to "{command}"', advice):
            yield line.decode(errors="replace").strip()

    @contextlib.contextmanager
    def _exchange(self) -> Iterator[None]:
        """End the program after any failure, or its late reply would answer the next request."""
        try:
            yield
        except BaseException:
            self.close()
            raise


def _layout(position: Position) -> object:
    contents = position.game.contents(position.block)
    return position.seat, contents.containers(), contents.variables()
