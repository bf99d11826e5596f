"""The rules of Catan that catanatron plays otherwise, in plain Python.

A road is the pair of its two corners.
"""


def payout(claims, in_bank):
    """What each player gets of one good. A lone claimant takes what is left; several get none."""
    if sum(claims) <= in_bank:
        return claims
    is_alone = sum(claim > 0 for claim in claims) == 1
    return [in_bank if claim and is_alone else 0 for claim in claims]


def road_length(roads, rival_towns):
    """The longest unbroken road. The stretch that ends at a rival's town counts."""

    def onward(corner, left):
        ways = [(road, sum(road) - corner) for road in left if corner in road]
        return max(
            (1 + (0 if end in rival_towns else onward(end, left - {road})) for road, end in ways),
            default=0,
        )

    return max((onward(corner, roads) for road in roads for corner in road), default=0)


def longest_road_holder(lengths, holder):
    """The holder keeps the award in a tie. A tie between others leaves it with nobody."""
    leaders = [seat for seat, length in enumerate(lengths) if length == max(lengths) >= 5]
    if holder in leaders:
        return holder
    return leaders[0] if len(leaders) == 1 else None
