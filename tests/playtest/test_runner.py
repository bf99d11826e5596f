import json
import os
import subprocess
import sys

import pytest

from kibitz.errors import KibitzError
from kibitz.playtest import live_games, runner
from kibitz.playtest.record import read_record
from support import shelf

BOTS = ["random", "policy:first"]


def played(path, seed=5, specs=BOTS, name="jaipur"):
    live_games.record_game(shelf(name), specs, seed, path)
    return path.read_bytes()


def resumed(path, named=None):
    record = read_record(path)
    with live_games.resume(shelf(record.header["game"]), record, named or {}) as sitting:
        return sitting.runner.run()


def test_one_seed_gives_the_same_bytes_in_another_process(tmp_path):
    command = [sys.executable, "-m", "kibitz", "play", "jaipur", "--seed", "5", "--out", "b.jsonl"]
    command += ["--seat", "p1=random", "--seat", "p2=policy:first"]
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert (tmp_path / "b.jsonl").read_bytes() == played(tmp_path / "a.jsonl")


def test_the_seed_changes_the_deal_and_a_bot_does_not(tmp_path):
    deals = [
        played(tmp_path / f"{number}.jsonl", seed, specs).splitlines()[1]
        for number, (seed, specs) in enumerate([(5, BOTS), (5, BOTS[::-1]), (6, BOTS)])
    ]
    assert deals[0] == deals[1] != deals[2]


def test_each_move_is_on_disk_before_the_next_is_chosen(tmp_path):
    path, counts = tmp_path / "game.jsonl", []
    with live_games.begin(shelf("tic_tac_toe"), BOTS, seed=1, out=path) as sitting:
        end = sitting.runner.run(lambda _: counts.append(len(read_record(path).moves)))
    assert counts == list(range(1, end.move_count + 1))


@pytest.mark.parametrize("slack", [-40, -1, 0])
def test_a_resumed_game_ends_with_the_same_bytes(tmp_path, slack):
    path = tmp_path / "game.jsonl"
    whole = played(path)
    path.write_bytes(whole[: len(b"".join(whole.splitlines(keepends=True)[:20])) + slack])
    resumed(path)
    assert path.read_bytes() == whole


def test_resuming_never_starts_what_the_record_names(tmp_path):
    path = tmp_path / "game.jsonl"
    header, *lines = played(path, name="tic_tac_toe").decode().splitlines()
    for spec in (
        *(f"{kind}:touch {tmp_path / 'ran'}" for kind in ("cmd", "gtp", "uci")),
        "llm:model",
        "policy:mine.py:greedy",
        "agent:theirs, trust=yes",
    ):
        changed = json.dumps({**json.loads(header), "seats": ["random", spec]})
        path.write_text("\n".join([changed, *lines[:3]]))
        with pytest.raises(KibitzError, match="--seat p2=SPEC"):
            resumed(path)
    assert not (tmp_path / "ran").exists()
    assert resumed(path, {1: "random"}).over
    assert read_record(path).latest["seats"] == ["random", "random"]


def test_a_finished_or_diverged_game_is_not_resumed(tmp_path):
    path = tmp_path / "game.jsonl"
    whole = played(path, name="quarry")
    with pytest.raises(KibitzError, match="already over"):
        resumed(path)
    path.write_bytes(whole[:-20])
    with pytest.raises(KibitzError, match="DIVERGED at move"):
        with live_games.resume(shelf("quarry", stone_yield=9), read_record(path), {}):
            pass
    assert path.read_bytes() == whole[:-20]


def test_a_record_is_never_overwritten(tmp_path):
    whole = played(tmp_path / "game.jsonl", name="tic_tac_toe")
    with pytest.raises(KibitzError, match="already exists"):
        played(tmp_path / "game.jsonl", seed=6, name="tic_tac_toe")
    assert (tmp_path / "game.jsonl").read_bytes() == whole


@pytest.mark.parametrize(
    ("name", "named", "specs"),
    [
        ("tic_tac_toe", {}, ["human", runner.SEARCH]),
        ("tic_tac_toe", {1: "random"}, ["human", "random"]),
        ("tic_tac_toe", {1: "human"}, [runner.SEARCH, "human"]),
        ("quarry", {0: "random"}, ["random", "policy:builder"]),
    ],
)
def test_who_takes_the_seats_that_are_not_named(name, named, specs):
    assert runner.fill_seats(shelf(name), named) == specs
