"""Holdings that only their owner sees, and sides that a hidden piece decides."""

from collections import Counter
from pathlib import Path

import pytest

import kibitz
from histories import compare
from kibitz.errors import KibitzError, RulesError
from support import after, check_failures, kinds, refusal, variables, written

GOODS = """
goods:
  stock: {of: [wood, ore], seen_by: owner, copies: 6, supply: bank}
  bank: {of: stock, start: 6 wood 6 ore}
variables: {said: 0}
actions:
  wait: {pass: true}
  steal: {pass: true, steps: [gain: random(p1.stock) from p1]}
  build: {when: stock >= 1 ore, steps: [said += 1]}
  spend: [choose: good from stock, pay: 1 good]
  levy: {pass: true, steps: [gain: 6 ore from p2]}
  swap: [trade: stock with others]
flow:
  - gain: 2 wood 1 ore to p1
  - turns: {actions: [wait, steal, build, spend, levy, swap], first: p2, limit: 6}
scoring: {score: wood}
"""


def stolen(good):
    game = written(GOODS, 3)
    states = (game.start(seed).play("steal") for seed in range(40))
    return next(state for state in states if kinds(state, "stock_cards[p2]") == [good])


def held(view, seat, samples=600):
    return Counter(" ".join(kinds(view.sample(n), f"stock_cards[{seat}]")) for n in range(samples))


def test_only_the_two_players_see_what_was_stolen():
    wood, ore = stolen("wood"), stolen("ore")
    assert wood.view(2).block == ore.view(2).block and wood.view(2).events == ore.view(2).events
    assert held(wood.view(0), "p2", 20) == held(wood.view(1), "p2", 20) == {"wood": 20}
    assert wood.view(2).scores[1] == 0 and wood.view(1).scores[1] == 1


def test_a_third_player_expects_each_good_by_its_share():
    assert 360 < held(stolen("ore").view(2), "p2")["wood"] < 440


@pytest.mark.parametrize(
    ("good", "moves", "left"),
    [
        ("ore", ["wait", "wait", "build"], "wood wood"),
        ("wood", ["wait", "wait", "spend wood"], "wood ore"),
        ("wood", ["levy"], "wood ore"),
        ("ore", ["levy"], "wood wood"),
        ("ore", ["wait", "wait", "swap ore, want wood"], "wood wood"),
    ],
)
def test_what_the_thief_does_next_tells_what_the_victim_has(good, moves, left):
    assert held(after(stolen(good), *moves).view(None), "p1", 30) == {left: 30}


def test_goods_come_from_the_supply_and_go_back():
    state = after(stolen("wood"), "wait", "wait", "spend wood")
    assert variables(state) == {**variables(state), "bank[wood]": 5, "bank[ore]": 5}


def test_hidden_goods_pass_the_general_checks():
    scenario = "scenarios: {rich: {given: {stock: 2 ore}, play: build, expect: ore == 2}}"
    assert not check_failures(written(GOODS + scenario, 3))


def test_how_many_is_public_and_which_is_not():
    counted = GOODS.replace("stock >= 1 ore", "p1.stock.count > 2").replace(
        "+= 1", "= p1.stock.count"
    )
    assert "build" in written(counted, 3).start(0).moves()
    assert "cannot depend on stock" in str(refusal(GOODS.replace("stock >=", "p1.stock >=")))
    for leak in ("said = wood", "said += wood", "let n = wood, said = n", "var n = ore, said = n"):
        assert "hidden pieces in stock" in str(refusal(GOODS.replace("said += 1", leak)))


def test_a_hidden_holding_says_how_many_there_are():
    assert '"copies: 19"' in str(refusal(GOODS.replace("copies: 6, ", "")))


def test_a_random_public_good_goes_by_its_share():
    game = written(GOODS.replace("seen_by: owner, copies: 6", "per: player"), 3)
    taken = sum(variables(game.start(n).play("steal"))["stock[p2, wood]"] for n in range(300))
    assert 175 < taken < 225


SIDES = """
components:
  character: {kinds: {seer: {side: good}, guard: {side: good}, spy: {side: evil, copies: 2}}}
containers: {cast: {type: draw_pile, start: character}, role: hand}
sides: {held_in: role}
variables: {points: {per: player, max: 9}}
actions:
  wait: {pass: true}
  claim: [win(me)]
  score: [points += 1]
flow:
  - shuffle: cast
  - deal: 1 from cast to role
  - TOLD
  - turns: {actions: [wait, claim, score], limit: 1}
scoring: {score: points}
"""


def sided(told="nothing"):
    return written(SIDES.replace("TOLD", told), 4)


