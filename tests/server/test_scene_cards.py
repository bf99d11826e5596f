"""How goods, abilities, trades, groups and sides are drawn and clicked."""

import json
import random
from pathlib import Path

import pytest

import kibitz
from kibitz.server.scene import kit, scene
from server.test_scene_moves import ask, clickable_moves, ids, labels
from support import after, random_states, shelf, written

TESTS = Path(__file__).parents[1]
EXAMPLES = sorted((TESTS.parent / "examples/games").glob("*/*.grim"))


def example(name, players=None, **numbers):
    path = next(path for path in EXAMPLES if path.stem == name)
    return kibitz.load(path, players=players, numbers=numbers)


def area(drawn, label):
    areas = [*(item for row in drawn["rows"] for item in row), *drawn["seats"][0]["areas"]]
    return next((each for each in areas if each.get("label") == label), None)


def press(state, label, *picks):
    [button] = [each for each in ask(state, *picks)["buttons"] if each["label"] == label]
    return (*picks, button["id"])


@pytest.mark.parametrize("name", [path.stem for path in EXAMPLES])
def test_clicks_make_every_legal_move_of_an_example(name):
    states = random_states(example(name, 3 if 3 in example(name).player_counts else None), 3, 150)
    states = [s for s in states if not (s.over or s.mid_move) and s.count_moves(60) <= 60]
    for state in random.Random(0).sample(states, 8):
        assert clickable_moves(state) == set(state.moves())


TOWN = """
goods:
  stock: {of: [wood, silk, salt, red_dye], per: player, letters: W K S D, start: 2 wood 1 salt}
components:
  card:
    abilities: ability
    active_in: town
    formulas: vp
    order: chosen
    kinds:
      Mill: {cost: 1W, vp: 2, ability: "after rest once a turn: gain(1 silk)"}
      Inn:
        cost: 1W 1S
        vp: 2 * town.count
        ability: "after rest first time each turn: gain(1 salt)"
      Shed: {cost: 1W, vp: 0, copies: 2}
containers:
  market: {type: row, ordered: true, start: card}
  town: {type: row, per: player}
actions:
  build: [choose: c from market, pay: c.cost, move: c to town]
  burn: [choose: c from market, move: c to box]
  flood: ["move(market[1], box)"]
  rest: {pass: true}
  done: {pass: true, ends_turn: true}
flow:
  - round:
      name: year
      times: 2
      steps: [turns: {actions: [build, burn, flood, rest, done], times: any, once: true}]
scoring: {score: {cards: sum(town.vp), silk: silk}}
"""


@pytest.fixture(scope="module")
def town():
    return written(TOWN).start(seed=0)


def test_goods_get_looks_from_their_names_or_else_unlike_ones(town):
    looks = kit(town.game)["goods"]
    assert (looks["wood"]["colour"], looks["wood"]["icon"]) == ("brown", "tree")
    assert (looks["red_dye"]["colour"], looks["silk"]["glyph"]) == ("red", "Si")
    assert len({look["colour"] for look in looks.values()}) == 4
    assert kit(example("spice_road"))["goods"]["saffron"]["icon"] == "star"


def test_a_holding_is_a_count_of_each_good(town):
    [stock] = scene(town.view(0))["seats"][1]["values"]
    counts = {entry["good"]: entry["value"] for entry in stock["entries"]}
    assert (stock["type"], counts) == ("goods", {"wood": 2, "silk": 0, "salt": 1, "red_dye": 0})


def test_a_card_has_pips_for_its_cost_and_no_code(town):
    faces = kit(town.game)["faces"]
    [cost] = faces["Inn"]["stats"]
    assert cost["value"] == "1 wood, 1 salt"
    assert cost["goods"] == [{"good": "wood", "count": 1}, {"good": "salt", "count": 1}]
    assert (faces["Mill"]["corner"], faces["Inn"]["corner"]) == ("2", "*")
    printed = json.dumps(faces["Inn"])
    assert "2 times" in printed and "gain 1 salt" in printed
    assert not any(code in printed for code in ("town.count", "1W", "gain("))


