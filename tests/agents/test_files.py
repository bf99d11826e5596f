import json
import subprocess
import sys

import numpy as np
import pytest

import kibitz
from kibitz.agents.agent import ChangedRulesWarning, load_agent
from kibitz.agents.files import DESCRIPTION, WEIGHTS, read_agent, save_agent

PICK = """
grim: 1
game: {name: Pick, players: 2..3}
numbers:
  turns_each: {value: 2, why: Short.}
components:
  card:
    kinds:
      ant: {copies: 2, worth: 1}
      bee: {copies: 2, worth: 2}
      cat: {copies: 2, worth: 3}
containers:
  pool: {type: row, start: card}
  kept: {type: row, per: player}
actions:
  take:
    steps:
      - choose: taken from pool
      - move: taken to kept
flow:
  - turns: {actions: [take], limit: turns_each * 2}
scoring: {score: sum(kept.worth)}
"""


@pytest.fixture
def pick(tmp_path):
    def load(text=PICK, name="pick", **options):
        (tmp_path / f"{name}.grim").write_text(text)
        return kibitz.load(tmp_path / f"{name}.grim", **options)

    return load


def test_an_agent_plays_in_a_fresh_process_without_pytorch(agent_for):
    game = kibitz.load("tic_tac_toe")
    spec = f"agent:{agent_for(game)}"
    script = (
        "import sys, kibitz; game = kibitz.load('tic_tac_toe');"
        "seat = kibitz.seat(sys.argv[1], game, 3);"
        "print(*(each.move for each in seat.choose_many([game.start(0).view(0)] * 9)));"
        "assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script, spec], capture_output=True, check=True)
    here = kibitz.seat(spec, game, 3).choose_many([game.start(0).view(0)] * 9)
    assert done.stdout.decode().split() == [each.move for each in here]


def test_an_agent_survives_a_new_card(pick, agent_for):
    def by_name(game):
        state = game.start(0).play("take bee")
        agent = load_agent(folder, game)
        logits, values = agent.evaluate([state.block], [1])
        return dict(zip(game.answer_names, logits[0], strict=True)), values

    old = pick()
    folder = agent_for(old)
    logits, values = by_name(old)
    # It comes first, so every old name moves; it lies aside, so no old feature changes.
    text = PICK.replace("      ant:", "      elk: {copies: 1, worth: 4}\n      ant:")
    text = text.replace("start: card", 'start: "2 * ant, 2 * bee, 2 * cat"')
    text = text.replace("actions:", "  aside: {type: row, start: elk}\nactions:", 1)
    new = pick(text.replace("flow:", "flow:\n  - if false: move(aside, pool)"))
    with pytest.warns(ChangedRulesWarning, match="never seen 1 of the answers"):
        new_logits, new_values = by_name(new)
    assert new.answer_names.index("take:ant") != old.answer_names.index("take:ant")
    assert new_logits == pytest.approx(
        {**logits, "take:elk": np.mean([*logits.values()])}, abs=1e-5
    )
    assert new_values == pytest.approx(values, abs=1e-5)


def test_an_agent_survives_a_lost_card_and_a_renamed_file(pick, agent_for):
    folder = agent_for(pick())
    game = pick(PICK.replace("      ant: {copies: 2, worth: 1}\n", ""), "draft2")
    with pytest.warns(ChangedRulesWarning):
        seat = kibitz.seat(f"agent:{folder}", game)
    assert set(seat.evaluate(game.start(0).view(0)).policy) == {"take bee", "take cat"}


def test_changed_numbers_are_named_in_a_warning(pick, agent_for):
    folder = agent_for(pick())
    with pytest.warns(ChangedRulesWarning, match="turns_each was 2 and is now 1"):
        load_agent(folder, pick(numbers={"turns_each": 1}))


def test_an_agent_for_another_game_is_refused(pick, agent_for):
    folder = agent_for(pick())
    with pytest.raises(kibitz.KibitzError, match="plays pick, not tic_tac_toe"):
        load_agent(folder, kibitz.load("tic_tac_toe"))
    namesake = kibitz.load("tic_tac_toe").source.path.read_text()
    with pytest.raises(kibitz.KibitzError, match="too unlike"):
        load_agent(folder, pick(namesake))


def edited(**changes):
    return lambda content: json.dumps({**json.loads(content), **changes}).encode()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        (WEIGHTS, lambda content: content[:-9], "damaged"),
        (WEIGHTS, lambda content: b"", "damaged"),
        (WEIGHTS, lambda content: content[:-1] + bytes([content[-1] ^ 1]), "checksum"),
        (WEIGHTS, lambda content: content.replace(b"F32", b"I32"), "checksum"),
        (WEIGHTS, None, "cannot read"),
        (DESCRIPTION, None, "holds no agent.json"),
        (DESCRIPTION, lambda content: content[:50], "not JSON"),
        (DESCRIPTION, lambda content: b"\xff\x00\xfe", "not JSON"),
        (DESCRIPTION, lambda content: b"[]", "which format"),
        (DESCRIPTION, edited(format=3), "in format 3"),
        (DESCRIPTION, edited(fingerprints={"many": "0"}), "by player count"),
        (DESCRIPTION, edited(players="two"), '"players" is missing or of the wrong type'),
        (DESCRIPTION, edited(features=[1]), '"features"'),
        (DESCRIPTION, edited(hidden=[17]), "does not belong"),
        (DESCRIPTION, lambda content: content.replace(b"mark:a1", b"mark:z9"), "does not belong"),
        (DESCRIPTION, edited(network="transformer"), "cannot run"),
        (DESCRIPTION, edited(encoder="pixels"), 'no encoder "pixels"'),
    ],
)
def test_a_damaged_agent_is_refused_in_plain_words(agent_for, name, damage, message):
    game = kibitz.load("tic_tac_toe")
    path = agent_for(game) / name
    if damage:
        path.write_bytes(damage(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(kibitz.KibitzError, match=message):
        load_agent(path.parent, game)


def test_weights_that_are_not_numbers_are_refused(agent_for):
    folder = agent_for(kibitz.load("tic_tac_toe"))
    description, weights = read_agent(folder)
    save_agent(folder, description, {**weights, "mean": weights["mean"] * np.nan})
    with pytest.raises(kibitz.KibitzError, match="not finite"):
        read_agent(folder)


def test_the_shelf_agent_is_the_one_beside_the_rules_for_that_table(pick, agent_for):
    with pytest.raises(kibitz.KibitzError, match="pick ships with no agent"):
        kibitz.seat("agent:shelf", pick())
    agent_for(pick())
    with pytest.warns(UserWarning, match="with 2 players, not 3"):
        kibitz.seat("agent:shelf", pick(players=3))
    agent_for(pick(players=3), "agent-3")
    for players in (2, 3):
        assert (
            kibitz.seat("agent:shelf", pick(players=players)).agent.description.players == players
        )
