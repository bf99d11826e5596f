"""An action or a card that is never within reach, or that good play leaves alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kibitz.lab import estimates
from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.study import measures, options
from kibitz.lab.study.options import Topic
from kibitz.lab.study.study import Study
from kibitz.lab.study.usage import CHANCES, EXPECTED, PICKS
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, listed, percent, strictly

TITLE, ORDER = "Dead action or card", 50
SHUNNED = 0.15  # of the rate at which a random player would choose it
UNSEEN = 0.03  # of games, at every strength


class _Suspect(NamedTuple):
    topic: Topic
    measure: measures.Measure
    evidence: Evidence
    game: int  # of the strongest bot's, to show it


def examine(study: Study, alpha: float) -> DetectorVerdict:
    groups = {"unseen": list(_reach(study)), "shunned": list(_appeal(study))}
    suspects = [suspect for group in groups.values() for suspect in group]
    if not suspects:
        return DetectorVerdict.skipped(_why_no_suspects(study))
    findings = []
    for why, group in groups.items():
        strict = [(it, strictly(it.measure, alpha / len(suspects))) for it in group]
        dead = [it for it, estimate in strict if estimate.high < (it.evidence.limit or 0)]
        for sort in ("action", "card"):
            if these := [suspect for suspect in dead if suspect.topic.sort == sort]:
                findings.append(_finding(study, why, sort, these))
    low = [it for it in suspects if it.evidence.estimate.value < (it.evidence.limit or 0)]
    least = min(groups["shunned"] or suspects, key=lambda it: it.evidence.estimate.value)
    names = dict.fromkeys(it.topic.name for it in low)
    summary = f"Seldom or never chosen: {listed(names)}." if low else "Everything gets used."
    return DetectorVerdict(
        summary, [it.evidence for it in low or [least]], findings, is_unsure=bool(low)
    )


def _why_no_suspects(study: Study) -> str:
    """Say why nothing could be tested. A Python game need not list its actions."""
    seen = {t.name for sample in study.samples for t in sample.usage if t.sort == "action"}
    if len(seen) < 2:
        return "All the moves seen count as one action, and there are no cards."
    if study.is_weak:
        return "The game does not list its actions, and no bot is strong enough to judge them."
    return f"{study.best.spec} never had a choice between two actions, and there are no cards."


def _reach(study: Study) -> Iterator[_Suspect]:
    """Measure the share of games in which each action and card came up at all."""
    actions, samples = options.declared_actions(study.game), study.samples
    for name in actions if len(actions) > 1 else ():
        topic = Topic("action", name)
        counts = [len(each.usage[topic][0]) if topic in each.usage else 0 for each in samples]
        yield _seen(study, topic, counts, UNSEEN)
    by_component: dict[str, dict[str, list[int]]] = {}
    for number, strength in enumerate(study.strengths):
        for card in study.cards(strength).cards:
            seen = by_component.setdefault(card.component, {})
            seen.setdefault(card.name, [0] * len(samples))[number] = card.games_handled
    for seen in by_component.values():
        # In a large deck every card is rare, so it must also be far rarer than its like.
        usual = float(np.median(np.sum(list(seen.values()), axis=1))) / sum(s.size for s in samples)
        for name, counts in seen.items():
            yield _seen(study, Topic("card", name), counts, min(UNSEEN, SHUNNED * usual))


def _seen(study: Study, topic: Topic, counts: list[int], limit: float) -> _Suspect:
    """Weigh how often a topic came up, for the bot that saw most of it, or for all if none did."""
    by_bot = [(n, it.size, it.strength.spec) for n, it in zip(counts, study.samples, strict=True)]
    count, games, bots = max(by_bot, key=lambda each: each[0] / each[1])
    if not count:
        games, bots = sum(each[1] for each in by_bot), ", ".join(each[2] for each in by_bot)
    measure = measures.share(np.arange(games) < count)
    what = "was legal" if topic.sort == "action" else "was taken or used"
    evidence = Evidence(f"Games in which {topic.name} {what}", measure(LEVEL), bots, games, limit)
    unused = (
        n for n, trace in enumerate(study.strongest.traces) if topic not in trace.usage.topics
    )
    return _Suspect(topic, measure, evidence, next(unused, 0))


def _appeal(study: Study) -> Iterator[_Suspect]:
    """How often the strongest bot chose each, against how often a random player would."""
    if study.is_weak:
        return
    sample, tables = study.strongest, [study.cards(strength) for strength in study.strengths]
    cards = {card.name for table in tables for card in table.cards}
    # A card that wins games for another bot is this one's blind spot.
    cards -= {c.name for table in tables for c in table.cards if c.effect and c.effect.at().low > 0}
    for topic, (games, counts) in sample.usage.items():
        is_wanted = topic.sort == "action" or (topic.sort == "card" and topic.name in cards)
        if is_wanted and counts[:, CHANCES].any():
            measure = _against_chance(counts[counts[:, CHANCES] > 0])
            label = f"Use of {topic.name}, as a share of a random player's"
            game = games[int(np.argmax(counts[:, CHANCES] * (counts[:, PICKS] == 0)))]
            yield _Suspect(topic, measure, Evidence.of(label, measure, sample, SHUNNED), game)


def _against_chance(counts: np.ndarray) -> measures.Measure:
    """Measure use against the random rate. Two games are imagined, so that 0 has an interval."""
    picks, expected = counts[:, PICKS], counts[:, EXPECTED]
    imagined = [max(float(expected.mean()), 1)] * 2
    middle, error = measures.ratio([*picks, *imagined], [*expected, *imagined])
    value = float(picks.sum() / expected.sum())

    def at(level: float) -> Estimate:
        _, low, high = estimates.around(middle, error, len(counts) + 2, level)
        return Estimate(value, max(0, min(low, value)), max(high, value))

    return at


def _finding(study: Study, why: str, sort: str, dead: list[_Suspect]) -> Finding:
    dead = sorted(dead, key=lambda suspect: suspect.evidence.estimate.value)
    names, many = [suspect.topic.name for suspect in dead], len(dead) > 1
    subject = f"{len(dead)} {sort}s" if len(dead) > 3 else f"The {sort}{'s' * many} {listed(names)}"
    most, them = dead[-1].evidence.estimate.value, "them" if many else "it"
    if why == "unseen":
        headline = (
            f"{subject} {'hardly ever' if most else 'never'} come{'s' * (not many)} into play"
        )
        rate = f"more than {percent(most)} of its games" if most else "any game"
        text = f"No bot, however it played, could use {listed(names)} in {rate}."
        advice = f"Lower the cost or loosen the condition, or take {them} out."
        note = f"A whole game without {names[0]}."
    else:
        headline = f"{subject} {'are' if many else 'is'} almost never worth choosing"
        rate = f"{'at most ' * many}{percent(most)} as often as a random player would"
        text = f"Given the choice, {study.best.spec} "
        text += f"picks {listed(names)} {rate}." if most else f"never picks {listed(names)}."
        advice = f"Make {them} cheaper or stronger, or take {them} out. A bot can have blind "
        advice += "spots, so ask first what a person would see that it does not."
        note = f"In this game {names[0]} is on offer again and again, and passed over."
    example = study.example(study.strongest, dead[0].game, note)
    return Finding(headline, text, advice, [suspect.evidence for suspect in dead], example, names)
