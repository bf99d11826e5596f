"""All that needs a GPU to check: `python benchmarks/gpu.py [agreement sanitizer speed learning]`.

For the peers, first `pip install pgx mctx "jax[cuda13]"`. Times are by the wall clock.
"""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

import kibitz
from envs import pgx_steps
from kibitz.agents.encoders import make_encoder
from kibitz.envs import vector_env
from kibitz.gpu.arguments import as_tensor
from kibitz.gpu.search import GpuSearch
from kibitz.learn.hardware import choose_hardware
from kibitz.learn.playing.gpu_selfplay import GpuSelfPlay
from kibitz.search.network_search import NetworkSearch

GAMES = {"connect_four": "connect_four", "go": "go_9x9"}  # and Pgx's names for them
SIMULATIONS, WIDTH = 32, 256
AIM = 3  # times the peers
LEAST_AGREEMENT = 0.99  # of searches; rounding can tip a near tie, and all that follows it


def layers_for(inputs, outputs):
    """Of the network that every search here asks: two hidden layers, with random weights."""
    rng, sizes = np.random.default_rng(0), [(inputs, WIDTH), (WIDTH, WIDTH), (WIDTH, outputs)]
    return [(rng.normal(size=size) / np.sqrt(size[0])).astype(np.float32) for size in sizes]


def outputs_of(layers, signal):
    for layer in layers[:-1]:
        signal = (signal @ layer).clip(0)
    return signal @ layers[-1]


class Searching:
    """Positions of random play, with a search and a network for them."""

    def __init__(self, name, games, gpu, puct=False):
        game = kibitz.load(name)
        self.encoder = make_encoder("planes", game)
        self.options = {"roots": games, "simulations": SIMULATIONS, "puct": puct}
        table = GpuSelfPlay(self.encoder, gpu, games=games, steps=1, seed=0)
        table.scatter()
        self.roots = table.games.states[:, 0]
        self.seeds = np.random.default_rng(0).integers(2**64, size=games, dtype=np.uint64)
        layers = layers_for(len(self.encoder.features), len(game.answer_names) + game.players)
        self.layers = [torch.from_numpy(each).to(gpu.device) for each in layers]
        self.search = GpuSearch(self.encoder, gpu.device, **self.options)

    def evaluate(self, features):
        return outputs_of(self.layers, features.to(self.roots.device).float())

    def on_the_gpu(self):
        seeds = as_tensor(self.seeds).to(self.roots.device)
        return self.search.run(self.roots, seeds, self.evaluate)

    def on_the_cpu(self):
        encoder, roots = self.encoder, self.roots.cpu().numpy().view(np.int64)
        search = NetworkSearch(encoder.game, encoder.address, len(encoder.features), **self.options)
        return search.run(
            roots, self.seeds, lambda rows: self.evaluate(torch.from_numpy(rows)).cpu().numpy()
        )


def any_legal(mask):
    return (torch.rand(mask.shape, device=mask.device) + mask).argmax(1)


def agreement(given, gpu):
    met, games = True, min(given.games)
    for name in GAMES:
        ours, theirs = (vector_env(name, games, device=each) for each in ("cuda", "cpu"))
        found, expected, differing = ours.reset(seed=0), theirs.reset(seed=0), 0
        for _ in range(given.steps):
            actions = any_legal(found[0]["action_mask"])
            found, expected = ours.step(actions), theirs.step(actions.cpu().numpy())
            pairs = [(found[0][key], expected[0][key]) for key in expected[0]]
            pairs += zip(found[1:4], expected[1:4], strict=True)
            differing += not all(np.array_equal(a.cpu().numpy(), b) for a, b in pairs)
        print(
            f"{name}: {differing} of {given.steps} steps of {games:,} games differ from the CPU's"
        )
        met &= not differing
        for puct in (False, True):
            searching = Searching(name, games, gpu, puct)
            found, expected = searching.on_the_gpu(), searching.on_the_cpu()
            agrees = found.answers.cpu().numpy() == expected.answers
            for part in ("policies", "values"):
                agrees &= (
                    abs(getattr(found, part).cpu().numpy() - getattr(expected, part)).max(1) < 1e-3
                )
            print(f"{name}: {agrees.mean():.2%} of {'PUCT' if puct else 'Gumbel'} searches agree")
            met &= agrees.mean() >= LEAST_AGREEMENT
    return met


