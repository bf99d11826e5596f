"""Stored games: replaying many at once, and reading from them the figures that `sim` gives."""

from __future__ import annotations

import contextlib
import functools
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.lab.playing import PlayedMove
from kibitz.lab.pool import LabPool
from kibitz.lab.results import ResultsBuilder
from kibitz.lab.tally import Tally
from kibitz.playtest.record import Line, Record, read_record
from kibitz.playtest.replay import Replayer, ReplayerCache, ReplayVerdict, record_files
from kibitz.runtime import shelf
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State

_BATCH = 8
_replayer = functools.lru_cache(maxsize=1)(Replayer)  # it keeps its readers from record to record


def holds_records(word: str) -> bool:
    """Whether what was typed for a game is a record, or a folder of them with no game in it."""
    if word in shelf.games():
        return False
    if not os.path.isdir(word):
        return word.lower().endswith(".jsonl")
    with contextlib.suppress(KibitzError):
        return not shelf.locate(word)
    return any(Path(word).rglob("*.jsonl"))


def files(paths: Sequence[Path]) -> list[Path]:
    """List the records in these files and folders, each once."""
    for path in paths:
        if not os.path.exists(path):
            raise KibitzError(f"there is no file or folder {path}")
    return list({path.resolve(): path for path in record_files(paths)}.values())


def _verdict(game: Game, path: Path) -> ReplayVerdict:
    return replace(_replayer(game).replay(read_record(path)), state=None)


def verdicts(
    pool: LabPool, library: ReplayerCache, paths: Sequence[Path]
) -> dict[Path, ReplayVerdict]:
    """Replay records as `kibitz replay` does. One that cannot be replayed has the word ERROR."""
    found: dict[Path, ReplayVerdict] = {}
    by_game: dict[Game, list[Path]] = {}
    for path in paths:
        try:
            by_game.setdefault(library.replayer(read_record(path)).game, []).append(path)
        except KibitzError as error:
            found[path] = ReplayVerdict("ERROR", reasons=(str(error),))
    for game, theirs in by_game.items():
        judged = pool.map(game, _verdict, theirs, batch=_BATCH, label="Replaying", here=True)
        found.update(zip(theirs, judged, strict=True))
    return found


def _tally(game: Game, path: Path) -> Tally | str:
    """Tally one record, or say why today's rules do not give it."""
    record, states, builder = read_record(path), list[State](), ResultsBuilder(game)
    verdict = _replayer(game).replay(record, lambda _, state: states.append(state))
    if verdict.word != "OK":
        return str(verdict)
    steps = zip(states, record.moves, states[1:], strict=False)
    played = (PlayedMove(before, _answers(before, line), after) for before, line, after in steps)
    builder.add(states[0], played, record.header["seed"])
    return Tally.of(builder.results())


def _answers(before: State, line: Line) -> tuple[int, ...]:
    """Find a recorded move's answers, or at least its first, by name if that still fits."""
    recorded = line.get("answers")
    if isinstance(recorded, list) and recorded:
        if fitting := [n for n in before.answers() if before.answer_name(n) == recorded[0]]:
            return (fitting[0],)
    return before.read_move(line["move"]).answers


@dataclass(frozen=True)
class RecordedGames:
    game: Game
    tally: Tally
    seats: tuple[str, ...]  # who sat in each, such as "human or mcts:100"
    left_out: dict[Path, str]  # and why


def read(
    pool: LabPool,
    paths: Sequence[Path],
    game: str | None = None,
    players: int | None = None,
    overrides: Mapping[str, str] | None = None,
) -> RecordedGames:
    """Tally the finished games in records, under the rules that most of them were played by."""
    library, left_out = ReplayerCache(game, overrides), dict[Path, str]()
    by_game: dict[Game, dict[Path, list[str]]] = {}
    for path in files(paths):
        try:
            record = read_record(path)
            if reason := _unfit(record, players):
                left_out[path] = reason
            else:
                sitting = by_game.setdefault(library.replayer(record).game, {})
                sitting[path] = record.latest["seats"]
        except KibitzError as error:
            left_out[path] = str(error)
    chosen, seats = _commonest(by_game, left_out)
    tally = Tally()
    found = pool.map(chosen, _tally, list(seats), batch=_BATCH, label="Replaying", here=True)
    for path, more in zip(seats, found, strict=True):
        if isinstance(more, str):
            left_out[path] = more
        else:
            tally += more
    if not tally.games:
        raise _nothing_left(left_out)
    sat = zip(*(specs for path, specs in seats.items() if path not in left_out), strict=True)
    names = tuple(" or ".join(sorted(set(specs))) for specs in sat)
    return RecordedGames(chosen, replace(tally, transcripts=frozenset()), names, left_out)


def _unfit(record: Record, players: int | None) -> str | None:
    if players not in (None, record.header["players"]):
        return f"it is for {record.header['players']} players"
    if record.resigned:
        return "a player resigned"
    return None if record.end else "the record stops before the end of the game"


def _commonest(
    by_game: dict[Game, dict[Path, list[str]]], left_out: dict[Path, str]
) -> tuple[Game, dict[Path, list[str]]]:
    if not by_game:
        raise _nothing_left(left_out)
    if len(titles := sorted({game.title for game in by_game})) > 1:
        fix = 'name one, as in "kibitz sim GAME --records FOLDER"'
        raise KibitzError(f"these are records of several games ({', '.join(titles)}); {fix}")
    if len(counts := sorted({game.players for game in by_game})) > 1:
        listed = " and ".join(map(str, counts))
        raise KibitzError(f"these are records for {listed} players; choose with --players")
    sizes = Counter[str]()
    for game, seats in by_game.items():
        sizes[game.fingerprint] += len(seats)
    chosen = max(by_game, key=lambda game: sizes[game.fingerprint])
    kept: dict[Path, list[str]] = {}
    for game, seats in by_game.items():
        if game.fingerprint == chosen.fingerprint:
            kept |= seats
        else:
            left_out |= dict.fromkeys(seats, "most of the games were played under other rules")
    return chosen, kept


def _nothing_left(left_out: dict[Path, str]) -> KibitzError:
    path, reason = next(iter(left_out.items()))
    cause = reason if str(path) in reason else f"{path}: {reason}"
    return KibitzError(f"none of these records is a finished game that the rules give; {cause}")
