"""Compiled work on disk. A file that is damaged, or cannot be written, only costs a compile."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
from pathlib import Path

import llvmlite
import platformdirs

from kibitz.compiler.machine import cpu
from kibitz.writing import write_atomically

_COMPILER_PACKAGES = ("ir", "language", "lowering", "parts", "compiler")
_DIGEST_BYTES = 32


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
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if stored[:_DIGEST_BYTES] == _checksum(path.name, stored[_DIGEST_BYTES:]):
            return stored[_DIGEST_BYTES:]
    return None


def write(key: str, content: bytes) -> None:
    path = _path_of(key)
    with contextlib.suppress(OSError):
        write_atomically(path, _checksum(path.name, content) + content, durable=False)


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()
