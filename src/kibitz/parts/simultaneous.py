"""`simultaneous`: everyone chooses against the same position, then the rest runs in seat order."""

from __future__ import annotations

import itertools

from kibitz import ir
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import saved_values, surprises
from kibitz.lowering.context import Context
from kibitz.lowering.registry import step
from kibitz.lowering.values import Player, Poison
from kibitz.parts.control import among, check_as_players
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    SOME_PLAYERS,
)
from kibitz.state.layout import KNOWING
from kibitz.state.sealing import SealedChoices
from kibitz.wording.phrases import Phrase


@step(
    "simultaneous",
    Syntax({"among": Form.VALUE, "steps": Form.STEPS}, ("steps",), "steps"),
    StepMeaning({"among": SOME_PLAYERS}, Does.STOP, check=check_as_players),
    Phrase(
        "all players", {"among": " among {}", "steps": " do this at once, in secret: {}"}, "their"
    ),
)
def simultaneous(cx: Context, block: Step) -> None:
    steps = block["steps"]
    sealed = tuple(itertools.takewhile(lambda s: s.part in ("choose", "let", "require"), steps))
    if not any(each.part == "choose" for each in sealed):
        raise block.error('"simultaneous" starts with what each player chooses')
    for each in sealed:
        if not cx.checked.findings.facts[each].parts.isdisjoint({"do", "offer"}):
            raise each.error("no other steps can run until all the sealed choices are made")
    cx.stop()
    cx.sealing = cx.sealing or cx.state.add(SealedChoices(cx.layout))
    seats, scopes = among(cx, block), []
    cx.sealing.begin()
    given = [register for value in cx.scope.values() for register in saved_values.registers(value)]
    claimed = cx.claimed
    for seat in range(cx.players):
        earlier = claimed
        with ir.when(seats.has(seat)), cx.within(me=Player(seat), claimed=claimed, is_sealed=True):
            uses = cx.chance.uses
            cx.continue_with(sealed)
            if cx.chance.uses != uses:
                raise block.error("chance cannot be used until all the sealed choices are made")
            scopes.append(cx.scope)
            claimed = cx.claimed
            cx.stop()
        with ir.otherwise():
            for name, value in scopes[-1].items():
                if name not in cx.scope:
                    cx.saved.blank(value, given)
            for claim in claimed[len(earlier) :]:
                claim.taken.set(ir.Bits())
    cx.sealing.end()
    surprises.mark_chance()
    for seat, scope in enumerate(scopes):
        with ir.when(ir.flag(KNOWING)), ir.when(seats.has(seat)):
            for name in (each["id"] for each in sealed if each.part == "choose"):
                if not isinstance(scope.get(name.name, Poison()), Poison):
                    cx.mentions.unseal(name, scope[name.name], seat)
            with cx.within(me=Player(seat), scope=scope, claimed=claimed):
                for each in sealed:
                    if each.part == "choose" and "when" not in each:
                        cx.deductions.chosen(each)
                    elif each.part == "require" and "when" not in each:
                        cx.deductions.holds(each["that"])
    for seat, scope in enumerate(scopes):
        with ir.when(seats.has(seat)), cx.within(me=Player(seat), scope=scope, claimed=claimed):
            cx.run(steps[len(sealed) :])
