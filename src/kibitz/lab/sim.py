"""Playing many games between the same seats, and keeping only their tally."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from kibitz.arena.command_words import seat_words
from kibitz.arena.matches import ENDED_IN_OPENING
from kibitz.lab.playing import PlayedMove, deal_seed, moves
from kibitz.lab.pool import LabPool, LoadedGame, Result, batches
from kibitz.lab.provenance import Provenance, name_bots
from kibitz.lab.results import BatchResults, ResultsBuilder
from kibitz.lab.tally import MOST_TRANSCRIPTS, Tally
from kibitz.playtest.runner import default_bot
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, checked_seed
from kibitz.workers.executor import checked_count
from kibitz.workers.interrupts import keep_partial_result

_NATIVE_GAMES, _RANDOM_GAMES, _THOUGHTFUL_GAMES = 10_000, 1000, 200  # by default
_LARGEST_NATIVE_BATCH, _LARGEST_BATCH = 16_384, 32
_FIRST_NATIVE_BATCH = 256
_WIDEST_STRIDE = 64


@dataclass(frozen=True)
class Trial:
    """Who plays, and on which deals. It is a job for a pool, and gives a batch's results."""

    specs: tuple[str, ...]
    games: int
    seed: int
    opening: int  # moves made at random before the seats take over
    native: bool

    @staticmethod
    def of(
        played: Sequence[Game],
        specs: Sequence[str],
        *,
        games: int | None = None,
        seed: int = 0,
        opening: int = 0,
    ) -> Trial:
        specs = tuple(spec.strip() for spec in specs)
        is_random = set(specs) == {"random"}
        native = is_random and all(game.is_native for game in played)
        if games is None:
            games = _NATIVE_GAMES if native else _RANDOM_GAMES if is_random else _THOUGHTFUL_GAMES
        return Trial(specs, checked_count(games, "games"), checked_seed(seed), opening, native)

    @property
    def batch(self) -> int:
        if self.native:
            return min(max(self.games // 24, 64), _LARGEST_NATIVE_BATCH)
        return min(max(self.games // 50, 1), _LARGEST_BATCH)

    @property
    def first_batch(self) -> int:
        return min(_FIRST_NATIVE_BATCH, self.batch) if self.native else 1

    @property
    def _stride(self) -> int:
        """How many moves there are for each one that is probed for its branching."""
        return min(1 + self.games // 100, _WIDEST_STRIDE)

    def __call__(self, loaded: LoadedGame, deals: range) -> BatchResults:
        if self.native:
            from kibitz.lab import random_games  # it brings in Numba

            return random_games.play(loaded.game, self.seed, deals, self._stride, loaded.abandoned)
        builder = ResultsBuilder(loaded.game)
        for deal in deals:
            seed = deal_seed(self.seed, deal)
            start = loaded.game.start(seed)
            builder.add(start, self._moves(loaded, start, seed), seed)
        return builder.results()

    def _moves(self, loaded: LoadedGame, state: State, seed: int) -> Iterator[PlayedMove]:
        anyone = loaded.seats(["random"]) * len(self.specs)
        for move in itertools.islice(moves(state, anyone, seed), self.opening):
            state = move.after
            yield move
        yield from moves(state, loaded.seats(self.specs), seed)

    def tally(self, loaded: LoadedGame, deals: range) -> Tally:
        if self.native:
            from kibitz.lab import random_games

            results = random_games.merged(
                loaded.game, self.seed, deals, self._stride, loaded.abandoned
            )
        else:
            results = (self(loaded, each) for each in batches(deals, self.batch))
        return sum(map(Tally.of, results), Tally())

    def run(
        self, pool: LabPool, jobs: Sequence[tuple[Game, Callable[[LoadedGame, range], Result]]]
    ) -> Iterator[list[Result]]:
        """Every job's result for each batch of this trial's deals, in order."""
        return pool.run_each(
            jobs, self.games, batch=self.batch, first_batch=self.first_batch, native=self.native
        )

    def weighed(self, game: Game, tally: Tally) -> Tally:
        """The finished tally, marked if the bots only played a few games over and over."""
        # Where chance or a random seat picks the line, a repeat shows how common that line is.
        if game.has_chance or "random" in self.specs:
            return tally
        different = len(tally.transcripts)
        is_few = 0 < different < min(MOST_TRANSCRIPTS, tally.games / 4)
        return replace(tally, different=different) if is_few else tally

    def words(self) -> list[str]:
        """Its options on a command line, but for the seed."""
        alike = len(set(self.specs)) == 1
        seats = ["--bots", self.specs[0]] if alike else seat_words(self.specs)
        opening = ["--opening", str(self.opening)] * bool(self.opening)
        return [*seats, *opening, "--games", str(self.games)]

    def played_by(self) -> str:
        """Its bots and its opening, for a sentence."""
        opening = f", after {many(self.opening, 'random move')}" * bool(self.opening)
        return name_bots(self.specs) + opening

    def cautions(self, game: Game, tallies: Iterable[Tally]) -> list[str]:
        """Warnings that these tallies of it say less than they seem to."""
        if set(self.specs) == {"random"}:
            better = default_bot(game)
            return [f"Random play can mislead; check with --bots {better}."] * (better != "random")
        tallies = [tally for tally in tallies if tally.games]
        if tallies and all(tally.extremes("moves")[1] <= self.opening for tally in tallies):
            return [ENDED_IN_OPENING]
        if few := [tally.different for tally in tallies if tally.different]:
            return [
                f"These bots played only {many(min(few), 'different game')}, over and over, and "
                f"the intervals count each once; --opening {self.opening + 4} would vary the start."
            ]
        return []

    def provenance(self, game: Game, command: str = "sim", *words: str) -> Provenance:
        return Provenance.of(command, game, self.seed, self.specs, *words, *self.words())


def simulate(pool: LabPool, game: Game, trial: Trial) -> Tally:
    """Play the trial. Ctrl-C raises `Interrupted`, with the tally of its first games."""
    pool.load(game).seats(trial.specs)
    total = Tally()
    with keep_partial_result(lambda: trial.weighed(game, total) if total.games else None):
        for [tally] in trial.run(pool, [(game, trial.tally)]):
            total += tally
    return trial.weighed(game, total)
