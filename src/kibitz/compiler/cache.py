"""Compiled work on disk, up to `MOST_BYTES`, past which the least recently used is deleted.

A file that is missing, damaged or cannot be written only costs a compile.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import time
from pathlib import Path

import llvmlite
import platformdirs

from kibitz.compiler.machine import cpu
from kibitz.writing import write_atomically

MOST_BYTES = 500_000_000

_COMPILER_PACKAGES = (
    "ir",
    "language",
    "semantics",
    "schema",
    "state",
    "lowering",
    "parts",
    "compiler",
)
_DIGEST_BYTES = 32
_BLOCK = 4096  # bytes; a file takes up whole blocks of the disk
_ROOM_AFTER_TRIMMING = 0.1  # of the bound, so that few writes have to look through the folder
_COUNTER = "kibitz-blocks-written"
_ENTRY = re.compile(r"[0-9a-f]{40}")
_PART = re.compile(rf"\.{_ENTRY.pattern}\.[0-9a-f]{{12}}")  # as `write_atomically` names one
_PART_SECONDS = 3600  # after this long, its writer is dead


def cache_folder() -> Path:
    return Path(os.environ.get("KIBITZ_CACHE") or platformdirs.user_cache_dir("kibitz"))


@functools.cache
def _toolchain() -> bytes:
    digest = hashlib.sha256(repr((cpu(), llvmlite.__version__)).encode())
    for package in _COMPILER_PACKAGES:
        for source in sorted((Path(__file__).parent.parent / package).rglob("*.*")):
            if source.suffix in (".py", ".lark"):
                digest.update(source.read_bytes())
    return digest.digest()


def _path_of(key: str) -> Path:
    return cache_folder() / "code" / hashlib.sha256(_toolchain() + key.encode()).hexdigest()[:40]


def read(key: str) -> bytes | None:
    path = _path_of(key)
    if (content := _content_of(path)) is not None:
        with contextlib.suppress(OSError):
            os.utime(path)  # the time of its last use, which many disks do not keep by themselves
    return content


def write(key: str, content: bytes) -> None:
    path, room = _path_of(key), int(MOST_BYTES * _ROOM_AFTER_TRIMMING)
    with contextlib.suppress(OSError):
        write_atomically(path, _checksum(path.name, content) + content, durable=False)
        if _is_due_for_trimming(_blocks(_DIGEST_BYTES + len(content)), room // _BLOCK):
            _trim(path.parent, (MOST_BYTES - room) // _BLOCK)


def _content_of(path: Path) -> bytes | None:
    """An entry's content; None unless it is whole, and under the name it was written with."""
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if stored[:_DIGEST_BYTES] == _checksum(path.name, stored[_DIGEST_BYTES:]):
            return stored[_DIGEST_BYTES:]
    return None


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


def _blocks(size: int) -> int:
    return -(-size // _BLOCK)


def _is_due_for_trimming(written: int, room: int) -> bool:
    """Count these blocks, and say whether the room that the last trim left has been used up.

    The count is the length of a file that every process appends to, which needs no lock.
    Without that file the cache has never been measured, so a trim is due.
    """
    with (cache_folder() / _COUNTER).open("ab", buffering=0) as counter:
        is_new = counter.tell() == 0
        counter.write(bytes(written))
        if is_due := is_new or counter.tell() > room:
            counter.truncate(1)
    return is_due


def _trim(folder: Path, most_blocks: int) -> None:
    """Delete the least recently used entries down to this size, and what killed writers left.

    The folder may be one that the user also keeps things in, so an entry goes only if its checksum
    shows it to be ours. A process that loses an entry compiles it again.
    """
    entries = []
    for file in list(os.scandir(folder)):
        with contextlib.suppress(OSError):  # another process may be trimming too
            if file.is_file(follow_symlinks=False):
                status = file.stat()
                if _ENTRY.fullmatch(file.name):
                    entries.append((status.st_mtime_ns, _blocks(status.st_size), file.name))
                elif _PART.fullmatch(file.name) and time.time() - status.st_mtime > _PART_SECONDS:
                    os.unlink(file)
    excess = sum(blocks for _, blocks, _ in entries) - most_blocks
    for _, blocks, name in sorted(entries):
        if excess <= 0:
            break
        excess -= blocks
        if _content_of(folder / name) is not None:
            with contextlib.suppress(OSError):
                (folder / name).unlink()
