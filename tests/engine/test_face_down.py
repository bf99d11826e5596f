"""Boards whose pieces lie face down: what each observer sees, and what its samples keep."""

from pathlib import Path

import pytest

import kibitz
from histories import compare
from kibitz.agents.encoders import make_encoder
from support import after, check_failures, refusal, written

STRATEGO = Path(__file__).parents[2] / "examples/games/stratego/stratego.grim"
ARMY = """
components:
  unit:
    per: player
    state: {steps: {max: 9}}
    kinds: {bomb: {power: 9, tags: fixed}, scout: {power: 1}, guard: {power: 2}}
containers:
  reserve: {type: hand, start: unit}
  field: {type: grid, columns: 3, rows: 3, seen_by: owner}
  lost: row
variables: {said: 0}
"""
TILES = """
components: {tile: {kinds: {sun: {copies: 2}, moon: {copies: 1}, star: {copies: 1}}}}
containers:
  deck: {type: draw_pile, start: tile}
  field: {type: grid, columns: 3, rows: 1, seen_by: nobody}
  hand: hand
  bag: pile
variables: {said: 0}
"""
SET_UP = "put: [choose: u from reserve, move: u to first(field where empty(it))]"
PLACED = "as: {player: p1, steps: [{act: {actions: put, times: 3}}]}"
DEALT = "shuffle: deck", "deal: 1 from deck to field"
ONE_TURN = "turns: {actions: go, limit: 1}"


def text(table, actions, *flow):
    listed = "".join(f"  {line}\n" for line in ("wait: {pass: true}", *actions))
    steps = "".join(f"  - {step}\n" for step in (*flow, "turns: {actions: wait, limit: 1}"))
    return f"{table}actions:\n{listed}flow:\n{steps}"


def march(choice, *more):
    steps = [f"choose: u from field.pieces where mine(it){choice}", *more, "u.steps += 1"]
    return "go:\n" + "".join(f"    - {step}\n" for step in steps).rstrip("\n")


GAMES = {
    "a piece that has moved is no bomb": (
        ARMY,
        [
            SET_UP,
            march(" and it is not fixed and it.cell.north != none", "move: u to u.cell.north"),
        ],
        PLACED,
        "as: {player: p1, steps: [{act: {actions: go, times: 2}}]}",
    ),
    "only a scout goes far": (
        ARMY + "definitions: {way(u): 'rays(u, north) if u is scout else steps(u, north)'}\n",
        [SET_UP, march("", "choose: goal from way(u)", "move: u to goal")],
        PLACED,
        ONE_TURN,
    ),
    "two are compared": (ARMY, [SET_UP], PLACED, "said = reveal(a1.power > b1.power)"),
    "one is shown and one leaves unseen": (
        ARMY,
        [SET_UP],
        PLACED,
        "reveal: b1.piece",
        "move: c1 to box",
    ),
    "all leave at once": (ARMY, [SET_UP], PLACED, "move: field.pieces to lost"),
    "a player peeks": (
        TILES,
        ["go: [choose: t from field.pieces, reveal: t to me]"],
        *DEALT,
        ONE_TURN,
    ),
    "two different tiles are turned up": (
        TILES,
        [
            "go:\n    - choose: one from field.pieces\n    - reveal: one"
            "\n    - choose: other from field.pieces where it != one\n    - reveal: other"
        ],
        *DEALT,
        ONE_TURN,
    ),
    "a told tile is taken into a hand": (
        TILES,
        ["go: [choose: t from field.pieces, move: t to hand]"],
        *DEALT,
        "tell: a1 is sun",
        ONE_TURN,
    ),
    "they are counted and change places": (
        TILES,
        [],
        *DEALT,
        "tell: count(field.pieces where sun)",
        "tell: b1.kind == moon",
        "move: a1 to bag",
        "move: b1 to a1",
    ),
}


@pytest.mark.parametrize("name", GAMES)
def test_samples_are_the_worlds_that_fit_what_was_seen(name):
    game = written(text(*GAMES[name]))
    compare(game, by_frequency=True, seeds=120 if GAMES[name][0] is TILES else 1, most=8)
    assert check_failures(game) == []


def field(holder):
    return holder.to_json()["containers"]["field"]["cells"]


def test_everyone_sees_the_owner_and_the_state_but_only_the_owner_sees_the_face():
    game = written(text(*GAMES["a piece that has moved is no bomb"]))
    state = after(game.start(), "put scout", "put bomb", "put guard", "go a1")
    common = {"face_down": True, "owner": "p1", "state": {"steps": 1}}
    assert field(state.view(1))["a2"] == {"kind": None, "may_be": ["scout", "guard"], **common}
    assert field(state.view(0))["a2"] == {
        **{"kind": "scout", "public_may_be": ["scout", "guard"], **common}
    }
    assert "scout" not in str(state.view(1).events)


@pytest.mark.parametrize("encoder", ["rules", "planes"])
def test_features_do_not_tell_two_set_ups_apart(encoder):
    game = written(text(*GAMES["two are compared"]).replace("said = ", "nothing # "))
    orders = ("bomb", "scout", "guard"), ("guard", "bomb", "scout")
    blocks = [after(game.start(), *(f"put {kind}" for kind in each)).block for each in orders]
    own, rivals = (make_encoder(encoder, game).encode(blocks, [seat] * 2) for seat in (0, 1))
    assert (rivals[0] == rivals[1]).all()
    assert (own[0] != own[1]).any()


@pytest.mark.parametrize(
    ("table", "step", "words"),
    [
        (ARMY, "choose: u from field.pieces where it.power > 1", '"field.pieces where mine(it)"'),
        (ARMY, "choose: c from field where it is bomb", "the faces on field"),
        (ARMY, "said = a1.power", "variables are public"),
        (ARMY, "if field.pieces.count > 0: said = count(field where bomb)", "variables are public"),
        (ARMY.replace("{max: 9}", "{max: 9, start: this.power}"), "nothing", "starting state"),
        (ARMY.replace("seen_by: owner", "seen_by: owner, stack: true"), "nothing", "with stacks"),
    ],
)
def test_what_would_give_a_face_away_is_refused(table, step, words):
    go = f"go:\n    - {step}\n    - said += 1"
    assert words in str(refusal(text(table, [SET_UP, go], PLACED, ONE_TURN)))


def test_in_stratego_no_sample_has_a_bomb_or_a_flag_that_has_moved():
    game = kibitz.load(STRATEGO)
    state, moved = game.start(), set()
    while state.move_count < 20:
        state = state.play(state.moves()[-1 if state.seat == 0 else 0])
    for _ in range(16):
        origin, goal = next(m for m in state.moves() if m[3:] not in field(state)).split("-")
        moved = moved - {origin} | {goal}
        state = state.play(f"{origin}-{goal}")
    samples = [field(state.view(None).sample(seed)) for seed in range(60)]
    assert not {each[cell]["kind"] for each in samples for cell in moved} & {"bomb", "flag"}
    owners = [{cell: piece["owner"] for cell, piece in each.items()} for each in samples]
    assert all(each == {c: p["owner"] for c, p in field(state).items()} for each in owners)
    assert len({str(each) for each in samples}) == len(samples)
