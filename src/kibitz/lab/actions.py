"""Which action a move is, in a rules file or in a Python game."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from kibitz.runtime import plain_data
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State

_ASKING = "choose action"
_NAMING_KEYS = ("action", "type", "kind", "move", "name")


class Actions:
    """Names the action of a move, from its first answer.

    A move that is not an action, such as a sealed bid, is named for its choice: "choose bid".
    """

    def __init__(self, game: Game) -> None:
        if not game.has_rules:
            self.declared = self.names = list(dict.fromkeys(map(verb, game.answer_names)))
            return
        titles = [answer.subject for answer in game.schema.answers]
        questions = game.schema.questions
        self.declared = [name for name in game.rules.actions if name in titles]
        choices = [f"choose {question.name}" for question in questions]
        self.names = list(dict.fromkeys([*self.declared, *choices, "stuck"]))
        index = {name: number for number, name in enumerate(self.names)}
        # By the question's number; -1 where it is the answer that says which action.
        asked = (-1 if name == _ASKING else index[name] for name in choices)
        self.of_question = np.array([-1, *asked], np.int64)
        other = index.get(_ASKING, 0)  # the file has called a choice of its own "action"
        self.of_answer = np.array([index.get(title, other) for title in titles], np.int64)

    def of(self, before: State, answers: Sequence[int]) -> str:
        if not before.game.has_rules:
            return verb(before.answer_name(answers[0]))
        asked = self.of_question[before.begin_move().question.number]
        return self.names[int(self.of_answer[answers[0]] if asked < 0 else asked)]


def verb(move: str) -> str:
    """Name a Python game's action: a text's first word, a list's head, or an object's name."""
    action = plain_data.parsed(move) if move.startswith(("[", "{")) else move
    if isinstance(action, dict):
        named = (action[key] for key in _NAMING_KEYS if isinstance(action.get(key), str))
        return str(next(named, ", ".join(map(str, action)) or move))
    if isinstance(action, list):
        return action[0] if action and isinstance(action[0], str) else "move"
    return re.split(r"[\s:(]", move)[0] or move
