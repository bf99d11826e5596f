"""Functions of routes over a board."""

from reference.interpreter import geometry
from reference.interpreter.registry import function
from reference.interpreter.values import Cell, Group


def _ways_on(cx, cell, via):
    """What a route can use next, with the cell that it then reaches. `via` is None for any cell."""
    roles = {each.shape.role for each in via or ()} - {cell.shape.role}
    if not roles:
        return [
            (c, c) for c in sorted(geometry.touching(cx.world, [cell])) if via is None or c in via
        ]
    lines = sorted(geometry.touching(cx.world, [cell], roles.pop()) & via)
    ends = (geometry.touching(cx.world, [line], cell.shape.role) - {cell} for line in lines)
    return [(line, min(end, default=cell)) for line, end in zip(lines, ends, strict=True)]


def _cost(cx, given, place):
    return max(0, cx.naming("it", place).number(given[0])) if given else 1


def _are_lines(expr):
    """An empty set does not know its sort, so this goes by how it is written."""
    return any(word in expr.text for word in ("edges", "links"))


@function("connected")
def connected(cx, call):
    reached, goal = (set(cx.cells(each)) for each in call.arguments[:2])
    via = set(cx.cells(call.arguments[2])) if call.arguments[2:] else None
    if via is not None and reached:
        is_along = any(c.board != min(reached).board for c in via) or _are_lines(call.arguments[2])
        reached &= reached if is_along else via
    while more := {to for cell in reached for _, to in _ways_on(cx, cell, via)} - reached:
        reached |= more
    return bool(reached & goal)


@function("shortest_path")
def shortest_path(cx, call):
    start, goal = cx.cell(call.arguments[0]), cx.cells(call.arguments[1])
    via = set(cx.cells(call.arguments[2])) if call.arguments[2:] else None
    waiting = {start} - {None}
    cost, came = dict.fromkeys(waiting, 0), {}
    while waiting:
        waiting.remove(cell := min(waiting))
        for used, onward in _ways_on(cx, cell, via):
            total = cost[cell] + _cost(cx, call.arguments[3:], used)
            if onward not in cost or total < cost[onward]:
                cost[onward], came[onward] = total, (used, cell)
                waiting.add(onward)
    path, end = [], min((cell for cell in goal if cell in cost), key=cost.get, default=start)
    while end != start:
        used, end = came[end]
        path.append(used)
    return Group.of(Cell, path)


@function("longest_trail")
def longest_trail(cx, call):
    lines = set(cx.cells(call.arguments[0]))
    stops = set(cx.cells(call.arguments[1])) if call.arguments[1:] else set()
    lengths = {line: _cost(cx, call.arguments[2:], line) for line in lines}

    def longest(point, left):
        ways = _ways_on(cx, point, left)
        rest = (0 if to in stops else longest(to, left - {line}) for line, to in ways)
        return max((lengths[line] + n for (line, _), n in zip(ways, rest, strict=True)), default=0)

    return max(
        (longest(point, lines) for point in geometry.touching(cx.world, lines, "ends")), default=0
    )
