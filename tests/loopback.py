"""A real Ray cluster that keeps to 127.0.0.1."""

import contextlib
import os
import tempfile
from unittest import mock

HOST = "127.0.0.1"
SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Ray finds its address by a route to 8.8.8.8
    "RAY_AUTH_MODE": "disabled",
    "RAY_ADDRESS": "",
}
_QUICK_TO_MOURN = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 4,
    "task_retry_delay_ms": 0,
}


class Nodes:
    """Each has one core. `environment` is for their processes alone."""

    def __init__(self, folder, environment):
        self._folder, self._environment, self.started = folder, environment, []

    @property
    def address(self):
        return self.started[0].gcs_address

    def add(self):
        from ray._private.node import Node
        from ray._private.parameter import RayParams

        class Quiet(Node):
            def start_api_server(self, **_):
                """With the dashboard and usage reports off, it still asks which cloud this is."""

        is_head = not self.started
        parameters = RayParams(
            node_ip_address=HOST,
            gcs_address=None if is_head else self.address,
            temp_dir=self._folder,
            num_cpus=1,
            num_gpus=0,
            resources={"TPU": 0},  # finding one leads to a cloud's metadata
            object_store_memory=80 << 20,
            min_worker_port=0,
            max_worker_port=0,
            no_monitor=True,
            include_dashboard=False,
            include_log_monitor=False,
            _system_config=_QUICK_TO_MOURN | {"prestart_worker_first_driver": False}
            if is_head
            else None,
        )
        with mock.patch.dict(os.environ, self._environment):
            self.started.append(Quiet(parameters, head=is_head, shutdown_at_exit=False))

    def processes(self, node):
        """With all that they have started."""
        import psutil  # Ray carries it

        own = [info.process for each in node.all_processes.values() for info in each]
        found = [psutil.Process(each.pid) for each in own if each.poll() is None]
        return [*found, *(child for each in found for child in each.children(recursive=True))]

    def kill(self, node):
        import psutil

        processes = self.processes(node)
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        node.kill_all_processes(check_alive=False, wait=True)


@contextlib.contextmanager
def cluster(count=2, environment=()):
    # Under pytest's own folder, a socket's path would be too long.
    with mock.patch.dict(os.environ, SETTINGS), tempfile.TemporaryDirectory() as folder:
        nodes = Nodes(folder, dict(environment))
        try:
            for _ in range(count):
                nodes.add()
            yield nodes
        finally:
            for node in reversed(nodes.started):
                nodes.kill(node)
