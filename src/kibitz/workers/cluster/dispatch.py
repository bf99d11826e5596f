"""The driver's side. Batches go out as Ray tasks, which Ray tries again if their worker is lost."""

from __future__ import annotations

import collections
import contextlib
import copy
import io
import itertools
import pickle
import queue
import secrets
import threading
import time
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np
import ray
from ray.exceptions import RayError, RayTaskError

from kibitz.errors import KibitzError, waiting
from kibitz.plurals import many
from kibitz.workers.cluster import version
from kibitz.workers.cluster.address import host_and_port, why_unreachable
from kibitz.workers.cluster.worker import TaskReply, TaskRequest
from kibitz.workers.executor import BatchWorker, Broadcast, Executor, WorkerFactory, checked_count
from kibitz.workers.file_bundle import FileBundle

_RETRIES = 5  # of one task; a batch that kills every worker must not go round for ever
# A task costs the driver about 2 ms, so the more cores it has to feed, the longer each must last.
_TASK_SECONDS, _SECONDS_A_CORE = 0.25, 0.005
_AHEAD = 8  # tasks held for each core, behind the one that is waited for
_LOOK_AGAIN = 2.0  # seconds between looks at the cluster itself
_SILENCE = 20.0  # seconds borne from the head; after 60, Ray ends this process with no word from us
_KEPT_BROADCASTS = 4

_Returned = tuple[str, str, bytes | None]  # the worker's host and Kibitz, and a pickled `TaskReply`


def _task_function() -> Callable[..., _Returned]:
    """Make the function that Ray runs. It is pickled whole, so it runs even without Kibitz."""

    def kibitz_task(wanted: str, request: bytes, *broadcasts: Any) -> _Returned:
        import socket

        try:
            from kibitz.workers.cluster import version, worker
        except ImportError as error:
            return socket.gethostname(), f"no Kibitz that it can use ({error})", None
        reply = worker.serve(request, broadcasts) if version.exact_version() == wanted else None
        return socket.gethostname(), f"Kibitz {version.exact_version()}", reply

    return kibitz_task


class _SentTask(NamedTuple):
    batches: Sequence[Any]
    task: Any  # a reference to its result
    future: Future[_Returned]


class _RequestPickler(pickle.Pickler):
    """Pickles a request without its broadcasts, and lists them to be sent apart."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.broadcasts: dict[str, Broadcast[Any]] = {}

    def persistent_id(self, obj: Any) -> tuple[str, int] | None:
        if not isinstance(obj, Broadcast):
            return None
        self.broadcasts[obj.key] = obj
        return obj.key, list(self.broadcasts).index(obj.key)


class RayCluster:
    def __init__(self, address: str) -> None:
        self.address = address
        self._remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(_task_function())
        self._stored: dict[str, Any] = {}  # references by key; the most lately used comes last
        self._lock = threading.Lock()
        self._cores, self._looked = _cores(), time.monotonic()
        self._silent_since: float | None = None

    def size(self) -> str:
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        counts = {"core": self._cores, "node": sum(node["Alive"] for node in nodes)}
        return " on ".join(many(n, noun) for noun, n in counts.items())

    def executor(
        self, own: BatchWorker, make_worker: WorkerFactory, workers: int | None
    ) -> Executor:
        return _RayExecutor(self, own, make_worker, workers)

    def cores(self) -> int:
        """Count the cluster's cores, looking again now and then, since nodes come and go."""
        if time.monotonic() - self._looked > _LOOK_AGAIN:
            before = self._cores
            self._cores = _cores() if self._head_answers() else before
            self._looked = time.monotonic()
            if before and not self._cores:
                waiting.info("The cluster has no cores left; waiting for a node to join.")
        return self._cores

    def _head_answers(self) -> bool:
        why = why_unreachable(*host_and_port(self.address))
        self._silent_since = (self._silent_since or time.monotonic()) if why else None
        if self._silent_since and time.monotonic() - self._silent_since > _SILENCE:
            raise KibitzError(f"lost the cluster at {self.address}: {why}")
        return not why

    def send(self, request: TaskRequest) -> _SentTask:
        writer = _RequestPickler(stream := io.BytesIO())
        writer.dump(request)
        broadcasts = map(self._reference, writer.broadcasts.values())
        task = self._remote.remote(version.exact_version(), stream.getvalue(), *broadcasts)
        return _SentTask(request.batches, task, task.future())

    def _reference(self, broadcast: Broadcast[Any]) -> Any:
        with self._lock:
            reference = self._stored.pop(broadcast.key, None)
            if reference is None:  # an array is read in place, where bytes are copied for each task
                reference = ray.put(np.frombuffer(pickle.dumps(broadcast.value), np.uint8))
            self._stored[broadcast.key] = reference
            if len(self._stored) > _KEPT_BROADCASTS:
                del self._stored[next(iter(self._stored))]
        return reference


