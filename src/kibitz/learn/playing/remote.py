"""Self-play on other machines. Learning stays here.

A task holds the weights and a slice of the games, and returns what was played and the games as they
then stand. So any worker can take any task, and one that is lost is simply played again.
"""

from __future__ import annotations

import functools
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from kibitz import user_code
from kibitz.agents.description import Description
from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.agents.files import Tensors
from kibitz.agents.network import Network, make_network
from kibitz.arena.worker_files import provide
from kibitz.learn.hardware import Hardware, choose_hardware, learner_pool
from kibitz.learn.playing.batch import GameBatch
from kibitz.runtime.game import Game, Source
from kibitz.workers.executor import BatchWorker, Broadcast, Executor, WorkerFactory
from kibitz.workers.loading import reload_game

Kept = TypeVar("Kept")
Arrays = dict[str, NDArray[Any]]

# One machine still learns from it all, and a larger round only means fewer new policies in an hour.
_MOST_GROWTH = 4
AnyBatch = TypeVar("AnyBatch", bound=GameBatch)

_MOST_WORKERS = 64  # with more, a slice would take less time to play than to send
_BY_GAME = ("states", "legal", "options", "returns", "entropy", "seeds", "lengths")  # of `Games`


def trimmed(lists: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    """Copy padded lists, cut to the longest and with their padding zeroed."""
    used = lists[..., : int(lengths.max())]
    return np.where(np.arange(used.shape[-1]) < lengths[..., None], used, lists.dtype.type(0))


class GameSlice(NamedTuple):
    """Some games, between two decisions."""

    arrays: Arrays

    @staticmethod
    def of(batch: GameBatch, rows: slice = slice(None)) -> GameSlice:
        arrays = {name: getattr(batch.games, name)[rows].copy() for name in _BY_GAME}
        arrays["legal"] = trimmed(arrays["legal"], arrays["options"])
        arrays["trails"] = trimmed(batch.games.trails[rows], arrays["lengths"])
        if not batch.game.is_native:
            del arrays["states"]
        return GameSlice(arrays)

    def put(self, batch: GameBatch, rows: slice = slice(None)) -> None:
        for name, array in self.arrays.items():
            getattr(batch.games, name)[rows, *map(slice, array.shape[1:])] = array


class NetworkCopy(NamedTuple):
    description: Description
    weights: Tensors
    dtype: torch.dtype  # the learner's


class SliceJob(Protocol):
    """What a worker does with its slice. It is pickled, and so is its result."""

    def batch(self, worker: SelfPlayWorker, games: int) -> GameBatch: ...

    def run(self, worker: SelfPlayWorker, games: int) -> Any: ...


@dataclass(frozen=True)
class _SliceTask:
    policy: Broadcast[NetworkCopy]
    games: GameSlice
    job: SliceJob


class SelfPlayWorker:
    """Plays slices of games. It keeps a network, encoder and batches, which are slow to make."""

    network: Network
    encoder: Encoder
    hardware: Hardware

    def __init__(self, game: Game) -> None:
        self._game, self._kept = game, dict[object, Any]()
        self._policy: Broadcast[NetworkCopy] | None = None

    def kept(self, key: object, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
        found: Kept = self._kept[key]
        return found

    def play(self, task: _SliceTask) -> tuple[GameSlice, NDArray[np.int64], Any]:
        self._take(task.policy)
        games = len(task.games.arrays["seeds"])
        task.games.put(batch := task.job.batch(self, games))
        if not self._game.is_native:
            _retrace(batch)
        batch.take_totals()
        with learner_pool(self.hardware):
            played = task.job.run(self, games)
        return GameSlice.of(batch), batch.take_totals(), played

    def _take(self, policy: Broadcast[NetworkCopy]) -> None:
        description, weights, dtype = policy.value
        if self._policy is None or self._policy.value.description != description:
            for source in description.code.values():  # the driver is running it already
                user_code.trust(source)
            source = description.code.get("encoder", "")
            self.encoder = make_encoder(description.encoder, self._game, source)
            self.network, self._kept = make_network(description), {}
            here = choose_hardware("cpu", 1)
            self.hardware = Hardware(here.device, torch.promote_types(here.dtype, dtype), 1)
        if self._policy is None or self._policy.key != policy.key:
            self.network.set_weights(weights)
        self._policy = policy

    def close(self) -> None:
        pass


def _retrace(batch: GameBatch) -> None:
    """Replay each Python game from its seed, since its state stays in the process that made it."""
    games, native = batch.games, batch.game.entry_points.for_learning()
    setup, answer = native.function("setup"), native.function("answer")
    for state, seed, trail, length in zip(
        games.states, games.seeds.tolist(), games.trails, games.lengths, strict=True
    ):
        native.checked(setup(address := state.ctypes.data, seed))
        for row in (0, *trail[:length].tolist()):
            native.checked(answer(address, row, 0))


def with_whole_trails(batch: AnyBatch) -> AnyBatch:
    """Give a batch of Python games room for all of their answers, which `_retrace` needs."""
    (games, kept), longest = batch.games.trails.shape, batch.game.move_cap
    if not batch.game.is_native and longest > kept:
        batch.games = batch.games._replace(trails=np.zeros((games, longest), np.uint16))
    return batch


def _make_worker(source: Source, digest: str, _: _SliceTask) -> SelfPlayWorker:
    return SelfPlayWorker(reload_game(source, digest))


class RemotePlayers:
    """The workers that play for one learner. All of its threads may use them at once."""

    def __init__(
        self,
        game: Game,
        make_executor: Callable[[BatchWorker, WorkerFactory, int | None], Executor],
        workers: int | None,
    ) -> None:
        make_worker = functools.partial(_make_worker, game.source, game.digest)
        self._executor = make_executor(SelfPlayWorker(game), make_worker, workers)
        provide(self._executor, game)
        self._policy: Broadcast[NetworkCopy] | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        self._executor.close()

    def cut(self, usual: int, threads: int, most: int = sys.maxsize) -> tuple[int, int]:
        """Divide the games: the slices for each of the learner's threads, and the games in them.

        `usual` is the number of games at once on one machine.
        """
        workers = min(self._executor.workers, _MOST_WORKERS)
        games = min(usual * min(max(1, workers // 2), _MOST_GROWTH), most)
        slices = max(1, min(workers, games) // threads)
        return slices, slices * max(1, games // (slices * threads))

    def policy(
        self, description: Description, network: Network, dtype: torch.dtype
    ) -> Broadcast[NetworkCopy]:
        """Wrap the network's weights to be sent. Unchanged weights are sent only once."""
        with self._lock:
            weights, last = network.weights(), self._policy
            if last and all(np.array_equal(last.value.weights[n], w) for n, w in weights.items()):
                return last
            self._policy = Broadcast(NetworkCopy(description, weights, dtype))
            return self._policy

    def play(
        self, policy: Broadcast[NetworkCopy], batch: GameBatch, jobs: Sequence[SliceJob]
    ) -> list[tuple[slice, Any]]:
        """Play on in the batch's games, a slice for each job. Gives its rows and its result."""
        found = []
        for rows, (games, totals, played) in self._shared(policy, batch, jobs):
            games.put(batch, rows)
            batch.games.totals[:] += totals
            found.append((rows, played))
        return found

    def warm_up(
        self,
        description: Description,
        dtype: torch.dtype,
        batch: GameBatch,
        jobs: Sequence[SliceJob],
    ) -> None:
        """Play a round and discard it, so that workers start and compile before the clock does."""
        with self._lock:  # making a network seeds PyTorch's one generator
            network = make_network(description)
        self._shared(self.policy(description, network, dtype), batch, jobs)

    def _shared(
        self, policy: Broadcast[NetworkCopy], batch: GameBatch, jobs: Sequence[SliceJob]
    ) -> list[tuple[slice, Any]]:
        size = len(batch.games.states) // len(jobs)
        slices = [slice(index * size, (index + 1) * size) for index in range(len(jobs))]
        pairs = zip(slices, jobs, strict=True)
        tasks = [_SliceTask(policy, GameSlice.of(batch, rows), job) for rows, job in pairs]
        return list(zip(slices, self._executor.share(tasks), strict=True))
