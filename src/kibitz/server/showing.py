"""Whether a move used chance or showed something hidden, and so can never be taken back.

Everybody is told whether an undo is possible, so this goes only by what everybody saw.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

from kibitz.engine.game import Game
from kibitz.engine.guests.positions import GuestState
from kibitz.engine.state import State
from kibitz.errors import KibitzError
from kibitz.language.model import Rules
from kibitz.language.syntax import Call, within
from kibitz.lowering.log import CAPACITY, Entry

CHANCE, SECRET, PERHAPS = "used chance", "showed something hidden", "may have shown a secret"
_WORLDS = 16


def what_it_showed(before: State, answers: Sequence[int], after: State) -> str | None:
    game = before.game
    if isinstance(before, GuestState) and isinstance(after, GuestState):
        if before._moment.word != after._moment.word:
            return CHANCE
        return PERHAPS if game.has_secrets else None
    if uses_of_chance(game, before._block) != uses_of_chance(game, after._block):
        return CHANCE
    if not game.has_secrets:
        return None
    entries = after._history.entries
    if len(entries) >= CAPACITY or any(_shows(game, entry) for entry in entries):
        return SECRET
    if _announces(game._rules):
        return PERHAPS
    return SECRET if _secrets_decided(before, answers, after) else None


def uses_of_chance(game: Game, block: bytes) -> dict[str, bytes]:
    counters = game._cx.chance._uses
    return {name: game._native.read(block, array).tobytes() for name, array in counters.items()}


def _shows(game: Game, entry: tuple[int, ...]) -> bool:
    places = game._cx.places

    def seers(place: int) -> int:
        return places.everyone if place < 0 else places.spots[place].seers  # a cell is negative

    if entry[0] == Entry.MOVE:
        source = entry[2]
        if source >= 0 and places.spots[source].secret_bit:
            # Taking from a face-down pile also uncovers the back of the next piece.
            if places.spots[source].container.ordered and any(game._notation.backs):
                return True
        return bool(seers(entry[3]) & ~seers(source))
    if entry[0] == Entry.SHOW:
        return bool(entry[3] & ~seers(entry[2]))
    return entry[0] in (Entry.SEALED, Entry.UNSEALED)


def _secrets_decided(before: State, answers: Sequence[int], after: State) -> bool:
    """A rule may branch on a hidden piece. If so, the move goes otherwise in some other deal."""
    game = before.game
    if game._notation.spell(after._history.entries, game.players).text != after.last_move:
        return False  # which deals allow a hidden choice would itself give that choice away
    public, seen = before.view(None), _in_plain_sight(after)
    for seed in range(_WORLDS):
        try:
            world = public.sample(seed)
            for answer in answers:
                world = world.answer(answer)
        except KibitzError:
            continue
        if _in_plain_sight(world) != seen:
            return True
    return False


def _in_plain_sight(state: State) -> object:
    game, read = state.game, state.game._native.read
    variables = [game._cx.variables.arrays[each] for each in game._rules.variables.values()]
    counts = [entry[2:4] for entry in state._history.entries if entry[0] == Entry.MOVE]
    held = [read(state._block, array).tobytes() for array in variables]
    return state.seat, state._number("question"), sorted(counts), held


@functools.lru_cache(32)
def _announces(rules: Rules) -> bool:
    """Whether the rules call `reveal(value)`, which leaves no trace in a move's log."""
    effects = [kind.effects for kind in rules.catalog.kinds]
    parts = rules.definitions, rules.procedures, rules.actions, rules.flow, effects
    return any(isinstance(each, Call) and each.name == "reveal" for each in within(parts))
