"""The latest searched positions of one actor's games, on the device that learns from them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kibitz.learn.fitting.symmetries import Symmetry
from kibitz.learn.playing.actors import SearchedStep

REACH = 16  # steps back that a new value is carried; lambda has all but vanished by then
_NEWEST_SHARE = 0.3  # of all positions so far: early ones go stale while the ring is still filling
_SHARPNESS, _CORRECTION = 0.6, 0.4  # the alpha and beta of prioritised replay
_LEAST_ERROR, _FIRST_ERROR = 0.01, 1.0


class Examples(NamedTuple):
    features: Tensor  # [position, feature]
    policies: Tensor  # [position, answer]; negative where it is illegal
    values: Tensor  # [position, seat], counted from the actor
    weights: Tensor  # [position]: they make up for priorities, and are 1 without them


class ReplaySample(NamedTuple):
    rows: Tensor  # [position]
    weights: Tensor


class Replay:
    """A replay buffer, as a flat ring by [step, game]. Unfinished games are learned from too."""

    def __init__(
        self, steps: int, games: int, symmetries: Sequence[Symmetry], *, priorities: bool = False
    ) -> None:
        self.steps, self.games, self.written = max(steps, 2 * REACH), games, 0
        self._symmetries, self._is_prioritised = symmetries, priorities

    def _allocate(self, like: SearchedStep) -> None:
        """Make the ring's tensors. Pages that are never written to cost nothing."""
        size, device = self.steps * self.games, like.values.device
        self.kept = SearchedStep(*(each.new_empty((size, *each.shape[1:])) for each in like))
        self.targets = torch.empty_like(self.kept.values)
        self._priorities = torch.zeros(size, device=device)
        self._feature_orders, self.answer_orders = (
            torch.tensor(
                np.array([getattr(each, part) for each in self._symmetries]), device=device
            )
            for part in ("features", "answers")
        )

    def _rows(self, written: int) -> slice:
        first = written % self.steps * self.games
        return slice(first, first + self.games)

    def add(self, step: SearchedStep, trace: float) -> None:
        self.keep(step)
        self.carry_back(trace, REACH)

    def keep(self, step: SearchedStep) -> None:
        """Store a step. Its own values are its targets, until later ones are carried back."""
        if not self.written:
            self._allocate(step)
        for kept, new in zip(self.kept, step, strict=True):
            kept[self._rows(self.written)] = new
        self.targets[self._rows(self.written)] = step.values
        self._priorities[self._rows(self.written)] = _FIRST_ERROR
        self.written += 1

    def carry_back(self, trace: float, steps: int) -> None:
        """Updates the lambda-returns. Nothing is hidden, so any seat's search values will serve."""
        later = self.kept.values[self._rows(self.written - 1)]
        for written in reversed(range(max(0, self.written - steps), self.written)):
            rows = self._rows(written)
            later = torch.where(self.kept.ended[rows, None], self.kept.returns[rows], later)
            self.targets[rows] = later = self.kept.values[rows].lerp(later, trace)

    @property
    def depth(self) -> int:
        """How many of the latest steps are drawn from."""
        return min(self.written, self.steps, REACH + int(_NEWEST_SHARE * self.written))

    def rows_at(self, ages: Tensor, games: Tensor) -> Tensor:
        """The rows of these games' steps of these ages. The latest step is of age 0."""
        return (self.written - 1 - ages) % self.steps * self.games + games

    def draw(
        self, count: int, generator: np.random.Generator, followed_by: int = 0
    ) -> ReplaySample:
        """Sample positions that have at least `followed_by` steps after them."""
        device, first, last = self.targets.device, followed_by * self.games, self.depth * self.games
        if not self._is_prioritised:
            places = torch.from_numpy(generator.integers(first, last, count)).to(device)
            rows = self.rows_at(places // self.games, places % self.games)
            return ReplaySample(rows, torch.ones(count, device=device))
        ages = torch.arange(followed_by, self.depth, device=device)[:, None]
        rows = self.rows_at(ages, torch.arange(self.games, device=device)).flatten()
        priorities = self._priorities[rows]
        running = priorities.cumsum(0, dtype=torch.float64)
        points = torch.from_numpy(generator.random(count)).to(device) * running[-1]
        chosen = torch.searchsorted(running, points)
        weights = priorities[chosen] ** -_CORRECTION
        return ReplaySample(rows[chosen], weights / weights.mean())

    def note_errors(self, drawn: ReplaySample, errors: Tensor) -> None:
        """Set priorities from value errors: the worse judged, the sooner drawn again."""
        if self._is_prioritised:
            self._priorities[drawn.rows] = (errors + _LEAST_ERROR) ** _SHARPNESS

    def symmetry_of(self, count: int) -> Tensor:
        """Give each position of a sample a symmetry, in equal parts."""
        return torch.arange(count, device=self.targets.device) % len(self._symmetries)

    def examples(self, drawn: ReplaySample, symmetries: Tensor | None = None) -> Examples:
        rows, kept = drawn.rows, self.kept
        features = kept.features.index_select(0, rows)
        policies = kept.policies.index_select(0, rows)
        if len(self._symmetries) > 1:
            turns = self.symmetry_of(len(rows)) if symmetries is None else symmetries
            features = features.gather(1, self._feature_orders.index_select(0, turns))
            policies = policies.gather(1, self.answer_orders.index_select(0, turns))
        values = counted_from(self.targets.index_select(0, rows), kept.seats[rows])
        return Examples(features, policies, values, drawn.weights)


def counted_from(by_seat: Tensor, seats: Tensor) -> Tensor:
    players = by_seat.shape[-1]
    turns = torch.arange(players, device=by_seat.device)
    return by_seat.gather(-1, (seats[..., None] + turns) % players)
