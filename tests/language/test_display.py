"""The `table` section, and card tables as a game reads them."""

import shutil

import pytest

import kibitz
from kibitz.runtime.shelf import locate
from support import refusal, written

GAME = """
components:
  card:
    each: {rank: 1..2, suit: [hearts, spades]}
containers:
  deck: {type: draw_pile, start: card}
  row: {type: row}
flow: [tie]
table:
"""


def test_later_hints_replace_earlier_ones_and_leave_the_rules_alone():
    hints = (
        '  layout: [row]\n  pieces: {card: {colour: black, glyph: C}, hearts: {colour: "#cc0000"}}'
    )
    game = written(GAME + hints)
    display = game.rules.display
    assert (display.look("1_hearts").colour, display.look("1_hearts").glyph) == ("#cc0000", "C")
    assert display.look("2_spades").colour == "black"
    assert sorted(["deck", "row"], key=display.position) == ["row", "deck"]
    assert game.fingerprint == written(GAME).fingerprint


@pytest.mark.parametrize(
    ("hint", "cause"),
    [
        ("layout: [dekc]", 'did you mean "deck"'),
        ("pieces: {crad: {glyph: C}}", 'did you mean "card"'),
        ("pieces: {card: {color: red}}", 'did you mean "colour"'),
        ("pieces: {card: {colour: rde}}", 'did you mean "red"'),
        ("pieces: {card: {picture: ../secret.png}}", "own folder"),
        ("pieces: {card: {picture: missing.png}}", "there is no file"),
        ("pieces: {card: {icon: hart}}", 'did you mean "heart"'),
        ('pieces: {card: {corner: "{rnak}"}}', 'did you mean "rank"'),
        ("names: {dekc: {label: Deck}}", 'did you mean "deck"'),
        ("names: {deck: {show: points}}", '"show" cannot be "points"'),
        ("names: {deck: {confirm: true}}", 'has no key "confirm"'),
    ],
)
def test_a_bad_hint(hint, cause):
    assert cause in str(refusal(f"{GAME}  {hint}"))


def quarry_with(tmp_path, change):
    shutil.copytree(locate("quarry").parent, tmp_path, dirs_exist_ok=True)
    table = tmp_path / "buildings.csv"
    table.write_text("\n".join(map(change, table.read_text().splitlines())))
    return kibitz.load(tmp_path)


def test_the_order_of_columns_does_not_change_the_game(tmp_path):
    mirrored = quarry_with(tmp_path, lambda line: ",".join(line.split(",")[::-1]))
    assert mirrored.fingerprint == kibitz.load("quarry").fingerprint


def test_a_column_that_no_rule_reads_may_hold_anything(tmp_path):
    notes = iter(["Notes,Owner", "3,me", "see page 4,", '"1,200",', "#DIV/0!,", *["a,b"] * 9])
    annotated = quarry_with(tmp_path, lambda line: f"{line},{next(notes)}".replace(",0,", ",-,"))
    assert annotated.fingerprint == kibitz.load("quarry").fingerprint
    assert annotated.playouts(200) == kibitz.load("quarry").playouts(200)


def test_a_column_that_only_hints_mention_is_no_part_of_the_rules(tmp_path):
    shades = iter(["shade", *"abcdefgh"])
    quarry_with(tmp_path, lambda line: f"{line},{next(shades)}")
    rules = tmp_path / "quarry.grim"
    rules.write_text(rules.read_text().replace('corner: "{points}"', 'corner: "{shade}"'))
    assert kibitz.load(rules).rules.display.look("Wall").corner == "{shade}"
    assert kibitz.load(rules).fingerprint == kibitz.load("quarry").fingerprint


def test_a_bad_cell_in_a_column_that_is_read_is_refused(tmp_path):
    with pytest.raises(kibitz.RulesError, match="cell C5: this cell's formula failed"):
        quarry_with(tmp_path, lambda line: line.replace("Bridge,3,4", "Bridge,3,#REF!"))


def test_a_row_of_sums_is_not_a_card_whatever_it_is_called(tmp_path):
    with pytest.raises(kibitz.RulesError, match="looks like a total"):
        quarry_with(tmp_path, lambda line: line + "\nAll,20,21,7,41," * line.startswith("Keep"))
    total = quarry_with(tmp_path, lambda line: line + "\nSumme,20,,,," * line.startswith("Keep"))
    assert total.fingerprint == kibitz.load("quarry").fingerprint


@pytest.mark.parametrize("cell", ["4 stone", "X"])
def test_a_word_among_numbers_is_named_by_its_cell(tmp_path, cell):
    with pytest.raises(kibitz.RulesError, match=f'cell C5: "{cell}" is not a number'):
        quarry_with(tmp_path, lambda line: line.replace("Bridge,3,4", f"Bridge,3,{cell}"))
