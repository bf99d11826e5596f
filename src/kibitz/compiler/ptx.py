"""A game's program as PTX, behind one device function that takes the entry point's number."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import llvmlite.binding as llvm

from kibitz import ir
from kibitz.compiler import cache, machine
from kibitz.compiler.emit import Dialect
from kibitz.compiler.look_ahead import DEPTH, MAX_ANSWERS_A_MOVE
from kibitz.compiler.program import Program, symbol
from kibitz.errors import KibitzError
from kibitz.lowering.questions import OFFERS
from kibitz.state.boards import HEIGHTS

Entries = Mapping[str, int]  # each entry point's number, which stands for its address

DISPATCHER, MOST_ARGUMENTS = "kibitz_call", 3
LOOK_AHEAD = "KIBITZ_GPU_LOOK_AHEAD"
TOO_DEEP = -(1 << 40)  # a failure, far from those of the rules

_USUAL_LOOK_AHEAD = 16
_TRIPLE, _OLDEST_GPU = "nvptx64-nvidia-cuda", "sm_75"
_WIDTHS = (8, 4, 1)


def look_ahead() -> int:
    """The most questions that look-ahead may nest. Every thread's stack has room for them all."""
    asked = os.environ.get(LOOK_AHEAD, str(_USUAL_LOOK_AHEAD))
    if not asked.isdecimal() or not 1 <= int(asked) <= MAX_ANSWERS_A_MOVE + 1:
        raise KibitzError(
            f'{LOOK_AHEAD} should be from 1 to {MAX_ANSWERS_A_MOVE + 1}, not "{asked}"'
        )
    return int(asked)


def ptx(program: Program, entries: Entries, effort: int = 3) -> str:
    text = assembly(program, entries)
    key = f"{hashlib.sha256(text.encode() + Path(__file__).read_bytes()).hexdigest()} {effort}"
    if not (code := cache.read(key)):
        with machine.lock:
            llvm.initialize_all_targets()
            llvm.initialize_all_asmprinters()
            gpu = llvm.Target.from_triple(_TRIPLE).create_target_machine(_OLDEST_GPU, opt=effort)
            # Even a draft is tidied, or assembling it takes several times as long.
            code = gpu.emit_assembly(machine.optimised(text, gpu, effort or machine.LIGHT)).encode()
        cache.write(key, code)
    return code.decode()


def assembly(program: Program, entries: Entries) -> str:
    nested = program.derived.any_legal
    depth = next(n for n, each in enumerate(nested.parameters) if each is DEPTH)
    guard = f"""\
%is_deep = icmp sgt i64 %p{depth}, {look_ahead()}
br i1 %is_deep, label %deep, label %b0
deep:
store i8 1, ptr @too_deep
ret i64 1"""
    dialect = Dialect(_alignment, "copy_words", "clear_words", {nested: guard})
    return "\n".join(
        [
            program.assembly(list(entries), dialect),
            "@too_deep = internal global i8 0",
            _by_words("copy_words", copies=True),
            _by_words("clear_words", copies=False),
            _dispatcher(program, entries),
        ]
    )


def _alignment(array: ir.Array) -> int:
    """An array's alignment. A GPU reads a byte at a time without it, and faults if it is untrue.

    Offers are also written four at once, from any place in their list; heights are read likewise.
    """
    if array.name == HEIGHTS:
        return 1
    return (OFFERS if array.name == OFFERS.name else array).element.bytes


def _by_words(name: str, *, copies: bool) -> str:
    """A memcpy or memset that goes by words, where NVPTX would go a byte at a time."""
    source = "%from" if copies else "%to"
    lines = [
        f"define internal void @{name}(ptr %to, {'ptr' if copies else 'i8'} %from, i64 %size, i1)"
        " alwaysinline {",
        "%first = ptrtoint ptr %to to i64",
        f"%second = ptrtoint ptr {source} to i64",
        "%both = or i64 %first, %second",
        "%all = or i64 %both, %size",
        f"br label %try{_WIDTHS[0]}",
    ]
    for n, narrower in zip(_WIDTHS, [*_WIDTHS[1:], None], strict=True):
        word = f"i{8 * n}"
        lines.append(f"""\
try{n}:
%odd{n} = and i64 %all, {n - 1}
%fits{n} = icmp eq i64 %odd{n}, 0
br i1 %fits{n}, label %loop{n}, label {f"%try{narrower}" if narrower else "%done"}
loop{n}:
%at{n} = phi i64 [0, %try{n}], [%next{n}, %move{n}]
%more{n} = icmp slt i64 %at{n}, %size
br i1 %more{n}, label %move{n}, label %done
move{n}:
%from{n} = getelementptr i8, ptr {source}, i64 %at{n}
%word{n} = {f"load {word}, ptr %from{n}, align {n}" if copies else f"add {word} 0, 0"}
%to{n} = getelementptr i8, ptr %to, i64 %at{n}
store {word} %word{n}, ptr %to{n}, align {n}
%next{n} = add i64 %at{n}, {n}
br label %loop{n}""")
    return "\n".join([*lines, "done:", "ret void", "}"])


def _dispatcher(program: Program, entries: Entries) -> str:
    words = range(MOST_ARGUMENTS)
    cases = " ".join(f"i64 {number}, label %entry{number}" for number in entries.values())
    lines = [
        f"define i64 @{DISPATCHER}(i64 %entry, {', '.join(f'i64 %a{n}' for n in words)}) {{",
        *(f"%p{n} = inttoptr i64 %a{n} to ptr" for n in words),
        f"switch i64 %entry, label %unknown [{cases}]",
    ]
    for name, number in entries.items():
        parameters = enumerate(program.function(name).parameters)
        given = (f"ptr %p{n}" if each.is_pointer else f"i64 %a{n}" for n, each in parameters)
        lines.append(f"""\
entry{number}:
%result{number} = call i64 @{symbol(name)}({", ".join(given)}) noinline
%deep{number} = load i8, ptr @too_deep
%sound{number} = icmp eq i8 %deep{number}, 0
%code{number} = select i1 %sound{number}, i64 %result{number}, i64 {TOO_DEEP}
ret i64 %code{number}""")
    trap = ["unknown:", "call void @llvm.trap()", "unreachable", "}", "declare void @llvm.trap()"]
    return "\n".join([*lines, *trap])
