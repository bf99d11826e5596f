"""What a rules file says, for one player count, with its declarations checked and bounded."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kibitz.errors import RulesError, Span, suggest_or_list
from kibitz.language.boards import Board, board_called
from kibitz.language.fixes import Fix
from kibitz.language.forms import Template
from kibitz.language.nodes import Node, Text
from kibitz.language.numbers import Numbers, Tunable, show_number
from kibitz.language.seats import seat_numbered
from kibitz.language.syntax import Attribute, Call, Expr, Name, within

if TYPE_CHECKING:
    from kibitz.language.components import Catalog
    from kibitz.language.display import Display
    from kibitz.language.planes import Planes

# The built-in names whose values go by who is acting.
_OF_A_PLAYER = ("seat", "pieces", "mine", "enemy", "rank", "affords", "forward", "backward")
_NAMING_PLAYERS = ("me", "my", "opponent", "others", "partners")


@dataclass(frozen=True, eq=False)
class Step:
    part: str
    arguments: Mapping[str, Any]  # each read as its part's key says
    span: Span

    def __getitem__(self, key: str) -> Any:
        return self.arguments[key]

    def __contains__(self, key: str) -> bool:
        return key in self.arguments

    def get(self, key: str, default: Any = None) -> Any:
        return self.arguments.get(key, default)

    def error(self, message: str) -> RulesError:
        return RulesError(message, self.span)


Steps = tuple[Step, ...]


def steps_within(steps: Steps) -> Iterator[Step]:
    """These steps, and those inside them."""
    waiting: list[object] = [steps]
    while waiting:
        match waiting.pop():
            case Step() as step:
                yield step
                waiting += step.arguments.values()
            case [*several]:
                waiting += several


@dataclass(frozen=True)
class Axis:
    """One thing that a container or a variable is kept `per`."""

    name: str  # "player", a property, or "" for a written list
    labels: tuple[str, ...]
    of_seats: tuple[int, ...] = ()  # where it is `per: side`: each seat's
    board: Board | None = None  # where it is kept per cell

    @property
    def is_player(self) -> bool:
        return self.name == "player"

    @property
    def takes_player(self) -> bool:
        """Whether a player can be its index."""
        return self.is_player or bool(self.of_seats)


@dataclass(frozen=True, eq=False)
class Indexed:
    name: str
    span: Span
    axes: tuple[Axis, ...]

    @property
    def instances(self) -> int:
        return math.prod(len(axis.labels) for axis in self.axes)

    @property
    def is_per_player(self) -> bool:
        return any(axis.is_player for axis in self.axes)

    @property
    def takes_player(self) -> bool:
        return any(axis.takes_player for axis in self.axes)

    @property
    def is_per_cell(self) -> bool:
        return any(axis.board for axis in self.axes)

    def coordinates(self, instance: int) -> list[int]:
        found = []
        for axis in reversed(self.axes):
            instance, position = divmod(instance, len(axis.labels))
            found.append(position)
        return found[::-1]

    def owner(self, instance: int) -> int | None:
        pairs = zip(self.axes, self.coordinates(instance), strict=True)
        return next((position for axis, position in pairs if axis.is_player), None)

    def label(self, instance: int) -> str:
        """An instance's name, such as `market`, `hand[p1]` or `tokens[cloth]`."""
        pairs = zip(self.axes, self.coordinates(instance), strict=True)
        indexes = ", ".join(axis.labels[position] for axis, position in pairs)
        return f"{self.name}[{indexes}]" if indexes else self.name


@dataclass(frozen=True, eq=False)
class Container(Indexed):
    type: str = "row"
    ordered: bool = False
    seen_by: str = "everyone"
    holds: tuple[Text, ...] = ()
    start: tuple[Expr, ...] = ()
    limit: int | None = None
    size: int | None = None  # what `fill` fills it to
    refill_from: Expr | None = None
    pays_to: Expr | None = None
    board: Board | None = None

    @property
    def positions(self) -> int:
        """How many can be chosen from, or told apart by a learner, where it has an order."""
        return self.limit or self.size or 16

    @property
    def is_chosen_by_position(self) -> bool:
        """Whether `choose` takes a position in it, and not a piece."""
        return self.counts_from_oldest and self.seen_by != "everyone"

    @property
    def counts_from_oldest(self) -> bool:
        """Whether its first position has the piece that came first, where a pile's has the top."""
        return self.ordered and self.type in ("row", "hand")


