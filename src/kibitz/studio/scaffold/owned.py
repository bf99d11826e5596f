"""The files that Kibitz owns in a project, and `upgrade`, which refreshes those left unedited."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.runtime import manifest
from kibitz.runtime.manifest import Manifest
from kibitz.studio import bundled, generated
from kibitz.studio.scaffold import templates

RECORD, VERSION = ".kibitz/owned.json", 1

_OFFERS = ".kibitz/new"


@dataclass(frozen=True)
class FileChange:
    file: str
    status: str  # current, refreshed, added, edited or retired
    offer: str | None = None  # where today's text is put, beside a file that was edited


def current(project: Manifest) -> dict[str, str]:
    files = templates.folder("owned", templates.context(project))
    files[project.inside(project.guide)] = files.pop(manifest.GUIDE)
    return files | {".kibitz/language.md": bundled.language_reference()}


def record(files: Mapping[str, str]) -> str:
    return _listing({name: generated.digest(text) for name, text in files.items()})


def _listing(hashes: Mapping[str, str]) -> str:
    return json.dumps({"version": VERSION, "files": dict(sorted(hashes.items()))}, indent=2) + "\n"


def _recorded(path: Path) -> dict[str, str]:
    """The hashes of the owned files as Kibitz last wrote them; none if there is no record."""
    if not os.path.lexists(path):
        return {}
    try:
        stored = json.loads(generated.read_normalised(path))
        version, hashes = stored["version"], stored.get("files")
    except (ValueError, TypeError, KeyError, RecursionError):
        version, hashes = VERSION, None
    if version != VERSION:
        raise KibitzError(f"{path} has version {version}, so it needs a newer Kibitz")
    if not isinstance(hashes, dict):
        raise KibitzError(f"{path} is damaged; restore it from git, or delete it and upgrade again")
    return hashes


def upgrade(project: Manifest, *, dry_run: bool = False) -> list[FileChange]:
    root, texts = project.root, current(project)
    hashes, changes, writes = _recorded(root / RECORD), [], {}
    for name, text in texts.items():
        path, new = root / name, generated.digest(text)
        if name in project.leave:
            continue
        # Through a link, a write would land on some other file.
        is_plain = path.resolve() == root.resolve() / name
        found = generated.digest(generated.read_normalised(path)) if path.is_file() else None
        if found == new:
            changes.append(FileChange(name, "current"))
        elif is_plain and (not os.path.lexists(path) or (found and found == hashes.get(name))):
            changes.append(FileChange(name, "refreshed" if found else "added"))
            writes[path] = text
        else:
            offer = None if hashes.get(name) == new else f"{_OFFERS}/{new[:8]}/{path.name}"
            changes.append(FileChange(name, "edited", offer))
            if offer and not os.path.lexists(root / offer):
                writes[root / offer] = text
            continue
        hashes[name] = new
    for name in sorted(hashes.keys() - texts.keys()):
        changes.append(FileChange(name, "retired"))
        del hashes[name]
    if not dry_run:
        for path, text in (writes | {root / RECORD: _listing(hashes)}).items():
            generated.replace(path, text)
    return changes
