"""The commands `analyze` and `report`."""

import base64
import csv
import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest

from lab import flaws

QUICK = "--games 24 --bots mcts:8"
UNFAIR = "race.py --set HEAD_START=4 --games 30 --bots mcts:2"
NAMES = ["<script>alert(1)</script>", "=SUM(A1)", '"><img src=x onerror=alert(1)>', "$x^$ & y"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text.strip())

    def download(self, ending):
        link = next(a["href"] for _, a in self.tags if a.get("download", "").endswith(ending))
        return base64.b64decode(link.partition(",")[2])


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_analyze_prints_a_finding_whose_example_replays(kibitz):
    ran = kibitz(f"analyze {UNFAIR} --only seat_advantage,stalling --csv checks.csv")
    assert ran.code == 0 and "p2 is at an advantage" in ran.out
    shown = kibitz(re.search(r"Example: (.*)", ran.out)[1])
    assert shown.code == 0 and "Here p2 wins." in shown.out
    table = rows("checks.csv")
    assert {(row["detector"], row["status"]) for row in table} == {
        ("seat_advantage", "found"),
        ("stalling", "clear"),
    }
    assert all(row["bots"] and row["command"] in ran.out for row in table)


def test_the_printed_command_gives_the_same_analysis_on_two_workers(kibitz):
    shutil.copy(flaws.BAZAAR, ".")
    first = kibitz.json(f"analyze bazaar.grim {QUICK} --seed 5 --effort 0.2")
    assert len(first["detectors"]) == 11 and len(first["cards"]) == 5
    assert kibitz.json(f"{first['command']} --workers 2") == first
    assert not Path("analysis").exists()  # there was no finding to keep an example of


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("analyze race.py --only stallin", 'did you mean "stalling"'),
        ("analyze race.py --effort 0", "--effort should be above 0"),
        ("analyze race.py --effort nan", "--effort should be above 0"),
        ("analyze race.py --bots human", "for programs"),
        ("analyze race.py --bots mcts:1 --bots mcts:2", "takes one search"),
        ("analyze race.py --set PSOT=3", "POST"),
        ("analyze race.py --out race.py", "already exists"),
        ("analyze race.py --out a --csv a", "both name"),
        ("analyze race.py --out a --csv a/checks.csv", "--out writes"),
        ("report race.py --out race.py", "already exists"),
        ("report race.py --out a --csv a", "both name"),
        ("report race.py --learn 0", "above 0"),
        ("report race.py --learn 1", "all_actions"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(kibitz, line, cause):
    ran = kibitz(line)
    assert ran.code == 2 and cause in ran.err
    assert [path.name for path in Path().iterdir() if path.name != "__pycache__"] == ["race.py"]


def test_a_rule_that_fails_in_play_is_a_verdict(kibitz):
    ran = kibitz("analyze race.py --set POST=99")
    assert ran.code == 1 and "too far" in ran.err


def test_a_report_puts_findings_first_and_holds_their_records(kibitz):
    document = kibitz.json(f"report {UNFAIR} --no-ladder --effort 0.05")
    page = Page(document["report"])
    sections = [attributes["id"] for tag, attributes in page.tags if tag == "section"]
    assert sections[0] == "findings" and "p2 is at an advantage" in page.texts
    Path("example.jsonl").write_bytes(page.download("seat_advantage.jsonl"))
    assert kibitz("replay example.jsonl --game race.py").out.startswith("OK")
    assert Path("example.jsonl").read_text() == document["findings"][0]["example"]["jsonl"]
    assert page.texts.count(document["command"]) >= len(sections) - 1


def test_a_report_has_each_strength_and_the_ladder_and_needs_no_other_file(kibitz):
    document = kibitz.json(f"report quarry {QUICK} --effort 0.1 --csv cards.csv")
    assert document["bots"][:3] == ["random", "mcts:8", "policy:builder"]
    assert all(list(row["by_bot"]) == document["bots"] for row in document["balance"])
    assert document["ladder"][0]["spec"] == "random" and document["leads"]
    assert {row["bots"] for row in rows("cards.csv")} == set(document["bots"])
    page = Page("quarry-report.html")
    assert {"Keep", "mcts:16384", "half-time"} <= set(page.texts)
    links = [v for _, given in page.tags for k, v in given.items() if k.endswith(("href", "src"))]
    assert all(link.startswith(("#", "data:")) for link in links)


def test_names_stay_text(kibitz):
    Path("odd.grim").write_text(
        f"grim: 1\ngame: {{name: {json.dumps(NAMES[0])}, players: 2}}\n"
        "components: {card: {table: cards.csv}}\n"
        "containers: {shop: {type: row, start: card}, kept: {type: row, per: player}}\n"
        "actions: {take: [choose: it_ from shop, move: it_ to kept]}\n"
        "flow: [turns: {actions: [take], limit: 2}]\n"
        "scoring: {score: sum(kept.worth)}\n"
    )
    with open("cards.csv", "w", newline="") as stream:
        csv.writer(stream).writerows(
            [("name", "worth", "motto"), *((name, n, name[::-1]) for n, name in enumerate(NAMES))]
        )
    ran = kibitz(f"report odd.grim {QUICK} --no-ladder --effort 0.1 --out a.html --csv a.csv")
    assert ran.code == 0, ran.err
    page = Page("a.html")
    assert set(NAMES) <= set(page.texts)
    assert [tag for tag, _ in page.tags if tag in ("script", "img")] == ["script"]
    assert "'=SUM(A1)" in {row["card"] for row in rows("a.csv")}
    assert page.download(".csv").decode("utf-8-sig") == Path("a.csv").read_bytes().decode(
        "utf-8-sig"
    )


def test_learn_adds_a_trained_agent_that_later_commands_find(kibitz):
    shutil.copy(flaws.BAZAAR, ".")
    first = kibitz.json(
        "report bazaar.grim --games 8 --bots mcts:2 --effort 0.05 --no-ladder --learn 0.002"
    )
    assert first["bots"] == ["random", "mcts:2", "agent:runs/bazaar-1"]
    assert "--bots agent:runs/bazaar-1" in first["command"] and "--learn" not in first["command"]
    later = kibitz.json("analyze bazaar.grim --games 8 --bots mcts:2 --only stalling")
    assert later["bots"] == first["bots"]


def test_a_python_game_for_one_is_skipped_for_the_true_reason(kibitz, solo):
    only = "--only decisions_dont_matter,dominant_strategy"
    found = kibitz.json(f"analyze {solo} --games 4 --bots mcts:2 {only}")["detectors"]
    assert ["only a score" in each["summary"] for each in found.values()] == [True, True]


def test_unlisted_actions_are_not_said_to_be_one(kibitz):
    Path("closed.py").write_text(
        Path("race.py").read_text().replace("PERFECT_INFORMATION = True", "")
        + "\ndef legal_actions(state):\n    return ['walk', 'dash', 'leap']\n"
    )
    found = kibitz.json("analyze closed.py --games 4 --only dead_action_or_card")["detectors"]
    assert "does not list its actions" in found["dead_action_or_card"]["summary"]
