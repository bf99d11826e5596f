"""A stated position has to keep the file's invariants."""

import pytest

import kibitz
from board_games import board_game
from kibitz.playtest.record import Writer
from support import shelf, written

ROW = """
components: {disc: {per: player}}
containers:
  board: {type: grid, columns: 4, rows: 1}
variables: {laid: 0}
actions:
  lay: [choose: c from board where empty(it), place: disc at c, laid += 1]
flow:
  - laid = board.pieces.count
  - turns: {actions: [lay], until: full(board)}
invariants:
  - laid == board.pieces.count
  - not (occupied(a1) and occupied(d1) and empty(b1))
  - that: me != to_move or my.disc.count <= opponent.disc.count
    else: It is the other player's turn.
"""


@pytest.mark.parametrize(
    ("game", "position", "reason"),
    [
        ("connect_four", "7/7/7/7/x6/7", "cannot float"),
        ("connect_four", "7/7/7/7/ooo4/xxxx3 p2", "already be over"),
        ("tic_tac_toe", "xxx/oo1/3 o", "already be over"),
        ("go", "9/9/9/9/9/9/9/S8/sS7 white", "no liberty"),
    ],
)
def test_the_shelf_refuses_impossible_positions(game, position, reason):
    with pytest.raises(kibitz.RulesError, match=reason):
        shelf(game).start(0, position=position)


def test_the_reason_is_the_invariants_own_or_else_its_text():
    game = written(ROW)
    with pytest.raises(kibitz.RulesError, match="impossible: It is the other player's turn"):
        game.start(0, position="x3 p1")
    with pytest.raises(kibitz.RulesError, match=r'impossible: "not \(occupied'):
        game.start(0, position="x2o p1")


def test_the_set_up_runs_before_a_position_is_judged():
    assert written(ROW).start(0, position="x3 p2").seat == 1


def test_a_name_in_the_file_wins_over_to_move():
    own = ROW.replace("variables: {laid: 0}", "variables: {laid: 0, to_move: {type: player}}")
    assert written(own).start(0, position="x3 p1").seat == 0


def test_an_impossible_position_is_bad_input(run):
    done = run("play", "chess", "--position", "4k3/4R3/8/8/8/8/8/4K3 w")
    assert done.code == 2 and "cannot be in check" in done.err


def test_a_record_from_such_a_position_still_replays(run, tmp_path):
    position = "xxx/oo1/3 o"
    opening = shelf("tic_tac_toe").restart(0, position=position)
    Writer.create(tmp_path / "old.jsonl", opening, 0, ["human"] * 2, position=position).close()
    assert run("replay", "old.jsonl").out.startswith("OK")


def test_a_position_in_braces_states_any_board_and_variable():
    state = board_game("routes").start(
        position="{world: {p2: {train: Rome-Paris}}, 'visits[Oslo]': 3, turn: p2}"
    )
    seen = state.to_json()
    assert seen["containers"]["world_links"]["cells"] == {
        "Paris-Rome": {"kind": "train", "owner": "p2"}
    }
    assert (seen["variables"]["visits[Oslo]"], state.seat) == (3, 1)
    walls = board_game("walls").start(position="{p2.wall: rb/2, path: {pawn: 4}}").to_json()
    assert [list(walls["containers"][f"wall[p{n}]"]["cells"]) for n in (1, 2)] == [[], ["a2", "b2"]]


@pytest.mark.parametrize(
    ("name", "position", "message"),
    [
        ("routes", "3", "a map has no rows, so a position in Test reads: {world:"),
        ("routes", "{wolrd: {}}", 'did you mean "world"'),
        ("routes", "{world: {train: Paris", "position:1"),
        ("walls", "{bag: red}", '"bag" is neither'),
    ],
)
def test_a_bad_position_in_braces_says_why(name, position, message):
    with pytest.raises(kibitz.KibitzError) as caught:
        board_game(name).start(position=position)
    assert message in str(caught.value)
