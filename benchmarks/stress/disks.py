"""A full disk, a read-only home, and a shared cache. It mounts tmpfs, so it needs root."""

import contextlib
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import children
from serving import Party, serving

import kibitz.learn.learners.ppo  # noqa: F401  (so that no child has to)
from kibitz.learn.folder import read_training

SEATS = "--seed", 1, "--seat", "p1=random", "--seat", "p2=random"
LEARN = "--minutes", 0.01, "--size", "32x1", "--workers", 1, "--no-rate"
PAGE = 4096  # tmpfs counts in these
SPARE = 0, 1, 4, 16  # pages
FULL = "No space left"


@contextlib.contextmanager
def mounted(folder, options):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", folder], check=True)


@contextlib.contextmanager
def filled(disk, spare):
    ballast = disk / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(disk).free - spare * PAGE))
    yield
    ballast.unlink()


def writers(folder):
    """Each gives its file, or says that the disk is full and can then simply be run again."""
    return [
        ("init", folder / "project"),
        ("rulebook", "quarry", "--out", folder / "rulebook"),
        ("sim", "quarry", "--games", 9, "--workers", 1, "--csv", folder / "sim.csv"),
        ("learn", "kuhn_poker", *LEARN, "--out", folder / "run"),
    ]


def full_disk(disk):
    runs = refusals = 0
    whole = disk.with_name("whole.jsonl")
    children.forked("play", "jaipur", *SEATS, "--out", whole).must_be(0)
    for spare in SPARE:
        (folder := disk / str(spare)).mkdir()
        play = "play", "jaipur", *SEATS, "--out", (record := folder / "game.jsonl")
        for command in (play, *writers(folder)):
            with filled(disk, spare):
                ending = children.forked(*command)
            runs += 1
            if ending.code:
                ending.must_be(2, FULL)
                refusals += 1
                if command == play and record.exists():
                    command = "play", "--resume", record
                elif command[0] == "learn" and (folder / "run/training.safetensors").exists():
                    command = *command, "--resume"
                children.forked(*command).must_be(0)
        assert record.read_bytes() == whole.read_bytes()
        before = read_training(folder / "run")[1].decisions
        with filled(disk, min(spare, 4)):
            children.forked(*writers(folder)[-1], "--resume").must_be(2, FULL)
        assert read_training(folder / "run")[1].decisions >= before
        runs, refusals = runs + 1, refusals + 1
    print(f"a full disk: {runs} commands, of which {refusals} said so and lost nothing")

    with serving(disk / "tables", "go") as (_, host):
        party = Party(host, "go", random.Random(0))
        party.sit(host)
        with filled(disk, 8):
            while (reply := party.move())["type"] == "ack":
                pass
        assert reply["code"] == "failed", reply
        assert party.move()["type"] == "ack"
    with serving(disk / "tables", "go") as (_, host):
        party.sit(host)
    print(f"a full disk under a table: a move was refused, and all {party.done} others were kept")


def as_a_stranger(home):
    unset = ("KIBITZ_CACHE", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
    return {"HOME": home, **dict.fromkeys(unset)}


def unwritable_home(home, work, what):
    commands = [
        ("play", "connect_four", *SEATS[:-1], "p2=mcts:16"),
        ("sweep", "tic_tac_toe", "to_win=2,3", "--games", 9, "--out", work / "plot.png"),
        ("rate", "tic_tac_toe", "random", "--games", 2, "--set", "to_win=2"),
        ("learn", "kuhn_poker", *LEARN, "--out", work / "run"),
    ]
    for command in commands:
        children.run(*command, **as_a_stranger(home)).must_be(0)
    serve = children.run("serve", "--port", 0, **as_a_stranger(home))
    serve.must_be(2, str(home))
    print(f"{what}: {len(commands)} commands worked, and serve said: {serve.said.strip()}")


def shared_cache(folder, rounds):
    command = "play", "leduc_poker", *SEATS[:-1], "p2=mcts:16", "--json"
    games = set()
    for number in range(rounds):
        caches = {"KIBITZ_CACHE": folder / str(number), "NUMBA_CACHE_DIR": folder / str(number)}
        pair = [children.start(*command, **caches) for _ in range(2)]
        for ending in (*map(children.finish, pair), children.run(*command, **caches)):
            games.add(ending.must_be(0).said.partition("{")[2])
    assert len(games) == 1
    print(f"a shared cache: {rounds} times, two processes filled it at once and a third read it")


def main(folder):
    rounds = children.options(__doc__, 2).rounds
    os.chdir(folder)
    with mounted(folder / "small", "size=8m") as disk:
        full_disk(disk)
    with mounted(folder / "frozen", "ro") as home:
        unwritable_home(home, folder / "first", "a read-only home")
    with mounted(folder / "stuffed", "size=4k") as home, filled(home, 0):
        unwritable_home(home, folder / "second", "a full home")
    shared_cache(folder / "caches", rounds)
    print("no fault")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
