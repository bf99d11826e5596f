"""Counting a game's tree in compiled code, since published counts run to millions."""

import numpy as np

from kibitz.search.intrinsics import call, int32_at, int64_at
from kibitz.search.kernels import entry_point
from kibitz.search.stepping import row_at


@entry_point
def _walk(legal, answer, blocks, answers, stack, depth, offsets, outcomes):
    seat_at, unsettled_at, returns_at = offsets
    counts, tried, moves = stack[0], stack[1], stack[2]
    counts[0] = call(legal, (row_at(blocks, 0), row_at(answers, 0)))
    level = leaves = 0
    while level >= 0:
        if tried[level] == counts[level]:
            level -= 1
            continue
        parent, copy, child = blocks[level], blocks[level + 1], row_at(blocks, level + 1)
        for word in range(len(copy)):
            copy[word] = parent[word]
        if call(answer, (child, answers[level, tried[level]], 0)) < 0:
            return -1
        tried[level] += 1
        made = moves[level] + (int32_at(child + unsettled_at) & 0xFFFF == 0)
        leaves += made == depth
        if int32_at(child + seat_at) < 0:
            winner = len(outcomes) - 1
            for seat in range(len(outcomes) - 1):
                if int64_at(child + returns_at + 8 * seat) > 0:
                    winner = seat
            outcomes[winner] += 1
        elif made < depth:
            level += 1
            moves[level], tried[level] = made, 0
            counts[level] = call(legal, (child, row_at(answers, level)))
            if counts[level] < 0:
                return -1
    return leaves


def perft(state, depth):
    """The lines of `depth` moves, and the games that end within it: wins by seat, then draws."""
    native = state.game.entry_points
    blocks = np.zeros((4 * depth + 1, native.state_bytes // 8), np.int64)
    blocks[0] = np.frombuffer(state.block, np.int64)
    answers = np.zeros((len(blocks), native.most_legal), np.uint16)
    outcomes = np.zeros(native.players + 1, np.int64)
    offsets = native.seat_at, native.unsettled_at, native.returns_at
    functions = native.address("quick_legal"), native.address("quiet_answer")
    stack = np.zeros((3, len(blocks)), np.int64)
    leaves = _walk(*functions, blocks, answers, stack, depth, offsets, outcomes)
    return leaves, outcomes.tolist()
