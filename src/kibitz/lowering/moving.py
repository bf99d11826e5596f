"""Moving and shuffling pieces, with all that follows for limits, secrets and the log."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import Span
from kibitz.ir import Bits, Num
from kibitz.language import shapes
from kibitz.language.fixes import Fix
from kibitz.language.model import Container
from kibitz.lowering import boards, convert, face_down, fitting, surprises, tiles
from kibitz.lowering.log import Entry
from kibitz.lowering.values import Bounds, Cell, Piece, Pieces, Place
from kibitz.schema import Spot
from kibitz.state.layout import KNOWING, routine
from kibitz.state.places import BOX, Transfer

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_TAKEN = "there is already a piece on that cell"


class Mover:
    def __init__(self, cx: Context) -> None:
        self.cx, self.store = cx, cx.store

    @routine
    def carry(self, piece: Num, source: Num, destination: Num, cell: Num) -> None:
        cx, store = self.cx, self.store
        # In the log, a cell stands in for its board, as -1 less its number among all cells.
        left = source
        if store.boards:
            lay_on = store.cell_of[piece]
            left = ir.select(
                self._is_seen(source, lay_on), -1 - store.logged(source, lay_on), source
            )
        self.shift(piece, source, destination, cell)
        with ir.when(ir.flag(KNOWING)):
            cx.knowledge.moved(piece, source, destination)
            reached = ir.select(
                self._is_seen(destination, cell), -1 - store.logged(destination, cell), destination
            )
            cx.log.write(Entry.MOVE, piece, left, reached, cx.knowledge.followers(piece))

    def _is_seen(self, place: Num, cell: Num) -> Num:
        """Whether this is a cell that the log may name."""
        is_open = self.cx.places.table(lambda spot: not (spot.board and spot.board.is_screened))
        return (cell >= 0) & is_open[place]

    def shift(self, piece: Num, source: Num, destination: Num, cell: Num) -> None:
        """Move a piece, and leave it to the caller to say who saw what."""
        self.cx.screens.before_move(piece)
        self.store.lift(piece, source)
        self.store.drop(piece, destination, cell)
        self.cx.screens.after_move(piece)
        self.cx.piece_states.after_move(piece, destination)
        self.cx.arrivals.note(piece, source, destination)

    def by_name(self, place: Num, container: Container) -> tuple[ir.Array, Num]:
        """A place's pieces in an order that the order of the rules file does not change."""
        cx = self.cx
        possible = cx.places.held_by(cx.places.of(container))
        groups = sorted(cx.catalog.groups, key=lambda group: (group.kind.name, group.owner or 0))
        order = [piece for group in groups if group.mask & possible for piece in group.pieces]
        found, length = ir.scratch("sorted", ir.I16, len(order) + 1), ir.var(0)
        with ir.count(len(order)) as rank:
            piece = ir.Table(order)[rank]
            found[length] = piece
            length.add(self.store.where[piece] == place)
        return found, length


def as_public(pieces: Piece | Pieces) -> Piece | Pieces:
    return replace(pieces, bounds=replace(pieces.bounds, secrets=()))


def too_full(container: Container) -> str:
    return f"{container.name} can hold {container.limit} at most"


def allow(
    cx: Context,
    bounds: Bounds,
    bits: Bits | None,
    to: Place,
    span: Span,
    *,
    blind: bool = False,
    is_shuffled: bool = False,
) -> None:
    """Note that these pieces may go there, and refuse any that the container does not take."""
    cx.transfers[Transfer(bounds.possible, bounds.origins, to.ids, not bounds.shown, blind)] = None
    cx.arrivals.expect(bounds, to)
    cx.changed += [each.name for each in cx.places.containers({*bounds.origins, *to.ids})]
    for container in cx.places.containers(to.ids):
        cx.secrecy.hide(container)
        # Hidden pieces that are stacked on others make a stretch that guesses cannot describe.
        is_stacked = container.ordered and container.seen_by != "everyone" and not bounds.shown
        cx.deductions.are_needed |= is_stacked and not is_shuffled
        cx.deductions.are_needed |= bool(container.board and container.board.is_face_down)
        if container.limit is not None:
            cx.filled[container] = span
        places = cx.places.of(container)
        barred = bounds.possible & ~cx.places.spots[places.start].declared
        if barred and bits is not None:
            if cx.secrecy.unseen(bounds):
                cx.stop()  # or whether the move is legal would give a hidden face away
            wrong = (bits & Bits.of(barred)).any() & (to.n >= places.start) & (to.n < places.stop)
            holds = ", ".join(word.value for word in container.holds)
            cx.refuse_if(wrong, f"{container.name} holds only {holds}", span)


