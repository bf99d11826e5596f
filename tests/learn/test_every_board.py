"""Encoders, symmetries and whole moves on boards of every sort."""

import numpy as np
import pytest

from board_games import GAMES, board_game
from kibitz.agents.encoders import make_encoder
from kibitz.agents.grids import cells_of, turned_of
from kibitz.envs import aec_env
from kibitz.learn.fitting.symmetries import find_symmetries
from support import after, random_states, written


def features(name, encoder, *moves, seat=0):
    game = board_game(name)
    made, state = make_encoder(encoder, game), after(game.start(), *moves)
    (row,) = made.encode([state.block], [seat])
    assert len(set(made.features)) == len(made.features)
    return {name: n for name, n in zip(made.features, row.tolist(), strict=True) if n}


@pytest.mark.parametrize("name", GAMES)
def test_planes_have_all_that_the_default_encoder_says_of_the_cells(name):
    game = board_game(name)
    plain, planes = make_encoder("rules", game), make_encoder("planes", game)
    assert np.prod(planes.planes) == len(planes.features)
    on_cells = [n for n, m in enumerate(plain.meanings) if m.cell and m.subject[:4] != "let "]
    places = [planes.features.index(plain.features[n]) for n in on_cells]
    for state in random_states(game, 0):
        ours, theirs = (each.encode([state.block] * 2, [0, 1]) for each in (plain, planes))
        assert on_cells and (ours[:, on_cells] == theirs[:, places]).all()


def test_planes_show_what_is_printed():
    assert features("walls", "planes")["wall.shade=red[a2]"] == 1
    assert features("routes", "planes")["world_links.length[Paris-New York]"] == 6


def test_terms_count_whole_stacks_and_each_players_board():
    assert features("race", "terms")["road.me.runner"] == 3
    seen = features("walls", "terms", "lay red, c a1", seat=1)
    assert (seen["wall[me+1].red"], "wall[me].red" in seen) == (1, False)


def test_a_term_is_asked_of_the_board_that_it_suits():
    seen = features("boxes", "terms", "draw a1_e", "draw a1_n")
    assert (seen["sides()[a1]"], seen["sides()[b1]"], seen["sides()[a2]"]) == (2, 1, 1)
    assert features("routes", "terms", "claim Paris-Rome")["busy()[Rome]"] == 1


def test_a_convolution_takes_the_largest_grid_and_no_track():
    assert cells_of(board_game("walls")) == ["a1 b1", "a2 b2"]
    assert turned_of(board_game("walls")) == cells_of(board_game("race")) == []


MARKING = """
components: {mark: {per: player, copies: 9}}
containers: {%s}
variables: {worn: {per: %s, max: 9, start: 0}}
actions:
  put: [choose: c from board where empty(it), place: mark at c%s]
flow: [{repeat: {times: 2, steps: [{turns: {actions: [put], once: true}}]}}]
scoring: {score: max(g.count for g in groups(board where mine(it)))}
"""
SQUARE = "board: {type: grid, columns: 3, rows: 3%s}"


@pytest.mark.parametrize(
    ("boards", "per", "step", "count"),
    [
        (SQUARE % "", "board", ", neighbours(c).worn += 1", 8),
        (SQUARE % "", "board", ", b1.worn += 1", 2),
        (SQUARE % "", "board", ", {if c.worn == 9: [b1.worn += 1]}", 2),
        (SQUARE % ", properties: {bonus: {1: a1}}", "board", "", 2),
        (SQUARE % ", places: [edges], zones: {gate: b1_s}", "board.edges", "", 2),
        (SQUARE % ", places: [corners]", "board.corners", ", c.corners.worn += 1", 8),
        (SQUARE % ", per: player", "[player, board]", ", c.worn += 1", 8),
        ("path: {type: track, cells: 3}, " + SQUARE % "", "path", ', "path[1].worn += 1"', 8),
        ("board: {type: hex, radius: 1}", "board", "", 12),
    ],
)
def test_only_true_symmetries_are_found(boards, per, step, count):
    text = MARKING % (boards, per, step)
    assert len(find_symmetries(make_encoder("rules", written(text)))) == count


def test_edges_turn_with_their_board():
    game = board_game("boxes")
    found = find_symmetries(make_encoder("terms", game))
    first = game.answer_names.index("draw:a1_e")
    inner = {"draw:a1_e", "draw:a1_n", "draw:b1_n", "draw:a2_e"}
    assert len(found) == 8
    assert {game.answer_names[each.answers[first]] for each in found} == inner


def test_whole_moves_are_numbered_on_each_players_own_board():
    game = written(
        """
        components: {pawn: {per: player, copies: 1}}
        containers:
          path: {type: track, cells: 5}
          yard: {type: grid, columns: 2, rows: 2, per: player, start: {pawn: a1}}
        actions:
          go:
            - choose: origin from yard where mine(it)
            - choose: target from neighbours(origin)
            - move: origin to target
        flow: [{turns: {actions: [go], limit: 4}}]
        planes: {moves: {from: origin, to: target, types: [steps: orthogonal]}}
        """
    )
    env = aec_env(game, encoder="planes")
    env.reset(seed=0)
    env.step(env.action_names.index("a1 east 1"))
    legal = np.flatnonzero(env.observe("p2")["action_mask"])
    assert [env.action_names[action] for action in legal] == ["a1 north 1", "a1 east 1"]
