"""What follows a dot."""

from fractions import Fraction

from kibitz.language import forms
from kibitz.language.boards import DIRECTIONS, ROLES
from reference.interpreter import (
    bundles,
    cells,
    claims,
    conversions,
    expressions,
    families,
    geometry,
    sides,
    sight,
)
from reference.interpreter.values import (
    Bundle,
    Cell,
    Column,
    Effect,
    Family,
    Group,
    KindOf,
    Lane,
    Piece,
    Place,
    Player,
    RuleError,
    Stream,
)


def read(cx, subject, expr):
    if expr.name == "count":
        return count(cx, subject)
    match subject := conversions.single(subject):
        case Bundle():
            return subject[expr.name]
        case tuple() if type(subject) is tuple and any(isinstance(each, Cell) for each in subject):
            return read(cx, conversions.cells(cx, subject), expr)
        case str() if sides.is_side(cx, subject):
            if family := expressions.reference(cx, expr):
                return families.settled(cx, family)
            return read(cx, conversions.players(cx, subject), expr)
        case None:
            return _of_none(cx, expr)
        case Piece() if _is_of_its_cell(cx, expr.name):
            sight.glimpse(cx, [subject])
            return read(cx, conversions.cell(cx, subject), expr)
        case Piece():
            return of_piece(cx, subject, expr.name)
        case Player():
            return _of_player(cx, subject, expr.name)
        case Group() if subject.sort is Player or (subject.sort is None and _is_players(cx, expr)):
            return Stream(lambda: (_of_player(cx, each, expr.name) for each in subject))
        case Cell():
            return cells.of_cell(cx, subject, expr)
        case str() if cx.rules.board_naming([subject]) and (
            cells.is_own(cx, expr.name)
            or subject not in cx.rules.catalog.by_name
            or expr.name in ROLES
            or (isinstance(subject, KindOf) and subject != cx.world.kind(subject.piece.n).name)
        ):
            return cells.of_cell(cx, conversions.cell(cx, subject), expr)
        case Place() if (board := cx.world.board_at(subject)) and expr.name in board.layers:
            layer = cx.rules.containers[board.layers[expr.name].name]
            return cx.world.place(layer, cx.world.instance(subject))
        case Group() | Lane() | Place() if (found := _of_cells(cx, subject, expr)) is not None:
            return found
        case Group() if _is_of_its_cell(cx, expr.name):
            return Stream(lambda: (read(cx, each, expr) for each in subject))
        case Lane() if expr.name == "number":
            return subject.n + 1
        case Place() if expr.name in ("top", "bottom", "size", "holder", "rows", "columns"):
            return _of_place(cx, subject, expr.name)
        case str() if subject in cx.rules.catalog.by_name:
            kind = cx.rules.catalog.by_name[subject]
            return _of_kind(cx, kind, expr.name, getattr(subject, "piece", None))
    pieces = conversions.pieces(cx, subject)
    if expr.name == "pieces":
        return pieces
    values = tuple(of_piece(cx, piece, expr.name) for piece in pieces)

    def read_again():
        return [of_piece(cx.reading(), piece, expr.name) for piece in pieces]

    is_state = any(expr.name in each.state for each in cx.rules.catalog.components.values())
    return Column(values, of_piece(cx, None, expr.name), read_again if is_state else None)


def _of_cells(cx, subject, expr):
    is_board = isinstance(subject, Place) and cx.world.board_at(subject)
    if is_board or isinstance(subject, Lane) or getattr(subject, "sort", Piece) in (Cell, None):
        return cells.of_several(cx, conversions.cells(cx, subject), expr)
    return None


def count(cx, things):
    """How many there are; of conditions, how many hold."""
    if isinstance(things, Cell) and things.shape.stacks:
        return len(cx.world.stack(things))
    if isinstance(things, Place):
        return len(cx.world.held(things))
    if isinstance(things, Column) and isinstance(things.blank, Bundle):
        things = conversions.single(things)
    if isinstance(things, Bundle):
        return sum(things.values())
    if isinstance(things, Family) and not families.is_groups(things):
        return sum(count(cx, each) for each in families.members(cx, things))
    return sum(item is not False for item in conversions.items(cx, things))


def _is_players(cx, expr):
    declared = families.declared(cx, expr.name)
    return families.is_per_player(declared) or expr.name in (
        *cx.rules.definitions,
        *cx.rules.goods,
        "seat",
    )


def _of_none(cx, expr):
    if expr.name in ("seat", "row", "column", "number", "size"):
        return 0
    boards = cx.rules.boards.values()
    if expr.name in (*ROLES, "segments", "ends") and boards:
        return Group(Cell, ())
    if expr.name in ("top", "bottom", "next", "previous") and any(
        b.stacks or b.is_track for b in boards
    ):
        return None
    if board := next((each for each in boards if expr.name in each.properties), None):
        return cells.printed(board, expr.name, None)
    if _is_players(cx, expr) or cells.is_own(cx, expr.name) or expr.name in ("top", "bottom"):
        raise RuleError(f"{expr.subject.text} is none", expr.subject)
    return Group(Piece, ()) if expr.name == "pieces" else of_piece(cx, None, expr.name)


