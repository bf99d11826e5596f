"""Finishes a trained agent: fits its beliefs and calibrates its win chances, on its own games.

`python -m kibitz.learn.finishing FOLDER` does it by hand, and can also measure its search.
"""

from __future__ import annotations

import argparse
import math
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from kibitz.agents import chances, shipped
from kibitz.agents.agent import Agent, load_agent
from kibitz.agents.beliefs import BeliefEncoder, Beliefs
from kibitz.agents.calibration import Calibration
from kibitz.agents.files import read_description
from kibitz.agents.finishing import Finishing, read_finishing, save_finishing
from kibitz.agents.state_batch import Reals, Rows, StateBatch
from kibitz.errors import KibitzError, RulesError
from kibitz.learn.fitting.beliefs import BeliefExamples, fit_beliefs
from kibitz.learn.fitting.calibration import Opinions, fit_calibration
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.runtime.loading import build, load

_SHARE = 0.04  # of the time that a run trained
_LEAST_SECONDS = 3  # for one player count
_PILOT = 4  # games, to learn how long one is
_FEWEST_GAMES, _MOST_AT_ONCE, _MOST_GAMES = 24, 256, 20_000
_FOR_BELIEFS = 0.3  # of the time goes on their examples, and fitting them takes half as long
_SAMPLES, _MOST_NUMBERS = 7, 40_000_000  # against each true world; in all the examples
# In a typical game: the views to learn beliefs from, and the positions to calibrate on.
_VIEWS, _CHEAP_POSITIONS, _COSTLY_POSITIONS = 64, 24, 3

Visit = Callable[[StateBatch, Rows, Rows], None]  # the rows that are going, and their games


def finish(
    folder: Path, game: Game, seconds: float = math.inf, *, games: int = _MOST_GAMES, seed: int = 0
) -> Finishing:
    """Fit an agent's beliefs and calibration for this player count, and store them beside it.

    Each is fitted on up to `games` games. Without `seconds`, one seed gives one result.
    If there is time for too few games, nothing is stored.
    """
    play, found = _SelfPlay(load_agent(folder, game), seed), Finishing()
    has_beliefs = game.has_secrets and game.can_search and game.players > 1
    for name in ("answer", *["sample"] * (game.can_search and not game.is_foreseeable)):
        game.entry_points.for_learning().address(name)  # compiled before the clock starts
    began = time.monotonic()
    if not play.time_a_game(began + seconds):
        return found
    if has_beliefs:
        found = _with_beliefs(play, games, time.monotonic() + _FOR_BELIEFS * seconds)
    calibration, played = _calibration(play, found.beliefs(game), games, began + seconds)
    found = replace(found, calibration=calibration, games=played)
    if found.calibration or found.belief_weights:
        save_finishing(folder, game, found)
    return found


def finish_run(folder: Path, game: Game, trained: float, seed: int = 0) -> Iterator[str]:
    """Finish an agent that `trained` for so many seconds, in a small share of that time.

    It takes as many of the agent's player counts as there is time for, and says how each went.
    """
    seconds, counts = _SHARE * trained, read_description(folder).counts
    in_time = sorted(counts, key=lambda n: n != game.players)[: int(seconds / _LEAST_SECONDS)]
    for count in in_time:
        at_count = game if count == game.players else build(replace(game.source, players=count))
        try:
            said = summary(finish(folder, at_count, seconds / len(in_time), seed=seed))
        except RulesError as error:
            said = f"Its win chances are not calibrated, because a rule failed: {error}"
        yield f"With {many(count, 'player')}, i{said[1:]}" if len(counts) > 1 else said


def summary(found: Finishing) -> str:
    """Say in a sentence what `finish` did."""
    if not found.calibration:
        return "Its win chances are not calibrated: there was time for too few games"
    beliefs = ", and it has learned what play says of the secrets" * bool(found.belief_weights)
    return f"Its win chances are calibrated on {many(found.games, 'game')}{beliefs}"


