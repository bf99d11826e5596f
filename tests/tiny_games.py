"""Games small enough to solve, for testing searches."""

import pytest

from support import written

TAKING = """
variables:
  heap: {{start: {heap}, max: {heap}}}
actions:
  take:
    steps:
      - choose: n from 1 to min(heap, 2)
      - heap -= n
      - if heap == 0: {last}
flow:
  - turns: {turns}
"""

TWO_AGAINST_ONE = "win(players where (it == p2) == (me == p2))"

SPLIT_TAKING = """
variables:
  heap: {start: 7, max: 7}
actions:
  take:
    steps:
      - choose: sleeve from 1 to 2
      - choose: n from 1 to min(heap, 2)
      - heap -= n
      - if heap == 0: win(me)
flow:
  - turns: {actions: [take]}
"""

GAMBLE = """
actions:
  gamble:
    steps:
      - if roll(6) <= 4: win(me)
      - else: lose(me)
  settle:
    steps: [tie]
flow:
  - turns: {actions: [gamble, settle]}
"""

CALL_THE_DIE = """
variables:
  face: {max: 3}
actions:
  throw:
    steps:
      - face = roll(3)
      - choose: call from 1 to 3
      - if call == face: win(me)
      - else: lose(me)
  settle:
    steps: [tie]
flow:
  - turns: {actions: [throw, settle]}
"""

PENNIES = """
variables:
  shown: {per: player, max: 2}
flow:
  - simultaneous:
      - choose: side from 1 to 2
      - shown = side
  - if p1.shown == p2.shown: win(p2)
  - else: win(p1)
"""

GUESS_THE_CARD = """
components:
  card:
    each: {value: 1..3}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
variables:
  waved: {max: 2}
  guess: {max: 3}
flow:
  - shuffle: deck
  - deal: 1 from deck to hand
  - as p1:
      - choose: wave from 1 to 2
      - waved = wave
  - as p2:
      - choose: wave from 1 to 2
      - waved = wave
  - as p1:
      - choose: call from 1 to 3
      - guess = call
  - reveal: p2.hand
  - if guess == sum(p2.hand.value): win(p1)
  - else: win(p2)
"""

RUNNERS = """
components:
  runner: {per: player, copies: 1}
  card: {kinds: {low: {worth: 1}, high: {worth: 2}}, copies: 2}
containers:
  board:
    type: grid
    columns: 3
    rows: 4
    without: c4
    start: {p1: {runner: a1}, p2: {runner: b4}}
  hand: {type: hand, start: card}
actions:
  run:
    steps:
      - choose: here from board where mine(it)
      - choose: there from rays(here, forward) where empty(it)
      - choose: pace from [walk, dash]
      - move: here.piece to there
  rest: {pass: true}
flow:
  - turns: [run, rest]
"""
MOVES = """
planes:
  moves:
    from: here
    to: there
    types:
      - rays: forward
      - {rays: forward, with: {pace: dash}}
    also: rest
"""


def taking(heap, last="win(me)", turns="{actions: [take]}", players=2):
    return written(TAKING.format(heap=heap, last=last, turns=turns), players)


def solved(state):
    """The returns under best play, by trying everything."""
    if state.over:
        return state.returns
    outcomes = (solved(state.answer(answer)) for answer in state.answers())
    return max(outcomes, key=lambda returns: returns[state.seat])


def decisions(state):
    if not state.over:
        yield state
        for answer in state.answers():
            yield from decisions(state.answer(answer))


SOLVED = [
    pytest.param(lambda: taking(7), id="plain"),
    pytest.param(lambda: taking(7, turns="{actions: [take], times: 2}"), id="an extra turn"),
    pytest.param(lambda: taking(6, "lose(me)"), id="a loss on one's own move"),
    pytest.param(lambda: taking(6, "lose(opponent)"), id="a loss on another's move"),
    pytest.param(lambda: taking(6, TWO_AGAINST_ONE, players=3), id="three seats"),
    pytest.param(lambda: written(SPLIT_TAKING), id="a move split in two"),
]
