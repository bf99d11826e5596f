"""How often, in one game, each action and card could have been chosen, and how often it was."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from kibitz.lab.study.options import ParsedAnswer, Topic

Key = TypeVar("Key", bound=Hashable)

CHANCES, EXPECTED, PICKS = range(3)


@dataclass(frozen=True)
class OptionUsage:
    topics: list[Topic]  # all that were ever legal
    # [topic, 3]: the choices between it and something else; how many of those a random player
    # would have settled for it; and how many were.
    counts: NDArray[np.float32]
    widths: NDArray[np.int32]  # [step] how many answers were legal
    actions: list[str]  # [step] of the answer given
    rivals: frozenset[tuple[str, str]]  # enough pairs of actions to link those offered together


class _Numbering(dict[Key, int], Generic[Key]):
    def __missing__(self, key: Key) -> int:
        return self.setdefault(key, len(self))


class UsageCounter:
    """Counts usage in one batch's games. Options are known by their place in `options`."""

    def __init__(self, options: list[ParsedAnswer]) -> None:
        self.options = options  # a Python game's list grows as it is played
        self._numbers = _Numbering[Topic | None]({None: 0})
        self._topics: list[Topic] = []
        self._of_option = np.zeros((0, 3), np.int64)

    def _catch_up(self) -> None:
        number = self._numbers
        if new := self.options[len(self._of_option) :]:
            rows = [
                (
                    number[Topic("action", action)],
                    number[Topic("card", card) if card else None],
                    number[Topic("option", name) if name != action else None],
                )
                for name, action, card in new
            ]
            self._of_option = np.vstack([self._of_option, rows])
            self._topics = [topic or Topic("", "") for topic in number]

    def count(
        self,
        menus: Sequence[Sequence[int]],
        picked: Sequence[int],
        meant: NDArray[np.bool_],
        *,
        closely: bool,
    ) -> OptionUsage:
        """Count one game, from each step's legal options, its pick and whether that was meant.

        Single options are topics only when counting `closely`.
        """
        self._catch_up()
        of_option, size = self._of_option[:, : 2 + closely], len(self._topics)
        widths = np.fromiter(map(len, menus), np.int32)
        offered = of_option[np.fromiter(itertools.chain.from_iterable(menus), np.intp)]
        keys = np.repeat(np.arange(len(menus)), widths)[:, None] * size + offered
        pairs, answers = np.unique(keys[offered > 0], return_counts=True)
        steps, topics = np.divmod(pairs, max(size, 1))
        is_action = np.isin(topics, of_option[:, 0])
        share = answers / widths[steps]
        counted = (share < 1) & meant[steps]
        # An action with many answers is no likelier to be the right one for that.
        even = 1 / np.bincount(steps[is_action], minlength=len(menus))[steps]
        share = np.where(is_action, np.minimum(share, even), share)
        chosen = of_option[np.asarray(picked, np.intp)]
        weights = (counted, counted * share, counted & (chosen[steps] == topics[:, None]).any(1))
        seen = np.unique(topics)
        counts = np.stack([np.bincount(topics, each, size)[seen] for each in weights], axis=1)
        links = np.unique(chosen[steps[is_action], 0] * size + topics[is_action]).tolist()
        names = self._topics
        return OptionUsage(
            topics=[names[topic] for topic in seen.tolist()],
            counts=counts.astype(np.float32),
            widths=widths,
            actions=[self.options[option].action for option in picked],
            rivals=frozenset((names[n // size].name, names[n % size].name) for n in links),
        )
