"""`init --cards` and `init --blank`."""

import json
from pathlib import Path

import openpyxl
import pytest

import kibitz
from editing import add, contents, edit


def deck(root, players=None):
    kinds = kibitz.load(root, players=players).rules.catalog.kinds
    return {kind.name: kind.copies for kind in kinds}


def to_do(run, root):
    done = run("gates", root, "--stages", "--json")
    assert done.code == 0, done.out
    return [" ".join(stage["to_do"]) for stage in json.loads(done.out)["stages"]]


def test_a_blank_project_is_green_and_has_every_stage_ahead(run):
    assert run("init", "fresh", "--blank").code == 0
    assert not [path for path, data in contents("fresh").items() if b"quarry" in data.lower()]
    assert all(to_do(run, "fresh"))
    edit("fresh/fresh.grim", "A first guess at a game that is soon over.", "One for each finger.")
    edit("fresh/fresh.grim", "      - deal: up to 1 from deck to hand\n", "")
    assert run("rulebook", "fresh").code == 0
    assert to_do(run, "fresh")[3:5] == ["", ""]


@pytest.mark.parametrize(
    ("sheet", "kinds", "said"),
    [
        ("Name,Num,VP,Text\nA,8,1,Gain {G}\nB,3,2,", {"A": 8, "B": 3}, "copies: Num"),
        ("Suit;Rank;Size\nred;1;1.200\nred;2;3", {"red_1": 1, "red_2": 1}, "no column of names"),
        ("Name,3p,4p\nA,3,4\nB,1,2", {"A": 3, "B": 1}, "6 pieces with 4 players"),
        ("Card,Qty\nShips\nA,3+\nB,4?", {"A": 0, "B": 4}, "Ships"),
    ],
)
def test_a_project_starts_from_a_sheet_as_it_is(run, sheet, kinds, said):
    add("my cards (2).csv", sheet)
    done = run("init", "game", "--cards", "my cards (2).csv")
    assert (done.code, said in done.out) == (0, True)
    assert Path("game/my cards (2).csv").read_text() == sheet
    assert deck("game") == kinds
    assert all(to_do(run, "game"))


def test_each_sheet_of_cards_is_a_deck_and_a_workbook_may_be_in_the_folder(run):
    book = openpyxl.Workbook()
    book.active.append(["Print on card stock"])
    for name in ("Items", "Heroes", "Old ideas"):
        sheet = book.create_sheet(name)
        for row in (["Name", "Qty"], ["Rope", 4], [name, 2]):
            sheet.append(row)
    Path("game").mkdir()
    book.save("game/all.xlsx")
    assert "Old ideas" in run("init", "game", "--cards", "game/all.xlsx").out
    assert deck("game") == {"Rope": 4, "Items": 2, "Rope hero": 4, "Heroes hero": 2}
    assert all(to_do(run, "game"))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--cards", "none.csv"], "there is no file"),
        (["--cards", "bad.csv"], "cell A2"),
        (["--cards", "bad.csv", "--python"], "does not go with"),
        (["--blank", "--from", "quarry"], "does not go with"),
    ],
)
def test_nothing_is_written_for_a_start_that_fails(run, words, advice):
    add("bad.csv", "Name,Cost\n#REF!,2\n")
    assert advice in run("init", "game", *words).err
    assert not Path("game").exists()
