"""`may_be(piece)`, by which a strategy reads what the table has been told."""

import pytest

import kibitz
from support import check_failures, refusal, written

TABLE = """
components: {card: {each: {suit: [red, blue], rank: [1, 1, 2]}}}
containers:
  deck: {type: draw_pile, start: card}
  rack: {type: hand, ordered: true, seen_by: others, limit: 2}
  table: row
"""


@pytest.mark.parametrize(("told", "left"), [("nothing", 5), ("tell: deck.top.rank", None)])
def test_it_gives_every_copy_that_is_not_ruled_out(told, left):
    count = left or "count(deck where it.rank == deck.top.rank)"
    game = written(f"""{TABLE}
actions: {{wait: {{pass: true}}}}
flow:
  - shuffle: deck
  - deal: 1 from deck to table
  - {told}
  - turns: {{actions: wait, limit: 1}}
invariants:
  - may_be(deck.top).count == {count} and deck.top in may_be(deck.top)
  - may_be(first(table)).count == 1
  - not may_be(rack[1])
""")
    assert game.schema.keeps_facts == (left is None)
    assert check_failures(game) == []


def test_a_strategy_sees_what_its_move_would_tell():
    game = written(f"""{TABLE}
actions:
  wait: {{pass: true}}
  hint: [tell: opponent.rack where red]
flow: [shuffle: deck, deal: 2 from deck to rack, turns: {{actions: [wait, hint], limit: 2}}]
strategies:
  teller: {{value: "-sum(may_be(c).count for c in opponent.rack)"}}
""")
    for seed in range(12):
        seat = kibitz.seat("policy:teller", game, seed=seed)
        assert seat.choose(game.start(seed).view(0)).move == "hint"


def test_no_rule_can_use_it():
    error = refusal(f"{TABLE}flow: [if may_be(deck.top).count > 1: tie]")
    assert '"may_be" works in strategies, invariants and scenarios' in str(error)
