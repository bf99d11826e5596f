"""The log's sentences and the game's result, as JSON for the page."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.runtime.positions import State
from kibitz.server.journal import TableState
from kibitz.server.refusals import Json
from kibitz.server.scene import move_words
from kibitz.text.story import results
from kibitz.text.story.landmarks import Landmarks
from kibitz.text.story.moves import story_of
from kibitz.text.story.sentences import seat


def of_move(states: Sequence[State], number: int, observer: int | None) -> list[Json]:
    """What an observer saw of one move, or of the set-up, which is number 0."""
    mover = states[number - 1].seat if number else None
    return [each.to_json() for each in story_of(states[number], mover, observer)]


def of_event(states: Sequence[State], event: Json, observer: int | None) -> Json:
    """One of an observer's events, with its `story`, and with its move in words as `said`."""
    state, said = states[event["number"]], event["move"]
    if said and state.game.has_rules:
        seen = state.game.contents(state.block, state.game.players)
        said = move_words.in_words(said, Landmarks(state.game, seen))
    return {**event, "said": said, "story": of_move(states, event["number"], observer)}


def asides(table: TableState) -> list[Json]:
    """The log's lines that are of no move, each with the `number` of the move before it."""
    found = [
        (each.after, f"The host gives seat {each.seat + 1} to somebody else.")
        for each in table.handovers
    ]
    found += [(number, f"{seat(who)} resigns.") for who, number in table.resignations]
    return [{"number": number, "text": text} for number, text in found]


def result(states: Sequence[State]) -> Json | None:
    """Why the game is over, and its score sheet. That counts everything, as the review does."""
    if not (last := states[-1]).over:
        return None
    reasons = [each["text"] for each in of_move(states, len(states) - 1, None)[-1:]]
    return {
        "reason": " ".join(filter(None, [*reasons, results.ranking(last)])),
        "sheet": results.sheet(last.game, last.score_sheet),
    }