@pytest.mark.parametrize(
    "told",
    [
        *("tell: evil to evil", "tell: evil to seer", "tell: p2.side to p1"),
        *("tell: p1.side == p2.side", "as p1: [tell: partners to me]", "as p2: [tell: rivals]"),
    ],
)
def test_samples_fit_what_was_told_of_sides(told):
    compare(sided(told), by_frequency=True, seeds=200)


@pytest.mark.parametrize(
    "told", ["partners", "players where spy in it.role or seer in it.role and it.side == evil"]
)
def test_what_is_told_of_ten_players_is_kept(told):
    text = SIDES.replace("side: good}, spy", "side: good, copies: 7}, spy")
    game = written(text.replace("TOLD", f"as p1: [tell: {told} to me]"), 10)

    def spies(state):
        return [n for n in range(1, 11) if kinds(state, f"role[p{n}]") == ["spy"]]

    state = game.start(1)
    assert all(spies(state.view(0).sample(seed)) == spies(state) for seed in range(20))
    assert any(spies(state.view(None).sample(seed)) != spies(state) for seed in range(20))


@pytest.mark.parametrize("move", ["claim", "score"])
def test_a_hidden_side_wins_together(move):
    game = sided()
    for seed in range(6):
        state = game.start(seed)
        is_spy = [kinds(state, f"role[p{n}]") == ["spy"] for n in range(1, 5)]
        assert state.play(move).returns == [1 if each == is_spy[0] else -1 for each in is_spy]


def test_partners_are_those_who_hold_the_same_side():
    game = sided("as p1: [for p in players: [if reveal(p in partners): p.points += 1]]")
    for state in map(game.start, range(6)):
        is_spy = [kinds(state, f"role[p{n}]") == ["spy"] for n in range(1, 5)]
        assert state.scores == [0, *(each == is_spy[0] for each in is_spy[1:])]


def test_one_failure_on_a_quest_may_be_either_players():
    game = kibitz.load(Path(__file__).parents[2] / "examples/games/avalon/avalon.grim")
    state = game.start(2)
    assert [kinds(state, f"role[p{n}]") for n in (1, 2)] == [["assassin"], ["servant"]]
    state = after(state, "members p4 p5", *["vote approve"] * 5, "play success", "play success")
    quest = "members p1 p2 p5", *["vote approve"] * 5, "play fail", "play success", "play success"
    view = after(state, *quest).view(1)
    evil = {
        tuple(kinds(each, f"role[p{n}]")[0] in ("assassin", "minion") for n in (1, 5))
        for each in map(view.sample, range(80))
    }
    assert evil == {(True, False), (False, True), (True, True)}


def test_a_move_cannot_rest_on_a_side_that_is_not_seen():
    leaky = SIDES.replace("TOLD", "nothing").replace(
        "{pass: true}", "{pass: true, when: p2 in evil}"
    )
    assert "cannot depend on role" in str(refusal(leaky, players=4))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [("held_in: role", "held_in: roles", '"role"'), ("side:", "team:", 'give each a "side"')],
)
def test_sides_need_a_container_and_a_property(old, new, said):
    assert said in str(refusal(SIDES.replace("TOLD", "nothing").replace(old, new), players=4))


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("[gain: 3 wood, gain: 2 wood]", "stock would go above its max, 4"),
        ("[gain: 3 wood, gain: 2 wood to p2]", '"stock" has only 4 of each good'),
    ],
)
def test_gaining_more_than_the_game_has_is_an_error(steps, message, fast):
    game = written(
        "goods: {stock: {of: [wood, ore], seen_by: owner, copies: 4}}\n"
        f"actions: {{grab: {steps}}}\nflow: [turns: {{actions: grab, once: true}}]",
        fast=fast,
    )
    with pytest.raises(RulesError, match=message):
        game.start().play("grab")


@pytest.mark.parametrize("fast", [True, False])
def test_an_action_is_offered_only_to_those_who_can_pay_for_it(fast):
    game = written(
        """
        goods: {stock: {of: [wood, ore, gold], per: player, start: 1 wood 1 gold, wild: gold}}
        actions:
          hut: [choose: size from 1..2, pay: 1 wood 1 ore]
          hall: [choose: size from 1..2, pay: 3 wood]
          shed: [choose: ore_used from 1..2, pay: ore_used ore]
        flow: [turns: {actions: [hut, hall, shed], once: true}]
        """,
        fast=fast,
    )
    assert game.start().moves() == ["hut 1", "hut 2", "shed 1"]
    with pytest.raises(KibitzError, match="is not enough to pay 3 wood"):
        game.start().play("hall 1")
