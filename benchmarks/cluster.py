"""What a cluster costs its driver: python benchmarks/cluster.py ADDRESS

Times are of the processor, so they do not depend on how many cores the cluster has.
"""

import argparse
import functools
import operator
import pickle
import time

import kibitz
from kibitz.arena.cluster import connection
from kibitz.arena.cluster.parcels import Parcel
from kibitz.arena.dealing import Batch, Dealer
from kibitz.lab.pool import Bench, Pool, Task
from kibitz.lab.sim import Trial
from kibitz.lab.tally import Tally
from kibitz.learn import learners
from kibitz.learn.hardware import choose_hardware, crew_of
from kibitz.learn.methods import choose_method
from kibitz.learn.plan import Plan
from kibitz.learn.playing.remote import Troupe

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
    with Pool(cluster=cluster) as pool:
        pool.bench(game)
        tasks = [Task.of(game, operator.is_, range(1))] * 2 * pool.workers
        list(pool.share(tasks))
        seconds, _ = timed(lambda: list(pool.share(tasks)), 500)
    print(f"a task: {1e3 * seconds / len(tasks):.2f} ms of the driver")


def a_batch(name, spec):
    game, parcel = kibitz.load(name), Parcel()
    parcel.add_game(game)
    parcel.add_seat(spec, game)
    trial = Trial.of([game], [spec] * game.players, games=10**6)
    play = functools.partial(trial.tally, Bench(game), range(trial.batch))
    play()
    seconds, tally = timed(play)
    sent, total = pickle.dumps(tally), Tally() + tally
    adding, _ = timed(lambda: total + pickle.loads(sent), 200)
    print(
        f"sim {name} {spec}: {trial.batch:,} games a batch, {seconds:.3f} s of a worker, "
        f"{len(sent) / 1e3:.1f} kB back, {1e3 * adding:.2f} ms of the driver; "
        f"{len(pickle.dumps(parcel)) / 1e3:,.0f} kB of files"
    )


def a_match(name, specs):
    play = functools.partial(Dealer(kibitz.load(name)).play, Batch(specs, 0, 0, 32))
    play()
    seconds, deals = timed(play)
    print(f"match {name} {specs}: {seconds:.3f} s a batch, {len(pickle.dumps(deals)):,} bytes back")


class Scales:
    """Plays here, and weighs what a cluster would carry."""

    def __init__(self, own, hire, workers):
        self._own, self.workers, self.totals = own, workers, [0.0] * 4

    def provide(self, game, specs):
        pass

    def share(self, batches):
        self.weights = len(pickle.dumps(batches[0].brain))
        for batch in batches:
            playing, result = timed(functools.partial(self._own.play, batch))
            sent = pickle.dumps((batch.games, batch.script))
            packing, back = timed(functools.partial(pickle.dumps, result))
            found = playing + packing, len(sent), len(back), 1
            self.totals = list(map(operator.add, self.totals, found))
            yield pickle.loads(back)


def a_round(name, learner, workers):
    game, hardware, rounds = kibitz.load(name), choose_hardware("cpu", 1), 3
    troupe = Troupe(game, Scales, workers)
    method = choose_method(game, Plan(learner=learner), hardware, troupe=troupe)
    with crew_of(hardware) as crew:
        made = learners.named(learner).make(method, hardware, crew, 0)
        made.begin(None)
        made.improve(0.5)
        scales = troupe._executor
        scales.totals = [0.0] * 4
        seconds, lesson = timed(lambda: made.improve(0.5), rounds)
    playing, sent, back, tasks = (each / rounds for each in scales.totals)
    print(
        f"learn {name} {learner}, {workers} workers: {lesson.decisions:,} decisions in "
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
