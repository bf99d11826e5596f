"""Scores in their parts, with which of them an observer cannot count in full."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz.language.syntax import Expr
from kibitz.runtime.contents import HIDDEN, Contents
from kibitz.runtime.passages import Score

if TYPE_CHECKING:
    from kibitz.runtime.compiled.game import CompiledGame

_OF_OTHERS = {"opponent", "others", "players", "partners", "rivals", "next", "previous"}


def score_sheet(game: CompiledGame, block: bytes, observer: int | None) -> list[Score]:
    """Each seat's score. With no observer, everything is counted."""
    scoring, native = game.rules.scoring, game.entry_points
    contents, who = game.contents(block, observer), -1 if observer is None else observer
    rows = zip(native.scores(block, who), native.score_parts(block, who), strict=True)
    return [
        Score(
            total,
            parts,
            scoring.score is not None and _is_partial(game, contents, scoring.score, seat),
            frozenset(n for n, e in scoring.parts.items() if _is_partial(game, contents, e, seat)),
        )
        for seat, (total, parts) in enumerate(rows)
    ]


def _is_partial(game: CompiledGame, contents: Contents, part: Expr, seat: int) -> bool:
    rules, read = game.rules, game.schema.secrets_in_score.get(part)
    if not read:
        return False
    owners = (None, *(range(game.players) if rules.names_behind(part) & _OF_OTHERS else [seat]))
    spots = (s for s in game.schema.spots if s.container.name in read and s.owner in owners)
    if any(not contents.known >> piece & 1 for s in spots for piece in contents.pieces_in(s)):
        return True
    secret = [each for each in rules.stored_variables if each.name in read]
    values = contents.variables() if secret else {}
    labels = (v.label(n) for v in secret for n in range(v.instances) if v.owner(n) in owners)
    return any(values.get(label) == HIDDEN for label in labels)
