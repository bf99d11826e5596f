"""Conditions that are tested for a whole board at once hold where they do cell by cell."""

import pytest

from support import random_states, variables, written

HEAPS = """
components: {chip: {per: player, copies: 20}}
containers:
  road: {%s, stack: true}
variables:
  n: {min: -3, max: 99}
  found: {type: cells, per: 1..%d}
definitions:
  crowded(c): c.count > 1 or c == none
actions:
  put:
    - choose: c from road where rank(it) %% 5 < 2 or it == last(road)
    - place: chip at c
    - n = random([-3, -1, 0, 1, 2, 3, 9, 70])
%s
flow: [turns: {actions: put, limit: 30}]
"""
ANYWHERE = [
    *(f"it.count {op} n" for op in ("<", "<=", "==", "!=", ">=", ">")),
    *("2 > it.count", "it.count < 1.5", "rank(it) == n", "n < 7 - rank(it)", "rank(it) != n + 1"),
    "rank(it) * 1000 > n",
    "it in (road where it.count > n)",
]
ON_A_TRACK = [
    "step(it, forward, n) in (road where mine(it))",
    "step(it, backward) not in (road where occupied(it))",
    "mine(it) and crowded(step(it, up, n))",
    "not empty(step(it, down, n))",
]


@pytest.mark.parametrize(
    ("board", "conditions"),
    [
        ("type: track, cells: 11, forward: {p1: up, p2: down}", ANYWHERE + ON_A_TRACK),
        ("type: track, cells: 63, per: player", ANYWHERE[:3] + ON_A_TRACK),
        ("type: grid, columns: 9, rows: 8", ANYWHERE),
    ],
)
def test_they_agree(board, conditions):
    steps = (f"    - found[{n}] = road where {each}" for n, each in enumerate(conditions, 1))
    text = HEAPS % (board, len(conditions), "\n".join(steps))
    game, twin, seen = written(text), written(text, fast=False), set()
    for seed in range(3):
        for ours, plain in zip(random_states(game, seed), random_states(twin, seed), strict=True):
            assert variables(ours) == variables(plain)
            seen |= {name for name, cells in variables(ours).items() if cells}
    assert len(seen) == len(conditions) + 1
