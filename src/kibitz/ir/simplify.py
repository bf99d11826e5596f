"""A function's graph under one set of flags, without the blocks and instructions that do nothing.

The builder leaves several empty blocks for each `when`. LLVM would remove them too, but some of
its passes take time in proportion to blocks times variables.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection

from kibitz.ir.form import Block, Exit, Function, Instruction, Local, Num, reachable

_HAS_EFFECT = frozenset({"store", "memcpy", "memset"})


def simplified(function: Function, flags: Collection[str]) -> Block:
    """The entry of a simpler copy of the function's graph. No block leads back to the entry."""
    entry = _copy(function.entry, flags)
    _merge_straight_lines(entry)
    _remove_unused(list(reachable(entry)))
    return entry


def _exit_taken(block: Block, flags: Collection[str]) -> Exit:
    exit_ = block.exit
    if exit_.kind == "branch" and block.instructions:
        last = block.instructions[-1]
        if last.op == "flag" and last.result is exit_.operands[0]:
            return Exit("jump", (), (exit_.targets[last.detail not in flags],))
    return exit_


def _copy(start: Block, flags: Collection[str]) -> Block:
    """Copy the blocks that can run under these flags, and jump past the empty ones."""
    copies: dict[Block, Block] = {}
    waiting: list[Block] = []

    def copy_of(block: Block) -> Block:
        skipped: set[Block] = set()
        while block not in copies:
            if block.instructions or block.exit.kind != "jump" or block in skipped:
                copies[block] = Block(list(block.instructions), block.exit)
                waiting.append(block)
            else:
                skipped.add(block)
                block = block.exit.targets[0]
        for each in skipped:
            copies[each] = copies[block]
        return copies[block]

    entry = Block(exit=Exit("jump", (), (copy_of(start),)))
    for block in waiting:
        exit_ = _exit_taken(block, flags)
        targets = tuple(map(copy_of, exit_.targets))
        copies[block].exit = Exit(exit_.kind, exit_.operands, targets, exit_.detail)
    return entry


def _merge_straight_lines(entry: Block) -> None:
    ways_in = Counter(target for block in reachable(entry) for target in block.exit.targets)
    for block in reachable(entry):
        while block.exit.kind == "jump" and ways_in[following := block.exit.targets[0]] == 1:
            block.instructions += following.instructions
            block.exit = following.exit


def _has_effect(instruction: Instruction) -> bool:
    if instruction.op == "call":
        return not instruction.detail[0].is_pure
    return instruction.op in _HAS_EFFECT


def _remove_unused(blocks: list[Block]) -> None:
    """Remove each instruction whose result no exit or effect depends on."""
    writers: dict[int, list[Instruction]] = defaultdict(list)
    waiting: list[Num] = []
    for block in blocks:
        waiting += block.exit.operands
        for instruction in block.instructions:
            if _has_effect(instruction):
                waiting += instruction.operands
            elif instruction.result is not None:
                writers[instruction.result.serial].append(instruction)
    while waiting:
        if isinstance(operand := waiting.pop(), Local):
            for instruction in writers.pop(operand.serial, ()):
                waiting += instruction.operands
    unused = {instruction for each in writers.values() for instruction in each}
    for block in blocks:
        block.instructions = [each for each in block.instructions if each not in unused]
