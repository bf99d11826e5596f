import dataclasses
import itertools
import json
import shutil

import chess
import numpy as np
import pytest
import torch

import kibitz
from kibitz.agents.agent import Agent, load_agent
from kibitz.agents.encoders import make_encoder
from kibitz.agents.files import read_agent, read_description, save_agent
from kibitz.agents.network import make_network
from kibitz.agents.refitting import refitted
from kibitz.learn import bodies, learners, methods
from kibitz.learn.bodies import Body
from kibitz.learn.fitting.symmetries import find_symmetries
from kibitz.learn.hardware import learner_pool
from kibitz.learn.learners import alphazero
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.training import train
from learning import method_for
from support import random_states, shelf, written

CONV = Body("conv", (8, 1))

# Whoever first stands beside the flag wins, wherever on the board it was dropped.
FLAG = """
components:
  flag: {}
  mark: {per: player}
containers:
  board: {type: grid, columns: 5, rows: 5}
definitions:
  share(c): 6 / count(neighbours(c) where occupied(it))
actions:
  plant:
    steps:
      - choose: spot from board where empty(it)
      - place: flag at spot
  mark:
    steps:
      - choose: spot from board where empty(it)
      - place: mark at spot
      - if any(n.kind == flag for n in neighbours(spot)): win(me)
      - win(opponent)
flow:
  - turns: {actions: [plant], limit: 1}
  - turns: {actions: [mark], limit: 1}
"""

OWN = """
from torch import nn

def tower(features, outputs):
    body = nn.Linear(features, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.1)
    return nn.Sequential(*body, nn.Linear(16, outputs))

def short(features, outputs):
    return nn.Linear(features, 2)

def broken(features, outputs):
    return 1 / 0

def taken(view):
    return [0.5 * view.move_count, len(view.answers())]

def tiring(view):
    return [1 / (3 - view.move_count)]
"""


def positions(game, limit=40):
    states = [state for state in random_states(game, 1, limit=limit) if not state.over]
    return [state.block for state in states], [state.seat for state in states]


def scrambled(description):
    network = make_network(description)
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.2, generator=torch.Generator().manual_seed(parameter.numel()))
    return network


@pytest.mark.parametrize("name", ["chess", "skirmish", "connect_four"])
def test_the_convolution_in_numpy_is_the_one_in_torch(name):
    encoder = make_encoder("terms", shelf(name))
    description = bodies.describe("alphazero", encoder, CONV)
    network, features = scrambled(description), encoder.encode(*positions(shelf(name))).clip(-9, 9)
    expected = network(torch.from_numpy(features).float()).detach().numpy()
    found = Agent(description, network.weights(), encoder).outputs(features)
    assert found == pytest.approx(expected, abs=2e-3) and expected.std(0).min() > 0.01


def test_neighbouring_hexes_are_neighbours_under_the_filter():
    board = shelf("skirmish").rules.board
    grid = bodies.describe("ppo", make_encoder("rules", shelf("skirmish")), CONV).grid()
    at = [np.array(divmod(grid.labels.index(cell), grid.columns)) for cell in board.cells]
    for steps in board.steps.values():
        (offset,) = {tuple(at[to] - at[cell]) for cell, to in enumerate(steps) if to >= 0}
        assert max(map(abs, offset)) == 1


def test_the_seat_opposite_sees_the_board_from_its_own_side():
    game = shelf("chess")
    encoder = make_encoder("rules", game)
    description = bodies.describe("alphazero", encoder, CONV)
    network = scrambled(description)
    network.layers[0].weight.data.zero_()  # so that it cannot tell which seat it has
    agent, fen = Agent(description, network.weights(), encoder), "4k3/p7/8/8/8/8/3PN3/4K3 w - - 0 1"
    white, black = (
        dict(zip(game.answer_names, agent.evaluate([state.block], [state.seat])[0][0], strict=True))
        for state in (game.start(0, position=f) for f in (fen, chess.Board(fen).mirror().fen()))
    )
    assert white["move:e2"] == pytest.approx(black["move:e7"]) != white["move:e7"]


