"""A review's judgements, on positions whose right answer is known."""

import functools
import shutil

import pytest

import kibitz
from kibitz.playtest.live_games import record_game
from kibitz.runtime.shelf import SHELF
from kibitz.server.judging.judge import Judge
from support import after, shelf

THROWN_AWAY = ["a1", "b1", "a2", "b2", "c3", "b3"]  # a3 would have won, and c3 lets b3 win

# A gift is a sure 3. A draw is a 9 once in four times and otherwise a 0. The rival gets 2.
GAMBLE = """
components:
  card: {kinds: {blank: {copies: 3, value: 0}, prize: {value: 9}}}
containers:
  deck: {type: draw_pile, start: card}
  table: {type: row}
variables:
  points: {per: player, max: 9}
actions:
  gift: {when: me is p1, steps: [points += 3]}
  draw: {when: me is p1, steps: [{move: deck.top to table}, points += sum(table.value)]}
  wait: {when: me is p2, steps: [points += 2]}
flow:
  - shuffle: deck
  - turns: {actions: [gift, draw, wait], once: true}
scoring: {score: points}
"""


def judge_of(game, with_agent=False):
    return Judge(game, kibitz.seat("agent:shelf", game) if with_agent else None)


def judged(judge, state, move):
    return judge.judge(state, state.play(move))


def all_judged(client, path):
    made = []
    while True:
        got = client.get(f"{path}/judgements", params={"known": len(made)}).json()
        made += got["judgements"]
        if got["done"]:
            return got | {"judgements": sorted(made, key=lambda each: each["number"])}


@functools.cache
def solved(moves):
    """The return of the first player of tic-tac-toe, by minimax."""
    state = after(shelf("tic_tac_toe").start(0), *moves)
    if state.over:
        return state.returns[0]
    return (min if state.seat else max)(solved((*moves, move)) for move in state.moves())


@pytest.mark.parametrize("with_agent", [False, True])
def test_a_move_is_a_mistake_just_where_minimax_says_so(with_agent):
    judge = judge_of(game := shelf("tic_tac_toe"), with_agent)
    for moves in (("b2", "a2", "a1"), ("a1", "b2", "c3"), ("a1", "b1", "a2", "b2")):
        state = after(game.start(0), *moves)
        sign = -1 if state.seat else 1
        for move in state.moves():
            found, best, own = judged(judge, state, move), solved(moves), solved((*moves, move))
            assert (found["verdict"] == "mistake") == (own != best), (moves, move, found)
            assert found["worth"] == pytest.approx((sign * own + 1) / 2, abs=0.1)
            assert found["luck"] is None
            assert own == best or solved((*moves, found["other"])) == best


def test_a_win_that_is_missed_at_connect_four_is_a_mistake():
    game = shelf("connect_four")
    left, right, *_, far = (state := game.start(0)).moves()
    state = after(state, *[left, right] * 3)
    found = judged(judge_of(game), state, far)
    assert (found["verdict"], found["other"], found["other_worth"]) == ("mistake", left, 1)
    assert found["worth"] < 0.05


def test_a_move_of_several_answers_is_judged_and_named_whole():
    state = after((game := shelf("chess")).start(0), "f2f3", "e7e5", "g2g4")
    found = judged(judge_of(game, with_agent=True), state, "d8e7")
    assert found["verdict"] == "mistake" and state.play(found["other"]).returns == [-1, 1]


def test_a_lucky_card_is_luck_and_leaves_the_choice_as_bad_as_it_was(rules_file):
    judge = judge_of(game := kibitz.load(rules_file(GAMBLE)))
    starts = {game.start(seed).play("draw").scores[0]: game.start(seed) for seed in range(20)}
    lucky, unlucky = (judged(judge, starts[points], "draw") for points in (9, 0))
    assert lucky.pop("luck") == pytest.approx(0.75, abs=0.02)
    assert unlucky.pop("luck") == pytest.approx(-0.25, abs=0.02)
    assert lucky == unlucky and lucky["worth"] == pytest.approx(0.25, abs=0.02)
    assert (lucky["verdict"], lucky["other"], lucky["other_worth"]) == ("mistake", "gift", 1)
    # With the prize on top, a draw would have done as well, but the seat could not know that.
    safe = judged(judge, starts[9], "gift")
    assert (safe["verdict"], safe["luck"]) == ("best", None) and safe["other_worth"] < 0.3
    assert judged(judge, starts[9].play("draw"), "wait")["verdict"] == "forced"


@pytest.mark.parametrize("with_agent", [False, True])
def test_a_judgement_does_not_depend_on_a_hidden_hand(with_agent):
    judge = judge_of(game := shelf("leduc_poker"), with_agent)
    view = (state := game.start(3)).view(state.seat)
    worlds, move = {view.sample(seed) for seed in range(4)}, state.moves()[0]
    found = [judged(judge, world, move) | {"luck": None} for world in worlds]
    assert len(worlds) > 1 and found[0]["other"] and all(each == found[0] for each in found)


