"""Emitted code gives what a plain reading of the program gives, whatever shape its graph has."""

import ctypes
import operator
import random

import pytest

from kibitz import ir
from kibitz.compiler import machine
from kibitz.compiler.emit import emit
from kibitz.ir.dominators import Dominators
from kibitz.ir.form import binary
from kibitz.ir.simplify import simplified

OPERATORS = {"add": operator.add, "and": operator.and_, "slt": operator.lt, "mul": operator.mul}
FLAGS = frozenset({"on"})


def tangle(seed):
    """Blocks that jump anywhere, and read registers that may have no write or several."""
    rng, given = random.Random(seed), ir.Local(mutable=True)
    registers = [given, *(ir.Local(mutable=True) for _ in range(rng.randrange(2, 12)))]
    blocks = [ir.Block() for _ in range(rng.randrange(2, 12))]
    with ir.function(f"tangle{seed}", given) as function:
        fuel, trail = ir.var(30), ir.var(0)
        ir.jump(blocks[0])
        for block in blocks:
            ir.begin(block)
            fuel.add(-1)
            ir.return_if(fuel < 0, trail)
            for _ in range(rng.randrange(4)):
                result, *operands = rng.choices(registers, k=3)
                value = rng.choice([binary(rng.choice([*OPERATORS]), *operands), operands[0], 7])
                result.set(value)
            trail.set(trail * 3 + rng.choice(registers))
            tests = [rng.choice(registers), trail & 2, ir.flag("on"), 1]
            ir.branch(rng.choice([*tests, ir.flag("off")]), *rng.choices(blocks, k=2))
    return function


def interpreted(function, argument):
    held, block = {function.parameters[0].serial: argument}, function.entry

    def read(operand):
        return operand if isinstance(operand, int) else held.get(operand.serial, 0)

    while True:
        for each in block.instructions:
            if each.op == "flag":
                value = each.detail in FLAGS
            else:
                value = {**OPERATORS, "copy": int}[each.op](*map(read, each.operands))
            held[each.result.serial] = ir.signed(int(value))
        exit_ = block.exit
        if exit_.kind == "return":
            return read(exit_.operands[0])
        block = exit_.targets[exit_.kind == "branch" and not read(exit_.operands[0])]


@pytest.mark.parametrize("effort", [0, machine.LIGHT])
def test_tangled_graphs_keep_their_meaning(effort):
    functions = [tangle(seed) for seed in range(200)]
    text = emit({each.name: (each, FLAGS) for each in functions})
    code = machine.Loaded(machine.object_code(text, effort))
    for function in functions:
        run = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(code.address(function.name))
        assert [run(n) for n in (0, 5, -3)] == [interpreted(function, n) for n in (0, 5, -3)]


def test_a_block_dominates_what_cannot_be_reached_without_it():
    for seed in range(30):
        graph = Dominators(tangle(seed).entry)
        for first, block in enumerate(graph.blocks):
            exit_, block.exit = block.exit, ir.Exit("return")
            spared = set(ir.reachable(graph.blocks[0])) - {block}
            block.exit = exit_
            for second, other in enumerate(graph.blocks):
                assert graph.dominates(first, second) == (other not in spared)


def test_what_only_a_flag_needs_is_left_out_without_it():
    given, out = ir.parameter(), ir.Array("out", ir.pointer(), 0, ir.I64, 1)
    with ir.function("logs", given, out.base) as function:
        square = given * given
        with ir.when(ir.flag("on")):
            out[0] = square
        ir.return_(given + 1)
    for flags, kept in ((FLAGS, ["mul", "store", "add"]), ((), ["add"])):
        (block,) = ir.reachable(simplified(function, flags))
        assert [each.op for each in block.instructions] == kept


def test_a_loop_of_empty_blocks_is_kept():
    with ir.function("spins") as function, ir.loop():
        pass
    _, spinning = ir.reachable(simplified(function, ()))
    assert spinning.exit.targets == (spinning,)