def sanitizer(given, gpu):
    if not shutil.which("compute-sanitizer"):
        print("NOT CHECKED: there is no compute-sanitizer on the path")
        return False
    tests = Path(__file__).parent.parent / "tests/gpu/test_kernels.py"
    command = ["compute-sanitizer", "--error-exitcode", "1", sys.executable, "-m", "pytest", "-q"]
    # With each tensor in an allocation of its own, it can see an access that strays from one.
    variables = os.environ | {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
    chosen = "on_a_gpu and not graph"  # graphs need PyTorch's own allocator
    return subprocess.run([*command, tests, "-k", chosen], env=variables).returncode == 0


def our_steps(name, games):
    env = vector_env(name, games, encoder="planes", device="cuda")
    observation, ended = env.reset(seed=0)[0], 0
    while True:
        observation, _, terminated, truncated, _ = env.step(any_legal(observation["action_mask"]))
        yield games - ended  # a step that only deals is not counted
        ended = int((terminated | truncated).sum())


def our_simulations(name, games, gpu):
    searching = Searching(name, games, gpu)
    while True:
        searching.on_the_gpu().answers.cpu()
        yield games * SIMULATIONS


def mctx_simulations(name, games):
    import jax
    import mctx
    import pgx
    from pgx.experimental import auto_reset

    env, jnp, key = pgx.make(name), jax.numpy, jax.random.PRNGKey(0)
    layers = layers_for(int(np.prod(env.observation_shape)), env.num_actions + 1)

    def judged(state):
        outputs = outputs_of(layers, state.observation.reshape(games, -1).astype(jnp.float32))
        logits = jnp.where(state.legal_action_mask, outputs[:, :-1], -1e9)
        return logits, jnp.where(state.terminated, 0, outputs[:, -1].clip(-1, 1))

    def recur(_, key, action, state):
        after = jax.vmap(env.step)(state, action)
        reward = after.rewards[jnp.arange(games), state.current_player]
        discount, (logits, value) = jnp.where(after.terminated, 0.0, -1.0), judged(after)
        output = mctx.RecurrentFnOutput(
            reward=reward, discount=discount, prior_logits=logits, value=value
        )
        return output, after

    @jax.jit
    def search(state):
        logits, value = judged(state)
        root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=state)
        invalid = ~state.legal_action_mask
        return mctx.gumbel_muzero_policy((), key, root, recur, SIMULATIONS, invalid).action

    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, games))
    for each in jax.random.split(key, 30):
        actions = (
            jax.random.uniform(each, (games, env.num_actions)) + state.legal_action_mask
        ).argmax(1)
        state = step(state, actions, jax.random.split(each, games))
    while True:
        search(state).block_until_ready()
        yield games * SIMULATIONS


def rate(counts, seconds):
    next(counts)  # compiles
    began, done = time.perf_counter(), next(counts)
    while time.perf_counter() - began < seconds:
        done += next(counts)
    return done / (time.perf_counter() - began)


def speed(given, gpu):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if has_peers := all(map(importlib.util.find_spec, ("pgx", "mctx"))):
        print(f"The peers run on {importlib.import_module('jax').devices()[0].device_kind}")
    else:
        print("NOT COMPARED: pgx or mctx is not installed")
    print("| Game | Games | A second | Kibitz | Pgx with mctx | Ratio |\n|---|---|---|---|---|---|")
    met = has_peers
    for name, their_name in GAMES.items():
        for games in given.games:
            rows = {
                "steps": (our_steps(name, games), pgx_steps(games, game=their_name)),
                "simulations": (
                    our_simulations(name, games, gpu),
                    mctx_simulations(their_name, games),
                ),
            }
            for what in list(rows):
                ours, theirs = rows.pop(what)  # so that their memory is given back
                ours = rate(ours, given.seconds)
                theirs = rate(theirs, given.seconds) if has_peers else np.nan
                figures = f"{ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f}"
                print(f"| {name} | {games:,} | {what} | {figures} |", flush=True)
                met &= ours >= AIM * theirs
    return met


def learning(given, gpu):
    if not given.positions:
        print("NOT CHECKED: give --positions, the folder of Pascal Pons's Connect Four test sets")
        return False
    with tempfile.TemporaryDirectory() as folder:
        learn = ["-m", "kibitz", "learn", "connect_four", "--device", "cuda", "--no-rate"]
        measure = [Path(__file__).with_name("strength.py"), "connect_four", "--agent", folder]
        commands = (
            [*learn, "--minutes", str(given.minutes), "--out", folder],
            [*measure, "--positions", given.positions],
        )
        return all(subprocess.run([sys.executable, *each]).returncode == 0 for each in commands)


def main():
    checks = {check.__name__: check for check in (agreement, sanitizer, speed, learning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help="default: all")
    parser.add_argument("--games", type=int, nargs="+", default=[4096, 32768], help="at once")
    parser.add_argument("--steps", type=int, default=300, help="that are compared")
    parser.add_argument("--seconds", type=float, default=2, help="of each timing")
    parser.add_argument("--minutes", type=float, default=5, help="of learning")
    parser.add_argument("--positions", type=Path, help="Pascal Pons's Connect Four test sets")
    given = parser.parse_args()
    if unknown := set(given.checks) - set(checks):
        parser.error(f"there is no check {min(unknown)}; there are {', '.join(checks)}")
    try:
        gpu = choose_hardware("cuda")
    except kibitz.KibitzError as error:
        sys.exit(str(error))
    print(f"On {gpu}")
    missed = [name for name in given.checks or checks if not checks[name](given, gpu)]
    print(f"Missed or not checked: {', '.join(missed)}" if missed else "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