class _SelfPlay:
    """Batches of games in which every seat draws its answers from the policy."""

    def __init__(self, agent: Agent, seed: int) -> None:
        self.agent, self.game = agent, agent.game
        self.generator = np.random.default_rng(seed % 2**64)
        self.typical_moves = self.typical_answers = 1.0

    def time_a_game(self, deadline: float) -> bool:
        """Find the length of a typical game, unless the time runs out."""
        asked: list[int] = []
        batch = self._batch(_PILOT, 0, deadline, lambda _, rows, __: asked.append(len(rows)))
        if batch:
            self.typical_moves = max(float(batch.move_counts.mean()), 1)
            self.typical_answers = sum(asked) / _PILOT
        return bool(batch and asked)

    def results(
        self, games: int, deadline: float, visit: Visit, is_full: Callable[[], bool] = bool
    ) -> Reals:
        """Play games, and give the returns by [game, seat]. Later games may have been visited.

        A batch that is cut short is dropped whole, or short games would be favoured.
        """
        found, size = np.zeros((0, self.game.players)), _FEWEST_GAMES
        while (size := min(size, games - len(found))) > 0 and not is_full():
            began = time.monotonic()
            if not (batch := self._batch(size, len(found), deadline, visit)):
                break
            found, now = np.concatenate([found, batch.returns]), time.monotonic()
            in_time = 0.8 * size * (deadline - now) / max(now - began, 1e-9)
            size = int(min(4 * size, _MOST_AT_ONCE, in_time))
        return found

    def _batch(self, size: int, first: int, deadline: float, visit: Visit) -> StateBatch | None:
        batch = StateBatch.dealt(self.game, self.generator.integers(2**63, size=size).tolist())
        # Half the games open at random, or a strong agent might never meet a lopsided position.
        # With secrets they do not, as that would mislead its beliefs.
        longest = 0 if self.game.has_secrets else int(self.typical_answers / 2)
        openings = self.generator.integers(-longest, longest + 1, size=size)
        while len(rows := batch.going()):
            if time.monotonic() > deadline:
                return None
            opening, rows = rows[openings[rows] > 0], rows[openings[rows] <= 0]
            openings -= 1
            batch.answer(opening, [int(self.generator.choice(batch.legal(n))) for n in opening])
            visit(batch, rows, first + rows)
            batch.play(self.agent, rows, self.generator.random(len(rows)))
        return batch


def _with_beliefs(play: _SelfPlay, games: int, deadline: float) -> Finishing:
    game, generator, encoder = play.game, play.generator, BeliefEncoder(play.game)
    unit, numbers = encoder.views.unit, 0
    parts: list[BeliefExamples] = []

    def visit(batch: StateBatch, rows: Rows, numbered: Rows) -> None:
        nonlocal numbers
        taken = generator.random(len(rows)) < _VIEWS / play.typical_answers
        if not len(rows := rows[taken]) or numbers > 2 * _MOST_NUMBERS:
            return
        # Others see nothing of a move until it is over.
        is_asked = batch.mid_move[rows] | (generator.random(len(rows)) < 0.5)
        anyone = generator.integers(game.players, size=len(rows))
        seats, blocks = np.where(is_asked, batch.seats[rows], anyone), batch.blocks(rows)
        seeds = generator.integers(2**63, size=(len(rows), _SAMPLES))
        try:
            samples, failed = encoder.samples(blocks, seats.tolist(), seeds, fast=True)
            views = encoder.views.encode(blocks, seats.tolist())
        except RulesError:
            if not game.samples_may_fail:
                raise
            return
        unlike = (samples - encoder.worlds(blocks, seats)[:, None]).astype(np.float32) / unit
        kept = unlike.any((1, 2)) & ~failed.any(1)
        unlike = unlike[kept].clip(-1000, 1000)
        parts.append(BeliefExamples(views[kept], unlike.astype(np.float16), numbered[taken][kept]))
        numbers += unlike.size + 2 * views[kept].size

    play.results(games, deadline, visit, lambda: numbers > _MOST_NUMBERS)
    if not numbers:
        return Finishing()
    examples = BeliefExamples(*map(np.concatenate, zip(*parts, strict=True)))
    parts.clear()
    weights, gain = fit_beliefs(examples, unit, int(generator.integers(2**63)))
    return Finishing(belief_weights=weights, belief_features=encoder.digest, belief_gain=gain)


