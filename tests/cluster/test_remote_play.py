"""Remote self-play against its local twin, with a stand-in for the cluster that only pickles."""

import itertools
import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import kibitz
from kibitz.agents.encoders import make_encoder
from kibitz.agents.network import make_network
from kibitz.learn.bodies import Body, describe
from kibitz.learn.hardware import Hardware
from kibitz.learn.methods import choose_method
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing.actors import ActorSettings
from kibitz.learn.playing.remote import RemotePlayers
from kibitz.learn.playing.remote_actor import RemoteActor
from kibitz.learn.playing.remote_selfplay import RemoteSelfPlay, RemoteSparseSelfPlay
from kibitz.learn.playing.selfplay import SelfPlay
from kibitz.learn.playing.sparse import SparseSelfPlay
from kibitz.learn.training import train
from support import shelf

CPU = Hardware(torch.device("cpu"), torch.float32, 1)
QUARRY = Path(__file__).parents[2] / "examples/quarry.py"


class Twice:
    """Two workers with different pasts play every batch, and have to agree."""

    def __init__(self, own, make_worker, workers):
        self.workers, self._make_worker, self._made = workers, make_worker, []

    def provide(self, key, add_files):
        pass

    def close(self):
        pass

    def share(self, batches):
        sent = list(map(pickle.dumps, batches))
        self._made = self._made or [self._make_worker(batches[0]) for _ in range(2)]
        one = [self._made[0].play(pickle.loads(each)) for each in sent]
        other = [self._made[1].play(pickle.loads(each)) for each in reversed(sent)]
        np.testing.assert_equal(one, other[::-1])
        return pickle.loads(pickle.dumps(one))


def cast(game, learner):
    encoder = make_encoder("rules", game)
    description = describe(learner, encoder, Body("mlp", (16, 1)))
    afar = {"remote": RemotePlayers(game, Twice, 3), "description": description, "slices": 3}
    return encoder, make_network(description, 1), afar


@pytest.mark.parametrize(
    ("name", "local", "remote"),
    [
        ("leduc_poker", SelfPlay, RemoteSelfPlay),
        ("leduc_poker", SparseSelfPlay, RemoteSparseSelfPlay),
        (QUARRY, SelfPlay, RemoteSelfPlay),
    ],
    ids=["dense", "sparse", "python"],
)
def test_slices_played_afar_give_the_minibatches_of_one_table(name, local, remote):
    encoder, network, afar = cast(shelf(name), "ppo")
    sizes = {"games": 6, "steps": 8, "seed": 5}
    tables = local(encoder, CPU, **sizes), remote(encoder, CPU, **sizes, **afar)
    for table in tables:
        table.scatter()
    for _ in range(3):
        for table in tables:
            table.play(network, 0.9)
        here, there = (next(table.minibatches(1)) for table in tables)
        assert len(here.chosen) > 24 and torch.equal(here.chosen, there.chosen)
        assert torch.equal(here.legal * ~here.padding, there.legal * ~there.padding)
        torch.testing.assert_close(here.log_chance, there.log_chance)
        torch.testing.assert_close(here.targets, there.targets)
        torch.testing.assert_close(*(outputs_for(network, each) for each in (here, there)))
        with torch.no_grad():
            network.layers[-1].weight.mul_(5)  # the workers have to follow
    assert tables[0].take_totals().tolist() == tables[1].take_totals().tolist() != [0, 0]


def outputs_for(network, batch):
    if isinstance(batch.inputs, torch.Tensor):
        return network(batch.inputs)
    return batch.inputs.outputs(network, batch.legal, (~batch.padding).sum(1).numpy(), 2)[1]


def test_a_remote_actors_games_carry_on_from_round_to_round():
    encoder, network, afar = cast(shelf("tic_tac_toe"), "alphazero")
    recipe = ActorSettings(games=6, simulations=4, puct=False, leaves=1, value_scale=0.1, opening=0)
    actor = RemoteActor(encoder, CPU, recipe, 1, **afar)
    actor.begin()
    steps = [step for _ in range(4) for step in actor.play(network, 3)]
    for step, following in itertools.pairwise(steps):
        free = (step.policies >= 0).scatter(1, step.answers[:, None].long(), False)
        assert torch.equal(free[~step.ended], (following.policies >= 0)[~step.ended])
        assert (following.seats == 1 - step.seats)[~step.ended].all()
    assert actor.take_totals()[0] == sum(step.ended.sum() for step in steps) >= 6


@pytest.mark.parametrize(
    ("workers", "threads", "cut"),
    [(1, 2, (1, 512)), (2, 1, (2, 1024)), (4, 1, (4, 2048)), (1600, 4, (16, 1024))],
)
def test_more_workers_play_more_games_up_to_a_point(workers, threads, cut):
    remote = RemotePlayers(shelf("tic_tac_toe"), Twice, workers)
    assert remote.cut(1024, threads) == cut
    assert remote.cut(1024, 1, most=1) == (1, 1)


def test_muzero_learns_from_remote_players(tmp_path):
    game, ticks = shelf("tic_tac_toe"), iter(range(0, 600, 30))
    plan, executor = TrainingPlan(minutes=1, learner="muzero", size=(16, 1)), Twice(None, None, 2)

    def make_executor(own, make_worker, workers):
        executor._make_worker = make_worker
        return executor

    cluster = SimpleNamespace(executor=make_executor)
    ledger = train(game, tmp_path, plan, CPU, cluster=cluster, clock=ticks.__next__)
    assert ledger.games > 0 and len(executor._made) == 2


@pytest.mark.parametrize(
    ("learner", "opponent", "said"),
    [("sb3", None, "takes no --cluster"), ("ppo", "random", "self")],
)
def test_only_self_play_goes_to_a_cluster(learner, opponent, said):
    game = shelf("tic_tac_toe")
    plan = TrainingPlan(learner=learner, opponent=opponent)
    with pytest.raises(kibitz.KibitzError, match=said):
        choose_method(game, plan, CPU, remote=RemotePlayers(game, Twice, 2))
