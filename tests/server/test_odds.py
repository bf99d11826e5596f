"""Odds before a roll."""

import itertools
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import kibitz
from kibitz.server import dice, odds
from kibitz.server.scene import scene
from support import written


@pytest.mark.parametrize(("count", "sides"), [(1, 6), (2, 6), (3, 4), (4, 7), (5, 1)])
def test_the_closed_forms_agree_with_counting(count, sides):
    falls, table = (
        list(itertools.product(range(1, sides + 1), repeat=count)),
        dice.table(count, sides),
    )
    totals = {row["total"]: Fraction(row["exact"]) * len(falls) for row in table["totals"]}
    assert totals == Counter(map(sum, falls))
    assert [row["face"] for row in table["hits"]] == list(range(2, sides + 1))
    for row in table["hits"]:
        for hits, chance in enumerate(row["at_least"], 1):
            ways = sum(sum(face >= row["face"] for face in fall) >= hits for fall in falls)
            assert Fraction(chance["exact"]) == Fraction(ways, len(falls))


def outcomes(found):
    return {each["text"]: each["exact"] for each in found["outcomes"]}


def test_a_player_sees_what_a_strike_may_do_whatever_the_seed(host):
    found = []
    for seed in (1, 2):
        position = "3c3/7/2o4/2P4/7/7/C6"
        table = host.table("skirmish", None, None, seed=seed, position=position)
        first, _ = host.seat_all(table)
        assert first.ask("odds", turn=first.turn, move="halt")["odds"] is None
        first.move("halt")
        found.append(first.ask("odds", turn=first.turn, move="C4xC5")["odds"])
    assert found[0] == found[1] and found[0]["move"] == "c4xc5"
    assert [(each["count"], each["sides"]) for each in found[0]["dice"]] == [(3, 6)]
    # Three dice that hit on a 5, since the Ogre stands in forest.
    chances = ["8/27", "4/9", "2/9", "1/27"]
    texts = ["nothing changes", *(f"Ogre on c5: wounds +{n}" for n in (1, 2, 3))]
    assert outcomes(found[0]) == dict(zip(texts, chances, strict=True))


@pytest.fixture(scope="module")
def view():
    rules = """
    components: {coin: {}}
    containers: {pot: {type: row, start: coin}, purse: {type: row, per: player}}
    variables: {total: {max: 999}}
    actions:
      duel: {steps: [let mine_ = roll(6), if mine_ > roll(4): [move: pot to purse]]}
      chain: {steps: [if roll(2) == 2: ["total += roll(3)"]]}
      dare: {steps: [if roll(6) == 6: win(me)]}
      heap: {steps: ["total += sum(roll(8, 6))"]}
      blend: {steps: ["total += roll(2) + random([1, 5])"]}
    flow:
      - turns: [duel, chain, dare, heap, blend]
    """
    return odds.with_loadable_dice(written(rules)).start(1).view(0)


def test_outcomes_follow_the_rules_through_unlike_and_dependent_dice(view):
    duel, chain = odds.of_move(view, "duel"), odds.of_move(view, "chain")
    assert [(each["count"], each["sides"]) for each in duel["dice"]] == [(1, 4), (1, 6)]
    assert outcomes(duel) == {
        "nothing changes": "5/12",
        "coin in pot goes to purse[p1]": "7/12",
    }
    assert [each["sides"] for each in chain["dice"]] == [2]
    assert outcomes(chain) == {
        "nothing changes": "1/2",
        **{f"total +{n}": "1/6" for n in (1, 2, 3)},
    }
    assert outcomes(odds.of_move(view, "dare")) == {"your turn ends": "5/6", "p1 wins": "1/6"}


@pytest.mark.parametrize(("move", "mean"), [("heap", 28), ("blend", 1.5)])
def test_outcomes_that_cannot_be_counted_are_left_out(view, move, mean):
    found = odds.of_move(view, move)
    assert (found["dice"][0]["mean"], found["outcomes"]) == (mean, None)


def test_a_die_that_opens_a_turn_is_that_players_and_no_part_of_the_move_before():
    game = written("""
        variables: {die: 0, gold: {per: player}}
        actions:
          walk: [gold += die]
          raid: ["if roll(6) > 4: gold += 9"]
        flow:
          - turns: {limit: 4, steps: [die = roll(3), act: [walk, raid]]}
    """)
    state = odds.with_loadable_dice(game).start(seed=0)
    assert odds.of_move(state.view(0), "walk") is None
    raid = odds.of_move(state.view(0), "raid")
    assert outcomes(raid) == {"nothing changes": "2/3", "gold +9": "1/3"}
    buttons = scene(state.view(0))["ask"]["buttons"]
    at_once = [scene(state.view(0), [each["id"]])["ask"]["move"] for each in buttons]
    assert at_once == ["walk", None]
    happened = state.play("raid").view(None).events[-1]["happened"]
    assert [line[:-2] for line in happened] == ["p1 rolled", "p2 rolled"]


def test_only_new_wounds_are_counted():
    state = odds.with_loadable_dice(
        written("""
        components: {ogre: {copies: 1, state: {wounds: {start: 2, max: 9}}}}
        containers: {cave: {type: row, start: ogre}}
        actions: {hit: [choose: c from cave, "if roll(6) > 4: c.wounds += 1"]}
        flow: [turns: {actions: hit, limit: 4}]
        """)
    ).start(seed=0)
    found = outcomes(odds.of_move(state.view(0), "hit ogre"))
    assert found == {"nothing changes": "2/3", "ogre in cave: wounds +1": "1/3"}


def test_the_chance_of_a_bust_is_the_one_that_counting_gives():
    game = odds.with_loadable_dice(
        kibitz.load(Path(__file__).parents[1] / "from_the_docs/cant_stop.grim")
    )
    state, runners = game.start(seed=1), []
    while len(runners) < 3 or "stop" not in state.moves():
        state = state.play(state.moves()[0])
        seen = state.to_json()["variables"]
        runners = [n for n in range(2, 13) if seen[f"runner[{n}]"]]
    safe = sum(
        any(a + b in runners for a, b in itertools.combinations(fall, 2))
        for fall in itertools.product(range(1, 7), repeat=4)
    )
    assert outcomes(odds.of_move(state.view(state.seat), "roll_again")) == {
        "you go on": str(Fraction(safe, 6**4)),
        "your turn ends, and \u201cRunner\u201d is lost": str(1 - Fraction(safe, 6**4)),
    }
