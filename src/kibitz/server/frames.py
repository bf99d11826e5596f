"""What one connection is sent. Whatever concerns the game itself comes from its own `View`."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.server import handlers, story
from kibitz.server.handlers import HalfMade
from kibitz.server.history import MoveHistory, answered
from kibitz.server.hosted_game import GameInfo
from kibitz.server.links import Link
from kibitz.server.messages import PROTOCOL
from kibitz.server.notes import Note
from kibitz.server.refusals import Json, Refusal, encode
from kibitz.server.replica import Replica
from kibitz.server.scene import scene

_MOST_MOVES, _MOVES_AT_ONCE = 2000, 150  # that are listed: at all, and while drawing a frame
_WAY_ON = "The host can close it, and go on from its record."


def welcome(link: Link, info: GameInfo, url: str | None, *, scenes: bool) -> str:
    setup, previous = link.listing.setup, None if link.is_lasting else link.listing.previous
    watching = link.token if link.is_lasting else setup.spectator  # a review gives no other game
    frame = {
        **{"type": "welcome", "protocol": PROTOCOL, "role": link.role},
        "seat": None if link.seat is None else link.name,
        **{"game": {"id": setup.game, **info.game}, "spectator": f"/t/{watching}"},
        **{"url": url, "rematches": setup.rematches},
        "previous": previous and previous.public_review,
    }
    return f'{encode(frame)[:-1]},"kit":{info.kit}}}' if scenes else encode(frame)


@dataclass(frozen=True)
class TableFrame:
    frame: str | Json  # still open if its request has too many moves to list at once
    settled_at: int


@dataclass(frozen=True)
class Viewer:
    """One connection's point of view: all that its `table` frame depends on, but the journal."""

    name: str  # of the link
    seat: int | None
    review_token: str
    scenes: bool
    lists_moves: bool
    half_made: HalfMade = field(default_factory=HalfMade)
    told: int | None = None  # the `settled_at` of the last frame, whose log the connection has
    connected: Collection[int] = ()
    failure: str | None = None
    timer: Json | None = None
    has_rematch: bool = False

    def draw(self, replica: Replica) -> TableFrame:
        seat, table, history = self.seat, replica.table, replica.table.history
        finished = table.status != "playing"
        waiting = [] if self.failure else replica.waiting(table)
        settled = history.state.view(seat)
        if seat is not None and seat in waiting and seat not in table.resigned:
            drawn = self._asking(history, seat, settled)
        else:
            key = seat, self.scenes
            if key not in replica.shared:
                replica.shared[key] = {**drawing(settled, None, self.scenes), "request": None}
            drawn = replica.shared[key]
        own = [made.after.last_move or "" for made in history.sealed if made.seat == seat]
        everything = finished or self.name == "observer"
        failure = None if finished else self.failure or replica.failure(table)
        failure = _WAY_ON if table.difference and not finished else failure
        notice = table.notice if finished else table.notice or self._missed(history)
        frame = {
            **{"type": "table", "status": table.status, "move_count": len(history.moves)},
            "seats": seats_at(replica, self.connected),
            "waiting": [f"p{each + 1}" for each in waiting],
            **drawn,
            "view": drawn["view"] | table.result,
            "events": self._news(history, settled),
            **({"asides": story.asides(table)} if self.scenes else {}),
            "result": story.result(history.states) if finished else None,
            "sealed": "; ".join(own) or None,
            "undo": _undo(replica, seat),
            "notes": [note.to_json() for note in table.notes if everything or self._wrote(note)],
            "notice": " ".join(filter(None, [replica.remark, failure or notice])) or None,
            **{"timer": self.timer, "rematch": self.has_rematch},
            "record": f"/api/tables/{self.review_token}/record" if finished else None,
            "review": f"/review/{self.review_token}" if finished else None,
        }
        is_open = drawn["request"] and self.lists_moves and drawn["request"]["moves"] is None
        return TableFrame(frame if is_open else encode(frame), history.settled_at)

    def _wrote(self, note: Note) -> bool:
        return note.seat == self.name and note.author is None

    def _missed(self, history: MoveHistory) -> str | None:
        """Tells a player who comes back that a bot made their last move."""
        moves = history.moves
        own = next((n for n in reversed(range(len(moves))) if moves[n].seat == self.seat), None)
        if own is None or not moves[own].timed_out:
            return None
        return f"Time ran out, so a bot made move {own + 1} for you."

    def _asking(self, history: MoveHistory, seat: int, settled: View) -> Json:
        turn = history.turn(seat)
        begun = self.half_made if self.half_made.turn == turn else HalfMade()
        state = answered(history.asked[seat], begun.answers)
        view = settled if state is history.state else state.view(seat)
        drawn = drawing(view, begun.picks, self.scenes)
        drawn["view"]["move_count"] = len(history.moves)  # stand-ins for sealed moves do not count
        request = {"turn": turn, "draft": list(begun.answers), **(view.question or {})}
        if self.lists_moves:
            request["moves"] = _whole_moves(view, _MOVES_AT_ONCE)
        return {**drawn, "request": request}

    def _news(self, history: MoveHistory, view: View) -> Json:
        made, kept = history.moves, -1
        if self.told is not None:
            kept = len(made)
            while kept and made[kept - 1].settled_at > self.told:
                kept -= 1
        items = enumerate(view.events[kept + 1 :], kept + 1) if kept < len(made) else ()
        found, states = [{"number": n, **event} for n, event in items], history.states
        if self.scenes:
            # A table that opens from a sample has events from before its first state.
            told = found[: len(states) - kept - 1]
            found[: len(told)] = (story.of_event(states, each, self.seat) for each in told)
        return {"from": kept + 1, "items": found}


