"""General tests of hidden information: that secrets stay secret, and that samples are fair.

Each takes a state and a source of random numbers, and raises a RulesError on a fault.
"""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from kibitz.bitsets import mask_of, members_of
from kibitz.errors import RulesError
from kibitz.runtime.checks.soundness import fault, some_lines, stray_piece
from kibitz.runtime.compiled.game import CompiledGame
from kibitz.runtime.compiled.state import CompiledState
from kibitz.runtime.entry_points import Sealing
from kibitz.runtime.events import Moved, Shown

_SAMPLES = 200  # if so many are all alike where two worlds are possible, it is not bad luck
_MOVES_COMPARED = 20
_TRIES_TO_MIMIC = 4


def secrets(state: CompiledState, rng: Random) -> None:
    """Two games that differ only in what an observer cannot know look the same to it."""
    for seat in _observers(state.game):
        twin = state.view(seat).sample(rng.getrandbits(63))
        if leak := _tells_apart(state, twin, seat):
            raise fault(state, f"a secret reaches {_name(seat)} through {leak}")
        if state.game.has_secrets and not state.over:
            _step_together(state, twin, seat, rng)


def sampling(state: CompiledState, rng: Random) -> None:
    """A sample has every piece, the truth is among the possible, and samples vary if they can."""
    for seat in _observers(state.game):
        view, whose = state.view(seat), f"{_name(seat)}'s view"
        if stray := stray_piece(view.sample(rng.getrandbits(63))):
            raise fault(state, f"in a sample of {whose}, {stray}")
        if not state.game.schema.hides_pieces:
            continue
        guessed = _guessed(state.game, _shown_block(state, seat), view.observer_index)
        if isinstance(guessed, str):
            raise fault(state, f"{whose} rules out where {guessed} really is")
        if state.game.schema.keeps_facts:
            contents = state.game.contents(_shown_block(state, seat), view.observer_index)
            for piece in guessed:
                kind = state.game.rules.catalog.group(piece).kind
                if kind not in contents.may_be(piece, view.observer_index):
                    raise fault(state, f"{whose} rules out where {kind.name} really is")
        elif _could_vary(state.game, guessed):
            worlds = (view.sample(rng.getrandbits(63)).to_json() for _ in range(_SAMPLES))
            first = next(worlds)
            if all(world == first for world in worlds):
                raise fault(state, f"samples of {whose} are all alike, though others would fit")


def _observers(game: CompiledGame) -> list[int | None]:
    return [*range(game.players), None]


def _name(seat: int | None) -> str:
    return "a spectator" if seat is None else f"p{seat + 1}"


def _shown_block(state: CompiledState, seat: int | None) -> bytes:
    """The block that a seat is shown. Only the one making a move sees it half made."""
    return state.block if seat == state.seat else state.settled


def _tells_apart(one: CompiledState, other: CompiledState, seat: int | None) -> str | None:
    pairs = zip(_signs(one, seat), _signs(other, seat), strict=False)
    return next((name for (name, mine), (_, theirs) in pairs if mine != theirs), None)


def _signs(state: CompiledState, seat: int | None) -> Iterator[tuple[str, Any]]:
    """All that an observer, or a bot in its seat, is ever given."""
    native, view, block = state.game.entry_points, state.view(seat), _shown_block(state, seat)
    yield "who is asked", view.seat
    if seat is not None and seat == state.seat:
        yield "its legal answers", state.answers()
        yield "its moves", [line.spelling.text for line in some_lines(state, _MOVES_COMPARED)]
    yield from ((f'the "{key}" of its view', value) for key, value in view.to_json().items())
    yield "its scores", native.scores(block, view.observer_index)
    yield "the bytes of its view", view.block
    yield "the key of its view", native.function("view_key")(block, view.observer_index)
    if seat is not None:
        features = (ctypes.c_int32 * max(1, len(native.features())))()
        native.checked(native.function("encode")(block, seat, features))
        yield "a learner's features", bytes(features)


def _step_together(
    state: CompiledState, twin: CompiledState, seat: int | None, rng: Random
) -> None:
    """Check that where a move looks the same in both games, so does what follows it."""
    game = state.game
    if state.mid_move and seat != state.seat:
        return
    block = bytearray(twin.block)
    game.storage.seed.of(block)[0] = game.storage.seed.of(state.block)[0]
    twin = twin.altered(block)
    after, answers = _whole_move(state, (), rng)
    for _ in range(1 if seat == state.seat else _TRIES_TO_MIMIC):
        try:
            mimic, same = _whole_move(twin, answers, rng)
        except RulesError:
            return  # a sampled world need not be one that play can reach
        if seat == state.seat and same != answers:
            raise fault(state, f"a secret reaches {_name(seat)} through its answers within a move")
        if _looks_the_same(state, after, mimic, seat):
            if leak := _tells_apart(after, mimic, seat):
                message = (
                    f'after "{after.last_move}", a secret reaches {_name(seat)} through {leak}'
                )
                raise fault(state, message)
            return
        answers = ()


