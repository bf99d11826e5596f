"""A piece counts as revealed only where every path has revealed it."""

import pytest

from kibitz.language.fixes import Fix
from kibitz.runtime.checks import checking
from support import refusal, written

GAME = """
components:
  card: {each: {rank: 1..6}}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  table: {type: row}
variables:
  pot: 0
  flag: false
procedures:
  maybe_show(x):
    - if flag: reveal(x)
  count_it(x):
    - pot += x.rank
actions:
  flip: [flag = not flag]
  go:
    - pot += 1
STEPS
flow:
  - shuffle: deck
  - deal: 2 from deck to hand
  - turns: {actions: [go, flip], limit: 4}
"""
TOP, COUNT = "let c = deck.top", "pot += c.rank"


def game_text(*steps):
    return GAME.replace("STEPS", "\n".join(f"    - {step}" for step in steps))


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(
    "steps",
    [
        (TOP, "if flag: reveal(c)", COUNT),
        (TOP, COUNT, "if flag: reveal(c)"),
        (TOP, "if flag: reveal(c)", f"else: {COUNT}"),
        (TOP, "reveal: {pieces: c, when: flag}", COUNT),
        (TOP, "may(reveal(c))", COUNT),
        (TOP, "one_of(reveal(c), reset(flag))", COUNT),
        (TOP, "while flag: [reveal(c), flag = false]", COUNT),
        (TOP, "for x in table: reveal(c)", COUNT),
        (TOP, "maybe_show(c)", COUNT),
        (TOP, "count_it(c)", "maybe_show(c)"),
        (TOP, COUNT, "if flag: end_turn", "reveal(c)"),
        ("reveal: deck", "repeat 2: [pot += deck.top.rank, shuffle(deck)]"),
    ],
)
def test_one_branch_is_not_enough(steps, fast):
    assert "variables are public" in str(refusal(game_text(*steps), fast=fast))


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(
    "steps",
    [
        (TOP, "if flag: reveal(c)", "else: move(c, table)", COUNT),
        (TOP, "count_it(c)", "if flag: reveal(c)", "else: move(c, table)"),
        (TOP, "if flag: tie", "else: reveal(c)", COUNT),
        (TOP, "if c: reveal(c)", COUNT),
        (TOP, "if c is not none: reveal(c)", COUNT),
        (TOP, "if players.count == 2: reveal(c)", COUNT),
        (TOP, "repeat 2: reveal(c)", COUNT),
        ("choose: up to 2 c from hand", "for x in c: move(x, table)", "pot += sum(c.rank)"),
        ("reveal: deck", "repeat 2: [pot += deck.top.rank, 'move(deck.top, table)']"),
    ],
)
def test_every_branch_is(steps, fast):
    assert written(game_text(*steps), fast=fast).fixes == ()


def test_a_stored_draft_that_reveals_on_one_branch_still_opens():
    assert written(game_text(TOP, "if flag: reveal(c)", COUNT), stored=True).start().moves()


def test_a_secret_on_the_other_branch_does_not_decide_what_is_legal():
    steps = TOP, "if flag: reveal(c)", "if c.rank > 3: [choose: n from 1 to 2]"
    game = written(game_text(*steps))
    assert {tuple(game.start(seed=seed).moves()) for seed in range(12)} == {("go", "flip")}
    assert game.fixes == (Fix.REVEALED_ON_EVERY_BRANCH.value,)


def test_a_sample_does_not_keep_a_kind_that_only_another_branch_reveals():
    steps = TOP, "if flag: reveal(c)", "roll_it", "choose: n from 1 to 2", "move: c to table"
    game = written(game_text(*steps).replace("roll_it", "pot = roll(2)"))
    assert not checking.play_randomly(game, 0, checking.Effort(games=10, positions=20)).failures
    states = [game.start(seed=seed).play("go") for seed in range(8)]
    views = [
        state.view(0).sample(1).play("n 1").to_json()["containers"]["table"] for state in states
    ]
    real = [state.play("n 1").to_json()["containers"]["table"] for state in states]
    assert views != real


def showing_text(*steps):
    """A turn of these steps, where the action `show` reveals the hand and `flip` does not."""
    turn = "".join(f"        - {step}\n" for step in (*steps, "pot += sum(hand.rank)"))
    before = game_text("reveal: hand").partition("  - turns:")[0].replace("  go:", "  show:")
    offered = "".join(steps)
    before = before if "flip" in offered else before.replace("  flip: [flag = not flag]\n", "")
    return f"{before}  - turns:\n      limit: 2\n      steps:\n{turn}"


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(
    "steps",
    [
        ["act: [flip, show]"],
        ["act: [show, flip]"],
        ["act: {actions: [show], times: pot}"],
        ["act: {actions: [show], if_stuck: [pot += 1]}"],
        ["act: [show]", "act: [flip]", "while flag: [reveal(hand), flag = false]"],
    ],
)
def test_a_container_that_only_some_actions_or_rounds_reveal_is_hidden(steps, fast):
    assert "on every branch" in str(refusal(showing_text(*steps), fast=fast))
    assert written(showing_text(*steps), fast=fast, stored=True).start().moves()


@pytest.mark.parametrize("step", ["act: [show]", "act: {actions: show, if_stuck: [reveal(hand)]}"])
def test_a_container_that_every_action_reveals_is_public(step):
    assert written(showing_text(step)).fixes == ()


@pytest.mark.parametrize("fast", [True, False])
def test_a_hidden_value_that_a_procedure_makes_public_is_blamed_on_the_call(fast):
    text = game_text(TOP, "add(1)", "add(c.rank)")
    text = text.replace("procedures:", "procedures:\n  add(n): [pot += n]")
    (problem,) = refusal(text, fast=fast).problems
    assert problem.span.text.strip() == "- add(c.rank)"
