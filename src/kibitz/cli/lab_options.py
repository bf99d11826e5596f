"""What `sim`, `sweep`, `search` and `compare` share: options, seats, and printing figures."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.cli import completion, options
from kibitz.cli.options import option, say
from kibitz.cli.progress import progress_bar

if TYPE_CHECKING:
    from kibitz.lab.pool import LabPool
    from kibitz.runtime.game import Game

Bots = Annotated[
    str | None,
    option("--bots SPEC", "Who plays the seats not named; by default, random.", completion.seats),
]
Opening = Annotated[int, option("--opening N", "Make each game's first N moves at random.", min=0)]
Csv = Annotated[
    Path | None, typer.Option("--csv", "--out", metavar="FILE", help="Write the table as CSV.")
]
Records = Annotated[
    list[Path] | None, option("--records PATH", "A record, or a folder. May be repeated.")
]


@contextlib.contextmanager
def working(workers: int | None, address: str | None = None) -> Iterator[LabPool]:
    from kibitz.lab.pool import LabPool

    with options.in_play(), options.cluster_at(address) as cluster, progress_bar() as progress:
        with LabPool(workers, progress, cluster) as pool:
            yield pool


def line_up(game: Game, seats: Sequence[str] | None, bots: str | None) -> list[str]:
    named = options.seat_specs(seats, game)
    return [named.get(seat, "random" if bots is None else bots) for seat in range(game.players)]


def table(rows: Iterable[Sequence[str]]) -> None:
    from rich.cells import cell_len

    lines = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (n - cell_len(cell)) for cell, n in zip(line, widths, strict=True))
        say(("  " + "   ".join(cells)).rstrip())
