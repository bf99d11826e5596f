"""Even the strongest bot hardly beats random play."""

from __future__ import annotations

from kibitz.lab.study import verdicts
from kibitz.lab.study.study import Study
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, percent, strictly

TITLE, ORDER = "Luck swamping skill", 90
EDGE = 0.3  # of the way from an even share to every game: 65% for two


def examine(study: Study, alpha: float) -> DetectorVerdict:
    if not (study.game.has_chance or study.game.has_secrets):
        return DetectorVerdict.skipped("The rules have no chance and no secrets.")
    if study.best.kind == "random":
        return DetectorVerdict.skipped(verdicts.NEEDS_A_BOT)
    if not study.spread:
        return DetectorVerdict.skipped(study.why_no_spread)
    duel = study.skill
    # Stakes are seldom won whole, so there the edge is measured against how much they vary.
    limit = duel.even + EDGE * (1 - duel.even) * (study.spread if study.has_rivals else 1)
    evidence = Evidence.of("Share of the best bot against random play", duel.points, duel, limit)
    summary = (
        f"{study.best.spec} takes {percent(evidence.estimate.value)} of the {study.prize} against "
        f"random play, where {percent(duel.even)} would be no skill at all."
    )
    if study.is_weak or strictly(duel.points, alpha).high >= limit:
        return DetectorVerdict(summary, [evidence], is_unsure=evidence.estimate.low < limit)
    finding = Finding(
        "Luck decides far more games than skill does",
        f"Even the best bot here does little better than a player who does not think. {summary}",
        "Shrink the largest swings of chance, roll before a choice instead of after it, or play "
        "more rounds. If the bot is only a search, check with a trained agent first."
        + " A game for stakes may be meant to even out over many hands."
        * (study.prize == "stakes"),
        [evidence],
        duel.upset(f"Random play gets the better of {study.best.spec}."),
    )
    return DetectorVerdict(summary, [evidence], [finding])
