"""The rulebook, merged from its chapters at every player count."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from kibitz.studio.design import Design
from kibitz.studio.pages import Page, escaped, pages_in
from kibitz.studio.rulebook.chapters import chapters
from kibitz.wording.english import listed

FILE = "rulebook.md"

_FIGURE = re.compile(r"((?<![\w.])-?[0-9]+(?:[.,][0-9]+)*(?!\w))")


class Rulebook:
    """A game's rulebook. `folder` holds the designer's own pages."""

    def __init__(self, design: Design, folder: Path | None) -> None:
        self.design, self.title = design, design.game.title
        self.pages: list[Page] = pages_in(folder, without=[FILE]) if folder else []
        self.by_count = {game.players: chapters(design, game, self.pages) for game in design.games}
        self.problems = [problem for each in self.by_count.values() for problem in each.problems]

    def markdown(self) -> str:
        credit = self.design.game.rules.credit if self.design.game.has_rules else ""
        about = f"For {_players(list(self.by_count))}. {credit}"
        parts = [f"# {escaped(self.title)}", f"*{escaped(about)}*"]
        for versions in zip(*(each.lines for each in self.by_count.values()), strict=True):
            texts = ("\n".join(lines).strip() for lines in versions)
            parts.append(_merged(dict(zip(self.by_count, texts, strict=True))))
        return "\n\n".join(filter(None, parts)) + "\n"


def _merged(texts: Mapping[int, str]) -> str:
    """Join a chapter's versions. Where only figures differ, the others go in brackets."""
    split = {count: _FIGURE.split(text) for count, text in texts.items()}
    first = next(iter(split.values()))
    if any(parts[::2] != first[::2] for parts in split.values()):
        versions = _grouped(texts).items()
        return "\n\n".join(f"*With {_players(counts)}:*\n\n{text}" for text, counts in versions)
    merged = []
    for position in range(len(first)):
        (usual, _), *others = _grouped({n: parts[position] for n, parts in split.items()}).items()
        exceptions = "; ".join(f"{text} with {_players(counts)}" for text, counts in others)
        merged.append(usual + f" ({exceptions})" * bool(others))
    return "".join(merged)


def _grouped(texts: Mapping[int, str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for count, text in texts.items():
        found.setdefault(text, []).append(count)
    return found


def _players(counts: Sequence[int]) -> str:
    is_run = len(counts) > 2 and counts[-1] - counts[0] == len(counts) - 1
    said = f"{counts[0]} to {counts[-1]}" if is_run else listed(map(str, counts), "or")
    return f"{said} player{'s' * (counts[-1] > 1)}"
