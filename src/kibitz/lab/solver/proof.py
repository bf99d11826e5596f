"""One pass of alpha-beta with a null window: can a side make sure of more than a threshold?

Every position carries two bounds on its value, and they only ever come from finished games. The
depth limit, the order of answers and the pruning decide how soon they meet, never whether they
are true. The kernels know no game: the caller opens each position that `advance` asks for.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.likeness import Likeness
from kibitz.search.intrinsics import call, int32_at, int64_at, scramble
from kibitz.search.kernels import entry_point, kernel

DEEPEST = 8192  # answers
ROOM = 1 << 18  # for the answers of all the positions on the path
OVER, OURS, THEIRS = 0, 1, -1  # who is asked
DONE, UNFINISHED = 0, 1  # and a negative status is a rule that failed

_SORTED = 12  # answers at each position that are tried best first

HEAD = np.dtype(
    [
        *((name, "i8") for name in ("top", "nodes", "side", "number", "glances")),
        *((name, "f8") for name in ("threshold", "floor", "ceiling")),
    ]
)
# Here `low` and `high` are the proving side's own: for THEIRS, the value is turned over.
FRAME = np.dtype(
    [
        *((name, "i8") for name in ("answer", "depth", "first")),  # given to whoever opens it
        *((name, "i8") for name in ("key", "check", "asked", "width")),  # they fill in these
        ("value", "f8"),  # and this, if the game is over
        *((name, "i8") for name in ("tried", "hint", "began", "glancing")),
        *((name, "f8") for name in ("low", "high", "best_low", "best_high")),
    ]
)
ENTRY = np.dtype(
    [
        *(("check", "i8"), ("low", "f8"), ("high", "f8"), ("work", "i4"), ("number", "i4")),
        *(("depth", "i4"), ("hint", "i4")),
    ]
)
RULES = np.dtype(
    [
        *((name, "i8") for name in ("answer", "legal", "scores", "seat_at", "result_at")),
        *((name, "i8") for name in ("seat", "ours")),
        ("unit", "f8"),
    ]
)


class ProofTables(NamedTuple):
    head: NDArray[Any]  # [1]
    frames: NDArray[Any]  # [depth]
    answers: NDArray[np.uint16]  # each frame's, from its `first`
    table: NDArray[Any]  # [a power of two], in buckets of two
    merits: NDArray[np.int64]  # [ours or theirs, answer] how often it has settled a position


class NativeGame(NamedTuple):
    """A compiled game."""

    rules: NDArray[Any]  # [1]
    states: NDArray[np.int64]  # [depth, word]
    octets: NDArray[np.uint8]  # the same, by byte
    likeness: Likeness
    scores: NDArray[np.int64]  # [seat]


@kernel
def _slot(tables: ProofTables, frame: Any) -> int:
    """Find a position's table slot: its own, or the one in its bucket that took less work."""
    table = tables.table
    one: int = frame.key & (len(table) - 1)
    if table[one].check == frame.check:
        return one
    is_other = table[one ^ 1].check == frame.check or table[one ^ 1].work < table[one].work
    return one ^ 1 if is_other else one


@kernel
def _is_decided(head: Any, frame: Any) -> Any:
    return frame.low > head.threshold or frame.high <= head.threshold


@kernel
def _begin_sweep(head: Any, frame: Any, glancing: bool) -> None:
    frame.tried, frame.glancing = 0, glancing
    frame.best_low = frame.best_high = -np.inf if frame.asked == head.side else np.inf


@kernel
def _enter(tables: ProofTables) -> bool:
    """Whether there is nothing to search at the position that has just been opened."""
    head = tables.head[0]
    frame, low, high, is_tried = tables.frames[head.top], head.floor, head.ceiling, False
    frame.hint = -1
    if frame.asked == OVER:
        low = high = frame.value
    elif head.top:
        entry = tables.table[_slot(tables, frame)]
        if entry.check == frame.check:
            low, high, frame.hint = entry.low, entry.high, entry.hint
            is_tried = entry.number == head.number and entry.depth >= frame.depth
    frame.low, frame.high = (low, high) if head.side == OURS else (-high, -low)
    frame.began = head.nodes
    # A glance at every answer finds a game that ends at once, or a position that is known.
    _begin_sweep(head, frame, head.glances != 0 and frame.depth > 2)
    return bool(is_tried or frame.depth == 0 or _is_decided(head, frame))


