"""A study of one game. It plays games only when they are first asked for, and keeps them."""

from __future__ import annotations

import functools
import math
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property

from kibitz.arena.series import Floats
from kibitz.errors import KibitzError
from kibitz.lab.estimates import LEVEL
from kibitz.lab.figures import has_results
from kibitz.lab.pool import Item, LabPool, LoadedGame, Result
from kibitz.lab.study import leads, rivalry, strengths, win_chances
from kibitz.lab.study.bots import Habit
from kibitz.lab.study.cards import CardTable, card_table
from kibitz.lab.study.duels import Duel, duel_games
from kibitz.lab.study.examples import Example
from kibitz.lab.study.leads import Lead
from kibitz.lab.study.sample import Sample, traced_games
from kibitz.lab.study.strengths import Strength
from kibitz.runtime.game import Game
from kibitz.runtime.positions import checked_seed
from kibitz.seats.base import mix
from kibitz.workers.executor import checked_count

SECONDS = 30  # estimated, on one core, for an effort of 1
MOST_EFFORT = 100

_SELF_PLAY = 0.7  # of the time. Each experiment asks for its own share of the rest
_FAVOUR = 3.5  # the strongest bot has this many times the time of each other
_CHALLENGE = 0.04
_MOST_GAMES, _MOST_IN_A_DUEL, _FEWEST_GAMES = 2000, 500, 20  # the most are for an effort of 1
_BATCH_SECONDS, _LARGEST_BATCH = 0.5, 128
_FEWEST_MOVES = 4  # by each seat, for a game to have a lead worth following
_SHARP = 0.025  # the standard error of a card's effect that is good enough to rank cards by


