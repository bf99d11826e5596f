"""Sheets as designers keep them are read as a person reads them, or the error says what to add."""

import json
import random
import re

import openpyxl
import pytest

import kibitz
from kibitz.language.table_summary import summaries
from kibitz.runtime.game import Source
from kibitz.runtime.loading import build
from kibitz.studio.design import RulesDesign
from kibitz.studio.rulebook.chapters import chapters

GAME = """\
grim: 1
game: {{name: Try, players: 2..5}}
numbers: {{most: 2}}
components:
  card:
    table: {table}
{more}
containers:
  street: {{type: row, start: card}}
variables:
  coin: {{per: player}}
actions:
  take:
{steps}
flow:
  - turns: {{actions: [take], once: true}}
scoring:
  score: {score}
"""


class Designer:
    def __init__(self, folder):
        self.folder, self.path, self.file = folder, folder / "try.grim", "cards.csv"

    def sheet(self, text):
        (self.folder / "cards.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return self

    def workbook(self, **sheets):
        book, self.file = openpyxl.Workbook(), "cards.xlsx"
        book.remove(book.active)
        for name, text in sheets.items():
            sheet = book.create_sheet(name)
            for line in text.split("\n"):
                sheet.append([int(c) if c.isdigit() else c or None for c in line.split(",")])
        book.save(self.folder / self.file)
        return self

    def write(self, score="coin", says="", more="", steps=("coin += 1",), table=None):
        table = table or (f"{{file: {self.file}, {says}}}" if says else self.file)
        lines = "\n".join(f"    - {step}" for step in steps)
        rules = GAME.format(table=table, more=more, steps=lines, score=json.dumps(score))
        self.path.write_text(rules, encoding="utf-8")
        return self.path

    def load(self, *arguments, players=2, numbers=None, **parts):
        return kibitz.load(self.write(*arguments, **parts), players=players, numbers=numbers)

    def value(self, expression, **parts):
        return self.load(expression, **parts).start(seed=0).scores[0]

    def deck(self, **parts):
        return {kind.name: kind.copies for kind in self.load(**parts).rules.catalog.kinds}

    def refusal(self, *arguments, **parts):
        with pytest.raises(kibitz.RulesError) as caught:
            self.load(*arguments, **parts)
        return str(caught.value)

    def offered(self, *arguments, **parts):
        """The lines that the error says to write."""
        return re.findall(r"write  table: (.*)", self.refusal(*arguments, **parts))


@pytest.fixture
def me(tmp_path):
    return Designer(tmp_path)


@pytest.mark.parametrize(
    "heading",
    ["No. of copies", "Qty in deck", "# of Copies", "Card count", "QUANTITY:", "# in deck", "枚数"],
)
def test_copies_go_by_many_headings(me, heading):
    assert me.sheet(f"Name,{heading},Cost\nField,8\nTower,x3\nRuin,-\nWell,,1").deck() == {
        **{"Field": 8, "Tower": 3, "Ruin": 0, "Well": 1}
    }


@pytest.mark.parametrize(
    "heading",
    ["Num", "Amount", "#", "Duplication", "No.", "Max copies", "Copise", "Frequency", "Stück"],
)
def test_a_column_that_may_be_copies_is_settled_either_way(me, heading):
    yes, no = me.sheet(f"Name,{heading}\nField,8\nTower,3").offered()
    assert me.deck(table=yes) == {"Field": 8, "Tower": 3}
    assert me.deck(table=no) == {"Field": 1, "Tower": 1}


@pytest.mark.parametrize(
    "column", ["1 2 3", "1 2 3 5 6", "4 2 6 1 3 5", "101 205 102", "007 003", "1 1 1", "a b c"]
)
def test_a_running_number_is_not_copies(me, column):
    rows = [f"{value},Card {n}" for n, value in enumerate(column.split())]
    assert set(me.sheet("\n".join(["#,Name", *rows])).deck().values()) == {1}


def test_nor_is_a_column_that_a_rule_reads(me):
    assert me.sheet("Name,Amount\nA,8\nB,3").value("sum(card.amount) + 100 * card.count") == 211


def test_the_component_may_name_the_columns_too(me):
    me.sheet("Kind of thing,Beast,Num\nx,Rat,8\ny,Elf,3")
    assert me.deck(more="    copies: num\n    name: Beast") == {"Rat": 8, "Elf": 3}
    assert me.deck(more="    copies: most") == {"x": 2, "y": 2}


def test_a_line_is_added_to_a_table_that_has_several(me):
    me.sheet("Name,Num\nA,8\nB,3")
    line = re.search(r'under "table":  (.*)', me.refusal(table="\n      file: cards.csv"))[1]
    assert me.deck(table=f"\n      file: cards.csv\n      {line}") == {"A": 8, "B": 3}


def test_two_columns_of_copies_need_a_choice(me):
    tables = me.sheet("Name,Qty,Count\nA,2,3").offered("card.count")
    assert [me.value("card.count", table=each) for each in tables] == [2, 3]


def by_players(me, **parts):
    return [list(me.deck(players=n, **parts).values()) for n in (2, 3, 5)]


@pytest.mark.parametrize("mark", [",", ";"])
def test_copies_may_go_by_the_player_count(me, mark):
    me.sheet(f'Name{mark}Copies\nA{mark}3+\nB{mark}"3,5"\nC{mark}2')
    assert by_players(me) == [[0, 0, 2], [1, 1, 2], [1, 2, 2]]


def test_a_plain_number_among_player_counts_is_settled_either_way(me):
    from_players, copies = me.sheet('Name,Copies\nA,"3,5"\nB,4\nC,2+').offered()
    assert by_players(me, table=from_players) == [[0, 0, 1], [1, 0, 1], [2, 1, 1]]
    assert by_players(me, table=copies) == [[0, 4, 1], [1, 4, 1], [2, 4, 1]]
    assert "0 copies with 2 players" in me.sheet("Name,Copies\nA,3+").refusal()


def test_a_column_of_player_counts_is_settled_either_way(me):
    yes, no = me.sheet("Name,Qty,Players\nA,2,3+\nB,1,2-3\nC,1,").offered()
    assert by_players(me, table=yes) == [[0, 1, 1], [2, 1, 1], [2, 0, 1]]
    assert by_players(me, table=no) == [[2, 1, 1]] * 3


def test_a_column_for_each_player_count_is_settled_any_way(me):
    tables = me.sheet("Name,2+,3+,5+\nA,1,2,\nB,1,-,3").offered()
    assert [by_players(me, table=each) for each in tables] == [
        [[1, 1], [2, 0], [0, 3]],
        [[1, 1], [3, 1], [3, 4]],
        [[1, 1]] * 3,
    ]
    # These shrink as players join, so adding them up is the likelier reading, and comes first.
    first, *_ = me.sheet("Name,2+,3+,5+\nA,2,1,\nB,2,-,1").offered()
    assert by_players(me, table=first) == [[2, 2], [3, 2], [3, 3]]


def test_every_unclear_number_of_copies_is_listed(me):
    me.sheet("Name,Qty\nA,?\nB,2/3/4\nC,most\nD,4 or so")
    assert re.findall(r"cell (\w+)", me.refusal()) == ["B2", "B3", "B5"]
    assert me.deck(table=me.offered()[0]) == {"A": 1, "B": 2, "C": 2, "D": 4}


@pytest.mark.parametrize(
    ("sheet", "deck"),
    [
        ("Card,Title,Points\n1,Field,1\n2,Tower,4", {"Field": 1, "Tower": 1}),
        ("Card,Points\n1,1\n2,4", {"card_1": 1, "card_2": 1}),
        ("Creature,Cost\nRat,1\nOgre,5", {"Rat": 1, "Ogre": 1}),
        ("Cost,Beast\n1,Rat\n2,Elf\n1,Imp", {"Rat": 1, "Elf": 1, "Imp": 1}),
        ("ID,Type,Item name\n1,x,Rope\n2,y,Lamp", {"Rope": 1, "Lamp": 1}),
        ("My deck\n\nNom;Coût;Quantité\nTour, haute;1;2", {"Tour, haute": 2}),
        ("Suit,Rank\nred,1\nred,2\nblue,1\nred,1", {"red_1": 2, "red_2": 1, "blue_1": 1}),
        ("ID,Age,Cost\n7,1,0\n8,1,0", {"card_7": 1, "card_8": 1}),
        ("Level,Gem,Cost\n1,a,1\n1,a,2\n1,a,1", {"card_1": 2, "card_2": 1}),
        ("Goal,Reward\nMost eggs,coin\nMost wood,card\nMost,egg", None),
        ("#,Name,Cost\n1,Kiln,1\n2,Well,1\n3,Kiln,1", {"Kiln": 2, "Well": 1}),
        ("Name,Qty,Age\nKiln,2,I\nKiln,1,II\nKiln,3,I", {"Kiln_I": 5, "Kiln_II": 1}),
        ("Name,Text\nKiln,Fire it.\nKiln,Cool it.", {"Kiln_1": 1, "Kiln_2": 1}),
        ("Name,Qty,Cost\nA,1,2\nB,2,2\nTotal,3,\n,,0", {"A": 1, "B": 2}),
        ("Type,Qty\nA,1\nB,2\n,3", {"A": 1, "B": 2}),
    ],
)
def test_the_kinds_are_those_that_a_person_would_count(me, sheet, deck):
    assert me.sheet(sheet).deck() == (deck or {"Most eggs": 1, "Most wood": 1, "Most": 1})


def test_names_may_follow_a_pattern(me):
    me.sheet("Name,Age (era),Points\nKiln,1,1\nKiln,2,2")
    for parts in ({"says": 'name: "{name} {Age (era)}"'}, {"more": '    name: "{Name} {age_era}"'}):
        assert list(me.deck(**parts)) == ["Kiln 1", "Kiln 2"]
    assert 'no column "colour"' in me.refusal(says='name: "{colour}"')


def test_a_shared_name_stands_for_all_that_have_it(me):
    me.sheet("Name,Age,Points\nKiln,1,1\nKiln,2,2\nTower,1,4")
    for kilns in ("card where Kiln", "card where it.kind is Kiln", "card where it.name is Kiln"):
        assert me.value(f"sum(({kilns}).points)") == 3
    changes = {"card[Kiln].Points": 10, "card[Kiln_2].age": 5}
    assert me.value("sum(card.points) + sum(card.age)", numbers=changes) == 31


def test_rules_that_use_numbered_cards_keep_them(me):
    me.sheet("Card,Title\n1,Field\n2,Tower")
    assert me.value("card_2.count") == me.value("count(card where it.title is Tower)") == 1


def test_every_bad_row_is_reported(me):
    refusal = me.sheet("name,cost,art\n,1\nB,2,#REF!\nC,#N/A\n").refusal("sum(card.cost)")
    assert re.findall(r"cards.csv, cell (\w+)", refusal) == ["A2", "B4"]


def test_rows_that_are_not_cards_can_be_left_out(me):
    me.sheet("Name,Qty,Cost\nShips,,\nRam,2,1\n,,see above\nTotal,9,9")
    assert me.deck(table=me.offered()[0]) == {"Ram": 2}
    me.sheet("Level,Gem,Cost\n1,a,1\n1,a,2\nSaved on Monday\n,see above")
    assert me.deck(table=me.offered()[0]) == {"card_1": 1, "card_2": 1}


@pytest.mark.parametrize(
    ("where", "names"),
    [
        ("type is Item", "A C"),
        ("type is not item", "B"),
        ("Attack in type and cost >= most", "C"),
        ("type in [Event, Attack]", "B C"),
        ("in_print and not cost == 2", "A"),
        ("it.'In print?' is false or cost in 2..2", "B C"),
        ("cost <= players.count - 1", "A B"),
        ("cost is none", "B"),
    ],
)
def test_a_filter_picks_rows(me, where, names):
    me.sheet('Name,Type,Cost,In print?\nA,Item,1,Y\nB,Event,,N\nC,"item, Attack",2,Y')
    assert list(me.deck(says=f'where: "{where}"')) == names.split()


@pytest.mark.parametrize(
    ("says", "advice"),
    [
        ("where: type is Iten", 'did you mean "Item"'),
        ("where: tipe is Item", 'did you mean "type"'),
        ("where: type", "needs yes or no"),
        ("where: cost > 5", "no row meets"),
        ("copies: Coast", 'did you mean "Cost"'),
        ("sheet: Cards", "only a workbook"),
        ("encoding: klingon", "no encoding"),
        ("encoding: hex", "no encoding"),
        ("headings: 9", "number of the row"),
        ("copies: {3: Cost}", "no column here for 2 players"),
        ("shet: Cards", 'did you mean "sheet"'),
    ],
)
def test_a_slip_in_the_table_is_explained(me, says, advice):
    assert advice in me.sheet("Name,Type,Cost\nA,Item,1").refusal(says=says)


def test_the_encoding_may_be_named_and_is_shown(me):
    me.sheet("Name\nDeğirmen".encode("cp1254"))
    assert list(me.deck(says="encoding: windows-1254")) == ["Değirmen"]
    assert "is not text in utf-8" in me.refusal(says="encoding: utf-8")
    assert "if that is garbled" in summaries([me.load().rules])[0].notes[0]


BEASTS, ITEMS = "Creature,Cost\nRat,1\nOgre,5", "Name,Cost\nRope,2"


@pytest.mark.parametrize(
    ("sheets", "cost"),
    [
        ({"Cards": BEASTS, "Ideas": ITEMS}, 6),
        ({"Items": ITEMS, "Old items": "Name,Cost\nRope,9"}, 2),
        ({"Read me": "Print these twice", "Sheet2": ITEMS, "Sheet3": "Type,Count\nTool,1"}, 2),
        ({"Notes": "Hello", "Beasts": BEASTS}, 6),
    ],
)
def test_the_obvious_sheet_is_taken(me, sheets, cost):
    assert me.workbook(**sheets).value("sum(card.cost)") == cost


@pytest.mark.parametrize("other", ["Ideas", "Items"])
def test_otherwise_each_sheet_is_offered(me, other):
    tables = me.workbook(Beasts=BEASTS, **{other: ITEMS}).offered("sum(card.cost)")
    assert [me.value("sum(card.cost)", table=each) for each in tables] == [6, 2]
    assert 'did you mean "Beasts"' in me.refusal(says="sheet: Beests")


def test_one_workbook_gives_several_components(me):
    me.workbook(Things=f"{BEASTS}\nRope,3", Items=ITEMS)
    more = "  beast:\n    table: {file: cards.xlsx, sheet: things, where: cost > 1}"
    line = re.search(r'under "table":  (.*)', me.refusal(says="sheet: Items", more=more))[1]
    more = more.replace("1}", f"1, {line}}}")
    assert me.value("10 * sum(card.cost) + sum(beast.cost)", says="sheet: Items", more=more) == 28


@pytest.mark.parametrize(
    "written", ["cost_gold", '"Cost (gold)"', "'cost (gold)'", "\u201cCost (Gold)\u201d"]
)
def test_any_heading_can_be_used_and_counts_in_the_fingerprint(me, written):
    score = f"sum(card.{written})"
    assert me.sheet("Name,Cost (gold)\nA,1\nB,3").value(score) == 4
    assert me.value(score, numbers={"card[A].Cost (gold)": 5}) == 8
    assert (
        me.load(score).fingerprint != me.sheet("Name,Cost (gold)\nA,2\nB,3").load(score).fingerprint
    )


@pytest.mark.parametrize(
    ("heading", "typed"), [("Cost (gold)", "cost_gld"), ("2nd cost", "nd_cost"), ("⚔ 1", "a_1")]
)
def test_a_suggested_spelling_works(me, heading, typed):
    refusal = me.sheet(f"Name,{heading}\nA,7").refusal(f"sum(card.{typed})")
    spelling = re.search(r'did you mean "(.*)"\?|pieces, (.*?),', refusal)
    assert me.value(f"sum(card.{spelling[1] or spelling[2]})") == 7


def test_columns_that_clash_can_be_given_other_names(me):
    tables = me.sheet("Name,+Cards,-Cards\nA,1,2").offered("sum(card.cards)")
    assert [me.value("sum(card.cards)", table=each) for each in tables] == [1, 2]
    [table] = me.sheet("Name,Kind\nA,Tool").offered("count(card where it.kind is Tool)")
    assert me.value("count(card where it.printed_kind is Tool)", table=table) == 1


@pytest.mark.parametrize(
    "marks",
    ["Y N", "y n.", "✓ ✗", "✔️ x", "x -", "X N/A", "✅ ❌", "Yes None", "1 0", "JA nein", "○ ×"],
)
def test_a_tested_column_is_true_where_it_says_yes(me, marks):
    yes, no = marks.split()
    me.sheet(f"Name,Unique?,Cost\nA,{yes},1\nB,{no},2\nC,,4")
    assert me.value("sum(c.cost for c in street if c.unique) + 10 * sum(street.unique)") == 11


def test_a_mark_is_still_a_word_where_the_rules_name_it(me):
    me.sheet("Name,Unique,Cost\nA,Y,1\nB,N,2\nC,,4")
    tests = "it.unique is N", "it.unique", "it.unique == false", "it.unique is none"
    score = " + ".join(f"{10**n} * sum((street where {t}).cost)" for n, t in enumerate(tests))
    assert me.value(score) == 4612


def test_text_is_not_true_for_being_there(me):
    score = "count(street where it.flies)"
    me.sheet("Name,Flies\nA,Y\nB,at night\nC,N\nD,?")
    assert re.findall(r"cell (\w+)", me.refusal(score)) == ["B3", "B5"]
    assert me.value(score, table=me.offered(score)[0]) == 3
    assert "B2" in me.sheet("Name,Flies\nA,seldom\nB,").refusal(score)
    assert me.value("count(street where it.flies is not none)") == 1
    assert '"effects"' in me.sheet("Name,Flies\nA,coin >= 600").refusal(score)


def test_but_to_have_a_faction_is(me):
    me.sheet("Name,Faction\nA,Blob\nB,None\nC,\nD,Empire")
    score = "count(street where it.faction) + 10 * count(street where it.faction is Blob)"
    assert me.value(f"{score} + 100 * count(street where it.faction is none)") == 212


@pytest.mark.parametrize(
    "cell", ["Action, Attack", "attack/Action", "Action - Attack", "Attack\nACTION"]
)
def test_a_cell_may_hold_several_values(me, cell):
    me.sheet(f'Name,Types,Cost\nCat,"{cell}",1\nMill,Action,2\nGold,Treasure,4')
    tests = "it.types is Action", "Attack in it.types", "it.types not in [Attack, Treasure]"
    score = " + ".join(f"{10**n} * sum((street where {t}).cost)" for n, t in enumerate(tests))
    assert me.value(f"{score} + 1000 * count(every(types))") == 3213


def test_a_comma_alone_makes_no_list(me):
    me.sheet('Name,Home\nA,"Paris, France"\nB,"Lyon, France"')
    assert me.value("count(a for a in street for b in street if a.home == b.home)") == 2


@pytest.mark.parametrize("seed", range(4))
def test_cards_match_if_they_share_a_value_on_the_fast_path_and_the_plain(me, seed):
    rng, suits = random.Random(seed), ["Red", "Blue", "Green", "Gold"]
    cards = [{"Red"}, *({*rng.sample(suits, rng.randint(1, 2))} for _ in range(6))]
    cells = [", ".join(rng.choice([s, s.lower()]) for s in sorted(card)) for card in cards]
    me.sheet("Name,Suit\n" + "".join(f'c{n},"{cell}"\n' for n, cell in enumerate(cells)))
    steps = "choose: c from street", "coin += count(street where it.suit == c.suit)"
    for fast in (True, False):
        start = build(Source(me.write(steps=steps), 2, {}), fast=fast).start(seed=0)
        found = [start.play(f"take c{n}").scores[0] for n in range(len(cards))]
        assert found == [sum(bool(card & other) for other in cards) for card in cards]


def test_words_and_tags_have_one_spelling(me):
    me.sheet("Name,Type,Tags\nA,action,Mill\nB,Action.,mill.\nC,\uff21ction,MILL\nD,Land,")
    for test in ("it.type is Action", "it.type is 'ACTION'", "mill", "Mill", "it is mILL"):
        assert me.value(f"count(street where {test}) + 10 * count(every(type))") == 23


def test_every_cell_that_is_no_number_is_listed_and_can_be_replaced(me):
    me.sheet("Name,Cost\nField,2\nTower,5*\nMoat,?\nGate,X\nWell,N/A")
    assert re.findall(r"cell (\w+)", me.refusal("sum(card.cost)")) == ["B3", "B4", "B5"]
    [table] = me.offered("sum(card.cost)")
    assert me.value("sum(card.cost)", table=table) == 7
    table = table[:-1] + ", columns: {typed: Cost}}"
    assert me.value("sum(card.cost) + 10 * count(card where it.typed is X)", table=table) == 17


@pytest.mark.parametrize(("other", "score"), [("0", "sum(card.cost)"), ("", "card.cost + 1")])
def test_an_x_that_is_an_amount_is_no_tick(me, other, score):
    assert me.sheet(f"Name,Cost,VP\nA,X,1\nB,{other},1").refusal(score)


def test_blank_columns_do_nothing(me):
    me.sheet("Name,Bonus,On build\nWall,,")
    steps = "choose: c from street", "run: c.on_build", "trigger: on_build of street", "coin += 1"
    game = me.load("coin + sum(card.bonus)", more="    effects: On build", steps=steps)
    assert game.start(seed=0).play("take Wall").scores[0] == 1


def test_braces_in_a_cards_text_stay_unless_they_cite_a_number(me):
    game = me.sheet("Name,Text\nWall,Pay {2}{G} for {most} walls }").load()
    book = chapters(RulesDesign([game]), game, [])
    assert "Pay {2}{G} for 2 walls }" in " ".join(book._components()).replace("\\", "")
    assert not book.problems


def test_check_shows_what_was_read(me, capsys):
    from kibitz.cli.check import check

    me.workbook(Deck="My game\nTitle,Qty,Cost,Solo,Art\nA,3+,1,Y,a\nB,2,4,N,b\nTotal,2,5")
    check(str(me.write("sum(c.cost for c in street if c.solo)")), players=3, games=1)
    assert capsys.readouterr().out.splitlines()[:7] == [
        'card: cards.xlsx, sheet "Deck", headings in row 2',
        '  names from "Title"; copies from "Qty"',
        "  2 kinds, 3 pieces",
        '  "Cost": numbers from 1 to 4',
        '  "Solo": true or false, and true for 1 kind (Y)',
        "  no rule reads Art",
        "  row 5 is a total, and is left out",
    ]


# Each with the fingerprint that release 0.1.0 gave it, and whether that release read it rightly.
AS_RELEASED = [
    ("Name,Cost (gold),Est. Value\nA,1,0.33333", "coin", True, "30dd36450778abbc"),
    ("Name,Unique\nA,x\nB,", "count(street where it.unique)", True, "3ed4873a23c4ef8e"),
    ("Name,Unique\nA,Yes\nB,no\nC,YES", "count(street where it.unique)", True, "86d42263f06d5c59"),
    ("Name,Unique\nA,Y\nB,N", "count(street where it.unique is Y)", True, "86878175fe8a9d91"),
    ("Name,Unique\nA,Y\nB,N", "count(street where it.unique)", False, "2364fb368a41311e"),
    ("Name,Side\nA,Blob\nB,None", "count(street where it.side is Blob)", True, "ea228400dd150a61"),
    ("Name,Side\nA,Blob\nB,None", "count(street where it.side is none)", False, "56db3e93a0280642"),
    (
        "Name,Side\nA,Blob\nB,",
        "count(street where it.side and it.side is Blob)",
        True,
        "5d6527dfb55ff64b",
    ),
    ("Name,Type,Tags\nA,act,x\nB,Act,X", "coin", True, "0245d2e95c5403ed"),
    ("Name,Type\nA,act\nB,Act", "count(street where it.type is Act)", False, "7613af9b8ffa484f"),
    ("Name,Tags\nA,mill\nB,Mill", "count(street where mill)", False, "52d9501dff3c6ad5"),
    (
        "Name,Type,Tags\nA,Ship,ship",
        "count(street where ship and it.type is Ship)",
        True,
        "a2e9089832fea955",
    ),
    ("Name,Type\nA,a/b\nB,a", "count(street where it.type is 'a/b')", True, "18b991bce95c68bd"),
    ("Name,Type\nA,a/b\nB,a\nC,c", "count(street where it.type is c)", True, "91c4999cc0e18d7a"),
    ("Name,Type\nA,a/b\nB,a", "count(street where it.type is a)", False, "dc6bb61d26d72a41"),
    (
        "Name,Has,Needs\nA,Red,red",
        "count(street where it.has == it.needs)",
        False,
        "9eedde6ad6baa51c",
    ),
    ("Name,Qty\nA,-\nB,2", "coin", False, "58faca299db731b2"),
    ("Name,Qty,Num\nA,2 per player,7\nB,,3", "coin", True, "a1ea5566757d6221"),
    ("Name,Qty in deck\nA,2", "coin", False, "30dd36450778abbc"),
    ("Card,Title\n1,Field", "coin", False, "ca20e9dd95866e5f"),
]


@pytest.mark.parametrize(("sheet", "score", "was_right", "fingerprint"), AS_RELEASED)
def test_the_fingerprint_changes_only_with_the_game(me, sheet, score, was_right, fingerprint):
    assert (me.sheet(sheet).load(score).fingerprint == fingerprint) == was_right


def test_a_record_is_told_why_its_game_plays_otherwise(me):
    sheet, score, _, released = next(each for each in AS_RELEASED if not each[2])
    [why] = me.sheet(sheet).load(score).fixes_since(released)
    assert "card table" in why


def test_how_a_table_is_named_is_no_part_of_the_fingerprint(me):
    plain = me.sheet("Name,Copies\nA,8\nB,3").load().fingerprint
    assert me.workbook(X="Beast,Num\nA,8\nB,3").load(says="copies: Num").fingerprint == plain


@pytest.mark.parametrize(
    ("sheets", "score", "value"),
    [
        ({"Deck": "Name,Num\nA,8\nB,3"}, "card.count", 2),
        ({"Deck": "Name,Players\nA,3+\nB,2+"}, "card.count", 2),
        ({"Deck": "Name,No. of copies\nA,999\nB,999\nC,999"}, "card.count", 3),
        ({"Deck": "Name,Cost\nSHIPS\nRam,1"}, "card.count", 2),
        ({"Deck": "Name,Met\nA,coin >= 600"}, "count(street where it.met)", 1),
        ({"Beasts": BEASTS, "Ideas": ITEMS}, "sum(card.cost)", 2),
    ],
)
def test_a_stored_copy_that_would_be_refused_is_taken_at_face_value(me, sheets, score, value):
    game = build(Source(me.workbook(**sheets).write(score), 2, {}, stored=True))
    assert game.start(seed=0).scores[0] == value
    assert me.refusal(score)
