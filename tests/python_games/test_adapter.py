import gc
import json
import sys
from pathlib import Path

import pytest

import kibitz
from kibitz.runtime.python.chance import Rng
from support import after, random_states

JAIPUR = Path(__file__).parents[1] / "twins/jaipur.py"
ONE, TWO = '{"from":"pile","take":1}', '{"from":"pile","take":2}'


def test_the_generator_is_splitmix64_and_frozen():
    assert Rng(0).below(2**64) == 0xE220A8397B1DCDAF  # the reference's first output
    generator, cards = Rng(0), list("abcd")
    generator.shuffle(cards)  # its next outputs are 0.431 and 0.026 of the range
    assert cards == list("cabd")
    assert generator.choice(range(100)) == 97


def test_a_module_has_the_public_members_of_any_game(nim):
    game = kibitz.load(nim().parent)
    assert isinstance(game, kibitz.Game)
    assert (game.name, game.title, game.players, game.has_chance) == ("nim", "Nim", 2, False)
    start = game.start(seed=1)
    assert (start.seat, start.answers(), start.moves()) == (0, [0, 1], [ONE, TWO])
    end = start.answer(1).play('{"take": 2, "from": "pile"}').play(ONE).play(TWO.upper())
    assert (end.over, end.scores, end.returns, end.moves()) == (True, [0, 1], [-1, 1], [])
    assert (end.history, end.last_move, end.move_count) == ([TWO, TWO, ONE, TWO], TWO, 4)
    assert start == game.start(seed=1) != end
    assert start.to_json()["pile"] == 7
    assert sum(game.playouts(20, seed=1).wins) == 20
    for wrong in (lambda: start.play("take 3"), lambda: start.answer(2), lambda: end.answer(0)):
        with pytest.raises(kibitz.IllegalMove):
            wrong()


def test_any_json_value_is_an_action_with_one_text(nim):
    actions = "['pass', 3, 2.5, None, True, ('a', 1), {'b': 1, 'a': [None]}, '', 'a\\nb', 'pass']"
    game = kibitz.load(
        nim(
            f"def legal_actions(state): return {actions}\n",
            "def apply(state, action, rng): return {**state, 'got': repr(action)}\n",
        )
    )
    start = game.start(seed=0)
    texts = ["pass", "3", "2.5", "null", "true", '["a",1]', '{"a":[null],"b":1}', '""', '"a\\nb"']
    assert (start.moves(), len(start.answers())) == (texts, 10)
    assert all(start.play(text) == start.answer(n) for n, text in enumerate(texts))


def test_state_and_generator_are_copied_before_apply(nim):
    careless = """
        def apply(state, action, rng):
            state["pile"] -= 1
            state["rolls"] = [*state.get("rolls", []), rng.below(10**6)]
            return state
    """
    start = kibitz.load(nim(careless)).start(seed=5)
    assert start.answer(0) == start.answer(0)
    assert start.to_json()["pile"] == 7
    assert len(set(start.answer(0).answer(0).to_json()["rolls"])) == 2


def test_a_state_may_be_made_of_the_module_s_own_classes(nim):
    classes = """
        from dataclasses import dataclass
        @dataclass
        class Tally:
            marks: set
        def initial_state(rng, setup):
            return {"pile": 3, "turn": 0, "seats": setup["seats"], "tally": Tally({"b", "a"})}
        def serialize(state): return state
    """
    state = kibitz.load(nim(classes)).start(seed=0).answer(0)
    assert state.to_json()["tally"] == {"marks": ["a", "b"]}


def test_the_move_cap_cuts_a_game_off(nim):
    game = kibitz.load(nim("MOVE_CAP = 9\ndef apply(state, action, rng): return state\n"))
    *_, end = random_states(game, 0)
    assert (end.over, end.cut_off, end.move_count, end.returns) == (True, True, 9, [0, 0])
    assert game.playouts(3).cut_off == 3


def test_the_highest_scores_win_and_level_ones_draw(nim):
    path = nim("PILE = 0\nPOINTS = [5, 1, 5]\ndef scores(state): return POINTS\n")
    assert kibitz.load(path, players=3).start().returns == [1, -1, 1]
    assert kibitz.load(path, numbers={"POINTS": [2, 2]}).start().returns == [0, 0]


