"""From a name or a file to a `Game`."""

from __future__ import annotations

import os
from collections.abc import Mapping

from kibitz.compiler.program import Program
from kibitz.engine.game import Game, Source
from kibitz.engine.guests.game import GuestGame
from kibitz.engine.shelf import locate
from kibitz.errors import KibitzError, RulesError
from kibitz.language.loader import load_rules
from kibitz.language.reader import read_rules
from kibitz.lowering.registry import vocabulary


def load(
    game: str | os.PathLike[str],
    *,
    players: int | None = None,
    numbers: Mapping[str, object] | None = None,
) -> Game:
    """A game by its name on the shelf, its rules file, its Python module or its folder.

    `players` is the smallest count that the rules allow unless given. `numbers` changes the
    file's numbers, or cells of its card tables (`"card[Cutter].cost"`), for this load alone.
    """
    if players is not None and (isinstance(players, bool) or not hasattr(players, "__index__")):
        raise KibitzError(f"the number of players should be a whole number, not {players!r}")
    if not isinstance(numbers, Mapping | None):
        raise KibitzError(f'numbers should be like {{"size": 9}}, not {numbers!r}')
    overrides = {str(name): str(value) for name, value in (numbers or {}).items()}
    return build(Source(locate(game), players, overrides))


def build(source: Source, *, fast: bool = True) -> Game:
    """`fast=False` compiles the plain twin of every fast path, for tests to compare."""
    if source.path.suffix.lower() == ".py":
        return GuestGame(source)
    try:
        return _compiled(source, fast=fast, lenient=False)
    except KibitzError as error:
        if not source.stored:
            raise
        # Nobody can answer a question about its card tables, so they are taken at face value.
        try:
            return _compiled(source, fast=fast, lenient=True)
        except KibitzError:
            raise error from None


def _compiled(source: Source, *, fast: bool, lenient: bool) -> Game:
    document, folder = read_rules(source.path), source.path.parent
    try:
        rules = load_rules(
            document, folder, vocabulary(), source.players, source.overrides, lenient=lenient
        )
    except RecursionError:
        raise RulesError("steps and expressions are nested too deeply", document.span) from None
    return Game(source, Program(rules, fast=fast))
