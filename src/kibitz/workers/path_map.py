"""Where a driver's files are, on a cluster's worker. Anywhere else, each path is its own place.

A worker keeps its copies under one folder, laid out as on the driver's disk, and works in the copy
of the driver's working folder.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PathMap:
    root: Path
    working_folder: Path  # the driver's
    named: Mapping[str, tuple[str, Path]]  # by spec: the path in it, as written and in full

    def copy_of(self, path: Path) -> Path:
        whole = Path(os.path.normpath(self.working_folder / path))
        return self.root.joinpath(*whole.parts[1:])


_active: PathMap | None = None


def activate(paths: PathMap) -> None:
    global _active
    _active, folder = paths, paths.copy_of(Path())
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)


def local_path(path: Path) -> Path:
    """Map a driver's path to this worker's copy.

    Paths below the working folder are kept, so that messages match the driver's.
    """
    is_below = not path.is_absolute() and ".." not in path.parts
    return path if _active is None or is_below else _active.copy_of(path)


def local_spec(spec: str) -> str:
    if _active is None or spec not in _active.named:
        return spec
    (kind, _, argument), (written, path) = spec.partition(":"), _active.named[spec]
    return f"{kind}:{argument.replace(written, str(_active.copy_of(path)), 1)}"


def with_driver_paths(message: str) -> str:
    """Rewrite the worker's paths in a message as the driver's."""
    return message.replace(str(_active.root), "") if _active else message
