"""Playing a record's moves under today's rules, to find the first thing that differs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kibitz.errors import IllegalMove, KibitzError, RulesError
from kibitz.playtest import values
from kibitz.playtest.record import Line, Record
from kibitz.playtest.resigning import final_returns
from kibitz.playtest.values import HashedValues
from kibitz.plurals import many
from kibitz.runtime import loading, manifest, shelf
from kibitz.runtime.card_digests import card_changes
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.runtime.value_readers import Reader, reader_for

MAX_DIFFERENCES = 6

Watch = Callable[[Line | None, State], None]  # a move and the state after it; None for the set-up


@dataclass(frozen=True)
class ReplayVerdict:
    word: str  # OK, DIVERGED or ILLEGAL
    number: int = 0  # of the move where it was reached; 0 is the set-up
    seat: str | None = None
    move: str | None = None
    reasons: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    state: State | None = None  # where an OK record leaves the game

    @property
    def place(self) -> str:
        if self.word == "OK":
            return many(self.number, "move")
        return f'move {self.number}, {self.seat} "{self.move}"' if self.number else "the set-up"

    def __str__(self) -> str:
        return f"{self.word} at {self.place}: {'; '.join(self.reasons)}"

    def to_json(self) -> dict[str, object]:
        keys = ("number", "seat", "move", "reasons", "remarks")
        return {"verdict": self.word, **{key: getattr(self, key) for key in keys}}


def _against(word: str, line: Line | None, reasons: Iterable[str]) -> ReplayVerdict:
    listed = list(reasons)
    if len(listed) > MAX_DIFFERENCES + 1:
        listed[MAX_DIFFERENCES:] = [f"and {len(listed) - MAX_DIFFERENCES} more differences"]
    if line is None:
        return ReplayVerdict(word, reasons=tuple(listed))
    return ReplayVerdict(word, line["number"], line["seat"], line["move"], tuple(listed))


class Replayer:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._answers = {name: number for number, name in enumerate(game.answer_names)}
        self._readers: dict[tuple[str, ...], Reader] = {}

    def replay(self, record: Record, watch: Watch | None = None) -> ReplayVerdict:
        verdict = self._verdict(record, watch)
        return replace(verdict, remarks=tuple(self._remarks(record, verdict)))

    def _verdict(self, record: Record, watch: Watch | None) -> ReplayVerdict:
        header, line = record.header, None
        states = tuple(header["piece_states"])
        if states not in self._readers:
            self._readers[states] = reader_for(self.game, states)
        reader, ledger = self._readers[states], HashedValues(header["names"])
        reader.restart()
        try:
            state = self.game.restart(header["seed"], position=header["position"])
            if record.start is None:
                return ReplayVerdict("OK", state=state)
            # What the rules no longer have keeps its opening value, until the game touches it.
            ledger.update(record.start["values"])
            for line in (None, *record.moves):
                if line:
                    if state.seat is not None and line["seat"] != f"p{state.seat + 1}":
                        turn = f"the turn: {line['seat']}'s recorded, p{state.seat + 1}'s now"
                        return _against("DIVERGED", line, [turn])
                    state = self._play(state, line)
                changed = ledger.update(reader.read(state))
                if watch:
                    watch(line, state)
                agrees = ledger.hash == (line or record.start)["hash"]
                if not agrees or changed != (line["changed"] if line else {}):
                    return _difference(record, line, state, ledger, reader)
            if record.end and (reasons := list(_other_ending(record, state))):
                return _against("DIVERGED", line, reasons)
        except IllegalMove as refusal:
            return _against("ILLEGAL", line, [str(refusal)])
        except RulesError as failure:
            return _against("DIVERGED", line, [f"a rule now fails: {failure.problems[0]}"])
        return ReplayVerdict("OK", len(record.moves), state=state)

    def _play(self, state: State, line: Line) -> State:
        """Plays a recorded move. Its text decides; its answers only save searching for it."""
        names, after = line.get("answers"), state
        try:
            for name in names if isinstance(names, list) else ():
                after = after.answer(self._answers.get(str(name), -1))
        except KibitzError:
            after = state
        whole = after.move_count == state.move_count + 1 and not after.mid_move
        return after if whole and after.last_move == line["move"] else state.play(line["move"])

    def _remarks(self, record: Record, verdict: ReplayVerdict) -> Iterable[str]:
        if record.torn_line:
            yield f"line {record.torn_line}, the last, is truncated and was left out"
        if verdict.word == "OK" and not record.end:
            yield "the record stops before the end of the game"
        for seat, number in record.resigned.items():
            yield f"p{seat + 1} resigned after move {number - 1}"
        then, now = record.header["numbers"], self.game.numbers
        changed = [name for name in then if then[name] != now.get(name, then[name])]
        yield from (f"{name} was {then[name]} and is now {now[name]}" for name in changed)
        for name in sorted((then.keys() & record.header["overrides"].keys()) - now.keys()):
            yield f"it was played with --set {name}={then[name]}, and the rules have no such number"
        if (fingerprint := record.header["fingerprint"]) != self.game.fingerprint:
            cards, fixes = record.header.get("cards"), self.game.fixes_since(fingerprint)
            edits = card_changes(cards, self.game) if isinstance(cards, dict) else []
            yield from (f"cards {edit}" for edit in edits)
            yield from (f"Kibitz plays these rules differently: {fix}" for fix in fixes)
            if not (changed or edits or fixes):
                yield "the rules have changed since this game"


def _difference(
    record: Record, line: Line | None, state: State, ledger: HashedValues, reader: Reader
) -> ReplayVerdict:
    assert record.start is not None
    number, recorded = line["number"] if line else 0, record.start["values"]
    if state.over and number < len(record.moves):
        # The values differ because the game went on then and has been wound up now.
        return _against("ILLEGAL", record.moves[number], ["the game is now over before this move"])
    for each in record.moves[:number]:
        recorded = values.patched(recorded, each["changed"])
    touched = {name: v for name, v in recorded.items() if v != ledger.values.get(name, ...)}
    now = {name: value for name, value in ledger.values.items() if name in reader.names}
    reasons = list(values.differences(touched, now))
    if record.end and number == len(record.moves):
        reasons = [*_other_ending(record, state), *reasons]
    return _against("DIVERGED", line, reasons or ["the record does not match its own hash"])


def _other_ending(record: Record, state: State) -> Iterable[str]:
    end = record.end
    assert end is not None
    was_conceded = len(record.moves) + 1 in record.resigned.values()
    if state.over and was_conceded:
        yield "a player resigned here, but now the game is already over"
        return
    if not (state.over or was_conceded):
        yield "the game ended here, but now it is not over"
        return
    if end["cut_off"] != state.cut_off:
        yield f"the game was {'' if end['cut_off'] else 'not '}cut off, unlike now"
    for what, then, now in (
        ("score", end["scores"], state.scores),
        ("result", end["returns"], final_returns(state, record.resigned)),
    ):
        named: list[dict[str, Any]] = [
            {f"final {what}[p{seat}]": value for seat, value in enumerate(each, 1)}
            for each in (then, now)
        ]
        yield from values.differences(*named)


class ReplayerCache:
    """The rules to try each record against, loaded once for all that share them."""

    def __init__(self, game: str | None = None, overrides: Mapping[str, str] | None = None) -> None:
        self._named = None if game is None else shelf.locate(game)
        self._overrides = dict(overrides or {})
        self._replayers: dict[object, Replayer | KibitzError] = {}

    def _load(self, path: Path, header: Line, overrides: dict[str, str]) -> Game:
        """Loads the record's rules, dropping any number that it set and they no longer have."""
        try:
            return loading.load(path, players=header["players"], numbers=overrides)
        except KibitzError:
            known = loading.load(path, players=header["players"]).numbers
            gone = (header["numbers"].keys() - known.keys()) - self._overrides.keys()
            kept = {name: value for name, value in overrides.items() if name not in gone}
            return loading.load(path, players=header["players"], numbers=kept)

    def replayer(self, record: Record) -> Replayer:
        header = record.header
        path, overrides = self._named or _rules_of(record), header["overrides"] | self._overrides
        key = path, header["players"], tuple(sorted(overrides.items()))
        if key not in self._replayers:
            try:
                game = self._load(path, header, overrides)
                self._replayers[key] = Replayer(game)
            except KibitzError as error:
                self._replayers[key] = error
        found = self._replayers[key]
        if isinstance(found, KibitzError):
            raise KibitzError(f"{record.path}, a record of {header['title']}: {found}")
        game = found.game
        if game.name != header["game"] and game.title.casefold() != header["title"].casefold():
            raise KibitzError(
                f"{record.path} is a record of {header['title']}, not {game.title}; a later "
                "draft of a game has to keep its title or its file's name"
            )
        return found


def _rules_of(record: Record) -> Path:
    """Finds a record's rules. Only a .grim file is taken, so that a record cannot run code."""
    name, file = record.header["game"], record.header["file"]
    if file is None and name in shelf.games():
        return shelf.locate(name)
    if file and file.lower().endswith(".grim") and file.isprintable() and len(file) < 1000:
        folders = record.path.resolve().parents
        nearby = (folder / Path(file).name for folder in folders)  # its folder may have moved
        for path in (Path(file), *(folder / file for folder in folders), *nearby):
            if os.path.isfile(path):
                return path
    if project := manifest.around():
        return project.game
    raise KibitzError(f'{record.path} was played under "{file or name}"; give its rules by --game')


def record_files(paths: Iterable[Path]) -> list[Path]:
    found = []
    for path in paths:
        inside = sorted(path.rglob("*.jsonl")) if os.path.isdir(path) else [path]
        if not inside:
            raise KibitzError(f"there are no records (*.jsonl) in {path}")
        found += inside
    return found
