import json
import subprocess
import sys

import pytest

import kibitz
from kibitz.cli import options

BOTS = ["--seat", "p1=random", "--seat", "p2=random"]
STUCK = """
grim: 1
game: {name: Stuck, players: 1..2}
variables: {total: {max: 9}}
actions:
  add: {when: total < 2, steps: [total += 1]}
flow:
  - turns: {actions: [add]}
"""


@pytest.fixture
def run(run, tmp_path):
    (tmp_path / "stuck.grim").write_text(STUCK)
    (tmp_path / "broken.grim").write_text(STUCK.replace("total += 1", "totl += 1"))
    return run


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "kibitz", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"  {name} " in done.stdout for name in ("check", "play", "learn", "match", "rate"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"numpy", "llvmlite", "numba", "torch", "lark", "rich"}


def test_games_rules_and_ir(run):
    assert [line.split()[0] for line in run("games").out.splitlines()] == kibitz.games()
    jaipur = {"name": "jaipur", "title": "Jaipur", "players": [2]}
    assert jaipur in json.loads(run("games", "--json").out)["games"]
    assert "a line of 2 wins" in run("rules", "tic_tac_toe", "--set", "to_win=2").out
    assert run("ir", "tic_tac_toe").out.strip() == (
        kibitz.load("tic_tac_toe").program.listing().strip()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("play", "name a game"),
        ("play jiapur", 'did you mean "jaipur"'),
        ("play tic_tac_toe --players 3", "is for 2 players"),
        ("play tic_tac_toe --set to_win", "NAME=VALUE"),
        ("play tic_tac_toe --set to_wn=2", 'did you mean "to_win"'),
        ("play tic_tac_toe --seat p3=random", "the seats are p1, p2"),
        ("play tic_tac_toe --seat random", "as p1=random"),
        ("play tic_tac_toe --seat p2=randm", 'did you mean "random"'),
        ("play tic_tac_toe --position 9/9", "3 rows"),
        ("play tic_tac_toe --out stuck.grim", "already exists"),
        ("play tic_tac_toe --seat p2=random --out stuck.grim/a", "cannot write"),
        ("play --resume stuck.grim", "not a Kibitz record"),
        ("play --resume a.jsonl --seed 0", "does not go with --resume"),
        ("check broken.grim", 'broken.grim:6:34: "totl" is not a variable'),
        ("check tic_tac_toe b2", "go with --trace"),
        ("check tic_tac_toe --trace z9", "not legal"),
        ("replay missing.jsonl", "cannot read missing.jsonl"),
        ("replay .", "no records"),
    ],
)
def test_bad_input_is_a_message_and_exit_2(run, arguments, message):
    done = run(*arguments.split())
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_a_setting_may_have_equals_signs_on_both_sides():
    assert options.overrides(["card[a=b].ally=x += 1"]) == {"card[a=b].ally": "x += 1"}


def test_text_from_users_is_neither_markup_nor_escapes(run):
    assert 'no game "[bold]\ufffd[2J"' in run("play", "[bold]\x1b[2J").err


def test_a_game_that_fails_in_play_exits_1(run):
    done = run("play", "stuck.grim", "--seat", "p1=random", "--seed", "4", "--out", "a.jsonl")
    assert done.code == 1
    assert "reached from seed 4 by the moves add; add" in done.err
    assert run("replay", "a.jsonl").out.startswith("OK a.jsonl: 2 moves")


def test_check_plays_every_player_count(run):
    done = run("check", "stuck.grim", "--json")
    report = json.loads(done.out)
    assert (done.code, [each["players"] for each in report["played"]]) == (1, [1, 2])
    assert [(failure["line"], failure["seed"]) for failure in report["failures"]] == [(8, 0)]
    passed = run("check", "tic_tac_toe", "--games", "3")
    assert (passed.code, passed.out.split()[-1]) == (0, "OK")
    assert "3 random games" in passed.out


def test_trace_takes_the_moves_as_a_failure_lists_them(run):
    lines = run("check", "tic_tac_toe", "--trace", "a1; b1; a2", "b2", "a3").out.splitlines()
    assert lines[0] == "Move 5, p1: a3"
    assert lines[-1].endswith("win(me)")


def test_a_person_leaves_comes_back_and_the_notes_are_shown(run):
    seats = ["--seat", "p2=policy:first"]
    left = run("play", "tic_tac_toe", *seats, "--out", "a.jsonl", typed="b2\nnote a trap\n")
    assert (left.code, left.err.splitlines()[-1]) == (0, "To go on: kibitz play --resume a.jsonl")
    done = run("play", "--resume", "a.jsonl", typed="a2\nc2\n")
    assert "Game over after 5 moves: p1 wins." in done.out
    shown = run("replay", "a.jsonl", "--show").out
    assert "Move 3, p1: a2\n  note from p1: a trap\n" in shown
    assert "   2 X X X\n" in shown


def test_ctrl_c_keeps_the_record(run, monkeypatch):
    def interrupted(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupted)
    done = run("play", "tic_tac_toe", "--seat", "p1=random", "--seat", "p2=human", "--out", "a")
    assert (done.code, "--resume a" in done.err) == (130, True)
    assert run("replay", "a").out.startswith("OK a: 1 move\n")


def test_json_is_all_that_is_on_standard_output(run):
    done = run("play", "tic_tac_toe", "--seat", "p2=policy:first", "--json", typed="a2\nb2\nc2\n")
    summary = json.loads(done.out)
    assert (summary["moves"], summary["returns"]) == (["a2", "a1", "b2", "b1", "c2"], [1, -1])


def test_a_folder_of_records_is_a_gate(run, tmp_path):
    for seed in "12":
        run("play", "tic_tac_toe", *BOTS, "--seed", seed, "--out", f"kept/{seed}/game.jsonl")
    passed = run("replay", "kept")
    assert (passed.code, passed.out.splitlines()[-1]) == (0, "2 records: 2 ok")
    changed = run("replay", "kept", "--set", "to_win=1", "--json")
    verdicts = [(each["verdict"], each["number"]) for each in json.loads(changed.out)["records"]]
    assert (changed.code, verdicts) == (1, [("ILLEGAL", 2)] * 2)
    (tmp_path / "kept" / "0.jsonl").write_text("hello")
    mixed = run("replay", "kept")
    assert (mixed.code, mixed.out.count("OK kept")) == (2, 2)
