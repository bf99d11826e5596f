"""The example and the shelf's Quarry are one game, and their records get the same verdicts."""

import json
import random
from pathlib import Path

import pytest

import kibitz
from kibitz.playtest import live_games
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer
from support import kinds, shelf, variables

EXAMPLE = Path(__file__).parents[2] / "examples/quarry.py"
FORMS = pytest.mark.parametrize("form", ["quarry", EXAMPLE], ids=["grim", "python"])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_example_plays_move_for_move_as_the_shelf_s(players, monkeypatch):
    compiled, module = shelf("quarry", players), kibitz.load(EXAMPLE, players=players)
    played = set()
    for seed in range(20):
        one, rng = compiled.start(seed), random.Random(seed)
        deal = kinds(one, "on_offer") + kinds(one, "plans")

        def rigged(_, plans, deal=deal):
            assert sorted(plans) == sorted(deal)
            plans[:] = deal

        monkeypatch.setattr("kibitz.runtime.python.chance.Rng.shuffle", rigged)
        other = module.start(seed)
        while not one.over:
            assert (one.seat, sorted(one.moves())) == (other.seat, sorted(other.moves()))
            played.add(move := rng.choice(one.moves()))
            one, other = one.play(move), other.play(move)
            assert one.scores == [int(score) for score in other.scores]
            counted = variables(one)
            for seat, player in other.to_json()["players"].items():
                assert all(counted[f"{key}[{seat}]"] == player[key] for key in ("stone", "ore"))
        assert (other.over, other.returns) == (True, one.returns)
    assert played == set(module.answer_names)


def test_the_example_passes_check(run):
    done = run("check", EXAMPLE, "--games", 2, "--players", 3)
    assert (done.code, done.out.splitlines()[-1]) == (0, "OK")


@pytest.fixture
def recorded(form, tmp_path):
    live_games.record_game(kibitz.load(form), ["random", "random"], 3, tmp_path / "game.jsonl")
    return read_record(tmp_path / "game.jsonl")


def verdict(form, record, **numbers):
    return Replayer(kibitz.load(form, numbers=numbers)).replay(record)


def number(name):
    return int(shelf("quarry").numbers[name])


@FORMS
def test_points_that_nobody_touched_stay_ok(form, recorded):
    built = {line["move"].removeprefix("build ") for line in recorded.moves}
    table = "building" if form == "quarry" else "BUILDINGS"
    names = ("Keep", "Tower", "Mill", "Bridge", "Forge", "Well", "Wall")
    untouched = next(name for name in names if name not in built)
    assert verdict(form, recorded, **{f"{table}[{untouched}].points": 40}).word == "OK"
    touched = next(name for name in names if name in built)
    found = verdict(form, recorded, **{f"{table}[{touched}].points": 40})
    assert (found.word, found.number) == ("DIVERGED", len(recorded.moves))
    assert "final score" in found.reasons[0]


@FORMS
def test_a_yield_change_diverges_at_the_first_move_that_it_touches(form, recorded):
    first, ore = next(line for line in recorded.moves if line["move"] == "tunnel"), "ore_yield"
    found = verdict(form, recorded, ore_yield=number(ore) + 1)
    assert (found.word, found.number, found.seat) == ("DIVERGED", first["number"], first["seat"])
    assert found.reasons == (
        f"{first['seat']}'s ore: {number(ore)} recorded, {number(ore) + 1} now",
    )


@FORMS
def test_one_more_round_diverges_at_the_end(form, recorded):
    found = verdict(form, recorded, rounds=number("rounds") + 1)
    assert (found.word, found.number) == ("DIVERGED", len(recorded.moves))
    assert "not over" in found.reasons[0]


@FORMS
def test_one_round_fewer_is_illegal(form, recorded):
    found = verdict(form, recorded, rounds=number("rounds") - 1)
    assert (found.word, found.number) == (
        "ILLEGAL",
        len(recorded.moves) - 2 * number("workers") + 1,
    )
    assert "over" in found.reasons[0]


def test_a_match_is_the_same_for_any_number_of_workers(run):
    match = ["match", EXAMPLE, "mcts:4", "random", "--games", 12, "--json", "--workers"]
    alone, shared = (json.loads(run(*match, workers).out) for workers in (1, 2))
    assert alone["score"] == shared["score"]
    assert alone["games"] == 12
