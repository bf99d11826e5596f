"""Choosing several goods, players or cells. They are picked in order, so a set has one spelling."""

from collections.abc import Callable
from dataclasses import dataclass

from reference.interpreter.referee import Skip

PLENTY = 999  # of a good that is chosen from a list of goods


@dataclass
class Choice:
    cx: object
    name: str
    where: object
    available: dict  # how many there are of each thing, in the order of picking
    fewest: int
    most: int
    label: Callable = str
    is_alike: bool = False
    is_optional: bool = False

    def _spare(self, picked):
        """How many of each thing could still follow these."""
        things = list(self.available)
        if picked:
            things = picked[-1:] if self.is_alike else things[things.index(picked[-1]) :]
        return {thing: self.available[thing] - picked.count(thing) for thing in things}

    def left(self, picked):
        counts = self._spare(picked).values()
        return max(counts, default=0) if self.is_alike else sum(counts)

    def _next(self, picked):
        def can_finish(more):
            return max(len(more), self.fewest) <= min(self.most, len(more) + self.left(more))

        return [x for x, n in self._spare(picked).items() if n > 0 and can_finish([*picked, x])]

    def ask(self):
        """The things that were picked, in order."""
        picked = []
        while not picked or (len(picked) < self.most and self.left(picked)):
            name, closing = (f"more {self.name}", "done") if picked else (self.name, "none")
            options = [(f"{name}:{self.label(thing)}", thing) for thing in self._next(picked)]
            may_close = len(picked) >= self.fewest or (self.is_optional and not picked)
            is_empty = may_close and not picked and (self.most <= 0 or not self.left([]))
            options += [(f"{name}:{closing}", None)] * may_close
            skip = Skip.YES if is_empty else Skip.NO
            thing = self.cx.referee.ask(self.cx.me.n, options.copy, self.where, skip)
            if thing is None:
                break
            picked.append(thing)
        return picked
