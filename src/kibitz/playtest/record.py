"""The record of one game, in JSON Lines: writing it as the game goes, and reading it back."""

from __future__ import annotations

import codecs
import contextlib
import io
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from kibitz.errors import KibitzError
from kibitz.playtest.resigning import final_returns
from kibitz.playtest.values import HashedValues
from kibitz.runtime.card_digests import cards_of
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.runtime.shelf import SHELF
from kibitz.runtime.value_readers import reader_for
from kibitz.writing import write_new

FORMAT = "kibitz-record"
VERSION = 2  # it adds the `resign` line. A record without one is written as 1, for older readers
MAX_BYTES = 1 << 28

Line = dict[str, Any]

_OPTIONAL_TEXT = str | None
# The keys that each type of line must have. A list or a dict is given with the type of its items.
_SHAPES: dict[str, dict[str, Any]] = {
    "header": {
        "version": int,
        **{"game": str, "title": str, "file": _OPTIONAL_TEXT, "fingerprint": str, "players": int},
        **{"numbers": (dict, str), "overrides": (dict, str), "position": _OPTIONAL_TEXT},
        **{"seats": (list, str), "seed": int, "names": (list, str), "piece_states": (list, str)},
    },
    "start": {"values": dict, "hash": str},
    "note": {"number": int, "seat": str, "text": str},
    "move": {"number": int, "seat": str, "move": str, "changed": dict, "hash": str},
    "resume": {"number": int, "fingerprint": str, "seats": (list, str)},
    "resign": {"number": int, "seat": str},
    "end": {"scores": (list, int | float), "returns": (list, int | float), "cut_off": bool},
}


def _file_of(game: Game) -> str | None:
    """The rules file to record: None on the shelf, and if possible relative, to stay portable."""
    path, here = game.source.path.resolve(), Path.cwd().resolve()
    if path.is_relative_to(SHELF.resolve()):
        return None
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def _given(**fields: Any) -> Line:
    return {key: value for key, value in fields.items() if value}


def _raise_version(path: Path) -> None:
    """Change a record's version from 1 to 2, which moves no other byte."""
    try:
        with path.open("r+b") as stream:
            if found := re.search(rb'"version": *1\b', stream.readline()):
                stream.seek(found.end() - 1)
                stream.write(b"2")
    except OSError as error:
        raise KibitzError(f"cannot write {path}: {error.strerror}") from None


class Writer:
    """Writes a record. Each line is flushed as it is made, so a crash loses nothing."""

    def __init__(self, stream: IO[bytes], state: State, header: Mapping[str, Any]) -> None:
        self.stream = stream
        self._resigned: set[int] = set()
        self.path: Path | None = None  # of a file whose header cannot foresee a resignation
        self._reader = reader_for(state.game, header["piece_states"])
        self._ledger = HashedValues(header["names"])
        self._ledger.update(self._reader.read(state))

    @staticmethod
    def create(
        path: Path, state: State, seed: int, seats: Sequence[str], *, position: str | None = None
    ) -> Writer:
        """Makes the file with its first two lines, so it can be resumed as soon as it is there."""
        opening = io.BytesIO()
        writer = Writer.begin(opening, state, seed, seats, position=position)
        write_new(path, opening.getvalue())
        writer.stream, writer.path = path.open("ab"), path
        return writer

    @staticmethod
    def begin(
        stream: IO[bytes],
        state: State,
        seed: int,
        seats: Sequence[str],
        *,
        position: str | None = None,
        people: Sequence[str] = (),
        time: float | None = None,
        has_resignations: bool = False,
    ) -> Writer:
        game, states = state.game, list(state.game.piece_states)
        version = VERSION if has_resignations else 1
        header = {
            **{"format": FORMAT, "version": version, "game": game.name, "title": game.title},
            **{"file": _file_of(game), "fingerprint": game.fingerprint, "players": game.players},
            "numbers": dict(game.numbers),
            "cards": cards_of(game),
            "overrides": dict(sorted(game.source.overrides.items())),
            **{"position": position, "seats": list(seats), "seed": seed},
            **{"names": reader_for(game, states).names, "piece_states": states},
            **({"people": list(people)} if people else {}),
        }
        writer = Writer(stream, state, header)
        writer._write("header", **header)
        ledger = writer._ledger
        writer._write("start", values=ledger.values, hash=ledger.hash, **_given(time=time))
        return writer

    @staticmethod
    def reopen(record: Record, state: State, seats: Sequence[str], values: Line) -> Writer:
        """Opens a record to go on after its last whole line, where the game stands at `state`."""
        stream = record.path.open("r+b")
        stream.truncate(record.whole_bytes)
        stream.seek(-1, os.SEEK_END)
        if stream.read(1) != b"\n":
            stream.write(b"\n")
        writer = Writer(stream, state, record.header)
        writer._resigned, writer.path = set(record.resigned), record.path
        gone = record.header["names"] - writer._ledger.values.keys()
        writer._ledger.update({name: values[name] for name in gone})
        then = record.latest
        if (then["fingerprint"], then["seats"]) != (state.game.fingerprint, list(seats)):
            writer.resume(len(record.moves) + 1, state.game, seats)
        return writer

    def _write(self, type_: str, **fields: Any) -> None:
        line = json.dumps({"type": type_, **fields}, ensure_ascii=False, separators=(",", ":"))
        try:
            self.stream.write(line.encode(errors="backslashreplace") + b"\n")
            self.stream.flush()
        except OSError as error:
            raise KibitzError(f"cannot write {self.stream.name}: {error.strerror}") from None

    def resume(
        self, number: int, game: Game, seats: Sequence[str], people: Sequence[str] = ()
    ) -> None:
        line = {"number": number, "fingerprint": game.fingerprint, "seats": list(seats)}
        self._write("resume", **line, **_given(people=list(people)))

    def resign(self, number: int, seat: int) -> None:
        self._resigned.add(seat)
        if self.path:
            _raise_version(self.path)
        self._write("resign", number=number, seat=f"p{seat + 1}")

    def note(self, number: int, seat: str, text: str, undone: str = "", author: str = "") -> None:
        more = _given(undone=undone, author=author)
        self._write("note", number=number, seat=seat, text=text, **more)

    def move(
        self,
        after: State,
        seat: str,
        answers: Sequence[int],
        illegal_tries: int,
        time: float | None = None,
    ) -> None:
        self._write(
            "move",
            **{"number": after.move_count, "seat": seat, "move": after.last_move},
            answers=after.game.lasting_names(answers),
            **_given(illegal_tries=illegal_tries, time=time),
            changed=self._ledger.update(self._reader.read(after)),
            hash=self._ledger.hash,
        )

    def end(self, state: State) -> None:
        returns = final_returns(state, self._resigned)
        self._write("end", scores=state.scores, returns=returns, cut_off=state.cut_off)

    def close(self) -> None:
        with contextlib.suppress(OSError):  # all that is left is a line that has already failed
            self.stream.close()


