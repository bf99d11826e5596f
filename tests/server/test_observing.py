"""Observers' panels, records and reviews."""

import json
import random
import shutil
from collections import Counter

import chess
import numpy as np
import pytest

import kibitz
from kibitz.agents.description import Description
from kibitz.agents.files import save_agent
from kibitz.cli import main
from kibitz.playtest.live_games import record_game
from kibitz.runtime.shelf import SHELF
from kibitz.server.heat_map import HeatMap
from support import after, shelf


def test_the_heat_map_of_chess_is_each_side_s_legal_moves():
    game, board, chooser = shelf("chess"), chess.Board(), random.Random(3)
    heat, state, compared = HeatMap(game), game.start(0), 0
    for _ in range(40):
        move = chooser.choice(sorted(board.legal_moves, key=str))
        board.push(move)
        state = state.play(move.uci())
        sides = {"p1": board.copy(), "p2": board.copy()}
        sides["p1"].turn, sides["p2"].turn = chess.WHITE, chess.BLACK
        castling = any(b.is_castling(m) for b in sides.values() for m in b.legal_moves)
        if board.is_check() or board.ep_square or castling:
            continue
        found, compared = heat.of(state), compared + 1
        reach = {
            side: Counter(chess.square_name(move.to_square) for move in each.legal_moves)
            for side, each in sides.items()
        }
        for side, counts in reach.items():
            assert {cell: n[side] for cell, n in found["cells"].items() if side in n} == counts
        assert set(found["contested"]) == reach["p1"].keys() & reach["p2"].keys()
    assert compared > 15


def test_the_heat_map_counts_strikes_and_units_that_have_already_marched():
    game = shelf("skirmish")
    state = after(game.start(0), "b1-c4", "halt", "d6-d5")
    cells = HeatMap(game).of(state)["cells"]
    assert cells["c4"] == {"p2": 2}  # the Pikes and the Archers can strike the Riders
    assert cells["d4"].keys() == {"p1", "p2"}


def test_an_observer_sees_the_bots_search_and_the_dice(host):
    table = host.table("skirmish", "rookie", "rookie", seed=2)
    observer = host.join(table["observer"])
    panels = observer.panels_at(observer.until(lambda t: t["status"] == "over")["move_count"])
    rolled = Counter(
        (text[:2], int(face))
        for event in observer.events
        for text in event["happened"]
        if " rolled " in text
        for face in text.partition("rolled")[2].split(",")
    )
    (die,) = panels["dice"]
    assert die["by_seat"] == {s: [rolled[s, n + 1] for n in range(6)] for s in ("p1", "p2")}
    assert die["expected"] * 6 == pytest.approx(die["rolls"]) == rolled.total()
    states = [shelf("skirmish").start(2)]
    for event in observer.events[1:]:
        states.append(states[-1].play(event["move"]))
    weighed = [(each["number"], c["move"]) for each in panels["search"] for c in each["considered"]]
    assert weighed and all(move in states[number - 1].moves() for number, move in weighed)
    assert [each["move"] for each in panels["search"]] == [
        event["move"] for event in observer.events[:-9:-1]
    ]


def test_a_search_reports_what_it_considered(start, tmp_path):
    rules = tmp_path / "four.grim"  # unlike any on the shelf, so that it has no agent
    rules.write_text((SHELF / "tic_tac_toe/tic_tac_toe.grim").read_text().replace("ns: 3", "ns: 4"))
    host = start(rules)
    table = host.table("four", None, "master", moves=["a1", "c1", "a3", "c2", "d3"])
    panels = host.join(table["observer"]).panels_at(6)
    best = panels["search"][0]["considered"][0]
    assert (best["name"], best["move"], best["value"]) == ("mark:c3", "c3", 1) and best[
        "visits"
    ] > 1
    assert panels["win_chances"]["series"] is None
    assert "No trained agent" in panels["win_chances"]["unavailable"]


@pytest.fixture
def judged(tmp_path):
    """A rules file with an agent beside it, whose weights are random."""
    rules = shutil.copy(SHELF / "tic_tac_toe/tic_tac_toe.grim", tmp_path / "marks.grim")
    game, generator = kibitz.load(rules), np.random.default_rng(0)
    shape = {"learner": "ppo", "encoder": "rules", "network": "mlp", "hidden": [16]}
    description = Description.of(game, **shape, features=list(game.entry_points.features()))
    shapes = description.shapes().items()
    weights = {name: generator.normal(0, 0.3, size).astype(np.float32) for name, size in shapes}
    save_agent(tmp_path / "agent", description, weights)
    return rules, game


