"""Damaged card tables, as CSV and as XLSX: each loads and plays, or is refused at a place."""

import contextlib
import csv
import datetime
import io
import os
import re
import shutil
import sys
import zipfile

import campaign
import damage
import openpyxl

import kibitz
from kibitz.language.loader import load_rules
from kibitz.language.reader import read_rules
from kibitz.lowering.registry import vocabulary
from kibitz.runtime.shelf import SHELF
from kibitz.text.rules_text import rules_text

CELLS = ["#REF!", "=A1", "1,5", "1.000", "1e+99", "9E+09", "-", "TRUE", "Total", "# ", "name"]
CELLS += ["copies", "0", "2", "17", "300", "70000", "1 per player", "0 per player", "a; b", "x y"]
TYPED = [*damage.NUMBERS[:12], 2.5, 1e300, True, datetime.date(2024, 1, 2), datetime.time(2, 1)]
ENCODINGS = ["utf-8"] * 6 + ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "shift_jis"]
IN_XML = ["0", "-1", "99999999", "1e999", "XFD1048576", "A1:XFD1048576", "A0", "s", "b", "e", "d"]
# Compiling takes far longer than reading, so only this share of the tables that load is played.
PLAYED = 0.15


def damaged_rows(rows, rng):
    rows, words = [list(row) for row in rows], [*CELLS, *rng.choice(rows), *rows[0]]
    for _ in range(rng.choice([0, 1, 1, 1, 2, 4])):
        row = rng.choice(rows or [[]])
        at = rng.randrange(len(row)) if row else None
        match rng.randrange(8) if row else 0:
            case 0:
                rows = damage.in_list(rows, rng)
            case 1:
                row[:] = damage.in_list(row, rng)
            case 2:
                rows = [each[:at] + each[at + 1 :] for each in rows]
            case 3:
                row[at] = rng.choice(words)
            case _:
                row[at] = damage.in_text(row[at], rng, words)
    return rows


def as_text(rows, rng):
    text = io.StringIO()
    ending, mark = rng.choice(["\n", "\r\n", "\r"]), rng.choice(",,,;\t|")
    csv.writer(text, delimiter=mark, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(rng.choice(ENCODINGS), errors="replace")


def as_workbook(rows, rng):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        cells = (re.sub("[\0-\x08\x0b-\x1f\ud800]", "", cell) for cell in row)
        book.active.append([int(c) if re.fullmatch("[0-9]{1,9}", c) else c or None for c in cells])
    row, column = rng.randint(1, len(rows) + 1), rng.randint(1, 6)
    match rng.randrange(6):
        case 0:
            book.active.cell(row, column, rng.choice(TYPED))
        case 1:
            book.active.merge_cells(None, row, column, row + rng.randrange(4), column + row % 2)
        case 2:
            book.copy_worksheet(book.active).sheet_state = rng.choice(["visible", "hidden"])
    book.save(saved)
    return with_a_damaged_part(saved, rng) if rng.random() < 0.5 else saved.getvalue()


def with_a_damaged_part(workbook, rng):
    """The archive stays sound, and mostly so does its XML."""
    with zipfile.ZipFile(workbook) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice([*parts, *["xl/worksheets/sheet1.xml"] * len(parts)])
    xml = parts[name].decode()
    values = list(re.finditer(r'(?<==")[^"]*|(?<=<v>)[^<]*', xml))
    if values and rng.random() < 0.7:
        value = rng.choice(values)
        other = rng.choice([*IN_XML, "", "9" * 5000, rng.choice(values)[0]])
        parts[name] = (xml[: value.start()] + other + xml[value.end() :]).encode()
    else:
        elements = re.findall(r"<c .*?</c>|<[^>]*>|[^<]+", xml)
        parts[name] = "".join(damage.in_list(elements, rng)).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def play(game, rng):
    rules_text(game)
    state = game.start(rng.getrandbits(32))
    while not state.over and state.move_count < 30:
        state = state.answer(rng.choice(state.answers()))
    state.view(0).to_json()


@contextlib.contextmanager
def fuzzer(folder):
    os.environ["KIBITZ_CACHE"], samples = str(folder / "cache"), []
    for table in sorted(SHELF.glob("*/*.csv")):
        rows = list(csv.reader(table.read_text(encoding="utf-8").splitlines()))
        for suffix, save in ((".csv", as_text), (".xlsx", as_workbook)):
            home = shutil.copytree(table.parent, folder / f"{table.parent.name}{suffix}")
            rules, copy = (
                home / f"{table.parent.name}.grim",
                (home / table.name).with_suffix(suffix),
            )
            rules.write_bytes(rules.read_bytes().replace(table.name.encode(), copy.name.encode()))
            samples.append((rules, read_rules(rules), copy, rows, save))
    weights = [rules.stat().st_size ** -2 for rules, *_ in samples]  # a small game is quicker

    def case(rng):
        rules, document, table, rows, save = rng.choices(samples, weights)[0]
        data = save(damaged_rows(rows, rng), rng)
        table.write_bytes(damage.in_bytes(data, rng) if rng.random() < 0.15 else data)
        try:
            load_rules(document, rules.parent, vocabulary(), None, {})
            if rng.random() > PLAYED:
                return f"{table.suffix} read"
            play(kibitz.load(rules), rng)
        except kibitz.RulesError as error:
            assert error.problems[0].span, f"no place is given: {error}"
            return f"{table.suffix} {campaign.refused(error)}"
        return f"{table.suffix} read, compiled and played"

    yield case


if __name__ == "__main__":
    sys.exit(campaign.run(__doc__, fuzzer))
