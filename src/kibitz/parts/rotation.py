"""`rotate`: every player passes what they hold to a neighbour, all at once."""

from __future__ import annotations

from kibitz import ir
from kibitz.errors import suggest_or_list
from kibitz.ir import Bits, Num
from kibitz.language.model import Container, Step
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import (
    convert,
    moving,
    surprises,
)
from kibitz.lowering.context import Context
from kibitz.lowering.log import Entry
from kibitz.lowering.registry import step
from kibitz.lowering.values import (
    Family,
    Place,
)
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.state.layout import KNOWING, routine
from kibitz.wording.english import spaced
from kibitz.wording.steps import Wording


def _check(checker: Checker, rotating: Step) -> None:
    name, way = rotating["container"], rotating.get("to")
    passable = [
        n
        for n, each in checker.rules.containers.items()
        if each.is_per_player and len(each.axes) == 1
    ]
    if name.name not in passable:
        hint = suggest_or_list(name.name, passable)
        checker.report(name, f'"rotate" needs a container that each player has one of{hint}')
    elif checker.rules.containers[name.name].ordered:
        checker.report(name, f'"{name.name}" has an order; "rotate" is for hands and rows')
    else:
        checker.fill(types.of_declared(checker.rules.containers[name.name]))
    if way and way.name not in ("next", "previous"):
        checker.report(way, '"rotate" passes to "next" or to "previous"')


def _in_words(words: Wording, rotating: Step) -> str:
    way = rotating["to"].name if "to" in rotating else "next"
    return f"each player passes their {spaced(rotating['container'].name)} to the {way} player"


@step(
    "rotate",
    Syntax({"container": Form.NAME, "to": Form.NAME}, ("container",), "container", {"to": "to"}),
    StepMeaning(does=Does.STOP, check=_check),
    _in_words,
    later=True,
)
def rotate(cx: Context, rotating: Step) -> None:
    container = cx.rules.containers[rotating["container"].name]
    places = tuple(cx.places.of(container))
    everything = convert.pieces(cx, Family(container, (None,)), rotating["container"])
    to = Place(places[0], places)
    moving.allow(cx, everything.bounds, None, to, rotating.span)
    is_backwards = "to" in rotating and rotating["to"].name == "previous"
    with ir.when(everything.bits.any() & (cx.eliminations.remaining().count() > 1)):
        if container.seen_by != "everyone":
            surprises.mark_chance()
        cx.change()
        cx.shared(_Rotation, container).run(cx.players - 1 if is_backwards else 1)
    if container.seen_by != "everyone":
        cx.stop()


class _Rotation:
    def __init__(self, cx: Context, container: Container) -> None:
        self.cx, self.places = cx, cx.places.of(container)

    @routine
    def run(self, step: Num) -> None:
        """`step` is how many seats round the table the neighbour is."""
        cx, first = self.cx, self.places.start
        remaining, targets = cx.eliminations.remaining(), ir.scratch("targets", ir.I16, cx.players)
        with ir.count(cx.players) as seat:
            target = ir.var(seat)
            with ir.when(remaining.has(seat)), ir.loop() as passing:
                target.set((target + step) % cx.players)
                passing.stop_if(remaining.has(target))
            targets[seat] = first + target
        possible, moved = (
            cx.places.held_by(self.places),
            Bits.variable(cx.places.held_by(self.places)),
        )
        with remaining.each() as giver:
            moved.set(moved | cx.store.contents(first + giver, possible))
        with moved.each() as piece:
            source = cx.store.where[piece]
            cx.shared(moving.Mover).shift(piece, source, targets[source - first], -1)
        with ir.when(ir.flag(KNOWING)):
            cx.knowledge.pass_round(self.places, targets)
            # Place by place, so that the order of the log says nothing of hidden kinds.
            with (
                ir.count(cx.players) as seat,
                (moved & cx.store.contents(targets[seat], possible)).each() as piece,
            ):
                cx.knowledge.show(piece, cx.places.seers[targets[seat]])
                cx.log.write(
                    Entry.MOVE, piece, first + seat, targets[seat], cx.knowledge.followers(piece)
                )
