"""Each mistake gets its place, what is wrong, and the likely fix."""

import pytest

import kibitz
from support import refusal, written

PIECES = """
components:
  card:
    each: {value: 1..4, suit: [red, blue]}
containers:
  deck: {type: draw_pile, start: card}
  market: {type: row, size: 2}
  hand: {type: hand}
variables:
  coins: {per: player}
actions:
  go:
"""


def action(*steps):
    body = "".join(f"    - {step}\n" for step in steps)
    set_up = "  - shuffle: deck\n  - deal: 2 from deck to hand\n  - fill: market from deck\n"
    return f"{PIECES}{body}flow:\n{set_up}  - turns: go\n"


def test_the_whole_message():
    message = str(refusal(action("move: makret to hand")))
    assert message.split("test.grim")[1] == (
        ':14:13: no container "makret"; did you mean "market"?\n'
        "        - move: makret to hand\n"
        "                ^"
    )


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (["mvoe: market to hand"], 'no step "mvoe"; did you mean "move"'),
        (["move: market"], '"move" needs "to"'),
        (["move: {pieces: market, too: hand}"], 'no key "too"; did you mean "to"'),
        (["coins = hand"], "write hand.count"),
        (["if coins > 0:", "tie"], "there is nothing under"),
        (["if coins > 0: tie", "else:", "tie"], "there is nothing under"),
        (["for c in market:", "tie"], "there is nothing under"),
        (["coins == 1"], "this is a value, not a step"),
        (["if coins = 1: tie"], 'write "=="'),
        (["if coins: tie"], "coins > 0"),
        (["coins += cuont(market)"], 'did you mean "count"'),
        (["coins += count(market, hand)"], r"should read like count\(things\)"),
        (["coins += (1 + 2"], r'a "\)" is missing'),
        (["coins += market.valeu"], 'did you mean "value"'),
        (['if market.suit == "rde": tie'], 'did you mean "red"'),
        (["coins = 1.5"], "whole number"),
        (["let market = 1"], '"market" is already a container'),
        (["let x = 1", "x = 2"], "never changes"),
        (["choose: n from 1 to coins"], "too many options"),
        (["shuffle: market"], "no order to shuffle"),
        (["place: card at a1"], 'no name "a1"'),
        (["go"], 'write "act: go"'),
        (["act: go"], "leads back to itself"),
        (["deal: 1 from deck to hand", "require: coins > 0"], "too late to refuse"),
        (["choose: c from deck where it.value > 3"], 'add "if possible"'),
        (["if coins > 0: reveal(hand)", "coins = sum(hand.value)"], "variables are public"),
        (["coins = sum(hand.value)"], "variables are public, but this comes from hidden"),
        (["choose: c from market where it.value == deck.top.value"], "which they cannot see"),
        (["choose: n from 1 to 3 where it < roll(6)"], "chance can be used only in a step"),
        (
            [
                "let n = sum(hand.value)",
                "deal: 1 from deck to hand",
                "choose: k from 0 to 1 where n > 3",
            ],
            "kept past a move",
        ),
    ],
)
def test_a_mistake_in_a_step(steps, cause):
    error = refusal(action(*steps))
    assert error.problems[0].span.line >= 14
    with pytest.raises(kibitz.RulesError, match=cause):
        raise error


@pytest.mark.parametrize(
    "steps",
    [
        ["coins = reveal(sum(hand.value))"],
        ["reveal: hand", "coins = sum(hand.value)"],
        ["choose: c from hand", "coins = c.value", "move: c to market"],
    ],
)
def test_a_secret_may_be_published_on_purpose(steps):
    state = written(action(*steps)).start(seed=1)
    assert state.play(state.moves()[0]).to_json()["variables"]["coins[p1]"] > 0


def test_independent_mistakes_come_together_and_cause_no_others():
    error = refusal(
        action("let x = makret.count", "coins += x", "move: hand to dekc", "coins += y")
    )
    assert [problem.span.line for problem in error.problems] == [14, 16, 17]


def test_a_definition_cannot_use_itself():
    assert "uses itself" in str(
        refusal("definitions: {a: b, b: a + 1}\nflow: [win(players where a > 1)]")
    )


def test_an_action_that_nobody_can_take_is_a_mistake():
    assert "never offered" in str(refusal("actions: {wait: {pass: true}}\nflow: [tie]"))


def test_rules_that_double_at_every_level_are_refused():
    doubling = "".join(f"  d{n}: d{n + 1} + d{n + 1}\n" for n in range(22))
    text = f"variables: {{x: 0}}\ndefinitions:\n{doubling}  d22: x\nflow: [x = d0]"
    assert "too large" in str(refusal(text))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"game": "jiapur"}, 'did you mean "jaipur"'),
        ({"game": "missing.grim"}, "there is no file"),
        ({"game": "for_sale", "players": 2}, "for 3, 4, 5 or 6 players, not 2"),
        ({"game": "jaipur", "players": "2"}, "whole number"),
        ({"game": "jaipur", "numbers": {"hand_limti": 3}}, 'did you mean "hand_limit"'),
        ({"game": "jaipur", "numbers": {"hand_limit": "many"}}, "should be set to a number"),
        ({"game": "go", "numbers": {"size": 20}}, "its max is 19"),
        ({"game": "quarry", "numbers": {"building[Wal].points": 3}}, r"building\[Wall\]"),
        ({"game": "quarry", "numbers": {"building[Wall].pionts": 3}}, 'did you mean "points"'),
    ],
)
def test_a_bad_request_to_load(arguments, cause):
    with pytest.raises(kibitz.KibitzError, match=cause):
        kibitz.load(**arguments)


def test_a_cards_cell_can_be_set():
    changed = kibitz.load("quarry", numbers={"building[Wall].points": 30})
    assert changed.rules.catalog.by_name["Wall"].properties["points"].value == "30"
    assert changed.fingerprint != kibitz.load("quarry").fingerprint


def test_a_newer_language_is_named(tmp_path):
    (tmp_path / "new.grim").write_text("grim: 2\n")
    with pytest.raises(kibitz.RulesError, match="may need a newer one"):
        kibitz.load(tmp_path)
