"""`kibitz` in a child process, which must never hang or print a traceback."""

import argparse
import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from typing import NamedTuple

from kibitz.cli import main

PATIENCE = 600  # seconds
FILE_EVENTS = ("open", "os.rename", "os.remove", "os.mkdir")


class Ending(NamedTuple):
    code: int
    said: str

    @property
    def was_killed(self):
        return self.code == -signal.SIGKILL

    def must_be(self, code, *words):
        assert self.code == code and all(word in self.said for word in words), self
        return self


def _ending(code, said):
    assert "Traceback" not in said and code in (0, 1, 2, -signal.SIGKILL), (code, said)
    return Ending(code, said)


def start(*arguments, **environment):
    """A fresh interpreter. None takes a variable out of its environment."""
    variables = {k: str(v) for k, v in (os.environ | environment).items() if v is not None}
    command = [sys.executable, "-m", "kibitz", *map(str, arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, env=variables, text=True, **pipes)


def finish(process):
    try:
        said = process.communicate(timeout=PATIENCE)[0]
    finally:
        process.kill()
    return _ending(process.returncode, said)


def run(*arguments, **environment):
    return finish(start(*arguments, **environment))


def forked(*arguments, kill_after=None, since=None, kill_at=None):
    """Skips the imports. It is killed at (folder, n), as in `_die_at`, or after some seconds.

    Those count from the start, or from when the file `since` appears.
    """
    sys.stdout.flush()
    with tempfile.TemporaryFile("w+") as log:
        if not (child := os.fork()):
            _be_child(list(map(str, arguments)), log, kill_at)
        if kill_after is not None:
            while since and not since.exists():
                time.sleep(0.0005)
            time.sleep(kill_after)
            os.kill(child, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        log.seek(0)
        return _ending(code, log.read())


def _be_child(arguments, log, kill_at):
    code = 3
    try:
        signal.alarm(PATIENCE)
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        if kill_at:
            _die_at(*kill_at)
        main(arguments)
    except SystemExit as ending:
        code = ending.code
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def _die_at(folder, step, events=FILE_EVENTS):
    """Lets that many changes to files in the folder go by, and is killed just before the next.

    A write is so brief that a kill by the clock would seldom land in one.
    """
    steps = itertools.count()

    def watch(event, about):
        is_reading = event == "open" and not about[2] & (os.O_WRONLY | os.O_RDWR)
        if event in events and not is_reading and str(about[0]).startswith(str(folder)):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


def timed(*arguments):
    began = time.monotonic()
    return forked(*arguments).must_be(0), time.monotonic() - began


def options(description, rounds):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=rounds)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()
