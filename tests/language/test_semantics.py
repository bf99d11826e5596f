"""The semantic pass: mistakes in code that never runs, where errors point, and summaries."""

import pytest

import kibitz
from kibitz.semantics.analysis import analyse
from kibitz.semantics.meanings import Does
from kibitz.text.rules_text import rules_text
from support import after, refusal, variables, written

GAME = """
numbers: {half: 0.5}
components:
  card:
    effects: [on_play, on_death]
    kinds:
      a: {cost: 1, tier: 1, on_play: coins += 1, on_death: 'DEATH'}
      b: {cost: 2, tier: 2}
containers:
  deck: {type: draw_pile, start: card}
  market: {type: row, per: tier}
  hand: {type: hand}
variables:
  coins: {per: player, start: 3}
definitions:
  has(n): coins >= n
  spare(x): 'DEFINITION'
procedures:
  draw(n):
    - deal: up to n from deck to hand
  never(x):
    - NEVER
actions:
  go:
    - ACTION
flow:
  - turns: {actions: [go], limit: 4}
"""
SOUND = {"DEATH": "coins = 0", "DEFINITION": "x", "NEVER": "coins = x", "ACTION": "coins += 1"}


def text(**changes):
    found = GAME
    for blank, filling in (SOUND | changes).items():
        found = found.replace(blank, filling)
    return found


def messages(**changes):
    return [problem.message for problem in refusal(text(**changes)).problems]


def test_every_mistake_in_code_that_never_runs_is_reported():
    found = messages(DEATH="what += ever", DEFINITION="x + nope", NEVER="move: here to there")
    names = ["what", "ever", "nope", "here", "there"]
    assert [message.split('"')[1] for message in found] == names


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("coins = deck", '"deck" is a container, but a number is needed here; for how many'),
        ("coins = half", "a whole number is needed here"),
        ("coins = x.cots", 'nothing in the game has a "cots"; did you mean "cost"?'),
        ("coins = deck.top.cots", 'is a piece, with no "cots"; did you mean "cost"?'),
        ("if coins: draw(1)", "if coins"),
        ("if me == 3: draw(1)", "a player cannot be compared with a number"),
        ("move: 3 to deck", '"3" is a number, but a piece or several is needed here'),
        ("shuffle: me", '"me" is a player, but a container is needed here'),
        ("draw(1, 2)", "this should read like draw(n)"),
        ("never(x)", '"never" uses itself'),
        ("let x = 1", '"x" is already in use'),
        ("act: [og]", 'no action "og"; did you mean "go"?'),
        ("trigger: on_dearth of deck", 'did you mean "on_death"?'),
        ("coins = sum(c for c in deck)", "is a piece, but a number is needed here"),
        ("coins = abs(1, 2)", "this should read like abs(number)"),
        ("coins = draw", '"draw" is a step, but a value is needed here'),
        ("if go: draw(1)", "write can(go)"),
        ("has(1)", "that is a definition"),
        ("for n in 3: draw(n)", "to count up to it, write 1..3"),
        ("if 1: draw(1)", "write true or false"),
        ("if x: [let y = 1]\n    - draw(y)", 'the "y" of line 23 lasts only to the end'),
    ],
)
def test_types_are_checked_in_a_procedure_that_nothing_calls(step, message):
    step = step.replace("if coins:", "if coins[p1]:")
    message = message.replace("if coins", '"coins[p1]" is a number; compare it')
    (found,) = messages(NEVER=step)
    assert message in found


@pytest.mark.parametrize(
    "step",
    [
        "move: x.top to x.container",
        "for h in hand: shuffle(h)",  # right where nobody is acting
        "coins += x.cost + x[1] + sum(x)",
        "as opponent: draw(1)",  # for two players only
        "coins[p4] += 1",
    ],
)
def test_code_that_could_be_right_for_some_caller_loads(step):
    assert written(text(NEVER=step), players="3..4").players == 3


def test_a_stored_draft_opens_despite_a_mistake_that_is_never_reached():
    draft = text(DEATH="what += ever", NEVER="move: here to there")
    stored = written(draft, stored=True)
    assert variables(after(stored.start(), "go"))["coins[p1]"] == 4
    with pytest.raises(kibitz.RulesError, match='no name "ever"'):
        written(text(ACTION="coins += ever"), stored=True)


def test_a_wrong_value_is_blamed_on_the_call_and_a_wrong_body_on_itself():
    (problem,) = refusal(text(ACTION="draw(hand)")).problems
    assert problem.span.text.strip() == "- draw(hand)"
    assert problem.message.startswith('"draw" cannot be given this: on line 21, "n" is a container')
    (problem,) = refusal(text(ACTION="never(1)", NEVER="shuffle: dekc")).problems
    assert problem.span.text.strip() == "- shuffle: dekc"


def test_a_container_that_lacks_its_index_is_told_what_to_write():
    (found,) = messages(ACTION="choose: c from market, hand")
    assert "write market.pieces, or name one, as in market[1]" in found
    mended = text(ACTION="choose: c from market.pieces, hand\n    - move: c to box")
    mended = mended.replace("draw_pile, start: card", "draw_pile")
    assert written(mended.replace("per: tier", "per: tier, start: 1 * card")).start().moves() == [
        "go a",
        "go b",
    ]


def test_a_definition_can_be_asked_of_other_players():
    game = written(text(ACTION="coins += opponent.has(4) + 10 * count(players.has(3))"))
    assert variables(after(game.start(), "go", "go")) == {"coins[p1]": 23, "coins[p2]": 24}


def test_lists_of_unlike_lengths_can_be_alternatives():
    game = written("""
        components: {man: {per: player}}
        containers: {board: {type: grid, columns: 3, rows: 3}}
        definitions: {ways: diagonal if me == p1 else forward_diagonals}
        actions:
          go:
            - choose: c from steps(b2, ways) where empty(it)
            - choose: n from 1 to ways.count where it == ways.count
            - place: man at c
        flow: [turns: [go]]
    """)
    start = game.start()
    assert start.moves() == [f"go {cell}, n 4" for cell in ("a1", "c1", "a3", "c3")]
    assert start.play("go a3, n 4").moves() == ["go a1, n 2", "go c1, n 2"]


@pytest.mark.parametrize(
    ("value", "is_rounded"), [("coins", True), ("deck.top.cost", True), ("coins * half", False)]
)
def test_a_division_is_told_as_rounded_just_where_it_is(value, is_rounded):
    words = rules_text(written(text(ACTION=f"let n = {value}\n    - if n / 2 > 1: coins += 1")))
    assert ("rounded down" in words) == is_rounded


def test_a_summary_takes_in_all_that_a_body_calls():
    action = "choose: c from hand\n    - run: c.on_play\n    - never(c.cost)"
    rules = written(text(ACTION=action, NEVER="draw(x + roll(6))")).rules
    summary = analyse(rules).summaries.of
    assert str(summary("effect on_play")) == "only calculates"
    assert summary("never").does == Does.STOP | Does.USE_CHANCE | Does.REFUSE
    assert summary("action go").does == ~Does.NOTHING
    assert summary("action go").fills == {"hand"}