class Study:
    def __init__(
        self,
        pool: LabPool,
        game: Game,
        *,
        seed: int = 0,
        effort: float = 1,
        games: int | None = None,
        bots: Sequence[str] = (),
    ) -> None:
        """Set up a study. `games` fixes the games at each strength, and caps any experiment."""
        if not 0 < effort <= MOST_EFFORT:
            raise KibitzError(
                f"--effort should be above 0 and at most {MOST_EFFORT}, not {effort:g}"
            )
        self.pool, self.game, self.seed = pool, game, checked_seed(seed)
        self.effort, self.games = effort, games and checked_count(games, "games")
        self.named = strengths.check(pool.load(game), bots)
        self.has_rivals = rivalry.has_rivals(game)
        self.prize = "stakes" if game.has_stakes and self.has_rivals else "wins"
        self.sample = functools.cache(self._sample)
        self.chances = functools.cache(self._chances)
        self.cards = functools.cache(self._cards)
        self.duels: dict[tuple[str, str, float], Duel] = {}

    @cached_property
    def strengths(self) -> list[Strength]:
        """The bots to use, random play first."""
        self.pool.progress("Choosing the bots", 0, 1)
        chooser = strengths.BotChooser(self.pool.load(self.game), self.seed)
        return chooser.choose(self.named, self.seconds(_SELF_PLAY))

    @cached_property
    def best(self) -> Strength:
        """The strongest bot, found by duels. It is random play only if there is no other."""
        champion, *challengers = self.strengths[1:] or self.strengths
        for challenger in challengers:
            duel = self.duel(challenger, champion, _CHALLENGE)
            if duel.points(LEVEL).value > duel.even:
                champion = challenger
        return champion

    @property
    def has_chosen_best(self) -> bool:
        """Whether `best` can be read without playing any games."""
        return "best" in vars(self)

    @property
    def is_weak(self) -> bool:
        """Whether even the best bot is too poor for its failures to say anything of the game."""
        return self.best.spec in ("random", strengths.FEEBLE)

    @property
    def strongest(self) -> Sample:
        return self.sample(self.best)

    @property
    def samples(self) -> list[Sample]:
        return [self.sample(strength) for strength in self.strengths]

    @property
    def spread(self) -> float:
        """How much a return varies: 1 where each game is won or lost, and 0 if nothing tells."""
        if self.has_rivals and not self.game.has_stakes:
            return 1.0
        return max(float(sample.returns.std()) for sample in self.samples)

    @property
    def why_no_spread(self) -> str:
        if has_results(self.game):
            return "Every game has the same result."
        return "It goes by wins and losses, and a Python game for one has only a score."

    @property
    def strongest_first(self) -> list[Sample]:
        others = (sample for sample in reversed(self.samples) if sample is not self.strongest)
        return [self.strongest, *others]

    def seconds(self, share: float) -> float:
        return SECONDS * self.effort * share

    def affordable(self, share: float, seconds: float, most: int) -> int:
        """How many things that take this long fit that share of the time."""
        fitting = math.ceil(
            max(min(self.seconds(share) / seconds, most * self.effort), _FEWEST_GAMES)
        )
        return min(fitting, self.games or fitting)

    def seed_for(self, purpose: str) -> int:
        """The seed for an experiment, which is the same whichever others are run."""
        return mix(self.seed, zlib.crc32(purpose.encode(errors="replace")))

    def _run(
        self,
        job: Callable[[LoadedGame, range], list[Result]],
        deals: int,
        seconds: float,
        label: str,
    ) -> list[Result]:
        played = self.pool.run(self.game, job, deals, batch=_batch(seconds), label=label)
        return [each for results in played for each in results]

    def each(
        self,
        work: Callable[[Game, Item], Result],
        items: Sequence[Item],
        seconds: float,
        label: str,
    ) -> list[Result]:
        """Map `work` over items on all cores. It is pickled, and takes about `seconds` each."""
        return list(self.pool.map(self.game, work, items, batch=_batch(seconds), label=label))

    def _sample(self, strength: Strength) -> Sample:
        share = (_FAVOUR if strength == self.best else 1) / (_FAVOUR + len(self.strengths) - 1)
        games = self.games or self.affordable(_SELF_PLAY * share, strength.seconds, _MOST_GAMES)
        job, label = (
            functools.partial(traced_games, strength, self.seed),
            f"Playing {strength.spec}",
        )
        return Sample(self.game, strength, self._run(job, games, strength.seconds, label))

    def duel(self, one: Strength, other: Strength | Habit, share: float) -> Duel:
        """Play `one` against copies of `other`, for this share of the time."""
        bot, like = (other, self.strengths[0]) if isinstance(other, Habit) else (other.spec, other)
        names = one.spec, str(bot)
        if (*names, share) not in self.duels:
            lineups, seats = len(rivalry.seating(self.game).lineups), max(2, self.game.players)
            seconds = (one.seconds + (seats - 1) * like.seconds) / seats
            deals = math.ceil(self.affordable(share, seconds, _MOST_IN_A_DUEL) / lineups)
            # A random rival brings all the variety that is needed.
            opening = max(one.opening, like.opening) * (like.kind != "random")
            label = " against ".join(names)
            job = functools.partial(duel_games, (one.spec, bot), self.seed_for(label), opening)
            bouts = self._run(job, deals, seconds * lineups, label)
            self.duels[*names, share] = Duel(self.game, names, bouts)
        return self.duels[*names, share]

    @property
    def skill(self) -> Duel:
        """The strongest bot against random play."""
        return self.duel(self.best, self.strengths[0], _CHALLENGE)

    def _chances(self, strength: Strength) -> list[Floats]:
        return win_chances.chances(self.sample(strength))

    def leads(self, strength: Strength) -> list[Lead]:
        """The leads by score and by position, where each has a meaning."""
        sample = self.sample(strength)
        if not self.has_rivals or sample.moves.mean() < _FEWEST_MOVES * self.game.players:
            return []
        found = leads.by_score(sample), leads.by_position(sample, self.chances(strength))
        return [lead for lead in found if lead]

    def _cards(self, strength: Strength) -> CardTable:
        return card_table(self.sample(strength), self.chances(strength))

    @cached_property
    def card_table(self) -> CardTable:
        """The card table of the strongest bot whose games are enough to rank the cards."""
        tables = []
        for strength in dict.fromkeys([self.best, *reversed(self.strengths)]):
            tables.append(self.cards(strength))
            if tables[-1].error <= _SHARP or not tables[-1].cards:
                return tables[-1]
        return min(tables, key=lambda table: table.error)

    def example(self, sample: Sample, game: int, note: str, after: int = 0) -> Example:
        trace, bots = sample.traces[game], [sample.strength.spec] * self.game.players
        return Example(trace.seed, bots, trace.answers, note, max(after, 0))


def _batch(seconds: float) -> int:
    return int(min(max(_BATCH_SECONDS / seconds, 1), _LARGEST_BATCH))
