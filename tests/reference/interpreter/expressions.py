"""Working out an expression: names, indexes, generators and calls."""

import re
from collections import Counter

from kibitz.language import syntax
from reference.interpreter import (
    abilities,
    attributes,
    bundles,
    cells,
    conversions,
    families,
    geometry,
    melds,
    operators,
    procedures,
    registry,
    sides,
    sight,
)
from reference.interpreter.values import (
    Bundle,
    Cell,
    Column,
    Dice,
    Family,
    Group,
    Lane,
    Local,
    Piece,
    Place,
    Player,
    RuleError,
    Stream,
    alike,
    is_number,
)


def evaluate(cx, expr):
    match expr:
        case syntax.Name(name=name):
            return _named(cx, name, expr)
        case syntax.Attribute():
            return attributes.read(cx, cx.value(expr.subject), expr)
        case syntax.Binary():
            return operators.binary(cx, expr)
        case syntax.Call():
            return _call(cx, expr)
        case syntax.CallFor():
            return _call_for(cx, expr)
        case syntax.Amounts():
            pairs = zip(expr.counts, expr.goods, strict=True)
            each = [{cx.single(good): cx.number(count)} for count, good in pairs]
            return bundles.total(cx, [bundles.of(cx, amounts) for amounts in each])
        case syntax.Numeral(value=value):
            return value if "." in expr.text else int(value)
        case syntax.Quoted(value=word):
            return word
        case syntax.Unary(op="not"):
            return not cx.truth(expr.operand)
        case syntax.Unary():
            return -cx.number(expr.operand)
        case syntax.Listed():
            return tuple(map(cx.value, expr.items))
        case syntax.Index():
            return _indexed(cx, expr)
        case syntax.Conditional():
            return cx.single(expr.yes if cx.truth(expr.condition) else expr.no)
        case syntax.Match():
            return _match(cx, expr)
        case syntax.Where():
            return _filtered(cx, cx.value(expr.collection), "it", expr.condition)
        case syntax.Generator():
            return _generator(cx, expr)
    raise NotImplementedError(type(expr).__name__)


def _named(cx, name, expr):
    rules, seat = cx.rules, cx.me.n if cx.me else 0
    if name in cx.scope:
        return _bound(cx, cx.scope[name], expr)
    if name in registry.NAMES and not _gives_way(cx, name):
        return registry.NAMES[name](cx, expr)
    if name in rules.numbers:
        value = rules.numbers[name].value
        if isinstance(value, tuple):
            return tuple(map(_plain, value))
        return abilities.changed(cx, name, (), _plain(value))
    if declared := families.declared(cx, name):
        return families.settled(cx, families.of_player(declared, cx.me))
    if name in rules.definitions:
        return defined(cx, name, ())
    if name in rules.seat_names:
        return Player(rules.seat_names.index(name))
    if re.fullmatch("p[1-9][0-9]?", name) and int(name[1:]) <= rules.players:
        return Player(int(name[1:]) - 1)
    for board in rules.boards.values():
        if name in board.zones:
            return Group.of(Cell, geometry.members(board, board.zones[name], seat))
        if board.find(name) is not None and name not in (*board.words, *rules.goods):
            return Cell.on(board, board.find(name), seat)
    if name in rules.goods:
        return bundles.counted(cx, name, cx.me)
    return procedures.call(cx, expr) if name in rules.procedures else name


def _gives_way(cx, name):
    """Names that came after the first release give way to a file's own."""
    rules = cx.rules
    own = (
        rules.numbers,
        rules.containers,
        rules.variables,
        rules.definitions,
        rules.catalog.classes,
    )
    return name in ("goods", "partners", "rivals") and any(name in each for each in own)


def _bound(cx, value, where):
    if isinstance(value, Local):
        value = cx.world.locals[value.n]
        if isinstance(value, Piece):
            return sight.named(cx, [value.n])[0]
        if isinstance(value, Group) and value.sort is Piece:
            return Group.of(Piece, sight.named(cx, [piece.n for piece in value]))
    if type(value) is str and bundles.is_good(cx, value):
        return bundles.counted(cx, value, cx.me)
    return _unchanged(value, where)


def _unchanged(value, where):
    """The states of several pieces must not change between being named and being used."""
    if isinstance(value, Column) and value.read_again:
        if Counter(value.read_again()) != Counter(value.values):
            raise RuleError(f"{where.text} has changed since it was named", where)
    return value


def _plain(fraction):
    return int(fraction) if fraction.denominator == 1 else fraction


def defined(cx, name, values):
    definition = cx.rules.definitions[name]
    names = (parameter.name for parameter in definition.parameters)
    value = cx.but(scope=dict(zip(names, values, strict=True))).value(definition.value)
    return abilities.changed(cx, name, values, value)


def _call(cx, call):
    definition = cx.rules.definitions.get(call.name)
    if definition and (definition.parameters or call.name not in registry.FUNCTIONS):
        return defined(cx, call.name, list(map(cx.value, call.arguments)))
    if call.name in cx.rules.patterns:
        return melds.test(cx, call.name, cx.pieces(call.arguments[0]).members)
    if call.name in cx.rules.procedures:
        return procedures.call(cx, call)
    return registry.FUNCTIONS[call.name](cx, call)


