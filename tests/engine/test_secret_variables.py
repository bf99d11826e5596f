"""Variables with `seen_by`, and choices `in secret`."""

import pytest

from histories import compare
from kibitz.runtime.checks import checking
from support import after, check_failures, refusal, variables, written

DICE = """
variables:
  die: {per: 1..2, max: 3, seen_by: owner}
  lot: {max: 4, seen_by: nobody}
  hat: {one_of: [red, blue, green], seen_by: others}
  said: 0
"""
SEA = """
containers: {sea: {type: grid, columns: 3, rows: 2}}
variables: {bow: {type: cell, seen_by: owner}, stern: {type: cell, seen_by: owner}, said: 0}
"""
ROLL = "as p1: ['die[1] = roll(3)', 'die[2] = roll(3)']"
ONE_TURN = "turns: {actions: go, limit: 1}"


def rules(actions, *flow, table=DICE):
    listed = "".join(f"  {line}\n" for line in ("wait: {pass: true}", *actions))
    steps = "".join(f"  - {step}\n" for step in (*flow, "turns: {actions: wait, limit: 1}"))
    return f"{table}actions:\n{listed}flow:\n{steps}"


# For each: whether frequencies can be compared, which needs as many options in every world.
GAMES = {
    "a roll": (True, [], ROLL),
    "a sum is announced": (True, [], ROLL, "said = reveal(sum(p1.die))"),
    "a test is told to one": (True, [], "lot = roll(4)", "tell: lot > 1 to p2"),
    "one is shown": (True, [], ROLL, "tell: p1.die[1] > p1.die[2]", "reveal: p1.die[2]"),
    "a random word": (True, [], "each_player: ['hat = random([red, green])']"),
    "a value made from others": (True, [], ROLL, "lot = p1.die[1] + 1", "tell: lot > p1.die[2]"),
    "a move that needed it": (
        False,
        ["go: {when: 'die[1] == die[2]', steps: [said = 1]}", "skip: {pass: true}"],
        ROLL,
        "turns: {actions: [go, skip], limit: 1}",
    ),
    "a choice that it allowed": (
        False,
        ["go: ['choose n from 1 to 3 where it <= die[1]', said = n]"],
        ROLL,
        ONE_TURN,
    ),
    "a secret choice": (
        True,
        ["go: [{choose: 'n from 1 to 4 where it != 2, in secret'}, lot = n, tell: lot > 1]"],
        ONE_TURN,
    ),
}
SHIP = [
    "go:",
    "  - choose: a from sea, in secret",
    "  - choose: b from neighbours(a), in secret",
    "  - bow = a",
    "  - stern = b",
    "fire: [choose: c from sea, tell: 'c in [p1.bow, p1.stern]']",
]


@pytest.mark.parametrize("name", GAMES)
def test_samples_are_the_worlds_that_fit(name):
    has_even_options, actions, *flow = GAMES[name]
    game = written(rules(actions, *flow))
    compare(game, by_frequency=has_even_options)
    assert not check_failures(game)


def test_a_ship_lies_so_that_every_shot_hit_or_missed():
    shots = "as p2: [act: {actions: fire, times: 2}]"
    compare(written(rules(SHIP, ONE_TURN, shots, table=SEA)), by_frequency=False, seeds=1)


def test_a_secret_cell_is_known_to_have_been_empty_when_it_was_tested():
    game = written(
        "components: {guard: {copies: 1}}\n"
        "containers: {road: {type: track, cells: 70, start: {guard: 32}}}\n"
        "variables: {lair: {type: cell, seen_by: nobody}}\n"
        "actions: {wait: {pass: true}}\n"
        "flow:\n"
        "  - lair = random(road where empty(it) and it.number in [1, 32, 33, 64, 65, 70])\n"
        "  - for n in [33, 64, 65]: ['move(guard, road[n])', tell: occupied(lair)]\n"
        "  - move: guard to road[1]\n"
        "  - turns: {actions: wait, limit: 1}\n"
    )
    seen = set()
    for state in map(game.start, range(16)):
        worlds = {variables(state.view(0).sample(n))["lair"] for n in range(16)}
        true = variables(state)["lair"]
        assert worlds == ({"1", "70"} if true in ("1", "70") else {true})
        seen |= worlds
    assert seen == {"1", "33", "64", "65", "70"}


