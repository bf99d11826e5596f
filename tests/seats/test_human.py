import io
from pathlib import Path

import pytest

import kibitz
from kibitz.playtest import live_games
from kibitz.playtest.record import read_record
from kibitz.seats import text_table
from kibitz.seats.outside import PlayerLeft
from long_lists import discarding
from support import after, kinds, shelf, written


@pytest.fixture
def types(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*lines, ""])))


def decision(state):
    return kibitz.seat("human", state.game).choose(state.view(state.seat))


def test_a_refused_move_gets_its_reason_and_another_try(types, capsys):
    state = shelf("chess").start(seed=0, position="4k3/4r3/8/8/8/8/4B3/4K3 w")
    types("e2d3", "99", "", "E1D1")
    assert decision(state).move == "e1d1"
    shown = capsys.readouterr().out
    assert '"e2d3" is not legal. Your king would be in check.' in shown
    assert "Pick from 1 to 1." in shown


def test_a_billion_moves_are_not_listed_and_can_still_be_made(types, capsys):
    state = discarding().start(seed=1)
    first = kinds(state, "hand[p1]")[0]
    types("moves", "1", "done")
    assert decision(state).move == f"drop {first}"
    assert "more than 50,000 moves, too many to list" in capsys.readouterr().out


def test_a_half_made_move_can_be_taken_back(types, capsys):
    state = shelf("chess").start(seed=0)
    types("back", "1", "back", "2", "2")
    chosen = decision(state)
    assert chosen.move == "g1h3"
    assert state.answer(chosen.answers[0]).answer(chosen.answers[1]).last_move == "g1h3"
    shown = capsys.readouterr().out
    assert "no half-made move" in shown
    assert "So far: move b1" in shown


def test_a_number_is_the_move_where_moves_are_numbers(types, capsys):
    types("1", "2")
    assert decision(after(shelf("connect_four").start(seed=0), *"111111")).move == "2"
    assert '"1" is not legal' in capsys.readouterr().out


@pytest.mark.parametrize("ending", [[], ["quit"]])
def test_leaving_keeps_the_moves_and_the_last_note(types, tmp_path, ending):
    types("note the middle", "b2", "note café", *ending)
    path = tmp_path / "game.jsonl"
    with live_games.begin(shelf("tic_tac_toe"), ["human", "random"], out=path) as sitting:
        with pytest.raises(PlayerLeft):
            sitting.runner.run()
    record = read_record(path)
    assert len(record.moves) == 2
    notes = {number: [note["text"] for note in notes] for number, notes in record.notes.items()}
    assert notes == {1: ["the middle"], 3: ["café"]}


def test_people_who_share_a_screen_see_only_their_own_hands(types, capsys):
    game = shelf("kuhn_poker")
    types("", "1", "", "1")
    with live_games.begin(game, ["human", "human"], seed=1) as sitting:
        cards = [kinds(sitting.runner.state, f"hand[p{seat}]")[0] for seat in (1, 2)]
        sitting.runner.run()
    _, first, second, *_ = capsys.readouterr().out.split("=" * 40)
    assert first.lstrip().startswith("Pass the keyboard to p1")
    assert second.lstrip().startswith("Pass the keyboard to p2")
    assert [[card in screen for card in cards] for screen in (first, second)] == [
        [True, False],
        [False, True],
    ]


def drawn(board, *moves, players=2):
    game = written(
        f"""
        components:
          mark: {{per: player}}
        containers:
          board: {board}
        actions:
          put: [choose: spot from board where empty(it), place: mark at spot]
        flow: [turns: {{actions: [put], limit: 3}}]
        """,
        players,
    )
    return text_table.draw(after(game.start(seed=0), *(f"put {cell}" for cell in moves)).view(None))


def test_a_square_board():
    lines = drawn("{type: grid, columns: 3, rows: 2, without: c2}", "a1", "b2", "c1", players=3)
    assert lines[:4] == ["   2 . O", "   1 X . #", "     a b c", "  p1: X mark"]


def test_a_hex_board_with_terrain():
    assert drawn("{type: hex, columns: 2, rows: 2, zones: {lake: b1}}", "a2")[:5] == [
        "       a   b",
        "   2   X   .",
        "   1 .   ~",
        "     a   b",
        "  ~ lake",
    ]


def test_a_graph():
    assert drawn("{type: graph, links: {inn: [mill, ford]}}", "mill") == [
        "  inn   .          joins mill, ford",
        "  mill  p1's mark  joins inn",
        "  ford  .          joins inn",
    ]


def test_cards_are_shown_with_their_properties_and_effects():
    text = " ".join(" ".join(text_table.draw(shelf("star_realms").start(seed=1).view(0))).split())
    assert "Explorer: type ship, cost 2. Primary: add 2 to trade pool." in text
    assert "trade deck 75 hidden" in text


def table_text(state, seat):
    return [" ".join(line.split()) for line in text_table.draw(state.view(seat))]


def test_goods_sides_and_an_offer_among_sixteen_players(types, capsys):
    state = kibitz.load(Path(__file__).parents[1] / "browser/caravan.grim").start(seed=0)
    types("share p2", "p16")
    assert decision(state).move == "share p2 p16"
    assert "p11" in capsys.readouterr().out.rpartition("So far")[2]
    lines = table_text(state, 0)
    assert "p13, your partner, side 1, score 2 (salt 2)" in lines
    assert "packs 2 wood, 2 silk, 2 salt" in lines
    assert not any(word in line for line in lines for word in ("offer", "wanted", "trader"))
    offered = state.play("swap wood wood, want salt")
    assert table_text(offered, 4)[-1] == "On offer from p1: 2 wood for 1 salt"


def test_rows_are_in_their_order_and_empty_groups_and_notes_on_abilities_are_left_out():
    game = written("""
        components:
          card:
            abilities: ability
            active_in: queue
            kinds:
              ash: {ability: "after rest once a turn: nothing", text: Rustles.}
              birch: {ability: "after rest first time each turn: nothing", text: Sways.}
        containers: {queue: {type: row, ordered: true}, melds: groups}
        actions: {rest: {pass: true}}
        flow:
          - move: box where birch to queue
          - move: box where ash to queue
          - turns: {actions: rest, times: 2}
    """)
    lines = table_text(game.start(seed=0).play("rest"), 0)
    assert lines[: lines.index("Pieces")] == ["Table", "queue birch, ash"]
