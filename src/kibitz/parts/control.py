"""Branches and loops: `if`, `for`, `while`, `repeat`, `as` and `each_player`."""

from __future__ import annotations

from collections.abc import Callable

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language import parser
from kibitz.language.model import Step
from kibitz.language.nodes import Text
from kibitz.language.steps import Arguments, Form, Syntax
from kibitz.lowering import convert, loops, saved_values
from kibitz.lowering.context import Context
from kibitz.lowering.registry import step
from kibitz.lowering.values import Group, Mutable, Piece, Pieces, Player
from kibitz.parts.loop_items import LoopItems
from kibitz.semantics.checker import Checker
from kibitz.semantics.expressions import as_named
from kibitz.semantics.meanings import StepMeaning
from kibitz.semantics.types import (
    A_PLAYER,
    SOME_PLAYERS,
)
from kibitz.wording.phrases import Phrase
from kibitz.wording.steps import Wording


def head(key: str) -> Callable[[Text], Arguments]:
    return lambda text: {key: parser.parse_expression(text)}


def _binding(text: Text) -> Arguments:
    return dict(zip(("each", "in"), parser.parse_binding(text), strict=True))


@step(
    "if",
    Syntax({"steps": Form.STEPS, "else": Form.STEPS}, ("when", "steps"), head=head("when")),
    StepMeaning(),
    Phrase("{steps}", {"else": "; otherwise {}"}),
)
def if_(cx: Context, branch: Step) -> None:
    condition: ir.Num = ir.var(0)
    with cx.problems.caught():
        condition = cx.deductions.branch_on(branch["when"])
    with cx.secrecy.branching(branch["when"], condition) as where_it_is:
        with ir.when(condition), where_it_is(True):
            cx.run(branch["steps"])
        with ir.otherwise(), where_it_is(False):
            cx.run(branch.get("else", ()))


_FOR = {"each": Form.NAME, "in": Form.VALUE, "steps": Form.STEPS}


def _check_for(checker: Checker, loop: Step) -> None:
    with checker.within():
        checker.bind(loop["each"], as_named(checker, checker.items(loop["in"])))
        checker.continue_with(loop["steps"])


@step(
    "for",
    Syntax(_FOR, tuple(_FOR), head=_binding),
    StepMeaning(check=_check_for),
    Phrase("for each {each} in {in}, {steps}"),
)
def for_(cx: Context, loop: Step) -> None:
    where = loop["in"]
    if isinstance(local := cx.scope.get(where.text), Mutable) and isinstance(local.held, Group):
        _work_list(cx, loop, local.held)
        return
    with cx.secrecy.watching() as secrets:
        items = LoopItems(cx, cx.value(where), where)
    for visit in items.visits:
        cursor = [word for word in (visit.rest or Bits()).words if isinstance(word, ir.Local)]
        held = [*cursor, *items.registers, *saved_values.registers(visit.value)]
        cx.secrecy.hold(secrets, held, where.span)
        hidden = visit.value.bounds.secrets if isinstance(visit.value, Piece) else ()
        by_player, is_certain = isinstance(visit.value, Player), visit.most == 1 and not visit.rest
        with (
            visit.body() as item,
            cx.secrecy.looping(loop, is_certain=is_certain, by_player=by_player, over=hidden),
            cx.within(loops=cx.loops + 1),
            loops.repeating(cx, visit, where),
        ):
            cx.bind(loop["each"], item)
            cx.run(loop["steps"])
    items.check_body()


def _work_list(cx: Context, loop: Step, members: Group) -> None:
    """A `for` over a `var`, which comes once to each member, including those that its steps add."""
    visited = Bits.variable(loops.possible(cx, members))
    if isinstance(members, Pieces):
        cx.saved.set(visited, members.bounds)
    with ir.loop() as rounds, cx.secrecy.looping(loop), cx.within(loops=cx.loops + 1):
        n = (members.bits - visited).lowest()
        rounds.stop_if(n < 0)
        visited.set(visited | Bits.single(n, visited.possible))
        cx.bind(loop["each"], loops.member(members, n))
        cx.run(loop["steps"])


def check_as_players(checker: Checker, block: Step) -> None:
    """Check a step whose own steps are run by the players that its other keys name."""
    checker.keys(block, "player", "among", "first")
    with checker.within(is_acting=True):
        checker.keys(block, "steps")


def _as_in_words(words: Wording, block: Step) -> str:
    each = "each of " * (block["player"].text in ("others", "players", "partners", "rivals"))
    return each + words.phrase(block, Phrase("{player} does this: {steps}", whose="their"))


@step(
    "as",
    Syntax({"player": Form.VALUE, "steps": Form.STEPS}, ("player", "steps"), head=head("player")),
    StepMeaning({"player": SOME_PLAYERS}, check=check_as_players),
    _as_in_words,
)
def as_(cx: Context, block: Step) -> None:
    who = convert.single(cx, cx.value(block["player"]), block["player"])
    if isinstance(who, Player):
        with cx.within(me=convert.player(cx, who, block["player"])):
            cx.run(block["steps"])
    else:
        seats = convert.players(cx, who, block["player"]).bits & cx.eliminations.remaining()
        _in_turn(cx, block, seats, cx.me.n if cx.me else 0, is_certain=False)


_EACH = {"among": Form.VALUE, "first": Form.VALUE, "steps": Form.STEPS}


@step(
    "each_player",
    Syntax(_EACH, ("steps",), main="steps"),
    StepMeaning({"among": SOME_PLAYERS, "first": A_PLAYER}, check=check_as_players),
    Phrase(
        "each player",
        {"among": " among {}", "first": ", from {} on,", "steps": " does this: {}"},
        "their",
    ),
)
def each_player(cx: Context, block: Step) -> None:
    seats = among(cx, block)
    first = cx.player(block["first"]).n if "first" in block else 0
    _in_turn(cx, block, seats, first, is_certain="among" not in block)


def _in_turn(cx: Context, block: Step, seats: Bits, first: ir.Num, *, is_certain: bool) -> None:
    each = cx.secrecy.looping(block, is_certain=is_certain, by_player=True)
    with ir.count(cx.players) as offset, each:
        seat = (first + offset) % cx.players
        with ir.when(seats.has(seat)), cx.within(me=Player(seat), loops=cx.loops + 1):
            cx.run(block["steps"])


def among(cx: Context, block: Step) -> Bits:
    """The players that a step is for. Those who are out of the game never are."""
    seats = cx.eliminations.remaining()
    if "among" in block:
        seats &= convert.players(cx, cx.value(block["among"]), block["among"]).bits
    return seats
