"""Joining a cluster and leaving it. Left to itself, Ray waits for minutes on a wrong address."""

from __future__ import annotations

import contextlib
import importlib.util
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator

from kibitz.cores import ONE_THREAD
from kibitz.errors import KibitzError
from kibitz.workers.cluster import Cluster
from kibitz.workers.cluster.address import AUTO, TIMEOUT, host_and_port, why_unreachable

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
# Ray reads these as it is imported. The user's own values win.
_SETTINGS = {
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(TIMEOUT),
    "RAY_gcs_rpc_server_connect_timeout_s": "1",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run` it would upload the working folder
}
_SEARCH_FOR_A_NODE = "RAY_gcs_server_request_timeout_seconds"


@contextlib.contextmanager
def joined(address: str) -> Iterator[Cluster]:
    """Join a cluster for the block. Ray kills the workers when it ends, or this process dies."""
    head = None if address == AUTO else host_and_port(address)
    if importlib.util.find_spec("ray") is None:
        raise KibitzError("--cluster needs Ray; install it with: pip install ray")
    if head and (why := why_unreachable(*head)):
        raise KibitzError(f"cannot reach a cluster at {address}: {why}")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    for name, value in _SETTINGS.items():
        os.environ.setdefault(name, value)
    if head and head[0] in _LOOPBACK:  # or Ray swaps it for the address that faces the internet
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")

    is_ours = _SEARCH_FOR_A_NODE not in os.environ
    os.environ.setdefault(_SEARCH_FOR_A_NODE, str(2 * TIMEOUT))

    import ray

    if is_ours:  # Ray's core would read it too, as its limit for every request of the run
        del os.environ[_SEARCH_FOR_A_NODE]

    from kibitz.workers.cluster.dispatch import RayCluster

    on_sigterm = signal.getsignal(signal.SIGTERM)
    with contextlib.redirect_stdout(sys.stderr):  # where Ray prints its news of dead workers
        try:
            yield RayCluster(_connect(address))
        except ray.exceptions.RayError as error:  # any call to Ray may be the one to find it gone
            raise KibitzError(f"lost the cluster at {address}: {_explained(error)}") from None
        finally:
            ray.shutdown()
            if on_sigterm is not None and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, on_sigterm)


def _connect(address: str) -> str:
    import ray

    try:
        ray.init(
            address,
            logging_level=logging.CRITICAL,
            log_to_driver=False,
            runtime_env={"env_vars": ONE_THREAD},
        )
    except Exception as error:  # Ray's failures to connect have no class in common
        raise KibitzError(f"cannot join a cluster at {address}: {_explained(error)}") from None
    return str(ray.get_runtime_context().gcs_address)


def _explained(error: Exception) -> str:
    said = " ".join(str(error.__cause__ or error).split())
    if "No node info found" in said:
        return 'this machine is not one of its nodes; run "ray start --address=HOST:PORT" here'
    if "Could not find any running Ray" in said:
        return "Ray is not running on this machine"
    if "connect to GCS" in said:
        return "no Ray head answers there"
    return said
