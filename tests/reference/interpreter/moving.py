"""Steps that move, shuffle and show pieces."""

import itertools
from fractions import Fraction

from kibitz.language import syntax
from kibitz.language.model import Variable
from reference.interpreter import (
    claims,
    conversions,
    expressions,
    families,
    growing,
    outlines,
    segments,
    sight,
)
from reference.interpreter.referee import Refused
from reference.interpreter.registry import step, uses
from reference.interpreter.values import (
    BOX,
    Cell,
    Column,
    Family,
    Group,
    Lane,
    Piece,
    Place,
    Player,
    RuleError,
)


def places_in(cx, expr):
    """A container, or each of several."""

    def places(value):
        if isinstance(value, Family | tuple):
            return [place for item in conversions.items(cx, value) for place in places(item)]
        return [conversions.present(value, expr)]

    return places(cx.value(expr))


def _allow(cx, pieces, place, step):
    holds = cx.world.container(place).holds
    for piece in pieces if holds else ():
        if not any(conversions.describes(word.value, cx.world.kind(piece.n)) for word in holds):
            sight.look_at(cx, [piece])
            raise Refused(f"{cx.world.label(place)} does not hold this", step)
    sight.glimpse(cx, pieces if holds else [])


def _carry(cx, piece, place, cell=None, *, under=False):
    world = cx.world
    if (source := world.place_of(piece)) != place:
        world.moved |= {("leaves", source, piece), ("enters", place, piece)}
    world.put(piece, place, cell, under=under)
    world.restart_states(piece, None if world.is_hidden(place) and cell is None else "moved")
    if cell is None:
        world.turn(piece, (0, False))
    world.changed = True
    if world.container(place).limit is not None:
        world.filled |= {place}


def _move(cx, pieces, to, step, *, under=False, is_whole=False):
    """Move the pieces one by one, to a container or a cell."""
    world = cx.world
    place, cell = (world.place_under(to), to.n) if isinstance(to, Cell) else (to, None)
    holds_one = cell is not None and not to.shape.stacks
    if holds_one and len(pieces) > 1:
        raise RuleError("a cell holds only one piece", step)
    _allow(cx, pieces, place, step)
    claims.moving(cx, pieces, step)
    if (
        cell is not None
        and to.shape.type in ("grid", "hex")
        and (to.shape.stacks or to.shape.grows)
    ):
        if any(world.kind(piece.n).shape for piece in pieces):
            raise RuleError("a shape cannot lie there", step)
    if cell is not None and to.shape.keeps_order:
        pieces = list(
            itertools.dropwhile(
                lambda p: [p.n] == world.stack(to)[:: 1 if under else -1][:1], pieces
            )
        )
    elif cell is not None and pieces and world.kind(pieces[0].n).shape and holds_one:
        (piece,), holds_one = pieces, False
        covered = outlines.covered(world.kind(piece.n), to.shape, to.n, *world.way_of(piece.n))
        if not all(n is not None and {*world.stack(to.beside(n))} <= {piece.n} for n in covered):
            raise RuleError("it does not fit there", step)
        pieces = pieces * ((world.place_of(piece.n), world.cell_of(piece.n)) != (place, to))
    elif not world.container(place).ordered:
        there = world.stack(to) if cell is not None else world.held(place)
        pieces = [piece for piece in pieces if piece.n not in there]
    if pieces and holds_one and world.stack(to):
        raise RuleError("there is already a piece on that cell", step)
    if pieces and cell is not None and to.shape.grows:
        growing.need_room(world, to, step)
    if any(world.stack(each) for piece in pieces for each in segments.of_tile(world, piece.n)):
        raise RuleError("there are pieces on that tile", step)
    secret = any(sight.is_secret(cx, piece) for piece in pieces)
    before, had_changed = world.held(place), world.changed
    for piece in pieces:
        _carry(cx, piece.n, place, cell, under=under)
    is_plain = is_whole or (len(pieces) == 1 and (len(before) == 1 or not world.is_hidden(place)))
    if is_plain and world.container(place).ordered and world.held(place) == before:
        world.changed = had_changed
    if not world.is_hidden(place):
        sight.expose(cx, pieces)
    if secret and world.container(place).seen_by != "nobody":
        cx.referee.end_move()
    sight.glimpse(cx, pieces)


def lay(cx, piece, to, way, step):
    was_turned = cx.world.way_of(piece.n) != way
    cx.world.turn(piece.n, way)
    cx.world.changed |= was_turned
    _move(cx, [piece], to, step)


def _moved(cx, expr):
    """`pile.pieces` is moved as the pile is."""
    if isinstance(expr, syntax.Attribute) and expr.name == "pieces":
        if isinstance(subject := cx.value(expr.subject), Place):
            return subject
    return conversions.kept(cx, cx.value(expr))


def _new_group(cx, groups, where):
    places = (families.settled(cx, each) for each in families.completions(groups))
    if (empty := next((each for each in places if not cx.world.held(each)), None)) is None:
        raise RuleError("there are too many groups", where)
    return empty


