"""Which registers are still needed at the start of each block."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from kibitz.bitsets import members_of
from kibitz.ir.form import Block, Local, reachable


def predecessors(blocks: Iterable[Block]) -> dict[Block, list[Block]]:
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in found:
        for target in block.exit.targets:
            found[target].append(block)
    return found


class Liveness:
    def __init__(self, entry: Block, ignored: Collection[int]) -> None:
        blocks = list(reachable(entry))
        self._registers: list[Local] = []
        bit_of: dict[int, int] = {}
        self._live = dict.fromkeys(blocks, 0)
        written: dict[Block, set[int]] = {}
        for block in blocks:
            seen = written[block] = set()
            steps = [(each.operands, each.result) for each in block.instructions]
            for operands, result in [*steps, (block.exit.operands, None)]:
                for operand in operands:
                    if isinstance(operand, Local) and operand.serial not in seen:
                        if operand.serial not in bit_of and operand.serial not in ignored:
                            bit_of[operand.serial] = 1 << len(self._registers)
                            self._registers.append(operand)
                        self._live[block] |= bit_of.get(operand.serial, 0)
                if result is not None:
                    seen.add(result.serial)
        killed = {
            block: sum(bit_of.get(serial, 0) for serial in written[block]) for block in blocks
        }
        before, waiting = predecessors(blocks), list(blocks)
        while waiting:
            block = waiting.pop()
            for earlier in before[block]:
                if added := self._live[block] & ~killed[earlier] & ~self._live[earlier]:
                    self._live[earlier] |= added
                    waiting.append(earlier)

    def at(self, *blocks: Block) -> list[Local]:
        live = 0
        for block in blocks:
            live |= self._live.get(block, 0)
        return [self._registers[index] for index in members_of(live)]
