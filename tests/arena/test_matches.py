import json

import numpy as np
import pytest

import kibitz
from kibitz import arena
from kibitz.arena.paired_games import DealBatch, DealPlayer, RandomOpening
from kibitz.arena.statistics import interval_of_share
from kibitz.cli import main
from kibitz.workers import process_pool
from support import shelf, written

HIGHEST_ROLL = """
variables:
  points: {per: player, max: 2000}
actions:
  throw:
    steps:
      - choose: bonus from 0 to 1
      - points = roll(1000) + 1000 * bonus
flow:
  - turns: {actions: [throw], once: true}
strategies:
  keen: points
"""
BY_POINTS = "scoring: {score: points}"
TOGETHER = "scoring:\n  score: sum(p.points for p in players)\n  range: [0, 4000]"

FIRST_SEAT_WINS = """
actions:
  shout:
    steps:
      - choose: n from 1 to 9
      - win(me)
flow:
  - turns: {actions: [shout]}
"""

NIM = """
variables:
  pile: {start: 21, max: 21}
actions:
  take:
    steps:
      - choose: n from 1 to min(3, pile)
      - pile -= n
      - if pile == 0: win(me)
flow:
  - turns: {actions: [take]}
"""

ENDLESS = """
actions:
  wait: {pass: true, steps: []}
  agree:
    steps: [tie]
flow:
  - turns: {actions: [wait, agree]}
"""


def test_the_luck_of_the_deal_cancels_because_it_is_played_from_every_seat():
    game = written(HIGHEST_ROLL + BY_POINTS, players=3)
    result = arena.match(game, ["policy:first"] * 3, games=100, workers=1)
    assert (result.games, result.deals) == (102, 34)
    assert result.score == pytest.approx([1 / 3] * 3)
    assert result.first_seat_interval[0] < 1 / 3 < result.first_seat_interval[1]


def test_scores_are_in_the_order_of_the_specs():
    game, specs = written(HIGHEST_ROLL + BY_POINTS, 3), ["policy:first", "policy:keen"]
    assert arena.match(game, [*specs, specs[0]], games=30, workers=1).score == (0, 1, 0)
    against_copies = arena.match(game, specs[::-1], games=30, workers=1)
    assert (against_copies.score, against_copies.returns) == ((1, 0), (1, -1))
    assert 0.6 < against_copies.intervals[0][0] < 1


@pytest.mark.parametrize("players", [1, 2])
def test_in_a_solo_or_cooperative_game_each_plays_the_deal_alone(players):
    game = written(HIGHEST_ROLL + TOGETHER, players)
    result = arena.match(game, ["policy:first", "random"], games=200, workers=1)
    assert result.score[0] == pytest.approx(0.5 ** (players + 1), abs=0.08)
    assert result.returns[1] - result.returns[0] == pytest.approx(players / 4, abs=0.08)


def test_the_first_seats_advantage_is_reported_and_favours_neither_spec():
    result = arena.match(written(FIRST_SEAT_WINS), ["random", "policy:first"], games=40, workers=1)
    assert (result.score, result.first_seat) == ((0.5, 0.5), 1)


def test_cut_offs_are_not_draws():
    game = written(ENDLESS, players="2, move_cap: 2")
    result = arena.match(game, ["random", "random"], games=400, workers=1)
    assert result.cut_off + result.draws == 400
    assert 70 < result.cut_off < 130


@pytest.fixture
def nim(tmp_path):
    """With a seat that plays it perfectly, by leaving a multiple of 4."""
    (tmp_path / "nim.py").write_text("""
def perfect(view):
    return f"take {view.to_json()['variables']['pile'] % 4 or 1}"
""")
    return written(NIM), f"policy:{tmp_path / 'nim.py'}:perfect"


def test_a_weak_seat_takes_nothing_from_a_perfect_one_unless_openings_are_asked_for(nim):
    game, perfect = nim
    plain = arena.match(game, ["policy:first", perfect], games=100, workers=1)
    assert (plain.score, plain.opening, plain.random_openings) == ((0, 1), 0, False)
    opened = arena.match(game, ["policy:first", perfect], games=100, opening=9, workers=1)
    assert opened.score[0] > 0.1 and (opened.opening, opened.random_openings) == (9, True)


@pytest.mark.parametrize(("opening", "ways"), [(0, 1), (1, 7)])
def test_repeated_deals_count_once_in_the_intervals(opening, ways):
    game, specs = shelf("connect_four"), ["policy:first"] * 2
    short, long = (
        arena.match(game, specs, games=n, opening=opening, workers=1) for n in (100, 400)
    )
    assert (long.deals, long.different_deals, long.repeats) == (200, ways, True)
    once_each = interval_of_share(np.full(ways, 0.5))
    assert short.intervals[0] == pytest.approx(once_each)
    assert long.intervals[0] == pytest.approx(once_each)
    assert long.first_seat_interval[1] - long.first_seat_interval[0] > 0.25


def test_lines_that_chance_or_a_random_seat_picks_are_not_repeats():
    sampled = [(written(FIRST_SEAT_WINS), "random"), (shelf("kuhn_poker"), "policy:first")]
    for game, spec in sampled:
        result = arena.match(game, [spec, "policy:first"], games=400, workers=1)
        assert (result.different_deals, result.repeats) == (200, False)


