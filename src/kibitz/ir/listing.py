"""A program as text, for people."""

from __future__ import annotations

from kibitz.ir.form import Exit, Function, Instruction, Local, Num, reachable
from kibitz.ir.memory import Array, Room, Table

_SIGNS = {
    **{"add": "+", "sub": "-", "mul": "*", "udiv": "/", "urem": "%", "and": "&", "or": "|"},
    **{"xor": "^", "shl": "<<", "lshr": ">>", "eq": "==", "ne": "!="},
    **{"slt": "<", "sle": "<=", "sgt": ">", "sge": ">="},
}


def listing(*roots: Function) -> str:
    """List these functions, and every function that they call."""
    functions, lines = list(roots), []
    for function in functions:
        printer = _Lister(function)
        lines += [*printer.lines(), ""]
        functions += [callee for callee in printer.callees if callee not in functions]
    return "\n".join(lines)


class _Lister:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.callees: dict[Function, None] = {}
        self.names: dict[int, str] = {}
        self.labels = {block: f"b{n}" for n, block in enumerate(reachable(function.entry))}

    def lines(self) -> list[str]:
        parameters = ", ".join(map(self.name, self.function.parameters))
        lines = [f"function {self.function.name}({parameters})"]
        for block, label in self.labels.items():
            lines.append(f"  {label}:")
            lines += [f"    {self.instruction(each)}" for each in block.instructions]
            lines.append(f"    {self.exit(block.exit)}")
        return lines

    def name(self, value: Num) -> str:
        if isinstance(value, Local):
            return self.names.setdefault(value.serial, f"v{len(self.names)}")
        return str(int(value)) if abs(value) < 1 << 16 else hex(value)

    def instruction(self, instruction: Instruction) -> str:
        op, detail = instruction.op, instruction.detail
        operands = [self.name(operand) for operand in instruction.operands]
        if isinstance(detail, Array):
            text = " = ".join([f"{operands[0]}.{detail.name}[{operands[1]}]", *operands[2:]])
        elif isinstance(detail, Table):
            shown = ", ".join(map(self.name, detail.values[:8]))
            text = f"[{shown}{', ...' if len(detail.values) > 8 else ''}]"
            text += "".join(f"[{index}]" for index in operands)
        elif isinstance(detail, Room):
            text = f"room({detail.bytes})"
        elif op == "call":
            self.callees[detail[0]] = None
            text = f"{detail[0].name}({', '.join(operands)})"
        elif op in _SIGNS:
            text = f" {_SIGNS[op]} ".join(operands)
        else:
            text = operands[0] if op == "copy" else f"{op}({detail or ', '.join(operands)})"
        return text if instruction.result is None else f"{self.name(instruction.result)} = {text}"

    def exit(self, exit_: Exit) -> str:
        words = [exit_.kind, *map(self.name, exit_.operands)]
        if exit_.detail is not None:
            words.append(str(exit_.detail))
        if exit_.targets:
            words += ["->", *(self.labels[target] for target in exit_.targets)]
        return " ".join(words)
