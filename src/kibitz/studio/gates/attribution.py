"""Checks that every tracked file has a licence in `REUSE.toml`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from kibitz.errors import RulesError, Span
from kibitz.studio.faults import Fault
from kibitz.studio.pages import read_text
from kibitz.studio.project import Project

MAP = "REUSE.toml"
# In two parts, or other tools would take this line for the file's own.
TAG = "SPDX-License" + "-Identifier"

_LINE = re.compile(rf"^ *#.*?{TAG}: *\w", re.MULTILINE)
_TOP_LINES = 20
_A_LICENCE = re.compile(r"(?:LICEN[CS]E|COPYING)(?:[-.][^/]*)?|LICENSES/.*")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


def faults(project: Project) -> Iterator[Fault]:
    path = project.root / MAP
    if not path.is_file():
        fix = f'write one, with an [[annotations]] table that gives a "path" and an "{TAG}"'
        yield Fault.at(path, "there is no licence map", fix)
        return
    rules = _rules(path)
    for name in project.tracked:
        if name == MAP or _A_LICENCE.fullmatch(name):
            continue
        licence = next((each for glob, each in reversed(rules) if glob.fullmatch(name)), None)
        if licence is None:
            fix = f'add "{name}" to a "path" in {MAP}, or leave the file out by .gitignore'
            yield Fault.at(project.root / name, "no licence rule matches this file", fix)
        if name.endswith(".py") and not _has_its_line(project.root / name):
            fix = f'put "# {TAG}: {licence or "its licence"}" at the top'
            yield Fault.at(project.root / name, "there is no SPDX line", fix)


def _has_its_line(path: Path) -> bool:
    return bool(_LINE.search("\n".join(read_text(path).split("\n")[:_TOP_LINES])))


def _rules(path: Path) -> list[tuple[re.Pattern[str], str]]:
    text, rules = read_text(path), []
    try:
        tables = tomllib.loads(text).get("annotations", [])
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        span = Span(str(path), int(line[1]) if line else 1, 1, "")
        raise RulesError(f"this is not valid TOML: {error}", span) from None
    starts = [n for n, line in enumerate(text.split("\n"), 1) if line.strip().startswith("[[")]
    for number, table in enumerate(tables if isinstance(tables, list) else [tables]):
        globs, licences = (_texts(table, key) for key in ("path", TAG))
        if not globs or not licences:
            span = Span(str(path), starts[number] if number < len(starts) else 1, 1, "")
            raise RulesError(f'each [[annotations]] needs a "path" and an "{TAG}"', span)
        rules += [(_pattern(glob), " AND ".join(licences)) for glob in globs]
    return rules


def _texts(table: object, key: str) -> list[str]:
    value = table.get(key) if isinstance(table, dict) else None
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str) and each.strip()]


def _pattern(glob: str) -> re.Pattern[str]:
    parts = re.findall(r"\*\*/?|\\.|.", re.sub(r"\*{3,}", "**", glob), re.DOTALL)
    return re.compile("".join(_WILDCARDS.get(p) or re.escape(p[-1]) for p in parts), re.DOTALL)