def test_an_opening_is_exactly_so_many_moves_and_the_same_from_every_seat():
    game = written(ENDLESS.replace("steps: [tie]", "pass: true\n    steps: []"), "2, move_cap: 40")
    state, _ = DealPlayer(game)._opened(0, RandomOpening(30))
    assert state.move_count == 30
    deals = DealPlayer(game).play(DealBatch(["policy:first"] * 2, 0, 0, 20, RandomOpening(30)))
    assert all(one.transcript == other.transcript for one, other in deals)
    assert len({deal[0].transcript for deal in deals}) == 20


def test_as_for_a_rating_only_seats_that_repeat_themselves_get_random_openings():
    game, how = shelf("connect_four"), {"opening": None, "workers": 1}
    fixed = arena.match(game, ["policy:first"] * 2, games=60, **how)
    assert fixed.random_openings and fixed.score == (0.5, 0.5) and 0.2 < fixed.first_seat < 0.8
    assert not arena.match(game, ["policy:first", "random"], games=20, **how).random_openings


def test_games_in_a_batch_differ_and_so_do_seeds():
    player = DealPlayer(shelf("connect_four"))
    played = [player.play(DealBatch(["random", "random"], seed, 0, 10)) for seed in (0, 1, 0)]
    assert played[0] == played[2]
    assert len({game.transcript for deals in played for deal in deals for game in deal}) == 40


@pytest.fixture
def shared_policy(tmp_path):
    """A policy that, in this process, waits until a helper process has been asked to move."""
    (tmp_path / "shared.py").write_text(f"""
import os, pathlib, sys, time
MARK = pathlib.Path({str(tmp_path / "helped")!r})
IN_HELPER = sys.argv[0].endswith("helper_process.py")

def meet():
    if IN_HELPER:
        MARK.touch()
    for _ in range(6000):
        if MARK.exists():
            return
        time.sleep(0.01)
    raise TimeoutError("no helper came")

def works(view, rng):
    meet()
    print("thinking")
    return rng.choice(view.answers())

def dies(view, rng):
    meet()
    return os._exit(1) if IN_HELPER else rng.choice(view.answers())
""")
    return f"policy:{tmp_path / 'shared.py'}"


@pytest.mark.parametrize("helper", ["works", "dies"])
def test_the_result_is_the_same_with_a_helper_process(shared_policy, monkeypatch, helper):
    monkeypatch.setattr(process_pool, "_PATIENCE", 0)
    game, specs = shelf("tic_tac_toe"), [f"{shared_policy}:{helper}", "policy:central"]
    helped = arena.match(game, specs, games=80, seed=4, workers=2)
    assert helped == arena.match(game, specs, games=80, seed=4, workers=1)


@pytest.mark.parametrize(
    ("specs", "options", "message"),
    [
        (["random"], {}, "needs 2 seats, not 1"),
        (["random"] * 3, {}, "needs 2 seats, not 3"),
        (["random", "human"], {}, "a match is for programs"),
        (["random", "mtcs:4"], {}, "no seat"),
        (["random"] * 2, {"games": 0}, "games should be 1 or more"),
        (["random"] * 2, {"opening": -1}, "an opening is a number of moves"),
        (["random"] * 2, {"workers": 0}, "workers should be 1 or more"),
        (["random"] * 2, {"seed": "x"}, "a seed is a whole number"),
    ],
)
def test_bad_input_is_refused(specs, options, message):
    with pytest.raises(kibitz.KibitzError, match=message):
        arena.match(shelf("tic_tac_toe"), specs, **options)


def command(capsys, *words):
    with pytest.raises(SystemExit) as stopped:
        main(list(words))
    return stopped.value.code, *capsys.readouterr()


def test_the_match_command(capsys):
    words = ["match", "tic_tac_toe", "policy:central", "random", "--games", "40"]
    code, out, _ = command(capsys, *words, "--json")
    result = json.loads(out)
    assert (code, result["games"]) == (0, 40) and result["score"][0] > 0.7 > result["score"][1]
    assert f"{result['score'][0]:.1%}" in command(capsys, *words)[1]
    assert command(capsys, "match", "tic_tac_toe", "random", "nobody")[0] == 2


def test_the_match_command_says_when_its_games_repeat(run):
    words = ["match", "connect_four", "policy:first", "policy:first", "--games", 40]
    plain = json.loads(run(*words, "--json").out)
    assert (plain["different_deals"], plain["repeats"], plain["opening"]) == (1, True, 0)
    assert "the 20 deals went only 1 way" in plain["notes"][0]
    assert plain["notes"][0] in run(*words).out
    opened = run(*words, "--opening", 6).out
    assert "after 6 random moves" in opened and "repeat" not in opened
    assert "figures of random play" in run(*words, "--opening", 42).out


def test_the_rate_command(capsys):
    words = ["rate", "tic_tac_toe", "policy:first", "--games", "40", "--workers", "1"]
    code, out, _ = command(capsys, *words, "--json")
    result = json.loads(out)
    assert code == 0 and result["interval"][0] < result["rating"] < result["interval"][1]
    assert f"is rated {result['rating']:.0f}" in command(capsys, *words)[1]
