"""Connect Four steps a second, beside PettingZoo's and Pgx's: `python benchmarks/envs.py`.

First `pip install pygame-ce pgx`, which the peers need. Every step takes a random legal action and
gives an observation and a mask. Choosing the action is part of the time, but for the rows that say
"steps alone". All run on one core.
"""

import argparse
import contextlib
import os
import statistics
import sys
import time

import numpy as np

from kibitz.envs import aec_env, gym_env, vector_env

GAME = "connect_four"
THEIRS = "PettingZoo connect_four_v3"
uncounted = [0.0]  # seconds


def any_legal(rng, observation):
    legal = np.flatnonzero(observation["action_mask"])
    return legal[int(rng.random() * len(legal))]


def aec_steps(env, rng):
    """Like the others, it plays for ever and yields how many actions it has just taken."""
    env.reset(seed=0)
    while True:
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.reset()
        else:
            env.step(any_legal(rng, observation))
            yield 1


def gym_steps(env, rng):
    observation, _ = env.reset(seed=0)
    while True:
        observation, _, terminated, truncated, _ = env.step(any_legal(rng, observation))
        if terminated or truncated:
            observation, _ = env.reset()
        yield 1


@contextlib.contextmanager
def off_the_clock():
    began = time.process_time()
    yield
    uncounted[0] += time.process_time() - began


def vector_steps(env, rng, choosing=contextlib.nullcontext):
    (observation, _), ended = env.reset(seed=0), 0
    while True:
        mask = observation["action_mask"]
        with choosing():
            actions = (rng.random(mask.shape) + mask).argmax(1)
        observation, _, terminated, truncated, _ = env.step(actions)
        yield env.num_envs - ended  # a step that only deals is not counted
        ended = np.count_nonzero(terminated | truncated)


def pgx_steps(games, alone=False, game=GAME):
    """Unless the steps are timed `alone`, all is compiled as one function, as its users do."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(game)
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))

    @jax.jit
    def choose(mask, key):
        key, choosing, dealing = jax.random.split(key, 3)
        actions = (jax.random.uniform(choosing, mask.shape) + mask).argmax(1)
        return key, actions, jax.random.split(dealing, games)

    @jax.jit
    def advance(state, key):
        key, *chosen = choose(state.legal_action_mask, key)
        return step(state, *chosen), key

    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, games))
    while True:
        if alone:
            with off_the_clock():
                key, *chosen = jax.block_until_ready(choose(state.legal_action_mask, key))
            state = step(state, *chosen)
        else:
            state, key = advance(state, key)
        state.observation.block_until_ready()
        yield games


def rate(steps, seconds):
    began, taken, uncounted[0] = time.process_time(), 0, 0.0
    while (spent := time.process_time() - began) < seconds:
        taken += sum(next(steps) for _ in range(20))
    return taken / (spent - uncounted[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1024, help="in the vector environment")
    parser.add_argument("--seconds", type=float, default=0.5, help="of each run")
    parser.add_argument("--runs", type=int, default=5)
    given = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    try:
        import pgx  # noqa: F401
        from pettingzoo.classic.connect_four import connect_four
    except ImportError as error:
        sys.exit(f"the peers need {error.name}: pip install pygame-ce pgx")
    rng = np.random.default_rng(0)
    players = {
        THEIRS: aec_steps(connect_four.env(), rng),
        f"{THEIRS}, no wrappers": aec_steps(connect_four.raw_env(), rng),
        f"Pgx, {given.games:,} games": pgx_steps(given.games),
        "Pgx, steps alone": pgx_steps(given.games, alone=True),
        "aec_env": aec_steps(aec_env(GAME, encoder="planes"), rng),
        "gym_env, with random's reply": gym_steps(gym_env(GAME, encoder="planes"), rng),
        f"vector_env, {given.games:,} games": vector_steps(
            vector_env(GAME, given.games, encoder="planes"), rng
        ),
        "vector_env, steps alone": vector_steps(
            vector_env(GAME, given.games, encoder="planes"), rng, off_the_clock
        ),
    }
    for steps in players.values():
        next(steps)  # compiles
    # In turns, so that a busy spell on the machine slows them all alike.
    runs = [[rate(steps, given.seconds) for steps in players.values()] for _ in range(given.runs)]
    rates = dict(zip(players, zip(*runs, strict=True), strict=True))
    print("| Environment | Steps a second | Range | Ratio |\n|---|---|---|---|")
    for name, each in rates.items():
        middle = statistics.median(each)
        ratio = middle / statistics.median(rates[THEIRS])
        print(f"| {name} | {middle:,.0f} | {min(each):,.0f} to {max(each):,.0f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