def test_each_load_has_its_own_module_and_config(nim):
    code = """
        from config import HEAP
        DOUBLE = 2 * PILE
        def initial_state(rng, setup):
            import config
            return {"pile": DOUBLE + HEAP + config.COSTS["a"], "turn": 0, "seats": setup["seats"]}
    """
    path, before = nim(code, config="BASE = 10\nHEAP = BASE * 10\nCOSTS = {'a': 0}"), sys.path[:]
    changes = [{}, {"PILE": 1}, {"base": 20}, {"COSTS[a]": 1000}, {"PILE": 7}]
    games = [kibitz.load(path, numbers=each) for each in changes]
    assert [game.start().to_json()["pile"] for game in games] == [114, 102, 214, 1114, 114]
    assert len({game.fingerprint for game in games}) == 4
    assert "config" not in sys.modules and sys.path == before
    name = games[0].api.modules.main.__name__
    del games
    gc.collect()
    assert name not in sys.modules


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"numbers": {"PIEL": 3}}, 'did you mean "PILE"'),
        ({"numbers": {"PILE": "many"}}, "a value of type int, like 7"),
        ({"numbers": {"TAKES[5]": 1}}, 'no entry "5"'),
        ({"numbers": {"PILE + 1": 1}}, "should name a constant"),
        ({"players": 4}, "for 2 or 3 players, not 4"),
    ],
)
def test_bad_options_are_refused(nim, options, said):
    with pytest.raises(kibitz.KibitzError, match=said):
        kibitz.load(nim("PLAYER_COUNTS = (2, 3)\n"), **options)


def test_a_view_holds_only_the_observation(nim):
    secret = """
        def initial_state(rng, setup):
            return {"pile": 7, "turn": 0, "seats": setup["seats"], "secret": rng.below(10**9)}
        def scores(state): return [state["secret"], 0]
    """
    game = kibitz.load(nim(secret))
    one, other = game.start(seed=1).play(ONE), game.start(seed=2).play(ONE)
    assert one.scores != other.scores
    for seat in (0, 1, None):
        assert one.view(seat).to_json() == other.view(seat).to_json()
    assert [one.view(seat).events[-1]["move"] for seat in (0, 1)] == [ONE, "a move"]
    assert (one.view(0).moves(), one.view(1).moves()) == ([], [ONE, TWO])
    assert one.view(1).to_json()["observation"] == {"pile": 6}
    assert one.view(1)._snapshot.open_state is None
    with pytest.raises(kibitz.KibitzError, match="PERFECT_INFORMATION"):
        one.view(1).sample(0)


def test_a_sample_of_an_open_game_does_not_know_the_dice(nim):
    dice = "def apply(state, action, rng): return {**state, 'roll': rng.below(10**9)}\n"
    state = kibitz.load(nim("PERFECT_INFORMATION = True\nMOVE_CAP = 5\n", dice)).start(seed=1)
    samples = [state.view(0).sample(seed) for seed in (7, 8)]
    assert all(sample.view(0) == state.view(0) for sample in samples)
    assert len({each.answer(0).to_json()["roll"] for each in (state, *samples)}) == 3
    assert state.game.has_chance


def test_the_jaipur_twin_plays_as_it_is():
    *states, end = random_states(kibitz.load(JAIPUR, numbers={"HAND_LIMIT": 6}), 3)
    assert (max(end.scores), sorted(end.returns)) == (2, [-1, 1])
    hands = [json.loads(s._serialised())["players"]["p1"]["hand"] for s in states]
    assert max(map(len, hands)) == 6
    with pytest.raises(kibitz.RulesError, match=r"jaipur.py:\d+.*is for 2 players"):
        kibitz.load(JAIPUR, players=3)


def test_the_game_in_the_manual_passes_check(run):
    page = (Path(__file__).parents[2] / "docs/python-games.md").read_text(encoding="utf-8")
    Path("stones.py").write_text(page.split("```python\n")[1].split("```")[0])
    assert run("check", "stones.py", "--games", 5).code == 0
    end = after(kibitz.load("stones.py").start(), "take 2", "take 2", "take 1", "take 2")
    assert end.returns == [-1, 1]
