"""The game that a new project begins with."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kibitz.errors import KibitzError, suggest_or_list
from kibitz.language import forms
from kibitz.language.reader import read_rules
from kibitz.runtime import shelf
from kibitz.runtime.files import files_of
from kibitz.studio import bundled
from kibitz.studio.design import CONFIG, assigned
from kibitz.studio.gates.attribution import TAG
from kibitz.studio.scaffold import blank

USUAL = "quarry"

# For the constants that its rules file has no number for.
_REASONS = {
    "ON_OFFER": "Enough to choose between, and few enough that rivals want the same one.",
    "BUILDINGS": "About a point a stone and three an ore, with a little more for saving up.",
}


@dataclass(frozen=True)
class Starter:
    source: str | None  # on the shelf
    files: Mapping[str, str | bytes]  # the game itself first
    notes: str  # a folder of templates
    reasons: Mapping[str, str] = field(default_factory=dict)
    remarks: Sequence[str] = ()  # for the designer to check


def blank_starter(root: Path, cards: Path | None) -> Starter:
    files, remarks = blank.blank(root, _file_name(root, "game"), cards)
    return Starter(None, files, "adopted", remarks=remarks)


def _file_name(root: Path, otherwise: str) -> str:
    return (re.sub(r"\W+", "_", root.resolve().name).strip("_").lower() or otherwise) + ".grim"


def starter(source: str | None, python: bool, root: Path, licence: str) -> Starter:
    source = source or USUAL
    if source not in shelf.games():
        hint = suggest_or_list(source, shelf.games())
        raise KibitzError(f'there is no game "{source}" on the shelf{hint}')
    path = shelf.locate(source).resolve()
    if python:
        return _in_python(path, f"# {TAG}: {licence}\n")
    beside = (each for each in files_of(path) if each != path and each.is_file())
    files = {
        _file_name(root, source): path.read_bytes(),
        **{each.name: each.read_bytes() for each in beside},
    }
    return Starter(source, files, USUAL if source == USUAL else "adopted")


def _in_python(rules: Path, header: str) -> Starter:
    """The example module, with its constants moved to a file of their own."""
    text = bundled.read(f"examples/{USUAL}.py")
    lines, body = text.splitlines(keepends=True), ast.parse(text).body
    tunable = [each for each in body if any(name[0] != "_" for name in assigned(each))]
    names = sorted(name for each in tunable for name in assigned(each))
    start, end = tunable[0].lineno - 1, tunable[-1].end_lineno
    imports = "".join(["from config import (\n", *(f"    {name},\n" for name in names), ")\n"])
    game = "".join([*lines[: start - 1], *lines[end:]])
    game = game.replace("import json\n", f'import json\n\n{imports}\nTITLE = "{USUAL.title()}"', 1)
    about = '"""The numbers that can be tuned. Each has its reason in mechanics/numbers.md."""\n\n'
    files = {"game.py": header + game, CONFIG: "".join([header, about, *lines[start:end]])}
    numbers = forms.entries(read_rules(rules).values["numbers"], "numbers")
    reasons = {
        key.value.upper(): forms.optional_text(forms.as_fields(node, "a number"), "why")
        for key, node in numbers
    }
    return Starter(USUAL, files, USUAL, reasons | _REASONS)