@dataclass
class Record:
    path: Path
    header: Line
    latest: Line  # the header, or the last change of seats or rules
    whole_bytes: int  # up to the end of the last whole line
    torn_line: int | None = None  # the number of a last line that was cut short
    start: Line | None = None
    moves: list[Line] = field(default_factory=list)
    notes: dict[int, list[Line]] = field(default_factory=dict)  # by the move's number
    end: Line | None = None
    people: object = None  # the latest names of those in the seats, unchecked
    resigned: dict[int, int] = field(default_factory=dict)  # by seat, before which move


def read_record(path: Path) -> Record:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise KibitzError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise KibitzError(f"{path} is too large to be a record")
    return parse_record(data, path)


def parse_record(data: bytes, path: Path) -> Record:
    """Reads a record from bytes. `path` is what messages call it."""
    lines = [(n, line) for n, line in enumerate(data.splitlines(), 1) if line.strip()]
    header = _header(path, _parsed(lines[0][1]) if lines else None)
    record = Record(path, header, header, len(data), people=header.get("people"))
    for number, text in lines[1:]:
        line = _parsed(text)
        if line is None and number == lines[-1][0]:
            record.torn_line, record.whole_bytes = number, data.rindex(text)
        elif fault := _misshapen(line) or _add(record, line):
            raise KibitzError(f"{path}, line {number}: the record is damaged: {fault}")
    return record


def _parsed(text: bytes) -> Any:
    try:
        return json.loads(text.removeprefix(codecs.BOM_UTF8).decode())
    except (ValueError, RecursionError):
        return None


def _header(path: Path, line: Any) -> Line:
    if not isinstance(line, dict) or line.get("format") != FORMAT:
        raise KibitzError(
            f"{path} is not a Kibitz record, which starts with a header in UTF-8 JSON"
        )
    if isinstance(line.get("version"), int | float) and line["version"] not in (1, VERSION):
        raise KibitzError(
            f"{path} is in version {line['version']} of the record format, and this Kibitz "
            f"reads versions up to {VERSION}; it may need a newer one"
        )
    fault = _misshapen({**line, "type": "header"})
    if not fault and len(line["seats"]) != line["players"]:
        fault = "it needs a seat for each player"
    if fault:
        raise KibitzError(f"{path}, line 1: the record is damaged: {fault}")
    return line


def _misshapen(line: Any) -> str | None:
    if not isinstance(line, dict) or not isinstance(line.get("type"), str):
        return "this is not a line of a record"
    if line["type"] not in _SHAPES:
        return f'there is no type of line called "{line["type"]}"'
    for key, shape in _SHAPES[line["type"]].items():
        value = line.get(key, ...)
        if isinstance(shape, tuple):
            items = value.values() if isinstance(value, dict) else value
            fits = isinstance(value, shape[0]) and all(isinstance(i, shape[1]) for i in items)
        else:
            fits = isinstance(value, shape)
        if not fits:
            return f'"{key}" is missing, or is not what it should be'
    return None


def _add(record: Record, line: Line) -> str | None:
    """Adds a line to the record, or says why it is out of place."""
    type_, due = line["type"], len(record.moves) + 1
    if type_ == "header" or record.end or (type_ == "start") != (record.start is None):
        return f'a "{type_}" line does not belong here'
    if type_ == "move":
        if line["number"] != due:
            return f"this is move {line['number']}, where move {due} should be"
        record.moves.append(line)
    elif type_ == "note":
        record.notes.setdefault(line["number"], []).append(line)
    elif type_ == "start":
        if line["values"].keys() != set(record.header["names"]):
            return "these are not the names that the header lists"
        record.start = line
    elif type_ == "resume":
        if len(line["seats"]) != record.header["players"]:
            return "it needs a seat for each player"
        record.latest, record.people = line, line.get("people", record.people)
    elif type_ == "resign":
        seats = [f"p{n + 1}" for n in range(record.header["players"])]
        if line["seat"] not in seats:
            return "there is no such seat"
        record.resigned.setdefault(seats.index(line["seat"]), due)
    else:
        record.end = line
    return None
