"""Tracing a game of a rules file, from its pieces and variables after each move."""

from __future__ import annotations

import collections
import ctypes

import numpy as np
from numpy.typing import NDArray

from kibitz.arena.sides import side_totals
from kibitz.lab.study import options, usage
from kibitz.lab.study.bots import BotGame
from kibitz.lab.study.cursors import NativeCursor
from kibitz.lab.study.trace import (
    NOBODY,
    CardEvents,
    GameTrace,
    How,
    Ints,
    ints,
    sole_leaders,
    stages,
)
from kibitz.runtime.game import Game
from kibitz.runtime.series import Series

Spots = NDArray[np.integer]  # [1 + moves made, piece]; row 0 is before the set-up

_CLEARED = 8  # pieces put out of sight at once


def components(game: Game) -> dict[str, str]:
    """Map the name of each kind in the box to its component's."""
    return {kind.name: kind.component.name for kind in game.rules.catalog.kinds if kind.copies}


class RulesReader:
    def __init__(self, game: Game) -> None:
        self._game, catalog = game, game.rules.catalog
        spots, groups = game.schema.spots, catalog.group_of
        self._options = options.of_rules(game)
        self._counter, self._components = usage.UsageCounter(self._options), components(game)
        self._names = [kind.name for kind in catalog.kinds]
        self._kinds = ints(group.kind.index if group else -1 for group in groups)
        named = (catalog.by_name.get(option.card or "") for option in self._options)
        self._kind_named = ints(kind.index if kind else -1 for kind in named)
        self._containers = [spot.container.name for spot in spots]
        self._owners = ints(NOBODY if not g or g.owner is None else g.owner for g in groups)
        self._holders = ints(NOBODY if spot.owner is None else spot.owner for spot in spots)
        self._on_show = np.array([not s.is_box and s.owner is None and s.seers > 0 for s in spots])
        self._is_card = (self._owners == NOBODY) & np.array([bool(g) for g in groups], bool)
        self._in_play = np.array([not spot.is_box for spot in spots])
        self._worth, score = self._worth_of_pieces(), game.rules.scoring.score
        self._adds_scores = bool(game.has_teams and score and game.rules.differs_by_player(score))

    def _worth_of_pieces(self) -> NDArray[np.float32]:
        """Tabulate [piece, measure]: each number printed on a piece, and each owned kind."""
        catalog, columns = self._game.rules.catalog, dict[tuple[str, str], dict[int, float]]()
        for group in catalog.groups:
            kind = group.kind
            printed = {
                name: float(text.value)
                for name, text in kind.properties.items()
                if catalog.property_types[name] == "number"
            }
            for name, value in printed.items():
                columns.setdefault((kind.component.name, name), {}).update(
                    dict.fromkeys(group.pieces, value)
                )
            if group.owner is not None:
                columns.setdefault(("", kind.name), {}).update(dict.fromkeys(group.pieces, 1.0))
        worth = np.zeros((catalog.size, len(columns)), np.float32)
        for column, values in enumerate(columns.values()):
            worth[list(values), column] = list(values.values())
        return worth

    def read(self, table: BotGame, *, closely: bool) -> GameTrace:
        game, answers = self._game, table.cursor.answers
        cursor = NativeCursor(game, table.cursor.seed, quiet=True)
        counted, out = game.entry_points.fast_function("scores"), (ctypes.c_int64 * game.players)()
        series, tallies, positions = Series(game, cursor.seed), [bytes(out)], set()
        asked, menus, seats, move_of = [NOBODY], [], [], []
        for step in range(len(answers) + 1):
            if cursor.moves + 2 > len(tallies):
                game.entry_points.checked(counted(cursor.address, -1, out))
                positions.add(hash((series.add(cursor.block), cursor.seat)))
                tallies.append(bytes(out))
                asked.append(cursor.seat)
            if step < len(answers):
                menus.append(cursor.legal())
                seats.append(cursor.seat)
                move_of.append(cursor.moves)
                cursor.give(answers[step])
        scores = np.frombuffer(b"".join(tallies), np.int64).reshape(len(tallies), -1) / 1000
        merit = scores if game.rules.scoring.wins == "highest" else -scores
        if self._adds_scores:
            merit = side_totals(game, merit)[:, list(game.side_of)]
        steps = ints(answers), ints(seats), ints(move_of)
        where = series.spots()
        card_events = self._card_events(where, *steps)
        snapshot_moves = np.union1d(stages(cursor.moves), card_events.judged(self._components))
        rows = snapshot_moves + 1
        meant = ~np.isin(steps[2], table.aimless)
        return GameTrace(
            seed=cursor.seed,
            outcome=cursor.outcome(),
            answers=steps[0],
            seats=steps[1],
            move_of=steps[2],
            usage=self._counter.count(menus, answers, meant, closely=closely),
            scores=scores[-1].tolist(),
            leaders=sole_leaders(game, merit[1:]),
            circling=(len(asked) - 1 - len(positions)) / max(cursor.moves, 1),
            card_events=card_events,
            snapshot_moves=snapshot_moves,
            snapshots=self._snapshots(series, rows, where[rows], merit[rows], ints(asked)[rows]),
        )

    def _card_events(self, where: Spots, answers: Ints, seats: Ints, move_of: Ints) -> CardEvents:
        rows, pieces = np.divmod(np.flatnonzero(where[1:] != where[:-1]), max(where.shape[1], 1))
        rows, pieces = rows[self._is_card[pieces]], pieces[self._is_card[pieces]]
        left, reached, kinds = where[rows, pieces], where[rows + 1, pieces], self._kinds[pieces]
        takers, is_open = self._holders[reached], self._on_show[left] & (rows > 0)
        # Where the table is cleared and dealt again in one move, nobody chose what they got.
        put_away = self._on_show[left] & ~self._on_show[reached] & (takers == NOBODY)
        is_open &= np.bincount(rows, put_away, len(where))[rows] < _CLEARED
        gained = (takers != NOBODY) & (takers != self._holders[left])
        hows = np.where(is_open, int(How.TAKEN), int(How.DRAWN))
        gains = np.stack([kinds, takers, hows, rows - 1])[:, gained]
        choices = self._choices(where, self._kind_named[answers], seats, move_of)
        # To choose a card and take it is one event, and not a use.
        key = np.array([self._game.players, 1, 0, self._game.players * len(self._names)])
        events = np.hstack([gains, choices[:, ~np.isin(key @ choices, key @ gains)]]).astype(
            np.int32
        )
        at_first, put_out = self._on_show[where[0]] & self._is_card, self._on_show[reached]
        shown = [*self._named(where[0][at_first], self._kinds[at_first])]
        shown += self._named(reached[put_out], kinds[put_out])
        sources = self._named(left[gained & is_open], kinds[gained & is_open])
        return CardEvents(
            [self._names[kind] for kind in events[0].tolist()],
            seats=events[1],
            hows=events[2],
            moves=events[3],
            shown=dict(collections.Counter(shown)),
            sources={card: container for container, card in sources},
        )

    def _choices(self, where: Spots, kinds: Ints, seats: Ints, moves: Ints) -> Ints:
        """List the answers that name a card, as [kind, seat, how and move; choice]."""
        kinds, seats, moves = (each[kinds >= 0] for each in (kinds, seats, moves))
        choices, copies = np.nonzero(self._kinds == kinds[:, None])
        holders = self._holders[where[moves[choices] + 1, copies]]
        held = np.bincount(choices, holders == seats[choices], len(kinds)) > 0
        return np.stack([kinds, seats, np.where(held, int(How.USED), int(How.PICKED)), moves])

    def _named(self, places: NDArray[np.integer], kinds: Ints) -> list[tuple[str, str]]:
        pairs = zip(places.tolist(), kinds.tolist(), strict=True)
        return [(self._containers[place], self._names[kind]) for place, kind in pairs]

    def _snapshots(
        self, series: Series, rows: Ints, where: Spots, merit: NDArray[np.float64], asked: Ints
    ) -> NDArray[np.float32]:
        """Measure what seats have, by [snapshot, seat, measure]. The shared is the asked seat's."""
        schema, seats = self._game.schema, np.arange(self._game.players)
        is_asked = asked[:, None] == seats
        measures: list[NDArray[np.number] | NDArray[np.bool_]] = [merit, is_asked]
        for variable in schema.rules.stored_variables:
            if variable.type in ("number", "truth"):
                values = series.values(variable)[rows]
                owners = [variable.owner(instance) for instance in range(variable.instances)]
                if owners[0] is None:
                    measures.append(values.sum(axis=1, keepdims=True) * is_asked)
                else:
                    measures.append(values @ np.eye(len(seats))[np.array(owners)])
        for container in schema.rules.containers.values():
            if container.owner(0) is not None:
                places = [spot.id for spot in schema.spots_of(container)]
                sizes = (where[:, None, :] == np.array(places)[:, None]).sum(axis=2)
                measures.append(sizes @ np.eye(len(seats))[self._holders[places]])
        holders = self._holders[where]
        holders = np.where((holders == NOBODY) & self._in_play[where], self._owners, holders)
        held = (holders[:, None, :] == seats[:, None]).astype(np.float32) @ self._worth
        return np.concatenate([np.stack(measures, axis=2), held], axis=2).astype(np.float32)