def test_columns_named_after_goods_are_one_cost():
    game = written("""
        goods: {stock: {of: [wood, stone], per: player}}
        components: {card: {kinds: {Hut: {wood: 2, stone: 1}}}}
        containers: {market: {type: row, start: card}}
        flow: [each_player: [pay: sum(market.cost) - 5 * goods]]
    """)
    assert [stat["value"] for stat in kit(game)["faces"]["Hut"]["stats"]] == ["2 wood, 1 stone"]


def test_an_ordered_row_is_drawn_in_its_order_and_its_twins_are_told_apart(town):
    [zone] = area(scene(town.view(0)), "Market")["zones"]
    shed = after(town, "burn Mill", "burn Inn")
    assert [piece["kind"] for piece in zone["pieces"]] == ["Mill", "Inn", "Shed", "Shed"]
    assert town.play("flood").view(0).events[-1]["happened"] == ["Mill from market to box"]
    last = ids(shed, "market", "Shed", "Shed")[1]
    moves = [button["move"] for button in ask(shed, last)["buttons"]]
    assert [move.partition("#")[0] for move in moves] == ["build Shed", "burn Shed"]


def test_a_card_that_is_too_dear_is_not_used_for_another_action_by_surprise(town):
    poor = after(town, "build Mill", "build Inn")
    asked = ask(poor, ids(poor, "market", "Shed", "Shed")[1])
    assert (asked["move"], labels(asked)) == (None, ["Burn Shed"])


def test_the_next_ability_is_clicked_and_the_notes_on_abilities_never_show(town):
    built = after(town, "build Mill", "build Inn")
    picks = press(built, "Rest")
    assert ask(built, *picks)["prompt"] == "Which ability goes next?"
    rested = built.play(ask(built, *picks, *ids(built, "town[p1]", "Inn"))["move"])
    assert rested.view(1).events[-1]["happened"] == ["p1 uses Inn, Mill"]
    assert town.game.schema.piece_states["used_this_turn"].internal
    assert "used_this_turn" not in str(rested.to_json())
    drawn = scene(rested.view(0))
    assert "marks" not in json.dumps(drawn)
    assert [value["label"] for value in drawn["seats"][0]["values"]] == ["Stock"]
    assert drawn["seats"][0]["parts"] == [
        {"label": "Cards", "value": 6},
        {"label": "Silk", "value": 1},
    ]


def test_rounds_are_counted_and_logged(town):
    state = after(town, "done", "done")
    assert state.view(None).events[-1]["happened"] == ["the year ends", "a new year begins"]
    [year] = scene(state.view(0))["values"]
    assert (year["label"], year["entries"][0]["value"]) == ("Year", 2)


def test_goods_are_clicked_in_any_order_where_they_lie():
    state = shelf("splendor").start(seed=1)
    picks = "good:bank:red", "good:bank:white", "good:bank:green"
    assert labels(ask(state, picks[0])) == ["Take two alike: red"]
    asked = ask(state, *picks)
    assert [button["move"] for button in asked["buttons"]] == ["take white green red"]
    assert [each["good"] for each in asked["basket"][0]["goods"]] == ["red", "white", "green"]


def test_the_wild_good_is_asked_about_on_ones_own_goods():
    state = written("""
        goods: {stock: {of: [wood, gold], per: player, wild: gold, start: 1 wood 1 gold}}
        actions: {build: [pay: 1 wood]}
        flow: [turns: {actions: build, once: true}]
    """).start(seed=0)
    picks = press(state, "Build")
    asked = ask(state, *picks)
    assert (list(asked["things"]), labels(asked)) == (["good:stock[p1]:wood"], ["No"])
    assert clickable_moves(state) == set(state.moves())


def test_a_column_of_goods_that_the_rules_add_up_is_added_up():
    states = random_states(shelf("splendor"), 1)
    state = next(s for s in states if s.to_json()["containers"]["built[p1]"]["count"] == 3)
    [bonus] = area(scene(state.view(1)), "Built")["zones"][0]["totals"]
    assert (bonus["label"], sum(each["count"] for each in bonus["goods"])) == ("Bonus", 3)


