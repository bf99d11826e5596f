"""Writing what one seat knows as named whole numbers. Seats are counted from that seat."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.model import Indexed
from kibitz.schema.geometry import Meaning
from kibitz.state.boards import BoardState
from kibitz.state.model import StateModel

OUT = ir.Array("features", ir.pointer(), 0, ir.I32, 0)


_MOST_WORDS = 16  # of a property by which pieces are counted


class FeatureWriter:
    has_slots = True  # whether the slots of a board that varies have features
    certain = ""  # ends the name of the pieces that are not followed, but must be in a place

    def __init__(self, state: StateModel, observer: Num) -> None:
        self.state, self.observer, self.out = state, observer, OUT
        self.rules, self.catalog = state.rules, state.rules.catalog
        self._players = state.rules.players
        self.meanings: list[Meaning] = []
        self._blocks: dict[tuple[str, ...], int] = {}
        self.seats = ["me", *(f"me+{n}" for n in range(1, self._players))]
        self.known = state.knowledge.known(observer)
        self.deferred: list[Callable[[], None]] = []

    def deduced(self, write: Callable[[], None]) -> None:
        """Write features of what the seat has worked out about hidden pieces."""
        write()

    def block(self, features: Iterable[Meaning]) -> int:
        """Declare these features, unless they are declared already, and give the first's place."""
        meanings = list(features)
        if (key := tuple(each.name for each in meanings)) not in self._blocks:
            self._blocks[key] = len(self.meanings)
            self.meanings += meanings
        return self._blocks[key]

    def one_hot(self, name: Meaning, labels: Sequence[str], index: Num) -> None:
        first = self.block(name.with_word("=", label, self.rules.board) for label in labels)
        with ir.when(index >= 0):
            OUT.add(first + index, 1)

    def relative(self, seat: Num) -> Num:
        distance = seat - self.observer
        return ir.select(seat < 0, -1, ir.select(distance < 0, distance + self._players, distance))

    def instances(self, declared: Indexed) -> list[tuple[Meaning, Num]]:
        """Each instance's label as this seat would say it, and which one that really is."""
        found = []
        for instance in range(declared.instances):
            labels, real = [], ir.total([])
            for axis, position in zip(declared.axes, declared.coordinates(instance), strict=True):
                sides = ["my side", *(f"my side+{n}" for n in range(1, len(axis.labels)))]
                words = self.seats if axis.is_player else sides if axis.of_seats else axis.labels
                labels.append(words[position])
                own = axis.of_seats or range(self._players)
                turned = ir.Table((each + position) % len(axis.labels) for each in own)
                real = real * len(axis.labels) + (
                    turned[self.observer] if axis.takes_player else position
                )
            name = Meaning.of(declared.name).indexed(declared.axes, labels, self.rules.board)
            found.append((name, real))
        return found

    def kinds(self, name: Meaning, possible: int) -> tuple[int, ir.Table]:
        kinds = self.catalog.kinds_in(possible)
        index = {kind: position for position, kind in enumerate(kinds)}
        table = ir.Table(index.get(g.kind, 0) if g else 0 for g in self.catalog.group_of)
        return self.block(name.about_kind(kind.name) for kind in kinds), table

    @cached_property
    def _printed(self) -> dict[str, tuple[list[int], ir.Table]]:
        """The numbers on pieces, by kind and by piece. A bundle has one for each good."""
        catalog, store = self.catalog, self.state.store
        numeric = (each for each, type_ in catalog.property_types.items() if type_ == "number")
        found = {each: (catalog.scaled_numbers(each), store.printed(each)) for each in numeric}
        for each, bundles in catalog.bundles.items():
            for good, *counts in zip(self.rules.goods, *bundles, strict=True):
                found[f"{each}.{good}"] = counts, ir.Table(counts[k] for k in store.kind.values)
        return found

    def counted(self, name: Meaning, bits: Bits, possible: int, *, states: bool = False) -> None:
        """Write how many pieces, then counts by kind and sums of numbers for the known ones."""
        self.number(name.then(".count"), bits.count())
        store, piece_states = self.state.store, self.state.piece_states
        first, kind = self.kinds(name, possible)
        kinds = self.catalog.kinds_in(possible)
        numeric = {
            each: table
            for each, (by_kind, table) in self._printed.items()
            if len(kinds) > 1 and any(by_kind[k.index] for k in kinds)
        }
        sums = self.block(name.then(f".sum({each})") for each in numeric)
        owned = any(each.component.owned for each in kinds)
        owners = self.block(name.then(f".owner={seat}") for seat in self.seats if owned)
        with (bits & self.known).each() as piece:
            OUT.add(first + kind[piece], 1)
            for position, table in enumerate(numeric.values()):
                OUT.add(sums + position, table[piece])
            if owned:
                with ir.when(store.owner[piece] >= 0):
                    OUT.add(owners + self.relative(store.owner[piece]), 1)
            for state in piece_states.counted(possible) if states else ():
                start, _ = self.kinds(name.then(f".{state}"), possible)
                OUT.add(start + kind[piece], piece_states.arrays[state][piece])

    def number(self, name: Meaning, n: Num) -> None:
        OUT[self.block([name])] = n

    def player(self, name: Meaning, seat: Num) -> None:
        self.one_hot(name, self.seats, self.relative(seat))

    def word(self, name: Meaning, n: Num, options: Mapping[int, str]) -> None:
        """Write a word as one-hot features.

        `options` are those that it can be, by their numbers.
        """
        index = {option: position for position, option in enumerate(options)}
        table = ir.Table(index.get(each, -1) for each in range(-1, max(options, default=0) + 2))
        self.one_hot(name, list(options.values()), table[ir.minimum(n + 1, len(table.values) - 1)])

    def cells(self, name: Meaning, board: BoardState, cells: Bits) -> None:
        with cells.each() as cell:
            self.cell(name, board.shape, cell)

    def cell(self, name: Meaning, board: Board, cell: Num) -> None:
        first = self.block(name.on_cell("=", each, board.name) for each in board.cells)
        with ir.when((cell >= 0) & (cell < len(board.cells))):
            OUT.add(first + cell, 1)


