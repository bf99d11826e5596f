"""Checks that a program is well formed, so that a fault in a pass is found where it was made."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.ir.form import Block, Function, Local, Num, reachable, with_callees
from kibitz.ir.liveness import Liveness

_TARGETS = {"jump": 1, "branch": 2, "return": 0}
_ADDRESSES = {"load": 1, "store": 1, "offset": 1, "is_set": 1, "memset": 1, "memcpy": 2}


class MalformedProgram(AssertionError):
    """Raised for a program that is not well formed: a bug in Kibitz, never in a rules file."""


def verify(*roots: Function) -> None:
    """Check these functions, and every function that they call."""
    for function, _ in with_callees(*roots):
        given = {parameter.serial for parameter in function.parameters}
        faults = [fault for block in reachable(function.entry) for fault in _faults(block)]
        if unset := Liveness(function.entry, given).at(function.entry):
            faults.append(f"{len(unset)} registers can be read before they are written")
        if faults:
            raise MalformedProgram(f"in {function.name}: {'; '.join(dict.fromkeys(faults))}")


def _faults(block: Block) -> Iterator[str]:
    exit_ = block.exit
    wanted = 1 + len(exit_.detail) if exit_.kind == "switch" else _TARGETS.get(exit_.kind)
    if wanted is None:
        yield f'no pass rewrote the exit "{exit_.kind}"'
    elif len(exit_.targets) != wanted:
        yield f"a {exit_.kind} has {len(exit_.targets)} targets"
    for instruction in block.instructions:
        op, addresses = instruction.op, [_is_address(each) for each in instruction.operands]
        if op == "call":
            callee = instruction.detail[0]
            # 0 may stand for a null address.
            pairs = zip(callee.parameters, instruction.operands, strict=False)
            fits = len(addresses) == len(callee.parameters) and all(
                isinstance(given, int) or given.is_pointer == p.is_pointer for p, given in pairs
            )
        elif op in ("copy", "select"):
            fits = instruction.result is not None and addresses[-1] == instruction.result.is_pointer
        else:
            fits = addresses == [n < _ADDRESSES.get(op, 0) for n in range(len(addresses))]
        if not fits:
            yield f"a {op} has the wrong operands"


def _is_address(operand: Num) -> bool:
    return isinstance(operand, Local) and operand.is_pointer
