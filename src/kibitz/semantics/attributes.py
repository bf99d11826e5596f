"""The type of what follows a dot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz.errors import suggest_or_list
from kibitz.language.headings import in_expression
from kibitz.language.syntax import Attribute, Expr
from kibitz.semantics import types
from kibitz.semantics.meanings import ATTRIBUTES, LATER_ATTRIBUTES
from kibitz.semantics.types import ANY, TRUTH, WHOLE, Sort, Type

if TYPE_CHECKING:
    from kibitz.semantics.checker import Checker

_WITH_PIECES = Sort.PIECES | Sort.PLACE | Sort.CELLS | Sort.LANE | Sort.FAMILY | Sort.WORD
_WITH_CELLS = Sort.CELL | Sort.CELLS | Sort.LANE | Sort.PLACE
_OF_STACKS = ("piece", "pieces", "top", "bottom")


def read(checker: Checker, subject: Type, expr: Attribute) -> Type:
    if expr.name == "count" and subject.may_be(types.A_COLLECTION.sort):
        check_counted(checker, subject, expr.subject)
        return WHOLE
    subject = subject.single
    if subject.may_be(Sort.LIST) and subject.item and subject.item.must_be(Sort.CELL):
        subject |= types.CELLS
    found = [each for sort in subject.sort if (each := _of_sort(checker, subject, sort, expr))]
    if subject.may_be(_WITH_CELLS) and (printed := _of_cell(checker, expr.name)):
        found += [printed] * subject.may_be(Sort.CELL)
        found += [Type(Sort.STREAM, printed)] * subject.may_be(_WITH_CELLS & ~Sort.CELL)
    if not found and checker.rules.boards and expr.name not in _OF_STACKS:
        # A piece stands for its cell, and several pieces or cells give each one's.
        of_cell = _of_sort(checker, types.CELL, Sort.CELL, expr), _of_cell(checker, expr.name)
        for each in filter(None, of_cell):
            found += [each] * subject.may_be(Sort.PIECE)
            found += [Type(Sort.STREAM, each)] * subject.may_be(Sort.PIECES | Sort.CELLS)
        checker.look_at(subject)
    if not found:
        checker.report(expr, _no_such(checker, subject, expr))
    return types.union(found)


def check_counted(checker: Checker, things: Type, where: Expr) -> None:
    """Report a count of several players' containers, which reads like a count of their pieces."""
    are_containers = things.sort == Sort.STREAM and things.item and things.item.must_be(Sort.PLACE)
    if are_containers and isinstance(where, Attribute) and where.name in checker.rules.containers:
        fix = f"for their pieces, write sum(p.{where.name}.count for p in {where.subject.text})"
        checker.report(where, f"this would count the containers, one for each player; {fix}")


def _of_cell(checker: Checker, name: str) -> Type | None:
    """The type of what is printed on cells, or kept for each."""
    rules, found = checker.rules, []
    declared = rules.containers.get(name) or rules.variables.get(name)
    if declared and declared.is_per_cell:
        checker.read(declared)
        lacking = (axis for axis in declared.axes if not (axis.board or axis.takes_player))
        found.append(types.of_declared(declared, tuple(lacking)))
    for board in (each for each in rules.boards.values() if name in each.properties):
        values = list(filter(None, board.properties[name]))
        number = types.DECIMAL if any("." in value for value in values) else WHOLE
        word = _word(checker, values, types.WORD)
        found.append({"number": number, "truth": TRUTH}.get(board.property_type(name), word))
    return types.union(found) if found else None


def _word(checker: Checker, values: Sequence[str], plain: Type) -> Type:
    """The type of a property with these words, which may be goods, or the names of cells."""
    if values and all(value in checker.rules.goods for value in values):
        return types.GOOD
    return (
        Type(plain.sort | Sort.CELL, names=plain.names)
        if checker.rules.board_naming(values)
        else plain
    )


