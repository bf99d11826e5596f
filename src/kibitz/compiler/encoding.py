"""The entry points of the encoders. Each is called like `encode`."""

from __future__ import annotations

from dataclasses import dataclass

from kibitz import ir
from kibitz.compiler.guesses import write_guesses
from kibitz.compiler.observing import ObserveEntries
from kibitz.compiler.planes import PlaneWriter
from kibitz.compiler.relations import write_relations
from kibitz.compiler.shortfalls import write_shortfalls
from kibitz.compiler.terms import find_terms, write_terms
from kibitz.schema.geometry import Meaning
from kibitz.state.features import OUT, FeatureWriter, RelationalWriter


@dataclass(frozen=True)
class Encoding:
    function: ir.Function
    meanings: list[Meaning]  # of each feature


def encoding(looking: ObserveEntries, name: str) -> Encoding:
    """Build the entry point of this name. Only a game with a board has planes and terms.

    `encode_position` writes the first of `encode_relations`' features: all that `foresee` changes.
    """
    cx, observer = looking.cx, ir.parameter()
    if name == "encode_block":
        with looking.entry(name, observer, OUT.base) as function:
            ir.copy(OUT.base, function.parameters[0], cx.layout.bytes)
        return Encoding(function, [Meaning.of("block")] * (cx.layout.bytes // OUT.element.bytes))
    boards = cx.store.board_named.values() if name == "encode_terms" else ()
    terms = [(board, list(find_terms(cx, board, looking.entry))) for board in boards]
    is_relational = name in ("encode_relations", "encode_position")
    measures, prices = (looking.measures, looking.prices) if is_relational else ([], [])
    tests = looking.face_tests if name == "encode_relations" else []
    with looking.entry(name, observer, OUT.base) as function:
        start, body = ir.here(), ir.Block()
        ir.begin(body)
        writer = (RelationalWriter if is_relational else FeatureWriter)(cx.state, observer)
        if name == "encode_counts":
            _write_counts(writer)
        elif name == "encode_planes" and (shape := cx.rules.network_board):
            PlaneWriter(cx, writer, shape).everything(looking.frames.recall)
        else:
            for kind in cx.state.kinds:
                kind.features(writer)
        for board, found in terms:
            write_terms(writer, board, found)
        if is_relational:
            write_relations(cx, writer, measures)
            write_shortfalls(cx, writer, prices)
        if name == "encode_relations":
            for write in writer.deferred:
                write()
            write_guesses(cx, writer, tests)
        ir.begin(start)
        ir.clear(OUT.base, len(writer.meanings) * OUT.element.bytes)
        ir.jump(body)
    return Encoding(function, writer.meanings)


def _write_counts(writer: FeatureWriter) -> None:
    """Write only how many pieces each container holds, which is always public."""
    state = writer.state
    for container in state.rules.containers.values():
        places = state.places.of(container)
        for name, real in writer.instances(container):
            held = state.store.contents(places.start + real, state.places.held_by(places))
            writer.number(name.then(".count"), held.count())
