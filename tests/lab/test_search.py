import random
from pathlib import Path

import bitbully
import numpy as np
import pytest

from kibitz import load, seat
from kibitz.lab.playing import moves
from kibitz.lab.pool import LabPool
from kibitz.lab.solver import budget
from kibitz.lab.solver.best_line import best_line
from kibitz.lab.solver.budget import Budget
from kibitz.lab.solver.puzzle import Puzzle
from kibitz.runtime import likeness
from support import shelf
from tiny_games import SOLVED


def searched(game, puzzle, nodes=1e6):
    with LabPool(1) as pool:
        return best_line(pool, game, puzzle, Budget(nodes))


def minimax(state, puzzle, seats=()):
    """By trying everything."""
    if state.over:
        return puzzle.value(state)
    if state.seat in puzzle.stated:
        return minimax(next(moves(state, seats, puzzle.seed)).after, puzzle, seats)
    values = [minimax(state.answer(answer), puzzle, seats) for answer in state.answers()]
    return max(values) if puzzle.is_ours(state.seat) else min(values)


def test_tic_tac_toe_is_proven_a_draw(kibitz):
    found = kibitz.json("search tic_tac_toe --out line.jsonl")
    assert (found["verdict"], found["result"], found["bounds"]) == (
        "proven optimal",
        "draw",
        [0, 0],
    )
    assert len(found["line"]) == 9 and not found["saw_deal"]
    assert kibitz("replay line.jsonl").out.startswith("OK line.jsonl: 9 moves")
    assert "proven optimal: a loss" in kibitz("search tic_tac_toe --moves 'b2 a2' --for o").out


def ending(rng, length):
    """Random moves, none of which wins or lets the other side win at once."""
    while True:
        board, columns = bitbully.Board(), []
        while len(columns) < length and not board.can_win_next():
            safe = [c for c in board.legal_moves() if not board.play_on_copy(c).can_win_next()]
            if not safe:
                break
            columns.append(rng.choice(safe))
            board.play(columns[-1])
        if len(columns) == length:
            return columns


def test_it_agrees_with_bitbully_on_connect_four_endings():
    game, rng, solver = shelf("connect_four"), random.Random(0), bitbully.BitBully()
    assert len(likeness.of(game).places) == 42, "transpositions should be found"

    def truth(columns):
        return np.sign(solver.mtdf(bitbully.Board(columns))) * (-1) ** len(columns)

    seen = set()
    for length in [*range(24, 36)] * 2:
        columns = ending(rng, length)
        found = searched(game, Puzzle(0, played=tuple(columns)), nodes=1e7)
        assert found.low == found.high == truth(columns)
        line = [move.answers[0] for move in found.moves]
        # Neither side slips anywhere along the line.
        assert all(truth(columns + line[:n]) == found.low for n in range(1, len(line)))
        assert found.moves[-1].after.over and found.moves[-1].after.returns[0] == found.low
        seen.add(found.low)
    assert seen == {-1, 0, 1}


def test_a_search_that_runs_out_claims_only_true_bounds(kibitz):
    game, rng, solver = shelf("connect_four"), random.Random(1), bitbully.BitBully()
    results = []
    for nodes in (100, 1000, 10_000) * 3:
        columns = ending(rng, 22)
        results.append(found := searched(game, Puzzle(0, played=tuple(columns)), nodes))
        assert found.low <= np.sign(solver.mtdf(bitbully.Board(columns))) <= found.high
        assert found.nodes <= nodes and found.moves
    assert not all(found.is_proven for found in results)
    ran = kibitz("search connect_four --nodes 5000")
    assert "best-found: from a loss at worst to a win at best" in ran.out
    assert "budget of 5,000" in ran.out and "optimal" not in ran.out