def _calibration(
    play: _SelfPlay, beliefs: Beliefs | None, games: int, deadline: float
) -> tuple[Calibration | None, int]:
    game, estimator = play.game, chances.ChanceEstimator(play.agent, beliefs, fast=True)
    parts: dict[str, list[Opinions]] = defaultdict(list)

    def visit(batch: StateBatch, rows: Rows, numbered: Rows) -> None:
        lots = play.generator.random(len(rows)) * play.typical_moves
        lots[batch.mid_move[rows]] = np.inf

        def note(opinion: str, taken: Rows, returns: Reals) -> None:
            parts[opinion].append(
                Opinions(returns, batch.move_counts[rows[taken]], numbered[taken])
            )

        if len(taken := np.flatnonzero(lots < _CHEAP_POSITIONS)):
            seats = batch.seats[rows[taken]].tolist()
            note(chances.ASKED, taken, estimator.returns(batch.blocks(rows[taken]), seats))
        taken = np.flatnonzero(lots < _COSTLY_POSITIONS)
        if not (game.has_secrets and game.can_search and len(taken)):
            return
        # A Python game gives a spectator nothing to sample.
        blocks, observers = batch.blocks(rows[taken]), range(game.players + game.has_rules)
        found = estimator.returns(
            blocks * len(observers), np.repeat(observers, len(taken)).tolist()
        )
        by_observer = found.reshape(len(observers), len(taken), -1)
        note(chances.POOLED, taken, by_observer[: game.players].mean(0))
        for observer, returns in enumerate(by_observer):
            waits = batch.seats[rows[taken]] != observer
            opinion = chances.WAITING if observer < game.players else chances.SPECTATOR
            note(opinion, taken[waits], returns[waits])

    returns = play.results(games, deadline, visit)
    if len(returns) < _FEWEST_GAMES:
        return None, 0
    opinions = {}
    for opinion, found in parts.items():
        whole = Opinions(*map(np.concatenate, zip(*found, strict=True)))
        if (is_over := whole.games < len(returns)).any():
            opinions[opinion] = Opinions(*(each[is_over] for each in whole))  # type: ignore[arg-type]
    return fit_calibration(game, opinions, returns, play.typical_moves), len(returns)


def try_search(folder: Path, game: Game, deals: int, seed: int = 0) -> Finishing:
    """Measure an agent's search in a game with secrets, and store whether it is worth using."""
    from kibitz.learn.search_trial import measure_search  # only this waits for Numba

    if not game.has_secrets:
        raise KibitzError(
            f"search is measured only in games with secrets, and {game.name} has none"
        )
    game.need_search()
    found = read_finishing(folder, game)
    written = re.search(r"temperature=([0-9]+\.?[0-9]*)", shipped.best_options(folder) or "")
    agent, temperature = load_agent(folder, game), float(written[1]) if written else 1.0
    found = replace(
        found, trial=measure_search(agent, found.beliefs(game), temperature, deals, seed)
    )
    save_finishing(folder, game, found)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kibitz.learn.finishing", description=__doc__)
    parser.add_argument("folder", type=Path, help="an agent")
    parser.add_argument("--game", help="its rules file, unless it is on the shelf")
    parser.add_argument(
        "--players", type=int, help="by default, the fewest that it was trained for"
    )
    parser.add_argument("--games", type=int, default=500, help="to fit on; 0 keeps the last fit")
    parser.add_argument("--search", type=int, default=0, help="deals on which to measure search")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.games and given.games < _FEWEST_GAMES:
        parser.error(f"--games should be 0, or {_FEWEST_GAMES} at least")
    if given.search and given.search < 2:
        parser.error("--search should be 0, or 2 at least")
    try:
        description = read_description(given.folder)
        game = load(given.game or description.game, players=given.players or description.counts[0])
        if given.games:
            print(summary(finish(given.folder, game, games=given.games, seed=given.seed)))
        if given.search and (
            trial := try_search(given.folder, game, given.search, given.seed).trial
        ):
            low, high = trial.interval
            verdict = "it will be used" if trial.shows_a_gain else "no gain is shown"
            print(f"Search wins {trial.gain:+.1%} more ({low:+.1%} to {high:+.1%}), so {verdict}")
    except KibitzError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
