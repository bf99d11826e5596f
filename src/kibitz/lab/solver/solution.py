"""What `kibitz search` gives: the best line, with its verdict, its notes and its record."""

from __future__ import annotations

import contextlib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.lab.csv_files import CsvTable
from kibitz.lab.playing import as_moves
from kibitz.lab.pool import LabPool
from kibitz.lab.provenance import COLUMNS, Provenance
from kibitz.lab.solver.best_line import BestLine, best_line
from kibitz.lab.solver.budget import Budget
from kibitz.lab.solver.puzzle import Puzzle
from kibitz.playtest.record import Writer
from kibitz.runtime.game import Game

_RESULTS = {1.0: "win", 0.0: "draw", -1.0: "loss"}


@dataclass(frozen=True)
class Solution:
    game: Game
    puzzle: Puzzle
    found: BestLine
    source: Provenance

    @property
    def verdict(self) -> str:
        return "proven optimal" if self.found.is_proven else "best-found"

    @property
    def bounds(self) -> list[float | None]:
        ends = (
            self.puzzle.sign(self.game) * end + 0.0 for end in (self.found.low, self.found.high)
        )
        return [end if math.isfinite(end) else None for end in sorted(ends)]

    @property
    def _is_plain_result(self) -> bool:
        return not (self.puzzle.by_score or self.game.has_stakes)

    def rows(self) -> list[list[object]]:
        """Each move's number, seat and text."""
        return [[m.after.move_count, m.seat_name, m.after.last_move] for m in self.found.moves]

    def csv_table(self) -> CsvTable:
        rows = [[*row, self.verdict, *self.source.cells()] for row in self.rows()]
        return ["number", "seat", "move", "verdict", *COLUMNS], rows

    def record(self, path: Path) -> None:
        seed, position = self.puzzle.seed, self.puzzle.position
        state = self.game.start(seed, position=position)
        writer = Writer.create(path, state, seed, self.source.bots, position=position)
        line = (answer for move in self.found.moves for answer in move.answers)
        with contextlib.closing(writer):
            for move in as_moves(state, [*self.puzzle.played, *line]):
                writer.move(state := move.after, move.seat_name, move.answers, 0)
            if state.over:
                writer.end(state)

    def notes(self) -> list[str]:
        """What the line rests on, and so how far it can be trusted."""
        game, puzzle, found = self.game, self.puzzle, self.found
        notes, perfect = [], puzzle.perfect(game)
        if game.has_chance:
            notes.append(
                f"It saw the deal: every shuffle and roll of seed {puzzle.seed}, hidden or yet "
                "to come. A player could not, so this is hindsight and not advice."
            )
        if game.has_secrets and perfect:
            is_sealed = game.has_rules and game.schema.has_sealed_choices
            sealed = ", and sealed choices are made in the open, in seat order" * is_sealed
            notes.append(f"Perfect seats see every secret too{sealed}.")
        elif game.has_secrets and not game.has_chance:
            notes.append("It saw the other seats' secrets, which a player could not.")
        if len(perfect) > 1 or (perfect and puzzle.by_score):
            what = "spoil the score of" if puzzle.by_score else "beat"
            notes.append(
                f"Perfect seats play only to {what} p{puzzle.seat + 1}, whatever it costs them."
            )
        if puzzle.stated:
            notes.append(
                f"It holds only for the replies that these bots give with seed {puzzle.seed}."
            )
        if found.guesser:
            notes.append(
                f"No line is proven to gain anything; this is how {found.guesser} would begin."
            )
        elif found.moves and not found.moves[-1].after.over:
            notes.append("The line stops short of the end of the game, where the budget ran out.")
        if found.moves and found.moves[-1].after.cut_off:
            notes.append("The line ends at the move cap, which counts as a draw.")
        return notes

    def to_json(self) -> dict[str, Any]:
        game, puzzle, found = self.game, self.puzzle, self.found
        bounds, end = self.bounds, found.moves[-1].after if found.moves else None
        is_named = found.is_proven and self._is_plain_result
        return self.source.to_json() | {
            **{"seat": f"p{puzzle.seat + 1}", "by": puzzle.measure},
            **{"verdict": self.verdict, "proven": found.is_proven, "bounds": bounds},
            "value": bounds[0] if found.is_proven else None,
            "result": _RESULTS[found.low] if is_named else None,
            "line": [move.after.last_move for move in found.moves],
            "end": {"returns": end.returns, "scores": end.scores} if end and end.over else None,
            **{"guessed_by": found.guesser, "saw_deal": game.has_chance},
            **{"budget": found.budget, "nodes": found.nodes, "notes": self.notes()},
        }

    def worth(self) -> str:
        """What is proven of the line, in words."""
        puzzle, found = self.puzzle, self.found
        low, high = self.bounds
        if self._is_plain_result:
            least, most = (f"a {_RESULTS[end]}" for end in (found.low, found.high))
            return least if found.is_proven else f"from {least} at worst to {most} at best"
        what = "score" if puzzle.by_score else "return"
        if found.is_proven:
            return f"a {what} of {low:.10g}"
        ends = [
            f"{word} {end:.10g}"
            for word, end in (("at least", low), ("at most", high))
            if end is not None
        ]
        if not ends:
            return f"no bound on the {what} was proven"
        alone = ", with no other bound proven" * (len(ends) == 1)
        return f"a {what} of {' and '.join(ends)}{alone}"


def solve(pool: LabPool, game: Game, puzzle: Puzzle, budget: Budget | None = None) -> Solution:
    """Search for the best line; by default, for a few seconds."""
    found = best_line(pool, game, puzzle, budget or Budget.usual(game, puzzle))
    words = [*puzzle.words(), "--nodes", str(found.budget)]
    seats = range(game.players)
    bots = ["search" if puzzle.is_ours(n) else puzzle.stated.get(n, "perfect") for n in seats]
    return Solution(game, puzzle, found, Provenance.of("search", game, puzzle.seed, bots, *words))
