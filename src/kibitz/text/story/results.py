"""The score sheet, and why a game is over."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.language.model import Rules
from kibitz.runtime.events import Decided, Events, Narrated, RoundEnded
from kibitz.runtime.game import Game
from kibitz.runtime.passages import Score
from kibitz.runtime.positions import State
from kibitz.runtime.value_readers import ELIMINATED
from kibitz.text.looks import naming
from kibitz.text.looks.naming import Json, present, seat_id
from kibitz.text.looks.values import Values
from kibitz.text.story import endings
from kibitz.text.story.sentences import reworded, seat
from kibitz.wording.english import capital, listed, sentence
from kibitz.wording.expressions import EVERYONES, Phrasing


def sheet(game: Game, scores: Sequence[Score]) -> Json | None:
    """Each seat's score in its parts, as JSON; None in a game that shows no score."""
    rules = game.rules if game.has_rules else None
    if not (scores and game.has_scores) or (rules and rules.display.styling("score").show):
        return None
    names = list(scores[0].parts)
    return {
        "label": naming.label(rules, "score") if rules else "Score",
        "parts": [naming.label(rules, name) if rules else name for name in names],
        "seats": [
            {
                **{"seat": seat_id(n), "total": each.total, "parts": list(each.parts.values())},
                **present(
                    partial=each.is_partial,
                    partial_parts=[at for at, p in enumerate(names) if p in each.partial_parts],
                ),
            }
            for n, each in enumerate(scores)
        ],
    }


def reason(state: State, events: Events, values: Values) -> str:
    """Why a game is over, from its last move: the file's own words, or else its rules'."""
    rules = state.game.rules
    if state.cut_off:
        return f"The game has reached its limit of {rules.move_cap:,} moves."
    for event in events:
        if isinstance(event, Narrated) and event.is_ending:
            return capital(reworded(state.game.schema, event.text, seats=False))
    decided = next((each for each in reversed(events) if isinstance(each, Decided)), None)
    if decided and decided.condition is None:
        return f"{seat(decided.seat or 0)} has no move."
    if decided and decided.condition:
        who = "" if decided.seat is None else seat(decided.seat)
        if why := endings.in_words(rules, decided.condition, who, holds=decided.holds):
            return sentence(f"the game ends because {why}")
    if rules.players > 1 and len(values.get(ELIMINATED, ())) == rules.players - 1:
        return "Only one player is left."
    rounds = [each.name for each in events if isinstance(each, RoundEnded)]
    return f"The last {round_label(rules, rounds[-1]) if rounds else 'turn'} has been played."


def round_label(rules: Rules, name: str) -> str:
    return rules.story.rounds.get(name, name.replace("_", " "))


def ranking(state: State) -> str:
    """How the scores chose the winners, where the sheet alone would leave that a puzzle."""
    game, scores = state.game, state.scores
    if not (game.has_rules and game.has_scores) or game.has_stakes or game.rules.side_names:
        return ""
    rules, scoring = game.rules, game.rules.scoring
    best = (max if scoring.wins == "highest" else min)(scores)
    leaders = {n for n, score in enumerate(scores) if score == best}
    winners = {n for n, result in enumerate(state.returns) if result > 0}
    if winners and winners < leaders and scoring.tie_breaks:
        words = Phrasing(rules, whose=EVERYONES)
        breaks = listed((words.amount(each) for each in scoring.tie_breaks), "and then")
        return sentence(f"the tie goes to the highest of {breaks}")
    if winners == leaders and scoring.wins == "lowest":
        return "The lowest total wins."
    return ""
