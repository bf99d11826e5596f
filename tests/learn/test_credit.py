"""Value goes to the right seat, in games small enough to solve by hand."""

import numpy as np
import pytest

from kibitz.agents.agent import Agent
from kibitz.learn.playing import kernels
from kibitz.seats.agent import AgentSeat

EXTRA_TURN = """
game: {name: Extra turn, players: 2}
variables:
  pressed: {start: false}
actions:
  resign: {steps: [win(opponent)]}
  settle: {steps: [tie]}
  press: {steps: [pressed = true]}
  strike: {steps: [win(me)]}
flow:
  - as p1:
      - turns: {actions: [settle, press], among: me, once: true}
      - turns: {actions: [resign, strike], among: me, once: true}
"""
THREE_SEATS = """
game: {name: Three seats, players: 3}
variables:
  offers: {max: 2}
actions:
  concede: {steps: [win(p2)]}
  offer: {steps: [offers += 1]}
  share: {steps: ["win(players where it != p2)"]}
flow:
  - turns: {actions: [concede, offer], among: p1, once: true}
  - turns: {actions: [concede, share], among: p3, once: true}
"""
TRAP = """
game: {name: Trap, players: 2}
variables:
  exposed: {start: false}
actions:
  settle: {steps: [tie]}
  lunge: {steps: [exposed = true]}
  punish: {steps: [win(me)]}
  resign: {steps: [win(opponent)]}
flow:
  - turns: {actions: [settle, lunge], among: p1, once: true}
  - turns: {actions: [punish, resign], among: p2, once: true}
"""
SOLO = """
game: {name: Solo, players: 1}
variables:
  points: {max: 4}
actions:
  small: {steps: [points += 1]}
  large: {steps: [points += 2]}
flow:
  - repeat 2:
      - turns: {actions: [small, large], once: true}
scoring: {score: points, range: [0, 8]}
"""


def trained(learner, rounds=60):
    for done in range(rounds):
        learner.improve(done / rounds)
    agent = Agent(learner.description, learner.weights(), learner.shares[0].encoder)
    return AgentSeat("agent", agent)


@pytest.mark.parametrize(
    ("rules", "line", "best", "returns"),
    [
        (EXTRA_TURN, [], "press", [1, -1]),
        (THREE_SEATS, [], "offer", [1, -1, 1]),
        (THREE_SEATS, ["offer"], "share", [1, -1, 1]),
        (TRAP, [], "settle", [0, 0]),
        (SOLO, [], "large", [0]),
    ],
    ids=["extra turn", "three seats", "the third seat", "loss on another's move", "solo"],
)
def test_it_finds_the_best_move_and_each_seats_value(
    load_text, learner_for, rules, line, best, returns
):
    game = load_text(rules)
    state = game.start(0)
    for move in line:
        state = state.play(move)
    found = trained(learner_for(game)).evaluate(state.view(state.seat))
    assert found.policy[best] > 0.95
    assert found.win_chances == pytest.approx([(each + 1) / 2 for each in returns], abs=0.05)


def window_of(players, seats, values, ends):
    """One game's slots; `ends` gives the returns, by the slot after which the game ended."""
    grid = (len(seats), 1)
    returns = np.array([[ends.get(slot, [9] * players)] for slot in range(len(seats))], np.float32)
    return kernels.Window(
        seat=np.array(seats, np.int8).reshape(grid),
        legal=np.zeros((*grid, 1), np.uint16),
        options=np.zeros(grid, np.int32),
        chosen=np.zeros(grid, np.int64),
        log_chance=np.zeros(grid, np.float32),
        values=np.array(values, np.float32).reshape(*grid, players),
        ended=np.array([slot in ends for slot in range(len(seats))]).reshape(grid),
        returns=returns,
        targets=np.zeros((*grid, players), np.float32),
    )


def test_targets_follow_a_seats_own_decisions_and_stop_at_the_end_of_a_game():
    rival = [100, 100]  # would wreck any of seat 0's targets that drew on it
    values = [[0.1, -0.1], rival, [0.2, -0.4], rival, [0.3, 0], [0.5, 0.7], [0.6, 0.8]]
    window = window_of(2, [0, 1, 0, 1, 0, 1, 0], values, {3: [-1, 1]})
    waiting = np.zeros((2, 1), np.int64)
    kernels.lambda_returns(window, 0.75, waiting)
    expected = [[-0.7, 0.65], [25.75, 24.25], [-1, 1], [1, -1], [0.6, 0.8]]
    assert window.targets[:5, 0] == pytest.approx(np.array(expected))
    assert waiting[:, 0].tolist() == [6, 5]


def test_the_last_decision_before_a_rivals_long_turn_is_still_learned(load_text, learner_for):
    long_turn = TRAP.replace(
        "  - turns: {actions: [punish",
        "  - repeat 10:\n"
        "      - turns: {actions: [wait, think], among: p2, once: true}\n"
        "  - turns: {actions: [punish",
    ).replace(
        "  punish:",
        "  wait: {pass: true, steps: [exposed = true]}\n"
        "  think: {pass: true, steps: [exposed = true]}\n  punish:",
    )
    game = load_text(long_turn)
    found = trained(learner_for(game, steps=4), 200).evaluate(game.start(0).view(0))
    assert found.policy["settle"] > 0.9
