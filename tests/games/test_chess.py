"""Chess against published perft counts and python-chess."""

import random

import chess
import pytest

import kibitz
from games.perft import perft
from support import after, shelf

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
# From the Chess Programming Wiki's "Perft Results".
PERFT = [
    (chess.STARTING_FEN, 5, 4_865_609),
    (KIWIPETE, 4, 4_085_603),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 5, 674_624),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422_333),
    ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 3, 62_379),
    ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 3, 89_890),
]


@pytest.mark.parametrize(("fen", "depth", "lines"), PERFT)
def test_perft(fen, depth, lines):
    assert perft(shelf("chess").start(seed=0, position=fen), depth)[0] == lines


def result_of(board):
    if board.is_checkmate():
        return [-1, 1] if board.turn == chess.WHITE else [1, -1]
    drawn = board.is_stalemate() or board.is_insufficient_material()
    return [0, 0] if drawn or board.halfmove_clock >= 100 or board.is_repetition(3) else None


@pytest.mark.parametrize("seed", range(len(PERFT)))
def test_random_games_agree_with_python_chess(seed):
    rng, fen = random.Random(seed), PERFT[seed % len(PERFT)][0]
    board, state = chess.Board(fen), shelf("chess").start(seed=0, position=fen)
    while result_of(board) is None:
        assert state.seat == (board.turn == chess.BLACK)
        legal = sorted(move.uci() for move in board.legal_moves)
        assert sorted(state.moves()) == legal
        move = rng.choice(legal)
        if seed % 3 == 0 and len(board.move_stack) > 1 and rng.random() < 0.5:
            back = board.move_stack[-2].uci()
            move = back[2:4] + back[:2] if back[2:4] + back[:2] in legal else move
        board.push_uci(move)
        state = state.play(move)
    assert state.over
    assert state.returns == result_of(board)


def test_repetition_counts_castling_rights():
    shuffle = ["h1h2", "e8d8", "h2h1", "d8e8"]
    start = shelf("chess").start(seed=0, position="4k3/8/8/8/8/8/8/4K2R w K - 0 1")
    assert not after(start, *shuffle, *shuffle).over
    assert after(start, *shuffle, *shuffle, "h1h2").over


def test_repetition_ignores_an_en_passant_that_nobody_can_make():
    shuffle = ["g8f6", "g1f3", "f6g8", "f3g1"]
    assert after(shelf("chess").start(seed=0), "e2e4", *shuffle, *shuffle).over


def test_a_refusal_gives_the_rules_own_reason():
    state = shelf("chess").start(seed=0, position="4k3/4r3/8/8/8/8/4N3/4K3 w - - 0 1")
    with pytest.raises(kibitz.IllegalMove, match="Your king would be in check"):
        state.play("e2c3")


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("8/8/8 w - - 0 1", "needs 8 rows"),
        ("4k3/8/8/8/8/8/8/4K2X w - - 0 1", 'no piece has the letter "X"'),
        ("4k3/8/8/8/8/8/8/4K4 w - - 0 1", "row 1 has 9 cells"),
        ("4k3/8/8/8/8/8/8/4K3 z - - 0 1", 'no seat "z"'),
        ("4k3/8/8/8/8/8/8/4K3 w X - 0 1", "some of KQkq"),
        ("4k3/8/8/8/8/8/8/4K3 w - z9 0 1", 'no cell "z9"'),
        ("4k3/8/8/8/8/8/8/KK6 w - - 0 1", "only 1 of king"),
        ("", "reads: board turn"),
        ("4k3/4R3/8/8/8/8/8/4K3 w - - 0 1", "just moved cannot be in check"),
        ("8/8/8/8/8/8/8/Kk6 w - - 0 1", "just moved cannot be in check"),
        ("4k3/8/8/8/3pP3/8/8/4K3 b - e4 0 1", "en passant"),
        ("4k3/8/8/8/8/8/8/4K3 w - e6 0 1", "en passant"),
        ("8/8/8/8/8/8/8/R3K3 w - - 0 1", "needs a king"),
        ("P3k3/8/8/8/8/8/8/4K3 w - - 0 1", "first or the last rank"),
    ],
)
def test_a_bad_position_names_its_fault(fen, cause):
    with pytest.raises(kibitz.KibitzError, match=cause):
        shelf("chess").start(seed=0, position=fen)


def test_positions_are_refused_as_python_chess_refuses_them():
    """But for castling rights that cannot be used, and for checks that no move could have given."""
    harmless = chess.STATUS_INVALID_CASTLING_RIGHTS | chess.STATUS_IMPOSSIBLE_CHECK
    rng, verdicts = random.Random(0), set()
    for _ in range(400):
        board = chess.Board(None)
        for square, letter in zip(rng.sample(chess.SQUARES, 9), "KkQrnPPpp", strict=True):
            if rng.random() < 0.97:
                board.set_piece_at(square, chess.Piece.from_symbol(letter))
        board.turn = rng.random() < 0.5
        pawns = [p + (8 if board.turn else -8) for p in board.pieces(chess.PAWN, not board.turn)]
        board.ep_square = rng.choice([None, *(p for p in pawns if p in chess.SQUARES)])
        faults = board.status() & ~harmless
        try:
            is_taken = bool(shelf("chess").start(0, position=board.fen(en_passant="fen")))
        except kibitz.RulesError:
            is_taken = False
        assert is_taken == (not faults), board.fen(en_passant="fen")
        verdicts.add(is_taken)
    assert verdicts == {True, False}
