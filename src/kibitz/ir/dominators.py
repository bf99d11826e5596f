"""Which blocks lie on every path to which, and so which registers need no place in memory."""

from __future__ import annotations

from collections.abc import Iterable

from kibitz.ir.form import Block, Local
from kibitz.ir.liveness import predecessors


class Dominators:
    """The dominator tree of a graph in which no block leads back to the entry."""

    def __init__(self, entry: Block) -> None:
        self.blocks = _reverse_postorder(entry)  # so each comes after all that dominate it
        parents = _parents(self.blocks)
        # Each subtree gets a range of numbers, which begins with its root's.
        self._size = [1] * len(parents)
        for n in range(len(parents) - 1, 0, -1):
            self._size[parents[n]] += self._size[n]
        self._number, free = [0] * len(parents), [1] * len(parents)
        for n in range(1, len(parents)):
            self._number[n] = free[parents[n]]
            free[parents[n]] += self._size[n]
            free[n] = self._number[n] + 1

    def dominates(self, first: int, second: int) -> bool:
        """Whether every path to the second passes the first. Both are positions in `blocks`."""
        return 0 <= self._number[second] - self._number[first] < self._size[first]

    def variables(self, parameters: Iterable[Local]) -> dict[int, Local]:
        """The registers, by serial, for which a read may find the value of more than one write.

        Every other read follows a write in its own block, or the only write, which dominates it.
        """
        written_in = {parameter.serial: 0 for parameter in parameters}
        rewritten: set[int] = set()
        reads: list[tuple[Local, int]] = []
        for n, block in enumerate(self.blocks):
            for instruction in block.instructions:
                for operand in instruction.operands:
                    if isinstance(operand, Local) and written_in.get(operand.serial) != n:
                        reads.append((operand, n))
                if (result := instruction.result) is not None:
                    if written_in.get(result.serial, n) != n:
                        rewritten.add(result.serial)
                    written_in[result.serial] = n
            for operand in block.exit.operands:
                if isinstance(operand, Local) and written_in.get(operand.serial) != n:
                    reads.append((operand, n))
        return {
            register.serial: register
            for register, n in reads
            if register.serial in rewritten
            or (writer := written_in.get(register.serial, n)) == n
            or not self.dominates(writer, n)
        }


def _reverse_postorder(entry: Block) -> list[Block]:
    seen, finished = {entry}, []
    path = [(entry, reversed(entry.exit.targets))]
    while path:
        for target in path[-1][1]:
            if target not in seen:
                seen.add(target)
                path.append((target, reversed(target.exit.targets)))
                break
        else:
            finished.append(path.pop()[0])
    return finished[::-1]


def _parents(blocks: list[Block]) -> list[int]:
    """The position of each block's immediate dominator, by Cooper, Harvey and Kennedy's method."""
    position = {block: n for n, block in enumerate(blocks)}
    before = [[position[each] for each in found] for found in predecessors(blocks).values()]
    parents, changed = [0, *[-1] * (len(blocks) - 1)], True
    while changed:
        changed = False
        for n in range(1, len(blocks)):
            common = -1
            # From the last, so that the exits of a long chain of tests climb the chain only once.
            for other in reversed(before[n]):
                if parents[other] >= 0:
                    common = other if common < 0 else common
                    while common != other:
                        if common > other:
                            common = parents[common]
                        else:
                            other = parents[other]
            if common != parents[n]:
                parents[n], changed = common, True
    return parents
