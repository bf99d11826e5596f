"""Every seat and command, on a game written in Python."""

import itertools
import json
import shlex
import signal
import sys
from pathlib import Path

import pytest

import kibitz
from kibitz.seats import chat
from kibitz.seats.completion import ChatReply

BOTS = ["--seat", "p1=random", "--seat", "p2=random"]
ONE, TWO = '{"from":"pile","take":1}', '{"from":"pile","take":2}'
OPEN = "PERFECT_INFORMATION = True\n"
# In another order than `legal_actions`, so that a row is never mistaken for an answer.
LEARNABLE = """
    def all_actions(): return ["never", *reversed(legal_actions({"pile": 2}))]
    def encode(observation): return [observation["pile"] / 7 * (observation["pile"] == n)
                                     for n in range(8)]
"""


def test_a_person_sees_the_rendering_and_a_numbered_list(nim, run):
    typed = f"rules\n9\n2\n{ONE}\n1\n"
    done = run("play", nim(OPEN), "--seat", "p2=policy:first", "--seed", 1, typed=typed)
    assert done.code == 0
    for shown in ("7 stones for p1", f"2) {TWO}", "Whoever takes the last", "Pick from 1 to 2."):
        assert shown in done.out
    assert f"p2: {ONE}" in done.out
    assert "Game over after 6 moves: p2 wins." in done.out


def test_programs_and_functions_take_seats(nim, run):
    program = (
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    asked = json.loads(line)\n"
        "    move, note = asked['moves'][-1], str(asked['view']['observation'])\n"
        "    print(json.dumps({'move': move, 'note': note}), flush=True)\n"
    )
    path = nim(bot=program, policies="def meek(view): return view.answers()[0]")
    command = shlex.join([sys.executable, str(path.parent / "bot.py")])
    done = run("play", path.parent, "--seat", f"p1=cmd:{command}", "--seat", "p2=policy:meek")
    assert f"1. p1: {TWO}\n        note: {{'pile': 7}}\n   2. p2: {ONE}" in done.out


def test_a_language_model_is_given_the_docstring_and_the_rendering(nim, monkeypatch):
    heard = []

    def reply(_, messages):
        heard.extend(message["content"] for message in messages)
        return ChatReply('MOVE: {"take": 2, "from": "pile"}', "", "", 0)

    monkeypatch.setattr(chat.Chat, "reply", reply)
    monkeypatch.setenv("KIBITZ_LLM_URL", "http://model.invalid/v1")
    game = kibitz.load(nim())
    assert kibitz.seat("llm:tiny", game).choose(game.start().view(0)).move == TWO
    assert "Whoever takes the last wins" in heard[0] and "PILE = 7" in heard[0]
    assert "7 stones for p1" in heard[1] and ONE in heard[1]


def test_a_record_never_imports_its_module(nim, run):
    path = nim("open('imported', 'w').close()\n")
    assert run("play", path, *BOTS, "--out", "game.jsonl").code == 0
    Path("imported").unlink()
    for command in (["replay"], ["play", "--resume"]):
        done = run(*command, "game.jsonl")
        assert (done.code, "--game" in done.err) == (2, True)
    assert not Path("imported").exists()
    assert "7 stones for p1" in run("replay", "game.jsonl", "--game", path, "--show").out


def test_a_resumed_game_gives_the_same_record(run):
    jaipur = Path(__file__).parents[1] / "twins/jaipur.py"
    run("play", jaipur, *BOTS, "--seed", 2, "--out", "whole.jsonl")
    whole = Path("whole.jsonl").read_bytes()
    Path("cut.jsonl").write_bytes(whole[: len(whole) // 2])
    assert run("play", jaipur, "--resume", "cut.jsonl").code == 0
    assert Path("cut.jsonl").read_bytes() == whole
    assert run("replay", "whole.jsonl", "--game", jaipur).code == 0


def test_replay_names_late_entries_and_overlooks_new_ones(nim, run):
    late = """
        BONUS = 0
        plain_apply = apply
        def apply(state, action, rng):
            return {**plain_apply(state, action, rng), "bonus": {"p1": BONUS}}
    """
    new = """
        def initial_state(rng, setup): return {"pile": 7, "turn": 0, "new": 1, **setup}
    """
    run("play", nim(late), *BOTS, "--out", "game.jsonl")
    assert run("replay", "game.jsonl", "--game", nim(late, new)).code == 0
    done = run("replay", "game.jsonl", "--game", nim(late), "--set", "BONUS=3")
    assert (done.code, "p1's bonus: 0 recorded, 3 now" in done.out) == (1, True)


@pytest.mark.parametrize(
    ("command", "arguments", "said"),
    [
        ("match", ["mcts:10", "random"], "search needs PERFECT_INFORMATION = True or"),
        ("learn", [], "has no all_actions() or encode(observation)"),
        ("rate", ["agent:somewhere"], "has no all_actions() or encode(observation)"),
        ("rules", [], "needs a rules file"),
        ("ir", [], "needs a rules file"),
        ("check", ["--trace"], "needs a rules file"),
        ("play", ["--position", "8/8"], "needs a rules file"),
    ],
)
def test_a_command_says_what_the_module_lacks(nim, run, command, arguments, said):
    done = run(command, nim("from random import sample\n"), *arguments)
    assert (done.code, said in done.err) == (2, True)
    assert not Path("runs").exists()


def test_a_game_that_cannot_be_searched_is_rated_against_random(nim, run, monkeypatch, tmp_path):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))
    path = nim(
        policies="def best(view): return int(view.to_json()['observation']['pile'] % 3 == 2)"
    )
    done = run("rate", path, "policy:best", "--games", 60, "--workers", 1, "--json")
    assert json.loads(done.out)["interval"][0] > 0


