"""Abilities, each with the result that the language's docs call for."""

import json

import pytest

import kibitz
from kibitz import ir
from kibitz.language.table_summary import summaries
from support import after, check_failures, kinds, variables, written

TABLE = """
goods:
  stock: {of: [wood, coin], per: player}
numbers: {limit: 3, spare: 0}
components:
  card:
    abilities: ability
    active_in: town
    formulas: vp
    order: ORDER
    kinds: KINDS
containers:
  market: {type: row, start: card}
  town: {type: row, per: player}
  hand: hand
  square: row
variables:
  trail: {max: 999999}
definitions:
  price(c): 2 wood
procedures:
  mark(n): [trail = 10 * trail + n]
  hit(victim): [victim.coin += 10]
actions:
  build:
    - choose: c from market
    - move: c to town
  keep:
    - choose: c from market
    - move: c to hand
  show:
    - choose: c from market
    - move: c to square
  raze:
    - choose: c from town
    - move: c to market
  strike:
    - hit(me.next)
  quote:
    pass: true
    steps: [choose: c from market, trail = 100 + 10 * price(c).wood + limit]
  rest: {pass: true}
flow:
  - round:
      times: 3
      steps:
        - turns: {once: true, times: 2, actions: [build, keep, show, raze, strike, quote, rest]}
scoring: {score: sum(town.vp)}
"""
PLAIN = {"boat": {"suit": "Ship", "vp": 2, "copies": 3}, "barn": {"suit": "Farm", "vp": 1}}
PLAIN["shed"] = {"ability": "spare += 1"}


def game(*, players=2, order="listed", **cells):
    cards = {n: c if isinstance(c, dict) else {"ability": c} for n, c in cells.items()}
    text = TABLE.replace("KINDS", json.dumps({**cards, **PLAIN})).replace("ORDER", order)
    return written(text, players)


def played(moves, **options):
    return after(game(**options).start(0), *moves.split("; "))


def coins(state):
    found = variables(state)
    return [found[f"stock[p{seat + 1}, coin]"] for seat in range(state.game.players)]


def trail(state):
    return variables(state)["trail"]


def test_steps_run_at_once_when_the_card_becomes_active():
    assert coins(played("keep x", x="gain(2 coin); mark(1)")) == [0, 0]
    state = played("build x; raze x; build x", x="gain(2 coin); mark(1)")
    assert (coins(state), trail(state)) == ([2, 2], 11)


@pytest.mark.parametrize(
    ("ability", "expected"),
    [
        ("after build: gain(1 coin)", 1),
        ("after build(c) by others: gain(1 coin)", 2),
        ("after build(c) by anyone: gain(c.vp coin)", 5),
        ("after build(c) by others if c is Ship: gain(1 coin)", 1),
        ("after build(barn) by others: gain(1 coin)", 1),
        ("after build(this): gain(1 coin)", 1),
        ("after c enters town by anyone if c is Ship: gain(1 coin)", 2),
        ("after c leaves market by others: gain(1 coin)", 2),
        ("after build by others once a turn: gain(1 coin)", 1),
        ("after build by anyone once a round: gain(1 coin)", 1),
        ("after build first time each turn: gain(1 coin)", 0),
        ("after build by others first time each turn: gain(1 coin)", 1),
        ("at end of turn: gain(1 coin)", 1),
        ("at start of turn by anyone: gain(1 coin)", 2),
        ("at start of round: gain(round coin)", 2),
        ("at end of round: gain(3 coin); gain(1 coin)", 4),
        ("gain(5 coin); after build: gain(1 coin)\nat end of round: gain(1 coin)", 7),
        ("after build by others: gain(actor.seat coin)", 4),
    ],
)
def test_whenever(ability, expected):
    assert coins(played("build x; build boat; build boat; build barn", x=ability)) == [expected, 0]


def test_a_procedure_is_an_event():
    state = played("build x; strike; strike", x="after hit(me): gain(1 coin)")
    assert coins(state) == [11, 10]


def test_a_card_stops_when_it_leaves():
    state = played("build x; raze x; build boat", x="after build by anyone: gain(1 coin)")
    assert coins(state) == [0, 0]


def test_a_card_can_answer_its_own_leaving():
    assert coins(played("build x; raze x", x="after this leaves town: gain(1 coin)")) == [1, 0]


def test_a_shared_card_works_for_whoever_acts():
    state = played("show x; rest; build boat", x="after build while in square: gain(1 coin)")
    assert coins(state) == [0, 1]


def test_players_answer_from_the_actor_round_the_table():
    cells = {f"x{n}": f"after strike by anyone: mark({n})" for n in range(1, 5)}
    moves = "build x1; rest; build x4; build x2; build x3; rest; rest; rest; strike"
    assert trail(played(moves, players=3, **cells)) == 2431


