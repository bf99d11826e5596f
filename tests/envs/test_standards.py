"""PettingZoo's and Gymnasium's own checkers, on every shelf game."""

import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import kibitz
from kibitz.envs import aec_env, gym_env
from support import shelf

# The checkers advise against dictionaries and names like p1, which their own games use too.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BOARDS = ["tic_tac_toe", "connect_four", "go", "chess", "skirmish"]
CASES = [
    *((name, "rules") for name in kibitz.games()),
    *((name, "planes") for name in BOARDS),
    ("jaipur", "counts"),
]


@pytest.mark.parametrize(("name", "encoder"), CASES)
def test_pettingzoo_accepts_it(name, encoder, capsys):
    def make():
        env = aec_env(shelf(name), encoder=encoder)
        for seed, agent in enumerate(env.possible_agents):
            env.action_space(agent).seed(seed)
        return env

    api_test(make(), num_cycles=100)
    assert "Passed API test" in capsys.readouterr().out
    seed_test(make, num_cycles=30)


@pytest.mark.parametrize(("name", "encoder"), CASES)
def test_gymnasium_accepts_it(name, encoder):
    env = gym_env(shelf(name), encoder=encoder, render_mode="ansi")
    check_env(env)
    assert env.observation_space.contains(env.reset(seed=0)[0])


def test_a_stock_masked_learner_trains_without_one_illegal_action():
    from sb3_contrib import MaskablePPO

    env = gym_env(shelf("tic_tac_toe"), encoder="planes", strict=True)
    model = MaskablePPO("MultiInputPolicy", env, n_steps=64, n_epochs=1, seed=0, device="cpu")
    model.learn(64)
    assert len(model.ep_info_buffer) >= 64 // 5
