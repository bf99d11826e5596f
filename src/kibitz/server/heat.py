"""Which cells each side could reach or strike, were it that side's turn.

A position is its pieces plus a frame that says who is being asked what. One random game gives a
frame for every question that starts a seat's move. Put over today's pieces, each frame makes the
rules list that seat's real moves, so nothing here needs to know what moving or striking is.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator

from kibitz.engine.game import Game
from kibitz.engine.native import Entries
from kibitz.engine.state import State
from kibitz.errors import RulesError
from kibitz.lowering import sealing
from kibitz.lowering.log import Entry
from kibitz.server.play import stage
from kibitz.server.refusals import Json

_SURVEYED_GAMES, _SURVEYED_ANSWERS = 3, 300
_MOST_ANSWERS = 5000  # tried for one frame


class Heat:
    def __init__(self, game: Game) -> None:
        self._game, layout = game, game._cx.layout
        self._frame = slice(layout.core.bytes, layout.core.bytes + layout.frame.bytes)
        self._frames: dict[tuple[int, int], bytes] = {}  # by seat and question
        for seed in range(_SURVEYED_GAMES):
            for state in _random_game(game, seed):
                self._frames.update({**self._frame_of(state), **self._frames})
        variables = game._cx.variables.arrays
        self._per_turn = [array for each, array in variables.items() if "turn" in each.resets]
        self._fresh = game._set_up(0, None)

    def _frame_of(self, state: State) -> dict[tuple[int, int], bytes]:
        if state.seat is None or state.mid_move or stage(state) != sealing.OPEN:
            return {}
        return {(state.seat, state._number("question")): state._block[self._frame]}

    def of(self, state: State) -> Json:
        game, native = self._game, self._game._native
        assert game._rules.board is not None
        public = state.view(None)
        block = bytearray(public._block)
        for array in self._per_turn:  # as at the start of a turn, with nothing yet spent
            native.read(block, array)[:] = native.read(self._fresh, array)
        reached: dict[int, set[tuple[object, int]]] = {}
        frames = {} if state.over else self._frames | self._frame_of(public.sample())
        for (seat, _), frame in frames.items():
            block[self._frame] = frame
            for answers, entries in self._moves(bytes(block)):
                cells = self._targets(bytes(block), seat, entries)
                reached.setdefault(seat, set()).update((answers, cell) for cell in cells)
        counts = {seat: Counter(cell for _, cell in reached[seat]) for seat in sorted(reached)}
        cells_by_name = {
            name: sides
            for cell, name in enumerate(game._rules.board.cells)
            if (sides := {f"p{seat + 1}": n[cell] for seat, n in counts.items() if n[cell]})
        }
        contested = [name for name, sides in cells_by_name.items() if len(sides) > 1]
        return {"cells": cells_by_name, "contested": contested}

    def _moves(self, block: bytes) -> Iterator[tuple[tuple[int, ...], Entries]]:
        """A frame that does not suit these pieces only makes a rule fail, and lists nothing."""
        native = self._game._native
        waiting: list[tuple[bytes, tuple[int, ...], Entries]] = [(block, (), ())]
        tried = 0
        while waiting and tried < _MOST_ANSWERS:
            block, answers, entries = waiting.pop()
            for answer in native.listed(block)[0]:
                after, code, more = native.answered(block, answer)
                tried += 1
                if code >= 0 and native.number(after, "unsettled"):
                    waiting.append((after, (*answers, answer), entries + more))
                elif code >= 0:
                    yield (*answers, answer), entries + more

    def _targets(self, block: bytes, seat: int, entries: Entries) -> set[int]:
        """The cells that a move names or lands on, but for those that it starts from."""
        cx, read = self._game._cx, self._game._native.read
        touched, left = set(), set()
        for kind, first, second, third, _ in entries:
            if kind == Entry.STOP:
                break
            if kind == Entry.MOVE and third < 0:  # the log gives a cell as -1 - its number
                touched.add(-1 - third)
                left.add(-1 - second)
            elif kind == Entry.WORD and second >= 0:
                form = self._game._notation.mentions[first].form
                if form == "cell":
                    touched.add(second)
                elif form == "piece" and read(block, cx.store.where)[second] == cx.places.board:
                    touched.add(read(block, cx.store.cell_of)[second])
        at = read(block, cx.store.at)
        own = {
            cell for cell in touched if at[cell] >= 0 and cx.catalog.group(at[cell]).owner == seat
        }
        return touched - left - own


def _random_game(game: Game, seed: int) -> Iterator[State]:
    chooser = random.Random(seed)
    try:
        state = game.start(seed)
        for _ in range(_SURVEYED_ANSWERS):
            if state.over:
                return
            yield state
            state = state.answer(chooser.choice(state.answers()))
    except RulesError:
        return