def move(
    cx: Context,
    moved: Piece | Pieces,
    to: Place | Cell,
    span: Span,
    *,
    under: bool = False,
    way: Num | None = None,
) -> None:
    """Move pieces. One that is given a `way` round is known to fit there."""
    cell: Num = -1
    board = to.board if isinstance(to, Cell) else None
    if isinstance(to, Cell):
        cell, to = to.n, boards.as_place(to.board)
    bounds, spots = moved.bounds, cx.places.spots
    single = isinstance(moved, Piece)
    bits = Bits.single(moved.n, bounds.possible) if isinstance(moved, Piece) else moved.bits
    # Everyone knows which piece the rules have named, so the box has nothing to hide of it.
    named = single and BOX in to.ids and bounds.named and all(s.named for s in bounds.secrets)
    allow(cx, replace(bounds, secrets=()) if named and to.ids == (BOX,) else bounds, bits, to, span)
    cx.claims.moving(moved, span)
    reorders = any(spots[place].container.ordered for place in to.ids)
    if isinstance(moved, Piece):
        moves = moved.n >= 0 if moved.optional else 1
        if board:
            moves = moves & (_lies_so(cx, moved, Cell(cell, board), under, way) == 0)
        elif bounds.origins.intersection(to.ids) and not reorders:
            moves = moves & (cx.store.where[ir.maximum(moved.n, 0)] != to.n)
    elif bounds.origins.isdisjoint(to.ids):
        moves = 1 if moved.least else bits.any()
    else:
        bits = bits if reorders else bits - cx.store.contents(to.n, bounds.possible)
        moves = bits.any()
    with ir.when(moves), cx.deductions.holding(moved):
        surprises.mark_use_of(cx, bounds)
        if board and way is None:
            assert isinstance(moved, Piece)
            need_room(cx, Cell(cell, board), span, moved)
        elif board:
            tiles.need_cells_round(cx, Cell(cell, board), span)
        tiles.need_bare(cx, bits, bounds, span)
        if cx.actor and reorders and bounds.origins.intersection(to.ids):
            cx.fixes.add(Fix.PUT_BACK)
            with ir.when(_is_put_back(cx, moved, bits, to, under) == 0):
                cx.change()
            ir.mark("write")
        else:
            cx.change()
        if isinstance(moved, Piece):
            source = cx.store.where[moved.n]
            if not moved.by_position:
                with ir.when(_picked_in_secret(cx, bounds, bits, to).any() if BOX in to.ids else 1):
                    cx.knowledge.lose_track(source)
            if named:
                with ir.when(to.n == BOX):
                    cx.knowledge.show(moved.n, cx.places.everyone)
            if board and way is not None:
                board.set_way(moved.n, way)
                cx.changed += cx.piece_states.ways
            carry(cx, moved.n, source, to, cell, under=under)
            if under and board and board.shape.keeps_order:
                board.bury(moved.n, cell)
        else:
            _move_several(cx, moved, bits, to, under, reorders)
        if cx.secrecy.unseen(bounds) and any(p == BOX or _shows(spots[p]) for p in to.ids):
            cx.stop()
    if isinstance(moved, Pieces):
        _rule_out(cx, moved, to)
    if not any(spots[place].secret_bit for place in to.ids if place != BOX):
        for secret in bounds.secrets:
            if BOX in to.ids and not (named or secret.announced):
                secret.boxed = True
            else:
                cx.secrecy.reveal(secret)


