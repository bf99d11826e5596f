"""What a compiled game is made of, by name: its containers, variables, questions and words.

The compiler returns one `Schema` for each game, and it never changes. It says nothing of bytes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

from kibitz.bitsets import members_of
from kibitz.errors import Span
from kibitz.language.boards import Board
from kibitz.language.fixes import Fix
from kibitz.language.model import Container, Rules, Variable
from kibitz.language.planes import Moves
from kibitz.language.syntax import Expr
from kibitz.schema import cell_names
from kibitz.schema.geometry import Meaning

TOO_DEEP = "abilities keep setting one another off"  # the runtime adds which


@dataclass(frozen=True)
class Spot:
    """One instance of a container, such as `hand[p1]`. The first is the box."""

    id: int
    container: Container
    instance: int
    seers: int  # a bit for each seat, then one for the public
    holds: int  # a bit for each piece that can ever be in it
    declared: int  # what its `holds` key allows
    secret_bit: int  # 0 where everyone sees it

    @property
    def is_box(self) -> bool:
        return self.id == 0

    @cached_property
    def slots(self) -> tuple[int, ...]:
        return tuple(members_of(self.holds))

    @cached_property
    def owner(self) -> int | None:
        return self.container.owner(self.instance)

    @cached_property
    def label(self) -> str:
        return self.container.label(self.instance)

    @property
    def board(self) -> Board | None:
        return self.container.board

    @property
    def is_face_down(self) -> bool:
        return bool(self.board and self.board.is_face_down)

    @cached_property
    def first_cell(self) -> int:
        """Of a board: the number of its first cell among those of all boards; otherwise -1."""
        return self.board.first + self.instance * len(self.board.cells) if self.board else -1

    def meaning(self, board: Board | None) -> Meaning:
        """Its label, with what each index names."""
        axes, positions = self.container.axes, self.container.coordinates(self.instance)
        words = [axis.labels[position] for axis, position in zip(axes, positions, strict=True)]
        return Meaning.of(self.container.name).indexed(axes, words, board)


@dataclass(frozen=True, eq=False)
class Location:
    """Where a piece can lie: in a container, and on a board also in one of its cells."""

    spot: Spot
    cell: int | None
    label: str  # a cell's name, after its board's where that does not go without saying
    whereabouts: int = 0  # of a cell that comes and goes; see `cell_names`

    @cached_property
    def cell_name(self) -> str:
        if self.spot.board is None or self.cell is None:
            return ""
        return cell_names.cell_name(self.spot.board, self.cell, self.whereabouts)


class _Locations(list[Location]):
    """Every location, which also makes one for each cell that is logged with its whereabouts."""

    def __init__(self, fixed: Iterable[Location], *, is_plain: bool) -> None:
        super().__init__(fixed)
        self._is_plain, self._made = is_plain, dict[int, Location]()

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, int) or index >= -cell_names.CELLS:
            return super().__getitem__(index)
        if index not in self._made:
            whereabouts, cell = divmod(-1 - index, cell_names.CELLS)
            found = replace(super().__getitem__(-1 - cell), whereabouts=whereabouts)
            name = found.cell_name
            label = name if self._is_plain else f"{found.spot.label} {name}"
            self._made[index] = replace(found, label=label)
        return self._made[index]


@dataclass(frozen=True)
class Mention:
    """A place in the rules that adds a word to a move: a choice, or a blank in a notation."""

    name: str  # of the choice
    form: str  # how its number is spelt
    blank: int | None = None  # the part of the notation that it fills
    in_notation: bool = False  # a choice that the notation speaks for
    labels: tuple[str, ...] = ()  # of a list of options, or of a piece's qualifiers
    noun: str = ""  # for a piece whose face is not seen
    begins: str = ""  # "set" or "meld", for its first pick, so that two do not read as one
    is_position: bool = False  # in a hand or row, from 1
    about: Expr | None = None  # what an announcement gives the value of
    is_member: bool = False  # of a set that is announced, which begins with a "none"
    says: str = ""  # of a piece from a board with stacks: "place", or "owner and place"
    variable: str = ""  # the secret one that an announcement shows or sets
    is_setting: bool = False


@dataclass(frozen=True, eq=False)
class Question:
    """A place in the rules that asks a seat for an answer."""

    name: str
    prompt: str
    span: Span
    number: int  # from 1, as a state keeps it
    takes_ask_again: bool = False  # it keeps how high a `most` can go, which an edit may change

    @property
    def continues(self) -> str | None:
        """The choice of a set, if this asks for a further piece of one."""
        return self.name.removeprefix("more ") if self.name.startswith("more ") else None


class Role(IntEnum):
    """What a word of a move says about the move's action."""

    NOTHING = 0
    ORIGIN = 1
    TARGET = 2