def test_a_view_has_only_the_values_that_its_seat_knows():
    state = written(rules([], ROLL, "lot = roll(4)", "p1.hat = random([red, blue])")).start(3)
    true, own, rival = (variables(each) for each in (state, state.view(0), state.view(1)))
    assert own["die[p1, 1]"] == true["die[p1, 1]"] and rival["die[p1, 1]"] == "?"
    assert own["hat[p1]"] == "?" and rival["hat[p1]"] == true["hat[p1]"]
    assert own["lot"] == rival["lot"] == "?" and rival["die[p2, 1]"] == own["die[p2, 1]"] == 0
    assert state.view(None).events[0]["happened"] == []


def test_others_do_not_hear_a_secret_choice():
    game = written(rules(["go: [{choose: 'n from 1 to 4, in secret'}, lot = n]"], ONE_TURN))
    one, other = (after(game.start(0), move) for move in ("go 1", "go 3"))
    assert one.view(0).events[-1]["move"] == "go 1" and one.view(1).events[-1]["move"] == "go ?"
    assert one.view(1).block == other.view(1).block and one.view(0).block != other.view(0).block


def test_a_long_history_keeps_the_latest_facts():
    game = written(rules([], "repeat 200: [lot = roll(4), tell: lot > 3]"))
    for seed in range(8):
        state = game.start(seed)
        worlds = {variables(state.view(0).sample(n))["lot"] for n in range(40)}
        assert worlds == ({4} if variables(state)["lot"] == 4 else {1, 2, 3})


def test_a_score_counts_only_what_is_known():
    state = written(rules([], ROLL) + "scoring: {score: sum(die)}").start(1)
    assert state.view(0).scores == state.scores and state.view(1).scores == [0, 0]


@pytest.mark.parametrize("score", ["60 / sum(die)", "61 % sum(die)"])
def test_a_score_that_fails_without_its_secrets_counts_as_nothing(score):
    roll = "each_player: ['die[1] = roll(3)', 'die[2] = roll(3)']"
    game = written(rules([], roll) + f"scoring: {{score: {score}}}")
    state = game.start(1)
    assert all(state.scores) and state.view(0).scores == [state.scores[0], 0]
    assert not check_failures(game)


def test_a_score_that_fails_with_them_is_still_an_error():
    assert "divides by zero" in str(
        check_failures(written(rules([], ROLL) + "scoring: {score: 60 / sum(die)}"))
    )


@pytest.mark.parametrize(
    ("actions", "flow", "said"),
    [
        ([], "said = lot", 'the secret "lot"'),
        (["go: {pass: true, when: lot > 1}"], ONE_TURN, "cannot depend on lot"),
        (["go: [{choose: 'n from 1 to 4, in secret'}, said = n]"], ONE_TURN, "the secret"),
        ([], "simultaneous: [choose: 'n from 1 to 2, in secret']", "each_player"),
        ([], "as p1: [choose: '2 some from players, in secret']", "one number, word"),
    ],
)
def test_a_leak_is_refused(actions, flow, said):
    assert said in str(refusal(rules(actions, flow)))


def test_what_was_shown_is_secret_again_once_a_loop_sets_it():
    loop = "repeat 2: [said = lot, lot = roll(4)]"
    assert 'the secret "lot"' in str(refusal(rules([], "reveal: lot", loop)))


@pytest.mark.parametrize(
    ("declared", "said"),
    [("{seen_by: owner}", 'needs a "max"'), ("{type: piece, seen_by: owner}", "hidden container")],
)
def test_a_secret_needs_bounds(declared, said):
    assert said in str(refusal(rules([], table=f"variables: {{x: {declared}}}\n")))


def test_check_names_an_uneven_draw():
    game = written(rules([], "lot = roll(2) + roll(2)"))
    report = checking.check([game], 0, checking.Effort(games=2, positions=0))
    assert [span.text.strip() for span in report.lost_facts] == ["- lot = roll(2) + roll(2)"]