def _destination(cx, expr):
    return _as_destination(cx, cx.present(expr))


def _as_destination(cx, found):
    return conversions.cell(cx, found) if isinstance(found, str) else found


@step("move")
def move(cx, step):
    world, under = cx.world, step.get("bottom", False)
    values = [_moved(cx, expr) for expr in step["pieces"]]
    to = _destination(cx, step["to"])
    if families.is_groups(to):
        to = _new_group(cx, to, step["to"])
    for value in values:
        for part in families.members(cx, value) if isinstance(value, Family) else [value]:
            if isinstance(part, Place) and world.container(part).ordered:
                # A pile keeps its order.
                pieces = sight.found_in(cx, part, world.held(part)[:: -1 if under else 1])
            elif isinstance(part, Cell) and part.shape.keeps_order:
                for _ in world.stack(part):
                    piece = Piece(world.stack(part)[-1 if under else 0])
                    _move(cx, [piece], to, step, under=under)
                continue
            elif isinstance(to, Cell) and to.shape.stacks:
                pieces = list(conversions.pieces(cx, part))
            else:
                pieces = sorted(conversions.pieces(cx, part), key=lambda p: (world.where[p.n], p))
            _move(cx, pieces, to, step, under=under, is_whole=isinstance(part, Place))


@step("swap")
def swap(cx, step):
    one, other = cx.present(step["container"]), cx.present(step["with"])
    if one == other:
        return
    first, second = conversions.pieces(cx, one), conversions.pieces(cx, other)
    secret = any(sight.is_secret(cx, piece) for piece in (*first, *second))
    for pieces, to in ((first, other), (second, one)):
        _allow(cx, pieces, to, step)
        for piece in pieces:
            _carry(cx, piece.n, to)
    if secret:
        cx.referee.end_move()


@step("rotate")
def rotate(cx, step):
    world, container = cx.world, cx.rules.containers[step["container"].name]
    places = [world.place(container, seat) for seat in world.remaining()]
    way = -1 if "to" in step and step["to"].name == "previous" else 1
    for position, pieces in enumerate(list(map(world.held, places)) if places[1:] else ()):
        for piece in pieces:
            _carry(cx, piece, places[(position + way) % len(places)])
    if container.seen_by != "everyone":
        cx.referee.end_move()


@step("place")
def place(cx, step):
    named, at = conversions.numbers_of(cx, cx.single(step["kind"])), cx.value(step["at"])
    if isinstance(at, Group | Lane) or type(at) is tuple:
        for cell in conversions.cells(cx, at):
            _place(cx, step, named, cell)
    else:
        _place(cx, step, named, _as_destination(cx, conversions.present(at, step["at"])))


def _place(cx, step, named, to):
    world, mine = cx.world, (None, cx.me and cx.me.n)
    spare = [n for n in named if not world.in_play(n) and world.piece_owner(n) in mine]
    sight.glimpse(cx, sight.found_in(cx, BOX, spare))
    if not spare:
        raise Refused("there is none left in the box", step)
    _move(cx, [Piece(spare[0])], to, step)


def _by_name(world, place):
    """What chance starts from, so that the order of the rules file has no say."""
    return sorted(world.held(place), key=lambda n: (world.kind(n).name, n))


def _chance(world, place):
    return world.chance(world.container(place).name, world.instance(place))


def _shuffle(cx, place):
    cx.referee.end_move()
    if cx.world.container(place).ordered:
        pile = _by_name(cx.world, place)
        _chance(cx.world, place).shuffle(pile)
        cx.world.pieces[place.n] = tuple(pile)


@step("shuffle")
def shuffle(cx, step):
    for expr in step["container"]:
        for each in places_in(cx, expr):
            _shuffle(cx, each)


def _refill(cx, source):
    expr, owner = cx.world.container(source).refill_from, cx.world.owner(source)
    return expr and cx.but(scope={}, me=cx.me if owner is None else Player(owner)).present(expr)


def _supply(cx, source):
    spare = _refill(cx, source)
    return len(cx.world.held(source)) + (len(cx.world.held(spare)) if spare else 0)


def draw(cx, source):
    """The top piece, or any piece of a container without an order."""
    world = cx.world
    if world.container(source).ordered:
        return world.held(source)[-1]
    pieces = _by_name(world, source)
    if len({world.kind(n) for n in pieces}) > 1:
        cx.referee.end_move()
    cx.referee.maybe_end_move()
    return pieces[_chance(world, source).below(len(pieces))]


def _deal(cx, source, receivers, step, cell=None):
    """A piece to each receiver in turn, while there are any."""
    world, spare = cx.world, _refill(cx, source)
    receivers = receivers[: _supply(cx, source)]
    if spare or not world.container(source).ordered:
        # Chance may be used, and after that a limit could no longer refuse the move.
        for target in set(receivers):
            limit = world.container(target).limit
            if limit is not None and len(world.held(target)) + receivers.count(target) > limit:
                raise Refused(f"{world.label(target)} would be over its limit", step)
    for target in receivers:
        if not world.held(source):
            _allow(cx, conversions.pieces(cx, spare), source, step)
            cx.referee.end_move()
            for piece in world.held(spare):
                _carry(cx, piece, source)
            _shuffle(cx, source)
        if cell and not cell.shape.stacks and world.stack(cell):
            raise RuleError("there is already a piece on that cell", step)
        piece = draw(cx, source)
        _allow(cx, sight.found_in(cx, source, [piece]), target, step)
        _carry(cx, piece, target, cell and cell.n)
    if receivers and world.is_hidden(source):
        cx.referee.end_move()


