"""Playing one game of random answers in the engine and in the interpreter, side by side."""

import random
from collections import Counter

from reference import engine
from reference.interpreter import Interpreter
from reference.interpreter.referee import Undecided, Verdict
from reference.interpreter.values import RuleError
from reference.recording import recorded


class Disagreement(AssertionError):
    def __init__(self, about, detail):
        super().__init__(f"{about}: {detail}")
        self.about = about


class _Stop(Exception):
    """The comparison goes no further. Its argument says why."""


def compare(game, seed, most_answers=200):
    """Give how the game ended and its number of answers, or raise `Disagreement`."""
    table = _Table(game, seed, most_answers)
    try:
        return table.play(), len(table.given)
    except Disagreement as disagreement:
        disagreement.add_note(f"seed {seed}, after the answers: {', '.join(table.given)}")
        raise


def _same(about, engine_has, reference_has):
    if engine_has != reference_has:
        raise Disagreement(about, f"the engine has {engine_has}, the reference {reference_has}")


class _Table:
    """Answers the interpreter's questions, and keeps the engine in step."""

    def __init__(self, game, seed, most_answers):
        self.game, self.most_answers, self.rng = game, most_answers, random.Random(seed)
        self.rules = engine.parsed(game)
        self.reference = Interpreter(self.rules, seed, self)
        self.given, self.moves, self.failure = [], 0, None
        self.playing = self._guarded(lambda: engine.Playing(game, seed))

    def _guarded(self, call):
        """The engine is a step ahead, so its error is kept until the reference has caught up."""
        try:
            return None if self.failure else call()
        except engine.Failure as failure:
            self.failure = failure.problems[0]

    def play(self):
        try:
            returns = self.reference.play()
        except RuleError as error:
            return self._both_fail(error)
        except Undecided:
            return "undecided"
        except _Stop as stop:
            return stop.args[0]
        self._engine_has_not_failed()
        _same("who is asked", self.playing.state.seat, None)
        self._same_position()
        _same("returns", self.playing.state.returns, list(map(float, returns)))
        return "over"

    def _both_fail(self, error):
        self._guarded(lambda: self.playing.answers())
        if self.failure is None and self.playing.state.cut_off:
            return "cut off"
        if self.failure is None:
            raise Disagreement("rule errors", f"only the reference fails: {error.span}: {error}")
        if error.span and self.failure.span.line != error.span.line:
            raise Disagreement("error lines", f"{self.failure}, but here {error.span}: {error}")
        return "rule error"

    def _engine_has_not_failed(self):
        if self.failure:
            raise Disagreement("rule errors", f"only the engine fails: {self.failure}")

    def _same_position(self):
        theirs, ours = self.playing.recorded(), recorded(self.reference.world)
        for name in sorted(theirs.keys() | ours.keys()):
            _same("recorded values", {name: theirs.get(name)}, {name: ours.get(name)})
        if self.rules.scoring.score:
            self._same_scores()

    def _same_scores(self):
        try:
            scores = list(map(float, self.reference.scores()))
        except RuleError:
            scores = "a rule error"
        try:
            _same("scores", self.playing.state.scores, scores)
        except engine.Failure:
            _same("scores", "a rule error", scores)

    def merges(self, action):
        return engine.merges(self.game, action)

    def asks_only(self, seat, name):
        answers = self._guarded(lambda: self.playing.answers())
        if answers == [] and self.playing.state.cut_off:
            raise Undecided  # whether it was cut off here or at a later question
        return bool(answers) and self.playing.state.seat == seat and answers[0][0] == name

    def answer(self, question):
        """The position of a legal option, or None if there is none."""
        self._engine_has_not_failed()
        state = self.playing.state
        if question.move_ended is not None:
            _same("whether the move has ended", not state.mid_move, question.move_ended)
        if not state.mid_move:
            self.moves += bool(self.given)
            _same("moves made", state.move_count, self.moves)
            self._same_position()
        _same("cut off", state.cut_off, self.moves >= self.rules.move_cap)
        if state.cut_off:
            _same("returns", state.returns, [0] * self.rules.players)
            raise _Stop("cut off")
        _same("who is asked", state.seat, question.seat)
        if len(self.given) >= self.most_answers:
            raise _Stop("long enough")
        return self._same_answer(question.verdicts())

    def _same_answer(self, verdicts):
        theirs = self._guarded(self.playing.answers) or []
        legal = Counter(name for name, verdict in verdicts if verdict is Verdict.LEGAL)
        possible = Counter(name for name, verdict in verdicts if verdict is not Verdict.ILLEGAL)
        offered = Counter(name for name, _ in theirs)
        if legal:
            self._engine_has_not_failed()
        if not legal <= offered <= possible:
            extra, missing = sorted(offered - possible), sorted(legal - offered)
            raise Disagreement("legal answers", f"the engine adds {extra} and lacks {missing}")
        if not theirs:
            return None
        if (told := self._guarded(self.playing.answers_in_view)) != theirs:
            raise Disagreement("the view's answers", f"{told}, but the state has {theirs}")
        name, number = self.rng.choice(theirs)
        if offered[name] != possible[name]:
            raise Undecided
        # Pieces of one name from several sources come in the same order on both sides.
        nth = [n for each, n in theirs if each == name].index(number)
        self.given.append(self.game.answer_names[number])
        self._guarded(lambda: self.playing.answer(number))
        return [n for n, (each, verdict) in enumerate(verdicts) if each == name and verdict][nth]
