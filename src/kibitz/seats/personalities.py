"""`bot:NAME`: opponents for people, mixed from the network, the file's strategies and search."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz import seats, user_code
from kibitz.agents import shipped
from kibitz.agents.files import read_description
from kibitz.agents.finishing import measured_options
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats.base import Decision, Evaluation, Seat, mix

LEVELS = "rookie", "scholar", "natural", "master"  # every game has these

_SEARCH_SECONDS, _MOST_SIMULATIONS = 0.25, 16384  # a question; estimated, so as to be repeatable
_LEAST_IN_COMMON = 0.9  # of its answers and the game's, for an agent to be worth seating
_UNTRAINED = "This bot has no trained agent, so it"
_SLIPS = {0.4: ", and often slips", 0.2: ", and sometimes slips", 0.07: ", and seldom slips", 0: ""}


@dataclass(frozen=True)
class Personality:
    name: str
    description: str
    plays: str  # the spec that makes most of its moves
    slips: float = 0.0  # the share of its moves that are random

    @property
    def spec(self) -> str:
        return f"bot:{self.name}"


@functools.lru_cache(maxsize=32)
def personalities(game: Game) -> list[Personality]:
    """The game's four bots, weakest first."""
    best = _best_options(game)
    if best is None:
        return _by_the_book(game) or _searching(game)
    # Search adds little to a network that learned without it, so only slips set the levels apart.
    searches = read_description(shipped.by_players(game)[game.players]).learner not in ("ppo", "td")
    a_game = game.players * (10 if game.has_secrets else 7)  # in the open, a slip is punished
    slips = 0 if searches else min(0.25, a_game / game.playouts(16).mean_moves)
    second = "agent:shelf,sims=8" if searches else "agent:shelf"
    return [
        Personality("rookie", "Tries whatever catches its eye.", "agent:shelf,temperature=3", 0.7),
        _scholar(game, max(2 * slips, 0.2 if game.has_secrets else 0.35))
        or Personality("scholar", "Knows the usual moves, and muddles them.", "agent:shelf", 0.45),
        Personality("natural", "Goes by its first thought, and sometimes slips.", second, slips),
        Personality("master", "The trained agent at full strength.", f"agent:shelf{best}"),
    ]


def _best_options(game: Game) -> str | None:
    """The options at which the shipped agent plays best. None if none fits these rules."""
    try:
        folder = shipped.by_players(game)[game.players]
        description = read_description(folder)
    except (KibitzError, KeyError):
        return None
    theirs, ours = set(description.answers), set(game.answer_names)
    if not all(map(user_code.is_trusted, description.code.values())):
        return None
    if len(description.counts) > 1:  # its other answers may be those of other counts
        theirs &= ours
    if len(theirs & ours) < _LEAST_IN_COMMON * len(theirs | ours):
        return None
    return _at_its_best(folder, game)


def _at_its_best(folder: Path, game: Game) -> str:
    if (measured := measured_options(folder, game)) is None:
        measured = shipped.best_options(folder)
    return measured if measured is not None else ",sims=400,temperature=0" * (not game.has_secrets)


def from_agent(folder: Path, game: Game) -> Personality | None:
    """A bot named after an agent's folder. None if it is for another game or player count."""
    description = read_description(folder)
    if not description.is_for(game) or not description.covers(game.players):
        return None
    text = f"The host's own agent, trained by {description.learner}, at full strength."
    return Personality(folder.name, text, f"agent:{folder}{_at_its_best(folder, game)}")


def _scholar(game: Game, slips: float) -> Personality | None:
    if not game.strategies:
        return None
    name = game.strategies[0]
    text = f'Plays by the book, the strategy "{name}", when it remembers to.'
    return Personality("scholar", text, f"policy:{name}", slips)


def _by_the_book(game: Game) -> list[Personality]:
    """Four levels of the first strategy, for a game with secrets or dice, where search is weak."""
    if not game.strategies or game.is_foreseeable:
        return []
    name = game.strategies[0]
    text = f'{_UNTRAINED} plays the strategy "{name}"'
    return [
        Personality(level, f"{text}{how}.", f"policy:{name}", slips)
        for level, (slips, how) in zip(LEVELS, _SLIPS.items(), strict=True)
    ]


def _searching(game: Game) -> list[Personality]:
    try:
        game.entry_points.address("playout")
        if not game.is_foreseeable:
            game.entry_points.address("sample")
        playout = 1e-6 + game.playouts(4).mean_answers / 2 * game.entry_points.seconds_an_answer
    except KibitzError:
        text = "There is no trained agent and this game cannot be searched, so it plays at random."
        return [Personality(name, text, "random") for name in LEVELS]
    most = min(max(int(_SEARCH_SECONDS / playout), 32), _MOST_SIMULATIONS)
    counts = [2 ** round(most.bit_length() * share - 1) for share in (0.3, 0.5, 0.75, 1)]
    found = [
        Personality(
            name, f"{_UNTRAINED} searches {count:,} random games a choice.", f"mcts:{count}"
        )
        for name, count in zip(LEVELS, counts, strict=True)
    ]
    found[1] = _scholar(game, 0.4) or found[1]
    return found


class PersonalitySeat(Seat):
    def __init__(self, personality: Personality, game: Game, seed: int) -> None:
        super().__init__(personality.spec, game, seed)
        self.personality = personality
        self._usual, self._slipping = (seats.seat(s, game) for s in (personality.plays, "random"))
        self.reseed(seed)

    def reseed(self, seed: int) -> None:
        super().reseed(seed)
        self._usual.reseed(mix(seed, 0))
        self._slipping.reseed(mix(seed, 1))

    def choose_many(self, views: Sequence[View]) -> list[Decision]:
        slips = [self.begin(view) / 2**63 < self.personality.slips for view in views]
        made = {
            slip: iter(
                seat.choose_many([v for v, s in zip(views, slips, strict=True) if s == slip])
            )
            for slip, seat in ((False, self._usual), (True, self._slipping))
        }
        return [next(made[slip]) for slip in slips]

    def evaluate(self, view: View) -> Evaluation:
        return self._usual.evaluate(view)


def make(argument: str, game: Game, seed: int) -> Seat:
    by_name = {each.name: each for each in personalities(game)}
    if argument not in by_name:
        raise KibitzError(f'there is no bot "{argument}"{suggest_or_list(argument, by_name)}')
    if _best_options(game) is None:
        said = f"bot:{argument} plays as {by_name[argument].plays}, since there is no trained agent"
        warnings.warn(said, stacklevel=2)
    return PersonalitySeat(by_name[argument], game, seed)
