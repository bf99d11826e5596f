"""What `sim`, `sweep`, `search` and `compare` share: options, seats, and printing figures."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.cli import completion, options
from kibitz.cli.options import say
from kibitz.cli.progress import progress_bar
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.lab.pool import LabPool
    from kibitz.lab.provenance import Provenance
    from kibitz.lab.sim import Trial
    from kibitz.lab.tally import Tally
    from kibitz.runtime.game import Game

Bots = Annotated[
    str | None,
    typer.Option(
        "--bots",
        metavar="SPEC",
        autocompletion=completion.seats,
        help="Who plays the seats not named; by default, random.",
    ),
]
Opening = Annotated[
    int,
    typer.Option("--opening", metavar="N", min=0, help="Make each game's first N moves at random."),
]
Csv = Annotated[
    Path | None, typer.Option("--csv", "--out", metavar="FILE", help="Write the table as CSV.")
]
Records = Annotated[
    list[Path] | None,
    typer.Option("--records", metavar="PATH", help="A record, or a folder. May be repeated."),
]

SOURCE_COLUMNS = ("bots", "seed", "fingerprint", "command")
ENDED_IN_OPENING = "Every game ended within --opening, so these are the figures of random play."


@contextlib.contextmanager
def working(workers: int | None, address: str | None = None) -> Iterator[LabPool]:
    from kibitz.lab.pool import LabPool

    with options.in_play(), options.cluster_at(address) as cluster, progress_bar() as progress:
        with LabPool(workers, progress, cluster) as pool:
            yield pool


def line_up(game: Game, seats: Sequence[str] | None, bots: str | None) -> list[str]:
    named = options.seat_specs(seats, game)
    return [named.get(seat, "random" if bots is None else bots) for seat in range(game.players)]


def source_cells(source: Provenance) -> list[object]:
    """Each row of a CSV file carries these, since rows get copied elsewhere."""
    from kibitz.lab.provenance import name_bots

    return [name_bots(source.bots), source.seed, source.fingerprint, source.command]


def table(rows: Iterable[Sequence[str]]) -> None:
    from rich.cells import cell_len

    lines = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (n - cell_len(cell)) for cell, n in zip(line, widths, strict=True))
        say(("  " + "   ".join(cells)).rstrip())


def played_by(trial: Trial) -> str:
    from kibitz.lab.provenance import name_bots

    opening = f", after {many(trial.opening, 'random move')}" * bool(trial.opening)
    return name_bots(trial.specs) + opening


def cautions(game: Game, trial: Trial, tallies: Iterable[Tally]) -> list[str]:
    from kibitz.playtest.runner import default_bot

    if set(trial.specs) == {"random"}:
        better = default_bot(game)
        return [f"Random play can mislead; check with --bots {better}."] * (better != "random")
    tallies = [tally for tally in tallies if tally.games]
    if tallies and all(tally.extremes("moves")[1] <= trial.opening for tally in tallies):
        return [ENDED_IN_OPENING]
    if few := [tally.different for tally in tallies if tally.different]:
        return [
            f"These bots played only {many(min(few), 'different game')}, over and over, and the "
            f"intervals count each once; --opening {trial.opening + 4} would vary the start."
        ]
    return []
