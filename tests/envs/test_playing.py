"""Rewards, masks, seeds, endings and refusals in the AEC and Gymnasium environments."""

import copy
import functools
import sys
from collections import Counter

import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv

import kibitz
from kibitz import shell
from kibitz.envs import aec_env, gym_env, vector_env
from support import shelf, written

NIM = """
PERFECT_INFORMATION = True
def initial_state(rng, setup): return {"left": 4, "turn": 0}
def to_move(state): return f"p{state['turn'] + 1}"
def legal_actions(state): return [n for n in (2, 1) if n <= state["left"]]
def apply(state, action, rng): return {"left": state["left"] - action, "turn": 1 - state["turn"]}
def is_terminal(state): return not state["left"]
def scores(state): return {"p1": state["turn"], "p2": 1 - state["turn"]}
def observation(state, seat): return dict(state)
def serialize(state): return dict(state)
def render(state, seat): return f"{state['left']} left"
def all_actions(): return [1, 2]
def encode(observation): return [observation["left"] / 4]
"""


@functools.cache
def endless():
    return written("actions: {wait: {pass: true}}\nflow: [turns: [wait]]")


def episode(env, seed):
    """The lowest legal action, to the end; everything that the environment gave."""
    observation, info = env.reset(seed=seed)
    seen = [(observation["observation"].tolist(), info)]
    while True:
        observation, reward, terminated, truncated, info = env.step(env.action_masks().argmax())
        seen.append((observation["observation"].tolist(), reward, terminated, truncated, info))
        if terminated or truncated:
            return seen


def test_aec_follows_the_engine_and_pays_each_seat_its_return():
    game, rng = shelf("for_sale", players=4), np.random.default_rng(0)
    env, state, paid = aec_env(game), game.start(seed=7), Counter()
    env.reset(seed=7)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        paid[agent] += reward
        assert (terminated, truncated) == (state.over, False)
        assert np.flatnonzero(observation["action_mask"]).tolist() == state.answers()
        action = None if terminated else rng.choice(state.answers())
        if not terminated:
            assert agent == f"p{state.seat + 1}"
            assert sum(env.observe(each)["action_mask"].any() for each in env.agents) == 1
            state = state.answer(action)
        env.step(action)
    assert [paid[agent] for agent in env.possible_agents] == state.returns
    assert any(state.returns)


def test_aec_deals_differ_and_follow_from_the_seed():
    def deals(seed):
        env, found = aec_env(shelf("jaipur")), []
        for each in (seed, None, None):
            env.reset(seed=each)
            found.append(env.observe("p1")["observation"].tobytes())
        return found

    assert deals(1) == deals(1)
    assert len({*deals(1), *deals(2)}) == 6


def test_aec_refuses_an_illegal_action_and_goes_on():
    env = aec_env(shelf("tic_tac_toe"))
    env.reset(seed=0)
    env.step(4)
    with pytest.raises(kibitz.IllegalMove, match=r"4 \(mark:b2\) is not legal.* 0 \(mark:a1\)"):
        env.step(4)
    env.step(0)
    assert env.view().move_count == 2


def test_the_move_cap_truncates_and_does_not_terminate():
    env = aec_env(endless())
    env.reset(seed=0)
    while not env.view().over:
        env.step(0)
    assert env.last()[1:4] == (0, False, True)
    with pytest.raises(kibitz.KibitzError, match="only action is None"):
        env.step(0)
    assert episode(gym_env(endless()), 0)[-1][1:4] == (0, False, True)
    batch = vector_env(endless(), 1, opponent="random")
    batch.reset(seed=0)
    ends = np.array([batch.step([0])[1:4] for _ in range(2500)])
    assert ends.sum(0).ravel().tolist() == ends[-1].ravel().tolist() == [0, 0, 1]


def test_one_seed_gives_one_episode_whatever_came_before():
    env = gym_env(shelf("leduc_poker"))
    first = [episode(env, seed) for seed in range(8)]
    assert [episode(env, seed) for seed in reversed(range(8))] == first[::-1]
    assert len({repr(each) for each in first}) > 4


