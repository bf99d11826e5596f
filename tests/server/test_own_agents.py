import shutil

import pytest

import kibitz
from kibitz.engine.shelf import SHELF


@pytest.fixture
def agent(tmp_path):
    return shutil.copytree(SHELF / "kuhn_poker/agent", tmp_path / "runs/master")


def test_the_hosts_agent_is_a_bot_at_its_own_game_and_its_path_stays_private(start, agent):
    host = start("kuhn_poker", "tic_tac_toe", agents=[agent])
    offered = [host.http.get(f"/api/games/{game}") for game in ("kuhn_poker", "tic_tac_toe")]
    assert [each.json()["bots"][-1]["name"] for each in offered] == ["master 2", "master"]
    table = host.table("kuhn_poker", "master 2", "master 2")
    seen = host.join(table["observer"]).until(lambda table: table["status"] != "playing")
    record = host.http.get(f"/api/tables/{table['observer'].removeprefix('/t/')}/record").text
    assert seen["move_count"] > 1 and "bot:master 2" in record
    assert "runs" not in record + offered[0].text + str(seen)


@pytest.mark.filterwarnings("ignore:the agent in .* was trained under other rules")
def test_it_also_gives_the_win_chances(start, agent, tmp_path):
    rules = (SHELF / "kuhn_poker/kuhn_poker.grim").read_text("utf-8")
    (tmp_path / "kuhn_poker.grim").write_text(
        rules.replace("players: 2", "players: 2\n  move_cap: 9")
    )
    for agents in ([], [agent]):
        host = start(tmp_path / "kuhn_poker.grim", agents=agents)
        panels = host.join(host.table("kuhn_poker", None, None)["observer"]).panels_at(0)
        assert bool(panels["win_chances"]["series"]) == bool(agents)


def test_an_agent_that_cannot_be_offered_stops_the_server_with_the_reason(start, agent):
    with pytest.raises(kibitz.KibitzError, match="Kuhn poker, which is not on offer"):
        start("tic_tac_toe", agents=[agent])
    (agent / "weights.safetensors").write_bytes(b"")
    with pytest.raises(kibitz.KibitzError, match="weights"):
        start("kuhn_poker", agents=[agent])


def test_an_agent_that_is_deleted_while_serving_holds_up_no_table(start, agent):
    host = start("kuhn_poker", "tic_tac_toe", agents=[agent])
    shutil.rmtree(agent)
    for game in ("kuhn_poker", "tic_tac_toe"):
        assert host.http.get(f"/api/games/{game}").json()["bots"][-1]["name"] == "master"
