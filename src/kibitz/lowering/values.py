"""What an expression stands for while it is being lowered: its type, bounds and registers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import ClassVar

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.model import Indexed, Step, Variable
from kibitz.semantics.types import NOUNS, Sort
from kibitz.state.boards import BoardState, Stretch

THOUSAND = 1000


@dataclass(eq=False)
class Secret:
    """One look into a hidden container, or at a secret variable."""

    container: str
    seer: Num | None  # the seat that sees it anyway
    announced: bool = False  # some of the container was shown, so the rules may speak of it
    named: bool = False  # the pieces were named, so only where they are is secret
    # Since when every path to here has revealed it, counted in the stops lowered before that.
    revealed_at: float = math.inf
    was_revealed: tuple[tuple[float, float], ...] = ()  # from and until, on ended branches
    is_doubtful: bool = False  # some path to here has shown it, but not every one
    among: int | None = None  # in the box, which hides only some pieces: those
    blind: Num | None = None  # where all others see it: the seat that does not
    is_value: bool = False  # of a secret variable
    boxed: bool = False  # the pieces leave the game unseen, so the rules may speak of them

    @property
    def revealed(self) -> bool:
        return self.revealed_at < math.inf

    def is_revealed_at(self, stop: float) -> bool:
        """Whether it is revealed at a question that stands there among the stops."""
        return self.revealed_at < stop or any(a < stop <= b for a, b in self.was_revealed)


@dataclass(eq=False)
class Claim:
    """What one choice has picked. See `claims`."""

    step: Step
    bounds: Bounds  # that it was picked from
    sources: tuple[Place | None, ...]
    taken: Bits  # the pieces that rivals have moved since
    values: list[Value] = field(default_factory=list)  # that stand for all of it
    rivals: list[Claim] = field(default_factory=list)  # choices that may have the same piece
    avoids: list[Claim] = field(default_factory=list)  # those that its own conditions rule out
    is_single: bool = True
    # Of one that stands, in a routine, for claims of its callers: their pieces, and the routines'
    # stand-ins that it has been passed to in turn.
    held: Bits | None = None
    passed_to: list[Claim] = field(default_factory=list)
    is_contested: bool = False  # by a choice on the other side of a call
    is_moved: bool = False
    is_surely_moved: bool = False  # by a step in the same list as the choice, and so in no branch
    scope: object = None  # of that list
    is_stored: bool = False
    is_tracked: bool = False


@dataclass(frozen=True)
class Bounds:
    """What is known of some pieces before the game starts."""

    possible: int
    origins: frozenset[int]  # the places that they were found in
    secrets: tuple[Secret, ...] = ()
    together: bool = False  # in just one of those
    claims: tuple[Claim, ...] = ()  # the choices that picked them
    one_cell: bool = False  # all were on one cell of a board

    def __or__(self, other: Bounds) -> Bounds:
        secrets = tuple(dict.fromkeys(self.secrets + other.secrets))
        claims = tuple(dict.fromkeys(self.claims + other.claims))
        possible, origins = self.possible | other.possible, self.origins | other.origins
        return Bounds(possible, origins, secrets, claims=claims)

    @property
    def named(self) -> bool:
        return any(secret.named for secret in self.secrets)

    @property
    def shown(self) -> bool:
        """Whether the rules have shown everyone whatever was hidden of them."""
        return all(secret.revealed or secret.announced for secret in self.secrets)

    def only(self, mask: int) -> Bounds:
        secrets = tuple(s for s in self.secrets if s.among is None or s.among & mask)
        return replace(self, possible=self.possible & mask, secrets=secrets)

    def tested_for(self, mask: int) -> Bounds:
        """The bounds with only the secrets that would show in telling these from the rest."""
        split = (s for s in self.secrets if s.among is None or s.among & mask not in (0, s.among))
        return replace(self, secrets=tuple(split))


@dataclass(frozen=True, eq=False)
class Value:
    sort: ClassVar[Sort] = Sort(0)

    @property
    def noun(self) -> str:
        return NOUNS.get(self.sort, "a value")


@dataclass(frozen=True, eq=False)
class Scalar(Value):
    n: Num


@dataclass(frozen=True, eq=False)
class Number(Scalar):
    """A number and its bounds. A decimal is held in thousandths, and so are its bounds."""

    sort = Sort.WHOLE
    low: int
    high: int
    decimal: bool = False

    @staticmethod
    def of(value: Fraction | int) -> Number:
        decimal = value.denominator != 1
        n = int(value * THOUSAND if decimal else value)
        return Number(n, n, n, decimal)


@dataclass(frozen=True, eq=False)
class Truth(Scalar):
    sort = Sort.TRUTH


@dataclass(frozen=True, eq=False)
class Thing(Scalar):
    """Something that has a number from 0; -1 is `none`."""

    optional: bool = field(default=False, kw_only=True)

    def entry_in(self, table: ir.Array | ir.Table | Stretch, otherwise: int) -> Num:
        """Its entry in a table by number, or `otherwise` if it is none."""
        if not self.optional:
            return table[self.n]
        return ir.select(self.n >= 0, table[ir.maximum(self.n, 0)], otherwise)


@dataclass(frozen=True, eq=False)
class Nothing(Thing):
    sort = Sort.NONE


NONE = Nothing(-1, optional=True)


@dataclass(frozen=True, eq=False)
class Player(Thing):
    sort = Sort.PLAYER
    backwards: Num = 0  # whether it was reached by `previous`


@dataclass(frozen=True, eq=False)
class Cell(Thing):
    sort = Sort.CELL
    board: BoardState


@dataclass(frozen=True, eq=False)
class Lane(Thing):
    sort = Sort.LANE
    board: BoardState
    which: str


@dataclass(frozen=True, eq=False)
class Piece(Thing):
    sort = Sort.PIECE
    bounds: Bounds
    by_position: bool = False  # found without looking at faces, as the top of a pile is


@dataclass(frozen=True, eq=False)
class Word(Thing):
    sort = Sort.WORD
    options: tuple[int, ...]
    about: Piece | None = None  # the piece whose kind or state this is
    column: str = ""  # the property that it was read from
    amount: Num | None = None  # of a good that was named: how many the acting player had then


@dataclass(frozen=True, eq=False)
class Place(Thing):
    sort = Sort.PLACE
    ids: tuple[int, ...]
    owner: Num | None = None


@dataclass(frozen=True, eq=False)
class Effect(Value):
    sort = Sort.EFFECT
    name: str
    kind: Word


@dataclass(frozen=True, eq=False)
class Group(Value):
    bits: Bits


@dataclass(frozen=True, eq=False)
class Pieces(Group):
    sort = Sort.PIECES
    bounds: Bounds
    least: int = 0
    all_of: Place | None = None  # where they are all that this holds of `bounds.possible`
    whole: bool = False  # and nothing has been left out
    parts: tuple[Pieces, ...] = ()  # where they were added together


@dataclass(frozen=True, eq=False)
class Cells(Group):
    sort = Sort.CELLS
    board: BoardState


@dataclass(frozen=True, eq=False)
class Players(Group):
    sort = Sort.PLAYERS


@dataclass(frozen=True, eq=False)
class Lanes(Group):
    sort = Sort.LANES
    board: BoardState
    which: str


@dataclass(frozen=True, eq=False)
class Column(Value):
    """One property of several pieces. Where one value is needed, it is the first piece's."""

    sort = Sort.COLUMN
    pieces: Pieces
    attribute: syntax.Attribute
    checksum: Num | None = None  # of a state's values when they were given a name


