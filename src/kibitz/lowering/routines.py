"""Procedures and effects that are compiled once, and called from wherever they are used.

A routine is a part of the flow's one graph, so it can ask questions like any other. A call leaves
the graph by a "call" exit, and `compiler.stack` later makes it push the caller's live registers,
and makes the routine's exits pop them.

Writing a body out in place gives faster code and a smaller state, so a game does that for as long
as it stays small. The plain twin of a game calls everything.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from kibitz import ir
from kibitz.errors import RulesError, Span
from kibitz.ir import Bits, Local
from kibitz.language.model import Container
from kibitz.lowering.loops import MAX_NESTED_ROUNDS, TOO_MANY_ROUNDS
from kibitz.lowering.questions import FUEL
from kibitz.lowering.revealing import PathFacts
from kibitz.lowering.signatures import Signature
from kibitz.lowering.values import Claim, Secret
from kibitz.semantics.meanings import Does
from kibitz.semantics.sizes import Sizes

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

LARGE_GAME = 20_000  # in steps and expressions, with every call written out
SMALL_BODY = 30  # likewise; a call would be no smaller
LARGE_BODY = 200  # likewise; a call costs little beside it

RETURN, END_TURN, LEAVE_LOOPS = "return", "end the turn", "leave the loops"

Given = TypeVar("Given")


@dataclass(eq=False)
class Routine:
    name: str
    parameters: list[Local]
    secrets: list[Secret]
    claims: list[Claim]
    exits: dict[str, ir.Block]
    entry: ir.Block = field(default_factory=ir.Block)
    results: list[Bits] = field(default_factory=list)  # what each claim has lost to a rival
    effects: BodyEffects | None = None  # None while its body is being lowered


@dataclass(frozen=True)
class BodyEffects:
    """What lowering a body did to the context, for each of its callers to take over."""

    path: PathFacts
    filled: dict[Container, Span]
    changed: frozenset[str]
    first_pause: float  # where its first question stands among the stops
    looks: bool
    peeks: bool
    rounds: int  # the most of any loop over a collection


@dataclass(eq=False)
class CallSite:
    routine: Routine
    caller: Routine | None
    span: Span
    max_depth: int | None  # of an effect: how many may be under way with it
    after_stops: int  # where it stands among the stops, in the order that they were lowered
    resume: dict[str, ir.Block]  # by the routine's exit


class Routines:
    def __init__(self, cx: Context) -> None:
        self.cx, self.sizes = cx, Sizes(cx.rules, cx.summaries)
        has_triggers = any(not event.startswith("change ") for event in cx.catalog.abilities)
        self.calls_effects = not cx.fast or has_triggers or self.sizes.size() > LARGE_GAME
        self._by_key: dict[Hashable, Routine] = {}
        self._current: Routine | None = None

    def is_called(self, procedure: str) -> bool:
        """Whether a procedure is a routine, rather than being written out in place."""
        if not self.cx.fast:
            return True
        callers, size = self.sizes.callers[procedure], self.sizes.size(procedure)
        if not self.calls_effects:
            return callers > 1 and size > LARGE_BODY
        # An action is written out wherever it is offered, and a routine for each signature.
        return size > SMALL_BODY and (callers > 1 or bool(self.cx.actor or self._current))

    def call(
        self,
        name: str,
        given: Given,
        lower: Callable[[Given], None],
        span: Span,
        max_depth: int | None = None,
    ) -> None:
        """Call the routine for this body and these values. `lower` writes it, if it is new."""
        cx, signature = self.cx, Signature(self.cx)
        own, setting = signature.add(given), self._setting(name, signature)
        claims = cx.claims.stand_ins(signature)
        setting["claimed"] = tuple(claims)
        shown = frozenset(cx.secrecy.path.shown.items()), cx.secrecy.path.doubtful
        key = name, *signature.key, frozenset(cx.filled), shown
        key += (bool(cx.narrator and cx.narrator.guards),)
        if key not in self._by_key:
            exits = {RETURN: ir.Block()}
            exits |= {END_TURN: ir.Block()} if setting["end_turn"] else {}
            exits |= {LEAVE_LOOPS: setting["loops_end"]} if setting["loops_end"] else {}
            parameters = [parameter for _, parameter in signature.registers]
            secrets = [secret for _, secret in signature.secrets]
            self._by_key[key] = Routine(name, parameters, secrets, list(claims), exits)
            self._write(self._by_key[key], setting, lambda: lower(own))
        routine = self._by_key[key]
        resume = {exit_: ir.Block() for exit_ in routine.exits}
        call = CallSite(routine, self._current, span, max_depth, cx.stops + 1, resume)
        groups = list(zip(claims.values(), routine.claims, strict=True))
        self._enter(call, [register for register, _ in signature.registers], groups)
        after = ir.Block()
        with cx.problems.caught():
            self._take_over(call, signature)
        for exit_, block in resume.items():
            ir.begin(block)
            for (group, stand_in), lost in zip(groups, routine.results, strict=True):
                cx.claims.returned(group, stand_in, lost, is_known=bool(routine.effects))
            if exit_ == END_TURN and cx.end_turn:
                cx.end_turn()
            ir.jump(cx.loops_end if exit_ == LEAVE_LOOPS and cx.loops_end else after)
        ir.begin(after)

    def _setting(self, name: str, signature: Signature) -> dict[str, Any]:
        """The routine's own setting, less what its body cannot use, so that more calls share it."""
        cx, summary = self.cx, self.cx.summaries.of(name)
        asks_for_action = bool(summary.parts & {"act", "turns", "offer"})
        effects = cx.effects if summary.parts & {"run", "trigger"} else 0
        given = cx.given if "can" in summary.parts else {}
        kept = {
            "me": cx.me,
            "actor": cx.actor,
            "this": cx.this if "this" in summary.parts else None,
            "given": tuple(given.items()),
            "effects": ir.frozen(ir.var(effects)) if self.calls_effects else effects,
            "repeats": cx.repeats,
            "in_turn": cx.in_turn and asks_for_action,
            "end_turn": bool(cx.end_turn) and "end_turn" in summary.parts,
            "loops_end": bool(cx.loops_end) and asks_for_action,
        }
        own: dict[str, Any] = {key: signature.add(value) for key, value in kept.items()}
        loops_end = ir.Block() if own["loops_end"] else None
        return {**own, "given": dict(own["given"]), "loops_end": loops_end}

    def _write(self, routine: Routine, setting: dict[str, Any], lower: Callable[[], None]) -> None:
        cx, secrecy = self.cx, self.cx.secrecy
        routine.results = [Bits.unset(claim.bounds.possible) for claim in routine.claims]
        ending = routine.exits.get(END_TURN)
        setting["end_turn"] = ending and (lambda: ir.jump(ending))
        before = self._current, cx.filled
        self._current, cx.filled = routine, dict(cx.filled)
        pauses, looks, peeks = len(cx.pauses), secrecy.looks, secrecy.peeks
        changes, loops = len(cx.changed), len(cx.inner_loops)
        try:
            with (
                ir.building(routine.entry),
                cx.within(**setting, rounds=1),
                secrecy.apart() as path,
            ):
                lower()
                ir.jump(routine.exits[RETURN])
            routine.effects = BodyEffects(
                path=path,
                filled=cx.filled,
                changed=frozenset(cx.changed[changes:]),
                first_pause=min(cx.pauses[pauses:], default=math.inf),
                looks=secrecy.looks > looks,
                peeks=secrecy.peeks > peeks,
                rounds=max(cx.inner_loops[loops:], default=0),
            )
        finally:
            self._current, cx.filled = before
        for block in routine.exits.values():
            with ir.building(block):
                for result, claim in zip(routine.results, routine.claims, strict=True):
                    result.set(claim.taken)

    def _enter(
        self, call: CallSite, arguments: list[Local], groups: list[tuple[list[Claim], Claim]]
    ) -> None:
        cx, routine, entering = self.cx, call.routine, ir.Block()
        if routine.effects is None:  # it calls itself, which nothing else would charge for
            FUEL.add(-1)
            cx.fail_if(FUEL < 0, "these effects keep going without asking anything", call.span)
        pairs: list[tuple[Local, ir.Num]] = list(zip(routine.parameters, arguments, strict=True))
        for group, stand_in in groups:
            pairs += cx.claims.passed(group, stand_in, list(call.resume.values()))
        ir.leave("call", targets=(entering, *call.resume.values()), detail=call)
        ir.begin(entering)
        # All are read before any is set, since a routine may pass its own parameters to itself.
        for parameter, value in [(parameter, ir.frozen(value)) for parameter, value in pairs]:
            parameter.set(value)
        ir.jump(routine.entry)

    def _take_over(self, call: CallSite, signature: Signature) -> None:
        """Leave the context as writing the body out here would have."""
        cx, routine = self.cx, call.routine
        found = routine.effects or self._at_worst(call)
        cx.secrecy.path.shown, cx.secrecy.path.doubtful = (
            dict(found.path.shown),
            found.path.doubtful,
        )
        cx.filled.update(found.filled)
        cx.changed += found.changed
        cx.stops += 1
        cx.pauses += [cx.stops] * (found.first_pause < math.inf)
        cx.secrecy.looks += found.looks
        if found.peeks:
            cx.secrecy.note_peek()
        cx.inner_loops.append(cx.rounds * found.rounds)
        if cx.rounds * found.rounds > MAX_NESTED_ROUNDS and not cx.is_first_pass:
            raise RulesError(TOO_MANY_ROUNDS, call.span)
        arguments = {
            p.serial: a for p, (a, _) in zip(routine.parameters, signature.registers, strict=True)
        }
        given = dict(zip(routine.secrets, (each for each, _ in signature.secrets), strict=True))
        for own, secret in given.items():
            secret.boxed |= own.boxed
            secret.is_doubtful |= own.is_doubtful
            if own.revealed:
                cx.secrecy.reveal(secret, call.after_stops - (own.revealed_at < found.first_pause))
            if isinstance(own.seer, Local) and own.seer.serial in arguments:
                cx.secrecy.show_to(secret, arguments[own.seer.serial])
        for own, span in found.path.debts:
            cx.secrecy.publish([given.get(own, own)], span)
        cx.secrecy.path.has_ended |= found.path.has_ended

    def _at_worst(self, call: CallSite) -> BodyEffects:
        """The most that a routine may do, for a call to itself before its body is lowered."""
        rules, summary = self.cx.rules, self.cx.summaries.of(call.routine.name)
        limited = (
            c for c in rules.containers.values() if c.limit is not None and c.name in summary.fills
        )
        changed = frozenset({*rules.containers, *rules.variables, *self.cx.piece_states.declared})
        filled = dict.fromkeys(limited, call.span)
        first_pause = 0 if Does.ASK in summary.does else math.inf
        looks = Does.READ_SECRETS in summary.does
        return BodyEffects(PathFacts(), filled, changed, first_pause, looks, peeks=False, rounds=0)
