"""Goods and bundles, each with the value that the language's docs call for."""

import pytest

import kibitz
from support import after, check_failures, refusal, variables, written

TABLE = """
goods:
  stock: {of: [wood, stone, gold], per: player, letters: W S G, start: 2 wood 1 stone, wild: gold,
          supply: bank}
  bank: {of: stock, start: 4 wood 3 stone 2 gold}
components:
  card:
    kinds:
      hut: {cost: 2W, bonus: wood}
      wall: {cost: "1 wood, 2 stone", bonus: stone}
      yard: {cost: free, bonus: wood}
containers:
  market: {type: row, start: card}
  town: {type: row, per: player}
variables:
  total: 0
flow: [turns: {actions: go, limit: 4}]
actions:
  go:
"""


def game(*steps, table=TABLE):
    return written(table + "".join(f"    - {step}\n" for step in steps))


def holding(state, name):
    """As wood, stone and gold."""
    found = variables(state)
    index = f"{name[:-1]}, " if "[" in name else f"{name}["
    return tuple(found[f"{index}{good}]"] for good in ("wood", "stone", "gold"))


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("wood", 2),
        ("opponent.stone", 1),
        ("stock.count", 3),
        ("stock[stone] + bank.gold", 3),
        ("sum(bank)", 9),
        ("max(bank)", 4),
        ("(stock + 2 gold).count", 5),
        ("(stock - 5 wood).count", 1),
        ("(3 * stock).wood", 6),
        ("(bank / 2).count", 4),
        ("bank >= stock", 1),
        ("stock >= 1 gold", 0),
        ("stock == 1 stone 2 wood", 1),
        ("gold in stock", 0),
        ("count(g for g in stock)", 2),
        ("sum(market.cost).wood", 3),
        ("sum(market.bonus).wood", 2),
        ("sum(c.cost[c.bonus] for c in market)", 4),
        ("count(market where affords(it.cost))", 2),
        ("count(market where it.cost)", 2),
        ("count(goods)", 3),
        ("(2 * [wood, gold] + 3 * goods).gold", 5),
        ("((wood + 1) stone).stone", 3),
    ],
)
def test_bundles_in_expressions(expression, value):
    state = game(f"total = 100 + ({expression})").start(0).play("go")
    assert variables(state)["total"] == 100 + value


def test_gain_takes_what_the_supply_has():
    state = game("gain: 9 wood 1 gold").start(0).play("go")
    assert (holding(state, "stock[p1]"), holding(state, "bank")) == ((6, 1, 1), (0, 3, 1))


def test_gain_from_a_player_takes_what_they_have():
    state = game("gain: 3 stone from opponent").start(0).play("go")
    assert (holding(state, "stock[p1]"), holding(state, "stock[p2]")) == ((2, 2, 0), (2, 0, 0))


def test_what_is_gained_past_the_most_stays_in_the_supply():
    state = game("gain: 4 wood", table=TABLE.replace("wild: gold", "max: 3")).start(0).play("go")
    assert (holding(state, "stock[p1]"), holding(state, "bank")) == ((3, 1, 0), (3, 3, 2))


def test_setting_a_holding_leaves_the_supply_alone():
    state = game("stock += 2 gold", "wood -= 1", "others.stock = none").start(0).play("go")
    assert [holding(state, name) for name in ("stock[p1]", "stock[p2]", "bank")] == [
        (1, 1, 2),
        (0, 0, 0),
        (4, 3, 2),
    ]


BUILD = ("choose: plan from market", "pay: plan.cost", "move: plan to town")


def with_gold(count):
    return game(*BUILD, table=TABLE.replace("2 wood 1 stone", f"2 wood 1 stone {count} gold"))


def test_only_what_can_be_paid_is_offered():
    state = with_gold(0).start(0)
    assert state.moves() == ["go hut", "go yard"]
    state = state.play("go hut")
    assert (holding(state, "stock[p1]"), holding(state, "bank")) == ((0, 1, 0), (6, 3, 2))


def test_the_wild_good_is_asked_about_only_where_there_is_a_choice():
    state = with_gold(1).start(0)
    assert state.moves() == ["go hut, wild for wood", "go hut, wild for none", "go wall", "go yard"]
    assert holding(state.play("go wall"), "stock[p1]") == (1, 0, 0)
    assert holding(state.play("go hut, wild for wood"), "stock[p1]") == (1, 1, 0)
    assert holding(state.play("go hut, wild for none"), "stock[p1]") == (0, 1, 1)