def test_an_offer_is_drawn_only_while_it_stands():
    state = example("spice_road").start(seed=1)
    offered = state.play("offer_trade saffron saffron, want mace")
    assert scene(offered.view(None))["offer"] == {
        "seat": "p1",
        "gives": [{"good": "saffron", "count": 2}],
        "wants": [{"good": "mace", "count": 1}],
    }
    for quiet in state, after(offered, "reply decline", "reply decline"):
        drawn = scene(quiet.view(0))
        assert (drawn["offer"], [value["label"] for value in drawn["values"]]) == (None, ["Round"])


def test_a_reaction_says_what_it_answers():
    asked = ask(after(example("coup", 3).start(seed=1), "tax", "decline"))
    assert (asked["prompt"], labels(asked)) == (
        "Do you want to challenge?",
        ["Challenge", "Decline"],
    )
    assert asked["cause"] == {"seat": "p1", "move": "tax", "number": 1}


def test_groups_are_drawn_apart_and_clicked_to_be_added_to():
    state = written("""
        components: {card: {each: {rank: 1..5}}}
        containers: {pool: {type: row, start: card}, melds: groups}
        actions:
          lay: [choose: 2 cards from pool, move: cards to melds]
          add: [choose: c from pool, choose: onto from melds, move: c to onto]
        flow: [turns: {actions: [lay, add], while: pool}]
    """).start(seed=0)
    assert area(scene(state.view(0)), "Melds") is None
    state = after(state, "lay card_1 card_2", "lay card_3 card_4")
    zones = area(scene(state.view(0)), "Melds")["zones"]
    assert [(zone["show"], zone["count"]) for zone in zones] == [("row", 2), ("row", 2)]
    picks = *ids(state, "pool", "card_5"), zones[1]["id"]
    assert ask(state, *picks)["move"] == "add card_5, onto melds[2]"


@pytest.mark.parametrize(("copies", "show"), [(4, "row"), (10, "piles")])
def test_a_long_row_of_twins_is_sorted_into_piles(copies, show):
    game = written(f"""
        components: {{card: {{kinds: [ash, birch], copies: {copies}}}}}
        containers: {{supply: {{type: row, start: card}}}}
        flow: [tie]
    """)
    assert area(scene(game.start(seed=0).view(0)), "Supply")["zones"][0]["show"] == show


def test_sides_are_named_and_several_players_are_clicked_in_any_order():
    game = kibitz.load(TESTS / "browser/caravan.grim")
    state = game.start(seed=0)
    assert [seat["team"] for seat in kit(game)["seats"][3:5]] == ["Side 4", "Side 1"]
    assert [entry["value"] for entry in scene(state.view(0))["values"][0]["entries"]] == [8] * 4
    assert ask(state, "seat:p16", "seat:p3")["buttons"][0]["move"] == "share p3 p16"


def test_several_cells_are_clicked_in_any_order():
    state = written("""
        components: {disc: {per: player}}
        containers: {board: {type: grid, columns: 3, rows: 1}}
        actions: {put: [choose: 1 to 2 spots from board, for c in spots: [place: disc at c]]}
        flow: [turns: {actions: put, limit: 1}]
    """).start(seed=0)
    assert ask(state, "cell:c1", "cell:a1")["buttons"][0]["move"] == "put a1 c1"
    assert clickable_moves(state, every_order=True) == set(state.moves())


def test_the_log_names_a_hidden_card_only_once_its_ability_has_shown_it():
    game = written("""
        components:
          card:
            abilities: ability
            active_in: hand
            kinds: {Luck: {ability: nothing}, Fate: {ability: nothing}, Dud: 2}
        containers: {deck: {type: draw_pile, start: card}, hand: hand}
        actions: {draw: [deal: 3 from deck to hand]}
        flow: [shuffle: deck, turns: {actions: draw, limit: 1}]
    """)
    state = game.start(seed=0).play("draw")
    assert state.view(1).events[-1]["happened"] == [
        "3 cards from deck to hand[p1]",
        *("hand[p1] shows Luck", "p1 uses Luck", "hand[p1] shows Fate", "p1 uses Fate"),
    ]