def test_where_random_play_always_loses_a_strategy_judges():
    judge, state = judge_of(game := shelf("hanabi")), game.start(1)
    careful = kibitz.seat("policy:careful", game)
    assert judge.estimator.name == "strategy"
    results = judge.estimator.prospects(state.view(0), careful.decide(state, 0).answers, 0)
    assert results.mean() > 0.2 and len(set(results)) > 1  # random play scores 0, which is -1


def test_an_early_gold_is_not_called_a_mistake_as_random_games_of_dominion_would():
    judge, state = judge_of(game := shelf("dominion")), game.start(1)
    player = kibitz.seat(f"policy:{game.strategies[0]}", game)
    while (move := player.decide(state, 1).move) != "buy Gold":
        state = state.play(move)
    assert judged(judge, state, move)["verdict"] in ("best", "even", "close")


def test_a_python_game_is_judged(python_game):
    state = (game := kibitz.load(python_game)).start(1)
    found = judged(judge_of(game), state, move := state.moves()[0])
    assert found["other"] in set(state.moves()) - {move} and 0 <= found["worth"] <= 1


def test_a_python_game_that_cannot_be_searched_says_so(start, python_game, tmp_path):
    module = tmp_path / "blind.py"
    module.write_text(python_game.read_text() + "\ndel sample\n")
    host = start(module)
    token = host.table("blind", None, None)["observer"].removeprefix("/t/")
    host.http.post(f"/api/tables/{token}/close")
    found = all_judged(host.stranger, f"/api/reviews/{token}")
    assert found["by"] is None and "cannot be searched" in found["unavailable"]


def test_a_thrown_away_win_is_the_biggest_swing(start):
    host = start("tic_tac_toe", limits={"judging": 300})
    table = host.table("tic_tac_toe", None, None, moves=THROWN_AWAY)
    path = "/api/reviews/" + table["spectator"].removeprefix("/t/")
    assert host.stranger.get(f"{path}?wait=0").json()["judged"] == 0
    first = host.stranger.get(f"{path}/judgements?first=5").json()["judgements"][0]
    review = host.stranger.get(path).json()
    assert (first["number"], review["judged"], review["done"]) == (5, 6, True)
    swing = {"number": 5, "seat": "p1", "move": "c3", "better": "a3", "to": "p1", "before": 1}
    assert review["swings"][0] == swing | {"after": pytest.approx(0, abs=0.05)}
    assert all_judged(host.stranger, path)["luck"] == []
    assert host.stranger.get(f"{path}/steps/5?instead=a3").json()["view"]["returns"] == [1, -1]
    refused = ("steps/5?instead=a1", "steps/0?instead=a1", "judgements?known=-1")
    assert [host.stranger.get(f"{path}/{each}").status_code for each in refused] == [422, 404, 400]


def test_uploads_outlive_the_server_and_only_the_latest_are_kept(start, tmp_path):
    record_game(shelf("tic_tac_toe"), ["random"] * 2, 7, tmp_path / "game.jsonl")
    record, limits = (tmp_path / "game.jsonl").read_bytes(), {"uploads_kept": 2}

    def upload():
        return "/api/reviews/" + host.http.post("/api/reviews", content=record).json()["token"]

    host = start("tic_tac_toe", limits=limits)
    opened, unopened = upload(), upload()
    review = host.stranger.get(f"{opened}?wait=0").json()
    assert host.http.post("/api/reviews", content=b"{}").is_error
    host = start("tic_tac_toe", limits=limits)
    upload()
    assert host.stranger.get(f"{opened}?wait=0").json() == review
    assert host.stranger.get(unopened).status_code == 404
    assert len(list((tmp_path / "data/uploads").rglob("*.*"))) == 2


def test_changed_rules_and_an_agent_for_other_rules_are_named(start, tmp_path):
    folder = shutil.copytree(SHELF / "jaipur", tmp_path / "jaipur")
    host = start(rules := folder / "jaipur.grim")
    table = host.table("jaipur", None, None, numbers={"hand_limit": "6"})
    host.http.post(f"/api/tables/{(token := table['observer'].removeprefix('/t/'))}/close")
    caution = host.http.get(f"/api/reviews/{token}?wait=0").json()["win_chances"]["caution"]
    assert "other rules (hand_limit was 7 and is now 6)" in caution

    def changes():
        return host.stranger.get(f"/api/reviews/{token}/changes").json()["changes"]

    rules.write_text(rules.read_text() + "# a comment changes no play\n")
    assert changes() == ["This game was played with hand_limit = 6."]
    rules.write_text(rules.read_text() + "secret_idea: [\n")
    assert "an earlier draft" in changes()[1] and "secret_idea" not in changes()[1]
