"""The cache only ever saves time."""

import kibitz
from kibitz.compiler import machine


def opening():
    return kibitz.load("tic_tac_toe").start(seed=0).moves()


def test_cached_code_is_used_and_damaged_code_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))
    compiled, compile_ = [], machine.object_code
    monkeypatch.setattr(
        machine, "object_code", lambda *given: compiled.append(1) or compile_(*given)
    )
    moves = opening()
    holdings, stored = sorted((tmp_path / "code").iterdir(), key=lambda path: path.stat().st_size)
    good = stored.read_bytes()
    assert (opening(), len(compiled)) == (moves, 1)
    for damaged in (b"", good[:-50], good[:200] + bytes(50) + good[250:-1] + b"x"):
        stored.write_bytes(damaged)
        holdings.write_bytes(damaged)
        assert opening() == moves
        assert stored.read_bytes() == good


def test_a_cache_that_cannot_be_written_costs_only_a_compile(tmp_path, monkeypatch):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "file"))
    assert len(opening()) == 9


def test_other_numbers_get_other_code():
    short = kibitz.load("tic_tac_toe", numbers={"to_win": 1})
    assert len(opening()) == 9
    assert short.start(seed=0).play("b2").over


def test_the_program_can_be_listed():
    listing = kibitz.load("tic_tac_toe")._native.program.listing()
    assert "function advance(" in listing
    assert ".occupied[" in listing
