import errno
import json
import os
from pathlib import Path

import pytest

import kibitz
from editing import add, contents, edit
from kibitz.runtime.shelf import SHELF
from kibitz.studio.gates import attribution
from kibitz.studio.scaffold import init, owned

WORKFLOW = ".github/workflows/gates.yml"


@pytest.mark.parametrize("python", [False, True])
def test_a_new_project_works_wherever_it_is_put(enter, run, originals, python):
    root = enter(python)
    assert run("replay", "playtests").out.startswith("OK")
    assert run("match", "policy:stubborn", "random", "--games", 2, "--workers", 1).code == 0
    exec(
        (root / "tests/test_game.py").read_text() + "test_a_game_comes_to_an_end()",
        {"__file__": os.path.abspath("tests/x.py")},
    )
    assert not [path for path, data in contents(root).items() if bytes(originals(python)) in data]


def test_a_project_that_does_not_fit_on_the_disk_leaves_nothing_in_the_way(run, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("kibitz.studio.scaffold._record_a_game", full)
    with pytest.raises(OSError, match="No space"):
        init(Path("cramped"))
    assert list(Path("cramped").iterdir()) == []


def test_from_a_shelf_game(run):
    assert run("init", "My Game!", "--from", "tic_tac_toe", "--licence", "CC0-1.0").code == 0
    assert kibitz.load("My Game!").title == "Tic-tac-toe"
    assert "CC0-1.0" in Path("My Game!/policies.py").read_text()
    done = run("gates", "My Game!", "--stages")
    assert done.code == 0
    assert "NEXT     1. pitch" in done.out


def test_the_game_may_be_left_out(enter, run, monkeypatch):
    monkeypatch.chdir(enter() / "mechanics")
    quickly = ("--games", 4, "--workers", 1, "--json")
    for words in (
        ("rules", "--json"),
        ("sim", *quickly),
        ("match", "random", "policy:first", *quickly),
        ("compare", "--set", "rounds=5", *quickly),
        ("play", "--seat", "p1=random", "--seat", "p2=random", "--json"),
    ):
        assert json.loads(run(*words).out)["game"] == "town", words
    assert "p2: tunnel" in run("check", "--trace", "dig; tunnel").out
    assert (
        json.loads(run("match", "tic_tac_toe", "random", "random", *quickly).out)["game"] != "town"
    )
    assert 'no game "jaipru"' in run("sim", "jaipru").err


def test_adopting_keeps_every_file_and_finds_the_game(run):
    add("repo/rules/mine.grim", (SHELF / "tic_tac_toe/tic_tac_toe.grim").read_text())
    for name in ("README.md", "AGENTS.md", "art/x.svg", "rulebook/rulebook.html"):
        add(f"repo/{name}", "Mine.")
    before = contents("repo")
    assert "--adopt" in run("init", "repo").err
    assert contents("repo") == before
    assert "Kept yours: README.md, rulebook/rulebook.html" in run("init", "repo", "--adopt").out
    assert before.items() < contents("repo").items()
    rules = attribution._rules(Path("repo/REUSE.toml"))
    assert [name for glob, name in rules if glob.fullmatch("art/x.svg")] == [
        "LicenseRef-Not-Yet-Stated"
    ]
    assert kibitz.load("repo").name == "mine"
    Path("repo/rulebook/rulebook.html").unlink()
    assert run("rulebook", "repo").code == run("gates", "repo").code == 0
    assert "AGENTS.kibitz.md" in run("upgrade", "repo").out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["init", "new", "--from", "jaipru"], 'did you mean "jaipur"'),
        (["init", "new", "--from", "go", "--python"], "does not go with"),
        (["init", "new", "--licence", "MIT\nx"], "SPDX name"),
        (["init", "new", "--licence", "CC BY 4.0"], "SPDX name"),
        (["rules", "moved"], "change that line"),
        (["rules", "curly"], "curly quotes"),
        (["rules", "curly/x.grim"], "curly quotes"),
        (["init", "broken/x.grim"], "is a file"),
        (["init", "broken", "--adopt"], "x.grim:1"),
        (["init", "later"], "already a project"),
        (["gates", "later"], "newer Kibitz"),
        (["gates", "nowhere"], "no folder"),
        *(
            ([*words], "not in a Kibitz project")
            for words in (["gates"], ["upgrade"], ["kb", "index"])
        ),
    ],
)
def test_bad_input_is_named_and_changes_nothing(run, words, said):
    add("broken/x.grim", "grim: 2")
    add("moved/kibitz.toml", 'version = 1\ngame = "old.grim"')
    add("curly/kibitz.toml", "game = \u201cx.grim\u201d")
    add("curly/x.grim", "game: {name: \u201cA, B\u201d}")
    add("later/kibitz.toml", "version = 2")
    before, done = contents("."), run(*words)
    assert (done.code, contents(".")) == (2, before)
    assert said in done.err


def test_upgrade_refreshes_what_is_untouched_and_loses_nothing(enter, run, monkeypatch):
    root, today = enter(), owned.current
    later = lambda project: {n: f"{t}# Later.\n" for n, t in today(project).items()}  # noqa: E731
    monkeypatch.setattr(owned, "current", later)
    edit("AGENTS.md", "# Working", "# Our way of working")
    (root / ".kibitz/language.md").unlink()
    before = contents(root)

    def upgrade(*words):
        return {
            each["file"]: each for each in json.loads(run("upgrade", "--json", *words).out)["files"]
        }

    planned = upgrade("--dry-run")
    assert contents(root) == before
    assert upgrade() == planned
    statuses = [planned[name]["status"] for name in ("AGENTS.md", WORKFLOW, ".kibitz/language.md")]
    assert statuses == ["edited", "refreshed", "added"]
    changed = {path.as_posix() for path, data in before.items() if path.read_bytes() != data}
    assert changed == {WORKFLOW, ".kibitz/.gitignore", owned.RECORD}

    offer = Path(planned["AGENTS.md"]["offer"])
    add(offer, "Half merged.")
    assert upgrade()["AGENTS.md"]["status"] == "edited"
    assert offer.read_text().endswith("# Later.\nHalf merged.")

    (root / WORKFLOW).unlink()
    add("kibitz.toml", f'leave = ["{WORKFLOW}"]\n')
    assert WORKFLOW not in upgrade()


def test_upgrade_does_not_write_through_a_link(enter, run, tmp_path):
    guide = enter() / "AGENTS.md"
    guide.unlink()
    guide.symlink_to(tmp_path / "elsewhere.md")
    assert "edited     AGENTS.md" in run("upgrade").out
    assert guide.is_symlink()
    assert not (tmp_path / "elsewhere.md").exists()
