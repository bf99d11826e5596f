"""Read a rules file into positioned nodes, refusing what YAML would silently misread."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError

from kibitz.errors import Problem, RulesError, Span, suggest
from kibitz.language import decoding, yaml_errors
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.positions import SourceText

MAX_FILE_BYTES = decoding.MEGABYTE
MAX_NESTING = 60
MAX_NODES = 50_000  # with every alias written out
CHARACTERS_PER_NODE = 100  # long text counts as several nodes, so that aliases cannot multiply it
MAX_PROBLEMS = 20
_REREAD_BUDGET = 100_000  # characters parsed again in search of further mistakes

_TOO_MANY = f"the rules have more than the limit of {MAX_NODES:,} names and values"
_TOO_DEEP = f"the rules are nested more deeply than the limit of {MAX_NESTING} levels"

_TAB_INDENT = re.compile(r"^ *+(\t)[ \t]*+[^#\n]", re.MULTILINE)
_ANCHOR = re.compile(r"&\S*\s*(?:#.*\s*)*")
_COLON = re.compile(r" *:")
_HASH_WITHOUT_SPACE = re.compile(r" +(#+)[^\s#]")
_ENTRY_MARK = re.compile(r"[-?:](?!\S)")
_HUGE_ESCAPE = re.compile(r"\\U(?!000|0010)[0-9a-fA-F]{8}")
_DASHED_LINE = re.compile(r"\n *(-) ")


def read_rules(path: Path) -> Fields:
    file = str(path)
    data = decoding.read_bytes(path, limit=MAX_FILE_BYTES, label=file, span=Span(file, 1, 1, ""))
    return parse_rules(decoding.decode(data), file)


@functools.lru_cache(maxsize=128)  # the same file is loaded for each player count and each setting
def parse_rules(text: str, file: str) -> Fields:
    _check_size(text, Span(file, 1, 1, ""))
    source = SourceText(decoding.tidy(text), file)
    _check_characters(source)
    text = source.text
    if "\t" in text:
        # The parser refuses even the tabs that YAML allows between words.
        text = text.replace("\t", " ")
        source = SourceText(text, file)
    slips: list[Problem] = []
    while True:
        builder = _Builder(source, text)
        try:
            root = builder.document()
        except _Unreadable as stop:
            diagnosis = yaml_errors.diagnose(source, text, stop.index, stop.complaint)
            # What was made of the line that stopped the parser only echoes the slip.
            stopped = source.span(stop.index).line
            builder.problems = [p for p in builder.problems if p.span and p.span.line < stopped]
        else:
            if slips or builder.problems:
                raise _report(slips, builder.problems)
            return root
        skip = None if diagnosis.problem in slips else diagnosis.skip
        slips.append(diagnosis.problem)
        if not skip or len(slips) == MAX_PROBLEMS or len(slips) * len(text) > _REREAD_BUDGET:
            raise _report(slips, builder.problems)
        text = text[: skip.start] + "x".ljust(len(skip)) + text[skip.stop :]


def _check_size(text: str, span: Span) -> None:
    if len(text) > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES / decoding.MEGABYTE
        raise RulesError(f"the rules are larger than the limit of {limit:g} MB", span)
    # Parsing that many nodes takes seconds, so count their punctuation first.
    marks = _ENTRY_MARK.findall(text)
    if text.count(",") + len(marks) + marks.count(":") > MAX_NODES:
        raise RulesError(_TOO_MANY, span)


def _check_characters(source: SourceText) -> None:
    problems = []
    if control := decoding.CONTROL_CHARACTER.search(source.text):
        message = decoding.describe_control_character(control[0])
        problems.append(Problem(message, source.span(control.start())))
    if tabs := [match.start(1) for match in _TAB_INDENT.finditer(source.text)]:
        lines = f"this is the first of {len(tabs)} lines" if len(tabs) > 1 else "this line is"
        problems.append(Problem(f"{lines} indented with a tab; use spaces", source.span(tabs[0])))
    if problems:
        raise RulesError(problems)


def _report(slips: list[Problem], problems: list[Problem]) -> RulesError:
    """Raise the problems in the file's order, one a line: later ones usually echo the first."""
    by_line: dict[int, Problem] = {}
    for problem in slips + problems:
        hint = decoding.curly(problem.span.text) if problem.span else ""
        problem = Problem(problem.message + hint, problem.span)
        by_line.setdefault(problem.span.line if problem.span else 0, problem)
    return RulesError(by_line[line] for line in sorted(by_line)[:MAX_PROBLEMS])


