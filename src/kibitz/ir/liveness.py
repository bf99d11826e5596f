"""Which registers are still needed at the start of each block."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from kibitz.bitsets import members_of
from kibitz.ir.form import Block, Local, Num, reachable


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
        live = self._live = dict.fromkeys(blocks, 0)
        written: dict[Block, set[int]] = {}

        def read(block: Block, operands: Iterable[Num], seen: Collection[int]) -> None:
            for operand in operands:
                if isinstance(operand, Local) and operand.serial not in seen:
                    if operand.serial not in bit_of and operand.serial not in ignored:
                        bit_of[operand.serial] = 1 << len(self._registers)
                        self._registers.append(operand)
                    live[block] |= bit_of.get(operand.serial, 0)

        for block in blocks:
            if block.instructions or block.exit.operands:
                seen = written[block] = set()
                for instruction in block.instructions:
                    read(block, instruction.operands, seen)
                    if instruction.result is not None:
                        seen.add(instruction.result.serial)
                read(block, block.exit.operands, seen)
        spared = {
            block: ~sum(map(bit_of.__getitem__, serials))
            for block, seen in written.items()
            if (serials := seen & bit_of.keys())
        }
        before, waiting = predecessors(blocks), [block for block in blocks if live[block]]
        while waiting:
            block = waiting.pop()
            for earlier in before[block]:
                merged = live[earlier] | live[block] & spared.get(earlier, -1)
                if merged != live[earlier]:
                    live[earlier] = merged
                    waiting.append(earlier)

    def at(self, *blocks: Block) -> list[Local]:
        live = 0
        for block in blocks:
            live |= self._live.get(block, 0)
        return [self._registers[index] for index in members_of(live)]
