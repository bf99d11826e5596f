"""Tracing a game of a Python module, from its moves' texts and its serialised states."""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.lab.study import options, usage
from kibitz.lab.study.bots import BotGame
from kibitz.lab.study.options import ParsedAnswer
from kibitz.lab.study.trace import CardEvents, GameTrace, How, ints, sole_leaders, stages
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State

_MOST_MEASURES = 40
_LARGEST = 1e9


class PythonGameReader:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._numbers: dict[str, int] = {}  # of each move's text
        self._counter = usage.UsageCounter([])
        found = dict.fromkeys(
            (path, seat is None) for path, seat, _ in self._walk(game.start(0).to_json())
        )
        own_first = sorted(found, key=lambda measure: measure[1])[:_MOST_MEASURES]
        self._measures = {path: column for column, (path, _) in enumerate(own_first, 2)}

    def read(self, table: BotGame, *, closely: bool) -> GameTrace:
        answers, states = table.cursor.answers, [self._game.start(table.cursor.seed)]
        for answer in answers:
            states.append(states[-1].after(answer))
        menus = [[self._number(s.answer_name(n)) for n in s.answers()] for s in states[:-1]]
        picked = [menu[answer] for menu, answer in zip(menus, answers, strict=True)]
        seats = [state.seat or 0 for state in states[:-1]]
        entries = [state.to_json() for state in states]
        scores = np.array([state.scores for state in states], np.float64)
        card_events = self._card_events(menus, picked, seats)
        snapshot_moves = np.union1d(stages(len(answers)), card_events.judged({}))
        meant = ~np.isin(np.arange(len(answers)), table.aimless)
        return GameTrace(
            seed=table.cursor.seed,
            outcome=table.cursor.outcome(),
            answers=ints(answers),
            seats=ints(seats),
            move_of=ints(range(len(answers))),
            usage=self._counter.count(menus, picked, meant, closely=closely),
            scores=scores[-1].tolist(),
            leaders=sole_leaders(self._game, scores),
            circling=(len(entries) - len(set(map(repr, entries)))) / max(len(answers), 1),
            card_events=card_events,
            snapshot_moves=snapshot_moves,
            snapshots=np.stack(
                [self._snapshot(states[n], entries[n], scores[n]) for n in snapshot_moves]
            ),
        )

    def _number(self, move: str) -> int:
        if move not in self._numbers:
            self._numbers[move] = len(self._numbers)
            self._counter.options.append(options.of_text(move))
        return self._numbers[move]

    def _card_events(
        self, menus: Sequence[Sequence[int]], picked: Sequence[int], seats: Sequence[int]
    ) -> CardEvents:
        """List cards taken and used. The first action to offer a card takes it; others use it."""
        known: Sequence[ParsedAnswer] = self._counter.options
        sources: dict[str, str] = {}
        shown, events = collections.Counter[tuple[str, str]](), []
        for move, (menu, number, seat) in enumerate(zip(menus, picked, seats, strict=True)):
            for action, card in dict.fromkeys(known[each][1:] for each in menu):
                if card and sources.setdefault(card, action) == action:
                    shown[action, card] += 1
            _, action, card = known[number]
            if card:
                how = How.TAKEN if sources[card] == action else How.USED
                events.append((card, seat, int(how), move))
        by, hows, moves = np.array([event[1:] for event in events], np.int32).reshape(-1, 3).T
        return CardEvents([event[0] for event in events], by, hows, moves, dict(shown), sources)

    def _snapshot(
        self, state: State, entries: dict[str, Any], scores: NDArray[np.float64]
    ) -> NDArray[np.float32]:
        """Measure what each seat has, by [seat, measure]. What is shared is the asked seat's."""
        snapshot, asked = np.zeros((len(scores), 2 + len(self._measures))), state.seat or 0
        snapshot[:, 0], snapshot[asked, 1] = scores, 1
        for path, seat, number in self._walk(entries):
            if path in self._measures and abs(number) < _LARGEST:
                snapshot[asked if seat is None else seat, self._measures[path]] = number
        return snapshot.clip(-_LARGEST, _LARGEST).astype(np.float32)

    def _walk(
        self, value: Any, path: str = "", seat: int | None = None
    ) -> Iterator[tuple[str, int | None, float]]:
        """Each number and each list's length, with the seat that it is kept under."""
        names = list(self._game.seat_names)
        if isinstance(value, dict):
            for key, each in value.items():
                if seat is None and key in names:
                    yield from self._walk(each, path, names.index(key))
                else:
                    yield from self._walk(each, f"{path}.{key}", seat)
        elif isinstance(value, list):
            yield f"{path}[]", seat, len(value)
            for place, each in enumerate(
                value if seat is None and len(value) == len(names) else ()
            ):
                yield from self._walk(each, path, place)
        elif isinstance(value, int | float):
            yield path, seat, value
