"""`human`: a person at the terminal."""

from __future__ import annotations

import math
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kibitz.errors import IllegalMove, printable
from kibitz.runtime.game import Game
from kibitz.runtime.positions import MAX_MOVES, TooManyMoves, View
from kibitz.seats import text_table
from kibitz.seats.base import Decision, Seat
from kibitz.seats.outside import OutsideSeat, PlayerLeft, read_move
from kibitz.seats.picker import Picker
from kibitz.text.rules_text import rules_text

MAX_RECALLED = 20  # moves told at once, or three for each player if that is more
MAX_OPTIONS_SHOWN = 90

_WIPE = "\x1b[2J\x1b[3J\x1b[H"  # the screen and what has scrolled off it
_TOO_MANY = f"There are more than {MAX_MOVES:,} moves, too many to list. Type one, or pick it."
_HELP = """\
Type a move, or pick from the list by number or by name.
  back       take back the last pick
  moves      list every legal move
  table      draw the table again
  rules      show the rules
  note TEXT  pin a remark to this move
  quit       leave the game"""


@dataclass
class _Screen:
    shared: bool = False  # by people who have secrets from each other
    last_seen_by: int | None = None
    finished: bool = False


class HumanSeat(OutsideSeat):
    def __init__(self, game: Game) -> None:
        super().__init__("human", game)
        self._screen = _Screen()
        self._told: dict[int | None, int] = {}  # by seat, how many events it has been shown

    def start_game(self, seats: Sequence[Seat], save_note: Callable[[str], None]) -> None:
        super().start_game(seats, save_note)
        people = [seat for seat in seats if isinstance(seat, HumanSeat)]
        screen = _Screen(shared=len(people) > 1 and self.game.has_secrets)
        for person in people:
            person.use_screen(screen)

    def use_screen(self, screen: _Screen) -> None:
        self._screen, self._told = screen, {}

    def choose(self, view: View) -> Decision:
        self._check(view)
        self._hand_over(view)
        if not self._told:
            _show(["", f'{self.game.title}. Type "help" for what you can type.'])
        self._catch_up(view)
        picker = Picker(view)
        _offer(picker)
        while True:
            typed = _ask(f"p{view.observer_index + 1}> ")
            if typed and (decision := self._handle(typed, view, picker)):
                return self._with_notes(decision)

    def finish(self, view: View) -> None:
        if not self._screen.finished:
            self._screen.finished = True
            if self._screen.shared:
                _wipe()
            else:
                self._catch_up(view)

    def _hand_over(self, view: View) -> None:
        screen = self._screen
        if screen.shared and screen.last_seen_by != view.observer:
            _wipe()
            name = text_table.seat_name(self.game, view.observer_index)
            if _ask(f"Pass the keyboard to {name}, then press Enter. ").lower() == "quit":
                raise PlayerLeft("a player left the game")
        screen.last_seen_by = view.observer

    def _catch_up(self, view: View) -> None:
        events, told = view.events, self._told.get(view.observer, 0)
        most = max(MAX_RECALLED, 3 * self.game.players)
        unseen = events[told if told <= len(events) else 0 :][-most:]
        self._told[view.observer] = len(events)
        _show(["", *text_table.happenings(unseen), "", *text_table.draw(view, _width()), ""])

    def _handle(self, typed: str, view: View, picker: Picker) -> Decision | None:
        """Acts on a typed line. Moves come before commands, since one may be called "back"."""
        if option := picker.find(typed):
            decision = picker.pick(option)
            if decision is None:
                _offer(picker)
            return decision
        try:
            return read_move(view, typed)
        except IllegalMove as refusal:
            if not self._command(typed, view, picker):
                out_of_range = picker.numbered and typed.isdecimal()
                _show([f"Pick from 1 to {len(picker.options)}." if out_of_range else str(refusal)])
        return None

    def _command(self, typed: str, view: View, picker: Picker) -> bool:
        word, _, rest = typed.partition(" ")
        match word.lower(), rest.strip():
            case "note", "":
                _show(['Write the remark after "note".'])
            case "note", remark:
                self._note(remark)
                _show([f"Pinned to move {view.move_count + 1}."])
            case "back" | "undo", "":
                if not picker.begun:
                    _show(["There is no half-made move to take back."])
                picker.back()
                _offer(picker)
            case "moves", "":
                try:
                    _show(_columns(view.moves()))
                except TooManyMoves:
                    _show([_TOO_MANY])
                    _offer(picker, len(picker.options))
            case "table", "":
                _show(text_table.draw(view, _width()))
                _offer(picker)
            case "rules", "":
                _show([rules_text(self.game)])
            case "help" | "?", "":
                _show([_HELP])
            case "quit" | "exit", "":
                raise PlayerLeft("a player left the game")
            case _:
                return False
        return True


def _width() -> int:
    return shutil.get_terminal_size((100, 24)).columns - 1


def _show(lines: Iterable[str]) -> None:
    print(printable("\n".join(lines)), flush=True)


def _wipe() -> None:
    print(_WIPE if sys.stdout.isatty() else "\n" + "=" * 40, flush=True)


def _ask(prompt: str) -> str:
    try:
        typed = input(printable(prompt))
    except EOFError:
        print()
        raise PlayerLeft("the input ended before the game did") from None
    if not sys.stdin.isatty():
        _show([typed])  # as a terminal would have echoed it
    return typed.lstrip("\ufeff").strip()


def _offer(picker: Picker, most: int = MAX_OPTIONS_SHOWN) -> None:
    labels = [option.label for option in picker.options]
    if picker.numbered:
        digits = len(str(len(labels)))
        labels = [f"{number:>{digits}}) {label}" for number, label in enumerate(labels, 1)]
    lines = _columns(labels[:most])
    if len(labels) > most:
        lines.append(f'  and {len(labels) - most} more; "moves" lists them all')
    so_far = [f'So far: {picker.so_far} ("back" takes it back)'] if picker.begun else []
    _show([*so_far, picker.prompt + ("" if picker.prompt[-1:] in ".?!:" else ":"), *lines])


def _columns(labels: Sequence[str]) -> list[str]:
    pitch = max(map(len, labels)) + 3
    rows = math.ceil(len(labels) / max(1, (_width() - 2) // pitch))
    return [
        "  " + "".join(label.ljust(pitch) for label in labels[row::rows]).rstrip()
        for row in range(rows)
    ]


def make(argument: str, game: Game, seed: int) -> Seat:
    return HumanSeat(game)
