"""The type of an expression."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz.errors import suggest
from kibitz.language import syntax
from kibitz.language.model import Container, Procedure, steps_within
from kibitz.language.syntax import Expr, Name
from kibitz.semantics import attributes, meanings, names, types
from kibitz.semantics.meanings import READS_SECRETS, Does
from kibitz.semantics.types import (
    A_BUNDLE,
    A_COLLECTION,
    A_NUMBER,
    A_TRUTH,
    A_WHOLE_NUMBER,
    ANY,
    DECIMAL,
    TRUTH,
    WHOLE,
    WORD,
    Sort,
    Type,
)

if TYPE_CHECKING:
    from kibitz.semantics.checker import Checker

ONLY_IN_STEPS = 'so it cannot stand here; give its result a name first, with "let"'

_SET_OF = {
    **{Sort.PIECE: Sort.PIECES, Sort.CELL: Sort.CELLS},
    **{Sort.PLAYER: Sort.PLAYERS, Sort.LANE: Sort.LANES},
}
_ADDED_AS_SETS = Sort.SET | Sort.PLACE | Sort.PIECE | Sort.CELL | Sort.LIST | Sort.STREAM
# Two values can be compared if they are of one sort, or if a pair here has one on each side.
_COMPARABLE = (
    (Sort.NUMBER | Sort.TRUTH | Sort.WORD, Sort.NUMBER | Sort.TRUTH | Sort.WORD),
    (Sort.NONE, Sort.THING | Sort.EFFECT),
    (Sort.PIECE, Sort.WORD | Sort.CELL),
    (Sort.CELL, Sort.WORD),
    (Sort.SET, A_COLLECTION.sort),
    (Sort.BUNDLE, A_BUNDLE.sort | Sort.WHOLE),
)


def type_of(checker: Checker, expr: Expr) -> Type:
    match expr:
        case Name():
            return _name(checker, expr)
        case syntax.Numeral():
            return DECIMAL if "." in expr.text else WHOLE
        case syntax.Quoted(value=text):
            return WORD | types.CELL if checker.rules.board_naming([text]) else WORD
        case syntax.Attribute():
            return attributes.read(checker, checker.value(expr.subject), expr)
        case syntax.Binary():
            return _binary(checker, expr)
        case syntax.Call():
            return _call(checker, expr)
        case syntax.CallFor():
            return _call_for(checker, expr)
        case syntax.Amounts():
            return _amounts(checker, expr)
        case syntax.Unary(op="not"):
            checker.expect(expr.operand, A_TRUTH)
            return TRUTH
        case syntax.Unary():
            return types.of_numbers([checker.expect(expr.operand, A_NUMBER)])
        case syntax.Listed(items=items):
            return Type(Sort.LIST, types.union(map(checker.value, items)))
        case syntax.Index():
            return _index(checker, expr)
        case syntax.Conditional():
            checker.expect(expr.condition, A_TRUTH)
            return either(checker.value(expr.yes), checker.value(expr.no))
        case syntax.Match():
            return _match(checker, expr)
        case syntax.Where():
            return _generator(checker, expr.as_generator)
        case syntax.Generator():
            return _generator(checker, expr)
    hint = '; to compare, write "=="' if isinstance(expr, syntax.Assign) else ""
    return checker.report(expr, f"this is a step, but a value is needed here{hint}")


def _name(checker: Checker, name: Name) -> Type:
    word, rules = name.name, checker.rules
    if word in checker.scope:
        if word in checker.secret_choices:
            checker.note(does=READS_SECRETS)
        return replace(checker.scope[word], local=None)
    if word in meanings.NAMES and word not in meanings.LATER:
        checker.note(word)
        return meanings.NAMES[word]
    if word in rules.numbers:
        value = rules.numbers[word].value
        every = value if isinstance(value, tuple) else (value,)
        each = types.union(WHOLE if n.denominator == 1 else DECIMAL for n in every)
        checker.fire(f"change {word}", ())
        return Type(Sort.LIST, each) if isinstance(value, tuple) else each
    if declared := rules.containers.get(word) or rules.variables.get(word):
        checker.read(declared)
        missing = (axis for axis in declared.axes if not (axis.takes_player and checker.is_acting))
        return types.of_declared(declared, tuple(missing))
    if word in rules.definitions:
        return checker.definition(name, word, ())
    if rules.seat_called(word) is not None:
        return types.PLAYER
    for board in rules.boards.values():
        if word in board.zones:
            return types.CELLS
        if board.find(word) is not None and not names.is_other_word(rules, word):
            return types.CELL
    if word in rules.goods:
        checker.read(rules.goods[word])
        return types.GOOD
    if word in rules.side_names:
        checker.note(does=READS_SECRETS if rules.sides_held_in else Does.NOTHING)
        return types.SIDE
    if word in checker.words or rules.catalog.words.spelling(word) in checker.words:
        return WORD
    if word in rules.procedures and name in checker.may_call:
        return checker.result_of(name, word, ())
    if word in meanings.NAMES:
        checker.note(word)
        return meanings.NAMES[word]
    if word == "to_move" and checker.is_paused:
        return types.PLAYER
    if word in (f"p{count}" for count in range(1, rules.player_counts[-1] + 1)):
        return types.PLAYER  # of a larger game; it is a mistake only if it is reached
    return checker.report(name, names.no_such_name(rules, word, [*checker.scope, *checker.words]))


def check_bare_word(checker: Checker, condition: Expr) -> None:
    """Report a word as a condition where there is no piece for it to test, so that it is true."""
    word = condition.value if isinstance(condition, syntax.Quoted) else condition.text
    catalog, it = checker.rules.catalog, checker.scope.get("it")
    if word in checker.scope or word in checker.declared or not condition.names <= {word}:
        return
    if word not in catalog.classes and word not in catalog.values:
        return
    if it is None:
        fix = f'say which piece, as in "c is {word}", or where, as in "{word} in hand"'
        checker.report(condition, f'"{word}" alone is always true; {fix}')
    elif it.must_be(Sort.PLACE | Sort.PLAYER):
        fix = f"test their pieces, as in sum(count(p.hand where {word}) for p in others)"
        checker.report(condition, f'each of these is {it.noun}, and no "{word}"; {fix}')


def _amounts(checker: Checker, expr: syntax.Amounts) -> Type:
    first, goods = expr.goods[0], checker.rules.goods
    if not goods or not first.names <= {*checker.scope, *checker.declared, *goods}:
        if goods and isinstance(first, Name) and (hint := suggest(first.name, goods)):
            return checker.report(first, f'no good "{first.name}"{hint}')
        checker.problems += expr.stray_word().problems
        return ANY
    for count, good in zip(expr.counts, expr.goods, strict=True):
        checker.expect(count, A_WHOLE_NUMBER)
        checker.expect(good, types.Want(Sort.WORD, "a good"))
    return types.BUNDLE


def either(*options: Type) -> Type:
    """The type of a value that is one of these. Unlike ones are converted to a common sort."""
    found = types.union(each.single for each in options)
    sort = found.sort
    if sort & Sort.LIST or (sort & Sort.PIECE and sort & Sort.PLACE):
        sort |= Sort.PIECES
    if sort & Sort.LIST and found.item and found.item.may_be(Sort.CELL | Sort.CELLS):
        sort |= Sort.CELLS
    if sort & Sort.LANE and sort != Sort.LANE:
        sort |= Sort.CELLS
    if sort & Sort.NONE and sort & Sort.TRUTH:
        sort |= Sort.WHOLE if sort & Sort.WHOLE else Sort.TRUTH
    return Type(sort, found.item, found.names)


def _match(checker: Checker, expr: syntax.Match) -> Type:
    subject = checker.value(expr.subject)
    for label in expr.labels:
        if not (label.value in checker.words or re.fullmatch(r"-?[0-9]{1,9}", label.value)):
            case = _name(checker, Name(label.source, label.start, label.end, label.value))
            compare(checker, subject, case, label)
    results = dict.fromkeys(expr.results)
    otherwise = checker.value(expr.otherwise) if expr.otherwise else types.NONE
    return either(*map(checker.value, results), otherwise)


def _binary(checker: Checker, expr: syntax.Binary) -> Type:
    op, sides = expr.op, (expr.left, expr.right)
    if op in ("and", "or", ".."):
        for side in sides:
            checker.expect(side, A_WHOLE_NUMBER if op == ".." else A_TRUTH)
        return Type(Sort.RANGE) if op == ".." else TRUTH
    left, right = map(checker.value, sides)
    if op in ("==", "is", "!=", "is not"):
        compare(checker, left, right, expr.right)
    elif op in ("in", "not in"):
        checker.require(right, A_COLLECTION, expr.right)
        checker.look_at(left)
        checker.look_at(right)
    else:
        return calculate(checker, op, left, right, *sides)
    return TRUTH


def calculate(
    checker: Checker, op: str, left: Type, right: Type, first: Expr, second: Expr
) -> Type:
    """The type of arithmetic, of an order, or of the sum or difference of two sets."""
    found = []
    if op == "*" and checker.rules.goods and right.must_be(Sort.LIST):
        right = types.BUNDLE
    if left.single.may_be(Sort.BUNDLE) or right.single.may_be(Sort.BUNDLE):
        found.append(TRUTH if op[0] in "<>" else types.BUNDLE)
        if left.single.must_be(Sort.BUNDLE) or right.single.must_be(Sort.BUNDLE):
            _check_bundles(checker, op, (left, right), (first, second))
            return found[0]
    if op in "+-" and left.must_be(Sort.LANE) and right.may_be(A_COLLECTION.sort):
        return types.CELLS
    if op in "+-" and left.may_be(_ADDED_AS_SETS) and right.may_be(A_COLLECTION.sort):
        both = left | right
        found.append(Type(as_set(checker, both).sort & Sort.SET or Sort.SET, None, both.names))
        if not (left.single.may_be(A_NUMBER.sort) and right.single.may_be(A_NUMBER.sort)):
            return types.union(found)
    if op in "+-" and left.must_be(_ADDED_AS_SETS) and right.must_be(Sort.NUMBER):
        checker.require(left, A_NUMBER, first)
        return ANY
    numbers = [checker.require(left, A_NUMBER, first), checker.require(right, A_NUMBER, second)]
    return types.union([*found, TRUTH if op[0] in "<>" else types.of_numbers(numbers)])


def _check_bundles(checker: Checker, op: str, sides: Sequence[Type], where: Sequence[Expr]) -> None:
    if op in ("<", ">", "%"):
        fix = 'write ">=" or "<=" for "of every good", or compare their .count'
        checker.report(where[1], f'goods cannot be compared or divided with "{op}"; {fix}')
    for side, expr in zip(sides, where, strict=True):
        is_factor = op in "*/" and (expr is where[1] or op == "*") and not side.may_be(Sort.BUNDLE)
        if expr.text != "0":
            checker.require(side, A_WHOLE_NUMBER if is_factor else A_BUNDLE, expr)


def compare(checker: Checker, left: Type, right: Type, where: Expr) -> None:
    left, right = left.single, right.single
    checker.look_at(left | right)
    pairs = (*_COMPARABLE, *(pair[::-1] for pair in _COMPARABLE))
    if left.may_be(right.sort) or any(left.may_be(a) and right.may_be(b) for a, b in pairs):
        return
    if left.must_be(Sort.NONE | Sort.WORD):
        left, right = right, left
    hint = "; compare one of its properties" * left.must_be(Sort.PIECE)
    checker.report(where, f"{left.noun} cannot be compared with {right.noun}{hint}")


def _index(checker: Checker, expr: syntax.Index) -> Type:
    subject = checker.value(expr.subject)
    given = [checker.value(each).single for each in expr.indexes]
    if subject.must_be(Sort.LANES):
        checker.require(given[0], A_WHOLE_NUMBER, expr.indexes[0])
        return Type(Sort.LANE)
    homes = checker.rules.boards.keys() & (subject.names or checker.rules.boards)
    if subject.may_be(Sort.PLACE) and homes and not given[0].must_be(Sort.PLAYER):
        is_board = subject.must_be(types.A_BOARD.sort) and not given[0].may_be(Sort.PLAYER)
        return types.CELL if is_board and homes >= (subject.names or homes) else ANY
    if _is_position(checker, subject, given):
        checker.findings.positions.add(expr)
        checker.require(given[0], A_WHOLE_NUMBER, expr.indexes[0])
        return Type(Sort.PIECE, names=subject.names)
    if subject.must_be(Sort.BUNDLE) and not subject.declared:
        checker.require(given[0], types.Want(Sort.WORD, "a good"), expr.indexes[0])
        return WHOLE
    if subject.declared:
        missing = list(subject.missing)
        for index in given:
            if index.may_be(Sort.PLAYER) and not index.must_be(Sort.PLAYER | Sort.NONE):
                return ANY
            is_player = index.may_be(Sort.PLAYER)
            fitting = [a for a in missing if (a.takes_player if is_player else not a.is_player)]
            if fitting:
                missing.remove(fitting[0])
        if not subject.declared.axes:
            hint = "; a pile has a .top and a .bottom" * isinstance(subject.declared, Container)
            message = f'there is only one "{subject.declared.name}", so it takes no index{hint}'
            return checker.report(expr.indexes[0], message)
        return types.of_declared(subject.declared, tuple(missing))
    if subject.may_be(Sort.FAMILY | Sort.BUNDLE) or subject.single.may_be(Sort.BUNDLE):
        return ANY
    if not subject.may_be(Sort.LIST | Sort.DICE) or len(given) != 1:
        message = f'"{expr.subject.text}" is {subject.noun}, which takes no such index'
        return checker.report(expr, message)
    checker.require(given[0], A_WHOLE_NUMBER, expr.indexes[0])
    return either(item_of(checker, Type(subject.sort & (Sort.LIST | Sort.DICE), subject.item)))


def _is_position(checker: Checker, subject: Type, indexes: Sequence[Type]) -> bool:
    """Whether an index counts the pieces of a container that has an order."""
    if subject.sort != Sort.PLACE or len(indexes) != 1 or not indexes[0].may_be(Sort.WHOLE):
        return False
    containers = [checker.rules.containers.get(name) for name in subject.names or ()]
    is_ordered = bool(containers) and all(each and each.ordered for each in containers)
    return is_ordered and not indexes[0].may_be(Sort.PLAYER)


def item_of(checker: Checker, collection: Type) -> Type:
    """What going through a collection gives."""
    boards, found = checker.rules.boards.keys(), []
    for sort in collection.sort:
        if sort in Sort.SERIES:
            found.append(collection.item or ANY)
        elif sort in Sort.RANGE | Sort.DICE:
            found.append(WHOLE)
        elif sort in Sort.CELL | Sort.CELLS | Sort.LANE:
            found.append(types.CELL)
        elif sort in Sort.PLAYER | Sort.PLAYERS:
            found.append(types.PLAYER)
        elif sort is Sort.BUNDLE:
            found.append(types.GOOD)
        elif sort is Sort.LANES:
            found.append(Type(Sort.LANE))
        elif sort in A_COLLECTION.sort:
            homes = None if sort is Sort.WORD else collection.names
            if sort is Sort.PLACE and boards and (homes is None or boards & homes):
                found.append(types.CELL)
            if sort is not Sort.PLACE or not homes or not homes <= boards:
                found.append(Type(Sort.PIECE, names=homes))
    return types.union(found)


def as_set(checker: Checker, collection: Type) -> Type:
    """The set that a collection's items make up, or a stream of them if they make none."""
    item = item_of(checker, collection)
    found = [Type(_SET_OF[sort], names=item.names) for sort in item.sort if sort in _SET_OF]
    if collection.may_be(Sort.SERIES | Sort.RANGE | Sort.DICE | Sort.BUNDLE):
        found.append(Type(Sort.STREAM, item))
        found += [Type(Sort.SET)] * item.may_be(A_COLLECTION.sort & ~Sort.PLAYER)
    return types.union(found)


