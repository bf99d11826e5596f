"""`foresee`, the relations encoder, and the search over afterstates."""

import random
from pathlib import Path

import numpy as np
import pytest

import kibitz
from kibitz.agents.encoders import make_encoder
from kibitz.agents.turning import names_as_seen
from kibitz.compiler.foresight import HALTED, UNFINISHED
from support import shelf

EXAMPLES = sorted((Path(__file__).parents[2] / "examples/games").glob("*/*.grim"))


def afterstate(game, block, answer):
    """The flags of an answer's afterstate, and its features by name, less those that are 0."""
    points, seat = game.entry_points, game.entry_points.seat(block)
    after, flags = points.changed("foresee", block, answer)
    if not flags & HALTED and points.seat(after) is None:
        return flags, {"returns": points.returns(after)}
    names = points.features("encode_position")
    out = np.zeros(len(names), np.int32)
    points.function("encode_position")(after, seat, out.ctypes.data)
    return flags, {name: each for name, each in zip(names, out.tolist(), strict=True) if each}


def positions(game, count):
    chooser, state = random.Random(0), game.start(0)
    stride = max(1, round(game.playouts(2, 0).mean_answers / count))
    for step in range(count * stride):
        if step % stride == 0:
            yield state, chooser.choice(state.answers())
        state = state.answer(chooser.choice(state.answers()))
        state = game.start(step) if state.over else state


@pytest.mark.parametrize("name", [*kibitz.games(), *EXAMPLES], ids=lambda each: Path(each).stem)
def test_an_afterstate_is_the_same_in_every_world_that_fits_the_view(name):
    game = shelf(name)
    encoder = make_encoder("relations", game)
    for number, (state, answer) in enumerate(positions(game, 60)):
        found = afterstate(game, state.block, answer)
        world = game.entry_points.sampled(state.block, state.seat, number)
        assert afterstate(game, world, answer) == found, (state.history[-3:], answer)
        true, sampled = encoder.encode([state.block, world], [state.seat] * 2)
        assert [encoder.features[n] for n in np.flatnonzero(true != sampled)] == []
        if not found[0] & HALTED and not game.has_secrets and not state.answer(answer).over:
            features = encoder.encode([state.answer(answer).block], [state.seat])[0].tolist()
            pairs = zip(game.entry_points.features("encode_position"), features, strict=False)
            assert {name: each for name, each in pairs if each} == found[1]


def test_it_halts_before_the_rivals_roll_with_the_checkers_moved():
    state = shelf("backgammon").start(0)
    *first, last = next(iter(state.view(state.seat).answers_by_move().values()))
    before = state.after_all(first)
    flags, features = afterstate(state.game, before.block, last)
    assert flags == HALTED
    assert not any(name.startswith(("dice", "asked")) for name in features)
    assert features != afterstate(state.game, state.block, first[0])[1]


def test_a_sealed_choice_halts_with_its_answer_unshown():
    state = shelf("hearts").start(0)
    for _ in range(2):
        state = state.answer(state.answers()[0])
    assert afterstate(state.game, state.block, state.answers()[0])[0] == HALTED | UNFINISHED


@pytest.mark.parametrize("name", ["backgammon", "chess"])
def test_both_seats_see_the_opening_position_alike(name):
    game = shelf(name)
    encoder, seen = make_encoder("relations", game), []
    for seat in range(2):
        names = names_as_seen(game, encoder.meanings, seat)
        features = encoder.encode([game.start(0).block], [seat])[0]
        seen.append({n: x for n, x in zip(names, features, strict=True) if ".me" in n and "[" in n})
    assert seen[0] == seen[1] and any(seen[0].values())
