"""A seat, or a place in the turn order, wins more or less than its share."""

from __future__ import annotations

from kibitz.arena.sides import even_share
from kibitz.lab.study import measures
from kibitz.lab.study.seating import places
from kibitz.lab.study.study import Study
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, opening, percent, strictly

TITLE, ORDER = "Seat advantage", 10
MARGIN = 0.03  # from an even share


def examine(study: Study, alpha: float) -> DetectorVerdict:
    if not study.has_rivals:
        return DetectorVerdict.skipped("The players do not compete.")
    sample, even = study.strongest, even_share(study.game)
    ways, prize = places(sample), study.prize
    alpha /= 2 * sum(map(len, ways))
    extremes, findings = [], []
    for way in ways:
        # With two players, the winner's side of the story is the one to tell.
        name = max(way, key=lambda place: abs(way[place].mean() + 1e-9 - even))
        measure, is_ahead = measures.share(way[name]), way[name].mean() >= even
        limit, strict = even + (MARGIN if is_ahead else -MARGIN), strictly(measure, alpha)
        extremes.append((name, Evidence.of(f"Share of {name}", measure, sample, limit)))
        if strict.low > even + MARGIN or strict.high < even - MARGIN:
            game = int(way[name].argmax() if is_ahead else way[name].argmin())
            finding = Finding(
                f"{opening(name)} is at {'an advantage' if is_ahead else 'a disadvantage'}",
                f"Between equal players, {name} takes {percent(strict.value)} of the {prize}, "
                f"where {percent(even)} would be even.",
                "Give the weaker places a head start, or trim the first turn of the stronger. "
                "`kibitz sweep` with `--target` finds the amount that evens it out.",
                [
                    Evidence.of(f"Share of {name}", measures.share(same[name]), other, limit)
                    for other in study.strongest_first
                    for same in places(other)
                    if name in same
                ],
                study.example(sample, game, f"Here {name} {'wins' if is_ahead else 'loses'}."),
                [name],
            )
            findings.append(finding)
    name, worst = max(extremes, key=lambda each: abs(each[1].estimate.value - even))
    return DetectorVerdict(
        f"{opening(name)} takes {percent(worst.estimate.value)} of the {prize}, where "
        f"{percent(even)} is even" + ("; no other is further off." if even < 0.5 else "."),
        [evidence for _, evidence in extremes],
        findings,
        is_unsure=max(abs(end - even) for end in worst.estimate) > 2 * MARGIN,
    )