def _whole_move(
    state: CompiledState, wanted: Sequence[int], rng: Random
) -> tuple[CompiledState, tuple[int, ...]]:
    """Make a move by the wanted answers where they are legal, and otherwise at random."""
    given: list[int] = []
    while not given or state.mid_move:
        legal, wish = state.answers(), wanted[len(given) : len(given) + 1]
        given.append(wish[0] if wish and wish[0] in legal else rng.choice(legal))
        state = state.answer(given[-1])
    return state, tuple(given)


def _looks_the_same(
    before: CompiledState, after: CompiledState, mimic: CompiledState, seat: int | None
) -> bool:
    game, one, other = before.game, after.view(seat), mimic.view(seat)
    if one.over or other.over or one.events[-1] != other.events[-1]:
        return False
    if _differ_in_plain_sight(after, mimic, one.observer_index):
        return False
    if before.sealing != Sealing.OPEN or game.schema.announces_secrets:
        # Such a value is shown without an event, by what it does to the table and the flow.
        shown = game.storage.frame.stop
        return one.block[:shown] == other.block[:shown]
    return True


def _differ_in_plain_sight(one: CompiledState, other: CompiledState, observer: int) -> bool:
    """Whether two moves showed the same kinds, but in another order or with other owners.

    Events leave both of those out.
    """
    layouts = [sorted(_laid_out(state, observer)) for state in (one, other)]
    faces = [[each[:2] for each in layout] for layout in layouts]
    return faces[0] == faces[1] and layouts[0] != layouts[1]


def _laid_out(state: CompiledState, observer: int) -> Iterator[tuple[int, str, int, int]]:
    """Each piece's place, face, position and owner. Only those that the move showed are face up."""
    schema, contents = state.game.schema, state.game.contents(state.block, observer)
    told = (event for event in state.last_events if isinstance(event, Moved | Shown))
    shown = contents.known & mask_of(event.piece for event in told if event.is_known_to(observer))
    for spot in schema.spots:
        for position, piece in enumerate(contents.pieces_in(spot)):
            group, position = schema.rules.catalog.group(piece), position * spot.container.ordered
            owner = -1 if group.owner is None else group.owner
            if spot.is_face_down:
                position = contents.location(piece).cell or 0
            if shown >> piece & 1:
                yield spot.id, group.kind.name, position, owner
            else:
                back = schema.backs[group.kind.name]
                yield spot.id, back, position, owner if spot.is_face_down else -1


def _guessed(game: CompiledGame, block: bytes, observer: int) -> dict[int, tuple[int, int]] | str:
    """Each unknown piece's true place and a guess of its own that fits; or a kind with none."""
    catalog, contents = game.rules.catalog, game.contents(block, observer)
    where, guesses = game.storage.where.of(block), game.storage.guesses.of(block)
    found: dict[int, tuple[int, int]] = {}
    for group in catalog.groups:
        unknown = list(members_of(group.mask & ~contents.known))
        sets = [each for p in group.pieces if (each := guesses[observer * catalog.size + p])]
        bits = [game.schema.spots[where[piece]].secret_bit for piece in unknown]
        holders = _matching(bits, sets)
        if holders is None:
            return group.kind.name
        found |= {unknown[n]: (where[unknown[n]], sets[slot]) for slot, n in holders.items()}
    return found


def _matching(bits: Sequence[int], sets: Sequence[int]) -> dict[int, int] | None:
    """For each set, the index of a different bit that is in it."""
    holders: dict[int, int] = {}

    def seat(index: int, tried: set[int]) -> bool:
        fitting = [slot for slot, members in enumerate(sets) if members & bits[index]]
        for slot in sorted(fitting, key=holders.__contains__):
            if slot not in tried:
                tried.add(slot)
                if slot not in holders or seat(holders[slot], tried):
                    holders[slot] = index
                    return True
        return False

    whole = len(bits) == len(sets) and all(seat(index, set()) for index in range(len(bits)))
    return holders if whole else None


def _could_vary(game: CompiledGame, guessed: dict[int, tuple[int, int]]) -> bool:
    """Whether two unlike pieces could have changed places unnoticed."""
    spots, catalog = game.schema.spots, game.rules.catalog
    cases = {
        (catalog.group(p).kind, spots[place].id, guess) for p, (place, guess) in guessed.items()
    }
    return any(
        kind is not other
        and game.schema.backs[kind.name] == game.schema.backs[other.name]
        and (here != there or spots[here].container.ordered)
        and guess & spots[there].secret_bit
        and others_guess & spots[here].secret_bit
        for (kind, here, guess), (other, there, others_guess) in itertools.combinations(cases, 2)
    )
