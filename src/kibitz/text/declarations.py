"""A game's sides, goods, patterns and strategies in plain words."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.language.components import Component
from kibitz.language.implied import OFFERED, TRADER, WANTED
from kibitz.language.model import Container, Holding, PatternVariant, Preference, Rules, Variable
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.wording.english import inside, listed, sentence, spaced, worded
from kibitz.wording.steps import Wording


def sides_text(game: Game) -> list[str]:
    if held_in := game.rules.sides_held_in:
        sides = listed(map(spaced, game.rules.side_names), "or")
        return [
            f"Each player is on the side of the piece in their {spaced(held_in)}: {sides}.",
            "Partners win and lose together, but know one another only if they are told.",
        ]
    if not game.has_teams:
        return []
    if len(game.sides) == 1:
        return ["All the players are on one side, and win or lose together."]
    members = (listed(game.seat_names[seat] for seat in seats) for seats in game.sides)
    return [
        *(
            f"{who} are the side {spaced(name)}." if len(seats) > 1 else f"{who} plays alone."
            for who, name, seats in zip(members, game.side_names, game.sides, strict=True)
        ),
        "Partners win and lose together.",
    ]


def _trades(rules: Rules) -> bool:
    return any(step.part == "trade" for step in rules.every_step())


def kept_by_players(rules: Rules) -> list[Variable]:
    """The variables and holdings, but for Kibitz's own notes and the offer of a trade."""
    offer = (OFFERED, WANTED, TRADER) if _trades(rules) else ()
    return [each for each in rules.variables.values() if not (each.internal or each.name in offer)]


def containers(rules: Rules) -> list[Container]:
    """The containers as they were written: a board speaks for its edges, corners and links."""
    return [c for c in rules.containers.values() if not c.board or c.board.role == "cells"]


def holding_text(holding: Holding, words: Wording) -> str:
    facts = [listed(map(worded, holding.goods))]
    facts.append("one for each player" if holding.is_per_player else "shared by all")
    if holding.hand:
        facts.append("held like cards, so that others see only how many")
    if holding.start:
        facts.append(f"starts with {words.value(holding.start)}")
    if holding.is_capped:
        facts.append(f"holds {holding.high} of each at most, and any more is not taken")
    if holding.supply:
        supply = f"the {worded(holding.supply)}"
        facts.append(f"gains come from {supply} while it has any, and payments go back there")
    if holding.wild:
        facts.append(f"{worded(holding.wild)} pays for any other")
    return f"{worded(holding.name)}: {'; '.join(facts)}."


def component_notes(component: Component, words: Wording) -> list[str]:
    """Sentences on when the abilities of a component's pieces work."""
    kinds = [kind for kind in words.rules.catalog.kinds if kind.component is component]
    if not (component.abilities and component.active_in):
        return []
    place = inside(listed(map(words.value, component.active_in), "or"))
    said = [f"What one does at once happens when it arrives {place}."] * any(
        kind.effects[name][1]
        for kind in kinds
        for name in kind.effects.keys() & component.abilities
    )
    if any(kind.abilities for kind in kinds):
        said.append(f"Unless it says otherwise, a lasting ability works while it is {place}.")
        said += ["Where several answer one event, their holder picks the order."] * (
            component.is_order_chosen
        )
    return said


def pattern_text(name: str, variants: tuple[PatternVariant, ...]) -> str:
    return f"{spaced(name)}: {'; or '.join(map(_variant, variants))}."


def _variant(variant: PatternVariant) -> str:
    size = f"{variant.fewest} to {variant.most} pieces"
    if variant.fewest == variant.most:
        size = many(variant.fewest, "piece")
    elif variant.most == PatternVariant.most:
        size = f"{variant.fewest} or more pieces"
    facts = [f"all of one {spaced(name.text)}" for name in variant.same]
    facts += [f"each of another {spaced(name.text)}" for name in variant.different]
    facts += [f"in an unbroken run of {spaced(variant.run_of.text)}"] if variant.run_of else []
    return f"{size}, {listed(facts)}" if facts else size


def strategy_texts(words: Wording) -> Iterator[str]:
    """A line for each strategy that lists what it prefers."""
    for name, strategy in words.rules.strategies.items():
        if strategy.preferences:
            order = "; ".join(_preference(each, words) for each in strategy.preferences)
            said = [strategy.text, f"It does the first of these that it can: {order}."]
            if strategy.value.names:
                value = words.value(strategy.value)
                said.append(sentence(f"Where that leaves a choice, it makes this highest: {value}"))
            yield f"{spaced(name)}: {' '.join(filter(None, said))}"


def _preference(preference: Preference, words: Wording) -> str:
    said = " ".join(spaced(each.value) for each in (preference.name, preference.option) if each)
    return f"{said} if {words.condition(preference.condition)}" if preference.condition else said
