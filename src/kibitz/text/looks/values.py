"""Which variables and states people are shown, and the offer that a trade puts on the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.language.implied import OFFERED, TRADER, WANTED
from kibitz.language.model import Holding, Rules, Variable
from kibitz.text.looks.goods import Bundle

Values = Mapping[str, Any]  # a view's variables, by label

DICE = ("die", "dice")  # the names of variables that are drawn as dice


@dataclass(frozen=True)
class TradeOffer:
    seat: str
    gives: Bundle
    wants: Bundle


def shown_variables(rules: Rules, seen: Values) -> list[Variable]:
    """Leaves out Kibitz's own notes, a trade's offer, and a count of rounds before the first."""
    hidden = {name for name in rules.round_counters if not seen[name]}
    hidden |= {OFFERED, WANTED, TRADER} if _has_trade(rules) else set()
    return [v for v in rules.stored_variables if not v.internal and v.name not in hidden]


def shown_state(piece: Mapping[str, Any]) -> dict[str, Any]:
    """The states of a piece in a view that say something."""
    states = piece.get("state", {})
    return {name: value for name, value in states.items() if value and value != piece["kind"]}


def held(holding: Holding, seen: Values) -> dict[int | None, dict[str, int]]:
    """What a holding has, by its owner."""
    found: dict[int | None, dict[str, int]] = {}
    for instance in range(holding.instances):
        good = holding.goods[holding.coordinates(instance)[-1]]
        found.setdefault(holding.owner(instance), {})[good] = seen[holding.label(instance)]
    return found


def goods_in_hand(rules: Rules, containers: Values, seat: int | None) -> dict[Holding, Bundle]:
    """What a seat has in each hidden holding, from the containers of its own view."""
    found: dict[Holding, Bundle] = {}
    for holding in rules.holdings:
        if holding.hand and seat is not None:
            pieces = containers[rules.containers[holding.hand].label(seat)]["pieces"]
            counts = Counter(piece["kind"] for piece in pieces)
            found[holding] = {good: counts[good] for good in holding.goods}
    return found


def standing_offer(rules: Rules, seen: Values) -> TradeOffer | None:
    if not _has_trade(rules) or seen[TRADER] is None:
        return None
    gives, wants = (held(h, seen)[None] for h in rules.holdings if h.name in (OFFERED, WANTED))
    return TradeOffer(seen[TRADER], gives, wants)


def _has_trade(rules: Rules) -> bool:
    """A file may use these names itself, but only `trade` declares all three in one place."""
    found = [rules.variables.get(name) for name in (OFFERED, WANTED, TRADER)]
    return all(each and found[0] and each.span is found[0].span for each in found)
