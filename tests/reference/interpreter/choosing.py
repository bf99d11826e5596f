"""Steps that ask a question: `choose`, `may` and `one_of`."""

from reference.interpreter import bundles, conversions, picking, several, sight
from reference.interpreter.referee import Skip
from reference.interpreter.registry import step, uses
from reference.interpreter.values import (
    Bundle,
    Cell,
    Column,
    Group,
    Lane,
    Piece,
    Place,
    Player,
    Stream,
    alike,
)

CHOICES = ("choose", "may", "one_of", "lay")


@step("may")
def may(cx, step):
    options = [("may:yes", step["steps"]), ("may:no", ())]
    cx.run(cx.referee.ask(cx.me.n, lambda: options, step))


@step("one_of")
def one_of(cx, step):
    options = [(f"one_of:{label}", steps) for label, steps in step["options"]]
    cx.run(cx.referee.ask(cx.me.n, lambda: options, step))


@step("choose")
def choose(cx, step):
    reading = cx.reading()
    sources = [_source(reading, expr) for expr in step["from"]]
    if _has_positions(cx, sources):
        chosen = _choose_position(cx, reading, step, sources[0])
    elif step["amount"] and (things := _several_of(cx, sources[0])) is not None:
        chosen = _choose_several(cx, reading, step, things)
    elif step["amount"] or all(_gives_pieces(reading, source) for source in sources):
        chosen = picking.pick(cx, reading, step, sources)
    else:
        chosen = _choose_item(
            cx, reading, step, sources[0] if len(sources) == 1 else tuple(sources)
        )
    cx.scope[step["id"].name] = chosen
    cx.world.changed |= bool(step.get("in_secret"))


def _source(cx, expr):
    """A list of pieces is one set of them, but a list of containers is a choice of container."""
    value = cx.value(expr)
    if isinstance(value, Column) and isinstance(value.blank, Bundle):
        return conversions.single(value)
    if not isinstance(value, Stream | tuple):
        return value
    items = tuple(map(conversions.single, conversions.items(cx, value)))
    sorts = {item.sort if isinstance(item, Group) else type(item) for item in items}
    sorts -= {None, type(None)}
    return conversions.gathered(cx, items) if sorts and sorts <= {Piece, Cell, Player} else items


def _has_positions(cx, sources):
    place, *others = sources
    is_one = isinstance(place, Place) and not others
    return is_one and cx.world.is_queue(place) and cx.world.is_hidden(place)


def _choose_position(cx, reading, step, place):
    """Nobody looks at the piece, so it stays as secret as it was."""
    name, pieces = step["id"].name, sight.found_in(reading, place, cx.world.held(place))
    conditions = list(filter(None, (step.get("what"), step["where"])))

    def options():
        found = [
            (f"{name}:{position}", piece)
            for position, piece in enumerate(pieces, 1)
            if all(reading.naming("it", piece).truth(each) for each in conditions)
        ]
        may_decline = step.get("optional") or (step["if_possible"] and not found)
        return [*found, (f"{name}:none", None)] if may_decline else found

    is_skipped = not pieces and (step.get("optional") or step["if_possible"])
    uses["choice", "by position"] += 1
    return cx.referee.ask(cx.me.n, options, step, Skip.YES if is_skipped else Skip.NO)


def _gives_pieces(cx, source):
    group = conversions.as_group(cx, source)
    return group is not None and group.sort is Piece


def _several_of(cx, source):
    """Goods, players or cells; None if these are pieces."""
    if isinstance(source, tuple) and source and all(bundles.is_good(cx, each) for each in source):
        return bundles.of(cx, dict.fromkeys(source, several.PLENTY))
    if isinstance(source, Bundle):
        return source
    group = conversions.as_group(cx.reading(), source)
    return group if group is not None and group.sort in (Cell, Player) else None


def _choose_several(cx, reading, step, things):
    def passes(thing):
        return not step["where"] or reading.naming("it", thing).truth(step["where"])

    (fewest, most), likeness = step["amount"], step.get("likeness")
    if isinstance(things, Bundle):
        each = 1 if likeness == "different" else several.PLENTY
        available = {good: min(count, each) for good, count in things.items()}
    else:
        first = cx.me.n if things.sort is Player else 0
        available = dict.fromkeys(sorted(things, key=lambda thing: (thing.n < first, thing)), 1)
    choice = several.Choice(
        cx,
        step["id"].name,
        step,
        {thing: count for thing, count in available.items() if count and passes(thing)},
        reading.number(fewest) if fewest else 0,
        reading.number(most) if most else several.PLENTY,
        lambda thing: _label(cx, thing),
        is_alike=likeness == "alike",
        is_optional=bool(step.get("optional")),
    )
    if step["if_possible"]:
        choice.fewest = min(choice.fewest, choice.left([]))
    picked = choice.ask()
    return (
        bundles.total(cx, picked) if isinstance(things, Bundle) else Group.of(things.sort, picked)
    )


def _choose_item(cx, reading, step, source):
    """A cell, a row or column, a player, a number, a word, a truth or a container."""
    name, condition = step["id"].name, step["where"]
    items = alike([conversions.single(item) for item in conversions.items(reading, source)])
    is_numbers = isinstance(source, range) or any(type(item) is int for item in items)
    nothing = f"{name}:none", 0 if is_numbers else None

    def passes(item):
        return item is not None and (not condition or reading.naming("it", item).truth(condition))

    def options():
        found = [(f"{name}:{_label(cx, x)}", x) for x in dict.fromkeys(items) if passes(x)]
        may_decline = step.get("optional") or (step["if_possible"] and not found)
        return [*found, nothing] if may_decline else found

    skip = Skip.NO
    if step["if_possible"] and not any(map(passes, items)):
        skip = Skip.MAYBE if reading.glance.hidden else Skip.YES
    elif step.get("optional") and source == ():
        skip = Skip.MAYBE  # with nothing in it, it may have been a set of pieces
    return cx.referee.ask(cx.me.n, options, step, skip)


def _label(cx, item):
    match item:
        case Cell():
            return item.name
        case Lane():
            return item.n + 1
        case Place():
            return cx.world.label(item)
        case Player():
            ahead = (item.n - cx.me.n) % cx.rules.players
            return f"me+{ahead}" if ahead else "me"
        case bool():
            return str(item).lower()
    return item
