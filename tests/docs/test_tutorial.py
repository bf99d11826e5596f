"""Follows docs/tutorial.md as a reader would: edits the files, and types the commands."""

import io
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import kibitz
from kibitz.cli import main
from kibitz.runtime.shelf import SHELF

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"
RULES, TABLE = "quarry.grim", "buildings.csv"


@dataclass
class Stage:
    """The files at the end of one heading, and the commands shown under it."""

    title: str
    files: dict[str, str]
    mistaken: bool = False
    commands: list[str] = field(default_factory=list)


def entries(text, indent):
    """Each key at this indentation, with its lines."""
    found = re.findall(rf"^({indent}([^\s:][^:]*):.*\n(?:{indent} .*\n)*)", text, re.MULTILINE)
    return {key: lines for lines, key in found}


def edited(rules, block):
    sections = entries(rules, "")
    for name, lines in entries(block, "").items():
        if name in sections and name != "flow":
            merged = entries(sections[name], "  ") | entries(lines, "  ")
            lines = f"{name}:\n" + "".join(merged.values())
        sections[name] = lines
    return "".join(sections.values())


def read_stages():
    files = {RULES: ""}
    for part in TUTORIAL.read_text(encoding="utf-8").split("\n## ")[1:]:
        stage = Stage(part.partition("\n")[0], dict(files))
        blocks = re.findall(r"^```(.*?)\n(.*?)^```$", part, re.MULTILINE | re.DOTALL)
        for label, block in blocks:
            if label == "console":
                stage.commands.append(block)
            elif label == "csv":
                stage.files[TABLE] = block
            else:
                assert label in ("yaml", "yaml mistake"), f"no way to run a {label!r} block"
                stage.files[RULES] = edited(stage.files[RULES], block)
                stage.mistaken = label != "yaml"
        if not stage.mistaken:
            files = stage.files
        if blocks:
            yield stage


STAGES = list(read_stages())


@pytest.fixture
def stage(request, tmp_path, monkeypatch):
    for name, text in request.param.files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return request.param


def pattern(shown):
    """A line of "..." stands for any lines."""
    return "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in shown)


@pytest.mark.parametrize(
    "stage", [s for s in STAGES if not s.mistaken], ids=lambda s: s.title, indirect=True
)
def test_each_stage_plays_to_the_end(stage):
    played = kibitz.load(RULES).playouts(50, seed=0)
    assert played.cut_off == 0
    assert played.mean_moves >= 12
    assert min(played.wins) > 0


@pytest.mark.parametrize(
    ("stage", "block"),
    [pytest.param(s, block, id=s.title) for s in STAGES for block in s.commands],
    indirect=["stage"],
)
def test_each_command_prints_what_is_shown(stage, block, capsys, monkeypatch):
    command, *shown = block.splitlines()
    assert command.startswith("$ kibitz ")
    typed = [line.removeprefix("p1> ") for line in shown if line.startswith("p1> ")]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*typed, "quit\n"])))
    with pytest.raises(SystemExit) as ending:
        main(shlex.split(command)[2:])
    out, err = capsys.readouterr()
    printed = err if stage.mistaken else out
    assert re.fullmatch(pattern(shown), printed), printed
    assert ending.value.code == (2 if stage.mistaken else 0)


def test_the_card_table_is_the_shelf_games():
    assert STAGES[-1].files[TABLE] == (SHELF / "quarry" / TABLE).read_text(encoding="utf-8")
