"""The log's sentences and the game's result, as JSON for the page."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.runtime.positions import State
from kibitz.server.refusals import Json
from kibitz.text.story import results
from kibitz.text.story.moves import story_of


def of_move(states: Sequence[State], number: int, observer: int | None) -> list[Json]:
    """What an observer saw of one move, or of the set-up, which is number 0."""
    mover = states[number - 1].seat if number else None
    return [each.to_json() for each in story_of(states[number], mover, observer)]


def result(states: Sequence[State]) -> Json | None:
    """Why the game is over, and its score sheet. That counts everything, as the review does."""
    if not (last := states[-1]).over:
        return None
    reasons = [each["text"] for each in of_move(states, len(states) - 1, None)[-1:]]
    return {
        "reason": " ".join(filter(None, [*reasons, results.ranking(last)])),
        "sheet": results.sheet(last.game, last.score_sheet),
    }
