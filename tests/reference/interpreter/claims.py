"""Two choices of one kind get different copies. With too few, they cannot both move the piece."""

from dataclasses import dataclass, replace

from reference.interpreter.referee import Undecided
from reference.interpreter.values import Group, RuleError


@dataclass(frozen=True, eq=False)
class Claim:
    """What one choice picked. It lasts while its name does, until the pieces are moved."""

    pieces: frozenset
    since: int  # how many chosen pieces had been moved when it was made


# All of several copies were claimed, and the docs do not say which of them is then shared.
_ANY_COPY = Claim(frozenset(), 0)


def claim(cx, pieces):
    """Note that these were chosen, and give them back marked so."""
    made = Claim(frozenset(piece.n for piece in pieces), len(cx.world.chosen_moves))
    cx.claims += (made,)
    return [replace(piece, claims=(*piece.claims, made)) for piece in pieces]


def carry_out(cx, result):
    """What a procedure has chosen and returns stays claimed in its caller."""
    for piece in result if isinstance(result, Group) else [result]:
        cx.claims += tuple(each for each in getattr(piece, "claims", ()) if each not in cx.claims)


def _movers(cx, claim, number):
    """For each time that a choice has moved the piece since, the claims that it was moved under."""
    return [claims for moved, claims in cx.world.chosen_moves[claim.since :] if moved == number]


def unclaimed(cx, copies):
    """The copy that a choice gets. A choice among what was chosen is no rival of that choice."""

    def is_claimed(piece):
        rivals = (each for each in cx.claims if piece.n in each.pieces and each not in piece.claims)
        return any(not _movers(cx, each, piece.n) for each in rivals)

    free = [piece for piece in copies if not is_claimed(piece)]
    if not free and len(copies) > 1:
        return replace(copies[0], claims=(*copies[0].claims, _ANY_COPY))
    return (free or copies)[0]


def track(cx, *pieces):
    """The rules ask where these are, and so say themselves who gets one that is shared."""
    if cx.glance is None:
        cx.world.tracked |= {each for piece in pieces for each in piece.claims}


def moving(cx, pieces, step):
    for piece in (piece for piece in pieces if piece.claims):
        if _ANY_COPY in piece.claims:
            raise Undecided
        for each in set(piece.claims) - cx.world.tracked:
            movers = _movers(cx, each, piece.n)
            if movers and not set(movers[0]) & set(piece.claims):
                raise RuleError("another choice has already taken this piece", step)
        cx.world.chosen_moves += ((piece.n, piece.claims),)
