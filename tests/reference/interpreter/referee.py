"""Putting questions, ending moves, and finding out which answers are legal.

Steps are plain recursive calls, so a paused game cannot be copied. To look ahead, the referee
goes back to the start of the innermost `replayable` stretch and runs it again on a copy, with the
answers that were given since and then the one that is being tried.

The docs end a move where "something hidden is shown or looked at". Where the player may have
known it already, the compiler errs towards ending the move, and either reading is accepted here:
`Verdict.EITHER` marks the answers whose legality rests on that.
"""

from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

from reference.interpreter.values import RuleError
from reference.interpreter.world import World


class Verdict(IntEnum):
    ILLEGAL = 0
    EITHER = 1
    LEGAL = 2


class Skip(Enum):
    """Whether a question is put to the seat. One that may be skipped has a single option."""

    NO = auto()
    YES = auto()
    MAYBE = auto()  # not if skipping it could give a secret away


class Refused(RuleError):
    """The move is not legal. Once it is too late to say so, that is a rule error."""


class GameOver(Exception):
    def __init__(self, returns):
        self.returns = returns


class Undecided(Exception):
    """How the game goes on rests on something that the docs leave open."""


@dataclass(frozen=True)
class Answer:
    value: object
    was_asked: bool = True


@dataclass(frozen=True)
class Question:
    seat: int
    move_ended: bool | None  # since the last answer; None if either is right
    verdicts: Callable  # gives (name, verdict) for each option


class _MoveEnded(Exception):
    pass


class _Asked(Exception):
    def __init__(self, options):
        self.options = options


@dataclass
class _Run:
    """The game itself, or a trial that follows a script and stops at its end."""

    world: World
    is_trial: bool = False
    script: list = field(default_factory=list)
    given: list = field(default_factory=list)
    ready: Answer | None = None  # for the next question, which was merged with the last


class Referee:
    """`table` has `answer(question)`, which gives an option's position, and two questions about
    cuts that the docs leave to the compiler: `merges(action)` and `asks_only(seat, name)`."""

    def __init__(self, rules, seed, table):
        self.table, self._run = table, _Run(World(rules, seed))
        self._stretch = None  # its steps, the world at its start, and the answers before it

    @property
    def world(self):
        return self._run.world

    def replayable(self, steps):
        """Run `steps()`, which must end the move before it returns or jumps out."""
        if self._run.is_trial:
            return steps()
        outer, self._stretch = self._stretch, (steps, self.world.copy(), len(self._run.given))
        try:
            return steps()
        finally:
            self._stretch = outer

    def end_move(self):
        """Nothing can be taken back after this, so limits are tested here."""
        world = self.world
        for place in world.filled:
            if len(world.held(place)) > world.container(place).limit:
                raise Refused(f"{world.label(place)} is over its limit", None)
        if self._is_looking_ahead():
            raise _MoveEnded
        world.filled, world.changed, world.move_ended = frozenset(), True, True

    def maybe_end_move(self):
        self.world.move_ended = self.world.move_ended or None
        self.world.may_have_changed = True

    def _is_looking_ahead(self):
        return self._run.is_trial and not self._run.script and self._run.ready is None

    def refuse_if_idle(self, action):
        """An action has to change something, and to see a secret counts."""
        world = self.world
        if not world.changed and (self._is_looking_ahead() or not world.may_have_changed):
            world.move_ended = None if world.may_have_changed else False
            raise Refused("that would change nothing", action)

    def answer_next(self, value):
        self._run.ready = Answer(value)

    def ask(self, seat, options, where, skip=Skip.NO):
        """The value of the option that the seat picks. `options()` gives (name, value) pairs."""
        run, world = self._run, self.world
        if run.ready is not None:
            answer, run.ready = run.ready, None
            return answer.value
        if run.script:
            if run.script[0].was_asked:
                self._give_way(seat, Skip.NO)
            answer = run.script.pop(0)
        elif run.is_trial:
            self._give_way(seat, skip)
            raise _Asked([(name, Answer(value, skip is Skip.NO)) for name, value in options()])
        else:
            answer = self._put(seat, options, where, skip)
            run.given.append(answer)
        if answer.was_asked:
            world.asked, world.move_ended = seat, False
        return answer.value

    def _give_way(self, seat, skip):
        """A move ends when another seat is asked."""
        if seat != self.world.asked and skip is Skip.NO:
            self.end_move()
        elif seat != self.world.asked and skip is Skip.MAYBE:
            self.maybe_end_move()

    def _put(self, seat, options, where, skip):
        if skip is not Skip.NO:
            ((name, value),) = options()
            if skip is Skip.YES or not self.table.asks_only(seat, name):
                return Answer(value, was_asked=False)
        self._give_way(seat, Skip.NO)
        steps, start, before = self._stretch
        answers = []

        def verdicts():
            found = []
            for name, value in options():
                answers.append(Answer(value))
                found.append((name, self._try(steps, start, [*given, answers[-1]])))
            return found

        given = self._run.given[before:]
        position = self.table.answer(Question(seat, self.world.move_ended, verdicts))
        if position is None:
            raise RuleError("nobody can answer", where)
        return answers[position]

    @contextmanager
    def _trial(self, start, script):
        outer, self._run = self._run, _Run(start.copy(), is_trial=True, script=list(script))
        try:
            yield self.world
        finally:
            self._run = outer

    def _try(self, steps, start, script):
        """Whether some legal move begins with the script's last answer."""
        with self._trial(start, script) as world:
            try:
                steps()
            except _Asked as asked:
                options = asked.options
            except Refused:
                options = []
            except Undecided:
                return Verdict.EITHER
            except (_MoveEnded, RuleError):
                return Verdict.LEGAL  # a rule that fails is not hidden: playing the move says why
            else:
                raise AssertionError("a replayable stretch did not end the move")
        best = Verdict.EITHER if world.move_ended is None else Verdict.ILLEGAL
        for _, answer in options:
            best = max(best, self._try(steps, start, [*script, answer]))
            if best is Verdict.LEGAL:
                break
        return best

    def _fresh_move(self, seat):
        start = self.world.copy()
        start.asked, start.move_ended, start.filled = seat, False, frozenset()
        return start

    def is_possible(self, seat, steps):
        """Whether the seat would have a legal answer to the question that `steps()` puts."""
        verdict = self._try(steps, self._fresh_move(seat), [])
        if verdict is Verdict.EITHER:
            raise Undecided
        return verdict is Verdict.LEGAL

    def first_options(self, seat, steps):
        """Those of the first question that `steps()` puts; None if it puts none in this move."""
        with self._trial(self._fresh_move(seat), []) as world:
            try:
                steps()
            except _Asked as asked:
                return [(name, answer.value) for name, answer in asked.options]
            except Refused:
                return None if world.move_ended is None else []
            except _MoveEnded:
                pass
        return None
