"""Which cells each side could reach or strike, were it that side's turn.

Random games give an example of every question that starts a seat's move. Asked of today's pieces,
each makes the rules list that seat's real moves, so nothing here knows what moving or striking is.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator

from kibitz.errors import RulesError
from kibitz.runtime import what_if
from kibitz.runtime.contents import Contents
from kibitz.runtime.entry_points import Sealing
from kibitz.runtime.events import Committed, Events, Moved, Said, before
from kibitz.runtime.game import Game
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.positions import State
from kibitz.server.refusals import Json

_SURVEYED_GAMES, _SURVEYED_ANSWERS = 3, 300
_MOST_ANSWERS = 5000  # tried for one question


class HeatMap:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._examples: dict[tuple[int, int], State] = {}  # by seat and question
        for seed in range(_SURVEYED_GAMES):
            for state in _random_game(game, seed):
                self._examples.update({**_as_example(state), **self._examples})

    def of(self, state: State) -> Json:
        game, public = self._game, state.view(None)
        assert game.board is not None
        contents = game.contents(public.block)
        reached: dict[int, set[tuple[object, int]]] = {}
        examples = {} if state.over else self._examples | _as_example(public.sample())
        for (seat, _), example in examples.items():
            for move in _moves(what_if.asked_as_in(example, public)):
                cells = self._targets(contents, seat, move.events)
                reached.setdefault(seat, set()).update((move.answers, cell) for cell in cells)
        counts = {seat: Counter(cell for _, cell in reached[seat]) for seat in sorted(reached)}
        cells_by_name = {
            name: sides
            for cell, name in enumerate(game.board.cells)
            if (sides := {f"p{seat + 1}": n[cell] for seat, n in counts.items() if n[cell]})
        }
        contested = [name for name, sides in cells_by_name.items() if len(sides) > 1]
        return {"cells": cells_by_name, "contested": contested}

    def _targets(self, contents: Contents, seat: int, events: Events) -> set[int]:
        """The cells that a move names or lands on, but for those that it starts from."""
        touched, left = set[int | None](), set[int | None]()
        for event in before(Committed, events):
            if isinstance(event, Moved) and event.destination.cell is not None:
                touched.add(event.destination.cell)
                left.add(event.source.cell)
            elif isinstance(event, Said) and event.value >= 0:
                if event.mention.form == "cell":
                    touched.add(event.value)
                elif event.mention.form == "piece":
                    touched.add(contents.location(event.value).cell)
        group = self._game.rules.catalog.group
        pieces = {cell: contents.piece_on(cell) for cell in touched - left if cell is not None}
        return {cell for cell, at in pieces.items() if at is None or group(at).owner != seat}


def _as_example(state: State) -> dict[tuple[int, int], State]:
    if state.seat is None or state.mid_move or state.sealing != Sealing.OPEN:
        return {}
    return {(state.seat, state.begin_move().question.number): state}


def _moves(start: PartialMove) -> Iterator[PartialMove]:
    """The whole moves from here. A question that does not suit the pieces gives none."""
    waiting, tried = [start], 0
    while waiting and tried < _MOST_ANSWERS:
        begun = waiting.pop()
        for move in map(begun.after, begun.legal(lenient=True)):
            tried += 1
            if not move.finished:
                waiting.append(move)
            elif not move.failure or _may_be_legal(move):
                yield move


def _may_be_legal(move: PartialMove) -> bool:
    """Whether a move failed only after it was made, in what may be an impossible world."""
    return move.game.samples_may_fail and Committed in map(type, move.events)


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
