"""Boards that only their player sees: what others are told, and what their samples keep."""

import random
from pathlib import Path

import pytest

import kibitz
from histories import compare
from kibitz.agents.encoders import make_encoder
from support import after, check_failures, refusal, variables, written

BATTLESHIP = Path(__file__).parents[2] / "examples/games/battleship/battleship.grim"
SEA = """
components:
  ship: {turns: true, state: {harm: 0}, kinds: {long: {shape: "###"}, short: {shape: "##"}}}
containers:
  sea: {type: grid, columns: 3, rows: 3, per: player, seen_by: owner, zones: {south: a1..c2}}
  dock: {type: row, start: ship}
  wrecks: row
variables: {said: 0}
definitions: {target: 'p1.sea[b2]'}
"""
TWINS = SEA.replace('long: {shape: "###"}, short: {shape: "##"}', 'short: {shape: "##", copies: 2}')


def text(*steps, table=SEA, on="sea", more=""):
    flow = "".join(f"  - {step}\n" for step in steps)
    return f"""{table}actions:
  wait: {{pass: true}}
  launch: [choose: s from dock where it == first(dock), lay: s on {on}]
  {more}
flow:
  - as: {{player: p1, steps: [{{act: {{actions: launch, times: 2}}}}]}}
{flow}  - turns: {{actions: wait, limit: 1}}
"""


GAMES = {
    "nothing is told": text(),
    "they lie within a zone": text(on="south"),
    "a public condition": text(on="sea where a1 not in it"),
    "a hit or a miss": text("said = reveal(occupied(target))", "tell: empty(p1.sea[a1])"),
    "a hit names its ship to one player": text("tell: target.kind to p2"),
    "whether it is sunk": text("tell: all(c in south for c in target.piece.cells)"),
    "a ship's heading": text("tell: first(p1.sea.pieces where long).turned"),
    "a ship is shown": text("tell: occupied(target)", "reveal: target.piece"),
    "two alike": text("tell: occupied(target)", "tell: target.turned", table=TWINS),
}


@pytest.mark.parametrize("name", GAMES)
def test_samples_are_the_worlds_that_fit_what_was_told(name):
    game = written(GAMES[name])
    compare(game, by_frequency=True, seeds=1, most=40)
    assert check_failures(game) == []


def sea(holder, seat="p1"):
    return holder.to_json()["containers"][f"sea[{seat}]"]


LAUNCHES = "launch long, at a1, turned 90", "launch short, at b2, turned 0"


def test_others_see_which_pieces_are_there_but_not_where():
    state = after(written(text()).start(), *LAUNCHES)
    assert sea(state.view(0))["cells"]["b2"]["covers"] == ["b2", "c2"]
    assert sea(state.view(1)) == {
        **{"type": "grid", "count": 2, "cells": {}},
        "somewhere": [{"kind": kind, "state": {"harm": 0}} for kind in ("long", "short")],
    }
    last = state.view(1).events[-1]
    assert (last["move"], last["happened"]) == (
        "launch short, at ?, turned ?",
        ["short from dock to sea[p1]"],
    )


def test_a_piece_that_is_revealed_is_seen_where_it_lies():
    state = after(written(GAMES["a ship is shown"]).start(), *LAUNCHES)
    assert list(sea(state.view(1))["cells"]) == ["b2"]


@pytest.mark.parametrize("encoder", ["rules", "planes"])
def test_features_do_not_tell_two_set_ups_apart(encoder):
    game = written(text())
    others = "launch long, at a3, turned 0", "launch short, at a1, turned 90"
    blocks = [after(game.start(), *moves).block for moves in (LAUNCHES, others)]
    own, rivals = (make_encoder(encoder, game).encode(blocks, [seat] * 2) for seat in (0, 1))
    assert (rivals[0] == rivals[1]).all()
    assert (own[0] != own[1]).any()


def test_a_piece_can_leave_and_the_true_world_stays_possible():
    game = written(text("tell: occupied(target)", "move: target.piece to wrecks"))
    state = after(game.start(), *LAUNCHES)
    worlds = {str(sea(state.view(1).sample(seed))) for seed in range(80)}
    assert str(sea(state)) in worlds
    assert check_failures(game) == []


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("choose: c from opponent.sea where occupied(it)", "cannot depend on sea"),
        ("choose: s from opponent.sea.pieces where it.turned > 0", "cannot depend on sea"),
        ("choose: s from opponent.sea.pieces where a1 in it.cells", "cannot depend on sea"),
        ("said = occupied(target)", "variables are public"),
        ("said = rays(opponent.sea[a1], north).count", "variables are public"),
        ("target.harm += 1", "variables are public"),
    ],
)
def test_what_would_give_a_place_away_is_refused(step, words):
    go = f"go:\n    - {step}\n    - said += 1"
    assert words in str(refusal(text("turns: {actions: go, limit: 2}", more=go)))


def test_a_test_of_many_cells_is_named_as_one_that_bots_cannot_use():
    game = written(text("tell: count(p1.sea where it in south and occupied(it))"))
    assert len(game.schema.may_lose_facts) == 1


def test_battleship_samples_agree_with_every_hit_miss_and_sinking():
    game, rng = kibitz.load(BATTLESHIP), random.Random(4)
    state, sunk = game.start(), set()
    while not state.over:
        seat, state = state.seat, state.answer(rng.choice(state.answers()))
        marks = variables(state)
        pegs = {c: peg for c in game.board.cells if (peg := marks[f"peg[p2, {c}]"])}
        hits = {cell for cell, peg in pegs.items() if peg == "hit"}
        if seat == 0 and pegs and not state.over:
            sunk = {s["kind"] for s in sea(state, "p2")["cells"].values() if {*s["covers"]} <= hits}
            ships = sea(state.view(0).sample(state.move_count), "p2")["cells"].values()
            covered = [cell for ship in ships for cell in ship["covers"]]
            assert len(set(covered)) == 17
            assert pegs.keys() & covered == hits
            assert {ship["kind"] for ship in ships if {*ship["covers"]} <= hits} == sunk
    assert len(sunk) >= 3
