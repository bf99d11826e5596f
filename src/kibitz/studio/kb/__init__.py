"""The knowledge base: the entries that ship with Kibitz, and a project's own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz.errors import KibitzError, Problem, RulesError, suggest
from kibitz.language import forms
from kibitz.language.nodes import Fields, Node, Text
from kibitz.runtime.game import Game
from kibitz.studio import generated, pages
from kibitz.studio.pages import Page, escaped, pages_in
from kibitz.studio.project import KB, Project

KINDS = ("mechanic", "pattern", "pitfall", "teardown")
INDEX = "INDEX.md"

_SHIPPED = Path(__file__).parent / "entries"
_START, _END = "<!-- kibitz kb index: start -->", "<!-- kibitz kb index: end -->"
_LISTING = re.compile(f"{_START}(?:(?!{_START}).)*?{_END}", re.DOTALL)
_WEIGHTS = 8, 4, 1  # of a word in the name or title, in the summary, and anywhere else


@dataclass(frozen=True)
class EntryReference:
    entry: Text
    knobs: Sequence[tuple[Text, Node]] = ()


def references(note: Page) -> tuple[list[EntryReference], Sequence[Problem]]:
    node, found = note.head and note.head.values.get("kb_refs"), list[EntryReference]()
    try:
        for item in forms.as_items(node) if node else ():
            if isinstance(item, Fields):
                for key, value in forms.entries(item, '"kb_refs"'):
                    found.append(EntryReference(key, forms.entries(value, f'"{key.value}"')))
            else:
                found += map(EntryReference, forms.as_words(item, '"kb_refs"'))
    except RulesError as error:
        return found, error.problems
    return found, ()


def knobs(entry: Page) -> dict[str, str]:
    node = entry.head and entry.head.values.get("knobs")
    listed = node.values.items() if isinstance(node, Fields) else ()
    return {name: each.value if isinstance(each, Text) else "" for name, each in listed}


def fragment(entry: Page) -> Text | None:
    """An entry's example, which is a small but whole rules file."""
    return next((block for block in entry.code("yaml") if "grim:" in block.value), None)


def indexed(text: str) -> str:
    found = _LISTING.search(text)
    return found[0] if found else ""


class KnowledgeBase:
    """The entries by name. A project's entry replaces a shipped one of the same name."""

    def __init__(self, project: Project | None) -> None:
        self._project = project
        self.own = pages_in(project.root / KB, without=[INDEX]) if project else []
        self.entries = {entry.name: entry for entry in (*pages_in(_SHIPPED), *self.own)}

    def no_entry(self, name: str) -> str:
        return f'there is no entry "{name}"{suggest(name, self.entries)}'

    def entry(self, name: str) -> Page:
        found = self.entries.get(name) or self.entries.get(re.sub(r"[- ]", "_", name.lower()))
        if not found:
            raise KibitzError(self.no_entry(name))
        return found

    def listed(self, kind: str | None = None) -> list[Page]:
        order = {each: number for number, each in enumerate(KINDS)}
        wanted = (each for each in self.entries.values() if kind in (None, each.text("kind")))
        return sorted(wanted, key=lambda e: (order.get(e.text("kind"), len(KINDS)), e.name))

    def search(self, query: str) -> list[Page]:
        """The entries that match the most words, ranked by where the words occur."""
        stems, ranked = _stems(query), []
        for entry in self.listed():
            rest = " ".join([entry.body, *knobs(entry), *knobs(entry).values()])
            places = (f"{entry.name} {entry.text('title')}", entry.text("summary"), rest)
            weighted = list(zip(_WEIGHTS, places, strict=True))
            weights = [sum(n for n, text in weighted if _has(text, stem)) for stem in stems]
            ranked.append((-sum(map(bool, weights)), -sum(weights), entry.name))
        most = min(ranked)[0]
        return [self.entries[name] for count, _, name in sorted(ranked) if count == most < 0]

    def detectors_cited(self) -> list[str]:
        """The detectors of the pitfalls that the notes cite, directly or by a mechanic."""

        def cited() -> Iterator[str]:
            for note in self._project.notes if self._project else ():
                for reference in references(note)[0]:
                    if entry := self.entries.get(reference.entry.value):
                        yield from (entry.name, *(word.value for word in entry.words("pitfalls")))

        found = (self.entries[name].text("detector") for name in cited() if name in self.entries)
        return sorted(set(filter(None, found)))

    def index(self) -> str:
        """The index of the project's own entries, which a later Kibitz cannot outdate."""
        assert self._project is not None
        folder = self._project.root / KB
        rows = [
            [
                f"[{escaped(each.name)}](<{each.path.relative_to(folder).as_posix()}>)",
                *(escaped(each.text(key)) for key in ("kind", "summary")),
            ]
            for each in self.own
        ]
        listing = (
            pages.table(["Entry", "Kind", "Summary"], rows) if rows else ["There are none yet."]
        )
        return "\n".join([_START, "", *listing, "", _END])

    def write_index(self) -> Path:
        """Update the listing in the index file, and keep the rest of that file."""
        assert self._project is not None
        path = self._project.root / KB / INDEX
        text = generated.read_normalised(path) if path.is_file() else _INDEX_HEADING
        before, old, after = text.partition(indexed(text) or "\0")
        generated.replace(
            path, f"{before}{self.index()}{after}" if old else f"{text}\n{self.index()}\n"
        )
        return path


def detectors_cited(game: Game) -> list[str]:
    """The detectors that the notes of the game's project ask for, if it is in one."""
    project = Project.of(game)
    return KnowledgeBase(project).detectors_cited() if project else []


def _stems(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return [re.sub(r"(?<=...)(?:(?<=(.))\1ing|ing|ed|es|s|e)$", "", word) for word in words]


def _has(text: str, stem: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(stem)}", text.casefold()))


_INDEX_HEADING = """\
# This project's entries

Add one as a Markdown file in this folder, and run `kibitz kb index`. `kibitz kb list` shows these
beside those that come with Kibitz.
"""
