"""The program form as LLVM assembly. Each function is written once for each set of flags."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from kibitz import ir
from kibitz.ir.dominators import Dominators
from kibitz.ir.simplify import simplified

Flags = frozenset[str]

_COMPARISONS = frozenset({"eq", "ne", "slt", "sle", "sgt", "sge"})
_PRELUDE = """\
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.cttz.i64(i64, i1)
declare i64 @llvm.ctlz.i64(i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
!0 = !{!"arrays"}
"""


@dataclass(frozen=True)
class Dialect:
    """What depends on the processor. The defaults suit a CPU."""

    alignment: Callable[[ir.Array], int] = lambda array: 1
    copy: str = "llvm.memcpy.p0.p0.i64"
    clear: str = "llvm.memset.p0.i64"
    openings: Mapping[ir.Function, str] = field(default_factory=dict)  # each leads on to %b0


_CPU = Dialect()


def emit(exported: Mapping[str, tuple[ir.Function, Flags]], dialect: Dialect = _CPU) -> str:
    module = _LlvmModule(dialect)
    for name, variant in exported.items():
        module.symbols[variant] = name
        module.waiting.append(variant)
    for function, flags in module.waiting:
        linkage = "" if module.symbols[function, flags] in exported else "internal "
        module.parts.append(_FunctionWriter(module, function, flags).write(linkage))
    return "\n".join(module.parts)


class _LlvmModule:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self.parts = dialect, [_PRELUDE]
        self.symbols: dict[tuple[ir.Function, Flags], str] = {}
        self.waiting: list[tuple[ir.Function, Flags]] = []
        self._tables: dict[tuple[tuple[int, ...], ir.Element], str] = {}
        self._tags: dict[str, int] = {}

    def function(self, function: ir.Function, flags: Flags) -> str:
        if (function, flags) not in self.symbols:
            name = ".".join([function.name, *sorted(flags), str(len(self.symbols))])
            self.symbols[function, flags] = name
            self.waiting.append((function, flags))
        return f"@{self.symbols[function, flags]}"

    def table(self, table: ir.Table) -> str:
        if (key := (table.values, table.element)) not in self._tables:
            name = self._tables[key] = f"@table{len(self._tables)}"
            kind = f"i{8 * table.element.bytes}"
            cells = ", ".join(f"{kind} {ir.signed(value)}" for value in table.values)
            self.parts.append(f"{name} = private constant [{len(table.values)} x {kind}] [{cells}]")
        return self._tables[key]

    def access(self, array: ir.Array) -> str:
        """How a load or a store of it ends."""
        if array.name not in self._tags:
            n = self._tags[array.name] = 1 + 2 * len(self._tags)
            self.parts.append(f'!{n} = !{{!"a{n}", !0}}\n!{n + 1} = !{{!{n}, !{n}, i64 0}}')
        return f"align {self.dialect.alignment(array)}, !tbaa !{self._tags[array.name] + 1}"


def _type(value: ir.Num) -> str:
    return "ptr" if isinstance(value, ir.Local) and value.is_pointer else "i64"


class _FunctionWriter:
    def __init__(self, module: _LlvmModule, function: ir.Function, flags: Flags) -> None:
        self.module, self.function, self.flags = module, function, flags
        self.lines: list[str] = []
        self.head: list[str] = []
        self.rooms: dict[ir.Room, str] = {}
        self.temporaries = 0
        graph = Dominators(simplified(function, flags))
        self.labels = {block: f"b{n}" for n, block in enumerate(graph.blocks)}
        # Variables get stack slots, which LLVM turns into phi nodes. The rest are already SSA.
        self.variables = graph.variables(function.parameters)
        self.slots = {serial: f"%m{n}" for n, serial in enumerate(self.variables)}
        self.values: dict[int, str] = {}  # of every other register
        self.loaded: dict[int, str] = {}  # what each variable is known to hold in this block
        self.tests: dict[str, str] = {}  # each comparison's own i1, by its i64 value

    def write(self, linkage: str) -> str:
        given = {local.serial: f"%p{n}" for n, local in enumerate(self.function.parameters)}
        self.values |= given
        for serial, local in self.variables.items():
            start = given.get(serial, "null" if local.is_pointer else "0")
            self.head.append(f"{self.slots[serial]} = alloca {_type(local)}")
            self.head.append(f"store {_type(local)} {start}, ptr {self.slots[serial]}")
        for block, label in self.labels.items():
            self.lines.append(f"{label}:")
            self.loaded = {}
            for instruction in block.instructions:
                self._instruction(instruction)
            self._exit(block.exit)
        parameters = ", ".join(f"{_type(p)} {given[p.serial]}" for p in self.function.parameters)
        inline = {True: " alwaysinline", False: " noinline", None: ""}[self.function.inline]
        name = self.module.symbols[self.function, self.flags]
        title = f"define {linkage}i64 @{name}({parameters}) nounwind{inline} {{"
        opening = self.module.dialect.openings.get(self.function, "br label %b0")
        return "\n".join([title, *self.head, opening, *self.lines, "}"])

    def _new(self, text: str) -> str:
        self.temporaries += 1
        self.lines.append(f"%t{self.temporaries} = {text}")
        return f"%t{self.temporaries}"

    def _read(self, value: ir.Num) -> str:
        if isinstance(value, int):
            return str(ir.signed(value))
        if value.serial not in self.slots:
            return self.values[value.serial]
        if value.serial not in self.loaded:
            slot = self.slots[value.serial]
            self.loaded[value.serial] = self._new(f"load {_type(value)}, ptr {slot}")
        return self.loaded[value.serial]

    def _compared(self, comparison: str) -> str:
        test = self._new(f"icmp {comparison}")
        value = self._new(f"zext i1 {test} to i64")
        self.tests[value] = test
        return value

    def _test(self, value: str) -> str:
        """An i1 that says whether a value is other than 0."""
        return self.tests.get(value) or self._new(f"icmp ne i64 {value}, 0")

    def _instruction(self, instruction: ir.Instruction) -> None:
        value = self._value(instruction, [self._read(each) for each in instruction.operands])
        result = instruction.result
        if result is not None and result.serial in self.slots:
            self.loaded[result.serial] = value
            self.lines.append(f"store {_type(result)} {value}, ptr {self.slots[result.serial]}")
        elif result is not None:
            self.values[result.serial] = value

    def _value(self, instruction: ir.Instruction, operands: list[str]) -> str:
        op, detail, new = instruction.op, instruction.detail, self._new
        match op:
            case "copy":
                return operands[0]
            case "flag":
                return str(int(detail in self.flags))
            case "load":
                address = self._address(detail, operands)
                return self._load(address, detail.element, self.module.access(detail))
            case "lookup":
                kind, table = f"i{8 * detail.element.bytes}", self.module.table(detail)
                address = new(f"getelementptr {kind}, ptr {table}, i64 {operands[0]}")
                return self._load(address, detail.element, "align 1")
            case "null":
                return "null"
            case "table":
                return self.module.table(detail)
            case "store":
                kind, address = f"i{8 * detail.element.bytes}", self._address(detail, operands)
                value = operands[2] if kind == "i64" else new(f"trunc i64 {operands[2]} to {kind}")
                self.lines.append(
                    f"store {kind} {value}, ptr {address}, {self.module.access(detail)}"
                )
                return ""
            case "select":
                kind, test = _type(instruction.operands[1]), self._test(operands[0])
                return new(f"select i1 {test}, {kind} {operands[1]}, {kind} {operands[2]}")
            case "call":
                callee, flags = detail
                name = self.module.function(callee, self.flags if flags is None else flags)
                typed = (
                    f"{_type(p)} {'null' if p.is_pointer and text == '0' else text}"
                    for p, text in zip(callee.parameters, operands, strict=True)
                )
                return new(f"call i64 {name}({', '.join(typed)})")
            case "room":
                if detail not in self.rooms:
                    name = self.rooms[detail] = f"%r{len(self.head)}"
                    self.head.append(f"{name} = alloca [{detail.bytes} x i8], align 16")
                return self.rooms[detail]
            case "offset":
                return new(f"getelementptr i8, ptr {operands[0]}, i64 {operands[1]}")
            case "is_set":
                return self._compared(f"ne ptr {operands[0]}, null")
            case "memcpy":
                to, source, size = operands
                arguments = f"ptr {to}, ptr {source}, i64 {size}, i1 false"
                self.lines.append(f"call void @{self.module.dialect.copy}({arguments})")
                return ""
            case "memset":
                arguments = f"ptr {operands[0]}, i8 0, i64 {operands[1]}, i1 false"
                self.lines.append(f"call void @{self.module.dialect.clear}({arguments})")
                return ""
            case "ctpop":
                return new(f"call i64 @llvm.ctpop.i64(i64 {operands[0]})")
            case "cttz" | "ctlz":
                return new(f"call i64 @llvm.{op}.i64(i64 {operands[0]}, i1 false)")
        if op in _COMPARISONS:
            return self._compared(f"{op} i64 {operands[0]}, {operands[1]}")
        return new(f"{op} i64 {operands[0]}, {operands[1]}")

    def _address(self, array: ir.Array, operands: list[str]) -> str:
        base, index, size = *operands[:2], array.element.bytes
        is_constant = not index.startswith("%")
        if distance := ir.signed(array.offset + (int(index) * size if is_constant else 0)):
            base = self._new(f"getelementptr i8, ptr {base}, i64 {distance}")
        if is_constant:
            return base
        return self._new(f"getelementptr i{8 * size}, ptr {base}, i64 {index}")

    def _load(self, address: str, element: ir.Element, access: str) -> str:
        kind = f"i{8 * element.bytes}"
        value = self._new(f"load {kind}, ptr {address}, {access}")
        widen = "sext" if element.signed else "zext"
        return value if kind == "i64" else self._new(f"{widen} {kind} {value} to i64")

    def _exit(self, exit_: ir.Exit) -> None:
        operands = [self._read(operand) for operand in exit_.operands]
        labels = [f"label %{self.labels[target]}" for target in exit_.targets]
        match exit_.kind:
            case "jump":
                line = f"br {labels[0]}"
            case "branch":
                line = f"br i1 {self._test(operands[0])}, {', '.join(labels)}"
            case "switch":
                pairs = zip(exit_.detail, labels[1:], strict=True)
                cases = " ".join(f"i64 {value}, {label}" for value, label in pairs)
                line = f"switch i64 {operands[0]}, {labels[0]} [{cases}]"
            case "return":
                line = f"ret i64 {operands[0]}"
            case _:
                raise AssertionError(f"no pass rewrote the exit {exit_.kind!r}")
        self.lines.append(line)