def test_the_owner_picks_the_order_where_the_file_says_so():
    cells = {f"x{n}": f"after strike by anyone: mark({n})" for n in (1, 2)}
    state = played("build x1; build x2; strike", order="chosen", **cells)
    assert (state.seat, state.moves()) == (0, ["next x1", "next x2"])
    assert trail(state.play("next x2")) == 21


def test_instead_replaces_a_procedure_and_its_after_abilities():
    cells = {"x": "instead of hit(me): gain(1 coin)", "y": "after hit by anyone: mark(7)"}
    state = played("build x; build y; strike", **cells)
    assert (coins(state), trail(state)) == ([1, 0], 0)
    state = after(state, "rest", "strike")
    assert (coins(state), trail(state)) == ([1, 10], 7)


def test_instead_replaces_an_action_after_its_choices():
    state = played("build x; build boat", x="instead of build(c): gain(c.vp coin)")
    assert (coins(state), kinds(state, "town[p1]")) == ([2, 0], ["x"])


SHIELD = "instead of hit(me) while in hand: nothing"


def test_a_card_in_a_hand_is_used_by_choice():
    state = played("keep x; rest; strike", x=SHIELD)
    assert (state.seat, state.moves()) == (0, ["use x", "use none"])
    assert coins(state.play("use x")) == [0, 0]
    assert coins(state.play("use none")) == [10, 0]


def test_nobody_is_asked_while_the_card_is_plainly_elsewhere():
    assert coins(played("keep boat; rest; strike", x=SHIELD)) == [10, 0]


def test_a_seat_without_the_card_is_asked_too_while_it_may_be_anywhere():
    state = played("keep x; rest; keep boat; rest; strike", x=SHIELD)
    assert (state.seat, state.moves()) == (1, ["use none"])


@pytest.mark.parametrize(
    ("ability", "own", "rival"),
    [
        ("price(c) -= 1 wood if c is Ship", 113, 123),
        ("price(c) -= 1 wood if c is Farm", 123, 123),
        ("price(c) -= 5 wood", 103, 123),
        ("price(c) += 1 wood by others", 123, 133),
        ("price *= 2 by anyone", 143, 143),
        ("limit += town.count; price = none", 104, 123),
    ],
)
def test_ongoing(ability, own, rival):
    state = played("build x; quote boat", x=ability)
    assert (trail(state), trail(after(state, "quote barn", "quote boat"))) == (own, rival)


def test_formulas_count_in_the_running_score():
    state = played("build x; build boat", x={"vp": "3 * count(town where Ship) + coin"})
    assert state.scores == [5, 0]
    assert after(state, "strike").scores == [15, 0]


def test_abilities_that_never_end_stop_with_their_chain():
    cells = {"ping": "after hit by anyone: mark(0)", "pong": "after mark by anyone: hit(me)"}
    with pytest.raises(kibitz.KibitzError, match="ping, pong, ping"):
        played("build ping; build pong; strike", **cells)


def test_an_event_that_nothing_waits_for_makes_no_code():
    def size(text):
        text = text.replace("KINDS", json.dumps(PLAIN)).replace("    order: ORDER\n", "")
        return sum(len(ir.listing(each).splitlines()) for each in written(text).program.verified())

    assert size(TABLE) == size(TABLE.replace("    abilities: ability\n    active_in: town\n", ""))


SHEET = """
grim: 1
game: {name: Sheet, players: 2}
goods: {stock: {of: [wood, coin], per: player}}
components: {card: {table: cards.csv, abilities: ability, active_in: town, formulas: vp}}
containers: {market: {type: row, start: card}, town: {type: row, per: player}}
definitions: {price(c): 2 wood}
actions: {build: [choose: c from market, pay: price(c), move: c to town]}
flow: [turns: build]
scoring: {score: sum(town.vp)}
"""


