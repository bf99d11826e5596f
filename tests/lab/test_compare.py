import csv
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from kibitz import load
from kibitz.lab.compare.changes import changes
from kibitz.lab.compare.paired import compare
from kibitz.lab.pool import LabPool
from kibitz.lab.sim import Trial

RULES = """
grim: 1
game: {name: Digging, players: 2}
numbers: {deep: 2}
components: {card: {table: cards.csv}}
containers: {vault: {type: row, start: card}}
variables: {gold: {per: player}}
actions:
  scrape: [gold += 1]
  dig: {text: Dig., steps: [gold += roll(deep)]}
flow:
  - turns: {actions: [scrape, dig], among: players where it.gold == 0}
scoring: {score: gold}
"""


def digging(folder, rules=RULES, cards="name,cost\nPick,1\nLamp,2\n"):
    folder.mkdir(exist_ok=True)
    (folder / "cards.csv").write_text(cards)
    (folder / "digging.grim").write_text(rules)
    return folder / "digging.grim"


def git(*words):
    who = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *who, *words], check=True, capture_output=True)


def test_changes_are_named_as_the_designer_names_them(tmp_path):
    edited = RULES.replace("deep: 2", "deep: 3").replace("gold += 1", "gold += 2")
    cards = "name,cost\nPick,4\nRope,3\n"
    old = load(digging(tmp_path / "a"))
    found = changes(old, load(digging(tmp_path / "b", edited, cards)))
    assert [line for change in found for line in change.lines()] == [
        "deep: 2 -> 3",
        "card[Pick].cost: 1 -> 4",
        "card[Lamp]: removed (cost 2, copies 1)",
        "action scrape: - gold += 1 -> - gold += 2",
        "card[Rope]: added (cost 3, copies 1)",
    ]
    reworded = RULES.replace("Dig.", "Dig deep.").replace("{deep: 2}", "\n  deep: 2  # two")
    assert changes(old, load(digging(tmp_path / "c", reworded))) == []


def test_the_intervals_of_a_change_cover_it_and_no_change_is_made_up(tmp_path):
    path = digging(tmp_path)
    old, new, covered, alarms = load(path), load(path, numbers={"deep": 4}), Counter(), 0
    truth = {"score.p1": 0.5, "ties": 28 / 64 - 10 / 16}
    with LabPool(1) as pool:
        for seed in range(150):
            trial = Trial.of([old, new], ["random"] * 2, games=128, seed=seed)
            shifts = compare(pool, old, new, trial).shifts
            covered.update(n for n in truth if not shifts[n].change.excludes(truth[n]))
            alarms += shifts["share.p1"].is_clear + shifts["branching"].is_clear
    assert all(0.9 < covered[name] / 150 < 0.995 for name in truth) and alarms <= 2


def test_a_figure_that_never_varies_changes_by_just_so_much(tmp_path):
    rules = RULES.replace("among: players where it.gold == 0", "limit: deep")
    old, new = (load(digging(tmp_path, rules), numbers={"deep": n}) for n in (2, 5))
    with LabPool(1) as pool:
        found = compare(pool, old, new, Trial.of([old, new], ["random"] * 2, games=50, seed=0))
    assert found.shifts["moves"].change.plain(signed=True) == "+3 (every time)"


def test_a_setting_alters_only_the_playtests_that_it_touches(kibitz):
    digging(Path("game"))
    Path("game/policies.py").write_text("def digger(view):\n    return 'dig'\n")
    for name in ("first", "digger"):
        seats = f"--seat p1=policy:{name} --seat p2=policy:{name}"
        kibitz(f"play game {seats} --seed 1 --out game/playtests/{name}.jsonl")
    Path("game/playtests/junk.jsonl").write_text("{}")
    found = kibitz.json("compare game --set deep=40 --games 500 --csv shifts.csv")
    assert found["rules"] == [{"what": "deep", "a": "2", "b": "40"}]
    effects = {Path(each["file"]).stem: each["effect"] for each in found["playtests"]}
    assert effects == {"digger": "altered", "first": "unaltered", "junk": "fits neither"}
    assert found["figures"]["score.p1"]["clear"]
    assert found["figures"]["action.dig"]["change"]["value"] == 0, "the deals should be paired"
    alone = kibitz.json("sim game --set deep=40 --games 500")
    assert found["figures"]["wins.p1"]["b"] == alone["figures"]["wins.p1"]
    assert kibitz.json(f"{found['command']} --workers 2") == found
    with open("shifts.csv", newline="") as stream:
        assert [row["figure"] for row in csv.DictReader(stream)] == list(found["figures"])


def test_a_revision_brings_its_own_files_and_is_never_an_option(kibitz):
    digging(Path("game"))
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    digging(Path("game"), cards="name,cost\nPick,1\nLamp,5\n")
    Path("race.py").write_text(Path("race.py").read_text().replace("rng.below(4)", "rng.below(5)"))
    found = kibitz.json("compare game/digging.grim@HEAD game --games 64")
    assert found["rules"] == [{"what": "card[Lamp].cost", "a": "2", "b": "5"}]
    assert "HEAD" not in found["command"] and kibitz.json(found["command"]) == found
    for sides in ("HEAD race.py", "HEAD:race.py", "HEAD --game race.py"):
        ran = kibitz(f"compare {sides} --games 5")
        assert "function apply:" in ran.out and "rng.below(5)" in ran.out
    for revision in ("--output=made", "HEAD; touch made", "^HEAD", ""):
        ran = kibitz(f"compare 'race.py@{revision}'")
        assert ran.code == 2 and "git has no revision" in ran.err and not Path("made").exists()
    assert "there is no new.grim in the revision" in kibitz("compare new.grim@HEAD").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("race.py", "nothing to compare"),
        ("race.py --set PSOT=3", 'did you mean "POST"'),
        ("race.py gone.grim", "no file gone.grim"),
        ("jaipr jaipur", 'did you mean "jaipur"'),
        ("race.py for_sale", "A is for 2 players and B for 3"),
    ],
)
def test_bad_input_is_refused(kibitz, line, message):
    ran = kibitz(f"compare {line}")
    assert ran.code == 2 and message in ran.err
