import json
from pathlib import Path

import pytest

from editing import add, edit
from kibitz.lab import detectors
from kibitz.studio import kb
from kibitz.studio.kb import schema
from kibitz.studio.project import Project
from kibitz.studio.transcribe import drafting

BASE = kb.KnowledgeBase(None)


def test_the_shipped_entries_fit_the_schema_and_cover_every_detector():
    assert len(BASE.entries) >= 20
    problems = [each for entry in BASE.listed() for each in schema.form_problems(entry, BASE)]
    assert [str(each) for each in problems] == []
    assert {entry.text("detector") for entry in BASE.listed("pitfall")} == set(detectors.names())


@pytest.mark.parametrize("entry", BASE.listed("mechanic"), ids=lambda entry: entry.name)
def test_each_fragment_can_be_played(entry, monkeypatch):
    monkeypatch.setattr("kibitz.studio.design.at_every_count", lambda game: [game])
    assert drafting.checked(kb.fragment(entry).value, "x.grim", None).errors == ""


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Auctions", "open_auction"),
        ("going first", "pay_for_going_first"),
        ("drafting", "card_drafting"),
    ],
)
def test_search(run, query, first):
    assert run("kb", "search", query).out.split()[0] == first


def test_list_and_show(run):
    assert "No entry" in run("kb", "search", "zebra(").out
    listed = json.loads(run("kb", "list", "--kind", "pitfalls", "--json").out)["entries"]
    assert {entry["kind"] for entry in listed} == {"pitfall"}
    assert "Knob purse:" in run("kb", "show", "open-auction").out
    assert 'did you mean "stalling"' in run("kb", "show", "staling").err
    assert run("kb", "show", "push_your_luck", "--out", "dice.grim").code == 0
    assert run("rules", "dice.grim").out.startswith("One more")
    assert "already exists" in run("kb", "show", "sealed_bids", "--out", "dice.grim").err


def test_a_project_adds_entries_and_chooses_the_detectors(enter, run):
    enter()
    mechanic = (Path(kb.__file__).parent / "entries/push_your_luck.md").read_text()
    add("kb/dares.md", mechanic.replace("luck_swamps_skill", "stalling"))
    add("kb/INDEX.md", "My own words.\n")
    assert run("kb", "index").code == 0
    assert "dares" in (index := Path("kb/INDEX.md").read_text())
    assert index.endswith("My own words.\n")
    edit("kb/INDEX.md", "<!-- kibitz kb index: end -->", "")
    assert run("kb", "index").code == run("kb", "index").code == 0
    assert "My own words." in Path("kb/INDEX.md").read_text()
    assert "dares" in run("kb", "search", "bank").out

    usual = set(kb.KnowledgeBase(Project.around()).detectors_cited())
    edit("mechanics/sites.md", "kb_refs:", "kb_refs:\n  dares:\n  kingmaking:")
    assert set(kb.KnowledgeBase(Project.around()).detectors_cited()) - usual == {
        "stalling",
        "kingmaking",
    }

    edit("kb/dares.md", "roll(sides)", "roll(side)")
    (failure,) = json.loads(run("gates", "--only", "kb_lint", "--json").out)["gates"]["kb_lint"][
        "failures"
    ]
    assert "roll(side)" in Path(failure["file"]).read_text().split("\n")[failure["line"] - 1]
