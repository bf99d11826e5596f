"""A position: where the pieces lie, the variables, and the little that a move has to remember."""

import copy

from kibitz.language.model import Container
from reference.interpreter import growing, outlines, segments
from reference.interpreter.chance import Stream
from reference.interpreter.values import BOX, Cell, Place


class World:
    def __init__(self, rules, seed):
        self.rules, self.seed = rules, seed
        box = Container("box", rules.span, ())
        declared = (box, *rules.containers.values())
        self.places = [(each, n) for each in declared for n in range(each.instances)]
        self._numbers = {pair: n for n, pair in enumerate(self.places)}
        self.pieces = {}  # place -> the pieces in it, bottom first
        self.where = {}  # piece -> place
        self.cells = {}  # piece -> cell, for those on the board
        self.slots = {}  # (board, seat) -> its slots, for those that grow
        self.faces = {}  # tile -> its first segment, for those that are laid
        self.states = {}  # (name, piece) -> value
        self.starting_states = {}
        self.variables = {}  # (name, instance) -> value
        self.locals = {}  # the values of the names from `var`, by number
        self.moved = frozenset()  # ("enters" or "leaves", place, piece), in the step under way
        self.happened = frozenset()  # the events of this turn that `first time` abilities wait for
        self.eliminated = frozenset()
        self.positions = ()  # noted for `times_seen`
        self.chance_uses = {}
        self.asked = None  # the seat that was last asked
        self.changed = True  # whether the action under way has done anything
        self.may_have_changed = False
        self.filled = frozenset()  # places that were added to since their limits were tested
        self.chosen_moves = ()  # each a chosen piece that was moved, and its claims
        self.tracked = frozenset()  # the claims whose pieces the rules have asked after
        self.exposed = frozenset()  # pieces that were shown to anyone in this turn
        self.move_ended = True  # since the last answer; None if it may have

    def copy(self):
        twin = copy.copy(self)
        of_pieces = "pieces", "where", "cells", "slots", "faces", "states"
        for name in (*of_pieces, "variables", "locals", "chance_uses"):
            setattr(twin, name, dict(getattr(self, name)))
        return twin

    def place(self, container, instance, holder=None):
        return Place(self._numbers[container, instance], holder)

    def container(self, place):
        return self.places[place.n][0]

    def instance(self, place):
        return self.places[place.n][1]

    def owner(self, place):
        return self.container(place).owner(self.instance(place))

    def label(self, place):
        return self.container(place).label(self.instance(place))

    def held(self, place):
        return self.pieces.get(place.n, ())

    def place_of(self, piece):
        return Place(self.where[piece])

    def board_at(self, place):
        return self.container(place).board

    def place_under(self, cell):
        return self.place(self.rules.containers[cell.board], cell.seat)

    def stack(self, cell):
        """The pieces on a cell, bottom first."""
        found = [
            piece
            for piece in self.held(self.place_under(cell))
            if cell.n in self.under(piece, cell.shape)
        ]
        return found if cell.shape.keeps_order else sorted(found)

    def way_of(self, piece):
        return self.states.get(("turned", piece), 0), self.states.get(("flipped", piece), False)

    def turn(self, piece, way):
        component = self.kind(piece).component
        for name, has_it, value in zip(
            ("turned", "flipped"), (component.turns, component.flips), way, strict=True
        ):
            if has_it:
                self.states[name, piece] = value

    def under(self, piece, board):
        """The numbers of the cells that a piece on this board covers."""
        kind, first = self.kind(piece), self.cells[piece]
        return outlines.covered(kind, board, first, *self.way_of(piece)) if kind.shape else [first]

    def cell_of(self, piece):
        if piece not in self.cells:
            return None
        place = self.place_of(piece)
        return Cell.on(self.board_at(place), self.cells[piece], self.instance(place))

    def kind(self, piece):
        return self.rules.catalog.group(piece).kind

    def piece_owner(self, piece):
        return self.rules.catalog.group(piece).owner

    def likeness(self, piece):
        """Equal for pieces that nobody could tell apart. A choice lists pieces in this order."""
        kind, place = self.kind(piece), self.place_of(piece)
        position = self.cells.get(piece, -1)
        if self.container(place).ordered:
            position = self.held(place)[::-1].index(piece)
        states = [
            _rank(state, self.states[name, piece]) for name, state in kind.component.state.items()
        ]
        cell = self.cell_of(piece)
        depth = self.stack(cell)[::-1].index(piece) if cell and cell.shape.keeps_order else 0
        return kind.index, depth, place.n, position, self.piece_owner(piece) or 0, *states

    def is_queue(self, place):
        """Whether its positions count from the piece that came first."""
        return self.container(place).ordered and self.container(place).type in ("row", "hand")

    def is_hidden(self, place):
        return self.container(place).seen_by != "everyone"

    def sees(self, seat, place):
        """`seat` is None for a spectator."""
        match self.container(place).seen_by:
            case _ if self.board_at(place):
                return True  # or may have seen it: the interpreter keeps no knowledge
            case "owner":
                return seat == self.owner(place)
            case "others":
                return seat not in (None, self.owner(place))
        return not self.is_hidden(place)

    def put(self, piece, place, cell=None, *, under=False):
        if piece in self.where:
            source = self.place_of(piece)
            if (left := self.cell_of(piece)) and left.shape.grows:
                growing.vacated(self, left)
            self.faces.pop(piece, None)
            self.pieces[source.n] = tuple(each for each in self.held(source) if each != piece)
            self.cells.pop(piece, None)
            self._count_good(piece, source, -1)
        self._count_good(piece, place, 1)
        there = self.held(place)
        self.pieces[place.n] = (piece, *there) if under else (*there, piece)
        self.where[piece] = place.n
        if cell is not None:
            self.cells[piece] = cell
            segments.laid(self, piece, at := self.cell_of(piece))
            if at.shape.grows:
                growing.filled(self, at)

    def _count_good(self, piece, place, change):
        """A hidden holding has as many of each good as there are pieces in its hand."""
        for holding in self.rules.holdings:
            if holding.hand == self.container(place).name:
                first = self.instance(place) * len(holding.goods)
                key = holding.name, first + holding.goods.index(self.kind(piece).name)
                self.variables[key] = self.variables.get(key, 0) + change

    def restart_states(self, piece, event=None):
        for name, state in self.kind(piece).component.state.items():
            if event is None or event in state.resets:
                self.states[name, piece] = self.starting_states[name, piece]

    def remaining(self):
        return [seat for seat in range(self.rules.players) if seat not in self.eliminated]

    def in_play(self, piece):
        return self.where[piece] != BOX.n

    def chance(self, name, owner):
        earlier = self.chance_uses.get((name, owner), 0)
        self.chance_uses[name, owner] = earlier + 1
        return Stream(self.seed, name, owner, earlier)


def _rank(state, value):
    if value is None:
        return -1
    return state.words.index(value) if state.type == "word" else getattr(value, "n", value)
