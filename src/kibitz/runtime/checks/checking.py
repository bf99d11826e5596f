"""Checking a game by playing it: its scenarios, then random games under the general tests."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from random import Random

from kibitz.errors import Problem, RulesError, Span, span_json
from kibitz.language import syntax
from kibitz.runtime.checks import scenarios, secrecy, slow_choices, soundness, story
from kibitz.runtime.compiled.game import CompiledGame
from kibitz.runtime.compiled.invariants import broken_invariants
from kibitz.runtime.compiled.state import CompiledState
from kibitz.runtime.events import Events, FactLost, Reset, StepRan
from kibitz.runtime.positions import checked_seed
from kibitz.wording import english

Test = Callable[[CompiledState, Random], None]

TESTS: dict[str, Test] = {
    "conservation": soundness.conservation,
    "masks": soundness.masks,
    "notation": soundness.spellings,
    "do-nothing moves": soundness.idle_moves,
    "empty decks": soundness.dry_decks,
    "sampling": secrecy.sampling,
    "secrets": secrecy.secrets,
}
_ANSWERS_A_POSITION = 30
_MOST_SLOW_WORK = 5_000_000  # answers tried in slow positions, after which no more is played
_MOST_RETOLD = 3000  # answers, after which no further game is replayed for its story
WHAT_BOTS_NEED = (
    'Where every player learns the outcome of a test, write "reveal(...)" round it; where some do, '
    '"tell" them. Test one piece at a time, or one container with "any", "all", "count", "sum" or '
    '"in". Show the pieces of a set that must match'
)


@dataclass(frozen=True)
class Effort:
    """How much to check at one player count. Counted, not timed, so a seed finds the same."""

    games: int = 200
    answers: int | None = 30_000  # no further game is begun after so many
    positions: int = 80  # examined at random, besides the first to put each question

    def shared(self, ways: int) -> Effort:
        answers = self.answers and self.answers // ways
        return replace(self, answers=answers, positions=self.positions // ways)


@dataclass(frozen=True)
class Failure:
    test: str
    problems: tuple[Problem, ...]
    players: int | None = None
    seed: int | None = None

    def to_json(self) -> dict[str, object]:
        first, *rest = self.problems
        return {
            **{"test": self.test, "players": self.players, "seed": self.seed},
            **{"message": first.message, **span_json(first.span), "detail": list(map(str, rest))},
        }


@dataclass
class Outcome:
    """What the random games at one player count found."""

    players: int
    games: int = 0
    moves: int = 0
    cut_off: int = 0
    positions: int = 0
    failures: list[Failure] = field(default_factory=list)
    doubts: dict[Problem, None] = field(default_factory=dict)
    fired: set[Span] = field(default_factory=set)
    lost: set[Span] = field(default_factory=set)  # the lines whose facts samples did not keep


@dataclass(frozen=True)
class Report:
    scenarios: int
    outcomes: Sequence[Outcome]
    failures: Sequence[Failure]
    never_fired: Sequence[tuple[str, Span]]

    @property
    def warnings(self) -> list[Problem]:
        return list(dict.fromkeys(doubt for outcome in self.outcomes for doubt in outcome.doubts))

    @property
    def lost_facts(self) -> list[Span]:
        """The lines that told of hidden pieces in a way that bots cannot reason from."""
        spans = {span for outcome in self.outcomes for span in outcome.lost}
        by_line = {
            (s.file, s.line, s.cell or ""): s for s in sorted(spans, key=lambda s: -s.column)
        }
        return [by_line[key] for key in sorted(by_line)]

    def to_json(self) -> dict[str, object]:
        keys = ("players", "games", "moves", "cut_off", "positions")
        return {
            **{"ok": not self.failures, "scenarios": self.scenarios},
            "played": [{key: getattr(outcome, key) for key in keys} for outcome in self.outcomes],
            "failures": [failure.to_json() for failure in self.failures],
            "warnings": [{"message": w.message, **span_json(w.span)} for w in self.warnings],
            "never_fired": [{"name": name, **span_json(span)} for name, span in self.never_fired],
            "lost_facts": [{"message": WHAT_BOTS_NEED, **span_json(s)} for s in self.lost_facts],
        }


def check(games: Sequence[CompiledGame], seed: int, effort: Effort) -> Report:
    """Check one compiled game at several player counts."""
    outcomes, fired = [], set[Span]()
    for game in games:
        share = effort.shared(len(games))
        outcomes.append(play_randomly(game, seed, share, fired, tells_story=game is games[0]))
        fired |= outcomes[-1].fired
    failures: dict[Problem, Failure] = {}
    for failure in (*_failed_scenarios(games), *(f for o in outcomes for f in o.failures)):
        failures.setdefault(failure.problems[0], failure)
    landmarks = dict.fromkeys(each for game in games for each in _landmarks(game))
    idle = [(name, span) for name, span in landmarks if span not in fired]
    return Report(len(games[0].rules.scenarios), outcomes, list(failures.values()), idle)


def _landmarks(game: CompiledGame, pieces: int = -1) -> Iterator[tuple[str, Span]]:
    """Each action, and these pieces' effects and triggered abilities, with the span it traces."""
    catalog = game.rules.catalog
    for action in game.rules.actions.values():
        yield f'the action "{action.name}"', action.span
    for kind in catalog.kinds_in(pieces):
        for name, (cell, steps) in kind.effects.items():
            if steps or name not in kind.component.abilities:
                yield f'the "{name}" effect of {kind.name}', cell.span
    for ability, having in (each for listed in catalog.abilities.values() for each in listed):
        if ability.steps and (kinds := catalog.kinds_in(having & pieces)):
            head, names = ability.text.value.partition(":")[0], (kind.name for kind in kinds)
            yield f'the ability "{head}" of {english.listed(names)}', ability.text.span


