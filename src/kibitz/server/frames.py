"""What one connection is sent. Whatever concerns the game itself comes from its own `View`."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.engine.view import View
from kibitz.server import referee
from kibitz.server.editions import Edition
from kibitz.server.journal import Sitting
from kibitz.server.messages import PROTOCOL
from kibitz.server.play import Made, answered
from kibitz.server.refusals import Json, Refusal
from kibitz.server.scene import scene
from kibitz.server.table import Link, Table


@dataclass(frozen=True)
class HalfMade:
    turn: int = -1
    answers: Sequence[int] = ()
    picks: Sequence[str] = ()


class Feed:
    """It remembers how much of the log its connection has."""

    def __init__(self, table: Table, link: Link, *, scenes: bool) -> None:
        self._table, self._link, self._scenes = table, link, scenes
        self._told: tuple[Made, ...] | None = None
        self.half_made = HalfMade()
        self.asked: View | None = None  # behind the last frame's request

    def welcome(self) -> Json:
        link, edition, setup = self._link, self._table.edition, self._table.listing.setup
        return {
            **{"type": "welcome", "protocol": PROTOCOL, "role": link.role},
            "seat": None if link.seat is None else link.name,
            **{"game": edition.describe(setup.game), "spectator": f"/t/{setup.spectator}"},
            **({"kit": edition.kit} if self._scenes else {}),
        }

    def table(self) -> Json:
        table, seat = self._table, self._link.seat
        sitting, play = table.sitting, table.sitting.play
        finished, token = sitting.status != "playing", table.listing.setup.spectator
        waiting = [] if finished or table.trouble else sorted(play.asked)
        settled, self.asked = play.state.view(seat), None
        if seat is not None and seat in waiting:
            drawn = self._asking(seat, settled)
        else:
            key = seat, self._scenes
            if key not in table.shared:
                table.shared[key] = {**drawing(settled, None, self._scenes), "request": None}
            drawn = table.shared[key]
        own = [made.after.last_move or "" for made in play.sealed if made.seat == seat]
        everything = finished or self._link.role == "observer"
        return {
            **{"type": "table", "status": sitting.status, "move_count": len(play.moves)},
            "seats": seat_list(table.edition, sitting, table.listing.setup.bots, table.connected),
            "waiting": [f"p{each + 1}" for each in waiting],
            **drawn,
            "events": self._news(play.moves, settled),
            "sealed": "; ".join(own) or None,
            "undo": _undo(sitting, seat),
            "notes": [vars(n) for n in sitting.notes if everything or n.seat == self._link.name],
            "notice": table.trouble or sitting.notice,
            "record": f"/api/tables/{token}/record" if finished else None,
            "review": f"/review/{token}" if finished else None,
        }

    def _asking(self, seat: int, settled: View) -> Json:
        play = self._table.sitting.play
        turn, state = play.turn(seat), play.asked[seat]
        begun = self.half_made if self.half_made.turn == turn else HalfMade()
        state = answered(state, begun.answers)
        view = self.asked = settled if state is play.state else state.view(seat)
        drawn = drawing(view, begun.picks, self._scenes)
        drawn["view"]["move_count"] = len(play.moves)  # stand-ins for sealed moves do not count
        request = {"turn": turn, "draft": list(begun.answers), **(view.question or {})}
        return {**drawn, "request": request}

    def _news(self, made: tuple[Made, ...], view: View) -> Json:
        told, self._told, kept = self._told, made, -1
        if told is not None:
            kept = min(len(told), len(made))
            while kept and told[kept - 1] is not made[kept - 1]:
                kept -= 1
        items = enumerate(view.events[kept + 1 :], kept + 1) if kept < len(made) else ()
        return {"from": kept + 1, "items": [{"number": n, **event} for n, event in items]}


def drawing(view: View, picks: Sequence[str] | None, scenes: bool) -> Json:
    """Without `picks`, even a seat whose turn it is gets no choices."""
    if picks is None:
        view, picks = copy.copy(view), ()
        view._answers = []
    known = view._standing()
    return {"view": known, **({"scene": scene(view, picks, known)} if scenes else {})}


def seat_list(
    edition: Edition, sitting: Sitting, bots: Sequence[str | None], connected: set[int]
) -> list[Json]:
    sealed = {made.seat for made in sitting.play.sealed}
    return [
        {
            **{"seat": f"p{seat + 1}", "name": sitting.names[seat], "bot": bots[seat]},
            "side": None if side == f"p{seat + 1}" else side,
            **{"connected": seat in connected or bots[seat] is not None, "sealed": seat in sealed},
        }
        for seat, side in enumerate(edition.game._facts.seat_names)
    ]


def _undo(sitting: Sitting, seat: int | None) -> Json:
    why_not, asked = None, sitting.proposal
    try:
        if seat is None:
            raise Refusal("forbidden", "Only a player may ask for an undo.")
        referee.undo_target(sitting, seat)
    except Refusal as refusal:
        why_not = str(refusal)
    proposal = asked and {
        **{"id": asked.id, "by": f"p{asked.by + 1}", "to": asked.to},
        "waiting": [f"p{each + 1}" for each in sorted(asked.waiting)],
    }
    return {"possible": why_not is None, "why_not": why_not, "proposal": proposal}
