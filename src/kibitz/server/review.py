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
from kibitz.server import differences, panels, win_chances
from kibitz.server.bot_seats import RANDOM
from kibitz.server.frames import drawing, seat_list, seats_at
from kibitz.server.journal import Note
from kibitz.server.loaded_game import LoadedGame
from kibitz.server.refusals import Json, Refusal, encode
from kibitz.server.replica import Replica
from kibitz.server.uploads import Upload


def summary(held: Replica | Upload) -> str:
    return encode(_Review.of(held).summary())


def step(number: int, seat: str | None, held: Replica | Upload) -> str:
    return encode(_Review.of(held).step(number, seat))


@dataclass(frozen=True)
class _Review:
    game_id: str
    loaded: LoadedGame
    states: Sequence[State]
    seats: Sequence[Json]
    notes: Sequence[Note]
    remarks: Sequence[str]
    known_chances: win_chances.KnownChances

    @staticmethod
    def of(held: Replica | Upload) -> _Review:
        if isinstance(held, Replica):
            game = held.setup.game, held.loaded, held.table.history.states
            return _Review(
                *game, seats_at(held), held.table.notes, _remarks(held), held.known_chances
            )
        specs = held.record.latest["seats"]
        bots = [None if spec == "human" else spec.removeprefix("bot:")[:200] for spec in specs]
        seats = seat_list(held.loaded.game, held.names, bots)
        game = held.game_id, held.loaded, held.states
        return _Review(*game, seats, held.notes, held.remarks, held.known_chances)

    def summary(self) -> Json:
        loaded, last = self.loaded, self.states[-1]
        # Each move is told as its own seat saw it, which is in full.
        told = [last.view(seat).events for seat in range(loaded.game.players)]
        events = [{"number": 0, **last.view(None).events[0]}]
        events += [{"number": n, **told[s.seat or 0][n]} for n, s in enumerate(self.states[:-1], 1)]
        chances = loaded.win_chances.panel(self.states, self.known_chances)
        return {
            **{"game": {"id": self.game_id, **loaded.describe()}, "kit": loaded.kit},
            **{"seats": self.seats, "events": events},
            **{"notes": list(map(vars, self.notes)), "remarks": list(self.remarks)},
            **{"win_chances": chances, "dice": panels.dice(self.states)},
            "swings": win_chances.swings(chances["series"] or [], events),
        }

    def step(self, number: int, seat: str | None) -> Json:
        seats = [f"p{n + 1}" for n in range(self.loaded.game.players)]
        if not 0 <= number < len(self.states):
            last = len(self.states) - 1
            raise Refusal("not_found", f"The moves are 0 to {last}, and there is no {number}.")
        if seat and seat not in seats:
            raise Refusal("not_found", f'The seats are {", ".join(seats)}, not "{seat[:40]}".')
        state, heat = self.states[number], self.loaded.heat
        view = state.view(seats.index(seat) if seat else None)
        return {"number": number, **drawing(view, None, True), "heat": heat and heat.of(state)}


def _remarks(replica: Replica) -> list[str]:
    table, setup = replica.table, replica.setup
    found = [replica.remark] if replica.remark else []
    if table.difference and (later := differences.in_words(table.difference.later)):
        found.append(f"From there: {later}.")
    elif table.closed:
        found.append("the host ended this game early")
    stand_ins = Counter((made.seat, made.bot) for made in table.history.moves if made.bot)
    return found + [
        f"{bot} made {many(count, 'move')} for {table.names[seat]}."
        for (seat, bot), count in stand_ins.items()
        if bot != setup.bots[seat]
    ]


def record_of(replica: Replica) -> bytes:
    table, setup, stream = replica.table, replica.setup, io.BytesIO()
    history, specs = table.history, [f"bot:{bot}" if bot else "human" for bot in setup.bots]
    writer = Writer.begin(
        stream, history.opening, setup.seed, specs, position=setup.position, people=table.names
    )
    if replica.remark:  # its values are today's, which must not pass for those that were played
        writer.note(1, "observer", f"From Kibitz: {replica.remark}")
    for number in range(1, len(history.moves) + 2):
        for note in table.notes:
            if note.number == number:
                writer.note(number, note.seat, note.text)
        for made in history.moves[number - 1 : number]:
            spec = RANDOM.plays if made.bot == RANDOM.name else f"bot:{made.bot}"
            if made.bot and spec != specs[made.seat]:
                specs[made.seat] = spec
                now = {"fingerprint": history.state.game.fingerprint, "seats": specs}
                stream.write(f"{encode({'type': 'resume', 'number': number, **now})}\n".encode())
            writer.move(made.after, f"p{made.seat + 1}", made.answers, 0)
    if history.state.over:
        writer.end(history.state)
    return _without_folders(stream.getvalue())


def _without_folders(record: bytes) -> bytes:
    """Where the host keeps things is private, and replay also looks for a file by its name."""
    first, _, rest = record.partition(b"\n")
    header = json.loads(first)
    if not (file := Path(header["file"] or "")).is_absolute():
        return record
    return json.dumps({**header, "file": file.name}, separators=(",", ":")).encode() + b"\n" + rest
