"""What users stored with any release opens whole. If one of these fails, write a migration."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

import kibitz
from kibitz import arena
from kibitz.arena import ladder
from kibitz.server import database
from kibitz.studio.gates import GATES
from released.store import HOSTED, RESUMABLE, opinion, standing
from server.conftest import hosting

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
SCHEMAS = Path(__file__).parent / "tables"


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def expected(request, tmp_path, monkeypatch):
    """It also puts a copy of the release's files in the working folder."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_bytes())


def test_there_is_a_release():
    assert RELEASES


def test_rules_keep_their_fingerprints_and_records_replay(expected, run):
    assert {n: kibitz.load(n).fingerprint for n in HOSTED} == expected["fingerprints"]
    for record, game in expected["records"].items():
        assert run("replay", record, "--game", game).out.startswith("OK"), record


def test_a_project_upgrades_and_passes_its_gates(expected, run, monkeypatch):
    """Its rulebook is made again, since a release may word it better."""
    monkeypatch.chdir("stones")
    gates = ",".join(name for name in GATES if name != "invariants")  # that one is only `check`
    for words in ("upgrade", "rulebook", "kb index", "replay playtests", f"gates --only {gates}"):
        done = run(*words.split())
        assert done.code == 0, done.out + done.err


def test_each_kind_of_agent_thinks_as_it_did_and_searches(expected, recwarn):
    for name, before in expected["agents"].items():
        now = opinion(Path("agents") / name, before["rules"])
        for key in ("win_chances", "policy"):
            assert now[key] == pytest.approx(before[key], abs=1e-4), name
        game = kibitz.load(before["rules"])
        state, seat = game.start(0), kibitz.seat(f"agent:agents/{name},sims=2", game)
        assert seat.choose(state.view(state.seat)).move in state.moves()
    assert not recwarn.list  # of other rules, if a fingerprint or a feature's name had moved


@pytest.mark.parametrize("name", RESUMABLE)
def test_a_run_resumes(name, expected, run):
    options = f"--out agents/{name} --resume --minutes 0.001 --no-rate --workers 1 --json"
    done = run("learn", expected["agents"][name]["rules"], *options.split())
    assert len(json.loads(done.out)["commands"]) == 2


def test_a_ladder_keeps_its_ratings(expected, monkeypatch):
    monkeypatch.setattr(ladder, "data_folder", Path)
    monkeypatch.setattr(ladder, "fitting", _NoFitting(ladder.fitting))
    rungs = arena.ladder.load(kibitz.load("lines.grim"), workers=1)
    assert {rung.name: rung.rating for rung in rungs} == expected["ladder"]


class _NoFitting:
    """Fitting is seeded, so a ladder that was made again would look the same."""

    def __init__(self, fitting):
        self.ANCHOR, self.current_and_new = fitting.ANCHOR, fitting.current_and_new


def stands_as_before(host, link, before):
    client = host.join(link, "moves=1")
    now = standing(client.table)
    now["view"] = {key: now["view"][key] for key in before["view"]}  # it may gain keys
    assert now == before
    return client


def schema_of(data):
    with contextlib.closing(sqlite3.connect(data / database.FILE)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_each_table_stands_where_it_stood_and_goes_on_under_todays_schema(expected):
    data, later = Path("tables"), {}
    with hosting(data, HOSTED) as host:
        for link, before in expected["tables"].items():
            client = stands_as_before(host, link, before)
            if request := client.table["request"]:
                client.move(min(request["moves"]))
                client.until(lambda table: table["request"] or not table["seats"][1]["bot"])
            later[link] = standing(client.table)
    assert later != expected["tables"] and schema_of(data) == database.VERSION
    with hosting(data, HOSTED) as host:
        for link, before in later.items():
            stands_as_before(host, link, before)


def test_todays_schema_has_a_sample():
    assert (SCHEMAS / str(database.VERSION)).is_dir(), "run `python tests/released/store.py tables`"


@pytest.mark.parametrize("sample", sorted(SCHEMAS.glob("*")), ids=lambda path: path.name)
def test_stored_tables_replay_to_their_hashes_and_keep_their_agent(sample, tmp_path):
    data = shutil.copytree(sample, tmp_path / "tables")
    with hosting(data, ["tic_tac_toe"]) as host:
        expected = json.loads((data / "expected.json").read_bytes())
        for link, before in expected.items():
            client = stands_as_before(host, link, before)
        assert [each["notice"] for each in host.http.get("/api/lobby").json()["tables"]] == [
            None
        ] * len(expected)
        end = client.play_on()
        assert (end["status"], end["seats"][1]["bot"], end["notice"]) == ("over", "own", None)
