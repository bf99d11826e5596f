"""Writing a record of each game of a match."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from pathlib import Path

from kibitz.arena.paired_games import GameResult
from kibitz.arena.series import MatchSeries
from kibitz.errors import KibitzError
from kibitz.playtest.record import Writer
from kibitz.runtime.game import Game
from kibitz.writing import write_new

OPENING_NOTE = "a random opening move"


class MatchRecords:
    """A folder with a file for each game, named by its deal and its place in that deal."""

    def __init__(self, folder: Path, series: MatchSeries) -> None:
        if os.path.lexists(folder) and not os.path.isdir(folder):
            raise KibitzError(f"{folder} is a file, and a match's records need a folder")
        if folder.suffix == ".jsonl" and not os.path.isdir(folder):
            raise KibitzError(f"a match has a record for each game, so name a folder, not {folder}")
        if os.path.isdir(folder) and any(folder.glob("*.jsonl")):
            raise KibitzError(f"{folder} already has records; name a new folder")
        self._folder, self._series, self._written = folder, series, 0

    def write(self) -> None:
        """Write the deals that have finished since the last call."""
        series = self._series
        for deal in series.deals[self._written :]:
            for number, (lineup, result) in enumerate(
                zip(series.seating.lineups, deal, strict=True), 1
            ):
                path = self._folder / f"deal-{self._written + 1:04}-game-{number}.jsonl"
                if not os.path.lexists(path):  # Ctrl-C may have come in the middle of this deal
                    write_new(path, _record(series.game, [series.specs[n] for n in lineup], result))
            self._written += 1


def _record(game: Game, seats: Sequence[str], result: GameResult) -> bytes:
    moves, stream = result.kept, io.BytesIO()
    assert moves is not None
    state, answers = game.start(moves.seed), iter(moves.answers)
    has_resignations = result.resigned is not None
    writer = Writer.begin(stream, state, moves.seed, seats, has_resignations=has_resignations)
    while (seat := state.seat) is not None:
        number, name, given = state.move_count + 1, f"p{seat + 1}", list[int]()
        for note in [OPENING_NOTE] if number <= moves.opening else moves.notes.get(number, ()):
            writer.note(number, name, note)
        if has_resignations and number > result.moves:
            writer.resign(number, seat)
            break
        while not given or state.mid_move:
            given.append(next(answers))
            state = state.after(given[-1])
        writer.move(state, name, given, 0)
    writer.end(state)
    return stream.getvalue()
