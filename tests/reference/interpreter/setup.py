"""The position before the first step of the flow."""

from kibitz.language import syntax
from kibitz.language.growing import coordinates
from kibitz.language.placements import read_placement
from reference.interpreter import families, growing, outlines, storing
from reference.interpreter.values import BOX, Cell, Piece


def set_up(cx):
    for group in cx.rules.catalog.groups:
        for name, state in group.kind.component.state.items():
            start = storing.starting_value(cx.but(this=Piece(group.first)), state)
            start = storing.fitted(cx, state, start, state)
            cx.world.starting_states |= {(name, piece): start for piece in group.pieces}
    place_pieces(cx)
    for variable in cx.rules.variables.values():
        storing.restart(cx, families.of_player(variable, None))


def place_pieces(cx):
    rules, world = cx.rules, cx.world
    for piece in (piece for group in rules.catalog.groups for piece in group.pieces):
        world.put(piece, BOX)
        world.restart_states(piece)
    world.slots = {}
    for key in world.variables:
        variable = rules.variables[key[0]]
        if variable.type in ("cell", "cells") and rules.board_of(variable).grows:
            storing.store_at(cx, variable, key, None, variable)
    for container, seat in world.places:
        if (board := container.board) and board.start:
            whose, taken = container.owner(seat), sum(1 << piece for piece in world.cells)
            for layer, cell, piece, way in read_placement(
                board.start, board, rules.catalog, rules.seat_names, whose, taken
            ):
                if layer.grows:
                    point = growing.point_at(layer, *coordinates(cell, layer.type))
                    cell = growing.claim(world, Cell.on(layer, 0, seat), point).n
                world.put(piece, world.place(rules.containers[layer.name], seat), cell)
                flipped, turned = divmod(way, outlines.circle(layer))
                world.turn(piece, (turned, bool(flipped)))
    entries = [(each, entry) for each in rules.containers.values() for entry in each.start]
    # `3 * camel` comes first, so that a plain `card` can mean all the rest.
    for container, entry in entries:
        if _is_counted(entry):
            _give_so_many(cx, container, cx.number(entry.left), entry.right)
    for container, entry in entries:
        if not _is_counted(entry):
            _share_out(cx, container, entry)


def _is_counted(entry):
    return isinstance(entry, syntax.Binary) and entry.op == "*"


def _left(cx, wanted):
    """The pieces in the box that are of that sort, or meet that condition on `it`."""
    boxed = sorted(cx.world.held(BOX))
    return [n for n in boxed if cx.reading().naming("it", Piece(n)).truth(wanted)]


def _belongs(cx, piece, container, instance):
    properties = cx.rules.catalog.properties(cx.world.kind(piece))
    for axis, index in zip(container.axes, container.coordinates(instance), strict=True):
        if axis.is_player and cx.world.piece_owner(piece) not in (None, index):
            return False
        if axis.name and not axis.is_player and properties.get(axis.name) != axis.labels[index]:
            return False
    return True


def _add(cx, piece, place):
    """The first that was written lies on top of a pile, and has been longest in a row."""
    cx.world.put(piece, place, under=not cx.world.is_queue(place))


def _give_so_many(cx, container, count, wanted):
    for instance in range(container.instances):
        fitting = [n for n in _left(cx, wanted) if _belongs(cx, n, container, instance)]
        for piece in fitting[:count]:
            _add(cx, piece, cx.world.place(container, instance))


def _share_out(cx, container, wanted):
    left = _left(cx, wanted)
    for group in cx.rules.catalog.groups:
        homes = [n for n in range(container.instances) if _belongs(cx, group.first, container, n)]
        for position, piece in enumerate(n for n in left if n in group.pieces and homes):
            home = cx.world.place(container, homes[position % len(homes)])
            _add(cx, piece, home)
