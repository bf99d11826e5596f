"""Features for the chance that a hidden piece passes one of the rules' own tests.

That is what a hint tells. A network would otherwise have to learn it for each kind and position.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from kibitz import ir
from kibitz.compiler.relations import is_quick
from kibitz.compiler.terms import EntryBuilder
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language.model import Container, Definition, Rules, steps_within
from kibitz.language.syntax import Call, name_at
from kibitz.lowering import convert, values
from kibitz.lowering.context import Context
from kibitz.schema.geometry import Meaning
from kibitz.state.features import OUT, FeatureWriter
from kibitz.state.layout import CORE


@dataclass(frozen=True)
class FaceTest:
    """A test that can be asked of a hidden piece and give nothing away."""

    name: str
    container: Container
    function: ir.Function  # (state, observer, piece): 1 if it passes; less than 0 on failure


def find_face_tests(cx: Context, entry: EntryBuilder) -> list[FaceTest]:
    """The tests for each hidden hand or row whose pieces are chosen by their positions."""
    defined = [d for d in cx.rules.definitions.values() if len(d.parameters) == 1 and not d.aside]
    unnamed = {each.name.name: each for each in _conditions(cx.rules)}
    return [
        test
        for container in cx.rules.containers.values()
        if container.is_chosen_by_position
        for definition in (*defined, *unnamed.values())
        if (test := _face_test(cx, entry, definition, container))
    ]


def _conditions(rules: Rules) -> Iterator[Definition]:
    """What actions ask in an `if` about something that was chosen, as if it had been defined."""
    for action in rules.actions.values():
        steps = list(steps_within(action.steps))
        chosen = [step["id"] for step in steps if step.part == "choose"]
        for test in (step["when"] for step in steps if step.part == "if"):
            about = tuple(each for each in chosen if each.name in test.names)
            if len(about) == 1 and not isinstance(test, Call):
                yield Definition(name_at(f"({test.text})", test.span), about, test)


def _face_test(
    cx: Context, entry: EntryBuilder, definition: Definition, container: Container
) -> FaceTest | None:
    observer, piece = ir.parameter(), ir.parameter()
    places, read, body = cx.places.of(container), len(cx.secrecy.noticed), definition.value
    given = values.Piece(piece, values.Bounds(cx.places.held_by(places), frozenset(places)))
    with suppress(RulesError):
        with (
            entry("face_test", observer, piece) as function,
            cx.querying(observer, observer),
            cx.naming({definition.parameters[0].name: given}),
        ):
            value = convert.single(cx, cx.value(body), body)
            if not isinstance(value, values.Truth):
                raise body.error("this is no test")
            ir.return_(value.n)
        if is_quick(function) and len(cx.secrecy.noticed) == read and _reads_faces(cx, function):
            return FaceTest(definition.name.name, container, function)
    return None


def _reads_faces(cx: Context, function: ir.Function) -> bool:
    """Whether it never asks where a piece is, or what state one is in."""
    store, states = cx.store, cx.state.piece_states.arrays.values()
    names = {array.name for array in (store.where, store.cell_of, *states)}
    return not any(
        each.op == "load" and each.detail.name in names
        for _, instructions in ir.with_callees(function)
        for each in instructions
    )


def write_guesses(cx: Context, writer: FeatureWriter, tests: list[FaceTest]) -> None:
    for test in tests:
        places = cx.places.of(test.container)
        possible = cx.places.held_by(places)
        passing = Bits.variable(possible)
        with Bits.of(possible).each() as piece:
            passes = ir.call(test.function, CORE, writer.observer, piece) > 0
            passing.set(passing | Bits.single(piece, possible).only_if(passes))
        for name, instance in writer.instances(test.container):
            _write_chances(cx, writer, test, name, places.start + instance, passing)


def _write_chances(
    cx: Context, writer: FeatureWriter, test: FaceTest, name: Meaning, place: Num, passing: Bits
) -> None:
    """Write each position's chance of passing, for the seat and for the public.

    Then count the pieces that the seat knows to pass while the public does not, which are news.
    """
    possible = cx.places.held_by(cx.places.of(test.container))
    news = Bits.variable(possible)
    for position in range(test.container.positions):
        for word, observer in (("", writer.observer), (".public", cx.places.public)):
            title = name.then(f".{position + 1}{word}.{test.name}")
            first = writer.block(map(title.then, (".percent", ".surely", ".never")))
            with ir.when(position < cx.store.length[place]):
                piece = cx.store.listed(place, position)
                copies = (cx.knowledge.mistaken_for(observer, piece) & Bits.of(possible)).frozen()
                count, passed = copies.count(), (copies & passing).count()
                OUT[first] = 100 * passed // ir.maximum(count, 1)
                OUT[first + 1], OUT[first + 2] = passed == count, passed == 0
                if word:
                    news.set(news | Bits.single(piece, possible).only_if(passed < count))
    if test.container.seen_by == "others":
        writer.counted(name.then(f".news({test.name})"), news & passing & writer.known, possible)
