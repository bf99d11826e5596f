"""Which player counts a run trains on."""

from __future__ import annotations

from dataclasses import replace

from kibitz.agents.description import Description
from kibitz.agents.encoders import Encoder, make_encoder
from kibitz.agents.grids import cells_of
from kibitz.errors import KibitzError
from kibitz.learn import learners
from kibitz.learn.hardware import Hardware
from kibitz.learn.learner import Method
from kibitz.plurals import many
from kibitz.runtime.loading import build

MOST_COUNTS = 6  # each is compiled, and has its own batch of games


def with_counts(method: Method, hardware: Hardware, model: Description | None) -> Method:
    """Add the encoders of the other player counts, or else the reason why there are none.

    A new run takes every count unless its game was loaded with one. A resumed run keeps its own.
    """
    game, resumed = method.encoder.game, model if method.plan.resume else None
    if resumed:
        counts = resumed.counts
    else:
        counts = spread(game.player_counts) if game.source.players is None else ()
    if len(counts) < 2:
        return method
    try:
        _check_can_share(method, hardware)
        others = tuple(_encoder_at(method, count) for count in counts if count != game.players)
    except KibitzError as error:
        if resumed:
            raise KibitzError(f"the run is of several player counts, but {error}") from None
        return replace(method, why_one_count=str(error))
    return replace(method, other_encoders=others)


def spread(counts: tuple[int, ...]) -> tuple[int, ...]:
    """Choose evenly among too many counts, keeping the first and the last."""
    if len(counts) <= MOST_COUNTS:
        return counts
    step = (len(counts) - 1) / (MOST_COUNTS - 1)
    return tuple(counts[round(n * step)] for n in range(MOST_COUNTS))


def summary(method: Method) -> str | None:
    """Say which counts are trained on, unless there was no choice."""
    *fewer, most = (each.game.players for each in method.encoders)
    if method.why_one_count:
        return f"It trains for {many(most, 'player')} only, because {method.why_one_count}"
    if not fewer:
        return None
    counts = f"{', '.join(map(str, fewer))} and {most}"
    return f"It trains one network for {counts} players; --players N would train for N alone"


def _check_can_share(method: Method, hardware: Hardware) -> None:
    limits = {
        method.learner: not getattr(learners.named(method.learner), "EVERY_COUNT", False),
        "--device cuda": hardware.games_on_gpu,
        "--cluster": method.remote is not None,
        "--opponent": method.plan.opponent is not None,
        "a network of your own": method.body.source,
        "an encoder of your own": method.encoder.source,
        "a game written in Python": not method.encoder.game.has_rules,
    }
    for what, applies in limits.items():
        if applies:
            raise KibitzError(f"{what} takes one count at a time")


def _encoder_at(method: Method, count: int) -> Encoder:
    first = method.encoder.game
    try:
        game = build(replace(first.source, players=count))
        encoder = make_encoder(method.encoder.name, game)
    except KibitzError as error:
        raise KibitzError(f"it fails with {many(count, 'player')}: {error}") from None
    if method.body.kind == "conv" and cells_of(game) != cells_of(first):
        raise KibitzError('the body "conv" needs the same board at every count')
    return encoder
