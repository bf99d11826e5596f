"""The errors that people are meant to read. Anything else that escapes is a bug in Kibitz."""

from __future__ import annotations

import difflib
import logging
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

# Says why the next seconds will pass in silence. The command prints it.
waiting = logging.getLogger("kibitz.waiting")


class KibitzError(Exception):
    """Bad input, with a message that names the cause."""


class IllegalMove(KibitzError):
    """A move or an answer that the rules do not allow now."""


@dataclass(frozen=True, slots=True)
class Span:
    """A spot in a rules file or a card table."""

    file: str
    line: int  # from 1; a table's row
    column: int  # from 1, into `text`
    text: str  # the whole line, or the whole of a table's cell
    cell: str = ""  # a table's cell, such as "G12"
    sheet: str = ""  # of a workbook

    def __str__(self) -> str:
        if self.cell:
            sheet = f', sheet "{self.sheet}"' * bool(self.sheet)
            return f"{self.file}{sheet}, cell {self.cell}"
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self, width: int = 120) -> str:
        """The line with a caret under the spot, cut to fit."""
        start = max(0, self.column - width + 20) if len(self.text) > width else 0
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : start + width])
        return f"    {shown}\n    {' ' * (self.column - 1 - start)}^"


@dataclass(frozen=True, slots=True)
class Problem:
    """One mistake in the rules, in the designer's words."""

    message: str
    span: Span | None = None

    def __str__(self) -> str:
        if self.span is None:
            return self.message
        return f"{self.span}: {self.message}\n{self.span.excerpt()}"


class RulesError(KibitzError):
    """A bad rules file, or a rule that failed in play. `problems` lists each mistake."""

    def __init__(self, message: str | Iterable[Problem], span: Span | None = None) -> None:
        found = [Problem(message, span)] if isinstance(message, str) else message
        self.problems = tuple(dict.fromkeys(found))
        super().__init__("\n".join(map(str, self.problems)))


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the likely fix, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7)
    # Swapped letters in a short word fall below any sensible cutoff.
    close = close or [name for name in by_lower_case if sorted(name) == sorted(word.lower())]
    return f'; did you mean "{by_lower_case[close[0]]}"?' if close else ""


def suggest_or_list(word: str, known: Iterable[str]) -> str:
    """As `suggest`, falling back on the choices when there are few enough to read."""
    names = list(known)
    listed = f"; the choices are {', '.join(names)}" if 0 < len(names) <= 24 else ""
    return suggest(word, names) or listed


def printable(text: str) -> str:
    """Text from a file or another program, with nothing left in it that a terminal would obey."""
    return "".join(
        "\ufffd" if unicodedata.category(c) in ("Cc", "Cs") and c not in "\n\t" else c for c in text
    )


def span_json(span: Span | None) -> dict[str, object]:
    """A place in a file, as JSON documents give it. What does not apply is None."""
    keys = ("file", "line", "column", "cell", "sheet")
    return {key: span and (getattr(span, key) or None) for key in keys}