def many_moves(seat: int, request: Json, replica: Replica) -> list[str] | None:
    state = answered(replica.asked(seat, request["turn"]), request["draft"])
    return _whole_moves(state.view(seat), _MOST_MOVES)


def _whole_moves(view: View, most: int) -> list[str] | None:
    found = [move.text for move in itertools.islice(view.each_move(), most + 1)]
    return list(dict.fromkeys(found)) if len(found) <= most else None


def drawing(view: View, picks: Sequence[str] | None, scenes: bool) -> Json:
    """A view's JSON, and its scene if wanted. With `picks` None, the scene offers no choices."""
    known = view.standing()
    return {"view": known, **({"scene": scene(view, picks, known)} if scenes else {})}


def seats_at(replica: Replica, connected: Collection[int] = ()) -> list[Json]:
    """A table's seats as JSON. One whose last move was a stand-in's is named for that bot."""
    table, history = replica.table, replica.table.history
    names, bots = list(table.names), [each.bot for each in table.occupants]
    since = {given.seat: given.after for given in table.handovers}
    for seat, own in enumerate(bots):
        moves = reversed(history.moves[since.get(seat, 0) :])
        latest = own and next((made for made in moves if made.seat == seat), None)
        if latest and latest.bot not in (None, own):
            names[seat], bots[seat] = f"{latest.bot} for {names[seat]}", latest.bot
    sealed = {made.seat for made in history.sealed}
    return seat_list(replica.loaded.game, names, bots, connected, sealed, table.resigned)


def seat_list(
    game: Game,
    names: Sequence[str],
    bots: Sequence[str | None],
    connected: Collection[int] = (),
    sealed: Collection[int] = (),
    resigned: Collection[int] = (),
) -> list[Json]:
    return [
        {
            **{"seat": f"p{seat + 1}", "name": names[seat], "bot": bots[seat]},
            "side": None if side == f"p{seat + 1}" else side,
            **{"connected": seat in connected or bots[seat] is not None, "sealed": seat in sealed},
            "resigned": seat in resigned,
        }
        for seat, side in enumerate(game.seat_names)
    ]


def _undo(replica: Replica, seat: int | None) -> Json:
    table, why_not = replica.table, None
    asked = None if table.difference else table.proposal
    try:
        if seat is None:
            raise Refusal("forbidden", "Only a player may ask for an undo.")
        handlers.undo_target(seat, replica)
    except Refusal as refusal:
        why_not = str(refusal)
    proposal = asked and {
        **{"id": asked.id, "by": f"p{asked.by + 1}", "to": asked.to},
        "waiting": [f"p{each + 1}" for each in sorted(asked.waiting)],
    }
    found = {"possible": why_not is None, "why_not": why_not, "proposal": proposal}
    return {**found, "undos": len(table.undos)}
