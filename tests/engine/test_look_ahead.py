"""Look-ahead gives the right answer however large the position is, or says that it cannot."""

import itertools
import random

import pytest

import kibitz
from kibitz.compiler import look_ahead
from support import written

LONG = """
components: {{chip: {{copies: {chips}}}}}
containers:
  bag: {{type: stack, start: chip}}
  out: {{type: stack}}
variables: {{total: 0}}
actions:
  long:
    - repeat {rounds}:
        - choose: n from 1 to {most}
        - total += n
        - move: bag.top to out
    - require: {needs}
  halt: [tie]
flow:
  - turns: {turns}
"""
ASKS_FIRST = "{before: [if can(long): win(me)], actions: [halt]}"
IF_STUCK = "{actions: [long], if_stuck: [act: halt]}"


def game(chips=2000, rounds=60, most=1, needs="total < 0", turns="[long, halt]"):
    return written(LONG.format(**locals()))


def offered(state):
    return [state.game.answer_names[answer] for answer in state.answers()]


@pytest.mark.parametrize("turns", ["[long, halt]", ASKS_FIRST, IF_STUCK])
def test_a_long_move_that_cannot_be_finished_is_not_legal(turns):
    assert offered(game(turns=turns).start(0)) == ["halt"]


def test_a_long_move_with_one_way_through_is_legal():
    state = game(most=2, needs="total == 61 and out.count == 60").start(0)
    assert offered(state) == ["long", "halt"]


@pytest.mark.parametrize("turns", ["[long, halt]", ASKS_FIRST, IF_STUCK])
@pytest.mark.parametrize(
    ("size", "cause"),
    [({"rounds": 900}, "more than 250 answers"), ({"most": 2}, "200,000 ways")],
    ids=["deep", "wide"],
)
def test_look_ahead_that_cannot_tell_is_an_error_at_the_choice(size, cause, turns):
    with pytest.raises(kibitz.RulesError, match=cause) as caught:
        game(chips=10, turns=turns, **size).start(0).answers()
    assert "choose: n" in caught.value.problems[0].span.text


def test_a_way_to_finish_is_found_past_a_branch_that_never_ends():
    loaded = written("""
        variables: {total: 0}
        actions:
          go:
            - repeat: {steps: [choose: way from 1 to 2, total = way], until: total == 2}
            - require: total == 2
        flow: [turns: go]
    """)
    assert offered(loaded.start(0)) == ["go"]


@pytest.mark.parametrize("levels_of_stack", [0, 5])
def test_going_back_by_replaying_agrees_with_trying_every_line(
    monkeypatch, tmp_path, levels_of_stack
):
    monkeypatch.setattr(look_ahead, "LOOK_AHEAD_STACK", 1000 * levels_of_stack)
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))
    loaded = written("""
        variables: {total: 0}
        actions:
          odd: {when: total % 2 == 1, steps: [choose: y from 1 to 2, require: y == 2, total += y]}
          go:
            - repeat 5:
                - choose: n from 1 to 3 where (total + it) % 4 != 0
                - total = total * 3 + n + can(odd)
            - require: total % 11 == 0
            - tie
        flow: [turns: go]
    """)

    def finishes(line):
        total = 0
        for n in line:
            if (total + n) % 4 == 0:
                return False
            total = total * 3 + n + total % 2
        return total % 11 == 0

    lines = {line for line in itertools.product((1, 2, 3), repeat=5) if finishes(line)}
    for seed in range(20):
        rng, state, so_far = random.Random(seed), loaded.start(0).answer(0), ()
        while not state.over:
            expected = sorted(
                {line[len(so_far)] for line in lines if line[: len(so_far)] == so_far}
            )
            assert offered(state) == [f"n:{n}" for n in expected]
            so_far += (rng.choice(expected),)
            state = state.answer(loaded.answer_names.index(f"n:{so_far[-1]}"))