def _lies_so(cx: Context, moved: Piece, to: Cell, under: bool, way: Num | None) -> Num:
    """Whether a piece already lies as a move to this cell would leave it."""
    board, store = to.board, cx.store
    if way is None and not (under or board.shape.stacks or fitting.figures_of(board, moved)):
        return board.at[to.n] == moved.n
    piece = ir.maximum(moved.n, 0)
    found = (store.where[piece] == board.place) & (store.cell_of[piece] == to.n)
    if board.shape.keeps_order:
        found &= store.on_cells.below[piece] < 0 if under else board.at[to.n] == piece
    return found if way is None else found & (board.way_of(piece) == way)


def _shows(spot: Spot) -> bool:
    return bool(spot.seers) or (spot.is_face_down and spot.container.seen_by == "owner")


def _is_put_back(cx: Context, moved: Piece | Pieces, bits: Bits, to: Place, under: bool) -> Num:
    """Whether everyone can tell that the move leaves this pile as it was."""
    length, found = cx.store.length[to.n], ir.var(0)
    if isinstance(moved, Pieces) and moved.all_of and moved.whole:
        return moved.all_of.n == to.n
    with ir.when(cx.places.ordered[to.n] & (bits.count() == 1)), ir.when(length > 0):
        is_plain = (length == 1) | (cx.places.secret_bit[to.n] == 0)
        found.set(is_plain & bits.has(cx.store.listed(to.n, 0 if under else length - 1)))
    return found


def place(cx: Context, piece: Piece, to: Place | Cell, span: Span) -> None:
    """Move a piece that is known to be in the box."""
    if isinstance(to, Place):
        move(cx, piece, to, span)
        return
    board = boards.as_place(to.board)
    allow(cx, piece.bounds, Bits.single(piece.n, piece.bounds.possible), board, span)
    need_room(cx, to, span, piece)
    cx.change()
    carry(cx, piece.n, BOX, board, to.n)


def need_room(cx: Context, cell: Cell, span: Span, piece: Piece | None = None) -> None:
    """Fail unless a cell can take a piece: this one as it is turned, or else one of one square."""
    tiles.need_cells_round(cx, cell, span)
    if piece and (reason := shapes.why_barred(cell.board.shape)):
        cx.fail_if(Bits.of(cx.catalog.shaped & piece.bounds.possible).has(piece.n), reason, span)
    if piece and (figures := fitting.figures_of(cell.board, piece)):
        figure = figures.figure(piece.n, cell.board.way_of(piece.n))
        has_room = figures.lies_within(figure, cell.n, fitting.free_cells(cx, cell.board, piece))
        message = 'the piece does not fit there; "lay" offers only the places where it does'
        cx.fail_if(has_room == 0, message, span)
    elif not cell.board.shape.stacks:
        cx.fail_if(cell.board.at[cell.n] >= 0, _TAKEN, span)


def carry(
    cx: Context, piece: Num, source: Num, to: Place, cell: Num = -1, *, under: bool = False
) -> None:
    cx.shared(Mover).carry(piece, source, to.n, cell)
    if under:
        with ir.when(cx.places.ordered[to.n]):
            cx.store.bury(to.n)


def _move_several(
    cx: Context, moved: Pieces, bits: Bits, to: Place, under: bool, reorders: bool
) -> None:
    store, source = cx.store, moved.all_of
    ordered = source and all(cx.places.spots[place].container.ordered for place in source.ids)
    if source and moved.whole and ordered:
        # The pile keeps its order.
        with ir.count(store.length[source.n]):
            piece = store.top(source.n) if under else store.listed(source.n, 0)
            carry(cx, piece, source.n, to, under=under)
        return
    if not moved.whole or reorders:
        lose_track_around(cx, _picked_in_secret(cx, moved.bounds, bits, to))
    elif source and cx.knowledge.facts:
        with ir.when(ir.flag(KNOWING)):
            cx.knowledge.facts.move_all(source.n, to.n)
    rest = Bits.variable(moved.bounds.possible, bits)
    hides = any(cx.places.spots[place].secret_bit for place in to.ids)
    if source or not (reorders or hides) or len(moved.bounds.origins) == 1:
        with face_down.drain_in_sight(cx, rest, moved.bounds) as piece:
            carry(cx, piece, store.where[piece], to, under=under)
        return
    # Place by place: piece by piece, the new order would show how hidden kinds compare.
    with ir.count(len(cx.places.spots)) as place:
        here = rest & store.contents(place, moved.bounds.possible)
        rest.set(rest - here)
        with face_down.drain_in_sight(
            cx, Bits.variable(here.possible, here), moved.bounds
        ) as piece:
            carry(cx, piece, place, to, under=under)


