import json

import pytest

import kibitz

MARK = "  # here"


def marked_line(path):
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if MARK in line)


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def apply(state, action): ...  # here", r"apply should take \(state, action, rng\)"),
        ("def sample(observation): ...  # here", "sample should take"),
        ("def to_move(state): return 0  # here", "to_move should return one of"),
        ("def is_terminal(state): pass  # here", "True or False, not None"),
        ("def scores(state): return {'p1': 1}  # here", "a number for each of"),
        ("def scores(state): return [1, float('nan')]  # here", "a number for each of"),
        ("def legal_actions(state): return {1, 2}  # here", "a list of actions"),
        ("def legal_actions(state): return [object()]  # here", "JSON values"),
        ("def legal_actions(state): return [1, '1']  # here", "both written 1"),
        ("def legal_actions(state): return []  # here", "no action"),
        ("def render(state, seat): return None  # here", "render should return text"),
        ("def observation(state, seat): return object()  # here", "plain data"),
        ("def serialize(state):\n    return state['nope']  # here", "raised KeyError: 'nope'"),
        ("def broken(:  # here", "not valid Python"),
        ("import no_such_module  # here", "ModuleNotFoundError"),
        ("raise SystemExit  # here", "SystemExit"),
    ],
)
def test_load_names_the_mistake_and_its_line(nim, code, said):
    path = nim(code)
    with pytest.raises(kibitz.RulesError, match=said) as caught:
        kibitz.load(path)
    span = caught.value.problems[0].span
    assert (span.file, span.line) == (str(path), marked_line(path))


def test_every_missing_function_is_named(nim, run):
    done = run("check", nim("serialise = serialize\ndel serialize, render\n"))
    assert done.code == 2
    assert 'nim.py: the function serialize(state) is missing; is it misspelt as "seri' in done.err
    assert "render(state, seat) is missing" in done.err


FAULTS = {
    "apply mutates the state that it is given (pile is 7, then": """
        def apply(state, action, rng):  # here
            state["pile"] -= action["take"]
            return state
    """,
    "observation mutates": """
        def observation(state, seat):  # here
            return state.pop("turn")
    """,
    "serialize is not canonical: an equal state": """
        def serialize(state): return json.dumps(state)  # here
    """,
    "serialize is not canonical: a copy": """
        def serialize(state): return str(id(state))  # here
    """,
    "apply gives a result that differs between two runs (luck is": """
        import random
        def apply(state, action, rng):  # here
            return {**state, "pile": state["pile"] - 1, "luck": random.random()}
    """,
    "legal_actions gives a result that differs between two runs": """
        def legal_actions(state):  # here
            return [{"take": 1, "with": hand} for hand in set("abcdefgh")]
    """,
    "apply should return the new state, not None": """
        def apply(state, action, rng): pass  # here
    """,
    "render raised ZeroDivisionError": """
        def render(state, seat):
            return str(1 / (state["pile"] - 2))  # here
    """,
    "sample gives a state that looks different to p1": """
        def to_move(state): return "p1"
        def sample(observation, seat, rng):  # here
            return {"pile": 9, "turn": 0, "seats": ["p1", "p2"]}
    """,
    "render shows p1 more than its observation": """
        def to_move(state): return "p1"
        def sample(observation, seat, rng): return {**observation, "turn": 9, "seats": ["p1", "p2"]}
        def render(state, seat): return str(state["turn"])  # here
    """,
    "all_actions leaves out the legal action": """
        def all_actions(): return [{"take": 1, "from": "pile"}]  # here
    """,
    "encode should give the same features": """
        def all_actions(): return legal_actions({"pile": 2})
        def encode(observation): return [1] * observation["pile"]  # here
    """,
}


@pytest.mark.parametrize("said", FAULTS)
def test_check_names_the_fault_and_its_line(nim, run, said):
    path = nim(FAULTS[said])
    done = run("check", path, "--games", 5, "--json")
    (failure,) = json.loads(done.out)["failures"]
    assert done.code == 1
    assert said in failure["message"]
    assert (failure["file"], failure["line"]) == (str(path), marked_line(path))


def test_a_failure_in_play_gives_the_way_to_it(nim):
    state = kibitz.load(nim("def apply(state, action, rng): return 1 / 0\n")).start(seed=4)
    with pytest.raises(kibitz.RulesError, match=r"(?s)ZeroDivision.*seed 4 by the moves \{"):
        state.answer(0)
