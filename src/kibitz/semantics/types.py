"""The types of values, and what each place in the rules accepts.

A type lists every sort that a value may be. A mistake is reported only where none of them fits,
so code whose inputs are unknown can be checked too.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Flag, auto

from kibitz.language.model import Axis, Container, Holding, Indexed, Step, Variable


class Sort(Flag):
    WHOLE = auto()
    DECIMAL = auto()
    TRUTH = auto()
    WORD = auto()
    PLAYER = auto()
    CELL = auto()
    LANE = auto()
    PIECE = auto()
    PLACE = auto()
    EFFECT = auto()
    PIECES = auto()
    CELLS = auto()
    PLAYERS = auto()
    LANES = auto()
    COLUMN = auto()  # one property of several pieces
    FAMILY = auto()  # a container or a variable that lacks an index
    LIST = auto()
    RANGE = auto()
    DICE = auto()
    STREAM = auto()  # a generator
    BUNDLE = auto()
    NONE = auto()

    NUMBER = WHOLE | DECIMAL
    THING = NONE | WORD | PLAYER | CELL | LANE | PIECE | PLACE  # each may be none
    SET = PIECES | CELLS | PLAYERS | LANES
    SERIES = COLUMN | FAMILY | LIST | STREAM  # each has items of some other type
    OF_PIECES = PIECE | PIECES | PLACE | FAMILY


NOUNS = {
    **dict.fromkeys((Sort.WHOLE, Sort.DECIMAL), "a number"),
    Sort.TRUTH: "true or false",
    Sort.WORD: "a word",
    Sort.PLAYER: "a player",
    Sort.CELL: "a cell",
    Sort.LANE: "a row or column",
    Sort.PIECE: "a piece",
    Sort.PLACE: "a container",
    Sort.EFFECT: "an effect",
    Sort.PIECES: "several pieces",
    Sort.CELLS: "several cells",
    Sort.PLAYERS: "several players",
    Sort.LANES: "rows or columns",
    Sort.COLUMN: "a property of several pieces",
    Sort.FAMILY: "several things that need an index",
    Sort.LIST: "a list",
    Sort.RANGE: "a range of numbers",
    Sort.DICE: "dice",
    Sort.STREAM: "several values",
    Sort.BUNDLE: "some goods",
    Sort.NONE: "none",
}
_NAMED = Sort.OF_PIECES | Sort.EFFECT | Sort.WORD


@dataclass(frozen=True)
class Type:
    sort: Sort
    item: Type | None = None  # of a series; None if it is unknown
    # The containers that it is or was found in, the effects that it is, or a word's column.
    names: frozenset[str] | None = None
    declared: Indexed | None = None  # the container or variable that it names
    missing: tuple[Axis, ...] = ()  # the indexes that this still needs
    local: Step | None = None  # the `var` step that gave it its name

    def may_be(self, sort: Sort) -> bool:
        return bool(self.sort & sort)

    def must_be(self, sort: Sort) -> bool:
        return self.sort in sort

    @property
    def noun(self) -> str:
        return NOUNS[next(iter(self.sort))]

    @property
    def single(self) -> Type:
        """The type where one value is needed: a property of several pieces is the first piece's."""
        if not self.may_be(Sort.COLUMN):
            return self
        item, others = self.item or ANY, self.sort & ~Sort.COLUMN
        return item | Type(others, self.item, self.names) if others else item

    def __or__(self, other: Type) -> Type:
        if self == other:
            return self
        series = [each.item for each in (self, other) if each.may_be(Sort.SERIES)]
        named = [each.names for each in (self, other) if each.may_be(_NAMED)]
        item = union(filter(None, series)) if series and None not in series else None
        names = None if None in named else frozenset().union(*filter(None, named))
        return Type(self.sort | other.sort, item, names)


def union(types: Iterable[Type]) -> Type:
    """The type that may be any of these; of no types, anything."""
    found = list(types)
    return functools.reduce(operator.or_, found) if found else ANY


ANY = Type(~Sort(0))
WHOLE, DECIMAL, TRUTH, WORD, NONE = map(
    Type, (Sort.WHOLE, Sort.DECIMAL, Sort.TRUTH, Sort.WORD, Sort.NONE)
)
PLAYER, CELL, PIECE, PLACE = map(Type, (Sort.PLAYER, Sort.CELL, Sort.PIECE, Sort.PLACE))
PLAYERS, CELLS, PIECES, LANES = map(Type, (Sort.PLAYERS, Sort.CELLS, Sort.PIECES, Sort.LANES))
WORDS, BUNDLE = Type(Sort.LIST, WORD), Type(Sort.BUNDLE)
A_BOARD = Type(Sort.PLACE | Sort.CELLS)
GOOD = Type(Sort.WORD | Sort.WHOLE)  # where a number is needed, it is how many the player has
SIDE = Type(Sort.WORD | Sort.PLAYERS)

