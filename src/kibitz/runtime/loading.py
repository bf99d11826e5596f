"""From a name or a file to a `Game`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace

from kibitz.compiler.program import Program
from kibitz.errors import KibitzError, RulesError
from kibitz.language.loader import load_rules
from kibitz.language.model import Rules
from kibitz.language.nodes import Fields
from kibitz.language.reader import read_rules
from kibitz.lowering.registry import vocabulary
from kibitz.runtime.compiled.game import CompiledGame, as_compiled
from kibitz.runtime.game import Game, Source
from kibitz.runtime.python.game import PythonGame
from kibitz.runtime.shelf import locate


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
    """Load a game. `fast=False` compiles every fast path's plain twin, for tests to compare."""
    if source.path.suffix.lower() == ".py":
        return PythonGame(source)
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
    document = read_rules(source.path)
    try:
        rules = rules_of(document, source, lenient=lenient)
    except RecursionError:
        raise RulesError("steps and expressions are nested too deeply", document.span) from None
    return compiled(source, rules, fast=fast)


def rules_of(document: Fields, source: Source, *, lenient: bool = False) -> Rules:
    """Read the rules without compiling, which takes longer and finds more mistakes."""
    folder, known = source.path.parent, vocabulary()
    return load_rules(document, folder, known, source.players, source.overrides, lenient=lenient)


def compiled(source: Source, rules: Rules, *, fast: bool = True) -> Game:
    return CompiledGame(source, Program(rules, fast=fast))


def at_every_count(game: Game) -> list[Game]:
    sources = (replace(game.source, players=count) for count in game.player_counts)
    return [game if source.players == game.players else build(source) for source in sources]


def program_of(game: Game, wanted_for: str) -> Program:
    """A game's program, for listing it or building it for another processor."""
    return as_compiled(game, wanted_for).program