@dataclass
class _Unreadable(Exception):
    index: int
    complaint: str  # the parser's own words, never shown


def _events(text: str) -> Iterator[Any]:
    yaml = YAML(typ="base", pure=True)
    try:
        yield from yaml.parse(text)
    except MarkedYAMLError as error:
        lacks_colon = error.context == "while scanning a simple key"
        mark = error.context_mark if lacks_colon or not error.problem_mark else error.problem_mark
        raise _Unreadable(mark.index, str(error.problem)) from None
    except (ValueError, OverflowError):  # an escape beyond the end of Unicode
        escape = _HUGE_ESCAPE.search(text)
        raise _Unreadable(escape.start() if escape else 0, "escape") from None
    except AssertionError:  # a %YAML line with an unknown version
        raise _Unreadable(0, "version") from None


@dataclass(frozen=True)
class _Anchored:
    node: Node
    size: int
    height: int


class _Builder:
    """Turns the parser's events into nodes, gathering the mistakes that do not stop it."""

    def __init__(self, source: SourceText, text: str) -> None:
        self.source = source
        self.text = text
        self.events = _events(text)
        self.problems: list[Problem] = []
        self.anchors: dict[str, _Anchored | None] = {}  # None while it is still being read
        self.unused_anchors: dict[str, int] = {}
        self.size = 0
        self.deepest = 0

    def document(self) -> Fields:
        next(self.events)
        root = None
        if isinstance(next(self.events), events.DocumentStartEvent):
            root = self.node(next(self.events), depth=1, in_braces=False)
            self.end_of_file()
        if root is None or (isinstance(root, Text) and not root.value):
            message = 'the file is empty; a rules file starts with "grim: 1"'
            raise RulesError(message, self.source.span(0))
        if not isinstance(root, Fields):
            message = 'a rules file is made of "name: value" sections, starting with "grim: 1"'
            raise RulesError(message, root.span)
        for index in self.unused_anchors.values():
            self.complain(yaml_errors.special_start("&"), index)
        return root

    def end_of_file(self) -> None:
        """Refuse rules after a `---`, which would be lost. A closing one is harmless."""
        start = 0
        for event in self.events:
            if isinstance(event, events.DocumentStartEvent):
                start = event.start_mark.index
            elif isinstance(event, events.NodeEvent) and getattr(event, "value", None) != "":
                self.complain(yaml_errors.SEVERAL_DOCUMENTS, start)
                return

    def complain(self, message: str, index: int) -> None:
        self.problems.append(Problem(message, self.source.span(index)))

    def grow(self, size: int, depth: int, index: int) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if self.size > MAX_NODES or depth > MAX_NESTING:
            raise RulesError(
                _TOO_DEEP if depth > MAX_NESTING else _TOO_MANY, self.source.span(index)
            )

    def node(self, event: Any, *, depth: int, in_braces: bool) -> Node:
        if isinstance(event, events.AliasEvent):
            return self.alias(event, depth)
        if event.ctag is not None:
            start = event.start_mark.index  # of the anchor, if there is one on either side
            tag = self.text.find("!", start, event.end_mark.index)
            if tag < 0:
                tag = self.text.rfind("!", 0, start)
            self.complain(yaml_errors.special_start("!"), tag)
        if event.anchor is None:
            return self.content(event, depth, in_braces)
        self.anchors[event.anchor] = None
        size, deepest, self.deepest = self.size, self.deepest, 0
        node = self.content(event, depth, in_braces)
        self.anchors[event.anchor] = _Anchored(node, self.size - size, self.deepest - depth)
        self.deepest = max(self.deepest, deepest)
        if isinstance(node, Text):  # nothing else would show that its first word was eaten
            self.unused_anchors[event.anchor] = event.start_mark.index
        return node

    def alias(self, event: Any, depth: int) -> Node:
        name, index = event.anchor, event.start_mark.index
        self.unused_anchors.pop(name, None)
        if anchored := self.anchors.get(name):
            self.grow(anchored.size, depth + anchored.height, index)
            return anchored.node
        if name in self.anchors:
            message = f'"*{name}" is inside the "&{name}" that it repeats, so it would never end'
        else:
            fix = suggest(name, list(self.anchors)[-100:])
            fix = fix or "; if this is text, put the whole value in quotes"
            message = f'"*{name}" repeats the value marked "&{name}", but there is none above{fix}'
        self.complain(message, index)
        if len(self.problems) > MAX_PROBLEMS:
            raise _report([], self.problems)
        return Text(f"*{name}", self.source.span(index))

    def content(self, event: Any, depth: int, in_braces: bool) -> Node:
        start = event.start_mark.index
        if event.anchor is not None and (anchor := _ANCHOR.match(self.text, start)):
            start = anchor.end()
        if isinstance(event, events.ScalarEvent):
            self.grow(1 + len(event.value) // CHARACTERS_PER_NODE, depth - 1, start)
            return self.scalar(event, start, in_braces)
        self.grow(1, depth, start)
        in_braces = in_braces or bool(event.flow_style)
        if isinstance(event, events.MappingStartEvent):
            return self.fields(start, depth, in_braces)
        items = [self.node(item, depth=depth + 1, in_braces=in_braces) for item in self.children()]
        span = self.source.span(start)
        if items and not in_braces and self.text[start] != "-":
            span = items[0].span  # an unindented list's mark is past its first dash
        return Items(tuple(items), span)

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            yield event

    def scalar(self, event: Any, start: int, in_braces: bool) -> Text:
        value, style, end = event.value, event.style or "", event.end_mark.index
        if style == '"' and decoding.CONTROL_CHARACTER.search(value):
            self.complain(yaml_errors.BAD_ESCAPE, self.text.find("\\", start))
        if not style:
            if hash_mark := _HASH_WITHOUT_SPACE.match(self.text, end):
                self.complain(yaml_errors.EATEN_BY_HASH, hash_mark.start(1))
            if dash := _DASHED_LINE.search(self.text, start, end):
                self.complain(
                    'this "-" is indented as if it went on with the line above; line it up with '
                    "the other dashes, or end that line with a colon; for a subtraction, move "
                    'the "-" to the end of that line',
                    dash.start(1),
                )
            if in_braces and value.count("(") > value.count(")"):
                cutter = "a comma" if self.text[end : end + 9].lstrip()[:1] == "," else "a bracket"
                self.complain(yaml_errors.cut_inside_braces(cutter), end)
        return self.source.scalar(value, start, end, style=style, in_braces=in_braces)

    def fields(self, start: int, depth: int, in_braces: bool) -> Fields:
        values: dict[str, Node] = {}
        keys: dict[str, Text] = {}
        for key_event in self.children():
            key = self.node(key_event, depth=depth + 1, in_braces=in_braces)
            key_start, key_end = key_event.start_mark.index, key_event.end_mark.index
            colon = _COLON.match(self.text, key_end)
            value = self.value(
                next(self.events), colon.end() if colon else key_end, depth, in_braces
            )
            if not isinstance(key, Text):
                opener = self.text[key_start]
                message = "only plain words can come before a colon, not a list or a section"
                self.complain(
                    yaml_errors.special_start(opener) if opener in "[{" else message, key_start
                )
            elif not key.value:
                self.complain("this colon needs a name before it", max(key_start - 1, 0))
            elif in_braces and not colon:
                self.key_without_colon(key, key_start, start, first=not keys)
            elif key.value == "<<" and not key.quoted:
                self.complain(yaml_errors.MERGE_KEY, key_start)
            elif key.value in keys:
                line = keys[key.value].span.line
                fix = 'keep one of them, or start each with "- " if they are steps'
                self.complain(f'"{key.value}" is already given on line {line}; {fix}', key_start)
            else:
                keys[key.value], values[key.value] = key, value
        return Fields(values, self.source.span(start), keys)

    def value(self, event: Any, after_colon: int, depth: int, in_braces: bool) -> Node:
        is_text = isinstance(event, events.ScalarEvent)
        if is_text and (hash_mark := _HASH_WITHOUT_SPACE.match(self.text, after_colon)):
            self.complain(yaml_errors.EATEN_BY_HASH, hash_mark.start(1))
        if not is_text or event.value or event.style or event.anchor or event.ctag:
            return self.node(event, depth=depth + 1, in_braces=in_braces)
        # The parser places a missing value at whatever comes next, which may be lines away.
        self.grow(1, depth, after_colon)
        return Text("", self.source.span(after_colon), in_braces=in_braces)

    def key_without_colon(self, key: Text, index: int, brace: int, *, first: bool) -> None:
        if ":" in key.value and not key.quoted:
            self.complain(yaml_errors.SPACE_AFTER_COLON, self.text.find(":", index))
        elif first:
            self.complain(yaml_errors.special_start("{"), brace)
        else:
            self.complain(yaml_errors.cut_inside_braces("a comma"), self.text.rfind(",", 0, index))
