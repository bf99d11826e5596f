"""The entry points of the encoders beyond the default. Each is called like `encode`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from kibitz import ir
from kibitz.compiler.observing import Observing
from kibitz.language.boards import Board
from kibitz.lowering.counts import write_counts
from kibitz.lowering.encoder import Encoder
from kibitz.lowering.planes import PlaneWriter
from kibitz.lowering.terms import find_terms, write_terms


@dataclass(frozen=True)
class Encoding:
    function: ir.Function
    features: list[str]


def encodings(looking: Observing) -> dict[str, Encoding]:
    """By entry point. Only a game with a board has planes."""
    writers: dict[str, Callable[[Encoder], None]] = {"encode_counts": write_counts}
    if board := looking.cx.rules.board:
        recall = looking.frames.recall
        writers["encode_planes"] = lambda encoder: PlaneWriter(encoder, board).everything(recall)
    return {name: Encoding(*looking.encode(name, write)) for name, write in writers.items()}


def terms_encoding(looking: Observing, board: Board) -> Encoding:
    terms = list(find_terms(looking.cx, looking.entry))

    def write(encoder: Encoder) -> None:
        encoder.everything(looking.frames.recall)
        write_terms(encoder, board, terms)

    return Encoding(*looking.encode("encode_terms", write))
