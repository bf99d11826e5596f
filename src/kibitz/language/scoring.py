"""The `scoring` section."""

from __future__ import annotations

import contextlib
import functools

from kibitz.errors import RulesError
from kibitz.language import forms, syntax
from kibitz.language.model import Scoring
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.syntax import Expr

_KEYS = ("score", "parts", "tie_breaks", "wins", "range", "text")


def read_scoring(node: Node, numbers: Numbers) -> Scoring:
    values = forms.as_fields(node, '"scoring"', _KEYS, needs=("score",)).values
    written, parts = values["score"], _parts(values.get("parts"))
    if isinstance(written, Fields) and written.values and "match" not in written.values:
        if parts:
            raise RulesError(
                'this score already has its parts; leave out "parts"', values["parts"].span
            )
        parts = _parts(written)
        at = Text("score", written.span), 0, len("score")
        score = functools.reduce(lambda a, b: syntax.Binary(*at, a, "+", b), parts.values())
    else:
        score = forms.as_expression(written, '"score"')
    ties, wins = values.get("tie_breaks"), values.get("wins")
    return Scoring(
        score,
        forms.as_expressions(ties, "tie_breaks") if ties else (),
        forms.as_one_of(wins, '"wins"', ("highest", "lowest")) if wins else "highest",
        _range(values["range"], numbers) if "range" in values else None,
        parts,
    )


def read_scoring_text(node: Node) -> forms.Template:
    """How to win, in the file's words. A mistake there is for the rulebook to report."""
    with contextlib.suppress(RulesError):
        if text := forms.as_fields(node, '"scoring"').values.get("text"):
            return forms.as_template(text, '"text"')
    return ()


def _parts(node: Node | None) -> dict[str, Expr]:
    entries = forms.entries(node, "the parts of a score")
    return {key.value: forms.as_expression(value, "a part of the score") for key, value in entries}


def _range(node: Node, numbers: Numbers) -> tuple[int, int]:
    words = forms.as_words(node, '"range"')
    ends = [numbers.whole(word, "each end", -1_000_000, 1_000_000) for word in words]
    if len(ends) != 2 or ends[0] >= ends[1]:
        shape = "the lowest and the highest score, like [-10, 10]"
        raise RulesError(f'"range" should be {shape}', node.span)
    return ends[0], ends[1]
