"""Rendering the templates of a project's files."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from kibitz.language.tables.options import as_yaml
from kibitz.runtime.manifest import Manifest
from kibitz.studio.gates.attribution import TAG
from kibitz.studio.pages import escaped

_FOLDER = Path(__file__).parent / "template"
_ENDING = ".jinja"


def context(project: Manifest) -> dict[str, Any]:
    """The variables for the templates of the files that Kibitz owns."""
    game, python = project.inside(project.game), project.game.suffix.lower() == ".py"
    beside = game.removesuffix(project.game.name)
    guide = project.inside(project.guide)
    return {"game": game, "python": python, "beside": beside, "guide": guide, "tag": TAG}


def render(name: str, given: Mapping[str, Any]) -> str:
    return _environment(given["python"]).get_template(name + _ENDING).render(given)


@functools.cache
def _environment(python: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "quoted": lambda text: json.dumps(text, ensure_ascii=False),
        "yaml": as_yaml,
        "escaped": escaped,
        "cited": lambda name: f"{{{name.upper() if python else name}}}",
        "id": lambda name: name.upper() if python else name,
    }
    return environment


def folder(name: str, given: Mapping[str, Any]) -> dict[str, str]:
    """Render a folder of templates, leaving out empty results.

    In a template's path, "dot." stands for "." and DATE for today.
    """
    found = {}
    for path in sorted((_FOLDER / name).rglob(f"*{_ENDING}")):
        inside = path.relative_to(_FOLDER / name).as_posix().removesuffix(_ENDING)
        if text := render(f"{name}/{inside}", given):
            found[inside.replace("dot.", ".").replace("DATE", given.get("today", ""))] = text
    return found