_OF_VARIABLES = {
    **{"number": WHOLE, "truth": TRUTH, "word": WORD, "player": PLAYER},
    **{"cell": CELL, "cells": CELLS, "piece": PIECE},
}


def of_declared(declared: Indexed, missing: tuple[Axis, ...] = ()) -> Type:
    """The type of a container or a variable, with these of its indexes still to come."""
    if isinstance(declared, Variable):
        each = _OF_VARIABLES[declared.type]
    else:
        assert isinstance(declared, Container)
        each = Type(Sort.PLACE, names=frozenset({declared.name}))
    if isinstance(declared, Holding) and declared.axes[-1] in missing:
        each = Type(Sort.BUNDLE, None, None, declared, missing)
        return each if len(missing) == 1 else Type(Sort.FAMILY, BUNDLE, None, declared, missing)
    if missing:
        # Pieces can be moved to groups, of which they then make a new one.
        is_groups = getattr(declared, "type", "") == "groups" and missing == declared.axes[-1:]
        sort = Sort.FAMILY | Sort.PLACE if is_groups else Sort.FAMILY
        return Type(sort, each, each.names, declared, missing)
    return Type(each.sort, None, each.names, declared)


def of_numbers(types: Iterable[Type]) -> Type:
    """What arithmetic on these gives: decimals if any has them."""
    sorts = [each.single.sort for each in types]
    may_be_whole = all(sort != Sort.DECIMAL for sort in sorts)
    if not any(sort & Sort.DECIMAL for sort in sorts):
        return WHOLE
    return Type(Sort.NUMBER) if may_be_whole else DECIMAL


@dataclass(frozen=True)
class Want:
    """What a place in the rules accepts."""

    sort: Sort
    noun: str


ANYTHING = Want(ANY.sort, "a value")
A_NUMBER = Want(Sort.NUMBER | Sort.TRUTH, "a number")
A_WHOLE_NUMBER = Want(Sort.WHOLE | Sort.TRUTH, "a number")
A_TRUTH = Want(Sort.TRUTH | Sort.THING | Sort.SET | Sort.EFFECT | Sort.BUNDLE, "true or false")
A_BUNDLE = Want(Sort.BUNDLE | Sort.WORD | Sort.NONE | Sort.LIST, "an amount of goods")
A_WORD = Want(Sort.WORD | Sort.NONE | Sort.WHOLE, "a word")
A_PLAYER = Want(Sort.PLAYER, "a player")
A_PIECE = Want(Sort.PIECE, "a piece")
A_CELL = Want(Sort.CELL | Sort.NONE | Sort.PIECE | Sort.PIECES, "a cell")
A_PLACE = Want(Sort.PLACE, "a container")
A_PLACE_OR_CELL = Want(Sort.PLACE | Sort.CELL, "a container")
A_COLLECTION = Want(
    ~(Sort.NUMBER | Sort.TRUTH | Sort.EFFECT),
    "something to go through, such as a container or a list,",
)
SOME_PLACES = Want(Sort.PLACE | Sort.FAMILY | Sort.LIST, "a container")
SOME_PLAYERS = Want(
    Sort.PLAYER | Sort.PLAYERS | Sort.NONE | Sort.LIST | Sort.STREAM, "a player or several"
)
SOME_PIECES = Want(
    A_COLLECTION.sort
    & ~(Sort.PLAYER | Sort.PLAYERS | Sort.RANGE | Sort.DICE | Sort.LANES | Sort.BUNDLE),
    "a piece or several",
)
SOME_CELLS = Want(SOME_PIECES.sort | Sort.LANES, "a cell or several")


def want_of(variable: Variable) -> Want:
    """What can be stored in a variable."""
    if isinstance(variable, Holding):
        return Want(A_BUNDLE.sort | Sort.WHOLE, A_BUNDLE.noun)
    wants = {"number": A_WHOLE_NUMBER, "truth": A_TRUTH, "word": A_WORD, "cell": A_CELL}
    one = _OF_VARIABLES[variable.type]
    return {**wants, "cells": SOME_CELLS}.get(variable.type) or Want(one.sort | Sort.NONE, one.noun)