def _generator(checker: Checker, expr: syntax.Generator) -> Type:
    with checker.within():
        sources = [checker.go_through(clause) for clause in expr.clauses]
        element = checker.value(expr.element)
    is_filter = isinstance(expr.element, Name) and expr.element.name == expr.clauses[0].name.name
    if (
        not is_filter
        or expr.clauses[1:]
        or sources[0].must_be(Sort.SERIES | Sort.RANGE | Sort.DICE)
    ):
        return Type(Sort.STREAM, element)
    return as_set(checker, sources[0])


def _call(checker: Checker, call: syntax.Call) -> Type:
    rules, name = checker.rules, call.name
    definition, function = rules.definitions.get(name), meanings.FUNCTIONS.get(name)
    if name in meanings.LATER and (definition or name in rules.procedures):
        function = None
    if definition and (definition.parameters or not function):
        return checker.definition(call, name, tuple(map(checker.value, call.arguments)))
    if name in rules.patterns and len(call.arguments) == 1:
        checker.look_at(checker.expect(call.arguments[0], types.SOME_PIECES))
        return TRUTH
    if function is None:
        if name in rules.procedures and call in checker.may_call:
            given = (as_named(checker, checker.value(each)) for each in call.arguments)
            return checker.result_of(call, name, tuple(given))
        if name in rules.procedures and returns_value(rules.procedures[name]):
            return checker.report(call, f'"{name}" runs steps, {ONLY_IN_STEPS}')
        if name in rules.procedures or name in meanings.STEPS:
            return checker.report(call, f'"{name}" is a step, but a value is needed here')
        hint = suggest(name, [*meanings.FUNCTIONS, *rules.definitions, *rules.patterns])
        return checker.report(call, f'no function "{name}"{hint}')
    if not function.accepts(len(call.arguments)):
        return checker.report(call, f"this should read like {function.usage}")
    if Does.ASK in function.does and call not in checker.may_call:
        return checker.report(call, f'"{name}" asks a question, {ONLY_IN_STEPS}')
    checker.note(name, function.does)
    if callable(function.gives):
        return function.gives(checker, call)
    for position, argument in enumerate(call.arguments):
        wants = function.takes[position : position + 1]
        found = checker.expect(argument, wants[0] if wants else types.ANYTHING)
        checker.look_at(found)
        if name == "count":
            attributes.check_counted(checker, found, argument)
    return function.gives


