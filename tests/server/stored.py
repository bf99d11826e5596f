"""Looking into a stopped server's database, and making it older."""

import contextlib
import json
import shutil
import sqlite3

from kibitz.server.database import FILE


def rows(data):
    with contextlib.closing(sqlite3.connect(data / FILE)) as db:
        return [db.execute(f"SELECT * FROM {name}").fetchall() for name in ("tables", "journal")]


def as_first_released(data, *, moves=None, status=None, **settings):
    """Schema version 1. `moves` gives every table those seats and texts as its journal."""
    tables, journal = rows(data)
    shutil.rmtree(data / "agents", ignore_errors=True)
    with contextlib.closing(sqlite3.connect(data / FILE)) as db, db:
        db.execute("PRAGMA user_version = 1")
        db.execute("DROP TABLE clocks")
        db.execute("DELETE FROM journal")
        for table, *texts in tables:
            setup, progress = map(json.loads, texts)
            entries = [json.loads(entry) for its, _, entry in journal if its == table][1:]
            if moves:
                entries = [{"type": "move", "seat": s, "move": m, "answers": []} for s, m in moves]
                progress |= {"moves": len(moves), "status": status or "playing"}
            del setup["agents"], setup["previous"], setup["rematches"]
            del progress["occupants"], progress["timer"]
            row = json.dumps(setup | settings), json.dumps(progress), table
            db.execute("UPDATE tables SET setup = ?, progress = ? WHERE id = ?", row)
            for number, entry in enumerate(entries):
                for key in ("outcome", "time", "absent"):
                    entry.pop(key, None)
                entry.get("thought", {}).pop("bot", None)
                row = table, number, json.dumps(entry)
                db.execute("INSERT INTO journal VALUES (?, ?, ?)", row)
