"""Each clause of each gate: a fresh project is broken so, and that gate alone goes red."""

# ruff: noqa: E501

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import kibitz
from editing import add, contents, edit
from kibitz.studio.design import Design
from kibitz.studio.gates import bare_numbers, determinism, mechanics_check, rulebook_check
from kibitz.studio.rulebook.book import Rulebook
from support import shelf

RULES, SITES, SHEET = "town.grim", "mechanics/sites.md", "mechanics/numbers.md"
RULING = "---\ntitle: A question\ndate: 2031-04-25\nabout: dig\n---\nYes.\n"
ENTRY = (
    "---\ntitle: Turtling\nkind: pitfall\nsummary: Both wait.\ndetector: stalling\n---\nWords.\n"
)
OWN_RULING, OWN_ENTRY, PAGE = "rulings/2031-04-25-a.md", "kb/turtling.md", "rulebook/notes.md"
SPDX = "# SPDX-License-Identifier"
REMAKE, INDEX = ("rulebook",), ("kb", "index")


def new(name, text, old="", instead=""):
    return name, None, text.replace(old, instead)


# The gate, what it says, the text on the line that it names, and the edits and commands.
IN_RULES = [
    ("attribution", "no licence rule", "x", new("art/map.svg", "x")),
    ("attribution", "no SPDX line", "licence", ("policies.py", SPDX, "# licence")),
    ("attribution", "no licence map", None, ("REUSE.toml", None, None)),
    ("attribution", "not valid TOML", "version 1", ("REUSE.toml", "version = 1", "version 1")),
    ("attribution", "needs a", "[[annotations]]", ("REUSE.toml", '"MIT"', '""')),
    ("invariants", "invariant does not hold", "stone < 1", (RULES, "my.worker.count == workers", "stone < 1")),
    ("invariants", "a full site is closed", "stone == 4", (RULES, "stone == 3", "stone == 4")),
    ("invariants", "round", "round += 1", (RULES, "{max: rounds}", "{max: rounds - 1}")),
    ("mechanics_check", "has no reason", "ore_yield", (RULES, ", why: Ore is worth about two stone.", "")),
    ("mechanics_check", "no rule uses", "spare", (RULES, "numbers:\n", "numbers:\n  spare: {value: 2, why: Later.}\n")),
    ("mechanics_check", 'no number "ore_yeild"', "ore_yeild", (SITES, "ore_yield,", "ore_yeild,")),
    ("mechanics_check", 'no number "ore"', "{ore}", (SITES, "{ore_yield}", "{ore}")),
    ("mechanics_check", 'no action "mine"', "mine", ("mechanics/core_loop.md", "tunnel,", "mine,")),
    ("rulebook_check", "have changed", None, (RULES, "value: 7,", "value: 8,")),
    ("rulebook_check", "have changed", None, new(PAGE, "More.")),
    ("rulebook_check", "edited by hand", None, ("rulebook/rulebook.md", "3 stone", "4 stone")),
    ("rulebook_check", "is missing", None, ("rulebook/cards.html", None, None)),
    ("rulebook_check", "4 is no number", "or 4", new(PAGE, "A.\n\nTake {stone_yield},\nor 4."), REMAKE),
    ("rulebook_check", "with 3 players", "is 1", new(PAGE, "{room} is 1."), REMAKE),
    ("rulebook_check", 'no number "stones"', "{stones}", new(PAGE, "Take {stones}.")),
    ("rulebook_check", 'never told of "ore_yield"', "ore_yield", (RULES, "{ore_yield} ore", "ore"), REMAKE),
    ("rulebook_check", 'action "build"', "build:", (RULES, "text: Send a worker to the yard, w", "# w"), REMAKE),
    ("lint", "2 is a bare number", "+= 2", (RULES, "statues += 1", "statues += 2 - 1")),
    ("lint", "no front matter", "Words", new("mechanics/trade.md", "Words.")),
    ("lint", 'needs "title:"', "---", (SITES, "title: Sites and workers\n", "")),
    ("lint", 'did you mean "kb_refs"', "kb_ref:", (SITES, "kb_refs:", "kb_ref:")),
    ("lint", "colon", "Sites: ", (SITES, "Sites and", "Sites: and")),
    ("lint", 'needs "date:"', "---", new(OWN_RULING, RULING, "date: 2031-04-25\n", "")),
    ("lint", "not a date", "date:", new(OWN_RULING, RULING, "04-25", "02-30")),
    ("lint", 'about "fish"', "fish", new(OWN_RULING, RULING, "dig", "fish")),
    ("lint", "no record", "gone", new(OWN_RULING, RULING, "dig", "dig\nplaytests: gone.jsonl:3")),
    ("lint", "no ruling", "rulings:", (SITES, "an-empty-camp", "gone")),
    ("lint", "no ruling", "# See", new(RULES, "# See rulings/2031-01-01-gone.md\n")),
    ("lint", "random is chance", "import random", new("policies.py", "import random\n")),
    ("lint", 'no command "kibitz chek"', "chek", ("AGENTS.md", "kibitz check", "kibitz chek")),
    ("lint", 'no command "kibitz kb find"', "kb find", ("AGENTS.md", "kb search", "kb find")),
    ("lint", "no option --stage", "--stage`", ("AGENTS.md", "--stages", "--stage")),
    ("lint", 'no "notes/"', "notes/", ("AGENTS.md", "`mechanics/`", "`notes/`")),
    ("lint", 'no "old/x.jsonl"', "old/", ("AGENTS.md", "replay playtests", "replay old/x.jsonl")),
    ("lint", "where decisions", "# Mine", ("AGENTS.md", None, None), new("AGENTS.md", "# Mine")),
    ("kb_lint", 'needs "summary:"', "---", new(OWN_ENTRY, ENTRY, "summary: Both wait.\n", ""), INDEX),
    ("kb_lint", "no detector", "stalls", new(OWN_ENTRY, ENTRY, "stalling", "stalls"), INDEX),
    ("kb_lint", 'no entry "workers"', "workers:", (SITES, "worker_placement:", "workers:")),
    ("kb_lint", 'no knob "space"', "space:", (SITES, "room:", "space:")),
    ("kb_lint", "out of date", None, new(OWN_ENTRY, ENTRY)),
]  # fmt: skip
IN_PYTHON = [
    ("invariants", "KeyError", "rock", ("game.py", 'me["stone"] += CAMP', 'me["rock"] += CAMP')),
    ("mechanics_check", "is 5 here, but 6", "ROUNDS", (SHEET, "`6`", "`5`")),
    ("mechanics_check", "has no row", "BUILDINGS", (SHEET, "| `BUILDINGS[Keep]`", "\nKeep")),
    ("mechanics_check", 'has no "SPARE"', "SPARE", new(SHEET, "| SPARE | 2 | Later. | |\n")),
    ("mechanics_check", "two rows", "Again", new(SHEET, "| ROUNDS | 6 | Again. | |\n")),
    ("mechanics_check", "has no reason", "ORE_YIELD", (SHEET, "Ore is worth about two stone.", "")),
    ("mechanics_check", "BUILDINGS[Keep]", "Keep", (SHEET, '"points": 12', '"points": 11')),
    ("mechanics_check", "no rule uses", "SPARE", new("config.py", "SPARE = 2\n"), new(SHEET, "| SPARE | 2 | Later. | |\n")),
    ("rulebook_check", 'action "dig"', "legal_actions", ("rulebook/actions.md", "`dig`", "Dig"), REMAKE),
    ("rulebook_check", "never told", "ORE_YIELD", ("rulebook/actions.md", "{ORE_YIELD}", "some"), REMAKE),
    ("lint", "3 is a bare number", "+= 3", ("game.py", '["statues"] += 1', '["statues"] += 3')),
    ("invariants", "KeyError", "rock", ("game.py", 'me["stone"] += CAMP', 'me["rock"] += CAMP'), ("game.py", "def all_actions", "def _all")),
    ("mechanics_check", '"ODDS" has no row', "ODDS", new("config.py", "from fractions import Fraction\nODDS = Fraction(1, 6)\n")),
    ("lint", "4 is a bare number", "bonus", new("config.py", "bonus = 4\n")),
    ("lint", "reads the clock", "time", new("game.py", "from time import monotonic\n")),
    ("lint", "through a set", "set(", new("game.py", "def _a(b):\n    return list(set(b))\n")),
]  # fmt: skip


