"""A record from a client, replayed in a worker process.

Its `file` and `seats` are never acted on: a record can name no path and start no program.
"""

from __future__ import annotations

import re
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.playtest.record import Record, parse_record
from kibitz.playtest.replay import Replayer
from kibitz.playtest.resigning import final_returns
from kibitz.runtime.positions import State
from kibitz.server.hosted_game import HostedGame, without_folders
from kibitz.server.messages import LONGEST_NAME, NewTable
from kibitz.server.notes import Note
from kibitz.server.refusals import Json, Refusal
from kibitz.server.settings import Limits
from kibitz.server.win_chances import KnownChances

_EXCERPT = re.compile(r"\n    .*\n *\^")  # the line of the rules that follows a mistake


def _parsed(data: bytes) -> Record:
    try:
        return parse_record(data, Path("This file"))
    except KibitzError as error:
        raise Refusal("malformed", f"{error}.") from None


def header_of(data: bytes) -> Json:
    """The parts of a record's header that identify its game."""
    header = _parsed(data).header
    return {key: header[key] for key in ("game", "title", "fingerprint", "players", "overrides")}


class Upload:
    def __init__(self, game_id: str, data: bytes, loaded: HostedGame) -> None:
        self.game_id, self.record, self.loaded = game_id, _parsed(data), loaded
        self.states: list[State] = []  # from the set-up, while the rules agree with the record
        self.known_chances: KnownChances = []
        replayer = Replayer(loaded.game)
        self.verdict = replayer.replay(self.record, lambda _, state: self.states.append(state))
        if not self.states:
            why = without_folders(KibitzError("; ".join(self.verdict.reasons)), loaded.copy)
            raise Refusal("illegal", f"This record cannot be set up: {why or 'it has no start'}.")

    def check(self) -> None:
        """A job with nothing to do but make the upload, which refuses a bad one."""

    @property
    def notes(self) -> list[Note]:
        last = len(self.record.moves) + 1
        lines = (line for n, each in sorted(self.record.notes.items()) for line in each)
        return [Note.read(n, min(max(0, n["number"]), last), n["seat"]) for n in lines]

    @property
    def result(self) -> Json:
        """What resignations change in the view of the last position."""
        if not (self.record.resigned and self.record.end and self.verdict.word == "OK"):
            return {}
        returns = final_returns(self.states[-1], self.record.resigned)
        return {"over": True, "to_move": None, "returns": returns}

    @property
    def names(self) -> list[str]:
        specs, people = self.record.latest["seats"], self.record.people
        if not isinstance(people, list) or len(people) != len(specs):
            people = [f"Player {n}" if s == "human" else s for n, s in enumerate(specs, 1)]
        return [str(name)[:LONGEST_NAME] for name in people]

    def continued(self, new_table: NewTable, limits: Limits) -> tuple[NewTable, list[Note]]:
        header, notes = self.record.header, self.notes
        if self.verdict.word != "OK":
            raise Refusal("illegal", f"Under the rules here, the record is {self._verdict}")
        if self.states[-1].over or self.record.end:
            raise Refusal("not_now", "The game in this record is already over.")
        if len(new_table.seats) != header["players"]:
            wanted = f"{header['players']} seats, not {len(new_table.seats)}"
            raise Refusal("malformed", f"The game in this record has {wanted}.")
        room = limits.note_characters * (header["players"] + 1)  # the observer writes too
        if len(notes) > limits.notes_and_undos or sum(note.characters for note in notes) > room:
            limit = f"{limits.notes_and_undos:,} notes, of {room:,} characters in all"
            raise Refusal("too_large", f"A table can take over {limit}, at most.")
        moves = [line["move"] for line in self.record.moves]
        start = {"seed": header["seed"], "position": header["position"], "moves": moves}
        return new_table.model_copy(update=start), notes

    @property
    def _verdict(self) -> str:
        """The verdict without folders or lines of the rules, as a review can be shared."""
        return _EXCERPT.sub("", without_folders(KibitzError(self.verdict), self.loaded.copy))

    @property
    def remarks(self) -> list[str]:
        stopped = f"under the rules here it is {self._verdict}"
        return [*[stopped] * (self.verdict.word != "OK"), *self.verdict.remarks]
