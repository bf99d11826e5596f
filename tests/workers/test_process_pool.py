import os
import select
import subprocess
import sys

# The helper holds the pipe open for as long as it lives.
PARENT = """
import os, sys, time
from kibitz.workers import process_pool

class Dawdler:
    def __init__(self, pipe):
        self.pipe = pipe

    def play(self, batch):
        if self.pipe:
            self.pipe.write("at work")
            self.pipe.flush()
        time.sleep(600)

    def close(self):
        self.pipe.write(", closed")
        self.pipe.flush()

def make_worker(path):
    return Dawdler(open(path, "w"))

def main():
    process_pool._PATIENCE = 0
    next(process_pool.ProcessPool(Dawdler(None), make_worker, 2).share([sys.argv[1]] * 2))
"""


def test_a_busy_helper_does_not_outlive_a_killed_parent(tmp_path):
    (tmp_path / "parent.py").write_text(PARENT)
    os.mkfifo(path := tmp_path / "pipe")
    command = [sys.executable, "-c", "import parent; parent.main()", path]
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:

        def heard():
            assert select.select([pipe], [], [], 60)[0]
            return pipe.read(64)

        with subprocess.Popen(command, cwd=tmp_path) as parent:
            try:
                assert heard() == b"at work"
            finally:
                parent.kill()
        assert [heard(), heard()] == [b", closed", b""]
