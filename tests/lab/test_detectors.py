"""Planted flaws are caught and sound games pass. `benchmarks/detectors.py` tries 20 seeds."""

import textwrap

import numpy as np
import pytest
from scipy.stats import binom

import kibitz
from kibitz.lab import detectors
from kibitz.lab.pool import LabPool
from kibitz.lab.study import measures
from kibitz.lab.study.study import Study
from kibitz.lab.study.verdicts import strictly
from kibitz.playtest.record import parse_record
from kibitz.playtest.replay import Replayer
from lab import flaws

# 60 are enough for the rest.
GAMES = dict.fromkeys(("dead_action_or_card", "luck_swamps_skill", "overpowered_card"), 200)
GAMES["stalling"] = 12

GUESSING = """
import json

MOVE_CAP = 40
PERFECT_INFORMATION = True

def initial_state(rng, setup):
    return {"turn": 0, "points": [0, 0]}

def to_move(state):
    return f"p{state['turn'] % 2 + 1}"

def legal_actions(state):
    return [{"type": "call", "side": side} for side in ("heads", "tails")]

def apply(state, action, rng):
    points = list(state["points"])
    points[state["turn"] % 2] += action["side"] == rng.choice(["heads", "tails"])
    return {"turn": state["turn"] + 1, "points": points}

def is_terminal(state):
    return state["turn"] == 2

def scores(state):
    return state["points"]

def observation(state, seat):
    return state

def serialize(state):
    return json.dumps(state)

def render(state, seat):
    return ""
"""


@pytest.fixture(scope="module")
def pool():
    with LabPool(1) as pool:
        yield pool


def module(tmp_path, added=""):
    (tmp_path / "guessing.py").write_text(GUESSING + textwrap.dedent(added))
    return kibitz.load(tmp_path / "guessing.py")


def verdict_of(study, name):
    return detectors.examine(study, [name])[name]


def test_every_detector_has_a_planted_flaw():
    assert {flaw.detector for flaw in flaws.FLAWS.values()} == set(detectors.names())


@pytest.mark.parametrize("name", flaws.FLAWS)
def test_a_planted_flaw_is_caught_with_evidence_and_a_record_that_replays(pool, name, tmp_path):
    flaw = flaws.FLAWS[name]
    game, games = flaws.planted(flaw), GAMES.get(flaw.detector, 60)
    verdict = verdict_of(Study(pool, game, games=games, bots=["mcts:32"]), flaw.detector)
    assert flaws.is_caught(flaw, verdict), verdict.summary
    for finding in verdict.findings:
        assert all(
            it.estimate.low <= it.estimate.value <= it.estimate.high for it in finding.evidence
        )
        assert all(it.bots and it.games for it in finding.evidence) and finding.evidence
        record = parse_record(finding.example.record(game), tmp_path / "example.jsonl")
        assert Replayer(game).replay(record).word == "OK"
        assert [note["text"] for (note,) in record.notes.values()] == [finding.example.note]
        assert record.end["cut_off"] == (flaw.detector == "stalling")


@pytest.mark.parametrize("players", [2, 3])
def test_the_mended_twin_raises_no_alarm(pool, players):
    verdicts = detectors.examine(Study(pool, flaws.mended(players), games=100, bots=["mcts:32"]))
    assert [name for name, verdict in verdicts.items() if verdict.findings] == []
    skipped = {name for name, verdict in verdicts.items() if verdict.is_skipped}
    assert skipped == ({"early_elimination", "kingmaking"} if players == 2 else set())


def test_a_blind_guess_changes_results_but_does_not_matter(pool, tmp_path):
    study = Study(pool, module(tmp_path), games=60, effort=0.3, bots=["mcts:2"])
    (finding,) = verdict_of(study, "decisions_dont_matter").findings
    assert finding.subjects == ["call"]
    assert finding.evidence[1].estimate.low > 0.5
    assert "a guess" in finding.text


def test_going_round_in_circles_is_stalling_even_when_games_end(pool, tmp_path):
    game = module(
        tmp_path,
        """
        def legal_actions(state):
            return ["wait", "dawdle", "finish"]

        def apply(state, action, rng):
            return {**state, "turn": state["turn"] + (action == "finish")}
        """,
    )
    (finding,) = verdict_of(Study(pool, game, games=80, bots=["mcts:1"]), "stalling").findings
    assert finding.headline == "Play goes round in circles"


def test_winning_and_losing_together_is_neither_a_tie_nor_a_seat_advantage(pool, tmp_path):
    (tmp_path / "team.grim").write_text("""
grim: 1
game: {name: Team, players: 2}
variables: {height: 0}
actions:
  climb: [height += roll(6)]
  step: [height += 1]
flow:
  - turns: {actions: [climb, step], limit: 4}
  - if height >= 12: win(players)
  - win(none)
""")
    study = Study(pool, kibitz.load(tmp_path / "team.grim"), games=60, bots=["mcts:32"])
    verdicts = detectors.examine(study, ["too_many_ties,seat_advantage", "luck_swamps_skill"])
    assert verdicts["too_many_ties"].is_skipped and verdicts["seat_advantage"].is_skipped
    assert verdicts["luck_swamps_skill"].evidence[0].estimate.low > 0.5


def test_a_verdict_does_not_depend_on_which_others_are_run(pool):
    def kingmaking(only):
        study = Study(pool, flaws.mended(3), games=20, bots=["mcts:4"])
        return detectors.examine(study, only)["kingmaking"]

    assert kingmaking(["kingmaking"]) == kingmaking(["kingmaking", "luck_swamps_skill"])


@pytest.mark.parametrize(("truth", "games"), [(0.02, 12), (0.02, 300), (0.53, 40)])
def test_a_strict_bound_on_a_share_is_wrong_no_more_often_than_it_says(truth, games):
    alpha = 0.002
    counts = np.arange(games + 1)
    lows = np.array([strictly(measures.share(counts[:-1] < n), alpha).low for n in counts])
    assert binom.pmf(counts, games, truth)[lows > truth].sum() <= alpha
