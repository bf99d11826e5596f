"""What a search is asked: whose line, from where, against whom, and by what measure."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from kibitz.errors import IllegalMove, KibitzError
from kibitz.lab.figures import has_results
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State

Line = tuple[int, ...]  # answers, whoever gave them


@dataclass(frozen=True)
class Puzzle:
    """What to search for. A seat that is no ally and is not stated does its worst to `seat`."""

    seat: int
    seed: int = 0
    by_score: bool = False
    stated: Mapping[int, str] = field(default_factory=dict)  # specs by seat
    allies: frozenset[int] = frozenset()
    position: str | None = None
    played: Line = ()  # before the search begins
    moves: str = ""  # the same, as they were written

    @staticmethod
    def of(
        game: Game,
        *,
        seat: int | None = None,
        seed: int = 0,
        by: str | None = None,
        stated: Mapping[int, str] = {},
        bots: str | None = None,
        allies: Collection[int] = (),
        position: str | None = None,
        moves: str = "",
    ) -> Puzzle:
        """Check what is asked, and fill in the rest.

        Of the seats that are not `stated`, the search plays its partners and `bots` the others.
        """
        if by == "score" and not game.has_scores:
            raise KibitzError(f"{game.title} has no score; search it by result")
        if by == "result" and not has_results(game):
            raise KibitzError(f"{game.title} for one has only a score; search it by score")
        state, played = _played(game.start(seed, position=position), moves)
        if state.seat is None:
            raise KibitzError("there is nothing to search: the game is already over")
        if seat is None:
            in_turn = (n % game.players for n in range(state.seat, state.seat + game.players))
            seat = next((n for n in in_turn if n not in stated), state.seat)
        named = {n for n, spec in stated.items() if spec.strip() != "perfect"}
        partners = set(game.sides[game.side_of[seat]]) - named
        if clash := sorted(stated.keys() & (ours := {seat, *allies})):
            raise KibitzError(
                f"the search plays p{clash[0] + 1}, so --seat cannot give it to a bot"
            )
        ours |= partners
        if bots is not None:
            stated = {n: stated.get(n, bots) for n in range(game.players) if n not in ours}
        stated = {n: spec for n, spec in sorted(stated.items()) if spec.strip() != "perfect"}
        by_score, others = by == "score" or not has_results(game), frozenset(ours - {seat})
        return Puzzle(seat, seed, by_score, stated, others, position, played, moves)

    @property
    def measure(self) -> str:
        return "score" if self.by_score else "result"

    def words(self) -> list[str]:
        """Its options on a command line, but for the seed."""
        words = ["--for", f"p{self.seat + 1}", "--by", self.measure]
        words += [w for n, spec in self.stated.items() for w in ("--seat", f"p{n + 1}={spec}")]
        words += [w for n in sorted(self.allies) for w in ("--ally", f"p{n + 1}")]
        words += ["--position", self.position] if self.position else []
        return words + ["--moves", self.moves] * bool(self.moves)

    def start(self, game: Game) -> State:
        return game.start(self.seed, position=self.position).after_all(self.played)

    def is_ours(self, seat: int | None) -> bool:
        return seat == self.seat or seat in self.allies

    def perfect(self, game: Game) -> list[int]:
        return [n for n in range(game.players) if not self.is_ours(n) and n not in self.stated]

    def sign(self, game: Game) -> int:
        """1, or -1 for a score that should be low, since the search wants high values."""
        return -1 if self.by_score and game.has_rules and game.rules.scoring.wins == "lowest" else 1

    def value(self, end: State) -> float:
        return self.sign(end.game) * (end.scores if self.by_score else end.returns)[self.seat]

    def limits(self, game: Game) -> tuple[float, float]:
        """The lowest and highest values. A score has none, as a cut-off may leave its range."""
        return (-math.inf, math.inf) if self.by_score else (-1.0, 1.0)


def _played(state: State, moves: str) -> tuple[State, tuple[int, ...]]:
    """Play moves that are divided by semicolons, or by spaces if each is a single word."""
    texts = [text.strip() for text in moves.split(";") if text.strip()]
    if len(texts) == 1 and not state.over:
        words = re.split(r"[\s,]+", texts[0])
        with contextlib.suppress(IllegalMove):
            texts = words if state.play(words[0]) else texts
    played: tuple[int, ...] = ()
    for number, text in enumerate(texts, 1):
        try:
            state.play(text)
        except IllegalMove as refusal:
            raise KibitzError(f"move {number} of --moves: {refusal}") from None
        answers = state.read_move(text).answers
        state, played = state.after_all(answers), played + answers
    return state, played
