"""Many games end in a draw or a shared win."""

from __future__ import annotations

from kibitz.lab.study import measures
from kibitz.lab.study.sample import Sample
from kibitz.lab.study.study import Study
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, percent, strictly

TITLE, ORDER = "Too many ties", 70
LIMIT = 0.15  # of games


def _evidence(sample: Sample) -> Evidence:
    return Evidence.of("Games drawn or won jointly", measures.share(sample.ties), sample, LIMIT)


def examine(study: Study, alpha: float) -> DetectorVerdict:
    if not study.has_rivals:
        return DetectorVerdict.skipped("The players do not compete.")
    sample = study.strongest
    evidence = _evidence(sample)
    summary = f"There is no single winner in {percent(evidence.estimate.value)} of games."
    if strictly(measures.share(sample.ties), alpha).low <= LIMIT:
        return DetectorVerdict(summary, [evidence], is_unsure=evidence.estimate.high > LIMIT)
    finding = Finding(
        "Too many games end in a tie",
        f"{summary} That is between equal players, at the best strength tried.",
        "Add a tie-break, or spread the scores more finely. If ties grow with the bots' strength, "
        "defending may simply be too easy.",
        [_evidence(each) for each in study.strongest_first],
        study.example(sample, int(sample.ties.argmax()), "This game ends in a tie."),
    )
    return DetectorVerdict(summary, [evidence], [finding])
