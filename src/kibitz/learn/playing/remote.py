"""Self-play on other machines. Learning stays here.

A task holds the weights and a slice of the games, and returns what was played and the games as they
then stand. So any worker can take any task, and one that is lost is simply played again.
"""

from __future__ import annotations

import ctypes
import functools
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from kibitz.agents import own_code
from kibitz.agents.description import Description
from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.agents.files import Tensors
from kibitz.agents.network import Network, make_network
from kibitz.arena.crew import rebuilt
from kibitz.arena.executor import Common, Executor, Hire, Worker
from kibitz.learn.hardware import Hardware, choose_hardware, crew_of
from kibitz.learn.playing.batch import Batch
from kibitz.runtime.game import Game, Source

Kept = TypeVar("Kept")
Arrays = dict[str, NDArray[Any]]

# One machine still learns from it all, and a larger round only means fewer new policies in an hour.
_MOST_GROWTH = 4
AnyBatch = TypeVar("AnyBatch", bound=Batch)

_MOST_WORKERS = 64  # with more, a slice would take less time to play than to send
_BY_GAME = ("states", "legal", "options", "returns", "entropy", "seeds", "lengths")  # of `Games`


def trimmed(lists: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    """A copy as wide as the longest, without whatever other games left behind in the padding."""
    used = lists[..., : int(lengths.max())]
    return np.where(np.arange(used.shape[-1]) < lengths[..., None], used, lists.dtype.type(0))


class Slice(NamedTuple):
    """Some games, between two decisions."""

    arrays: Arrays

    @staticmethod
    def of(table: Batch, rows: slice = slice(None)) -> Slice:
        arrays = {name: getattr(table.games, name)[rows].copy() for name in _BY_GAME}
        arrays["legal"] = trimmed(arrays["legal"], arrays["options"])
        arrays["trails"] = trimmed(table.games.trails[rows], arrays["lengths"])
        if not table.game.is_native:
            del arrays["states"]
        return Slice(arrays)

    def put(self, table: Batch, rows: slice = slice(None)) -> None:
        for name, array in self.arrays.items():
            getattr(table.games, name)[rows, *map(slice, array.shape[1:])] = array


class Brain(NamedTuple):
    description: Description
    weights: Tensors
    dtype: torch.dtype  # the learner's


class Script(Protocol):
    """What a worker does with its slice. It is pickled, and so is its result."""

    def table(self, stage: Stage, games: int) -> Batch: ...

    def perform(self, stage: Stage, games: int) -> Any: ...


@dataclass(frozen=True)
class _Task:
    brain: Common[Brain]
    games: Slice
    script: Script


class Stage:
    """A worker's network, encoder and tables, which are kept only because they are slow to make."""

    network: Network
    encoder: Encoder
    hardware: Hardware

    def __init__(self, game: Game) -> None:
        self._game, self._kept = game, dict[object, Any]()
        self._brain: Common[Brain] | None = None

    def kept(self, key: object, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
        found: Kept = self._kept[key]
        return found

    def play(self, batch: _Task) -> tuple[Slice, NDArray[np.int64], Any]:
        self._take(batch.brain)
        games = len(batch.games.arrays["seeds"])
        batch.games.put(table := batch.script.table(self, games))
        if not self._game.is_native:
            _retrace(table)
        table.take_totals()
        with crew_of(self.hardware):
            played = batch.script.perform(self, games)
        return Slice.of(table), table.take_totals(), played

    def _take(self, brain: Common[Brain]) -> None:
        description, weights, dtype = brain.value
        if self._brain is None or self._brain.value.description != description:
            for source in description.code.values():  # the driver is running it already
                own_code.trust(source)
            source = description.code.get("encoder", "")
            self.encoder = make_encoder(description.encoder, self._game, source)
            self.network, self._kept = make_network(description), {}
            here = choose_hardware("cpu", 1)
            self.hardware = Hardware(here.device, torch.promote_types(here.dtype, dtype), 1)
        if self._brain is None or self._brain.key != brain.key:
            self.network.set_weights(weights)
        self._brain = brain

    def close(self) -> None:
        pass


def _retrace(table: Batch) -> None:
    """A Python game's state stays in the process that made it, so it is reached again."""
    games, word, native = table.games, ctypes.c_int64, table.game.entry_points.for_learning()
    setup = ctypes.CFUNCTYPE(word, word, word)(native.address("setup"))
    answer = ctypes.CFUNCTYPE(word, word, word, word)(native.address("answer"))
    for state, seed, trail, length in zip(
        games.states, games.seeds.tolist(), games.trails, games.lengths, strict=True
    ):
        native.checked(setup(address := state.ctypes.data, seed))
        for row in (0, *trail[:length].tolist()):
            native.checked(answer(address, row, 0))


def with_whole_trails(table: AnyBatch) -> AnyBatch:
    """Where `_retrace` will need them."""
    (games, kept), longest = table.games.trails.shape, table.game.move_cap
    if not table.game.is_native and longest > kept:
        table.games = table.games._replace(trails=np.zeros((games, longest), np.uint16))
    return table


def _hired(source: Source, digest: str, _: _Task) -> Stage:
    return Stage(rebuilt(source, digest))


class Troupe:
    """Those who play for one learner. Each of its threads may be asking at once."""

    def __init__(
        self, game: Game, staff: Callable[[Worker, Hire, int | None], Executor], workers: int | None
    ) -> None:
        hire = functools.partial(_hired, game.source, game.digest)
        self._executor = staff(Stage(game), hire, workers)
        self._executor.provide(game, ())
        self._brain: Common[Brain] | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        self._executor.close()

    def cut(self, usual: int, threads: int, most: int = sys.maxsize) -> tuple[int, int]:
        """For each of the learner's threads: how many slices, and how many games in them all.

        `usual` is the number of games at once on one machine.
        """
        workers = min(self._executor.workers, _MOST_WORKERS)
        games = min(usual * min(max(1, workers // 2), _MOST_GROWTH), most)
        slices = max(1, min(workers, games) // threads)
        return slices, slices * max(1, games // (slices * threads))

    def brain(
        self, description: Description, network: Network, dtype: torch.dtype
    ) -> Common[Brain]:
        """The threads ask in turn, and the same weights are sent only once."""
        with self._lock:
            weights, last = network.weights(), self._brain
            if last and all(np.array_equal(last.value.weights[n], w) for n, w in weights.items()):
                return last
            self._brain = Common(Brain(description, weights, dtype))
            return self._brain

    def play(
        self, brain: Common[Brain], table: Batch, scripts: Sequence[Script]
    ) -> list[tuple[slice, Any]]:
        """Plays on in the table's games, a slice for each script. Gives its rows and its result."""
        found = []
        for rows, (games, totals, played) in self._shared(brain, table, scripts):
            games.put(table, rows)
            table.games.totals[:] += totals
            found.append((rows, played))
        return found

    def rehearse(
        self, description: Description, dtype: torch.dtype, table: Batch, scripts: Sequence[Script]
    ) -> None:
        """A round that is thrown away, so that workers start and compile before the clock does."""
        with self._lock:  # making a network seeds PyTorch's one generator
            network = make_network(description)
        self._shared(self.brain(description, network, dtype), table, scripts)

    def _shared(
        self, brain: Common[Brain], table: Batch, scripts: Sequence[Script]
    ) -> list[tuple[slice, Any]]:
        size = len(table.games.states) // len(scripts)
        slices = [slice(index * size, (index + 1) * size) for index in range(len(scripts))]
        pairs = zip(slices, scripts, strict=True)
        tasks = [_Task(brain, Slice.of(table, rows), script) for rows, script in pairs]
        return list(zip(slices, self._executor.share(tasks), strict=True))
