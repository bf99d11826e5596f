import csv
import functools
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from kibitz.lab import figures, random_games
from kibitz.lab.actions import verb
from kibitz.lab.playing import deal_seed
from kibitz.lab.pool import LabPool, LoadedGame
from kibitz.lab.sim import Trial, simulate
from kibitz.lab.tally import Tally
from support import shelf, written

LINES = [{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}]


@functools.cache
def expected(mover=frozenset(), other=frozenset()):
    """Random tic-tac-toe from here: p1's wins, p2's, ties, moves, and legal moves added up."""
    free = set(range(9)) - mover - other
    if any(line <= other for line in LINES):
        return np.eye(5)[len(free) % 2]
    if not free:
        return np.eye(5)[2]
    onward = np.mean([expected(other, mover | {cell}) for cell in free], axis=0)
    return onward + np.array([0, 0, 0, 1, len(free)])


def exact_figures():
    first, second, ties, moves, options = expected()
    assert (first, second, ties) == pytest.approx((737 / 1260, 121 / 420, 8 / 63))
    return {
        **{"wins.p1": first, "wins.p2": second, "ties": ties, "share.p1": first + ties / 2},
        **{"moves": moves, "action.mark": moves, "branching": options / moves},
    }


def test_tic_tac_toe_has_its_exact_odds(kibitz):
    found = kibitz.json("sim tic_tac_toe --games 200000")
    for name, value in exact_figures().items():
        low, high = found["figures"][name]["interval"]
        assert low < value < high and high - low < 0.07, name
    assert sum(found["wins"]) + found["ties"] == pytest.approx(1)
    assert sum(found["lengths"].values()) == found["games"] == 200_000
    assert found["bots"] == ["random"] * 2
    assert found["fingerprint"] == shelf("tic_tac_toe").fingerprint


def test_the_intervals_cover_the_truth_95_times_in_100():
    game, truth, covered = shelf("tic_tac_toe"), exact_figures(), Counter()
    for seed in range(600):
        trial = Trial.of([game], ["random"] * 2, games=400, seed=seed)
        tally = trial.tally(LoadedGame(game), range(400))
        covered.update(n for n in truth if not figures.estimate(tally, n).excludes(truth[n]))
    for name in truth:
        assert 0.92 < covered[name] / 600 < 0.98, name


@pytest.mark.parametrize("name", ["quarry", "for_sale", "kuhn_poker"])
def test_native_counts_are_those_of_the_same_games_played_slowly(name, monkeypatch):
    game = shelf(name)
    results = random_games.play(game, 5, range(7, 11), stride=1)
    ends = [random_games.retrace(game, deal_seed(5, deal)) for deal in range(7, 11)]
    assert results.row("moves").tolist() == [end.move_count for end in ends]
    assert results.row("score.p2").tolist() == [end.scores[1] for end in ends]
    assert results.row("return.p1").tolist() == [end.returns[0] for end in ends]
    monkeypatch.setattr(random_games, "_ROOM", 7)
    merged = sum(map(Tally.of, random_games.merged(game, 5, range(300), stride=9)), Tally())
    apart = Tally.of(random_games.play(game, 5, range(300), stride=9))
    assert (merged.lengths == apart.lengths).all()
    for row in apart.names:
        assert merged.total(row) == pytest.approx(apart.total(row))
        assert merged.moments(row).squares == pytest.approx(apart.moments(row).squares)
    actions = [row for row in results.names if row.startswith("action.")]
    assert sum(map(results.row, actions)).tolist() == results.row("moves").tolist()
    for row in set(actions) - {"action.choose sell"}:
        said = [sum(m.split()[0] == row.partition(".")[2] for m in end.history) for end in ends]
        assert results.row(row).tolist() == said


