"""Longest trails and the places that touch a set, fast and plain, against a count in Python."""

import pytest

from kibitz.ir import members_of
from support import variables, written

SCATTER = """
components:
  line: {copies: 200}
  post: {copies: 200}
containers:
  map: MAP
variables:
  trail: {}
  weighed: {}
  ends: {type: cells, on: POINTS}
  beside: {type: cells, on: LINES}
actions: {wait: {pass: true}}
flow:
  - let share = roll(9)
  - for e in LINES:
      - if roll(SIDES) <= share: place(line, e)
  - for c in POINTS:
      - if roll(12) == 1: place(post, c)
  - let lines = LINES where occupied(it)
  - trail = longest_trail(lines, POINTS where occupied(it))
  - weighed = longest_trail(lines, none, it.ends.LINKED.count - 3)
  - ends = lines.ends
  - beside = neighbours(lines)
  - turns: {actions: [wait], once: true}
"""
LINKS = "{a: [b, c, d], b: [c, d, e], c: [d], e: [f, g], f: [g, h], h: [i], j: [k, l], k: [l]}"
BOARDS = {
    "hexes": ("{type: hex, radius: 2, places: [edges, corners]}", "edges", "corners", 14),
    "squares": (
        "{type: grid, columns: 3, rows: 2, places: [edges, corners]}",
        "edges",
        "corners",
        10,
    ),
    "a map": (f"{{type: graph, links: {LINKS}, places: [cells, links]}}", "links", "cells", 9),
}


def longest(lines, stops, length):
    """`lines` gives each line's two ends."""

    def onward(point, left):
        ways = [(line, *lines[line] - {point}) for line in left if point in lines[line]]
        return max(
            (length(line) + (to not in stops and onward(to, left - {line})) for line, to in ways),
            default=0,
        )

    return max((onward(point, set(lines)) for point in set().union(*lines.values())), default=0)


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize("board", BOARDS)
def test_scattered_lines_give_what_trying_every_trail_does(board, fast):
    written_board, line_role, point_role, sides = BOARDS[board]
    blanks = {"MAP": written_board, "LINES": f"map.{line_role}", "LINKED": line_role}
    blanks |= {"POINTS": "map" if point_role == "cells" else "map.corners", "SIDES": str(sides)}
    text = SCATTER
    for blank, filling in blanks.items():
        text = text.replace(blank, filling)
    game, seen = written(text, fast=fast), set()
    lines, points = (game.rules.board.layers[role] for role in (line_role, point_role))
    ends = [set(members_of(each)) for each in lines.touching[point_role]]
    for seed in range(60):
        state = game.start(seed=seed)
        containers, found = state.to_json()["containers"], variables(state)
        laid = {n: ends[n] for n in map(lines.find, containers[lines.name]["cells"])}
        stops = set(map(points.find, containers[points.name]["cells"]))
        assert found["trail"] == longest(laid, stops, lambda line: 1)
        weights = {n: max(0, sum(bool(ends[n] & each) for each in ends) - 3) for n in laid}
        assert found["weighed"] == longest(laid, (), weights.get)
        touched = set().union(*laid.values())
        assert set(map(points.find, found["ends"])) == touched
        beside = {n for n, each in enumerate(ends) if each & touched} - laid.keys()
        assert set(map(lines.find, found["beside"])) == beside
        seen.add(found["trail"])
    assert len(seen) > 8
