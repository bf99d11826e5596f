"""Team games, and games for sixteen, in matches, the lab, search, learning and environments."""

import json

import numpy as np
import pytest

import kibitz
from kibitz import arena
from kibitz.agents.encoders import make_encoder
from kibitz.arena.paired_games import Seating
from kibitz.envs import aec_env, gym_env, vector_env
from kibitz.learn.playing.fixed_opponent import make_opponent
from support import written

THROWS = """
variables:
  points: {per: player, max: 2000}
actions:
  throw:
    - choose: bonus from 0 to 1
    - points = roll(200) + 1000 * bonus
flow:
  - turns: {actions: [throw], once: true}
strategies:
  keen: points
  idle: {prefers: [throw 0]}
"""
BY_POINTS = THROWS + "scoring: {score: points}\n"
TEAMS = BY_POINTS + "sides: {north_south: [p1, p3], east_west: [p2, p4]}\n"
TOGETHER = THROWS + "sides: 1\nscoring: {score: points, range: [0, 4000]}\n"


def saved(folder, text, players):
    path = folder / "throws.grim"
    path.write_text(f"grim: 1\ngame: {{name: Throws, players: {players}}}{text}", encoding="utf-8")
    return path


def test_a_game_says_who_is_with_whom():
    game = written(TEAMS, 4)
    assert (game.sides, game.side_of) == (((0, 2), (1, 3)), (0, 1, 0, 1))
    assert game.side_names == ("north_south", "east_west")
    assert written(BY_POINTS, 3).sides == ((0,), (1,), (2,))
    assert written(TOGETHER, 3).sides == ((0, 1, 2),)
    uneven = written(BY_POINTS + "sides: {hunters: [p2, p3, p4]}", 4)
    assert (uneven.sides, uneven.side_names) == (((0,), (1, 2, 3)), ("p1", "hunters"))


def test_a_match_seats_a_bot_with_copies_of_itself():
    game = written(TEAMS, 4)
    assert Seating.of(game, 2).lineups == ((0, 1, 0, 1), (1, 0, 1, 0))
    result = arena.match(game, ["policy:keen", "policy:idle"], games=8, workers=1)
    assert (result.score, result.returns, result.first_seat) == ((1, 0), (1, -1), 0.5)
    with pytest.raises(kibitz.KibitzError, match="needs 2 seats, one for each side, not 4"):
        arena.match(game, ["random"] * 4, workers=1)


def test_a_large_side_counts_no_more_than_a_small_one():
    game = written(BY_POINTS + "sides: {hunters: [p2, p3, p4]}", 4)
    result = arena.match(game, ["policy:keen", "policy:keen"], games=8, workers=1)
    assert (result.score, result.first_seat) == ((0.5, 0.5), 0)


def test_a_cooperative_game_is_played_apart_and_has_no_opponent():
    game = written(TOGETHER, 3)
    result = arena.match(game, ["policy:keen", "policy:idle"], games=8, workers=1)
    assert result.score == (1, 0)
    with pytest.raises(kibitz.KibitzError, match="co-operative"):
        make_opponent("random", game, 0)


def test_the_lab_counts_a_sides_win_as_a_win_and_not_a_tie(run, tmp_path):
    path = saved(tmp_path, TEAMS, 4)
    seats = "--bots", "policy:idle", "--seat", "p3=policy:keen"
    found = json.loads(run("sim", path, *seats, "--games", 8, "--workers", 1, "--json").out)
    assert (found["wins"], found["ties"]) == ([1, 0, 1, 0], 0)
    assert found["figures"]["share.p1"]["value"] == 1
    said = run("sim", path, "--games", 50, "--workers", 1).out
    assert "p3, north_south" in said


def test_the_best_line_is_played_with_partners(run, tmp_path):
    text = TEAMS.replace("roll(200) + 1000 * bonus", "bonus * (3 if me == p3 else 1)")
    found = run("search", saved(tmp_path, text, 4), "--workers", 1)
    assert "a win" in found.out and "--ally p3" in found.out


def test_features_say_who_is_a_partner_and_count_sides_from_ones_own():
    text = TEAMS.replace("variables:", "variables:\n  pot: {per: side}")
    game = written(text.replace("flow:", "flow:\n  - pot[east_west] = 7"), 4)
    encoder = make_encoder("rules", game)
    rows = encoder.encode([game.start(0).block] * 4, range(4))
    assert rows[:, encoder.features.index("pot[my side]")].tolist() == [0, 7, 0, 7]
    mates = [encoder.features.index(f"on my side=me{n}") for n in ("", "+1", "+2", "+3")]
    assert rows[:, mates].tolist() == [[1, 0, 1, 0]] * 4


def test_an_environment_can_give_the_learner_a_partner():
    for partner, reward in (("policy:keen", 1), ("policy:idle", -1)):
        text = TEAMS.replace("roll(200) + 1000 * bonus", "3 * bonus + 1 + (me == p2)")
        env = gym_env(written(text, 4), "policy:idle", partner=partner, seat=0)
        env.reset(seed=0)
        ended = False
        while not ended:
            _, got, ended, _, _ = env.step(env.action_masks().argmax())
        assert got == reward


SIXTEEN = """
components: {card: {each: {rank: 1..32}}}
containers: {deck: {type: draw_pile, start: card}, hand: hand, shown: {type: row, per: player}}
actions:
  show: [choose: c from hand, move: c to shown]
flow:
  - shuffle: deck
  - deal: 2 from deck to hand
  - turns: {actions: [show], once: true, first: random(players)}
scoring: {score: sum(shown.rank) + 100 * (me == p16)}
"""


def test_sixteen_can_play_everywhere(run, tmp_path):
    path, few = saved(tmp_path, SIXTEEN, 16), ("--games", 16, "--workers", 1)
    assert run("check", path, "--games", 3).code == 0
    assert json.loads(run("sim", path, *few, "--json").out)["wins"] == [0] * 15 + [1]
    result = json.loads(run("match", path, "mcts:4", "random", *few, "--json").out)
    assert result["score"] == [1 / 16, 15 / 16]
    seats = [word for n in range(1, 17) for word in ("--seat", f"p{n}=random")]
    assert run("play", path, *seats, "--out", "game.jsonl").code == 0
    assert run("replay", "game.jsonl").code == 0
    table = aec_env(str(path))
    table.reset(seed=0)
    while not any(table.terminations.values()):
        table.step(int(table.last()[0]["action_mask"].argmax()))
    assert table.rewards == {f"p{n}": 1 if n == 16 else -1 for n in range(1, 17)}
    batch = vector_env(str(path), 2)
    observation, _ = batch.reset(seed=0)
    for _ in range(16):
        observation, _, ended, _, info = batch.step(observation["action_mask"].argmax(axis=1))
    assert ended.all()
    assert np.array_equal(info["returns"], [[-1] * 15 + [1]] * 2)


def test_a_search_gives_up_a_point_so_that_its_partner_gains_two():
    text = """
        sides: 2
        variables: {points: {per: player}}
        actions:
          keep: [points += 1]
          help: [partners.points += 2]
        flow: [p2.points = 3, turns: {actions: [keep, help], among: side1, once: true}]
        scoring: {score: points}
    """
    game = written(text, 4)
    seat, state = kibitz.seat("mcts:64", game, 0), game.start(0)
    while not state.over:
        state = state.play(seat.choose(state.view(state.seat)).move)
    assert (state.history, list(state.returns)) == (["help", "help"], [1, -1, 1, -1])
