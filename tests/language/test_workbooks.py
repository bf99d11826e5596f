"""The three formats of workbook give the same cards, and refuse the same cells."""

import datetime
import io
import random
import zipfile

import openpyxl
import pytest
import xlwt

from kibitz.errors import RulesError, Span
from kibitz.language.nodes import Text
from kibitz.language.tables.card_table import read_table

ROWS = [
    ["My game"],
    ["Name", "Qty", "Cost", "Base", "Faction"],
    ["Café", 3, 0.1 + 0.2, True, "Blob"],
    ["two  words", 12.0, None, False, None],
]
CARDS = [
    {"name": "Café", "copies": "3", "cost": "0.3", "base": "true", "faction": "Blob"},
    {"name": "two  words", "copies": "12", "base": "false", "faction": "Blob"},
]
HIDDEN = [["Name"], ["Old"]]


def xlsx(rows, merged=False):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.title, hidden = "Deck", book.create_sheet("More")
    hidden.sheet_state = "hidden"
    for sheet, lines in ((book.active, rows), (hidden, HIDDEN)):
        for line in lines:
            sheet.append(line)
    for cell in (cell for line in book.active for cell in line if cell.is_date):
        cell.number_format = "d-mmm"
    if merged:
        book.active.merge_cells("E3:E4")
    book.save(saved)
    return saved.getvalue()


def xls(rows, merged=False):
    book, saved = xlwt.Workbook(), io.BytesIO()
    for name, lines in (("Deck", rows), ("More", HIDDEN)):
        sheet = book.add_sheet(name, cell_overwrite_ok=True)
        sheet.visibility = int(name == "More")
        for row, line in enumerate(lines):
            for column, value in enumerate(line):
                style = xlwt.easyxf(num_format_str="d-mmm" if hasattr(value, "day") else "General")
                value = xlwt.Formula(value[1:]) if str(value).startswith("=") else value
                sheet.write(row, column, value, style)
        if merged and name == "Deck":
            sheet.write_merge(2, 3, 4, 4, "Blob")
    book.save(saved)
    return saved.getvalue()


def ods_cell(value, merged):
    span = ' table:number-rows-spanned="2"' * (merged and value == "Blob")
    if value is None:
        return "<table:table-cell/>"
    if str(value).startswith("="):
        about = f'table:formula="of:{value}" office:value-type="float" office:value="0"'
        return f"<table:table-cell {about}/>"
    if isinstance(value, bool):
        about, text = f'"boolean" office:boolean-value="{str(value).lower()}"', "WAHR"
    elif isinstance(value, datetime.date):
        about, text = f'"date" office:date-value="{value}"', f"{value:%d-%b}"
    elif isinstance(value, str):
        about, text = '"string"', value.replace("  ", " <text:s/>")
    else:
        about, text = f'"float" office:value="{value}"', f"{value:.0f} €"
    note = "<office:annotation><text:p>a comment</text:p></office:annotation>"
    body = f"{note}<text:p><text:span>{text}</text:span></text:p>"
    return f"<table:table-cell office:value-type={about}{span}>{body}</table:table-cell>"


def ods(rows, merged=False, repeats=1):
    def table(name, lines):
        padding = '<table:table-cell table:number-columns-repeated="16000"/>'
        cells = ["".join(ods_cell(value, merged) for value in line) + padding for line in lines]
        counted = zip([*cells, padding], [1] * (len(cells) - 1) + [repeats, 10**6], strict=True)
        body = "".join(
            f'<table:table-row table:number-rows-repeated="{n}">{line}</table:table-row>'
            for line, n in counted
        )
        return f'<table:table table:name="{name}" table:style-name="{name}">{body}</table:table>'

    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    content = (
        f'<office:document-content {names}><office:automatic-styles><style:style style:name="More">'
        '<style:table-properties table:display="false"/></style:style></office:automatic-styles>'
        f"<office:body><office:spreadsheet>{table('Deck', rows)}{table('More', HIDDEN)}"
        "</office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", content)
    return saved.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(data, suffix):
        (tmp_path / f"cards.{suffix}").write_bytes(data)
        table = read_table(Text(f"cards.{suffix}", Span("game.grim", 1, 1, "")), tmp_path)
        if bad_cells := [each for column in table.bad_cells.values() for each in column]:
            raise RulesError(bad_cells)  # as for rules that read every column
        return [{key: text.value for key, text in row.values.items()} for row in table.rows]

    return read


each_format = pytest.mark.parametrize("write", [xlsx, xls, ods])


@each_format
def test_each_format_gives_the_same_cards(read, write):
    assert read(write(ROWS, merged=True), write.__name__) == CARDS


@each_format
@pytest.mark.parametrize(
    ("value", "advice"), [("=2*3", "not been worked out"), (datetime.date(2031, 1, 2), "a date")]
)
def test_each_format_names_the_sheet_and_the_cell(read, write, value, advice):
    with pytest.raises(RulesError, match=rf'sheet "Deck", cell B2: .*{advice}'):
        read(write([["Name", "Cost"], ["A", value]]), write.__name__)


def test_a_formula_that_a_script_left_at_0_is_refused_but_a_real_0_is_not(read):
    def with_results(first, second, flag=b"fullCalcOnLoad"):
        original = io.BytesIO(xlsx([["Name", "Cost"], ["A", "=0*1"], ["B", "=2*2"]]))
        with zipfile.ZipFile(original) as parts, zipfile.ZipFile(copy := io.BytesIO(), "w") as out:
            for name in parts.namelist():
                xml = parts.read(name).replace(b"fullCalcOnLoad", flag)
                for result in (first, second):
                    xml = xml.replace(b"<v />", b"<v>%d</v>" % result, 1)
                out.writestr(name, xml)
        return [card["cost"] for card in read(copy.getvalue(), "xlsx")]

    with pytest.raises(RulesError, match=r"(?s)B2: this formula has not.*B3: this formula has not"):
        with_results(0, 0)
    assert with_results(0, 4) == ["0", "4"]
    assert with_results(0, 0, flag=b"iterate") == ["0", "0"]


def test_rows_repeated_past_the_limit_are_refused(read):
    assert len(read(ods([["Name"], ["A"]], repeats=3), "ods")) == 3
    with pytest.raises(RulesError, match="limit"):
        read(ods([["Name"], ["A"]], repeats=10**9), "ods")


@pytest.mark.parametrize("write", [xls, ods])
def test_every_mutant_is_read_or_refused_with_a_position(read, write):
    rng, original = random.Random(0), write(ROWS)
    for _ in range(60):
        data = bytearray(original)
        data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            assert all("name" in card for card in read(bytes(data), write.__name__))
        except RulesError as error:
            assert all(problem.span for problem in error.problems)
