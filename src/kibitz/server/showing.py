"""Whether a move used chance or showed something hidden, and so can never be taken back.

Everybody is told whether an undo is possible, so this goes only by what everybody saw.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from kibitz.engine.contents import Contents
from kibitz.engine.game import Game
from kibitz.engine.guests.positions import GuestState
from kibitz.engine.state import State
from kibitz.errors import KibitzError
from kibitz.lowering.log import CAPACITY, Entry
from kibitz.lowering.places import BOX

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
    if game._cx.secrecy.announces:
        return PERHAPS
    if _secrets_decided(before, answers, after):
        return SECRET
    # Even the usual outcome of a look tells something. After a hidden choice, whether there was a
    # look could give that choice away.
    is_hidden = _public_text(after) != after.last_move
    peeking = game._cx.secrecy.peeking
    taken = {game._notation.actions[e[1]].name for e in entries if e[0] == Entry.ACTION}
    return PERHAPS if _looked(after) or (is_hidden and peeking & (taken or peeking)) else None


def uses_of_chance(game: Game, block: bytes) -> dict[str, bytes]:
    counters = game._cx.chance._uses
    return {name: game._native.read(block, array).tobytes() for name, array in counters.items()}


def _shows(game: Game, entry: tuple[int, ...]) -> bool:
    places = game._cx.places

    def seers(place: int) -> int:
        if place < 0 or (place == BOX == entry[2] and not places.boxed_unseen >> entry[1] & 1):
            return places.everyone  # a cell is negative
        return places.spots[place].seers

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


def _public_text(state: State) -> str:
    return state.game._notation.spell(state._history.entries, state.game.players).text


def _in_plain_sight(state: State) -> object:
    game, entries = state.game, state._history.entries
    table = game._native.function("view_key")(state._block, game.players)
    routes = sorted(entry[2:4] for entry in entries if entry[0] == Entry.MOVE)
    variables = Contents(game, state._block, game.players).variables()
    return table, variables, state.returns, routes, _looked(state)


def _looked(state: State) -> bool:
    return any(entry[0] == Entry.LOOK for entry in state._history.entries)
