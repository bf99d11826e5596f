"""All that the comparison knows of the engine. A new compiler should need no change elsewhere."""

import re

import kibitz
from kibitz.lowering import registry
from kibitz.playtest import values
from kibitz.runtime.checks import checking
from kibitz.runtime.game import Source
from kibitz.runtime.loading import build
from kibitz.runtime.value_readers import reader_for

Failure = kibitz.RulesError
_NOT_FOR_RULES = {("function", "may_be")}  # it reads knowledge, which the interpreter does not keep


def registered():
    """Every step, function and built-in name that can bear on how a game plays."""
    tables = {"step": registry.STEPS, "function": registry.FUNCTIONS, "name": registry.NAMES}
    return {(sort, name) for sort, table in tables.items() for name in table} - _NOT_FOR_RULES


def load(path, *, fast):
    game = build(Source(path, None, {}), fast=fast)
    game.program.verified()
    return game


def parsed(game):
    """The parser's model of the file."""
    return game.rules


def general_checks(game, seed):
    """The faults that `kibitz check` finds in a few games, but for those of the file itself.

    A random file may well have a rule that fails, or a move that undoes all that it did.
    """
    outcome = checking.play_randomly(game, seed, checking.Effort(games=3, positions=8))
    found = [each for each in outcome.failures if each.test not in ("play", "do-nothing moves")]
    # The test of masks also plays answers, and so can meet a rule that fails.
    return [each for each in found if each.test != "masks" or "legal" in each.problems[0].message]


class Playing:
    """One game in the engine. A rule that fails raises `Failure`."""

    def __init__(self, game, seed):
        self.game, self.state = game, game.start(seed=seed)
        self._reader = reader_for(game, game.piece_states)
        self._ledger = values.HashedValues(self._reader.names)

    def answers(self):
        """The legal answers in order, as (name, number)."""
        return [(_plain(self.game.answer_names[n]), n) for n in self.state.answers()]

    def answers_in_view(self):
        """The same, as the seat that is asked is told them."""
        answers = self.state.view(self.state.seat).answers()
        return [(_plain(self.game.answer_names[n]), n) for n in answers]

    def answer(self, number):
        self.state = self.state.answer(number)

    def recorded(self):
        """The values that a record of this game would hold now."""
        self._ledger.update(self._reader.read(self.state))
        return self._ledger.values


def merges(game, action):
    """Whether an action that opens with a choice is one question with it.

    It is not if chance or a secret might come first, which the compiler judges by the text.
    """
    if not (game.has_secrets or game.has_chance):
        return True
    return action not in map(_plain, game.answer_names)


def _plain(name):
    """`play#2:gold#3@hand` is `play:gold#3`. What tells questions and places apart is dropped."""
    return re.sub(r"^([^:#]*)#[0-9]+|@.*$", lambda found: found[1] or "", name)
