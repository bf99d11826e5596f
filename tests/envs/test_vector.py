import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import kibitz
from kibitz.envs import aec_env, vector_env
from support import shelf, written


def drawn(rng, observation):
    mask = observation["action_mask"]
    return (rng.random(mask.shape) + mask).argmax(1)


def run(env, seed, steps):
    rng, (observation, _) = np.random.default_rng(0), env.reset(seed=seed)
    for _ in range(steps):
        outcome = env.step(drawn(rng, observation))
        observation = outcome[0]
        yield outcome


@pytest.mark.parametrize(
    ("name", "encoder"),
    [*((name, "rules") for name in kibitz.games()), ("chess", "planes"), ("jaipur", "counts")],
)
def test_each_game_of_a_batch_goes_as_it_would_alone(name, encoder):
    batch, rng = vector_env(shelf(name), 3, encoder=encoder), np.random.default_rng(0)
    alone = aec_env(shelf(name), encoder=encoder)
    observations, info = batch.reset(seed=1)
    alone.reset(seed=batch._games.seeds[2])
    for _ in range(150):
        expected = alone.observe(alone.agent_selection)
        assert f"p{info['seat'][2] + 1}" == alone.agent_selection
        assert all((observations[key][2] == expected[key]).all() for key in expected)
        actions, actor = drawn(rng, observations), alone.agent_selection
        observations, rewards, terminated, truncated, info = batch.step(actions)
        alone.step(actions[2])
        assert (terminated[2], truncated[2]) == alone.last()[2:4]
        assert rewards[2] == pytest.approx(alone.rewards[actor])
        assert info["returns"][2] == pytest.approx(list(alone.rewards.values()))
        if terminated[2]:
            final = alone.observe(actor)["observation"]
            assert (observations["observation"][2] == final).all()
            observations, _, _, _, info = batch.step(drawn(rng, observations))
            alone.reset(seed=batch._games.seeds[2])
    assert batch.observation_space.contains(observations)


def test_a_seed_decides_the_batch_and_its_games_differ():
    env = vector_env(shelf("jaipur"), 8, opponent="random")
    first, again, other = (
        np.array([outcome[0]["observation"] for outcome in run(env, seed, 5)]) for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert len(np.unique(np.concatenate([first[0], other[0]]), axis=0)) == 16


def test_against_random_the_first_seat_wins_the_known_share_of_tic_tac_toe():
    env = RecordEpisodeStatistics(vector_env(shelf("tic_tac_toe"), 512, opponent="random"))
    results = [[], []]
    for _, rewards, terminated, _, info in run(env, 0, 100):
        for seat in (0, 1):
            results[seat] += rewards[terminated & (info["seat"] == seat)].tolist()
    # Under random play X wins 58.5% and O 28.8%.
    assert [np.mean(each) for each in results] == pytest.approx([0.297, -0.297], abs=0.04)
    assert len(results[0]) / len(results[1]) == pytest.approx(1, abs=0.1)
    assert env.episode_count == sum(map(len, results))


def test_an_illegal_action_stops_its_own_game_or_if_strict_them_all():
    env, strict = (vector_env(shelf("tic_tac_toe"), 2, strict=each) for each in (False, True))
    for each in (env, strict):
        each.reset(seed=0)
        each.step([4, 4])
    assert env.step([0, 4])[4]["illegal"].tolist() == [False, True]
    assert env.action_masks().sum(1).tolist() == [7, 8]
    with pytest.raises(kibitz.IllegalMove, match="not legal in game 1"):
        strict.step([0, 4])
    assert strict.action_masks().sum(1).tolist() == [8, 8]


def test_what_a_step_gives_is_the_callers_own():
    env = vector_env(shelf("tic_tac_toe"), 1)
    env.reset(seed=0)
    observation, _, _, _, info = env.step([4])
    observation["action_mask"][:] = 1
    assert env.step([4])[4]["illegal"].all()
    env.step([0])
    assert info["seat"].tolist() == [1]


def test_each_game_renders():
    env = vector_env(shelf("connect_four"), 2, render_mode="ansi")
    env.reset(seed=0)
    env.step([0, 6])
    first, second = env.render()
    assert first != second and first.endswith("p2 to play")


def test_a_rule_that_fails_names_its_line_and_seed():
    text = "variables: {n: {max: 1}}\nactions: {add: [n += 1]}\nflow: [turns: [add]]"
    env = vector_env(written(text), 2)
    with pytest.raises(kibitz.RulesError, match=r"(?s)test\.grim:4.*from seed \d+"):
        list(run(env, 0, 3))
    with pytest.raises(kibitz.KibitzError, match="call reset"):
        env.step([0, 0])


@pytest.mark.parametrize("actions", [[0], [0, 9], [-1, 0], [0.0, 1.0], 3, [[0], [0, 1]], None])
def test_bad_actions_are_refused(actions):
    env = vector_env(shelf("tic_tac_toe"), 2)
    env.reset(seed=0)
    with pytest.raises(kibitz.KibitzError, match="2 whole numbers from 0 to 8"):
        env.step(actions)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_envs": 0}, "num_envs should be"),
        ({"num_envs": 2, "opponent": "mcts:8"}, "SyncVectorEnv"),
        ({"num_envs": 2, "encoder": len}, "SyncVectorEnv"),
    ],
)
def test_what_it_cannot_do_is_refused(options, message):
    with pytest.raises(kibitz.KibitzError, match=message):
        vector_env(shelf("tic_tac_toe"), **options)
