"""Writing a table's game as a record."""

from __future__ import annotations

import io
import json
from pathlib import Path

from kibitz.playtest.record import Writer
from kibitz.server.bot_seats import RANDOM
from kibitz.server.replica import Replica


def record_of(replica: Replica) -> bytes:
    table, setup, stream = replica.table, replica.setup, io.BytesIO()
    history, game = table.history, replica.loaded.game
    bots, people = table.seated_for(1)
    specs = list(map(_spec, bots))
    writer = Writer.begin(
        stream,
        history.opening,
        setup.seed,
        specs,
        position=setup.position,
        people=people,
        time=setup.created,
        has_resignations=bool(table.resignations),
    )
    if replica.remark:  # its values are today's, which must not pass for those that were played
        writer.note(1, "observer", f"From Kibitz: {replica.remark}")
    for number in range(len(history.moves) + 2):
        for note in table.notes:
            if note.number == number:
                writer.note(**note.to_json())
        for seat, after in table.resignations:
            if after + 1 == number:
                writer.resign(number, seat)
        if not number:
            continue
        before, (bots_before, people_before) = list(specs), (bots, people)
        bots, people = table.seated_for(number)
        for seat, bot in enumerate(bots):
            if (bot, people[seat]) != (bots_before[seat], people_before[seat]):
                specs[seat] = _spec(bot)
        made = history.moves[number - 1] if number <= len(history.moves) else None
        if made:
            specs[made.seat] = _spec(made.bot or bots[made.seat])
        if (specs, people) != (before, people_before):
            writer.resume(number, game, specs, people if people != people_before else ())
        if made:
            writer.move(made.after, f"p{made.seat + 1}", made.answers, 0, time=made.time)
    if table.status == "over":
        writer.end(history.state)
    return _without_folders(stream.getvalue())


def _spec(bot: str | None) -> str:
    return "human" if bot is None else RANDOM.plays if bot == RANDOM.name else f"bot:{bot}"


def _without_folders(record: bytes) -> bytes:
    """The record with only its rules file's name, since the host's folders are private."""
    first, _, rest = record.partition(b"\n")
    header = json.loads(first)
    if not (file := Path(header["file"] or "")).is_absolute():
        return record
    return json.dumps({**header, "file": file.name}, separators=(",", ":")).encode() + b"\n" + rest
