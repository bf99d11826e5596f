"""Hidden goods, hidden sides and secret variables at the table, at the terminal and in words."""

from pathlib import Path

import pytest

import kibitz
from kibitz.seats import text_table
from kibitz.server.scene import kit, scene
from kibitz.text.rules_text import rules_text
from server.test_scene_moves import clickable_moves
from support import after, shelf, written

EXAMPLES = Path(__file__).parents[2] / "examples/games"
MARKET = """
goods:
  stock: {of: [wood, brick, ore], seen_by: owner, copies: 9}
variables:
  lair: {per: 1..2, max: 5, seen_by: owner}
actions:
  spend: [choose: 2 load from stock, pay: load]
  steal: [choose: victim from others, gain: random(victim.stock) from victim]
  hide: ["choose: n from 1 to 5, in secret", "lair[2] = n"]
flow:
  - each_player: [gain: 3 wood 1 brick]
  - turns: {actions: [spend, steal, hide], limit: 6}
"""


@pytest.fixture(scope="module")
def robbed():
    return after(written(MARKET, 3).start(1), "hide 4", "hide 1", "steal p2")


def test_ones_own_hidden_goods_are_amounts_that_are_clicked_to_pay(robbed):
    drawn = scene(robbed.view(0))
    own, rival, _ = drawn["seats"]
    amounts = {each["id"]: each["value"] for each in own["values"][0]["entries"]}
    assert amounts == {"good:stock[p1]:wood": 3, "good:stock[p1]:brick": 1, "good:stock[p1]:ore": 0}
    assert own["areas"] == [] and "good:stock[p1]:brick" in drawn["ask"]["things"]
    assert clickable_moves(robbed) == set(robbed.moves())
    [hand] = rival["areas"][0]["zones"]
    assert hand["count"] == 3 and not any(each["kind"] for each in hand["pieces"])
    assert [each["type"] for each in rival["values"]] == ["number"]


def test_a_hidden_goods_card_looks_like_the_good(robbed):
    face, good = (kit(robbed.game)[part]["wood"] for part in ("faces", "goods"))
    assert (face["colour"], face["icon"]) == (good["colour"], good["icon"]) == ("brown", "tree")


def test_the_terminal_has_ones_own_amounts_and_a_rivals_count(robbed):
    lines = [" ".join(line.split()) for line in text_table.draw(robbed.view(0))]
    assert lines[-2:] == ["stock 3 wood, 1 brick", "lair 1: 0; 2: 4"]
    assert any(line.startswith("stock cards 3 ") and "hidden" in line for line in lines)


def test_only_its_owner_hears_what_a_secret_was_set_to(robbed):
    own, rival = (robbed.view(seat).events[1]["happened"] for seat in (0, 1))
    assert (own, rival) == (["p1's lair set in secret: 2 is 4"], [])


def test_dice_that_are_shown_are_one_line_for_each_player():
    state = kibitz.load(EXAMPLES / "liars_dice/liars_dice.grim").start(1)
    values = state.to_json()["variables"]
    rolled = [", ".join(str(values[f"dice[p{p}, {n}]"]) for n in range(1, 6)) for p in (1, 2)]
    assert f"p1's dice set in secret: {rolled[0]}" in state.view(0).events[0]["happened"]
    happened = after(state, "bid 2 x 3", "doubt").view(None).events[-1]["happened"]
    assert happened[:2] == [f"p1's dice shown: {rolled[0]}", f"p2's dice shown: {rolled[1]}"]


def test_the_rules_explain_hidden_sides():
    text = " ".join(rules_text(kibitz.load(EXAMPLES / "avalon/avalon.grim")).split())
    assert "Each player is on the side of the piece in their role: good or evil." in text
    assert "Tell the evil players who is on the side evil." in text


def test_players_who_are_all_on_one_side_are_a_team():
    assert [seat["team"] for seat in kit(shelf("hanabi"))["seats"]] == ["Team", "Team"]