@dataclass(frozen=True, eq=False)
class Variable(Indexed):
    """A variable, or one item of a component's `state`."""

    type: str = "number"  # or truth, player, cell, cells, piece, word
    low: int = 0
    high: int = 0
    words: tuple[str, ...] = ()
    start: Expr | None = None
    resets: frozenset[str] = frozenset()
    letters: Mapping[str, Text] = field(default_factory=dict)  # how a position writes `cells`
    internal: bool = False  # a note that Kibitz keeps for a rule, which people are not shown
    seen_by: str = "everyone"
    on: str = ""  # the board of its cells, unless that is the first

    @property
    def is_secret(self) -> bool:
        """Whether it is one of the secret values. A hidden holding is kept as pieces instead."""
        return self.seen_by != "everyone"

    @property
    def is_hidden(self) -> bool:
        return self.is_secret


@dataclass(frozen=True, eq=False)
class Holding(Variable):
    """An entry of `goods`: a number for each good, which is its last axis."""

    is_capped: bool = False  # what would take it past `high` is not taken
    supply: str = ""
    wild: str = ""
    copies: int = 0  # of each good, where it is hidden

    @property
    def hand(self) -> str:
        """The container that has a piece for each of its goods, where it is hidden; or ""."""
        return f"{self.name}_cards" if self.copies else ""

    @property
    def is_hidden(self) -> bool:
        return bool(self.copies)

    @property
    def goods(self) -> tuple[str, ...]:
        return self.axes[-1].labels


@dataclass(frozen=True, eq=False)
class Ability:
    """Something that a piece does when an event happens, or a change that it keeps making."""

    text: Text
    event: (
        str  # such as "after build", "instead build", "enters town", "start turn", "change price"
    )
    subject: Name  # the event's own name, as written
    patterns: tuple[Expr, ...] = ()  # for the event's values
    by: str = ""  # "me", "others" or "anyone"; "" leaves it to the default
    places: tuple[Name, ...] = ()  # the containers in which it works
    condition: Expr | None = None
    steps: Steps = ()
    op: str = ""  # of an ongoing change, such as "+="
    value: Expr | None = None
    once: str = ""  # "turn" or "round"
    is_first_only: bool = False

    @property
    def is_about_itself(self) -> bool:
        return any(pattern.text == "this" for pattern in self.patterns)

    @property
    def whose_doing(self) -> str:
        """Its `by`, or the default for a piece that a player holds."""
        names_holder = any(pattern.text in ("me", "this") for pattern in self.patterns)
        return self.by or ("anyone" if names_holder else "me")

    @property
    def used_note(self) -> str:
        """The piece's state that says it has been used, if it works only `once`."""
        return f"used_this_{self.once}"

    @property
    def first_note(self) -> str:
        """The variable that has a bit for each holder for whom its event has happened this turn."""
        tests = [*self.patterns, *filter(None, [self.condition])]
        return " ".join(["had", self.event, *(test.text for test in tests)])


@dataclass(frozen=True)
class PatternVariant:
    """One way for a set of pieces to fit a pattern."""

    same: tuple[Name, ...] = ()
    different: tuple[Name, ...] = ()
    run_of: Name | None = None
    fewest: int = 1
    most: int = 64


@dataclass(frozen=True, eq=False)
class Definition:
    name: Name
    parameters: tuple[Name, ...]
    value: Expr
    aside: bool = False  # a strategy's, and so no part of the rules


@dataclass(frozen=True, eq=False)
class Procedure:
    name: Name
    parameters: tuple[Name, ...]
    steps: Steps


@dataclass(frozen=True, eq=False)
class Action:
    name: str
    span: Span
    steps: Steps
    when: Expr | None = None
    is_pass: bool = False
    ends_turn: bool = False
    notation: Template | None = None
    text: Template = ()
    internal: bool = False  # players need not be told of it

    @property
    def repeats_notation(self) -> bool:
        """Whether its notation ends in "...", and so is written again for each round of a loop."""
        return bool(self.notation) and (self.notation or ())[-1] == " ..."

    @property
    def most(self) -> Step | None:
        return next((step for step in self.steps if step.part == "most"), None)

    @property
    def choices(self) -> list[str]:
        """The names that its own steps always choose, which are the values of its event."""
        return [s["id"].name for s in self.steps if s.part == "choose" and "when" not in s]


