"""Turning the entries that machine code logs into events."""

from __future__ import annotations

from kibitz.lowering.log import Entry
from kibitz.lowering.mentions import SOURCES
from kibitz.lowering.moments import Cause
from kibitz.runtime import events
from kibitz.schema import Schema

_BARE = {
    **{Entry.STOP: events.Committed(), Entry.SEALED: events.Sealed(), Entry.RESET: events.Reset()},
    **{Entry.TURN: events.TurnBegan(), Entry.LOOK: events.Looked()},
}


def decoded(schema: Schema, kind: int, a: int, b: int, c: int, d: int) -> events.Event:
    match kind:
        case Entry.MOVE:
            return events.Moved(a, schema.locations[b], schema.locations[c], d)
        case Entry.WORD:
            return events.Said(schema.mentions[a], b, c, *divmod(d, SOURCES))
        case Entry.ACTION:
            return events.ActionTaken(list(schema.rules.actions.values())[a])
        case Entry.UNSEALED:
            return events.Unsealed(schema.mentions[a], b, c, d)
        case Entry.SHOW:
            return events.Shown(a, schema.spots[b], c)
        case Entry.SHUFFLE:
            return events.Shuffled(schema.spots[a])
        case Entry.ROLL:
            return events.Rolled(a, b, None if c < 0 else c)
        case Entry.ABILITY:
            return events.AbilityUsed(a, None if b < 0 else b, c, d)
        case Entry.ROUND_BEGAN:
            return events.RoundBegan(schema.rounds[a])
        case Entry.ROUND_ENDED:
            return events.RoundEnded(schema.rounds[a])
        case Entry.TOLD if schema.mentions[a].variable:
            return events.Announced(schema.mentions[a], b, c, None, d)
        case Entry.TOLD:
            return events.Announced(schema.mentions[a], b, c, None if d < 0 else d)
        case Entry.FACT_LOST:
            return events.FactLost(schema.steps[a])
        case Entry.MOMENT:
            return events.Moment(Cause(a), b, c)
        case Entry.NARRATED:
            return events.LineEnded(schema.rules.story.every_line[a], b)
        case Entry.LINE_FAILED:
            return events.LineFailed(schema.rules.story.every_line[a])
        case Entry.DECIDED:
            return events.Decided(schema.mentions[a].about, bool(b), None if c < 0 else c)
        case Entry.STEP:
            return events.StepRan(schema.steps[a])
    return _BARE[Entry(kind)]