@pytest.mark.parametrize("make", SOLVED)
def test_small_games_get_their_minimax_values_for_every_seat(make):
    game = make()
    for number in range(game.players):
        puzzle = Puzzle(number)
        found = searched(game, puzzle)
        assert found.low == found.high == minimax(game.start(0), puzzle)
        assert found.moves[-1].after.returns[number] == found.low


@pytest.mark.parametrize("rival", [None, "random", "ally"])
def test_the_best_score_on_a_stated_deal(rival):
    game = shelf("quarry")
    state, played = game.start(3), []
    while state.move_count < 18:
        played.append(random.Random(len(played)).choice(state.answers()))
        state = state.answer(played[-1])
    stated, allies = {1: rival} if rival == "random" else {}, {1} if rival == "ally" else ()
    puzzle = Puzzle(0, 3, True, stated, frozenset(allies), played=tuple(played))
    found = searched(game, puzzle)
    assert found.low == found.high == minimax(state, puzzle, [seat("random", game)] * 2)
    assert found.moves[-1].after.scores[0] == found.low


def test_pieces_that_move_are_not_taken_as_interchangeable():
    assert len(likeness.of(shelf("go")).places) == 0


def test_a_python_game_is_searched_with_its_dice_in_view(kibitz):
    game = load("race.py", numbers={"POST": 4})
    for seed in range(4):
        found = kibitz.json(f"search race.py --set POST=4 --seed {seed} --by score")
        assert found["value"] == minimax(game.start(seed), Puzzle(0, by_score=True))
        assert found["saw_deal"] and f"roll of seed {seed}" in found["notes"][0]


def test_a_python_game_for_one_is_searched_by_score(kibitz, solo):
    found = kibitz.json(f"search {solo}")
    assert (found["by"], found["value"], found["line"]) == ("score", 6, ["=run"] * 3)
    refused = kibitz(f"search {solo} --by result")
    assert refused.code == 2 and "search it by score" in refused.err


def test_an_unproven_line_is_a_real_game_that_the_printed_command_finds_again(kibitz):
    found = kibitz.json("search quarry --for p2 --bots random --by score --nodes 600 --csv l.csv")
    assert found["verdict"] == "best-found" and found["value"] is None
    assert found["bounds"] == [found["end"]["scores"][1], None]
    assert kibitz.json(found["command"]) == found
    assert len(Path("l.csv").read_text().splitlines()) == 1 + len(found["line"]) == 25


def test_the_workers_do_not_change_the_result(kibitz):
    line = "search connect_four --moves '4 4 4 4 3 3 5 2' --nodes 140000"
    assert kibitz.json(f"{line} --workers 3") == kibitz.json(line)


@pytest.mark.parametrize("seconds", [0.1, 3, 7, 20, 100])
def test_rounds_that_the_clock_ended_come_again_from_their_total(monkeypatch, seconds):
    rounds = [0]
    monkeypatch.setattr(budget, "time", type("Clock", (), {"monotonic": lambda: rounds[-1] / 1000}))
    for total in Budget(seconds=seconds).rounds(256):
        rounds.append(total)
    assert rounds[-1] <= max(1024, seconds * 1000)
    assert list(Budget(rounds[-1]).rounds(256)) == rounds[1:]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tic_tac_toe --by score", "has no score"),
        ("tic_tac_toe --moves 'a1; a1'", "move 2 of --moves"),
        ("tic_tac_toe --moves 'a1 b1 a2 b2 a3'", "already over"),
        ("race.py --for p3", 'no seat "p3"'),
        ("race.py --for p1 --seat p1=random", "the search plays p1"),
        ("race.py --out line --csv line", "both name line"),
        ("race.py --seconds 0", "more than 0"),
        ("closed.py", "search needs PERFECT_INFORMATION"),
    ],
)
def test_bad_input_is_refused(kibitz, line, message):
    Path("closed.py").write_text(
        Path("race.py").read_text().replace("PERFECT_INFORMATION = True", "")
    )
    ran = kibitz(f"search {line}")
    assert ran.code == 2 and message in ran.err