def test_the_terms_of_chess_are_python_chesss_attacks():
    game, board = shelf("chess"), chess.Board()
    encoder, state = make_encoder("terms", game), game.start(0)
    for turn in range(60):
        row = encoder.encode([state.block], [state.seat])[0]
        found = dict(zip(encoder.features, row.tolist(), strict=True))
        for square, name in enumerate(chess.SQUARE_NAMES):
            assert found[f"me.attacked()[{name}]"] == board.is_attacked_by(not board.turn, square)
            assert found[f"me+1.attacked()[{name}]"] == board.is_attacked_by(board.turn, square)
        assert found["board.me.pawn"] == len(board.pieces(chess.PAWN, board.turn))
        move = state.moves()[7 * turn % len(state.moves())]
        state = state.play(move)
        board.push_uci(move)


def test_a_term_that_fails_on_a_cell_reads_0_there():
    game = written(FLAG)
    encoder, state = make_encoder("terms", game), game.start(0).play("plant a1")
    found = dict(zip(encoder.features, encoder.encode([state.block], [1])[0], strict=True))
    assert (found["share()[a2]"], found["share()[c3]"]) == (6, 0)


def test_terms_are_refused_where_they_could_tell_a_secret():
    hidden = FLAG.replace("containers:", "containers:\n  deck: {type: draw_pile, start: card}")
    hidden = hidden.replace("components:", "components:\n  card: {each: {value: 1..3}}")
    with pytest.raises(kibitz.KibitzError, match="give away"):
        make_encoder("terms", written(hidden.replace("flow:", "flow:\n  - shuffle: deck")))


def test_a_convolution_learns_a_pattern_for_the_whole_board(hardware, tmp_path):
    game = written(FLAG)
    settings = dataclasses.replace(alphazero.FOR_CONV, games=64, minibatch=64, rate=(1e-2, 1e-2))
    with learner_pool(hardware) as pool:
        learner = alphazero.AlphaZero(method_for(game, CONV), hardware, pool, 1, settings)
        learner.begin(None)
        assert list(learner.improve(0).metrics) == ["value error in random play"]  # the primer
        for _ in range(25):
            learner.improve(0.5)
    save_agent(tmp_path, learner.description, learner.weights(), compact=True)
    seat, start = kibitz.seat(f"agent:{tmp_path},temperature=0", game), game.start(0)
    for state in map(start.play, start.moves()):
        assert state.play(seat.choose(state.view(state.seat)).move).returns[state.seat] == 1


def test_the_primer_values_a_position_by_how_random_play_ends(hardware):
    game = written(FLAG)
    with learner_pool(hardware) as pool:
        learner = alphazero.AlphaZero(method_for(game, CONV), hardware, pool, 1, alphazero.FOR_CONV)
        learner.begin(None)
    draws = [tuple(map(np.copy, learner.shares[0].actor.batch.random_values())) for _ in range(20)]
    features, values = map(np.concatenate, zip(*draws, strict=True))
    planted = features[:, :25].any(1)
    marking = 2 * (80 / 25) / 24 - 1  # the flag has 3.2 neighbours on average
    assert values[planted].mean(0) == pytest.approx([marking, -marking], abs=0.05)


def test_a_convolution_carries_over_to_a_larger_board():
    small, large = (make_encoder("rules", written(FLAG.replace("5", n))) for n in "56")
    old, new = (bodies.describe("alphazero", each, CONV) for each in (small, large))
    weights = scrambled(old).weights()
    moved = refitted(old, weights, new, make_network(new).weights())
    assert {name: each.shape for name, each in moved.items()} == new.shapes()
    assert (moved["filters.0"] == weights["filters.0"]).all()
    cells = (
        dict(zip(d.grid().labels, w["cells"], strict=True))
        for d, w in ((old, weights), (new, moved))
    )
    before, after = cells
    assert (before["b2"] == after["b2"]).all() and not after["f6"].any()


