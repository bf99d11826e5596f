import os
import shutil

import pytest

import kibitz
from kibitz.agents.files import WEIGHTS, read_agent, save_agent
from kibitz.runtime.shelf import SHELF
from kibitz.seats.personalities import LEVELS, personalities
from server.stored import as_first_released
from support import shelf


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


def test_the_server_knows_the_names_of_the_usual_bots():
    assert tuple(each.name for each in personalities(shelf("kuhn_poker"))) == LEVELS


def retrain(folder):
    """Into an agent that finds every answer as good as any other."""
    description, weights = read_agent(folder)
    flat = {name: each * (name == "scale") for name, each in weights.items()}
    save_agent(folder, description, flat)


def thought_on_a_bet(host, table):
    """The bot's seat, and the shares that it gave its answers."""
    host.join(table["seats"][0]["link"]).move("bet")
    observer = host.join(table["observer"])
    (search,) = observer.panels_at(2)["search"]
    seat = observer.at(2)["seats"][1]
    assert seat["bot"] == search["bot"]
    return seat["name"], [each["share"] for each in search["considered"]]


@pytest.mark.parametrize("fate", ["not offered", "moved", "deleted", "retrained"])
def test_a_table_keeps_its_very_agent_across_a_restart(start, agent, fate):
    host = start("kuhn_poker", agents=[agent])
    before, waiting = (host.table("kuhn_poker", None, "master 2", seed=1) for _ in "ab")
    expected = thought_on_a_bet(host, before)
    assert expected[0] == "master 2" and expected[1] != [0.5, 0.5]
    if fate == "retrained":
        retrain(agent)
        new = host.table("kuhn_poker", None, "master 2", seed=1)
        assert thought_on_a_bet(host, new) == ("master 2", [0.5, 0.5])
    elif fate == "moved":
        agent.rename(agent.with_name("elsewhere"))
    elif fate == "deleted":
        shutil.rmtree(agent)
    host = start("kuhn_poker", agents=[agent] * (fate == "retrained"))
    assert thought_on_a_bet(host, waiting) == expected


def test_a_table_that_stored_only_its_agent_s_name_waits_for_it(start, agent, tmp_path):
    host = start("kuhn_poker", agents=[agent])
    before, waiting, later = (host.table("kuhn_poker", None, "master 2", seed=1) for _ in "abc")
    expected = thought_on_a_bet(host, before)
    start.stop()
    as_first_released(tmp_path / "data")
    player = start("kuhn_poker").join(waiting["seats"][0]["link"])
    player.move("bet")
    stuck = player.until(lambda table: table["notice"])
    assert "master 2 cannot move" in stuck["notice"] and "--agent" in stuck["notice"]
    assert (stuck["move_count"], stuck["waiting"]) == (1, [])

    host = start("kuhn_poker", agents=[agent])
    (search,) = host.join(waiting["observer"]).panels_at(2)["search"]
    assert (search["bot"], [each["share"] for each in search["considered"]]) == expected
    retrain(agent)
    os.utime(agent / WEIGHTS, (later["created"] + 60,) * 2)
    assert thought_on_a_bet(host, later)[0] == "newer master 2 for master 2"


def test_the_server_restarts_with_its_agent_while_the_rules_have_a_mistake(start, agent, tmp_path):
    rules = shutil.copy(SHELF / "kuhn_poker/kuhn_poker.grim", tmp_path / "kuhn_poker.grim")
    host, sound = start(rules, agents=[agent]), rules.read_text("utf-8")
    before, waiting = (host.table("kuhn_poker", None, "master 2", seed=1) for _ in "ab")
    expected = thought_on_a_bet(host, before)
    rules.write_text(sound.replace("flow:", "flwo:"), "utf-8")
    host = start(rules, agents=[agent])
    assert thought_on_a_bet(host, waiting) == expected
    rules.write_text(sound, "utf-8")
    assert host.order("kuhn_poker", None, "master 2").status_code == 201
