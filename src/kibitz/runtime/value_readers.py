"""A position as named values, which mean the same under any compiler and any later rules."""

from __future__ import annotations

import json
import struct
from collections.abc import Collection, Mapping
from typing import Any, Protocol

import numpy as np

from kibitz.bitsets import members_of
from kibitz.runtime import plain_data
from kibitz.runtime.compiled.game import CompiledGame, as_compiled
from kibitz.runtime.contents import Contents
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.runtime.python.game import PythonGame
from kibitz.schema.storage import Field

Values = dict[str, Any]

ELIMINATED = "eliminated players"

canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode


class Reader(Protocol):
    """Reads the named values of one game's states, in order."""

    names: list[str]

    def restart(self) -> None:
        """Forget the last state, before those of another game."""

    def read(self, state: State) -> Values:
        """At least every value that differs from the last state read."""


def reader_for(game: Game, states: Collection[str]) -> Reader:
    """A reader for either kind of game. `states` are the items of piece state that count."""
    if isinstance(game, PythonGame):
        return _SerialisedReader(game)
    return _CompiledReader(as_compiled(game), states)


class _CompiledReader:
    """Reads a compiled game, looking again only at what lies under the bytes that changed."""

    def __init__(self, game: CompiledGame, states: Collection[str]) -> None:
        self._game, self._states, rules = game, frozenset(states), game.rules
        self._spots = game.schema.spots[1:]
        self.names = [spot.label for spot in self._spots]
        # Kibitz's own notes are left out, so that a later release is free to keep others.
        kept = (each for each in rules.stored_variables if not each.internal)
        self._variables = [*(v.label(n) for v in kept for n in range(v.instances)), ELIMINATED]
        self.names += self._variables
        self._every_spot = (2 << len(self._spots)) - 2
        self._fixed = [""] * rules.catalog.size  # the text of each piece that has no state
        for group in rules.catalog.groups:
            if not self._states & group.kind.component.state.keys():
                owner = {} if group.owner is None else {"owner": f"p{group.owner + 1}"}
                for piece in group.pieces:
                    self._fixed[piece] = self._text({"kind": group.kind.name, **owner})
        self._watchers = self._watch()
        # The boards whose cells can be given other names, which are read every time.
        self._varying = sum(1 << s.id for s in game.schema.boards if s.board and s.board.varies)
        self._core: np.ndarray | None = None

    def _watch(self) -> list[int]:
        """For each byte of the core, a bit for every spot that it bears on; bit 0 is variables."""
        schema, storage = self._game.schema, self._game.storage
        watchers, pieces = [1] * storage.core.stop, schema.rules.catalog.size

        def mark(field: Field, bits: int, start: int = 0, length: int | None = None) -> None:
            size = struct.calcsize(field.code)
            first = field.start + start * size
            stop = field.stop if length is None else first + length * size
            watchers[first:stop] = [bits] * (stop - first)

        derived = storage.length, storage.where, storage.cell_of, storage.occupied, storage.heights
        for field in (storage.members, *derived):
            mark(field, 0)
        for spot in schema.boards:
            mark(
                storage.at,
                1 << spot.id,
                spot.first_cell,
                len(spot.board.cells if spot.board else ""),
            )
        mark(storage.below, sum(1 << s.id for s in schema.boards if s.board and s.board.stacks))
        words = (pieces + 63) // 64
        for spot in self._spots:
            mark(storage.members, 1 << spot.id, spot.id * words, words)
            start, stop = storage.order_starts[spot.id : spot.id + 2]
            mark(storage.order, 1 << spot.id, start, stop - start)
        for state in schema.piece_states.values():
            for piece in range(pieces):
                homes = sum(1 << spot.id for spot in self._spots if spot.holds >> piece & 1)
                mark(storage.variables[state], homes | 1, piece, 1)
        return watchers

    def restart(self) -> None:
        self._core = None

    def read(self, state: State) -> Values:
        core = np.frombuffer(state.block, np.uint8, len(self._watchers))
        stale = -1
        if self._core is not None:
            stale = 0
            for byte in (core != self._core).nonzero()[0].tolist():
                stale |= self._watchers[byte]
            stale |= self._varying
        self._core = core
        contents, found = self._game.contents(state.block), Values()
        for place in members_of(stale & self._every_spot):
            spot = self._spots[place - 1]
            if board := spot.board:
                order = list if board.keeps_order else sorted
                found[spot.label] = {
                    contents.cell(spot, cell).cell_name: " + ".join(
                        order(self._texts(contents, stack))
                    )
                    for cell, stack in contents.on_board(spot).items()
                }
            else:
                texts = self._texts(contents, contents.pieces_in(spot))
                found[spot.label] = texts if spot.container.ordered else sorted(texts)
        if stale & 1:
            values = {ELIMINATED: [], **contents.variables()}
            for name, value in ((name, values[name]) for name in self._variables):
                found[name] = self._text(value) if isinstance(value, dict) else value
        return found

    def _texts(self, contents: Contents, pieces: list[int]) -> list[str]:
        fixed = self._fixed
        return [fixed[piece] or self._text(contents.piece(piece)) for piece in pieces]

    def _text(self, piece: Mapping[str, Any]) -> str:
        """A piece as text, such as `camel` or `archer (p1, health=2)`."""
        facts = [piece["owner"]] if "owner" in piece else []
        for name, value in sorted(piece.get("state", {}).items()):
            if name in self._states:
                facts.append(f"{name}={value if isinstance(value, str) else canonical(value)}")
        return f"{piece['kind']} ({', '.join(facts)})" if facts else str(piece["kind"])


class _SerialisedReader:
    """A record's named values: the top-level entries of the serialised state."""

    def __init__(self, game: PythonGame) -> None:
        self.names = [*sorted(game.opening_entries.keys() - {plain_data.OTHER}), plain_data.OTHER]

    def restart(self) -> None:
        """Do nothing, since it keeps nothing from one state to the next."""

    def read(self, state: State) -> dict[str, Any]:
        entries = state.to_json()
        found = {name: plain_data.flattened(entries.pop(name, None)) for name in self.names[:-1]}
        return {**found, plain_data.OTHER: plain_data.flattened(entries)}
