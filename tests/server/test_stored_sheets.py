"""A table keeps a copy of its card sheet, which nobody can mend afterwards."""

from editing import edit

RULES = """
components:
  card:
    table: {file: decks/cards.csv, copies: 1}
containers:
  street: {type: row, start: card}
  town: {type: row, per: player}
actions:
  take:
    - choose: c from street
    - move: c to town
flow:
  - turns: {actions: [take], once: true}
"""


def test_a_table_opens_although_its_sheet_would_now_be_asked_about(start, rules_file, tmp_path):
    (tmp_path / "decks").mkdir()
    (tmp_path / "decks/cards.csv").write_text("Name,Num\nField,8\nTower,3\n")
    host = start(rules_file(RULES))
    table = host.table("test", None, None)
    host.seat_all(table)[0].move("take Field")
    # As release 0.1.0 stored it, with nothing said of the column.
    [draft] = (tmp_path / "data").rglob("test.grim")
    edit(draft, "{file: decks/cards.csv, copies: 1}", "decks/cards.csv")
    second = start("tic_tac_toe").seat_all(table)[1]
    assert second.move("take Tower")["status"] == "over"
