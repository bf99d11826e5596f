"""The rulebook and its sheets as HTML that needs no other file."""

from __future__ import annotations

import functools
import re
from importlib import resources

import jinja2
from markupsafe import Markup

from kibitz.studio.design import Design, RulesDesign
from kibitz.studio.pages import MARKDOWN
from kibitz.studio.rulebook import pieces
from kibitz.studio.rulebook.book import Rulebook
from kibitz.text.looks.pictures import pictures


@functools.cache
def _templates() -> jinja2.Environment:
    files = resources.files(__package__) / "page"
    return jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (files / name).read_text("utf-8")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def rulebook_page(book: Rulebook, markdown: str) -> str:
    template = _templates().get_template("rulebook.html")
    return template.render(title=book.title, body=Markup(MARKDOWN.render(markdown)))


def cards_page(design: Design) -> str:
    icons, colours = drawings()

    def paint(colour: str) -> str:
        """The CSS for a colour, with an ink that can be read on it."""
        code = colour if colour.startswith("#") else colours.get(colour, colours["grey"])
        red, green, blue = bytes.fromhex(code[1:])
        is_light = 0.299 * red + 0.587 * green + 0.114 * blue > 148
        return f"--colour: {code}; --on: {'#221c12' if is_light else '#fff'}"

    sheets = list(pieces.sheets(design))
    shown = pictures(design.game) if isinstance(design, RulesDesign) else {}
    given = {"title": design.game.title, "sheets": sheets, "board": pieces.board(design)}
    template = _templates().get_template("cards.html")
    return template.render(
        given, icons=icons, used=set(), pictures=shown, picture_names=list(shown), paint=paint
    )


def drawings() -> tuple[dict[str, tuple[str, str]], dict[str, str]]:
    """The browser table's icons and colours, so that a card looks the same on paper."""
    script = resources.files("kibitz") / "server/static/js/common/drawings.js"
    text = script.read_text("utf-8")
    icons = re.findall(r'(\w+): \[\s*"([^"]*)"(?:,\s*"([^"]*)")?', text)
    colours = re.findall(r'(\w+): "(#\w{6})"', text)
    return {name: (filled, stroked) for name, filled, stroked in icons}, dict(colours)
