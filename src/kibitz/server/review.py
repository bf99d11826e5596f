"""Looking back over a game: a finished table's, or an uploaded record's."""

from __future__ import annotations

import io
import json
from collections import Counter
from pathlib import Path

from kibitz.playtest.record import Writer
from kibitz.plurals import many
from kibitz.server import differences, panels
from kibitz.server.bot_seats import RANDOM
from kibitz.server.frames import drawing, seat_list, seats_at
from kibitz.server.refusals import Refusal, encode
from kibitz.server.replica import Replica
from kibitz.server.uploads import Upload


def summary(held: Replica | Upload) -> str:
    """The review's page as JSON: every move, the notes, the win chances and the dice."""
    loaded, states = held.loaded, held.states
    if isinstance(held, Replica):
        game_id, seats = held.setup.game, seats_at(held)
        notes, remarks = held.table.notes, _remarks(held)
    else:
        specs = held.record.latest["seats"]
        bots = [None if spec == "human" else spec.removeprefix("bot:")[:200] for spec in specs]
        game_id, seats = held.game_id, seat_list(loaded.game, held.names, bots)
        notes, remarks = tuple(held.notes), held.remarks
    # Each move is told as its own seat saw it, which is in full.
    told = [states[-1].view(seat).events for seat in range(loaded.game.players)]
    events = [{"number": 0, **states[-1].view(None).events[0]}]
    events += [{"number": n, **told[s.seat or 0][n]} for n, s in enumerate(states[:-1], 1)]
    chances = loaded.win_chances.panel(states, held.known_chances)
    found = {
        **{"game": {"id": game_id, **loaded.describe()}, "kit": loaded.kit, "seats": seats},
        **{"events": events, "notes": list(map(vars, notes)), "remarks": remarks},
        **{"win_chances": chances, "dice": panels.dice(states)},
    }
    return encode(found)


def step(number: int, seat: str | None, instead: str | None, held: Replica | Upload) -> str:
    """The table after that many moves as JSON, as a seat or a spectator saw it.

    With `instead`, that move is made in place of the last of them.
    """
    states, seats = held.states, [f"p{n + 1}" for n in range(held.loaded.game.players)]
    if not 0 <= number < len(states):
        last = len(states) - 1
        raise Refusal("not_found", f"The moves are 0 to {last}, and there is no {number}.")
    if seat and seat not in seats:
        raise Refusal("not_found", f'The seats are {", ".join(seats)}, not "{seat[:40]}".')
    state, heat = states[number], held.loaded.heat
    if instead is not None:
        if not number:
            raise Refusal("not_found", "The set-up is no move, so none can take its place.")
        state = states[number - 1].play(instead)
    view = state.view(seats.index(seat) if seat else None)
    return encode({"number": number, **drawing(view, None, True), "heat": heat and heat.of(state)})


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
                writer.resume(number, history.state.game, specs)
            writer.move(made.after, f"p{made.seat + 1}", made.answers, 0)
    if history.state.over:
        writer.end(history.state)
    return _without_folders(stream.getvalue())


def _without_folders(record: bytes) -> bytes:
    """The record with only its rules file's name, since the host's folders are private."""
    first, _, rest = record.partition(b"\n")
    header = json.loads(first)
    if not (file := Path(header["file"] or "")).is_absolute():
        return record
    return json.dumps({**header, "file": file.name}, separators=(",", ":")).encode() + b"\n" + rest
