"""The GPU's code against the CPU's, from the same seeds, on whatever plays the part of the GPU."""

import numpy as np
import torch

from kibitz.agents.encoders import make_encoder
from kibitz.agents.network import make_network
from kibitz.envs import vector_env
from kibitz.learn.bodies import Body, describe
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing.actors import ActorSettings, ThreadActor
from kibitz.learn.playing.gpu_actor import GpuActor
from kibitz.learn.playing.gpu_selfplay import GpuSelfPlay
from kibitz.learn.playing.selfplay import SelfPlay

CPU = Hardware(torch.device("cpu"), torch.float32, threads=1)


def same(found, expected, what):
    found = found.cpu().numpy() if isinstance(found, torch.Tensor) else found
    np.testing.assert_allclose(found, np.asarray(expected), rtol=1e-3, atol=1e-4, err_msg=what)


def opinionated(encoder, device):
    """A network whose outputs are far from ties, which rounding could break either way."""
    network = make_network(describe("ppo", encoder, Body("mlp", (16, 1))), seed=1)
    with torch.no_grad():
        network.layers[-1].weight.mul_(50)
    return network.to(device)


def compare_actors(gpu, game, *, games, simulations, steps, puct=False, leaves=1, primer=False):
    encoder = make_encoder("rules", game)
    recipe = ActorSettings(games, simulations, puct, leaves, value_scale=0.1, opening=3)
    ours, theirs = GpuActor(encoder, gpu, recipe, seed=7), ThreadActor(encoder, CPU, recipe, seed=7)
    same(ours.begin(), theirs.begin(), "moments")
    if primer:
        for found, expected in zip(ours.random_values(), theirs.random_values(), strict=True):
            same(found, expected, "random values")
    played = ours.play(opinionated(encoder, gpu.device), steps)
    for found, expected in zip(
        played, theirs.play(opinionated(encoder, "cpu"), steps), strict=True
    ):
        for name in found._fields:
            same(getattr(found, name), getattr(expected, name), name)
    assert ours.batch.games.states.cpu().numpy().tobytes() == theirs.batch.games.states.tobytes()
    assert ours.take_totals().tolist() == theirs.take_totals().tolist()


def compare_roll_outs(gpu, game, *, games, steps):
    encoder = make_encoder("rules", game)
    ours = GpuSelfPlay(encoder, gpu, games=games, steps=steps, seed=3)
    theirs = SelfPlay(encoder, CPU, games=games, steps=steps, seed=3)
    for table, device in ((ours, gpu.device), (theirs, "cpu")):
        table.scatter()
        for _ in range(2):  # the second carries over what the first could not judge
            table.play(opinionated(encoder, device), 0.9)
    slots = game.players + steps
    judged = ours.judged % slots * games + ours.judged // slots
    assert sorted(judged.tolist()) == theirs.judged.tolist() != []
    assert ours.take_totals().tolist() == theirs.take_totals().tolist()

    (found,), (expected,) = ours.minibatches(1, len(judged)), theirs.minibatches(1)
    assert found.padding[:, expected.legal.shape[1] :].all()
    for name, ours_whole, whole in zip(found._fields, found, expected, strict=True):
        columns = ours_whole[..., : whole.shape[-1]].double()
        same(columns.sort(0).values, whole.double().sort(0).values, name)
    for name, tensor in ours.window._asdict().items():
        same(tensor.transpose(0, 1), getattr(theirs.window, name), name)


def compare_envs(game, *, games, steps, **options):
    ours = vector_env(game, games, device="cuda", **options)
    theirs, generator = vector_env(game, games, **options), np.random.default_rng(0)
    found, expected = ours.reset(seed=5), theirs.reset(seed=5)
    for _ in range(steps):
        actions = (generator.random(theirs.action_masks().shape) * theirs.action_masks()).argmax(1)
        actions[0] = generator.integers(len(theirs.action_names))  # it may well be illegal
        found, expected = ours.step(torch.from_numpy(actions)), theirs.step(actions)
        for ours_part, part in zip(found, expected, strict=True):
            for key, array in part.items() if isinstance(part, dict) else [(None, part)]:
                tensor = ours_part if key is None else ours_part[key]
                assert tensor.device == ours.device
                np.testing.assert_array_equal(tensor.cpu().numpy(), array, strict=True)
    assert ours.view(games - 1).to_json() == theirs.view(games - 1).to_json()
    return ours
