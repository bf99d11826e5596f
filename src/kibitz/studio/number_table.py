"""`mechanics/numbers.md`: a Python game's table of its constants, with a reason for each."""

from __future__ import annotations

import ast
import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kibitz.errors import Span
from kibitz.language.forms import truth_of
from kibitz.runtime.plain_data import plain
from kibitz.studio import pages
from kibitz.studio.design import ModuleDesign
from kibitz.studio.pages import MARKDOWN, Page
from kibitz.studio.project import Project

NAME = "numbers"

_HEADINGS = {"name": "id", "number": "id", "constant": "id", "reason": "why"}


@dataclass(frozen=True)
class NumberRow:
    span: Span
    id: str  # a constant, or one entry of it, as in BUILDINGS[Keep]
    value: str
    why: str
    internal: bool

    @property
    def constant(self) -> str:
        return self.id.partition("[")[0]

    def equals(self, value: object) -> bool:
        """Whether the written value, read as JSON, Python or plain text, is this one."""
        for read in (json.loads, ast.literal_eval, str):
            with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
                if plain(read(self.value.replace("\u2212", "-"))) == value:
                    return True
        return False


def page_of(project: Project) -> Page | None:
    return next((page for page in project.notes if page.name == NAME), None)


def rows(page: Page) -> Iterator[NumberRow]:
    """The rows of every table on the page that has the columns Id and Value."""
    header: list[str] = []
    cells: list[str] = []
    line = 0
    for token in MARKDOWN.parse(page.body):
        if token.type == "table_open":
            header = []
        elif token.type == "tr_open" and token.map:
            cells, line = [], token.map[0] + 1
        elif token.type == "inline":
            cells.append("".join(child.content for child in token.children or ()).strip())
        elif token.type == "tr_close" and not header:
            header = [_HEADINGS.get(cell.lower(), cell.lower()) for cell in cells]
        elif token.type == "tr_close" and {"id", "value"} <= set(header) and any(cells):
            row = dict(zip(header, cells, strict=True))
            internal = bool(truth_of(row.get("internal", "")))
            span = Span(str(page.path), line, 1, "")
            yield NumberRow(span, row["id"], row["value"], row.get("why", ""), internal)


def shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def written(design: ModuleDesign, reasons: Mapping[str, str]) -> str:
    """The table for the constants as they stand, with a row for each entry of a table."""
    known = design.values

    def code(text: str) -> str:
        return pages.escaped(text) if re.search(r"[`|]", text) else f"`{text}`"

    listed = [
        [code(name), code(shown(value)), reasons.get(name.partition("[")[0], ""), ""]
        for name, value in known.items()
        if not (name in design.numbers and value and isinstance(value, dict))
    ]
    return "\n".join(pages.table(["Id", "Value", "Why", "Internal"], listed))