@dataclass(frozen=True, eq=False)
class Scoring:
    score: Expr | None = None
    tie_breaks: tuple[Expr, ...] = ()
    wins: str = "highest"  # or lowest
    range: tuple[int, int] | None = None  # where given, the result is the score, scaled
    parts: Mapping[str, Expr] = field(default_factory=dict)  # what people are told it is made of

    @property
    def is_sum_of_parts(self) -> bool:
        return any(part in within(self.score) for part in self.parts.values())


@dataclass(frozen=True, eq=False)
class Repetition:
    same: tuple[Expr, ...]
    remember: int


@dataclass(frozen=True, eq=False)
class Preference:
    """An answer that a strategy gives whenever it can, such as `buy Gold if coins >= 6`."""

    name: Text  # of an action or a choice
    option: Text | None
    condition: Expr | None


@dataclass(frozen=True, eq=False)
class Strategy:
    value: Expr
    text: str
    digest: str  # changes when the way it plays may have
    preferences: tuple[Preference, ...] = ()


@dataclass(frozen=True, eq=False)
class Invariant:
    that: Expr
    reason: str = ""  # what a person is told where it does not hold


@dataclass(frozen=True, eq=False)
class Line:
    """Something that the log says in the file's own words."""

    text: Template
    span: Span
    condition: Expr | None = None
    is_private: bool = False  # only the acting player is told


@dataclass(frozen=True, eq=False)
class Story:
    lines: Mapping[str, tuple[Line, ...]] = field(default_factory=dict)  # by event
    endings: Mapping[str, tuple[Line, ...]] = field(default_factory=dict)  # by step, such as "tie"
    rounds: Mapping[str, str] = field(default_factory=dict)  # labels, by round or procedure

    @cached_property
    def every_line(self) -> list[Line]:
        return [line for each in (*self.lines.values(), *self.endings.values()) for line in each]

    def is_ending(self, line: Line) -> bool:
        return any(line in each for each in self.endings.values())


@dataclass(frozen=True, eq=False)
class Scenario:
    name: Text
    players: int | None
    numbers: Mapping[str, str]
    seed: int
    position: Text | None
    rolls: tuple[int, ...]
    script: tuple[tuple[str, Node], ...]  # each a key such as "play", with one of its entries