class RelationalWriter(FeatureWriter):
    """Writes the features of an afterstate, and leaves deductions until the rest are written."""

    has_slots, certain = False, ".surely"

    def __init__(self, state: StateModel, observer: Num) -> None:
        super().__init__(state, observer)
        for spot in state.places.hidden:  # `foresee` keeps no knowledge, and goods come in sight
            is_seen = state.places.seers[spot.id] >> observer & 1
            self.known |= state.store.contents(spot.id, spot.holds).only_if(is_seen)

    def deduced(self, write: Callable[[], None]) -> None:
        self.deferred.append(write)

    def counted(self, name: Meaning, bits: Bits, possible: int, *, states: bool = False) -> None:
        """Also count the pieces by each property that is one of a few words, such as a suit."""
        super().counted(name, bits, possible, states=states)
        catalog, tables = self.catalog, []
        kinds = catalog.kinds_in(possible)
        for each, type_ in catalog.property_types.items():
            texts = {k: k.properties[each].value for k in kinds if each in k.properties}
            words = sorted(set(texts.values()))
            is_shared = 0 < len(words) <= min(_MOST_WORDS, len(kinds) // 2)
            if type_ != "number" and each not in catalog.bundles and is_shared:
                first = self.block(name.then(f".{each}={word}") for word in (*words, ""))
                found = (texts.get(g.kind) if g else None for g in catalog.group_of)
                columns = ir.Table(len(words) if w is None else words.index(w) for w in found)
                tables.append((first, columns))
        if tables:
            with (bits & self.known).each() as piece:
                for first, columns in tables:
                    OUT.add(first + columns[piece], 1)

    def cell(self, name: Meaning, board: Board, cell: Num) -> None:
        if not board.varies:
            super().cell(name, board, cell)