def of_piece(cx, piece, name):
    """`piece` may be None."""
    world = cx.world
    if piece is None:
        return _of_kind(cx, None, name, None)
    kind = world.kind(piece.n)
    if name in ("owner", "container", "holder", "cell") or name == kind.component.back:
        sight.glimpse(cx, [piece])
    else:
        sight.look_at(cx, [piece])
    if name in ("container", "holder"):
        claims.track(cx, piece)
    match name:
        case "owner":
            return _player(world.piece_owner(piece.n))
        case "container":
            return world.place_of(piece.n)
        case "holder":
            return _player(world.owner(world.place_of(piece.n)))
        case "cell":
            return conversions.cell(cx, piece)
        case "cells" if name not in (*cx.rules.catalog.property_types, *kind.component.state):
            first = world.cell_of(piece.n)
            return Group.of(
                Cell, map(first.beside, world.under(piece.n, first.shape)) if first else ()
            )
    if formula := kind.formulas.get(name):
        holder = _player(world.owner(world.place_of(piece.n)))
        return cx.but(scope={}, me=holder or cx.me or Player(0), this=piece).value(formula)
    value = world.states[name, piece.n] if name in kind.component.state else None
    if name not in kind.component.state:
        value = _of_kind(cx, kind, name, piece)
    return KindOf.read(value, piece) if isinstance(value, str) else value


def _player(seat):
    return None if seat is None else Player(seat)


def _of_kind(cx, kind, name, bearer):
    """A kind that lacks the property, and `none`, give 0, false or none."""
    catalog = cx.rules.catalog
    for component in catalog.components.values():
        if name in component.state:
            return {"number": 0, "truth": False}.get(component.state[name].type)
    if name in catalog.effect_names:
        return Effect(kind.effects[name][1] if kind and name in kind.effects else None, bearer)
    if name in catalog.formula_names:
        return int(catalog.properties(kind).get(name, 0)) if kind else 0
    if name in catalog.bundles:
        counts = catalog.bundles[name][kind.index] if kind else ()
        return bundles.of(cx, dict(zip(cx.rules.goods, counts, strict=False)))
    if name in catalog.property_types:
        return printed(catalog, kind, name)
    if name in catalog.classes:
        return kind is not None and conversions.describes(name, kind)
    return Group(Cell, ()) if name == "cells" else None


def printed(catalog, kind, name):
    text = catalog.properties(kind).get(name) if kind else None
    match catalog.property_types[name]:
        case "number":
            whole = all(Fraction(each).denominator == 1 for each in catalog.property_values[name])
            return int(Fraction(text or 0)) if whole else Fraction(text or 0)
        case "truth":
            return bool(text and forms.truth_of(text))
    return text


def _of_player(cx, player, name):
    rules, declared = cx.rules, families.declared(cx, name)
    match name:
        case "next" | "previous":
            way = 1 if name == "next" else -1
            return Player((player.n + way) % rules.players, backwards=way < 0)
        case "seat":
            return player.n + 1
        case "side" if rules.side_names:
            return sides.name_of(cx, player)
        case "forward" | "backward" | "forward_diagonals":
            return geometry.facing(cx.directed_board, player, name)
    if families.is_per_player(declared):
        return families.settled(cx, families.of_player(declared, player))
    if name in rules.definitions:
        return expressions.defined(cx.but(me=player), name, ())
    if name in rules.goods:
        return bundles.counted(cx, name, player).amount
    numbers = cx.world.where if name == "pieces" else conversions.numbers_of(cx, name)
    owned = [n for n in numbers if cx.world.piece_owner(n) == player.n]
    if len(owned) == 1 and name != "pieces":
        return sight.named(cx, owned)[0]
    return Group.of(Piece, sight.named(cx, filter(cx.world.in_play, owned)))


def at_position(cx, place, position):
    """From 1: the oldest of a row, or the top of a pile."""
    held = cx.world.held(place)[:: 1 if cx.world.is_queue(place) else -1]
    there = held[position - 1 : position] if position >= 1 else ()
    return next(iter(sight.found_in(cx, place, there)), None)


def _is_of_its_cell(cx, name):
    """Whether cells have it, and no piece does."""
    catalog = cx.rules.catalog
    own = {*catalog.property_types, *catalog.bundles, *catalog.classes, *catalog.effect_names}
    own |= {state.name for state in catalog.every_state()}
    on_cells = {"row", "column", "number", "next", "previous", "forward", "backward", "ends"}
    on_cells |= {*DIRECTIONS, *ROLES, "segments"} - {"cells"}
    return name not in own and (name in on_cells or cells.is_own(cx, name))


def _of_place(cx, place, name):
    world, container = cx.world, cx.world.container(place)
    match name:
        case "size":
            return container.size or container.limit or 0
        case "holder":
            return _player(world.owner(place))
        case "rows" | "columns":
            return Group.of(
                Lane, (Lane(n, name, place) for n in range(getattr(container.board, name)))
            )
    end = world.held(place)[-1:] if name == "top" else world.held(place)[:1]
    return next(iter(sight.found_in(cx, place, end)), None)
