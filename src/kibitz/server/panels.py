"""What only observers see during play."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from kibitz.engine.guests.positions import GuestState
from kibitz.engine.state import State
from kibitz.lowering.log import Entry
from kibitz.server.refusals import Json, encode
from kibitz.server.replica import Replica

LATEST_DECISIONS = 8


def frame(replica: Replica) -> str:
    play, edition, bots = replica.sitting.play, replica.edition, replica.setup.bots
    states = play.states
    decisions = (
        {
            **{"number": number, "seat": f"p{made.seat + 1}", "bot": bots[made.seat]},
            **{"move": made.after.last_move, **made.thought},
        }
        for number, made in reversed(list(enumerate(play.moves, 1)))
        if made.thought
    )
    panels = {
        **{"type": "panels", "move_count": len(play.moves)},
        "win_chances": edition.judge.panel(states, replica.judged),
        "search": list(itertools.islice(decisions, LATEST_DECISIONS)),
        **{"heat": edition.heat and edition.heat.of(play.state), "dice": dice(states)},
    }
    return encode(panels)


def dice(states: Sequence[State]) -> list[Json]:
    """A roll belongs to the acting seat, which is -1 where nobody acts."""
    tallies: dict[int, dict[int, list[int]]] = {}
    for state in () if isinstance(states[0], GuestState) else states:
        for kind, sides, face, seat, _ in state._history.entries:
            if kind == Entry.ROLL:
                by_seat = tallies.setdefault(sides, {})
                by_seat.setdefault(seat, [0] * sides)[face - 1] += 1
    return [_die(sides, by_seat) for sides, by_seat in sorted(tallies.items())]


def _die(sides: int, by_seat: dict[int, list[int]]) -> Json:
    counts = [sum(column) for column in zip(*by_seat.values(), strict=True)]
    rolls, seats = sum(counts), sorted(seat for seat in by_seat if seat >= 0)
    return {
        **{"sides": sides, "rolls": rolls, "counts": counts, "expected": rolls / sides},
        "mean": sum(face * count for face, count in enumerate(counts, 1)) / rolls,
        "expected_mean": (sides + 1) / 2,
        "by_seat": {f"p{seat + 1}": by_seat[seat] for seat in seats},
    }
