"""Games with far more moves than anybody could list."""

import functools

from support import written

_RULES = """
components:
  card: {{each: {{v: 1..60}}}}
containers:
  deck: {{type: draw_pile, start: card}}
  hand: {{type: hand}}
  reserve: {{type: row, per: player}}
  discard: {{type: row}}
actions:
  drop: {action}
  wait: {{pass: true}}
flow:
  - shuffle: deck
  - deal: {size} from deck to hand
  - deal: {reserve} from deck to reserve
  - turns: {{actions: [drop, wait], limit: 4}}
scoring: {{score: hand.count, wins: lowest}}
strategies:
  shed: {{value: 0 - hand.count}}
"""
_ONE_SET = "choose: 1 or more cs from hand, move: cs to discard"
_TWO_SETS = f"{_ONE_SET}, choose: 1 or more kept from hand, move: kept to reserve"
ACTIONS = {
    "a set": f"[{_ONE_SET}]",
    "a set in a notation": f'{{notation: "throw {{cs}} away", steps: [{_ONE_SET}]}}',
    "two sets": f"[{_TWO_SETS}]",
    "two sets, swapped": f'{{notation: "keep {{kept}} drop {{cs}}", steps: [{_TWO_SETS}]}}',
    "two sources": '[choose: "1 or more cs from hand, reserve", move: cs to discard]',
    "an order": "[repeat: {times: 14, steps: [choose: c from hand, move: c to discard]}]",
    "a rule": '[choose: 1 or more cs from hand, require: {that: cs.count < 25, else: "Too many."}, '
    "move: cs to discard]",
}


@functools.cache
def discarding(shape="a set", size=30):
    reserve = size // 2 * (shape == "two sources")
    return written(_RULES.format(action=ACTIONS[shape], size=size - reserve, reserve=reserve))