@dataclass(frozen=True)
class WholeMoveTypes:
    """The `moves` of a file's planes, matched with its answers and mentions."""

    moves: Moves
    variant_of_type: Sequence[int]  # variants count from 1, and 0 is none
    variant_of_answer: Mapping[int, int]
    roles: Sequence[Sequence[Role]]  # by action, counted from 1, and then by mention
    also: Sequence[int]  # answers that are actions by themselves


@dataclass(frozen=True, eq=False)
class Schema:
    rules: Rules
    spots: Sequence[Spot]
    backs: Mapping[str, str]  # by kind, what it shows face down; "" where it is like any other
    piece_states: Mapping[str, Variable]
    questions: Sequence[Question]
    answers: Sequence[Meaning]
    mentions: Sequence[Mention]
    words: Sequence[str]
    rounds: Sequence[str]  # the names that they go by
    steps: Sequence[Span]  # those that a trace can name
    chance: Sequence[str]  # the name of each stream: a shuffle, a draw or a die such as "d6"
    hides_pieces: bool
    keeps_facts: bool  # about hidden pieces, beyond where they may be
    may_lose_facts: frozenset[Span]  # the lines that a `FactLost` can name
    reads_knowledge: bool  # whether a strategy or an invariant asks what a piece may be
    has_sealed_choices: bool
    announces_secrets: bool  # whether the rules publish a value of pieces that stay hidden
    peeking_actions: frozenset[str]  # those that read pieces which the mover cannot see
    # For the score and each of its parts, the hidden containers and variables that it reads.
    secrets_in_score: Mapping[Expr, frozenset[str]]
    boxed_unseen: int  # the pieces that can lie in the box without everyone knowing it
    plane_shape: tuple[int, int] | None  # the board's rows and columns, as planes have them
    whole_move_types: WholeMoveTypes | None
    fixes: frozenset[Fix]

    @cached_property
    def hidden_spots(self) -> Sequence[Spot]:
        return [spot for spot in self.spots[1:] if spot.secret_bit]

    @cached_property
    def locations(self) -> Sequence[Location]:
        """Every location: by a spot's id, and from the end by -1 less a cell's number among all."""
        found = [Location(spot, None, spot.label) for spot in self.spots]
        cells = [(s, *each) for s in self.boards if s.board for each in enumerate(s.board.cells)]
        times = Counter(name for _, _, name in cells)
        for spot, cell, name in reversed(cells):
            is_plain = times[name] == 1 and not (
                spot.board and spot.board.is_track and name.isdecimal()
            )
            found.append(Location(spot, cell, name if is_plain else f"{spot.label} {name}"))
        varying = [s.board.role for s in self.boards if s.board and s.board.varies]
        return _Locations(found, is_plain=len(set(varying)) == len(varying)) if varying else found

    @cached_property
    def boards(self) -> Sequence[Spot]:
        return [spot for spot in self.spots if spot.board]

    @property
    def board(self) -> Spot | None:
        """The first board."""
        return next(iter(self.boards), None)

    def spots_of(self, container: Container) -> list[Spot]:
        return [spot for spot in self.spots if spot.container is container]
