"""Laying a report out as one HTML page. Everything from the rules file is escaped."""

from __future__ import annotations

import base64
import hashlib
import json
import math
import re
from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from kibitz import shell
from kibitz.arena.command_words import game_word
from kibitz.errors import printable
from kibitz.lab import csv_files, detectors
from kibitz.lab.estimates import LEVEL
from kibitz.lab.report import charts, wording
from kibitz.lab.report.contents import BalanceReport
from kibitz.lab.study.cards import VARIES, Card
from kibitz.lab.study.verdicts import percent

_MOVES_BEFORE, _MOVES_AFTER = 4, 8  # of an example, round its note
_MOST_PRINTED = 3  # numbers of a card, and as many words
_NUMERAL = re.compile(r"[-+]?[0-9.]*")


def render(report: BalanceReport) -> str:
    study, files = report.study, resources.files(__package__) / "page"
    script = (files / "page.js").read_text("utf-8")
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (files / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"shown": wording.shown, "percent": percent, "commas": "{:,}".format}
    drawn = {
        "shares": report.shares and charts.shares(report),
        "lengths": charts.lengths(report),
        "ladder": len(report.rungs) > 1 and charts.ladder(report),
        **{by: charts.leads(report, by) for by in report.leads},
    }
    cards = csv_files.csv_text(*report.analysis.cards_sheet(report.card_tables))
    environment.globals |= {
        **{"report": report, "study": study, "game": study.game, "source": report.analysis.source},
        **{"wording": wording, "level": LEVEL, "printed": _printed, "reach": _reach},
    }
    page = environment.get_template("page.html").render(
        titles={name: detectors.detector(name).TITLE for name in report.analysis.verdicts},
        examples={name: _example(report, name) for name in report.records},
        changes=study.game.source.overrides,
        charts={name: Markup(svg) for name, svg in drawn.items() if svg},
        cards_link=_link("text/csv", cards.encode("utf-8-sig", "replace")),
        colours=charts.COLOURS,
        style=Markup((files / "page.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return printable(page)


def _link(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _example(report: BalanceReport, file_name: str) -> dict[str, Any]:
    record = report.records[file_name]
    lines = [json.loads(line) for line in record.splitlines()]
    moves = [line for line in lines if line["type"] == "move"]
    noted = next((line["number"] for line in lines if line["type"] == "note"), 1)
    first, last = noted - _MOVES_BEFORE, noted + _MOVES_AFTER
    game = game_word(report.study.game)
    return {
        "link": _link("application/x-ndjson", record),
        "command": shell.join(["kibitz", "replay", file_name, "--game", game, "--show"]),
        "moves": [move for move in moves if first <= move["number"] <= last],
        **{"noted": noted, "length": len(moves), "end": lines[-1]},
    }


def _printed(cards: Sequence[Card]) -> tuple[list[str], list[str]]:
    """The properties that tell these cards apart: numbers, for columns, and then words."""
    names = dict.fromkeys(name for card in cards for name in card.printed)
    values = {name: {card.printed.get(name, "") for card in cards} for name in names}
    telling = [name for name in names if len(values[name]) > 1]
    numbers = [name for name in telling if all(map(_NUMERAL.fullmatch, values[name] - {VARIES}))]
    words = [name for name in telling if name not in numbers]
    return numbers[:_MOST_PRINTED], words[:_MOST_PRINTED]


def _reach(cards: Sequence[Card]) -> float:
    """Half the width of the scale for their effects. The vaguest intervals may run off it."""
    effects = sorted((card.effect for card in cards if card.effect), key=lambda it: it.error)
    ends = [abs(each.value) + 2 * each.error for each in effects[: 1 + len(effects) * 9 // 10]]
    return math.ceil(20 * max([0.05, *ends])) / 20
