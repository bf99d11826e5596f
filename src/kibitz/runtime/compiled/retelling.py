"""Replays a game's moves in its narrated build, and cuts each into passages for an observer."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kibitz.errors import RulesError
from kibitz.runtime.compiled import own_words
from kibitz.runtime.compiled.history import History, Origin, Replayed
from kibitz.runtime.compiled.score_sheet import score_sheet
from kibitz.runtime.events import (
    Announced,
    Committed,
    Event,
    Events,
    LineEnded,
    Moment,
    Moved,
    Narrated,
    RoundEnded,
    Said,
    Stated,
    Unsealed,
)
from kibitz.runtime.passages import Cause, Passage, Score, Standing

if TYPE_CHECKING:
    from kibitz.runtime.compiled.game import CompiledGame
    from kibitz.runtime.compiled.state import CompiledState

_SCORED = (None, Cause.TURN_END, Cause.ROUND_END, Cause.RESET)  # and not at every step


@dataclass(frozen=True)
class _Stretch:
    """A passage with its secrets."""

    events: Events
    block: bytes | None  # as it ends; None if there was no room for another copy
    moment: Moment | None
    ended_round: tuple[str, int] | None = None


def passages(state: CompiledState, observer: int) -> list[Passage]:
    """The last move's passages. One that cannot be replayed, as in a sample, has only events."""
    game, move = state.game.narrated, state.past
    start = _start_of(game, move, state.origin)
    if start is None or not (stretches := _replay(game, move, start)):
        game, stretches = state.game, [_Stretch(move.events, state.settled, None)]
        start = Replayed(state.settled, Counter())
    whole = tuple(event for stretch in stretches for event in stretch.events)
    found, before, events = [], _standing(game, start.block, observer), list[Event]()
    for stretch in stretches:
        events += _seen(game, stretch.events, whole, observer)
        moment = stretch.moment
        if stretch.block and (moment is None or moment.is_known_to(observer)):
            cause = moment.cause if moment else None
            after = _standing(game, stretch.block, observer, is_scored=cause in _SCORED)
            found.append(Passage(tuple(events), before, after, cause, stretch.ended_round))
            before, events = after, []
    return found


def _start_of(game: CompiledGame, move: History, origin: Origin) -> Replayed | None:
    """Where the narrated build stands before this move."""
    if origin.seed is None:
        return None
    earlier, latest = [], move.before
    while latest is not None and latest.replayed is None:
        earlier.append(latest)
        latest = latest.before
    if latest is None:
        start: Replayed | None = Replayed(game.set_up(origin.seed, origin.position), Counter())
    else:
        start = latest.replayed
    for each in reversed(earlier):
        start = each.replayed if start and _replay(game, each, start) else None
    return start


def _replay(game: CompiledGame, move: History, start: Replayed) -> list[_Stretch]:
    """Make the move again, and note on it where that leads. Gives nothing if it fails."""
    native, block, rounds = game.entry_points, start.block, start.rounds.copy()
    found, events = list[_Stretch](), list[Event]()
    if move.seat is not None and native.seat(block) != move.seat:
        return []
    # Where the rules name no rounds, one ends whenever all the pieces are put back.
    ends_at_reset = move.seat is not None and not game.schema.rounds
    for answer in move.answers:
        block, code, logged, copies = native.narrated(block, answer)
        if code < 0:
            return []
        for event in logged:
            if not isinstance(event, Moment):
                events.append(event)
                continue
            name = events[-1].name if events and isinstance(events[-1], RoundEnded) else ""
            if event.cause is Cause.RESET and ends_at_reset:
                name, ends_at_reset = "round", False
            rounds[name] += 1
            copy = copies[event.copy] if event.copy >= 0 else None
            found.append(
                _Stretch(tuple(events), copy, event, (name, rounds[name]) if name else None)
            )
            events = []
    move.replayed = Replayed(block, rounds)
    return [*found, _Stretch(tuple(events), block, None)]


def _standing(
    game: CompiledGame, block: bytes, observer: int, *, is_scored: bool = True
) -> Standing:
    scores: list[Score] = []
    with contextlib.suppress(RulesError):  # a score need make sense only between moves
        scores = score_sheet(game, block, observer) if game.has_scores and is_scored else []
    return Standing(game.contents(block, observer), scores)


def _seen(game: CompiledGame, events: Events, whole: Events, observer: int) -> Iterator[Event]:
    """The events that the observer knows of, with announcements and the file's lines in words."""
    words: list[Said] = []
    told = (each for each in events if not isinstance(each, Committed))
    known = (each for each in told if isinstance(each, Moved | Said) or each.is_known_to(observer))
    for kind, run in itertools.groupby(known, type):
        if kind in (Announced, Unsealed):
            yield from map(Stated, game.notation.told_of(kind, list(run), whole, observer))
            continue
        for event in run:
            if isinstance(event, Said):
                words.append(event)
            elif isinstance(event, LineEnded):
                text = own_words.filled_in(event.line, words, game.notation, observer)
                yield Narrated(text, game.rules.story.is_ending(event.line))
            else:
                yield event
