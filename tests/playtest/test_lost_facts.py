"""`check` names the lines that bots cannot reason from."""

import json

import pytest

from kibitz.runtime.checks import checking
from support import written

RULES = """
components: {card: {each: {suit: [red, blue], rank: 1..4}, name: "{suit}{rank}"}}
containers:
  deck: {type: draw_pile, start: card}
  hand: hand
  aside: hand
  table: row
patterns: {pair: {size: 2, same: suit}}
actions:
  wait: {pass: true}
  go:
    pass: true
    steps:
STEPS
flow:
  - shuffle: deck
  - deal: 3 from deck to hand
  - turns: {actions: go, limit: 1}
  - turns: {actions: wait, limit: 1}
"""
DRAW = "deal: 1 from deck to hand"
MATCHING = "choose: {id: two, from: hand, count: 2, constraints: [share_property: suit]}"


def rules(*steps):
    return RULES.replace("STEPS", "\n".join(f"      - {step}" for step in steps))


def named(*steps):
    report = checking.check([written(rules(*steps))], 0, checking.Effort(games=6, positions=0))
    assert not report.failures
    return [span.text.strip().removeprefix("- ") for span in report.lost_facts]


@pytest.mark.parametrize(
    "steps",
    [
        [f"if red in hand: [{DRAW}]"],
        ["shuffle: {container: deck, when: deck.top is red}"],
        ["while deck.count > 0 and deck.top is red: [deal: 1 from deck to aside]"],
        ["if red in hand: [reveal: hand]"],
        [MATCHING, "move: two to aside"],
        ["choose: two from hand as pair", "move: two to aside"],
        ["tell: max(hand.rank) - min(hand.rank)"],
    ],
)
def test_a_line_that_gives_no_facts_is_named(steps):
    assert named(*steps) == steps[:1]


@pytest.mark.parametrize(
    "steps",
    [
        [f"if reveal(red in hand): [{DRAW}]"],
        [f"if hand.count > 2: [{DRAW}]"],
        ["if red in hand: [shuffle: deck]", "reveal: hand"],
        ["choose: c from hand", f"if c: [if c is red: [{DRAW}]]", "move: c to table"],
        [MATCHING, "move: two to table"],
        ["if red in hand: win(me)", "win(opponent)"],
    ],
)
def test_a_line_that_loses_nothing_is_not(steps):
    assert named(*steps) == []


def test_the_command_says_what_to_write_and_still_passes(run, tmp_path):
    path = tmp_path / "test.grim"
    path.write_text("grim: 1\ngame: {name: T, players: 2}" + rules(f"if red in hand: [{DRAW}]"))
    said = run("check", path, "--games", "3")
    assert said.code == 0 and said.out.endswith("OK\n")
    assert "test.grim:15  - if red in hand" in said.out and 'write "reveal(...)"' in said.out
    (lost,) = json.loads(run("check", path, "--games", "3", "--json").out)["lost_facts"]
    assert lost["line"] == 15 and "reveal(...)" in lost["message"]
