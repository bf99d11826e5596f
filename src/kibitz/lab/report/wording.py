"""The report's numbers and conclusions, in plain words."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.report import figures
from kibitz.lab.report.contents import BalanceReport
from kibitz.lab.study.cards import Card, CardTable
from kibitz.lab.study.leads import Lead
from kibitz.lab.study.strengths import Strength
from kibitz.lab.study.trace import STAGES
from kibitz.lab.study.verdicts import percent
from kibitz.seats.agent import AgentSeat

STEP = 400 * math.log10(3)  # of rating: three wins to one

KINDS = {"random": "Random", "search": "Search", "strategy": "Strategy", "agent": "Trained agent"}


class ShownEstimate(NamedTuple):
    value: str
    interval: str


class Highlight(NamedTuple):
    section: str
    label: str
    figure: ShownEstimate
    text: str
    bots: str


def shown(
    estimate: Estimate, *, is_share: bool = True, signed: bool = False, digits: int | None = None
) -> ShownEstimate:
    """Format an estimate with the decimals that its interval justifies, or with `digits`."""
    value, low, high = (each * (100 if is_share else 1) for each in estimate)
    width, unit = high - low, "%" * is_share
    if digits is None:
        is_exact = value == round(value) and (not width or is_share)
        digits = (
            0
            if is_exact
            else (width < 2 or signed) + (width < 0.2 and abs(value) < 10 and not is_share)
        )

    def text(number: float) -> str:
        number = round(number, digits) + 0.0
        return f"{number:{'+' * (signed and number != 0)},.{digits}f}".replace("-", "\u2212")

    if is_share and width and text(low) == text(high) and digits < 2:
        return shown(estimate, signed=signed, digits=digits + 1)
    if not 0 < width < math.inf:
        return ShownEstimate(text(value) + unit, "too few games" if width else "every time")
    return ShownEstimate(text(value) + unit, f"{text(low)} to {text(high)}{unit}")


def describe(strength: Strength, report: BalanceReport) -> str:
    game, name = report.study.game, strength.spec.partition(":")[2]
    if strength.kind == "random":
        text = "Takes any legal answer. It shows what the rules allow, not what people do."
    elif strength.kind == "search":
        text = f"Plays {name} random games ahead at each question. It is weak in long games."
    elif strength.kind == "agent":
        text = "A network that learned the game by playing it."
        (seat,) = report.study.pool.load(game).seats([strength.spec])
        if isinstance(seat, AgentSeat) and not seat.agent.description.learned(game):
            text += " It learned other rules than these, so may overlook what has changed."
    elif name in game.strategies:
        text = f"Written in the rules file. {game.rules.strategies[name].text}"
    else:
        text = "A player of your own."
    repeats = f" It repeats itself, so its games open with {strength.opening} random moves."
    return text + repeats * bool(strength.opening)


def stands_out(card: Card, table: CardTable) -> bool:
    """Whether its effect is beyond chance, allowing for how many cards were looked at."""
    level = 1 - (1 - LEVEL) / len(table.cards)
    return card.effect is not None and card.effect.at(level).excludes(0)


def steps(report: BalanceReport) -> Estimate | None:
    """Count the steps of skill from random play to the top of the ladder."""
    if len(report.rungs) < 2:
        return None
    top = report.rungs[-1]
    return Estimate(*(rating / STEP for rating in (top.rating, *top.interval)))


def highlights(report: BalanceReport) -> list[Highlight]:
    return [
        each for part in (_fairness, _skill, _comebacks, _length, _cards) for each in part(report)
    ]


def _fairness(report: BalanceReport) -> Iterator[Highlight]:
    best, prize = report.study.best.spec, report.study.prize
    for first, *_ in report.shares[:1]:
        if (share := first.cells[best]) and first.even:
            side = "an edge" if share.value > first.even else "a handicap"
            verdict = f"That is {side}" if share.excludes(first.even) else "That may well be fair"
            text = f"of the {prize} go to {first.label.replace('The ', 'the ')}. {verdict}: "
            text += f"{percent(first.even)} is even."
            label = "Going first" if len(report.shares) > 1 else "The first seat"
            yield Highlight("balance", label, shown(share), text, best)


def _skill(report: BalanceReport) -> Iterator[Highlight]:
    for duel in report.duels[:1]:
        text = f"of the {report.study.prize} against random play go to the best bot. "
        text += f"Luck alone gives {percent(duel.even)}."
        yield Highlight("skill", "Skill", shown(duel.points(LEVEL)), text, duel.names[0])


def telling_lead(report: BalanceReport) -> Lead | None:
    """Choose the lead to report: by score, unless position says much more of who will win."""
    leads = report.study.leads(report.study.best)
    return max(leads, key=lambda it: it.foresight + 0.05 * (it.by == "score"), default=None)


def _comebacks(report: BalanceReport) -> Iterator[Highlight]:
    if lead := telling_lead(report):
        who = "leads on score" if lead.by == "score" else "is best placed"
        text = f"of games are lost by whoever {who} at half-time."
        share = lead.comebacks(STAGES // 2)
        yield Highlight("leads", "Comebacks", shown(share), text, report.study.best.spec)


def _length(report: BalanceReport) -> Iterator[Highlight]:
    sample = report.study.strongest
    for row in report.shape:
        if row.label == figures.LENGTH and (moves := row.cells[sample.strength.spec]):
            ordered = sorted(sample.moves.tolist())
            short, long = ordered[len(ordered) // 20], ordered[-1 - len(ordered) // 20]
            text = "moves in a game, by all players."
            text += f" Nine in ten took {short} to {long}." * (short < long)
            yield Highlight(
                "balance", "Length", shown(moves, is_share=False), text, sample.strength.spec
            )


def _cards(report: BalanceReport) -> Iterator[Highlight]:
    """Highlight the best and worst card of the main component, and not of scoring tokens."""
    for table in report.card_tables[:1]:
        main = next(iter(by_component(table).values()))
        sure = [(it, it.effect, it.impact) for it in main if it.effect and it.impact]
        sure = [each for each in sure if stands_out(each[0], table)]
        ends = {
            "Helps most": max(sure, key=lambda it: it[2].low, default=None),
            "Hurts most": min(sure, key=lambda it: it[2].high, default=None),
        }
        for (label, end), sign in zip(ends.items(), (1, -1), strict=True):
            if end and end[1].value * sign > 0:
                card, figure = end[0], shown(end[1].at(), signed=True)
                text = f"on the chance of winning each time that it is {card.basis}, "
                text += f"which is {card.taken.value:.1f} times a game."
                bots = table.sample.strength.spec
                yield Highlight("cards", f"{label}: {card.name}", figure, text, bots)


def by_component(table: CardTable) -> dict[str, list[Card]]:
    """Group the cards by component, those with most to choose between first."""
    groups: dict[str, list[Card]] = {}
    for card in table.cards:
        groups.setdefault(card.component, []).append(card)

    def interest(name: str) -> tuple[bool, bool, bool, str]:
        cards = groups[name]
        return len(cards) == 1, not cards[0].is_choice, cards[0].basis == "drawn", name

    return {name: groups[name] for name in sorted(groups, key=interest)}