def _cores() -> int:
    return int(ray.cluster_resources().get("CPU", 0))


class _RayExecutor(Executor):
    """Shares batches out as Ray tasks. Several threads may use it at once."""

    def __init__(
        self, cluster: RayCluster, own: BatchWorker, make_worker: WorkerFactory, workers: int | None
    ) -> None:
        self._cluster, self._own, self._make_worker = cluster, own, make_worker
        self._most = None if workers is None else checked_count(workers, "workers")
        self.workers = self._most or max(1, cluster.cores())
        self._key, self._bundle = secrets.token_hex(12), Broadcast(FileBundle())
        self._provided: set[object] = set()
        self._unread: set[Any] = set()
        self._lock = threading.Lock()  # over the worker here
        if not cluster.cores():
            waiting.info("The cluster has no cores; waiting for a node to join.")

    def provide(self, key: Hashable, add_files: Callable[[FileBundle], None]) -> None:
        if key not in self._provided:
            add_files(bundle := copy.deepcopy(self._bundle.value))  # the bytes are not copied
            self._provided.add(key)
            if bundle != self._bundle.value:
                self._bundle = Broadcast(bundle)

    def share(self, batches: Iterable[Any]) -> Iterator[Any]:
        coming, sent, together = iter(batches), collections.deque[_SentTask](), 1
        running, endings = set[Future[_Returned]](), queue.SimpleQueue[Future[_Returned]]()
        try:
            while True:
                cores = max(1, self._cluster.cores())
                # One more for each core is kept queued, so that none waits for the driver.
                room = self._most or 2 * cores
                while len(running) < room and len(sent) < _AHEAD * room:
                    if not (some := list(itertools.islice(coming, together))):
                        break
                    sent.append(self._send(some))
                    running.add(sent[-1].future)
                    sent[-1].future.add_done_callback(endings.put)
                if not sent:
                    return
                if endings.empty() and sent[0].future not in running:
                    together = _batches_a_task((yield from self._results(sent.popleft())), cores)
                    continue
                with contextlib.suppress(queue.Empty):
                    running.remove(endings.get(timeout=_LOOK_AGAIN))
        finally:
            self._cancel([each.task for each in sent])

    def _send(self, batches: Sequence[Any]) -> _SentTask:
        sent = self._cluster.send(TaskRequest(self._key, self._bundle, self._make_worker, batches))
        self._unread.add(sent.task)
        return sent

    def _results(self, sent: _SentTask) -> Generator[Any, None, TaskReply]:
        self._unread.discard(sent.task)
        try:
            host, has, pickled = sent.future.result()
        except RayError as error:
            raise KibitzError(_lost(error)) from None
        if pickled is None:
            raise KibitzError(
                f"the worker on {host} has {has}, and this is Kibitz {version.exact_version()}; "
                "install the same one on every node"
            )
        reply: TaskReply = pickle.loads(pickled)
        yield from reply.results
        if reply.failure is not None:
            with self._lock:
                self._own.play(sent.batches[len(reply.results)])  # raises it as it would be here
            raise KibitzError(f"the worker on {host} failed at what works here: {reply.failure}")
        return reply

    def _cancel(self, tasks: Iterable[Any]) -> None:
        for task in self._unread.intersection(tasks):
            self._unread.discard(task)
            ray.cancel(task, force=True)  # native code heeds nothing less

    def close(self) -> None:
        self._cancel(list(self._unread))


def _batches_a_task(last: TaskReply, cores: int) -> int:
    """Choose how many batches the next task gets. It grows by steps, as they may be slower."""
    fitting = max(_TASK_SECONDS, _SECONDS_A_CORE * cores) / (last.seconds + 1e-4)
    return max(1, min(int(fitting), 4 * len(last.results)))


def _lost(error: RayError) -> str:
    if isinstance(error, ray.exceptions.WorkerCrashedError):
        return f"{_RETRIES + 1} workers in a row died on the same batch of games"
    cause = error.cause if isinstance(error, RayTaskError) else error
    return f"the cluster could not play a batch of games: {type(cause).__name__}: {cause}"
