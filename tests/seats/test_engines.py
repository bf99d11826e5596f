"""`gtp:` and `uci:` seats, against a stand-in engine, and against GNU Go and Stockfish."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import chess
import pytest

import kibitz
from kibitz import KibitzError, arena
from kibitz.playtest import live_games
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer
from kibitz.seats import fen
from support import after, random_states, shelf, written

STAND_IN = Path(__file__).with_name("stand_in_engine.py")
PLACING = """
components:
  disc: {per: player}
containers:
  board: {type: grid, columns: 9, rows: 9}
actions:
  play:
    notation: "{spot}"
    steps:
      - choose: spot from board where empty(it)
      - place: disc at spot
flow:
  - turns: {actions: [play], while: board where empty(it)}
scoring: {score: count(board where mine(it))}
"""


class Engines:
    """Makes specs for the stand-in, and reads what it was told."""

    def __init__(self, folder):
        self.log = folder / "log"

    def __call__(self, protocol, *replies):
        words = [sys.executable, STAND_IN, protocol, self.log, *replies]
        return f"{protocol}:{shlex.join(map(str, words))}"

    def told(self):
        return [line for line in self.log.read_text().splitlines() if not line.startswith("pid")]

    def running(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [line for line in lines if line.startswith("pid") and is_running(int(line[4:]))]


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
def engine(tmp_path):
    engines = Engines(tmp_path)
    yield engines
    assert not engines.running()


def moves(spec, *states):
    seat = kibitz.seat(spec, states[0].game)
    try:
        return [each.move for each in seat.choose_many([s.view(s.seat) for s in states])]
    finally:
        seat.close()


def installed(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/games")
    if not found:
        (pytest.fail if os.environ.get("KIBITZ_NO_SKIPS") else pytest.skip)(f"install {name}")
    return shlex.quote(found)


def replayed(game, folder):
    records = [read_record(path) for path in sorted(folder.iterdir())]
    assert {Replayer(game).replay(record).word for record in records} == {"OK"}
    assert all(record.end for record in records)
    return records


def test_gtp_is_told_the_board_and_then_only_what_is_new(engine):
    start = shelf("go").start(0)
    first, other = after(start, "J9"), after(start, "A1", "pass")
    spec = engine("gtp") + ",level=3,time=1.5,send=showboard"
    assert moves(spec, first, after(first, "A1", "B1"), other) == ["A1", "C1", "B1"]
    assert engine.told() == [
        *("protocol_version", "boardsize 9", "komi 7.5", "showboard", "level 3"),
        *("time_settings 0 2 1", "clear_board", "play b J9", "genmove w", "play b B1", "genmove w"),
        *("clear_board", "play b A1", "play w pass", "genmove b", "quit"),
    ]


def test_gtp_skips_the_letter_i_where_the_file_does_not(engine):
    state = after(written(PLACING).start(0), "i1")
    assert moves(engine("gtp", "= j2"), state) == ["i2"]
    assert {"play b J1", "komi 0"} <= set(engine.told())


def test_gtp_keeps_the_cells_names_on_a_board_of_hexes(engine):
    game = written(PLACING.replace("type: grid", "type: hex, slant: true"))
    assert moves(engine("gtp", "= i2"), after(game.start(0), "i1")) == ["i2"]
    assert {"boardsize 9", "play b I1"} <= set(engine.told())


def test_gtp_is_given_a_stated_position_piece_by_piece(engine):
    state = shelf("go").start(0, position="9/9/9/9/9/9/9/9/Ss7 white")
    assert moves(engine("gtp"), after(state, "C1")) == ["D1"]
    assert engine.told()[-5:-1] == ["play b A1", "play w B1", "play w C1", "genmove b"]


def test_gtp_is_given_the_pieces_that_a_game_starts_with(engine):
    game = written(PLACING.replace("rows: 9", "rows: 9, start: {p1: {disc: 'a1, b1'}}"))
    assert moves(engine("gtp"), game.start(0)) == ["c1"]
    assert "komi 0" in engine.told()
    with pytest.raises(KibitzError, match="only begin at the usual start"):
        moves(engine("gtp"), game.start(0, position="9/9/9/9/9/9/9/9/D8"))


def test_uci_is_told_its_options_the_game_and_its_limits(engine):
    start = shelf("chess").start(0)
    first, other = after(start, "e2e4"), after(start, "d2d4")
    spec = engine("uci") + ",option.skill level=3,option.Style=Very Risky,depth=2,time=0.05"
    assert moves(spec, first, after(first, "h7h6", "d2d4"), other) == ["h7h6", "h8h7", "h7h6"]
    begun, go = f"position fen {chess.STARTING_FEN} moves", "go depth 2 movetime 50"
    assert engine.told() == [
        *("uci", "setoption name Skill Level value 3", "setoption name Style value Very Risky"),
        *("isready", "ucinewgame", "isready", f"{begun} e2e4", go, f"{begun} e2e4 h7h6 d2d4", go),
        *("ucinewgame", "isready", f"{begun} d2d4", go, "quit"),
    ]


def test_uci_promotes_from_a_stated_position(engine):
    state = shelf("chess").start(0, position="k7/7P/8/8/8/8/8/K7 w - - 3 9")
    assert moves(engine("uci"), state) == ["h7h8r"]
    assert engine.told()[-3:-1] == ["position fen k7/7P/8/8/8/8/8/K7 w - - 3 1", "go movetime 100"]


def test_fen_is_as_python_chess_writes_it():
    board = chess.Board()
    opening = after(shelf("chess").start(0), "e2e4", "a7a6", "e4e5", "d7d5")
    assert fen.written(opening, 0).endswith(" w KQkq d6 0 1")
    for state in random_states(shelf("chess"), 3, limit=160):
        if not state.mid_move:
            if state.move_count:
                board.push_uci(state.last_move)
            assert fen.written(state, 0).split()[:5] == board.fen().split()[:5]
    assert board.ply() > 60


@pytest.mark.parametrize(
    ("protocol", "game", "reason"),
    [
        ("gtp", "jaipur", "no way to be told of secrets"),
        ("uci", "backgammon", "no way to be told of chance"),
        ("gtp", "for_sale", "needs two players"),
        ("gtp", "connect_four", 'this game has the move "1"'),
        ("gtp", "chess", 'this game has the move "b1a3"'),
        ("uci", "tic_tac_toe", 'this game has the move "a1"'),
    ],
)
def test_a_game_that_does_not_fit_starts_no_program(engine, protocol, game, reason):
    with pytest.raises(KibitzError, match=f"{protocol.upper()} engine cannot play .*{reason}"):
        kibitz.seat(engine(protocol), shelf(game))
    assert not engine.log.exists()


@pytest.mark.parametrize(
    ("protocol", "options", "message"),
    [
        ("gtp", ",levl=1", 'did you mean "level"'),
        ("gtp", ",depth=1", 'no option "depth"'),
        ("gtp", ",level=low", "should be a whole number"),
        ("gtp", ",level=1,level=2", "gives level twice"),
        ("gtp", ",komi=much", "should be a number"),
        ("gtp", ",send=a\nb", "one line of text"),
        ("gtp", ",send=dance", 'refused "dance": unknown command'),
        ("gtp", ",illegal=win", '"stop" or "resign"'),
        ("uci", ",time=0", "number of seconds"),
        ("uci", ",depth=0", "1 or more"),
        ("uci", ",option.Skil Level=1", 'did you mean "Skill Level"'),
        ("uci", ",option.Skill Level=21", "from 0 to 20"),
        ("uci", ",option.Ponder=yes", "true or false"),
        ("uci", ",option.Style=Odd", "Solid or Very Risky"),
    ],
)
def test_a_wrong_option_is_refused(engine, protocol, options, message):
    with pytest.raises(KibitzError, match=message):
        kibitz.seat(engine(protocol) + options, shelf("go" if protocol == "gtp" else "chess"))


@pytest.mark.parametrize(
    ("protocol", "reply", "message"),
    [
        ("gtp", "die", r'(?s)without giving a reply to "genmove w" .exit status 1.*out of memory'),
        ("gtp", "Hmm", "but wrote: Hmm"),
        ("gtp", "= Z99", 'but gave "Z99"'),
        ("gtp", "? no idea", 'refused "genmove w": no idea'),
        ("gtp", "= E5", 'illegal move: "E5" is not legal.*The moves so far: E5$'),
        ("uci", "bestmove", "should write a line such as"),
        ("uci", "bestmove (none)", "found no move"),
        ("uci", "bestmove e7e4", "illegal move"),
        ("uci", "bestmove 0000", 'illegal move: "pass"'),
    ],
)
def test_a_failure_is_told_and_ends_the_program(engine, protocol, reply, message):
    game, move = ("go", "E5") if protocol == "gtp" else ("chess", "e2e4")
    seat, view = (
        kibitz.seat(engine(protocol, reply), shelf(game)),
        after(shelf(game).start(0), move).view(1),
    )
    with pytest.raises(KibitzError, match=message):
        seat.choose(view)
    assert not engine.running()
    with pytest.raises(KibitzError, match="has been closed"):
        seat.choose(view)


@pytest.mark.parametrize("reply", ["hang", "babble"])
def test_an_engine_that_never_moves_is_killed(engine, reply):
    seat = kibitz.seat(engine("uci", reply), shelf("chess"))
    seat._timeout = 0.2  # a busy machine may take longer to start it
    with pytest.raises(KibitzError, match=r"gave no reply to .* in 0\.2 s.*timeout="):
        seat.choose(shelf("chess").start(0).view(0))


def test_a_resignation_ends_a_game_and_its_record(engine, tmp_path):
    game, out = shelf("go"), tmp_path / "records" / "game.jsonl"
    with live_games.begin(
        game, [engine("gtp", ".", "= resign"), "random"], seed=1, out=out
    ) as live:
        live.runner.run()
    assert {"over": True, "returns": [-1, 1], "resigned": ["p1"]}.items() <= live.to_json().items()
    (record,) = replayed(game, out.parent)
    assert (record.header["version"], record.resigned, record.end["returns"]) == (
        2,
        {0: 3},
        [-1, 1],
    )


def test_a_match_counts_a_resignation_and_a_forfeit_as_losses(engine, tmp_path):
    game, spec = shelf("tic_tac_toe"), engine("gtp", "= resign", "= pass") + ",illegal=resign"
    result = arena.match(game, [spec, "random"], games=2, workers=1, out=tmp_path / "records")
    assert (result.score, result.resigned, result.draws) == ((0, 1), 2, 0)
    first, second = replayed(game, tmp_path / "records")
    assert (first.resigned, second.resigned) == ({0: 1}, {1: 2})
    assert "illegal move" in second.notes[2][0]["text"]


def test_the_commands_say_who_resigned(engine, run):
    spec = engine("gtp", "= resign", "= resign")
    played = run("play", "tic_tac_toe", "--seat", f"p1={spec}", "--seat", "p2=random")
    assert "p1 resigns.\nGame over after 0 moves: p2 wins." in played.out
    matched = run("match", "tic_tac_toe", spec, "random", "--games", 2, "--out", "records")
    assert "Resigned: 2." in matched.out
    assert run("replay", "records").code == 0


def test_a_resignation_that_cannot_be_counted_is_an_error(engine):
    state = shelf("go").start(0)
    seat = kibitz.seat(engine("gtp", "= resign"), state.game)
    with pytest.raises(KibitzError, match="resigned, which only play, match and rate can count"):
        seat.played(state, seat.decide(state, 0))
    seat.close()


def test_one_program_plays_many_games_at_once_from_random_openings(engine, tmp_path):
    game, out = shelf("tic_tac_toe"), tmp_path / "records"
    arena.match(game, [engine("gtp"), "policy:first"], games=16, opening=3, workers=1, out=out)
    lines = [[move["move"] for move in record.moves] for record in replayed(game, out)]
    assert lines[::2] == lines[1::2]  # both take the first empty cell
    assert len(set(map(tuple, lines))) == 8
    assert engine.told().count("protocol_version") == 1


def test_gnu_go_beats_random_play(tmp_path):
    game = shelf("go", size=5)
    rules = "--chinese-rules --positional-superko --capture-all-dead"
    spec = f"gtp:{installed('gnugo')} --mode gtp --seed 1 {rules},level=1"
    result = arena.match(game, [spec, "random"], games=2, opening=2, workers=1, out=tmp_path)
    assert result.score[0] == 1
    assert len(replayed(game, tmp_path)) == 2


def test_stockfish_mates_random_play(tmp_path):
    game, spec = shelf("chess"), f"uci:{installed('stockfish')},depth=4,option.Hash=1"
    result = arena.match(game, [spec, "random"], games=2, opening=2, workers=1, out=tmp_path)
    assert result.score[0] == 1
    assert len(replayed(game, tmp_path)) == 2