@pytest.mark.parametrize("spec", ["random", "policy:first"])
def test_branching_counts_whole_moves_and_cut_offs_are_not_ties(spec):
    game = written("""
        variables: {total: {max: 99999}}
        actions:
          add:
            - choose: a from 1 to 3
            - choose: b from 1 to 4
            - total += 1
          never: {when: total < 0, steps: [total += 1]}
        flow:
          - turns: [add, never]
        """)
    with LabPool(1) as pool:
        tally = simulate(pool, game, Trial.of([game], [spec] * 2, games=1))
    found = {name: each.value for name, each in figures.every(game, tally).items()}
    assert (found["branching"], found["action.add"], found["used.never"]) == (12, 5000, 0)
    assert (found["cut_off"], found["ties"], found["wins.p1"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("ending", "players", "happens"),
    [
        ("win(players where it != p1)", 3, {"ties", "joint_wins"}),
        ("lose(players)", 2, {"all_lose"}),
        ("win(p1)", 1, {"wins.p1"}),
    ],
)
def test_each_sort_of_ending_is_told_apart(ending, players, happens):
    game = written(f"flow:\n  - as p1:\n      - choose: n from 1 to 2\n  - {ending}", players)
    tally = Trial.of([game], ["policy:first"] * players).tally(LoadedGame(game), range(1))
    endings = ["ties", "joint_wins", "all_lose", *(f"wins.p{n + 1}" for n in range(players))]
    assert {name for name in endings if tally.total(name)} == happens
    assert tally.total("action.choose n") == 1


def test_the_printed_command_gives_the_same_figures_on_any_number_of_workers(kibitz):
    first = kibitz.json("sim kuhn_poker --games 3000 --seed 4")
    assert kibitz.json(f"{first['command']} --workers 3") == first
    assert kibitz.json("sim kuhn_poker --games 3000 --seed 5")["wins"] != first["wins"]


def test_records_of_the_same_games_give_the_same_figures(kibitz):
    seats = "--seat p1=random --seat p2=policy:first"
    for deal in range(3):
        kibitz(f"play kuhn_poker {seats} --seed {deal_seed(0, deal)} --out games/{deal}.jsonl")
    lines = Path("games/0.jsonl").read_text().splitlines()
    Path("games/unfinished.jsonl").write_text("\n".join(lines[:3]))
    Path("games/junk.jsonl").write_text("no record")
    read, played = kibitz.json("sim games"), kibitz.json(f"sim kuhn_poker {seats} --games 3")
    for name in ("games", "wins", "actions", "lengths", "bots", "fingerprint"):
        assert read[name] == played[name]
    assert read["figures"]["score.p2"] == played["figures"]["score.p2"]
    assert [Path(each["file"]).stem for each in read["left_out"]] == ["junk", "unfinished"]
    assert kibitz.json(read["command"]) == read
    assert "Left out 2 records" in kibitz("sim kuhn_poker --records games").out
    kibitz("play tic_tac_toe --seat p1=random --seat p2=random --out games/other.jsonl")
    assert "records of several games (Kuhn poker, Tic-tac-toe)" in kibitz("sim games").err
    assert kibitz.json("sim tic_tac_toe --records games")["games"] == 1


def test_a_python_game_is_tabled_and_its_names_stay_text(kibitz):
    ran = kibitz("sim race.py --games 50 --csv race.csv")
    assert ran.code == 0 and "=run" in ran.out and "random in every seat" in ran.out
    with open("race.csv", newline="") as stream:
        rows = {row["figure"]: row for row in csv.DictReader(stream)}
    uses = sum(float(rows[f"action.{name}"]["value"]) for name in ("walk", "=run"))
    assert uses == pytest.approx(float(rows["moves"]["value"]))
    assert rows["branching"]["value"] == "2.0" and rows["ties"]["command"] in ran.out


def test_a_python_moves_action_is_its_leading_word():
    moves = ["take 2", '{"n":1,"type":"bid"}', '["move",1,2]', "[1,2]", '{"to":3}', "7"]
    assert list(map(verb, moves)) == ["take", "bid", "move", "move", "to", "7"]


def test_bots_that_repeat_one_game_are_pointed_out(kibitz):
    line = "sim tic_tac_toe --bots policy:first --games 20"
    assert "only 1 different game" in kibitz(line).out
    assert "different game" not in kibitz(f"{line} --opening 4").out


def test_repeated_games_count_once_in_the_intervals(kibitz):
    bots = "--bots policy:first --games 200"
    one, copies = (kibitz.json(f"sim tic_tac_toe {bots} --games {n}") for n in (1, 200))
    assert copies["games"] == 200 and copies["figures"] == one["figures"]
    assert copies["intervals"][0] == pytest.approx([0.2065, 1], abs=1e-4)  # Wilson's, for 1 of 1
    swept = kibitz.json(f"sweep tic_tac_toe to_win=2,3 {bots}")
    assert swept["points"][1]["figures"] == one["figures"]
    moves = kibitz.json(f"compare tic_tac_toe --set to_win=2 {bots}")["figures"]["moves"]
    assert moves["change"]["value"] == 4 - 7 and not moves["clear"]
    seven = kibitz.json(f"sim connect_four {bots} --opening 1")
    low, high = seven["intervals"][0]
    assert "only 7 different games" in seven["notes"][0] and high - low > 0.35


def test_the_same_moves_on_other_deals_are_not_called_repeats(kibitz):
    line = "sim kuhn_poker --bots policy:first --games 20"
    assert kibitz.json(line)["notes"] == []
    assert "figures of random play" in kibitz(f"{line} --opening 3").out


def test_a_python_game_for_one_is_shown_by_its_score_and_not_as_ties(kibitz, solo):
    for line in ("sim {}", "compare {} --set HEAD_START=1", "sweep {} HEAD_START=0,1"):
        shown = kibitz(f"{line.format(solo)} --games 8").out
        assert "mean score" in shown and "ties" not in shown and "wins" not in shown


def test_a_rule_that_fails_in_native_code_is_reported_with_its_moves(kibitz):
    Path("over.grim").write_text("""
grim: 1
game: {name: Over, players: 2}
variables: {total: {max: 2}}
actions: {add: [total += 1]}
flow: [{turns: [add]}]
""")
    ran = kibitz("sim over.grim")
    assert ran.code == 1 and f"seed {deal_seed(0, 0)} by the moves add; add; add" in ran.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("race.py --bots human", "for programs"),
        ("race.py --bots mtcs:4", 'no seat "mtcs:4"'),
        ("race.py --seat p3=random", 'no seat "p3"'),
        ("race.py --csv race.py", "already exists"),
        ("race.py --records nowhere", "no file or folder nowhere"),
        ("old.jsonl --games 5", "--games does not go with records"),
    ],
)
def test_bad_input_is_refused(kibitz, line, message):
    ran = kibitz(f"sim {line}")
    assert ran.code == 2 and message in ran.err
