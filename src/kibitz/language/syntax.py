"""The tree of an expression or a one-line step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from fractions import Fraction
from functools import cached_property

from kibitz.errors import RulesError, Span
from kibitz.language.nodes import Text


@dataclass(frozen=True, eq=False)
class Expr:
    source: Text
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.source.at(self.start)

    @property
    def text(self) -> str:
        return " ".join(self.source.value[self.start : self.end].split())

    def error(self, message: str) -> RulesError:
        return RulesError(message, self.span)

    def children(self) -> Iterator[Expr]:
        for field in fields(self)[3:]:
            value = getattr(self, field.name)
            for child in value if isinstance(value, tuple) else (value,):
                if isinstance(child, Expr):
                    yield child

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that it mentions, functions and properties aside."""
        if isinstance(self, Name):
            return frozenset({self.name})
        return frozenset().union(*(child.names for child in self.children()))

    @cached_property
    def outer_names(self) -> frozenset[str]:
        """Those of its names that may come from outside: a `where` has an `it` of its own."""
        if isinstance(self, Where):
            return self.collection.outer_names | (self.condition.outer_names - {"it"})
        inner = [child.outer_names for child in self.children()]
        return frozenset().union(*inner) if inner else self.names


@dataclass(frozen=True, eq=False)
class Name(Expr):
    name: str


@dataclass(frozen=True, eq=False)
class Numeral(Expr):
    value: Fraction


@dataclass(frozen=True, eq=False)
class Quoted(Expr):
    value: str


@dataclass(frozen=True, eq=False)
class Listed(Expr):
    items: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Amounts(Expr):
    """`2 wood 1 stone`"""

    counts: tuple[Expr, ...]
    goods: tuple[Expr, ...]

    def stray_word(self) -> RulesError:
        """The error for where no goods were meant."""
        hint = "is an operator or a comma missing, or does a name with spaces need quotes?"
        return self.goods[0].error(f'"{self.goods[0].text}" does not fit here; {hint}')


@dataclass(frozen=True, eq=False)
class Unary(Expr):
    op: str
    operand: Expr


@dataclass(frozen=True, eq=False)
class Binary(Expr):
    left: Expr
    op: str
    right: Expr


@dataclass(frozen=True, eq=False)
class Conditional(Expr):
    yes: Expr
    condition: Expr
    no: Expr


@dataclass(frozen=True, eq=False)
class Attribute(Expr):
    subject: Expr
    name: str

    def error(self, message: str) -> RulesError:
        return RulesError(message, self.source.at(self.end - len(self.name)))


@dataclass(frozen=True, eq=False)
class Index(Expr):
    subject: Expr
    indexes: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Call(Expr):
    name: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class CallFor(Expr):
    """`opponent.has(3)`: a definition, worked out for a player or for each of several."""

    subject: Expr
    call: Call


@dataclass(frozen=True, eq=False)
class Where(Expr):
    collection: Expr
    condition: Expr
    is_in_loop: bool = False  # written without brackets after a generator's `for x in`

    @cached_property
    def as_generator(self) -> Generator:
        """The same filter as a generator: `it for it in collection if condition`."""
        at = self.source, self.start, self.end
        item = Name(*at, "it")
        return Generator(*at, item, (Clause(*at, item, self.collection, self.condition),))


@dataclass(frozen=True, eq=False)
class Clause(Expr):
    """One loop of a generator: `for name in collection if condition`."""

    name: Name
    collection: Expr
    condition: Expr | None


@dataclass(frozen=True, eq=False)
class Generator(Expr):
    element: Expr
    clauses: tuple[Clause, ...]


@dataclass(frozen=True, eq=False)
class Match(Expr):
    subject: Expr
    labels: tuple[Quoted, ...]
    results: tuple[Expr, ...]
    otherwise: Expr | None


@dataclass(frozen=True, eq=False)
class Statement(Expr):
    """A one-line step, which does something and so has no value."""


@dataclass(frozen=True, eq=False)
class Assign(Statement):
    target: Expr
    op: str
    value: Expr


@dataclass(frozen=True, eq=False)
class Let(Statement):
    name: Name
    value: Expr
    can_change: bool = False  # `var`


@dataclass(frozen=True, eq=False)
class Return(Statement):
    value: Expr


@dataclass(frozen=True, eq=False)
class IfStep(Statement):
    condition: Expr
    body: Expr


@dataclass(frozen=True, eq=False)
class Sequence(Statement):
    steps: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class ChoicePhrase:
    """The short form of `choose`: `2 to 5 taken from market where ..., if possible`."""

    name: Name
    sources: tuple[Expr, ...]
    condition: Expr | None = None
    if_possible: bool = False
    amount: tuple[Expr | None, Expr | None] | None = None  # least and most; None for one thing
    likeness: str = ""  # "different" or "alike"
    pattern: Name | None = None
    in_secret: bool = False


def name_at(name: str, span: Span) -> Name:
    """A name that nobody wrote, whose mistakes are reported at this spot."""
    return Name(Text(name, span, locate=lambda _: span), 0, len(name), name)


def within(part: object) -> Iterator[Expr]:
    """Every expression in some steps, or in anything else that holds them, outermost first."""
    inner: Iterable[object] = ()
    if isinstance(part, Expr):
        yield part
        inner = part.children()
    elif isinstance(part, Mapping):
        inner = part.values()
    elif isinstance(part, tuple | list):
        inner = part
    elif is_dataclass(part) and not isinstance(part, Text):
        inner = (getattr(part, each.name) for each in fields(part) if each.repr)
    for each in inner:
        yield from within(each)
