"""What an expression stands for while it is being lowered: its type, bounds and registers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import ClassVar

from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.model import Indexed, Step

THOUSAND = 1000


@dataclass(eq=False)
class Secret:
    """One look into a hidden container."""

    container: str
    seer: Num | None  # the seat that sees it anyway
    announced: bool = False  # some of the container was shown, so the rules may speak of it
    named: bool = False  # the pieces were named, so only where they are is secret
    revealed_at: float = math.inf  # counted in the stops that were lowered before it
    among: int | None = None  # in the box, which hides only some pieces: those
    boxed: bool = False  # the pieces leave the game unseen, so the rules may speak of them

    @property
    def revealed(self) -> bool:
        return self.revealed_at < math.inf

    def reveal(self, now: int) -> None:
        self.revealed_at = min(self.revealed_at, now)


@dataclass(eq=False)
class Claim:
    """What one choice has picked. See `claims`."""

    step: Step
    stock: Stock  # that it was picked from
    sources: tuple[Place | None, ...]
    taken: Bits  # the pieces that rivals have moved since
    values: list[Value] = field(default_factory=list)  # that stand for all of it
    rivals: list[Claim] = field(default_factory=list)  # choices that may have the same piece
    avoids: list[Claim] = field(default_factory=list)  # those that its own conditions rule out
    is_single: bool = True
    is_moved: bool = False
    is_stored: bool = False
    is_tracked: bool = False


@dataclass(frozen=True)
class Stock:
    """What is known of some pieces before the game starts."""

    possible: int
    origins: frozenset[int]  # the places that they were found in
    secrets: tuple[Secret, ...] = ()
    together: bool = False  # in just one of those
    claims: tuple[Claim, ...] = ()  # the choices that picked them

    def __or__(self, other: Stock) -> Stock:
        secrets = tuple(dict.fromkeys(self.secrets + other.secrets))
        claims = tuple(dict.fromkeys(self.claims + other.claims))
        possible, origins = self.possible | other.possible, self.origins | other.origins
        return Stock(possible, origins, secrets, claims=claims)

    @property
    def named(self) -> bool:
        return any(secret.named for secret in self.secrets)

    @property
    def shown(self) -> bool:
        """Whether the rules have shown everyone whatever was hidden of them."""
        return all(secret.revealed or secret.announced for secret in self.secrets)

    def only(self, mask: int) -> Stock:
        secrets = tuple(s for s in self.secrets if s.among is None or s.among & mask)
        return replace(self, possible=self.possible & mask, secrets=secrets)

    def tested_for(self, mask: int) -> Stock:
        """With only the secrets that would show in telling these pieces from the rest."""
        split = (s for s in self.secrets if s.among is None or s.among & mask not in (0, s.among))
        return replace(self, secrets=tuple(split))


@dataclass(frozen=True, eq=False)
class Value:
    noun: ClassVar[str] = "a value"


@dataclass(frozen=True, eq=False)
class Scalar(Value):
    n: Num


@dataclass(frozen=True, eq=False)
class Number(Scalar):
    """A decimal is held in thousandths, and so are its bounds."""

    noun = "a number"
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
    noun = "true or false"


@dataclass(frozen=True, eq=False)
class Thing(Scalar):
    """Something that has a number from 0; -1 is `none`."""

    optional: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, eq=False)
class Nothing(Thing):
    noun = "none"


NONE = Nothing(-1, optional=True)


@dataclass(frozen=True, eq=False)
class Player(Thing):
    noun = "a player"
    backwards: Num = 0  # whether it was reached by `previous`


@dataclass(frozen=True, eq=False)
class Cell(Thing):
    noun = "a cell"


@dataclass(frozen=True, eq=False)
class Lane(Thing):
    noun = "a row or column"
    which: str


@dataclass(frozen=True, eq=False)
class Piece(Thing):
    noun = "a piece"
    stock: Stock
    by_position: bool = False  # found without looking at faces, as the top of a pile is


@dataclass(frozen=True, eq=False)
class Word(Thing):
    noun = "a word"
    options: tuple[int, ...]
    about: Piece | None = None  # the piece whose kind or state this is
    column: str = ""  # the property that it was read from


@dataclass(frozen=True, eq=False)
class Place(Thing):
    noun = "a container"
    ids: tuple[int, ...]
    owner: Num | None = None


@dataclass(frozen=True, eq=False)
class Effect(Value):
    noun = "an effect"
    name: str
    kind: Word


@dataclass(frozen=True, eq=False)
class Group(Value):
    bits: Bits


@dataclass(frozen=True, eq=False)
class Pieces(Group):
    noun = "several pieces"
    stock: Stock
    least: int = 0
    all_of: Place | None = None  # where they are all that this holds of `stock.possible`
    whole: bool = False  # and nothing has been left out
    parts: tuple[Pieces, ...] = ()  # where they were added together


@dataclass(frozen=True, eq=False)
class Cells(Group):
    noun = "several cells"


@dataclass(frozen=True, eq=False)
class Players(Group):
    noun = "several players"


@dataclass(frozen=True, eq=False)
class Lanes(Group):
    noun = "rows or columns"
    which: str


@dataclass(frozen=True, eq=False)
class Column(Value):
    """One property of several pieces. Where one value is needed, it is the first piece's."""

    noun = "a property of several pieces"
    pieces: Pieces
    attribute: syntax.Attribute
    checksum: Num | None = None  # of a state's values when they were given a name


@dataclass(frozen=True, eq=False)
class Family(Value):
    """A container or a variable that still lacks some of its indexes."""

    noun = "several things that need an index"
    declared: Indexed
    indexes: tuple[Num | None, ...]


@dataclass(frozen=True, eq=False)
class Listed(Value):
    noun = "a list"
    items: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Range(Value):
    noun = "a range of numbers"
    first: Number
    last: Number


@dataclass(frozen=True, eq=False)
class Dice(Scalar):
    """The faces, packed from the lowest bits up and ended by a 0."""

    noun = "dice"
    sides: int
    most: int


@dataclass(frozen=True, eq=False)
class Stream(Value):
    """A generator, which is lowered where it is used."""

    noun = "several values"
    generator: syntax.Generator
    source: Value  # of its first clause
    scope: Mapping[str, Value]
    me: Player | None


@dataclass(frozen=True, eq=False)
class Poison(Value):
    """The value of a name whose own step had a mistake."""


def same(a: Num | None, b: Num | None) -> bool:
    """Whether two numbers are known to be equal before the game starts."""
    return a == b if isinstance(a, int) and isinstance(b, int) else a is b and a is not None
