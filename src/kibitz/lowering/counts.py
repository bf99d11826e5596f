"""The `counts` encoder: only how many pieces each container holds, which is always public."""

from __future__ import annotations

from kibitz.lowering.encoder import OUT, FeatureWriter


def write_counts(encoder: FeatureWriter) -> None:
    cx = encoder.cx
    for container in cx.rules.containers.values():
        places = cx.places.of(container)
        possible = cx.places.held_by(places)
        for label, real in encoder.instances(container):
            held = cx.store.contents(places.start + real, possible)
            OUT[encoder.block([label.then(".count")])] = held.count()
