"""The `kibitz` command. Its modules parse and print; they import the rest only when run."""

from __future__ import annotations

import contextlib
import functools
import gc
import io
import logging
import os
import sys
import warnings
from collections.abc import Callable

import typer

from kibitz.cli import (
    analysis,
    arena,
    bench,
    check,
    compare,
    export,
    kb,
    learn,
    manuals,
    play,
    projects,
    replay,
    search,
    serve,
    shelf,
    sim,
    studio,
    sweep,
    welcome,
)
from kibitz.cli.options import (
    BAD_INPUT,
    INTERRUPTED,
    Terminal,
    give_up,
    keeping_stdout_for_json,
    tell,
)
from kibitz.errors import KibitzError, waiting

PIPE_CLOSED = 141

app = typer.Typer(
    help="Write a tabletop game's rules once; check it, play it and train a player for it.",
    cls=welcome.Commands,
    callback=welcome.welcome,
    invoke_without_command=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_WITHOUT_A_GAME = (
    *(shelf.games, replay.replay, serve.serve, compare.compare, bench.bench),
    *(studio.init, studio.upgrade, studio.gates, manuals.transcribe),
)
for _command in (
    *(shelf.games, shelf.rules, check.check, play.play, replay.replay),
    *(learn.learn, arena.match, arena.rate, export.export),
    *(sim.sim, sweep.sweep, search.search, compare.compare),
    *(analysis.analyze, analysis.report),
    *(serve.serve, studio.init, studio.upgrade, studio.gates),
    *(manuals.rulebook, manuals.transcribe, bench.bench, shelf.ir),
):
    app.command(cls=None if _command in _WITHOUT_A_GAME else projects.GameCommand)(_command)
app.add_typer(kb.app, name="kb")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. It exits 0 on success, 1 on a negative verdict and 2 on bad input."""
    if arguments is None:  # the process is ours
        gc.set_threshold(50_000)  # imports and compiling make many objects, and little garbage
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
    waiting.handlers, waiting.propagate = [Terminal()], False
    waiting.setLevel(logging.INFO)
    words = set(sys.argv[1:] if arguments is None else arguments)
    as_json = "--json" in words and words.isdisjoint(("-h", "--help"))
    with keeping_stdout_for_json() if as_json else contextlib.nullcontext():
        _run(arguments)


@functools.cache
def _parser() -> Callable[..., object]:
    """Build the parser once. Typer would read every command's signature at each call."""
    return typer.main.get_command(app)


def _run(arguments: list[str] | None) -> None:
    try:
        _parser()(arguments, prog_name="kibitz")
    except KibitzError as error:
        give_up(str(error))
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(PIPE_CLOSED)
    except OSError as error:
        give_up(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(BAD_INPUT)