def _call_for(checker: Checker, expr: syntax.CallFor) -> Type:
    want, name = types.Want(Sort.PLAYER | Sort.PLAYERS, "a player"), expr.call.name
    subject = checker.expect(expr.subject, want).single
    if name in checker.rules.definitions:
        given = tuple(map(checker.value, expr.call.arguments))
        with checker.within(is_acting=True):
            each = checker.definition(expr.call, name, given)
    elif name == "can":
        with checker.within(is_acting=True):
            each = checker.value(expr.call)
    else:
        hint = suggest(name, checker.rules.definitions)
        return checker.report(expr.call, f'no definition "{name}"{hint}')
    found = {Sort.PLAYER: each, Sort.PLAYERS: Type(Sort.STREAM, each)}
    return types.union(type_ for sort, type_ in found.items() if subject.may_be(sort))


def as_named(checker: Checker, value: Type) -> Type:
    """The type of a value once it has a name, for which a generator is gathered into a set."""
    if not value.may_be(Sort.STREAM):
        return value
    sets = as_set(checker, value)
    if value.sort == Sort.STREAM and sets.may_be(Sort.SET):
        return Type(sets.sort & Sort.SET, None, sets.names)
    return value | sets


def returns_value(procedure: Procedure) -> bool:
    return any(step.part == "return" and "value" in step for step in steps_within(procedure.steps))
