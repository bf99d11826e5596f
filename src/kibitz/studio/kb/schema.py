"""What an entry of each kind must have."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kibitz.errors import Problem, RulesError, Span, suggest_or_list
from kibitz.lab import detectors
from kibitz.language.nodes import Text
from kibitz.language.reader import parse_rules
from kibitz.runtime import loading
from kibitz.runtime.game import Source
from kibitz.studio import kb
from kibitz.studio.pages import Page

_ALWAYS = ("title", "kind", "summary")
_BY_KIND = {"mechanic": ("knobs",), "pitfall": ("detector",), "teardown": ("game",)}


def form_problems(entry: Page, base: kb.KnowledgeBase) -> Iterator[Problem]:
    def at(key: str, message: str) -> Problem:
        place = entry.place(key)
        return Problem(message, place if isinstance(place, Span) else Span(str(place), 1, 1, ""))

    kind, detector = entry.text("kind"), entry.text("detector")
    texts, lists = (*_ALWAYS, "detector", "game"), ("pitfalls", "see", "games")
    yield from entry.form_problems((*_ALWAYS, *_BY_KIND.get(kind, ())), texts, lists, ["knobs"])
    if not re.fullmatch(r"[\w-]+", entry.name):
        yield at("", "an entry's file name is its id; rename it with no spaces or punctuation")
    if not entry.body.strip():
        yield at("", "there is nothing below the front matter")
    if kind and kind not in kb.KINDS:
        yield at("kind", f'there is no kind "{kind}"{suggest_or_list(kind, kb.KINDS)}')
    if detector and detector not in (known := detectors.names()):
        yield at("detector", f'there is no detector "{detector}"{suggest_or_list(detector, known)}')
    for key in ("pitfalls", "see"):
        for word in entry.words(key):
            if word.value not in base.entries:
                yield Problem(base.no_entry(word.value), word.span)
            elif key == "pitfalls" and base.entries[word.value].text("kind") != "pitfall":
                yield Problem(f'"{word.value}" is not a pitfall; list it under "see"', word.span)
    fragment, knobs = kb.fragment(entry), kb.knobs(entry)
    if kind == "mechanic" and not (knobs and all(knobs.values())):
        yield at("knobs", '"knobs" should give each knob\'s name, and what turning it does')
    if kind == "mechanic" and not fragment:
        yield at("kind", 'a mechanic needs a ```yaml block that starts with "grim: 1"')
    try:
        numbers = _numbers_of(entry, fragment) if fragment else knobs
        for knob in knobs.keys() - numbers:
            yield at("knobs", f'the knob "{knob}" is not one of the fragment\'s numbers')
    except RulesError as error:
        yield from error.problems


def _numbers_of(entry: Page, fragment: Text) -> list[str]:
    document = parse_rules("\n" * (fragment.span.line - 1) + fragment.value, str(entry.path))
    source = Source(entry.path, None, {})
    return list(loading.compiled(source, loading.rules_of(document, source)).numbers)