@pytest.mark.parametrize(
    ("name", "minutes", "kind"),
    [("go", 20, "conv"), ("go", 1, "residual"), ("connect_four", 20, "residual")],
)
def test_the_body_follows_the_game_and_the_budget(name, minutes, kind, hardware):
    assert methods.choose_method(shelf(name), TrainingPlan(minutes), hardware).body.kind == kind


@pytest.fixture
def sit(hardware, tmp_path, monkeypatch, small_ppo):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "data"))
    monkeypatch.setattr(alphazero, "DEFAULTS", alphazero.AlphaZeroSettings(games=8, simulations=4))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(OWN, encoding="utf-8-sig", newline="\r\n")

    def sit(**plan):
        game, clock = shelf("tic_tac_toe"), itertools.count().__next__
        train(game, tmp_path / "run", TrainingPlan(2 / 60, **plan), hardware, clock=clock)
        return game, tmp_path / "run"

    return sit


@pytest.mark.parametrize("learner", ["ppo", "alphazero"])
def test_a_users_module_trains_resumes_and_searches(learner, sit, tmp_path):
    game, run = sit(learner=learner, body="mine.py:tower")
    (tmp_path / "mine.py").unlink()
    before = load_agent(run, game).weights
    sit(resume=True)
    after = load_agent(run, game).weights
    assert (before["own.0.weight"] != after["own.0.weight"]).any()
    # PPO compares a move's chance before and after, so it leaves running statistics alone.
    moved = (before["own.1.running_mean"] != after["own.1.running_mean"]).any()
    assert moved == (learner == "alphazero")
    seat, view = kibitz.seat(f"agent:{run},sims=8", game), game.start(0).view(0)
    assert seat.evaluate(view) == seat.evaluate(view) and seat.choose(view).move in view.moves()


def test_a_strangers_code_runs_only_once_it_is_trusted(sit, tmp_path):
    game, run = sit(learner="ppo", body="mine.py:tower")
    shutil.rmtree(tmp_path / "data" / "trusted")
    with pytest.raises(kibitz.KibitzError, match="is Python code"):
        kibitz.seat(f"agent:{run}", game)
    assert kibitz.seat(f"agent:{run},trust=yes", game) and kibitz.seat(f"agent:{run}", game)


def test_a_users_encoder_is_trained_on_and_played_with(sit):
    game, run = sit(learner="ppo", encoder="mine.py:taken")
    agent, state = load_agent(run, game), game.start(0).play("b2")
    assert read_description(run).features == ["taken[0]", "taken[1]"]
    assert (agent.encoder.encode([state.block], [1]) / agent.encoder.unit).tolist() == [[0.5, 8]]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"body": "mine.py:short"}, r"shape \(3, 11\), not \(3, 2\)"),
        ({"body": "mine.py:broken"}, "failed at line [0-9]+: ZeroDivisionError"),
        ({"body": "mine.py:towre"}, 'mine.py has no function or class "towre"'),
        ({"body": "mine.py"}, "FILE.py:NAME"),
        ({"body": "yours.py:tower"}, "cannot read yours.py"),
        ({"body": "mine.py:tower", "size": (8, 1)}, "no --size"),
        ({"body": "cnov"}, "conv"),
        ({"body": "conv", "encoder": "counts"}, "needs features on cells"),
        ({"encoder": "mine.py:tiring"}, "the encoder tiring failed at line"),
        ({"learner": "alphazero-puct", "leaves": 4}, "--unsafe-parallel-puct"),
        ({"learner": "ppo", "leaves": 4}, "no --leaves, which is for alphazero"),
    ],
)
def test_what_cannot_work_is_refused_with_the_cause(plan, message, sit):
    with pytest.raises(kibitz.KibitzError, match=message):
        sit(**plan)


