"""The result of a game in which players have resigned."""

from __future__ import annotations

from collections.abc import Collection

from kibitz.runtime.positions import State
from kibitz.runtime.value_readers import ELIMINATED


def still_in(state: State, resigned: Collection[int]) -> set[int]:
    """The seats that have neither resigned nor been eliminated."""
    variables = state.view(None).standing().get("variables", {})
    out = variables.get(ELIMINATED, ())
    return {n for n in range(state.game.players) if n not in resigned and f"p{n + 1}" not in out}


def final_returns(state: State, resigned: Collection[int]) -> list[float]:
    """Each seat's result in a game that ends at `state`. Whoever has resigned loses.

    If the rules have not ended the game, everybody who is still in it wins. Otherwise the rules
    decide, but a win that only resigned seats would get goes to the best of the others.
    """
    if not resigned:
        return state.returns
    game, seats = state.game, range(state.game.players)
    if not state.over:
        sides = {game.side_of[seat] for seat in still_in(state, resigned)}
        returns = [1.0 if side in sides else -1.0 for side in game.side_of]
    else:
        returns = state.returns
        winners = {seat for seat in seats if returns[seat] > 0}
        if winners and winners <= set(resigned) and set(returns) <= {-1, 0, 1}:  # and not scaled
            sides = _best_sides(state, still_in(state, resigned) or set(seats) - set(resigned))
            returns = [1.0 if side in sides else -1.0 for side in game.side_of]
    return [-1.0 if seat in resigned else returns[seat] for seat in seats]


def _best_sides(state: State, seats: Collection[int]) -> set[int]:
    game, scores = state.game, state.scores
    sign = -1 if game.has_rules and game.rules.scoring.wins == "lowest" else 1
    sides = {game.side_of[seat] for seat in seats}
    totals = {side: sign * sum(scores[seat] for seat in game.sides[side]) for side in sides}
    return {side for side in sides if totals[side] == max(totals.values())}
