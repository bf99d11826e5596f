"""What the commands share: their options, loading the game, printing, and exit codes."""

from __future__ import annotations

import json
import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from kibitz.cli import completion
from kibitz.errors import KibitzError, RulesError, printable

if TYPE_CHECKING:
    from kibitz.runtime.game import Game
    from kibitz.workers.cluster import Cluster

FAILED = 1  # a negative verdict, or a game that loads but fails in play
BAD_INPUT = 2
INTERRUPTED = 130

_json_stream: ContextVar[TextIO] = ContextVar("json_stream")


def option(usage: str, help: str, complete: Callable[..., Any] | None = None, **limits: Any) -> Any:
    """Declare an option that takes a value. `usage` is as in "--out FILE"."""
    flag, metavar = usage.split()
    return typer.Option(flag, metavar=metavar, help=help, autocompletion=complete, **limits)


def argument(metavar: str, help: str, complete: Callable[..., Any] | None = None) -> Any:
    return typer.Argument(metavar=metavar, help=help, autocompletion=complete)


GameName = Annotated[
    str,
    argument(
        "GAME",
        "A name on the shelf, a .grim or .py file, or its folder. In a project, leave it out.",
        completion.games,
    ),
]
Players = Annotated[
    int | None, option("--players N", "How many play; by default, the fewest allowed.")
]
Settings = Annotated[
    list[str] | None,
    option(
        "--set NAME=VALUE",
        'Change a number, or a card\'s cell ("card[Cutter].cost=3"). May be repeated.',
    ),
]
_SEED = option("--seed N", "Decides every shuffle, roll and bot's choice.")
Seed = Annotated[int, _SEED]
OptionalSeed = Annotated[int | None, _SEED]
Seats = Annotated[list[str] | None, option("--seat p1=SPEC", "Who plays a seat. May be repeated.")]
_GAMES = option("--games N", "How many games to play.", min=1)
Games = Annotated[int, _GAMES]
OptionalGames = Annotated[int | None, _GAMES]
Workers = Annotated[
    int | None, option("--workers N", "How many cores to use; by default, all.", min=1)
]
ClusterAddress = Annotated[
    str | None, option("--cluster ADDRESS", 'Play on a Ray cluster: HOST:PORT, or "auto".')
]
Out = Annotated[Path | None, option("--out PATH", "Where to write.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def overrides(settings: Sequence[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for setting in settings or ():
        # A card's name may hold "=", and so may the steps in its cell.
        parts = re.fullmatch(r"((?:\[[^\]]*\]|[^=])+)=(.*)", setting, re.DOTALL)
        if not parts or not parts[1].strip():
            raise KibitzError(f'--set takes NAME=VALUE, not "{setting}"')
        name, value = parts[1].strip(), parts[2].strip()
        if found.setdefault(name, value) != value:
            raise KibitzError(f'--set gives "{name}" two values: {found[name]} and {value}')
    return found


def load_game(game: str, players: int | None, settings: Sequence[str] | None) -> Game:
    from kibitz.runtime.loading import load

    return load(game, players=players, numbers=overrides(settings))


def seat_specs(seats: Sequence[str] | None, game: Game) -> dict[int, str]:
    """The specs given with `--seat`, by seat."""
    names = [f"p{seat + 1}" for seat in range(game.players)]
    found: dict[int, str] = {}
    for seat in seats or ():
        name, _, spec = (part.strip() for part in seat.partition("="))
        if not spec:
            raise KibitzError(f'--seat takes a seat and who plays it, as p1=random, not "{seat}"')
        own = [each.lower() for each in game.seat_names]
        name = names[own.index(name.lower())] if name.lower() in own else name
        if name.lower() not in names:
            raise KibitzError(f'there is no seat "{name}"; the seats are {", ".join(names)}')
        if found.setdefault(names.index(name.lower()), spec) != spec:
            raise KibitzError(f"--seat names {name} twice")
    return found


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def tell(text: str) -> None:
    """Print progress or a warning to standard error, out of the way of `--json`."""
    print(printable(text), file=sys.stderr, flush=True)


class Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(self.format(record))


def complain(text: str) -> None:
    tell(f"error: {text}")


def give_up(text: str) -> None:
    """Print the error that ends a command. Under `--json` it is also the one document."""
    complain(text)
    report_failure(text)


def report_failure(text: str, **more: object) -> None:
    if _json_stream.get(None):
        print_json({"error": text, **more})


def about(game: Game) -> dict[str, Any]:
    """How every JSON document on one game begins."""
    return {"game": game.name, "players": game.players, "fingerprint": game.fingerprint}


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False), file=_json_stream.get(None), flush=True)


@contextmanager
def keeping_stdout_for_json() -> Iterator[None]:
    """Send all other printing, such as a user's own Python's, to standard error."""
    token = _json_stream.set(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _json_stream.reset(token)


@contextmanager
def cluster_at(address: str | None) -> Iterator[Cluster | None]:
    if address is None:
        yield None
        return
    from kibitz.workers.cluster import connection

    with connection.joined(address) as cluster:
        tell(f"Joined the cluster at {cluster.address}, which has {cluster.size()}")
        yield cluster


@contextmanager
def in_play() -> Iterator[None]:
    """Exit with FAILED if a rule fails: in a game that loads, that is a verdict, not bad input."""
    try:
        yield
    except RulesError as error:
        give_up(str(error))
        raise typer.Exit(FAILED) from None
