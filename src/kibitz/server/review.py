"""Looking back over a game: a finished table's, or an uploaded record's."""

from __future__ import annotations

from collections import Counter

from kibitz.plurals import many
from kibitz.server import differences, panels, story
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
        seats = seat_list(loaded.game, held.names, bots, resigned=held.record.resigned)
        game_id = held.game_id
        notes, remarks = tuple(held.notes), held.remarks
    # Each move is told as its own seat saw it, which is in full.
    told = [states[-1].view(seat).events for seat in range(loaded.game.players)]
    events = [{"number": 0, **states[-1].view(None).events[0]}]
    events += [{"number": n, **told[s.seat or 0][n]} for n, s in enumerate(states[:-1], 1)]
    events = [
        story.of_event(states, e, states[n - 1].seat if n else None) for n, e in enumerate(events)
    ]
    chances = loaded.win_chances.panel(states, held.known_chances)
    found = {
        **{"game": {"id": game_id, **loaded.describe()}, "kit": loaded.kit, "seats": seats},
        **{"events": events, "notes": [note.to_json() for note in notes], "remarks": remarks},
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
    drawn = drawing(view, None, True)
    if state is states[-1]:
        drawn["view"] |= held.table.result if isinstance(held, Replica) else held.result
    return encode({"number": number, **drawn, "heat": heat and heat.of(state)})


def _remarks(replica: Replica) -> list[str]:
    table = replica.table
    found = [replica.remark] if replica.remark else []
    if table.difference and (later := differences.in_words(table.difference.later)):
        found.append(f"From there: {later}.")
    elif table.closed:
        found.append("the host ended this game early")
    found += [
        f"{each.name} had seat {each.seat + 1} until move {each.after}." for each in table.handovers
    ]
    found += [f"{table.names[seat]} resigned after move {n}." for seat, n in table.resignations]
    stand_ins: Counter[tuple[str, str]] = Counter()
    for number, made in enumerate(table.history.moves, 1):
        bots, names = table.seated_for(number)
        if made.bot and made.bot != bots[made.seat]:
            stand_ins[made.bot, names[made.seat]] += 1
    return found + [
        f"{bot} made {many(count, 'move')} for {name}." for (bot, name), count in stand_ins.items()
    ]
