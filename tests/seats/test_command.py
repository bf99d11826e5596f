import json
import shlex
import sys
from pathlib import Path

import pytest

import kibitz
from kibitz.playtest import live_games
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer
from long_lists import discarding
from support import kinds, shelf

EXAMPLE = Path(__file__).parents[2] / "examples" / "seller.py"
ONE_MOVE = """
import json, sys, time
print(json.dumps({"move": json.loads(input())["moves"][0]}), flush=True)
input()
"""


def python(*arguments):
    return "cmd:" + shlex.join([sys.executable, *map(str, arguments)])


def test_the_example_plays_a_match_and_its_notes_are_kept(tmp_path):
    path = tmp_path / "game.jsonl"
    assert live_games.record_game(shelf("jaipur"), [python(EXAMPLE), "random"], 1, path).over
    record = read_record(path)
    own = [move["number"] for move in record.moves if move["seat"] == "p1"]
    assert list(record.notes) == own
    assert record.notes[own[0]][0]["text"].endswith("ways to sell")


def test_a_program_is_given_its_view_and_moves_and_no_shell():
    echo = """
import json, sys
request = input()
print(json.dumps({"move": json.loads(request)["moves"][0], "note": sys.argv[1] + request}))
"""
    state = shelf("kuhn_poker").start(seed=1)
    seat = kibitz.seat(python("-c", echo) + " $HOME;", state.game)
    (note,) = seat.choose(state.view(0)).notes
    seat.close()
    assert note.startswith("$HOME;")
    assert json.loads(note.removeprefix("$HOME;")) == {
        **{"protocol": 1, "seat": "p1"},
        **{"view": state.view(0).to_json(), "moves": state.moves()},
    }


@pytest.mark.parametrize(
    ("then", "message"),
    [
        ("raise SystemExit('out of ideas')", r"(?s)exit status 1.*out of ideas"),
        ("print('Thinking...')", "but wrote: Thinking..."),
        ("print('[1]')", "should write one line"),
        ("print(json.dumps({'move': 'z9'}))", 'illegal move: "z9" is not legal'),
        ("print(json.dumps({'answer': 0}))", "illegal answer: answer 0 .mark:a1. is not legal"),
        ("while True: print('x' * 999, end='')", "a line of more than"),
        ("while True: print('y')", "but wrote: y"),
    ],
)
def test_a_failing_program_leaves_a_record_that_replays(tmp_path, then, message):
    game, path = shelf("tic_tac_toe"), tmp_path / "game.jsonl"
    with pytest.raises(kibitz.KibitzError, match=message):
        live_games.record_game(game, [python("-c", ONE_MOVE + then), "random"], 1, path)
    verdict = Replayer(game).replay(read_record(path))
    assert (verdict.word, verdict.number) == ("OK", 2)


def test_among_a_billion_moves_a_program_answers_question_by_question(monkeypatch):
    monkeypatch.setattr("kibitz.runtime.compiled.moves.MAX_MOVES", 600)
    stepwise = """
import json, sys
for request in map(json.loads, sys.stdin):
    question, moves = request["view"]["question"], request["moves"]
    reply = {"move": moves[0]} if moves else {"answer": question["answers"][0]["answer"]}
    print(json.dumps({**reply, "note": question["so_far"]}), flush=True)
"""
    state = discarding().start(seed=1)
    hand, seat = kinds(state, "hand[p1]"), kibitz.seat(python("-c", stepwise), state.game)
    decision = seat.choose(state.view(0))
    seat.close()
    assert decision.move == f"drop {' '.join(hand)}"
    # With 9 cards left there are 512 ways to go on, and those are listed.
    assert decision.notes == tuple(f"drop {' '.join(hand[:n])}" for n in range(1, 22))


def test_a_program_that_needs_the_list_is_told_why_there_is_none():
    state = discarding().start(seed=1)
    with pytest.raises(kibitz.KibitzError, match=r'"moves": null, since .* more than 50,000'):
        kibitz.seat(python(EXAMPLE), state.game).choose(state.view(0))


def test_a_silent_program_is_stopped(monkeypatch):
    monkeypatch.setenv("KIBITZ_CMD_TIMEOUT", "0.1")
    state = shelf("tic_tac_toe").start(seed=1)
    seat = kibitz.seat(python("-c", "import time; time.sleep(600)"), state.game)
    with pytest.raises(kibitz.KibitzError, match=r"gave no move in 0\.1 s"):
        seat.choose(state.view(0))
    assert seat._process.child.poll() is not None


@pytest.mark.parametrize("command", ["./no-such-program", "say 'unclosed", "''"])
def test_a_command_that_cannot_start_leaves_no_record(tmp_path, command):
    with pytest.raises(kibitz.KibitzError, match="cannot start"):
        live_games.record_game(
            shelf("tic_tac_toe"), ["random", f"cmd:{command}"], 1, tmp_path / "a"
        )
    assert not (tmp_path / "a").exists()
