"""Checks for whether a project's notes, numbers and rules are still its starter's."""

from __future__ import annotations

import functools
from pathlib import Path

from kibitz.language import forms
from kibitz.language.nodes import Fields
from kibitz.language.prose import without_prose
from kibitz.language.reader import parse_rules, read_rules
from kibitz.runtime import shelf
from kibitz.studio.design import CONFIG
from kibitz.studio.pages import Page, read_text
from kibitz.studio.project import Project
from kibitz.studio.scaffold import blank, starters, templates

_PLAY = ("definitions", "procedures", "actions", "flow")


def has_starters_text(page: Page) -> bool:
    """Whether a note or a ruling has nothing but paragraphs of the usual starter's."""
    paragraphs = _paragraphs(page.body)
    return bool(paragraphs) and paragraphs <= _starters_paragraphs()


def has_starters_numbers(project: Project) -> bool:
    if project.is_python:
        return _is_starters_module(project.game.with_name(CONFIG))
    ours = read_rules(project.game)
    *shelved, plain = _starters(project)
    numbers = forms.plain(ours.values.get("numbers"))
    is_shelved = any(numbers == forms.plain(each.values.get("numbers")) for each in shelved)
    # The values of a blank game's numbers depend on its sheet.
    return bool(numbers) and (is_shelved or _reasons(ours) == _reasons(plain))


def has_starters_rules(project: Project) -> bool:
    if project.is_python:
        return all(map(_is_starters_module, (project.game, project.game.with_name(CONFIG))))
    ours = read_rules(project.game)
    *shelved, plain = _starters(project)
    is_shelved = any(_whole(ours) == _whole(each) for each in shelved)
    return is_shelved or _play(ours) == _play(plain)


def _paragraphs(text: str) -> set[str]:
    return {" ".join(each.lower().split()) for each in text.split("\n\n") if each.strip()}


@functools.cache
def _starters_paragraphs() -> set[str]:
    pages = templates.folder(starters.USUAL, {"python": False, "today": ""}).values()
    return set[str]().union(*(_paragraphs(text.split("---\n")[-1]) for text in pages))


def _starters(project: Project) -> list[Fields]:
    """The shelf's rules, and the blank ones as they would be written for this game's decks."""
    found = [read_rules(shelf.locate(name)) for name in shelf.games()]
    containers = forms.entries(read_rules(project.game).values.get("containers"), "containers")
    piles = [key.value for key, _ in containers if key.value.endswith("deck")]
    decks = [blank.Deck(f"card{n}", pile) for n, pile in enumerate(piles)] or [blank.Deck()]
    return [*found, parse_rules(blank.rules(decks), "blank")]


def _reasons(rules: Fields) -> dict[str, str]:
    numbers = forms.entries(rules.values.get("numbers"), "numbers")
    return {
        key.value: forms.optional_text(node, "why") if isinstance(node, Fields) else ""
        for key, node in numbers
    }


def _whole(rules: Fields) -> list[object]:
    return [forms.plain(node) for name, node in rules.values.items() if name != "game"]


def _play(rules: Fields) -> list[object]:
    sections = without_prose(rules)
    return [forms.plain(sections.get(name)) for name in _PLAY]


def _is_starters_module(path: Path) -> bool:
    """Whether a file is the starter's, apart from the licence on its first line."""
    files = starters.starter(None, True, path.parent, "").files
    if path.name not in files or not path.is_file():
        return False
    return read_text(path).split("\n")[1:] == str(files[path.name]).split("\n")[1:]
