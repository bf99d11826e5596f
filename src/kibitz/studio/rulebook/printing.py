"""The rulebook and its sheets as HTML that needs no other file."""

from __future__ import annotations

import functools
import re
from importlib import resources

import jinja2
from markupsafe import Markup

from kibitz.runtime.game import Game
from kibitz.studio.design import Design
from kibitz.studio.pages import MARKDOWN
from kibitz.studio.rulebook import pieces
from kibitz.studio.rulebook.board_sheets import printed_boards
from kibitz.studio.rulebook.book import Rulebook
from kibitz.studio.rulebook.chapters import TITLES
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
    """The rulebook, with its boards drawn at the end of the chapter that describes them."""
    body, game = MARKDOWN.render(markdown), book.design.game
    chapter = re.search(rf"<h2>{TITLES['table']}</h2>.*?(?=<h2>|\Z)", body, re.DOTALL)
    cut = chapter.end() if chapter else len(body)
    parts = {"before": Markup(body[:cut]), "after": Markup(body[cut:])}
    return _page("rulebook.html", game, title=book.title, **parts)


def cards_page(design: Design) -> str:
    sheets = list(pieces.sheets(design))
    return _page(
        "cards.html",
        design.games[-1],
        title=design.game.title,
        sheets=sheets,
        used=set(),
        seats=design.games[-1].seat_names,
    )


def _page(template: str, game: Game, **given: object) -> str:
    icons, colours = drawings()

    def channels(colour: str) -> bytes:
        code = colour if colour.startswith("#") else colours.get(colour, colours["grey"])
        return bytes.fromhex(code[1:])

    def paint(colour: str) -> str:
        """The CSS for a colour, with an ink that can be read on it."""
        red, green, blue = channels(colour)
        is_light = 0.299 * red + 0.587 * green + 0.114 * blue > 148
        return f"--colour: #{channels(colour).hex()}; --on: {'#221c12' if is_light else '#fff'}"

    def tint(colour: str, white: float) -> str:
        return "#" + bytes(round(n + (255 - n) * white) for n in channels(colour)).hex()

    shown = pictures(game) if game.has_rules else {}
    given |= {"boards": printed_boards(game) if game.has_rules else [], "pictures": shown}
    return (
        _templates()
        .get_template(template)
        .render(given, icons=icons, picture_names=list(shown), paint=paint, tint=tint)
    )


def drawings() -> tuple[dict[str, tuple[str, str]], dict[str, str]]:
    """The browser table's icons and colours, so that a card looks the same on paper."""
    script = resources.files("kibitz") / "server/static/js/common/drawings.js"
    text = script.read_text("utf-8")
    icons = re.findall(r'(\w+): \[\s*"([^"]*)"(?:,\s*"([^"]*)")?', text)
    colours = re.findall(r'(\w+): "(#\w{6})"', text)
    return {name: (filled, stroked) for name, filled, stroked in icons}, dict(colours)