@kernel
def _absorb(tables: ProofTables, frame: Any, child: Any) -> bool:
    """Takes in what one answer led to, and says whether the position is finished with."""
    head = tables.head[0]
    is_last = frame.tried == frame.width
    if frame.asked == head.side:
        frame.best_high = max(frame.best_high, child.high)
        frame.low = max(frame.low, child.low)
        frame.high = min(frame.high, frame.best_high) if is_last else frame.high
        settles = child.low > head.threshold
    else:
        frame.best_low = min(frame.best_low, child.low)
        frame.high = min(frame.high, child.high)
        frame.low = max(frame.low, frame.best_low) if is_last else frame.low
        settles = (child.high if frame.glancing else child.low) <= head.threshold
    if settles:
        frame.hint = child.answer
        tables.merits[int(frame.asked == OURS), child.answer] += 1
    elif not is_last:
        return False
    elif frame.glancing and not _is_decided(head, frame):
        _begin_sweep(head, frame, False)
        return False
    if head.top:  # the root is left out, so that it never evicts the answer that settled it
        entry = tables.table[_slot(tables, frame)]
        work = head.nodes - frame.began + (entry.work if entry.check == frame.check else 0)
        entry.check, entry.hint, entry.work = frame.check, frame.hint, min(work, 2**31 - 1)
        entry.number, entry.depth = head.number, frame.depth
        is_ours = head.side == OURS
        entry.low, entry.high = (frame.low, frame.high) if is_ours else (-frame.high, -frame.low)
    return True


@kernel
def _next_answer(tables: ProofTables, frame: Any) -> Any:
    answers, merits = tables.answers, tables.merits[int(frame.asked == OURS)]
    best = place = frame.first + frame.tried
    for index in range(place, frame.first + frame.width if frame.tried < _SORTED else 0):
        if answers[index] == frame.hint:
            best = index
            break
        if merits[answers[index]] > merits[answers[best]]:
            best = index
    answers[place], answers[best] = answers[best], answers[place]
    frame.tried += 1
    return answers[place]


@kernel
def _go_on(tables: ProofTables, is_finished: bool) -> int:
    head, frames = tables.head[0], tables.frames
    while is_finished:
        if head.top == 0:
            return DONE
        head.top -= 1
        is_finished = _absorb(tables, frames[head.top], frames[head.top + 1])
    frame, child = frames[head.top], frames[head.top + 1]
    child.answer, child.first = _next_answer(tables, frame), frame.first + frame.width
    child.depth = 0 if frame.glancing or child.first > ROOM else frame.depth - 1
    head.top += 1
    head.nodes += 1
    return UNFINISHED


@entry_point
def advance(tables: ProofTables) -> int:
    """Search on from the top frame, newly opened, to the next one that needs opening."""
    return _go_on(tables, _enter(tables))


@kernel
def _name(native: NativeGame, level: int, frame: Any) -> None:
    same, words, octets = native.likeness, native.states[level], native.octets[level]
    key = 0
    for place in range(len(same.places)):
        at = same.places[place]
        number = (np.int64(octets[at]) + 256 * np.int64(octets[at + 1])) & same.used_bits
        key += scramble(same.classes[number] + place)
    check = key
    for index in range(len(words)):
        word = words[index] & same.counted[index]
        key = (key ^ key >> 29) * 0x2545F4914F6CDD1D + word
        check += scramble(word + (index + 1) * 0x5851F42D4C957F2D)
    frame.key, frame.check = scramble(key), check | 1  # an empty slot has 0


@entry_point
def look(native: NativeGame, tables: ProofTables) -> int:
    """Describes the top state in the top frame."""
    rules, level = native.rules[0], tables.head[0].top
    frame, state = tables.frames[level], native.states[level].ctypes.data
    seat = int32_at(state + rules.seat_at)
    if seat >= 0:
        frame.asked = OURS if rules.ours >> seat & 1 else THEIRS
        _name(native, level, frame)
        return 0
    frame.asked, frame.value = OVER, int64_at(state + rules.result_at) / rules.unit
    if not rules.scores:
        return 0
    failure: int = call(rules.scores, (state, -1, native.scores.ctypes.data))
    frame.value = native.scores[rules.seat] / rules.unit
    return failure


@entry_point
def run(native: NativeGame, tables: ProofTables, until: int) -> int:
    """`advance` on a compiled game, until the pass is done or so many positions are counted."""
    rules, head, states = native.rules[0], tables.head[0], native.states
    while head.nodes < until:
        frame, state = tables.frames[head.top], states[head.top].ctypes.data
        code: int = 0
        if head.top:
            for word in range(states.shape[1]):
                states[head.top, word] = states[head.top - 1, word]
            code = call(rules.answer, (state, frame.answer, 0))
        if code >= 0:
            code = look(native, tables)
        if code < 0:
            return code
        is_finished = _enter(tables)
        if not is_finished:
            listed = np.int64(tables.answers.ctypes.data) + 2 * frame.first
            width: int = call(rules.legal, (state, listed))
            if width < 0:
                return width
            frame.width = width
        if _go_on(tables, is_finished) == DONE:
            return DONE
    return UNFINISHED
