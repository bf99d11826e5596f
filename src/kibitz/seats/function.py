"""A seat written as a Python function of the view, and of a seeded generator if it wants one."""

from __future__ import annotations

import inspect
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kibitz import user_code
from kibitz.errors import IllegalMove
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats.base import Decision, MoveBuilder, Seat

Policy = Callable[..., Any]


def functions_in(path: Path) -> dict[str, Policy]:
    """A file's public functions, by name. Each call imports a private copy of the file."""
    module = user_code.imported(path, f"_kibitz_policies_{len(sys.modules)}", f"loading {path}")
    named = vars(module).items()
    return {key: value for key, value in named if inspect.isfunction(value) and key[0] != "_"}


def _answer_all(builder: MoveBuilder, answers: Sequence[Any]) -> None:
    for answer in answers:
        if builder.move.finished:
            raise IllegalMove(f"the move was whole before the last of the answers {list(answers)}")
        is_legal = type(answer) is int and answer in builder.move.legal()
        builder.answer(answer if is_legal else builder.asked().checked_answer(answer))


class FunctionSeat(Seat):
    """A seat played by a function, which gives a move's text, an answer or a list of answers."""

    def __init__(self, spec: str, game: Game, seed: int, function: Policy, path: Path) -> None:
        super().__init__(spec, game, seed)
        self._function, self._path = function, path
        self._wants_generator = len(inspect.signature(function).parameters) > 1

    def choose(self, view: View) -> Decision:
        builder = MoveBuilder(view, self.begin(view))
        generator = random.Random(builder.seed)
        while not builder.move.finished:
            asked = builder.asked()
            reply = self._ask(asked, generator)
            try:
                if isinstance(reply, str):
                    builder.answer(*asked.read_move(reply).answers)
                elif isinstance(reply, list | tuple) and reply:
                    _answer_all(builder, reply)
                else:
                    builder.answer(asked.checked_answer(reply))
            except IllegalMove as error:
                raise IllegalMove(f"{self.spec} gave a move that was refused: {error}") from None
        return builder.decision()

    def _ask(self, view: View, generator: random.Random) -> Any:
        with user_code.blamed(self.spec, lambda file: file.name == self._path.name):
            return self._function(*(view, generator)[: 1 + self._wants_generator])