def test_the_learners_seat_is_drawn_unless_it_is_fixed():
    game = shelf("for_sale", players=4)
    drawn, fixed = gym_env(game), gym_env(game, seat=2)
    assert {drawn.reset(seed=seed)[1]["seat"] for seed in range(24)} == {0, 1, 2, 3}
    assert {fixed.reset(seed=seed)[1]["seat"] for seed in range(4)} == {2}
    assert fixed.view().seat == fixed.view().observer == 2


def test_the_opponent_plays_and_the_reward_is_the_learners():
    env = gym_env(shelf("connect_four"), opponent="mcts:200")
    endings = [episode(env, seed)[-1] for seed in range(6)]
    assert {ending[1:4] for ending in endings} == {(-1, True, False)}
    assert {ending[4]["seat"] for ending in endings} == {0, 1}
    with pytest.raises(kibitz.KibitzError, match="call reset"):
        env.step(0)


def test_an_illegal_action_changes_nothing_unless_strict():
    env, strict = (gym_env(shelf("tic_tac_toe"), seat=1, strict=each) for each in (False, True))
    before, _ = env.reset(seed=3)
    taken = env.action_masks().argmin()
    after, *rest = env.step(taken)
    assert rest == [0, False, False, {"seat": 1, "illegal": True}]
    assert all((before[key] == after[key]).all() for key in before)
    strict.reset(seed=3)
    with pytest.raises(kibitz.IllegalMove):
        strict.step(taken)
    action = env.action_masks().argmax()
    assert not env.step(action)[4]["illegal"] and not strict.step(action)[4]["illegal"]
    assert env.view() == strict.view()


def test_a_policy_that_ignores_the_mask_is_truncated():
    env, batch = gym_env(shelf("tic_tac_toe"), seat=0), vector_env(shelf("tic_tac_toe"), 1)
    env.reset(seed=0)
    batch.reset(seed=0)
    actions = [4] * 100  # a legal action then starts the count again
    ends = [env.step(action)[1:4] for action in actions]
    actions += [int(env.action_masks().argmax())] * 101
    ends += [env.step(action)[1:4] for action in actions[100:]]
    expected = [(0, False, False)] * 200 + [(0, False, True)]
    assert ends == expected
    assert [tuple(each[0] for each in batch.step([action])[1:4]) for action in actions] == expected
    assert env.action_masks().all() and batch.action_masks().all()
    with pytest.raises(kibitz.KibitzError, match="call reset"):
        env.step(0)
    env.reset()
    batch.step([4])
    assert env.view().move_count == batch.view(0).move_count == 0
    assert not env.step(4)[3] and not batch.step([4])[3]


def test_a_standard_masked_loop_runs_under_gymnasiums_vector_wrapper():
    envs, rng = SyncVectorEnv([lambda: gym_env(shelf("tic_tac_toe"))] * 3), np.random.default_rng(0)
    observations, ended = envs.reset(seed=0)[0], 0
    for _ in range(30):
        actions = [rng.choice(np.flatnonzero(mask)) for mask in observations["action_mask"]]
        observations, _, terminated, _, info = envs.step(actions)
        assert observations["action_mask"][terminated].all() and not info["illegal"].any()
        ended += terminated.sum()
    assert ended > 10


def steps(env, count):
    """With the lowest legal action, through the ends of episodes."""
    seen = []
    for _ in range(count):
        observation, *rest = env.step(env.action_masks().argmax())
        seen.append((observation["observation"].tolist(), rest))
        if rest[1] or rest[2]:
            env.reset()
    return seen


