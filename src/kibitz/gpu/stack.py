"""Room on each thread's stack for look-ahead, whose recursion the driver cannot measure."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from cuda.bindings import driver

from kibitz.compiler import ptx
from kibitz.errors import KibitzError

_NESTED, _IN_ITS_CYCLE = "any_legal", ("any_legal", "offers", "probe")  # see `compiler.derive`
_SIZED, _FRAME_SIZE = 4, 0x11  # a format and an attribute of the section .nv.info
_SECTION, _SYMBOL = struct.Struct("<IIQQQQIIQQ"), struct.Struct("<I20x")


def make_room(cubin: bytes) -> None:
    limit, needed = driver.CUlimit.CU_LIMIT_STACK_SIZE, bytes_needed(cubin)
    if needed > driver.cuCtxGetLimit(limit)[1]:
        (status,) = driver.cuCtxSetLimit(limit, needed)
        if status != driver.CUresult.CUDA_SUCCESS:
            raise KibitzError(
                f"the GPU cannot give each thread a stack of {needed:,} bytes ({status.name}); "
                f"set {ptx.LOOK_AHEAD} below {ptx.look_ahead()}, or play on the CPU"
            )


def bytes_needed(cubin: bytes) -> int:
    """Bound a thread's stack, as if every function ran at once. It is 0 without recursion."""
    frames = frame_sizes(cubin)
    if not any(name.startswith(_NESTED) for name in frames):
        return 0
    cycle = sum(size for name, size in frames.items() if name.startswith(_IN_ITS_CYCLE))
    return sum(frames.values()) + ptx.look_ahead() * cycle


def frame_sizes(cubin: bytes) -> dict[str, int]:
    """Read each function's frame size from a linked kernel, which is an ELF file."""
    sections = _sections(cubin)
    symbols = [_text(sections[".strtab"], at) for (at,) in _SYMBOL.iter_unpack(sections[".symtab"])]
    pairs = (struct.unpack("<II", each) for each in _values(sections[".nv.info"], _FRAME_SIZE))
    return {symbols[symbol]: size for symbol, size in pairs}


def _sections(elf: bytes) -> dict[str, bytes]:
    table, count, names = struct.unpack_from("<40xQ12xHH", elf)
    headers = list(_SECTION.iter_unpack(elf[table : table + count * _SECTION.size]))
    contents = [elf[header[4] : header[4] + header[5]] for header in headers]
    return {_text(contents[names], h[0]): each for h, each in zip(headers, contents, strict=True)}


def _values(info: bytes, wanted: int) -> Iterator[bytes]:
    at = 0
    while at < len(info):
        form, attribute, size = struct.unpack_from("<BBH", info, at)
        start, at = at + 4, at + 4 + size * (form == _SIZED)
        if attribute == wanted:
            yield info[start:at]


def _text(table: bytes, at: int) -> str:
    return table[at : table.index(0, at)].decode()
