"""Reading a project's Markdown pages, with the line of each part, and writing Markdown."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from markdown_it import MarkdownIt

from kibitz.errors import Problem, RulesError, Span, suggest
from kibitz.language import decoding, forms
from kibitz.language.nodes import Fields, Items, Text
from kibitz.language.reader import parse_rules

# With HTML off, whatever looks like a tag is shown as it was typed.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")

_FRONT_MATTER = re.compile(r"\s*--- *\n(.*?)^(?:---|\.\.\.) *$", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_MOST_BYTES = 4 * decoding.MEGABYTE


def read_text(path: Path) -> str:
    span = Span(str(path), 1, 1, "")
    data = decoding.read_bytes(path, limit=_MOST_BYTES, label=str(path), span=span)
    return decoding.tidy(decoding.decode(data))


def located(path: Path, text: str, first_line: int = 1) -> Text:
    """Some whole lines of a file, as text that can say where each of its parts is."""

    def locate(offset: int) -> Span:
        start = text.rfind("\n", 0, offset) + 1
        line = first_line + text.count("\n", 0, offset)
        return Span(str(path), line, offset - start + 1, text[start:].partition("\n")[0])

    return Text(text, locate(0), locate=locate)


def _blanked(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


@dataclass(frozen=True)
class Page:
    path: Path
    head: Fields | None  # None if there is none, or it cannot be read
    body: str  # the front matter and comments are blanked, so that lines keep their numbers
    problems: tuple[Problem, ...] = ()  # of the front matter

    @staticmethod
    def read(path: Path) -> Page:
        text = read_text(path)
        found = _FRONT_MATTER.match(text)
        if found and not re.match(r"(?:\s*#.*\n)*\s*(?:[\w-]+:|\Z)", found[1]):
            found = None  # prose between two rules
        body = _blanked(found) + text[found.end() :] if found else text
        page = Page(path, None, _COMMENT.sub(_blanked, body))
        if not found or not re.search(r"(?m)^\s*[\w-]+:", found[1]):
            return page
        try:
            yaml = "\n" * text.count("\n", 0, found.start(1)) + found[1]
            return replace(page, head=parse_rules(yaml, str(path)))
        except RulesError as error:
            return replace(page, problems=error.problems)

    @property
    def name(self) -> str:
        return self.path.stem

    def text(self, key: str) -> str:
        node = self.head and self.head.values.get(key)
        return node.value.strip() if isinstance(node, Text) else ""

    def words(self, key: str) -> list[Text]:
        """The entries under a key, given as a list or as one text with commas."""
        node = self.head and self.head.values.get(key)
        if isinstance(node, Items):
            return [item for item in node.items if isinstance(item, Text)]
        return list(forms.as_words(node, key)) if isinstance(node, Text) else []

    def place(self, key: str) -> Span | Path:
        return self.head.keys[key].span if self.head and key in self.head.keys else self.path

    def form_problems(
        self,
        needs: Collection[str],
        texts: Collection[str],
        lists: Collection[str] = (),
        others: Collection[str] = (),
    ) -> Iterator[Problem]:
        """Check the front matter's keys and their types.

        Other programs keep keys there too, so an unknown key is wrong only if it looks misspelt.
        """
        top = Span(str(self.path), 1, 1, "")
        if self.head is None:
            yield from self.problems or [Problem("there is no front matter", top)]
            return
        values = self.head.values
        for key in needs:
            if key not in values or forms.is_blank(values[key]):
                yield Problem(f'the front matter needs "{key}:"', top)
        for key, node in values.items():
            items = forms.as_items(node) if key in lists else [node] * (key in texts)
            if not all(isinstance(item, Text) for item in items):
                wanted = "a list of plain values" if key in lists else "one plain value"
                yield Problem(f'"{key}" should be {wanted}; put quotes round it', node.span)
            known = (*texts, *lists, *others)
            if key not in known and (hint := suggest(key, known)):
                yield Problem(f'there is no key "{key}"{hint}', self.head.keys[key].span)

    def paragraphs(self) -> Iterator[Text]:
        """The body's paragraphs, counting each heading, list item and table cell as one."""
        for token in MARKDOWN.parse(self.body):
            if token.type == "inline" and token.map:
                yield located(self.path, token.content, token.map[0] + 1)

    def code(self, language: str | None = None) -> Iterator[Text]:
        for token in MARKDOWN.parse(self.body):
            if token.type in ("fence", "code_block") and token.map:
                if language in (None, token.info.strip()):
                    first = token.map[0] + 1 + (token.type == "fence")
                    yield located(self.path, token.content, first)


def pages_in(folder: Path, *, without: Collection[str] = ()) -> list[Page]:
    """The Markdown pages in a folder and below it, other than READMEs."""
    skipped = {name.lower() for name in ("readme.md", *without)}
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".md")
    return [
        Page.read(path)
        for path in paths
        if path.is_file() and path.name.lower() not in skipped and not path.name.startswith(".")
    ]


def escaped(text: str) -> str:
    """Text that Markdown will show just as it is, on one line."""
    text = re.sub(r"[\\`*\[\]<>|&~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(?:[-+#=]|[0-9]+[.)](?= ))", lambda s: f"{s[0][:-1]}\\{s[0][-1]}", text)


def table(header: Collection[str], rows: Collection[Collection[str]]) -> list[str]:
    """The lines of a Markdown table, from cells that are already Markdown."""
    return [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
