"""The card table: how often each card is offered, taken and used, and its effect on winning."""

from __future__ import annotations

import collections
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.arena.series import Floats
from kibitz.lab import estimates
from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.study import measures, rules_reader
from kibitz.lab.study.options import Topic
from kibitz.lab.study.sample import Sample
from kibitz.lab.study.trace import How

VARIES = "varies"  # what is printed for a formula

_FEWEST_GAMES = 10  # in which a card was taken, for its effect to be given
_COMMON = 0.25  # of a component's gains, for those from a face-up place to be the ones judged
_MOST_GUESSED = 200  # with more names than this, a Python game's moves are not about cards
_BASES = {How.TAKEN: "taken", How.DRAWN: "drawn", How.USED: "used", How.PICKED: "chosen"}


@dataclass(frozen=True)
class CardEffect:
    """How much taking a card raises the chance of winning, against the usual card of its sort."""

    value: float
    error: float
    games: int

    def at(self, level: float = LEVEL) -> Estimate:
        return estimates.around(self.value, self.error, self.games, level).within(-1, 1)


@dataclass(frozen=True)
class Card:
    name: str
    component: str
    printed: Mapping[str, str]  # its properties
    basis: str  # what counts as taking it: "taken", "drawn", "used" or "chosen"
    is_choice: bool  # whether players ever pick its component's cards by name
    offered: Estimate | None  # these three are in a game, by all the seats together
    taken: Estimate
    used: Estimate
    effect: CardEffect | None
    games_handled: int  # in which anyone took it or chose it
    best_case: tuple[int, int, int] | None  # the game, seat and move of its most surprising win

    @property
    def impact(self) -> Estimate | None:
        """The winning chance it hands out in a game: its effect times how often it is taken."""
        if self.effect is None:
            return None
        value, often = self.effect.value, self.taken
        error = math.hypot(self.effect.error * often.value, value * (often.high - often.low) / 3.92)
        return estimates.around(value * often.value, error, self.effect.games)

    @property
    def sort(self) -> str:
        return self.component.replace("_", " ")


@dataclass(frozen=True)
class CardTable:
    sample: Sample
    cards: Sequence[Card]  # by the low end of their impact, the highest first

    @property
    def error(self) -> float:
        """The standard error of the median card's effect."""
        errors = [card.effect.error if card.effect else math.inf for card in self.cards]
        return float(np.median(errors)) if errors else math.inf

    def peers(self, card: Card) -> list[Card]:
        return [c for c in self.cards if c.component == card.component and c is not card]


class _CardEventTable:
    """The card events of all the games, with how much better than expected each one's seat did."""

    def __init__(self, sample: Sample, chances: Sequence[Floats], names: Sequence[str]) -> None:
        number = {name: n for n, name in enumerate(names)}
        all_ = [t.card_events for t in sample.traces]
        self.size = sample.size
        self.cards = np.array([number.get(card, -1) for each in all_ for card in each.cards], int)
        self.games = np.repeat(np.arange(sample.size), [len(each.cards) for each in all_])
        self.seats = np.concatenate([each.seats for each in all_])
        self.hows = np.concatenate([each.hows for each in all_])
        self.moves = np.concatenate([each.moves for each in all_])
        expected = []
        for trace, each, judged in zip(sample.traces, all_, chances, strict=True):
            before = trace.snapshot_moves.searchsorted(each.moves, "right") - 1
            expected.append(judged[before.clip(0), each.seats])
        self.surprise: Floats = sample.points[self.games, self.seats] - np.concatenate(expected)

    def by_game(self, which: NDArray[np.intp], weights: Floats | None = None) -> Floats:
        return np.bincount(self.games[which], weights, self.size).astype(np.float64)


def card_table(sample: Sample, chances: Sequence[Floats]) -> CardTable:
    components = _components(sample)
    names = list(components)
    events, offers = _CardEventTable(sample, chances, names), _offers(sample)
    cards: list[Card] = []
    for component in dict.fromkeys(components.values()):
        members = {n: name for n, name in enumerate(names) if components[name] == component}
        cards += _rows(sample, events, component, members, offers)
    cards.sort(key=lambda card: -card.impact.low if card.impact else math.inf)
    return CardTable(sample, cards)


def _components(sample: Sample) -> dict[str, str]:
    """Map each card to its component, or in a Python game to the action that takes it."""
    if sample.game.has_rules:
        return rules_reader.components(sample.game)
    found = dict(
        sorted(pair for trace in sample.traces for pair in trace.card_events.sources.items())
    )
    return found if len(found) <= _MOST_GUESSED else {}


def _offers(sample: Sample) -> dict[str, Floats]:
    """Count how often each card was on offer, by game. A face-up discard pile offers nothing."""
    markets = {place for trace in sample.traces for place in trace.card_events.sources.values()}
    offers = collections.defaultdict[str, Floats](lambda: np.zeros(sample.size))
    for number, trace in enumerate(sample.traces):
        for (place, card), count in trace.card_events.shown.items():
            if place in markets:
                offers[card][number] += count
    return offers


def _basis(hows: NDArray[np.int32]) -> How:
    counts = np.bincount(hows, minlength=len(How))
    if counts[How.TAKEN] + counts[How.DRAWN]:
        is_open = counts[How.TAKEN] >= _COMMON * (counts[How.TAKEN] + counts[How.DRAWN])
        return How.TAKEN if is_open else How.DRAWN
    return How.USED if counts[How.USED] >= counts[How.PICKED] else How.PICKED


def _rows(
    sample: Sample,
    events: _CardEventTable,
    component: str,
    members: Mapping[int, str],
    offers: Mapping[str, Floats],
) -> Iterator[Card]:
    ours = np.flatnonzero(np.isin(events.cards, list(members)))
    if not len(ours):
        return
    basis = _basis(events.hows[ours])
    usual = events.surprise[ours[events.hows[ours] == basis]].mean() if len(members) > 1 else 0
    is_choice = any(Topic("card", name) in sample.usage for name in members.values())
    for number, name in members.items():
        own = ours[events.cards[ours] == number]
        takes, uses = own[events.hows[own] == basis], own[events.hows[own] == How.USED]
        taken, surprise = events.by_game(takes), events.surprise[takes] - usual
        games, effect, best_case = int(np.count_nonzero(taken)), None, None
        if games >= _FEWEST_GAMES:
            effect = CardEffect(*measures.ratio(events.by_game(takes, surprise), taken), games)
            best = takes[surprise.argmax()]
            best_case = int(events.games[best]), int(events.seats[best]), int(events.moves[best])
        yield Card(
            name=name,
            component=component,
            printed=_printed(sample, name),
            basis=_BASES[basis],
            is_choice=is_choice,
            offered=_a_game(offers[name]) if basis == How.TAKEN else None,
            taken=_a_game(taken),
            used=_a_game(events.by_game(uses)),
            effect=effect,
            games_handled=len(np.unique(events.games[own])),
            best_case=best_case,
        )


def _a_game(counts: Floats) -> Estimate:
    """Estimate a count per game. One never above 1 is a share, which holds up at always 0."""
    if counts.max() <= 1:
        return estimates.share(counts.sum(), len(counts))
    return estimates.mean(counts).within(0, math.inf)


def _printed(sample: Sample, name: str) -> dict[str, str]:
    if not sample.game.has_rules:
        return {}
    kind = sample.game.rules.catalog.by_name[name]
    return {
        key: VARIES if key in kind.formulas else text.value
        for key, text in kind.properties.items()
        if text.value not in name.split("_")
    }