def _picked_in_secret(cx: Context, bounds: Bounds, bits: Bits, to: Place) -> Bits:
    """All of these, but for any that were shown on their way to the box."""
    if BOX not in to.ids or not bounds.shown:
        return bits
    return bits - cx.knowledge.known(cx.places.public).only_if(to.n == BOX)


def lose_track_around(cx: Context, bits: Bits) -> None:
    """Make others lose track of the places of these pieces, which were picked out in secret."""
    if cx.knowledge.needed:
        with ir.when(ir.flag(KNOWING)), (bits & Bits.of(cx.knowledge.hideable)).each() as piece:
            cx.knowledge.lose_track(cx.store.where[piece])


def _rule_out(cx: Context, moved: Pieces, to: Place) -> None:
    source = moved.all_of
    if source and moved.bounds.secrets and not moved.whole and set(source.ids).isdisjoint(to.ids):
        with ir.when(ir.flag(KNOWING)), Bits.of(moved.bounds.possible).each() as piece:
            cx.knowledge.rule_out(source.n, piece)


class _Shuffler:
    def __init__(self, cx: Context, container: Container) -> None:
        self.cx, self.container = cx, container

    @routine
    def shuffle(self, place: Num) -> None:
        cx, container = self.cx, self.container
        if container.ordered:
            instance = place - cx.places.first[container]
            generator = cx.chance.generator(container.name, instance, container.instances)
            pieces, length = cx.shared(Mover).by_name(place, container)
            generator.shuffle(pieces, 0, length)
            with ir.count(length) as position:
                cx.store.order[cx.store.list_start[place] + position] = pieces[position]
        cx.knowledge.lose_track(place)
        cx.log.write(Entry.SHUFFLE, place)

    @routine
    def restock(self, place: Num, spare: Num) -> None:
        cx = self.cx
        cx.knowledge.lose_track(spare)
        with cx.store.held(spare).each() as piece:
            cx.shared(Mover).carry(piece, spare, place, -1)
        self.shuffle(place)

    @routine
    def draw_blind(self, place: Num) -> Num:
        cx, container = self.cx, self.container
        instance = place - cx.places.first[container]
        generator = cx.chance.generator(container.name, instance, container.instances)
        pieces, length = cx.shared(Mover).by_name(place, container)
        cx.knowledge.lose_track(place)
        return pieces[generator.below(length)]


def shuffle(cx: Context, place: Place) -> None:
    cx.stop()
    surprises.mark_chance()
    for container in cx.places.containers(place.ids):
        cx.secrecy.hide(container)
        cx.changed.append(container.name)
        with ir.when(is_in(cx, place, container)):
            cx.shared(_Shuffler, container).shuffle(place.n)


def restock(cx: Context, place: Place, container: Container, spare: Place, span: Span) -> None:
    """Shuffle all of `spare` into the place."""
    pieces = convert.contents(cx, spare)
    allow(cx, pieces.bounds, pieces.bits, place, span, is_shuffled=True)
    cx.stop()
    surprises.mark_chance()
    cx.shared(_Shuffler, container).restock(place.n, spare.n)


def draw_blind(cx: Context, place: Place, container: Container) -> Num:
    """Pick a piece at random from a container that has no order."""
    surprises.mark_chance()
    return cx.shared(_Shuffler, container).draw_blind(place.n)


def is_in(cx: Context, place: Place, container: Container) -> Num:
    places = cx.places.of(container)
    if all(each in places for each in place.ids):
        return 1
    return (place.n >= places.start) & (place.n < places.stop)
