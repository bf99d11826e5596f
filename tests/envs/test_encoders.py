import random
import shutil

import chess
import numpy as np
import pytest

import kibitz
from kibitz.agents.encoders import make_encoder
from kibitz.envs import aec_env, gym_env
from kibitz.envs.coding import Coding
from support import random_states, shelf, written

PROMOTIONS = {chess.KNIGHT: " knight", chess.BISHOP: " bishop", chess.ROOK: " rook"}


def played(env, *actions):
    env.reset(seed=0)
    for action in actions:
        env.step(env.action_names.index(action))
    return env


def lit(env, agent):
    observation = env.observe(agent)["observation"]
    return {name: n for name, n in zip(env.feature_names, observation, strict=True) if n}


@pytest.mark.parametrize(
    ("name", "numbers", "planes", "actions"),
    [
        ("tic_tac_toe", {}, (3, 3, 3), 9),
        ("connect_four", {}, (3, 6, 7), 7),
        ("go", {}, (4, 9, 9), 82),
        ("go", {"size": 3}, (4, 3, 3), 10),
        ("chess", {}, (14, 8, 8), 4672),
    ],
)
def test_planes_have_the_standard_shapes(name, numbers, planes, actions):
    env = gym_env(shelf(name, **numbers), encoder="planes")
    assert env.plane_shape == planes
    assert env.reset(seed=0)[0]["observation"].shape == (np.prod(planes),)
    assert env.action_space.n == len(set(env.action_names)) == actions


def test_planes_count_owners_from_the_seat():
    env = played(aec_env(shelf("connect_four"), encoder="planes"), "drop:4", "drop:4", "drop:1")
    first, second = (env.observe(a)["observation"].reshape(env.plane_shape) for a in env.agents)
    assert np.argwhere(first[0]).tolist() == [[0, 0], [0, 3]]
    assert np.argwhere(first[1]).tolist() == [[1, 3]]
    assert (first.sum(0) == 1).all()
    assert (second == first[[1, 0, 2]]).all()


def test_a_declared_plane_says_who_has_komi():
    env = played(aec_env(shelf("go"), encoder="planes"))
    assert [env.observe(agent)["observation"][-81:].sum() for agent in env.agents] == [0, 81]


def test_planes_show_a_move_that_is_under_way_to_its_seat_alone():
    env = played(aec_env(shelf("skirmish"), encoder="planes"))
    mover, other = env.agent_selection, "p2" if env.agent_selection == "p1" else "p1"
    before, action = lit(env, other), env.observe(mover)["action_mask"].argmax()
    env.step(action)
    cell = env.action_names[action].removeprefix("march:")
    assert {f"let origin[{cell}]", "question=target[a1]"} <= lit(env, mover).keys()
    assert lit(env, other) == before
    assert env.plane_shape[1:] == (7, 7)
    assert not any("gap" in name for name in before)


def chess_action(board, move):
    """The action's name, worked out from python-chess's move."""
    across = chess.square_file(move.to_square) - chess.square_file(move.from_square)
    up = chess.square_rank(move.to_square) - chess.square_rank(move.from_square)
    if move.promotion in PROMOTIONS:
        side = ["", "_right", "_left"][across if board.turn == chess.WHITE else -across]
        kind = f"forward{side} 1{PROMOTIONS[move.promotion]}"
    elif abs(across * up) == 2:
        kind = f"leap {across:+d} {up:+d}"
    else:
        words = ["", "north", "south"][np.sign(up)], ["", "east", "west"][np.sign(across)]
        kind = f"{'_'.join(filter(None, words))} {max(abs(across), abs(up))}"
    return f"{chess.square_name(move.from_square)} {kind}"


def chess_planes(board):
    planes = np.zeros((14, 64))
    for square, man in board.piece_map().items():
        planes[2 * (chess.KING - man.piece_type) + (man.color != board.turn), square] = 1
    planes[12] = board.turn == chess.BLACK
    planes[13, list(chess.SquareSet(board.clean_castling_rights()))] = 1
    planes[13, [board.ep_square] if board.has_legal_en_passant() else []] = 1
    return planes.ravel()


