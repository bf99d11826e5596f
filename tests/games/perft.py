"""Counting a game's tree in compiled code, since published counts run to millions."""

import numba
import numpy as np


@numba.njit
def _walk(legal, answer, blocks, answers, depth, offsets, players, outcomes):
    seat_at, unsettled_at, returns_at = offsets
    counts = np.zeros(len(blocks), np.int64)
    tried, moves = counts.copy(), counts.copy()
    counts[0] = legal(blocks[0].ctypes.data, answers[0].ctypes.data)
    level = leaves = 0
    while level >= 0:
        if tried[level] == counts[level]:
            level -= 1
            continue
        child = blocks[level + 1]
        child[:] = blocks[level]
        if answer(child.ctypes.data, answers[level, tried[level]], 0) < 0:
            return -1
        tried[level] += 1
        made = moves[level] + (child.view(np.int16)[unsettled_at // 2] == 0)
        over = child.view(np.int32)[seat_at // 4] < 0
        leaves += made == depth
        if over:
            returns = child.view(np.int64)[returns_at // 8 : returns_at // 8 + players]
            outcomes[np.argmax(returns) if returns.max() > 0 else players] += 1
        elif made < depth:
            level += 1
            moves[level], tried[level] = made, 0
            counts[level] = legal(child.ctypes.data, answers[level].ctypes.data)
            if counts[level] < 0:
                return -1
    return leaves


def perft(state, depth):
    """The lines of `depth` moves, and the games that end within it: wins by seat, then draws."""
    native = state.game._native
    blocks = np.zeros((4 * depth + 1, native.state_bytes), np.uint8)
    blocks[0] = np.frombuffer(state._block, np.uint8)
    answers = np.zeros((len(blocks), native.most_legal), np.uint16)
    outcomes = np.zeros(native.players + 1, np.int64)
    offsets = native.seat_at, native.unsettled_at, native.returns_at
    functions = native.function("quick_legal"), native.function("quiet_answer")
    leaves = _walk(*functions, blocks, answers, depth, offsets, native.players, outcomes)
    return leaves, outcomes.tolist()