def test_win_chances_follow_the_game_into_its_review(start, judged):
    (rules, game), moves = judged, ["a1", "b1", "a2", "b2", "a3"]
    host = start(rules)
    table = host.table("marks", None, None, moves=[*moves[:3], "c3"])
    observer, (first, second) = host.join(table["observer"]), host.seat_all(table)
    observer.panels_at(4)
    first.ask(
        "vote", proposal=second.do("undo", move_count=4)["undo"]["proposal"]["id"], agree=True
    )
    second.move("b2")
    first.until(lambda table: "b2" in table["view"]["containers"]["board"]["cells"])
    end = first.move("a3")
    series = observer.panels_at(5)["win_chances"]["series"]
    agent, states = kibitz.seat("agent:shelf", game), [game.start(0)]
    states += [after(states[0], *moves[: n + 1]) for n in range(5)]
    expected = [agent.evaluate(state.view(state.seat)).win_chances for state in states]
    assert np.allclose(series, expected, atol=1e-4) and series[-1] == [1, 0]

    review = host.stranger.get(f"/api{end['review']}?wait=0".replace("review", "reviews")).json()
    assert review["win_chances"]["series"] == series
    assert review["win_chances"]["caution"] is None


def test_with_secrets_each_seat_s_opinion_counts_alike(host):
    state, agent = shelf("jaipur").start(1), kibitz.seat("agent:shelf", shelf("jaipur"))
    table = host.table("jaipur", None, None, seed=1)
    (chances,) = host.join(table["observer"]).panels_at(0)["win_chances"]["series"]
    opinions = [agent.evaluate(state.view(seat)).win_chances for seat in (0, 1)]
    assert np.allclose(chances, np.mean(opinions, axis=0), atol=0.05)  # fewer worlds are drawn


def test_a_record_has_its_notes_and_replays(host, tmp_path, capsys):
    table = host.table("for_sale", None, "rookie", "rookie")
    (player,) = host.seat_all(table)
    player.ask("note", text="é <b>\n", number=1)
    end = player.play_on()
    player.ask("note", text="afterwards")
    response = host.stranger.get(end["record"])
    assert f'filename="for_sale-{table["id"]}.jsonl"' in response.headers["content-disposition"]
    lines = [json.loads(line) for line in response.text.splitlines()]
    assert lines[0]["seats"] == ["human", "bot:rookie", "bot:rookie"]
    notes = [(line["number"], line["text"]) for line in lines if line["type"] == "note"]
    assert notes == [(1, "é <b>"), (end["move_count"], "afterwards")]
    (tmp_path / "game.jsonl").write_bytes(response.content)
    with pytest.raises(SystemExit) as ending:
        main(["replay", str(tmp_path / "game.jsonl")])
    assert ending.value.code == 0 and capsys.readouterr().out.startswith("OK ")


@pytest.fixture
def record(tmp_path):
    state = record_game(shelf("leduc_poker"), ["random"] * 2, 7, tmp_path / "game.jsonl")
    return (tmp_path / "game.jsonl").read_text(), state


def test_any_record_can_be_stepped_through_from_any_seat(host, record):
    text, last = record
    path = f"/api/reviews/{host.http.post('/api/reviews', content=text).json()['token']}"
    review = host.http.get(f"{path}?wait=0").json()
    assert [event["move"] for event in review["events"][1:]] == last.history
    assert review["remarks"] == []
    state = last.game.start(7).play(last.history[0])
    for name, seat in (("p1", 0), ("p2", 1), ("", None)):
        step = host.http.get(f"{path}/steps/1?seat={name}").json()
        assert step["view"]["containers"] == state.view(seat).to_json()["containers"]
        assert not step["scene"]["ask"]
    for missing in ("99", "-1", "1?seat=p3"):
        assert host.http.get(f"{path}/steps/{missing}").status_code == 404


def test_a_record_that_stops_replaying_is_reviewed_that_far(host, record):
    text, last = record
    lines = text.splitlines()
    lines[3] = json.dumps({**json.loads(lines[3]), "move": "cheat", "answers": []})
    token = host.http.post("/api/reviews", content="\n".join(lines)).json()["token"]
    review = host.http.get(f"/api/reviews/{token}?wait=0").json()
    assert [event["move"] for event in review["events"]] == ["", last.history[0]]
    assert "ILLEGAL at move 2" in review["remarks"][0]


def test_an_upload_names_no_file_and_a_bad_one_says_why(host, record, python_game):
    header, rest = record[0].split("\n", 1)
    foreign = {**json.loads(header), "game": "x", "title": "X", "file": str(python_game)}
    for body, reason in [
        (f"{json.dumps(foreign)}\n{rest}", 'a record of "X", which is not here'),
        (record[0].replace('"version":1', '"version":3'), "version 3"),
        (record[0].replace('"number":1,', '"number":5,'), "line 3: the record is damaged"),
        (header, "it has no start"),
        (b"\x89PNG", "not a Kibitz record"),
    ]:
        assert reason in host.http.post("/api/reviews", content=body).json()["reason"]


def test_a_table_goes_on_from_an_unfinished_record(host, record):
    text, last = record
    assert host.order(None, None, None, record=text).json()["code"] == "not_now"
    begun = "\n".join(text.splitlines()[:-2])
    assert "2 seats, not 3" in host.order(None, None, None, None, record=begun).text
    clients = host.seat_all(host.table(None, None, None, record=begun))
    asked = next(client for client in clients if client.table["request"])
    assert asked.move(last.history[-1])["view"]["returns"] == last.returns
