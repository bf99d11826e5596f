"""`kibitz` alone, `--version`, and the list of commands in `--help`."""

from __future__ import annotations

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from kibitz.cli.options import report_failure, say

SECTIONS = {
    "Play": ("games", "rules", "play", "serve", "replay"),
    "Train and rate": ("learn", "match", "rate", "export"),
    "Balance": ("sim", "sweep", "search", "compare", "analyze", "report"),
    "Design": ("init", "check", "gates", "rulebook", "kb", "transcribe", "upgrade"),
    "Look inside": ("bench", "ir"),
}

_FIRST_STEPS = """\
Kibitz runs a tabletop game from one text file, learns to play it, and says how balanced it is.

Try these first:
  kibitz games                 see the games that come with it
  kibitz play connect_four     play a bot here in the terminal
  kibitz serve                 play in a browser, with friends
  kibitz learn jaipur          watch it teach itself a game, in three minutes
  kibitz init my_game          start a game of your own
  kibitz report my_game        see how balanced that is

"kibitz --help" lists every command, and "kibitz --install-completion" teaches them to your shell.\
"""


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as misuse:  # Typer goes on to print it, with the usage
            report_failure(misuse.format_message())
            raise

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(n.ljust(width), self.commands[n].help or "") for n in names])


def welcome(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        say(f"kibitz {metadata.version('kibitz')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(_FIRST_STEPS)
