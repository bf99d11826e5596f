"""A state's containers and variables by name, as far as one observer knows them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from kibitz.bitsets import members_of
from kibitz.language.boards import Board
from kibitz.language.components import Kind
from kibitz.language.model import Variable
from kibitz.language.seats import SEAT_LABELS
from kibitz.language.shapes import FLIPPED, TURNED, takes_shapes
from kibitz.schema import Location, Schema, Spot, cell_names
from kibitz.schema.storage import Block, Field, Storage

HIDDEN = "?"  # the value of a secret variable, for an observer that does not know it


def _face_down(back: str) -> dict[str, Any]:
    return {"kind": None, "back": back} if back else {"kind": None}


class Contents:
    """A block's pieces, by their numbers in the catalog, and variables. No observer knows all."""

    def __init__(
        self,
        schema: Schema,
        storage: Storage,
        block: Block,
        observer: int | None,
        may_be: Callable[[Block, int, int], int],
    ) -> None:
        self._may_be = may_be
        self._schema, self._storage, self._block = schema, storage, block
        self._catalog, self._observer = schema.rules.catalog, observer
        self.known = self._catalog.everything  # a bit for each piece that the observer can point to
        if observer is not None and schema.hides_pieces:
            self.known = self._set(storage.followed, observer, self._catalog.size)

    def _set(self, field: Field, index: int, members: int) -> int:
        size = (members + 63) // 64 * 8
        start = field.start + index * size
        return int.from_bytes(self._block[start : start + size], "little")

    def pieces_in(self, spot: Spot) -> list[int]:
        """The pieces in a spot; top first, where there is an order."""
        storage = self._storage
        if not spot.container.ordered:
            return list(members_of(self._set(storage.members, spot.id, self._catalog.size)))
        start, length = storage.order_starts[spot.id], storage.length.of(self._block)[spot.id]
        return storage.order.of(self._block)[start : start + length].tolist()[::-1]

    def on_board(self, spot: Spot) -> dict[int, list[int]]:
        """The pieces on each cell of a board that has any, top first. A shape is on its first."""
        assert spot.board is not None
        tops = self._storage.at.of(self._block)[spot.first_cell :][: len(spot.board.cells)]
        found = {cell: [piece] for cell, piece in enumerate(tops) if piece >= 0}
        if self._catalog.shaped:
            first = self._storage.cell_of.of(self._block)
            found = {cell: stack for cell, stack in found.items() if first[stack[0]] == cell}
        if spot.board.is_screened:
            found = {cell: stack for cell, stack in found.items() if self._sees(spot, cell)}
        below = self._storage.below.of(self._block)
        for stack in found.values() if spot.board.stacks else ():
            while below[stack[-1]] >= 0 and len(stack) < len(below):
                stack.append(below[stack[-1]])
        return found

    def cells(self, spot: Spot) -> list[int]:
        """A board's cells; of those that come and go, the ones that are in play."""
        board, storage = spot.board, self._storage
        assert board is not None
        if board.grows:
            near = self._set(storage.in_play[board], spot.instance, len(board.cells))
            return list(members_of(near or 1))
        every = range(len(board.cells))
        return [n for n in every if self._whereabouts(spot, n)] if board.varies else list(every)

    def cell(self, spot: Spot, cell: int) -> Location:
        """One cell of a board, with the name that it has in this position."""
        whereabouts = self._whereabouts(spot, cell) if spot.board and spot.board.varies else 0
        return self._schema.locations[-1 - spot.first_cell - cell - whereabouts * cell_names.CELLS]

    def cell_under(self, spot: Spot, segment: int) -> int:
        """The cell of a segment's tile, or -1 if that is not on the board."""
        board = spot.board
        assert board is not None
        copy = spot.instance * len(board.copies) + cell_names.face_of(board, segment)
        return self._storage.tile_cells[board].of(self._block)[copy] - 1

    def _whereabouts(self, spot: Spot, cell: int) -> int:
        board, storage, schema = spot.board, self._storage, self._schema
        assert board is not None
        if board.grows:
            return storage.positions[board].of(self._block)[spot.instance * len(board.cells) + cell]
        if not board.varies:
            return cell + 1
        if (under := self.cell_under(spot, cell)) < 0:
            return 0
        tiles = schema.spots_of(schema.rules.containers[board.layers["cells"].name])[spot.instance]
        tile, turned = self.piece_on(tiles.first_cell + under), schema.piece_states.get(TURNED)
        turns = storage.variables[turned].of(self._block)[tile or 0] if turned else 0
        return self._whereabouts(tiles, under) + turns * cell_names.TURNS

    def _sees(self, spot: Spot, cell: int) -> bool:
        """Whether the observer sees what lies on a cell."""
        board, observer = spot.board, self._observer
        if not (board and board.is_screened) or observer in (None, spot.owner):
            return True
        index = (observer or 0) * self._schema.rules.players + spot.instance
        shown = self._set(self._storage.shown_cells[board.name], index, len(board.cells))
        return bool(shown >> cell & 1)

    def _is_out_of_sight(self, piece: int) -> bool:
        """Whether it lies somewhere on a board that the observer does not see."""
        at = self.location(piece) if self._storage.shown_cells else None
        return bool(at and at.cell is not None and not self._sees(at.spot, at.cell))

    def covered(self, piece: int) -> list[int]:
        """The cells that a piece covers on its board, its first one first."""
        spot, at = self.location(piece).spot, self._storage.at.of(self._block)
        if not (spot.board and self._catalog.shaped >> piece & 1 and takes_shapes(spot.board)):
            return [self._storage.cell_of.of(self._block)[piece]] if spot.board else []
        return [c for c in range(len(spot.board.cells)) if at[spot.first_cell + c] == piece]

    def piece_on(self, cell: int) -> int | None:
        """The top piece on a cell, which is given by its number among those of all boards."""
        piece = self._storage.at.of(self._block)[cell]
        return None if piece < 0 else piece

    def location(self, piece: int) -> Location:
        schema, place = self._schema, self._storage.where.of(self._block)[piece]
        if (spot := schema.spots[place]).board:
            return self.cell(spot, self._storage.cell_of.of(self._block)[piece])
        return schema.locations[place]

    @property
    def key(self) -> bytes:
        """Bytes that are the same just where the pieces and variables are, whoever is asked."""
        return bytes(self._block[self._storage.core])

    def piece(self, piece: int) -> dict[str, Any]:
        group = self._catalog.group(piece)
        is_known, is_down = self.known >> piece & 1, self._lies_face_down(piece)
        face = (
            {"kind": group.kind.name}
            if is_known
            else _face_down(self._schema.backs[group.kind.name])
        )
        found: dict[str, Any] = {
            **face,
            **self._facts(piece),
            **({"face_down": True} if is_down else {}),
        }
        if not (is_known or is_down):
            return found
        if group.owner is not None:
            found["owner"] = f"p{group.owner + 1}"
        if states := self._states(piece):
            found["state"] = states
        return found

    def states(self, piece: int) -> dict[str, Any]:
        """A piece's states by name; none if the observer cannot point to it."""
        is_seen = self.known >> piece & 1 or self._lies_face_down(piece)
        return self._states(piece) if is_seen else {}

    def _states(self, piece: int) -> dict[str, Any]:
        declared, shared = (
            self._catalog.group(piece).kind.component.state,
            self._schema.piece_states,
        )
        unseen = (TURNED, FLIPPED) if self._is_out_of_sight(piece) else ()
        kept = (name for name, state in declared.items() if not state.internal)
        return {name: self._value(shared[name], piece) for name in kept if name not in unseen}

    def _lies_face_down(self, piece: int) -> bool:
        """Whether it is on a face-down board, and some observer does not know which it is."""
        schema = self._schema
        if self._observer is None or not (schema.hides_pieces and schema.boards):
            return False
        public = self._set(self._storage.followed, schema.rules.players, self._catalog.size)
        return self.location(piece).spot.is_face_down and not public >> piece & 1

    def may_be(self, piece: int, observer: int) -> list[Kind]:
        """The kinds that facts allow a piece to be, for an observer that does not know it."""
        return list(self._catalog.kinds_in(self._may_be(self._block, observer, piece)))

    def _facts(self, piece: int) -> dict[str, list[str]]:
        """What it may be, if facts have narrowed that; for a known piece, as the public sees it."""
        if self._observer is None or not self._schema.keeps_facts:
            return {}
        is_known, spot = self.known >> piece & 1, self.location(piece).spot
        observer = self._schema.rules.players if is_known else self._observer
        followed = self._set(self._storage.followed, observer, self._catalog.size)
        if followed >> piece & 1 or (
            is_known and not (spot.container.ordered or spot.is_face_down)
        ):
            return {}
        kinds, backs = self.may_be(piece, observer), self._schema.backs
        back = backs[self._catalog.group(piece).kind.name]
        owner, groups = self._catalog.group(piece).owner, self._catalog.groups
        alike = sum(g.mask for g in groups if g.owner == owner or not spot.is_face_down)
        unseen = self._catalog.kinds_in(spot.holds & alike & ~followed)
        if len(kinds) >= sum(backs[kind.name] == back for kind in unseen):
            return {}
        return {"public_may_be" if is_known else "may_be": [kind.name for kind in kinds]}

    def containers(self) -> dict[str, Any]:
        return {spot.label: self._container(spot) for spot in self._schema.spots[1:]}

    def _container(self, spot: Spot) -> dict[str, Any]:
        pieces = self.pieces_in(spot)
        found: dict[str, Any] = {"type": spot.container.type, "count": len(pieces)}
        if board := spot.board:
            at = self.on_board(spot).items()
            if somewhere := [self.piece(each) for each in pieces if self._is_out_of_sight(each)]:
                found["somewhere"] = self._sorted(somewhere)
            return {
                **found,
                "cells": {self.cell(spot, c).cell_name: self._stack(board, p) for c, p in at},
            }
        if spot.container.ordered:
            return {**found, "pieces": list(map(self.piece, pieces)), **self._somewhere(spot)}
        faces = [self.piece(piece) for piece in pieces if self.known >> piece & 1]
        if len(faces) == len(pieces):
            return {**found, "pieces": self._sorted(faces)}
        certain = self._somewhere(spot).get("also_known", [])
        unknown = (self._catalog.group(p).kind.name for p in pieces if not self.known >> p & 1)
        backs = Counter(self._schema.backs[name] for name in unknown)
        backs.subtract(self._schema.backs[name] for name in certain)
        faces = self._sorted([*faces, *({"kind": name} for name in certain)])
        unknown_pieces = (piece for piece in pieces if not self.known >> piece & 1)
        by_back = {self._schema.backs[self._catalog.group(p).kind.name]: p for p in unknown_pieces}
        hidden = {back: self.piece(piece) for back, piece in by_back.items()}
        return {
            **found,
            "pieces": [*faces, *(dict(hidden[back]) for back in sorted(backs.elements()))],
        }

    def _stack(self, board: Board, pieces: list[int]) -> Any:
        """A cell's piece; or where a cell holds several, a list of them."""
        faces = list(map(self.piece, pieces))
        if self._catalog.shaped >> pieces[0] & 1 and takes_shapes(board):
            return {**faces[0], "covers": [board.cells[cell] for cell in self.covered(pieces[0])]}
        if not board.stacks:
            return faces[0]
        return faces if board.keeps_order else self._sorted(faces)

    def _sorted(self, faces: list[dict[str, Any]]) -> list[dict[str, Any]]:
        kinds = self._catalog.by_name
        return sorted(faces, key=lambda f: (kinds[f["kind"]].index, repr(f) if len(f) > 1 else "~"))

    def _somewhere(self, spot: Spot) -> dict[str, list[str]]:
        """Kinds that must be here, though the observer could not point to them."""
        if self._observer is None or not spot.secret_bit or not self._schema.hides_pieces:
            return {}
        size, here = self._catalog.size, spot.secret_bit
        guesses = self._storage.guesses.of(self._block)[self._observer * size :][:size].tolist()
        certain = [slot for slot in spot.slots if guesses[slot] == here] if here in guesses else []
        return (
            {"also_known": [self._catalog.group(s).kind.name for s in certain]} if certain else {}
        )

    def variables(self) -> dict[str, Any]:
        found = {
            variable.label(instance): self._value(variable, instance)
            for variable in self._schema.rules.stored_variables
            if not variable.internal
            for instance in range(variable.instances)
        }
        if out := self._storage.eliminated.of(self._block)[0]:
            found["eliminated players"] = [f"p{seat + 1}" for seat in members_of(out)]
        return found

    def _value(self, variable: Variable, instance: int) -> Any:
        field, rules = self._storage.variables[variable], self._schema.rules
        cells = rules.board_of(variable).cells if variable.type in ("cell", "cells") else []
        if cells and (board := rules.board_of(variable)).varies:
            spots = self._schema.spots_of(rules.containers[board.name])
            spot = spots[variable.owner(instance) or 0 if board.per_player else 0]
            cells = [self.cell(spot, cell).cell_name for cell in range(len(cells))]
        if self._observer is not None and (knowers := self._storage.knowers.get(variable)):
            if not knowers.of(self._block)[instance] >> self._observer & 1:
                return HIDDEN
        if variable.type == "cells":
            return [cells[cell] for cell in members_of(self._set(field, instance, len(cells)))]
        n = field.of(self._block)[instance]
        if variable.type in ("number", "truth"):
            return n if variable.type == "number" else bool(n)
        if n < 0:
            return None
        if variable.type == "piece":
            return self.piece(n)
        words = {"player": SEAT_LABELS, "cell": cells}.get(variable.type, self._schema.words)
        return words[n]
