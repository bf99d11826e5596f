"""Always doing one thing, with no other thought, does about as well as the strongest bot."""

from __future__ import annotations

from kibitz.lab.estimates import LEVEL
from kibitz.lab.figures import has_results
from kibitz.lab.study import verdicts
from kibitz.lab.study.bots import Habit
from kibitz.lab.study.duels import Duel
from kibitz.lab.study.options import Topic
from kibitz.lab.study.sample import CLOSELY_READ, Sample
from kibitz.lab.study.study import Study
from kibitz.lab.study.usage import EXPECTED, PICKS
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, percent, strictly

TITLE, ORDER = "Dominant strategy", 30
LEFT = 0.25  # of the strongest bot's edge over random play, which a habit leaves it
HABITS, TIME = 3, 0.035


def examine(study: Study, alpha: float) -> DetectorVerdict:
    if not has_results(study.game):
        return DetectorVerdict.skipped(study.why_no_spread)
    if study.best.kind == "random":
        return DetectorVerdict.skipped(verdicts.NEEDS_A_BOT)
    skill = study.skill.points(LEVEL)
    if skill.low <= study.skill.even:
        return DetectorVerdict.skipped(f"{study.best.spec} did not clearly beat random play.")
    limit = study.skill.even + LEFT * (skill.value - study.skill.even)
    duels = {habit: study.duel(study.best, habit, TIME) for habit in _habits(study.strongest)}
    if not duels:
        return DetectorVerdict(f"{study.best.spec} favours no one action, card or option.")
    evidence = {
        habit: Evidence.of(f'Share of the best bot against "{habit}"', duel.points, duel, limit)
        for habit, duel in duels.items()
    }
    habit = min(duels, key=lambda each: evidence[each].estimate.value)
    duel, closest = duels[habit], evidence[habit]
    is_found = strictly(duel.points, alpha / len(duels)).high < limit and not study.is_weak
    return DetectorVerdict(
        f"{study.best.spec} takes {percent(closest.estimate.value)} against the best one-line plan "
        f'tried, "{habit}", and {percent(skill.value)} against random play.',
        sorted(evidence.values(), key=lambda each: each.estimate.value),
        [_finding(study, habit, duel, closest)] if is_found else [],
        is_unsure=closest.estimate.low < limit,
    )


def _habits(sample: Sample) -> list[Habit]:
    """Find what the bot chooses most beyond chance, to be tried on other deals."""
    by_excess: dict[float, Habit] = {}  # an action with one option is only tried once
    for topic, (games, counts) in sample.usage.items():
        early = counts[[game < CLOSELY_READ for game in games]].sum(axis=0)
        by_excess.setdefault(round(float(early[PICKS] - early[EXPECTED]), 2), Habit(topic))
    habits: list[Habit] = []
    for habit in (by_excess[excess] for excess in sorted(by_excess, reverse=True) if excess > 0):
        if len(habits) < HABITS and not any(_are_alike(habit.topic, it.topic) for it in habits):
            habits.append(habit)
    return habits


def _are_alike(one: Topic, other: Topic) -> bool:
    """Whether one is a card and the other an option that names it."""
    card, option = sorted((one, other))
    return (card.sort, option.sort) == ("card", "option") and option.name.endswith(card.name)


def _finding(study: Study, habit: Habit, duel: Duel, evidence: Evidence) -> Finding:
    skill = Evidence.of(
        "Share of the best bot against random play", study.skill.points, study.skill, None
    )
    return Finding(
        f'"A{str(habit)[1:]}" is all the plan that a player needs',
        f"A player who chooses {habit.topic.name} whenever possible, and otherwise moves at "
        f"random, holds {study.best.spec} to {percent(evidence.estimate.value)}, where "
        f"{percent(duel.even)} would be even. Against plain random play that bot takes "
        f"{percent(skill.estimate.value)}.",
        "Make it cost more or pay less each time, or give the other players a way to punish it. "
        "If the bot is only a search, check with a trained agent first.",
        [evidence, skill],
        duel.upset(f'"{habit}" against {study.best.spec}.'),
        [habit.topic.name],
    )
