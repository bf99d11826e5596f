import ctypes
import re
from pathlib import Path

import numpy as np
import pytest

import kibitz
from board_games import GAMES, board_game
from gpu.stand_in import linked, needs_toolkit
from kibitz.agents.encoders import make_encoder
from kibitz.compiler import machine, ptx
from kibitz.gpu import stack
from support import plain_twin, random_states, shelf

_CHECK = """
@misaligned = global i64 0
define i64 @count_misaligned() {
%count = load i64, ptr @misaligned
ret i64 %count
}
define void @check(ptr %place, i64 %alignment) {
%address = ptrtoint ptr %place to i64
%over = urem i64 %address, %alignment
%before = load i64, ptr @misaligned
%after = add i64 %before, %over
store i64 %after, ptr @misaligned
ret void
}"""
_KERNEL = """
.visible .entry kernel() {
    .param .b64 result; .param .b64 a; .param .b64 b; .param .b64 c; .param .b64 d;
    call.uni (result), kibitz_call, (a, b, c, d);
}"""


def entries_of(game):
    """Those that a GPU can be asked for: a game with secrets is never searched."""
    worlds = [] if game.is_foreseeable else ["sample", "view_key"]
    searching = [] if game.has_secrets else ["playout", *worlds]
    board = ["encode_terms"] if searching and game.rules.board else []
    names = ["setup", "answer", "quick_legal", "encode", *searching, *board]
    return {name: number for number, name in enumerate(names, 1)}


class Strict:
    """The assembly for a GPU, on the CPU. It notes any access that a GPU would fault on."""

    def __init__(self, game):
        self.entries = entries_of(game)
        text = ptx.assembly(game.program, self.entries)
        access = r"^.*, ptr (%\w+), align ([248]).*$"
        text = re.sub(access, r"call void @check(ptr \1, i64 \2)\n\g<0>", text, flags=re.M)
        self._code = machine.Loaded(machine.object_code(text + _CHECK, 0))
        word = ctypes.c_int64
        self._call = ctypes.CFUNCTYPE(word, *[word] * 4)(self._code.address(ptx.DISPATCHER))
        self.misaligned = ctypes.CFUNCTYPE(word)(self._code.address("count_misaligned"))

    def __call__(self, name, *given):
        words = [each.ctypes.data if isinstance(each, np.ndarray) else each for each in given]
        code = self._call(self.entries[name], *[*words, 0, 0][:3])
        if code == ptx.TOO_DEEP:
            raise RecursionError
        return code


def unaligned(length, dtype):
    """Aligned to its element, and to nothing greater."""
    return np.zeros(1 + length, dtype)[1:]


def play_beside_the_engine(game, seed, limit=150):
    strict, native = Strict(game), game.entry_points
    block, legal = unaligned(native.state_bytes // 8, np.int64), unaligned(native.most_legal, "u2")
    features, before = unaligned(len(native.features()), np.int32), None
    encoder = make_encoder("terms" if "encode_terms" in strict.entries else "rules", game)
    terms = unaligned(len(encoder.features), np.int32)
    assert strict("setup", block, seed) == 0
    assert strict("answer", block, 0) == 0
    for state in random_states(game, seed, limit):
        if before is not None:
            answer = next(n for n in before.answers() if before.answer(n).block == state.block)
            assert strict("answer", block, answer) == 0
        assert block.tobytes() == state.block
        if not state.over:
            count = strict("quick_legal", block, legal)
            assert legal[:count].tolist() == list(state.answers())
            assert strict("encode", block, state.seat, features) == 0
            if "encode_terms" in strict.entries:
                assert strict("encode_terms", block, state.seat, terms) == 0
                assert (terms == encoder.encode([state.block], [state.seat])[0]).all()
            if "playout" in strict.entries:
                assert strict("playout", block.copy(), seed) > 0
            if "sample" in strict.entries:
                assert strict("sample", block.copy(), state.seat, seed) >= 0
        before = state
    assert strict.misaligned() == 0


@needs_toolkit
@pytest.mark.parametrize("name", kibitz.games())
def test_every_shelf_game_assembles_for_sm_90(name):
    game = shelf(name)
    code = ptx.ptx(game.program, entries_of(game), effort=0)
    cubin = linked([(code + _KERNEL).encode()])
    frames = stack.frame_sizes(cubin)
    assert {"kernel", ptx.DISPATCHER, "kibitz_answer"} <= set(frames)
    nested = sum(size for function, size in frames.items() if function.startswith("any_legal"))
    if re.search(r"call[^;]*any_legal", code):
        assert ptx.look_ahead() * nested < stack.bytes_needed(cubin) < 512 << 10
    else:
        assert stack.bytes_needed(cubin) == 0


@pytest.mark.parametrize("name", ["go", "jaipur", "backgammon"])
def test_the_assembly_plays_the_engines_game_and_keeps_its_alignments(name):
    play_beside_the_engine(shelf(name), seed=1, limit=60)


def test_the_assembly_plays_a_game_with_a_call_stack():
    game = plain_twin("jaipur")
    assert game.program.frames.stack
    play_beside_the_engine(game, seed=1, limit=60)


@pytest.mark.parametrize("name", ["harbour", "spice_road", "coup", "gin_rummy"])
def test_the_assembly_plays_abilities_trade_offers_and_melds(name):
    game = kibitz.load(Path(__file__).parents[2] / "examples/games" / name)
    play_beside_the_engine(game, seed=1, limit=80)


@pytest.mark.parametrize("name", GAMES)
def test_the_assembly_plays_boards_of_every_sort(name):
    """The scores of "routes" and "island" search for trails and paths, in arrays on the stack."""
    play_beside_the_engine(board_game(name), seed=1)


@needs_toolkit
def test_the_arrays_of_a_search_for_routes_are_on_a_threads_own_stack():
    game = board_game("routes")
    code = ptx.ptx(game.program, entries_of(game), effort=0)
    assert "__local_depot" in code
    assert max(stack.frame_sizes(linked([(code + _KERNEL).encode()])).values()) < 4 << 10


def test_an_untrue_alignment_would_be_noticed(monkeypatch):
    monkeypatch.setattr(ptx, "_alignment", lambda array: array.element.bytes)
    with pytest.raises(AssertionError, match="misaligned"):
        play_beside_the_engine(shelf("tic_tac_toe"), seed=1)


@pytest.mark.parametrize("value", ["0", "many", "1000"])
def test_the_limit_on_look_ahead_is_checked(monkeypatch, value):
    monkeypatch.setenv(ptx.LOOK_AHEAD, value)
    with pytest.raises(kibitz.KibitzError, match="should be from 1 to"):
        ptx.look_ahead()
