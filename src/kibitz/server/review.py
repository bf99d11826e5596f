"""Looking back over a game: a finished table's, or an uploaded record's."""

from __future__ import annotations

import io
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz.playtest.record import Writer
from kibitz.plurals import many
from kibitz.runtime.positions import State
from kibitz.server import chances, differences, panels
from kibitz.server.editions import Edition
from kibitz.server.frames import drawing, seat_list, seats_at
from kibitz.server.journal import Note
from kibitz.server.refusals import Json, Refusal, encode
from kibitz.server.replica import Replica
from kibitz.server.thinking import RANDOM
from kibitz.server.uploads import Upload


def summary(held: Replica | Upload) -> str:
    return encode(_Review.of(held).summary())


def step(number: int, seat: str | None, held: Replica | Upload) -> str:
    return encode(_Review.of(held).step(number, seat))


@dataclass(frozen=True)
class _Review:
    game_id: str
    edition: Edition
    states: Sequence[State]
    seats: Sequence[Json]
    notes: Sequence[Note]
    remarks: Sequence[str]
    judged: chances.Judged

    @staticmethod
    def of(held: Replica | Upload) -> _Review:
        if isinstance(held, Replica):
            game = held.setup.game, held.edition, held.sitting.play.states
            return _Review(*game, seats_at(held), held.sitting.notes, _remarks(held), held.judged)
        specs = held.record.latest["seats"]
        bots = [None if spec == "human" else spec.removeprefix("bot:")[:200] for spec in specs]
        seats = seat_list(held.edition.game, held.names, bots)
        game = held.game_id, held.edition, held.states
        return _Review(*game, seats, held.notes, held.remarks, held.judged)

    def summary(self) -> Json:
        edition, last = self.edition, self.states[-1]
        # Each move is told as its own seat saw it, which is in full.
        told = [last.view(seat).events for seat in range(edition.game.players)]
        events = [{"number": 0, **last.view(None).events[0]}]
        events += [{"number": n, **told[s.seat or 0][n]} for n, s in enumerate(self.states[:-1], 1)]
        win_chances = edition.judge.panel(self.states, self.judged)
        return {
            **{"game": {"id": self.game_id, **edition.describe()}, "kit": edition.kit},
            **{"seats": self.seats, "events": events},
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


def _remarks(replica: Replica) -> list[str]:
    sitting, setup = replica.sitting, replica.setup
    found = [replica.remark] if replica.remark else []
    if sitting.difference and (later := differences.in_words(sitting.difference.later)):
        found.append(f"From there: {later}.")
    elif sitting.closed:
        found.append("the host ended this game early")
    stand_ins = Counter((made.seat, made.bot) for made in sitting.play.moves if made.bot)
    return found + [
        f"{bot} made {many(count, 'move')} for {sitting.names[seat]}."
        for (seat, bot), count in stand_ins.items()
        if bot != setup.bots[seat]
    ]


def record_of(replica: Replica) -> bytes:
    sitting, setup, stream = replica.sitting, replica.setup, io.BytesIO()
    play, specs = sitting.play, [f"bot:{bot}" if bot else "human" for bot in setup.bots]
    writer = Writer.begin(
        stream, play.opening, setup.seed, specs, position=setup.position, people=sitting.names
    )
    if replica.remark:  # its values are today's, which must not pass for those that were played
        writer.note(1, "observer", f"From Kibitz: {replica.remark}")
    for number in range(1, len(play.moves) + 2):
        for note in sitting.notes:
            if note.number == number:
                writer.note(number, note.seat, note.text)
        for made in play.moves[number - 1 : number]:
            spec = RANDOM.plays if made.bot == RANDOM.name else f"bot:{made.bot}"
            if made.bot and spec != specs[made.seat]:
                specs[made.seat] = spec
                now = {"fingerprint": play.state.game.fingerprint, "seats": specs}
                stream.write(f"{encode({'type': 'resume', 'number': number, **now})}\n".encode())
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
