"""What is in the box: the components, their kinds, and a number for every piece."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from kibitz.errors import Problem, RulesError, Span, suggest_or_list
from kibitz.language import cell_errors, cell_text, forms
from kibitz.language.cell_text import NUMERAL
from kibitz.language.column_words import ColumnWords
from kibitz.language.model import Ability, Steps, Variable
from kibitz.language.nodes import Text
from kibitz.language.syntax import Expr, Name
from kibitz.language.tables.card_table import ParsedTable
from kibitz.language.tiles import Face
from kibitz.language.usage import WordUsage


@dataclass(eq=False)
class Component:
    name: str
    span: Span
    owned: bool  # every player has a set
    back: str  # the property that a face-down piece shows
    state: dict[str, Variable] = field(default_factory=dict)
    effects: tuple[str, ...] = ()  # the properties that hold steps, whether or not any does
    table: ParsedTable | None = None
    abilities: tuple[str, ...] = ()  # the effects whose cells may also hold abilities
    formulas: tuple[str, ...] = ()  # the properties that hold expressions
    active_in: tuple[Name, ...] = ()
    is_order_chosen: bool = False  # a holder picks which of several abilities is next
    pattern: str = ""  # for its kinds' names
    turns: bool = False
    flips: bool = False
    side_columns: tuple[str, ...] = ()  # of a tile, clockwise
    segment_column: str = ""  # which is no property


@dataclass(eq=False)
class Kind:
    name: str
    span: Span
    component: Component
    copies: int  # for each owner
    properties: dict[str, Text]
    tags: frozenset[str]
    effects: dict[str, tuple[Text, Steps]]
    text: str
    index: int = 0
    mask: int = 0  # its pieces
    abilities: tuple[Ability, ...] = ()
    formulas: dict[str, Expr] = field(default_factory=dict)  # but for those that are plain numbers
    family: str = ""  # the name that it shares with other rows of its table
    shape: tuple[str, ...] = ()  # the rows of the squares that it covers, such as "##" and "#."
    face: Face | None = None  # of a tile


@dataclass(frozen=True)
class PieceGroup:
    """Pieces that nobody can tell apart. They are numbered one after another."""

    kind: Kind
    owner: int | None
    first: int

    @property
    def pieces(self) -> range:
        return range(self.first, self.first + self.kind.copies)

    @property
    def mask(self) -> int:
        return ((1 << self.kind.copies) - 1) << self.first


class Catalog:
    def __init__(self, kinds: list[Kind], players: int, usage: WordUsage) -> None:
        self.kinds = kinds
        self.usage, self.words = usage, ColumnWords(kinds, usage)
        self.categories: set[str] = set()  # the properties whose values the rules use as words
        self.as_typed: set[str] = set()  # those that they compare only with words such as X
        self.emptied: set[str] = set()  # the columns of numbers that had cells such as N/A
        # For each property that is a bundle: by kind, how many of each of the game's goods.
        self.bundles: dict[str, list[tuple[int, ...]]] = {}
        self.bad_bundles: dict[str, list[Problem]] = {}  # to be reported if a rule reads them
        self.by_name = {kind.name: kind for kind in kinds}
        self.components = {kind.component.name: kind.component for kind in kinds}
        self.tables = {name: each.table for name, each in self.components.items() if each.table}
        self.groups: list[PieceGroup] = []
        self.size = 0  # one more than the highest piece
        for component, members in itertools.groupby(kinds, lambda kind: kind.component):
            self._number(list(members), range(players) if component.owned else [None])
        self.everything = sum(kind.mask for kind in kinds)
        self.shaped = sum(kind.mask for kind in kinds if kind.shape)
        self.group_of: list[PieceGroup | None] = [None] * self.size
        for group in self.groups:
            self.group_of[group.first : group.pieces.stop] = [group] * group.kind.copies
        for index, kind in enumerate(kinds):
            kind.index = index

    def _number(self, kinds: list[Kind], owners: Iterable[int | None]) -> None:
        owners = list(owners)
        needed = sum(kind.copies for kind in kinds) * len(owners)
        # Start a new word rather than straddle two: sets of this component then take one.
        if needed <= 64 < self.size % 64 + needed:
            self.size += -self.size % 64
        for kind, owner in itertools.product(kinds, owners):
            if kind.copies:
                self.groups.append(PieceGroup(kind, owner, self.size))
                kind.mask |= self.groups[-1].mask
                self.size += kind.copies

    def kinds_in(self, mask: int) -> list[Kind]:
        return [kind for kind in self.kinds if kind.mask & mask]

    def noun(self, mask: int) -> str:
        """What to call one of these pieces without saying which."""
        components = {kind.component.name for kind in self.kinds_in(mask)}
        return components.pop().replace("_", " ") if len(components) == 1 else "piece"

    def group(self, piece: int) -> PieceGroup:
        found = self.group_of[piece]
        assert found is not None
        return found

    @cached_property
    def property_types(self) -> dict[str, str]:
        """Each property's type, "number", "truth" or "word", which all its kinds share."""
        types = {}
        for name, values in self.property_values.items():
            if all(NUMERAL.fullmatch(value) for value in values):
                types[name] = "number"
            else:
                is_truth = all(forms.truth_of(value) is not None for value in values)
                types[name] = "truth" if is_truth else "word"
        return {**types, "kind": "word", "component": "word"}

    @cached_property
    def property_values(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, dict[str, None]] = {}
        for kind in self.kinds:
            for name, value in self.properties(kind).items():
                found.setdefault(name, {})[value] = None
        return {name: tuple(values) for name, values in found.items()}

    @staticmethod
    def properties(kind: Kind) -> dict[str, str]:
        written = {name: text.value for name, text in kind.properties.items()}
        return {**written, "kind": kind.name, "component": kind.component.name}

    def add_empty_column(self, name: str) -> None:
        """Declare a column that is still blank, as 0 or false for every kind."""
        states = [state for each in self.components.values() for state in each.state]
        states += [each.segment_column for each in self.components.values()]
        if name not in (*self.property_types, *self.classes, *self.effect_names, *states):
            self.property_types[name], self.property_values[name] = "number", ()

    def keep_numbers(self, name: str) -> None:
        """Make a property a number, by taking cells such as `N/A` as empty."""
        for kind in self.kinds:
            if name in kind.properties and not NUMERAL.fullmatch(kind.properties[name].value):
                del kind.properties[name]
        self.property_values[name] = tuple(filter(NUMERAL.fullmatch, self.property_values[name]))
        self.property_types[name] = "number"
        self.emptied.add(name)

    def refuse_stray_word(self, name: str, *, wanted_as_number: bool) -> None:
        """Refuse cells such as "3 gold" that make a column of numbers into words, naming each."""
        if self.property_types.get(name) != "word" or (
            name in self.as_typed and not wanted_as_number
        ):
            return
        having = [kind for kind in self.kinds if name in kind.properties]
        strays = [kind for kind in having if not NUMERAL.fullmatch(kind.properties[name].value)]
        lists = {} if wanted_as_number else self.words.lists.get(name, {})
        cells = [kind.properties[name] for kind in strays]
        looks_numeric = any(
            text.span.cell and re.search("[0-9]", text.value) and text.value not in lists
            for text in cells
        )
        if sum((len(strays) < len(having), wanted_as_number, looks_numeric)) > 1:
            worded = [k for k in strays if not cell_text.is_nothing(k.properties[name].value)]
            raise cell_errors.not_numbers(name, _cells(name, worded or strays))

    def number(self, kind: Kind, name: str) -> Fraction:
        return Fraction(kind.properties[name].value) if name in kind.properties else Fraction(0)

    def has_decimals(self, name: str) -> bool:
        return any("." in text and Fraction(text) % 1 for text in self.property_values[name])

    def scaled_numbers(self, name: str) -> list[int]:
        """Each kind's value of a number property; in thousandths if any has decimals."""
        unit = 1000 if self.has_decimals(name) else 1
        return [int(self.number(kind, name) * unit) for kind in self.kinds]

    def every_state(self) -> list[Variable]:
        """The states of all the components. Several may have one name."""
        return [state for each in self.components.values() for state in each.state.values()]

    def has_marks(self, name: str) -> bool:
        """Whether every value of a property says yes or no."""
        return None not in cell_text.truths(self.property_values[name]).values()

    def is_flag(self, name: str) -> bool:
        """Whether a table's column has nothing but 1, 0 and blanks."""
        in_table = any(name in table.properties for table in self.tables.values())
        return in_table and {*self.property_values.get(name, "?")} <= {"0", "1"}

    def words_for_nothing(self, name: str) -> list[str]:
        """The values in a table's column that mean nothing, such as `None` and `N/A`."""
        values = self.property_values[name] if name in self.words.columns else ()
        return list(filter(cell_text.is_nothing, values))

    def false_words(self, name: str) -> list[str]:
        """The values of a property that are false when it is tested."""
        truths = cell_text.truths(self.property_values[name])
        if self.has_marks(name):
            return [text for text, truth in truths.items() if not truth]
        # Among other words, N may be north.
        worded = [text for text, truth in truths.items() if truth is False and len(text) > 1]
        return worded if name in self.words.columns else []

    def refuse_text_as_truth(self, name: str) -> None:
        """Refuse a tested column whose cells say neither yes nor no, unless it is a category.

        Text is not true just because it is there, but to have a suit or a faction is.
        """
        if name not in self.words.columns:
            return
        truths = cell_text.truths(self.property_values[name])
        unclear = [text for text, truth in truths.items() if truth is None]
        is_of_marks = {True, False} <= {t for w, t in truths.items() if not cell_text.is_nothing(w)}
        if name in self.categories and not is_of_marks:
            unclear = list(filter(cell_errors.CONDITION.search, unclear))
        if unclear:
            kinds = [kind for kind in self.kinds if self.properties(kind).get(name) in unclear]
            raise cell_errors.not_truths(name, _cells(name, kinds))

    @cached_property
    def classes(self) -> dict[str, int]:
        """The pieces that each component, kind or tag stands for."""
        found: dict[str, int] = {}
        for kind in self.kinds:
            for word in (kind.component.name, kind.name, *sorted(kind.tags)):
                found[word] = found.get(word, 0) | kind.mask
        for kind in [kind for kind in self.kinds if kind.family]:
            found[kind.family] = found.get(kind.family, 0) | kind.mask
        for spelling, tag in self.words.tag_spellings.items():
            found[spelling] = found.get(spelling, 0) | found.get(tag, 0)
        return found

    @cached_property
    def values(self) -> dict[str, int]:
        """The pieces that have each word among their properties, but for words in `classes`."""
        found: dict[str, int] = {}
        for kind in self.kinds:
            for name, text in kind.properties.items():
                is_word = self.property_types[name] == "word" and name not in self.bundles
                for word in {text.value, *self.words.parts(text.value)} if is_word else ():
                    found[word] = found.get(word, 0) | kind.mask
        return {word: pieces for word, pieces in found.items() if word not in self.classes}

    @cached_property
    def formula_names(self) -> set[str]:
        return {name for kind in self.kinds for name in kind.formulas}

    @cached_property
    def abilities(self) -> dict[str, list[tuple[Ability, int]]]:
        """By event: each different ability, with the pieces that have it."""
        found: dict[str, dict[object, tuple[Ability, int]]] = {}
        for kind in self.kinds:
            for position, ability in enumerate(kind.abilities):
                earlier = sum(
                    each.text.value == ability.text.value for each in kind.abilities[:position]
                )
                key = ability.text.value, tuple(place.name for place in ability.places), earlier
                first, pieces = found.setdefault(ability.event, {}).get(key, (ability, 0))
                found[ability.event][key] = first, pieces | kind.mask
        return {event: list(listed.values()) for event, listed in found.items()}

    def matching(self, word: str, span: Span) -> int:
        word = word if word in self.classes else self.words.spelling(word) or word
        if word not in self.classes:
            hint = suggest_or_list(word, self.classes)
            raise RulesError(f'no component, kind or tag "{word}"{hint}', span)
        return self.classes[word]

    @cached_property
    def effect_names(self) -> set[str]:
        return {name for component in self.components.values() for name in component.effects}


def _cells(name: str, kinds: list[Kind]) -> cell_errors.BadCells:
    return [(kind.properties[name], kind.component.table) for kind in kinds]
