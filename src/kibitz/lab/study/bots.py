"""Playing a batch of games side by side, so that a network sees many positions at once."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kibitz.errors import KibitzError
from kibitz.lab.playing import deal_seed
from kibitz.lab.pool import LoadedGame
from kibitz.lab.study.cursors import GameCursor, NativeCursor, StateCursor, fastest
from kibitz.lab.study.options import Topic
from kibitz.runtime.game import Game
from kibitz.seats.agent import AgentSeat
from kibitz.seats.base import Decision, Seat, mix

_ALL_THE_SAME = 0.1  # a search whose best and worst returns are this close has no opinion


class Habit(NamedTuple):
    """A bot that does one thing whenever it can, and otherwise plays at random."""

    topic: Topic

    def __str__(self) -> str:
        return f"always {'choose ' * (self.topic.sort == 'card')}{self.topic.name}"


Bot = str | Habit  # a seat's spec, or a habit


@dataclass
class BotGame:
    cursor: GameCursor
    lineup: Sequence[int]  # which bot has each seat
    draw: Callable[[], float]
    # Moves that say nothing of what is good: a random opening's, or a search's in a decided game.
    aimless: list[int] = field(default_factory=list)

    def give_one_of(self, answers: Sequence[int]) -> None:
        self.cursor.give(answers[int(self.draw() * len(answers))])


Player = Callable[[Sequence[BotGame]], None]  # takes each table at least one answer on


def play(
    loaded: LoadedGame,
    bots: Sequence[Bot],
    lineups: Sequence[Sequence[int]],
    seed: int,
    deals: range,
    opening: int,
) -> list[BotGame]:
    """Play each deal once for each line-up, after `opening` random moves."""
    game = loaded.game
    specs = [bot for bot in bots if isinstance(bot, str) and bot != "random"]
    seats = loaded.seats(specs)
    for number, seat in enumerate(seats):
        seat.reseed(mix(seed, deals.start, number))
    natively = all(is_built_in(spec, game) for spec in specs)
    tables = []
    for number in (deal_seed(seed, deal) for deal in deals):
        for lineup in lineups:
            cursor = (
                fastest(game, number, quiet=not specs) if natively else StateCursor(game, number)
            )
            table = BotGame(cursor, lineup, random.Random(number).random)
            while table.cursor.seat >= 0 and table.cursor.moves < opening:
                table.give_one_of(table.cursor.legal())
            table.aimless += range(table.cursor.moves)
            tables.append(table)
    seated = iter(seats)
    players = [_seated(next(seated), natively) if bot in specs else _by_habit(bot) for bot in bots]
    playing = tables
    while playing := [table for table in playing if table.cursor.seat >= 0]:
        for number, player in enumerate(players):
            if due := [
                t for t in playing if t.cursor.seat >= 0 and t.lineup[t.cursor.seat] == number
            ]:
                player(due)
    return tables


def is_built_in(spec: str, game: Game) -> bool:
    """Whether a spec is one of Kibitz's own bots, which never read a view's events."""
    kind, _, name = spec.partition(":")
    return kind in ("random", "mcts", "agent") or (kind == "policy" and name in game.strategies)


def _by_habit(bot: Bot) -> Player:
    def player(tables: Sequence[BotGame]) -> None:
        for table in tables:
            cursor, me = table.cursor, table.lineup[table.cursor.seat]
            while cursor.seat >= 0 and table.lineup[cursor.seat] == me:
                legal = cursor.legal()
                if isinstance(bot, Habit):
                    named = zip(legal, cursor.options(legal), strict=True)
                    legal = [answer for answer, it in named if it.is_about(bot.topic)] or legal
                table.give_one_of(legal)

    return player


def is_bare_network(seat: Seat) -> bool:
    return type(seat) is AgentSeat and seat.game.is_native


def _seated(seat: Seat, natively: bool) -> Player:
    if natively and is_bare_network(seat):
        assert isinstance(seat, AgentSeat)
        return lambda tables: _ask_network(seat, tables)

    def player(tables: Sequence[BotGame]) -> None:
        decisions = seat.choose_many([table.cursor.view() for table in tables])
        for table, decision in zip(tables, decisions, strict=True):
            cursor, move = table.cursor, table.cursor.moves
            table.aimless += [move] * _is_indifferent(decision)
            for answer in decision.answers:
                cursor.give(answer)
            if cursor.moves != move + 1:
                raise KibitzError(f"{seat.spec} gave answers that are not one whole move")

    return player


def _is_indifferent(decision: Decision) -> bool:
    values = [each.value for each in decision.considered if each.value is not None]
    return len(values) > 1 and max(values) - min(values) < _ALL_THE_SAME


def _ask_network(seat: AgentSeat, tables: Sequence[BotGame]) -> None:
    """Have a network answer in each game. Its encoder reads only what its seat knows."""
    asked, menus, blocks = [], [], []
    for table in tables:
        cursor = table.cursor
        assert isinstance(cursor, NativeCursor)
        if len(legal := cursor.legal()) == 1:
            cursor.give(legal[0])
        else:
            asked.append(table)
            menus.append(legal)
            blocks.append(bytes(cursor.block))
    if not asked:
        return
    logits, _ = seat.agent.evaluate(blocks, [table.cursor.seat for table in asked])
    rows = np.repeat(np.arange(len(menus)), [len(menu) for menu in menus])
    answers = [answer for menu in menus for answer in menu]
    # The highest logit after Gumbel noise is a draw from the policy.
    noise = np.random.default_rng(int(asked[0].draw() * 2**53)).gumbel(size=len(rows))
    scores = np.full(logits.shape, -np.inf)
    scores[rows, answers] = logits[rows, answers] + seat.temperature * noise
    for table, answer in zip(asked, scores.argmax(axis=1).tolist(), strict=True):
        table.cursor.give(answer)