def _awaited(game: CompiledGame) -> set[Span]:
    """The landmarks that could fire: not those of cards that nothing ever takes from the box."""
    rules = game.rules
    in_play = functools.reduce(operator.or_, (spot.holds for spot in game.schema.spots[1:]), 0)
    # A step could run a card's effect where it lies.
    others = (each.arguments for each in rules.every_step() if each.part != "move")
    own = [value for each in others for value in each.values() if isinstance(value, syntax.Expr)]
    sources = [each.get("from") for each in rules.every_step() if each.part == "choose"]
    runs_from_box = any("box" in e.names for e in syntax.within([own, sources, rules.definitions]))
    return {span for _, span in _landmarks(game, -1 if runs_from_box else in_play)}


def _failed_scenarios(games: Sequence[CompiledGame]) -> Iterator[Failure]:
    grouped: list[list[Problem]] = []
    for problem in scenarios.failed_scenarios(*games):
        if not grouped or problem.message.startswith('in "'):
            grouped.append([])
        grouped[-1].append(problem)
    return (Failure("scenarios", tuple(problems)) for problems in grouped)


def play_randomly(
    game: CompiledGame,
    seed: int,
    effort: Effort,
    fired: Set[Span] = frozenset(),
    *,
    tells_story: bool = False,
) -> Outcome:
    """Play and test random games, dealt from `seed + n`. Each test's first failure is kept.

    Moves are traced until every landmark has fired, here or in the earlier games of `fired`, and
    every line that may lose a fact has done so. To tell the story takes a build of its own.
    """
    outcome, rng = Outcome(game.players), Random(seed)
    failed: dict[str, Failure] = {}
    by_question: dict[int, CompiledState] = {}
    drawn: list[CompiledState] = []
    seen = slow_work = slowest = retold = 0
    awaited = _awaited(game) - fired

    def fail(test: str, error: RulesError, game_seed: int | None) -> None:
        failed.setdefault(test, Failure(test, error.problems, game.players, game_seed))

    while outcome.games < effort.games and seen < (effort.answers or seen + 1):
        game_seed, outcome.games = seed + outcome.games, outcome.games + 1
        # Telling each seat of a game's past is the main cost, so few games are drawn from.
        drawing = seen < effort.positions * _ANSWERS_A_POSITION
        earlier = outcome.moves
        try:
            for state in _random_game(game, game_seed, rng, outcome, awaited):
                seen, outcome.moves = seen + 1, earlier + state.move_count
                by_question.setdefault(game.storage.question.of(state.block)[0], state)
                if len(drawn) < effort.positions:
                    drawn.append(state)
                elif drawing and (slot := rng.randrange(seen)) < len(drawn):
                    drawn[slot] = state
                if not state.mid_move and "invariants" not in failed:
                    if broken := next(broken_invariants(state), None):
                        error = soundness.fault(state, broken.message, broken.span)
                        fail("invariants", error, game_seed)
                outcome.cut_off += state.over and state.cut_off
                if (work := slow_choices.work(state)) > slow_choices.MUCH_WORK:
                    if work > slowest:
                        slowest = work
                        outcome.doubts[slow_choices.slow_choice(state, Random(seen))] = None
                    slow_work += work
                    if slow_work > _MOST_SLOW_WORK:
                        break
        except RulesError as failure:
            fail("play", failure, game_seed)
            break
        if slow_work > _MOST_SLOW_WORK:
            break
        try:
            if tells_story and game.rules.story.every_line and retold < _MOST_RETOLD:
                retold += story.lines(state, game_seed)
            story.score_parts(state)
        except soundness.Doubt as doubt:
            outcome.doubts[doubt.problems[0]] = None
        except RulesError as failure:
            fail("story", failure, game_seed)
    # The earliest first, so that a failure comes with a short way to reach it.
    examined = sorted(dict.fromkeys([*by_question.values(), *drawn]), key=lambda s: s.move_count)
    for state in examined:
        for name, test in TESTS.items():
            try:
                if name not in failed:
                    test(state, rng)
            except soundness.Doubt as doubt:
                outcome.doubts[doubt.problems[0]] = None
            except RulesError as failure:
                in_play = game.program.can_fail_with(failure.problems[0])
                fail("play" if in_play else name, failure, state.origin.seed)
    outcome.positions, outcome.failures = len(examined), list(failed.values())
    return outcome


def _lost_facts(events: Events) -> set[Span]:
    """The lines that lost facts, but for those whose pieces then went back to the start."""
    lost: set[Span] = set()
    for event in events:
        if type(event) is FactLost:
            lost.add(event.span)
        elif type(event) is Reset:
            lost.clear()
    return lost


def _random_game(
    game: CompiledGame, seed: int, rng: Random, outcome: Outcome, awaited: set[Span]
) -> Iterator[CompiledState]:
    """Every state, half-made moves included. A dead end or a runaway rule raises."""
    state, block, answer = game.restart(checked_seed(seed)), game.set_up(seed), 0
    while True:
        if not (awaited <= outcome.fired and game.schema.may_lose_facts <= outcome.lost):
            events = game.entry_points.answered(block, answer, "traced_answer")[2]
            outcome.fired.update(event.span for event in events if type(event) is StepRan)
            outcome.lost.update(() if state.over else _lost_facts(events))
        legal = state.answers()
        yield state
        if not legal:
            return
        block, answer = state.block, rng.choice(legal)
        state = state.answer(answer)
