"""`check` for a game written in Python: random games, under the validator's tests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from kibitz.errors import Problem, RulesError
from kibitz.runtime.checks.checking import Effort, Failure, Outcome, Report
from kibitz.runtime.python import second_run, validation
from kibitz.runtime.python.game import PythonGame
from kibitz.runtime.python.positions import PythonState

_SLOWER = 5  # so many times fewer answers than a compiled game is given


def check(games: Sequence[PythonGame], seed: int, effort: Effort) -> Report:
    """Check one Python game at several player counts."""
    outcomes = [_play_randomly(game, seed, effort.shared(len(games))) for game in games]
    failures: dict[object, Failure] = {}
    for failure in (each for outcome in outcomes for each in outcome.failures):
        first = failure.problems[0]
        failures.setdefault(first.span or first, failure)
    if not failures:
        try:
            second_run.compare(games[0], seed)
        except RulesError as error:
            failures[None] = Failure("repeatability", error.problems, games[0].players, seed)
    return Report(0, outcomes, list(failures.values()), ())


def _play_randomly(game: PythonGame, seed: int, effort: Effort) -> Outcome:
    """Play and test random games, dealt from `seed + n`, up to the first failure."""
    outcome, rng = Outcome(game.players), Random(seed)
    outcome.doubts = dict.fromkeys(_doubts(game))
    drawn: list[PythonState] = []
    seen, test = 0, "play"
    try:
        while outcome.games < effort.games and seen * _SLOWER < (effort.answers or float("inf")):
            game_seed, outcome.games = seed + outcome.games, outcome.games + 1
            for state in _random_game(game, game_seed, rng):
                seen += 1
                if len(drawn) < effort.positions:
                    drawn.append(state)
                elif (slot := rng.randrange(1, seen + 1)) < len(drawn):  # the opening stays
                    drawn[slot] = state
            outcome.moves += state.move_count
            outcome.cut_off += state.cut_off
    except RulesError as error:
        outcome.failures.append(Failure(test, error.problems, game.players, game_seed))
    # The earliest first, so that a failure comes with a short way to reach it.
    for state in sorted(drawn, key=lambda each: each.move_count):
        outcome.positions += 1
        try:
            for test, run in validation.TESTS.items():  # noqa: B007
                with state.reaching():
                    run(state, rng)
        except RulesError as error:
            # It replaces a failure in play, of which it may well be the cause.
            outcome.failures = [Failure(test, error.problems, game.players, state.seed)]
            break
    return outcome


def _random_game(game: PythonGame, seed: int, rng: Random) -> Iterator[PythonState]:
    """Each state of a random game. Every function is called on a copy, which it may spoil."""
    state = game.restart(seed)
    while True:
        yield state
        spare = state.copy()
        spare.view(state.seat or 0).to_json()
        spare.to_json()
        assert len(spare.scores) == game.players
        if not (legal := spare.answers()):
            return
        state = state.copy().after(rng.choice(legal))


def _doubts(game: PythonGame) -> Iterator[Problem]:
    api = game.api
    if api.has("all_actions") != api.has("encode"):
        yield Problem("learning needs both all_actions() and encode(observation); one is missing")
