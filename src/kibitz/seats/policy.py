"""`policy:NAME`: a written way to play, from the rules file, from Python, or built in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from kibitz.errors import KibitzError, suggest_or_list
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats.base import Decision, Seat, answer_by_answer
from kibitz.seats.function import FunctionSeat, functions_in
from kibitz.seats.strategy import StrategySeat


class FirstSeat(Seat):
    """Always the lowest legal answer."""

    def choose_many(self, views: Sequence[View]) -> list[Decision]:
        return answer_by_answer(self, views, lambda _, options: [legal[0] for legal in options])


def make(argument: str, game: Game, seed: int) -> Seat:
    spec = f"policy:{argument}"
    if argument in game.strategies:
        return StrategySeat(game, argument, seed)
    if argument == "first":
        return FirstSeat(spec, game, seed)
    file, _, name = argument.rpartition(":")
    if not file and name.endswith(".py"):
        raise KibitzError(f'"{spec}" should name a function too, as in {spec}:NAME')
    path = Path(file).expanduser() if file else game.source.path.parent / "policies.py"
    functions = functions_in(path) if file or path.is_file() else {}
    if name in functions:
        return FunctionSeat(spec, game, seed, functions[name], path)
    if file:
        raise KibitzError(f'{path} has no function "{name}"{suggest_or_list(name, functions)}')
    known = [*game.strategies, *functions, "first"]
    raise KibitzError(f'{game.title} has no policy "{name}"{suggest_or_list(name, known)}')