@dataclass(eq=False)
class Rules:
    name: str
    span: Span
    player_counts: tuple[int, ...]
    seat_names: tuple[str, ...]  # p1, p2, ... unless the file names them
    move_cap: int
    numbers: Mapping[str, Tunable]
    catalog: Catalog
    containers: Mapping[str, Container]
    variables: dict[str, Variable]
    display: Display
    sides: Axis | None = None  # where they go by seat
    sides_held_in: str = ""  # where they go by a piece: the container in which players hold it
    patterns: Mapping[str, tuple[PatternVariant, ...]] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    procedures: dict[str, Procedure] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    flow: Steps = ()
    round_counters: set[str] = field(default_factory=set)  # the variables that `round` steps keep
    inner_rounds: set[Step] = field(default_factory=set)  # `round` steps that are written in others
    scoring: Scoring = field(default_factory=Scoring)
    repetition: Repetition | None = None
    strategies: dict[str, Strategy] = field(default_factory=dict)
    invariants: tuple[Invariant, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    planes: Planes | None = None
    story: Story = field(default_factory=Story)
    position_format: Template = ()
    text: Template = ()
    scoring_text: Template = ()
    credit: str = ""
    constants: Sequence[Name] = ()  # where a number was worked out before the game starts
    unread: frozenset[str] = frozenset()  # the properties that no rule reads
    fixes: set[Fix] = field(default_factory=set)  # those that show without compiling
    fingerprint: str = ""  # of everything in the file that decides how the game plays
    digest: str = ""  # of the whole file
    lenient: bool = False  # a stored copy, whose mistakes count only where they stop it compiling

    @property
    def players(self) -> int:
        return len(self.seat_names)

    @cached_property
    def boards(self) -> Mapping[str, Board]:
        """By name, with edges, corners and links as boards of their own."""
        return {name: each.board for name, each in self.containers.items() if each.board}

    @property
    def board(self) -> Board | None:
        """The first board."""
        return next(iter(self.boards.values()), None)

    @property
    def network_board(self) -> Board | None:
        """The board that gives a network its shape: the largest grid, or else the first board."""
        grids = (each for each in self.boards.values() if each.places and not each.is_track)
        return max(grids, key=lambda each: len(each.cells), default=self.board)

    def board_of(self, variable: Variable) -> Board:
        """The board whose cells a variable holds."""
        if variable.on and (found := board_called(self.boards, variable.on)):
            return found
        if variable.on or self.board is None:
            hint = suggest_or_list(variable.on, self.boards) if self.board else ""
            raise RulesError(f'"{variable.name}" needs a board to hold cells{hint}', variable.span)
        return self.board

    def board_naming(self, words: Collection[str]) -> Board | None:
        """The first board with listed cells that has a cell of each of these names."""
        listed = (each for each in self.boards.values() if each.layers["cells"].is_data and words)
        return next((b for b in listed if all(b.find(word) is not None for word in words)), None)

    @property
    def holdings(self) -> list[Holding]:
        return [each for each in self.variables.values() if isinstance(each, Holding)]

    @property
    def side_names(self) -> tuple[str, ...]:
        if self.sides_held_in:
            return self.catalog.property_values["side"]
        return self.sides.labels if self.sides else ()

    @property
    def stored_variables(self) -> list[Variable]:
        """All but the hidden holdings, whose goods are pieces."""
        return [each for each in self.variables.values() if each.is_secret or not each.is_hidden]

    @cached_property
    def goods(self) -> Mapping[str, Holding]:
        """Every good, with the holding where a player has it: their own, or else a shared one."""
        found = {good: each for each in self.holdings[::-1] for good in each.goods}
        found |= {g: each for each in self.holdings[::-1] if each.is_per_player for g in each.goods}
        return {good: found[good] for each in self.holdings for good in each.goods}

    @property
    def strategy_values(self) -> list[Expr]:
        """What strategies work out: each one's value, and then their preferences' conditions."""
        every = self.strategies.values()
        conditions = (each.condition for strategy in every for each in strategy.preferences)
        return [*(strategy.value for strategy in every), *filter(None, conditions)]

    def seat_called(self, word: str) -> int | None:
        """The seat that has this name, or is `p1`, `p2` and so on."""
        seat = self.seat_names.index(word) if word in self.seat_names else seat_numbered(word)
        return seat if seat is not None and seat < self.players else None

    def every_step(self) -> Iterator[Step]:
        """Each step of the flow, actions, procedures and effects, and those inside them."""
        bodies = [self.flow, *(each.steps for each in self.actions.values())]
        bodies += [each.steps for each in self.procedures.values()]
        bodies += [steps for kind in self.catalog.kinds for _, steps in kind.effects.values()]
        bodies += [ability.steps for kind in self.catalog.kinds for ability in kind.abilities]
        return (step for steps in bodies for step in steps_within(steps))

    def names_behind(self, expr: Expr) -> set[str]:
        """The names in an expression, after dots too, and in the definitions that it uses."""
        found: set[str] = set()
        waiting = [expr]
        while waiting:
            for part in within(waiting.pop()):
                if isinstance(part, Name | Attribute | Call):
                    if part.name not in found and part.name in self.definitions:
                        waiting.append(self.definitions[part.name].value)
                    found.add(part.name)
        return found

    def differs_by_player(self, expr: Expr) -> bool:
        """Whether it reads something of a player's own. `me.tricks` does not, if per side."""
        used, catalog = self.names_behind(expr), self.catalog
        declared = {**self.containers, **self.variables, **self.goods}
        own = {*_OF_A_PLAYER, "forward_diagonals", *catalog.formula_names}
        own |= {name for name, each in declared.items() if each.is_per_player}
        own |= {name for name in used if f"change {name}" in catalog.abilities}
        by_side = {"side", *(name for name, each in declared.items() if each.takes_player)}
        return bool(used & own or (used.isdisjoint(by_side) and used.intersection(_NAMING_PLAYERS)))

    def fill(self, template: Template) -> str:
        """Fill in the numbers that some rules text cites."""
        numbers = Numbers(self.players)
        numbers.named.update(self.numbers)

        def cited(part: Expr) -> str:
            named = self.numbers.get(part.text)
            return show_number(named.value if named else numbers.evaluate(part))

        return " ".join("".join(p if isinstance(p, str) else cited(p) for p in template).split())