HIDDEN = """
    def observation(state, seat): return state
    def sample(observation, seat, rng): return {**observation, "backwards": True}
    plain_actions = legal_actions
    def legal_actions(state): return plain_actions(state)[:: -1 if "backwards" in state else 1]
"""


@pytest.mark.parametrize("added", [OPEN, HIDDEN], ids=["open", "sampled"])
def test_search_finds_the_winning_move(nim, added):
    for pile, best in ((7, ONE), (5, TWO)):
        game = kibitz.load(nim(added), numbers={"PILE": pile})
        assert kibitz.seat("mcts:400", game).choose(game.start(seed=0).view(0)).move == best


def test_a_failure_is_carried_out_of_the_search(nim):
    game = kibitz.load(nim(OPEN, "def apply(state, action, rng): return 1 / 0\n"))
    with pytest.raises(kibitz.RulesError, match=r"nim.py:\d+:1: apply raised ZeroDivisionError"):
        kibitz.seat("mcts:10", game).choose(game.start(seed=0).view(0))


def test_ctrl_c_is_carried_out_of_the_search(nim):
    stop = "import signal\ndef apply(state, action, rng): signal.raise_signal(signal.SIGINT)\n"
    game = kibitz.load(nim(OPEN, stop))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            kibitz.seat("mcts:10", game).choose(game.start(seed=0).view(0))
    finally:
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def trained(game, folder, rounds, learner=None):
    from kibitz.learn.hardware import choose_hardware
    from kibitz.learn.plan import TrainingPlan
    from kibitz.learn.training import train

    plan, clock = TrainingPlan(rounds / 60, learner, seed=1), itertools.count().__next__
    train(game, folder, plan, choose_hardware("cpu", 1), clock=clock)
    return kibitz.seat(f"agent:{folder},temperature=0", game)


def test_an_agent_learns_the_game(nim, tmp_path):
    from kibitz.learn.versus_random import against_random

    game = kibitz.load(nim(LEARNABLE))
    agent, start = trained(game, tmp_path, 5), game.start(seed=0)
    for state, best in ((start.play(TWO), TWO), (start.play(TWO).play(ONE), ONE)):
        view = state.view(state.seat)
        assert agent.choose(view).move == best
        assert agent.evaluate(view).policy[best] > 0.5
    found = against_random(game, agent.spec, 7, 0, itertools.count().__next__)
    assert found.verdict == "better"


GUESSING = """
    def sample(observation, seat, rng):
        return {**observation, "turn": int(seat == "p2"), "seats": ["p1", "p2"]}
"""


@pytest.mark.parametrize(
    ("added", "learner"), [(OPEN, "alphazero"), (GUESSING, "ppo")], ids=["open", "hidden"]
)
def test_an_agent_searches_with_or_without_secrets(added, learner, nim, tmp_path):
    game = kibitz.load(nim(LEARNABLE, added))
    trained(game, tmp_path, 1, learner)
    agent = kibitz.seat(f"agent:{tmp_path},sims=32,temperature=0", game)
    state = game.start(seed=0).play(TWO).play(ONE)
    assert agent.choose(state.view(state.seat)).move == ONE
    state = state.play(TWO)
    assert agent.choose(state.view(state.seat)).move == TWO


def test_a_failure_is_carried_out_of_self_play(nim, tmp_path):
    failing = "def encode(observation): return [1 / (observation['pile'] - 3)]\n"
    with pytest.raises(kibitz.RulesError, match=r"(?s)encode raised ZeroDiv.*reached from seed"):
        trained(kibitz.load(nim(LEARNABLE, failing)), tmp_path, 1)


@pytest.mark.parametrize("command", [["play", *BOTS], ["check"], ["match", "random", "random"]])
def test_what_a_module_prints_stays_out_of_json(nim, run, command):
    done = run(command[0], nim("print('loading')\n"), *command[1:], "--json")
    assert (done.code, json.loads(done.out)["game"]) == (0, "nim")


def test_scores_may_be_defined_only_at_the_end(nim):
    late = "def scores(state):\n    assert is_terminal(state)\n    return {'p1': 1, 'p2': 0}\n"
    state = kibitz.load(nim(late)).start(seed=0)
    assert state.scores == [0, 0]
    while not state.over:
        state = state.answer(0)
    assert state.returns == [1, -1]


def test_a_package_beside_the_module_is_imported_privately(nim):
    path = Path(nim("import lib.rules\nfrom lib import rules\nis_terminal = lib.rules.done\n"))
    (path.parent / "lib").mkdir()
    (path.parent / "lib/rules.py").write_text(
        "from .ends import AT\ndef done(s): return s['pile'] <= AT"
    )
    (path.parent / "lib/ends.py").write_text("AT = 6")
    assert kibitz.load(path).start(seed=0).answer(0).over
    assert "lib" not in sys.modules


def test_a_failure_under_json_is_one_document(nim, run):
    done = run("play", nim(), "--seat", "p1=nobody", "--json")
    assert done.code == 2
    assert "nobody" in json.loads(done.out)["error"]
