"""What a cluster costs its driver: python benchmarks/cluster.py ADDRESS

Times are of the processor, so they do not depend on how many cores the cluster has.
"""

import argparse
import functools
import operator
import pickle
import time
from types import SimpleNamespace

import kibitz
from kibitz.arena.paired_games import DealBatch, DealPlayer
from kibitz.arena.worker_files import provide
from kibitz.lab.pool import LabPool, LoadedGame, PoolTask
from kibitz.lab.sim import Trial
from kibitz.lab.tally import Tally
from kibitz.learn import learners
from kibitz.learn.hardware import choose_hardware, learner_pool
from kibitz.learn.methods import choose_method
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing.remote import RemotePlayers
from kibitz.workers.cluster import connection
from kibitz.workers.file_bundle import FileBundle

SIMS = [("connect_four", "random"), ("jaipur", "random"), ("jaipur", "agent:shelf")]
SIMS += [("connect_four", "mcts:1000")]
LEARNS = [("jaipur", "ppo"), ("star_realms", "ppo"), ("connect_four", "alphazero")]


def timed(call, times=1):
    began = time.process_time()
    for _ in range(times):
        result = call()
    return (time.process_time() - began) / times, result


def a_task(cluster):
    """No more than two batches for each core are shared at once, so each is a task."""
    game = kibitz.load("tic_tac_toe")
    with LabPool(cluster=cluster) as pool:
        pool.load(game)
        tasks = [PoolTask.of(game, operator.is_, range(1))] * 2 * pool.workers
        list(pool.share(tasks))
        seconds, _ = timed(lambda: list(pool.share(tasks)), 500)
    print(f"a task: {1e3 * seconds / len(tasks):.2f} ms of the driver")


def a_batch(name, spec):
    game, bundle = kibitz.load(name), FileBundle()
    provide(SimpleNamespace(provide=lambda _, add_files: add_files(bundle)), game, [spec])
    trial = Trial.of([game], [spec] * game.players, games=10**6)
    play = functools.partial(trial.tally, LoadedGame(game), range(trial.batch))
    play()
    seconds, tally = timed(play)
    sent, total = pickle.dumps(tally), Tally() + tally
    adding, _ = timed(lambda: total + pickle.loads(sent), 200)
    print(
        f"sim {name} {spec}: {trial.batch:,} games a batch, {seconds:.3f} s of a worker, "
        f"{len(sent) / 1e3:.1f} kB back, {1e3 * adding:.2f} ms of the driver; "
        f"{len(pickle.dumps(bundle)) / 1e3:,.0f} kB of files"
    )


def a_match(name, specs):
    play = functools.partial(DealPlayer(kibitz.load(name)).play, DealBatch(specs, 0, 0, 32))
    play()
    seconds, deals = timed(play)
    print(f"match {name} {specs}: {seconds:.3f} s a batch, {len(pickle.dumps(deals)):,} bytes back")


class Scales:
    """Plays here, and weighs what a cluster would carry."""

    def __init__(self, own, make_worker, workers):
        self._own, self.workers, self.totals = own, workers, [0.0] * 4

    def provide(self, key, add_files):
        pass

    def share(self, batches):
        self.weights = len(pickle.dumps(batches[0].policy))
        for batch in batches:
            playing, result = timed(functools.partial(self._own.play, batch))
            sent = pickle.dumps((batch.games, batch.job))
            packing, back = timed(functools.partial(pickle.dumps, result))
            found = playing + packing, len(sent), len(back), 1
            self.totals = list(map(operator.add, self.totals, found))
            yield pickle.loads(back)


def a_round(name, learner, workers):
    game, hardware, rounds = kibitz.load(name), choose_hardware("cpu", 1), 3
    remote = RemotePlayers(game, Scales, workers)
    method = choose_method(game, TrainingPlan(learner=learner), hardware, remote=remote)
    with learner_pool(hardware) as pool:
        made = learners.named(learner).make(method, hardware, pool, 0)
        made.begin(None)
        made.improve(0.5)
        scales = remote._executor
        scales.totals = [0.0] * 4
        seconds, stats = timed(lambda: made.improve(0.5), rounds)
    playing, sent, back, tasks = (each / rounds for each in scales.totals)
    print(
        f"learn {name} {learner}, {workers} workers: {stats.decisions:,} decisions in "
        f"{tasks:.0f} tasks, {playing:.2f} s of workers, {seconds - playing:.2f} s of the driver; "
        f"weights {scales.weights / 1e6:.1f} MB, {sent / 1e6:.1f} MB out, {back / 1e6:.1f} MB back"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("address")
    with connection.joined(parser.parse_args().address) as cluster:
        a_task(cluster)
    for name, spec in SIMS:
        a_batch(name, spec)
    a_match("jaipur", ("agent:shelf", "random"))
    for name, learner in LEARNS:
        for workers in (1, 64):
            a_round(name, learner, workers)
