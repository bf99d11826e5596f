"""The gates on a new project, beside `check` alone: `python benchmarks/gates.py`.

Each runs in a process of its own with an empty cache, as after an edit to the rules.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

TARGET, REPEATS = 10, 3


def seconds(*words):
    with tempfile.TemporaryDirectory() as cache:
        began, environment = time.perf_counter(), {**os.environ, "KIBITZ_CACHE": cache}
        command = [sys.executable, "-m", "kibitz", *words]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as project:
        seconds("init", project)
        runs = [[seconds(name, project) for name in ("gates", "check")] for _ in range(REPEATS)]
    gates, check = map(statistics.median, zip(*runs, strict=True))
    print(f"gates {gates:.1f} s (target {TARGET}); check alone {check:.1f} s")
    return int(gates > TARGET)


if __name__ == "__main__":
    sys.exit(main())