def carry_out(run, steps):
    for step in steps:
        if step in (REMAKE, INDEX):
            assert run(*step).code == 0
        elif step[2] is None:
            Path(step[0]).unlink()
        elif step[1] is None:
            add(step[0], step[2])
        else:
            edit(*step)


def gates(run):
    done = run("gates", "--json")
    found = json.loads(done.out)["gates"]
    return done.code, {name: gate for name, gate in found.items() if gate["status"] != "green"}


@pytest.mark.parametrize("case", [*IN_RULES, *IN_PYTHON], ids=lambda case: f"{case[0]}-{case[1]}")
def test_a_break_turns_only_its_own_gate_red(enter, run, case):
    gate, said, on_the_line, *steps = case
    enter(python=case in IN_PYTHON)
    carry_out(run, steps)
    code, red = gates(run)
    assert (code, list(red)) == (1, [gate])
    failure = next(each for each in red[gate]["failures"] if said in each["message"])
    assert failure["fix"]
    if on_the_line:
        lines = Path(failure["file"]).read_text(encoding="utf-8").split("\n")
        assert on_the_line in lines[failure["line"] - 1]


@pytest.mark.parametrize(
    "steps",
    [
        [],
        [
            new(PAGE, "1. Take {stone_yield}, that is 3; see page {12} and `{x} 9`.\n\nAges 8 up."),
            REMAKE,
        ],
        [
            (RULES, "{ore_yield} ore", "ore"),
            (RULES, "two stone.", "two stone., internal: true"),
            (RULES, "text: Send a worker to the yard, w", "internal: true  # w"),
            (RULES, "statues += 1", "statues += 2 - 1  # fixed: one in all"),
            REMAKE,
        ],
        [
            new(OWN_RULING, RULING, "dig", "fish"),
            new("rulings/2031-05-01-b.md", RULING, "dig", "dig\nreplaces: 2031-04-25-a"),
        ],
        [new(OWN_ENTRY, ENTRY), INDEX, (SITES, "kb_refs:", "tags: [a]\nkb_refs:\n  turtling:")],
        [new("runs/x/agent.json", "{}"), new("LICENSE", "Mine.")],
    ],
)
def test_what_is_marked_or_mended_is_green(enter, run, steps):
    enter()
    carry_out(run, steps)
    assert gates(run) == (0, {})


