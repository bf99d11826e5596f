"""The cache only ever saves time."""

import os
import subprocess
import sys

import grimp
import pytest

import kibitz
from kibitz.compiler import cache, machine
from kibitz.workers.file_bundle import FileBundle

BLOCK = 4096
ONE_BLOCK = bytes(BLOCK - 32)  # with its checksum
WRITER = """
import sys
from kibitz.compiler import cache

cache.MOST_BYTES = 100 * 4096
for number in range(400):
    cache.write(f"{sys.argv[1]} {number}", str(number).encode())
    for writer in "abc":
        assert cache.read(f"{writer} {number // 2}") in (None, str(number // 2).encode())
"""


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
    listing = kibitz.load("tic_tac_toe").program.listing()
    assert "function advance(" in listing
    assert ".occupied[" in listing


@pytest.fixture
def code(tmp_path, monkeypatch):
    """The folder of a cache with room for 100 blocks."""
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_BYTES", 100 * BLOCK)
    (tmp_path / "code").mkdir()
    return tmp_path / "code"


def fill(numbers):
    """Each entry was last used at the second of its number."""
    for number in numbers:
        cache.write(f"entry {number}", ONE_BLOCK)
        os.utime(cache._path_of(f"entry {number}"), (number, number))


def test_the_cache_keeps_to_its_bound_and_drops_the_least_recently_used(code):
    fill([0])
    assert cache.read("entry 0") == ONE_BLOCK
    for number in range(1, 300):
        fill([number])
        assert sum(path.stat().st_size for path in code.iterdir()) <= 100 * BLOCK
    kept = [number for number in range(300) if cache.read(f"entry {number}")]
    assert len(kept) >= 90 and kept == [0, *range(301 - len(kept), 300)]


def test_a_cache_that_was_never_measured_is_trimmed_at_its_first_write(code, monkeypatch):
    with monkeypatch.context() as unbounded:
        unbounded.setattr(cache, "_is_due_for_trimming", lambda *_: False)
        fill(range(200))
    fill([200])
    assert len(list(code.iterdir())) == 90


def test_reads_never_measure_the_cache_and_few_writes_do(code, monkeypatch):
    fill([0])
    trims = []
    monkeypatch.setattr(cache, "_trim", lambda *_: trims.append(1))
    assert all(cache.read("entry 0") for _ in range(100)) and not trims
    fill(range(1, 101))
    assert len(trims) == 10


def test_only_the_caches_own_files_are_deleted(code, tmp_path):
    theirs = [code / "notes.txt", code / ("a" * 40), code / ("b" * 40) / "inside", code / ".hidden"]
    theirs += [tmp_path / "ladders/0123/ladder.json", tmp_path / "trusted/own.py"]
    abandoned, being_written = (code / f".{letter * 40}.{'0' * 12}" for letter in "cd")
    for path in (*theirs, abandoned):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(3 * BLOCK))
        os.utime(path, (0, 0))
    (link := code / ("e" * 40)).symlink_to(theirs[0])
    being_written.touch()
    fill(range(1, 200))
    assert all(path.exists() for path in (*theirs, link, being_written))
    assert not abandoned.exists() and cache.read("entry 1") is None


def test_a_worker_clears_up_only_the_old_files_of_cluster_runs(code, tmp_path):
    for name in ("0" * 24, "letters"):
        (tmp_path / "sent" / name).mkdir(parents=True)
        os.utime(tmp_path / "sent" / name, (0, 0))
    FileBundle().unpack("1" * 24)
    assert sorted(os.listdir(tmp_path / "sent")) == ["1" * 24, "letters"]


def test_several_processes_may_write_read_and_trim_at_once(code):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert 80 <= len(list(code.iterdir())) <= 100 + len(writers)


def test_the_key_covers_every_package_that_makes_code():
    graph = grimp.build_graph("kibitz", exclude_type_checking_imports=True, cache_dir=None)
    used = {name.split(".")[1] for name in graph.find_upstream_modules("kibitz.compiler", True)}
    packages = {name for name in used if graph.find_children(f"kibitz.{name}")}
    assert packages - {"wording"} <= set(cache._COMPILER_PACKAGES)
