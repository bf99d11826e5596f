"""Walk, or roll to run. The first past the post wins."""

import json

POST = 6
HEAD_START = 0
PERFECT_INFORMATION = True


def initial_state(rng, setup):
    return {"at": {"p1": 0, "p2": HEAD_START}, "turn": "p1"}


def to_move(state):
    return state["turn"]


def legal_actions(state):
    return ["walk on", "=run"]


def apply(state, action, rng):
    at, me = dict(state["at"]), state["turn"]
    at[me] += 1 if action == "walk on" else rng.below(4)
    assert POST < 99, "too far"
    return {"at": at, "turn": "p2" if me == "p1" else "p1"}


def is_terminal(state):
    return max(state["at"].values()) >= POST


def scores(state):
    return state["at"]


def observation(state, seat):
    return state


def serialize(state):
    return json.dumps(state, sort_keys=True)


def render(state, seat):
    return str(state)


def all_actions():
    return ["walk on", "=run"]


def encode(observation):
    return list(observation["at"].values())
