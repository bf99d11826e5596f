"""A playout that goes back from refused answers plays the game that look-ahead would."""

import pytest

import kibitz
from kibitz.state.chance import GOLDEN, mix
from support import shelf, written


def by_look_ahead(state, seed):
    """What `playout` does, one `draw` at a time: the last block, and the answers or a failure."""
    native, block, answers = state.game.entry_points, state.block, 0
    while native.seat(block) is not None:
        answers += 1
        answer = native.function("draw")(block, mix(seed + answers * GOLDEN))
        if answer < 0:
            return None, answer
        block, code = native.changed("quiet_answer", block, answer, None)
        if code < 0:
            return None, code
    return outcome(state.game, block), answers


def outcome(game, block):
    native, contents = game.entry_points, game.contents(block)
    return (
        native.move_count(block),
        native.returns(block),
        contents.variables(),
        contents.containers(),
    )


def by_playout(state, seed):
    block, result = state.game.entry_points.changed("playout", state.block, seed)
    return outcome(state.game, block) if result >= 0 else None, result


@pytest.mark.parametrize("name", kibitz.games())
def test_on_the_shelf(name):
    for seed in range(3):
        state = shelf(name).start(seed)
        assert by_playout(state, seed) == by_look_ahead(state, seed)


WALK = """
variables: {total: {max: %d}, digest: {}}
actions:
  walk:
    - total = 0
    - repeat %d:
        - choose: step from 0 to 3 where it != total %% 4
        - total += step
        - digest = (digest * 5 + step) %% 9973
    - require: %s
    - digest += roll(6)
flow: [turns: {actions: walk, limit: 4}]
"""


@pytest.mark.parametrize(
    ("most", "steps", "goal"),
    [
        pytest.param(99, 4, "total % 5 == 1", id="dead ends"),
        pytest.param(99, 25, "total % 3 == 1", id="a move too long to go back through"),
        pytest.param(99, 8, "total >= 21", id="a search that is given up"),
        pytest.param(9, 4, "total > 6", id="a rule that fails"),
        pytest.param(99, 3, "total > 50", id="no move"),
    ],
)
def test_at_its_limits(most, steps, goal):
    state = written(WALK % (most, steps, goal)).start(0)
    for seed in range(20):
        assert by_playout(state, seed) == by_look_ahead(state, seed)
