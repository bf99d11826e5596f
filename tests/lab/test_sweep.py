import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from kibitz.lab.estimates import Estimate
from kibitz.lab.sweep import running
from kibitz.lab.sweep.goals import Goal
from kibitz.lab.sweep.ranges import read_axis

PRIZE = """
grim: 1
game: {name: $Prize$ <b>, players: 2}
numbers: {bonus: [1, 2], turns_each: {value: 1, min: 1}}
components:
  card:
    kinds: {Gem: {points: 1}}
containers:
  vault: {type: row, start: card}
variables: {gold: {per: player}}
flow:
  - repeat turns_each:
      - each_player:
          - choose: n from 1 to 3
          - gold += n
scoring:
  score: gold + (sum(vault.points) if me == p2 else 2)
"""


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("n=-1..2", "-1 0 1 2"),
        ("n = 0..0.3:0.1", "0 0.1 0.2 0.3"),
        ("n=10..30 by 10, 45", "10 20 30 45"),
        ("card[A=b, c].cost=[1,2],[3,4]", "[1,2] [3,4]"),
    ],
)
def test_ranges_are_written_out(written, values):
    assert read_axis(written).values == tuple(values.split())


def test_a_cards_cell_is_swept_to_an_even_first_seat(kibitz):
    Path("prize.grim").write_text(PRIZE)
    line = "sweep prize.grim card[Gem].points=1..3 --target even --games 2000"
    found = kibitz.json(f"{line} --out plot.svg --csv table.csv")
    assert found["target"]["best"] == {"card[Gem].points": "2"} and not found["target"]["too_close"]
    assert found["target"]["new_deals"]["value"] != found["target"]["value"]
    for point, wins in zip(found["points"], (6 / 9, 3 / 9, 1 / 9), strict=True):
        assert point["wins"][0] == pytest.approx(wins, abs=0.035)
    # The deals are paired, so p1 scores exactly the same whatever p2's card is worth.
    assert len({point["figures"]["score.p1"]["value"] for point in found["points"]}) == 1
    last = found["points"][-1]
    assert kibitz.json(last["command"])["figures"] == last["figures"]
    assert Path("prize.grim").read_text() == PRIZE
    assert "$Prize$ <b>" in "".join(ElementTree.parse("plot.svg").getroot().itertext())
    with open("table.csv", newline="") as stream:
        assert [float(row["wins.p1"]) for row in csv.DictReader(stream)] == [
            point["wins"][0] for point in found["points"]
        ]


def test_two_constants_of_a_python_game_are_swept_past_one_that_fails(kibitz):
    ran = kibitz("sweep race.py POST=4,8,99 HEAD_START=0,3 --games 30 --target moves=max --json")
    found = json.loads(ran.out)
    assert ran.code == 1 and ["error" in point for point in found["points"]] == [0, 0, 0, 0, 1, 1]
    assert found["target"]["best"] == {"POST": "8", "HEAD_START": "0"}
    assert Path(found["plot"]).read_bytes().startswith(b"\x89PNG")


def test_the_table_marks_the_present_value_and_says_when_the_goal_is_missed(kibitz):
    ran = kibitz("sweep race.py POST=5,6 --games 20 --target length=100 --out results")
    assert [row.split()[0] for row in ran.out.splitlines() if row.endswith(" now")] == ["6"]
    assert "Closest: POST=6" in ran.out and "off the goal" in ran.out
    assert {path.name for path in Path("results").iterdir()} == {"sweep.png", "sweep.csv"}


def test_an_action_that_no_game_had_is_pointed_out(kibitz):
    found = kibitz.json(
        "sweep race.py POST=5,6 --games 4 --target used.wakl=max --figure used.walk"
    )
    [note] = [note for note in found["notes"] if note.startswith("No game had")]
    assert '"wakl"' in note and "walk" in note


def test_values_that_cannot_be_ruled_out_are_named():
    found = [Estimate(value, value - 0.03, value + 0.03) for value in (0.3, 0.46, 0.51, 0.6)]
    assert Goal("share.p1", 0.5).closest(found) == (2, [1])
    assert Goal("ties", -float("inf")).closest(found) == (0, [])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("race.py POST", "NAME=VALUES"),
        ("race.py POST=9..5", "runs backwards; write 5..9"),
        ("race.py POST=5-9", "is not a range"),
        ("race.py POST=1..5:0", "more than 0"),
        ("race.py POST=5", "only one value"),
        ("race.py POST=5,5.0", "twice"),
        ("race.py POST=1..100000", "the most is 400"),
        ("race.py POST=1..30 HEAD_START=1..30", "900 versions"),
        ("race.py POST=1,2 post=3,4", "given twice"),
        ("race.py POST=1,2 --set POST=3", "given twice"),
        ("race.py PSOT=1..3", 'did you mean "POST"'),
        ("race.py POST=4,five,6", "POST=five"),
        ("race.py POST=4,5 --target fair", "a target is"),
        ("race.py POST=4,5 --target mvoes=3", 'did you mean "moves"'),
        ("race.py POST=4,5 --target ties=20", "like 50%"),
        ("race.py POST=4,5 --out plot.gif", ".png or .svg"),
        ("prize.grim turns_eahc=1..2", 'did you mean "turns_each"'),
        ("prize.grim turns_each=1,0,2", "its min is 1"),
        ("prize.grim turns_each=1..2:0.5", "turns_each=1.5"),
        ("prize.grim card[Gme].points=1..2", 'no card "card[Gme]"'),
        ("prize.grim bonus=1,2,3", "is a table"),
    ],
)
def test_bad_input_is_refused_before_any_game(kibitz, monkeypatch, line, message):
    Path("prize.grim").write_text(PRIZE)
    monkeypatch.delattr(running, "sweep")
    ran = kibitz(f"sweep {line}")
    assert ran.code == 2 and message in ran.err
