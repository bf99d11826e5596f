"""The variables and states that a file's steps and abilities imply, so it need not declare."""

from __future__ import annotations

from kibitz.errors import RulesError
from kibitz.language.model import Axis, Holding, Rules, Step, Variable, steps_within
from kibitz.language.numbers import LARGEST
from kibitz.language.seats import SEAT_LABELS

OFFERED, WANTED, TRADER = "offered", "wanted", "trader"
GIVE, WILD_FOR = "give", "wild_for"  # choices of goods from one's own holding
# What answers are called that belong to no action or `choose` of the file.
IMPLIED_ANSWERS: tuple[str, ...] = (
    "may",
    "one_of",
    "decline",
    "use",
    "next",
    WILD_FOR,
    GIVE,
    "want",
    "reply",
)
IMPLIED_ANSWERS += ("at", "turned")


def round_name(step: Step) -> str:
    return str(step["name"].name) if "name" in step else "round"


def secret_choice(step: Step) -> str:
    """The variable that keeps what each player chose `in secret` at this step."""
    return f"{step['id'].name} of line {step.span.line}"


def declare_implied(rules: Rules) -> None:
    steps = sorted(rules.every_step(), key=lambda step: step.span.line)
    taken = {*rules.numbers, *rules.containers, *rules.variables, *rules.definitions}
    for step in (each for each in steps if each.part == "round"):
        if (name := round_name(step)) not in taken:
            rules.variables[name] = Variable(name, step.span, (), high=1_000_000)
            rules.round_counters.add(name)
        rules.inner_rounds.update(e for e in steps_within(step["steps"]) if e.part == "round")
    if (trade := next((step for step in steps if step.part == "trade"), None)) and rules.holdings:
        goods = (Axis("", tuple(rules.goods)),)
        for name in sorted({OFFERED, WANTED, TRADER} & taken):
            raise RulesError(
                f'"trade" needs the name "{name}" for its offer; rename yours', trade.span
            )
        for name in (OFFERED, WANTED):
            rules.variables[name] = Holding(name, trade.span, goods, high=255)
        rules.variables[TRADER] = Variable(TRADER, trade.span, (), "player")
    players = (Axis("player", SEAT_LABELS[: rules.players]),)
    for step in (each for each in steps if each.get("in_secret")):
        name = secret_choice(step)
        rules.variables[name] = Variable(
            name, step.span, players, "number", -LARGEST, LARGEST, internal=True, seen_by="owner"
        )
    for kind in rules.catalog.kinds:
        for ability in kind.abilities:
            span, resets = ability.text.span, frozenset({ability.once or "turn"})
            if ability.once:
                note = Variable(
                    ability.used_note, span, (), "number", 0, 255, resets=resets, internal=True
                )
                kind.component.state.setdefault(note.name, note)
            if ability.is_first_only:
                note = Variable(
                    ability.first_note,
                    span,
                    players,
                    "number",
                    0,
                    (1 << rules.players) - 1,
                    resets=frozenset({"turn"}),
                    internal=True,
                )
                rules.variables.setdefault(note.name, note)
