"""Changing a project's files, as its designer would."""

from pathlib import Path


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new, 1), encoding="utf-8")


def add(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with open(name, "a", encoding="utf-8") as file:
        file.write(text)


def contents(root):
    return {path: path.read_bytes() for path in Path(root).rglob("*") if path.is_file()}
