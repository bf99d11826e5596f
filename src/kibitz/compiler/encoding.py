"""The entry points of the encoders. Each is called like `encode`."""

from __future__ import annotations

from dataclasses import dataclass

from kibitz import ir
from kibitz.compiler.observing import Observing
from kibitz.lowering.counts import write_counts
from kibitz.lowering.encoder import Encoder
from kibitz.lowering.planes import PlaneWriter
from kibitz.lowering.terms import find_terms, write_terms


@dataclass(frozen=True)
class Encoding:
    function: ir.Function
    features: list[str]


def encoding(looking: Observing, name: str) -> Encoding:
    """Only a game with a board has planes and terms."""
    board, recall = looking.cx.rules.board, looking.frames.recall
    terms = list(find_terms(looking.cx, looking.entry)) if name == "encode_terms" else []

    def write(encoder: Encoder) -> None:
        if name == "encode_counts":
            write_counts(encoder)
        elif name == "encode_planes" and board:
            PlaneWriter(encoder, board).everything(recall)
        else:
            encoder.everything(recall)
        if name == "encode_terms" and board:
            write_terms(encoder, board, terms)

    return Encoding(*looking.encode(name, write))