@pytest.mark.parametrize(
    ("name", "opponent"),
    [
        *(
            ("connect_four", each)
            for each in ("random", "mcts:20", "policy:builder", "policy:first")
        ),
        *(("connect_four", each) for each in ("agent:shelf", "agent:shelf,sims=4", "bot:scholar")),
        *(
            ("leduc_poker", each)
            for each in ("mcts:20", "agent:shelf,sims=2", "policy:{}:any_move")
        ),
        ("nim.py", "mcts:2"),
    ],
)
def test_a_copy_goes_on_alike_and_apart(tmp_path, name, opponent):
    (tmp_path / "nim.py").write_text(NIM)
    (tmp_path / "own.py").write_text("def any_move(view, rng): return rng.choice(view.moves())")
    game = tmp_path / name if name.endswith(".py") else shelf(name)
    env = gym_env(game, opponent.format(tmp_path / "own.py"))
    env.reset(seed=5)
    steps(env, 1)
    twin, before = copy.deepcopy(env), env.view()
    seen = steps(twin, 12)
    twin.close()
    assert env.view() == before
    assert steps(env, 12) == seen


def test_the_other_environments_are_copied_too():
    table = aec_env(shelf("chess"), encoder="planes")
    batch = vector_env(shelf("jaipur"), 4, opponent="random")
    for env in (table, batch):
        env.reset(seed=0)
    twin = copy.deepcopy(table)
    twin.step(twin.observe("p1")["action_mask"].argmax())
    assert (table.view().move_count, twin.view().move_count) == (0, 1)
    first, second = (
        [env.step(env.action_masks().argmax(1))[0]["observation"].tolist() for _ in range(9)]
        for env in (copy.deepcopy(batch), batch)
    )
    assert first == second


def test_a_running_program_is_not_copied():
    env = gym_env(shelf("tic_tac_toe"), "cmd:" + shell.join([sys.executable, "-c", ""]))
    with pytest.raises(TypeError, match="is a running program"):
        copy.deepcopy(env)
    env.close()


def test_rendering_shows_no_hand_but_the_learners(capsys):
    game = shelf("kuhn_poker")
    env = gym_env(game, seat=0, render_mode="ansi")
    env.reset(seed=0)
    own = env.view().to_json()["containers"]["hand[p1]"]["pieces"][0]["kind"]
    kinds = {kind.name for kind in game.rules.catalog.kinds}
    assert kinds & set(env.render().split()) == {own}
    aec_env(game, render_mode="human").reset(seed=0)
    printed = capsys.readouterr().out
    assert "p1 to play" in printed and not kinds & set(printed.split())


def test_a_game_written_in_python_has_its_own_actions_and_features(tmp_path):
    (tmp_path / "nim.py").write_text(NIM)
    env = gym_env(tmp_path / "nim.py", opponent="policy:first", seat=0, render_mode="ansi")
    assert env.reset(seed=0)[0]["observation"].tolist() == [1]
    observation = env.step(0)[0]
    assert [each.tolist() for each in observation.values()] == [[0.25], [1, 0]]
    assert "1 left" in env.render()
    assert env.step(0)[1:3] == (1, True)
    with pytest.raises(kibitz.KibitzError, match="needs a rules file"):
        vector_env(tmp_path / "nim.py", 2)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda game: gym_env(7), "a game is a name"),
        (lambda game: gym_env(game, numbers={"to_win": 2}), "loaded already"),
        (lambda game: gym_env(game, opponent="mtcs:4"), "there is no seat"),
        (lambda game: gym_env(game, seat=2), "from 0 to 1"),
        (lambda game: gym_env(game, render_mode="rgb_array"), "render_mode should be"),
        (lambda game: gym_env(game).step(0), "call reset"),
        (lambda game: gym_env(game).reset(seed=-1), "a seed should be"),
        (lambda game: gym_env(game).reset(options={"position": 1}), "a position is text"),
        (lambda game: aec_env(game).last(), "call reset"),
        (lambda game: aec_env(game).action_space("player_0"), "the agents are p1, p2"),
    ],
)
def test_bad_arguments_are_refused(attempt, message):
    with pytest.raises(kibitz.KibitzError, match=message):
        attempt(shelf("tic_tac_toe"))


@pytest.mark.parametrize("action", [-1, 9, 1.0, "b2", None, True, [1]])
def test_an_action_outside_the_space_is_refused(action):
    for env in (gym_env(shelf("tic_tac_toe")), aec_env(shelf("tic_tac_toe"))):
        env.reset(seed=0)
        with pytest.raises(kibitz.KibitzError, match="from 0 to 8"):
            env.step(action)