@pytest.mark.parametrize(
    "fen",
    [
        chess.STARTING_FEN,
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PPBBPPP/R3K2R b KQkq a3 0 1",
        "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
        "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N w - - 0 1",
    ],
)
def test_chess_has_one_action_for_each_move_of_python_chess(fen):
    env, board, rng = aec_env(shelf("chess"), encoder="planes"), chess.Board(fen), random.Random(1)
    env.reset(seed=0, options={"position": fen})
    while board.ply() < 80 and not env.view().over:
        observation = env.observe(env.agent_selection)
        moves = {chess_action(board, move): move for move in board.legal_moves}
        offered = {env.action_names[n]: n for n in np.flatnonzero(observation["action_mask"])}
        assert offered.keys() == moves.keys()
        assert len(offered) == board.legal_moves.count()
        assert (observation["observation"] == chess_planes(board)).all()
        name = rng.choice(sorted(moves))
        env.step(offered[name])
        board.push(moves[name])
        assert env.view().events[-1]["move"] == moves[name].uci()


def test_counts_are_the_sizes_of_the_containers_from_the_seat():
    game = shelf("jaipur")
    encoder = make_encoder("counts", game)
    for state in list(random_states(game, 3, limit=60))[::10]:
        sizes = {
            f"{label.replace('[p2]', '[me]').replace('[p1]', '[me+1]')}.count": len(held["pieces"])
            for label, held in state.to_json()["containers"].items()
        }
        counts = dict(zip(encoder.features, encoder.encode([state.block], [1])[0], strict=True))
        assert counts == {name: sizes[name] for name in counts}
        assert sizes.keys() - counts.keys() <= {"box.count"}


@pytest.mark.parametrize("name", [name for name in kibitz.games() if name != "chess"])
def test_an_observation_is_the_same_in_every_world_that_its_seat_cannot_tell_apart(name):
    game, compared = shelf(name), 0
    encoders = ["rules", "counts", *["planes"] * bool(game.rules.board)]
    codings = [Coding(game, encoder) for encoder in encoders]
    for state in random_states(game, 5, limit=80):
        for seat in range(game.players):
            twin = state.view(seat).sample(seed=compared)
            for coding in codings:
                real, sampled = coding.observe(state, seat), coding.observe(twin, seat)
                assert (real["observation"] == sampled["observation"]).all()
                assert (real["action_mask"] == sampled["action_mask"]).all()
                compared += 1
    assert compared


def test_your_own_function_is_shown_the_view_and_sets_the_shape():
    def turn_and_seat(view):
        assert isinstance(view, kibitz.View)
        return [[view.move_count, view.observer + 0.5]]

    env = played(aec_env(shelf("tic_tac_toe"), encoder=turn_and_seat), "mark:b2")
    assert env.observation_space("p1")["observation"].shape == (1, 2)
    assert [env.observe(a)["observation"].tolist() for a in env.agents] == [[[1, 0.5]], [[1, 1.5]]]


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        ("plane", 'did you mean "planes"'),
        ("planes", "needs a board"),
        (3, "a name or a function"),
        (lambda view: None, "finite numbers"),
        (lambda view: view.to_json(), "finite numbers"),
        (lambda view: [], "finite numbers"),
        (lambda view: [0] * (1 + view.move_count), "always give the same"),
    ],
)
def test_a_bad_encoder_is_refused(encoder, message):
    with pytest.raises(kibitz.KibitzError, match=message):
        gym_env(shelf("kuhn_poker"), encoder=encoder, seat=1).reset(seed=0)


def test_planes_are_no_part_of_the_fingerprint(tmp_path):
    game = shelf("tic_tac_toe")
    copy = shutil.copy(game.source.path, tmp_path)
    with open(copy, "a", encoding="utf-8") as file:
        file.write("planes: {empty: false}\n")
    assert kibitz.load(copy).fingerprint == game.fingerprint


def test_a_cost_is_given_as_a_number_for_each_good():
    game = written("""
        goods: {stock: {of: [wood, stone], per: player, letters: W S}}
        components: {card: {kinds: {hut: {cost: 2W, copies: 2}, wall: {cost: 1W 3S}}}}
        containers: {market: {type: row, start: card}}
        actions: {rest: {pass: true}}
        flow: [turns: {actions: rest, limit: 1}]
    """)
    encoder = make_encoder("rules", game)
    row = dict(zip(encoder.features, encoder.encode([game.start(0).block], [0])[0], strict=True))
    assert (row["market.sum(cost.wood)"], row["market.sum(cost.stone)"]) == (5, 3)
