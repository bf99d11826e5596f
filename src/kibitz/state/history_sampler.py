"""Sampling secret values, by going through their history again.

What the observer did not see drawn is drawn anew, and the results that it did see must come out the
same. Entries that share an unseen value make a *component*, and each component is drawn again until
it fits, which is exact. If that keeps failing, one draw at a time is changed.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.state.chance import RandomStream
from kibitz.state.layout import CORE, LOG, TAIL, routine

if TYPE_CHECKING:
    from kibitz.state.secret_values import SecretValues

NO_RULE = -1
FAILED = -(1 << 40)  # what a rule gives where it would be a rule error
_REJECTIONS, _CHANGES, _REDRAWS = 300, 4000, 200
_SETTLED, _OPEN, _WRONG = range(3)


class HistorySampler:
    """Its nodes are each value as it was before the oldest entry, and then the entries."""

    def __init__(self, state: SecretValues) -> None:
        self.state, self.size, self.nodes = state, state.size, state.size + state.target.length

    @routine
    def sample(self, observer: Num, seed: Num) -> None:
        state, stream, wrong = self.state, RandomStream(seed), ir.var(0)
        self._take_in_stated_values()
        self._forget_who_else_knows(observer)
        component, status = (ir.scratch(n, ir.I16, self.nodes) for n in ("component", "status"))
        self._find_components(observer, component)
        with ir.count(self.nodes) as node:
            status[node] = _OPEN
        replay = observer, component.address(), status.address()
        with ir.count(_REJECTIONS):
            ir.return_if(self._replay(*replay, stream.next(), 1) == 0)
            with ir.count(self.size + state.count[0]) as node:
                status[node] = ir.select(status[node] == _WRONG, _OPEN, _SETTLED)
        draws, count = ir.scratch("open draws", ir.I16, self.nodes), ir.var(0)
        with ir.count(self.size + state.count[0]) as node, ir.when(status[component[node]]):
            for _, _, low, high, seers in self._draw_at(node):
                draws[count] = node
                count.add((low < high) & ~seers >> observer & 1)
        wrong.set(self._replay(*replay, 0, 0))
        with ir.count(ir.select(count, _CHANGES, 0)):
            for array, index, low, high, _ in self._draw_at(draws[stream.below(count)]):
                before, array[index] = array[index], low + stream.below(high - low + 1)
                now = self._replay(*replay, 0, 0)
                ir.return_if(now == 0)
                # A step for the worse is sometimes taken, so as to get out of a dead end.
                is_kept = (now <= wrong) | (now == wrong + 1) & (stream.below(16) == 0)
                array[index] = ir.select(is_kept, array[index], before)
                wrong.set(ir.select(is_kept, now, wrong))
        self._replay(*replay, 0, 0)

    def _take_in_stated_values(self) -> None:
        """A scenario may have set a value from outside the rules."""
        state, last = self.state, ir.scratch("last values", ir.I32, self.size)
        with ir.count(self.size) as number:
            last[number] = state.oldest[number]
        with ir.count(state.count[0]) as entry, ir.when(state.target[entry] >= 0):
            last[state.target[entry]] = state.result[entry]
        with ir.count(self.size) as n, ir.when(last[n] != state.values[n]):
            state.add(n, NO_RULE, 0, state.values[n], state.low[n], state.high[n])

    def _forget_who_else_knows(self, observer: Num) -> None:
        state = self.state

        def narrow(array: ir.Array, index: Num, target: Num) -> None:
            viewers = ir.select(target >= 0, state.viewers[ir.maximum(target, 0)], 0)
            seers = array[index]
            own = seers & 1 << observer | viewers
            array[index] = ir.select(seers >> state.public & 1, seers, own)

        with ir.count(self.size) as number:
            narrow(state.knowers, number, number)
            narrow(state.oldest_seers, number, number)
        with ir.count(state.count[0]) as entry:
            narrow(state.seers, entry, state.target[entry])

    def _find_components(self, observer: Num, parent: ir.Array) -> None:
        """Join each entry to those that set what it may read, unless they were seen."""
        state, setter = self.state, ir.scratch("setter", ir.I16, self.size)
        reads = ir.BitsTable([0, *(numbers for _, numbers in state.rules)])

        def root(node: Num) -> Num:
            found = ir.var(node)
            with ir.loop() as climbing:
                climbing.stop_if(parent[found] == found)
                found.set(parent[found])
            return found

        with ir.count(self.size) as number:
            parent[number] = number
            setter[number] = ir.select(state.oldest_seers[number] >> observer & 1, -1, number)
        with ir.count(state.count[0]) as entry:
            own, target = self.size + entry, state.target[entry]
            parent[own] = own
            with ir.when((target >= 0) & (state.least[entry] <= state.most[entry])):
                setter[target] = -1  # a draw's rule tests the new value
            with reads[state.rule[entry] + 1].each() as read, ir.when(setter[read] >= 0):
                parent[root(setter[read])] = own
                setter[read] = own
            with ir.when(target >= 0):
                setter[target] = ir.select(state.seers[entry] >> observer & 1, -1, own)
        with ir.count(self.size + state.count[0]) as node:
            parent[node] = root(node)

    def _draw_at(self, node: Num) -> Iterator[tuple[ir.Array, Num, Num, Num, Num]]:
        """Where a node's result lies, the range that it is drawn from, and who saw it."""
        state, entry = self.state, node - self.size
        with ir.when(entry >= 0):
            yield state.result, entry, state.least[entry], state.most[entry], state.seers[entry]
        with ir.otherwise():
            yield state.oldest, node, state.low[node], state.high[node], state.oldest_seers[node]

    @routine
    def _run(self, entry: Num) -> Num:
        state = self.state
        address = state.arguments.address(entry * (state.arguments.length // state.target.length))
        with ir.switch(state.rule[entry]) as cases:
            for number, (rule, _) in enumerate(state.rules):
                with cases.case(number):
                    ir.return_(ir.call(rule, CORE, TAIL, LOG, address))
        return 1

    @routine
    def _replay(
        self, observer: Num, components: ir.Local, statuses: ir.Local, seed: Num, draws_anew: Num
    ) -> Num:
        """Set every value by the history. Gives how many entries differ from what was seen.

        If it `draws_anew`, it marks a component at its first such entry, and skips the rest of it.
        """
        state, stream, wrong = self.state, RandomStream(seed), ir.var(0)
        component = ir.Array("component", components, 0, ir.I16, self.nodes)
        status = ir.Array("status", statuses, 0, ir.I16, self.nodes)
        with ir.count(self.size) as n:
            is_unseen = ~state.oldest_seers[n] >> observer & 1
            with ir.when(draws_anew & is_unseen & (status[component[n]] == _OPEN)):
                state.oldest[n] = state.low[n] + stream.below(state.high[n] - state.low[n] + 1)
            state.values[n] = state.oldest[n]
        with ir.count(state.count[0]) as entry:
            own, target = component[self.size + entry], state.target[entry]
            with ir.when(status[own] == _OPEN):
                is_seen, differs = state.seers[entry] >> observer & 1, ir.var(0)
                with ir.when(state.least[entry] <= state.most[entry]):
                    differs.set(self._draw(entry, stream, draws_anew & (is_seen ^ 1)))
                with ir.otherwise(), ir.when(state.rule[entry] != NO_RULE):
                    differs.set(self._work_out(entry, is_seen))
                wrong.add(differs)
                status[own] = ir.select(differs & draws_anew, _WRONG, _OPEN)
            with ir.when(target >= 0):
                state.values[target] = state.result[entry]
        return wrong

    def _draw(self, entry: Num, stream: RandomStream, anew: Num) -> Num:
        """Gives whether the value fails the entry's rule."""
        state, low, high = self.state, self.state.least[entry], self.state.most[entry]
        tries, fails = ir.var(ir.select(anew, _REDRAWS, 0)), ir.var(0)
        with ir.loop() as drawing:
            with ir.when(tries > 0):
                state.result[entry] = low + stream.below(high - low + 1)
            state.values[state.target[entry]] = state.result[entry]
            fails.set(self._run(entry) != 1)
            tries.add(-1)
            drawing.stop_if((fails == 0) | (tries <= 0))
        return fails

    def _work_out(self, entry: Num, is_seen: Num) -> Num:
        """Gives whether the rule fails, or gives what cannot have been."""
        state, found, target = self.state, self._run(entry), self.state.target[entry]
        differs = ir.var((found == FAILED) | is_seen & (found != state.result[entry]))
        with ir.when(is_seen == 0):
            state.result[entry] = ir.select(found == FAILED, 0, found)
            with ir.when(target >= 0):
                kept = ir.minimum(ir.maximum(found, state.low[target]), state.high[target])
                differs.set(differs | (kept != found))
                state.result[entry] = kept
        return differs
