"""Built-in names, and the functions that need no board."""

import math
from collections import Counter

from reference.interpreter import (
    attributes,
    bundles,
    conversions,
    expressions,
    moving,
    operators,
    sight,
)
from reference.interpreter.registry import builtin, function
from reference.interpreter.values import (
    BOX,
    Bundle,
    Column,
    Dice,
    Family,
    Group,
    Player,
    RuleError,
    Stream,
    alike,
)


@builtin("true", "false", "none")
def constant(cx, name):
    return {"true": True, "false": False, "none": None}[name.name]


@builtin("box")
def box(cx, name):
    return BOX


@builtin("this")
def this(cx, name):
    return cx.this


@builtin("me", "my")
def me(cx, name):
    return cx.me


@builtin("opponent")
def opponent(cx, name):
    return Player(1 - cx.me.n)


@builtin("players")
def players(cx, name):
    return Group.of(Player, map(Player, range(cx.rules.players)))


@builtin("remaining")
def remaining(cx, name):
    return Group.of(Player, map(Player, cx.world.remaining()))


@builtin("others")
def others(cx, name):
    return Group.of(Player, (Player(seat) for seat in cx.world.remaining() if seat != cx.me.n))


def _collection(cx, call):
    values = tuple(map(cx.value, call.arguments))
    return values[0] if len(values) == 1 else values


def _numbers(cx, collection):
    is_bundle = isinstance(collection, Bundle)
    for item in collection.values() if is_bundle else conversions.items(cx, collection):
        if isinstance(item, Column | Family | Stream | tuple | range):
            yield from _numbers(cx, item)
        else:
            yield conversions.number(item)


@function("count")
def count(cx, call):
    return attributes.count(cx, _collection(cx, call))


@function("sum")
def total(cx, call):
    values, printed = _collection(cx, call), getattr(call.arguments[0], "name", None)
    if isinstance(values, Column):
        words = cx.rules.catalog.property_values.get(printed) or [None]
        if isinstance(values.blank, Bundle) or all(bundles.is_good(cx, each) for each in words):
            return bundles.total(cx, values.values)
    elif not isinstance(values, Bundle):
        values = tuple(conversions.items(cx, values))
        if any(isinstance(conversions.single(each), Bundle) for each in values):
            return bundles.total(cx, values)
    return operators.bounded(sum(_numbers(cx, values)), call)


@function("min", "max")
def extreme(cx, call):
    values, pick = _collection(cx, call), min if call.name == "min" else max
    if call.arguments[1:] and any(isinstance(each, Bundle) for each in values):
        given = [bundles.taken_as(cx, each) for each in values]
        return bundles.of(cx, {good: pick(each[good] for each in given) for good in given[0]})
    return pick(alike(list(_numbers(cx, values))), default=0)


@function("any", "all")
def quantify(cx, call):
    truths = (conversions.truth(cx, item) for item in cx.items(call.arguments[0]))
    return any(truths) if call.name == "any" else all(truths)


@function("first", "last")
def first_or_last(cx, call):
    things = cx.items(call.arguments[0])
    found = next(iter(things if call.name == "first" else reversed(list(things))), None)
    sight.glimpse(cx, [found] if hasattr(found, "seen_by") else [])
    return conversions.single(found)


@function("best", "worst", "all_best", "all_worst")
def best(cx, call):
    generator, sign = call.arguments[0], 1 if "best" in call.name else -1
    measured = []
    for inner in expressions.rounds(cx, generator.clauses):
        measure = inner.value(generator.element)
        measures = measure if isinstance(measure, tuple) else (measure,)
        key = [sign * conversions.number(each) for each in measures]
        measured.append((key, inner.scope[generator.clauses[-1].name.name]))
    highest = max((key for key, _ in measured), default=None)
    level = tuple(thing for key, thing in measured if key == highest)
    return conversions.gathered(cx, level) if "all" in call.name else next(iter(level), None)


@function("count_distinct", "most_alike")
def tally(cx, call):
    counts = Counter(cx.items(call.arguments[0]))
    return len(counts) if call.name == "count_distinct" else max(counts.values(), default=0)


@function("abs")
def absolute(cx, call):
    return abs(cx.number(call.arguments[0]))


@function("floor")
def floor(cx, call):
    return math.floor(cx.number(call.arguments[0]))


@function("every")
def every(cx, call):
    name, catalog = call.arguments[0].text, cx.rules.catalog
    kinds = [kind for kind in catalog.kinds if name in catalog.properties(kind)]
    if name not in catalog.property_types:
        printed = (w for board in cx.rules.boards.values() for w in board.properties.get(name, ()))
        return tuple(dict.fromkeys(filter(None, printed)))
    return tuple(dict.fromkeys(attributes.printed(catalog, kind, name) for kind in kinds))


@function("after")
def after(cx, call):
    """The list is that of the variable or property that is named, or else the first that fits."""
    argument, rules = call.arguments[0], cx.rules
    word = cx.single(argument)
    states = [state for each in rules.catalog.components.values() for state in each.state.values()]
    lists = {each.name: each.words for each in (*rules.variables.values(), *states) if each.words}
    lists |= rules.catalog.property_values
    named = lists.get(getattr(getattr(argument, "subject", argument), "name", None))
    words = lists.get(getattr(argument, "name", None)) or named
    words = words or next(each for each in lists.values() if word in each)
    return words[0] if word is None else words[(words.index(word) + 1) % len(words)]


@function("empty_stacks")
def empty_stacks(cx, call):
    return sum(not cx.world.held(each) for each in moving.places_in(cx, call.arguments[0]))


@function("reveal")
def announce(cx, call):
    return cx.single(call.arguments[0])


def _chance(cx, name):
    cx.referee.end_move()
    return cx.world.chance(name, cx.me.n if cx.me else cx.rules.players)


@function("roll")
def roll(cx, call):
    *dice, sides = map(cx.number, call.arguments)
    stream = _chance(cx, f"d{sides}")
    if not dice:
        return stream.below(sides) + 1
    return Dice(stream.below(sides) + 1 for _ in range(dice[0]))


@function("random")
def random(cx, call):
    where = call.arguments[0]
    things = cx.value(where)
    stream = _chance(cx, f"random {' '.join(sorted(where.names))}")
    if isinstance(things, Bundle):  # each good by its share
        things = [good for good, count in things.items() for _ in range(count)]
        return things[stream.below(len(things))] if things else None
    if type(things) is tuple:
        return expressions.entry(things, stream.below(len(things)) + 1)
    if isinstance(things, range):
        if not things:
            raise RuleError("this range is empty", where)
        return things[stream.below(len(things))]
    members = list(conversions.items(cx, things))
    if not all(isinstance(each, int | str) for each in members):
        members = conversions.gathered(cx, things).members
    return members[stream.below(len(members))] if members else None
