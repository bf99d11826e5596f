import datetime
import io
import random
import unicodedata
import zipfile

import openpyxl
import pytest

from kibitz.errors import RulesError, Span
from kibitz.language.nodes import Text
from kibitz.language.tables import archives, files, sheets
from kibitz.language.tables.card_table import read_table

CLEAN = 'name,copies,unit_cost,base\nCafé,3,1.5,true\n"Ram, Jr.",12,,false\n'
CARDS = [
    {"name": "Café", "copies": "3", "unit_cost": "1.5", "base": "true"},
    {"name": "Ram, Jr.", "copies": "12", "base": "false"},
]
SEMICOLONS = "name;copies;unit_cost;base\nCafé;3,0;1,50;true\nRam, Jr.;12;;false\n"
TABS = SEMICOLONS.replace(";", "\t").replace("3,0", "3").replace("1,50", "1.5")
FIRST_SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def read(tmp_path):
    def read(content, name="cards.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(Text(name, Span("game.grim", 4, 12, f"    table: {name}")), tmp_path)
        if bad_cells := [each for column in table.bad_cells.values() for each in column]:
            raise RulesError(bad_cells)  # as for rules that read every column
        return table

    return read


def cards(table):
    return [{key: text.value for key, text in row.values.items()} for row in table.rows]


def refusal(read, *arguments):
    with pytest.raises(RulesError) as caught:
        read(*arguments)
    return caught.value.problems[0]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book, old=b"", new=b""):
    """The workbook's bytes, with an edit to its first sheet's XML."""
    original, edited = io.BytesIO(), io.BytesIO()
    book.save(original)
    with (
        zipfile.ZipFile(original) as parts,
        zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        assert old in parts.read(FIRST_SHEET)
        for name in parts.namelist():
            xml = parts.read(name)
            copy.writestr(name, xml.replace(old, new, 1) if name == FIRST_SHEET else xml)
    return edited.getvalue()


SAME_CARDS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": TABS.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Windows-1252 with Ctrl+Z": (CLEAN + "\x1a").encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "title": "Cards, second edition\n\n" + SEMICOLONS,
    "title that looks like a header": "Title,My game\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "unnamed columns": "".join(f",{line},\n" for line in CLEAN.splitlines()) + "x,,,,,sum\n",
    "headings": CLEAN.replace("name,copies,unit_cost", "Card Name, QTY ,Unit Cost"),
    "other headings": CLEAN.replace("name,copies", "Title,Count"),
    "repeated headings": CLEAN + CLEAN.splitlines()[0],
    "comment": CLEAN + "# more to come\n",
    "decimals": CLEAN.replace("3", "3.0").replace("1.5", "1.50"),
    "scientific": CLEAN.replace("12", "1.20E+01"),
    "full-width digits": CLEAN.replace("3", "\uff13"),
    "capital truths": CLEAN.replace("true", "TRUE").replace("false", "False"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace(" ", "\xa0").replace("12", "12\xa0"),
}


@pytest.mark.parametrize("form", SAME_CARDS)
def test_each_way_of_saving_gives_the_same_cards(read, form):
    table = read(SAME_CARDS[form])
    assert table.columns == ("name", "copies", "unit_cost", "base")
    assert cards(table) == CARDS


def test_cells_are_named_as_a_spreadsheet_names_them(read):
    [_, row] = read('sep=,\nMy game\n\nname,text\nA,"two\nlines"\nB,hit\n').rows
    assert str(row.values["text"].at(2)).endswith("cards.csv, cell B5")
    assert (row.span.cell, row.keys["text"].span.cell) == ("A5", "B3")
    assert [sheets.column_letters(n) for n in (1, 26, 27, 703)] == ["A", "Z", "AA", "AAA"]


def test_text_is_not_mistaken_for_anything_else(read):
    table = read("Title,Name,tags,effect\nSir,龍 Дракон,TRUE,a;b;c;d;e\n,1.10,,007\n")
    assert cards(table) == [
        {"title": "Sir", "name": "龍 Дракон", "tags": "TRUE", "effect": "a;b;c;d;e"},
        {"name": "1.10", "effect": "007"},
    ]


def test_a_single_column_is_a_list_of_names(read):
    assert cards(read("Card\nAce\n\nKing\n")) == [{"name": "Ace"}, {"name": "King"}]


@pytest.mark.parametrize(
    ("content", "cell", "advice"),
    [
        ("Ram,beast,3\nRat,beast,1", "A1", "row of headings"),
        ("name,cost\n", "A1", "no cards"),
        ("name,Qty,Count\nA,1,2", "C1", 'already gives "copies"'),
        ("Ram,beast\nRat,beast", "A1", "headings: 1"),
        ("name,tags,Tags\nA,x,y", "C1", "B1"),
        ("name,cost,,name,cost\nA,1,,B,2", "D1", "side by side"),
        ("name,cost\nA,1\n\nName,Effect\nB,x", "A4", "another table"),
        ("Name,Rat,Elf\nCost,1,2\nType,a,b", "A1", "run across"),
        ("name,cost\nSHIPS\nRam,1", "A2", "only a name"),
        ("name,cost\nA,1\n,2", "A3", "no name"),
        ("name,cost\nA,1\nTotal,1", "A3", "a total"),
        ("name,copies\nShips\nA,1", "A2", "only a name"),
        ("name,cost\nA,1\n\nSaved on Monday", "A4", "only a name"),
        ("name,effect\nA,move(x, y)", "C2", "more cells"),
        ('name,text\nA,"open\nB,x', "B2", "quote"),
        ('name,text\n"Big" Ram,x', "A2", "quote"),
        ('name,cost\nA,"1,200"', "B2", "1200 or 1.2"),
        ("name;cost\nA;1.234", "B2", "1234 or 1.2340"),
        ('name,cost\nA,"2,5"', "B2", "one number or two"),
        ("name,cost\nA,#REF!", "B2", "formula failed"),
    ],
)
def test_doubtful_input_names_the_cell(read, content, cell, advice):
    problem = refusal(read, content)
    assert problem.span.cell == cell
    assert advice in problem.message


def test_a_workbook_gives_the_same_cards(read):
    book = workbook(
        ["My game"],
        [],
        ["Name", "Quantity", "Unit cost", "Base"],
        ["Café", "=1+2", 1.5000000000000002, True, "=scratch()"],
        ["Ram, Jr.", 12.0, None, False],
    )
    book.create_sheet("Notes", 1).append(["Remember the tokens"])
    table = read(saved(book, b"<f>1+2</f><v />", b"<f>1+2</f><v>3</v>"), "cards.XLSX")
    assert cards(table) == CARDS
    assert table.rows[1].values["base"].span.cell == "D5"


def test_a_formula_needs_its_result_even_if_that_is_empty(read):
    book = workbook(["name", "cost"], ["A", '=""'])
    problem = refusal(read, saved(book), "cards.xlsx")
    assert (problem.span.cell, "without its result" in problem.message) == ("B2", True)
    table = read(saved(book, b'<c r="B2"', b'<c r="B2" t="str"'), "cards.xlsx")
    assert cards(table) == [{"name": "A"}]


def test_a_total_is_called_one_before_its_formulas_are_missed(read):
    book = workbook(["name", "qty", "cost"], ["A", 1, 2], ["Total", "=SUM(B2:B2)", "=SUM(C2:C2)"])
    assert "looks like a total" in refusal(read, saved(book), "cards.xlsx").message


def test_the_text_has_other_headings(read):
    assert read("Name,Card Text\nA,x").columns == ("name", "text")
    assert read("Name,Rules Text,Text\nA,x,y").columns == ("name", "rules_text", "text")


def test_a_date_is_kept_unless_the_spreadsheet_invented_it(read):
    book = workbook(["name", "edited"], ["A", datetime.date(2024, 1, 2)])
    assert cards(read(saved(book), "cards.xlsx"))[0]["edited"] == "2024-01-02"
    book.active["B2"].number_format = "d-mmm"
    assert refusal(read, saved(book), "cards.xlsx").span.cell == "B2"


def test_a_cell_merged_down_belongs_to_each_card(read):
    book = workbook(["faction", "name"], ["Blob", "A"], [None, "B"], [None, "C"])
    book.active.merge_cells("A2:A3")
    factions = [card.get("faction") for card in cards(read(saved(book), "cards.xlsx"))]
    assert factions == ["Blob", "Blob", None]


def test_only_one_visible_sheet_may_hold_cards(read):
    book = workbook(["name"], ["A"])
    old = book.copy_worksheet(book.active)
    assert "several sheets" in refusal(read, saved(book), "cards.xlsx").message
    old.sheet_state = "hidden"
    assert cards(read(saved(book), "cards.xlsx")) == [{"name": "A"}]


@pytest.mark.parametrize(
    ("content", "name", "advice"),
    [
        ("", "cards.csv", "is empty"),
        (b"\x89PNG\0\0", "cards.csv", "not text"),
        (CLEAN, "cards.xlsx", "not an .xlsx"),
        (CLEAN, "cards.numbers", "save this as"),
        (None, "cards.csv", "no file"),
        (None, ".", "a folder"),
        (None, "", "needs the name"),
        (None, "x" * 5000, "no file"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_blamed_on_the_line_that_names_it(read, content, name, advice):
    problem = refusal(read, content, name)
    assert str(problem.span) == "game.grim:4:12"
    assert advice in problem.message


def test_a_misspelt_file_gets_a_suggestion(read):
    read(CLEAN)
    assert 'did you mean "cards.csv"' in refusal(read, None, "crads.csv").message


def test_only_files_inside_the_folder_are_read(read, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "cards.csv"
    outside.write_text(CLEAN, encoding="utf-8")
    (tmp_path / "link.csv").symlink_to(outside)
    (tmp_path / "away").symlink_to(outside.parent)
    (tmp_path / "loop").symlink_to("loop")
    climbing = f"../{outside.parent.name}/cards.csv"
    for name in (str(outside), climbing, "link.csv", "away/cards.csv", "loop/../link.csv"):
        assert "outside the folder" in refusal(read, None, name).message
    (tmp_path / "decks").mkdir()
    read(CLEAN, "decks/cards.csv")
    assert cards(read(None, "decks\\cards.csv")) == CARDS


TOO_MUCH = {
    "bytes": "name\n" + "\n" * files.MAX_TEXT_BYTES,
    "rows": "name\n" + "a\n" * sheets.MAX_ROWS,
    "columns": "name" + ",a" * sheets.MAX_COLUMNS,
    "cells": ("name" + ",a" * 99 + "\n") * (sheets.MAX_CELLS // 100 + 1),
    "long cell": "name\n" + "a" * (sheets.MAX_CELL_CHARACTERS + 1),
    "huge cell": "name\n" + "a" * 1_000_000,
}
TOO_MUCH_XML = {
    "bytes": b" " * archives.MAX_UNPACKED_BYTES,
    "elements": b"<row/>" * archives.MAX_ELEMENTS,
    "far row": b'<row r="999999999"/>',
    "far columns": b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (n, n) for n in range(2, 999)),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_limits_refuse(read, case):
    assert "limit" in refusal(read, TOO_MUCH[case]).message


@pytest.mark.parametrize("case", TOO_MUCH_XML)
def test_a_small_workbook_cannot_unpack_to_a_huge_one(read, case):
    data = saved(workbook(["name"]), b"</sheetData>", TOO_MUCH_XML[case] + b"</sheetData>")
    assert "too large" in refusal(read, data, "cards.xlsx").message


def test_a_workbook_cannot_declare_entities(read):
    entity = b'<!DOCTYPE w [<!ENTITY a "b">]><worksheet'
    data = saved(workbook(["name"], ["A"]), b"<worksheet", entity)
    assert "damaged" in refusal(read, data, "cards.xlsx").message


def test_every_mutant_is_read_or_refused_with_a_position(read):
    rng = random.Random(0)
    for name, original in [("a.csv", CLEAN.encode()), ("a.xlsx", saved(workbook(["name"], ["A"])))]:
        for _ in range(100):
            data = bytearray(original)
            for _ in range(rng.randint(1, 3)):
                data[rng.randrange(len(data))] = rng.choice(b',;"\n\r\t\0\xff 1')
            try:
                assert all("name" in row.values for row in read(bytes(data), name).rows)
            except RulesError as error:
                assert all(problem.span for problem in error.problems)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("Café", "cp1252"),
        ("Mühle King\u2019s", "cp1252"),
        ("Château Épée Señor", "cp1252"),
        ("Młyn Żołnierz", "cp1250"),
        ("Věž Řeka Kovář", "cp1250"),
        ("Erdő Tűz", "cp1250"),
        ("Мельница", "cp1251"),
        ("Мельница Башня", "koi8-r"),
        ("水車小屋、", "shift_jis"),
        ("ドラゴン 城壁", "cp932"),
        ("磨坊 铁匠铺", "gbk"),
        ("Młyn 塔", "utf-16-le"),
    ],
)
def test_a_short_sheet_in_any_common_code_page_is_read(read, names, encoding):
    text = "Name,Cost\r\n" + "".join(f"{name},2\r\n" for name in names.split())
    assert [card["name"] for card in cards(read(text.encode(encoding)))] == names.split()


@pytest.mark.parametrize("merged", ["", "Name"])
def test_a_heading_may_span_several_below_it(read, merged):
    table = read(f"Name,Cost,,Gain,,VP\n{merged},Wood,Stone,Wood,Ore,\nA,1,2,3,4,5")
    assert table.columns == ("name", "cost_wood", "stone", "gain_wood", "ore", "vp")
    assert [list(card.values()) for card in cards(table)] == [["A", "1", "2", "3", "4", "5"]]


def test_control_codes_are_left_out(read):
    table = read("name,cost,text\nA,1\x07,\x1b[32mA plain wall\x1b[0m")
    assert cards(table) == [{"name": "A", "cost": "1", "text": "A plain wall"}]


@pytest.mark.parametrize(
    ("written", "number"),
    [("0.6666666667", "0.667"), ("2.99999999", "3"), ("-5.55E-17", "0"), (".5", "0.5")],
)
def test_long_decimals_are_rounded(read, written, number):
    assert cards(read(f"name,cost\nA,{written}"))[0]["cost"] == number


def test_a_hyphen_in_a_heading_and_a_dash_for_nothing(read):
    assert cards(read("Name,Stone-Cost\nWall,-\n\x1a")) == [{"name": "Wall", "stone_cost": ""}]