@dataclass(frozen=True, eq=False)
class Family(Value):
    """A container or a variable that still lacks some of its indexes."""

    sort = Sort.FAMILY
    declared: Indexed
    indexes: tuple[Num | None, ...]


@dataclass(frozen=True, eq=False)
class ListValue(Value):
    sort = Sort.LIST
    items: tuple[Value, ...]
    length: Num | None = None  # where only so many count. The rest repeat the last that does


@dataclass(frozen=True, eq=False)
class Range(Value):
    sort = Sort.RANGE
    first: Number
    last: Number


@dataclass(frozen=True, eq=False)
class Dice(Scalar):
    """Rolled dice: the faces, packed from the lowest bits up and ended by a 0."""

    sort = Sort.DICE
    sides: int
    most: int


@dataclass(frozen=True, eq=False)
class Stream(Value):
    """A generator, which is lowered where it is used."""

    sort = Sort.STREAM
    generator: syntax.Generator
    source: Value  # of its first clause
    scope: Mapping[str, Value]
    me: Player | None


@dataclass(frozen=True, eq=False)
class Bundle(Value):
    sort = Sort.BUNDLE
    counts: tuple[Number, ...]  # one for each of the game's goods


@dataclass(frozen=True, eq=False)
class Mutable(Value):
    """What a `var` name stands for: registers that later steps assign to."""

    held: Value
    empty_at: Step | None = None  # the step that began it, if with no cells and so on no board


@dataclass(frozen=True, eq=False)
class SecretName(Value):
    """What a choice `in secret` names: one seat's instance of a secret variable."""

    variable: Variable
    seat: Num
    like: Scalar  # its type and bounds


@dataclass(frozen=True, eq=False)
class Poison(Value):
    """The value of a name whose own step had a mistake."""


def same(a: Num | None, b: Num | None) -> bool:
    """Whether two numbers are known to be equal before the game starts."""
    return a == b if isinstance(a, int) and isinstance(b, int) else a is b and a is not None
