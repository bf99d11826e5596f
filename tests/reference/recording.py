"""The interpreter's position, written as a record writes its values."""

import json

from reference.interpreter import geometry
from reference.interpreter.values import Cell, Group, Piece, Place, Player


def recorded(world):
    found = {"eliminated players": [f"p{seat + 1}" for seat in sorted(world.eliminated)]}
    for place in map(Place, range(1, len(world.places))):
        found[world.label(place)] = _contents(world, place)
    for (name, instance), value in world.variables.items():
        variable = world.rules.variables[name]
        if not (variable.internal or getattr(variable, "hand", "")):
            found[variable.label(instance)] = _written(world, value)
    return found


def _contents(world, place):
    if board := world.board_at(place):
        order, cells = list if board.keeps_order else sorted, map(world.cell_of, world.held(place))
        return {
            geometry.name(world, c): " + ".join(
                order(_piece(world, n) for n in world.stack(c)[::-1])
            )
            for c in cells
        }
    top_first = [_piece(world, n) for n in reversed(world.held(place))]
    return top_first if world.container(place).ordered else sorted(top_first)


def _piece(world, piece):
    """Such as `camel`, or `archer (p1, health=2)`."""
    kind, owner = world.kind(piece), world.piece_owner(piece)
    facts = [] if owner is None else [f"p{owner + 1}"]
    for name in sorted(name for name, state in kind.component.state.items() if not state.internal):
        value = _written(world, world.states[name, piece])
        facts.append(f"{name}={value if isinstance(value, str) else json.dumps(value)}")
    return f"{kind.name} ({', '.join(facts)})" if facts else kind.name


def _written(world, value):
    match value:
        case Piece():
            return _piece(world, value.n)
        case Player():
            return f"p{value.n + 1}"
        case Cell():
            return geometry.name(world, value)
        case Group():
            return [_written(world, each) for each in value]
    return value
