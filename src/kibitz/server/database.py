"""The database: each table's set-up, and the journal of all that has been done at it."""

from __future__ import annotations

import asyncio
import json
import secrets
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from kibitz.errors import KibitzError
from kibitz.server.refusals import Json, Refusal, log

VERSION = 3
FILE = "tables.sqlite"
_APPLICATION = int.from_bytes(b"Kbtz", "big")

_CLOCKS = (
    "CREATE TABLE clocks (table_id INTEGER PRIMARY KEY REFERENCES tables, clock TEXT NOT NULL)"
)
# What takes each version to the next. New keys in the JSON have defaults, so no row changes.
_MIGRATIONS: dict[int, list[str]] = {1: [], 2: [_CLOCKS]}

_SCHEMA = f"""
BEGIN;
CREATE TABLE host (token TEXT NOT NULL);
CREATE TABLE tables (id INTEGER PRIMARY KEY, setup TEXT NOT NULL, progress TEXT NOT NULL);
CREATE TABLE journal (
    table_id INTEGER NOT NULL REFERENCES tables,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (table_id, number)
) WITHOUT ROWID;
{_CLOCKS};
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""

_Statement = tuple[str, tuple[Any, ...]]


def new_token() -> str:
    return secrets.token_urlsafe(16)


@dataclass(frozen=True)
class Occupant:
    """Who has a seat: a bot, or whoever holds a link."""

    bot: str | None
    token: str | None
    agent: str | None = None  # the copy of the host's own agent
    number: int = 0  # how many have had the seat before


@dataclass(frozen=True)
class TableSetup:
    """How a table began."""

    game: str  # its id in the lobby
    title: str
    file: str  # where its rules were read from
    snapshot: str  # and where they are kept, within the folder of snapshots
    fingerprint: str
    numbers: dict[str, str]
    position: str | None
    seed: int
    names: list[str]
    bots: list[str | None]
    tokens: list[str | None]  # by seat; a bot has none
    spectator: str
    observer: str
    created: int
    agents: list[str | None] | None = None  # by seat, the copy of the host's own agent
    previous: int | None = None  # the table of which it is a rematch
    rematches: int = 0  # how many games came before it on these links

    @property
    def occupants(self) -> tuple[Occupant, ...]:
        agents = self.agents or [None] * len(self.bots)
        return tuple(map(Occupant, self.bots, self.tokens, agents))


@dataclass(frozen=True)
class Progress:
    """What the lobby shows of a journal without replaying it."""

    status: str
    moves: int
    names: list[str]
    updated: int
    occupants: Sequence[Occupant] = ()  # none if nothing has happened since schema 2
    timer: float | None = None  # seconds for a move

    @staticmethod
    def read(text: str) -> Progress:
        fields = json.loads(text)
        occupants = tuple(Occupant(**each) for each in fields.pop("occupants", ()))
        return Progress(**fields, occupants=occupants)

    def text(self) -> str:
        return json.dumps(vars(self), default=vars)


class NotStored(Refusal):
    pass


class Database:
    """One server's SQLite file, which it locks. A write is on the disk once it returns."""

    def __init__(self, folder: Path) -> None:
        path = folder / FILE
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # it holds every link and seed
            self._db = sqlite3.connect(path, timeout=1, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            why = error.strerror if isinstance(error, OSError) else error
            raise KibitzError(f"cannot keep tables in {folder}: {why}") from None
        try:
            self.host_token = self._open(path)
        except BaseException:
            self._db.close()
            raise
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[tuple[Sequence[_Statement], asyncio.Future[None]]] = []
        self._writing: asyncio.Task[None] | None = None

    def _open(self, path: Path) -> str:
        db = self._db
        try:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                db.executescript(_SCHEMA)
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise KibitzError(f"{path} is not a database of Kibitz tables")
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version not in (*_MIGRATIONS, VERSION):
                raise KibitzError(
                    f"{path} has schema version {version}, and this Kibitz reads versions "
                    f"up to {VERSION}; it may need a newer one, or give another folder by --data"
                )
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA fullfsync = ON")  # on macOS a plain sync stops at the drive's cache
            with db:  # any write takes the lock for good
                first = "INSERT INTO host SELECT ? WHERE NOT EXISTS (SELECT 1 FROM host)"
                db.execute(first, (new_token(),))
                for older in range(version, VERSION):
                    for statement in _MIGRATIONS[older]:
                        db.execute(statement)
                db.execute(f"PRAGMA user_version = {VERSION}")
            return str(db.execute("SELECT token FROM host").fetchone()[0])
        except sqlite3.Error as error:
            busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            why = "another server is using it" if busy else error
            raise KibitzError(f"cannot open {path}: {why}; give another folder by --data") from None

    def tables(self) -> list[tuple[int, TableSetup, Progress]]:
        rows = self._db.execute("SELECT id, setup, progress FROM tables ORDER BY id")
        return [(n, TableSetup(**json.loads(a)), Progress.read(b)) for n, a, b in rows]

    async def journal(self, table: int) -> list[Json]:
        def read() -> list[Json]:
            query = "SELECT entry FROM journal WHERE table_id = ? ORDER BY number"
            return [json.loads(entry) for (entry,) in self._db.execute(query, (table,))]

        return await asyncio.get_running_loop().run_in_executor(self._thread, read)

    async def clock(self, table: int) -> Json | None:
        def read() -> Json | None:
            query = "SELECT clock FROM clocks WHERE table_id = ?"
            return next((json.loads(text) for (text,) in self._db.execute(query, (table,))), None)

        return await asyncio.get_running_loop().run_in_executor(self._thread, read)

    def save_clock(self, table: int, clock: Json) -> None:
        """Writes a table's clock without waiting. If that fails, the log says so."""
        statement = "INSERT OR REPLACE INTO clocks VALUES (?, ?)", (table, json.dumps(clock))
        self._thread.submit(self._commit, [statement])

    async def add(
        self, table: int, setup: TableSetup, progress: Progress, entries: Sequence[Json]
    ) -> None:
        row = (table, json.dumps(asdict(setup)), progress.text())
        lines = [_line(table, number, entry) for number, entry in enumerate(entries)]
        await self._write([("INSERT INTO tables VALUES (?, ?, ?)", row), *lines])

    async def append(self, table: int, number: int, entry: Json, progress: Progress) -> None:
        update = "UPDATE tables SET progress = ? WHERE id = ?", (progress.text(), table)
        await self._write([_line(table, number, entry), update])

    async def _write(self, statements: Sequence[_Statement]) -> None:
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((statements, stored))
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._drain())
        await stored

    async def _drain(self) -> None:
        """Commits the waiting writes. Those that come while the disk is busy share a commit."""
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch, self._waiting = self._waiting, []
            statements = [statement for each, _ in batch for statement in each]
            failure = await loop.run_in_executor(self._thread, self._commit, statements)
            for stored in (stored for _, stored in batch if not stored.done()):
                if failure:
                    stored.set_exception(NotStored("failed", f"It could not be stored: {failure}."))
                else:
                    stored.set_result(None)

    def _commit(self, statements: Sequence[_Statement]) -> str | None:
        try:
            with self._db:
                for statement in statements:
                    self._db.execute(*statement)
        except sqlite3.Error as error:
            log.error("cannot write to the database: %s", error)
            return str(error)
        return None

    def close(self) -> None:
        self._thread.shutdown()
        self._db.close()


def _line(table: int, number: int, entry: Json) -> _Statement:
    return "INSERT INTO journal VALUES (?, ?, ?)", (table, number, json.dumps(entry))