@pytest.mark.parametrize("python", [False, True])
def test_a_project_saved_by_windows_is_green(enter, run, python):
    for path, data in contents(enter(python)).items():
        path.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert gates(run) == (0, {})
    assert "edited" not in run("upgrade").out


def test_git_says_what_is_tracked(enter, run):
    enter()
    subprocess.run(["git", "init", "-q"], check=True)
    add("art/.gitignore", "*\n")
    add("art/map.svg", "x")
    assert gates(run) == (0, {})
    subprocess.run(["git", "add", "-f", "art/map.svg"], check=True)
    assert list(gates(run)[1]) == ["attribution"]


def test_a_game_that_does_not_load_blocks_the_gates_that_need_it(enter, run):
    enter()
    edit(RULES, "send_to(pit)", "send_to(pitt)")
    done = run("gates")
    assert done.code == 2
    assert 'did you mean "pit"' in done.out
    assert [line.split()[0] for line in done.out.splitlines() if line[0] != " "] == [
        *("green", "RED", "blocked", "blocked", "blocked", "green")
    ]


@pytest.mark.parametrize("name", kibitz.games())
def test_every_shelf_game_is_fit_to_start_from(name):
    design = Design.of([shelf(name)])
    project, book = (
        SimpleNamespace(design=design, is_python=False, notes=[]),
        Rulebook(design, None),
    )
    assert [
        *book.problems,
        *bare_numbers.faults(design),
        *mechanics_check.faults(project),
        *rulebook_check._contradictions(book),
        *rulebook_check._omissions(project, book),
    ] == []


@pytest.mark.parametrize(
    ("code", "is_flagged"),
    [
        ("for x in {1, 2}: pass", True),
        ("a = set(b)\nc = a - {1}\nd = [x for x in c]", True),
        ("def f(a, b):\n    return max(a.keys() & b, key=len)", True),
        ("def f(a):\n    left = {x for x in a}\n    return left.pop()", True),
        ("A = frozenset('ab')\ndef f(rng):\n    return rng.choice([*A])", True),
        ("import numpy as np\nnp.random.rand()", True),
        ("from os import urandom", True),
        ("a = sorted(x for x in {1, 2})", False),
        ("a = set(b)\na = sorted(a)\nfor x in a: pass", False),
        ("a = {x for x in set(b)}\nc = len(a) + sum(x for x in a) + (1 in a)", False),
        ("import timeit_free, os\nos.getcwd()", False),
    ],
)
def test_what_differs_between_runs_is_found(tmp_path, code, is_flagged):
    (tmp_path / "game.py").write_text(code)
    assert bool(list(determinism.faults(tmp_path / "game.py"))) == is_flagged
