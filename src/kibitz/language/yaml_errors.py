"""Say in a designer's words why YAML could not read a file.

The parser stops at the first thing that it cannot place, often lines after the slip. So this
looks at the file as a person does, as indented `name: value` entries, and finds the slip there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.errors import Problem
from kibitz.language.positions import SourceText

EATEN_BY_HASH = (
    'a "#" starts a comment, so the rest of this line would be lost; put the whole value in '
    'quotes, or put a space after the "#" if it is a comment'
)
SEVERAL_DOCUMENTS = "a rules file holds one game, but this line would end it; delete the line"
MERGE_KEY = (
    '"<<" does not copy keys in a rules file; write them out, or give what the kinds share under '
    '"properties"'
)
SPACE_AFTER_COLON = "put a space after the colon"
BAD_ESCAPE = (
    "in double quotes a backslash starts a special character, and this is not one that text can "
    "hold; use single quotes, or double the backslash"
)
COLON_IN_VALUE = (
    "a colon followed by a space starts a new entry, so this one cuts the value short; put the "
    "whole value in quotes, or move what follows to an indented line of its own"
)

_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_SPECIAL_STARTS = "{}[]!*&@%`\"'|>,"
_ENTRY = re.compile(
    rf"(?P<indent> *+)(?P<dashes>(?:-(?: ++|$))*+)"
    rf"(?:(?P<key>{_QUOTED}|[^{re.escape(_SPECIAL_STARTS)}#](?:(?! #).)*?):(?: +|$))?"
    r"(?:&[\w-]+(?: +|$))?(?P<value>[^#].*)?"
)
_QUOTED_VALUE = re.compile(_QUOTED, re.DOTALL)
_FLOW_MARK = re.compile(
    rf"(?<![^\s\[{{,])(?:(?P<quoted>{_QUOTED})|(?P<comment>#[^\n]*))|[\[\]{{}},]|:(?=\s)"
    r"|(?P<word>[^\s\[\]{},:]+|:)",
    re.DOTALL,
)
_REST_OF_LINE = re.compile(r" *+(?:(?<= )#.*)?$", re.MULTILINE)
_CLOSERS = {"[": "]", "{": "}"}


def special_start(character: str) -> str:
    quotes = "single quotes" if character == '"' else "double quotes"
    mark = "a quote" if character in "\"'" else f'"{character}"'
    advice = f"a value that starts with {mark} means something else to YAML; "
    if character == "!":
        return f'{advice}write "not" to negate a condition, or put the whole value in {quotes}'
    return f"{advice}put the whole value in {quotes}"


def cut_inside_braces(cutter: str) -> str:
    return (
        f"inside {{...}} or [...], {cutter} cuts a value short; put the whole value in quotes, "
        "or write one entry a line without the braces"
    )


@dataclass(frozen=True)
class Diagnosis:
    problem: Problem
    skip: range | None = None  # a value that can be blanked out to read the rest of the file


@dataclass
class _LogicalLine:
    """A line, and the more deeply indented lines that carry on its value. Indices are absolute."""

    start: int  # of the first dash, or else the key, or else the value
    indent: int
    depth: int  # the column that the value's further lines must be to the right of
    key: str
    listed: bool
    value_start: int
    value: str  # as far as the end of the first line
    end: int

    def blame(self, source: SourceText, message: str, index: int) -> Diagnosis:
        skip = range(self.value_start, self.end) if self.key or self.listed else None
        return Diagnosis(Problem(message, source.span(index)), skip)


def diagnose(source: SourceText, text: str, index: int, complaint: str) -> Diagnosis:
    """Explain why the parser stopped at `index`. `text` has the earlier slips blanked out."""
    above: list[_LogicalLine] = []
    for entry in _entries(text):
        if entry.start > index:
            break
        above.append(entry)
        if slip := _slip_in_value(text, entry):
            return entry.blame(source, *slip)
    if "escape" in complaint and above:
        return above[-1].blame(source, BAD_ESCAPE, max(text.rfind("\\", 0, index + 1), 0))
    message, index = _slip_in_layout(source, text, above, index)
    return Diagnosis(Problem(message, source.span(index)))


def _entries(text: str) -> Iterator[_LogicalLine]:
    entry: _LogicalLine | None = None
    for line in re.finditer(r"^( *+)[^#\n].*", text, re.MULTILINE):
        indent = len(line[1])
        closes = line[0][indent] in "]}"
        if entry and entry.value and (indent > entry.depth or closes):
            entry.end = line.end()
            continue
        if entry:
            yield entry
        if line[0].rstrip() == "---" or line[0].startswith("%YAML"):
            entry = None
            continue
        parts = _ENTRY.match(line[0])
        assert parts is not None
        value, key, dashes = parts["value"] or "", parts["key"] or "", parts["dashes"]
        if key:
            depth = parts.start("key")
        elif dashes:
            depth = indent + dashes.rindex("-")
        else:
            depth = entry.depth if entry and not entry.value and indent > entry.depth else indent
        value_start = line.start() + parts.end() - len(value)
        start = line.start() + indent
        entry = _LogicalLine(
            start, indent, depth, key, bool(dashes), value_start, value, line.end()
        )
    if entry:
        yield entry


def _slip_in_value(text: str, entry: _LogicalLine) -> tuple[str, int] | None:
    value, start = entry.value, entry.value_start
    if not value:
        return None
    if value[0] in "[{":
        return _slip_in_braces(text, start, entry.end)
    if value[0] in "\"'":
        quoted = _QUOTED_VALUE.match(text, start, entry.end)
        if quoted is None:
            return "this quote is never closed; close it, or put the whole value in quotes", start
        if not _REST_OF_LINE.match(text, quoted.end()):
            if text[quoted.end()] == ":":
                return COLON_IN_VALUE if entry.key else SPACE_AFTER_COLON, quoted.end()
            return special_start(value[0]), start
        return None
    if re.fullmatch(r"(?:[|>][-+1-9]{0,2}|\*[\w-]+)(?: +#.*| *)", value):
        return None
    if value.startswith("```") and not entry.key:
        return "this line is Markdown around the rules, not part of them; delete it", start
    if value[0] in _SPECIAL_STARTS or re.match(r"\?(?: |$)", value):
        return special_start(value[0]), start
    if re.match(r"-(?: |$)", value):
        return 'a list starts on a new line; move the "-" down, or put the value in quotes', start
    if colon := re.search(r":(?: |$)", value.partition(" #")[0]):
        return COLON_IN_VALUE, start + colon.start()
    return None


def _slip_in_braces(text: str, start: int, end: int) -> tuple[str, int] | None:
    opened: list[int] = []
    previous = ""  # the last mark, "word" or "quoted"
    previous_start = start
    has_colon = False
    for match in _FLOW_MARK.finditer(text, start, end):
        mark, index = match.lastgroup or match[0], match.start()
        if mark == "comment":
            if re.match(r"#+[^\s#]", match[0]):
                return EATEN_BY_HASH, index
            continue
        if mark in _CLOSERS:
            if previous in ("word", "quoted", "]", "}"):
                return cut_inside_braces("a bracket"), index
            opened.append(index)
        elif mark in "]}":
            opener = opened.pop()
            if _CLOSERS[text[opener]] != mark:
                return f'this "{mark}" does not match the "{text[opener]}" before it', index
            if not opened:
                ends_line = _REST_OF_LINE.match(text, index + 1)
                return None if ends_line else (special_start(text[start]), start)
        elif mark == ":" and has_colon:
            return cut_inside_braces("a colon") + "; or is a comma missing before it?", index
        elif mark == "," and previous in (",", "[", "{"):
            return "there is nothing before this comma; delete it", index
        elif mark == "word" and previous in ("quoted", "]", "}"):
            return special_start(text[previous_start]), previous_start
        elif mark == "word" and previous != "word" and match[0][0] in "@%`|>":
            return special_start(match[0][0]), index
        has_colon = mark == ":" or (has_colon and mark not in ",[{")
        previous, previous_start = mark, opener if mark in "]}" else index
    opener = opened[-1]
    advice = f'add a "{_CLOSERS[text[opener]]}", or put the whole value in quotes'
    return f'this "{text[opener]}" is never closed; {advice}', opener


def _slip_in_layout(
    source: SourceText, text: str, above: list[_LogicalLine], index: int
) -> tuple[str, int]:
    span = source.span(index)
    if span.text.startswith(("---", "...")):
        return SEVERAL_DOCUMENTS, index
    if not above:
        return 'this cannot be read; a rules file starts with "grim: 1"', index
    *earlier, entry = above
    line_start = index - span.column + 1 + len(span.text) - len(span.text.lstrip())
    before = earlier[-1] if earlier else None
    if before and not before.key and not before.listed and before.indent == entry.indent:
        return _missing_colon(before)
    if not entry.key and not entry.listed:
        return _missing_colon(entry)
    if line_start > entry.value_start and entry.value:
        if not entry.key and text[line_start] == "-":
            return _missing_colon(entry)
        return (
            f"this line is indented as if it went on with the value on line "
            f"{source.span(entry.start).line}; line it up with its neighbours, or, if it is more "
            "of that value, put the whole value in quotes",
            line_start,
        )
    return _misaligned(source, earlier, entry), entry.start


def _missing_colon(entry: _LogicalLine) -> tuple[str, int]:
    written = entry.value.partition(" #")[0].rstrip()
    if written.startswith("-"):
        return 'put a space after the "-"', entry.value_start
    if ":" in written:
        return SPACE_AFTER_COLON, entry.value_start + written.index(":")
    return (
        'this line needs a colon after its name ("name: value"), or a "- " in front if it is a '
        "step, or more indentation if it goes on from the line above",
        entry.value_start,
    )


def _misaligned(source: SourceText, earlier: list[_LogicalLine], entry: _LogicalLine) -> str:
    for other in reversed(earlier):
        line = source.span(other.start).line
        if entry.listed and other.key and other.depth == entry.indent:
            return (
                f'this "-" lines up with the name on line {line}, which is not in a list; '
                "line it up with the other dashes, or remove it"
            )
        if other.indent == entry.indent and other.listed and not entry.listed:
            return (
                f'this lines up with the list on line {line}; start it with "- ", or indent it '
                "to line up with the name after the dash"
            )
        if other.indent <= entry.indent:
            break
    return "the indentation of this line matches nothing above it; line it up with its neighbours"
