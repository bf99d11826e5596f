"""Random games of the whole shelf at every player count, checked after every answer."""

import argparse
import sys
import time
from typing import NamedTuple

import numba
import numpy as np

import kibitz
from kibitz.search.intrinsics import call, int32_at, int64_at, scramble

FEWEST, MOST = 20_000, 250_000  # games of each title
ANSWERS = 10_000_000  # that a title gets, within those bounds
GUARD, UNTOUCHED = 64, 0xA5  # bytes on each side of the state

FAULTS = (
    "none",
    "the legal answers are not a rising list of the game's answers",
    "a piece is not in exactly one place that can hold it",
    "an invariant does not hold",
    "a seat's sample changes its view or loses a piece",
    "a return is out of range",
    "memory beside the state was written",
)
_, MASK, PIECES, INVARIANT, SAMPLE, RETURNS, MEMORY = range(len(FAULTS))


class Field(NamedTuple):
    """An array of small whole numbers in the state."""

    start: int
    width: int
    signed: bool
    length: int


class Rules(NamedTuple):
    setup: int
    answer: int
    legal: int
    invariant: int
    sample: int
    view_key: int
    players: int
    invariants: int
    answers: int
    win: int
    seat_at: int
    returns_at: int
    members_at: int
    unsettled: Field
    where: Field
    order: Field
    length: Field
    at: Field
    below: Field
    cell_of: Field
    exists: np.ndarray  # [piece]
    holds: np.ndarray  # [place, piece]
    list_start: np.ndarray  # [place]; -1 where there is no order
    boards: np.ndarray  # [place]: its first cell, how many it has, and whether they are stacks
    shaped: np.ndarray  # [piece]: whether it may cover several cells


def rules_of(game):
    native, store, spots = game.entry_points, game.storage, game.schema.spots
    catalog = game.rules.catalog

    def field(array):
        element = np.dtype(array.code)
        assert element.itemsize <= 2
        length = (array.stop - array.start) // element.itemsize
        return Field(array.start, element.itemsize, element.kind == "i", length)

    def flags(pieces):
        return [bool(pieces >> piece & 1) for piece in range(catalog.size)]

    def cells(spot):
        return (
            (spot.first_cell, len(spot.board.cells), spot.board.stacks) if spot.board else (0,) * 3
        )

    starts = store.order_starts
    return Rules(
        *map(native.address, Rules._fields[:6]),
        *(game.players, len(game.rules.invariants), len(game.answer_names), native.win_value),
        *(native.seat_at, native.returns_at, store.members.start),
        Field(native.unsettled_at, 2, True, 1),
        *map(field, (store.where, store.order, store.length, store.at, store.below, store.cell_of)),
        np.array(flags(catalog.everything)),
        np.array([flags(catalog.everything if spot.is_box else spot.holds) for spot in spots]),
        np.array([starts[spot.id] if spot.container.ordered else -1 for spot in spots]),
        np.array([cells(spot) for spot in spots]),
        np.array(flags(catalog.shaped)),
    )


@numba.njit(forceinline=True)
def item(state, field, index):
    at, bits = field.start + index * field.width, 8 * field.width
    value = np.int64(state[at]) + (np.int64(state[at + 1]) << 8 if field.width == 2 else 0)
    return value - (value >> bits - 1 << bits) * field.signed