def test_the_unsafe_flag_allows_parallel_puct_and_the_command_is_kept(hardware):
    game, plan = (
        shelf("tic_tac_toe"),
        TrainingPlan(2, "alphazero-puct", leaves=4, unsafe_parallel_puct=True),
    )
    method = methods.choose_method(game, plan, hardware)
    with learner_pool(hardware) as pool:
        assert learners.named(method.learner).make(method, hardware, pool, 0).recipe.leaves == 4
    assert plan.command(game) == (
        "kibitz learn tic_tac_toe --minutes 2 --learner alphazero-puct --leaves 4 "
        "--unsafe-parallel-puct"
    )


@pytest.mark.parametrize("name", ["rules", "terms", "planes"])
def test_an_encoder_says_which_features_are_a_kind_on_a_cell(name):
    game = written(FLAG)
    encoder, state = make_encoder(name, game), game.start(0).play("plant b3")
    row = encoder.encode([state.block], [1])[0]
    lit = [each for each, value in zip(encoder.meanings, row, strict=True) if value]
    assert [(m.board, m.cell, m.kind) for m in lit if m.cell and m.kind] == [
        ("board", "b3", "flag")
    ]
    assert tuple(each.name for each in encoder.meanings) == encoder.features


def test_answers_say_which_cell_or_kind_they_name():
    on_cells = {each.name: each for each in written(FLAG).schema.answers}
    assert (on_cells["mark:c2"].subject, on_cells["mark:c2"].cell) == ("mark", "c2")
    game = shelf("star_realms")
    buying = [each for each in game.schema.answers if each.subject == "buy"]
    assert (
        {"Cutter", "Explorer"} <= {each.kind for each in buying} <= set(game.rules.catalog.by_name)
    )


# The outer heaps each mark their own end of the board, so they swap when it is flipped.
HEAPS = """
components:
  stone: {copies: 2}
  mark: {per: player}
containers:
  board: {type: grid, columns: 3, rows: 1}
  supply: {type: row, start: stone}
  heap: {type: row, per: PER}
actions:
  add:
    - choose: target from [heap[WHO 1], heap[WHO 2], heap[WHO 3]]
    - deal: 1 from supply to target
    - if target == heap[WHO 1] and empty(a1):
        - place: mark at a1
    - if target == heap[WHO 3] and empty(c1):
        - place: mark at c1
flow:
  - turns: {actions: [add], once: true}
scoring: {score: 0}
"""


@pytest.mark.parametrize(
    ("per", "who", "index"), [("1..3", "", ""), ("[player, 1..3]", "me,", "p1, ")]
)
def test_an_answer_that_names_an_indexed_container_is_mirrored(per, who, index):
    game = written(HEAPS.replace("PER", per).replace("WHO", who))
    names, found = game.answer_names, find_symmetries(make_encoder("rules", game))
    images = [names[each.answers[names.index(f"add:heap[{index}1]")]] for each in found]
    assert images == [f"add:heap[{index}1]", f"add:heap[{index}3]"]


def test_a_seat_is_not_taken_for_the_cell_of_the_same_name():
    wide = written(FLAG.replace("columns: 5, rows: 5", "columns: 17, rows: 2"))
    assert "p1" in wide.board.cells and len(find_symmetries(make_encoder("rules", wide))) == 4


def test_planes_are_stored_checked_and_found_in_a_file_without_them(tmp_path):
    description = bodies.describe("alphazero", make_encoder("terms", written(FLAG)), CONV)
    save_agent(tmp_path, description, make_network(description).weights())
    stored = json.loads((path := tmp_path / "agent.json").read_text())
    path.write_text(json.dumps({k: v for k, v in stored.items() if not k.endswith("_planes")}))
    assert read_agent(tmp_path)[0] == description
    for plane in ([0], [-1] * 25, [10**6] * 25, ["a1"] * 25):
        path.write_text(json.dumps(stored | {"answer_planes": {"mark:": plane}}))
        with pytest.raises(kibitz.KibitzError, match=r"damaged.*answer_planes"):
            read_agent(tmp_path)
