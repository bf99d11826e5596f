import itertools
import textwrap

import pytest

NIM = '''\
"""Take one or two stones. Whoever takes the last wins."""
import json

PILE = 7
TAKES = [1, 2]

def initial_state(rng, setup):
    return {"pile": PILE, "turn": 0, "seats": setup["seats"]}

def to_move(state):
    return state["seats"][state["turn"] % len(state["seats"])]

def legal_actions(state):
    return [{"take": n, "from": "pile"} for n in TAKES if n <= state["pile"]]

def apply(state, action, rng):
    return {**state, "pile": state["pile"] - action["take"], "turn": state["turn"] + 1}

def is_terminal(state):
    return state["pile"] == 0

def scores(state):
    last = state["seats"][(state["turn"] - 1) % len(state["seats"])]
    return {seat: int(seat == last and not state["pile"]) for seat in state["seats"]}

def observation(state, seat):
    return {"pile": state["pile"]}

def serialize(state):
    return json.dumps(state, sort_keys=True)

def render(state, seat):
    return f"{state['pile']} stones for {seat}"
'''


@pytest.fixture
def nim(tmp_path):
    """Writes a small game, with some code added that may replace parts of it."""
    numbers = itertools.count()

    def write(*added, **beside):
        folder = tmp_path / f"game{next(numbers)}"
        folder.mkdir()
        for name, text in {"nim": NIM + "".join(map(textwrap.dedent, added)), **beside}.items():
            (folder / f"{name}.py").write_text(text, encoding="utf-8")
        return folder / "nim.py"

    return write
