"""A state's containers and variables by name, as far as one observer knows them."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from kibitz.ir import members_of
from kibitz.language.model import Variable
from kibitz.lowering.knowledge import back_of
from kibitz.lowering.places import Spot
from kibitz.lowering.results import Results

if TYPE_CHECKING:
    from kibitz.engine.game import Game
    from kibitz.ir import Array


class Contents:
    def __init__(self, game: Game, block: bytes | bytearray, observer: int | None) -> None:
        """With no observer, everything is known."""
        self.cx, self.store, self.observer = game._cx, game._cx.store, observer
        self._native, self._block = game._native, block
        self.known = self.store.everything
        if observer is not None and self.cx.knowledge.needed:
            self.known = self._set(self.cx.knowledge.followed, observer, self.store.words)

    def read(self, array: Array) -> memoryview:
        return self._native.read(self._block, array)

    def _set(self, array: Array, index: int, words: int) -> int:
        return int.from_bytes(self.read(array)[index * words : (index + 1) * words], "little")

    def pieces_in(self, spot: Spot) -> list[int]:
        """Top first, where there is an order."""
        if not spot.container.ordered:
            return list(members_of(self._set(self.store.members, spot.id, self.store.words)))
        start, length = self.store.list_start.values[spot.id], self.read(self.store.length)[spot.id]
        return list(self.read(self.store.order)[start : start + length])[::-1]

    def piece(self, piece: int) -> dict[str, Any]:
        group = self.cx.catalog.group(piece)
        if not self.known >> piece & 1:
            return {"kind": None, **({"back": back} if (back := back_of(group.kind)) else {})}
        found: dict[str, Any] = {"kind": group.kind.name}
        if group.owner is not None:
            found["owner"] = f"p{group.owner + 1}"
        if states := group.kind.component.state:
            shared = self.cx.variables.states
            found["state"] = {name: self._value(shared[name], piece) for name in states}
        return found

    def containers(self) -> dict[str, Any]:
        return {spot.label: self._container(spot) for spot in self.cx.places.spots[1:]}

    def _container(self, spot: Spot) -> dict[str, Any]:
        pieces, board = self.pieces_in(spot), self.cx.rules.board
        found: dict[str, Any] = {"type": spot.container.type, "count": len(pieces)}
        if board and spot.id == self.cx.places.board:
            at = enumerate(self.read(self.store.at))
            return {**found, "cells": {board.cells[c]: self.piece(p) for c, p in at if p >= 0}}
        if spot.container.ordered:
            return {
                **found,
                "pieces": [self.piece(piece) for piece in pieces],
                **self._somewhere(spot),
            }
        faces = [self.piece(piece) for piece in pieces if self.known >> piece & 1]
        if len(faces) == len(pieces):
            return {**found, "pieces": self._sorted(faces)}
        certain = self._somewhere(spot).get("also_known", [])
        backs = Counter(
            back_of(self.cx.catalog.group(p).kind) for p in pieces if not self.known >> p & 1
        )
        backs.subtract(back_of(self.cx.catalog.by_name[name]) for name in certain)
        faces = self._sorted([*faces, *({"kind": name} for name in certain)])
        hidden = [
            {"kind": None, **({"back": back} if back else {})} for back in sorted(backs.elements())
        ]
        return {**found, "pieces": faces + hidden}

    def _sorted(self, faces: list[dict[str, Any]]) -> list[dict[str, Any]]:
        kinds = self.cx.catalog.by_name
        return sorted(faces, key=lambda f: (kinds[f["kind"]].index, repr(f) if len(f) > 1 else "~"))

    def _somewhere(self, spot: Spot) -> dict[str, list[str]]:
        """Kinds that must be here, though the observer could not point to them."""
        if self.observer is None or not spot.secret_bit or not self.cx.knowledge.needed:
            return {}
        size, here = self.store.size, spot.secret_bit
        guesses = self.read(self.cx.knowledge.guesses)[self.observer * size :][:size].tolist()
        certain = [slot for slot in spot.slots if guesses[slot] == here] if here in guesses else []
        return (
            {"also_known": [self.cx.catalog.group(s).kind.name for s in certain]} if certain else {}
        )

    def variables(self) -> dict[str, Any]:
        found = {
            variable.label(instance): self._value(variable, instance)
            for variable in self.cx.rules.variables.values()
            for instance in range(variable.instances)
        }
        if out := self.read(self.cx.shared(Results).out)[0]:
            found["eliminated players"] = [f"p{seat + 1}" for seat in members_of(out)]
        return found

    def _value(self, variable: Variable, instance: int) -> Any:
        array, board = self.cx.variables.arrays[variable], self.cx.rules.board
        cells = board.cells if board else []
        if variable.type == "cells":
            return [
                cells[cell]
                for cell in members_of(self._set(array, instance, self.store.cell_words))
            ]
        n = self.read(array)[instance]
        if variable.type in ("number", "truth"):
            return n if variable.type == "number" else bool(n)
        if n < 0:
            return None
        if variable.type == "piece":
            return self.piece(n)
        return (
            f"p{n + 1}"
            if variable.type == "player"
            else (cells if variable.type == "cell" else self.cx.words.texts)[n]
        )
