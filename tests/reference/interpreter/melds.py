"""Patterns, and the best way to split pieces into melds."""

import itertools

from reference.interpreter import attributes, conversions, expressions, sight
from reference.interpreter.registry import function
from reference.interpreter.values import Group, Piece


def _values(cx, pieces, name):
    return [attributes.printed(cx.rules.catalog, cx.world.kind(p.n), name.name) for p in pieces]


def may_grow_into(cx, variant, pieces):
    """Whether these break none of the variant's rules, though there may be gaps or too few."""
    unlike, catalog = [*variant.different, *filter(None, [variant.run_of])], cx.rules.catalog
    printed = [catalog.properties(cx.world.kind(piece.n)) for piece in pieces]
    return (
        len(pieces) <= variant.most
        and all(name.name in each for name in (*variant.same, *unlike) for each in printed)
        and all(len(set(_values(cx, pieces, name))) <= 1 for name in variant.same)
        and all(len(set(_values(cx, pieces, name))) == len(pieces) for name in unlike)
    )


def _is_run(cx, pieces, name):
    values = _values(cx, pieces, name)
    if isinstance(values[0], str):
        values = list(map(list(cx.rules.catalog.property_values[name.name]).index, values))
    return all(b == a + 1 for a, b in itertools.pairwise(sorted(values)))


def fits(cx, variants, pieces):
    return any(
        len(pieces) >= variant.fewest
        and may_grow_into(cx, variant, pieces)
        and (not variant.run_of or _is_run(cx, pieces, variant.run_of))
        for variant in variants
    )


def test(cx, name, pieces):
    """Whether a pattern, or a definition, holds of these pieces."""
    sight.look_at(cx, pieces)
    if name in cx.rules.patterns:
        return fits(cx, cx.rules.patterns[name], pieces)
    return conversions.truth(cx, expressions.defined(cx, name, [Group.of(Piece, pieces)]))


@function("best_partition")
def best_partition(cx, call):
    """Of ways that leave the same cost, any may be given."""
    pieces, pattern, *cost = call.arguments
    pieces = cx.pieces(pieces).members
    costs = {p: cx.naming("it", p).number(cost[0]) if cost else 1 for p in pieces}
    sets = (some for n in range(len(pieces)) for some in itertools.combinations(pieces, n + 1))
    melds = [set(some) for some in sets if test(cx, pattern.name, some)]

    def leftovers(left, start):
        yield left
        for position, meld in enumerate(melds[start:], start):
            if meld <= left:
                yield from leftovers(left - meld, position + 1)

    return Group.of(
        Piece, min(leftovers(set(pieces), 0), key=lambda left: sum(map(costs.get, left)))
    )
