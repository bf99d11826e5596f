"""The exact chances of a handful of like dice, in closed form."""

from __future__ import annotations

from fractions import Fraction
from math import comb

from kibitz.server.refusals import Json

_MOST_ROWS = 1000


def chance(value: Fraction) -> Json:
    return {"exact": str(value), "p": float(value)}


def of_total(count: int, sides: int, total: int) -> Fraction:
    """The chance of exactly this total, by inclusion and exclusion."""
    ways = sum(
        (-1) ** over * comb(count, over) * comb(total - sides * over - 1, count - 1)
        for over in range((total - count) // sides + 1)
    )
    return Fraction(ways, sides**count)


def of_hits(count: int, sides: int, face: int, hits: int) -> Fraction:
    """The chance that at least `hits` dice show `face` or more: a binomial tail."""
    good, bad = sides - face + 1, face - 1
    ways = sum(comb(count, n) * good**n * bad ** (count - n) for n in range(hits, count + 1))
    return Fraction(ways, sides**count)


def table(count: int, sides: int) -> Json:
    """The chances of every total and number of hits. A very large roll gets empty lists."""
    listed = count * sides <= _MOST_ROWS
    totals = range(count, count * sides + 1) if listed else ()
    return {
        **{"count": count, "sides": sides, "mean": count * (sides + 1) / 2},
        "totals": [{"total": total, **chance(of_total(count, sides, total))} for total in totals],
        "hits": [
            {
                "face": face,
                "at_least": [chance(of_hits(count, sides, face, n + 1)) for n in range(count)],
            }
            for face in (range(2, sides + 1) if listed else ())
        ],
    }