@pytest.mark.parametrize(
    ("choice", "moves"),
    [
        ("got from stock", ["wood", "stone"]),
        ("2 got from stock", ["wood wood", "wood stone"]),
        ("2 different got from bank", ["wood stone", "wood gold", "stone gold"]),
        ("2 alike got from bank where bank[it] >= 3", ["wood wood", "stone stone"]),
        ("up to 1 got from stock", ["wood", "stone", "none"]),
        ("2 got from goods where it != wood", ["stone stone", "stone gold", "gold gold"]),
        ("5 got from stock, if possible", ["wood wood stone"]),
    ],
)
def test_choosing_goods(choice, moves):
    state = game(f"choose: {choice}", "total += 1 + count(got)").start(0)
    assert sorted(state.moves()) == sorted(f"go {move}" for move in moves)


def test_goods_can_be_named_in_any_order():
    state = game("choose: 2 different got from bank", "gain: got").start(0)
    assert holding(state.play("go gold wood"), "stock[p1]") == (3, 1, 1)


SHEET = """
grim: 1
game: {name: Sheet, players: 1}
goods: {stock: {of: [wood, stone], per: player, letters: W S, start: 9 wood 9 stone}}
components: {card: {table: cards.csv}}
containers: {market: {type: row, start: card}}
flow: [each_player: [pay: sum(market.cost)]]
"""


def from_sheet(folder, rows):
    (folder / "cards.csv").write_text(rows)
    (folder / "sheet.grim").write_text(SHEET)
    return kibitz.load(folder / "sheet.grim")


@pytest.mark.parametrize(
    "rows",
    [
        "Name,Cost\nHut,2W 1S\nWall,WSS\nYard,-\n",
        'Name,Cost\nHut,"2 wood, 1 stone"\nWall,Stone x2 + wood\nYard,free\n',
        "Name,Cost\nHut,2 Woods and 1 Stone\nWall,1W2S\nYard,\n",
        "Name,Wood,Stone\nHut,2,1\nWall,1,2\nYard,,0\n",
        "Name,Wood cost,Cost stone\nHut,2,1\nWall,1,2\nYard,-,\n",
    ],
)
def test_a_cost_reads_the_same_however_it_is_written(tmp_path, rows):
    found = variables(from_sheet(tmp_path, rows).start(0))
    assert (found["stock[p1, wood]"], found["stock[p1, stone]"]) == (6, 6)


@pytest.mark.parametrize(
    "rows", ["Name,Cost\nHut,2W\nWall,2 stoen\nYard,1S\n", "Name,Wood,Stone\nHut,2,1\nWall,x,2\n"]
)
def test_a_bad_cost_is_reported_at_its_cell(tmp_path, rows):
    with pytest.raises(kibitz.RulesError, match=r"cards\.csv, cell [BC]3"):
        from_sheet(tmp_path, rows)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("gain: 2 wodo", 'did you mean "wood"'),
        ("gain: 2", "goods"),
        ("pay: 1 wood from total", "a player"),
        ("total = stock", "stock[wood]"),
    ],
)
def test_mistakes_with_goods(step, message):
    assert message in str(refusal(f"{TABLE}    - {step}\n"))


def trading():
    return written(TABLE + "    - trade: stock with others\n", players=3).start(0)


def test_an_offer_goes_round_until_it_is_accepted():
    state = trading().play("go wood wood, want stone")
    assert (state.seat, holding(state, "offered")) == (1, (2, 0, 0))
    state = after(state, "reply decline", "reply accept")
    assert [holding(state, f"stock[p{n}]") for n in (1, 2, 3)] == [(0, 2, 0), (2, 1, 0), (4, 0, 0)]
    assert holding(state, "offered") == holding(state, "wanted") == (0, 0, 0)


def test_nobody_can_accept_without_the_goods():
    moves = trading().play("go wood, want gold").moves()
    assert "reply decline" in moves
    assert "reply accept" not in moves


def test_a_counter_offer_goes_back_once():
    state = after(trading(), "go wood, want gold", "reply counter, give stone, want wood wood")
    assert (state.seat, state.moves()) == (0, ["reply accept", "reply decline"])
    assert holding(state.play("reply accept"), "stock[p1]") == (0, 2, 0)
    passed_on = state.play("reply decline")
    assert (passed_on.seat, holding(passed_on, "wanted")) == (2, (0, 0, 1))


def test_a_game_of_goods_passes_the_general_checks():
    steps = ("may(gain(1 gold))", "trade: stock with others", *BUILD[:1], "move: plan to town")
    assert check_failures(game(*steps, table=TABLE.replace("limit: 4", "limit: 3"))) == []


def test_a_var_that_starts_at_a_count_of_goods_is_a_number():
    counting = game("var n = max(2 wood + 1 stone)", "n += sum(stock)", "total = n")
    assert variables(counting.start().play("go"))["total"] == 5
