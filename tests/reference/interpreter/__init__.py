"""The language as docs/language describes it, run straight from the parser's tree.

It checks no types, so it takes only files that the compiler has accepted.
"""

from reference.interpreter import (  # noqa: F401 (each registers its parts)
    assignment,
    board_functions,
    choosing,
    endings,
    flow,
    functions,
    goods,
    laying,
    melds,
    moving,
    procedures,
    routes,
    sides,
    turns,
)
from reference.interpreter.context import Context
from reference.interpreter.referee import GameOver, Referee
from reference.interpreter.setup import set_up


class Interpreter:
    """One game. `table` answers its questions: see `Referee`."""

    def __init__(self, rules, seed, table):
        self.cx = Context(rules, Referee(rules, seed, table))

    def play(self):
        """Play to the end and give each seat's return, or raise `RuleError`."""
        set_up(self.cx)
        try:
            self.cx.referee.replayable(self._flow)
        except GameOver as over:
            return over.returns

    def _flow(self):
        self.cx.run(self.cx.rules.flow)
        endings.by_score(self.cx)

    def scores(self):
        return endings.scores(self.cx)

    @property
    def world(self):
        return self.cx.world
