"""What expressions give.

Whole numbers are `int`, those with decimals `Fraction`, truths `bool`, words `str`, lists `tuple`,
ranges `range`, and `none` is `None`. The rest is here.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction


class RuleError(Exception):
    """A rule failed in play. `where` is the step or expression at fault, if just one is."""

    def __init__(self, message, where):
        super().__init__(message)
        self.span = where and where.span


@dataclass(frozen=True, order=True)
class Player:
    n: int
    backwards: bool = field(default=False, compare=False)  # it was reached by `previous`


NOBODY = Player(-1)


@dataclass(frozen=True, order=True)
class Cell:
    n: int
    board: str
    shape: object = field(compare=False, repr=False)
    seat: int = field(default=0, compare=False)  # whose board it is on, if each player has one

    @staticmethod
    def on(shape, n, seat=0):
        return Cell(n, shape.name, shape, seat * shape.per_player)

    def beside(self, n):
        return Cell.on(self.shape, n, self.seat)

    @property
    def name(self):
        return self.shape.cells[self.n]


@dataclass(frozen=True, order=True)
class Lane:
    n: int
    which: str  # "rows" or "columns"
    place: object = field(compare=False)  # its board


@dataclass(frozen=True, order=True)
class Piece:
    n: int
    # It was found on the board, so a choice names it by its cell.
    by_cell: bool = field(default=False, compare=False)
    # If it was found in hiding: who may read its face without ending their move.
    seen_by: Player | None = field(default=None, compare=False)
    claims: tuple = field(default=(), compare=False)  # of the choices that picked it


@dataclass(frozen=True, order=True)
class Place:
    """One container. The box is number 0, and the rest follow as they were written."""

    n: int
    holder: Player | None = field(default=None, compare=False)


BOX = Place(0)


@dataclass(frozen=True)
class Group:
    """A set of pieces, cells, players or lanes. An empty one may not know its `sort`."""

    sort: type | None
    members: tuple
    parts: tuple = field(default=(), compare=False)  # the sets that `+` joined

    @staticmethod
    def of(sort, members):
        return Group(sort, tuple(sorted({each for each in members if each is not None})))

    def __iter__(self):
        return iter(self.members)

    def __len__(self):
        return len(self.members)


@dataclass(frozen=True)
class Family:
    """A container or a variable that is kept `per` something, with None for a missing index."""

    declared: object
    indexes: tuple


@dataclass(frozen=True)
class Column:
    """A property of several pieces, and what it is for `none`."""

    values: tuple
    blank: object
    read_again: Callable | None = None


@dataclass(frozen=True)
class Stream:
    """What a generator gives. It is worked out only as far as it is read."""

    make: Callable


@dataclass(frozen=True)
class Effect:
    steps: tuple | None  # None if this kind has no such effect
    bearer: Piece | None


class Dice(tuple):
    """The faces of a roll."""


class KindOf(str):
    """A word that was read from a piece, which is `this` in that word's effects."""

    piece: Piece

    @staticmethod
    def read(word, piece):
        found = KindOf(word)
        found.piece = piece
        return found


class Good(str):
    """A good's name. Where a number is needed, it is how many the acting player had."""

    amount: int

    @staticmethod
    def counted(word, amount):
        found = Good(word)
        found.amount = amount
        return found


class Bundle(dict):
    """How many of each of the game's goods."""

    def __bool__(self):
        return any(self.values())


@dataclass(frozen=True)
class Local:
    """A name from `var`. The world has its value, so that look-ahead changes only a copy."""

    n: int


def is_number(value):
    return isinstance(value, int | Fraction)


def alike(items):
    """Values that stand in for one another take one type: decimals spread, and so do words."""
    if any(isinstance(item, str) and not isinstance(item, Good) for item in items):
        return [str(item) if is_number(item) else item for item in items]
    if any(isinstance(item, Fraction) for item in items):
        return [Fraction(item or 0) for item in items]
    return list(items)
