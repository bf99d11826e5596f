"""Whether a move used chance or showed something hidden, and so can never be taken back.

Everybody is told whether an undo is possible, so this goes only by what everybody saw.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kibitz.errors import KibitzError
from kibitz.runtime.events import (
    ActionTaken,
    Announced,
    Event,
    Looked,
    Moved,
    Overflowed,
    Sealed,
    Shown,
    Unsealed,
)
from kibitz.runtime.positions import Disclosure, State
from kibitz.schema import Schema

if TYPE_CHECKING:
    from kibitz.runtime.compiled.state import CompiledState

_WORLDS = 16


def of_move(
    before: CompiledState, answers: Sequence[int], after: CompiledState
) -> Disclosure | None:
    game, schema, events = before.game, before.game.schema, after.last_events
    if game.chance_used(before.block, after.block):
        return Disclosure.CHANCE
    if not game.has_secrets:
        return None
    if any(_shows(schema, event) for event in events):
        return Disclosure.SECRET
    if schema.announces_secrets:
        return Disclosure.PERHAPS
    if _secrets_decided(before, answers, after):
        return Disclosure.SECRET
    # Even the usual outcome of a look tells something. After a hidden choice, whether there was a
    # look could give that choice away.
    is_hidden, peeking = _public_text(after) != after.last_move, schema.peeking_actions
    taken = {event.action.name for event in events if isinstance(event, ActionTaken)}
    may_have_looked = is_hidden and peeking & (taken or peeking)
    return Disclosure.PERHAPS if _looked(after) or may_have_looked else None


def _shows(schema: Schema, event: Event) -> bool:
    if isinstance(event, Moved):
        source, everyone = event.source.spot, (2 << schema.rules.players) - 1
        # Taking from a face-down pile also uncovers the back of the next piece.
        if source.secret_bit and source.container.ordered and _has_backs(schema):
            return True
        was_known = source.is_box and not schema.boxed_unseen >> event.piece & 1
        if event.source.spot.is_face_down or event.destination.spot.is_face_down:
            is_own = source.seers and event.destination.spot.is_face_down
            return source is not event.destination.spot and not (was_known or is_own)
        if was_known or event.source.cell is not None:
            return False
        seers = event.destination.spot.seers if event.destination.cell is None else everyone
        return bool(seers & ~source.seers)
    if isinstance(event, Shown):
        was_known = event.spot.is_box and not schema.boxed_unseen >> event.piece & 1
        return not was_known and bool(event.seers & ~event.spot.seers)
    if isinstance(event, Announced):  # that a private one was made may itself be a secret
        return event.is_known_to(schema.rules.players)
    return isinstance(event, Sealed | Unsealed | Overflowed)


def _has_backs(schema: Schema) -> bool:
    return any(schema.backs[group.kind.name] for group in schema.rules.catalog.groups)


def _secrets_decided(before: CompiledState, answers: Sequence[int], after: CompiledState) -> bool:
    """Whether a rule branched on a hidden piece, so that the move goes otherwise in some deal."""
    public, said, seen = before.view(None), _public_text(after), _in_plain_sight(after)
    for seed in range(_WORLDS):
        with contextlib.suppress(KibitzError):
            world = public.sample(seed)
            for answer in answers:
                world = world.answer(_alike(world, answer, seed, said != after.last_move))
            if not world.mid_move and _public_text(world) == said:
                if _in_plain_sight(world) != seen:
                    return True
    return False


def _alike(world: State, answer: int, seed: int, is_hidden: bool) -> int:
    """The answer, or any other to the same choice if the others could not tell which it was."""
    names = world.game.answer_names
    choice = names[answer].partition(":")[0]
    same = [each for each in world.answers() if names[each].partition(":")[0] == choice]
    return same[seed % len(same)] if is_hidden and same and ":" in names[answer] else answer


def _public_text(state: CompiledState) -> str:
    return state.game.notation.spell(state.last_events, state.game.players).text


def _in_plain_sight(state: CompiledState) -> object:
    game, moved = state.game, (each for each in state.last_events if isinstance(each, Moved))
    table = game.entry_points.function("view_key")(state.block, game.players)
    routes = Counter((each.source, each.destination) for each in moved)
    variables = game.contents(state.block, game.players).variables()
    return table, variables, state.returns, routes, _looked(state)


def _looked(state: State) -> bool:
    return any(isinstance(event, Looked) for event in state.last_events)
