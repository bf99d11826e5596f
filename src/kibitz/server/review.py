"""Looking back over a game: a finished table's, or an uploaded record's."""

from __future__ import annotations

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz.engine.state import State
from kibitz.playtest.record import Writer
from kibitz.server import chances, panels
from kibitz.server.editions import Edition
from kibitz.server.frames import drawing, seat_list
from kibitz.server.journal import Note, Sitting
from kibitz.server.play import Play
from kibitz.server.refusals import Json, Refusal
from kibitz.server.table import Table
from kibitz.server.uploads import Upload


@dataclass(frozen=True)
class Review:
    game_id: str
    edition: Edition
    states: Sequence[State]
    names: Sequence[str]
    bots: Sequence[str | None]
    notes: Sequence[Note]
    remarks: Sequence[str]
    judged: chances.Judged

    @staticmethod
    def of_table(table: Table) -> Review:
        sitting, setup = finished(table), table.listing.setup
        remarks = ["the host ended this game early"] * sitting.closed
        game = setup.game, table.edition, sitting.play.states
        return Review(*game, sitting.names, setup.bots, sitting.notes, remarks, table.judged)

    @staticmethod
    def of_upload(upload: Upload) -> Review:
        specs = upload.record.latest["seats"]
        bots = [None if spec == "human" else spec.removeprefix("bot:")[:200] for spec in specs]
        game = upload.offer.id, upload.edition, upload.states
        return Review(*game, upload.names, bots, upload.notes, upload.remarks, [])

    def summary(self) -> Json:
        edition, last = self.edition, self.states[-1]
        # Each move is told as its own seat saw it, which is in full.
        told = [last.view(seat).events for seat in range(edition.game.players)]
        events = [{"number": 0, **last.view(None).events[0]}]
        events += [{"number": n, **told[s.seat or 0][n]} for n, s in enumerate(self.states[:-1], 1)]
        win_chances = edition.judge.panel(self.states, self.judged)
        sitting = Sitting(Play(last), tuple(self.names), frozenset())
        return {
            **{"game": edition.describe(self.game_id), "kit": edition.kit},
            **{"seats": seat_list(edition, sitting, self.bots, set()), "events": events},
            **{"notes": list(map(vars, self.notes)), "remarks": list(self.remarks)},
            **{"win_chances": win_chances, "dice": panels.dice(self.states)},
            "swings": chances.swings(win_chances["series"] or [], events),
        }

    def step(self, number: int, seat: str | None) -> Json:
        seats = [f"p{n + 1}" for n in range(self.edition.game.players)]
        if not 0 <= number < len(self.states):
            last = len(self.states) - 1
            raise Refusal("not_found", f"The moves are 0 to {last}, and there is no {number}.")
        if seat and seat not in seats:
            raise Refusal("not_found", f'The seats are {", ".join(seats)}, not "{seat[:40]}".')
        state, heat = self.states[number], self.edition.heat
        view = state.view(seats.index(seat) if seat else None)
        return {"number": number, **drawing(view, None, True), "heat": heat and heat.of(state)}


def finished(table: Table) -> Sitting:
    if table.sitting.status == "playing":
        raise Refusal("not_now", "A record shows every hand, so it is kept until the game is over.")
    return table.sitting


def record_of(table: Table) -> bytes:
    sitting, setup, stream = finished(table), table.listing.setup, io.BytesIO()
    play, specs = sitting.play, [table.edition.bots.spec(b) if b else "human" for b in setup.bots]
    writer = Writer.begin(
        stream, play.opening, setup.seed, specs, position=setup.position, people=sitting.names
    )
    for number in range(1, len(play.moves) + 2):
        for note in sitting.notes:
            if note.number == number:
                writer.note(number, note.seat, note.text)
        for made in play.moves[number - 1 : number]:
            writer.move(made.after, f"p{made.seat + 1}", made.answers, 0)
    if play.state.over:
        writer.end(play.state)
    return _without_folders(stream.getvalue())


def _without_folders(record: bytes) -> bytes:
    """Where the host keeps things is private, and replay also looks for a file by its name."""
    first, _, rest = record.partition(b"\n")
    header = json.loads(first)
    if not (file := Path(header["file"] or "")).is_absolute():
        return record
    return json.dumps({**header, "file": file.name}, separators=(",", ":")).encode() + b"\n" + rest
