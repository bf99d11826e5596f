"""Where each character of a YAML value was written, once quotes, escapes and folding are undone."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import accumulate

from kibitz.errors import Span
from kibitz.language.nodes import Text

# What is written for one character of the value, by the value's opening mark.
_SPELLING = {
    '"': re.compile(r"\\(?:x..|u.{4}|U.{8}|.)|.", re.DOTALL),
    "'": re.compile(r"''|.", re.DOTALL),
}
_ANY_CHARACTER = re.compile(".", re.DOTALL)
_BLANK_ESCAPE = re.compile(r"\\(?:[ nt]|(?:x|u00|U000000)(?:20|09|0[aA]))")


class SourceText:
    """A file's text, which turns an index into a line and column."""

    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file
        self.lines = text.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    def span(self, index: int) -> Span:
        row = bisect_right(self.line_starts, index) - 1
        return Span(self.file, row + 1, index - self.line_starts[row] + 1, self.lines[row])

    def scalar(self, value: str, start: int, end: int, *, style: str, in_braces: bool) -> Text:
        """The value written at `text[start:end]`; `style` is its quote, `>`, `|` or nothing."""
        quoted = style in _SPELLING
        if quoted:
            start, end = start + 1, end - 1
        elif style and value:
            start = self.text.index("\n", start) + 1
        in_braces = in_braces and not style
        if not value or ("\n" not in value and self.text[start:end] == value):
            return Text(value, self.span(start), quoted, in_braces)
        locate = _Locator(self, _align(value, self.text, start, end, style))
        return Text(value, locate(0), quoted, in_braces, locate)


@dataclass(frozen=True)
class _Locator:
    source: SourceText
    indices: list[int]  # into the source: one for each character, and one for the end

    def __call__(self, offset: int) -> Span:
        inside = min(max(offset, 0), len(self.indices) - 1)
        span = self.source.span(self.indices[inside])
        return replace(span, column=span.column + max(offset - inside, 0))


def _align(value: str, text: str, start: int, end: int, style: str) -> list[int]:
    """The index in the file of each character of a value, and then of its end.

    YAML only ever drops or changes blanks, so all other characters pair off in order.
    """
    spellings = _SPELLING.get(style, _ANY_CHARACTER).finditer(text, start, end)
    written = (spelling for spelling in spellings if spelling[0] != "\\\n")
    current = next(written, None)
    indices = []
    after = start
    for character in value:
        blank = character in " \n\t"
        while not blank and current and _is_blank(current[0]):
            current = next(written, None)
        if current is None or (blank and not _is_blank(current[0])):
            indices.append(after)
            continue
        indices.append(current.start())
        if current[0] != "\n":
            after = current.end()
        current = next(written, None)
    return [*indices, after]


def _is_blank(spelling: str) -> bool:
    return spelling in " \n" or (len(spelling) > 1 and bool(_BLANK_ESCAPE.fullmatch(spelling)))
