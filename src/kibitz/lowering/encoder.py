"""What one seat knows, as named whole numbers for a network. Seats are counted from that seat."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.components import Kind
from kibitz.language.model import Container, Indexed, Variable
from kibitz.lowering import properties, results, sequences
from kibitz.lowering.questions import RECENT_ACTIONS, Question
from kibitz.lowering.values import (
    THOUSAND,
    Cell,
    Cells,
    Dice,
    Number,
    Piece,
    Pieces,
    Player,
    Truth,
    Value,
    Word,
)
from kibitz.schema.geometry import Meaning, on_each_cell

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

OUT = ir.Array("features", ir.pointer(), 0, ir.I32, 0)

Recall = Callable[[Question], Mapping[str, Value]]  # loads what a paused question has kept


class FeatureWriter:
    def __init__(self, cx: Context, observer: Num) -> None:
        self.cx, self.observer = cx, observer
        self.meanings: list[Meaning] = []
        self._blocks: dict[tuple[str, ...], int] = {}
        self.seats = ["me", *(f"me+{n}" for n in range(1, cx.players))]
        self.known = cx.knowledge.known(observer)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.meanings]

    def block(self, features: Iterable[Meaning]) -> int:
        """Declare these features, unless they are declared already, and give the first's place."""
        meanings = list(features)
        if (key := tuple(each.name for each in meanings)) not in self._blocks:
            self._blocks[key] = len(self.meanings)
            self.meanings += meanings
        return self._blocks[key]

    def one_hot(self, name: Meaning, labels: Sequence[str], index: Num) -> None:
        first = self.block(name.with_word("=", label, self.cx.rules.board) for label in labels)
        with ir.when(index >= 0):
            OUT.add(first + index, 1)

    def relative(self, seat: Num) -> Num:
        distance = seat - self.observer
        return ir.select(
            seat < 0, -1, ir.select(distance < 0, distance + self.cx.players, distance)
        )

    def instances(self, declared: Indexed) -> list[tuple[Meaning, Num]]:
        """Each instance's label as this seat would say it, and which one that really is."""
        found = []
        for instance in range(declared.instances):
            labels, real = [], ir.total([])
            for axis, position in zip(declared.axes, declared.coordinates(instance), strict=True):
                labels.append((self.seats if axis.is_player else axis.labels)[position])
                turned = ir.Table(
                    (seat + position) % len(axis.labels) for seat in range(self.cx.players)
                )
                real = real * len(axis.labels) + (
                    turned[self.observer] if axis.is_player else position
                )
            name = Meaning.of(declared.name)
            indexed = name.with_word("[", ", ".join(labels), self.cx.rules.board, "]")
            found.append((indexed if labels else name, real))
        return found

    def everything(self, recall: Recall) -> None:
        cx = self.cx
        for container in cx.rules.containers.values():
            if cx.places.first[container] == cx.places.board:
                self.board()
            else:
                self.container(container)
        for variable in cx.rules.variables.values():
            self.variable(variable)
        if cx.rules.scoring.score is not None:
            first = self.block(Meaning.of("score").labelled("[", seat, "]") for seat in self.seats)
            with ir.count(cx.players) as seat:
                score = results.thousandths(cx, cx.rules.scoring.score, seat, self.observer)
                whole = ir.select(score < 0, -(-score // THOUSAND), score // THOUSAND)
                OUT[first + self.relative(seat)] = whole
        seats = (Meaning.of("seat").then(f"=p{seat + 1}") for seat in range(cx.players))
        with ir.when(self.observer >= 0):
            OUT.add(self.block(seats) + self.observer, 1)
        self.turn(recall)

    def kinds(self, name: Meaning, possible: int) -> tuple[int, ir.Table]:
        kinds = self.cx.catalog.kinds_in(possible)
        index = {kind: position for position, kind in enumerate(kinds)}
        table = ir.Table(index.get(g.kind, 0) if g else 0 for g in self.cx.catalog.group_of)
        return self.block(name.about_kind(kind.name) for kind in kinds), table

    def pieces(self, name: Meaning, bits: Bits, possible: int, *, states: bool = False) -> None:
        """Counts by kind and sums of numbers, for the pieces that this seat can tell."""
        cx = self.cx
        first, kind = self.kinds(name, possible)
        kinds = cx.catalog.kinds_in(possible)
        numeric = [
            each
            for each, type_ in cx.catalog.property_types.items()
            if type_ == "number"
            and len(kinds) > 1
            and any(cx.catalog.number(k, each) for k in kinds)
        ]
        sums = self.block(name.then(f".sum({each})") for each in numeric)
        owned = any(each.component.owned for each in kinds)
        owners = self.block(name.then(f".owner={seat}") for seat in self.seats if owned)
        with (bits & self.known).each() as piece:
            OUT.add(first + kind[piece], 1)
            for position, each in enumerate(numeric):
                OUT.add(sums + position, properties.property_table(cx, each)[piece])
            if owned:
                with ir.when(cx.store.owner[piece] >= 0):
                    OUT.add(owners + self.relative(cx.store.owner[piece]), 1)
            for state in self.counted_states(possible) if states else ():
                start, _ = self.kinds(name.then(f".{state.name}"), possible)
                OUT.add(start + kind[piece], cx.variables.arrays[state][piece])

    def counted_states(self, possible: int) -> list[Variable]:
        variables = self.cx.variables
        return [
            state
            for name, state in variables.states.items()
            if state.type in ("truth", "number") and variables.carriers[name] & possible
        ]

    def container(self, container: Container) -> None:
        cx, places = self.cx, self.cx.places.of(container)
        hidden = container.seen_by != "everyone"
        for instance, (label, real) in enumerate(self.instances(container)):
            fixed = isinstance(real, int)
            possible = cx.places.held_by([places[instance]] if fixed else places)
            place = places.start + real
            bits = cx.store.contents(place, possible)
            OUT[self.block([label.then(".count")])] = bits.count()
            self.pieces(label, bits, possible, states=not hidden)
            if container.ordered:
                first, kind = self.kinds(label.then(".top"), possible)
                top = cx.store.top(place)
                with ir.when(self.known.has(top)):
                    OUT[first + kind[top]] = 1
            if hidden:
                self.guesses(label, place, possible)

    def guesses(self, label: Meaning, place: Num, possible: int) -> None:
        cx, bit = self.cx, self.cx.places.secret_bit[place]
        certain, kind = self.kinds(label, possible)
        maybe, _ = self.kinds(label.then(".maybe"), possible)
        with (
            ir.when(cx.places.seers[place] >> self.observer & 1 ^ 1),
            Bits.of(possible).each() as slot,
        ):
            guess = cx.knowledge.guesses[self.observer * cx.store.size + slot]
            OUT.add(ir.select(guess == bit, certain, maybe) + kind[slot], guess & bit != 0)

    def on_board(self, board: Board, kind: Kind) -> list[Meaning]:
        """The stem of each of a kind's planes: one for each seat if it is owned, or else one."""
        owners = [f".{seat}" for seat in self.seats] if kind.component.owned else [""]
        return [Meaning.of(board.name).then(owner).about_kind(kind.name) for owner in owners]

    def board(self) -> None:
        cx, board = self.cx, self.cx.rules.board
        assert board is not None
        possible, cells = cx.places.spots[cx.places.board].holds, len(board.cells)
        planes: dict[tuple[str, bool], int] = {}
        for kind in cx.catalog.kinds_in(possible):
            names = (
                each for stem in self.on_board(board, kind) for each in on_each_cell(stem, board)
            )
            planes[kind.name, kind.component.owned] = self.block(names)
        groups = cx.catalog.group_of
        plane = ir.Table(
            planes.get((g.kind.name, g.owner is not None), 0) if g else 0 for g in groups
        )
        with cx.store.taken_cells().each() as cell:
            piece = cx.store.at[cell]
            OUT[
                plane[piece] + ir.maximum(self.relative(cx.store.owner[piece]), 0) * cells + cell
            ] = 1
            for state in self.counted_states(possible):
                first = self.block(
                    on_each_cell(Meaning.of(board.name).then(f".{state.name}"), board)
                )
                OUT[first + cell] = cx.variables.arrays[state][piece]

    def variable(self, variable: Variable) -> None:
        for label, real in self.instances(variable):
            self.value(label, self.cx.variables.read(variable, real))

    def value(self, name: Meaning, value: Value) -> None:
        cx = self.cx
        cells = cx.rules.board.cells if cx.rules.board else []
        match value:
            case Number(n=n) | Truth(n=n):
                OUT[self.block([name])] = n
            case Player(n=n):
                self.one_hot(name, self.seats, self.relative(n))
            case Cell(n=n):
                self.one_hot(name, cells, n)
            case Word(n=n, options=options):
                index = {option: position for position, option in enumerate(options)}
                table = ir.Table(index.get(each, -1) for each in range(-1, len(cx.words.texts)))
                self.one_hot(name, [cx.words.texts[option] for option in options], table[n + 1])
            case Cells(bits=bits):
                with bits.each() as cell:
                    self.one_hot(name, cells, cell)
            case Piece(n=n, stock=stock):
                self.value(name, Pieces(Bits.single(n, stock.possible), stock))
                if stock.origins == {cx.places.board}:
                    with ir.when(n >= 0):
                        self.one_hot(name, cells, cx.store.cell_of[n])
            case Pieces(bits=bits, stock=stock):
                OUT[self.block([name.then(".count")])] = bits.count()
                self.pieces(name, bits, stock.possible)
            case Dice(sides=sides):
                faces = sequences.faces(value)
                with faces.body() as face:
                    assert isinstance(face, Number)
                    self.one_hot(name, [str(each + 1) for each in range(sides)], face.n - 1)

    def turn(self, recall: Recall) -> None:
        cx, questions = self.cx, self.cx.questions
        asked = [question for question in questions.all if not question.only_tried]
        self.one_hot(Meaning.of("asked"), self.seats, self.relative(cx.layout.asked[0]))
        titles = list(dict.fromkeys(question.name for question in asked))
        with (
            ir.when(cx.layout.asked[0] == self.observer),
            ir.switch(cx.layout.question[0]) as pending,
        ):
            for question in asked:
                with pending.case(question.number):
                    self.one_hot(Meaning.of("question"), titles, titles.index(question.name))
                    for name, value in recall(question).items():
                        self.value(Meaning.of(f"let {name}"), value)
        if not cx.knowledge.needed:
            return
        for age in range(RECENT_ACTIONS):
            entry, recent = questions.recent[age], Meaning.of("recent").then(f"[{age}]")
            with ir.when(entry > 0):
                self.one_hot(recent.then(".seat"), self.seats, self.relative(entry % cx.players))
                self.one_hot(recent, list(cx.rules.actions), entry // cx.players - 1)
