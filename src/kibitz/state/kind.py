"""What every kind of state is asked. A new one needs only to answer, and be added to the model."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.ir import Num
from kibitz.schema.storage import Field

if TYPE_CHECKING:
    from kibitz.state.features import FeatureWriter
    from kibitz.state.redeal import Redeal

Visitor = Callable[[ir.Array, Num, Num], None]
Locate = Callable[[ir.Array], Field]


class StateKind:
    """One kind of state.

    Its constructor lays out its arrays, and each method writes code or none.
    """

    def references(self) -> Iterable[References]:
        """Where it keeps pieces, which a sample has to keep pointing at the right ones."""
        return ()

    def tell_apart(self, piece: Num, key: Num) -> Num:
        """The key, with whatever it knows that sets this piece apart from others of its kind."""
        return key

    def forget(self, observer: Num, random: Callable[[], Num]) -> None:
        """In a sample, draw anew what the observer cannot know of it, other than pieces."""

    def renumber(self, redeal: Redeal) -> None:
        """In a sample, follow the pieces to their new numbers."""

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        """Add all that the observer can see of it, whichever copy of a kind is which."""

    def features(self, writer: FeatureWriter) -> None:
        """Write what the writer's seat knows of it."""

    def fields(self, locate: Locate) -> dict[str, Any]:
        """Its part of the `Storage` that the runtime reads a block by."""
        return {}


@dataclass(frozen=True)
class References:
    """Rows of kept pieces: one for a variable or a question, and one for each call under way."""

    points: ir.Array | None  # by row, the number of the question or the call; 0 if there is none
    pieces: ir.Array
    sets: ir.Array
    # By point, then each piece and each set: whether all know its kind. If so, a sample keeps
    # the kind and draws its place; if not, it keeps the place and draws the kind.
    identified: ir.Table
    # Likewise, what each can hold, since the flow was compiled for nothing else. None if all can
    # hold any hidden piece.
    possible: ir.BitsTable | None

    def each(
        self, words: int, single: Visitor, several: Visitor, about: Callable[[Num], Num]
    ) -> None:
        """Visit each reference: its array, its slot, and `about` its entry in the tables."""
        rows = self.points.length if self.points else 1
        singles, sets = self.pieces.length // rows, self.sets.length // rows // max(1, words)
        with ir.count(rows) as row, ir.when(self.points[row] > 0 if self.points else 1):
            entries = self.points[row] * (singles + sets) if self.points else 0
            with ir.count(singles) as slot, ir.when(self.pieces[row * singles + slot] >= 0):
                single(self.pieces, row * singles + slot, about(entries + slot))
            with ir.count(sets) as slot:
                several(self.sets, (row * sets + slot) * words, about(entries + singles + slot))
