"""A game that is not on the shelf declares its own planes and move types."""

import numpy as np
import pytest

import kibitz
from kibitz.envs import aec_env, vector_env
from support import refusal, written
from tiny_games import MOVES, RUNNERS


def legal(env):
    mask = env.observe(env.agent_selection)["action_mask"]
    return [env.action_names[action] for action in np.flatnonzero(mask)]


def test_more_planes_are_cells_numbers_or_a_number_for_each_cell():
    more = """
planes:
  empty: false
  more:
    ahead: rays(my.runner, forward)
    worth: sum(hand.worth) + opponent.hand.count
    height(c): c.row
"""
    env = aec_env(written(RUNNERS + more), encoder="planes")
    env.reset(seed=0)
    ahead, worth, height = env.observe("p2")["observation"].reshape(env.plane_shape)[2:5]

    assert np.argwhere(ahead).tolist() == [[0, 1], [1, 1], [2, 1]]
    assert worth.ravel().tolist() == [1 + 2 + 2] * 11 + [0]
    assert height.tolist() == [[1, 1, 1], [2, 2, 2], [3, 3, 3], [4, 4, 0]]


def test_each_whole_move_is_one_action():
    env = aec_env(written(RUNNERS + MOVES), encoder="planes")
    env.reset(seed=0)
    assert len(env.action_names) == 11 * 6 + 1
    types = [f"forward {n}{pace}" for pace in ("", " dash") for n in (1, 2, 3)]
    assert legal(env) == [*(f"a1 {each}" for each in types), "rest"]
    env.step(env.action_names.index("rest"))
    env.step(env.action_names.index("b4 forward 2 dash"))
    assert [e["move"] for e in env.view().events[1:]] == ["rest", "run b4, there b2, pace dash"]


@pytest.mark.parametrize(
    ("gone", "message"),
    [
        ("    also: rest\n", 'the move "rest" fits none'),
        ("      - {rays: forward, with: {pace: dash}}\n", 'dash" has the same action'),
    ],
)
def test_a_move_without_an_action_of_its_own_is_named(gone, message):
    game = written(RUNNERS + MOVES.replace(gone, ""))
    env = aec_env(game, encoder="planes")
    env.reset(seed=0)
    for attempt in (env.last, vector_env(game, 1, encoder="planes").reset):
        with pytest.raises(kibitz.RulesError, match=message) as caught:
            attempt()
        assert caught.value.problems[0].span.text.strip() == "from: here"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("from: here", "from: her", 'did you mean "here"'),
        ("to: there", "to: here", "different cells"),
        ("- rays: forward", "- rays: forwards", 'did you mean "forward"'),
        ("- rays: forward", "- leaps: 1", "two numbers"),
        ("- rays: forward", "- {rays: north, steps: north}", "needs one of"),
        ("pace: dash", "pace: dush", 'did you mean "dash"'),
        ("pace: dash", "pase: dash", 'did you mean "pace"'),
        ("also: rest", "also: rests", 'did you mean "rest"'),
        ("  moves:", "  move:", 'did you mean "moves"'),
        ("  moves:", "  empty: maybe\n  moves:", "true or false"),
        ("  moves:", "  more: {x: nowhere}\n  moves:", "nowhere"),
        ("  moves:", "  more: {x: 0.5}\n  moves:", "whole number"),
        ("  moves:", "  more: {x: me}\n  moves:", "is a player"),
        ("  moves:", '  more: {"x(a, b)": 1}\n  moves:', "one cell at most"),
        ("  moves:", "  more: {x: sum(opponent.hand.worth)}\n  moves:", "the seat cannot see"),
    ],
)
def test_a_mistake_is_reported_on_its_line(old, new, message):
    (problem,) = refusal(RUNNERS + MOVES.replace(old, new)).problems
    assert message in problem.message
    assert new.splitlines()[0] in problem.span.text


def test_planes_need_a_board():
    assert "needs a board" in str(refusal("flow: [tie]\nplanes: {empty: false}"))
