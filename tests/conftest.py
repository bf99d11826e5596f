import gc
import io
import logging
import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from kibitz import games
from kibitz.cli import main
from kibitz.compiler.machine import LIGHT
from kibitz.compiler.program import Program

# Compiled games are shared between workers and runs, and kept out of the user's own cache.
os.environ.setdefault("KIBITZ_CACHE", str(Path(__file__).parent.parent / ".pytest_cache/kibitz"))

# A run in the background inherits a deafness to Ctrl-C, and would pass it on to its children.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# Which test is the first to wait for a compiler is a matter of chance.
logging.getLogger("kibitz.waiting").disabled = True

# Loaded games and compilers are millions of objects that stay alive; looking through them took 6%.
gc.set_threshold(100_000, 20, 100)


def _load_lightly_unless_shipped(program, exports, effort, *, load=Program._load, **how):
    """The shelf is compiled as users get it. Other games take a quarter of the time."""
    rules = program.rules
    is_shipped = Path(rules.span.file).stem in SHIPPED and rules.players == rules.player_counts[0]
    return load(program, exports, effort if is_shipped else min(effort, LIGHT), **how)


SHIPPED, Program._load = games(), _load_lightly_unless_shipped

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Long tests go before the many short ones of the language, so both workers end together."""
    items.sort(key=lambda item: item.path.parent.name == "language")


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def command(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ending.value.code, out=out, err=err)

    return command
