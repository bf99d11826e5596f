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
from kibitz.runtime.positions import State, View
from kibitz.schema import Location
from kibitz.server.refusals import Json

_SURVEYED_GAMES, _SURVEYED_ANSWERS = 3, 300
_MOST_ANSWERS = 5000  # tried for one action
_MOST_WITHOUT_CELLS = 50  # an action whose first moves touch no cell, such as a trade, is given up


class HeatMap:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._examples: dict[tuple[int, int], State] = {}  # by seat and question
        self._later: dict[int, set[int]] = {}  # by question, those that were asked after it
        for seed in range(_SURVEYED_GAMES):
            asked = []
            for example in map(_as_example, _random_game(game, seed)):
                self._examples.update({**example, **self._examples})
                asked += [question for _, question in example]
            for question in set(asked):
                self._later.setdefault(question, set()).update(asked[asked.index(question) :])

    def of(self, state: State) -> Json:
        game, public = self._game, state.view(None)
        contents = game.contents(public.block)
        reached: dict[int, set[tuple[object, str]]] = {}
        for (seat, _), example in ({} if state.over else self._still_to_come(public)).items():
            found = reached.setdefault(seat, set())
            # Where the turn's own variables hold its dice, there is no move without them.
            starts = _by_action(what_if.asked_as_in(example, public)) or _by_action(
                what_if.asked_as_in(example, public, afresh=False)
            )
            for start in starts:
                known = len(found)
                for count, move in enumerate(_moves(start), 1):
                    cells = self._targets(contents, seat, move.events)
                    found.update((move.answers, cell) for cell in cells)
                    if count == _MOST_WITHOUT_CELLS and len(found) == known:
                        break
        by_cell: dict[str, dict[str, int]] = {}
        for seat in sorted(reached):
            for cell, count in sorted(Counter(cell for _, cell in reached[seat]).items()):
                by_cell.setdefault(cell, {})[f"p{seat + 1}"] = count
        contested = [cell for cell, sides in by_cell.items() if len(sides) > 1]
        return {"cells": by_cell, "contested": contested}

    def _still_to_come(self, public: View) -> dict[tuple[int, int], State]:
        """The examples, less those of a phase that is past, such as placing the first pieces."""
        now = _as_example(public.sample())
        known = [self._later[question] for _, question in now if question in self._later]
        later = known[0] if known else min(self._later.values(), key=len, default=set())
        return {key: each for key, each in self._examples.items() if key[1] in later} | now

    def _targets(self, contents: Contents, seat: int, events: Events) -> set[str]:
        """The labels of the cells that a move names or lands on, but not those it starts from."""
        schema, group = self._game.schema, self._game.rules.catalog.group
        named, entered, left = list[Location](), list[Location](), set[str]()
        for event in before(Committed, events):
            if isinstance(event, Moved) and event.destination.cell is not None:
                if event.source.cell is None or group(event.piece).owner in (None, seat):
                    entered.append(event.destination)
                    left.add(event.source.label)
                else:  # a rival's piece is struck where it stood
                    named.append(event.source)
            elif isinstance(event, Said) and event.value >= 0:
                if event.mention.form == "cell":
                    named.append(schema.locations[-1 - event.value])
                elif event.mention.form == "piece":
                    named.append(contents.location(event.value))

        def has_own_piece(at: Location) -> bool:
            top = None if at.cell is None else contents.piece_on(at.spot.first_cell + at.cell)
            return top is not None and group(top).owner == seat

        found = {at.label for at in entered if at.spot.board and at.spot.board.stacks}
        cells = (at for at in (*named, *entered) if at.cell is not None)
        return (found | {at.label for at in cells if not has_own_piece(at)}) - left


def _as_example(state: State) -> dict[tuple[int, int], State]:
    if state.seat is None or state.mid_move or state.sealing != Sealing.OPEN:
        return {}
    return {(state.seat, state.begin_move().question.number): state}


def _by_action(start: PartialMove) -> list[list[PartialMove]]:
    """The moves after one answer, by their action. A question that does not suit gives none."""
    found: dict[str, list[PartialMove]] = {}
    for answer in start.legal(lenient=True):
        found.setdefault(start.game.schema.answers[answer].subject, []).append(start.after(answer))
    return list(found.values())


def _moves(begun: list[PartialMove]) -> Iterator[PartialMove]:
    """The whole moves that begin like these."""
    waiting, tried = list(begun), 0
    while waiting:
        if not (move := waiting.pop()).finished:
            answers = move.legal(lenient=True) if tried < _MOST_ANSWERS else []
            waiting += map(move.after, answers)
            tried += len(answers)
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
