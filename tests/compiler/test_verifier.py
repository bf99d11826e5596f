"""The verifier passes what the compiler makes, and names each way that a program can be wrong."""

import pytest

import kibitz
from kibitz import ir
from support import plain_twin, shelf


@pytest.mark.parametrize("name", kibitz.games())
def test_the_shelf_is_well_formed(name):
    for game in (shelf(name), plain_twin(name)):
        assert {"setup", "answer", "sample"} <= {each.name for each in game.program.verified()}


def unwritten_on_one_path(n, address):
    register = ir.Local(mutable=True)
    with ir.when(n):
        register.set(1)
    ir.return_(register)


def mark_left_in(n, address):
    ir.mark("stop")


def sum_of_an_address(n, address):
    ir.return_(address + n)


def number_for_an_address(n, address):
    with ir.function("inner", ir.pointer()) as inner:
        ir.return_()
    ir.call(inner, n)


def fault_in_a_callee(n, address):
    with ir.function("inner") as inner:
        ir.mark("pause")
    ir.call(inner)


@pytest.mark.parametrize(
    ("write", "fault"),
    [
        (unwritten_on_one_path, "in outer: 1 registers can be read before they are written"),
        (mark_left_in, 'in outer: no pass rewrote the exit "stop"'),
        (sum_of_an_address, "in outer: a add has the wrong operands"),
        (number_for_an_address, "in outer: a call has the wrong operands"),
        (fault_in_a_callee, 'in inner: no pass rewrote the exit "pause"'),
    ],
)
def test_a_malformed_function_is_named(write, fault):
    parameters = ir.parameter(), ir.pointer()
    with ir.function("outer", *parameters) as function:
        write(*parameters)
    with pytest.raises(ir.MalformedProgram, match=fault):
        ir.verify(function)
