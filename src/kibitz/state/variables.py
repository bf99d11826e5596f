"""The values of the variables. Those that are secret lie among the `secret_values`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.model import Rules, Variable
from kibitz.schema.geometry import Meaning
from kibitz.state.boards import BoardState
from kibitz.state.kind import Locate, References, StateKind
from kibitz.state.layout import Layout
from kibitz.state.pieces import PieceStore
from kibitz.state.secret_values import SecretValues

if TYPE_CHECKING:
    from kibitz.state.features import FeatureWriter


class VariableStore(StateKind):
    def __init__(
        self,
        rules: Rules,
        layout: Layout,
        store: PieceStore,
        secrets: SecretValues,
        words: Mapping[str, int],
    ) -> None:
        self._rules, self._store, self._secrets, self._words = rules, store, secrets, words
        self.arrays: dict[Variable, ir.Array] = {}
        for variable in rules.stored_variables:
            if variable.type in ("cell", "cells"):
                rules.board_of(variable)
            if variable.is_secret:
                self.arrays[variable] = secrets.array_of(variable)
                continue
            name, length = f"var {variable.name}", variable.instances * self.width(variable)
            self.arrays[variable] = layout.core.array(name, element_of(variable), length)
        for variable, array in self.arrays.items():
            if variable.type in ("cell", "cells"):
                self.board(variable).keep_cells_of(array, are_sets=variable.type == "cells")
        self._no_sets = layout.core.array("no sets", ir.U8, 0)

    def board(self, variable: Variable) -> BoardState:
        return self._store.board_named[self._rules.board_of(variable).name]

    def width(self, variable: Variable) -> int:
        """How many elements one instance takes."""
        return self.board(variable).words if variable.type == "cells" else 1

    def cells(self, variable: Variable, instance: Num) -> Bits:
        board = self.board(variable)
        return Bits.load(self.arrays[variable], instance * board.words, board.shape.everywhere)

    def references(self) -> Iterable[References]:
        for variable, array in self.arrays.items():
            if variable.type == "piece":
                yield References(None, array, self._no_sets, ir.Table([1] * array.length), None)

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        for variable, array in self.arrays.items():
            is_hashed_elsewhere = variable.type == "piece" or variable.is_secret
            with ir.count(0 if is_hashed_elsewhere else array.length) as index:
                add(array[index])

    def features(self, writer: FeatureWriter) -> None:
        for variable in self.arrays:
            for name, instance in writer.instances(variable):
                is_known: Num = 1
                if variable.is_secret:
                    number = self._secrets.first[variable] + instance
                    is_known = self._secrets.knows(writer.observer, number)
                    writer.number(name.then(".known"), is_known)
                with ir.when(is_known):
                    self._write(writer, name, variable, instance)

    def _write(
        self, writer: FeatureWriter, name: Meaning, variable: Variable, instance: Num
    ) -> None:
        array = self.arrays[variable]
        match variable.type:
            case "number" | "truth":
                writer.number(name, array[instance])
            case "player":
                writer.player(name, array[instance])
            case "word":
                words = {self._words[word]: word for word in variable.words}
                writer.word(name, array[instance], words)
            case "cell":
                writer.cell(name, self.board(variable).shape, array[instance])
            case "cells":
                writer.cells(name, self.board(variable), self.cells(variable, instance))
            case "piece":
                every = self._store.everything
                writer.counted(name, Bits.single(array[instance], every), every)

    def fields(self, locate: Locate) -> dict[str, Any]:
        return {"variables": {variable: locate(array) for variable, array in self.arrays.items()}}


def element_of(variable: Variable) -> ir.Element:
    if variable.type == "number":
        return ir.Element.holding(min(variable.low, 0), max(variable.high, 0))
    return {"truth": ir.U8, "cells": ir.I64, "word": ir.I32}.get(variable.type, ir.I16)


def blank_of(variable: Variable) -> int:
    """What a variable holds unless the rules give it a start."""
    if variable.type == "number":
        return min(max(0, variable.low), variable.high)
    return 0 if variable.type in ("truth", "cells") else -1
