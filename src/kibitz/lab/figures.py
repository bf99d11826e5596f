"""The lab's named figures, such as `wins.p1` and `moves`: their estimates, and words for them."""

from __future__ import annotations

import math

from kibitz.lab import estimates
from kibitz.lab.estimates import LEVEL, Estimate, Moments
from kibitz.lab.results import ACTION, BOTH, OPTIONS, PROBES
from kibitz.lab.tally import Tally
from kibitz.runtime.game import Game

_EVENTS = ("wins", "ties", "joint_wins", "all_lose", "cut_off")  # in a game, each happens or not
_SHARES = (*_EVENTS, "share", "used")
_LIMITS: dict[str, tuple[int, int]] = {
    "share": (0, 1),
    "return": (-1, 1),
    "edge": (-2, 2),
} | dict.fromkeys(_EVENTS, (0, 1))
_WORDS = {
    "wins": "{}'s outright wins",
    "share": "{}'s share of the wins",
    "return": "{}'s mean return",
    "score": "{}'s mean score",
    "edge": "p1's return less the others'",
    "ties": "ties",
    "joint_wins": "joint wins",
    "all_lose": "lost by all",
    "cut_off": "cut off",
    "moves": "moves a game",
    "branching": "legal moves to choose from",
    "action": "uses of {} a game",
    "used": "games that use {}",
}


def family(name: str) -> str:
    return name.partition(".")[0]


def is_share(name: str) -> bool:
    return family(name) in _SHARES


def words(name: str) -> str:
    return _WORDS[family(name)].format(name.partition(".")[2])


def shown(name: str, estimate: Estimate, *, signed: bool = False) -> str:
    return estimate.percent(signed=signed) if is_share(name) else estimate.plain(signed=signed)


def has_results(game: Game) -> bool:
    """Whether its results vary. A Python game's compare scores, so one player always draws."""
    return game.players > 1 or game.has_own_results


def has_winners(game: Game) -> bool:
    """Whether it is won and lost, unlike a game for one side that is played for its score."""
    return len(game.sides) > 1 or (has_results(game) and not game.has_stakes)


def names(game: Game, actions: list[str]) -> list[str]:
    """List the figures that this game has."""
    by_seat = ["wins", "share", "return", *["score"] * game.has_scores]
    found = [f"{name}.p{seat + 1}" for name in by_seat for seat in range(game.players)]
    found += [*_EVENTS[1:], "moves", "branching"]
    found += ["edge"] * (game.has_stakes and len(game.sides) > 1)
    return found + [f"{kind}.{action}" for kind in ("action", "used") for action in actions]


def actions_in(*tallies: Tally) -> list[str]:
    rows = dict.fromkeys(name for tally in tallies for name in tally.names)
    return [name.removeprefix(ACTION) for name in rows if name.startswith(ACTION)]


def estimate(tally: Tally, name: str, level: float = LEVEL) -> Estimate:
    kind, _, action = name.partition(".")
    if kind in _EVENTS:
        return _share(tally, tally.total(name), level)
    if kind in _LIMITS:
        least, most = _LIMITS[kind]
        return estimates.bounded(tally.moments(name), least, most, level)
    if kind == "used":
        return _share(tally, tally.games_with(ACTION + action), level)
    if kind == "branching":
        value, error = branching(tally)
        found = estimates.around(value, error, tally.sample_size, level)
        return found.within(min(1, value), math.inf)
    found = tally.moments(name).estimate(level)
    if kind == "action":  # a rare action has few samples, but is used at least as often as ever
        used = estimate(tally, f"used.{action}", level)
        return Estimate(found.value, max(found.low, used.low), max(found.high, used.high))
    return found


def _share(tally: Tally, games: float, level: float) -> Estimate:
    if tally.different:
        games = games / tally.games * tally.different
    return estimates.share(games, tally.sample_size, level)


def change(differences: Tally, name: str, level: float = LEVEL) -> Estimate:
    """Estimate a figure's change, from a tally of the differences deal by deal."""
    moments = differences.moments(name)
    if family(name) in (*_LIMITS, "used"):
        least, most = _LIMITS.get(family(name), (0, 1))
        return estimates.bounded(moments, least - most, most - least, level)
    # As in `bounded`: no change in these deals does not mean none in any.
    wider = (moments + Moments.of([moments.mean - 1, moments.mean + 1])).estimate(level)
    return Estimate(moments.mean, wider.low, wider.high)


def branching(tally: Tally) -> tuple[float, float]:
    """Estimate the legal moves in a position, and the standard error by the delta method."""
    options, probes, both = (tally.moments(name) for name in (OPTIONS, PROBES, BOTH))
    if not probes.mean:
        return 0.0, math.inf
    ratio, together = options.mean / probes.mean, both.squares - options.squares - probes.squares
    squares = options.squares - ratio * together + ratio**2 * probes.squares
    if squares < 1e-9 * both.squares:  # it never varied, and only rounding is left
        squares = 0.0
    return ratio, math.sqrt(squares / max(1, probes.count - 1) / probes.count) / probes.mean


def every(game: Game, tally: Tally) -> dict[str, Estimate]:
    return {name: estimate(tally, name) for name in names(game, actions_in(tally))}