@pytest.mark.parametrize(
    ("ability", "vp", "message"),
    [
        ("after biuld(c): gain(1 coin)", "1", 'did you mean "build"'),
        ("after build(c): gain(1 cion)", "1", 'did you mean "coin"'),
        ("after build(c) gain(1 coin)", "1", "colon"),
        ("whenever you build: gain(1 coin)", "1", "after build(c)"),
        ("after build(c) by rivals: gain(1 coin)", "1", "others"),
        ("after build(a, b): gain(1 coin)", "1", "build"),
        ("after c enters twon: gain(1 coin)", "1", 'did you mean "town"'),
        ("prise(c) -= 1 wood", "1", 'did you mean "price"'),
        ("after build(Mil): gain(1 coin)", "1", 'every "build"; did you mean "Mill"'),
        ("after build(hut): gain(1 coin)", "1", 'every "build"; did you mean "Hut"'),
        ("after build(Castle): gain(1 coin)", "1", 'nothing is called "Castle"'),
        ("after build(c) if Hut: gain(1 coin)", "1", '"c is Hut"'),
        ("price(c) -= 1 wood if not Hut", "1", "always true"),
        ("after build by partners: gain(1 coin)", "1", "by others if actor in partners"),
        ("at start of each turn: gain(1 coin)", "1", '"at start of turn", with "by anyone"'),
        ("once per turn: gain(1 coin)", "1", "after build(c)"),
        ("instead of build: do nothing", "1", 'just "nothing"'),
        ("Gain 2 coin", "1", "gain(...)"),
        ("gain(2 coin).", "1", "full stop"),
        ("gain(2C)", "1", "letters are only for costs"),
        ("gain(2 coin and 1 wood)", "1", '"2 coin 1 wood"'),
        ("gain(2 coin from opponent)", "1", 'a comma in place of "from"'),
        ("gain(2 coin) or gain(1 wood)", "1", "one_of"),
        ("", "X", "is a word, but the others"),
        ("", "2 coin", "is some goods, but the others"),
        ("", "town where Hut", "is several pieces, but the others"),
        ("", "others.town.count", "sum(p.town.count for p in others)"),
        ("", "count(others.town)", "sum(p.town.count for p in others)"),
        ("", "count(others.town where Hut)", "for p in others"),
        ("", "2 * count(twon)", 'did you mean "town"'),
        ("", "2 +", ""),
    ],
)
def test_a_mistake_is_reported_at_its_cell(tmp_path, ability, vp, message):
    (tmp_path / "cards.csv").write_text(f'Name,Ability,VP\nHut,,1\nMill,"{ability}",{vp}\n')
    (tmp_path / "sheet.grim").write_text(SHEET)
    with pytest.raises(kibitz.RulesError, match=r"cards\.csv, cell [BC]3") as caught:
        kibitz.load(tmp_path / "sheet.grim")
    assert message in str(caught.value)


def sheet(folder, table, *changes):
    rules = SHEET
    for old, new in changes:
        assert old in rules
        rules = rules.replace(old, new)
    (folder / "cards.csv").write_text(table)
    (folder / "sheet.grim").write_text(rules)
    return kibitz.load(folder / "sheet.grim")


FREE = ("2 wood", "0 wood")


def test_cells_as_people_fill_them(tmp_path):
    table = "Name,Ability,VP\nHut,None,N/A\nMill,At the start of your turn: gain(1 coin),coin\n"
    state = sheet(tmp_path, table + "Barn,n/a,2\n", FREE).start(0)
    assert after(state, "build Mill", "build Hut").scores == [1, 0]


def test_a_name_that_is_only_left_unused_is_no_misspelling(tmp_path):
    table = "Name,Ability,VP\nHut,,0\nMill,after build(anything) by others: gain(1 coin),coin\n"
    state = sheet(tmp_path, table + "Barn,,0\n", FREE).start(0)
    assert after(state, "build Mill", "build Hut").scores == [1, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("abilities: ability, ", ""), '"abilities: Ability"'),
        (("abilities: ability, active_in: town", "effects: ability"), 'under "abilities"'),
        ((", formulas: vp", ""), '"formulas: vp"'),
        (("sum(town.vp)", "sum(town.size)"), "town.pieces.size"),
        (("price(c), move", "price(c), gain: 1 coin from asker, move"), "that is offered"),
        (("pay: price(c)", "pay: cost"), "it.cost"),
        (("pay: price(c)", "cost -= 1 wood"), "price(c): c.cost"),
        (("pay: price(c)", "trade: stock"), "trade: GOODS with ..."),
        (("per: player}}\ncomp", "per: player, start: '1 wood, 2 coin'}}\ncomp"), "1 wood 2 coin"),
        (("{stock: {of: [wood, coin], per: player}}", "[wood, coin]"), "{stock: {of:"),
        (("goods:", "sides: [red, blue]\ngoods:"), "red: [p1, p3]"),
    ],
)
def test_a_mistake_round_a_sheet_says_what_to_write(tmp_path, change, message):
    table = (
        "Name,Ability,VP,Size,Cost\nHut,,1,1,1 wood\nMill,after build: gain(coin),count(town),2,\n"
    )
    with pytest.raises(kibitz.RulesError) as caught:
        sheet(tmp_path, table, change)
    assert message in str(caught.value)


def test_a_column_that_is_read_only_by_its_values_is_part_of_the_rules(tmp_path):
    def loaded(suit, art):
        rows = f"Hut,,1,{suit},{art}\nMill,,count(town where Ship),Ship,c\n"
        return sheet(tmp_path, "Name,Ability,VP,Suit,Art\n" + rows)

    first = loaded("Farm", "coin")
    assert first.fingerprint != loaded("Ship", "coin").fingerprint
    assert first.fingerprint == loaded("Farm", "town").fingerprint
    assert summaries([first.rules])[0].unread == ["Art"]


def test_a_game_of_abilities_passes_the_general_checks():
    loaded = game(
        order="chosen",
        players=3,
        a=SHIELD,
        b="after strike by anyone: choose good from goods; gain(good)",
        c="after strike by anyone once a round: gain(1 wood)",
        d="price -= 1 wood; after c enters town by others: may(gain(1 coin))",
    )
    assert check_failures(loaded) == []
