"""The rulebook's files. Each ends in a stamp, which shows if it is stale or was edited."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kibitz.errors import KibitzError, RulesError, printable
from kibitz.runtime.files import files_of
from kibitz.runtime.game import Game
from kibitz.runtime.loading import at_every_count
from kibitz.studio import generated
from kibitz.studio.design import Design
from kibitz.studio.project import RULEBOOK, Project
from kibitz.studio.rulebook import printing
from kibitz.studio.rulebook.book import FILE, Rulebook

_STAMP = re.compile(r"\n<!-- Made by kibitz rulebook\b.*? v1 (\w+) (\w+) -->\s*\Z")


@dataclass(frozen=True)
class Output:
    path: Path
    body: str
    sources: str  # a hash of all that it is made from

    def stamped(self) -> str:
        hashes = f"v1 {self.sources} {generated.digest(self.body)}"
        return f"{self.body}\n<!-- Made by kibitz rulebook; do not edit. {hashes} -->\n"

    def status(self) -> str:
        """ "current", "stale", "edited" or "missing". New wording in Kibitz is not "stale"."""
        if not os.path.lexists(self.path):
            return "missing"
        text = generated.read_normalised(self.path)
        stamp = _STAMP.search(text)
        if not stamp or generated.digest(body := text[: stamp.start()]) != stamp[2]:
            return "edited"
        return "current" if body == self.body or stamp[1] == self.sources else "stale"


def outputs(book: Rulebook, folder: Path) -> list[Output]:
    if book.problems:
        raise RulesError(book.problems)
    markdown, sources = book.markdown(), _hash(_sources(book))
    bodies = {
        FILE: markdown,
        "rulebook.html": printing.rulebook_page(book, markdown),
        "cards.html": printing.cards_page(book.design),
    }
    return [Output(folder / name, printable(body), sources) for name, body in bodies.items()]


def _sources(book: Rulebook) -> Iterator[bytes]:
    yield repr([list(book.by_count), dict(book.design.game.source.overrides)]).encode()
    for path in (*files_of(book.design.path.resolve()), *(page.path for page in book.pages)):
        if path.is_file():
            yield os.fsencode(path.name) + b"\0" + path.read_bytes().replace(b"\r\n", b"\n")


def _hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()[:16]


def write_rulebook(game: Game, out: Path | None = None) -> list[Path]:
    """Write the rulebook, for every player count unless one was asked for. Gives its files."""
    project, source = Project.of(game), game.source
    own = project.root / RULEBOOK if project else None
    if own and (source.players or source.overrides) and not out:
        raise KibitzError(f"{own} is for the rules as they stand; give a variant its own --out")
    book = Rulebook(Design.of([game] if source.players else at_every_count(game)), own)
    made = outputs(book, out or own or Path(f"{game.name}-{RULEBOOK}"))
    for output in made:
        if output.status() == "edited":
            raise KibitzError(
                f"{output.path} has words that Kibitz did not write, so nothing was written. "
                "Move them to a text in the rules or to a page of their own, and delete it"
            )
    for output in made:
        generated.replace(output.path, output.stamped())
    return [output.path for output in made]