def _of_sort(checker: Checker, subject: Type, sort: Sort, expr: Attribute) -> Type | None:
    name = expr.name
    if (sort, name) in LATER_ATTRIBUTES:
        found = ATTRIBUTES[sort][name] if checker.rules.boards else None
        if each := _of_piece(checker, name):
            each = each if sort in Sort.CELL | Sort.PIECE else Type(Sort.COLUMN, each)
            checker.look_at(subject)
        return found | each if found and each else found or each
    if found := ATTRIBUTES.get(sort, {}).get(name):
        return replace(found, names=subject.names) if found.must_be(Sort.PIECE) else found
    if sort is Sort.BUNDLE:
        return WHOLE if name in checker.rules.goods else None
    if sort is Sort.PLAYER:
        return _of_player(checker, expr)
    if sort is Sort.PLAYERS:
        each = ATTRIBUTES[Sort.PLAYER].get(name) or _of_player(checker, expr)
        if each and subject.may_be(Sort.WORD):  # a side, which may have one between its players
            return each | Type(Sort.STREAM, each)
        return each and Type(Sort.STREAM, each)
    if name == "pieces" and sort in _WITH_PIECES:
        return Type(Sort.PIECES, names=None if sort is Sort.WORD else subject.names)
    if sort not in _WITH_PIECES | Sort.PIECE | Sort.CELL or not (each := _of_piece(checker, name)):
        return None
    if sort in Sort.OF_PIECES:
        checker.look_at(subject)
    if sort in Sort.PIECE | Sort.CELL:
        return each
    # A word is one kind, with one value, or else a tag or a component, with a value for each piece.
    column = Type(Sort.COLUMN, each)
    return column | each if sort is Sort.WORD else column


def _of_piece(checker: Checker, name: str) -> Type | None:
    catalog = checker.rules.catalog
    if name in ATTRIBUTES[Sort.PIECE] and (Sort.PIECE, name) not in LATER_ATTRIBUTES:
        return ATTRIBUTES[Sort.PIECE][name]
    if name in checker.states:
        return Type(types.of_declared(checker.states[name]).sort)
    if name in catalog.bundles:
        checker.problems += catalog.bad_bundles[name]
        return types.BUNDLE
    if name in catalog.formula_names:
        return checker.formula(name)
    values = catalog.property_values.get(name)
    if values and all(value in checker.rules.goods for value in values):
        return types.GOOD
    match catalog.property_types.get(name):
        case "number":
            return types.DECIMAL if catalog.has_decimals(name) else WHOLE
        case "truth":
            return TRUTH
        case "word":
            return _word(checker, values or (), Type(Sort.WORD, names=frozenset({name})))
    if name in catalog.effect_names:
        return Type(Sort.EFFECT, names=frozenset({name}))
    return TRUTH if name in catalog.classes else None


def _of_player(checker: Checker, expr: Attribute) -> Type | None:
    rules, name = checker.rules, expr.name
    declared = rules.containers.get(name) or rules.variables.get(name)
    if declared and declared.takes_player:
        checker.read(declared)
        return types.of_declared(declared, tuple(a for a in declared.axes if not a.takes_player))
    if name in rules.goods:
        checker.read(rules.goods[name])
        return WHOLE
    if name in rules.definitions and not rules.definitions[name].parameters:
        with checker.within(is_acting=True):
            return checker.definition(expr, name, ())
    owned = sum(group.mask for group in rules.catalog.groups if group.owner is not None)
    if name == "pieces" or owned & rules.catalog.classes.get(name, 0):
        return Type(Sort.PIECE | Sort.PIECES)
    if name == "side" and rules.side_names:
        checker.look_at(types.PIECE if rules.sides_held_in else types.NONE)
        return types.SIDE
    # At another player count, some pieces of this kind may be in the game.
    is_absent = rules.catalog.classes.get(name) == 0
    return ANY if is_absent else None


def _no_such(checker: Checker, subject: Type, expr: Attribute) -> str:
    rules, name = checker.rules, expr.name
    known = [each for sort in subject.sort for each in ATTRIBUTES.get(sort, ())]
    if subject.must_be(Sort.PLAYER | Sort.PLAYERS | Sort.NONE) and subject.sort != Sort.NONE:
        if name in rules.containers or name in rules.variables:
            return f'"{name}" is shared by everyone; for one each, give it "per: player"'
        if name in rules.definitions:
            listed = ", ".join(each.name for each in rules.definitions[name].parameters)
            return f"this should read like {expr.text}({listed})"
        every = (*rules.containers.values(), *rules.variables.values())
        known = [each.name for each in every if each.takes_player]
        known += [*ATTRIBUTES[Sort.PLAYER], *rules.definitions]
    elif subject.may_be(_WITH_PIECES | Sort.PIECE | Sort.CELL):
        known = [] if subject.must_be(Sort.PIECE) else [*known, "count", "pieces"]
        known += [*rules.catalog.property_types, *checker.states]
        if subject.may_be(_WITH_CELLS):
            known += [name for board in rules.boards.values() for name in board.properties]
        known += [*sorted(rules.catalog.effect_names), *ATTRIBUTES[Sort.PIECE]]
    known += rules.goods if subject.may_be(Sort.BUNDLE | Sort.PLAYER) else ()
    hint = suggest_or_list(name, [in_expression(each, known) for each in dict.fromkeys(known)])
    if subject == ANY:
        return f'nothing in the game has a "{name}"{hint}'
    return f'"{expr.subject.text}" is {subject.noun}, with no "{name}"{hint}'
