import re
import textwrap
from html.parser import HTMLParser
from pathlib import Path

import pytest

from board_games import GAMES
from editing import add, contents, edit
from kibitz.language.display import COLOURS, ICONS
from kibitz.studio.design import Design
from kibitz.studio.rulebook import pieces, printing
from kibitz.studio.rulebook.board_sheets import printed_boards
from kibitz.studio.rulebook.book import Rulebook
from support import shelf

NASTY = "<script>x</script> *a* [b](c) | _d_ &amp;"
GAME = f"""
grim: 1
game: {{name: "{NASTY}", players: 2..3, text: "{NASTY} {{purse}}"}}
numbers:
  purse: {{by_players: {{2: 9, 3: 7}}}}
components:
  card: {{table: cards.csv}}
containers:
  deck: {{type: draw_pile, start: card}}
  hand: {{type: hand}}
variables:
  coins: {{per: player, start: purse}}
actions:
  draw: ["deal(1, deck, hand)", "coins -= reveal(hand.cost)"]
flow:
  - repeat 2:
      - shuffle: deck
      - turns: {{actions: [draw], limit: 1}}
"""


class Read(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_texts_stay_text_and_figures_follow_the_players(run):
    add("odd.grim", GAME)
    add("cards.csv", f'name,copies,cost,text\n<b>Axe,2 per player,1,"{NASTY}"\nBow,1,2,\n')
    assert run("rulebook", "odd.grim").code == 0
    book, cards = Read("odd-rulebook/rulebook.html"), Read("odd-rulebook/cards.html")
    assert f"{NASTY} 9 (7 with 3 players)" in book.text
    assert book.text.count(NASTY) == 4
    assert cards.text.count("<b>Axe") == 6
    assert not (book.tags | cards.tags) & {"script", "a"}
    assert (
        "- Repeat 2 times:\n  - Shuffle the deck." in Path("odd-rulebook/rulebook.md").read_text()
    )


def test_pages_take_their_places_and_an_edit_is_never_overwritten(enter, run):
    root = enter()
    add(
        "rulebook/tips.md",
        "# Advice\n\n## Early\n\n- Dig twice for {2 * stone_yield}. <!-- 7 -->\n",
    )
    add("rulebook/costs.md", "---\nA motto.\n\n---\n\n| A |\n|-|\n| stone \\| ore: {ore_yield} |\n")
    assert run("rulebook").code == 0
    text = Path("rulebook/rulebook.md").read_text()
    assert "## Advice\n\n### Early\n\n- Dig twice for 6." in text
    assert "The game lasts 6 rounds." in text
    assert "A motto." in text
    assert "| stone \\| ore: 2 |" in text
    assert "Repeat" not in text

    assert "own --out" in run("rulebook", "--set", "rounds=4").err
    edit("rulebook/rulebook.md", "Dig twice", "Dig often")
    before = contents(root)
    assert "did not write" in run("rulebook").err
    assert contents(root) == before


@pytest.mark.parametrize("name", ["jaipur", "star_realms", "skirmish"])
def test_the_sheets_have_every_piece_once(name):
    game = shelf(name)
    sheets = list(pieces.sheets(Design.of([game])))
    fronts = [piece for sheet in sheets if not sheet.are_backs for piece in sheet.pieces]
    assert len(fronts) == game.rules.catalog.everything.bit_count()
    page = printing.cards_page(Design.of([game]))
    assert set(re.findall(r'href="#(\w+)"', page)) <= set(re.findall(r'id="(\w+)"', page))
    assert ('class="board"' in page) == (name == "skirmish")


def design_of(sections, folder):
    path = folder / "test.grim"
    path.write_text(f"grim: 1\ngame: {{name: Test, players: 2}}{textwrap.dedent(sections)}")
    return Design.load(path)


@pytest.mark.parametrize("name", GAMES)
def test_every_board_is_on_the_sheets_and_in_the_rulebook(name, tmp_path):
    design = design_of(GAMES[name], tmp_path)
    game = design.game
    boards = [board for board in game.rules.boards.values() if board.role == "cells"]
    copies = sum(game.players if board.per_player else 1 for board in boards)
    assert printing.cards_page(design).count('<use href="#board_') == copies
    assert printing.rulebook_page(Rulebook(design, None), "").count("<figure>") == len(boards)


def test_a_map_is_printed_with_its_names_and_a_space_for_each_step_of_a_link(tmp_path):
    page = printing.cards_page(design_of(GAMES["routes"], tmp_path))
    assert "Paris-Rome" not in Rulebook(design_of(GAMES["routes"], tmp_path), None).markdown()
    assert (">New York</text>" in page, page.count("<rect")) == (True, 3 + 6 + 2 + 4 + 4)


def test_a_large_board_is_cut_into_pages_and_its_pieces_fit_its_cells():
    game = shelf("go", size=19)
    (board,) = printed_boards(game)
    assert len(board.pages) == 4
    assert all(w * board.cell <= 189 and h * board.cell <= 245 for _, _, w, h in board.pages)
    assert {sheet.size for sheet in pieces.sheets(Design.of([game]))} == {board.cell}
    assert board.cell >= 16


def test_a_shape_is_printed_square_by_square(tmp_path):
    design = design_of(
        """
        components: {patch: {turns: true, kinds: {ell: {shape: "#./##"}}}}
        containers: {quilt: {type: grid, columns: 4, rows: 4}}
        actions: {sew: [lay: ell on quilt]}
        flow: [turns: {actions: [sew], limit: 1}]
        """,
        tmp_path,
    )
    ((patch,),) = (sheet.pieces for sheet in pieces.sheets(design))
    assert (patch["squares"], patch["extent"]) == ([(0.5, 1.5), (1.5, 1.5), (0.5, 0.5)], (2, 2))
    assert patch["size"] == printed_boards(design.game)[0].cell


def test_backs_are_mirrored_to_meet_their_fronts():
    *_, fronts, backs = pieces.sheets(Design.of([shelf("jaipur")]))
    assert backs.are_backs
    assert [backs.pieces[n // 6 * 6 + 5 - n % 6] for n in range(18)] == fronts.pieces


def test_every_icon_and_colour_of_the_table_can_be_printed():
    icons, colours = printing.drawings()
    assert all(any(icons[name]) for name in ICONS)
    assert set(colours) == set(COLOURS)