def _call_for(cx, expr):
    subject = cx.single(expr.subject)

    def as_player(player):
        if expr.call.name not in cx.rules.definitions:
            return cx.but(me=player).value(expr.call)
        return defined(cx.but(me=player), expr.call.name, list(map(cx.value, expr.call.arguments)))

    if isinstance(subject, Group):
        return Stream(lambda: map(as_player, subject))
    return as_player(conversions.present(subject, expr.subject))


def reference(cx, expr):
    """The container or variable that an expression names, with the indexes that it gives."""
    match expr:
        case syntax.Name(name=name) if name not in cx.scope and families.declared(cx, name):
            return families.of_player(families.declared(cx, name), cx.me)
        case syntax.Attribute(name=name) if _is_kept_for_a_cell(cx, expr):
            subject = cx.single(expr.subject)
            subject = conversions.cell(cx, subject) if isinstance(subject, Piece) else subject
            subject = conversions.present(subject, expr.subject)
            return families.of_cell(cx, families.declared(cx, name), subject, expr.subject)
        case syntax.Attribute(name=name) if families.is_per_player(families.declared(cx, name)):
            subject = cx.single(expr.subject)
            if (
                sides.is_side(cx, subject)
                and not (declared := families.declared(cx, name)).is_per_player
            ):
                return families.with_index(families.of_player(declared, None), subject, expr)
            if subject is None or isinstance(subject, Player):
                player = conversions.present(subject, expr.subject)
                return families.of_player(families.declared(cx, name), player)
        case syntax.Index():
            family = reference(cx, expr.subject)
            if family and None not in family.indexes and not family.declared.takes_player:
                return None  # a position in it
            return family and _with_indexes(cx, family, expr.indexes)
    return None


def _is_kept_for_a_cell(cx, expr):
    declared = families.declared(cx, expr.name)
    is_per_cell = declared is not None and declared.is_per_cell
    return is_per_cell and isinstance(cx.reading().single(expr.subject), Cell | Piece | str | None)


def _with_indexes(cx, family, indexes):
    for index in indexes:
        value = cx.single(index)
        value = conversions.cell(cx, value) if isinstance(value, Piece) else value
        family = families.with_index(family, value, index)
    return family


def _indexed(cx, expr):
    subject = cx.value(expr.subject)
    if isinstance(subject, Place) and cx.world.container(subject).ordered:
        if is_number(index := cx.single(expr.indexes[0])):
            return attributes.at_position(cx, subject, index)
    if isinstance(subject, Group) and subject.sort is Lane:
        return next((lane for lane in subject if lane.n + 1 == cx.number(expr.indexes[0])), None)
    if isinstance(subject, Place) and cx.world.board_at(subject):
        if not isinstance((given := list(map(cx.single, expr.indexes)))[0], Player):
            return cells.indexed(cx, subject, given)
    if family := reference(cx, expr):
        return families.settled(cx, family)
    if isinstance(bundle := conversions.single(subject), Bundle):
        return bundle.get(cx.single(expr.indexes[0]), 0)
    if isinstance(subject, Family):
        return families.settled(cx, _with_indexes(cx, subject, expr.indexes))
    position = cx.number(expr.indexes[0])
    if isinstance(subject, Dice):
        return subject[position - 1] if 1 <= position <= len(subject) else 0
    return entry(subject, position)


def entry(listed, position):
    """From 1. Below that there is nothing, and past the end the last entry holds."""
    entries = alike([None, *map(conversions.single, listed)])
    return entries[max(0, min(position, len(listed)))]


def _match(cx, expr):
    subject = cx.single(expr.subject)
    for label, result in zip(expr.labels, expr.results, strict=True):
        if re.fullmatch(r"-?[0-9]+", label.value):
            case = int(label.value)
        elif isinstance(subject, str | Piece) and label.value != "none":
            case = label.value
        else:
            case = _named(cx, label.value, label)
        if operators.equal(cx, subject, case):
            return cx.single(result)
    return expr.otherwise and cx.single(expr.otherwise)


def _filtered(cx, collection, name, condition):
    def passing(items):
        return (x for x in items if condition is None or cx.naming(name, x).truth(condition))

    group = conversions.as_group(cx, collection)
    if group is not None:
        return Group.of(group.sort, passing(group))
    return Stream(lambda: passing(conversions.items(cx, collection)))


def _generator(cx, generator):
    first, *more = generator.clauses
    if not more and generator.element.text == first.name.name:
        return _filtered(cx, cx.value(first.collection), first.name.name, first.condition)
    return Stream(lambda: (each.value(generator.element) for each in rounds(cx, generator.clauses)))


def rounds(cx, clauses):
    """A context for each round of a generator's `for` parts."""
    if not clauses:
        yield cx
        return
    clause = clauses[0]
    for item in cx.items(clause.collection):
        inner = cx.naming(clause.name.name, item)
        if clause.condition is None or inner.truth(clause.condition):
            yield from rounds(inner, clauses[1:])