def _are_cells(cx, value):
    is_board = isinstance(value, Place) and cx.world.board_at(value)
    return is_board or isinstance(value, Cell | Lane | Group)


def change_owner(cx, cells, seat, where):
    """Exchange the owned pieces on these cells for that seat's copies from the box."""
    world = cx.world
    for cell in cells:
        for old in world.stack(cell)[::-1]:
            if world.piece_owner(old) in (None, seat):
                continue
            alike = (n for n in sorted(world.held(BOX)) if world.kind(n) is world.kind(old))
            if (new := next((n for n in alike if world.piece_owner(n) == seat), None)) is None:
                raise RuleError("that player has no such piece left", where)
            states = {name: world.states[name, old] for name in world.kind(old).component.state}
            first = world.cell_of(old)
            _carry(cx, old, BOX)
            _carry(cx, new, world.place_under(cell), first.n)
            world.states |= {(name, new): value for name, value in states.items()}
            uses["set", "an owner"] += 1


def _deal_from_cell(cx, source, amount, step):
    there, is_all = len(cx.world.stack(source)), amount and amount.text == "all"
    each = there if is_all else cx.number(amount) if amount else 1
    if _are_cells(cx, to := cx.reading().value(step["to"])):
        receivers = [cell for cell in conversions.cells(cx, to) for _ in range(each)]
    else:
        receivers = places_in(cx, step["to"]) * each
    if "up_to" not in step and not is_all and there < len(receivers):
        raise Refused("there are too few left", step)
    for receiver in receivers:
        if stack := cx.world.stack(source):
            _move(cx, [Piece(stack[-1])], receiver, step)


@step("deal")
def deal(cx, step):
    source, amount = cx.present(step["from"]), step.get("count") or step.get("up_to")
    if isinstance(source, Cell):
        _deal_from_cell(cx, source, amount, step)
        return
    if _are_cells(cx, to := cx.reading().value(step["to"])):
        cells, each = conversions.cells(cx, to), cx.number(amount) if amount else 1
        if "up_to" not in step and _supply(cx, source) < each * len(cells):
            raise Refused("there are too few left", step)
        for cell in cells:
            _deal(cx, source, [cx.world.place_under(cell)] * each, step, cell)
        return
    targets = places_in(cx, step["to"])
    if amount and amount.text == "all":
        held = len(cx.world.held(source))
        _deal(cx, source, (targets * held)[:held], step)
        return
    receivers = targets * (cx.number(amount) if amount else 1)
    if "up_to" not in step and _supply(cx, source) < len(receivers):
        raise Refused("there are too few left", step)
    _deal(cx, source, receivers, step)


@step("fill")
def fill(cx, step):
    source = cx.present(step["from"])
    for target in places_in(cx, step["container"]):
        size = cx.number(step["to"]) if "to" in step else cx.world.container(target).size
        _deal(cx, source, [target] * (size - len(cx.world.held(target))), step)


@step("take_from_matched")
def take_from_matched(cx, step):
    stacks, key = cx.value(step["from"]), step["match_value"]
    stack = families.settled(cx, families.with_index(stacks, cx.single(key), key))
    count = cx.number(step["count"]) if "count" in step else 1
    _deal(cx, stack, [cx.present(step.get("to") or stacks.declared.pays_to)] * count, step)


@step("reveal")
def reveal(cx, step):
    if "to" in step:
        cx.value(step["to"])
    for expr in step["pieces"]:
        declared = getattr(expressions.reference(cx, expr), "declared", None)
        if isinstance(declared, Variable) and declared.is_hidden:
            _say(cx)
            continue
        is_property = (
            isinstance(expr, syntax.Attribute) and expr.name in cx.rules.catalog.property_types
        )
        if _is_about_pieces(cx, value := cx.value(expr)) or is_property:
            uses["reveal", "a property"] += 1
            _say(cx)
            continue
        pieces = conversions.pieces(cx, value)
        cx.world.changed |= bool(pieces)
        sight.look_at(cx, pieces)
        sight.expose(cx, pieces)


@step("tell")
def tell(cx, step):
    if "to" in step:
        cx.value(step["to"])
    conversions.kept(cx, cx.single(step["value"]))
    _say(cx)


def _is_about_pieces(cx, value):
    if isinstance(value, str):
        return value not in cx.rules.catalog.classes
    is_players = isinstance(value, Group) and value.sort is Player
    return is_players or isinstance(value, int | Fraction | Column | Player)


def _say(cx):
    cx.world.changed = True
    cx.referee.end_move()
