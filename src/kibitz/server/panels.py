"""What only observers see during play."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from kibitz.runtime.events import Rolled
from kibitz.runtime.positions import State
from kibitz.server import whole_moves
from kibitz.server.refusals import Json, encode
from kibitz.server.replica import Replica

LATEST_DECISIONS = 8


def frame(replica: Replica) -> str:
    history, loaded, bots = replica.table.history, replica.loaded, replica.setup.bots
    occupants = replica.table.occupants
    states = history.states
    decisions = (
        {
            **{"number": number, "seat": f"p{made.seat + 1}", "bot": bots[made.seat]},
            **{"move": made.after.last_move, **made.thought},
            "considered": whole_moves.considered(made, lambda: loaded.finisher),
        }
        for number, made in reversed(list(enumerate(history.moves, 1)))
        if made.thought and occupants[made.seat].bot  # or it would show a person's hand
    )
    panels = {
        **{"type": "panels", "move_count": len(history.moves)},
        "win_chances": loaded.win_chances.panel(states, replica.known_chances),
        "search": list(itertools.islice(decisions, LATEST_DECISIONS)),
        **{"heat": loaded.heat and loaded.heat.of(history.state), "dice": dice(states)},
    }
    return encode(panels)


def dice(states: Sequence[State]) -> list[Json]:
    tallies: dict[int, dict[int | None, list[int]]] = {}
    for roll in (event for state in states for event in state.last_events):
        if isinstance(roll, Rolled):
            by_seat = tallies.setdefault(roll.sides, {})
            by_seat.setdefault(roll.seat, [0] * roll.sides)[roll.face - 1] += 1
    return [_die(sides, by_seat) for sides, by_seat in sorted(tallies.items())]


def _die(sides: int, by_seat: dict[int | None, list[int]]) -> Json:
    counts = [sum(column) for column in zip(*by_seat.values(), strict=True)]
    rolls, seats = sum(counts), sorted(seat for seat in by_seat if seat is not None)
    return {
        **{"sides": sides, "rolls": rolls, "counts": counts, "expected": rolls / sides},
        "mean": sum(face * count for face, count in enumerate(counts, 1)) / rolls,
        "expected_mean": (sides + 1) / 2,
        "by_seat": {f"p{seat + 1}": by_seat[seat] for seat in seats},
    }
