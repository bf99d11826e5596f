"""What a batch of games came to: a row of numbers for each thing that is measured."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.arena.sides import first_seats
from kibitz.lab.actions import Actions
from kibitz.lab.playing import PlayedMove
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.base import mix

Floats = NDArray[np.float64]

ACTION = "action."
# A ratio's interval needs the covariance of its parts, which their sum's variance gives.
OPTIONS, PROBES, BOTH = "_options", "_probes", "_options and probes"


@dataclass(frozen=True)
class BatchResults:
    """A batch's figures, game by game. A name with no row was 0 in every game."""

    names: tuple[str, ...]
    rows: Floats  # [name, game]
    transcripts: frozenset[int] = frozenset()  # hashes of the games' answers, where they are kept
    copies: Floats | None = None  # [game] how many games each stands for, if not one

    def row(self, name: str) -> Floats:
        if name not in self.names:
            return np.zeros(self.rows.shape[1])
        found: Floats = self.rows[self.names.index(name)]
        return found


@dataclass(frozen=True)
class RawResults:
    """How a batch's games ended, before `measure`. The last axis of each is the game."""

    returns: Floats  # [seat, game]
    scores: Floats  # [seat, game]
    cut_off: Floats
    moves: Floats
    options: Floats  # the legal moves, added up over the positions that were probed
    probes: Floats
    actions: Sequence[str]
    uses: Floats  # [action, game]


def measure(game: Game, ends: RawResults, transcripts: Iterable[int] = ()) -> BatchResults:
    """Work out each game's figures. A seat's wins are its side's."""
    returns, finished, firsts = ends.returns, ends.cut_off == 0, first_seats(game)
    best = returns.max(axis=0)
    leads = returns == best
    leaders = (leads[firsts] if game.has_teams else leads).sum(axis=0, dtype=np.int8)
    alone = len(game.sides) == 1
    # Without stakes, seats that all lose have not tied.
    lost = best < 0 if alone or not game.has_stakes else np.zeros_like(finished)
    won = leads & (best > 0 if alone else (leaders == 1) & ~lost)
    tied = (best == 0 if alone else leaders > 1) & ~lost & finished
    by_seat = {"wins": won, "share": leads * (1 / leaders), "return": returns}
    by_seat |= {"score": ends.scores} if game.has_scores else {}
    rare = {"joint_wins": tied & (best > 0), "all_lose": lost, "cut_off": ~finished}
    whole: dict[str, NDArray[Any]] = {
        **{name: row for name, row in rare.items() if row.any()},
        **{"ties": tied, "moves": ends.moves},
        **{OPTIONS: ends.options, PROBES: ends.probes, BOTH: ends.options + ends.probes},
    }
    if game.has_stakes and not alone:
        whole["edge"] = returns[0] - returns[firsts[1:]].mean(axis=0)
    names = [f"{name}.p{seat + 1}" for name in by_seat for seat in range(game.players)]
    names += [*whole, *(ACTION + name for name in ends.actions)]
    blocks = [*by_seat.values(), *(row[None] for row in whole.values()), ends.uses]
    return BatchResults(
        tuple(names), np.concatenate(blocks, dtype=np.float64), frozenset(transcripts)
    )


class ResultsBuilder:
    """Collects the results of games that are played, or replayed, move by move in Python."""

    def __init__(self, game: Game) -> None:
        self._game, self._actions = game, Actions(game)
        self._facts: list[list[float]] = []
        self._uses: list[Counter[str]] = []
        self._transcripts: list[int] = []

    def add(self, start: State, moves: Iterable[PlayedMove], seed: int) -> None:
        end, uses, options, transcript = start, Counter[str](), 0.0, 0
        for move in moves:
            uses[self._actions.of(move.before, move.answers)] += 1
            options += _legal_moves(move.before, mix(seed, -1, move.before.move_count))
            end, transcript = move.after, hash((transcript, *move.answers))
        scores = end.scores if self._game.has_scores else end.returns
        self._facts.append([end.cut_off, end.move_count, options, *end.returns, *scores])
        self._uses.append(uses)
        self._transcripts.append(transcript)

    def results(self) -> BatchResults:
        seats, games = self._game.players, len(self._facts)
        facts = np.array(self._facts, np.float64).reshape(games, 3 + 2 * seats).T
        used = [name for uses in self._uses for name in uses]
        actions = list(dict.fromkeys([*self._actions.declared, *used]))
        uses = np.array([[each[name] for each in self._uses] for name in actions], np.float64)
        cut_off, moves, options = facts[:3]
        ends = RawResults(
            *(facts[3 : 3 + seats], facts[3 + seats :], cut_off, moves, options, moves),
            actions=actions,
            uses=uses.reshape(len(actions), games),
        )
        return measure(self._game, ends, self._transcripts)


def _legal_moves(state: State, seed: int) -> float:
    """Estimate the legal moves as Knuth does: the product of the widths along one random move."""
    move, legal, product = state.begin_move(), state.answers(), 1.0
    while legal:
        product, seed = product * len(legal), mix(seed)
        move = move.after(legal[seed % len(legal)])
        # A rule that fails in a move that nobody made is for `check` to find.
        legal = [] if move.finished else move.legal(lenient=True)
    return product
