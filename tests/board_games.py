"""A small game on each sort of board."""

import functools

from support import written

GAMES = {
    "walls": """
components:
  tile: {kinds: [red, blue], copies: 8}
  pawn: {per: player, copies: 1}
containers:
  path: {type: track, cells: 0..9, stack: true, start: {pawn: 0}}
  wall:
    type: grid
    columns: 2
    rows: 2
    per: player
    holds: tile
    properties: {shade: red blue / blue red}
  bag: {type: row, start: tile}
actions:
  lay:
    - choose: t from bag
    - choose: c from wall where empty(it)
    - move: t to c
    - if c.shade == t.kind: [{move: "me.pawn to step(me.pawn, up, 2)"}]
flow: [{turns: {actions: [lay], while: not full(wall)}}]
scoring: {score: me.pawn.cell.number}
""",
    "towers": """
components: {disc: {per: player, copies: 6}}
containers:
  board: {type: grid, columns: 3, rows: 3, stack: true}
actions:
  put: [choose: c from board where it.count < 3, place: disc at c]
  shift:
    - choose: c from board where it.top.owner == me
    - choose: d from neighbours(c)
    - move: c.top to d
flow: [{repeat: {times: 6, steps: [{turns: {actions: [put, shift], once: true}}]}}]
scoring: {score: count(board where it.top.owner == me)}
""",
    "race": """
components: {runner: {per: player, copies: 3}}
containers:
  road:
    type: ring
    cells: 8
    stack: true
    ordered: false
    start: {p1: {runner: 3 * 1}, p2: {runner: "2 * 5, 1"}}
    properties: {prize: {2: 4, 3: 8}}
variables:
  points: {per: player, max: 99}
actions:
  run:
    - choose: r from road.pieces where it.owner == me
    - choose: n from 1..3
    - move: r to step(r, up, n)
    - points += r.cell.prize
flow: [{repeat: {times: 5, steps: [{turns: {actions: [run], once: true}}]}}]
scoring: {score: points}
""",
    "routes": """
components: {train: {per: player, copies: 6}}
containers:
  world:
    type: graph
    cells:
      Paris: {x: 30, y: 40, colour: blue}
      Rome: {x: 50, y: 70, colour: red}
      Oslo: {x: 45, y: 5, colour: blue}
      New York: {x: 0, y: 50, colour: blue}
    links:
      Paris: {Rome: {length: 3}, New York: {length: 6}, Oslo: {length: 2}}
      Rome: {Oslo: [{length: 4, colour: red}, {length: 4, colour: blue}]}
variables:
  visits: {per: world, max: 9}
definitions:
  routes: world.links where mine(it)
  busy(city): count(city.links where occupied(it))
actions:
  claim:
    - choose: r from world.links where empty(it)
    - place: train at r
    - r.ends.visits += 1
flow: [{turns: {actions: [claim], while: can(claim)}}]
scoring:
  score: >-
    longest_trail(routes, [], it.length) + 5 * connected(Rome, New_York, routes)
    + shortest_path(Oslo, New_York, routes, it.length).count
""",
    "island": """
components:
  land: {kinds: [forest, hill], copies: 4}
  road: {per: player, copies: 4}
  town: {per: player, copies: 4}
containers:
  island:
    type: hex
    radius: 1
    places: {cells: [land], edges: [road], corners: [town]}
    properties: {harbour: {wool: b3_n}}
    start: {forest: "b2, a2, c2", hill: "b1, c1"}
actions:
  settle:
    - choose: c from island.corners where empty(it) and empty(neighbours(it))
    - choose: e from c.edges where empty(it)
    - place: town at c
    - place: road at e
flow: [{repeat: {times: 3, steps: [{turns: {actions: [settle], once: true}}]}}]
scoring:
  score: >-
    sum(count(c.cells where forest) for c in island.corners where mine(c))
    + longest_trail(island.edges where mine(it))
""",
    "boxes": """
components:
  line: {copies: 12}
  mark: {per: player, copies: 4}
containers:
  board: {type: grid, columns: 2, rows: 2, places: {cells: [mark], edges: [line]}}
definitions:
  sides(c): count(c.edges where occupied(it))
actions:
  draw:
    - choose: e from board.edges where empty(it)
    - place: line at e
    - for c in e.cells where sides(it) == 4: [place: mark at c]
flow: [{turns: {actions: [draw], while: can(draw)}}]
scoring: {score: count(board where mine(it))}
""",
}


@functools.cache
def board_game(name):
    return written(GAMES[name])
