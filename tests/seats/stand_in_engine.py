"""A small GTP or UCI engine: `stand_in_engine.py PROTOCOL LOG [REPLY...]`.

It writes its process's number and every command to LOG. It gives the replies in turn in place of
its moves, where "." is its own choice, and "die", "hang" and "babble" do as they say.
"""

import itertools
import os
import sys
import time

protocol, path, *script = sys.argv[1:]
replies = itertools.chain(script, itertools.repeat("."))


def commands():
    with open(path, "a", buffering=1) as log:
        print("pid", os.getpid(), file=log)
        for line in sys.stdin:
            log.write(line)
            yield line.split()


def scripted():
    reply = next(replies)
    if reply == "die":
        sys.exit("out of memory")
    if reply == "hang":
        time.sleep(60)
    while reply == "babble":
        print("info thinking")
    return None if reply == "." else reply


def gtp():
    """It takes the first empty cell, and never captures."""
    print("A banner\n", flush=True)
    cells, taken = [], set()
    for name, *words in commands():
        reply = "="
        if name == "boardsize":
            size = int(words[0])
            cells = [f"{c}{r + 1}" for r in range(size) for c in "ABCDEFGHJKLMN"[:size]]
            reply = "=" if size <= 13 else "? unacceptable size"
        elif name == "clear_board":
            taken.clear()
        elif name == "play":
            reply = "? illegal move" if words[1] in taken else "="
            taken |= {words[1]} - {"pass"}
        elif name == "genmove":
            reply = scripted() or f"= {next(cell for cell in cells if cell not in taken)}"
            taken.add(reply[2:].upper())
        elif name == "showboard":
            reply = "= \nseveral\nlines"
        elif name not in ("protocol_version", "level", "time_settings", "komi", "quit"):
            reply = "? unknown command"
        print(reply, end="\r\n\r\n", flush=True)


def uci():
    """It plays the legal move that is last in the alphabet, by python-chess."""
    for name, *words in commands():
        if name == "uci":
            print("A banner\noption name Skill Level type spin default 20 min 0 max 20")
            print("option name Ponder type check default false")
            print("option name Style type combo default Solid var Solid var Very Risky\nuciok")
        elif name == "isready":
            print("readyok")
        elif name == "position":
            position = " ".join(words)
        elif name == "go":
            print("info depth 1\n" + (scripted() or f"bestmove {last_move(position)} ponder a1a1"))
        sys.stdout.flush()


def last_move(position):
    import chess

    start, _, moves = position.partition(" moves ")
    board = chess.Board() if start == "startpos" else chess.Board(start.removeprefix("fen "))
    for move in moves.split():
        board.push_uci(move)
    return max(move.uci() for move in board.legal_moves)


{"gtp": gtp, "uci": uci}[protocol]()
