"""The entry points of the encoders. Each is called like `encode`."""

from __future__ import annotations

from dataclasses import dataclass

from kibitz import ir
from kibitz.compiler.observing import Observing
from kibitz.lowering.counts import write_counts
from kibitz.lowering.encoder import FeatureWriter
from kibitz.lowering.planes import PlaneWriter
from kibitz.lowering.terms import find_terms, write_terms
from kibitz.schema.geometry import Meaning


@dataclass(frozen=True)
class Encoding:
    function: ir.Function
    features: list[str]
    meanings: list[Meaning]  # of each feature


def encoding(looking: Observing, name: str) -> Encoding:
    """Build the entry point of this name. Only a game with a board has planes and terms."""
    board, recall = looking.cx.rules.board, looking.frames.recall
    terms = list(find_terms(looking.cx, looking.entry)) if name == "encode_terms" else []
    meanings: list[Meaning] = []

    def write(encoder: FeatureWriter) -> None:
        if name == "encode_counts":
            write_counts(encoder)
        elif name == "encode_planes" and board:
            PlaneWriter(encoder, board).everything(recall)
        else:
            encoder.everything(recall)
        if name == "encode_terms" and board:
            write_terms(encoder, board, terms)
        meanings.extend(encoder.meanings)

    return Encoding(*looking.encode(name, write), meanings)
