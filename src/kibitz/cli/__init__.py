"""The `kibitz` command. Its modules parse and print; they import the rest only when run."""

from __future__ import annotations

import importlib
import importlib.util
import io
import os
import sys

import typer

from kibitz.cli.options import BAD_INPUT, FAILED, complain
from kibitz.errors import KibitzError

INTERRUPTED = 130

_COMMANDS = {
    "shelf": ["games", "rules", "ir"],
    "check": ["check"],
    "play": ["play"],
    "replay": ["replay"],
    "learn": ["learn"],
    "arena": ["match", "rate"],
}

app = typer.Typer(
    help="Write a tabletop game's rules once; check it, play it and train a player for it.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _commands() -> None:
    pass


for _module, _names in _COMMANDS.items():
    if importlib.util.find_spec(f"kibitz.cli.{_module}"):
        for _name in _names:
            if hasattr(importlib.import_module(f"kibitz.cli.{_module}"), _name):
                app.command(_name)(getattr(importlib.import_module(f"kibitz.cli.{_module}"), _name))


def main(arguments: list[str] | None = None) -> None:
    """Exits 0 on success, 1 on a negative verdict and 2 on bad input."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(arguments, prog_name="kibitz")
    except KibitzError as error:
        complain(str(error))
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(FAILED)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(BAD_INPUT)