@numba.njit
def conserved(state, rules):
    """Each piece's own note of its place agrees with the places' sets, lists and cells."""
    places, pieces = rules.holds.shape
    words = (pieces + 63) // 64
    sets, counts = np.zeros(places * words, np.int64), np.zeros(places, np.int64)
    for piece in range(pieces):
        if rules.exists[piece]:
            place = item(state, rules.where, piece)
            if not (0 <= place < places and rules.holds[place, piece]):
                return False
            sets[place * words + piece // 64] |= 1 << piece % 64
            counts[place] += 1
    for word in range(len(sets)):
        if sets[word] != int64_at(np.int64(state.ctypes.data) + rules.members_at + 8 * word):
            return False
    for place in range(places):
        start, (first, cells, stacks) = rules.list_start[place], rules.boards[place]
        if start < 0 and not cells:
            continue
        for slot in range(cells or item(state, rules.length, place)):
            piece = (
                item(state, rules.at, first + slot)
                if cells
                else item(state, rules.order, start + slot)
            )
            while piece >= 0:
                if piece >= pieces or item(state, rules.where, piece) != place:
                    return False
                if cells and item(state, rules.cell_of, piece) != slot:
                    if not rules.shaped[piece]:
                        return False
                    break
                word, bit = place * words + piece // 64, 1 << piece % 64
                if not sets[word] & bit:
                    return False
                sets[word] ^= bit
                counts[place] -= 1
                piece = item(state, rules.below, piece) if stacks else -1
        if counts[place]:
            return False
    return True


@numba.njit
def between_moves(state, rules, entropy):
    address, holds = np.int64(state.ctypes.data), np.zeros(1, np.int64)
    for invariant in range(rules.invariants):
        for seat in range(rules.players):
            code = call(rules.invariant, (address, invariant, seat, holds.ctypes.data))
            if code < 0:
                return code
            if not holds[0]:
                return INVARIANT
    if entropy % 16 == 0:
        world, observer = state.copy(), (entropy >> 4) % (rules.players + 1)
        code = call(rules.sample, (world.ctypes.data, observer, entropy))
        if code < 0:
            return code
        sampled = call(rules.view_key, (world.ctypes.data, observer))
        true = call(rules.view_key, (address, observer))
        if not conserved(world, rules) or sampled != true:
            return SAMPLE
    return 0


@numba.njit
def one_game(state, rules, seed, legal, totals):
    """A fault's number, or a failed rule's negative code. `totals` is answers and moves."""
    address, entropy = np.int64(state.ctypes.data), scramble(seed)
    code = call(rules.setup, (address, seed))
    code = code if code < 0 else call(rules.answer, (address, 0, 0))
    while code >= 0:
        entropy = scramble(entropy + 1)
        if not conserved(state, rules):
            return PIECES
        if not item(state, rules.unsettled, 0):
            fault = between_moves(state, rules, entropy)
            if fault:
                return fault
        if int32_at(address + rules.seat_at) < 0:
            for seat in range(rules.players):
                if abs(int64_at(address + rules.returns_at + 8 * seat)) > rules.win:
                    return RETURNS
            return 0
        count = call(rules.legal, (address, legal.ctypes.data))
        if count < 0:
            return count
        if not 0 < count <= len(legal) or legal[count - 1] >= rules.answers:
            return MASK
        for index in range(1, count):
            if legal[index - 1] >= legal[index]:
                return MASK
        code = call(rules.answer, (address, legal[(entropy >> 20) % count], 0))
        totals[0] += 1
        totals[1] += item(state, rules.unsettled, 0) == 0
    return code


@numba.njit
def many_games(memory, rules, first, games, legal, totals, cut_off_at):
    """Stops at the first fault, and gives it with its seed."""
    state = memory[GUARD:-GUARD]
    for seed in range(first, first + games):
        fault = one_game(state, rules, seed, legal, totals)
        if fault:
            return fault, seed
        totals[2] += state[cut_off_at]
        for at in range(GUARD):
            if memory[at] != UNTOUCHED or memory[-1 - at] != UNTOUCHED:
                return MEMORY, seed
    return 0, 0


def play(game, first, games):
    """Gives the counts of answers, of moves and of games that the move cap ended."""
    native, totals = game.entry_points, np.zeros(3, np.int64)
    memory = np.full(native.state_bytes + 2 * GUARD, UNTOUCHED, np.uint8)
    legal, rules = np.zeros(native.most_legal, np.uint16), rules_of(game)
    fault, seed = many_games(memory, rules, first, games, legal, totals, native.cut_off_at)
    if fault:
        why = FAULTS[fault] if fault > 0 else native.error(fault)
        sys.exit(f"{game.name}, {game.players} players, seed {seed}: {why}")
    return totals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=kibitz.games(), help="shelf games or files")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--games", type=int, help="of each title; by default, more of short ones")
    arguments = parser.parse_args()
    print(f"{'':14}{'players':>8}{'games':>12}{'answers':>14}{'moves':>14}{'cut off':>14}")
    overall = np.zeros(4, np.int64)
    for name in arguments.names:
        smallest = kibitz.load(name)
        counts, length = smallest.player_counts, play(smallest, 0, 100)[0] / 100
        games = arguments.games or int(min(max(round(ANSWERS / length, -4), FEWEST), MOST))
        each = -(-games // len(counts))
        totals = sum(play(kibitz.load(name, players=n), arguments.first, each) for n in counts)
        overall += (row := [each * len(counts), *totals])
        players = "-".join(map(str, sorted({min(counts), max(counts)})))
        print(
            f"{name:14}{players:>8}{row[0]:12,}" + "".join(f"{n:14,}" for n in totals), flush=True
        )
    print(f"{'all':22}{overall[0]:12,}" + "".join(f"{n:14,}" for n in overall[1:]))
    print(f"no fault, in {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
